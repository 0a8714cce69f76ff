"""Runs of branches that are looked up, against testing each branch in turn."""

from random import Random

import pytest

from ontoprob.grounding import branches

WORDS = ['"a"', '"a"@en', '"a"@el', '"b"', '"b"@en', ":x"]
STATES = [":x", ":y", ":z"]


def random_model(draw):
    """Some conditions repeat, some values are absent, and some runs are broken by a condition of another form."""
    forms = [
        lambda: f":first(?this) = {draw.choice(STATES)} and :second(?this) = {draw.choice(STATES)}",
        lambda: f":first(?this) = {draw.choice(STATES)} and ?word = {draw.choice(WORDS[::3])}",
        lambda: f"?word = {draw.choice(WORDS)}",
        lambda: f":first(?other) = {draw.choice(STATES)} and :second(?this) = {draw.choice(STATES)}",
        lambda: f":first(?this) = :x and :second(?this) != {draw.choice(STATES)}",
    ]
    conditions = [form() for form in (forms[0], *draw.choices(forms, k=4)) for _ in range(draw.randint(1, 4))]
    rows = "".join(f"if {each} {{ :x = {draw.random():.3f}, :y = rest }} else " for each in conditions)
    declared = "a owl:FunctionalProperty ; rdfs:domain :Item ; op:state :x, :y, :z ; op:distribution"
    facts = [f":i{n} :word {word} ; :near :i{draw.randrange(8)} ." for n, word in enumerate(WORDS)]
    return f"""
        :first {declared} "{{ :x = 0.5, :y = 0.3, :z = rest }}" . :second {declared} "uniform" .
        :third {declared} '''{rows} uniform''' ;
            op:context "OPTIONAL {{ ?this :word ?word ; :near ?other }}" .
        :i0 :first :y . :i1 :second :x . :i2 :third :x . {" ".join(f":i{n} a :Item ." for n in range(7))}
        {" ".join(facts)}"""


@pytest.mark.parametrize("seed", range(15))
def test_a_run_that_is_looked_up_gives_what_its_tests_give(knowledge, posteriors, monkeypatch, seed):
    kb, look_ups, look_up = knowledge(random_model(Random(seed))), [], branches._look_up
    monkeypatch.setattr(branches, "_look_up", lambda *given: look_ups.append(given) or look_up(*given))
    monkeypatch.setattr(branches, "SHORTEST_RUN", 1000)
    expected = posteriors(kb)
    assert not look_ups
    monkeypatch.setattr(branches, "SHORTEST_RUN", 1)
    assert posteriors(kb) == expected
    assert look_ups
