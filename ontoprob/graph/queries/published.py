"""Runs a query on a store with the three graphs, for `query` and the endpoint alike. It imports nothing heavy."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from pyoxigraph import NamedNode, QueryBoolean, QuerySolutions, QueryTriples, Store

from ontoprob.errors import Fault, QueryError, did_you_mean
from ontoprob.graph.queries.graphs import ASSERTED, ENTAILED, GRAPHS, POSTERIORS, add_graphs
from ontoprob.graph.queries.keywords import FROM, SERVICE, complaint_without
from ontoprob.graph.queries.merging import merged
from ontoprob.graph.queries.ordering import subjects_first
from ontoprob.graph.queries.probability import PROBABILITY, ProbabilityFunction, Spelled

__all__ = ["ASSERTED", "ENTAILED", "GRAPHS", "POSTERIORS", "UndecidedError", "add_graphs", "refuse_network", "run"]

Result = QuerySolutions | QueryBoolean | QueryTriples

SYNTAX_CURE = "Correct the query at the caret. It is read as SPARQL 1.1."
PREFIX_CURE = "Use a prefix of the input, or start the query with PREFIX name: <IRI>."
FETCH_CURE = "Save the data to a file, and give that file as input."

# These only choose the words of a refusal, and find the graphs of FROM. What is safe to run, the parser decides.
_GAP = r"(?:\s|\#[^\r\n]*+)*+"
_IRI = r"<[^<>\s\"]*+>|[\w.-]*+:(?:[\w.:%-]|\\.)*+"
_SKIPPED = (
    rf"""(?P<name>{_IRI})|[\w.-]{{64,}}+|\#[^\r\n]*+|[?$]\w++"""
    r"""|(?P<q>"{3}|'{3}|"|')(?:\\.|(?!(?P=q)).|(?!))*+(?P=q)?"""
)
_FETCHING = re.compile(rf"{_SKIPPED}|(?P<word>SERVICE)", re.IGNORECASE | re.DOTALL)
_DATASET = re.compile(rf"{_SKIPPED}|FROM{_GAP}(?P<named>NAMED{_GAP})?(?P<graph>{_IRI})", re.IGNORECASE | re.DOTALL)
_DECLARATION = rf"(?:PREFIX{_GAP}[^\s:]*+:|BASE){_GAP}<[^<>\s]*+>|VERSION{_GAP}[\"'][^\"']*+[\"']"
_PROLOGUE = re.compile(rf"(?:{_GAP}(?:{_DECLARATION})|(?!))*+", re.IGNORECASE)
_DECLARED = re.compile(r"PREFIX\s*+([\w.-]*+):", re.IGNORECASE)
_PLACE = re.compile(r"error at (\d+):(\d+)")


class UndecidedError(Exception):
    """`op:probability` was asked about triples that only inference can weigh. Run the query again with those."""

    def __init__(self, triples: Sequence[Spelled]) -> None:
        super().__init__(triples)
        self.triples = triples


@contextmanager
def run(
    store: Store,
    sparql: str,
    prefixes: Mapping[str, str],
    default_graphs: Sequence[str] = (),
    named_graphs: Sequence[str] = (),
    *,
    base: str | None = None,
    weighed: Mapping[Spelled, float] | None = None,
    is_whole: bool = True,
    notices: list[str] | None = None,
) -> Iterator[Result]:
    """Oxigraph's result, to be read within the block. Leaving the block tells whether what was read holds.

    The graphs are IRIs, and take the place of FROM and FROM NAMED; one that the store lacks is empty.
    `weighed` answers an earlier `UndecidedError`.
    Unless the store `is_whole`, `op:probability` concludes nothing from it. If it reads a sampled posterior, a line is
    added to `notices`. Raises `QueryError`.
    """
    refuse_network(sparql, prefixes, base)
    if (ordered := subjects_first(sparql)) != sparql:
        refuse_network(ordered, prefixes, base)
    default: list[NamedNode] | None = list(GRAPHS)
    named: list[NamedNode] | None = None
    if default_graphs or named_graphs:
        default, named = _named(default_graphs), _named(named_graphs)
    elif complaint_without(FROM, sparql, prefixes, base):
        default, named = _dataset(store, sparql, prefixes, base)
    function = ProbabilityFunction(store if is_whole else None, weighed or {})
    try:
        with merged(store, default) as apart:
            result = store.query(
                ordered,
                base_iri=base,
                prefixes=dict(prefixes),
                default_graph=apart,  # type: ignore[arg-type]
                named_graphs=named,  # type: ignore[arg-type]
                custom_functions={PROBABILITY: function},
            )
    except SyntaxError as error:
        raise QueryError(syntax_fault(sparql, prefixes, error)) from None
    except RuntimeError as error:
        cure = "Use SPARQL's own functions, a cast such as xsd:integer, or op:probability."
        raise QueryError(Fault("unknown-function", f"{error}.", cure, file="query")) from None
    yield result
    if function.failure:
        raise function.failure
    if function.wrong_arity is not None:
        message = f"op:probability takes 3 arguments, and not {function.wrong_arity}."
        raise QueryError(Fault("unknown-function", message, "Give a subject, a predicate and an object.", file="query"))
    if function.undecided:
        raise UndecidedError(sorted(function.undecided))
    if function.is_approximate and notices is not None:
        notices.append("Approximate: op:probability read sampled posteriors, whose margins are their op:error.")


