"""The SSBN: a card for each variable, with its finding or its posterior, and a stack for each repeated part."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ontoprob.arrays import Ints, distinct, ints
from ontoprob.errors import Fault, QueryError
from ontoprob.graph.terms import UNBOUND
from ontoprob.grounding.situation import Situation
from ontoprob.grounding.ssbn import SSBN
from ontoprob.inference.strategy import Method
from ontoprob.results.pictures import cards, svg
from ontoprob.results.pictures.beliefs import Beliefs
from ontoprob.results.pictures.captions import captions, listed
from ontoprob.results.pictures.cards import Card
from ontoprob.results.pictures.diagram import DOTTED, SOLID, diagram
from ontoprob.results.pictures.folding import fold
from ontoprob.results.pictures.influences import Influences, Role
from ontoprob.results.pictures.page import SAMPLE, Key, page
from ontoprob.results.pictures.picture import Picture
from ontoprob.results.wording import counted

_WIDEST, _BARS, _IN_TOOLTIP, _SAMPLED = 960, 5, 10, 100


def draw_ssbn(
    situation: Situation,
    targets: Sequence[int],
    about: Ints | None,
    warnings: Sequence[Fault] = (),
    *,
    memory: int | None = None,
    method: Method = "auto",
    seed: int = 0,
) -> Picture:
    """Raises what `infer` would, and `QueryError` if no variable or triple was asked about."""
    ssbn = SSBN(situation, targets, about, is_joint=True, memory=memory)
    influences = Influences(ssbn)
    if not len(influences.shown):
        cure = "Ask about an individual that has a variable, as `ontoprob infer` lists them, or about another term."
        raise QueryError(Fault("nothing-to-draw", "Nothing that was asked about is uncertain or has a finding.", cure))
    beliefs, folding = Beliefs(influences, memory, method, seed), fold(influences)
    deck = [_Writer(influences, beliefs).card(members) for members in folding.members]
    arcs = {arc: DOTTED if deck[arc[1]].role is Role.CONSTRAINT else SOLID for arc in folding.arcs}
    summary = _summary(deck)
    notes = [
        f"{summary}.",
        *[f"Figures with ≈ are approximate: {beliefs.solution.diagnostics}."] * _is_approximate(deck),
    ]
    sentences = [*map(str, deck), *(f"{_name(deck[a])} is a parent of {_name(deck[b])}." for a, b in arcs)]
    body = diagram([cards.sketch(card) for card in deck], arcs, _WIDEST)
    drawn = page(_title(situation, targets, about), notes, " ".join(sentences), body, _keys(deck))
    summary += ", with approximate posteriors" * _is_approximate(deck)
    return Picture(drawn, summary, situation.dataset, (*warnings, *ssbn.warnings, *beliefs.solution.warnings))


def _title(situation: Situation, targets: Sequence[int], about: Ints | None) -> str:
    def some(terms: Sequence[int]) -> str:
        return listed([situation.names.short(term) for term in terms[:3]], len(terms))

    return (
        "SSBN" + f" for {some(targets)}" * bool(targets) + ("" if about is None else f" about {some(about.tolist())}")
    )


def _name(card: Card) -> str:
    return f"{card.heading} ({card.subject})"


def _is_approximate(deck: Sequence[Card]) -> bool:
    return any(card.is_approximate for card in deck)


def _summary(deck: Sequence[Card]) -> str:
    counts = {role: sum(card.count for card in deck if card.role is role) for role in Role}
    variables, findings = sum(counts[role] for role in (Role.OPEN, Role.SOFT, Role.FINDING)), counts[Role.FINDING]
    parts = [counted(variables, "random variable") + f" ({findings:,} observed)" * bool(findings)] * bool(variables)
    nouns = {Role.FACT: "fact", Role.DERIVED: "derived triple", Role.CONSTRAINT: "constraint"}
    parts += [counted(counts[role], noun) for role, noun in nouns.items() if counts[role]]
    stacks = [card.count for card in deck if card.count > 1]
    return ", ".join(parts) + f"; {sum(stacks):,} are folded into {counted(len(stacks), 'stack')}" * bool(stacks)


def _keys(deck: Sequence[Card]) -> Iterator[Key]:
    yield cards.sample(Role.OPEN, is_asked=True), "asked about"
    yield from ((cards.sample(role), cards.MEANINGS[role]) for role in sorted({card.role for card in deck}))
    if any(card.count > 1 for card in deck):
        yield cards.sample(Role.OPEN, is_stack=True), "stack of folded nodes"
    if _is_approximate(deck):
        bar = cards.bar(SAMPLE[0], 0.7, svg.BLUE, is_approximate=True)
        yield svg.Sketch(*SAMPLE, bar.at(0, 3.5)), "approximate"


class _Writer:
    """Finds the words and figures of cards."""

    def __init__(self, influences: Influences, beliefs: Beliefs) -> None:
        self._influences, self._beliefs = influences, beliefs
        self._situation, self._names = influences.situation, influences.situation.names

    def card(self, members: Ints) -> Card:
        influences, first, count = self._influences, int(members[0]), len(members)
        role, terms = Role(influences.roles[first]), distinct(influences.terms[members]).tolist()
        tooltip = listed([self._full_name(vertex) for vertex in members[:_IN_TOOLTIP].tolist()], count)
        flags = bool(influences.is_asked[first]), bool(self._beliefs.is_approximate[members].any())
        card = Card(role, "", "", tooltip, count, *flags)
        if role is Role.CONSTRAINT:
            return replace(card, title="constraint", subject=self._axioms(members))
        if terms[1:]:
            subject = listed(captions(self._names, terms[:2]), len(terms))
            return replace(card, title=cards.MEANINGS[role], subject=subject, is_approximate=False)
        arguments = captions(self._names, influences.arguments(first))
        subject = (" → " if len(arguments) == 2 else ", ").join(arguments)
        card = replace(card, title=captions(self._names, terms)[0], subject=listed([subject], count))
        if role is Role.FINDING and count == 1:
            return replace(card, value=f"= {self._states([int(influences.values[first])])[0]}")
        if role is Role.SOFT:
            card = replace(card, evidence=self._evidence(first) if count == 1 else ["each has evidence"])
        if (resident := self._situation.residents.get(terms[0])) and resident.is_continuous:
            return replace(card, value=self._number(members, card.is_approximate))
        note = "" if count == 1 else "share of findings" if role is Role.FINDING else "mean posterior"
        if resident and resident.default is not None and role is not Role.FINDING:
            note = "decision, by default"
        return replace(card, bars=self._bars(members), note=note)

    def _full_name(self, vertex: int) -> str:
        influences = self._influences
        if influences.roles[vertex] == Role.CONSTRAINT:
            owner = influences.constraints[vertex - influences.first_constraint]
            return influences.ssbn.grounder.owner_name(owner).replace("`", "")
        arguments = ", ".join(map(self._names.short, influences.arguments(vertex)))
        return f"{self._names.short(influences.terms[vertex])}({arguments})"

    def _axioms(self, constraints: Ints) -> str:
        sample = constraints[:: len(constraints) // _SAMPLED + 1]
        labels = (self._full_name(vertex) for vertex in sample.tolist())
        axioms = dict.fromkeys(re.sub(r"^an axiom \((.*)\)$", r"\1", each.rsplit(" for ", 1)[0]) for each in labels)
        return "such as " * (len(sample) < len(constraints)) + "; ".join(axioms)

    def _states(self, states: Sequence[int]) -> list[str]:
        values = [state for state in states if state != UNBOUND]
        named = dict(zip(values, captions(self._names, values), strict=True))
        return [named.get(state, "no value") for state in states]

    def _bars(self, members: Ints) -> list[tuple[str, float]]:
        schema, shares = self._situation.schema, self._beliefs.shares(members)
        if {share.state for share in shares} <= {schema.true, schema.false}:
            return [("true", sum(chance for state, chance in shares if state == schema.true))]
        shares = [share for share in shares if share.state != UNBOUND or share.probability > 0]
        own, rest = (shares[: _BARS - 1], shares[_BARS - 1 :]) if shares[_BARS:] else (shares, [])
        bars = list(zip(self._states([each.state for each in own]), (each.probability for each in own), strict=True))
        return bars + [(f"{len(rest):,} others", sum(each.probability for each in rest))] * bool(rest)

    def _number(self, members: Ints, is_approximate: bool) -> str:
        means, sign = self._beliefs.means[members], "≈ " * is_approximate
        if not len(means := means[~np.isnan(means)]):
            return "no value"
        if len(members) == 1:
            return f"{sign}mean {means[0]:.4g}, sd {self._beliefs.deviations[members[0]]:.3g}"
        is_known = self._influences.roles[members[0]] == Role.FINDING
        return f"{sign}{'from' if is_known else 'means from'} {means.min():.4g} to {means.max():.4g}"

    def _evidence(self, vertex: int) -> list[str]:
        term, columns = int(self._influences.terms[vertex]), [ints([a]) for a in self._influences.arguments(vertex)]
        stated, denied = self._situation.observations[term], self._situation.findings[term].denied.follow(columns[0])[1]
        rows = stated.about(columns)[1]
        states = self._states([*stated.values[rows[:3]].tolist(), *denied[:3].tolist()])
        lines = [f"{stated.confidences[row]:.3g} for {state}" for row, state in zip(rows[:3], states, strict=False)]
        lines += [f"not {state}" for state in states[len(lines) :]]
        total = len(rows) + len(denied)
        return lines if total <= 3 else [*lines[:2], f"and {total - 2:,} more"]
