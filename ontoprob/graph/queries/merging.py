"""A default graph of several graphs is their RDF merge. Oxigraph 0.5 matches a triple once for each that has it."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from uuid import uuid4

from pyoxigraph import NamedNode, Store

from ontoprob.graph.queries.graphs import ASSERTED, GRAPHS

_REST = NamedNode(uuid4().urn)


@contextmanager
def merged(store: Store, graphs: Sequence[NamedNode] | None) -> Iterator[list[NamedNode] | None]:
    """Graphs with the same triples, and none in common. Start the query within the block: it keeps what it saw."""
    if graphs is None:
        yield None
        return
    ours = [graph for graph in GRAPHS if graph in graphs]
    # The users' own graphs are parts of the asserted one.
    theirs = [] if ASSERTED in ours else [graph for graph in dict.fromkeys(graphs) if graph not in GRAPHS]
    if len(theirs) < 2:
        yield ours + theirs
        return
    *smaller, largest = _smallest_first(store, theirs)
    repeated = f"GRAPH ?other {{ ?s ?p ?o }} FILTER (?other != ?g && ?other IN ({', '.join(map(str, theirs))}))"
    in_smaller = f"VALUES ?g {{ {' '.join(map(str, smaller))} }} LATERAL {{ GRAPH ?g {{ ?s ?p ?o }} }}"
    if not store.query(f"ASK {{ {in_smaller} FILTER EXISTS {{ {repeated} }} }}"):
        yield ours + theirs
        return
    lacking = f"{in_smaller} FILTER NOT EXISTS {{ GRAPH {largest} {{ ?s ?p ?o }} }}"
    store.update(f"INSERT {{ GRAPH {_REST} {{ ?s ?p ?o }} }} WHERE {{ {lacking} }}")
    try:
        yield [*ours, largest, _REST]
    finally:
        store.remove_graph(_REST)


def _smallest_first(store: Store, graphs: Sequence[NamedNode]) -> list[NamedNode]:
    """They are read in step, so that the largest is not read to its end."""
    unfinished = deque((graph, store.quads_for_pattern(None, None, None, graph)) for graph in graphs)
    finished = []
    while len(unfinished) > 1:
        if next(unfinished[0][1], None) is None:
            finished.append(unfinished.popleft()[0])
        else:
            unfinished.rotate(-1)
    return [*finished, unfinished[0][0]]
