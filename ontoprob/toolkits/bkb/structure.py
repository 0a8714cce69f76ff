"""Which variables the rules of each variable name, and which depend on each other."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import islice

import numpy as np

from ontoprob.arrays import NO_INTS, Bools, Ints, locate, offsets, run_starts
from ontoprob.errors import Fault, ModelError
from ontoprob.formats.bkb.base import Base
from ontoprob.graph.graph import Relation
from ontoprob.grounding.digraphs import components

ROUNDING = 1e-5
"""How far the rules for all the states of a variable may sum from 1, and be scaled to it."""
MOST_FAULTS = 200


class Structure:
    """A *link* is a variable with one that some rule for it names. Raises `ModelError` for rules that are malformed."""

    def __init__(self, base: Base) -> None:
        self.base, count = base, len(base.variables)
        self.variables: Ints = base.owners[base.heads]
        """[rule] That of its head."""
        keys = (self.variables * count)[base.tail_rules]
        keys += base.owners[base.tails]
        # The rules of a variable mostly stand together, which a stable sort is quickest at.
        order = keys.argsort(kind="stable")
        is_first = run_starts(keys[order])
        self.children, self.parents = np.divmod(keys[order[is_first]], count)
        """[link]"""
        self.link_starts = offsets(np.bincount(self.children, minlength=count))
        self.links = keys
        """For each condition of each rule."""
        self.links[order] = np.arange(len(self.parents)).repeat(np.diff(is_first.nonzero()[0], append=len(keys)))
        repeating = base.tail_rules[order[~(is_first | run_starts(base.tail_rules[order]))]]
        if faults := list(islice(self._malformed(repeating), MOST_FAULTS)):
            raise ModelError(*faults)
        self.loops = np.arange(count) if self._is_acyclic() else components(self.arcs, count, strong=True)
        """[variable] Equal for those that depend on each other."""
        self.is_cyclic: Bools = np.bincount(self.loops)[self.loops] > 1

    @cached_property
    def arcs(self) -> Relation:
        return Relation.of(self.parents, self.children)

    def names(self, rules: Ints, links: Ints) -> Bools:
        """Whether each rule has a condition on the parent of its link."""
        return locate(np.sort(self.base.tail_rules << 32 | self.links, kind="stable"), rules << 32 | links) >= 0

    def _is_acyclic(self) -> bool:
        """Whether taking away the childless leaves nothing. It takes a third of the time of finding the cycles."""
        children = np.bincount(self.parents, minlength=len(self.base.variables))
        taken, left = np.flatnonzero(children == 0).tolist(), children.tolist()
        parents, starts = self.parents.tolist(), self.link_starts.tolist()
        for variable in taken:
            for parent in parents[starts[variable] : starts[variable + 1]]:
                left[parent] -= 1
                if not left[parent]:
                    taken.append(parent)
        return len(taken) == len(left)

    def _malformed(self, repeating: Ints) -> Iterator[Fault]:
        base, chances = self.base, self.base.probabilities
        is_loop = self.children == self.parents
        circular = base.tail_rules[is_loop[self.links]] if is_loop.any() else NO_INTS
        for rules, problem, cure in (
            (
                np.flatnonzero(~((chances >= 0) & (chances <= 1 + ROUNDING))),
                "is no probability",
                "Give one from 0 to 1.",
            ),
            (circular, "has its own variable as a condition", "Remove the condition: nothing supports itself."),
            (repeating, "names a variable twice", "Conditions must all hold. Write a rule for each alternative."),
        ):
            for rule in sorted(set(rules.tolist())):
                yield base.fault("bkb-bad-rule", f"The rule `{base.rule_text(rule)}` {problem}.", cure, rule)
