"""`/search`: the shots, scenes and videos that answer a query."""

from __future__ import annotations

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
    from ontoprob.toolkits.retrieval.hits import Hits

_FORMATS = {"application/json": "json", "text/csv": "csv", "text/plain": "table"}
_MOST_RESULTS = 10_000
_PARAMETERS = ("q", "top", "unit", "overlap", "weights", "utilities")


def route(backend: Backend) -> Route:
    async def handle(request: Request) -> Response:
        media_type = choose(accept_of(request), list(_FORMATS))
        asked = Asked.of(request.scope["query_string"], backend.solving, _PARAMETERS, ("unit",))
        body, notice = await backend.reason(_written, asked, _FORMATS[media_type], backend.settings.result_limit)
        return answer_response(body, media_type, notice)

    return Route("/search", handle)


def hits_for(kb: KnowledgeBase, asked: Asked) -> Hits:
    top, overlap = asked.top(_MOST_RESULTS), asked.flag("overlap")
    return kb.search(
        asked["q"],
        top=top,
        unit=asked.all("unit"),
        weights=asked.get("weights") or "bm25",
        utilities=asked.get("utilities") or "context",
        overlap=overlap,
    )


def _written(kb: KnowledgeBase, asked: Asked, format: str, limit: int) -> tuple[bytes, str]:
    hits = hits_for(kb, asked)
    notices = [fault.message for fault in hits.warnings if fault.code in ("ignored-sign", "only-stop-words")]
    if any(fault.code == "approximate-notes" for fault in hits.warnings):
        notices.append("The probabilities of concepts are approximate.")
    return serialized(lambda out: hits.write(out, format), limit), " ".join(notices)
