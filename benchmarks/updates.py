"""From an update to the fresh posteriors, against a full run, on a synthetic dance archive.

usage: python benchmarks/updates.py [--performances N] [--repeats N]

A full run is `ontoprob infer -o posteriors.ttl`, or else loading the archive and making all that an endpoint publishes.
An update is `Publication.changed`, up to the quads that go and come. Each is made to the result of the one before.
Times are medians, by the clock and of the processor. The status is 1 if an update takes over 1/100 of the command.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import ontoprob
from benchmarks.timing import cpu_seconds
from ontoprob.graph.vocabulary import OP, RDF, XSD
from ontoprob.publication import Publication

MAKER = Path(__file__).resolve().parents[2] / "shared" / "bench" / "make_archive.py"
Triples = list[tuple[str, str, str]]


def named(*names: str) -> tuple[str, ...]:
    return tuple(RDF.type if name == "a" else f"<http://example.org/dance#{name}>" for name in names)


def detected(kb: ontoprob.KnowledgeBase, step: str) -> Triples:
    graph = kb.dataset.graph
    pair = named(step, "detected")
    return [(*pair, graph.terms.text(value)) for value in graph.objects(*pair)]


def corrected(kb: ontoprob.KnowledgeBase, n: int) -> tuple[Triples, Triples]:
    old = detected(kb, f"s{n}_9")
    return [next(each for each in (named(f"s{n}_9", "detected", v) for v in ("Hop", "Left")) if each not in old)], old


def soft(_: ontoprob.KnowledgeBase, n: int) -> tuple[Triples, Triples]:
    parts = zip((RDF.subject, RDF.predicate, RDF.object), named(f"s{n}_3", "direction", "Hop"), strict=True)
    return [(f"_:claim{n}", *pair) for pair in [*parts, (OP.confidence, f'"0.8"^^{XSD.decimal}')]], []


def new_step(_: ontoprob.KnowledgeBase, n: int) -> tuple[Triples, Triples]:
    said = ("a", "Step"), ("stepOf", f"d{n}"), ("follows", f"s{n}_19"), ("detected", "Hop")
    return [named(f"s{n}_20", *pair) for pair in said], []


KINDS = {
    "correct a finding": corrected,
    "retract a finding": lambda kb, n: ([], detected(kb, f"s{n}_5")),
    "add soft evidence": soft,
    "add an individual": new_step,
    "cut a link": lambda _, n: ([], [named(f"s{n}_12", "follows", f"s{n}_11")]),
    "add a finding": lambda _, n: ([named(f"d{n}", "danceType", "Calus")], []),
}


def timed(work: Callable[[], object]) -> tuple[float, float]:
    """Seconds by the clock, and of the processor, in this process and its children."""

    def now() -> tuple[float, float]:
        return time.perf_counter(), cpu_seconds()

    start = now()
    work()
    end = now()
    return end[0] - start[0], end[1] - start[1]


def median(costs: list[tuple[float, float]]) -> tuple[float, ...]:
    return tuple(map(statistics.median, zip(*costs, strict=True)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--performances", type=int, default=12_500)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        archive, latest = Path(folder, "archive.ttl"), []
        archive.write_bytes(subprocess.check_output([sys.executable, MAKER, str(options.performances)]))
        command = [sys.executable, "-m", "ontoprob", "infer", archive, "-o", Path(folder, "posteriors.ttl")]

        def publish() -> None:
            latest[:] = [Publication(ontoprob.load(archive))]
            sum(map(len, latest[0].quads()))

        run = median(
            [timed(lambda: subprocess.run(command, check=True, capture_output=True)) for _ in range(options.repeats)]
        )
        whole = median([timed(publish) for _ in range(options.repeats)])
    print(f"{latest[0].kb}\n{'':<20}{'clock':>9}{'processor':>12}{'of the command':>19}{'of publishing':>19}")
    for name, cost in (("the command", run), ("publishing", whole)):
        print(f"{name:<20}{cost[0]:>7.2f} s{cost[1]:>10.2f} s")

    def update(added: Triples, removed: Triples) -> None:
        latest[0] = latest[0].changed(added, removed)[0]

    is_met = True
    for name, kind in KINDS.items():
        costs = []
        for performance in range(0, options.performances, options.performances // 25 + 1):
            triples = kind(latest[0].kb, performance)
            costs.append(timed(lambda triples=triples: update(*triples)))
        cost = median(costs)
        shares = (", ".join(f"1/{a / b:.0f}" for a, b in zip(full, cost, strict=True)) for full in (run, whole))
        print(f"{name:<20}{1000 * cost[0]:>6.1f} ms{1000 * cost[1]:>9.1f} ms" + "".join(f"{s:>19}" for s in shares))
        is_met &= 100 * cost[0] <= run[0]
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
