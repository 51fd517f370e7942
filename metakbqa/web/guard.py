"""Refuses the requests that another site could make a browser send, and those that are too large."""

import ipaddress
from typing import Any
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from metakbqa.answering.display import json_line
from metakbqa.web.limits import MAX_BYTES

_HEADERS = {
    # With trusted types, the browser refuses to parse any string as markup, whatever a script of ours does.
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class JsonReply(Response):
    """Spelled as the commands print it."""

    media_type = "application/json"

    def render(self, content: Any) -> bytes:
        return json_line(content).encode()


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _address(url: str) -> tuple[str, int | None]:
    try:
        parts = urlsplit(url)
        return parts.hostname or "", parts.port
    except ValueError:
        return "", None


def _is_cross_site(headers: Headers) -> bool:
    """A browser sends one of these with every write, and other clients need neither."""
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    return "origin" in headers and _address(headers["origin"]) != _address(f"//{headers.get('host', '')}")


class Guard:
    """`host` is the name that it listens on. A server with a token has none, and takes any `Host`.

    A site can point a name of its own at this machine, and would then be of the same origin as the API.
    """

    def __init__(self, app: ASGIApp, host: str | None) -> None:
        self._app, self._host = app, host

    def _refusal(self, method: str, headers: Headers) -> tuple[int, str] | None:
        named = _address(f"//{headers.get('host', '')}")[0]
        if self._host is not None and named != self._host.lower() and not is_loopback(named):
            return 403, "this server answers only as localhost: another name needs METAKBQA_TOKEN"
        if method not in ("GET", "HEAD", "OPTIONS") and _is_cross_site(headers):
            return 403, "a page of another site may not send this"
        if int(headers.get("content-length", "0").split(",")[0]) > MAX_BYTES:
            return 413, f"a request has at most {MAX_BYTES:,} bytes"
        has_body = headers.get("content-length", "0") != "0" or "transfer-encoding" in headers
        if has_body and headers.get("content-type", "").split(";")[0].strip().lower() != "application/json":
            return 415, "send JSON, with the header `Content-Type: application/json`"
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                caching = "no-store" if scope["path"].startswith("/api/") else "no-cache"
                MutableHeaders(scope=message).update(_HEADERS | {"Cache-Control": caching})
            await send(message)

        refusal = self._refusal(scope["method"], Headers(scope=scope))
        app = JsonReply({"error": refusal[1]}, refusal[0]) if refusal else self._app
        await app(scope, receive, send_with_headers)
