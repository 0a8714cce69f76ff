"""From the names in cells to individuals: those of the ontology, the rows of the tables, and new ones."""

from __future__ import annotations

import re
from collections.abc import Iterable
from urllib.parse import quote

import polars as pl

from ontoprob.arrays import ints
from ontoprob.errors import did_you_mean
from ontoprob.formats.tables.keys import keys, whole_numbers, words
from ontoprob.formats.tables.layout import chosen, option
from ontoprob.formats.tables.literals import NO_VALUE, SEPARATORS, spelled, split
from ontoprob.formats.tables.ontology import Classes, Ontology, Property
from ontoprob.formats.tables.options import TableOptions
from ontoprob.formats.tables.sheets import Sheet, quoted
from ontoprob.graph.abbreviation import Abbreviator
from ontoprob.graph.spelling import NOT_IN_IRI
from ontoprob.graph.vocabulary import OWL, RDF, RDFS

_UNSAFE = [chr(code) for code in (*range(0x20), 0x7F)] + list('"#%/<>?[\\]^`{|}')
_FULL_IRI = rf"^<?((?:https?://|urn:)[^{NOT_IN_IRI}]+)>?$"
_MOST_SHOWN = 10
_MOST_COMPARED = 5000
"""Names searched for the nearest spelling."""

_text, _iri = pl.col("text"), pl.col("iri")
_NO_KEY = pl.lit(None, pl.String)


