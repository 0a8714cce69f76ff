"""Meets the needs of a plan: for what all individuals have in common, and then for some of them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import quote

import numpy as np

from ontoprob.arrays import NO_INTS, Ints, concatenate, distinct, ints, locate
from ontoprob.graph.graph import Graph, Relation
from ontoprob.graph.vocabulary import RDF, RDFS, TRUE
from ontoprob.scale.claims import OF_CLAIMS, REIFIED
from ontoprob.scale.needs import Sign, Way
from ontoprob.scale.plan import Plan
from ontoprob.scale.sources import Source, UntraceableError

MOST_ROUNDS = 100
"""Along a longer chain, it is quicker to take all facts than to go a step at a time."""
_DESCRIBED, _WITNESS = "<urn:ontoprob:described>", "<urn:ontoprob:witness>"


@dataclass(frozen=True)
class Gathered:
    facts: Graph
    signs: Graph
    """Made-up triples, which entail what some that were left out do, and mention no further individual."""
    reached: Ints
    """Sorted."""

    def __or__(self, other: Gathered) -> Gathered:
        reached = distinct(np.append(self.reached, other.reached))
        return Gathered(self.facts | other.facts, self.signs | other.signs, reached)


class Gatherer:
    """Its methods may raise `UntraceableError`. The `extra` predicates are gathered too, for all who are reached."""

    def __init__(self, plan: Plan, extra: Collection[int] = ()) -> None:
        self._plan, self._sources, self._terms = plan, plan.sources, plan.terms
        self._type, self._nothing = plan.terms[RDF.type], Graph(plan.terms, {})
        self._forward = {*plan.predicates(Way.FORWARD), self._type, *extra}
        self._of_claims = [plan.terms[name] for name in OF_CLAIMS]
        everyones = {sign._replace(is_for_all=False) for sign in plan.signs if sign.is_for_all}
        self._own_signs = {sign for sign in plan.signs if not sign.is_for_all} - everyones
        self.backward: dict[int | None, set[int]] = defaultdict(set)
        """The predicates that are followed to their subjects, by the property whose finding makes that needless."""
        needed = plan.predicates(Way.BACKWARD, Way.BY_VALUE)
        for need in plan.reasons:
            if need.way in (Way.BACKWARD, Way.BY_VALUE) and need.predicate in needed:
                self.backward[need.unless].add(need.predicate)

    @cached_property
    def common(self) -> Gathered:
        """What is needed whoever is asked about."""
        plan = self._plan
        if plan.obstacles:
            raise UntraceableError(plan.obstacles[0])
        facts, claims = self._nothing, list[Ints]()
        for source in self._sources:
            stated, own = self._global(source)
            facts, claims = facts | stated, [*claims, own]
        signs, shown = self._signs([each for each in plan.signs if each.is_for_all])
        supposed = ints(plan.outline.supposed).reshape(-1, 3)[:, ::2].ravel()
        seeds = [plan.constants, supposed, self._ends(facts), shown]
        seeds += [source.classes for source in self._sources if plan.classes() is None]
        found = self._closed(concatenate(seeds), NO_INTS, concatenate(claims))
        found |= Gathered(facts, signs, NO_INTS)
        bare = np.setdiff1d(found.reached, found.facts.columns()[0])
        return found | Gathered(self._nothing, self.described(bare), NO_INTS)

    def around(self, individuals: Ints) -> Gathered:
        """All that bears on some individuals."""
        return self.common | self._closed(individuals, self.common.reached, NO_INTS)

    def described(self, bare: Ints) -> Graph:
        """Only a value that is the subject of some triple is a state, so that a misspelling is none."""
        if not self._plan.outline.has_open_states:
            return self._nothing
        found = concatenate([source.solve([("s", "p", "o")], "s", s=bare)["s"] for source in self._sources])
        return Graph(self._terms, {self._terms[_DESCRIBED]: Relation.of(found, np.full(len(found), self._terms[TRUE]))})

    def _global(self, source: Source) -> tuple[Graph, Ints]:
        """The triples that are needed of everyone, and the claims about them."""
        predicates, members = self._plan.predicates(Way.ALL), self._plan.members(Way.ALL)
        claims = [source.claims.find("claim", predicates), source.claims.find("claim", [self._type], **members)]
        return source.triples(predicates) | source.triples([self._type], **members), concatenate(claims)

    def _closed(self, seeds: Ints, known: Ints, claims: Ints) -> Gathered:
        """Follows needs from some nodes and claims, as far as those whose needs are `known` to be met."""
        facts, reached, nodes = self._nothing, NO_INTS, np.append(seeds, claims)
        for _ in range(MOST_ROUNDS):
            nodes = distinct(nodes[~self._terms.is_literal(nodes)])
            fresh = nodes[(locate(known, nodes) < 0) & (locate(reached, nodes) < 0)]
            if not (len(fresh) or len(claims)):
                parts = {self._terms[name] for name in REIFIED}
                facts = Graph(self._terms, {p: pairs for p, pairs in facts.relations.items() if p not in parts})
                return Gathered(facts, self._signs(self._own_signs, reached)[0], reached)
            found, reached = self._nothing, distinct(np.append(reached, fresh))
            for source in self._sources:
                found |= source.triples(self._forward, s=fresh) | source.triples(self._of_claims, s=claims)
            claimed = [source.claims.find("claim", None, s=fresh) for source in self._sources]
            for ends, predicates in self._backward_steps(fresh, found):
                for source in self._sources:
                    found |= source.triples(predicates, o=ends)
                    claimed.append(source.claims.find("claim", predicates, o=ends))
            facts, claims = facts | found, distinct(concatenate(claimed))
            nodes = np.append(self._ends(found), claims)
        raise UntraceableError(f"Some individuals depend on others along a chain of more than {MOST_ROUNDS} steps.")

    def _backward_steps(self, fresh: Ints, found: Graph) -> Iterator[tuple[Ints, set[int]]]:
        for unless, predicates in self.backward.items():
            if unless is None:
                yield fresh, predicates
            elif others := predicates - self.backward.get(None, set()):
                yield fresh[np.equal(*found[unless].spans(fresh))], others

    def _ends(self, facts: Graph) -> Ints:
        """The nodes that some triples reach: no triple term, and a class only if some pattern leaves it open."""
        closed = self._terms[RDF.reifies], *([] if self._plan.classes() is None else [self._type])
        relations = facts.relations.items()
        return concatenate([*(r.subjects for _, r in relations), *(r.objects for p, r in relations if p not in closed)])

    def _signs(self, signs: Collection[Sign], among: Ints | None = None) -> tuple[Graph, Ints]:
        """Triples that put those who bear a sign in its class, by the range of a made-up property; and who they are."""
        terms, rows, shown = self._terms, list[Ints](), list[Ints]()
        for end, backwards in (("s", False), ("o", True)):
            classes: dict[int, set[int]] = defaultdict(set)
            for sign in (each for each in signs if each.step[1] == backwards):
                classes[sign.step[0]].add(sign.class_)
            for predicate, bearers in self._bearers(end, classes, among):
                shown.append(bearers := distinct(bearers[~terms.is_literal(bearers)]))
                for class_ in classes[predicate] if len(bearers) else ():
                    shows = terms[f"<urn:ontoprob:shows:{quote(terms.text(class_))}>"]
                    rows.append(ints([[shows], [terms[RDFS.range]], [class_]]))
                    rows.append(np.stack(np.broadcast_arrays(terms[_WITNESS], shows, bearers)))
        return Graph.of(terms, *np.hstack([NO_INTS.reshape(3, 0), *rows])), concatenate(shown)

    def _bearers(self, end: str, predicates: Collection[int], among: Ints | None) -> Iterator[tuple[int, Ints]]:
        """The subjects or objects of each predicate. A soft statement presupposes as much as a sure one."""
        start = {} if among is None else {end: among}
        for source in self._sources:
            present = source.present(predicates, start.get("s"))
            found = source.solve([("s", "p", "o")], [end, "p"], present, **start)
            yield from ((each, found[end][found["p"] == each]) for each in present.tolist())
            for each in {sort.predicate for sort in source.claims.sorts}.intersection(predicates):
                yield each, source.claims.find(end, [each], False, **start)
