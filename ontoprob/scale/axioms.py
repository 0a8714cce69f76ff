"""The part of the input that is no fact: axioms, rules and the model. Every share has all of it."""

from __future__ import annotations

import re

import numpy as np

from ontoprob.arrays import Ints, concatenate, distinct, ints
from ontoprob.graph.graph import Graph, Relation
from ontoprob.graph.terms import Terms
from ontoprob.graph.vocabulary import OP, OWL, RDF, RDFS
from ontoprob.rules.facts import is_factual, is_factual_class
from ontoprob.scale.claims import OF_CLAIMS
from ontoprob.scale.sources import Source

_MEMBER = re.compile(rf"<{re.escape(RDF.iri)}_\d+>")


def is_axiom(predicate: str) -> bool:
    """There may be an `owl:sameAs` for each individual, so those are facts here."""
    is_fact = is_factual(predicate) or predicate == OWL.sameAs or _MEMBER.fullmatch(predicate)
    return predicate == OWL.complementOf or not is_fact


def axioms_of(source: Source, *, with_model: bool = True) -> Graph:
    """With their confidences."""
    terms, type_ = source.terms, source.terms[RDF.type]

    def is_wanted(term: int) -> bool:
        return with_model or not (terms.text(term).startswith(f"<{OP.iri}") or terms.text(term) == OWL.imports)

    predicates = [each for each in source.predicates if is_axiom(terms.text(each)) and is_wanted(each)]
    classes = ints([c for c in source.classes.tolist() if not is_factual_class(terms.text(c)) and is_wanted(c)])
    found = source.triples(predicates) | source.triples([type_], o=classes)
    doubts = [source.claims.find("claim", predicates), source.claims.find("claim", [type_], o=classes)]
    if terms[OP.confidence] in source.predicates:
        rule = [("claim", type_, "o"), ("claim", terms[OP.confidence], "confidence")]
        doubts.append(source.solve(rule, ["claim"], o=classes)["claim"])
    return found | source.triples([terms[name] for name in OF_CLAIMS], s=distinct(concatenate(doubts)))


def declarations(source: Source) -> Graph:
    """Of each property and class that facts use. They stand in for that use where the facts are left out."""
    terms, claims = source.terms, source.claims
    used = ints([*source.predicates, *(sort.predicate for sort in claims.sorts)])
    members = ints([*source.classes.tolist(), *(sort.class_ for sort in claims.sorts if sort.class_ is not None)])
    return _declared(terms, used, RDF.Property) | _declared(terms, members, RDFS.Class)


def _declared(terms: Terms, used: Ints, kind: str) -> Graph:
    own = ints([term for term in used.tolist() if _is_users(terms.text(term))])
    return Graph(terms, {terms[RDF.type]: Relation.of(own, np.full(len(own), terms[kind]))})


def _is_users(text: str) -> bool:
    return text.startswith("<") and not text.startswith((f"<{OP.iri}", f"<{RDF.iri}", f"<{OWL.iri}", "<urn:ontoprob:"))
