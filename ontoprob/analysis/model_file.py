"""A model without its data, with some distributions written anew."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from io import BytesIO
from typing import BinaryIO, NamedTuple

import numpy as np

from ontoprob.arrays import Ints, concatenate, distinct, ints
from ontoprob.errors import Fault, ModelError
from ontoprob.graph import spelling, writing
from ontoprob.graph.dataset import Dataset, Document
from ontoprob.graph.graph import Graph
from ontoprob.graph.names import Names, declared_prefixes
from ontoprob.graph.vocabulary import OP, OWL, RDF, RDFS, XSD, Namespace
from ontoprob.grounding.population import Population
from ontoprob.grounding.situation import Situation
from ontoprob.rules.shapes.vocabulary import SH, shacl_predicates
from ontoprob.theory.claims import SWRL, statements_of
from ontoprob.theory.expressions import Call, Constant, walk
from ontoprob.theory.model import Resident
from ontoprob.theory.tokens import tokenize

_OF_TERMS = (
    *(RDFS[name] for name in ("subClassOf", "subPropertyOf", "domain", "range")),
    *(OWL[name] for name in ("equivalentClass", "disjointWith", "disjointUnionOf", "hasKey")),
    *(OWL[name] for name in ("equivalentProperty", "propertyDisjointWith", "inverseOf", "propertyChainAxiom")),
    *(OP[name] for name in ("distribution", "context", "defaultChoice", "utility")),
)
_OF_EXPRESSIONS = tuple(OWL[name] for name in ("oneOf", "unionOf", "intersectionOf", "complementOf"))
_OF_INDIVIDUALS = (
    OWL.NamedIndividual,
    OWL.Thing,
    OWL.Axiom,
    OWL.NegativePropertyAssertion,
    OWL.AllDifferent,
    RDF.Statement,
)
_LANGUAGES: tuple[Namespace, ...] = (RDF, RDFS, OWL, OP, SWRL)


class Step(NamedTuple):
    """A line of the trace of EM."""

    start: int
    iteration: int
    """Passes over the evidence so far. A leap that is not kept has no line."""
    log_likelihood: float
    objective: float
    """With the log likelihood of the imaginary examples of priors and smoothing. Within a start, it never falls."""


@dataclass(frozen=True, repr=False)
class LearnedModel:
    """What `learn` returns: an ordinary model."""

    graph: Graph
    dataset: Dataset
    summary: tuple[str, ...]
    """For each term, how much was learned from how much."""
    trace: tuple[Step, ...]
    warnings: tuple[Fault, ...]

    def __repr__(self) -> str:
        return "\n".join(self.summary)

    def turtle(self) -> str:
        self.write(out := BytesIO(), "turtle")
        return out.getvalue().decode()

    def write(self, out: BinaryIO, format: str) -> None:
        writing.write_graph(self.graph, out, format, Names(self.dataset).prefixes)

    def save(self, path: str | os.PathLike[str]) -> None:
        """In the RDF syntax that the extension names. Raises `FileError`, and never overwrites an input."""
        writing.refuse_overwrite(name := os.fspath(path), self.dataset)
        format = writing.format_of(name)
        with writing.write_whole(name) as out:
            self.write(out, format)


def rewritten_model(
    situation: Situation,
    populations: Iterable[Population],
    dataset: Dataset,
    texts: Mapping[Resident, str],
    weights: Mapping[int, float] | None,
    named: set[int],
) -> Graph:
    """The files that the user gave, as one ontology without the data. `named` are the terms that the new texts name.

    Any `weights` replace all that there were. Imports stay imports, unless a rewritten term is in one.
    """
    terms = dataset.graph.terms
    weighed = [
        each
        for each in situation.residents.values()
        if weights is not None and (each.term in weights or dataset.graph.objects(each.source.triple[0], OP.weight))
    ]
    changed = [*texts, *weighed] or [*situation.residents.values()][:1]
    holders = [dataset.holders(*resident.source.triple)[0] for resident in changed]
    merged = [each for each in dataset.documents if not each.imported or any(each is holder for holder in holders)]
    examples = concatenate([population.columns[0] for population in populations])
    needed = named | _mentioned(situation)
    model = Graph(terms, {})
    for document in merged:
        is_pure = document.graph[OP.distribution] and not np.isin(document.graph.columns()[0], examples).any()
        model |= document.graph if is_pure else _without_data(document.graph, ints(sorted(needed - {-1})), examples)
    model = _without_class_findings(model, situation, distinct(examples))
    # A term that only the data had must still be known, or the model could not be used with other data.
    known = {
        *concatenate(model.columns()).tolist(),
        *(t for d in dataset.documents if d.imported for t in concatenate(d.graph.columns()).tolist()),
    }
    added = [
        (term, terms[RDF.type], terms[_declaration(situation, term)])
        for term in needed - known
        if _is_own(dataset, term)
    ]
    removed: list[tuple[int, int, int]] = []
    triples = np.stack(model.columns(), axis=1)

    def annotate(resident: Resident, annotation: str, *values: str) -> None:
        subject, predicate = resident.source.triple[0], terms[annotation]
        removed.extend((subject, predicate, old) for old in model.objects(subject, predicate))
        added.extend((subject, predicate, terms[value]) for value in values)
        # Protégé would bring an old value back from a note on it. A note on what was asked stays with the recipe.
        for note in model.subjects(OWL.annotatedSource, subject).tolist():
            if predicate not in model.objects(note, OWL.annotatedProperty):
                continue
            target = next(iter(model.objects(note, OWL.annotatedTarget)), -1)
            if annotation == OP.distribution and target == terms[spelling.literal(resident.source.text)]:
                removed.append((note, terms[OWL.annotatedProperty], predicate))
                added.append((note, terms[OWL.annotatedProperty], terms[OP.recipe]))
            elif target not in [terms[value] for value in values]:
                removed.extend(map(tuple, triples[triples[:, 0] == note].tolist()))

    for resident, text in texts.items():
        annotate(resident, OP.distribution, spelling.literal(text))
        annotate(resident, OP.recipe, spelling.literal(resident.source.text))
    for resident in weighed:
        weight = np.format_float_positional((weights or {}).get(resident.term, 1), trim="0")
        annotate(resident, OP.weight, *[spelling.literal(weight, XSD.decimal)] * (weight != "1.0"))
    return _as_one_ontology((model - _graph(model, removed)) | _graph(model, added), dataset, merged, holders[0])


def _graph(like: Graph, triples: list[tuple[int, int, int]]) -> Graph:
    return Graph.of(like.terms, *ints(triples).reshape(-1, 3).T)


def _without_class_findings(model: Graph, situation: Situation, examples: Ints) -> Graph:
    """Membership of an uncertain class is data. It gives way to that of the certain classes above."""
    schema, type_ = situation.schema, model.terms[RDF.type]
    # A class with subclasses as its states is itself certain.
    divided = {term for term, resident in situation.residents.items() if not resident.is_boolean}
    uncertain = situation.certainty.uncertain - divided

    @cache
    def above(class_: int) -> set[int]:
        [own] = schema.canonical([class_])
        return {own, *schema.above(own)}

    rows, classes = model[RDF.type].follow(examples)
    pairs = zip(examples[rows].tolist(), classes.tolist(), strict=True)
    findings = [(example, type_, class_) for example, class_ in pairs if above(class_) & uncertain]
    certain = [
        (example, type_, each)
        for example, _, class_ in findings
        for each in above(class_)
        if _is_own(situation.dataset, each) and not above(each) & uncertain
    ]
    return (model - _graph(model, findings)) | _graph(model, certain)


def _mentioned(situation: Situation) -> set[int]:
    found = {state for states in situation.states.values() for state in states.tolist()}
    for resident in (*situation.residents.values(), *situation.theory.utilities.values()):
        found |= {part.term for part in walk(*resident.expressions) if isinstance(part, Constant | Call)}
        found |= {situation.terms[iri] for constraint in resident.constraints for iri, _ in constraint.pattern.iris}
    return found


def _is_own(dataset: Dataset, term: int) -> bool:
    text = dataset.graph.terms.text(term) if term >= 0 else ""
    return text.startswith("<") and not text.startswith(tuple(f"<{language.iri}" for language in _LANGUAGES))


def _declaration(situation: Situation, term: int) -> str:
    if situation.schema.is_property(term):
        has_literals = situation.terms.is_literal(situation.graph[term].objects[:1]).any()
        return OWL.DatatypeProperty if has_literals else OWL.ObjectProperty
    return OWL.Class if situation.schema.is_class(term) else OWL.NamedIndividual


def _without_data(graph: Graph, needed: Ints, examples: Ints) -> Graph:
    """What a graph says of classes, properties, rules and the needed individuals, down through blank nodes.

    Other individuals that this names, if they are no examples, keep their classes and labels, and that they differ.
    """
    terms, types = graph.terms, graph[RDF.type]
    sorts = [
        c for c in distinct(types.objects).tolist() if terms.text(c).startswith(tuple(f"<{n.iri}" for n in _LANGUAGES))
    ]
    sorts = [sort for sort in sorts if terms.text(sort) not in _OF_INDIVIDUALS]
    kept = concatenate([types.subjects[np.isin(types.objects, sorts)], *(graph[name].subjects for name in _OF_TERMS)])
    # An anonymous class with nothing above it, such as that of a negative finding, comes only with what uses it.
    is_expression = np.isin(kept, types.objects) & terms.is_blank(kept)
    defined = concatenate([graph[name].subjects for name in _OF_EXPRESSIONS])
    shapes = [graph[predicate].subjects for predicate in shacl_predicates(graph).values()]
    notes, noted, said = _notes(graph)
    claimed = noted[np.isin(said, [terms[name] for name in _OF_TERMS])]
    kept = distinct(concatenate([kept[~is_expression], defined[~terms.is_blank(defined)], needed, claimed, *shapes]))
    subjects, predicates, objects = graph.columns()
    is_introduction = np.isin(predicates, [terms[RDF.type], terms[RDFS.label]])
    is_finding = np.isin(subjects, np.intersect1d(needed, examples)) & ~is_introduction
    differences = {node: _members(graph, node) for node in graph.subjects(RDF.type, OWL.AllDifferent).tolist()}
    while True:
        is_kept = np.isin(subjects, kept) & ~is_finding
        below = objects[is_kept]
        named = np.setdiff1d(concatenate([below, kept]), examples)
        annotations = notes[np.isin(noted, np.setdiff1d(kept, examples))]
        different = ints([node for node, members in differences.items() if np.isin(members, named).all()])
        wider = distinct(concatenate([kept, below[terms.is_blank(below)], annotations, different]))
        if len(wider) == len(kept):
            break
        kept = wider
    is_kept |= is_introduction & np.isin(subjects, named) & ~terms.is_blank(objects)
    # A triple whose confidence stays behind would become certain.
    _, *doubted, softens = statements_of(graph, np.setdiff1d(graph[OP.confidence].subjects, kept))
    soft = Graph.of(terms, *(column[softens] for column in doubted))
    return Graph.of(terms, subjects[is_kept], predicates[is_kept], objects[is_kept]) - soft


def _notes(graph: Graph) -> tuple[Ints, Ints, Ints]:
    """Each node that annotates or denies a statement, in any spelling, and that statement's subject and predicate."""
    nodes = distinct(concatenate([graph[each].subjects for each in (OWL.annotatedSource, RDF.subject, RDF.reifies)]))
    rows, subjects, predicates, *_ = statements_of(graph, nodes)
    denials = graph[OWL.sourceIndividual]
    at, denied = graph[OWL.assertionProperty].follow(denials.subjects)
    pairs = (nodes[rows], denials.subjects[at]), (subjects, denials.objects[at]), (predicates, denied)
    notes, subjects, predicates = map(concatenate, pairs)
    return notes, subjects, predicates


