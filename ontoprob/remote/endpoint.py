"""Where a SPARQL store is, and which of its graphs to read."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from ontoprob.errors import Fault, FileError
from ontoprob.graph.spelling import PLAIN_IRI

USER, PASSWORD, TOKEN = "ONTOPROB_ENDPOINT_USER", "ONTOPROB_ENDPOINT_PASSWORD", "ONTOPROB_ENDPOINT_TOKEN"
CREDENTIALS = f"Set {USER} and {PASSWORD}, or {TOKEN}, in the environment."


@dataclass(frozen=True)
class Endpoint:
    """A SPARQL 1.1 store. It holds no credentials: each process takes them from its own environment.

    >>> Endpoint("http://localhost:7878/query", graphs=["https://example.org/archive"]).update_address
    'http://localhost:7878/update'
    """

    url: str
    graphs: Sequence[str] = ()
    """The named graphs to read. With none, the store's default graph."""
    update_url: str | None = None
    timeout: float = 600
    """How many seconds the store may stay silent in one request."""

    def __post_init__(self) -> None:
        graphs = (self.graphs,) if isinstance(self.graphs, str) else self.graphs
        object.__setattr__(self, "graphs", tuple(dict.fromkeys(graphs)))
        _check_address(self.url)
        _check_address(self.update_address)
        for graph in self.graphs:
            graph_term(graph)
        if not 0 < self.timeout < 1e9:
            raise _bad(f"The timeout is {self.timeout}.", "Give a positive number of seconds.")

    @property
    def update_address(self) -> str:
        """`update_url`; or else `url`, with `update` for a last step `query`."""
        return self.update_url or re.sub(r"^([^?#]*[^/]/)query/?(?=[?#]|$)", r"\1update", self.url)


def graph_term(name: str) -> str:
    """The name of a graph as it stands in a query. Raises `FileError` if it is no absolute IRI."""
    if not re.fullmatch(PLAIN_IRI, term := f"<{name}>") or not name.isprintable():
        cure = "Give a full IRI without brackets or spaces, such as https://example.org/graph."
        raise _bad(f"{name!r} is not the name of a graph.", cure)
    return term


def _check_address(url: str) -> None:
    # No message repeats the address, since a malformed one may hold a password anywhere.
    try:
        parts = urlsplit(url)
        if "@" in parts.netloc:
            raise _bad("The address of the store holds a user name or password.", f"Take it out. {CREDENTIALS}")
        is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound or " " in url or not url.isprintable():
        cure = "Give it in full, such as http://localhost:8890/sparql."
        raise _bad("The address of the store is not an http or https URL.", cure)


def _bad(message: str, cure: str) -> FileError:
    return FileError(Fault("bad-endpoint", message, cure))
