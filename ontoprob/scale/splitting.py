"""Cuts a dataset into shares, each of which has all that bears on its own individuals."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence

import numpy as np

from ontoprob.arrays import Ints
from ontoprob.graph.dataset import Dataset
from ontoprob.graph.graph import Graph
from ontoprob.graph.parts import Part, spelled
from ontoprob.scale.dealing import Groups
from ontoprob.scale.gathering import Gatherer
from ontoprob.scale.outline import Outline
from ontoprob.scale.plan import Plan
from ontoprob.scale.question import Question
from ontoprob.scale.sources import LocalSource, Source, UntraceableError

STAND_INS = "what stands for other facts"
STORE = "the store"
USED_IN_STORE = "what the store uses"
"""This document is only for the outline, and is left out of the shares."""

_MOST_IN_ONE = 0.75
"""A share with more of the individuals than this is hardly smaller than the whole."""


class Splitter:
    """Raises `ModelError` or `BeyondFactsError`. Its methods raise `UntraceableError`."""

    def __init__(
        self, dataset: Dataset, question: Question, others: Sequence[Source] = (), extra: Collection[int] = ()
    ) -> None:
        self._dataset, sources = dataset, [LocalSource(dataset.graph), *others]
        self.plan = Plan(Outline(dataset, sources, question), sources)
        self.gatherer = Gatherer(self.plan, extra)

    def dealt(self, count: Callable[[int], int]) -> list[Ints]:
        """The individuals of each share. `count` tells from their number how many shares there may be."""
        groups = Groups(self.plan, self.gatherer)
        if len(about := self.plan.outline.about):
            return [groups.with_fellows(about)]
        hands = groups.dealt(count(len(groups.individuals)))
        common = len(np.setdiff1d(self.gatherer.common.reached, self.plan.constants))
        if max(map(len, hands)) + common > _MOST_IN_ONE * (len(groups.individuals) + common):
            raise UntraceableError(groups.knot())
        return hands

    def share(self, individuals: Ints) -> list[Part]:
        gathered, outline = self.gatherer.around(individuals), self.plan.outline
        graph = outline.axioms | gathered.facts
        stand_ins = gathered.signs | outline.introductions(outline.named) | outline.spellings(graph)
        return [*self._parts(graph), Part(STAND_INS, None, True, spelled(stand_ins))]

    def _parts(self, graph: Graph) -> Iterator[Part]:
        """Each triple stays with its document, so that a message can say where it is."""
        yield from (Part.of(each, graph & each.graph) for each in self._dataset.documents if each.name != USED_IN_STORE)
        if fetched := graph - self._dataset.graph:
            yield Part(STORE, None, False, spelled(fetched))
