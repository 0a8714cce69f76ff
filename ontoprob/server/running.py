"""Starting and stopping a server."""

from __future__ import annotations

import asyncio
import errno
import os
import secrets
import socket
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from ipaddress import ip_address
from typing import Self

import uvicorn
import uvloop

from ontoprob.errors import Fault, OntoprobError
from ontoprob.server.app import application
from ontoprob.server.backend import Backend
from ontoprob.server.door import Door
from ontoprob.server.settings import Settings

_GRACE_SECONDS = 2


class Server:
    """A server that runs in the background until `close`, the end of a `with` block, or the end of the program.

    `url` is the workbench, `endpoint` the SPARQL endpoint, and `token` what a write must show.
    """

    def __init__(self, settings: Settings, tell_stage: Callable[[str], object] = lambda _: None) -> None:
        self.token = (settings.token or secrets.token_urlsafe(24)) if settings.write else None
        self._socket = _listen(settings.host, settings.port)
        host, port = self._socket.getsockname()[:2]
        self.is_public = not ip_address(host).is_loopback
        shown = "localhost" if ip_address(host).is_unspecified else f"[{host}]" if ":" in host else host
        self.url = f"http://{shown}:{port}"
        self.endpoint = f"{self.url}/sparql"
        self._ready, self._stopping, self._stopped = Future[Backend](), threading.Event(), threading.Event()
        life = self._live(replace(settings, token=self.token), tell_stage)
        threading.Thread(target=self._run, args=(life,), name="ontoprob server", daemon=True).start()
        try:
            self.warnings = self._ready.result().warnings
        except BaseException:
            self.close()
            raise

    def __repr__(self) -> str:
        return f"<Server at {self.endpoint}{', closed' * self._stopped.is_set()}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def wait(self) -> None:
        """Blocks until the server is closed."""
        self._stopped.wait()

    def close(self) -> None:
        """Gives open requests a moment to finish, and ends all of the server's processes."""
        self._stopping.set()
        self.wait()

    def _run(self, life: Coroutine[None, None, None]) -> None:
        try:
            uvloop.run(life)
        except BaseException as error:
            if self._ready.done():
                raise
            self._ready.set_exception(error)
        finally:
            self._socket.close()
            self._stopped.set()

    async def _live(self, settings: Settings, tell_stage: Callable[[str], object]) -> None:
        backend = Backend(settings, self.is_public)
        config = uvicorn.Config(
            application(backend),
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            timeout_keep_alive=60,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        server = uvicorn.Server(config)
        door = Door(self._socket, server, backend.lender)

        async def serve() -> None:
            await backend.start(tell_stage)
            self._ready.set_result(backend)
            config.load()
            door.open()
            await server.serve(sockets=[])

        serving = asyncio.create_task(serve())
        try:
            while not (self._stopping.is_set() or serving.done()):
                await asyncio.wait([serving], timeout=0.1)
                backend.tidy()
            server.should_exit = True
            door.close()
            if not self._ready.done():
                serving.cancel()
            with suppress(asyncio.CancelledError):
                await serving
        finally:
            backend.close()


def _listen(host: str, port: int) -> socket.socket:
    """The port is taken before the data is read, so that a busy one is told at once."""
    try:
        found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
        family, *_, address = min(found, key=lambda each: each[0] != socket.AF_INET)
        return socket.create_server(address[:2], family=family, backlog=1024)
    except (OSError, UnicodeError, OverflowError) as error:
        number = getattr(error, "errno", None) or 0
        if number == errno.EADDRINUSE:
            cure = "Stop what listens there, or give another --port. With --port 0, a free one is chosen."
            raise OntoprobError(Fault("cannot-listen", f"Port {port} is in use.", cure)) from None
        reason = os.strerror(number) if number > 0 else "No such address"
        cure = "Give an address of this machine as --host, and a --port from 1024 to 65535."
        raise OntoprobError(Fault("cannot-listen", f"Cannot listen on {host}, port {port}: {reason}.", cure)) from None
