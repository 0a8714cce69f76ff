"""Groups of visitors, their descriptions, and their form as OWL classes."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import polars as pl

from ontoprob.arrays import Ints, ints
from ontoprob.errors import Fault, QueryError, require_option
from ontoprob.graph import spelling
from ontoprob.graph.changing import Spelled
from ontoprob.graph.dataset import Dataset
from ontoprob.graph.inputs import with_files
from ontoprob.graph.vocabulary import OWL, RDF, RDFS
from ontoprob.results.pictures.picture import Picture
from ontoprob.results.wording import counted
from ontoprob.toolkits.visitors import som_picture
from ontoprob.toolkits.visitors.attributes import read_attributes
from ontoprob.toolkits.visitors.cobweb import grow
from ontoprob.toolkits.visitors.group_features import Features, visitor_table
from ontoprob.toolkits.visitors.profile_listing import Profile, aligned, number
from ontoprob.toolkits.visitors.vocabulary import BASE, VIS, minted

if TYPE_CHECKING:
    from ontoprob.toolkits.visitors.museum import Museum

_PHRASES = 4
_SMALLEST = 0.02
"""Below the top split, groups with less than this share stay in their parent."""
_COLUMNS: dict[str, pl.DataType | type[pl.DataType]] = {
    "group": pl.String,
    "parent": pl.String,
    "size": pl.Int64,
    "share": pl.Float64,
    "description": pl.List(pl.String),
}


def groups(
    *sources: Any,
    table: bool = False,
    ignore: Sequence[str] | str = (),
    depth: int = 2,
    members: bool = False,
    seed: int = 0,
    columns: Mapping[str, str] | None = None,
    baskets: bool = False,
    dates: Literal["dmy", "mdy"] | None = None,
    decimal: Literal["point", "comma"] | None = None,
    encoding: str | None = None,
    fetch: bool = False,
) -> Groups:
    """Groups the rows of one table of attributes (a file or a data frame), or else the visitors of a log.

    `table` says that a file is such a table, whatever it looks like. The other options are those of `visitors` and
    `Museum.groups`. Raises `FileError`, `QueryError` or `LimitError`.
    """
    require_option(len(sources) == 1 or not table, "number of tables", len(sources), "one table")
    rows, inputs, source = None, with_files([]), sources[0] if len(sources) == 1 else None
    if hasattr(source, "columns"):
        rows = _as_frame(source)
    elif isinstance(source, str | os.PathLike) and (table or not (columns or baskets)):
        rows = read_attributes(path := Path(source), encoding, is_certain=table)
        inputs = with_files([path])
    if rows is not None:
        return Groups(rows, None, inputs, (), ignore=ignore, depth=depth, members=members, seed=seed)
    from ontoprob.toolkits.visitors.museum import visitors

    museum = visitors(
        *sources, columns=columns, baskets=baskets, dates=dates, decimal=decimal, encoding=encoding, fetch=fetch
    )
    return group_visitors(museum, ignore=ignore, depth=depth, members=members, seed=seed)


def group_visitors(museum: Museum, *, ignore: Sequence[str] | str, depth: int, members: bool, seed: int) -> Groups:
    museum.require_visits()
    table, names = visitor_table(museum), museum.log.visitor_names
    return Groups(table, names, museum.inputs, museum.warnings, ignore=ignore, depth=depth, members=members, seed=seed)


def _as_frame(table: Any) -> pl.DataFrame:
    """pandas' frames too, without needing PyArrow."""
    if isinstance(table, pl.DataFrame):
        return table
    texts = {str(name): [None if cell is None else str(cell) for cell in table[name]] for name in table.columns}
    return pl.DataFrame(texts, dict.fromkeys(texts, pl.String)).select(pl.all().replace("<NA>", None))


