"""Predicts the relation of two objects from their labels and their boxes."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from ontoprob.arrays import Floats
from ontoprob.toolkits.scenes.annotations import BOXES
from ontoprob.toolkits.scenes.identity import COUNT, phrases
from ontoprob.toolkits.scenes.softmax import Softmax
from ontoprob.toolkits.scenes.sources import Sources
from ontoprob.toolkits.scenes.vocabulary import TRIPLE
from ontoprob.words import stemmer

MAX_PREDICATES = 200
"""The commonest are predicted."""
# Detectors say "person" where annotators say who.
_PEOPLE = r"^(person|people|man|men|woman|women|boy|girl|child|children|kid|guy|lady|player)$"
_SWAPPED = {
    f"{role}{part}": f"{other}{part}"
    for role, other in (("subject", "object"), ("object", "subject"))
    for part in ("", "_x", "_y", "_w", "_h")
}


@dataclass(frozen=True)
class Predictor:
    predicates: pl.Series
    examples: pl.DataFrame
    model: Softmax

    @staticmethod
    def learn(sources: Sources) -> Predictor:
        """A built graph has labels and counts, but no boxes."""
        counts = sources.counts
        known = counts.spellings(counts.predicates).join(counts.predicates, on="key")
        merged = phrases(pl.col("predicate")).replace(known["text"], known["label"])
        parts = [each.relations.with_columns(merged) for each in sources.annotations]
        unqualified = pl.col(TRIPLE).str.replace(r" \([^()]*\)$", "")
        parts += (each.named(each.relations).with_columns(unqualified) for each in sources.graphs)
        return Predictor.fit(pl.concat(parts, how="diagonal"))

    @staticmethod
    def fit(relations: pl.DataFrame) -> Predictor:
        """From the names and the `count` of each relation, and any boxes."""
        ranked = relations.group_by("predicate").agg(COUNT).sort("count", "predicate", descending=[True, False])
        predicates = ranked["predicate"].head(MAX_PREDICATES)
        examples = _with_boxes(relations).filter(pl.col("predicate").is_in(predicates.implode()))
        classes = examples["predicate"].cast(pl.Enum(predicates)).to_physical().to_numpy().astype(np.int64)
        return Predictor(predicates, examples, Softmax.fit(_features(examples), classes, examples["count"].to_numpy()))

    def predict(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """The likeliest `predicate` from each subject to its object, and its `probability` if they are related."""
        chances = self.model.probabilities(_features(_with_boxes(pairs)))
        return pl.DataFrame({"predicate": self.predicates[chances.argmax(axis=1)], "probability": chances.max(axis=1)})

    def forwards(self, pairs: pl.DataFrame) -> Floats:
        """The probability that a relation of the two runs from this subject to this object, and not back."""
        return self._directions.probabilities(_features(_with_boxes(pairs)))[:, 0]

    @cached_property
    def _directions(self) -> Softmax:
        both = pl.concat([self.examples, self.examples.rename(_SWAPPED)], how="diagonal")
        return Softmax.fit(_features(both), np.repeat([0, 1], len(self.examples)), both["count"].to_numpy())


def _with_boxes(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.with_columns((pl.col(x) if x in rows else pl.lit(None)).cast(pl.Float64).alias(x) for x in BOXES)


def overlap(axis: str, margin: float = 0) -> pl.Expr:
    """How much of the x or y axis two boxes share, if each grows by a share of its size. A gap is negative."""
    boxes = [(pl.col(f"{end}_{axis}"), pl.col(f"{end}_{'w' if axis == 'x' else 'h'}")) for end in ("subject", "object")]
    stop = pl.min_horizontal(start + size * (1 + margin) for start, size in boxes)
    return stop - pl.max_horizontal(start - size * margin for start, size in boxes)


def _features(rows: pl.DataFrame) -> pl.DataFrame:
    """A text for each feature of each row. Those of geometry are null without boxes."""
    names = pl.concat([rows["subject"], rows["object"]]).unique()
    heads = names.str.extract(r"(\S*)$")
    stems = pl.Series(map(stemmer("en"), heads), dtype=pl.String)
    kinds = stems.set(heads.str.contains(_PEOPLE), "person")
    for end in ("subject", "object"):
        rows = rows.with_columns(
            pl.col(end).replace(names, values).alias(f"{end}_{name}")
            for name, values in (("stem", stems), ("kind", kinds))
        )
    ends = [pl.col(f"{end}{part}") for end in ("subject", "object") for part in ("", "_stem", "_kind")]
    pairs = [pl.col(f"subject_{part}") + "|" + pl.col(f"object_{part}") for part in ("stem", "kind")]
    endings = [pl.col(end).str.tail(3) for end in ("subject", "object")]
    features = [pl.col("subject").str.head(0), *ends, *pairs, *endings, *_geometry()]
    return rows.select((f"{place} " + each).alias(str(place)) for place, each in enumerate(features))


def _geometry() -> list[pl.Expr]:
    """In coarse steps, and without regard to the image's scale."""
    sx, sy, sw, sh, ox, oy, ow, oh = map(pl.col, BOXES)
    is_usable = pl.all_horizontal(pl.col(BOXES).is_finite().fill_null(False)) & (pl.min_horizontal(sw, sh, ow, oh) > 0)

    def steps(value: pl.Expr, most: int) -> pl.Expr:
        return pl.when(is_usable).then(value.round().clip(-most, most)).cast(pl.Int64, strict=False).cast(pl.String)

    shared = overlap("x").clip(0) * overlap("y").clip(0)
    inside, around = steps(3 * shared / (sw * sh), 3), steps(3 * shared / (ow * oh), 3)
    across = steps(3 * (2 * (sx - ox) + sw - ow) / (sw + ow), 3)
    down = steps(3 * (2 * (sy - oy) + sh - oh) / (sh + oh), 3)
    size = steps((sw * sh / (ow * oh)).log(3), 4)
    return [inside + "|" + around, across, down, size, down + "|" + inside]
