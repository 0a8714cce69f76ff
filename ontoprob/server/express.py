"""A reader that answers quick queries right on the clients' sockets, which the front has lent it.

Passing a lookup through the front costs several times the lookup. This reader only peeks at a request, and takes it
from the socket once it has the answer. So whatever is unusual, wrong or slow is left unread for the front: the reader
gives the connection back or, if a query outlasts its budget, dies and so gives back all.
"""

from __future__ import annotations

import re
import selectors
import signal
import socket
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import formatdate
from functools import lru_cache
from time import monotonic, time
from types import SimpleNamespace
from typing import TYPE_CHECKING, NamedTuple

from ontoprob.errors import OntoprobError
from ontoprob.server.answers import Answer, Question, answer
from ontoprob.server.channel import answer_call, notify
from ontoprob.server.guard import ALWAYS, Rules, write_log
from ontoprob.server.parameters import graphs_of, read_parameters
from ontoprob.server.replies import FRESH

if TYPE_CHECKING:
    from ontoprob.server.writing.edits import Accepted

QUICK_SECONDS = 0.025
"""Of processor time. A connection with a slower query is given back after the answer."""
_BUDGET_SECONDS = 0.1
_IDLE_SECONDS = 2
_MOST_REQUEST_BYTES = 16_384
_MOST_RESULT_BYTES = 4 << 20
_REQUEST = re.compile(rb"(GET|POST) /sparql(?:\?([!\"$-~]*+))? HTTP/1\.([01])((?:\r\n[^\r\n]++)++)\r\n\r\n")
_LENGTH = re.compile(rb"\r\ncontent-length: ([0-9]{1,5})(?=\r|\Z)", re.IGNORECASE)
_HEADER = re.compile(rb"([A-Za-z0-9-]+): *([ -~]*)")
_FOR_THE_FRONT = {b"content-length", b"transfer-encoding", b"expect", b"upgrade", b"origin"}
_HEADERS = b"".join(b"%s: %s\r\n" % pair for pair in [*((k.encode(), v.encode()) for k, v in FRESH.items()), *ALWAYS])


class Returned(NamedTuple):
    number: int
    unsent: bytes = b""
    """The end of a response, which the socket had no room for."""
    is_over: bool = False
    was_slow: bool = False


class _Headers(NamedTuple):
    accept: str
    content_type: str
    base_iri: str
    closes: bool


@dataclass
class _Loan:
    number: int
    socket: socket.socket
    client: str
    used: float
    awaits_body: bool = False


def catch_up(state: SimpleNamespace, commit: Accepted, prefixes: Mapping[str, str]) -> None:
    state.is_leaving = True  # if this fails halfway
    commit.apply(state.store)
    state.prefixes, state.is_leaving = prefixes, False


def leave(state: SimpleNamespace) -> None:
    state.is_leaving = True


def serve(
    state: SimpleNamespace, front: socket.socket, loans: socket.socket, rules: Rules, prefixes: Mapping[str, str]
) -> None:
    state.prefixes, state.is_leaving = prefixes, False
    _Express(state, front, loans, rules).run()


