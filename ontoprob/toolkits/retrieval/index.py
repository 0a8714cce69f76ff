"""The object that answers queries."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isfinite
from pathlib import Path

import numpy as np

from ontoprob.arrays import Floats, Ints, ints
from ontoprob.errors import Fault, QueryError
from ontoprob.graph.dataset import Dataset
from ontoprob.graph.inputs import with_files
from ontoprob.results.wording import counted
from ontoprob.toolkits.retrieval import beliefs, choosing, matching, queries
from ontoprob.toolkits.retrieval.collection import Kind
from ontoprob.toolkits.retrieval.hits import Hit, Hits, title_of
from ontoprob.toolkits.retrieval.network import Network
from ontoprob.toolkits.retrieval.propagation import Candidates, Propagator
from ontoprob.toolkits.retrieval.snippets import Span, snippet

_KINDS = {kind.name.lower(): 1 << kind for kind in Kind if kind != Kind.OWN_TEXT}


@dataclass(frozen=True, repr=False, eq=False)
class Index:
    """A collection as it was when it was read, ready for any number of queries."""

    network: Network
    inputs: Sequence[Path] = ()
    warnings: Sequence[Fault] = ()

    def __repr__(self) -> str:
        counts = np.bincount(self.network.units.kinds, minlength=len(Kind)).tolist()
        return f"<Index of {', '.join(counted(n, name) for name, n in zip(_KINDS, counts, strict=False) if n)}>"

    def search(
        self,
        query: str,
        *,
        top: int = 10,
        unit: str | Sequence[str] = (),
        utilities: str | Sequence[float] = "context",
        overlap: bool = False,
    ) -> Hits:
        """The `top` units for some words, or for a query with AND, OR, NOT and `context:word`.

        `unit` keeps some of the kinds "shot", "scene", "video" and "still". `utilities` are those of the influence
        diagram: "context", "sid", "cid" or numbers. With `overlap`, results may share moments.

        Raises `QueryError` or `LimitError`.
        """
        if top < 1:
            raise QueryError(Fault("bad-option", f"top is {top}.", "Ask for 1 result or more."))
        network, kinds, payoffs = self.network, _kinds(unit), choosing.utilities_of(utilities)
        top = min(top, len(network.units.kinds))
        wanted: Sequence[Ints | slice]
        if (parsed := queries.parse(query, self._contexts)) is None:
            terms = matching.any_terms(network, query)
            wanted = [slice(*network.postings.starts[term : term + 2]) for term in terms]
            candidates = self._propagator.candidates(ints(terms), payoffs, kinds, top)
            kept = np.flatnonzero(choosing.is_worth_returning(candidates.utilities))
            found, scores = candidates.units, candidates.scores
        else:
            candidates, (found, scores, wanted) = None, beliefs.believe(network, parsed)
            kept = np.flatnonzero(kinds >> network.units.kinds[found] & 1)
        larger = parsed is None and network.weighting == "tfidf"
        rows = kept[choosing.best_apart(network.units, found[kept], scores[kept], top, overlap=overlap, larger=larger)]

        def describe() -> list[Hit]:
            firsts = [each.start if isinstance(each, slice) else each[0] for each in wanted]
            places = network.postings.starts.searchsorted(firsts, "right") - 1
            words = {network.terms[term] for term in places.tolist()}
            snippets = (snippet(network, int(found[row]), wanted, words) for row in rows)
            return [self._hit(found, scores, candidates, *each) for each in zip(rows, snippets, strict=True)]

        warnings = [*self.warnings, *queries.ignored_signs(query)]
        if not len(rows) and matching.has_only_stop_words(network, query):
            cure = "Add a word that carries meaning."
            warnings.append(Fault("only-stop-words", "The query has only words too common to be indexed.", cure))
        names = [network.units.names[each] for each in found[rows].tolist()]
        return Hits(names, scores[rows].tolist(), describe, self._inputs, warnings)

    def _hit(
        self, found: Ints, scores: Floats, candidates: Candidates | None, row: int, shown: tuple[str, list[Span]]
    ) -> Hit:
        units, unit, (text, marks) = self.network.units, int(found[row]), shown
        video = int(units.videos[unit])
        root = units.names[int(units.roots[video])]
        start, end = (float(time) if isfinite(time) else None for time in (units.starts[unit], units.ends[unit]))
        return Hit(
            unit=units.names[unit],
            score=float(scores[row]),
            kind=Kind(units.kinds[unit]).name.lower(),
            video=root,
            start=start,
            end=end,
            snippet=text,
            marks=tuple(marks),
            title=units.titles[video] or title_of(root),
            locator=units.locators[video] or None,
            probability=None if candidates is None else float(candidates.probabilities[row]),
            utility=None if candidates is None else float(candidates.utilities[row, 0]),
        )

    @cached_property
    def _propagator(self) -> Propagator:
        return Propagator(self.network)

    @cached_property
    def _contexts(self) -> frozenset[str]:
        return frozenset(name for names in self.network.contexts for name in names)

    @cached_property
    def _inputs(self) -> Dataset:
        return with_files(self.inputs)


def _kinds(wanted: str | Sequence[str]) -> int:
    names = {name.lower() for name in ([wanted] if isinstance(wanted, str) else wanted or _KINDS)}
    if unknown := names - _KINDS.keys():
        raise QueryError(Fault("bad-option", f"{min(unknown)} is no kind of unit.", f"Choose {', '.join(_KINDS)}."))
    return sum(_KINDS[name] for name in names)
