"""The JSON of Visual Genome (`relationships.json`, `scene_graphs.json`, or one image of those) and of GQA."""

from __future__ import annotations

import re
from functools import partial
from hashlib import sha256
from operator import attrgetter
from pathlib import Path

import msgspec
import polars as pl

from ontoprob.errors import Fault, FileError, LimitError
from ontoprob.graph.syntaxes import decoded, read_bytes
from ontoprob.toolkits.scenes.annotations import Annotations

MAX_BYTES = 2 << 30
_CURE = "Give Visual Genome's relationships.json or scene_graphs.json, GQA's scene graphs, or a built graph as RDF."

# Millions of these are made. With tuples for lists and `gc=False`, the collector never walks them.


class _Link(msgspec.Struct, gc=False):
    name: str
    object: str | int


class _Object(msgspec.Struct, gc=False):
    object_id: str | int | None = None
    name: str | None = None
    names: tuple[str, ...] = ()
    synsets: tuple[str, ...] = ()
    x: float | None = None
    y: float | None = None
    w: float | None = None
    h: float | None = None
    relations: tuple[_Link, ...] = ()


_UNKNOWN = _Object()


class _Relationship(msgspec.Struct, gc=False):
    predicate: str | None
    synsets: tuple[str, ...] = ()
    subject: _Object | None = None
    object: _Object | None = None
    subject_id: str | int | None = None
    object_id: str | int | None = None


class _Image(msgspec.Struct, gc=False):
    relationships: tuple[_Relationship, ...]
    objects: tuple[_Object, ...] = ()
    image_id: str | int | None = None
    id: str | int | None = None

    def key(self) -> str:
        """An image without an id is known by its content."""
        given = self.id if self.image_id is None else self.image_id
        return sha256(msgspec.json.encode(self)).hexdigest()[:16] if given is None else str(given)

    def resolved(self) -> tuple[_Relationship, ...]:
        if self.objects:
            by_id = {str(each.object_id): each for each in self.objects}
            for each in self.relationships:
                each.subject = each.subject or by_id.get(str(each.subject_id))
                each.object = each.object or by_id.get(str(each.object_id))
        return self.relationships


class _GqaImage(msgspec.Struct, gc=False):
    objects: dict[str, _Object]

    def resolved(self) -> tuple[_Relationship, ...]:
        return tuple(
            _Relationship(link.name, (), subject, self.objects.get(str(link.object)))
            for subject in self.objects.values()
            for link in subject.relations
        )


def read_json(path: Path, *, with_boxes: bool) -> Annotations:
    images = _images(path)
    relationships = [each for image in images.values() for each in image]
    ids = pl.Series(list(images), dtype=pl.String)
    sizes = pl.Series(list(map(len, images.values())), dtype=pl.Int64)
    columns = {
        "image": ids.gather(sizes.cum_sum().search_sorted(pl.int_range(len(relationships), eager=True), "right")),
        "predicate": _texts([each.predicate for each in relationships]),
        "predicate_synset": _texts([each.synsets[0] if each.synsets else None for each in relationships]),
    }
    for role in ("subject", "object"):
        ends = [end or _UNKNOWN for end in map(attrgetter(role), relationships)]
        columns[role] = _texts([end.name or (end.names[0] if end.names else None) for end in ends])
        # A name of several words has a synset for each, and in English the last is the head: "tree trunk".
        columns[f"{role}_synset"] = _texts([end.synsets[-1] if end.synsets else None for end in ends])
        for side in "xywh" if with_boxes else "":
            columns[f"{role}_{side}"] = pl.Series(list(map(attrgetter(side), ends)), dtype=pl.Float32)
    return Annotations.of(str(path), ids, pl.DataFrame(columns))


def _texts(values: list[str | None]) -> pl.Series:
    return pl.Series(values, dtype=pl.String)


def _images(path: Path) -> dict[str, tuple[_Relationship, ...]]:
    name = str(path)
    data = read_bytes(path.expanduser(), name, MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise LimitError(Fault("file-too-large", "It holds more than 2 GB.", "Split it.", file=name))
    text = decoded(data, name)
    del data
    decode = partial(msgspec.json.decode, strict=False)  # Exports write 12 as "12" or 12.0.
    try:
        if re.match(r"\s*\[", text):
            listed = decode(text, type=list[_Image])
        elif '"relationships"' in text:
            listed = [decode(text, type=_Image)]
        else:
            return {key: each.resolved() for key, each in decode(text, type=dict[str, _GqaImage]).items()}
    except (msgspec.DecodeError, RecursionError) as error:
        raise FileError(Fault("bad-scenes", f"It is no file of scene graphs: {error}.", _CURE, file=name)) from None
    images: dict[str, tuple[_Relationship, ...]] = {}
    for image in listed:
        images.setdefault(image.key(), image.resolved())
    return images
