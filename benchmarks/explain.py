"""What explaining a posterior costs, as a multiple of inferring it, on one synthetic performance of the dance model.

usage: python benchmarks/explain.py [STEPS]

The steps are written down, so that each finding is also a parent; or written down but for a random tenth (gaps); or but
for thirty in a row (hole); or seen through a detector. Times are CPU times, the best of several: with the files loaded,
and for the whole command. One weight is checked by leaving its finding out of the file.
"""

import math
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import ontoprob
from benchmarks.timing import best

HEAD = """@prefix : <http://example.org/a#> . @prefix dance: <https://w3id.org/ontoprob/dance#> .
@prefix ich: <https://w3id.org/ontoprob/heritage#> .
<http://example.org/a> <http://www.w3.org/2002/07/owl#imports> <https://w3id.org/ontoprob/dance> .
:d a ich:DancePerformance .
"""
QUESTION = ["--target", "ich:danceType", "--about", ":d", "--format", "csv"]


def performance(steps: int, kind: str) -> str:
    draw, lines = random.Random(0), [HEAD]
    for n in range(steps):
        lines.append(f":s{n} a ich:Step ; ich:stepOf :d {f'; ich:follows :s{n - 1} ' if n else ''}.")
        [direction] = draw.choices(["Right", "Left", "Hop"], [5, 4, 1])
        if kind == "detected":
            lines.append(f":m{n} a ich:Movement ; ich:during :s{n} . :v{n} ich:observes :m{n} .")
            lines.append(f":v{n} a ich:Detection .\n:v{n} ich:detectedDirection dance:{direction} .")
        elif not (draw.random() < 0.1 if kind == "gaps" else kind == "hole" and 0 <= n - steps // 2 < 30):
            lines.append(f":s{n} ich:direction dance:{direction} .")
    return "\n".join(lines)


def log_odds(kb: ontoprob.KnowledgeBase, state: str) -> float:
    chances = {str(each).rpartition("#")[2]: p for each, p in kb.infer("ich:danceType")[":d", "ich:danceType"].items()}
    return math.log(chances.pop(state)) - math.log(sum(chances.values()))


def measure(name: str, text: str, path: Path) -> None:
    path.write_text(text)
    kb = ontoprob.load(path)

    def command(verb: str) -> Callable[[], object]:
        words = [sys.executable, "-m", "ontoprob", verb, str(path), *QUESTION]
        return lambda: subprocess.run(words, check=True, capture_output=True)

    for scope, runs, jobs in (
        ("loaded", 7, [lambda: kb.infer("ich:danceType", about=":d"), lambda: kb.explain("ich:danceType", about=":d")]),
        ("command", 2, [command("infer"), command("explain")]),
    ):
        inferring, explaining = (best(job, runs) for job in jobs)
        print(
            f"{name:<9}{scope:<8} infer {inferring:6.3f} s  explain {explaining:6.3f} s  {explaining / inferring:4.1f}×"
        )
    found = kb.explain("ich:danceType", about=":d")
    state, heaviest = found.outcomes[0].statement.rpartition(":")[2], found.evidence[0]
    path.write_text(text.replace(f"{heaviest.statement} .", ""))
    weight = log_odds(kb, state) - log_odds(ontoprob.load(path), state)
    print(
        f"{'':<9}{found.evidence_count:,} weights; the heaviest is {heaviest.weight:.12f}, from scratch {weight:.12f}"
    )


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 1000
    with tempfile.TemporaryDirectory() as folder:
        for name in ("written", "gaps", "hole", "detected"):
            measure(name, performance(count, name), Path(folder, "performance.ttl"))
