"""The conditions, numbers and values of the distribution language, by recursive descent.

A parenthesis may open a condition or a number, so both share one ladder of precedence, and each operator then checks
the sort of its operands.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping

from ontoprob.errors import did_you_mean
from ontoprob.graph import spelling
from ontoprob.graph.vocabulary import FALSE, TRUE, XSD
from ontoprob.theory.cursor import AGGREGATES, FUNCTIONS, Cursor
from ontoprob.theory.expressions import (
    ALWAYS,
    Aggregate,
    Arithmetic,
    Call,
    Condition,
    Constant,
    Expression,
    Numeral,
    Value,
    Variable,
    variables_in,
    walk,
)
from ontoprob.theory.tokens import DistributionError

_COMPARISONS = ("=", "!=", "<", "<=", ">", ">=")
_STARTS = ("<numeral>", "<variable>", "<string>", "true", "false", "(", "bound", *FUNCTIONS, *AGGREGATES)


class ExpressionParser(Cursor):
    """`number` gives the number of a spelled term. After parsing, `iris` tells where each IRI first stood."""

    def __init__(self, text: str, prefixes: Mapping[str, str], number: Callable[[str], int]) -> None:
        super().__init__(text)
        self._prefixes, self._number = prefixes, number
        self.iris: dict[str, int] = {}

    def _condition(self) -> Expression:
        return self._as_condition(self._joined("or"))

    def _numeric(self) -> Expression:
        return self._as_number(self._sum())

    def _value(self) -> Value:
        return self._as_value(self._signed())

    def _joined(self, operator: str) -> Expression:
        operand = self._negation if operator == "and" else lambda: self._joined("and")
        operands = self._separated(operand, operator)
        if len(operands) == 1:
            return operands[0]
        return Condition(operands[0].offset, operator, tuple(map(self._as_condition, operands)))

    def _negation(self) -> Expression:
        at = self._next.offset
        if self._accept("not"):
            return Condition(at, "not", (self._as_condition(self._nested(self._negation)),))
        left = self._sum()
        if self._accept("in"):
            value, options = self._as_value(left), self._listed(self._value)
            return Condition(at, "or", tuple(Condition(at, "=", (value, option)) for option in options))
        if self._next.kind not in _COMPARISONS:
            return left
        operator, right = self._take().kind, self._sum()
        if operator in ("=", "!=") and all(isinstance(side, Value | Numeral) for side in (left, right)):
            return Condition(at, operator, (self._as_value(left), self._as_value(right)))
        return Condition(at, operator, (self._as_number(left), self._as_number(right)))

    def _sum(self) -> Expression:
        return self._chain(self._product, "+", "-")

    def _product(self) -> Expression:
        return self._chain(self._signed, "*", "/")

    def _chain(self, operand: Callable[[], Expression], *operators: str) -> Expression:
        """Left to right. A run of one operator is one flat expression, so a long sum is not a deep one."""
        left, depth = operand(), self._depth
        while (operator := self._next.kind) in operators:
            self._deepen()
            self._take()
            operands = left, *self._separated(operand, operator)
            left = Arithmetic(left.offset, operator, tuple(map(self._as_number, operands)))
        self._depth = depth
        return left

    def _signed(self) -> Expression:
        if self._next.kind in ("+", "-"):
            sign, _, at = self._take()
            operand = self._as_number(self._nested(self._signed))
            if sign == "+":
                return operand
            if isinstance(operand, Numeral):
                return Numeral(at, -operand.value, operand.text[1:] if "-" in operand.text[:1] else "-" + operand.text)
            return Arithmetic(at, "negative", (operand,))
        base = self._primary()
        if self._accept("^"):
            return Arithmetic(base.offset, "^", (self._as_number(base), self._as_number(self._nested(self._signed))))
        return base

    def _primary(self) -> Expression:
        kind, text, at = self._next
        if kind in ("<iri>", "<name>"):
            spelled = self._iri()
            self.iris.setdefault(spelled, at)
            if self._next.kind == "(":
                return Call(at, self._number(spelled), self._listed(self._argument))
            return Constant(at, self._number(spelled))
        if kind not in _STARTS:
            raise self._unexpected("a term, a ?variable, a number or a literal")
        self._take()
        if kind == "<numeral>":
            return Numeral(at, float(text), text)
        if kind == "<variable>":
            return Variable(at, text[1:])
        if kind == "<string>":
            return Constant(at, self._number(self._literal(text, at)))
        if kind in ("true", "false"):
            return Constant(at, self._number(TRUE if kind == "true" else FALSE))
        if kind in FUNCTIONS:
            operands = self._nested(lambda: self._listed(self._numeric))
            if len(operands) > 1 and kind not in ("min", "max"):
                raise DistributionError("distribution-syntax", f"`{kind}` takes one number.", "Give it one.", at)
            return Arithmetic(at, kind, operands)
        if kind == "(":
            inner = self._nested(lambda: self._joined("or"))
        else:
            self._expect("(")
            inner = self._bound(at) if kind == "bound" else self._nested(lambda: self._aggregate(kind, at))
        self._expect(")")
        return inner

    def _bound(self, at: int) -> Expression:
        return Condition(at, "bound", (self._nested(self._value),))

    def _aggregate(self, keyword: str, at: int) -> Expression:
        body = self._numeric() if keyword in ("sum", "mean") else self._condition()
        variables, has_per = self._items(body)

        def total(operand: Expression) -> Aggregate:
            return Aggregate(at, "total", (operand,), variables, keyword, has_per)

        if keyword == "any":
            return Condition(at, ">", (total(body), Numeral(at, 0.0)))
        if keyword == "all":
            return Condition(at, "<=", (total(Condition(at, "not", (body,))), Numeral(at, 0.0)))
        return total(body) if keyword in ("count", "sum") else Arithmetic(at, keyword, (total(body), total(ALWAYS)))

    def _items(self, *operands: Expression) -> tuple[tuple[str, ...], bool]:
        """The variables of an aggregate's items, and whether some were added by `per`."""
        for part in walk(*operands):
            if isinstance(part, Aggregate):
                cure = "Give the inner one a term of its own, and call that."
                raise DistributionError("nested-aggregate", "Aggregates do not nest.", cure, part.offset)
        added = []
        if self._accept("per"):
            added.append(self._expect("<variable>", "a ?variable").text[1:])
            while self._next.kind == "<variable>":
                added.append(self._take().text[1:])
        return tuple(sorted({*variables_in(*operands), *added})), bool(added)

    def _argument(self) -> Variable | Constant:
        if self._next.kind not in ("<variable>", "<iri>", "<name>"):
            raise self._unexpected("a ?variable or an IRI")
        argument = self._nested(self._primary)
        if isinstance(argument, Variable | Constant):
            return argument
        cure = "Bind the inner value to a ?variable in op:context."
        raise DistributionError("distribution-syntax", "A term cannot be an argument.", cure, argument.offset)

    def _iri(self) -> str:
        kind, text, at = self._take()
        if kind == "<iri>":
            return spelling.iri(self._unescape(text[1:-1], at))
        prefix, _, local = text.partition(":")
        if prefix not in self._prefixes:
            message = f"The prefix {prefix}: is not declared." + did_you_mean(
                f"{prefix}:", (f"{p}:" for p in self._prefixes)
            )
            raise DistributionError("unknown-prefix", message, f'Add op:prefix "{prefix}: <IRI>" to the ontology.', at)
        return spelling.iri(self._prefixes[prefix] + local.replace("\\", ""))

    def _literal(self, quoted: str, at: int) -> str:
        quotes = 3 if quoted[:3] in ('"""', "'''") else 1
        lexical = self._unescape(quoted[quotes:-quotes], at)
        if self._next.kind == "<language>":
            return spelling.literal(lexical, language=self._take().text[1:].lower())
        if not self._accept("^^"):
            return spelling.literal(lexical)
        if self._next.kind not in ("<iri>", "<name>"):
            raise self._unexpected("a datatype")
        return spelling.literal(lexical, self._iri())

    def _unescape(self, text: str, at: int) -> str:
        try:
            return spelling.unescape(text)
        except (KeyError, ValueError):
            raise DistributionError("distribution-syntax", "Unknown escape.", r"Write a backslash as \\.", at) from None

    def _as_condition(self, expression: Expression) -> Expression:
        if isinstance(expression, Call):
            return Condition(expression.offset, "holds", (expression,))
        if isinstance(expression, Condition):
            return expression
        cure = "Compare it with something, as in `?x = true` or `?n > 0`, or write `bound(?x)`."
        raise DistributionError("distribution-syntax", "This is not a condition.", cure, expression.offset)

    def _as_number(self, expression: Expression) -> Expression:
        if not isinstance(expression, Condition):
            return expression
        message, cure = "A condition stands where a number must.", "Test it with `if`, or write `count(...)`."
        raise DistributionError("distribution-syntax", message, cure, expression.offset)

    def _as_value(self, expression: Expression) -> Value:
        if isinstance(expression, Numeral):
            text = expression.text
            datatype = XSD.double if "e" in text.lower() else XSD.decimal if "." in text else XSD.integer
            return Constant(expression.offset, self._number(spelling.literal(text, datatype)))
        if isinstance(expression, Value):
            return expression
        cure = "Write a term, a ?variable, an IRI or a literal."
        raise DistributionError("distribution-syntax", "This is not a value.", cure, expression.offset)
