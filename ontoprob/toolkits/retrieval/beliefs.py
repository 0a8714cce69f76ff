"""Graves and Lalmas's inference network, for queries with operators and contexts.

The operators are those of Turtle and Croft, and the default belief is InQuery's. The weights of the links are ours.
Beliefs only rank: a unit is returned if the query is true of its notes, its parts' and those that it inherits.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import reduce
from typing import NamedTuple

import numpy as np

from ontoprob.arrays import NO_INTS, Bools, Floats, Ints, concatenate, distinct, ints, ranges, run_starts
from ontoprob.toolkits.retrieval.collection import NONE, Kind
from ontoprob.toolkits.retrieval.matching import readings
from ontoprob.toolkits.retrieval.network import Network, Units
from ontoprob.toolkits.retrieval.queries import Query, Words

_DEFAULT_BELIEF = 0.4
_INHERITED = 0.999
"""The link from a container's own notes to all its parts. A film's maker made its shots, so this only breaks a tie."""
_LIKELY = 0.5
"""NOT rules out what is at least this probable."""

_Postings = Mapping[Words, list[list[Ints]] | None]
"""Of each term of each reading. None for stop words."""


class _Value(NamedTuple):
    """For each unit under study."""

    beliefs: Floats
    is_possible: Bools
    is_likely: Bools


class Believed(NamedTuple):
    units: Ints
    beliefs: Floats
    wanted: list[Ints]
    """The postings of each term that is not under a NOT."""


def believe(network: Network, query: Query) -> Believed:
    """The units of which the query is true."""
    leaves = [*_leaves(query)]
    terms = {words: readings(network, words.text) for words, _ in leaves}
    if (chosen := _videos(network, query, terms)) is None or not chosen.any():
        return Believed(NO_INTS, np.zeros(0), [])
    postings: _Postings = {
        words: None if found is None else [[_postings(network, t, words, chosen) for t in sorted(own)] for own in found]
        for words, found in terms.items()
    }

    def of(words: Iterable[Words]) -> list[Ints]:
        return [each for one in words for reading in postings[one] or () for each in reading if len(each)]

    of_nothing = _Study(network, NO_INTS, postings).value(query)
    assert of_nothing
    if of_nothing.is_possible[0]:
        units = np.flatnonzero(chosen[network.units.videos])
    else:
        units = _reached(network.units, ints(network.postings.units[concatenate(of(terms))]))
    value = _Study(network, units, postings).value(query)
    assert value
    kept = np.flatnonzero(value.is_possible[:-1])
    return Believed(units[kept], value.beliefs[kept], of(words for words, is_negated in leaves if not is_negated))


def _leaves(query: Query, is_negated: bool = False) -> Iterator[tuple[Words, bool]]:
    if isinstance(query, Words):
        yield query, is_negated
    else:
        for operand in query.operands:
            yield from _leaves(operand, is_negated ^ (query.operator == "NOT"))


def _videos(network: Network, query: Query, terms: Mapping[Words, set[frozenset[int]] | None]) -> Bools | None:
    """Whether the query may be true of some unit of each video. None for stop words."""
    count, blocks = len(network.units.roots) - 1, network.blocks

    def having(term: int) -> Bools:
        has = np.zeros(count, np.bool_)
        has[blocks.videos[blocks.starts[term] : blocks.starts[term + 1]]] = True
        return has

    if isinstance(query, Words):
        if (found := terms[query]) is None:
            return None
        wholes = (reduce(np.logical_and, map(having, reading)) for reading in found)
        return reduce(np.logical_or, wholes, np.zeros(count, np.bool_))
    parts = [part for operand in query.operands if (part := _videos(network, operand, terms)) is not None]
    if not parts:
        return None
    if query.operator == "NOT":
        return np.ones(count, np.bool_)
    return reduce(np.logical_and if query.operator == "AND" else np.logical_or, parts)


def _postings(network: Network, term: int, words: Words, videos: Bools) -> Ints:
    """Those of a term in some videos, and in the context of its words."""
    blocks = network.blocks
    own = blocks.starts[term] + np.flatnonzero(videos[blocks.videos[blocks.starts[term] : blocks.starts[term + 1]]])
    found = ranges(blocks.postings[own], blocks.postings[own + 1])[1]
    if words.context is None:
        return found
    is_in_context = np.array([words.context in names for names in network.contexts], np.bool_)
    return ints(found[is_in_context[network.notes.contexts[network.postings.notes[found]]]])


def _reached(tree: Units, basic: Ints) -> Ints:
    """Some basic units, their containers, and what inherits from them. Any other is as a unit without notes."""
    owners = distinct(ints(tree.parents[basic[tree.kinds[basic] == Kind.OWN_TEXT]]))
    found = [ranges(owners, ints(tree.stops[owners]))[1]]
    while len(basic):
        found.append(basic := basic[run_starts(basic)])
        basic = ints(tree.parents[basic])
        basic = basic[basic != NONE]
    units = np.sort(np.concatenate(found), kind="stable")  # which merges the sorted runs
    return units[run_starts(units)]


class _Study:
    """Values for some units, which include their containers, and last for a unit of which nothing is said."""

    def __init__(self, network: Network, units: Ints, postings: _Postings) -> None:
        self._network, self._units, self._postings, self._size = network, units, postings, len(units) + 1
        tree = network.units
        parents = tree.parents[units]
        self._parents = np.where(parents == NONE, NONE, units.searchsorted(parents))
        self._is_own = tree.kinds[units] == Kind.OWN_TEXT
        with np.errstate(all="ignore"):
            durations = tree.ends[units] - tree.starts[units]
            ratios = durations / durations[self._parents]
        self._links = np.where(self._is_own, 1, np.where(ratios > 0, np.minimum(ratios, 1), network.shares[units]))

    def value(self, query: Query) -> _Value | None:
        """None for stop words."""
        if isinstance(query, Words):
            return self._of_words(query)
        values = filter(None, map(self.value, query.operands))
        if not (first := next(values, None)):
            return None
        beliefs, is_possible, is_likely = first
        if query.operator == "NOT":
            return _Value(1 - beliefs, ~is_likely, ~is_possible)
        count = 1
        for other in values:
            count += 1
            if query.operator == "AND":
                beliefs = beliefs * other.beliefs
                is_possible, is_likely = is_possible & other.is_possible, is_likely & other.is_likely
            else:
                beliefs = beliefs + other.beliefs * (1 - beliefs if query.operator == "OR" else 1)
                is_possible, is_likely = is_possible | other.is_possible, is_likely | other.is_likely
        return _Value(beliefs / count if query.operator == "SUM" else beliefs, is_possible, is_likely)

    def _of_words(self, words: Words) -> _Value | None:
        """A reading is as strong as its weakest term, and the words as their strongest reading."""
        if (found := self._postings[words]) is None:
            return None
        best = np.zeros((2, self._size))
        for terms in found if len(self._units) else ():
            weakest = self._of_term(terms[0])
            for postings in terms[1:]:
                np.minimum(weakest, self._of_term(postings), out=weakest)
            np.maximum(best, weakest, out=best)
        return _Value(_DEFAULT_BELIEF + (1 - _DEFAULT_BELIEF) * best[0], best[1] > 0, best[1] >= _LIKELY)

    def _of_term(self, chosen: Ints) -> Floats:
        """[2, unit] The OR of all paths to a term, and the probability of its likeliest occurrence."""
        postings = self._network.postings
        is_first = run_starts(holders := ints(postings.units[chosen]))
        basic, groups = holders[is_first], is_first.cumsum() - 1
        strengths = np.bincount(groups, postings.weights[chosen]) / (postings.heaviest or 1)
        chances = np.bincount(groups, self._network.notes.probabilities[postings.notes[chosen]]).astype(np.float64)
        misses, likeliest = values = np.zeros((2, self._size))
        misses += 1

        def reach(units: Ints, paths: Floats, chances: Floats) -> None:
            np.multiply.at(misses, units, 1 - np.minimum(paths, 1))
            np.maximum.at(likeliest, units, chances)

        units = self._units.searchsorted(basic)
        if len(owners := self._parents[units[is_own := self._is_own[units]]]):
            rows, heirs = ranges(owners + 1, self._units.searchsorted(self._network.units.stops[self._units[owners]]))
            reach(heirs, strengths[is_own][rows] * _INHERITED, chances[is_own][rows])
        while len(units):
            reach(units, strengths, chances)
            goes_on = self._parents[units] != NONE
            strengths, chances = (strengths * self._links[units])[goes_on], chances[goes_on]
            units = self._parents[units[goes_on]]
        np.subtract(1, misses, out=misses)
        return values
