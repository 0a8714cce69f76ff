"""What is timed: each feature as a Python call, a command and a request. Paths start at the input's folder."""

import shlex
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import ontoprob
from benchmarks.everything.shapes import BASE, SHAPES
from ontoprob.toolkits import bkb, scenes

MODEL, UNLEARNED = ("model.ttl", "data.ttl"), ("unlearned.ttl", "data.ttl", "labels.ttl")
COUNTS = "SELECT ?sign (COUNT(*) AS ?n) { ?item a :Item ; :sign ?sign } GROUP BY ?sign"
POSTERIORS = "SELECT ?item ?p { [] rdf:subject ?item ; rdf:predicate :kind ; rdf:object :k0 ; op:probability ?p }"
CHANCES = "SELECT ?item { ?item :kind :k0 ; :sign :s0 }"
START = "start"
"""As a request: the start of the server."""


@dataclass(frozen=True)
class Request:
    target: str
    updates: tuple[str, ...] = ()
    """Posted in turn, so that the last undoes the first."""


@dataclass(frozen=True)
class Feature:
    python: Callable[[Any], object] | None = None
    """Gets what `prepare` gives, whose time does not count."""
    command: str = ""
    """`{files}` stands for the files."""
    http: Request | None = None
    files: tuple[str, ...] = MODEL
    prepare: Callable[..., object] = ontoprob.load

    def words(self) -> list[str]:
        query = Path("words.txt").read_text() if "{words}" in self.command else ""
        return shlex.split(self.command.replace("{files}", " ".join(self.files)).replace("{words}", query))


def get(path: str, **parameters: str) -> Request:
    return Request(f"{path}?{urlencode(parameters)}")


def paths(*files: str) -> tuple[str, ...]:
    return files


def of_models(entailed: tuple[str, str, str]) -> dict[str, Feature]:
    new = tuple(f"<{BASE}{name}>" for name in ("i0", "kind", "k1"))
    updates = tuple(f"{verb} DATA {{ {' '.join(new)} }}" for verb in ("INSERT", "DELETE"))
    return {
        "load": Feature(lambda files: ontoprob.load(*files), prepare=paths),
        "infer": Feature(lambda kb: kb.infer().save("out.csv"), "infer {files} -o out.csv"),
        "about": Feature(
            lambda kb: kb.infer(about=":i0").table(), "infer {files} --about :i0", get("/api/beliefs", name=":i0")
        ),
        "most-probable": Feature(lambda kb: kb.most_probable().save("out.csv"), "infer {files} --most-probable"),
        "joint": Feature(
            lambda kb: kb.joint(":kind(:i0)", ":i9 :kind :k0").table(),
            "infer {files} --joint ':kind(:i0)' --joint ':i9 :kind :k0'",
        ),
        "check": Feature(lambda kb: str(kb.check()), "check {files}"),
        "reason": Feature(lambda kb: kb.reason().save("out.ttl"), "reason {files} -o out.ttl"),
        "why": Feature(lambda kb: str(kb.why(*entailed)), f"reason {{files}} --why {' '.join(entailed)}"),
        "query": Feature(
            lambda kb: kb.query(COUNTS).table(), f"query {{files}} -q '{COUNTS}'", get("/sparql", query=COUNTS)
        ),
        "posteriors": Feature(
            lambda kb: kb.query(POSTERIORS).save("out.csv"),
            http=get("/sparql", query=POSTERIORS),
        ),
        "probability": Feature(
            lambda kb: kb.query(CHANCES, probability=True).save("out.csv"),
            f"query {{files}} --probability -q '{CHANCES}'",
            get("/sparql", query=CHANCES, probability="true"),
        ),
        # The number of EM's iterations follows the data, not its size, so it is fixed.
        "learn": Feature(
            lambda kb: kb.learn(starts=1, iterations=10, tolerance=0).save("out.ttl"),
            "learn {files} --starts 1 --iterations 10 --tolerance 0 -o out.ttl",
            files=UNLEARNED,
        ),
        "evaluate": Feature(
            lambda kb: str(kb.evaluate(":kind", folds=2)),
            "evaluate {files} --target :kind --folds 2",
            files=(*MODEL, "labels.ttl"),
        ),
        "explain": Feature(
            lambda kb: str(kb.explain(":kind", about=":i0")),
            "explain {files} --target :kind --about :i0",
            get("/api/explanation", target=":kind", about=":i0"),
        ),
        "advise": Feature(lambda kb: str(kb.advise(":sign", about=":i2")), "advise {files} --target :sign --about :i2"),
        "draw": Feature(
            lambda kb: kb.draw(about=":i0").save("out.svg"),
            "draw {files} --about :i0 -o out.svg",
            get("/api/network", name=":i0"),
        ),
        "draw-model": Feature(lambda kb: kb.draw().save("out.svg"), http=get("/api/mtheory")),
        "export": Feature(lambda kb: kb.export("out.net"), "export {files} -o out.net"),
        "import": Feature(
            lambda files: ontoprob.import_(*files, base=BASE).save("out.ttl"),
            f"import {{files}} --base '{BASE}' -o out.ttl",
            files=("model.ttl", "item.csv"),
            prepare=paths,
        ),
        "serve": Feature(http=Request(START)),
        "update": Feature(lambda kb: kb.changed([new]), http=Request("/sparql", updates)),
    }


def toolkit(python: Callable[..., Any], command: str, *files: str, http: Request | None = None) -> Feature:
    """Reading the files counts."""
    return Feature(lambda names: python(*names), command, http, files or ("data.ttl",), paths)


def _search(path: str) -> object:
    return list(ontoprob.index(path, cache=False).search(Path("words.txt").read_text()))


LOG = "log.csv", "items.csv"
FEATURES = {name: of_models(shape.entailed) for name, shape in SHAPES.items()}
# Commands and servers take seconds to start, and six shapes show enough of that.
FEATURES["claims"] = {name: replace(feature, command="", http=None) for name, feature in FEATURES["claims"].items()}
FEATURES |= {
    "search": {
        "search": toolkit(_search, "search {files} --index films.index -q '{words}'", http=Request("/search?q={words}"))
    },
    "bkb": {
        "update": toolkit(lambda path: bkb.update(path).save("out.csv"), "bkb update {files} -o out.csv"),
        "revise": toolkit(lambda path: bkb.revise(path).save("out.csv"), "bkb revise {files} -o out.csv"),
        "check": toolkit(lambda path: str(bkb.check(path)), "bkb check {files}"),
    },
    "scenes": {
        "build": toolkit(
            lambda path: scenes.build(path).save("out.ttl"), "scenes build {files} -o out.ttl", "genome.json"
        ),
        "related": toolkit(
            lambda path: str(scenes.related(path, entity="thing0")), "scenes related {files} --entity thing0"
        ),
        "possible": toolkit(
            lambda path: str(scenes.possible(path, entity="thing0", query="thing2")),
            "scenes possible {files} --entity thing0 -q thing2",
        ),
    },
    "visitors": {
        "recommend": toolkit(
            lambda *log: str(ontoprob.visitors(*log).recommend(["o1", "o2"])),
            "visitors recommend {files} --seen o1 o2",
            *LOG,
            http=Request("/recommend?seen=o1&seen=o2"),
        ),
        "rules": toolkit(lambda *log: str(ontoprob.visitors(*log).rules()), "visitors rules {files}", *LOG),
        "groups": toolkit(lambda *log: str(ontoprob.visitors(*log).groups()), "visitors groups {files}", *LOG),
        "types": toolkit(lambda *log: str(ontoprob.visitors(*log).types()), "visitors types {files}", *LOG),
    },
}
