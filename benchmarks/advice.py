"""Advice on synthetic data against pyAgrum, in CPU time: values of information, and a decision for each individual.

    python benchmarks/advice.py [STEPS [ELEMENTS]]

Our times include grounding. Neither side's include reading the data or building the peer's network.
"""

import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pyagrum as gum

import ontoprob
from benchmarks.timing import timed

PREFIXES = """@prefix : <http://example.org/> . @prefix op: <https://w3id.org/ontoprob#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""
CHAIN = """:dance a :Dance . :Fast rdfs:subClassOf :Dance ; op:distribution "uniform" .
:Leap rdfs:subClassOf :Step ; op:context "OPTIONAL { ?this :after ?last }" ; op:distribution '''
    if :Fast(:dance) and :Leap(?last) { true = 0.9, false = rest }
    else if :Leap(?last) { true = 0.6, false = rest } else { true = 0.3, false = rest }''' .
"""
ELEMENTS = """:Documented rdfs:subClassOf :Element ; op:defaultChoice false .
:Frail rdfs:subClassOf :Element ; op:context "?this :risk ?risk" ; op:distribution "{ true = ?risk, false = rest }" .
:worth op:population "?this a :Element" ;
    op:utility "if :Documented(?this) { -30 } else if :Frail(?this) { -100 } else { 0 }" .
"""


def ours(text: str, *targets: str) -> tuple[Any, float]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.ttl")
        path.write_text(PREFIXES + text)
        kb = ontoprob.load(path)
    kb.advise(*targets)  # loads the compiled code
    return timed(lambda: kb.advise(*targets))


def report(title: str, own: float, peer: float, difference: float) -> None:
    print(f"{title}: {own:.3f} s, pyAgrum {peer:.3f} s, ratio {peer / own:.1f}, largest difference {difference:.1e}")


def information(steps: int) -> None:
    data = "".join(f":s{n:06} a :Step{f' ; :after :s{n - 1:06}' * (n > 0)} .\n" for n in range(steps))
    advice, own = ours(CHAIN + data, ":Fast")
    network = gum.BayesNet()
    network.add("fast", 2)
    network.cpt("fast").fillWith([0.5, 0.5])
    for n in range(steps):
        network.add(f"s{n}", 2)
        for parent in (f"s{n - 1}", "fast") if n else ():
            network.addArc(parent, f"s{n}")
        network.cpt(f"s{n}").fillWith([0.7, 0.3, 0.4, 0.6, 0.7, 0.3, 0.1, 0.9] if n else [0.7, 0.3])

    def peer_bits() -> Any:
        """By the same method, which is far faster than pyAgrum's own for one pair at a time."""
        engine, given = gum.LazyPropagation(network), []
        for state in range(2):
            engine.setEvidence({"fast": state})
            engine.makeInference()
            given.append([engine.posterior(f"s{n}").toarray() for n in range(steps)])
        return (np.array(given) / 2 * np.log2(given / np.mean(given, axis=0))).sum(axis=(0, 2))

    bits, peer = timed(peer_bits)
    found = advice.observations.sort("subject")["bits"].to_numpy()
    report(f"Bits of {steps:,} steps", own, peer, np.abs(found - bits[1:]).max())


def decisions(elements: int) -> None:
    risks = np.random.default_rng(0).integers(1, 1000, elements) / 1000
    advice, own = ours(ELEMENTS + "".join(f":e{n:07} a :Element ; :risk {risk} .\n" for n, risk in enumerate(risks)))
    diagram = gum.fastID("frail->$worth<-*documented")
    diagram.utility("worth").fillWith([0, -100, -30, -30])

    def peer_best(risk: float) -> Any:
        diagram.cpt("frail").fillWith([1 - risk, risk])
        engine = gum.ShaferShenoyLIMIDInference(diagram)
        engine.makeInference()
        return engine.MEU()["mean"]

    best, peer = timed(lambda: [peer_best(risk) for risk in risks.tolist()])
    found = advice.options.filter("is_best").sort("subject")["expected_utility"].to_numpy()
    report(f"Decisions on {elements:,} elements", own, peer, np.abs(found - best).max())


if __name__ == "__main__":
    for steps in [int(sys.argv[1])] if sys.argv[1:] else [1_000, 5_000]:
        information(steps)
    decisions(int(sys.argv[2]) if sys.argv[2:] else 20_000)
