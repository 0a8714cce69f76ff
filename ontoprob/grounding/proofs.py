"""Nothing proves itself: a variable reads each triple as it would be without the variable and its descendants.

The vertices of the graphs here are the variables, and after them the formulas. An edge leads to what a vertex needs.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ontoprob.arrays import NO_INTS, Bools, Ints, distinct
from ontoprob.graph.graph import Relation
from ontoprob.grounding import digraphs
from ontoprob.grounding.events import NEVER
from ontoprob.grounding.program import Program

Test = Callable[[Ints, Ints], Bools]
"""Of readers and formulas."""


class Proofs:
    """`is_settled` marks the formulas that a variable stands for.

    Their events say all, because a world where they are derived against their variable has no weight. Their clauses
    count only for a reader that may not ask that variable.
    """

    def __init__(self, program: Program, is_settled: Bools, parents: Relation, variables: int) -> None:
        self._full, self._is_settled, self._variables = program, is_settled, variables
        self.dependencies = parents
        """What each variable depends on so far: variables, and formulas."""
        self._refresh()

    def edges(self) -> Relation:
        return self.dependencies | self._edges(self.program)

    def add(self, count: int, heads: Ints, clauses: Ints, parts: Ints) -> Ints:
        """New formulas with no event."""
        first = len(self._full)
        self._extend(np.full(count, NEVER), np.full(count, -1), heads, clauses, parts)
        return first + np.arange(count)

    def derivations(self, formulas: Ints) -> Ints:
        """For each formula, a new one with its clauses and not its event."""
        heads, clauses = self._full.clauses.follow(formulas)
        return self.add(len(formulas), heads, *self._full.parts.follow(clauses))

    def skip_presupposed(self, presupposed: Relation) -> None:
        """Takes pairs of a formula and a variable's triple that can be drawn only where the formula holds already.

        Such a draw is no help in deriving the formula, for any reader. Or two variables of one population would each
        seem to rest on the other.
        """
        full = self._full
        is_only = np.bincount(full.parts.subjects)[full.parts.subjects] == 1
        implies = Relation.of(full.parts.objects[is_only], full.heads[full.parts.subjects[is_only]])
        banned = digraphs.spread(presupposed.inverse, implies).inverse
        labels = digraphs.components(full.needs | banned.inverse, len(full), strong=True)
        banned = Relation(banned.keys[labels[banned.subjects] == labels[banned.objects]])
        is_cleaned = np.zeros(len(full), np.bool_)
        is_cleaned[np.intersect1d(banned.subjects, presupposed.subjects)] = True
        if not len(formulas := np.flatnonzero(is_cleaned & ~self._is_settled)):
            return

        def is_near(who: Ints, what: Ints) -> Bools:
            # Another such formula is read as it will be.
            return np.asarray((labels[who] == labels[what]) & (~is_cleaned[what] | (who == what)))

        self._redefine(formulas, self._copy(formulas, formulas, banned.holds, is_near))

        # But a banned draw may lead straight to it. Then it is entered too, now that it lacks its own banned draws.
        draws = distinct(banned.objects)
        implied = digraphs.along(banned, digraphs.spread(Relation.of(draws, draws), implies))
        is_other = is_cleaned[implied.objects] & (implied.subjects != implied.objects)

        def is_entered(who: Ints, what: Ints) -> Bools:
            original = np.where(what < len(full), what, who)  # a copy is reached only through what it is a part of
            return np.asarray(is_near(who, original) | ((labels[who] == labels[original]) & implied.holds(who, what)))

        if len(formulas := np.intersect1d(formulas, implied.subjects[is_other])):
            self._redefine(formulas, self._copy(formulas, formulas, banned.holds, is_entered))

    def skip_circular(self, marks: Relation) -> None:
        """Takes pairs of a formula and a part that marks the clauses which presuppose it."""
        labels = digraphs.components(self._full.needs | marks.inverse, len(self._full), strong=True)
        if len(formulas := distinct(marks.subjects[labels[marks.subjects] == labels[marks.objects]])):

            def is_near(who: Ints, what: Ints) -> Bools:
                is_other = np.not_equal(*marks.spans(what)) & (who != what)
                is_other_mark = np.not_equal(*marks.inverse.spans(what)) & ~marks.holds(who, what)
                return np.asarray((labels[who] == labels[what]) & ~is_other & ~is_other_mark)

            self._redefine(formulas, self._copy(formulas, formulas, marks.holds, is_near, marks.holds))

    def _redefine(self, formulas: Ints, copies: Ints) -> None:
        """Each takes the clauses of its copy. The copy itself would be cut, as a triple of the variable it decides."""
        heads, clauses = self._full.clauses.follow(copies)
        kept = self._full.keeping(~np.isin(self._full.heads, formulas))
        self._full = kept.extended(NO_INTS, NO_INTS, formulas[heads] - len(kept), *self._full.parts.follow(clauses))
        self._refresh()

    def depend(self, readers: Ints, formulas: Ints, unhelpful: Relation | None = None) -> Ints:
        """Makes each variable depend on a formula, and returns the formula as that variable may see it.

        `unhelpful` is given where the formulas decide their readers. It pairs more formulas with the variables
        for which they do not count.
        """
        offset, size = self._variables, self._variables + len(self._full)
        below, barred = self.edges(), unhelpful or Relation(NO_INTS)
        ties = Relation.of(offset + barred.subjects, barred.objects) | Relation.of(readers, offset + formulas)
        labels = digraphs.components(below | ties | self._edges(self._full), size, strong=True)
        # A formula can rest on a descendant of its reader only if the two are on one cycle.
        if len(rows := np.flatnonzero(labels[readers] == labels[offset + formulas])):
            inside = Relation(below.keys[labels[below.subjects] == labels[below.objects]])
            own, owners = distinct(readers[rows]), self._full.owners
            descendants = digraphs.spread(Relation.of(own, own), inside.inverse)

            def bans(who: Ints, what: Ints) -> Bools:
                return descendants.holds(who, owners[what]) | barred.holds(what, who)

            def cuts(who: Ints, what: Ints) -> Bools:
                # A reader's own triples are what is to be proved, and a barred premise has no event to leave out.
                return np.asarray((owners[what] == who) | (barred.holds(what, who) & (owners[what] < 0)))

            def is_near(who: Ints, what: Ints) -> Bools:
                return np.asarray(labels[who] == labels[offset + what])

            formulas = formulas.copy()
            formulas[rows] = self._copy(
                readers[rows], formulas[rows], bans, is_near, None if unhelpful is None else cuts
            )
        self.dependencies |= Relation.of(readers, offset + formulas)
        return formulas

    def _copy(self, readers: Ints, formulas: Ints, bans: Test, is_near: Test, cuts: Test | None = None) -> Ints:
        """Copies formulas and their near parts for their readers, without the banned events.

        Those that `cuts` chooses lose their clauses too.
        """
        full, needs, clauses_of = self._full, self._full.needs, self._full.clauses

        def to_copy(pairs: Relation) -> Relation:
            who, what = pairs.subjects, pairs.objects
            is_open = ~self._is_settled[what] | bans(who, what)
            return Relation(pairs.keys[is_open & is_near(who, what)])

        copies = digraphs.spread(to_copy(Relation.of(readers, formulas)), needs, to_copy)
        who, what = copies.subjects, copies.objects

        def seen(by: Ints, originals: Ints) -> Ints:
            places = copies.find(by, originals)
            return np.where(places < 0, originals, len(full) + places)

        heads, clauses = clauses_of.follow(what if cuts is None else np.where(cuts(who, what), -1, what))
        rows, parts = full.parts.follow(clauses)
        is_banned = bans(who, what)
        events, owners = np.where(is_banned, NEVER, full.events[what]), np.where(is_banned, -1, full.owners[what])
        self._extend(events, owners, heads, rows, seen(who[heads[rows]], parts))
        return seen(readers, formulas)

    def _extend(self, events: Ints, owners: Ints, heads: Ints, clauses: Ints, parts: Ints) -> None:
        self._full = self._full.extended(events, owners, heads, clauses, parts)
        self._is_settled = np.concatenate([self._is_settled, np.zeros(len(events), np.bool_)])
        self._refresh()

    def _refresh(self) -> None:
        self.program = self._full.keeping(self._full.can_fire(~self._is_settled[self._full.heads]))
        """With only the clauses that count."""

    def _edges(self, program: Program) -> Relation:
        owned, needs = np.flatnonzero(program.owners >= 0), program.needs
        sources = np.concatenate([needs.subjects, owned]) + self._variables
        return Relation.of(sources, np.concatenate([needs.objects + self._variables, program.owners[owned]]))