class _Express:
    def __init__(self, state: SimpleNamespace, front: socket.socket, loans: socket.socket, rules: Rules) -> None:
        self._state, self._front, self._loans, self._rules = state, front, loans, rules
        self._selector = selectors.DefaultSelector()
        self._selector.register(front, selectors.EVENT_READ)
        self._selector.register(loans, selectors.EVENT_READ)
        self._headers = lru_cache(maxsize=64)(self._read_headers)
        self._limit = min(rules.settings.result_limit, _MOST_RESULT_BYTES)
        self._budget, self._spent = min(rules.settings.time_limit, _BUDGET_SECONDS), 0.0

    def run(self) -> None:
        swept = monotonic()
        while not self._state.is_leaving:
            ready = [key for key, _ in self._selector.select(_IDLE_SECONDS)]
            # A write is sent here before it is acknowledged, so taking it first keeps every answer fresh.
            if any(key.fileobj is self._front for key in ready):
                if not answer_call(self._front, self._state):
                    return
                continue
            for key in ready:
                if key.data is None:
                    self._borrow()
                elif returned := self._attend(key.data):
                    self._give_back(key.data, returned)
            if (now := monotonic()) > swept + _IDLE_SECONDS:
                for loan in [
                    key.data for key in self._selector.get_map().values() if key.data and key.data.used < swept
                ]:
                    self._give_back(loan, Returned(loan.number))
                swept = now

    def _borrow(self) -> None:
        label, (descriptor,), *_ = socket.recv_fds(self._loans, 100, 1)
        number, _, client = label.decode().partition(" ")
        loan = _Loan(int(number), socket.socket(fileno=descriptor), client, monotonic())
        self._selector.register(loan.socket, selectors.EVENT_READ, loan)

    def _give_back(self, loan: _Loan, returned: Returned) -> None:
        self._selector.unregister(loan.socket)
        loan.socket.close()
        notify(self._front, returned)

    def _attend(self, loan: _Loan) -> Returned | None:
        """Answers one request, if it can. Tells if the connection is to go back."""
        loan.used = monotonic()
        try:
            data = loan.socket.recv(_MOST_REQUEST_BYTES, socket.MSG_PEEK)
            if not (request := _REQUEST.match(data)):
                return Returned(loan.number, is_over=not data)
            method, query_string, minor, block = request.groups(b"")
            end, body = request.end(), None
            if method == b"POST":
                if not (length := _LENGTH.search(block)):
                    return Returned(loan.number)
                block, body = block.replace(length[0], b"", 1), data[end : end + int(length[1])]
                end += int(length[1])
                if end > min(_MOST_REQUEST_BYTES, self._rules.settings.body_limit):
                    return Returned(loan.number)
                if len(data) < end:
                    if loan.awaits_body:
                        return Returned(loan.number)
                    self._await_bytes(loan, end)
                    return None
            if not (headers := self._headers(block)):
                return Returned(loan.number)
            if not (found := self._answer(query_string, headers, body)):
                return Returned(loan.number)
            was_slow, is_over = self._spent > QUICK_SECONDS, headers.closes or minor == b"0"
            response = b"%scontent-length: %d\r\n\r\n%s" % (
                _head(found.media_type, is_over, int(time())),
                len(found.body),
                found.body,
            )
            self._await_bytes(loan, 1)
            loan.socket.recv(end)
            try:
                sent = loan.socket.send(response)
            except BlockingIOError:
                sent = 0
        except OSError:
            return Returned(loan.number, is_over=True)
        if self._rules.settings.log:
            write_log(loan.client, method.decode(), "/sparql", 200, len(found.body), monotonic() - loan.used)
        if was_slow or is_over or sent < len(response):
            return Returned(loan.number, response[sent:], is_over, was_slow)
        return None

    def _await_bytes(self, loan: _Loan, count: int) -> None:
        """Many clients send the body after the head. With the head left unread, the socket would be ready forever."""
        if loan.awaits_body or count > 1:
            loan.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVLOWAT, count)
            loan.awaits_body = count > 1

    def _read_headers(self, block: bytes) -> _Headers | None:
        lines = [_HEADER.fullmatch(line) for line in block.split(b"\r\n")[1:]]
        headers = {line[1].lower(): line[2].rstrip() for line in lines if line}
        connection = headers.get(b"connection", b"keep-alive").lower()
        if len(headers) < len(lines) or headers.keys() & _FOR_THE_FRONT or connection not in (b"keep-alive", b"close"):
            return None
        try:
            self._rules.check(headers)
        except OntoprobError:
            return None
        accept, content_type, host = (headers.get(name, b"").decode() for name in (b"accept", b"content-type", b"host"))
        return _Headers(accept, content_type, f"http://{host}/sparql", connection == b"close")

    def _answer(self, query_string: bytes, headers: _Headers, body: bytes | None) -> Answer | None:
        signal.setitimer(signal.ITIMER_PROF, self._budget)
        try:
            parameters = read_parameters(query_string, headers.content_type, body)
            if "query" not in parameters or "probability" in parameters:
                return None
            sparql = parameters["query"][0]
            prefixes = {name: iri for name, iri in self._state.prefixes.items() if f"{name}:" in sparql}
            question = Question(sparql, prefixes, headers.accept, None, *graphs_of(parameters), headers.base_iri)
            found = answer(self._state.store, question)
            return None if found.notice or len(found.body) > self._limit else found
        except Exception:  # The front meets it again, and tells it.
            return None
        finally:
            self._spent = self._budget - signal.setitimer(signal.ITIMER_PROF, 0)[0]


@lru_cache(maxsize=16)
def _head(media_type: str, closes: bool, second: int) -> bytes:
    charset, closing = "; charset=utf-8" * media_type.startswith("text/"), "connection: close\r\n" * closes
    lines = f"date: {formatdate(second, usegmt=True)}\r\ncontent-type: {media_type}{charset}\r\n{closing}"
    return b"HTTP/1.1 200 OK\r\n" + lines.encode() + _HEADERS
