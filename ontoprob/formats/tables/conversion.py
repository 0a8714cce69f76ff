"""Tables to triples: which are taken, in what order, and under what names."""

from __future__ import annotations

from collections import Counter
from functools import partial
from pathlib import Path

import polars as pl

from ontoprob.errors import Fault, FileError, QueryError, did_you_mean
from ontoprob.formats.closure import reachable
from ontoprob.formats.reading import Reading, Request
from ontoprob.formats.statements import frame_of
from ontoprob.formats.tables.grids import read_grids
from ontoprob.formats.tables.individuals import Individuals
from ontoprob.formats.tables.keys import key
from ontoprob.formats.tables.layout import Layout, Planner, chosen, is_known, option
from ontoprob.formats.tables.ontology import Classes, Ontology
from ontoprob.formats.tables.options import TableOptions
from ontoprob.formats.tables.sheets import Sheet, find_table, quoted
from ontoprob.formats.tables.table import Table, collecting
from ontoprob.graph.vocabulary import RDFS

_Kind = tuple[int | None, tuple[Classes, ...]]
"""The class of a table's rows, and those of the wholes that they are parts of."""


def read_tables(paths: list[Path], request: Request) -> Reading:
    ontology, options = request.ontology, request.tables
    grids = (grid for path in paths for grid in read_grids(path, options.encoding))
    is_header = partial(is_known, ontology=ontology, options=options)
    return Reading([find_table(grid, is_header, ontology.is_value) for grid in grids])


def convert(
    sheets: list[Sheet], ontology: Ontology, base: str, options: TableOptions
) -> tuple[pl.DataFrame, list[str], list[Fault]]:
    """The triples, the lines of the summary and the warnings. Each stage reports all its faults together."""
    faults: list[Fault] = []
    _check_options(sheets, options)
    layouts, passed_over, unmatched = [], [], []
    for sheet in sheets:
        with collecting(faults):
            if any(
                key(name) in map(key, sheet.names) and not any(chosen([name], sheet, h) for h in sheet.cells)
                for name in options.skip
            ):
                passed_over.append(f"{sheet.title}: left out, as asked")
            elif sheet.grid.remark == "hidden" or (sheet.grid.sheet and not sheet.cells and len(sheets) > 1):
                passed_over.append(f"{sheet.title}: left out, as it is {sheet.grid.remark or 'empty'}")
            elif _says_something(layout := Planner(sheet, ontology, options).plan()):
                layouts.append(layout)
            else:
                unmatched.append(_unmatched(sheet))
    individuals, tables, names = Individuals(ontology, base, options), [], _own_names(sheets)
    for layout in [] if faults else _wholes_first(layouts, ontology):
        with collecting(faults):
            tables.append(Table(layout, ontology, individuals, options, names[id(layout.sheet)]))
    if not faults and not tables:
        faults = unmatched or [Fault("nothing-to-import", "Every table is hidden, empty or skipped.", "Give another.")]
    parts = [] if faults else [table.triples(faults) for table in tables]
    if faults:
        raise FileError(*dict.fromkeys(faults))
    # With its terms declared, the file opens in Protégé as it is meant, without the ontology.
    declared = sorted({row for table in tables for row in table.declarations()})
    created = [pl.concat(individuals.created).sort("subject", maintain_order=True)] if individuals.created else []
    triples = pl.concat([frame_of(declared), *parts, *created])
    return triples, [*(line for table in tables for line in table.summary()), *passed_over], unmatched


def _wholes_first(layouts: list[Layout], ontology: Ontology) -> list[Layout]:
    """Parts are named after their wholes, and have more kinds of table above them than those do."""

    def kind(layout: Layout) -> _Kind:
        return layout.class_, tuple(
            layout.properties[each].range for each in layout.groups if each in layout.properties
        )

    def wholes(part: _Kind) -> list[_Kind]:
        return [each for each in kinds if any(ontology.may_be(each[0], range_) for range_ in part[1])]

    kinds = set(map(kind, layouts))
    depths = {each: len(reachable([each], wholes)) + bool(each[1]) for each in kinds}
    return sorted(layouts, key=lambda each: depths[kind(each)])


def _own_names(sheets: list[Sheet]) -> dict[int, str]:
    """By the `id` of each sheet. Numbered rows and sources are called after their table, so no two may share a name."""
    totals, counts, names = Counter(key(each.names[0]) for each in sheets), Counter[str](), dict[int, str]()
    for sheet in sheets:
        counts[name := key(sheet.names[0])] += 1
        names[id(sheet)] = sheet.names[0] + f".{counts[name]}" * (totals[name] > 1)
    return names


def _says_something(layout: Layout) -> bool:
    if layout.sheet.rows.is_empty():
        return False
    has_facts = any(each.iri != RDFS.comment for each in layout.properties.values())
    return has_facts or (layout.class_ is not None and bool(layout.id or layout.order))


def _unmatched(sheet: Sheet) -> Fault:
    if not len(sheet.rows):
        return sheet.fault("empty-table", "It has no rows under a header.", "Save or export it again.")
    message = f"It is left out, as no column matches the ontology: {', '.join(map(quoted, list(sheet.cells)[:12]))}."
    cure = f"Give the ontology too, or name a property with {option('column', next(iter(sheet.cells)), 'PROPERTY')}"
    return sheet.fault("nothing-to-import", message, cure)


def _check_options(sheets: list[Sheet], options: TableOptions) -> None:
    """A slip in an option must not pass for a choice."""
    tables = [name for sheet in sheets for name in sheet.names]
    headers = [header for sheet in sheets for header in sheet.cells]
    columns = [*options.columns, *options.ids, *options.new, *options.split, *options.order, *options.groups]
    columns += [*options.confidences, *filter(None, options.confidences.values())]
    columns += [name for name in options.skip if key(name) not in map(key, tables)]
    wrong = [(n, "column", headers) for n in columns if not any(chosen([n], s, h) for s in sheets for h in s.cells)]
    wrong += [(name, "table", tables) for name in options.classes if name and key(name) not in map(key, tables)]
    for name, kind, known in wrong:
        message = f"There is no {kind} {quoted(name)}.{did_you_mean(name, known)}"
        raise QueryError(Fault("bad-option", message, f"Name one of {', '.join(map(quoted, known[:30]))}."))
