"""`build` and `related`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import polars as pl

from ontoprob.errors import require_option
from ontoprob.results.wording import counted
from ontoprob.toolkits.scenes.listing import Listing, RdfListing
from ontoprob.toolkits.scenes.pictures import draw_relations
from ontoprob.toolkits.scenes.sources import File, Sources, read_sources
from ontoprob.toolkits.scenes.world_rdf import world_triples

if TYPE_CHECKING:
    from ontoprob.results.pictures.picture import Picture


class World(RdfListing):
    """The world-perceiving graph. Its rows are the relations, the commonest first."""

    def __init__(self, sources: Sources) -> None:
        self.sources, self.counts = sources, (counts := sources.counts)
        tables = counts.images.str.contains("^table-[0-9a-f]{16}$").sum()
        origins = {"image": len(counts.images) - int(tables), "table": int(tables)}
        title = (
            f"{counted(len(counts.relations), 'relation')} among {counted(len(counts.entities), 'thing')}, from "
            + " and ".join(counted(number, noun) for noun, number in origins.items() if number)
        ).removesuffix(", from ")
        super().__init__(counts.named(counts.relations), title, sources.paths, sources.warnings)

    def triples(self) -> pl.DataFrame:
        return world_triples(self.counts)

    def _shown(self, rows: pl.DataFrame) -> pl.DataFrame:
        return rows.drop("subject_synset", "object_synset")


class Related(Listing):
    def __init__(self, rows: pl.DataFrame, entity: str, total: int, sources: Sources) -> None:
        title = f"{entity}: the {len(rows):,} strongest of " if len(rows) < total else f"{entity}: "
        super().__init__(rows, title + counted(total, "relation"), sources.paths, sources.warnings)
        self.entity = entity

    def draw(self) -> Picture:
        return draw_relations(self.title, self.entity, self._rows, self._dataset, self.warnings)

    def _shown(self, rows: pl.DataFrame) -> pl.DataFrame:
        return rows.drop("subject_synset", "object_synset")


def gather(files: tuple[File | World, ...], encoding: str | None, *, with_boxes: bool = False) -> Sources:
    worlds = [each.sources for each in files if isinstance(each, World)]
    paths = [each for each in files if not isinstance(each, World)]
    return read_sources(paths, built=worlds, with_boxes=with_boxes, encoding=encoding)


def build(*files: File | World, encoding: str | None = None) -> World:
    """Merges scene graphs, tables of triples, detections and graphs that were built before. An image counts once."""
    return World(gather(files, encoding))


def related(*files: File | World, entity: str, top: int = 20, encoding: str | None = None) -> Related:
    """The `top` commonest relations that have the entity, given by a name or a synset, at either end."""
    require_option(top > 0, "top", top, "1 or more")
    counts = (sources := gather(files, encoding)).counts
    key, label = counts.entity(entity)
    rows = counts.relations.filter((pl.col("subject") == key) | (pl.col("object") == key))
    return Related(counts.named(rows.head(min(top, len(rows)))), label, len(rows), sources)
