"""What uvicorn's connections lack: limits on a head and on slowness, declining an upgrade, and being lent."""

from __future__ import annotations

import asyncio
import socket
from array import array
from collections import deque
from contextlib import suppress
from time import monotonic

import httptools
import uvicorn
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol, RequestResponseCycle

from ontoprob.server.express import Returned
from ontoprob.server.lending import Lender

MOST_HEAD_BYTES = 65_000
STALL_SECONDS = 30.0
LEAST_BYTES = 16_384
"""A client that sends or takes less than this in that time, while we wait for it, is dropped."""


class _Parser(httptools.HttpRequestParser):
    """It passes over the body of a request that offers another protocol, as Java's and `curl --http2`'s do.

    A PUT would then empty its graph. So such a request is parsed again, without the offer.
    """

    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self.set_dangerous_leniencies(lenient_data_after_close=True)  # as uvicorn does
        self._connection = connection

    def feed_data(self, data: bytes | bytearray | memoryview | array[int]) -> None:
        parser, connection = self, self._connection
        while True:
            try:
                return httptools.HttpRequestParser.feed_data(parser, data)
            except httptools.HttpParserUpgrade as offer:
                if (method := parser.get_method()) == b"CONNECT":
                    raise httptools.HttpParserError from None
                start = b"%s %s HTTP/%s" % (method, connection.url, parser.get_http_version().encode())
                headers = (b"%s: %s" % pair for pair in connection.headers if pair[0] != b"upgrade")
                data = b"\r\n".join([start, *headers, b"", bytes(data[offer.args[0] :])])
                connection.parser = parser = _Parser(connection)


class Connection(HttpToolsProtocol):
    _is_lent = False
    _head: int | None = 0
    """The bytes of the request's head so far; None while its body comes."""
    _has_ended = False
    """Whether a head has ended in the bytes that are being parsed."""
    _is_receiving = True
    _received = 0

    def __init__(self, server: uvicorn.Server, lender: Lender, returned: Returned | None) -> None:
        super().__init__(server.config, server.server_state, {})
        self._lender, self._returned = lender, returned
        self.parser, self._cycles = _Parser(self), deque[RequestResponseCycle]()

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._since, self._unsent = monotonic(), 0
        self._timer = self.loop.call_later(STALL_SECONDS, self._review)
        if self._returned:
            self._take_back(self._returned)
            self._returned = None

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        for cycle in self._cycles:  # Of several requests that were sent at once, uvicorn tells only the last.
            cycle.disconnected = True
            cycle.message_event.set()
        super().connection_lost(exc)
        self._unset_keepalive_if_required()  # After a reset, uvicorn's timer would hold the connection in memory.

    def data_received(self, data: bytes) -> None:
        if self._head is not None and self._head > MOST_HEAD_BYTES:
            return
        self._received += len(data)
        is_all_head = self._head is not None
        self._has_ended = False
        super().data_received(data)
        if is_all_head and not self._has_ended and self._head is not None:
            self._head += len(data)
            if self._head > MOST_HEAD_BYTES and not self.transport.is_closing():
                self.send_400_response("")

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._is_receiving, self._since = True, monotonic()

    def on_headers_complete(self) -> None:
        self._has_ended = True
        if not self.parser.should_upgrade():
            super().on_headers_complete()
            self._cycles.append(self.cycle)
            self._head = None

    def on_message_complete(self) -> None:
        if not self.parser.should_upgrade():
            super().on_message_complete()
            self._head, self._is_receiving = 0, False

    def on_response_complete(self) -> None:
        self._cycles.popleft()
        super().on_response_complete()
        is_at_rest = self.cycle.response_complete and not self._is_receiving and not self.transport.is_closing()
        if is_at_rest and self.scope.get("is_quick") and not self.transport.get_write_buffer_size():
            self._lend()

    def _lend(self) -> None:
        descriptor = self.transport.get_extra_info("socket").fileno()
        if self._lender.lend(descriptor, (self.client or "-")[0], self._take_back):
            self._is_lent = True
            self.transport.pause_reading()
            self._unset_keepalive_if_required()

    def _take_back(self, returned: Returned) -> None:
        if self.transport.is_closing():
            return
        # The reader may have raised it to wait for a body, and a shorter request would then never be noticed.
        with suppress(OSError):
            self.transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_RCVLOWAT, 1)
        # Until a request comes, it is like a new connection.
        was_lent = self._is_lent
        self._is_lent, self._is_receiving, self._since = False, True, monotonic()
        self.transport.write(returned.unsent)
        if returned.is_over:
            self.transport.close()
        elif was_lent:
            self.transport.resume_reading()

    def send_400_response(self, msg: str) -> None:
        if max(self._head or 0, len(getattr(self, "url", b""))) > MOST_HEAD_BYTES:
            msg = f"The URL and headers are over the limit of {MOST_HEAD_BYTES:,} bytes. Send a long query with POST."
        super().send_400_response(f"[bad-request] {msg}\n")

    def _review(self) -> None:
        unsent, has_had_time = self.transport.get_write_buffer_size(), monotonic() - self._since >= STALL_SECONDS * 0.9
        is_not_sending = self._is_receiving and self._received < LEAST_BYTES and not (self.flow.read_paused or unsent)
        is_not_taking = unsent > 0 and 0 <= self._unsent - unsent < LEAST_BYTES
        if has_had_time and not self._is_lent and (is_not_sending or is_not_taking):
            self.transport.abort()
            return
        self._received, self._unsent = 0, unsent
        self._timer = self.loop.call_later(STALL_SECONDS, self._review)
