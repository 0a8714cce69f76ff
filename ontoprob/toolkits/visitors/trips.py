"""What dwell times and paths show of each trip, as evidence for `ontologies/styles.ttl`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from ontoprob.arrays import Floats, Ints, ints
from ontoprob.errors import Fault, FileError, LimitError
from ontoprob.formats.tables.keys import key
from ontoprob.graph.spelling import literal
from ontoprob.graph.vocabulary import OWL, RDF, RDFS
from ontoprob.results.tabulated import Framed, WithTriples, framed
from ontoprob.results.wording import counted, printable
from ontoprob.toolkits.visitors.counts import Counts, Paths, lookup
from ontoprob.toolkits.visitors.log import Log
from ontoprob.toolkits.visitors.vocabulary import BASE, LABELS, VIS, assign, minted

if TYPE_CHECKING:
    from ontoprob.toolkits.visitors.museum import Museum

TERMS = {"type": VIS.visitorType, "context": VIS.context}
_CLASSES = {"type": VIS.VisitorType, "context": VIS.Context}
_STATES = {"type": ("Ant", "Butterfly", "Fish", "Grasshopper"), "context": ("Outing", "Passing")}
_MOST_LABELS = 20
_DAY = 86400


class Trips(WithTriples, Framed):
    """A row for each trip. They are sorted by what was observed, so a row's place does not tell whose it was."""

    def __init__(self, museum: Museum) -> None:
        museum.require_visits()
        if not museum.log.is_ordered.any():
            raise FileError(Fault("no-visits", "Baskets have neither paths nor dwell times.", "Give each visit a row."))
        self.states = {term: {state: VIS[state] for state in states} for term, states in _STATES.items()}
        """For "type" and "context": the IRI of each state, by its name."""
        frame = _observations(museum.log).with_columns(self._stated(museum.log, term) for term in TERMS)
        self.order = ints(frame.select(pl.arg_sort_by(frame.columns, maintain_order=True)).to_series())
        """The number in the log of each row's trip."""
        super().__init__(frame[self.order], museum.inputs, museum.warnings)
        self._prefixes = museum.prefixes

    def table(self, *, colour: bool = False) -> str:
        lines = [counted(len(self), "trip")]
        for column in self._rows:
            tallies = column.drop_nulls().value_counts(name="trips").sort(column.name).rows()
            lines.append(f"{column.name:<9}  {', '.join(f'{n:,} {state}' for state, n in tallies) or 'not known'}")
        return printable("\n".join(lines)) + "\n"

    def findings(self, rows: pl.DataFrame) -> pl.DataFrame:
        """The triples of some rows, which are numbered from 1."""
        states = [pl.col(term).replace(self.states[term]).alias(TERMS[term]) for term in TERMS]
        states += [(f"<{VIS.iri}" + pl.col(n) + ">").alias(VIS[n]) for n in rows.columns if n not in TERMS]
        number = pl.int_range(1, pl.len() + 1)
        wide = rows.select(pl.lit(VIS.Trip).alias(RDF.type), *states, number=number)
        long = wide.unpivot(index="number", variable_name="predicate", value_name="object").drop_nulls()
        subject = pl.format(f"<{BASE}trip/{{}}>", "number").alias("subject")
        return long.sort("number", maintain_order=True).select(subject, "predicate", "object")

    def preamble(self) -> pl.DataFrame:
        """The import of the model, and the states that only the log has."""
        name = f"<{BASE}trips>"
        triples = [(name, RDF.type, OWL.Ontology), (name, OWL.imports, "<https://w3id.org/ontoprob/styles>")]
        for term, states in self.states.items():
            for label, iri in list(states.items())[len(_STATES[term]) :]:
                triples += [(iri, RDF.type, _CLASSES[term]), (iri, RDFS.label, literal(label))]
        return framed(triples)

    def triples(self) -> pl.DataFrame:
        return pl.concat([self.preamble(), self.findings(self._rows)])

    def _stated(self, log: Log, term: str) -> pl.Series:
        if not (header := assign(log.traits.columns, LABELS).get(term)):
            return pl.Series(term, [None] * log.trip_count, pl.String)
        spellings, names = log.traits[header].drop_nulls().unique().sort(), {key(n): n for n in _STATES[term]}
        if len(spellings.str.to_lowercase().unique()) > _MOST_LABELS:
            message = f"The column {header} has more than {_MOST_LABELS} values."
            raise LimitError(Fault("bad-log", message, f"Merge some, or rename the column if it is no {term}."))
        labels = [names.setdefault(text.casefold(), text) for text in spellings]
        self.states[term] |= {label: minted(term, label) for label in labels if label not in _STATES[term]}
        return log.traits[header].replace(spellings, labels).alias(term)


