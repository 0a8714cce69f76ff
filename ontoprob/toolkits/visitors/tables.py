"""A CSV file or a sheet as visits, as baskets, or as a description of the items."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from ontoprob.errors import Fault, FileError, did_you_mean
from ontoprob.formats.tables.grids import TOP, Grid, read_grids
from ontoprob.formats.tables.keys import key, stem, whole_numbers, words
from ontoprob.formats.tables.options import TableOptions
from ontoprob.formats.tables.sheets import Sheet, find_table, quoted
from ontoprob.toolkits.visitors.baskets import is_numbered, read_baskets
from ontoprob.toolkits.visitors.cells import Cells
from ontoprob.toolkits.visitors.log import TRAIT, Visits
from ontoprob.toolkits.visitors.vocabulary import DESCRIPTIONS, ROLES, assign

_NAMES: tuple[str, ...] = ("item", "visitor", "trip")
_LISTS = ("items", "objects", "exhibits", "products")


@dataclass
class Tables:
    """What the tables hold, gathered file by file."""

    columns: Mapping[str, str]
    """The header of a role, where the user names it."""
    baskets: bool
    options: TableOptions
    visits: list[Visits] = field(default_factory=list)
    descriptions: list[tuple[Cells, dict[str, str]]] = field(default_factory=list)
    """Each with the header of each of the `DESCRIPTIONS` that it has."""
    warnings: list[Fault] = field(default_factory=list)
    used: set[str] = field(default_factory=set)
    """The roles in `columns` whose header was found."""

    def read(self, path: Path) -> None:
        grids = [grid for grid in read_grids(path, self.options.encoding) if grid.remark != "hidden"]
        for grid in grids:
            self._add(grid, [other for other in grids if other is not grid and other.cells.width])

    def _add(self, grid: Grid, others: list[Grid]) -> None:
        top = [[cell.strip() for cell in row if cell and cell.strip()] for row in grid.cells.head(TOP).rows()]
        top = [row for row in top if row]
        if not top:
            return
        if any(self._is_log(row) for row in top[:10]):
            sheet = find_table(grid, lambda cell: bool(self._roles([cell], ROLES)))
            self.visits.append(self._visits(sheet, self._roles(list(sheet.cells), ROLES)))
        elif any(self._is_description(row, top) for row in top[:4]):
            sheet = find_table(grid, lambda cell: bool(self._roles([cell], DESCRIPTIONS)))
            roles, of_visits = (self._roles(list(sheet.cells), each) for each in (DESCRIPTIONS, ROLES))
            is_repeated = "item" in of_visits and sheet.cells[of_visits["item"]].drop_nulls().is_duplicated().any()
            if "item" not in roles or (is_repeated and of_visits["item"] == roles["item"]):
                raise self._unknown_columns(grid, list(sheet.cells))
            self.descriptions.append((Cells(sheet, self.options), roles))
        elif _is_aside(grid, others):
            message = f"The sheet {quoted(grid.sheet or '')} has no known headers and no item of the other sheets."
            cure = "If it holds visits, save it as a file of its own. It is left out."
            self.warnings.append(Fault("visits-left-out", message, cure, file=str(grid.path)))
        else:
            self._refuse_header(grid, top)
            baskets, warnings = read_baskets(grid, top[0])
            self.visits.append(baskets)
            self.warnings += warnings

    def _roles(self, headers: list[str], roles: dict[str, str]) -> dict[str, str]:
        named = {r: h for r, name in self.columns.items() for h in headers if key(h) == key(name) and r in roles}
        self.used |= named.keys()
        return assign([header for header in headers if header not in named.values()], roles) | named

    def _is_log(self, row: list[str]) -> bool:
        roles = self._roles(row, ROLES)
        return "item" in roles and ("visitor" in roles or "trip" in roles) and not is_numbered(row)

    def _is_description(self, row: list[str], top: list[list[str]]) -> bool:
        roles = self._roles(row, DESCRIPTIONS)
        is_of_visits = self._roles(row, ROLES).keys() & {"visitor", "trip"}
        is_header = len(row) >= max(map(len, top)) and not is_numbered(row)
        return "item" in roles and is_header and not is_of_visits and (len(roles) > 1 or not self.baskets)

    def _refuse_header(self, grid: Grid, top: list[list[str]]) -> None:
        """A table whose columns are not understood must not pass for baskets, with visitors and dates as items."""
        roles, width = self._roles(top[0], ROLES), len(top[0])
        is_regular = len(top) > 5 and width > 1 and all(len(row) == width for row in top)
        has_header = is_regular and not set(top[0]) & {cell for row in top[1:] for cell in row}
        is_suspect = has_header or (roles and width >= max(map(len, top)))
        if is_suspect and not (self.baskets or is_numbered(top[0])):
            raise self._unknown_columns(grid, top[0])

    def _unknown_columns(self, grid: Grid, headers: list[str]) -> FileError:
        missing = "visitor" if "item" in self._roles(headers, ROLES) else "item"
        message = f"No column is known as the {missing}. The headers are {', '.join(map(quoted, headers[:12]))}."
        message += did_you_mean(self.columns.get(missing, missing), headers)
        cure = f"Name it with --column {missing}=HEADER. If each line is a basket, give --baskets."
        return FileError(Fault("bad-log", message, cure, file=str(grid.path)))

    def _visits(self, sheet: Sheet, roles: dict[str, str]) -> Visits:
        found = {role: whole_numbers(sheet.cells[roles[role]]) for role in _NAMES if role in roles}
        may_number_rows = key(stem(roles.get("trip", ""))) == "visit" and "trip" not in self.columns
        if may_number_rows and "visitor" in roles and found["trip"].is_unique().all():
            del found["trip"]
        if "time" not in roles and (header := _header_of_times(sheet, roles)):
            roles = roles | {"time": header}
        cells = Cells(sheet, self.options)
        for role, read in (("step", cells.numbers), ("dwell", cells.durations), ("rating", cells.ratings)):
            if role in roles:
                found[role] = read(roles[role])
        others = [header for header in sheet.cells if header not in roles.values()]
        if "time" in roles:
            day = assign(others, {"day": "date visitdate day"}).get("day")
            found["time"] = cells.instants(roles["time"], day)
        rows = pl.DataFrame(found | {TRAIT + header: sheet.cells[header] for header in others})

        is_whole = pl.col("item").is_not_null() & pl.any_horizontal(pl.col("^(visitor|trip)$").is_not_null())
        if not (kept := rows.select(is_whole).to_series()).all():
            message = f"Rows with no item, or with neither visitor nor trip, are left out: {(~kept).sum():,} of them."
            self.warnings.append(sheet.fault("visits-left-out", message, "Fill them in.", row=kept.arg_min()))
            rows = rows.filter(kept)
        if key(roles["item"]) not in _LISTS:
            return Visits(rows, True)
        items = pl.col("item").str.extract_all(r"[^,;|\s](?:[^,;|]*[^,;|\s])?")
        return Visits(rows.with_columns(items).explode("item").drop_nulls("item"), False)


def _header_of_times(sheet: Sheet, roles: Mapping[str, str]) -> str | None:
    """The first such as "Scanned at" or "Entry time" over dates with times of day."""
    for header, column in sheet.cells.items():
        if header not in roles.values() and words(stem(header))[-1:] in (["at"], ["time"], ["timestamp"]):
            top = column.drop_nulls().head(TOP)
            if len(top) and top.str.contains(r"\d{4}.*\d:\d\d").all():
                return header
    return None


def _is_aside(grid: Grid, others: list[Grid]) -> bool:
    """Whether a sheet is a cover or notes: it has texts, and each of them only once in the whole workbook."""
    if not others:
        return False
    own, *theirs = (pl.concat(each.cells.get_columns()).str.strip_chars() for each in (grid, *others))
    own = own.filter(own.str.contains(r"\pL"))
    return len(own) > 0 and own.is_unique().all() and not own.is_in(pl.concat(theirs).unique().implode()).any()
