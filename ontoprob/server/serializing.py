"""Results as bytes of a media type, within a limit of size."""

from __future__ import annotations

import io
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from pyoxigraph import QueryResultsFormat, QuerySolutions, QueryTriples, RdfFormat, parse_query_results

from ontoprob.errors import Fault, LimitError
from ontoprob.graph.xml_mending import NAMELESS, mended
from ontoprob.server.negotiation import choose
from ontoprob.server.replies import RequestError

TABLES = {
    "application/sparql-results+json": QueryResultsFormat.JSON,
    "application/sparql-results+xml": QueryResultsFormat.XML,
    "text/csv": QueryResultsFormat.CSV,
    "text/tab-separated-values": QueryResultsFormat.TSV,
    "application/json": QueryResultsFormat.JSON,
    "application/xml": QueryResultsFormat.XML,
    "text/xml": QueryResultsFormat.XML,
}
GRAPHS = {
    "text/turtle": RdfFormat.TURTLE,
    "application/n-triples": RdfFormat.N_TRIPLES,
    "application/rdf+xml": RdfFormat.RDF_XML,
    "application/ld+json": RdfFormat.JSON_LD,
    "application/n-quads": RdfFormat.N_QUADS,
    "application/trig": RdfFormat.TRIG,
    "application/json": RdfFormat.JSON_LD,
    "application/xml": RdfFormat.RDF_XML,
    "text/plain": RdfFormat.N_TRIPLES,
}
_CONTROLS = bytes({*range(32)} - {*b"\t\n\r"})
_UNQUOTED = re.compile(rb"<(?<=[\t\n]<)(?:<[^\t\n]*+|([^\t\n,>]*+,[^>]*+)>)")
"""In TSV, the cells that Oxigraph's CSV fails to quote: triple terms, and IRIs with a comma, as in #t=2,5."""


class _Bounded(io.BytesIO):
    def __init__(self, limit: int) -> None:
        self._limit = limit

    def write(self, data: Any) -> int:
        if self.tell() + len(data) > self._limit:
            message = f"The result is larger than the limit of {self._limit:,} bytes."
            cure = "Get it in parts with LIMIT and OFFSET, or start the server with a higher --result-limit."
            raise LimitError(Fault("result-too-large", message, cure))
        return super().write(data)


def serialized(write: Callable[[io.BytesIO], object], limit: int) -> bytes:
    """What `write` writes. It is stopped at the limit."""
    write(out := _Bounded(limit))
    return out.getvalue()


@lru_cache(maxsize=64)
def _media_type(accept: str | None, is_graph: bool) -> str:
    return choose(accept, [*(GRAPHS if is_graph else TABLES)])


def written(result: Any, accept: str | None, limit: int | None) -> tuple[str, bytes]:
    """Oxigraph's result in the type that the client likes best, and that type."""
    is_graph = isinstance(result, QueryTriples)
    media_type = _media_type(accept, is_graph)
    format = GRAPHS[media_type] if is_graph else TABLES[media_type]
    try:
        if format == QueryResultsFormat.CSV and isinstance(result, QuerySolutions) and result.variables:
            rows = _UNQUOTED.sub(_as_string, _bytes_of(result, QueryResultsFormat.TSV, limit))
            result = parse_query_results(rows, QueryResultsFormat.TSV)
        body = _bytes_of(result, format, limit)
    except OSError as error:
        raise _unfit(media_type, str(error)) from None
    return media_type, _well_formed(body, media_type) if media_type.endswith("xml") else body


def _bytes_of(result: Any, format: object, limit: int | None) -> bytes:
    if limit is None:
        return bytes(result.serialize(None, format))
    return serialized(lambda out: result.serialize(out, format), limit)


def _as_string(cell: re.Match[bytes]) -> bytes:
    return b'"%s"' % (cell[1] or cell[0]).replace(b"\\", b"\\\\").replace(b'"', b'\\"')


def _well_formed(xml: bytes, media_type: str) -> bytes:
    if len(xml.translate(None, _CONTROLS)) < len(xml) or b"\xef\xbf\xbe" in xml or b"\xef\xbf\xbf" in xml:
        raise _unfit(media_type, "XML has no control characters")
    if NAMELESS in (xml := mended(xml)):
        raise _unfit(media_type, "XML needs a property to end in a name")
    return xml


def _unfit(media_type: str, reason: str) -> RequestError:
    message = f"The answer cannot be given as {media_type}: {reason}."
    cure = "Accept text/turtle for triples, or application/sparql-results+json for rows."
    return RequestError(406, Fault("not-acceptable", message, cure))
