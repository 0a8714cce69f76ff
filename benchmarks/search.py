"""`ontoprob search` against bm25s: how well it ranks on Cranfield, and how fast it is on synthetic shots.

python benchmarks/search.py cranfield FOLDER    # with cran.all.1400(.gz), cran.qry and cranqrel
python benchmarks/search.py speed [SHOTS]       # both from texts in memory
python benchmarks/search.py command [SHOTS]     # the whole command, from a Turtle file
"""

import gzip
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import bm25s
import numpy as np
import polars as pl
import Stemmer

import ontoprob
from benchmarks.timing import timed
from ontoprob.toolkits.retrieval.building import build
from ontoprob.toolkits.retrieval.collection import NONE, Collection, Kind
from ontoprob.toolkits.retrieval.index import Index

PREFIXES = "@prefix : <http://example.org/films/> .\n@prefix media: <https://w3id.org/ontoprob/media#> .\n"
QUIET = {"show_progress": False}


def records(path):
    """The fields of each record of a file in SMART's format."""
    path = path if path.exists() else path.with_name(path.name + ".gz")
    text = (gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()).decode()
    for record in re.split(r"(?m)^\.I .*\n", text)[1:]:
        fields, pieces = defaultdict(str), re.split(r"(?m)^\.([TABW])\s*$", record)
        for name, content in zip(pieces[1::2], pieces[2::2], strict=True):
            fields[name] += " ".join(content.split()) + " "
        yield fields


def cranfield(folder):
    """Each abstract, with its title, is a video without parts."""
    documents = list(records(folder / "cran.all.1400"))
    queries, relevant = [fields["W"] for fields in records(folder / "cran.qry")], defaultdict(set)
    for query, document, grade in map(str.split, (folder / "cranqrel").read_text().strip().splitlines()):
        relevant[int(query) - 1] |= {int(document) - 1} if int(grade) > 0 else set()

    def report(name, rankings):
        precisions, tens = [], []
        for query, ranking in enumerate(rankings):
            ranks = [rank for rank, document in enumerate(ranking, 1) if document in relevant[query]]
            precisions.append(sum(count / rank for count, rank in enumerate(ranks, 1)) / len(relevant[query]))
            tens.append(sum(rank <= 10 for rank in ranks) / 10)
        print(f"{name:<32} MAP {statistics.mean(precisions):.4f}   P@10 {statistics.mean(tens):.4f}")

    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "cranfield.ttl")
        lines = [
            f":{n} media:title {json.dumps(each['T'])}@en ; media:description {json.dumps(each['W'])}@en ."
            for n, each in enumerate(documents)
        ]
        path.write_text(PREFIXES + "\n".join(lines))
        for name, options in {"ontoprob": {}, "ontoprob --weights tfidf": {"weights": "tfidf"}}.items():
            index = ontoprob.index(path, cache=False, **options)
            found = (index.search(query, top=len(documents)).units for query in queries)
            report(name, ([int(unit.rpartition("/")[2]) for unit in units] for units in found))
    for name, stemmer in {"bm25s with Snowball's stemmer": Stemmer.Stemmer("english"), "bm25s": None}.items():
        peer = bm25s.BM25()
        peer.index(bm25s.tokenize([each["T"] + each["W"] for each in documents], stemmer=stemmer, **QUIET), **QUIET)
        asked = bm25s.tokenize(queries, stemmer=stemmer, return_ids=False, **QUIET)
        report(name, peer.retrieve(asked, k=len(documents), **QUIET)[0].tolist())


def synthetic(shots):
    """Texts of 4 to 20 of 100,000 made-up words, by Zipf's law; and queries of 1 to 5 words from random shots."""
    rng = np.random.default_rng(0)
    syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
    words = pl.Series(["".join(row) for row in rng.choice(syllables, (100_000, 4))])
    chances, sizes = 1 / (np.arange(len(words)) + 20), rng.integers(4, 21, shots)
    drawn = words.gather(rng.choice(len(words), sizes.sum(), p=chances / chances.sum()))
    frame = pl.DataFrame({"shot": np.repeat(np.arange(shots), sizes), "word": drawn})
    texts = frame.group_by("shot", maintain_order=True).agg(pl.col("word").str.join(" "))["word"] + "."
    picks = zip(rng.integers(shots, size=1000).tolist(), rng.integers(1, 6, 1000), strict=True)
    return texts, [" ".join(rng.permutation(texts[shot][:-1].split())[:size]) for shot, size in picks]


