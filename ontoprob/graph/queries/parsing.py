"""From the text of a query to what running it takes. Oxigraph gets only the tokens that were checked here."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise, takewhile
from typing import Any, NamedTuple

from pyparsing import ParseBaseException
from rdflib import BNode, Literal, Variable
from rdflib.plugins.sparql.parser import Query as QueryGrammar

from ontoprob.errors import Fault, QueryError
from ontoprob.graph.abbreviation import PREFIX
from ontoprob.graph.patterns import syntax
from ontoprob.graph.patterns.algebra import Subquery
from ontoprob.graph.patterns.sizes import check_size
from ontoprob.graph.patterns.syntax import nodes
from ontoprob.graph.patterns.tokens import PatternError, Token, closers, spaced, tokenize
from ontoprob.graph.patterns.translate import translate
from ontoprob.graph.queries.published import (
    ASSERTED,
    ENTAILED,
    FETCH_CURE,
    GRAPHS,
    POSTERIORS,
    PREFIX_CURE,
    SYNTAX_CURE,
    absent_graph,
    placed_fault,
)
from ontoprob.graph.spelling import resolved
from ontoprob.graph.terms import Terms
from ontoprob.graph.vocabulary import OP

Template = tuple[str, str, str]
"""Spelled terms, variables with their `?`, and blank nodes."""

_GAP = r"(?:\s|#[^\r\n]*+)*+"
_DECLARATION = re.compile(rf"{_GAP}PREFIX{_GAP}({PREFIX}):{_GAP}<([^<>\s]*)>|{_GAP}BASE{_GAP}<([^<>\s]*)>", re.I)
_FORMS = ("SELECT", "ASK", "CONSTRUCT", "DESCRIBE")
_UPDATES = ("INSERT", "DELETE", "LOAD", "CLEAR", "DROP", "CREATE", "ADD", "MOVE", "COPY", "WITH")
_RECODED = {
    "pattern-syntax": ("query-syntax", SYNTAX_CURE),
    "pattern-too-large": ("query-too-large", "Split the query, and give long lists as data."),
    "unknown-prefix": ("unknown-prefix", PREFIX_CURE),
}


class Read(NamedTuple):
    """Triples that a query may touch. None stands for any term."""

    subject: str | None = None
    predicate: str | None = None
    object: str | None = None


@dataclass(frozen=True)
class Query:
    text: str
    tokens: tuple[Token, ...]
    form: str
    sparql: str
    """An ASK or a SELECT without prefixes. For CONSTRUCT and DESCRIBE it selects what `output` needs."""
    hidden: tuple[str, ...]
    """Variables that `sparql` selects beside those asked for. They tell whose literals the others hold."""
    patterns: tuple[Template, ...]
    """The triple patterns that have no path."""
    reads: frozenset[Read]
    template: tuple[Template, ...]
    described: tuple[str, ...]
    dataset: frozenset[tuple[str, str]]
    """FROM or NAMED, and the graph, for each such clause."""
    calls: frozenset[Token]
    """Where `op:probability` is a function, and not a property."""
    joined: int
    """The most triple patterns that are joined with each other."""

    @property
    def sees_posteriors(self) -> bool:
        return not self.dataset or any(graph == str(POSTERIORS) for _, graph in self.dataset)

    def structure(self, terms: Terms) -> Subquery:
        """The query in the algebra of patterns, which has one graph. All but a SELECT select `*`.

        What it asks of the asserted or entailed graph alone is left out.
        """
        tokens = list(self._in_one_graph())
        if self.form != "SELECT":
            words = [token.text for token in tokens]
            start = closers(tokens)[1] + 1 if words[:2] == ["CONSTRUCT", "{"] else 1 + len(self.described)
            head = ["SELECT", "*", *(() if "{" in words[start:] else "{}")]
            tokens[:start] = (Token("word", word, 0) for word in head)
        try:
            [select] = translate(self.text, tokens, terms.__getitem__)[0].elements
        except PatternError as error:
            raise QueryError(_recoded(self.text, error)) from None
        assert isinstance(select, Subquery)
        return select

    def _in_one_graph(self) -> Iterator[Token]:
        tokens, ends, place = self.tokens, closers(list(self.tokens)), 0
        words = [token.text for token in tokens]
        while place < len(tokens):
            if words[place] == "FROM":
                place += 3 if words[place + 1] == "NAMED" else 2
            elif words[place] == "GRAPH":
                start, end = place + 2, ends[place + 2]
                is_of_input = words[place + 1] in (str(ASSERTED), str(ENTAILED)) and "GRAPH" not in words[start:end]
                yield tokens[start]
                place = end if is_of_input else start + 1
            else:
                yield (
                    tokens[place]._replace(kind="word", text="COALESCE")
                    if tokens[place] in self.calls
                    else tokens[place]
                )
                place += 1

    def fault(self, code: str, message: str, cure: str, offset: int) -> Fault:
        return placed_fault(self.text, code, message, cure, offset)


def parse_query(text: str, prefixes: Mapping[str, str], terms: Terms) -> Query:
    """Raises `QueryError` unless it is a valid query that reads nothing but the input."""
    text, known, base, start = text.removeprefix("\ufeff"), dict(prefixes), "", 0
    while declaration := _DECLARATION.match(text, start):
        if declaration[3] is None:
            known[declaration[1]] = resolved(declaration[2], base)
        else:
            base = resolved(declaration[3], base)
        start = declaration.end()
    try:
        tokens = tokenize(" " * start + text[start:], known, base)
        # An old name of a CIDOC CRM term gives way to the one that the graph uses.
        tokens = [each._replace(text=terms.text(terms[each.text])) if each.kind == "iri" else each for each in tokens]
        return _Reader(text, tokens, _tree(text, tokens)).query()
    except PatternError as error:
        raise QueryError(_recoded(text, error)) from None


def _recoded(text: str, error: PatternError) -> Fault:
    code, cure = _RECODED.get(error.code, (error.code, error.cure))
    cure = error.cure if "valid IRI" in error.message else cure
    return placed_fault(text, code, error.message.replace("The pattern", "The query"), cure, error.offset)


def _tree(text: str, tokens: list[Token]) -> Any:
    """rdflib's tree, in which the position of a constant's token stands for that constant."""
    first = tokens[0] if tokens else Token("word", "", 0)
    if first.text in _UPDATES:
        message = f"{first.text} starts an update, but a query changes and fetches nothing."
        raise PatternError("query-refused", message, "Use CONSTRUCT, and give its output as input.", first.offset)
    if first.text not in _FORMS:
        message, cure = "A query starts with SELECT, ASK, CONSTRUCT or DESCRIBE.", "Give its text, or @ and its file."
        raise PatternError("query-syntax", message, cure, first.offset)
    check_size(tokens)
    pieces = list(syntax.masked(tokens))
    try:
        with syntax.deep_recursion():
            tree = QueryGrammar.parse_string("".join(pieces), parse_all=True)[1]
    except ParseBaseException as error:
        position = syntax.complaint([token.text for token in tokens])[0]
        position = syntax.token_at(pieces, error.loc) if position is None else position
        raise _unexpected(text, tokens, position) from None
    everything = list(nodes(tree))
    for node in everything:
        if node.name == "ServiceGraphPattern":
            message, offset = "SERVICE would reach the network, which a query never does.", _offset(tokens, "SERVICE")
            raise PatternError("query-refused", message, FETCH_CURE, offset)
        if node.name == "DatasetClause" and (graph := tokens[int(node.default or node.named)]).text not in map(
            str, GRAPHS
        ):
            raise PatternError("query-refused", *absent_graph(graph.text), graph.offset)
    for node in everything:
        if node.name == "Function" and (tokens[int(node.iri)].text, len(node.expr or ())) != (OP.probability, 3):
            syntax.check_function(text, tokens, int(node.iri), len(node.expr or ()))
    position, complaint = syntax.complaint([token.text for token in tokens])
    if position is not None:
        if "SELECT" in complaint or "BIND" in complaint or position >= len(tokens):
            cure = "Give AS a variable that is not yet in use. Beside an aggregate, select only what GROUP BY lists."
            offset = tokens[min(position, len(tokens)) - 1].offset
            raise PatternError("query-syntax", "SPARQL does not allow what ends here.", cure, offset)
        raise _unexpected(text, tokens, position)
    return tree


def _offset(tokens: list[Token], word: str) -> int:
    return next(token.offset for token in tokens if token.text == word)


def _unexpected(text: str, tokens: list[Token], position: int) -> PatternError:
    if position < len(tokens) and tokens[position].text in ("PREFIX", "BASE"):
        return PatternError("pattern-syntax", "Prefixes are declared before all else.", "", tokens[position].offset)
    return syntax.unexpected(text, tokens, position)


class _Reader:
    def __init__(self, text: str, tokens: list[Token], tree: Any) -> None:
        self._text, self._tokens, self._tree = text, tokens, tree

    def query(self) -> Query:
        tree, words = self._tree, [token.text for token in self._tokens]
        blocks = [list(self._triples(node.triples)) for node in nodes(tree.where) if node.name == "TriplesBlock"]
        outside = (value for key, value in tree.items() if key not in ("where", "template"))  # EXISTS may stand there
        blocks += [list(self._triples(node.triples)) for node in nodes(list(outside)) if node.name == "TriplesBlock"]
        patterns = [(s, p, o) for block in blocks for s, verb, o in block if (p := self._plain(verb))]
        reads = frozenset(read for block in blocks for read in self._reads(block))
        template, described, hidden = list[Template](), list[str](), list[str]()
        if (form := words[0]) == "CONSTRUCT":
            stated = [(s, str(self._plain(p)), o) for s, p, o in self._triples(tree.template or ())]
            template, rest = (stated, closers(self._tokens)[1] + 1) if words[1] == "{" else (patterns, 1)
            variables = dict.fromkeys(term for triple in template for term in triple if term[0] == "?")
            words = ["SELECT", *(variables or "*"), *words[rest:]]
        elif form == "DESCRIBE":
            described = [t.text for t in takewhile(lambda t: t.kind != "word" and t.text != "{", self._tokens[1:])]
            tail = words[1 + len(described) :]
            variables = dict.fromkeys(term for term in described if term[0] == "?")
            words = ["SELECT", *(variables or "*"), *(() if tree.where is not None else "{}"), *tail]
        is_grouped = tree.groupby is not None or any(node.name.startswith("Aggregate_") for node in nodes(tree))
        if form in ("SELECT", "CONSTRUCT") and words[1] not in ("*", "DISTINCT", "REDUCED") and not is_grouped:
            head = words[: words.index("{")]
            owners = (term for triple in patterns if triple[2] in head for term in triple[:2])
            hidden = [term for term in dict.fromkeys(owners) if term[0] == "?" and term not in head]
            hidden = [term for term in hidden if ("AS", term) not in pairwise(words)]
            words[1:1] = hidden
        dataset = frozenset(
            ("FROM" if clause.default else "NAMED", self._term(clause.default or clause.named))
            for clause in tree.datasetClause or ()
        )
        functions = (self._tokens[int(node.iri)] for node in nodes(tree) if node.name == "Function")
        calls = frozenset(token for token in functions if token.text == OP.probability)
        joined = max((_joined(node) for node in nodes(tree) if node.name == "GroupGraphPatternSub"), default=0)
        parts = tuple(hidden), tuple(patterns), reads, tuple(template), tuple(described), dataset, calls, joined
        return Query(self._text, tuple(self._tokens), form, "".join(spaced(words)), *parts)

    def _triples(self, groups: Any) -> Iterator[tuple[str, Any, str]]:
        for flat in groups:
            for at in range(0, len(flat), 3):
                yield self._term(flat[at]), flat[at + 1], self._term(flat[at + 2])

    def _term(self, node: Any) -> str:
        if isinstance(node, Variable | BNode):
            return str(node.n3())
        return self._tokens[int(node)].term if isinstance(node, Literal) or node.isdigit() else f"<{node}>"

    def _plain(self, verb: Any) -> str | None:
        """The predicate, unless it is a path."""
        while not isinstance(verb, str):
            if verb.name in ("PathAlternative", "PathSequence") and len(verb.part) == 1:
                verb = verb.part[0]
            elif verb.name == "PathElt" and not verb.mod:
                verb = verb.part
            else:
                return None
        is_inverse = not isinstance(verb, Variable) and verb.isdigit() and self._tokens[int(verb) - 1].text == "^"
        return None if is_inverse else self._term(verb)

    def _reads(self, block: list[tuple[str, Any, str]]) -> Iterator[Read]:
        bound = {end for subject, verb, object_ in block if not _may_be_empty(verb) for end in (subject, object_)}
        for subject, verb, object_ in block:
            if predicate := self._plain(verb):
                yield Read(*(term if term[0] == "<" else None for term in (subject, predicate, object_)))
                continue
            steps = [verb] if isinstance(verb, str) else [node.part for node in nodes(verb) if node.name == "PathElt"]
            yield from (Read(predicate=self._term(step)) for step in steps if isinstance(step, str))
            if any(node.name == "PathNegatedPropertySet" for node in nodes(verb)):
                yield Read()
            if _may_be_empty(verb) and not {subject, object_} & bound:  # Then each node is linked to itself.
                ends = [end for end in (subject, object_) if end[0] == "<"]
                yield from [read for end in ends for read in (Read(subject=end), Read(object=end))] or [Read()]


def _joined(group: Any) -> int:
    """How many patterns Oxigraph puts in order for a group. A UNION or a subquery is one, and is planned apart."""
    count = 0
    for part in group.part or ():
        if part.name == "TriplesBlock":
            count += sum(len(flat) // 3 for flat in part.triples)
            count += sum(len(node.part) - 1 for node in nodes(part) if node.name == "PathSequence")
        elif part.name in ("OptionalGraphPattern", "GraphGraphPattern"):
            count += _joined(part.graph) or 1
        elif part.name == "GroupOrUnionGraphPattern":
            count += (len(part.graph) == 1 and _joined(part.graph[0])) or 1
    return count


def _may_be_empty(path: Any) -> bool:
    if isinstance(path, str) or path.name == "PathNegatedPropertySet":
        return False
    if path.name in ("PathAlternative", "PathSequence"):
        return (any if path.name == "PathAlternative" else all)(map(_may_be_empty, path.part))
    return path.mod in ("*", "?") or _may_be_empty(path.part)
