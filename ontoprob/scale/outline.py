"""The model and its rules as they would be with all the facts, worked out from a few that stand for the rest."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import chain
from operator import or_
from typing import TYPE_CHECKING

import numpy as np

from ontoprob.arrays import NO_INTS, Ints, concatenate, distinct, ints
from ontoprob.errors import ModelError
from ontoprob.graph.dataset import Dataset, Document
from ontoprob.graph.graph import Graph
from ontoprob.graph.names import Names
from ontoprob.graph.spelling import literal, spell
from ontoprob.graph.vocabulary import OP, OWL, RDF, XSD
from ontoprob.rules.facts import is_factual_class
from ontoprob.scale.axioms import axioms_of, declarations, is_axiom
from ontoprob.scale.claims import DENIALS, STATEMENT, Sort
from ontoprob.scale.question import Question
from ontoprob.scale.sources import Source
from ontoprob.tasks.changing import Stages
from ontoprob.theory.translator import for_deciding

if TYPE_CHECKING:
    from ontoprob.knowledge_base import Name

MENTIONS = "<urn:ontoprob:mentions>"


class Outline:
    """The first source has the triples of the dataset. Raises `ModelError` if some term's annotations are unusable."""

    def __init__(self, dataset: Dataset, sources: Sequence[Source], question: Question) -> None:
        self._dataset, self._sources, self._names = dataset, sources, Names(dataset)
        self.question, self.terms, terms = question, dataset.graph.terms, dataset.graph.terms
        self.targets, self.about = self._resolved(question.targets), self._resolved(question.about)
        self.supposed = [self._resolved(words).tolist() for words in question.suppositions()]
        self.sorts = {sort for source in sources for sort in source.claims.sorts if self._is_of_facts(sort)}
        for _, predicate, object_ in self.supposed:
            class_ = object_ if predicate == terms[RDF.type] else None
            self.sorts |= {Sort(predicate, class_, False), Sort(predicate, class_, True)}
        declared = declarations(sources[0])
        self.axioms = axioms_of(sources[0])
        self.axioms |= self._equalities(distinct(concatenate((self.axioms | declared).columns())))
        graph = self.axioms | declared | self._graph([*self._examples()])
        self.stages = self._stages(graph)
        self.named = distinct(
            ints([*self.stages.translation.named, *self.targets, *self.about, *chain(*self.supposed)])
        )
        self.named = self.named[~terms.is_literal(self.named)]
        # What the states are known to be decides which conclusions about them are uncertain.
        if known := self._everywhere(RDF.type, s=self.named) - graph:
            self.stages = self._stages(graph | known)
        self._refuse_unusable()
        self._declared, self._known = declared, self._existing(self.named)

    @property
    def has_open_states(self) -> bool:
        """Whether some term's states are the members of its range."""
        residents = self.stages.translation.theory.residents.values()
        return not all(each.states is not None or each.has_candidates or each.is_continuous for each in residents)

    def introductions(self, named: Ints) -> Graph:
        """Made-up triples that keep some of the named terms known, where their own triples are left out."""
        mentions = self.terms[MENTIONS]
        rows = [(mentions, mentions, term) for term in np.intersect1d(named, self._known).tolist()]
        return self._declared.about(named) | self._graph(rows)

    def spellings(self, graph: Graph) -> Graph:
        """Made-up triples that keep the spelling which stands for each value, where only other facts have it."""
        objects, mentions = graph.columns()[2], self.terms[MENTIONS]
        chosen = self.terms.by_value(literals := distinct(objects[self.terms.is_literal(objects)]))
        return self._graph([(mentions, mentions, term) for term in chosen[chosen != literals].tolist()])

    def _stages(self, graph: Graph, *, has_lines: bool = False) -> Stages:
        """Without lines, a fault that is due to the missing facts does not have a large file read again."""
        documents = [
            replace(each, graph=graph & each.graph, path=each.path if has_lines else None)
            for each in self._dataset.documents
        ]
        stages = Stages.of(Dataset((*documents, Document("the facts", None, {}, graph, imported=True)), graph))
        if not stages.translation.theory.utilities:
            return stages
        return replace(stages, translation=for_deciding(stages.translation, stages.certainty))

    def _refuse_unusable(self) -> None:
        """Other faults may be due to the missing facts, and show again in each share if they are not."""
        translation = self.stages.translation
        annotated = distinct(
            (self.axioms[OP.distribution] | self.axioms[OP.defaultChoice] | self.axioms[OP.utility]).subjects
        )
        residents = translation.theory.residents
        if len(residents) < len(annotated) or not all(each.branches for each in residents.values()):
            faults = self._stages(self.stages.dataset.graph, has_lines=True).translation.faults
            raise ModelError(*[fault for fault in faults if fault.code != "unknown-iri"] or faults)

    def _resolved(self, names: Sequence[Name]) -> Ints:
        """Of the terms that a name may stand for, the first that some triple has."""
        readings = [self.terms.as_spelled(self._readings(name), is_adding=True) for name in names]
        existing = self._existing(concatenate([each for each in readings if len(each) > 1]))
        return ints([each[np.argmax(np.isin(each, existing))] for each in readings])

    def _readings(self, name: Name) -> list[str]:
        if type(name) is not str:
            return [spell(name)]  # type: ignore[arg-type]
        return [RDF.type] if name == "a" else self._names.readings(name.strip())

    def _existing(self, terms: Ints) -> Ints:
        found = terms[[self.terms.was_read(term) for term in terms.tolist()]] if len(terms) else NO_INTS
        for source in self._sources[1:]:
            for end in "so":
                found = np.append(
                    found, source.solve([("s", "p", "o")], end, None, **{end: np.setdiff1d(terms, found)})[end]
                )
        return distinct(found)

    def _equalities(self, names: Ints) -> Graph:
        """All that give further names to some terms."""
        found, fresh = Graph(self.terms, {}), names[~self.terms.is_literal(names)]
        while len(fresh):
            found |= self._everywhere(OWL.sameAs, s=fresh) | self._everywhere(OWL.sameAs, o=fresh)
            fresh = np.setdiff1d(concatenate(found.columns()[::2]), names)
            names = np.append(names, fresh)
        return found

    def _everywhere(self, predicate: str, **start: Ints) -> Graph:
        return reduce(or_, (source.triples([self.terms[predicate]], **start) for source in self._sources))

    def _is_of_facts(self, sort: Sort) -> bool:
        text = self.terms.text
        return not is_axiom(text(sort.predicate)) and (sort.class_ is None or is_factual_class(text(sort.class_)))

    def _examples(self) -> Iterator[tuple[int, int, int]]:
        """One claim of each sort, which brings the rules and the doubts that all of that sort do."""
        terms = self.terms
        for place, (predicate, class_, is_denial) in enumerate(sorted(self.sorts, key=str)):
            claim, subject, object_ = (terms[f"_:example{part}{place}"] for part in "cso")
            if is_denial and class_ is not None:
                yield claim, terms[OWL.complementOf], class_
                continue
            parts = subject, predicate, object_ if class_ is None else class_
            form = DENIALS[0] if is_denial else STATEMENT
            yield from ((claim, terms[name], part) for name, part in zip(form, parts, strict=True))
            if not is_denial:
                yield claim, terms[OP.confidence], terms[literal("0.5", XSD.decimal)]

    def _graph(self, rows: Sequence[tuple[int, int, int]]) -> Graph:
        return Graph.of(self.terms, *ints(rows).reshape(-1, 3).T)
