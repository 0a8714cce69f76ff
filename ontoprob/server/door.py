"""Where connections come in."""

from __future__ import annotations

import asyncio
import socket
from contextlib import suppress
from functools import partial

import uvicorn

from ontoprob.server.connections import Connection
from ontoprob.server.express import Returned
from ontoprob.server.lending import Lender


class Door:
    """Accepts the connections itself, so that one can be lent before uvicorn has read from it."""

    def __init__(self, listener: socket.socket, server: uvicorn.Server, lender: Lender) -> None:
        self._listener, self._server, self._lender = listener, server, lender
        self._loop, self._entering = asyncio.get_running_loop(), set[asyncio.Task[None]]()
        listener.setblocking(False)

    def open(self) -> None:
        if not self._server.should_exit:
            self._loop.add_reader(self._listener.fileno(), self._accept)

    def close(self) -> None:
        self._loop.remove_reader(self._listener.fileno())

    def _accept(self) -> None:
        try:
            client, address = self._listener.accept()
        except (BlockingIOError, ConnectionError):
            return
        except OSError:  # No descriptor is left. The clients wait in the backlog.
            self.close()
            self._loop.call_later(0.1, self.open)
            return
        client.setblocking(False)
        with suppress(OSError):
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if not self._lender.lend(client.fileno(), address[0], partial(self._admit, client)):
            self._admit(client, None)

    def _admit(self, client: socket.socket, returned: Returned | None) -> None:
        async def enter() -> None:
            with suppress(OSError):
                await self._loop.connect_accepted_socket(
                    lambda: Connection(self._server, self._lender, returned), client
                )

        if returned and returned.is_over and not returned.unsent:
            client.close()
        else:
            self._entering.add(task := self._loop.create_task(enter()))
            task.add_done_callback(self._entering.discard)