class Groups(Profile):
    """A row for each group, under its parent. As RDF they are a hierarchy of OWL classes."""

    def __init__(
        self,
        table: pl.DataFrame,
        names: pl.Series | None,
        inputs: Dataset,
        warnings: Sequence[Fault],
        *,
        ignore: Sequence[str] | str,
        depth: int,
        members: bool,
        seed: int,
    ) -> None:
        require_option(depth > 0, "depth", depth, "1 or more")
        require_option(seed >= 0, "seed", seed, "0 or more")
        self._features = Features.of(table, [ignore] if isinstance(ignore, str) else ignore)
        if not self._features.cuts or not len(table):
            cure = "Give a log in which visitors differ, or a table with columns whose values recur."
            raise QueryError(Fault("nothing-to-group", "There is nothing to tell groups apart by.", cure))
        self._noun, self._depth, self._shows_members = "row" if names is None else "visitor", depth, members
        self._codes, self._names = self._features.encode(table), self._names_in(table) if names is None else names
        self._tree = grow(self._codes, seed)
        super().__init__(pl.DataFrame(), "", inputs, warnings)
        self._describe()

    def add(self, table: Any) -> None:
        """Takes in further rows with the same columns, one at a time, and revises the groups without starting over."""
        table = _as_frame(table)
        if self._features.cuts.keys().isdisjoint(table.columns):
            cure = f"Give it some of {', '.join(self._features.cuts)}."
            raise QueryError(Fault("nothing-to-group", "The table has none of the columns of these groups.", cure))
        codes = self._features.encode(table)
        self._tree.add(codes)
        self._codes, self._names = np.vstack([self._codes, codes]), pl.concat([self._names, self._names_in(table)])
        self._describe()

    def members(self, depth: int | None = None) -> pl.DataFrame:
        """Each `member` in the input's order, with its lowest `group` down to this depth. This names visitors."""
        rows = pl.int_range(1, len(self._names) + 1, eager=True).cast(pl.String)
        found = pl.Series([None, *self._rows["group"]], dtype=pl.String).gather(self._places(depth or self._depth))
        return pl.DataFrame({"member": self._names.fill_null(rows), "group": found})

    def map(self) -> Picture:
        """A self-organising map, coloured by the top groups."""
        tops = self._rows.with_row_index("place", 1).filter(pl.col("parent").is_null())
        legend = [
            f"{name} ({size:,}): {', '.join(phrases)}"
            for name, size, phrases in tops["group", "size", "description"].rows()
        ]
        places = np.searchsorted(ints(tops["place"]), self._places(1))
        svg = som_picture.draw(self._codes, self._features, places, legend, self._noun)
        return Picture(svg, f"a map of {counted(len(self._codes), self._noun)}", self._dataset)

    def _names_in(self, table: pl.DataFrame) -> pl.Series:
        name = next((name for name in self._features.identifiers if name in table), None)
        return table[name].cast(pl.String) if name else pl.repeat(None, len(table), dtype=pl.String, eager=True)

    def _places(self, depth: int) -> Ints:
        """Of each instance's group among the rows, from 1. 0 is for the root."""
        shown = [0, *(place for place, name in enumerate(self._rows["group"], 1) if name.count("_") < depth)]
        return ints(shown)[self._tree.nearest([self._nodes[place] for place in shown])]

    def _describe(self) -> None:
        tree, rows, total = self._tree, [], len(self._codes)
        self._nodes, pending = [], [(tree.root, "", tree.root, 0)]
        while pending:
            node, name, parent, depth = pending.pop()
            self._nodes.append(node)
            if name:
                size = tree.size(node)
                rows.append((name, name.rpartition("_")[0] or None, size, size / total, self._phrases(node, parent)))
            least = max(2, _SMALLEST * total) if depth else 1
            children = [each for each in tree.children(node) if tree.size(each) >= least and depth < self._depth]
            children = [each for each in children if not depth or self._phrases(each, node)]
            named = [(each, f"{name}_{n}" if name else f"G{n}", node, depth + 1) for n, each in enumerate(children, 1)]
            pending += reversed(named)
        self._rows = pl.DataFrame(rows, _COLUMNS, orient="row")
        if self._shows_members:
            members = self.members().group_by("group").agg(members="member")
            self._rows = self._rows.join(members, "group", "left", maintain_order="left")
        self.title = f"{counted(len(rows), 'group')} of {counted(total, self._noun)}"
        self.title += f", by {counted(len(self._features.cuts), 'attribute')}"
        if self._features.identifiers:
            self.title += f" (without {', '.join(self._features.identifiers)}, which may tell who is who)"

    def _phrases(self, node: int, parent: int) -> list[str]:
        """The values that most set a group apart from its parent. What holds is told before what does not."""
        counts, theirs, features = self._tree.counts(node), self._tree.counts(parent), self._features
        shares = counts / self._tree.size(node)
        gains = shares * (shares - theirs / self._tree.size(parent)) * np.where(features.is_denial, 0.4, 1)
        gains[theirs < 2] = 0  # A value that only one visitor has would point to them.
        best = np.argsort(-gains.round(12), kind="stable")[:_PHRASES]
        return [f"{features.phrases[v]} ({shares[v]:.0%})" for v in best if gains[v] > max(1e-9, gains[best[0]] / 5)]

    def _cells(self, rows: pl.DataFrame) -> dict[str, list[str]]:
        cells = {"group": ["  " * name.count("_") + name for name in rows["group"]]}
        cells |= aligned("   size", rows["size"], ",") | {"description": rows["description"].list.join(", ").to_list()}
        return cells | (
            {"members": rows["members"].list.join(", ").fill_null("").to_list()} if "members" in rows else {}
        )

    def _triples(self) -> Iterator[Spelled]:
        top = VIS.Visitor if self._noun == "visitor" else minted("group", "All")
        yield from ((f"<{BASE}group>", RDF.type, OWL.Ontology), (top, RDF.type, OWL.Class))
        yield VIS.size, RDF.type, OWL.AnnotationProperty
        for row in self._rows.iter_rows(named=True):
            group, phrases = minted("group", row["group"]), row["description"]
            yield group, RDF.type, OWL.Class
            yield group, RDFS.subClassOf, minted("group", row["parent"]) if row["parent"] else top
            label = ", ".join(phrase.rpartition(" (")[0] for phrase in phrases[:2])
            yield group, RDFS.label, spelling.literal(f"{row['group']} {label}".strip())
            yield group, RDFS.comment, spelling.literal(", ".join(phrases))
            yield group, VIS.size, number(row["size"])
            for name in row.get("members") or ():
                is_iri = name.startswith(("http://", "https://", "urn:"))
                yield spelling.iri(name) if is_iri else minted("member", name), RDF.type, group
