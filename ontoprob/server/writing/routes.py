"""SPARQL Update at /sparql, and the Graph Store Protocol at /store."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING
from urllib.parse import quote
from uuid import uuid4

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from ontoprob.server.answers import Question, answer
from ontoprob.server.negotiation import choose
from ontoprob.server.replies import FRESH, RequestError, accept_of, answer_response, malformed
from ontoprob.server.serializing import GRAPHS
from ontoprob.server.writing import exports
from ontoprob.server.writing.edits import DERIVED, Accepted, Clear, Edit, Upload
from ontoprob.server.writing.forms import files_of
from ontoprob.server.writing.quads import PLAIN, named
from ontoprob.server.writing.update import Update, plan

if TYPE_CHECKING:
    from ontoprob.server.backend import Backend

_DATASETS = ("application/trig", "application/n-quads")
_MOST_WARNINGS = 20


async def update(
    backend: Backend, sparql: str, using_graphs: Sequence[str], using_named_graphs: Sequence[str], base: str
) -> Response:
    async with backend.writing:
        edit, _ = await backend.decided(plan, Update(sparql, backend.prefixes, using_graphs, using_named_graphs, base))
        return _done(await backend.write(edit))


def routes(backend: Backend) -> list[Route]:
    async def store(request: Request) -> Response:
        graph = _graph(request)
        if request.method in ("GET", "HEAD"):
            return await _get(backend, request, graph)
        edit, location = await _edit(request, graph)
        async with backend.writing:
            await _check_conditions(backend, request, graph)
            accepted = await backend.write(edit)
        headers = {"location": location} if location and accepted.created else None
        return _done(accepted, is_created=bool(headers) or graph in accepted.created, headers=headers)

    methods = ["GET", "HEAD", "PUT", "POST", "DELETE"]
    return [Route(path, store, methods=methods) for path in ("/store", "/store/{name:path}")]


def _graph(request: Request) -> str | None:
    """`None` for the store as a whole."""
    parameters = request.query_params
    graphs = [named(iri) for iri in parameters.getlist("graph")] + [PLAIN] * ("default" in parameters)
    if name := request.path_params.get("name"):
        graphs.append(named(f"{_address(request)}/{quote(name)}"))
    # A misspelled parameter must not send the data somewhere else.
    if len(graphs) > 1 or (parameters and not graphs):
        raise _unclear("The request does not name one graph.")
    return graphs[0] if graphs else None


def _address(request: Request) -> str:
    return f"{request.scope['scheme']}://{request.headers['host']}/store"


async def _get(backend: Backend, request: Request, graph: str | None) -> Response:
    accept = accept_of(request)
    if graph is None:
        media_type = choose(accept, ["application/trig"])
        headers = FRESH | {"content-disposition": 'attachment; filename="dump.trig"'}
        return Response(await backend.ask_writer(exports.whole), 200, headers, media_type)
    media_type, limit = choose(accept, [*GRAPHS]), backend.settings.result_limit
    if graph in DERIVED:
        everything = Question("CONSTRUCT WHERE { ?s ?p ?o }", {}, media_type, limit, [graph[1:-1]])
        body = (await backend.read(answer, everything)).body
    else:
        body = await backend.ask_writer(exports.written_graph, graph, media_type, limit)
    return answer_response(body, media_type)


async def _edit(request: Request, graph: str | None) -> tuple[Edit, str | None]:
    """With the address of the graph, if the server has chosen its name."""
    if graph is None and request.method != "POST":
        raise _unclear(f"{request.method} needs a graph.")
    if "content-range" in request.headers:  # A part must not replace the whole.
        raise malformed("A write cannot have a Content-Range.", "Send each part as a whole document, with POST.")
    if graph is not None and request.method == "DELETE":
        return Edit([Clear(graph, must_exist=True)]), None
    content_type, location = request.headers.get("content-type", ""), None
    keeps_graphs = graph is None and content_type.lower().startswith(_DATASETS)
    if graph is None:
        location = None if keeps_graphs else f"{_address(request)}/{uuid4()}"
        graph = named(location) if location else PLAIN
    base = (graph or named(_address(request)))[1:-1]
    uploads = [Upload(each, base, graph, keeps_graphs) for each in _documents(await request.body(), content_type)]
    return Edit([Clear(graph), *uploads] if request.method == "PUT" else uploads), location


async def _check_conditions(backend: Backend, request: Request, graph: str | None) -> None:
    """By RFC 9110. A graph has no entity tag, so only `*` can match."""
    wanted, unwanted = request.headers.get("if-match"), request.headers.get("if-none-match")
    if wanted is None and unwanted != "*":
        return
    if wanted not in (None, "*"):
        raise malformed("No graph has an entity tag.", "Leave out If-Match, or send If-Match: *.", 412)
    exists = graph is None or await backend.ask_writer(exports.has_graph, graph)
    if exists and unwanted == "*":
        raise malformed("The graph exists already.", "To write to it all the same, leave out If-None-Match.", 412)
    if wanted and not exists:
        raise malformed("There is no such graph.", "To make it, leave out If-Match.", 412)


def _documents(body: bytes, content_type: str) -> list[bytes]:
    """As with files, the content tells the syntax. Clients often send the wrong type, or none."""
    return files_of(body, content_type) if content_type.lower().startswith("multipart/form-data") else [body]


def _done(accepted: Accepted, is_created: bool = False, headers: dict[str, str] | None = None) -> Response:
    """The body has the warnings that the write has brought."""
    told = "".join(f"warning: {warning}\n" for warning in accepted.warnings[:_MOST_WARNINGS])
    status = 201 if is_created else 200 if told else 204
    return Response(told.encode(errors="replace"), status, headers, "text/plain" if told else None)


def _unclear(message: str) -> RequestError:
    return malformed(message, "Use /store?default or /store?graph=IRI.")
