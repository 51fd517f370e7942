"""The API's routes. Each hands its work to a lane, and returns a reply that is spelled out already."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response

from metakbqa.data.question import MAX_CHARACTERS
from metakbqa.envs.language.limits import OutOfTimeError
from metakbqa.kb.errors import InputError
from metakbqa.web import answers, browsing, messages
from metakbqa.web.examples import examples
from metakbqa.web.guard import JsonReply
from metakbqa.web.lanes import BATCH
from metakbqa.web.service import Edition, Service

api = APIRouter(prefix="/api")


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def _ready(request: Request) -> Service:
    await (service := await _service(request)).ready()
    return service


async def _teachable(request: Request) -> Service:
    if (await _service(request)).read_only:
        raise HTTPException(403, "this server is read-only, so it cannot be taught")
    return await _ready(request)


Ready = Annotated[Service, Depends(_ready)]
Teachable = Annotated[Service, Depends(_teachable)]
Typed = Annotated[str, Query(min_length=1, max_length=MAX_CHARACTERS, examples=["Peru"])]


def _reply(work: Callable[..., object], *arguments: object) -> Response:
    """For a worker's thread: a long answer would hold up the event loop while it is spelled out."""
    return JsonReply(work(*arguments))


@api.post("/ask", response_model=messages.AskResponse)
async def ask(service: Ready, request: messages.AskRequest) -> Response:
    """Answers a question, and shows the work. A decline has status 200, no `answer` and a `reason`."""
    return await service.ask(
        request.question,
        request.guess,
        lambda answer: _reply(answers.asked, service.edition.interpreter, answer, request),
    )


@api.post("/batch", response_model=messages.BatchResponse)
async def batch(service: Ready, request: messages.BatchRequest) -> Response:
    """Answers several questions, as `predict` does. One that is refused has an `error` in its place."""

    async def one(number: int, question: str) -> browsing.Record:
        try:
            render = partial(answers.predicted, number=number, request=request)
            return await service.ask(question, request.guess, render)
        except (InputError, OutOfTimeError) as error:
            return {"error": str(error)}

    numbered, records = list(enumerate(request.questions)), list[browsing.Record]()
    for first in range(0, len(numbered), BATCH):  # others' questions get a turn in between
        records += await asyncio.gather(*(one(*pair) for pair in numbered[first : first + BATCH]))
    return await asyncio.to_thread(JsonReply, {"answers": records})


@api.post("/program", response_model=messages.ProgramResponse)
async def program(service: Ready, request: messages.ProgramRequest) -> Response:
    """Runs a typed program."""
    return await service.programs.do(_reply, answers.executed, service.edition.interpreter, request)


@api.post("/csv", response_class=Response, responses={200: {"content": {"text/csv": {}}}})
async def csv(service: Ready, request: messages.CsvRequest) -> Response:
    """A program's rows as CSV. An apostrophe keeps a spreadsheet from reading a text as a formula."""
    text = await service.programs.do(answers.as_csv, service.edition.interpreter, request.program)
    return Response(text, media_type="text/csv")


@api.get("/names", response_model=messages.NameList)
def names(service: Ready, text: Typed) -> Response:
    """The entities, values, types and relations with such a name, or one near it."""
    return _reply(browsing.names, service.edition.interpreter, text)


@api.get("/completions", response_model=messages.CompletionList)
def completions(service: Ready, text: Typed) -> Response:
    """The names that the end of a half-typed question may be the start of."""
    return _reply(browsing.completions, service.edition.interpreter, text)


@api.get("/examples", response_model=messages.ExampleList)
async def example_questions(service: Ready) -> Response:
    """A few questions that this graph answers."""
    return JsonReply({"questions": await examples(service)})


@api.get("/schema", response_model=messages.SchemaResponse)
def schema(service: Ready) -> Response:
    """The graph's types and relations, and the language's actions."""
    return _reply(browsing.schema, service.edition.interpreter)


@api.get("/entity", response_model=messages.EntityResponse)
def entity(service: Ready, id: Annotated[str, Query(examples=["country:PE"])]) -> Response:
    """An entity's names, types and edges, or a type's members."""
    interpreter = service.edition.interpreter
    if (node := interpreter.kb.find(id)) < 0:
        raise HTTPException(404, f"the KB has no {id!r}")
    return _reply(browsing.entity, interpreter, node)


@api.get("/lessons", response_model=messages.LessonList)
async def lessons(service: Ready) -> Response:
    """What the run was taught."""
    return await service.model.do(
        _reply, lambda: {"lessons": answers.lessons(service.edition, service.edition.run.lessons)}
    )


@api.post("/lessons", status_code=201, response_model=messages.LessonResponse)
async def teach(service: Teachable, request: messages.LessonRequest) -> Response:
    """Teaches a question its answer or its program. When this returns, the lesson is on the disk."""
    await service.programs.do(answers.check_lesson, service.edition.interpreter, request)
    return JsonReply(await service.change(partial(answers.taught, request=request)), 201)


@api.delete("/lessons/{id}", status_code=204)
async def remove(service: Teachable, id: int) -> None:
    """Takes a lesson back."""

    def take_back(edition: Edition) -> None:
        try:
            edition.run.remove(id)
        except InputError:
            if any(lesson.id == id for lesson in edition.run.lessons):
                raise
            raise HTTPException(404, f"there is no lesson {id}") from None

    await service.change(take_back)


@api.get("/health", response_model=messages.Health)
async def health(service: Annotated[Service, Depends(_service)]) -> Response:
    """Answers at once, also while the graph is imported."""
    return JsonReply(service.health())