def units_of(shots):
    """Ten shots of 5 s to a scene, and ten scenes to a video."""
    frames = []
    for kind, size, first_parent in (
        (Kind.SHOT, 1, shots),
        (Kind.SCENE, 10, shots + shots // 10),
        (Kind.VIDEO, 100, 0),
    ):
        n = pl.int_range(shots // size)
        start = (n * size % 100 * 5).cast(pl.Float64)
        columns = {"kind": int(kind), "parent": first_parent + n // 10 if first_parent else pl.lit(NONE, pl.Int64)}
        columns |= {"start": start, "end": start + 5 * size, "title": pl.lit(""), "locator": pl.lit("")}
        frames.append(pl.select(unit=pl.format(f"{kind.name.lower()}{{}}", n), **columns))
    return pl.concat(frames)


def speed(shots):
    texts, queries = synthetic(shots)
    stemmer, listed, units = Stemmer.Stemmer("english"), texts.to_list(), units_of(shots)

    def ours(count):
        notes = pl.DataFrame({"unit": np.arange(count), "text": listed[:count]})
        notes = notes.with_columns(language=pl.lit("en"), context=0, probability=1.0, concept=NONE)
        return Index(build(Collection(units, notes, [["text"]])))

    def theirs(count):
        peer = bm25s.BM25(backend="numba")
        peer.index(bm25s.tokenize(listed[:count], stemmer=stemmer, **QUIET), **QUIET)
        return peer

    def ask(peer, batch):
        return peer.retrieve(bm25s.tokenize(batch, stemmer=stemmer, return_ids=False, **QUIET), k=10, **QUIET)

    def per_query(work):
        work(queries[:200])  # compiles
        return min(timed(lambda: work(queries))[1] for _ in range(3)) / len(queries) * 1000

    ours(min(shots, 50_000))
    index, seconds = timed(lambda: ours(shots))
    theirs(100)
    peer, their_seconds = timed(lambda: theirs(shots))
    each = per_query(lambda batch: ask(peer, batch))
    ranked = per_query(lambda batch: [index.search(query) for query in batch])
    described = per_query(lambda batch: [list(index.search(query)) for query in batch[::5]]) * 5
    strict = per_query(lambda batch: [index.search(query.replace(" ", " AND ")) for query in batch[::25]]) * 25
    print(f"{shots:,} shots, CPU time")
    print(f"ontoprob      index {seconds:5.1f} s   query {ranked:.2f} ms", end="; ")
    print(f"with snippets {described:.2f} ms; with AND {strict:.1f} ms", flush=True)
    print(f"bm25s, Numba  index {their_seconds:5.1f} s   query {each:.2f} ms, as one batch", end="; ")
    print(f"{their_seconds / seconds:.1f} and {each / ranked:.1f} times ours")


def write_films(path, shots):
    """Returns the queries."""
    texts, queries = synthetic(shots)
    units = units_of(shots)
    units = units.with_columns(
        whole=units["unit"].gather(units["parent"]), text=texts.extend_constant(None, len(units) - shots)
    )
    line = pl.concat_str(
        pl.format(
            ":{} a media:{} ; media:start {} ; media:end {}",
            "unit",
            pl.col("unit").str.extract(r"(\D+)").str.to_titlecase(),
            "start",
            "end",
        ),
        pl.when(pl.col("parent") != NONE).then(pl.format(" ; media:partOf :{}", "whole")),
        pl.format(' ; media:transcript "{}"@en', "text"),
        pl.lit(" .\n"),
        ignore_nulls=True,
    )
    path.write_text(PREFIXES + units.select(line.str.join()).item())
    return queries


def command(shots):
    with tempfile.TemporaryDirectory() as scratch:
        path, kept = Path(scratch, "films.ttl"), Path(scratch, "films.index")
        queries = write_films(path, shots)
        for name, query in zip(("first", "second", "third"), queries, strict=False):
            began = time.perf_counter()
            run = [sys.executable, "-m", "ontoprob", "search", path, "--index", kept, "-q", query]
            _, status, usage = os.wait4(subprocess.Popen(run, stdout=subprocess.DEVNULL).pid, 0)
            assert status == 0
            print(
                f"{name:<7}{usage.ru_utime + usage.ru_stime:5.1f} s of CPU, {time.perf_counter() - began:.1f} s in all"
            )
        print(f"Turtle {path.stat().st_size >> 20} MB, index {kept.stat().st_size >> 20} MB")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["cranfield", folder]:
            cranfield(Path(folder))
        case ["speed" | "command" as job, *size]:
            (speed if job == "speed" else command)(int(size[0]) if size else 1_000_000)
        case _:
            sys.exit(__doc__)
