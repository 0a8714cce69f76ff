"""What a complete acyclic base costs, as a multiple of its Bayesian network. Both are synthetic.

usage: python benchmarks/bkb.py [RULES]

The variables are in random order, have two or three states and up to three parents, and one in twenty is given. Times
are CPU times, the best of several. The first question includes checking the rules and making their tables, while the
network's tables are ready. Questions are timed again with all code compiled, as after a large job. The commands
start from files, and the network is `import` of its BIF.
"""

import itertools
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import ontoprob
from benchmarks.timing import best
from ontoprob.arrays import ints, offsets
from ontoprob.inference import compiling, exact
from ontoprob.inference.network import Kind, Network
from ontoprob.toolkits import bkb

BASE = "http://example.org/b#"
Family = tuple[list[int], np.ndarray]
"""The parents, and a table with an axis for each and one for the variable."""


def families(rules: int) -> list[Family]:
    draw, numbers, found = random.Random(0), np.random.default_rng(0), list[Family]()
    while rules > 0:
        recent = range(max(0, len(found) - 8), len(found))
        parents = draw.sample(recent, min(len(recent), draw.choice([1, 2, 2, 3])))
        shape = [found[parent][1].shape[-1] for parent in parents]
        found.append((parents, numbers.dirichlet(np.ones(draw.choice([2, 2, 3])), shape)))
        rules -= found[-1][1].size
    order = draw.sample(range(len(found)), len(found))
    places = {old: new for new, old in enumerate(order)}
    return [([places[parent] for parent in found[old][0]], found[old][1]) for old in order]


def rows(table: np.ndarray) -> list[tuple[int, ...]]:
    return list(itertools.product(*map(range, table.shape[:-1])))


def as_bkb(model: list[Family]) -> str:
    names, lines = [f"{len(str(n)) + 1} V{n}" for n in range(len(model))], [f"COMPONENTS: {len(model)}"]
    for name, (_, table) in zip(names, model, strict=True):
        lines += [name, f"STATES: {table.shape[-1]}", *(f"2 s{state}" for state in range(table.shape[-1]))]
    for name, (parents, table) in zip(names, model, strict=True):
        lines.append(name)
        for state in range(table.shape[-1]):
            lines += [f"2 s{state}", f"SUPPORTS: {len(rows(table))}"]
            for row in rows(table):
                lines.append(f"{table[row][state]} TAIL: {len(parents)}")
                lines += [f"{names[parent]} 2 s{each}" for parent, each in zip(parents, row, strict=True)]
    return "\n".join([*lines, "FREE_SUPPORTS:"])


def as_bif(model: list[Family]) -> str:
    lines = ["network synthetic { }"]
    for n, (_, table) in enumerate(model):
        states = ", ".join(f"s{state}" for state in range(table.shape[-1]))
        lines.append(f"variable V{n} {{ type discrete [ {table.shape[-1]} ] {{ {states} }}; }}")
    for n, (parents, table) in enumerate(model):
        lines.append(f"probability ( V{n} {'|' * bool(parents)} {', '.join(f'V{each}' for each in parents)} ) {{")
        for row in rows(table):
            head = f"({', '.join(f's{state}' for state in row)})" if row else "table"
            lines.append(f"{head} {', '.join(map(str, table[row]))};")
        lines.append("}")
    return "\n".join(lines)


def as_network(model: list[Family], given: range) -> Network:
    scopes = [[*parents, n] for n, (parents, _) in enumerate(model)] + [[n] for n in given]
    tables = [table.ravel() for _, table in model] + [np.eye(model[n][1].shape[-1])[0] for n in given]
    return Network(
        ints([table.shape[-1] for _, table in model]),
        ints([Kind.CONDITIONAL] * len(model) + [Kind.LIKELIHOOD] * len(given)),
        offsets(ints([*map(len, scopes)])),
        np.concatenate(scopes),
        offsets(ints([*map(len, tables)]))[:-1],
        np.concatenate(tables),
    )


def report(job: str, ours: float, theirs: float) -> None:
    print(f"{job:26}base {ours:7.4f} s   network {theirs:7.4f} s   ratio {ours / theirs:.2f}")


def main(rules: int, folder: Path) -> None:
    model = families(rules)
    given = range(0, len(model), 20)
    (folder / "base.bkb").write_text(as_bkb(model))
    (folder / "network.bif").write_text(as_bif(model))
    (folder / "case.ttl").write_text("".join(f"<{BASE}c> <{BASE}V{n}> <{BASE}s0> .\n" for n in given))
    ontoprob.import_(folder / "network.bif", base=BASE).save(folder / "network.ttl")
    ontoprob.import_(folder / "base.bkb", base=BASE).save(folder / "base.ttl")
    loaded, network, findings = bkb.load(folder / "base.bkb"), as_network(model, given), [f"V{n}=s0" for n in given]
    print(f"{len(loaded.base.heads):,} rules for {len(model):,} variables")

    def solve_base() -> bkb.Beliefs:
        return bkb.RuleBase(loaded.base, loaded.inputs, {}, {}, None).update(findings)

    def solve_network() -> exact.Marginals:
        return exact.marginals(network, np.arange(len(model)))

    def command(*words: str) -> float:
        line = [sys.executable, "-m", "ontoprob", *words]
        return best(lambda: subprocess.run(line, cwd=folder, check=True, capture_output=True), 2)

    expected = solve_network().probabilities
    assert np.allclose(solve_base().to_polars()["probability"], expected, rtol=0, atol=1e-12)
    options = [f"--given={finding}" for finding in findings]
    inferring = command("infer", "network.ttl", "case.ttl", "-o", "network.csv")
    for job, file, result in (
        ("Command, from .bkb", "base.bkb", "text"),
        ("Command, from Turtle", "base.ttl", "turtle"),
    ):
        report(job, command("bkb", "update", file, *options, "-o", f"{result}.csv"), inferring)
    for mode, runs in (("", 9), (", compiled", 200)):
        if mode:
            compiling.PATIENCE = -1
        solving = best(solve_network, runs)
        report(f"First question{mode}", best(solve_base, runs), solving)
        report(f"Next question{mode}", best(lambda: loaded.update(findings), runs), solving)
    for name in ("network", "text", "turtle"):
        found = pl.read_csv(folder / f"{name}.csv")["probability"].to_numpy()
        assert np.allclose(*(np.sort(each[(each > 0) & (each < 1 - 1e-12)]) for each in (found, expected)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(int(sys.argv[1]) if sys.argv[1:] else 10_000, Path(scratch))
