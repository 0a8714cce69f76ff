"""A rule as the triples of SWRL."""

from __future__ import annotations

from collections.abc import Iterator

from ontoprob.graph import spelling
from ontoprob.graph.changing import Spelled
from ontoprob.graph.vocabulary import OWL, RDF, RDFS, Namespace
from ontoprob.toolkits.visitors.vocabulary import BASE, VIS

SWRL = Namespace("http://www.w3.org/2003/11/swrl#")

Atom = tuple[str, str, str]
"""A triple that may hold variables."""


def swrl_rule(rule: str, label: str, body: list[Atom], head: Atom) -> Iterator[Spelled]:
    yield rule, RDF.type, SWRL.Imp
    yield rule, RDFS.label, spelling.literal(label)
    for side, atoms in (("body", body), ("head", [head])):
        before, link = rule, SWRL[side]
        for place, atom in enumerate(atoms):
            cell = f"{rule}{side}{place}"
            yield from ((before, link, cell), (cell, RDF.first, f"{cell}atom"), *_atom(f"{cell}atom", *atom))
            before, link = cell, RDF.rest
        yield before, link, RDF.nil


def _atom(atom: str, subject: str, predicate: str, value: str) -> Iterator[Spelled]:
    yield from ((term, RDF.type, SWRL.Variable) for term in (subject, value) if term.startswith(f"<{BASE}variable/"))
    yield atom, SWRL.argument1, subject
    if predicate == RDF.type:
        yield from ((atom, RDF.type, SWRL.ClassAtom), (atom, SWRL.classPredicate, value), (value, RDF.type, OWL.Class))
        return
    is_data = value[0] == '"'
    yield atom, RDF.type, SWRL.DatavaluedPropertyAtom if is_data else SWRL.IndividualPropertyAtom
    yield from ((atom, SWRL.propertyPredicate, predicate), (atom, SWRL.argument2, value))
    if predicate.startswith(f"<{VIS.iri}"):
        yield predicate, RDF.type, OWL.ObjectProperty
