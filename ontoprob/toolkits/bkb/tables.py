"""The rules of each variable as a table, in which faults and gaps show."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from ontoprob.arrays import Bools, Floats, Ints, ints, offsets, ranges, unroll
from ontoprob.errors import Fault, LimitError, ModelError
from ontoprob.inference.network import Kind, Network
from ontoprob.toolkits.bkb.helpers import Helpers
from ontoprob.toolkits.bkb.sieves import Sieve, Tails
from ontoprob.toolkits.bkb.structure import MOST_FAULTS, ROUNDING, Structure

NOISE = 1e-12
_SMALL_TABLE, _CELLS_PER_RULE, _MOST_CELLS = 4096, 16, 1 << 26


class Tables:
    """A row for each combination of a variable's parents, and a cell in it for each state.

    A variable that `is_open` has one more state, *unassigned*, which gets what the rules of a row leave of 1.
    Raises `ModelError` for rules that break mutual exclusion or normalisation.
    """

    def __init__(self, structure: Structure, is_open: Bools) -> None:
        base = self._base = structure.base
        self._structure, self.is_open = structure, is_open
        self.cardinalities: Ints = base.sizes + is_open
        self.helpers, self.sieves = Helpers(len(is_open)), dict[int, Sieve]()
        logarithms = np.log2(self.cardinalities[structure.parents])
        row_bits = np.bincount(structure.children, logarithms, len(is_open))
        room = np.maximum(_SMALL_TABLE, _CELLS_PER_RULE * np.bincount(structure.variables, minlength=len(is_open)))
        is_wide = (row_bits > 0) & (row_bits + np.log2(self.cardinalities) > np.log2(room))
        self.row_counts = ints(np.rint(np.exp2(row_bits * ~is_wide)))
        overlaps = self._sift(np.flatnonzero(is_wide).tolist())
        self.starts = offsets(self.row_counts * self.cardinalities)
        """[variable + 1] Where its cells begin."""
        if self.starts[-1] > _MOST_CELLS:
            message = f"The tables of the rules would have {self.starts[-1]:,} cells, and {_MOST_CELLS:,} is the limit."
            raise LimitError(Fault("bkb-too-large", message, "Use fewer states, or fewer conditions in a rule."))
        rules, cells = self._cells(is_wide, logarithms)
        self.rules: Ints = np.full(self.starts[-1], -1)
        """[cell] The rule that supports its state in its row, or -1."""
        self.rules[cells[::-1]] = rules[::-1]
        is_second = self.rules[cells] != rules
        overlaps += zip(self.rules[cells[is_second]].tolist(), rules[is_second].tolist(), strict=True)

        self.row_variables: Ints = np.arange(len(is_open)).repeat(self.row_counts)
        widths = self.cardinalities[self.row_variables]
        self.row_starts = offsets(widths)
        self.weights: Floats = np.append(base.probabilities, 0.0)[self.rules]
        rows = np.arange(len(widths)).repeat(widths)
        sums = np.bincount(rows, self.weights, len(widths))
        if overlaps or sums.max() > 1 + ROUNDING:
            excesses = self._excesses(np.flatnonzero(sums > 1 + ROUNDING))
            raise ModelError(*islice(self._overlaps(overlaps), MOST_FAULTS), *islice(excesses, MOST_FAULTS))
        if not (is_whole := sums >= 1 - NOISE).all():
            is_full = np.bincount(rows, self.rules >= 0, len(widths)) == base.sizes[self.row_variables]
            is_whole |= is_full & (sums >= 1 - ROUNDING)
        self.weights /= np.where(is_whole, sums, 1)[rows]
        self.shortfalls: Floats = np.where(is_whole, 0, 1 - sums)
        """[row]"""
        has_room = is_open[self.row_variables]
        self.weights[self.row_starts[1:][has_room] - 1] = self.shortfalls[has_room]

    def scope(self, variable: int) -> list[int]:
        """What its rows are of."""
        if variable in self.sieves:
            return [self.sieves[variable].last]
        starts = self._structure.link_starts
        parents: list[int] = self._structure.parents[starts[variable] : starts[variable + 1]].tolist()
        return parents

    def network(self) -> Network:
        """A factor for each variable, then the helpers. Those of loops are likelihoods, and still need priors."""
        structure, count = self._structure, len(self.cardinalities)
        sifted = ints(list(self.sieves))
        is_kept = (np.bincount(sifted, minlength=count) == 0)[structure.children]
        owners = np.concatenate([structure.children[is_kept], sifted, np.arange(count)])
        lasts = ints([sieve.last for sieve in self.sieves.values()])
        scopes = np.concatenate([structure.parents[is_kept], lasts, np.arange(count)])[owners.argsort(kind="stable")]
        kinds = ints(np.where(structure.is_cyclic, Kind.LIKELIHOOD.value, Kind.CONDITIONAL.value))
        own = Network(self.cardinalities, kinds, offsets(np.bincount(owners)), scopes, self.starts[:-1], self.weights)
        return self.helpers.added_to(own)

    def _sift(self, wide: list[int]) -> list[tuple[int, int]]:
        """Rules that overlap could apply in any combination, so they are found first and get no table."""
        overlaps = []
        for variable in wide:
            tails = Tails(self._base, variable)
            if found := list(tails.overlaps()):
                overlaps += found
            else:
                self.sieves[variable] = tails.sieve(self.cardinalities, self._structure.loops, self.helpers)
                self.row_counts[variable] = len(self.sieves[variable].rules)
        return overlaps

    def _cells(self, is_wide: Bools, logarithms: Floats) -> tuple[Ints, Ints]:
        """Each rule with each cell that it fills."""
        base, structure = self._base, self._structure
        children, variables, link_starts = structure.children, structure.variables, structure.link_starts
        running = np.cumsum(logarithms * ~is_wide[children])
        strides = (
            ints(np.rint(np.exp2(running[link_starts[children + 1] - 1] - running))) * self.cardinalities[children]
        )
        states = np.arange(len(base.states)) - base.starts[base.owners]
        steps = states[base.tails]
        steps *= strides[structure.links]
        cells = np.diff(offsets(steps)[base.tail_starts])
        cells += (self.starts[base.owners] + states)[base.heads]
        rules = np.flatnonzero(~is_wide[variables]) if is_wide.any() else np.arange(len(variables))
        cells = cells[rules]

        is_brief = np.diff(base.tail_starts) < np.diff(link_starts)[variables]
        if is_brief.any():
            rules, cells = self._spread(rules, cells, rules[is_brief[rules]], strides)
        if not self.sieves:
            return rules, cells
        sifted = [
            (rule, self.starts[variable] + row * self.cardinalities[variable] + states[base.heads[rule]])
            for variable, sieve in self.sieves.items()
            for row, own in enumerate(sieve.rules)
            for rule in own
        ]
        more_rules, more_cells = ints(sifted).reshape(-1, 2).T
        return np.concatenate([rules, more_rules]), np.concatenate([cells, more_cells])

    def _spread(self, rules: Ints, cells: Ints, brief: Ints, strides: Ints) -> tuple[Ints, Ints]:
        """A `brief` rule fills a cell for each state of each parent that it does not name."""
        structure = self._structure
        variables, link_starts = structure.variables, structure.link_starts
        at, links = ranges(link_starts[variables[brief]], link_starts[variables[brief] + 1])
        is_free = ~structure.names(brief[at], links)
        is_free &= self.cardinalities[structure.parents[links]] > 1
        links, counts = links[is_free], np.bincount(brief[at[is_free]], minlength=len(variables))
        firsts = offsets(counts)
        for turn in range(counts.max(initial=0)):
            is_left = counts[rules] > turn
            link = links[(firsts[rules] + turn) * is_left]
            copies, state = unroll(np.where(is_left, self.cardinalities[structure.parents[link]], 1))
            rules, cells = rules[copies], cells[copies] + state * strides[link[copies]]
        return rules, cells

    def _overlaps(self, pairs: Iterable[tuple[int, int]]) -> Iterator[Fault]:
        cure = "Let their conditions differ in the state of some variable. If they are from two sources, fuse them."
        for pair in sorted(set(pairs)):
            message = f"Two rules for one state can apply at once:{self._listed(pair)}"
            yield self._base.fault("bkb-not-exclusive", message, cure, pair[1])

    def _excesses(self, rows: Ints) -> Iterator[Fault]:
        seen = set()
        for row in rows.tolist():
            cells = self.rules[self.row_starts[row] : self.row_starts[row + 1]]
            if (rules := tuple(cells[cells >= 0].tolist())) not in seen:
                seen.add(rules)
                total = self._base.probabilities[list(rules)].sum()
                message = f"Rules that can apply at once sum to {total:.7g}:{self._listed(rules)}"
                cure = "Lower them to 1 in all, or let their conditions exclude each other."
                yield self._base.fault("bkb-not-normalised", message, cure, rules[0])

    def _listed(self, rules: Iterable[int]) -> str:
        lines = ""
        for rule in rules:
            file, line, term, _ = self._base.places[rule]
            place = ", ".join(filter(None, [file, f"line {line}" if line else None, term]))
            lines += f"\n    {self._base.rule_text(rule)}{place and f'  [{place}]'}"
        return lines
