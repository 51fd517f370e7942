"""`serve`: checks the address and the token, listens, and runs the application until it is stopped."""

import logging
import os
import re
import socket
import sys
from contextlib import suppress
from pathlib import Path

import uvicorn

from metakbqa.kb.errors import InputError
from metakbqa.kb.files import is_taken
from metakbqa.web.app import application
from metakbqa.web.guard import is_loopback
from metakbqa.web.service import Service

TOKEN = "METAKBQA_TOKEN"  # not an option, which other users of the machine could read
_ADVICE = "`python -c 'import secrets; print(secrets.token_urlsafe())'` makes one"
log = logging.getLogger("metakbqa")


def listen(host: str, port: int, token: str | None) -> socket.socket:
    if token is not None and not re.fullmatch(r"[!-~]{16,}", token):
        raise InputError(f"{TOKEN} needs at least 16 characters, in ASCII and without spaces: {_ADVICE}")
    if not 0 <= port < 1 << 16:
        raise InputError("--port is a number from 0 to 65535")
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if token is None and not is_loopback(str(address[0])):
            raise InputError(f"others can reach {host}, so it needs a token in {TOKEN}: {_ADVICE}")
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise InputError(f"cannot listen on {host}, port {port}: {cause}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # else a reply waits 40 ms for an ACK
    return listener


def http_server(service: Service, host: str, token: str | None) -> uvicorn.Server:
    def stop() -> None:
        server.should_exit = True

    config = uvicorn.Config(
        application(service, host, token, stop),
        interface="asgi3",
        http="h11",  # which also bounds a request's headers
        ws="none",
        log_level="warning",
        server_header=False,
        timeout_graceful_shutdown=10,
    )
    return (server := uvicorn.Server(config))


def _tune_process() -> None:
    # torch lets go of the interpreter in each of its many small steps. Beside a thread that is busy in
    # Python, it would wait the default 5 ms each time to get it back.
    sys.setswitchinterval(2e-4)
    # It also keeps a kernel for each shape that it has met. Batches come in so many that, with the default
    # of 1,024, memory would creep up by 250 MB.
    for name in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(name, "128")


def serve(run: Path | None, kb: Path | None, host: str, port: int, read_only: bool) -> None:
    token, service = os.environ.get(TOKEN) or None, Service(run, kb, read_only)
    with listen(host, port, token) as listener:
        log.info("serving http://%s:%s/", f"[{host}]" if ":" in host else host, listener.getsockname()[1])
        if not read_only:
            log.info("lessons are kept in %s", service.path)
        elif is_taken(service.path):
            log.info("read-only, with the lessons in %s", service.path)
        _tune_process()
        with suppress(KeyboardInterrupt):
            http_server(service, host, token).run([listener])
    if service.failure:
        raise service.failure