def refuse_network(sparql: str, prefixes: Mapping[str, str], base: str | None = None) -> None:
    """Raises `QueryError` if the query has SERVICE, which Oxigraph would follow. It cannot be told not to."""
    if error := complaint_without(SERVICE, sparql, prefixes, base):
        for found in _FETCHING.finditer(sparql):
            if found["word"]:
                message = "SERVICE would reach the network, which a request never does."
                raise QueryError(placed_fault(sparql, "query-refused", message, FETCH_CURE, found.start()))
        raise QueryError(syntax_fault(sparql, prefixes, error))


def absent_graph(name: str) -> tuple[str, str]:
    """The message and the cure."""
    cure = f"Name no graph, or one of {', '.join(map(str, GRAPHS))}."
    return f"There is no graph {name} here, and a query fetches none.", cure


def placed_fault(text: str, code: str, message: str, cure: str, offset: int) -> Fault:
    start = text.rfind("\n", 0, offset) + 1
    line, excerpt = text.count("\n", 0, offset) + 1, text[start:].partition("\n")[0].rstrip()
    return Fault(code, message, cure, file="query", line=line, excerpt=excerpt, column=offset - start)


def syntax_fault(text: str, prefixes: Mapping[str, str], error: SyntaxError) -> Fault:
    known = {"_", *prefixes, *_DECLARED.findall(text)}
    for found in _DATASET.finditer(text):
        name = found["name"] or "<"
        if name[0] != "<" and (prefix := name.partition(":")[0].lstrip(".-")) not in known:
            message = f"The prefix {prefix}: is not declared.{did_you_mean(f'{prefix}:', (f'{k}:' for k in known))}"
            return placed_fault(text, "unknown-prefix", message, PREFIX_CURE, found.start())
    if not (place := _PLACE.match(str(error))):
        return Fault("query-syntax", f"{error}.", "Correct the query. It is read as SPARQL 1.1.", file="query")
    offset = sum(len(line) + 1 for line in text.split("\n")[: int(place[1]) - 1]) + int(place[2]) - 1
    return placed_fault(
        text, "query-syntax", "SPARQL does not allow what stands here or just before.", SYNTAX_CURE, offset
    )


def _dataset(
    store: Store, sparql: str, prefixes: Mapping[str, str], base: str | None
) -> tuple[list[NamedNode] | None, list[NamedNode] | None]:
    """The graphs after FROM and after FROM NAMED, as Oxigraph resolves them. None leaves them to Oxigraph."""
    clauses = [found for found in _DATASET.finditer(sparql) if found["graph"]]
    written = " ".join(f"({found['graph']} {int(bool(found['named']))})" for found in clauses)
    prologue = _PROLOGUE.match(sparql)
    listing = f"{prologue[0] if prologue else ''} SELECT ?g ?is_named {{ VALUES (?g ?is_named) {{ {written} }} }}"
    if complaint_without(SERVICE, listing, prefixes, base):
        return None, None
    try:
        rows = Store().query(listing, prefixes=dict(prefixes), base_iri=base)
    except SyntaxError:  # The query has it too, and tells where.
        return None, None
    assert isinstance(rows, QuerySolutions)
    listed: tuple[list[NamedNode], list[NamedNode]] = [], []
    for graph, is_named in dict.fromkeys(map(tuple, rows)):
        if graph not in GRAPHS and not store.contains_named_graph(graph):
            raise QueryError(Fault("query-refused", *absent_graph(str(graph)), file="query"))
        listed[int(is_named.value)].append(graph)
    return listed[0] or None, listed[1] or None


def _named(names: Sequence[str]) -> list[NamedNode]:
    graphs = []
    for name in dict.fromkeys(names):
        try:
            graphs.append(NamedNode(name))
        except ValueError as error:
            cure = "Name a graph by its full IRI, without brackets."
            raise QueryError(Fault("query-syntax", f"<{name}> is not a valid IRI: {error}.", cure)) from None
    return graphs
