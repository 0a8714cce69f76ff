"""Replacing a named graph of a store by results, wholly or not at all."""

from __future__ import annotations

import uuid
from collections.abc import Iterable

import polars as pl

from ontoprob.errors import Fault, FileError
from ontoprob.remote import answers
from ontoprob.remote.connection import Connection
from ontoprob.remote.endpoint import Endpoint, graph_term

PIECE = 2000
"""Triples in one request. Virtuoso's parser gives up near 5,000."""
STAGING = "urn:ontoprob:staging:"

_HAS_BLANK = r'^(?:<<\( [^"]*)?_:'


def check_target(endpoint: Endpoint, graph: str) -> None:
    """Raises `FileError` unless the store takes updates, and `graph` is empty or holds only earlier results."""
    _check_target(Connection(endpoint), graph)


def publish(endpoint: Endpoint, graph: str, parts: Iterable[pl.DataFrame]) -> int:
    """Replaces `graph` by the spelled triples (s, p, o) of `parts`, and returns how many distinct ones there are.

    Whatever fails, the graph holds either all of its old triples or all of the new.
    """
    connection, staging = Connection(endpoint), _Staging()
    _check_target(connection, graph)
    try:
        count = staging.fill(connection, parts)
        _check_contents(connection, graph)
        staging.swap(connection, graph, count)
    except BaseException as error:
        # A new connection does not wait for a store that is down.
        if (left := staging.remove(Connection(endpoint), "The write failed")) and isinstance(error, FileError):
            raise FileError(*error.faults, left) from None
        raise
    if left := staging.remove(connection, "The results are written"):
        raise FileError(left)
    return count


class _Staging:
    """A graph that is filled piece by piece, and a second whose existence permits the swap.

    A swap may be repeated or delayed, and copying a graph that has been dropped would empty the target. So the swap
    starts with an operation that fails without the permit, and the permit is dropped first.
    """

    def __init__(self) -> None:
        name = STAGING + uuid.uuid4().hex
        self._graph, self._permit = f"<{name}>", f"<{name}:permit>"

    def fill(self, connection: Connection, parts: Iterable[pl.DataFrame]) -> int:
        # The permit comes first, so that it is lost with any triples that a restart loses.
        connection.update(f"{self._grant()} ; CREATE SILENT GRAPH {self._graph}")
        hashes = pl.Series(dtype=pl.UInt64)
        for part in parts:
            lines = part.select(pl.concat_str("s", "p", "o", separator=" ")).to_series()
            if any(part[place].str.contains(_HAS_BLANK).any() for place in "so"):
                message = "A result is about a blank node, which no other graph of a store can refer to."
                raise connection.failure("blank-result", message, "Give it an IRI, or write the results to a file.")
            hashes.append(lines.hash())
            for start in range(0, len(lines), PIECE):
                triples = lines.slice(start, PIECE).str.join(" .\n").item()
                connection.update(f"INSERT DATA {{ GRAPH {self._graph} {{\n{triples} .\n}} }}")
        _check_count(connection, self._graph, count := hashes.n_unique(), "The earlier results are untouched.")
        return count

    def swap(self, connection: Connection, graph: str, count: int) -> None:
        target = graph_term(graph)
        mode = "DEFINE sql:log-enable 1 " if connection.is_virtuoso else ""  # One transaction.
        connection.update(f"{mode}DROP GRAPH {self._permit} ; {self._grant()} ; COPY {self._graph} TO {target}")
        _check_count(connection, target, count, "Does anything else write to that graph?")

    def remove(self, connection: Connection, outcome: str) -> Fault | None:
        try:
            connection.update(f"DROP SILENT GRAPH {self._permit}")
            mode = "DEFINE sql:log-enable 3 " if connection.is_virtuoso else ""  # Row by row, so of any size.
            connection.update(f"{mode}CLEAR SILENT GRAPH {self._graph} ; DROP SILENT GRAPH {self._graph}")
        except FileError:
            cure = f"Run this update: DROP SILENT GRAPH {self._permit} ; DROP SILENT GRAPH {self._graph}"
            return Fault("staging-left", f"{outcome}, and a temporary graph may be left in the store.", cure)
        return None

    def _grant(self) -> str:
        """With a triple, as some stores keep no empty graph."""
        triple = " ".join(["<urn:ontoprob:run:permit>"] * 3)
        return f"CREATE SILENT GRAPH {self._permit} ; INSERT DATA {{ GRAPH {self._permit} {{ {triple} }} }}"


def _check_target(connection: Connection, graph: str) -> None:
    _check_contents(connection, graph)
    connection.update(f"DROP SILENT GRAPH <{STAGING}{uuid.uuid4().hex}>")


def _check_contents(connection: Connection, graph: str) -> None:
    cure = "Give the results a graph of their own."
    if graph in connection.endpoint.graphs:
        raise connection.failure("graph-in-use", f"The graph {graph} is one of those that are read.", cure)
    ours = " || ".join(f'STRSTARTS(STR(?s), "urn:ontoprob:{kind}:")' for kind in ("posterior", "run"))
    query = f"ASK {{ GRAPH {graph_term(graph)} {{ ?s ?p ?o FILTER(isBlank(?s) || !({ours})) }} }}"
    if connection.query(query, answers.truth):
        raise connection.failure("graph-in-use", f"The graph {graph} holds more than earlier results.", cure)


def _check_count(connection: Connection, graph: str, count: int, remark: str) -> None:
    found = connection.query(f"SELECT (COUNT(*) AS ?n) {{ GRAPH {graph} {{ ?s ?p ?o }} }}", answers.number)
    if found != count:
        message = f"The store has {found:,.0f} triples in {graph}, where {count:,} were written. {remark}"
        cure = "Check that queries and updates go to the same store, and run again."
        raise connection.failure("endpoint-incomplete", message, cure)
