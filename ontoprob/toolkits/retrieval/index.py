"""The object that answers queries."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from math import isfinite
from pathlib import Path

import numpy as np

from ontoprob.arrays import Floats, Ints, ints
from ontoprob.errors import Fault, QueryError, require_option
from ontoprob.graph.dataset import Dataset
from ontoprob.graph.inputs import with_files
from ontoprob.results.wording import counted
from ontoprob.toolkits.retrieval import beliefs, choosing, matching, queries
from ontoprob.toolkits.retrieval.collection import Kind
from ontoprob.toolkits.retrieval.hits import Hit, Hits, title_of
from ontoprob.toolkits.retrieval.network import Network
from ontoprob.toolkits.retrieval.propagation import Propagator
from ontoprob.toolkits.retrieval.snippets import Wanted, snippets

_KIND_NAMES = [kind.name.lower() for kind in Kind]
_KINDS = {_KIND_NAMES[kind]: 1 << kind for kind in Kind if kind != Kind.OWN_TEXT}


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
        require_option(top > 0, "top", top, "1 or more")
        network, kinds, payoffs = self.network, _kinds(unit), choosing.utilities_of(utilities)
        top = min(top, len(network.units.kinds))
        wanted: Wanted
        if (parsed := queries.parse(query, self._contexts)) is None:
            terms = matching.any_terms(network, query)
            wanted = [slice(*network.postings.starts[term : term + 2].tolist()) for term in terms]
            candidates = self._propagator.candidates(ints(terms), payoffs, kinds, top)
            kept = np.flatnonzero(choosing.is_worth_returning(candidates.utilities))
            found, scores = candidates.units, candidates.scores
        else:
            candidates, (found, scores, wanted) = None, beliefs.believe(network, parsed)
            kept = np.flatnonzero(kinds >> network.units.kinds[found] & 1)
        larger = parsed is None and network.weighting == "tfidf"
        rows = kept[choosing.best_apart(network.units, found[kept], scores[kept], top, overlap=overlap, larger=larger)]

        def describe() -> list[Hit]:
            if candidates is None:
                return self._hits(found[rows], scores[rows], repeat((None, None)), wanted)
            figures = zip(candidates.probabilities[rows].tolist(), candidates.utilities[rows, 0].tolist(), strict=True)
            return self._hits(found[rows], scores[rows], figures, wanted)

        warnings = [*self.warnings, *queries.ignored_signs(query)]
        if not len(rows) and matching.has_only_stop_words(network, query):
            cure = "Add a word that carries meaning."
            warnings.append(Fault("only-stop-words", "The query has only words too common to be indexed.", cure))
        names = [network.units.names[each] for each in found[rows].tolist()]
        return Hits(names, scores[rows].tolist(), describe, self._inputs, warnings)

    def _hits(
        self, found: Ints, scores: Floats, figures: Iterable[tuple[float | None, float | None]], wanted: Wanted
    ) -> list[Hit]:
        """`figures` are the probability and the utility of each."""
        units, hits = self.network.units, []
        videos = units.videos[found]
        columns = found, scores, units.kinds[found], videos, units.roots[videos], units.starts[found], units.ends[found]
        rows = zip(
            *[column.tolist() for column in columns], snippets(self.network, found, wanted), figures, strict=False
        )
        for unit, score, kind, video, first, start, end, (text, marks), (probability, utility) in rows:
            root = units.names[first]
            hit = Hit(
                unit=units.names[unit],
                score=score,
                kind=_KIND_NAMES[kind],
                video=root,
                start=start if isfinite(start) else None,
                end=end if isfinite(end) else None,
                snippet=text,
                marks=tuple(marks),
                title=units.titles[video] or title_of(root),
                locator=units.locators[video] or None,
                probability=probability,
                utility=utility,
            )
            hits.append(hit)
        return hits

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
    if not isinstance(wanted, str) and not wanted:
        return sum(_KINDS.values())
    names = {name.lower() for name in ([wanted] if isinstance(wanted, str) else wanted)}
    if unknown := names - _KINDS.keys():
        raise QueryError(Fault("bad-option", f"{min(unknown)} is no kind of unit.", f"Choose {', '.join(_KINDS)}."))
    return sum(_KINDS[name] for name in names)
