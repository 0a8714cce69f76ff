"""What was found in images: as rows, as a scene graph in JSON, and as RDF that is soft evidence."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

import polars as pl

from ontoprob.errors import Fault
from ontoprob.graph.graph import Graph
from ontoprob.graph.vocabulary import OP, RDF, RDFS
from ontoprob.results.wording import counted
from ontoprob.toolkits.scenes.annotations import BOXES, Annotations
from ontoprob.toolkits.scenes.listing import RdfListing
from ontoprob.toolkits.scenes.vocabulary import SC, TRIPLE, Values, blanks, iris, literals, records
from ontoprob.toolkits.scenes.world_rdf import fields, image_ids

_SIDES = {"x": SC.x, "y": SC.y, "w": SC.width, "h": SC.height}


def ends(objects: pl.DataFrame, pairs: pl.DataFrame) -> pl.DataFrame:
    """Adds to each `subject_id` and `object_id` the names and boxes of those objects."""
    for role in ("subject", "object"):
        found = objects[pairs[f"{role}_id"]]
        pairs = pairs.with_columns(found["label"].alias(role), *(found[x].alias(f"{role}_{x}") for x in _SIDES))
    return pairs


class Detections(RdfListing):
    """A row for each object, with only a subject, and one for each relation."""

    def __init__(
        self,
        images: dict[str, str],
        objects: pl.DataFrame,
        relations: pl.DataFrame,
        paths: Sequence[Path],
        warnings: Sequence[Fault],
    ) -> None:
        self.images = images
        """The name of each file, by its id."""
        self.objects = objects
        """`object_id`, which is the number of the row, `image_id`, `label`, `confidence`, `x`, `y`, `w` and `h`."""
        self.relations = relations
        """`image_id`, `subject_id`, `predicate`, `object_id` and `confidence`."""
        alone = objects.rename({"label": "subject", **{side: f"subject_{side}" for side in _SIDES}})
        rows = pl.concat([alone, ends(objects, relations)], how="diagonal")
        rows = rows.sort(pl.col("image_id").cast(pl.Enum(list(images))), maintain_order=True)
        rows = rows.select(pl.col("image_id").replace(images).alias("image"), *TRIPLE, "confidence", *BOXES, "image_id")
        found = f"{counted(len(objects), 'object')} and {counted(len(relations), 'relation')}"
        super().__init__(rows, f"{found} in {counted(len(images), 'image')}", paths, warnings)

    def _write(self, out: BinaryIO, format: str) -> None:
        """JSON has the layout of Visual Genome's `scene_graphs.json`."""
        if format != "json":
            super()._write(out, format)
            return
        scenes = {key: {"objects": list[object](), "relationships": list[object]()} for key in self.images}
        for part, rows in (("objects", self.objects.rename({"label": "name"})), ("relationships", self.relations)):
            for row in rows.iter_rows(named=True):
                scenes[row.pop("image_id")][part].append(row)
        listed = [{"image_id": key, "image": self.images[key], **scene} for key, scene in scenes.items()]
        out.write(json.dumps(listed).encode() + b"\n")

    def triples(self) -> pl.DataFrame:
        objects, relations, nodes = self.objects, self.relations, blanks("o", len(self.objects))
        shown = objects.group_by("image_id", "label", maintain_order=True).agg(pl.col("confidence").max())
        claims: Values = {
            RDF.type: RDF.Statement,
            RDF.subject: _images(shown),
            RDF.predicate: RDF.type,
            RDF.object: iris("shows/" + shown["label"].str.replace_all(" ", "_")),
            OP.confidence: literals(shown["confidence"]),
        }
        found: Values = {RDF.type: SC.Detection, SC.image: _images(objects), RDFS.label: literals(objects["label"])}
        found |= {term: literals(objects[name]) for name, term in {"confidence": SC.score, **_SIDES}.items()}
        linked = ends(objects, relations)
        links: Values = {
            RDF.type: SC.Link,
            SC.image: _images(relations),
            **{SC[role]: nodes.gather(relations[f"{role}_id"]) for role in ("subject", "object")},
            **{SC[f"{role}Name"]: literals(linked[role]) for role in TRIPLE},
            SC.score: literals(relations["confidence"]),
        }
        images = pl.DataFrame({"image_id": list(self.images), "name": list(self.images.values())})
        parts = [
            records(_images(images), {RDF.type: SC.Image, RDFS.label: literals(images["name"])}),
            records(blanks("s", len(shown)), claims),
            records(nodes, found),
            records(blanks("l", len(relations)), links),
        ]
        return pl.concat(parts)

    def _shown(self, rows: pl.DataFrame) -> pl.DataFrame:
        box = pl.format("{}×{} at {},{}", *(pl.col(f"subject_{side}") for side in "whxy"))
        return rows.select("image", *TRIPLE, "confidence", box=pl.when(pl.col("object").is_null()).then(box))


def _images(rows: pl.DataFrame) -> pl.Series:
    return iris("image/" + rows["image_id"])


def read_detections(graph: Graph, file: str) -> Annotations:
    rows = fields(graph, "Link", ("image", *(f"{role}Name" for role in TRIPLE)), file)
    rows = rows.rename(lambda name: name.removesuffix("Name")).with_columns(image=image_ids(rows["image"]))
    return Annotations.of(file, image_ids(graph.terms.lexicals(graph.subjects(RDF.type, SC.Image))), rows)
