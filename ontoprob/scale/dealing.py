"""Sorts the individuals into groups that bear on each other, and deals whole groups into shares.

No answer depends on this: whatever a share lacks is gathered for it. A good deal only keeps shares from overlapping.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ontoprob.arrays import Ints, concatenate, distinct
from ontoprob.graph.graph import Relation
from ontoprob.graph.vocabulary import OP, RDF
from ontoprob.grounding.digraphs import components
from ontoprob.scale.gathering import Gatherer
from ontoprob.scale.needs import Way
from ontoprob.scale.plan import Plan
from ontoprob.scale.sources import Source, UntraceableError


class Groups:
    """Raises `UntraceableError`."""

    def __init__(self, plan: Plan, gatherer: Gatherer) -> None:
        self._plan, self._gatherer, terms = plan, gatherer, plan.terms
        common, self._ties = gatherer.common.reached, [*self._tied()]
        found = [each for source in plan.sources for each in self._individuals(source)]
        claims = [source.claims.find("claim", None) for source in plan.sources]
        doubted = concatenate([_ends(source, [terms[OP.confidence]], "s") for source in plan.sources])
        if len(np.setdiff1d(doubted, concatenate([*claims, plan.outline.axioms[OP.confidence].subjects]))):
            raise UntraceableError("A confidence is about no statement.")  # It would be in no share, and go unreported.
        is_own = np.zeros(len(terms), np.bool_)
        for nodes in found:
            is_own[nodes] = True
        is_own[concatenate([common, *claims])] = False
        individuals = np.flatnonzero(is_own)
        individuals = individuals[~terms.is_literal(individuals)]
        keys = concatenate([pairs.keys[is_own[pairs.subjects] & is_own[pairs.objects]] for _, pairs in self._ties])
        labels = components(Relation(distinct(keys)), len(is_own), strong=False)[individuals]
        order = np.argsort(labels, kind="stable")
        self.individuals, self._labels = individuals[order], labels[order]
        """Those that are not common to all shares, group by group."""

    def dealt(self, count: int) -> list[Ints]:
        """At most so many shares, of about one size."""
        starts = np.flatnonzero(np.diff(self._labels, prepend=-1))
        wanted = np.arange(1, count) * len(self._labels) / count
        cuts = distinct(starts[np.searchsorted(starts, wanted).clip(max=len(starts) - 1)]) if len(starts) else starts
        return np.split(self.individuals, cuts[cuts > 0])

    def with_fellows(self, some: Ints) -> Ints:
        """Some individuals, and the others of their groups."""
        return np.append(some, self.individuals[np.isin(self._labels, self._labels[np.isin(self.individuals, some)])])

    def knot(self) -> str:
        """What ties most together, as a sentence."""
        plan, short = self._plan, self._plan.outline.stages.names.short
        facts, type_ = self._gatherer.common.facts, plan.terms[RDF.type]
        largest = self.individuals[self._labels == np.bincount(self._labels, minlength=1).argmax()]
        inside, knots = np.append(largest, self._gatherer.common.reached), [(0, "The individuals form one group.")]
        for need, reason in plan.reasons.items():
            if need.way is Way.ALL:
                is_class = need.predicate == type_ and need.class_ is not None
                name = short(need.class_ or 0) if is_class else short(need.predicate)
                size = len(facts.subjects(type_, need.class_ or 0) if is_class else facts[need.predicate])
                knots.append((size, f"{reason} reads {'all members' if is_class else 'every triple'} of {name}."))
            for pairs in (
                pairs for each, pairs in self._ties if each == need.predicate and need.way is not Way.FORWARD
            ):
                if len(counts := np.bincount(pairs.objects[np.isin(pairs.objects, inside)])):
                    link = f"{short(need.predicate)} {short(int(counts.argmax()))}"
                    knots.append((int(counts.max()), f"{reason} ties together the {counts.max():,} that have {link}."))
        return max(knots, key=lambda each: each[0])[1]

    def _tied(self) -> Iterator[tuple[int, Relation]]:
        for unless, predicates in self._gatherer.backward.items():
            observed = [] if unless is None else [_ends(source, [unless], "s") for source in self._plan.sources]
            for source in self._plan.sources:
                for predicate, pairs in source.triples(predicates).relations.items():
                    yield predicate, Relation(pairs.keys[~np.isin(pairs.objects, concatenate(observed))])

    def _individuals(self, source: Source) -> Iterator[Ints]:
        for predicate in self._plan.all_predicates:
            yield from (_ends(source, [predicate], end) for end in "so")
        yield source.solve([("s", source.terms[RDF.type], "o")], "s", None, **self._plan.members())["s"]
        yield from (source.claims.find(end, None) for end in "so")


def _ends(source: Source, predicates: list[int], end: str) -> Ints:
    return source.solve([("s", "p", "o")], end, source.present(predicates))[end]
