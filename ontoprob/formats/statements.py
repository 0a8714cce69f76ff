"""The triples that readers make."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote

import polars as pl

from ontoprob.graph.spelling import NOT_IN_IRI, iri, literal
from ontoprob.graph.vocabulary import OP, OWL, RDF

Triple = tuple[str, str, str]
"""Spelled as in N-Triples."""


def frame_of(triples: Iterable[Triple]) -> pl.DataFrame:
    """Each once, in the columns `subject`, `predicate` and `object`."""
    rows = dict.fromkeys(triples)
    columns = {name: [row[place] for row in rows] for place, name in enumerate(("subject", "predicate", "object"))}
    return pl.DataFrame(columns, dict.fromkeys(columns, pl.String))


def escaped(name: str, also: str = "") -> str:
    """As the end of an IRI. Different names stay different."""
    return re.sub(rf"[{NOT_IN_IRI}\x7f-\xa0%#?\[\]{also}]", lambda found: quote(found[0], safe=""), name)


def model_header(base: str) -> Iterator[Triple]:
    """Of an ontology whose distributions call `base` by the empty prefix."""
    ontology = iri(base.rstrip("#/"))
    yield ontology, RDF.type, OWL.Ontology
    yield ontology, OWL.imports, iri(OP.iri.rstrip("#"))
    yield ontology, OP.prefix, literal(f": <{base}>")
