"""Relation prediction and flagging on FACTUAL, and the CPU time of merging synthetic scene graphs.

python benchmarks/scenes.py relations FACTUAL.csv
python benchmarks/scenes.py merging [IMAGES]
"""

import gc
import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.timing import timed
from ontoprob.toolkits import scenes
from ontoprob.toolkits.scenes.merged import World
from ontoprob.toolkits.scenes.plausibility import THRESHOLD, verdicts
from ontoprob.toolkits.scenes.predictor import Predictor
from ontoprob.toolkits.scenes.sources import read_sources
from ontoprob.toolkits.scenes.world import Counts

RELATIONS_PER_IMAGE, NAMES, PREDICATES = 22, 60_000, 30_000


def pair_frequency(train: pl.DataFrame, test: pl.DataFrame) -> pl.Series:
    """The commonest predicate of the pair, or else of the object, or else of all."""
    guesses = []
    for known in (["subject", "object"], ["object"]):
        ranked = train.group_by(*known, "predicate", maintain_order=True).len()
        best = ranked.sort("len", descending=True, maintain_order=True).unique(known, keep="first")
        guesses.append(test.select(known).join(best, on=known, how="left", maintain_order="left")["predicate"])
    return guesses[0].fill_null(guesses[1]).fill_null(train["predicate"].mode()[0])


def relations(path: str) -> None:
    rows, results = read_sources([path]).annotations[0].relations, []
    for fold in range(5):
        is_held_out = rows["image"].cast(pl.Int64) % 5 == fold
        train, test = rows.filter(~is_held_out), rows.filter(is_held_out)
        predicted = Predictor.fit(train).predict(test.select("subject", "object"))["predicate"]
        counts, turned = (
            Counts.of(train["image"].unique(), train),
            test.rename({"subject": "object", "object": "subject"}),
        )
        true, false = (verdicts(counts, each, THRESHOLD)["verdict"] for each in (test, turned))
        outcomes = {
            "accuracy": predicted == test["predicate"],
            "pair frequency": pair_frequency(train, test) == test["predicate"],
            "flagged": true == "implausible",
            "flagged if reversed": false == "implausible",
            "unknown": true == "unknown",
        }
        results.append(pl.DataFrame(outcomes))
        report(f"fold {fold}", results[-1])
    report("all", pl.concat(results))


def report(name: str, outcomes: pl.DataFrame) -> None:
    print(f"{name}, {len(outcomes):,} triples:", ", ".join(f"{each.name} {each.mean():.4f}" for each in outcomes))


def write_genome(path: Path, images: int, first: int) -> None:
    """In the layout of relationships.json. Words follow Zipf's law, and one in twenty lacks its synset."""
    random, size = np.random.default_rng(first), images * RELATIONS_PER_IMAGE

    def words(stem: str, count: int, exponent: float, part: str) -> tuple[pl.Series, pl.Series]:
        weights = np.arange(1, count + 1) ** -exponent
        numbers = pl.Series(random.choice(count, size, p=weights / weights.sum()))
        synsets = f'"{stem}' + (numbers // 2).cast(pl.String) + f'.{part}.01"'
        return stem + numbers.cast(pl.String), synsets.set(pl.Series(random.random(size) < 0.05), "")

    def end() -> pl.Expr:
        layout = '"name": "{}", "synsets": [{}], "object_id": {}, "x": {}, "y": {}, "w": {}, "h": {}'
        numbers = (pl.Series(random.integers(1, most, size)) for most in (4_000_000, 500, 500, 300, 300))
        return "{" + pl.format(layout, *words("thing", NAMES, 1.2, "n"), *numbers) + "}"

    layout = '"predicate": "{}", "synsets": [{}], "relationship_id": {}, "subject": {}, "object": {}'
    one = "{" + pl.format(layout, *words("verb", PREDICATES, 1.6, "v"), pl.int_range(size), end(), end()) + "}"
    rows = pl.select(text=one, image=pl.int_range(size) // RELATIONS_PER_IMAGE + first)
    lists = rows.group_by("image", maintain_order=True).agg(pl.col("text").str.join(", "))
    path.write_text(
        "[" + ",\n".join(f'{{"relationships": [{text}], "image_id": {n}}}' for n, text in lists.rows()) + "]"
    )


def merging(images: str = "100000") -> None:
    with tempfile.TemporaryDirectory() as folder:
        path, more, saved = (Path(folder) / name for name in ("genome.json", "more.json", "world.ttl"))
        write_genome(path, int(images), 0)
        write_genome(more, 100, int(images))
        gc.disable()  # The collector would more than double the time of json.loads.
        _, parsing = timed(lambda: len(json.loads(path.read_bytes())))
        gc.enable()
        sources, reading = timed(lambda: read_sources([path]))
        world, counting = timed(lambda: World(sources))
        _, writing = timed(lambda: world.save(saved))
        _, adding = timed(lambda: scenes.build(saved, more))
        print(f"{world.title}, in {path.stat().st_size / 1e6:,.0f} MB. json.loads takes {parsing:.1f} s.")
    steps = {
        "reading": reading,
        "merging": counting,
        "writing Turtle": writing,
        "all three": reading + counting + writing,
    }
    for name, seconds in {**steps, "reading the graph and adding 100 images": adding}.items():
        print(f"{name}: {seconds:.1f} s, {seconds / parsing:.2f} times json.loads")


if __name__ == "__main__":
    {"relations": relations, "merging": merging}[sys.argv[1]](*sys.argv[2:])
