"""`/recommend`: what to show a visitor next. It takes no visitor's name, so it tells nothing of one."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from ontoprob.server.negotiation import choose
from ontoprob.server.replies import accept_of, answer_response
from ontoprob.server.serializing import serialized
from ontoprob.server.workbench.asking import Asked

if TYPE_CHECKING:
    from ontoprob.knowledge_base import KnowledgeBase
    from ontoprob.server.backend import Backend
    from ontoprob.toolkits.visitors.museum import Museum

_FORMATS = {
    "application/json": "json",
    "text/csv": "csv",
    "text/plain": "table",
    "text/turtle": "turtle",
    "application/n-triples": "ntriples",
    "application/rdf+xml": "rdfxml",
    "application/ld+json": "jsonld",
}
_MOST_RESULTS = 1000
_PARAMETERS = ("seen", "likes", "new", "top")


def route(backend: Backend) -> Route:
    async def handle(request: Request) -> Response:
        media_type = choose(accept_of(request), list(_FORMATS))
        asked = Asked.of(request.scope["query_string"], backend.solving, _PARAMETERS, ("seen", "likes"))
        body = await backend.reason(_written, asked, _FORMATS[media_type], backend.settings.result_limit)
        return answer_response(body, media_type)

    return Route("/recommend", handle)


@lru_cache(maxsize=1)
def _museum(kb: KnowledgeBase) -> Museum:
    """It is fitted once for each revision."""
    from ontoprob.toolkits.visitors.museum import visitors

    return visitors(kb)


def _written(kb: KnowledgeBase, asked: Asked, format: str, limit: int) -> bytes:
    top, new = asked.top(_MOST_RESULTS), asked.flag("new")
    found = _museum(kb).recommend(asked.all("seen"), likes=asked.all("likes"), new=new, top=top)
    return serialized(lambda out: found.write(out, format), limit)
