import random

import pytest

from ontoprob.theory.cursor import MAX_NESTING
from ontoprob.theory.operators import constant_value
from ontoprob.theory.parser import Parser
from ontoprob.theory.tokens import DistributionError


def parse(text):
    numbers = {}
    return Parser(text, {"": "http://example.org/"}, lambda term: numbers.setdefault(term, len(numbers))).branches()


def random_arithmetic(rng, depth):
    if not depth:
        return rng.choice(["2", "3.5", ".5", "1e-1", "7"])
    left, right = (random_arithmetic(rng, rng.randrange(depth)) for _ in range(2))
    forms = [f"{left} {operator} {right}" for operator in "+-*/"]
    return rng.choice([*forms, f"({left})", f"-{left}", f"2 ^ -.5 ^ 2 * {left}", f"min({left}, {right})"])


def test_arithmetic_binds_as_in_python():
    rng = random.Random(0)
    for _ in range(500):
        text = random_arithmetic(rng, 4)
        try:
            expected = eval(text.replace("^", "**"))
        except ZeroDivisionError:
            continue
        assert constant_value(parse(f"{{ :a = {text} }}")[0].outcome.entries[0].probability) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        (
            "IF NOT :a(?x) Or :b(?x) AND :c(?x) Uniform ELSE uniform",
            "if (not :a(?x)) or (:b(?x) and :c(?x)) uniform else uniform",
        ),
        (
            "if ?x in (:a, 'b') uniform else uniform",
            'if ?x = <http://example.org/a> or ?x = """b""" uniform else uniform',
        ),
        ("if (?n + 1) * 2<3 # why\r\n uniform else uniform", "if (((?n+1)*2) < 3) uniform else uniform"),
        ("uniform", "{ others = rest }"),
    ],
)
def test_spellings_that_mean_the_same(text, plain):
    first, second = ([(branch.condition, branch.outcome) for branch in parse(each)] for each in (text, plain))
    assert first == second


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("if :a(?x) uniform§", "`else`"),
        ("{ :a = 0.5 §:b = 0.5 }", "`,` or `}`"),
        ("{ §Waltz = 1 }", ":Waltz"),
        ("§unifrom", "Did you mean uniform?"),
        ("{ :a = 60§% }", "fraction"),
        ("{ :a = 0,6§, :b = rest }", "point"),
        ("if §?x uniform else uniform", "bound"),
        ("if any(§count(:a(?x)) > 1) uniform else uniform", "nest"),
        ("{ §ex:a = 1 }", "op:prefix"),
        ("§", "ends"),
    ],
)
def test_a_slip_is_pointed_at(text, words):
    with pytest.raises(DistributionError) as caught:
        parse(text.replace("§", ""))
    assert caught.value.offset == text.index("§")
    assert words in caught.value.message + caught.value.cure


@pytest.mark.parametrize("opening", ["(", "-", "abs(", "2^", "1+2-"])
def test_deep_nesting_is_refused(opening):
    with pytest.raises(DistributionError, match=str(MAX_NESTING)):
        parse("{ :a = " + opening * 5000 + "1 }")


def test_long_is_not_deep():
    branches = parse(
        "if ?n < " + " + ".join(["1"] * 5000) + " uniform else " + "if :a(?x) uniform else " * 3000 + "uniform"
    )
    assert constant_value(branches[0].condition.operands[1]) == 5000
    assert len(branches) == 3002
