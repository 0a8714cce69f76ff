"""A museum's own counts and those of other sites, together."""

from __future__ import annotations

from typing import TYPE_CHECKING

import polars as pl

from ontoprob.arrays import concatenate, distinct
from ontoprob.errors import Fault, FileError, require_option
from ontoprob.results.formats import RDF_FORMATS
from ontoprob.results.tabulated import Framed, WithTriples, framed
from ontoprob.results.wording import counted
from ontoprob.toolkits.visitors.counts import Counts, Paths
from ontoprob.toolkits.visitors.features import Content
from ontoprob.toolkits.visitors.ranking import Ranker
from ontoprob.toolkits.visitors.tallies import Tally
from ontoprob.toolkits.visitors.vocabulary import BASE
from ontoprob.toolkits.visitors.weights import Calibration, calibrate

if TYPE_CHECKING:
    from ontoprob.toolkits.visitors.museum import Museum
    from ontoprob.toolkits.visitors.reading import Reading


def fitted(reading: Reading) -> Ranker:
    size, paths, content = len(reading.collection), Paths.of(reading.log), Content.of(reading.collection)
    if reading.tallies and len(set(logs := _fingerprints(reading))) < len(logs):
        raise FileError(Fault("bad-counts", "The log is given along with its own counts.", "Leave one of them out."))
    counts = sum((tally.counts(items, size) for tally, items in reading.tallies), Counts.of(paths, size))
    calibration = sum((tally.calibration for tally, _ in reading.tallies), calibrate(paths, counts, content))
    return Ranker(counts, content, calibration)


def _fingerprints(reading: Reading) -> list[str]:
    """One for each log that is counted."""
    names, logs = reading.collection.names, [log for tally, _ in reading.tallies for log in tally.logs]
    own = Counts.of(Paths.of(reading.log), len(names))
    return [*logs, Tally.of(own, names, Calibration.none(True), (), 1).fingerprint] if own.trips else logs


class SharedCounts(WithTriples, Framed):
    """What `recommend` needs in place of the logs. The table has the trips that had, and began with, each item."""

    formats = RDF_FORMATS

    def __init__(self, museum: Museum, reading: Reading, at_least: int) -> None:
        require_option(at_least > 0, "least count", at_least, "1 or more")
        ranker, logs, graph = museum.ranker, _fingerprints(reading), museum.kb.dataset.graph
        # What tables say of the items goes along, also where it came with other counts.
        minted = distinct(concatenate([graph.terms.starting_with(f"<{BASE}{kind}/") for kind in ("item", "concept")]))
        self._described = [
            *reading.described,
            *zip(*map(graph.terms.texts, graph.about(minted).columns()), strict=True),
        ]
        self._tally = tally = Tally.of(ranker.counts, museum.collection.names, ranker.calibration, logs, at_least)
        frame = pl.DataFrame({"item": tally.names, "trips": tally.singles[0], "first": tally.singles[1]})
        super().__init__(frame, museum.inputs, museum.warnings)
        self._prefixes = museum.prefixes

    def table(self, *, colour: bool = False) -> str:
        return f"counts of {counted(self._tally.trips, 'trip')} and {counted(len(self), 'item')}\n"

    def triples(self) -> pl.DataFrame:
        return framed([*self._tally.triples(), *sorted(set(self._described))])
