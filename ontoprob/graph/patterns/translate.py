"""From rdflib's parse tree to our algebra. rdflib's own algebra is not used: it misplaces nested filters."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Iterator
from typing import Any

from rdflib import RDF as RDF_NODES
from rdflib import BNode, Variable
from rdflib.plugins.sparql.parserutils import CompValue

from ontoprob.graph.join import Slot
from ontoprob.graph.patterns import algebra as a
from ontoprob.graph.patterns.syntax import nodes, parse
from ontoprob.graph.patterns.tokens import Token, closers
from ontoprob.graph.spelling import iri
from ontoprob.graph.terms import UNBOUND

_CHAINS = {"ConditionalOrExpression": "||", "ConditionalAndExpression": "&&"}
_UNARY = {"UnaryNot": "!", "UnaryPlus": "+", "UnaryMinus": "-"}
_EXISTS = ("Builtin_EXISTS", "Builtin_NOTEXISTS")


def translate(text: str, tokens: list[Token], number: Callable[[str], int]) -> tuple[a.Group, set[int]]:
    """The structure of any pattern, and the positions of the tokens that name functions."""
    tree = parse(text, tokens)
    group = _Translator(text, tokens, number, tree).group(tree)
    return group, {int(node.iri) for node in nodes(tree) if node.name == "Function"}


def _bare(node: Any) -> Any:
    """An expression or a path without the levels of the grammar that add nothing to it."""
    while isinstance(node, CompValue):
        if node.name.endswith("Expression") and "other" not in node:
            node = node.expr
        elif node.name in ("PathAlternative", "PathSequence") and len(node.part) == 1:
            node = node.part[0]
        elif node.name == "PathElt" and not node.mod:
            node = node.part
        else:
            break
    return node


def _name(node: Any) -> str:
    return node.name if isinstance(node, CompValue) else ""


def _listed(node: Any) -> list[Any]:
    """The members of a list in parentheses, which rdflib gives as rdf:nil when it is empty."""
    if isinstance(node, str):
        return [] if node == RDF_NODES.nil else [node]
    return [node] if isinstance(node, CompValue) else [member for part in node for member in _listed(part)]


class _Translator:
    def __init__(self, text: str, tokens: list[Token], number: Callable[[str], int], tree: Any) -> None:
        self._tokens, self._number = tokens, number
        self._closers = closers(tokens)
        # Patterns are solved together, so the blank nodes of each need names of their own.
        self._blank_prefix = f"{a.HIDDEN}{zlib.crc32(text.encode()):x}-"
        self._blanks: dict[BNode, int] = {}
        self._matched: set[int] = set()
        subqueries = [id(node) for node in nodes(tree) if node.name == "SubSelect"]
        selects = [position for position, token in enumerate(tokens) if token.text == "SELECT"]
        self._selects = dict(zip(subqueries, selects, strict=True))

    def group(self, node: Any) -> a.Group:
        if node.name == "SubSelect":
            return a.Group((self._subquery(node),))
        elements: list[a.Element] = []
        filters: list[a.Condition] = []
        for part in node.part or ():
            if part.name == "Filter":
                filters += self._conditions(part.expr)
            elif part.name == "TriplesBlock":
                for terms in part.triples:
                    elements += self._triples(list(terms))
            else:
                elements.append(self._element(part))
        return a.Group(tuple(elements), tuple(filters))

    def _element(self, node: Any) -> a.Element:
        if node.name == "OptionalGraphPattern":
            return a.Optional(self.group(node.graph))
        if node.name == "MinusGraphPattern":
            return a.Minus(self.group(node.graph))
        if node.name == "GraphGraphPattern":
            return a.Group((self.group(node.graph),), is_settled=True)
        if node.name == "Bind":
            return self._bind(node.expr, node.var)
        if node.name == "InlineData":
            return self._values(node)
        branches = tuple(map(self.group, node.graph))
        return a.Union(branches) if branches[1:] else branches[0]

    def _bind(self, expression: Any, variable: Variable) -> a.Bind:
        value = _bare(expression)
        return a.Bind(self._expression(value) if _name(value) else self._slot(value), str(variable))

    def _values(self, node: Any) -> a.Values:
        variables, opening = tuple(map(str, node.var or ())), int(_listed(node.value)[0])
        data = range(opening + 1, self._closers[opening])
        cells = (self._cell(position) for position in data if self._tokens[position].kind != "mark")
        rows = zip(*[cells] * len(variables), strict=True) if variables else [()] * (len(data) // 2)
        return a.Values(variables, tuple(rows))

    def _cell(self, position: int) -> int:
        return UNBOUND if self._tokens[position].text == "UNDEF" else self._constant(str(position))

    def _constant(self, node: Any) -> int:
        if ":" in node:  # rdf:first, rdf:rest or rdf:nil, from a list in parentheses
            return self._number(iri(str(node)))
        self._matched.add(position := int(str(node)))
        return self._number(self._tokens[position].term)

    def _slot(self, node: Any) -> Slot:
        if isinstance(node, BNode):
            return f"{self._blank_prefix}{self._blanks.setdefault(node, len(self._blanks))}"
        return str(node) if isinstance(node, Variable) else self._constant(node)

    def _triples(self, terms: list[Any]) -> Iterator[a.Element]:
        atoms = []
        for subject, verb, object_ in zip(terms[::3], map(_bare, terms[1::3]), terms[2::3], strict=True):
            start, end = self._slot(subject), self._slot(object_)
            if _name(verb) or self._is_backwards(verb):
                yield a.Walk(start, self._path(verb), end)
            else:
                atoms.append((start, self._slot(verb), end))
        if atoms:
            yield a.Triples(tuple(atoms))

    def _is_backwards(self, node: Any) -> bool:
        return not isinstance(node, Variable) and node.isdigit() and self._tokens[int(node) - 1].text == "^"

    def _path(self, node: Any) -> a.Path:
        node = _bare(node)
        match _name(node):
            case "":
                return a.Link(self._constant(node), self._is_backwards(node))
            case "PathElt":
                return a.Route(node.mod, (self._path(node.part),))
            case "PathEltOrInverse":
                return a.Route("^", (self._path(node.part),))
            case "PathNegatedPropertySet":
                excluded: dict[bool, list[int]] = {} if node.part else {False: []}
                for part in node.part or ():
                    excluded.setdefault(self._is_backwards(part), []).append(self._constant(part))
                return a.Route("|", tuple(a.OtherLink(tuple(links), way) for way, links in excluded.items()))
        return a.Route("/" if node.name == "PathSequence" else "|", tuple(map(self._path, node.part)))

    def _conditions(self, node: Any) -> list[a.Condition]:
        """The conditions of one FILTER, all of which must hold."""
        node = _bare(node)
        if _name(node) == "ConditionalAndExpression":
            return [condition for part in (node.expr, *node.other) for condition in self._conditions(part)]
        wanted = _name(node) != "UnaryNot"
        tested = node if wanted else _bare(node.expr)
        if _name(tested) == "Builtin_BOUND":
            return [a.Bound(str(tested.arg), wanted)]
        if _name(tested) in _EXISTS:
            return [a.Exists(self.group(tested.graph), wanted == (tested.name == "Builtin_EXISTS"))]
        return [self._comparison(node) or self._expression(node)]

    def _comparison(self, node: Any) -> a.Comparison | None:
        if _name(node) == "Builtin_sameTerm":
            operator, left, right = "SAMETERM", _bare(node.arg1), _bare(node.arg2)
        elif _name(node) == "RelationalExpression" and "IN" not in node.op:
            operator, left, right = node.op, _bare(node.expr), _bare(node.other)
        else:
            return None
        return None if _name(left) or _name(right) else a.Comparison(operator, self._slot(left), self._slot(right))

    def _expression(self, node: Any) -> a.Expression:
        probes: list[tuple[str, a.Group]] = []
        text = tuple(self._pieces(node, probes))
        return a.Expression(text, tuple(probes))

    def _pieces(self, node: Any, probes: list[tuple[str, a.Group]]) -> Iterator[str | int]:
        node = _bare(node)
        name = _name(node)
        if not name:
            yield f"?{node}" if isinstance(node, Variable) else self._piece(int(str(node)))
        elif name in _EXISTS:
            probes.append((f"exists\u203f{len(probes)}", self.group(node.graph)))
            yield from ("(", "!" * (name == "Builtin_NOTEXISTS"), f"?{probes[-1][0]}", ")")
        elif name == "Function":
            yield self._tokens[int(node.iri)].text
            yield from self._arguments(node.expr or [], probes)
        elif name.startswith("Builtin_"):
            yield name.removeprefix("Builtin_").upper()
            yield from self._arguments(_listed(node.values()), probes)
        else:
            yield "("
            yield _UNARY.get(name, "")
            yield from self._pieces(node.expr, probes)
            if name == "RelationalExpression":
                yield node.op
                yield from self._arguments(_listed(node.other), probes)
            elif name not in _UNARY:
                for operator, other in zip(node.op or [_CHAINS[name]] * len(node.other), node.other, strict=True):
                    yield operator
                    yield from self._pieces(other, probes)
            yield ")"

    def _arguments(self, members: list[Any], probes: list[tuple[str, a.Group]]) -> Iterator[str | int]:
        yield "("
        for place, member in enumerate(members):
            yield "," * bool(place)
            yield from self._pieces(member, probes)
        yield ")"

    def _piece(self, position: int) -> str | int:
        # Other literals stay as written: SUBSTR(?name, 2) must not get the 2.0 that represents that value.
        token = self._tokens[position]
        return self._number(token.term) if token.kind == "iri" or position in self._matched else token.text

    def _subquery(self, node: Any) -> a.Subquery:
        select = opening = self._selects[id(node)]
        while self._tokens[opening].text != "{":
            opening = self._closers.get(opening, opening) + 1
        head = range(select, opening)
        tail = range(self._closers[opening] + 1, self._closers.get(select - 1, len(self._tokens)))
        where = self.group(node.where)
        modifiers = list(nodes(node, into_groups=False))
        probes = tuple(self.group(part.graph) for part in modifiers if part.name in _EXISTS)
        if node.projection:
            selected = frozenset(str(column.var or column.evar) for column in node.projection)
        else:
            trailing = (node.valuesClause.var or ()) if node.valuesClause else ()
            selected = frozenset(name for name in where.variables if not name.startswith(a.HIDDEN))
            selected = selected.union(map(str, trailing))
        grouping = where.variables
        if is_grouped := node.groupby or any(part.name.startswith("Aggregate_") for part in modifiers):
            grouping &= frozenset(map(_grouped_variable, node.groupby.condition if node.groupby else ()))
        before, after = tuple(map(self._piece, head)), tuple(map(self._piece, tail))
        ungrouped = None if is_grouped or node.having else self._ungrouped(node, where)
        return a.Subquery(before, where, after, selected, grouping, bool(node.limitoffset), probes, ungrouped)

    def _ungrouped(self, node: Any, where: a.Group) -> a.Group:
        values = [] if node.valuesClause is None else [self._values(node.valuesClause)]
        binds = [self._bind(column.expr, column.evar) for column in node.projection or () if column.evar]
        return a.Group((where, *values, *binds))


def _grouped_variable(condition: Any) -> str | None:
    if _name(condition) == "GroupAs" and condition.var is None:
        condition = _bare(condition.expr)
    return str(condition) if isinstance(condition, Variable) else None
