"""The SPARQL 1.1 Service Description."""

from __future__ import annotations

from pyoxigraph import RdfFormat, Store, parse, serialize

from ontoprob.server.answers import Answer, Question
from ontoprob.server.negotiation import choose
from ontoprob.server.serializing import GRAPHS

_PREFIXES = {
    "sd": "http://www.w3.org/ns/sparql-service-description#",
    "formats": "http://www.w3.org/ns/formats/",
    "op": "https://w3id.org/ontoprob#",
}
_FORMATS = (
    *(f"SPARQL_Results_{name}" for name in ("JSON", "XML", "CSV", "TSV")),
    *("Turtle", "N-Triples", "RDF_XML", "JSON-LD", "N-Quads", "TriG"),
)


def describe(store: Store, question: Question, can_write: bool) -> Answer:
    graphs = "".join(f"; sd:namedGraph [ a sd:NamedGraph ; sd:name {name} ] " for name in store.named_graphs())
    turtle = f"""
        {"".join(f"@prefix {prefix}: <{iri}> . " for prefix, iri in _PREFIXES.items())}
        [] a sd:Service ;
            sd:endpoint <> ;
            sd:supportedLanguage sd:SPARQL11Query {", sd:SPARQL11Update" * can_write} ;
            sd:resultFormat {", ".join(f"formats:{name}" for name in _FORMATS)} ;
            sd:feature sd:UnionDefaultGraph ;
            sd:extensionFunction op:probability ;
            sd:defaultEntailmentRegime <http://www.w3.org/ns/entailment/Simple> ;
            sd:defaultDataset [ a sd:Dataset ; sd:defaultGraph [ a sd:Graph ] {graphs} ] .
    """
    media_type = choose(question.accept, [*GRAPHS])
    triples = parse(turtle, RdfFormat.TURTLE, base_iri=question.base_iri, lenient=True)
    return Answer(media_type, serialize(triples, format=GRAPHS[media_type], prefixes=_PREFIXES) or b"")
