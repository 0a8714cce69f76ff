"""`detect`: images to objects, and objects to relations."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import polars as pl

from ontoprob.errors import Fault, FileError, require_option
from ontoprob.toolkits.scenes.annotations import tidied
from ontoprob.toolkits.scenes.detections import Detections, ends
from ontoprob.toolkits.scenes.detector import Detector, Found, open_image, pretrained
from ontoprob.toolkits.scenes.merged import World, gather
from ontoprob.toolkits.scenes.predictor import Predictor, overlap
from ontoprob.toolkits.scenes.sources import File

DEFAULT_MODEL = "facebook/detr-resnet-50"
REACH = 0.1
"""Two objects are related if their boxes meet when each grows by this share of its size on every side."""
_OBJECTS = {"image_id": pl.String, "label": pl.String, **dict.fromkeys(Found._fields[1:], pl.Float64)}
_RELATIONS = pl.Schema(
    {
        "image_id": pl.String,
        "subject_id": pl.UInt32,
        "predicate": pl.String,
        "object_id": pl.UInt32,
        "confidence": pl.Float64,
    }
)


def detect(
    *images: File,
    train: File | World | Iterable[File | World] = (),
    model: str | os.PathLike[str] | Detector = DEFAULT_MODEL,
    download: bool = False,
    threshold: float = 0.7,
    encoding: str | None = None,
    progress: Callable[[str], object] = lambda _: None,
) -> Detections:
    """Finds the objects of at least this confidence and, with scene graphs to `train` on, their relations.

    The model is a folder, a name on Hugging Face, or a function from a Pillow image to a list of `Found`. Nothing is
    fetched without `download`.
    """
    require_option(0 <= threshold <= 1, "threshold", threshold, "a number from 0 to 1")
    if not (paths := list(map(Path, images))):
        raise FileError(Fault("bad-image", "No image was given.", "Name one or more."))
    # A bad file should not cost the wait for the model, or for the images before it.
    unique: dict[str, Path] = {}
    for path in paths:
        unique.setdefault(open_image(path)[0], path)
    examples = (train,) if isinstance(train, str | os.PathLike | World) else tuple(train)
    sources = gather(examples, encoding, with_boxes=True) if examples else None
    progress("Learning relations")
    predictor = Predictor.learn(sources) if sources else None
    progress("Loading the detector")
    detector = model if callable(model) else pretrained(os.fspath(model), download=download)
    rows = []
    for place, (key, path) in enumerate(unique.items(), 1):
        progress(f"Image {place:,} of {len(unique):,}")
        found = sorted((Found(*each) for each in detector(open_image(path)[1])), key=lambda each: -each.confidence)
        rows += [(key, *each) for each in found if each.confidence >= threshold]
    objects = pl.DataFrame(rows, _OBJECTS, orient="row").with_row_index("object_id")
    # A confidence of 1 would be a finding, which nothing could outweigh.
    confidence = pl.col("confidence").round(4).clip(0.0001, 0.9999)
    objects = objects.with_columns(tidied(objects["label"]), confidence, pl.col(*"xywh").round().cast(pl.Int64))
    relations = _relations(objects, predictor) if predictor else _RELATIONS.to_frame()
    names = {key: path.name for key, path in unique.items()}
    if sources is None:
        return Detections(names, objects, relations, paths, ())
    return Detections(names, objects, relations, [*paths, *sources.paths], sources.warnings)


def _relations(objects: pl.DataFrame, predictor: Predictor) -> pl.DataFrame:
    """One for each two objects that are near: the likeliest predicate, in the likelier direction."""
    ids = objects.select("image_id", "object_id")
    pairs = ids.rename({"object_id": "subject_id"}).join(ids, on="image_id", maintain_order="left_right")
    is_near = pl.all_horizontal(overlap(axis, REACH) >= 0 for axis in "xy")
    pairs = ends(objects, pairs.filter(pl.col("subject_id") != pl.col("object_id"))).filter(is_near)
    if pairs.is_empty():
        return _RELATIONS.to_frame()
    predicted, certainty = predictor.predict(pairs), objects["confidence"].to_numpy()
    both = np.prod([certainty[pairs[f"{role}_id"].to_numpy()] for role in ("subject", "object")], axis=0)
    confidence = predicted["probability"] * predictor.forwards(pairs) * both
    pairs = pairs.with_columns(predicted["predicate"], confidence=confidence.round(4))
    pair = pl.min_horizontal("subject_id", "object_id"), pl.max_horizontal("subject_id", "object_id").alias("other")
    best = pairs.sort("confidence", descending=True, maintain_order=True).filter(pl.struct(pair).is_first_distinct())
    return best.select(_RELATIONS.names())
