"""The branches and outcomes of the distribution language."""

from __future__ import annotations

import math
from dataclasses import replace

from ontoprob.graph import spelling
from ontoprob.theory.cursor import OUTCOMES
from ontoprob.theory.expression_parser import ExpressionParser
from ontoprob.theory.expressions import (
    ALWAYS,
    Aggregate,
    Branch,
    Combination,
    Constant,
    Entries,
    Entry,
    Expression,
    Learn,
    Normal,
    Numeral,
    Outcome,
    Parameter,
    ProbabilityTable,
    Proportional,
    Refusal,
)
from ontoprob.theory.operators import constant_value
from ontoprob.theory.table_rows import read_rows
from ontoprob.theory.tokens import DistributionError, Token, tokenize


class Parser(ExpressionParser):
    def branches(self) -> tuple[Branch, ...]:
        branches = []
        while self._accept("if"):
            condition, written = self._with_text(self._condition)
            outcome, outcome_text = self._with_text(self._outcome)
            branches.append(Branch(condition, outcome, written, outcome_text))
            self._expect("else", "`else`, with the outcome for all other cases")
        outcome, outcome_text = self._with_text(self._outcome)
        self._expect("<end>", "the end of the distribution")
        return (*branches, Branch(ALWAYS, outcome, "", outcome_text))

    def _outcome(self) -> Outcome:
        if self._next.kind not in ("{", *OUTCOMES):
            raise self._unexpected("an outcome: `{ ... }`, " + ", ".join(f"`{word}`" for word in OUTCOMES))
        kind, _, at = self._take()
        if kind == "uniform":
            return Entries(at, (Entry(None, None),))
        if kind == "learn":
            return self._learn(Learn(at, "table"))
        if kind == "table":
            return self._table(at)
        if kind == "{":
            entries = self._separated(self._entry)
            self._expect("}", "`,` or `}`")
            if sum(entry.state is None for entry in entries) > 1:
                raise DistributionError("distribution-syntax", "`others` stands twice.", "Keep one.", at)
            return Entries(at, entries)
        self._expect("(")
        outcome: Outcome
        if kind == "proportional":
            outcome = Proportional(at, self._numeric())
        elif kind == "error":
            message = self._expect("<string>", "a message in quotes")
            outcome = Refusal(at, spelling.lexical(self._literal(message.text, message.offset)))
        else:
            outcome = self._normal(at) if kind == "normal" else self._combination(kind, at)
        self._expect(")")
        return self._learn(outcome) if isinstance(outcome, Learn) else outcome

    def _table(self, at: int) -> ProbabilityTable:
        states = self._separated(lambda: self._with_text(self._plain_value))
        self._expect("given", "`,` or `given`")
        given = self._separated(lambda: self._with_text(self._value))
        body = self._expect("<rows>", "the rows of the table, between `[` and `]`")
        rows = read_rows(body, len(given), len(states), self._value_at)
        spellings = tuple(text for _, text in (*states, *given))
        return ProbabilityTable(
            at, tuple(each for each, _ in states), tuple(each for each, _ in given), rows, spellings
        )

    def _plain_value(self) -> Constant:
        if isinstance(value := self._value(), Constant):
            return value
        cure = "Write an IRI or a literal. Terms and ?variables stand after `given`."
        raise DistributionError("distribution-syntax", "A table has plain values here.", cure, value.offset)

    def _value_at(self, text: str, at: int) -> Constant:
        """Of a part of a token."""
        outer = self._tokens, self._position
        self._tokens, self._position = [Token(kind, word, at + offset) for kind, word, offset in tokenize(text)], 0
        value = self._plain_value()
        self._expect("<end>", "`,` or `)`")
        self._tokens, self._position = outer
        return value

    def _normal(self, at: int) -> Normal | Learn:
        mean = self._learnable()
        self._expect(",")
        deviation = self._learnable()
        if isinstance(mean, Expression) and isinstance(deviation, Expression):
            return Normal(at, mean, deviation)
        parameters = self._parameter(mean), self._parameter(deviation)
        if parameters[1].value is not None and parameters[1].value <= 0:
            raise DistributionError("bad-learn", "The standard deviation is not above 0.", "Make it positive.", at)
        return Learn(at, "normal", parameters=parameters, template="normal({}, {})")

    def _combination(self, kind: str, at: int) -> Combination | Learn:
        cause, written = self._with_text(self._condition)
        self._expect(",")
        weight = self._learnable() if kind == "noisy_or" else self._numeric()
        leak = self._learnable() if kind == "noisy_or" and self._accept(",") else Numeral(at, 0.0)
        if isinstance(weight, Expression) and isinstance(leak, Expression):
            variables, has_per = self._items(cause, weight)
            return Combination(at, Aggregate(at, kind, (cause, weight), variables, kind, has_per), leak)
        parameters = self._parameter(weight), self._parameter(leak)
        if any(each.value is not None and not 0 <= each.value <= 1 for each in parameters):
            raise DistributionError("bad-learn", "A probability is not between 0 and 1.", "Correct it.", at)
        (variables, has_per), per = self._with_text(lambda: self._items(cause))
        written = written.replace("{", "{{").replace("}", "}}")
        template = f"noisy_or({written}, {{}}, {{}}{' ' * has_per}{per})"
        causes = Aggregate(at, "total", (cause,), variables, kind, has_per)
        return Learn(at, kind, parameters=parameters, causes=causes, template=template)

    def _learnable(self) -> Expression | Parameter:
        if not self._accept("learn"):
            return self._numeric()
        return Parameter(True, self._constant(self._numeric()) if self._accept("prior") else None)

    def _parameter(self, number: Expression | Parameter) -> Parameter:
        return number if isinstance(number, Parameter) else Parameter(False, self._constant(number))

    def _constant(self, number: Expression) -> float:
        if (value := constant_value(number)) is None or not math.isfinite(value):
            message, cure = "Beside `learn`, this must be a plain number.", "Write a numeral, and choose it with `if`."
            raise DistributionError("bad-learn", message, cure, number.offset)
        return value

    def _learn(self, outcome: Learn) -> Learn:
        """What may follow any form of `learn`."""
        if self._accept("given"):
            given = dict(self._separated(lambda: self._with_text(self._value)))
            outcome = replace(outcome, given=tuple(given), spellings=tuple(given.values()))
        if outcome.form == "table" and self._accept("prior"):
            if self._next.kind not in ("{", "uniform"):
                raise self._unexpected("the numbers of the prior, in `{ ... }`")
            prior, written = self._with_text(self._outcome)
            assert isinstance(prior, Entries)
            outcome = replace(outcome, prior=prior, template=written)
        at, cure = self._next.offset, "Say how many examples it is worth, as in `strength 10`."
        if self._accept("strength"):
            if (strength := self._constant(self._numeric())) < 0:
                raise DistributionError("bad-learn", "The strength is below 0.", cure, at)
            return replace(outcome, strength=strength)
        if outcome.has_prior:
            raise DistributionError("bad-learn", "The prior has no strength.", cure, outcome.offset)
        return outcome

    def _entry(self) -> Entry:
        state = None if self._accept("others") else self._value()
        self._expect("=")
        return Entry(state, None if self._accept("rest") else self._numeric())
