"""`judge`: which relations of a new scene go against what was seen before."""

from __future__ import annotations

from pathlib import Path

import polars as pl

from ontoprob.errors import Fault, FileError, require_option
from ontoprob.graph.vocabulary import RDF
from ontoprob.results.wording import counted
from ontoprob.toolkits.scenes.identity import COUNT, phrases
from ontoprob.toolkits.scenes.listing import RdfListing
from ontoprob.toolkits.scenes.merged import World, gather
from ontoprob.toolkits.scenes.sources import File, read_sources
from ontoprob.toolkits.scenes.vocabulary import SC, TRIPLE, blanks, iris, literals, records
from ontoprob.toolkits.scenes.world import Counts

THRESHOLD = 0.3


class Verdicts(RdfListing):
    """A row for each relation of each image, the least possible first."""

    def triples(self) -> pl.DataFrame:
        rows = self._rows
        said = {
            SC.image: iris("image/" + rows["image"]),
            **{SC[f"{role}Name"]: literals(rows[role]) for role in TRIPLE},
            **{SC[name]: literals(rows[name]) for name in ("possibility", "verdict")},
        }
        return records(blanks("j", len(rows)), {RDF.type: SC.Judgement, **said})

    def _shown(self, rows: pl.DataFrame) -> pl.DataFrame:
        return rows.drop("image") if self._rows["image"].n_unique() == 1 else rows


def judge(*files: File | World, scene: File, threshold: float = THRESHOLD, encoding: str | None = None) -> Verdicts:
    """Calls a relation of the scene implausible if its possibility is below the threshold.

    It is unknown if its subject, predicate or object was never seen at all.
    """
    require_option(0 <= threshold <= 1, "threshold", threshold, "a number from 0 to 1")
    sources, new = gather(files, encoding), read_sources([scene], encoding=encoding)
    if not new.annotations or new.annotations[0].relations.is_empty():
        cure = "Give a scene graph, a table of triples, or what `ontoprob scenes detect --train` wrote."
        raise FileError(Fault("no-scenes", "It has no image with a relation.", cure, file=str(scene)))
    rows = verdicts(sources.counts, new.annotations[0].relations, threshold)
    rows = rows.unique(["image", *TRIPLE], maintain_order=True).sort(
        "possibility", nulls_last=True, maintain_order=True
    )
    title = f"{(rows['verdict'] == 'implausible').sum():,} implausible of {counted(len(rows), 'relation')}"
    return Verdicts(rows, title, [*sources.paths, Path(scene)], [*sources.warnings, *new.warnings])


def verdicts(counts: Counts, relations: pl.DataFrame, threshold: float) -> pl.DataFrame:
    """Most true relations of a new scene were never seen whole, so their halves speak for them: "cup on", "on table".

    A half is held against its mirror image and against chance. Adding 1 keeps a few sightings from proving much.
    """
    keys = pl.DataFrame([_keys(counts, relations, role) for role in TRIPLE])

    def seen(**roles: str) -> pl.Series:
        """How often the graph has, in each of these roles, what the scene has in the other."""
        totals = counts.relations.group_by(*roles).agg(COUNT)
        return keys.select(**roles).join(totals, list(roles), "left", maintain_order="left")["count"].fill_null(0)

    share = seen(predicate="predicate") / (2 * counts.relations["count"].sum())
    halves = []
    for end, other in (("subject", "object"), ("object", "subject")):
        own, mirrored = (seen(**{role: end}, predicate="predicate") for role in (end, other))
        chance = (seen(subject=end) + seen(object=end)) * share
        halves.append((own + 1) / (pl.max_horizontal(mirrored, chance) + 1))
    whole = seen(subject="subject", predicate="predicate", object="object")
    back = seen(subject="object", predicate="predicate", object="subject")
    degree = pl.max_horizontal(whole / back.clip(1), pl.min_horizontal(halves)).clip(0, 1)
    found = keys.select(count=whole, possibility=pl.when(pl.all_horizontal(pl.all().is_not_null())).then(degree))
    is_plausible = found["possibility"] >= threshold
    verdict = is_plausible.replace_strict({True: "plausible", False: "implausible"}, default="unknown")
    return relations.select(TRIPLE).with_columns(*found, verdict.alias("verdict"), relations["image"])


def _keys(counts: Counts, relations: pl.DataFrame, role: str) -> pl.Series:
    """By the synset if the graph has it, and else by the name. Null for what it has never seen."""
    is_entity = role != "predicate"
    terms = counts.entities if is_entity else counts.predicates
    known = counts.spellings(terms)
    texts = [pl.col(f"{role}_synset"), pl.col(role)] if is_entity else [phrases(pl.col(role))]
    keys = (each.replace_strict(known["text"], known["key"], default=None, return_dtype=pl.String) for each in texts)
    return relations.select(pl.coalesce(keys).alias(role)).to_series()
