"""The application: the routes and the page behind the guard and the token, with every error as JSON."""

import secrets
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from metakbqa import __version__
from metakbqa.envs.language.lexing import ParseError
from metakbqa.envs.language.limits import OutOfTimeError
from metakbqa.kb.errors import InputError
from metakbqa.web.guard import Guard, JsonReply
from metakbqa.web.lanes import BusyError
from metakbqa.web.limits import MAX_BYTES
from metakbqa.web.messages import Refusal
from metakbqa.web.routes import api
from metakbqa.web.service import NotReadyError, Service

STATIC = Path(__file__).parent / "static"
_STATUSES = {InputError: 422, OutOfTimeError: 422, BusyError: 429, NotReadyError: 503}
_MESSAGE = 1_000  # characters, since a message may quote its input


def _mistake(error: RequestValidationError) -> str:
    first = error.errors()[0]
    if first["type"] == "json_invalid":
        return f"the body is not valid JSON: {first['ctx']['error']}"
    field = first["loc"][1] if first["loc"][1:] else "the body"
    if field == "answer":  # each of its forms has a complaint of its own
        return "answer: give a text, a number, a boolean, or a list of those or of rows"
    return f"{field}: {first['msg'][:1].lower()}{first['msg'][1:]}"


async def _refuse(request: Request, error: Exception) -> Response:
    status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500)
    message, headers = str(error), {"Retry-After": "1"} if status in (429, 503) else {}
    if isinstance(error, HTTPException):
        status, message, headers = error.status_code, error.detail, dict(error.headers or {})
    elif isinstance(error, RequestValidationError):
        status, message = 422, _mistake(error)
    elif status == 500:  # the server goes on to log it
        cause = error.strerror if isinstance(error, OSError) else "its log says why"
        message = f"the server failed: {cause}"
    place = {"start": error.start, "end": error.end} if isinstance(error, ParseError) else {}
    return JsonReply({"error": message[:_MESSAGE], **place}, status, headers)


def _needing(token: str) -> Callable[..., object]:
    async def check(
        given: Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))],
    ) -> None:
        if given is None or not secrets.compare_digest(given.credentials.encode(), token.encode()):
            message = "send the server's token, as the header `Authorization: Bearer TOKEN`"
            raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})

    return check


def application(service: Service, host: str, token: str | None, stop: Callable[[], None]) -> Guard:
    """The page's own files hold nothing of the KB, so they need no token."""
    app = FastAPI(
        title="metakbqa",
        summary="Questions and answers over one knowledge base.",
        version=__version__,
        docs_url=None,  # both load their scripts from another host
        redoc_url=None,
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        max_body_size=MAX_BYTES,  # for a body that does not declare its length
        generate_unique_id_function=lambda route: route.name,
        lifespan=lambda _: service.running(stop),
    )
    app.state.service = service
    app.include_router(
        api,
        dependencies=[Depends(_needing(token))] if token else [],
        responses={
            "4XX": {"model": Refusal, "description": "Refused"},
            503: {"model": Refusal, "description": "The first import is still running"},
        },
    )
    app.mount("/static", StaticFiles(directory=STATIC))
    app.add_api_route("/", lambda: FileResponse(STATIC / "index.html"), include_in_schema=False)
    for kind in (*_STATUSES, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, _refuse)
    return Guard(app, None if token else host)
