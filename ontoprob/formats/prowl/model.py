"""The triples of the converted model."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from ontoprob.formats.prowl.assertions import is_direct, is_inverse
from ontoprob.formats.prowl.distributions import translate
from ontoprob.formats.prowl.mebn import Fragment, Resident
from ontoprob.formats.prowl.report import Report
from ontoprob.formats.prowl.signatures import SITUATION, Form, Signature, situation_of
from ontoprob.formats.prowl.vocabulary import Vocabulary
from ontoprob.formats.statements import Triple, model_header
from ontoprob.graph.spelling import literal
from ontoprob.graph.vocabulary import FALSE, OP, OWL, RDF, RDFS, TRUE, XSD

_INDENT = "\n        "


def model_triples(vocabulary: Vocabulary, report: Report) -> list[Triple]:
    triples = list(model_header(vocabulary.base))
    for name, resident in vocabulary.theory.residents.items():
        with report.at(name):
            triples += _resident(resident, vocabulary, report)
    return [*triples, *_entities(vocabulary)]


def _resident(resident: Resident, vocabulary: Vocabulary, report: Report) -> Iterator[Triple]:
    signature = vocabulary.signatures[resident.name]
    term, fragment = signature.term, _fragment(resident.fragment, vocabulary)
    distribution, context = translate(resident, vocabulary, report)
    yield from (_tuple if signature.form is Form.TUPLE else _property)(signature, vocabulary)
    yield term, OP.arguments, literal(" ".join(f"?{name}" for name in signature.arguments))
    yield term, OP.distribution, _text(distribution)
    yield from [(term, OP.context, _text(context))] if context else ()
    yield from [(term, OP.mfrag, fragment), (fragment, RDF.type, OP.MFrag), (fragment, RDF.type, OWL.NamedIndividual)]
    for subject, comment in ((term, resident.comment), (fragment, resident.fragment.comment)):
        yield from [(subject, RDFS.comment, literal(comment))] if comment else ()
    if signature.state_set != {TRUE, FALSE}:
        yield from ((term, OP.state, state) for state in signature.states)
        yield from ((state, RDF.type, OWL.NamedIndividual) for state in signature.states if state[0] == "<")
    linked = resident.linked and resident.linked not in vocabulary.theory.classes and vocabulary.moved(resident.linked)
    if linked and is_direct(resident) and signature.form is not Form.TUPLE and linked in vocabulary.aliases:
        yield linked, RDF.type, _kind(signature)
        yield linked, OWL.inverseOf if is_inverse(resident) else OWL.equivalentProperty, term


def _fragment(fragment: Fragment, vocabulary: Vocabulary) -> str:
    term, theory = vocabulary.new(fragment.name), vocabulary.theory
    is_taken = fragment.name in theory.residents or term in vocabulary.moved_classes
    return vocabulary.new(f"{fragment.name}_MFrag") if is_taken else term


def _kind(signature: Signature) -> str:
    has_literals = signature.form is not Form.RELATION and any(state[0] == '"' for state in signature.states)
    return OWL.DatatypeProperty if has_literals else OWL.ObjectProperty


def _range(signature: Signature) -> str | None:
    return XSD.boolean if signature.state_set == {TRUE, FALSE} else signature.range


def _property(signature: Signature, vocabulary: Vocabulary) -> Iterator[Triple]:
    term = signature.term
    yield from [(term, RDF.type, _kind(signature)), (term, RDFS.domain, signature.types[0])]
    if signature.form is Form.RELATION:
        yield term, RDFS.range, signature.types[1]
        return
    yield term, RDF.type, OWL.FunctionalProperty
    if range_ := _range(signature):
        yield term, RDFS.range, range_


def _tuple(signature: Signature, vocabulary: Vocabulary) -> Iterator[Triple]:
    term, variables = signature.term, [f"?{name}" for name in signature.arguments]
    members = [(each, RDF.type, class_) for each, class_ in zip(variables, signature.types, strict=True)]
    members += [("?that", RDF.type, signature.range)] if signature.range else []
    node = "?finding" + "_" * max(map(len, variables)) * ("?finding" in variables)
    yield from [(term, RDF.type, OP.RandomVariable), (term, RDF.type, OWL.NamedIndividual)]
    yield term, OP.population, literal(vocabulary.pattern(members))
    yield term, OP.finding, literal(vocabulary.pattern(signature.finding(variables, "?value", node)))
    for name, class_ in zip(signature.arguments, signature.types, strict=True):
        yield from [(signature.link(name), RDF.type, OWL.ObjectProperty), (signature.link(name), RDFS.range, class_)]
    yield signature.link("value"), RDF.type, _kind(signature)
    if range_ := _range(signature):
        yield signature.link("value"), RDFS.range, range_


def _entities(vocabulary: Vocabulary) -> Iterator[Triple]:
    theory, moved, class_of = vocabulary.theory, vocabulary.moved, vocabulary.class_
    for class_, above in theory.classes.items():
        yield class_of(class_), RDF.type, OWL.Class
        yield from ((class_of(class_), RDFS.subClassOf, class_of(each)) for each in above)
    for entity, classes in theory.entities.items():
        yield from ((moved(entity), RDF.type, class_of(each)) for each in classes)
    yield from ((entity, RDF.type, OWL.NamedIndividual) for entity in vocabulary.awaited.values())
    for class_, order in theory.orders.items():
        previous = vocabulary.previous(class_)
        yield from [(previous, RDF.type, OWL.ObjectProperty), (previous, RDF.type, OWL.FunctionalProperty)]
        yield from [(previous, RDFS.domain, class_of(class_)), (previous, RDFS.range, class_of(class_))]
        yield from ((moved(later), previous, moved(earlier)) for earlier, later in pairwise(order))
    if (thing := vocabulary.new("Thing")) in vocabulary.used_classes:
        yield from ((class_of(each), RDFS.subClassOf, thing) for each in theory.classes if class_of(each) != thing)
    if any(not resident.arguments for resident in theory.residents.values()):
        yield situation_of(situation := class_of(vocabulary.new(SITUATION))), RDF.type, situation
    yield from ((class_, RDF.type, OWL.Class) for class_ in sorted(vocabulary.used_classes))


def _text(text: str) -> str:
    return literal(_INDENT + text.replace("\n", _INDENT) if "\n" in text else text)
