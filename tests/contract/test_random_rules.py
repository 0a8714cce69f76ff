"""Random models with soft facts, rules and constraints, against the closure of each world."""

from functools import cache
from graphlib import TopologicalSorter
from itertools import product
from random import Random

import numpy as np
import pytest

from ontoprob.errors import EvidenceError
from ontoprob.grounding import wide
from ontoprob.inference.network import Kind
from tests.contract.cases import exactly
from tests.contract.reference.random_rule_models import random_rule_model
from tests.contract.reference.worlds import local

SEEDS = [
    *range(50),
    86,  # No world is consistent with the evidence.
    *(284, 403),  # One rule explains a finding, while another starts from it.
    *(1698, 2278),  # Variables only seem to rest on each other's draws.
]
solved = cache(random_rule_model)


def reportable(model, oracle, posteriors):
    """{term: its posteriors} for the terms with uncertain triples. What a finding fixes is not reported."""
    partitions = {state: each.name for each in model.residents.values() for state in each.states}
    fixed = {triple for each in oracle.variables if oracle.certain & set(each.triples) for triple in each.triples}
    fixed |= {(subject, name, value) for (name, subject), value in model.measurements.items()}
    terms = {}
    for triple, probability in posteriors.items():
        term = partitions.get(triple[2], triple[2]) if triple[1] == "a" else triple[1]
        if triple not in fixed and term != ":InForce":
            terms.setdefault(term, {})[triple] = probability
    return {term: own for term, own in sorted(terms.items()) if own.keys() - oracle.certain}


def rows(model, posteriors):
    """Each posterior under each name of its individuals."""
    return {
        " ".join(map(local, spelling)): probability
        for triple, probability in posteriors.items()
        for spelling in product(*({part, model.aliases.get(part, part)} for part in triple))
    }


def assert_agrees(found, expected):
    """A triple of probability 0 may be listed or not."""
    assert dict.fromkeys(expected, 0) | found == exactly(dict.fromkeys(found, 0) | expected)


def test_the_seeds_cover_the_contract():
    models = [solved(seed)[0] for seed in SEEDS]
    text = "\n".join(model.turtle() for model in models)
    words = """swrl:Imp intersectionOf unionOf someValuesFrom allValuesFrom hasValue propertyChainAxiom Transitive
        Symmetric subPropertyOf inverseOf equivalentClass disjointWith Nothing Irreflexive Asymmetric InverseFunctional
        propertyDisjointWith maxCardinality NegativePropertyAssertion proportional( noisy_or( op:context sameAs"""
    assert [word for word in words.split() if word not in text] == []
    kinds = {resident.kind for model in models for resident in model.residents.values()}
    assert kinds == {"class", "relation", "partition", "functional", "normal"}
    assert any(model.measurements for model in models)
    assert not all(solved(seed)[2] for seed in SEEDS)


@pytest.mark.parametrize("seed", SEEDS)
def test_posteriors_agree_with_enumeration(seed, load, frame):
    model, oracle, posteriors = solved(seed)
    kb, terms, random = load(model.turtle()), reportable(model, oracle, posteriors), Random(seed)
    if not posteriors:
        with pytest.raises(EvidenceError):
            kb.infer()
    elif terms:
        assert_agrees(frame(kb.infer(*terms)), rows(model, {t: p for own in terms.values() for t, p in own.items()}))
        term = random.choice(list(terms))
        subject = random.choice(sorted(terms[term]))[0]
        own = {triple: probability for triple, probability in terms[term].items() if triple[0] == subject}
        assert_agrees(frame(kb.infer(term, about=subject)), rows(model, own))


@pytest.mark.parametrize("seed", [*range(12), 98])
def test_diagrams_leave_the_network_without_a_cycle(seed, load, frame, monkeypatch):
    """A chain that a variable reads must not have that variable among its leaves."""
    monkeypatch.setattr(wide, "NARROW", 0)
    monkeypatch.setattr(wide, "CELLS_PER_NODE", 1e-9)
    model, oracle, posteriors = solved(seed)
    kb, terms = load(model.turtle()), reportable(model, oracle, posteriors)
    network = kb.ssbn(*terms).network
    scopes = np.split(network.scopes, network.scope_starts[1:-1])
    families = (scope for scope, kind in zip(scopes, network.kinds, strict=True) if kind <= Kind.FUNCTION)
    TopologicalSorter({scope[-1]: scope[:-1] for scope in families}).prepare()
    if terms:
        assert_agrees(frame(kb.infer(*terms)), rows(model, {t: p for own in terms.values() for t, p in own.items()}))
