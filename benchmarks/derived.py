"""Probabilities of derived triples on synthetic data, against ProbLog with each of its compilers.

usage: python benchmarks/derived.py [--compilers NAME...] [--patience SECONDS] [WORKLOAD[:SIZE]]...

Each run is a process of its own. Its figure is the CPU time from reading the file to having all answers, children
included: the imports of the package are left out, and the loading of our compiled code is counted. The ratio is to the
fastest compiler whose answers are ours to 1e-9. A compiler is stopped once it is slower than such a one. The status is
1 if some finish, and none of those agrees. `bdd` and `fbdd` need pyeda.
"""

import argparse
import json
import os
import random
import resource
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.timing import cpu_seconds

PREFIXES = """
@prefix : <http://example.org/kb#> . @prefix op: <https://w3id.org/ontoprob#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""
COMPILERS = ["sdd", "fsdd", "sddx", "ddnnf", "fbdd", "bdd"]


@dataclass
class Workload:
    """One program, in both languages. ProbLog gets its rules in the form that suits it: linear, and from the source."""

    axioms: str
    rules: str
    target: str
    about: list[str] = field(default_factory=list)
    rng: random.Random = field(default_factory=lambda: random.Random(0))

    def state(self, name: str, facts: Iterable[tuple[str, ...]], low: float = 0.3, high: float = 0.9) -> "Workload":
        chances = [(fact, round(self.rng.uniform(low, high), 3)) for fact in facts]
        for fact, chance in chances:
            triple = f":{fact[0]} :{name} :{fact[1]}" if fact[1:] else f":{fact[0]} a :{name}"
            self.axioms += f"\n{triple} {{| op:confidence {chance} |}} ."
        self.rules += "".join(f"\n{chance}::{name}({','.join(fact)})." for fact, chance in chances)
        return self


def linked(links: Iterable[tuple[int, int]], is_symmetric: bool, is_from_one: bool = True) -> Workload:
    axioms = ":link rdfs:subPropertyOf :reaches . :reaches a owl:TransitiveProperty ."
    axioms += " :link a owl:SymmetricProperty ." * is_symmetric
    rules = "step(X,Y) :- link(X,Y). " + "step(X,Y) :- link(Y,X). " * is_symmetric
    rules += "reaches(X,Y) :- step(X,Y). reaches(X,Z) :- reaches(X,Y), step(Y,Z). "
    rules += f"query(reaches({'n0' if is_from_one else '_'},_))."
    workload = Workload(axioms, rules, ":reaches", [":n0"] * is_from_one)
    return workload.state("link", ((f"n{a}", f"n{b}") for a, b in links))


def lattice(rows: int, columns: int) -> list[tuple[int, int]]:
    size = rows * columns
    return [(n, n + 1) for n in range(size) if (n + 1) % columns] + [(n, n + columns) for n in range(size - columns)]


def random_links(size: int, count: int) -> list[tuple[int, int]]:
    """A tree from the first vertex, and more links at random."""
    rng = random.Random(size)
    links = {(rng.randrange(n), n) for n in range(1, size)}
    while len(links) < count:
        a, b = rng.sample(range(size), 2)
        links.add((a, b))
    return sorted(links)


def smokers(size: int, observed: int = 0) -> Workload:
    """Stress makes people smoke, and so do the friends who influence them. Some are known not to."""
    axioms = ":stressed rdfs:subClassOf :smoker ."
    axioms += "[ owl:onProperty :heeds ; owl:someValuesFrom :smoker ] rdfs:subClassOf :smoker ."
    rules = "smoker(X) :- stressed(X). smoker(X) :- heeds(X,Y), smoker(Y). query(smoker(_))."
    for person in range(size - observed, size):
        axioms += f" :n{person} a [ owl:complementOf :smoker ] ."
        rules += f" evidence(smoker(n{person}), false)."
    friends = sorted({pair for a, b in random_links(size, 3 * size // 2) for pair in ((a, b), (b, a))})
    workload = Workload(axioms, rules, ":smoker").state("stressed", ((f"n{n}",) for n in range(size)), 0.1, 0.4)
    return workload.state("heeds", ((f"n{a}", f"n{b}") for a, b in friends), 0.1, 0.4)


def archive(size: int) -> Workload:
    """No recursion, and many answers: a photograph documents a tradition if it shows someone who practises it."""
    rng, people = random.Random(0), size // 4
    axioms = ":documents owl:propertyChainAxiom ( :depicts :practises ) ."
    rules = "documents(X,Z) :- depicts(X,Y), practises(Y,Z). query(documents(_,_))."
    depicts = [(f"photo{n}", f"person{p}") for n in range(size) for p in rng.sample(range(people), 3)]
    practises = [(f"person{p}", f"tradition{t}") for p in range(people) for t in rng.sample(range(8), 2)]
    return Workload(axioms, rules, ":documents").state("depicts", depicts).state("practises", practises)


def schools(size: int) -> Workload:
    """All pairs, with no cycle: who stands in whose line of teaching, in schools of five generations of four."""
    rng = random.Random(0)
    pupils = [n for n in range(20 * size) if n % 20 >= 4]
    return linked([(n, n - n % 4 - 4 + t) for n in pupils for t in rng.sample(range(4), 2)], False, False)


WORKLOADS: dict[str, tuple[Callable[[int], Workload], int]] = {
    "archive": (archive, 10_000),
    "schools": (schools, 110),
    "smokers": (smokers, 14),
    "observed-smokers": (lambda size: smokers(size, 3), 14),
    "grid": (lambda size: linked(lattice(size, size), True), 5),
    "directed-grid": (lambda size: linked(lattice(size, size), False), 9),
    "ladder": (lambda size: linked(lattice(size, 2), True), 50),
    "chain": (lambda size: linked(lattice(size, 1), False), 2000),
    "digraph": (lambda size: linked(random_links(size, 2 * size), False), 40),
    "all-pairs": (lambda size: linked(random_links(size, 3 * size // 2), True, False), 16),
}


def run_ours(path: str, target: str, *about: str) -> tuple[float, dict[str, float]]:
    from ontoprob import load

    start = cpu_seconds()
    result = load(path).infer(target, about=about)
    seconds, found = cpu_seconds() - start, {}
    for *triple, chance in result.to_polars().select("subject", "predicate", "object", "probability").rows():
        subject, predicate, object_ = (iri.rpartition("#")[2] for iri in triple)
        found[f"{object_}({subject})" if predicate == "type" else f"{predicate}({subject},{object_})"] = chance
    return seconds, found


def run_problog(path: str, compiler: str) -> tuple[float, dict[str, float]]:
    from problog import get_evaluatable
    from problog.program import PrologFile

    sys.setrecursionlimit(100_000)
    start = cpu_seconds()
    found = get_evaluatable(compiler).create_from(PrologFile(path)).evaluate()
    return cpu_seconds() - start, {str(atom): chance for atom, chance in found.items()}


def measure(patience: int, *arguments: str) -> tuple[float, dict[str, float]] | str:
    """The time and the answers, or why there are none."""

    def limit() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (patience, patience + 1))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    command = [sys.executable, __file__, "--run", *arguments]
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1", "TMPDIR": str(Path(arguments[1]).parent)}
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=limit, env=environment, check=False)
    if done.returncode == -signal.SIGXCPU or signal.SIGXCPU.name in done.stderr:
        return f"over {patience} s"
    if done.returncode:
        return f"failed: {(done.stderr.strip().splitlines() or [done.returncode])[-1]}"[:110]
    seconds, answers = json.loads(done.stdout)
    return seconds, answers


def compare(name: str, size: int, compilers: list[str], patience: int, folder: Path) -> bool:
    workload, turtle, prolog = WORKLOADS[name][0](size), folder / "kb.ttl", folder / "program.pl"
    turtle.write_text(PREFIXES + workload.axioms)
    prolog.write_text(workload.rules)
    # The first run may have to compile.
    for _ in range(2):
        ours = measure(120, "ours", str(turtle), workload.target, *workload.about)
    if isinstance(ours, str):
        print(f"{name}:{size}  {ours}")
        return False
    print(f"{name}:{size}  {len(ours[1]):,} answers in {ours[0]:.2f} s", flush=True)
    times, finished, ran_out = [], 0, False
    for compiler in compilers:
        theirs = measure(min([patience, *(int(best) + 2 for best in times)]), "problog", str(prolog), compiler)
        if not isinstance(theirs, str):
            gap = max(abs(ours[1].get(key, 0) - theirs[1].get(key, 0)) for key in {*ours[1], *theirs[1]})
            times += [theirs[0]] * (gap <= 1e-9)
            theirs, finished = f"{theirs[0]:.2f} s, differs by {gap:.0e}", finished + 1
        ran_out |= theirs.startswith("over")
        print(f"    ProbLog {compiler:6} {theirs}", flush=True)
    if times:
        print(f"    {min(times) / ours[0]:.1f}× as fast")
    elif ran_out and not finished:
        # Its process also spends up to a second on imports.
        print(f"    over {(patience - 1) / ours[0]:.0f}× as fast, with no answers to compare")
    return bool(times) or not finished


def main() -> int:
    if sys.argv[1:2] == ["--run"]:
        print(json.dumps((run_ours if sys.argv[2] == "ours" else run_problog)(*sys.argv[3:])))
        return 0
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workloads", nargs="*", default=list(WORKLOADS), help=", ".join(WORKLOADS))
    parser.add_argument("--compilers", nargs="*", default=COMPILERS, choices=COMPILERS)
    parser.add_argument("--patience", type=int, default=60, help="CPU seconds for each of ProbLog's runs")
    options, agreed = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as folder:
        for name, _, size in (each.partition(":") for each in options.workloads):
            chosen = int(size or WORKLOADS[name][1])
            agreed.append(compare(name, chosen, options.compilers, options.patience, Path(folder)))
    return not all(agreed)


if __name__ == "__main__":
    sys.exit(main())
