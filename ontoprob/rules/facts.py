"""Tells the triples that only state facts from those that the rules are compiled from."""

from __future__ import annotations

import numpy as np

from ontoprob.arrays import Ints, concatenate, distinct
from ontoprob.graph.graph import Graph
from ontoprob.graph.vocabulary import OP, OWL, RDF, RDFS, XSD
from ontoprob.rules.axioms import standing_rules
from ontoprob.rules.schema import Schema
from ontoprob.rules.shacl_rules.steps import SH
from ontoprob.rules.swrl import SWRL

_LANGUAGES = tuple(f"<{namespace.iri}" for namespace in (RDF, RDFS, OWL, XSD, OP, SH, SWRL))
_OF_DENIALS = (OWL.sourceIndividual, OWL.assertionProperty, OWL.targetIndividual, OWL.targetValue, OWL.complementOf)
_FACTUAL_PREDICATES = {
    *(RDF.type, RDF.value, RDFS.label, RDFS.comment, RDFS.seeAlso, RDFS.isDefinedBy, OWL.differentFrom),
    *(RDF.subject, RDF.predicate, RDF.object, RDF.reifies, OP.confidence, OP.source),
    *(OWL.annotatedSource, OWL.annotatedProperty, OWL.annotatedTarget),
    *_OF_DENIALS,
}
_FACTUAL_CLASSES = {OWL.Thing, OWL.NamedIndividual, OWL.Axiom, RDF.Statement, OWL.NegativePropertyAssertion}


def are_facts(triples: Graph, *, has_things: bool) -> bool:
    """Whether none is an axiom, an equality or a part of a model. Negative findings are facts.

    `has_things` says that some rule asks what is an `owl:Thing`, so that it matters which classes are declared.
    """
    terms = triples.terms
    if not all(is_factual(terms.text(predicate)) for predicate in triples.relations):
        return False
    types = triples[RDF.type]
    for class_ in distinct(types.objects).tolist():
        text = terms.text(class_)
        if text == OWL.Class and not has_things and terms.is_blank(types.subjects[types.objects == class_]).all():
            continue
        if not is_factual_class(text):
            return False
    return bool(terms.is_blank(triples[OWL.complementOf].subjects).all())


def keep_the_rules(facts: Graph, old: Graph, new: Graph) -> bool:
    """Whether two graphs that differ in some facts have the same rules."""
    terms = facts.terms
    subjects, _, objects = facts.columns()
    if any(terms.text(subject).startswith(_LANGUAGES) for subject in distinct(subjects).tolist()):
        return False
    ends = np.append(subjects, objects)
    if len(blanks := ends[terms.is_blank(ends)]) and any(np.isin(blanks, _in_axioms(g)).any() for g in (old, new)):
        return False
    # All negative findings of one class or property share a rule, so only the first and the last make a difference.
    bears = any(facts[each] for each in _OF_DENIALS) or np.isin(ends, new[OWL.assertionProperty].subjects).any()
    return not bears or set(standing_rules(Schema(old))) == set(standing_rules(Schema(new)))


def is_factual(predicate: str) -> bool:
    return predicate in _FACTUAL_PREDICATES or not predicate.startswith(_LANGUAGES)


def is_factual_class(class_: str) -> bool:
    return class_ in _FACTUAL_CLASSES or not class_.startswith(_LANGUAGES)


def _in_axioms(graph: Graph) -> Ints:
    relations = [pairs for each, pairs in graph.relations.items() if not is_factual(graph.terms.text(each))]
    ends = (end for pairs in relations for end in (pairs.subjects, pairs.objects))
    return concatenate([*ends, graph[OWL.complementOf].objects, graph[OWL.assertionProperty].objects])
