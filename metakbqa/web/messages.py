"""The API's requests and responses. The first are checked, and both make up the OpenAPI document."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from metakbqa.data.question import MAX_CHARACTERS
from metakbqa.web.limits import MAX_QUESTIONS, MAX_ROWS

Text = Annotated[str, Field(min_length=1, max_length=MAX_CHARACTERS)]
QuestionText = Annotated[Text, Field(examples=["What is the capital of Peru?"])]
ProgramText = Annotated[str, Field(min_length=1, examples=["Find(Peru) Show(capital)"])]
Guess = Annotated[bool, Field(description="Answer with the best program even where it would decline.")]
WithWork = Annotated[bool, Field(description="Add the field `work`.")]
Number = Annotated[int | float, Field(ge=-1e100, le=1e100)]
Given = str | bool | Number
Shown = str | bool | int | float | None


class Message(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)


class RowWindow(Message):
    limit: int | None = Field(
        None,
        ge=1,
        le=MAX_ROWS,
        description="Return at most so many rows, and `total_rows`. Without it, a longer answer is refused.",
    )
    offset: int = Field(0, ge=0, le=2**31, description="Skip so many rows.")


class AskRequest(RowWindow):
    question: QuestionText
    guess: Guess = False
    work: WithWork = False


class BatchRequest(RowWindow):
    questions: list[QuestionText] = Field(min_length=1, max_length=MAX_QUESTIONS)
    guess: Guess = False


class ProgramRequest(RowWindow):
    program: ProgramText
    work: WithWork = False


class CsvRequest(Message):
    program: ProgramText


class LessonRequest(Message):
    """Has an `answer` or a `program`."""

    question: QuestionText
    answer: Given | list[Given] | list[list[Given | None]] | None = Field(
        None,
        description="A number, a boolean, or a list of names, ids or rows. A text is as after `:teach`.",
        examples=[["Lima"]],
    )
    program: str | None = None


class Refusal(Message):
    error: str
    start: int | None = Field(None, description="In a program, the first character at fault, from 0.")
    end: int | None = None


class Thing(Message):
    id: str | None = Field(description="Null for a number, date or text.")
    label: str


class DescribedThing(Thing):
    kind: Literal["entity", "value", "type", "relation"]
    types: list[str] = Field(description="The labels of up to two.")


class OtherReading(Message):
    program: str
    reading: str
    answer: str = Field(description="In one line.")


class Work(Message):
    program: str | None = Field(description="With labels for ids. Where it declined, its best one.")
    sparql: str | None
    ids: list[list[str | None]] = Field(description="For each cell of `rows`, the entity that it shows.")
    triples: list[list[Thing]]
    readings: list[OtherReading] = Field(description="Those with other answers, the likeliest first.")


class StepResult(Message):
    action: str
    result: str


class LinkedWords(Message):
    kind: str
    mention: str
    id: str
    label: str
    score: float
    used: bool


class ResultFields(Message):
    answer: int | float | list[str] | list[bool] | list[list[Shown]] | None
    labels: list[str] | None
    columns: list[str] | None
    rows: list[list[Shown]] | None
    total_rows: int | None = Field(None, description="With `limit` or `offset`.")
    program: str | None
    reading: str | None = None
    reason: str | None = Field(None, description="Why there is no answer.")


class ProgramResponse(ResultFields):
    steps: list[StepResult]
    work: Work | None = None


class Prediction(ResultFields):
    """A line of `predict`."""

    id: int | None
    confidence: float | None = None
    unplaced: list[str] = []


class AskResponse(Prediction):
    """What `ask --json` prints."""

    question: str
    linked: list[LinkedWords]
    namesakes: dict[str, list[str]]
    steps: list[StepResult]
    triples: list[list[str]]
    support: list[str]
    lesson: int | None
    work: Work | None = None


class BatchResponse(Message):
    answers: list[Prediction | Refusal] = Field(description="In the order of the questions.")


class LessonResponse(Message):
    id: int
    question: str
    program: str | None = Field(description="Null if the KB no longer has what it names.")
    reading: str | None
    note: str | None = Field(description="Why it does not hold for similar questions.")


class LessonList(Message):
    lessons: list[LessonResponse] = Field(description="The oldest first.")


class NameList(Message):
    names: list[DescribedThing]


class CompletionList(NameList):
    typed: str = Field(description="The end of the text, which a name would replace.")


class ExampleList(Message):
    questions: list[str]


class TypeSummary(Thing):
    members: int


class RelationSummary(Thing):
    triples: int
    kind: Literal["entity", "number", "date", "string"] = Field(description="Of most of its objects.")
    subjects: list[str] = Field(description="The ids of their types.")
    objects: list[str]


class ActionHelp(Message):
    usage: str
    help: str


class SchemaResponse(Message):
    types: list[TypeSummary] = Field(description="The largest first.")
    relations: list[RelationSummary]
    actions: list[ActionHelp]


class Neighbours(Message):
    total: int
    first: list[Thing]
    program: str = Field(description="Gives them all.")


class EntityEdges(Neighbours):
    relation: str
    incoming: bool


class EntityResponse(Thing):
    aliases: list[str]
    types: list[Thing]
    members: Neighbours | None = Field(description="Of a type.")
    edges: list[EntityEdges]


class Health(Message):
    status: Literal["starting", "ready", "updating", "stale"] = Field(
        description="While `updating` or `stale`, the earlier graph answers."
    )
    problem: str | None = Field(description="Why the changed source could not be imported.")
    seconds: int | None = Field(description="Since the running import began.")
    kb: str
    fingerprint: str | None = Field(description="Changes with the graph.")
    triples: int | None
    read_only: bool
    version: str