def _members(graph: Graph, axiom: int) -> list[int]:
    heads = graph.objects(axiom, OWL.members) + graph.objects(axiom, OWL.distinctMembers)
    return [member for head in heads for member in graph.items(head)]


def _as_one_ontology(model: Graph, dataset: Dataset, merged: list[Document], main: Document) -> Graph:
    """Protégé wants one header. It takes the others' imports, and a declaration of each prefix that a string uses."""
    terms = model.terms
    headers = model.subjects(RDF.type, OWL.Ontology)
    own = main.graph.subjects(RDF.type, OWL.Ontology)
    header = int(own[0]) if len(own) else terms["_:model"]
    subjects, predicates, objects = model.columns()
    imports = {*model[OWL.imports].objects.tolist()} - {*headers.tolist(), *model[OWL.versionIRI].objects.tolist()}
    # The prefixes of a SHACL rule hang on the header that the rule names.
    is_dropped = np.isin(subjects, headers[headers != header]) & (predicates != terms[SH.declare])
    is_dropped |= np.isin(predicates, [terms[OP.prefix], terms[OWL.imports]])
    added = [
        (header, terms[RDF.type], terms[OWL.Ontology]),
        *((header, terms[OWL.imports], each) for each in imports),
        *(
            (header, terms[OP.prefix], terms[spelling.literal(text)])
            for text in _prefixes(model, dataset, merged, main)
        ),
    ]
    return Graph.of(terms, subjects[~is_dropped], predicates[~is_dropped], objects[~is_dropped]) | _graph(model, added)


def _prefixes(model: Graph, dataset: Dataset, merged: list[Document], main: Document) -> list[str]:
    terms, used = model.terms, dict[str, str]()
    for predicate in (
        terms[OP[name]] for name in ("distribution", "recipe", "context", "population", "finding", "utility")
    ):
        for subject, text in zip(model[predicate].subjects.tolist(), model[predicate].objects.tolist(), strict=True):
            document = next((each for each in merged if each.graph.objects(subject, predicate)), main)
            declared = declared_prefixes(dataset, document)
            tokens = tokenize(terms.lexical(text).replace("[", " "))  # or what is in brackets would be one token
            names = (token.text.partition(":")[0] for token in tokens if token.kind == "<name>")
            for prefix in declared.keys() & set(names):
                if used.setdefault(prefix, declared[prefix]) != declared[prefix]:
                    message = f"The prefix {prefix}: has two meanings, and the learned model is one file."
                    raise ModelError(Fault("bad-prefix", message, "Rename it in one file.", file=document.name))
    return [f"{prefix}: <{namespace}>" for prefix, namespace in used.items()]
