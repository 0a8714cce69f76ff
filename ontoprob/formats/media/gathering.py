"""The way back from RDF: the recordings that a dataset states in the terms of the media ontology."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from ontoprob.errors import EvidenceError, Fault
from ontoprob.formats.closure import reachable
from ontoprob.formats.identifiers import plain_name
from ontoprob.formats.media.units import CONTEXTS, ICH, MAX_DEPTH, MEDIA, SECOND, Note, Recording, Unit
from ontoprob.graph.dataset import Dataset
from ontoprob.graph.graph import Graph
from ontoprob.graph.names import Names
from ontoprob.graph.spelling import literal_parts
from ontoprob.graph.vocabulary import RDF, RDFS
from ontoprob.theory.claims import read_claims

_KINDS = "Video", "Scene", "Shot", "Still", "Unit"


def has_units(graph: Graph) -> bool:
    return any(len(graph.subjects(RDF.type, MEDIA[kind])) for kind in _KINDS)


def gather(dataset: Dataset, names: Names) -> list[Recording]:
    """Raises `EvidenceError` if the units do not form trees, or a time or a confidence is wrong."""
    graph, terms = dataset.graph, dataset.graph.terms

    def refusal(unit: int, message: str, cure: str) -> EvidenceError:
        return EvidenceError(Fault("bad-media", message, cure, names.short(unit)))

    kinds = {kind: _members(graph, MEDIA[kind]) for kind in _KINDS}
    links = list(_pairs(graph, MEDIA.partOf))
    units = {each: Unit(is_scene=each in kinds["Scene"]) for each in sorted(set().union(*kinds.values(), *links))}
    containers: dict[int, int] = {}
    for part, container in links:
        if containers.setdefault(part, container) != container:
            raise refusal(part, "It is a direct part of two units.", "Keep the smaller one.")
        units[container].parts.append(units[part])
    for unit in units:
        above = unit
        for _ in range(MAX_DEPTH):
            if (above := containers.get(above, -1)) < 0:
                break
        if above in containers:
            raise refusal(unit, f"It is a part of itself, or nested over {MAX_DEPTH} deep.", "Correct media:partOf.")
    for side in ("start", "end"):
        stated = graph[MEDIA[side]]
        for unit, time in zip(stated.subjects.tolist(), terms.numbers(stated.objects).tolist(), strict=True):
            if unit not in units:
                continue
            if not 0 <= time < 1e9 or round(time * SECOND) < (units[unit].start or 0):
                raise refusal(unit, f"Its {side} is no number of seconds, or lies before its start.", "Write as 2.5.")
            setattr(units[unit], side, round(time * SECOND))
    for unit, note in _notes(dataset, names):
        if unit in units:
            units[unit].notes.append(note)
    locators, recordings = dict(_pairs(graph, MEDIA.locator)), []
    for root in (each for each in units if each not in containers):
        is_sound = [terms.text(each) for each in graph.objects(root, ICH.modality)] == [ICH.Audio]
        modality = "Still" if root in kinds["Still"] else "Audio" if is_sound else "Video"
        locator = terms.lexical(locators[root]) if root in locators else None
        recordings.append(Recording(plain_name(terms.text(root)), units[root], locator, modality))
    return recordings


def _pairs(graph: Graph, predicate: int | str) -> Iterator[tuple[int, int]]:
    return zip(graph[predicate].subjects.tolist(), graph[predicate].objects.tolist(), strict=True)


def _below(graph: Graph, relation: str, top: str) -> list[int]:
    return reachable([graph.terms[top]], lambda term: graph.subjects(relation, term).tolist())


def _members(graph: Graph, class_: str) -> set[int]:
    return {x for each in _below(graph, RDFS.subClassOf, class_) for x in graph.subjects(RDF.type, each).tolist()}


def _notes(dataset: Dataset, names: Names) -> Iterator[tuple[int, Note]]:
    graph, terms = dataset.graph, dataset.graph.terms
    claims, faults = read_claims(dataset, names)
    if faults:
        raise EvidenceError(*faults)
    certain, stated = claims.certain(graph), graph | claims.triples(graph)
    doubts: dict[tuple[int, int, int], float] = defaultdict(float)
    columns = claims.subjects, claims.predicates, claims.objects, claims.confidences
    for subject, predicate, value, confidence in zip(*(column.tolist() for column in columns), strict=True):
        doubts[subject, predicate, value] = max(confidence, doubts[subject, predicate, value])
    # "text" comes first, so that a narrower context replaces it.
    contexts = {p: name for name in (*CONTEXTS, "depicts") for p in _below(graph, RDFS.subPropertyOf, MEDIA[name])}
    for predicate, context in contexts.items():
        is_tier = context == "text" and terms.text(predicate) != MEDIA.text
        labels = [*graph.objects(predicate, RDFS.label), predicate]
        name = plain_name(terms.text(labels[0])) if is_tier else context
        for unit, value in _pairs(stated, predicate):
            triple, spelled = (unit, predicate, value), terms.text(value)
            confidence = doubts[triple] if triple in doubts and triple not in certain else 1.0
            if spelled[0] == '"' and context != "depicts":
                words, _, language = literal_parts(spelled)
                yield unit, Note(name, words, language, confidence, is_tier)
            elif spelled[0] == "<":
                yield unit, Note("depicts", spelled[1:-1], None, confidence)
