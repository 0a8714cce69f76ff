"""The object that users of `ontoprob.visitors` hold."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np

from ontoprob.errors import Fault, FileError, QueryError
from ontoprob.formats.tables.options import TableOptions
from ontoprob.results.wording import counted
from ontoprob.toolkits.visitors.reading import Reading, read_sources
from ontoprob.toolkits.visitors.vocabulary import PREFIXES

if TYPE_CHECKING:
    from ontoprob.graph.reading import Readable
    from ontoprob.knowledge_base import KnowledgeBase
    from ontoprob.toolkits.visitors.associations import Rules
    from ontoprob.toolkits.visitors.grouping import Groups
    from ontoprob.toolkits.visitors.interest_profile import Interests
    from ontoprob.toolkits.visitors.ranking import Ranker
    from ontoprob.toolkits.visitors.recommendations import Recommendations
    from ontoprob.toolkits.visitors.sharing import SharedCounts
    from ontoprob.toolkits.visitors.styles import Types
    from ontoprob.toolkits.visitors.trips import Trips


def visitors(
    *sources: Readable | KnowledgeBase,
    columns: Mapping[str, str] | None = None,
    baskets: bool = False,
    dates: Literal["dmy", "mdy"] | None = None,
    decimal: Literal["point", "comma"] | None = None,
    encoding: str | None = None,
    fetch: bool = False,
) -> Museum:
    """Reads visit logs and the collection, each as tables or as RDF.

    `columns` gives the header of a role, as in `{"item": "stop"}`. `baskets` says that a table without known headers
    has a basket on each line. Raises `FileError` or `QueryError`.
    """
    options = TableOptions(dates=dates, decimal=decimal, encoding=encoding)
    return Museum(read_sources(sources, columns or {}, baskets=baskets, options=options, fetch=fetch))


def _listed(names: str | Iterable[str]) -> list[str]:
    return [*map(str, names)] if isinstance(names, Iterable) and not isinstance(names, str) else [str(names)]


class Museum:
    """A visit log and its collection. It never changes."""

    def __init__(self, reading: Reading) -> None:
        self.log, self.collection, self.kb = reading.log, reading.collection, reading.kb
        self.inputs, self.warnings = reading.inputs, reading.warnings
        self.prefixes, self._reading = PREFIXES | self.kb.names.prefixes, reading

    def __repr__(self) -> str:
        visits, trips = counted(len(self.log), "visit"), counted(self.log.trip_count, "trip")
        return f"<Museum of {counted(len(self.collection), 'item')}, with {visits} in {trips}>"

    def rules(
        self,
        support: float = 0.01,
        confidence: float = 0.25,
        *,
        alpha: float = 0.05,
        longest: int | None = None,
        unfiltered: bool = False,
        generalise: bool = True,
    ) -> Rules:
        """Association rules within trips. Unless `unfiltered`, those that are significant and not redundant.

        `longest` is the most terms on the left. Raises `QueryError`, or `LimitError` if the support is too low.
        """
        from ontoprob.toolkits.visitors.associations import find_rules

        self.require_visits()
        return find_rules(self, support, confidence, alpha, longest, unfiltered=unfiltered, generalise=generalise)

    def groups(
        self, *, ignore: Sequence[str] | str = (), depth: int = 2, members: bool = False, seed: int = 0
    ) -> Groups:
        """A hierarchy of groups of visitors, by COBWEB. Only with `members` does it name them."""
        from ontoprob.toolkits.visitors.grouping import group_visitors

        return group_visitors(self, ignore=ignore, depth=depth, members=members, seed=seed)

    def interests(
        self,
        visitor: str | None = None,
        *,
        seen: Sequence[str] = (),
        like: Sequence[str] = (),
        dislike: Sequence[str] = (),
        half_life: float = 90,
        language: str = "en",
    ) -> Interests:
        """The interests of a visitor of the log, or of one who has `seen` these items, from general to specific.

        A visit counts half after `half_life` days, or without times that many visits. Raises `QueryError`.
        """
        from ontoprob.toolkits.visitors.interest_profile import find_interests

        return find_interests(
            self, visitor, seen=seen, like=like, dislike=dislike, half_life=half_life, language=language
        )

    def recommend(
        self,
        seen: str | Iterable[str] = (),
        *,
        visitor: str | None = None,
        likes: str | Iterable[str] = (),
        new: bool = False,
        top: int | None = 10,
    ) -> Recommendations:
        """For the `top` items: P(it is the next new item | those `seen`, the latest last, and there is a next).

        With a `visitor`, what the log has of them comes before `seen`. `likes` keeps the items with one of some
        concepts, and `new` those that nobody has visited. Raises `QueryError`, or `FileError` if there are no items.
        """
        from ontoprob.toolkits.visitors.recommendations import recommend

        items = self.collection.find(_listed(seen))
        if visitor is not None:
            visits = np.flatnonzero(self.log.visitors[self.log.trips] == self.visitor(visitor))
            began = self.log.times[self.log.starts[self.log.trips[visits]]]
            items = np.append(self.log.items[visits[np.argsort(began, kind="stable")]], items)
        return recommend(self, items, _listed(likes), top, new)

    def counts(self, *, at_least: int = 1) -> SharedCounts:
        """The counts of the log, added to any that were read, for other sites. Those below `at_least` are left out."""
        from ontoprob.toolkits.visitors.sharing import SharedCounts

        if not self._reading.tallies:
            self.require_visits()
        return SharedCounts(self, self._reading, at_least)

    def trips(self) -> Trips:
        """What dwell times and paths show of each trip. As RDF, it is evidence for `learn` and `infer`."""
        from ontoprob.toolkits.visitors.trips import Trips

        return Trips(self)

    def types(self, *, each: bool = False) -> Types:
        """The share of each visitor type and context; with `each`, their probabilities for each visitor's trips."""
        from ontoprob.toolkits.visitors.styles import Types

        return Types(self, each=each)

    @cached_property
    def ranker(self) -> Ranker:
        from ontoprob.toolkits.visitors.sharing import fitted

        if not len(self.collection):
            self.require_visits()
        return fitted(self._reading)

    def visitor(self, name: str) -> int:
        """The number in the log of a visitor. No near name is offered for an unknown one: that would give it away."""
        prefix, _, local = name.partition(":")
        readings = [name.strip(), name.strip("<>"), self.kb.names.prefixes.get(prefix, f"{prefix}:") + local]
        if (found := self.log.find_visitor(readings)) is None:
            raise QueryError(Fault("unknown-name", "The log has no such visitor.", "Spell it as the log does.", name))
        return found

    def require_visits(self) -> None:
        if not len(self.log):
            cure = "Give a log too: a table with the columns visitor and item, a basket on each line, or vis:Visit."
            raise FileError(Fault("no-visits", "The input has no visits.", cure))
