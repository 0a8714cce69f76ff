"""Files of music as a table of tunes and a table of bars, which are then imported as any others."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import TypeVar

import polars as pl

from ontoprob.errors import Fault, FileError, QueryError
from ontoprob.formats.files import bare_name
from ontoprob.formats.music.features import features, whole_bars
from ontoprob.formats.music.files import read_melodies
from ontoprob.formats.music.melody import Given, Key, Melody, Metre
from ontoprob.formats.music.options import MusicOptions
from ontoprob.formats.reading import Reading, Request
from ontoprob.formats.tables.grids import Grid
from ontoprob.formats.tables.keys import key
from ontoprob.formats.tables.layout import option
from ontoprob.formats.tables.ontology import Ontology
from ontoprob.formats.tables.options import TableOptions
from ontoprob.formats.tables.sheets import Sheet, quoted
from ontoprob.results.wording import counted

_MOST_TOLD = 10
_OTHER = "other"

T = TypeVar("T")


def read_tunes(paths: list[Path], request: Request) -> Reading:
    """The two tables, with a warning for each tune of a book that is left out."""
    ontology, tables = request.ontology, request.tables
    given, metres = _parsed(request.music), _known_metres(ontology, tables)
    tunes: dict[str, dict[str, object]] = {}
    bars: list[dict[str, object]] = []
    summary, warnings = [], []
    for path in paths:
        melodies, faults = list(read_melodies(path, given, tables.encoding)), []
        for number, (line, melody) in enumerate(melodies, 1):
            if isinstance(melody, Fault):
                faults.append(melody)
                continue
            kept, others = whole_bars(melody.bars)
            metre = str(Counter(bar.metre for bar in kept or melody.bars).most_common(1)[0][0]) if melody.bars else ""
            if fault := _unfit(melody, len(kept), others["overlong bar"], metre, metres, path, line):
                faults.append(fault)
                continue
            stem = bare_name(path)
            name = next(each for each in _names(f"{stem}-{number}" if len(melodies) > 1 else stem) if each not in tunes)
            tunes[name] = {"id": name, "title": melody.title, "metre": metre, "key": melody.key}
            tunes[name] |= {"n_bars": len(kept), "source_label": melody.label}
            bars += ({"tune_id": name, "bar": place, **features(bar)} for place, bar in enumerate(kept))
            told = [f"{counted(len(kept), 'bar')} in {metre}", f"key {melody.key}", *melody.remarks]
            told += [f"{counted(count, kind)} left out" for kind, count in others.items()]
            summary.append(f"{path}: {name}, {', '.join(told)}")
        if len(faults) == len(melodies):
            raise FileError(*faults[:_MOST_TOLD])
        warnings += faults
    if len(summary) > _MOST_TOLD:
        summary[_MOST_TOLD:] = [f"… and {counted(len(summary) - _MOST_TOLD, 'more tune')}"]
    if warnings:
        summary.append(f"Left out: {counted(len(warnings), 'tune')}, as the warnings tell")
    _name_other_rhythms(bars, ontology)
    return Reading([_sheet("tunes", list(tunes.values())), _sheet("bars", bars)], summary=summary, warnings=warnings)


def _parsed(options: MusicOptions) -> Given:
    def parse(name: str, text: str | None, parser: Callable[[str], T | None], example: str) -> T | None:
        if text is None or (value := parser(text)) is not None:
            return None if text is None else value
        raise QueryError(Fault("bad-option", f"{quoted(text)} is no {name}.", f"Give one such as --{name} {example}"))

    def fraction(text: str) -> Fraction | None:
        return Fraction(text) if re.fullmatch(r"0|\d\d?/[1-9]\d?", text) else None

    part = None if options.part is None else str(options.part)
    return Given(
        parse("metre", options.metre, Metre.parse, "6/8"),
        parse("key", options.key, Key.parse, "Edor"),
        parse("part", part, lambda text: int(text) if int(text) > 0 else None, "1"),
        parse("pickup", options.pickup, fraction, "1/8"),
    )


def _names(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name}.{number}" for number in range(2, 1 << 30))


def _members(ontology: Ontology, column: str) -> set[str]:
    """The names and labels of what the ontology lists as the values of a column."""
    everyone = ontology.individuals.drop_nulls("class")
    ranges = [each.range for each in ontology.properties_named(column) if each.range]
    classes = [each for each in everyone["class"].unique() if any(ontology.is_within(each, one) for one in ranges)]
    return set(everyone.filter(pl.col("class").is_in(classes))["text"])


def _known_metres(ontology: Ontology, tables: TableOptions) -> set[str]:
    """Empty if any will do."""
    listed = {each for each in _members(ontology, "metre") if re.fullmatch(r"\d+/\d+", each)}
    is_open = "metre" in map(key, [*tables.new, *tables.skip])
    return set() if is_open or not listed else listed | set(tables.cells)


def _unfit(
    melody: Melody, whole: int, overlong: int, metre: str, metres: set[str], path: Path, line: int | None
) -> Fault | None:
    title = quoted(melody.title) if melody.title else None
    if whole <= overlong:
        message = f"Of its {counted(len(melody.bars), 'bar')}, only {whole} fit its metre, {metre}."
        cure = "Check its bar lines, its metre and, in ABC, the unit length L:."
        return Fault("bad-tune", message, cure, title, str(path), line)
    if metres and metre not in metres:
        # Without its metre, a waltz would come out as some dance that the model does know.
        message = f"It is in {metre}, and the ontology knows only {', '.join(sorted(metres))}."
        cure = f"Add that metre to the model and learn it, or count it as another with {option('cell', metre, 'METRE')}"
        return Fault("unknown-metre", message, cure, title, str(path), line)
    return None


def _name_other_rhythms(bars: list[dict[str, object]], ontology: Ontology) -> None:
    """A model lists the common rhythms by their onsets, and has one more for all the rest."""
    names = _members(ontology, "rhythm")
    if _OTHER in names and any(re.fullmatch(r"\d+( \d+)+", each) for each in names):
        for bar in bars:
            bar["rhythm"] = bar["rhythm"] if bar["rhythm"] in names else _OTHER


def _sheet(name: str, rows: list[dict[str, object]]) -> Sheet:
    texts = {header: [None if row[header] is None else str(row[header]) for row in rows] for header in rows[0]}
    frame = pl.DataFrame(texts, dict.fromkeys(texts, pl.String))
    frame = frame.select(pl.all().str.normalize("NFC").str.strip_chars().replace("", None))
    cells = {column.name: column for column in frame if column.count()}
    return Sheet(Grid(Path(name), None, frame), cells, pl.int_range(1, len(rows) + 1, eager=True))
