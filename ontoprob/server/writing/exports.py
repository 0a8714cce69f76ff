"""The answers to GET /store, from the writer, which alone knows how literals were written.

The front imports this module only to name its functions.
"""

from __future__ import annotations

from io import BytesIO
from typing import TYPE_CHECKING

from pyoxigraph import RdfFormat

from ontoprob.errors import FileError
from ontoprob.server.replies import RequestError
from ontoprob.server.serializing import GRAPHS, serialized
from ontoprob.server.writing.draft import no_such_graph
from ontoprob.server.writing.edits import ASSERTED, DERIVED
from ontoprob.server.writing.quads import PLAIN

if TYPE_CHECKING:
    from ontoprob.server.writing.writer import Writer

_FORMATS = {
    RdfFormat.TURTLE: "turtle",
    RdfFormat.TRIG: "turtle",
    RdfFormat.RDF_XML: "rdfxml",
    RdfFormat.JSON_LD: "jsonld",
}


def has_graph(writer: Writer, graph: str) -> bool:
    return graph in (PLAIN, ASSERTED, *DERIVED) or graph in writer.ledger.names()


def written_graph(writer: Writer, graph: str, media_type: str, limit: int) -> bytes:
    from ontoprob.graph.writing import write_triples
    from ontoprob.server.writing.contents import frame_of

    if not has_graph(writer, graph):
        raise no_such_graph(graph)
    triples = frame_of(list(writer.ledger.members(graph))).sort("s", "p", "o")
    try:
        write_triples(triples, body := BytesIO(), _FORMATS.get(GRAPHS[media_type], "ntriples"), writer.prefixes)
    except FileError as error:
        raise RequestError(406, error.faults[0]) from None
    return serialized(lambda out: out.write(body.getbuffer()), limit)


def whole(writer: Writer) -> bytes:
    from ontoprob.server.writing.dumps import dump_lines

    return "".join(dump_lines(writer.contents(), writer.prefixes)).encode()
