"""The SPARQL 1.1 Protocol."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from ontoprob.server.answers import Answer, Question, timed_answer, weigh
from ontoprob.server.backend import Backend
from ontoprob.server.description import describe
from ontoprob.server.express import QUICK_SECONDS
from ontoprob.server.guard import require_write
from ontoprob.server.parameters import asks_for_probability, graphs_of, read_parameters
from ontoprob.server.replies import accept_of, answer_response
from ontoprob.server.writing.routes import update

_WATCH_AFTER_SECONDS = 0.1


class Endpoint:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        response = await self._respond(Request(scope, receive))
        await response(scope, receive, send)

    async def _respond(self, request: Request) -> Response:
        backend, headers = self._backend, request.headers
        body = await request.body() if request.method == "POST" else None
        parameters = read_parameters(request.scope["query_string"], headers.get("content-type", ""), body)
        base_iri = f"http://{headers['host']}/sparql"
        if "update" in parameters:
            require_write(request, backend.settings)
            using = parameters.get("using-graph-uri", []), parameters.get("using-named-graph-uri", [])
            return await update(backend, parameters["update"][0], *using, base_iri)
        sparql, accept = parameters.get("query", [""])[0], accept_of(request)
        limit = backend.settings.result_limit
        question = Question(sparql, backend.prefixes, accept, limit, *graphs_of(parameters), base_iri)
        if "query" not in parameters:
            found = await backend.read(describe, question, backend.settings.write)
        elif asks_for_probability(parameters):
            found = await _while_wanted(request, backend.reason(weigh, question, backend.solving))
        else:
            found = await _while_wanted(request, self._answer(question, request.scope))
        return answer_response(found.body, found.media_type, found.notice)

    async def _answer(self, question: Question, scope: Scope) -> Answer:
        (found, seconds), notice = await self._backend.decided(timed_answer, question)
        scope["is_quick"] = seconds < QUICK_SECONDS
        self._backend.lender.count(scope["is_quick"])
        return found._replace(notice=notice) if notice else found


async def _while_wanted(request: Request, work: Awaitable[Answer]) -> Answer:
    """Stops the work if the client hangs up. Quick work is over before anything is spent on watching."""
    task, watcher, is_gone = asyncio.current_task(), None, False
    assert task

    async def watch() -> None:
        nonlocal is_gone
        while (await request.receive())["type"] != "http.disconnect":
            pass
        is_gone = True
        task.cancel()

    def begin_watching() -> None:
        nonlocal watcher
        watcher = asyncio.create_task(watch())

    timer = asyncio.get_running_loop().call_later(_WATCH_AFTER_SECONDS, begin_watching)
    try:
        return await work
    except asyncio.CancelledError:
        if is_gone:
            raise ClientDisconnect from None
        raise
    finally:
        timer.cancel()
        if watcher:
            watcher.cancel()
