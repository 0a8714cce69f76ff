"""Reads files of any kind, and counts each image once."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import polars as pl

from ontoprob.errors import Fault, FileError
from ontoprob.formats.tables import grids
from ontoprob.graph.reading import read
from ontoprob.graph.vocabulary import RDF
from ontoprob.results.wording import counted
from ontoprob.toolkits.scenes.annotations import Annotations
from ontoprob.toolkits.scenes.detections import read_detections
from ontoprob.toolkits.scenes.genome import read_json
from ontoprob.toolkits.scenes.identity import COUNT
from ontoprob.toolkits.scenes.tables import read_table
from ontoprob.toolkits.scenes.vocabulary import SC
from ontoprob.toolkits.scenes.world import Counts
from ontoprob.toolkits.scenes.world_rdf import read_world

File = str | os.PathLike[str]


@dataclass(frozen=True)
class Sources:
    """No two of them share an image."""

    paths: tuple[Path, ...]
    graphs: tuple[Counts, ...]
    annotations: tuple[Annotations, ...]
    warnings: tuple[Fault, ...]

    @cached_property
    def counts(self) -> Counts:
        parts = [*self.graphs, *(Counts.of(each.images, each.relations) for each in self.annotations)]
        counts = parts[0] if len(parts) == 1 else Counts.sum(parts)
        if counts.stated.is_empty():
            cure = "Give scene graphs, a table of triples, or the graph that `ontoprob scenes build` wrote."
            raise FileError(Fault("no-scenes", "The files hold no relation between objects.", cure))
        return counts


def read_sources(
    files: Sequence[File], *, built: Sequence[Sources] = (), with_boxes: bool = False, encoding: str | None = None
) -> Sources:
    if not (files or built):
        raise FileError(Fault("no-scenes", "No file was given.", "Name a file of scene graphs."))
    paths = tuple(map(Path, files))
    found = [(path, read_file(path, with_boxes=with_boxes, encoding=encoding)) for path in paths]
    found += [(each.paths[0], each.counts) for each in built]
    paths += tuple(path for each in built for path in each.paths)
    graphs, warnings = _apart([(path, each) for path, each in found if isinstance(each, Counts)])
    accounts = [each for _, each in found if isinstance(each, Annotations)]
    annotations = _fullest(accounts, _ids(graphs))
    for whole, kept in zip(accounts, annotations, strict=True):
        warnings += [*whole.warnings, *_skipped(whole.images.filter(~_among(whole.images, kept.images)), whole.file)]
    return Sources(paths, tuple(graphs), tuple(annotations), tuple(warnings))


def _apart(found: list[tuple[Path, Counts]]) -> tuple[list[Counts], list[Fault]]:
    """A built graph cannot give up single images, so it is taken whole or not at all."""
    graphs, warnings = list[Counts](), list[Fault]()
    for path, graph in sorted(found, key=lambda pair: -len(pair[1].images)):
        repeated = graph.images.filter(_among(graph.images, _ids(graphs)))
        if 0 < len(repeated) < len(graph.images):
            message = f"It shares {counted(len(repeated), 'image')} with another graph, which would count twice."
            cure = "Give one of the two graphs, and the scene graphs from which the other was built."
            raise FileError(Fault("graphs-overlap", message, cure, file=str(path)))
        graphs += [graph] * repeated.is_empty()
        warnings += _skipped(repeated, str(path))
    return graphs, warnings


def _fullest(accounts: list[Annotations], seen: pl.Series) -> list[Annotations]:
    """Each image that is new stays in the file that gives it the most relations."""
    if not accounts or (len(accounts) == 1 and seen.is_empty()):
        return accounts
    sizes = [
        each.images.to_frame().join(each.relations.group_by("image").agg(COUNT), on="image", how="left")
        for each in accounts
    ]
    ranked = pl.concat(each.with_columns(file=pl.lit(place)) for place, each in enumerate(sizes))
    ranked = ranked.sort("count", "file", descending=[True, False], nulls_last=True).unique("image", keep="first")
    kept = ranked.filter(~_among(ranked["image"], seen)).partition_by("file", as_dict=True)
    images = [kept.get((place,), ranked.clear())["image"] for place in range(len(accounts))]
    return [
        replace(each, images=own, relations=each.relations.filter(_among(each.relations["image"], own)))
        for each, own in zip(accounts, images, strict=True)
    ]


def _ids(graphs: list[Counts]) -> pl.Series:
    return pl.concat([pl.Series("image", [], pl.String), *(each.images for each in graphs)])


def _among(ids: pl.Series, others: pl.Series) -> pl.Series:
    return ids.is_in(others.implode())


def _skipped(images: pl.Series, file: str) -> list[Fault]:
    if images.is_empty():
        return []
    message = f"Skipped, since another file has the same id: {counted(len(images), 'image')}, such as {images[0]}."
    return [Fault("image-repeated", message, "If they are other images, give them ids of their own.", file=file)]


def read_file(path: Path, *, with_boxes: bool = False, encoding: str | None = None) -> Annotations | Counts:
    name = path.name.lower().removesuffix(".gz")
    if name.endswith(".json"):
        return read_json(path, with_boxes=with_boxes)
    if name.endswith(grids.EXTENSIONS):
        return read_table(path, encoding)
    if name.endswith((".png", ".jpg", ".jpeg", ".gif", ".webp", ".tif", ".tiff", ".bmp")):
        cure = "Run `ontoprob scenes detect` on it, and give the result here."
        raise FileError(Fault("no-scenes", "It is an image, and not a scene graph.", cure, file=str(path)))
    graph = read(path).graph
    if len(graph.subjects(RDF.type, SC.Relation)):
        return read_world(graph, str(path))
    if not len(graph.subjects(RDF.type, SC.Image)):
        cure = "Give RDF that `ontoprob scenes build` or `detect` wrote."
        raise FileError(Fault("no-scenes", "It has no sc:Relation and no sc:Image.", cure, file=str(path)))
    return read_detections(graph, str(path))
