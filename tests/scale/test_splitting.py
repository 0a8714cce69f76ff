"""Every share gives each of its variables the posterior that the whole graph does."""

from contextlib import suppress

import pytest

import ontoprob
from ontoprob.arrays import ints
from ontoprob.scale.dealing import Groups
from ontoprob.scale.question import Question
from ontoprob.scale.shares import Solved, merged, solve
from ontoprob.scale.sources import UntraceableError
from ontoprob.scale.splitting import Splitter
from tests.contract.cases import cases
from tests.contract.reference.random_models import random_model
from tests.contract.reference.random_rule_models import random_rule_model
from tests.scale.cases import APART, DANCES, FAST, KIND, REIFIED, SUPPOSED, TIED, reading
from tests.scale.comparing import outcome, rows, same_as


def one_by_one(dataset, question):
    """The answers of a share for each individual: the smallest shares that there can be."""
    splitter = Splitter(dataset, question)
    hands = [[each] for each in Groups(splitter.plan, splitter.gatherer).individuals] or [[]]
    return [solve(splitter.share(ints(hand)), question, None) for hand in hands]


def assert_shares_agree(path, question):
    expected = outcome(lambda: question.put_to(ontoprob.load(path), None))
    dataset = ontoprob.load(path).dataset

    def run():
        shares = one_by_one(dataset, question)
        for share in (each for each in shares if isinstance(each, Solved) and isinstance(expected, dict)):
            own = rows(merged([share], dataset))
            assert own == same_as({triple: expected.get(triple) for triple in own})
        return merged(shares, dataset)

    assert outcome(run) == same_as(expected)
    return expected


@cases("model, facts", APART | {"reifiers": REIFIED})
def test_individuals_that_do_not_bear_on_each_other_are_solved_apart(model, facts, write):
    path = write(model + facts)
    assert isinstance(assert_shares_agree(path, Question()), dict)
    dataset = ontoprob.load(path).dataset
    a, b = (dataset.graph.terms[f"<http://example.org/kb#{name}>"] for name in "ab")
    assert b not in Splitter(dataset, Question()).gatherer.around(ints([a])).reached


@cases("model, facts", TIED)
def test_individuals_that_are_tied_stay_together(model, facts, write):
    path = write(model + facts)
    assert isinstance(outcome(ontoprob.load(path).infer), dict)
    with suppress(UntraceableError):
        assert_shares_agree(path, Question())


@pytest.mark.parametrize("given", [":a2 a :Fast", "not :a1 a :Fast", ":a1 :stepOf :a 0.5", ":b owl:sameAs :a"])
def test_what_if_evidence_reaches_every_share(given, write):
    assert isinstance(assert_shares_agree(write("".join(APART["evidence below"])), Question(given=(given,))), dict)


@cases("facts, given", SUPPOSED)
def test_what_if_evidence_that_makes_more_facts_matter(facts, given, write):
    with suppress(UntraceableError):
        assert isinstance(assert_shares_agree(write(KIND + FAST + DANCES + facts), Question(given=(given,))), dict)


def test_a_value_is_spelled_alike_in_every_share(write):
    model = reading("bound(?n)", "?this :bars ?n FILTER(STR(?n) = '8')")
    assert isinstance(assert_shares_agree(write(model + DANCES + ":a :bars 8.0 . :b :bars 8 ."), Question()), dict)


def test_soft_what_if_evidence_ties_again_what_a_finding_had_parted(write):
    path = write("".join(APART["a parent with a finding"]))
    assert isinstance(assert_shares_agree(path, Question(given=(":m :kind :Reel 0.6",))), dict)


@pytest.mark.parametrize("seed", range(15))
def test_random_models(seed, write):
    assert_shares_agree(write(random_model(seed).turtle()), Question())


@pytest.mark.parametrize("seed", range(15))
def test_random_rules(seed, write):
    model = random_rule_model(seed)[0]
    assert_shares_agree(write(model.turtle()), Question())