def _observations(log: Log) -> pl.DataFrame:
    """A row for each trip, and a column for each observed term: its state, or null where the log does not tell."""
    paths = Paths.of(log)
    counts, trips = Counts.of(paths, log.item_count), np.arange(log.trip_count).repeat(paths.lengths)
    at = np.flatnonzero((trips[1:] == trips[:-1]) & paths.is_ordered[trips[1:]])
    sources = paths.items[at]
    is_usual = 2 * lookup(counts.moves, sources, paths.items[at + 1]) > counts.moves.max(1).toarray()[sources]
    route = _means(trips[at], is_usual * 1.0, log.trip_count)

    # Without dwell times, a stop lasts until the next.
    pauses = np.where(np.diff(log.trips, append=-1) == 0, np.diff(log.times, append=np.nan), np.nan)
    dwells = log.dwells if np.isfinite(log.dwells).any() else np.where(pauses > 0, pauses, np.nan)
    stays = pl.DataFrame({"item": log.items, "trip": log.trips, "stay": np.log1p(dwells.clip(min=0))}).fill_nan(None)
    stays = stays.with_columns(pl.col("stay") - pl.col("stay").median().over("item"))
    stays = stays.group_by("trip").agg(mean=pl.col("stay").mean(), spread=pl.col("stay").std()).sort("trip")

    starts = log.times[log.starts[:-1]]
    hours = np.where((log.times % _DAY > 0).any(), starts % _DAY / 3600, np.nan)
    weekdays = np.where(starts >= _DAY, (starts // _DAY + 3) % 7, np.nan)  # 1 January 1970 was a Thursday.
    widest = max(3.0, float(np.quantile(paths.lengths, 0.95)))
    sizes = np.where(paths.is_ordered, paths.lengths, np.nan)
    return pl.DataFrame(
        {
            "stay": _cut(stays["mean"].to_numpy(), [-np.log(1.25), np.log(1.25)], "Short", "Medium", "Long"),
            "attention": _halved(stays["spread"].to_numpy(), "Even", "Uneven"),
            "coverage": _cut(sizes, [widest / 3 + 1e-9, 2 * widest / 3 + 1e-9], "Few", "Some", "Many"),
            "route": _cut(route, [0.5 + 1e-9], "Free", "Usual"),
            "length": _halved(_lengths(log), "Brief", "Extended"),
            "hour": _cut(hours, [12, 15], "Morning", "Midday", "Late"),
            "day": _cut(weekdays, [5], "Weekday", "Weekend"),
        }
    )


def _lengths(log: Log) -> Floats:
    """The seconds from each trip's first arrival to its last departure, or else at its stops."""
    spans = np.fmax.reduceat(log.times + np.nan_to_num(log.dwells), log.starts[:-1]) - log.times[log.starts[:-1]]
    stays = np.add.reduceat(log.dwells, log.starts[:-1])
    return np.asarray(np.fmax(spans, stays))


def _means(groups: Ints, values: Floats, size: int) -> Floats:
    sizes = np.bincount(groups, minlength=size)
    return np.where(sizes > 0, np.bincount(groups, values, size) / sizes.clip(min=1), np.nan)


def _cut(values: Floats, bounds: list[float], *states: str) -> pl.Series:
    places = np.where(np.isnan(values), len(states), np.searchsorted(bounds, values, "right"))
    return pl.Series([*states, None]).gather(places)


def _halved(values: Floats, low: str, high: str) -> pl.Series:
    known = values[~np.isnan(values)].round(9)
    return _cut(values.round(9), [np.median(known) + 1e-10 if len(known) else 0], low, high)