class Individuals:
    def __init__(self, ontology: Ontology, base: str, options: TableOptions) -> None:
        self._ontology, self._base, self._options = ontology, base, options
        # What an earlier import made of the number 12 is called place-12.
        number = _iri.str.strip_prefix(f"<{base}").str.extract(r"^[a-z_]+-([0-9]+)>$")
        numbered = ontology.individuals.with_columns(text=number, is_label=False).drop_nulls("text")
        self._known = pl.concat([ontology.individuals, numbered]).with_columns(is_new=False, key=_NO_KEY)
        """A name gets its `key` when it is first among those that a cell may mean."""
        self._schema = ontology.terms.texts(ints([*ontology.classes, *ontology.properties]))
        self.created: list[pl.DataFrame] = []
        """Triples about the individuals that are only mentioned in cells."""

    def of_rows(self, sheet: Sheet, header: str, class_: int | None, table: str) -> tuple[pl.Series, pl.Series]:
        """The individual that each cell of a column names, and the names that are new."""
        # Everything can be number 1, so a number finds only the id of one that is surely of a like class.
        is_like = pl.col("class").is_not_null() & ~pl.col("is_label") & (class_ is not None)
        pool = self._within(self._classes(class_)).filter(is_like | ~_text.str.contains("^[0-9]+$"))
        found = self._find(sheet, header, sheet.values(header), pool)
        new = found.filter(_iri.is_null())["text"].unique(maintain_order=True)
        return found["iri"].fill_null(self.mint(found["text"], class_, table)), new

    def mint(self, names: pl.Series, class_: int | None, table: str) -> pl.Series:
        """An IRI for each name. A bare number, and a name that another kind of thing has, get the class before them."""
        local = names.str.replace_all(r"\s", "_").str.replace_many(_UNSAFE, [quote(each, safe="") for each in _UNSAFE])
        kind = self._ontology.local_name(class_) if class_ is not None else table
        kind = "_".join(word for word in words(kind) if not re.search(r"\d", word)) or "row"
        iris = f"<{self._base}" + local + ">"
        classes = self._known["class"].drop_nulls().unique().to_list()
        own = self._classes(class_)
        others = [each for each in classes if not self._ontology.may_be(each, own)]
        taken = pl.concat([self._known.filter(pl.col("class").is_in(others))["iri"], self._schema])
        is_vague = names.str.contains("^[0-9]+$") | iris.is_in(taken.implode())
        return (f"<{self._base}{kind}-" + local + ">").zip_with(is_vague, iris) if is_vague.any() else iris

    def add(
        self, iris: pl.Series, names: pl.Series, class_: int | None, *, is_label: bool, is_new: bool = False
    ) -> None:
        rows = pl.DataFrame({"iri": iris, "text": names}).drop_nulls()
        rows = rows.with_columns(pl.lit(class_, pl.Int64).alias("class"), is_label=is_label, is_new=is_new, key=_NO_KEY)
        self._known = pl.concat([self._known, rows.select(self._known.columns)], rechunk=True)

    def link(
        self, sheet: Sheet, header: str, cells: pl.DataFrame, property_: Property
    ) -> tuple[pl.DataFrame, pl.Series]:
        """The `row` and `iri` of each value, null where a cell says that there is none; and the names that are new."""
        options, range_ = self._options, property_.range
        is_class = property_.iri == RDF.type
        members = self._ontology.class_names() if is_class else self._within(range_, strictly=True)
        pools = [members] if is_class else [members, self._within(range_)]
        found = self._find(sheet, header, cells, *pools)
        if not chosen(options.split, sheet, header):
            found = self._in_parts(sheet, header, found, pools)
        unknown = found.filter(_iri.is_null() & ~_text.str.contains(NO_VALUE))
        if is_class or (range_ and not members["is_new"].all() and not chosen(options.new, sheet, header)):
            # A full IRI may point anywhere, but a prefixed name is as easily misspelt as any.
            prefixed = found.filter(_text.replace(dict(options.cells)).str.contains(r"^[\w-]*:[^/]+$"))
            unknown = pl.concat([unknown, prefixed.drop_nulls("iri").join(pools[-1], "iri", how="anti")])
            kind = "class" if is_class else "known " + self._ontology.listed(range_[0])
            may_add = "" if is_class else f", or let the column add individuals with {option('new', header)}"

            def explain(text: str) -> tuple[str, str]:
                near = did_you_mean(text, members["text"].head(_MOST_COMPARED))
                names = members.filter(~pl.col("is_label"))["text"].unique().sort()
                near = near or (f" Those are {', '.join(names)}." if 0 < len(names) <= _MOST_SHOWN else "")
                cure = f"Correct it, or say what it is with {option('cell', text, 'NAME')}{may_add}"
                return f"{quoted(text)} names no {kind}.{near}", cure

            sheet.refuse("unknown-cell", header, unknown, explain)
        if unknown.is_empty():
            return found, unknown["text"]
        new, names = self._create(unknown["text"], self._ontology.narrowest(range_), header)
        return found.update(new, on="text"), names

    def _in_parts(self, sheet: Sheet, header: str, found: pl.DataFrame, pools: list[pl.DataFrame]) -> pl.DataFrame:
        """Splits the cells that name nothing as a whole. Names hold commas, so those split only among known names."""
        for pattern in SEPARATORS, r"\s*(?:,|&|\band\b)\s*":
            is_list = _iri.is_null() & _text.str.contains(pattern)
            if len(lists := found.filter(is_list).with_row_index("list")):
                parts = self._find(sheet, header, split(lists.drop("iri"), pattern), *pools)
                if pattern != SEPARATORS:
                    parts = parts.filter(_iri.is_not_null().all().over("list"))
                    parts = pl.concat([parts, lists.join(parts, "list", how="anti")])
                found = pl.concat([found.filter(~is_list), parts.drop("list")]).sort("row", maintain_order=True)
        return found

    def _create(self, texts: pl.Series, class_: int | None, header: str) -> tuple[pl.DataFrame, pl.Series]:
        """The spellings of one name make one individual, called by the commonest, or else the plainest."""
        spellings = texts.to_frame().group_by("text", maintain_order=True).len()
        is_odd = (_text == _text.str.to_uppercase()) | _text.str.ends_with(".") | (_text != _text.str.normalize("NFKC"))
        spellings = spellings.sort("len", is_odd, descending=[True, False], maintain_order=True)
        meant = spellings["text"].replace(dict(self._options.cells))
        spellings = spellings.with_columns(key=keys(meant), name=meant).with_columns(pl.first("name").over("key"))
        spellings = spellings.with_columns(iri=self.mint(spellings["name"], class_, header))
        new = spellings.unique("key", keep="first", maintain_order=True)
        self.add(new["iri"], new["name"], class_, is_label=False, is_new=True)
        is_named = class_ is not None and self._ontology.terms.text(class_)[0] == "<"
        kind = self._ontology.terms.text(class_) if class_ is not None and is_named else OWL.NamedIndividual
        for predicate, object_ in (RDF.type, pl.lit(kind)), (RDFS.label, spelled(new["name"])):
            self.created.append(new.select(subject="iri", predicate=pl.lit(predicate), object=object_))
        return spellings.select("text", "iri"), new["name"]

    def _classes(self, class_: int | None) -> Classes:
        return () if class_ is None else (frozenset([class_]),)

    def _within(self, classes: Classes, *, strictly: bool = False) -> pl.DataFrame:
        """The names of those who are of the classes, or who may be."""
        test = self._ontology.is_within if strictly else self._ontology.may_be
        fitting = [each for each in self._known["class"].drop_nulls().unique() if test(each, classes)]
        fits = self._known["class"].is_in(fitting).fill_null(not (strictly and classes))
        if len(bare := (fits & self._known["key"].is_null()).arg_true()):
            found = keys(self._known["text"].gather(bare))
            self._known = self._known.with_columns(self._known["key"].scatter(bare, found))
        return self._known.filter(fits)

    def _find(self, sheet: Sheet, header: str, cells: pl.DataFrame, *pools: pl.DataFrame) -> pl.DataFrame:
        """Adds to each `text` its `iri`, or null. A name wins over a label, and both over another spelling."""
        cells = cells.with_columns(whole_numbers(cells["text"]))
        wanted = cells.select(_text.unique()).with_columns(name=_text.replace(dict(self._options.cells)))
        wanted = wanted.with_columns(iri=self._written_out(wanted["name"]))
        found = [wanted.drop_nulls("iri").select("text", "iri")]
        for pool in pools:
            for names, is_exact in (pool.filter(~pl.col("is_label")), True), (pool, True), (pool, False):
                wanted = wanted.join(found[-1], "text", how="anti")
                if len(wanted) and len(names):
                    left, right = (wanted["name"], "text") if is_exact else (keys(wanted["name"]), "key")
                    pairs = wanted.select("text", key=left).join(names.select("iri", key=right), "key")
                    found.append(pairs.filter(pl.col("key") != "").select("text", "iri").unique())
        matches = pl.concat(found)

        def explain(text: str) -> tuple[str, str]:
            rivals = self._shown(matches.filter(_text == text)["iri"].sort().head(_MOST_SHOWN))
            cure = f"Write one of those in the cell, or give {option('cell', text, rivals[0])}"
            return f"{quoted(text)} could be {' or '.join(rivals)}.", cure

        sheet.refuse("ambiguous-cell", header, cells.join(matches.filter(_text.is_duplicated()), "text"), explain)
        return cells.join(matches, "text", how="left", maintain_order="left")

    def _written_out(self, names: pl.Series) -> pl.Series:
        """The IRI of each name that is a full or prefixed one."""
        if not names.str.contains(":", literal=True).any():
            return names.clear(len(names))
        prefix, local = names.str.extract_groups(rf"^([\w-]*):([^{NOT_IN_IRI}]+)$").struct.unnest()
        expanded = prefix.replace_strict(self._ontology.names.prefixes, default=None, return_dtype=pl.String) + local
        return "<" + names.str.extract(_FULL_IRI).fill_null(expanded) + ">"

    def _shown(self, iris: Iterable[str]) -> list[str]:
        short = Abbreviator(self._ontology.names.prefixes).one
        return [short(iri).removeprefix(f"<{self._base}").strip("<>") for iri in iris]
