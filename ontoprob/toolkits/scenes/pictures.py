"""Entities as boxes, and between two of them a card with their relations."""

from __future__ import annotations

import polars as pl

from ontoprob.errors import Fault
from ontoprob.graph.dataset import Dataset
from ontoprob.results.pictures import svg
from ontoprob.results.pictures.diagram import SOLID, diagram
from ontoprob.results.pictures.page import SAMPLE, page
from ontoprob.results.pictures.picture import Picture
from ontoprob.results.pictures.svg import Colour, Font, Sketch, paragraph, wrapped
from ontoprob.results.wording import counted
from ontoprob.toolkits.scenes.listing import figure

MOST = 60
_NAME, _RELATION = Font(12, is_bold=True), Font(10.5)
_CARD = Colour(svg.PAPER, svg.FAINT)
_WIDEST, _TEXT = 1500, 150


def draw_relations(
    title: str, entity: str, relations: pl.DataFrame, inputs: Dataset, warnings: tuple[Fault, ...]
) -> Picture:
    """`relations` has names and a `count`, and perhaps a `degree`."""
    rows, has_degrees = relations.head(MOST), "degree" in relations
    names = list(dict.fromkeys([entity, *rows["subject"], *rows["object"]]))
    boxes = [_box(paragraph(wrapped(x, _NAME, _TEXT, 2)), svg.ORANGE if x == entity else svg.BLUE, x) for x in names]
    arcs, told = dict[tuple[int, int], str](), []
    for (subject, object_), group in rows.group_by("subject", "object", maintain_order=True):
        figures = [f"{count:,}" for count in group["count"]]
        if has_degrees:
            figures = [f"{figure(degree)} ({count})" for degree, count in zip(group["degree"], figures, strict=True)]
        pairs = list(zip(group["predicate"], figures, strict=True))
        told.append(" ".join(f"{subject} {predicate} {object_}: {number}." for predicate, number in pairs))
        lines = paragraph((f"{_RELATION.cut(predicate, _TEXT)} · {number}", _RELATION) for predicate, number in pairs)
        arcs |= {(names.index(subject), len(boxes)): SOLID, (len(boxes), names.index(object_)): SOLID}
        boxes.append(_box(lines, _CARD, told[-1]))
    notes = ["Arrows lead from the subject, through its predicates, to the object."]
    notes += [f"Only the first {MOST} of {len(relations):,} relations are drawn."] * (len(relations) > MOST)
    meanings = {
        svg.ORANGE: "the entity asked about",
        svg.BLUE: "entity",
        _CARD: "predicate · degree of possibility (count)" if has_degrees else "predicate · count",
    }
    keys = [(Sketch(*SAMPLE, svg.box(0, 0, *SAMPLE, colour, 4)), meaning) for colour, meaning in meanings.items()]
    markup = page(title, notes, " ".join(told), diagram(boxes, arcs, _WIDEST), keys)
    return Picture(markup, f"{counted(len(rows), 'relation')} around {entity}", inputs, warnings)


def _box(text: Sketch, colour: Colour, tooltip: str) -> Sketch:
    width, height = text.width + 16, text.height + 10
    return Sketch(width, height, svg.titled("card", tooltip, svg.box(0, 0, width, height, colour, 4), text.at(8, 5)))
