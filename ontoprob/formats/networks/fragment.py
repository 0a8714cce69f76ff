"""A network as an MFrag: a functional property for each node, over a class of cases."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import count, product
from pathlib import Path

import numpy as np

from ontoprob.arrays import Floats
from ontoprob.errors import Fault, FileError, QueryError
from ontoprob.formats.networks import objects
from ontoprob.formats.networks.files import read_network
from ontoprob.formats.networks.network import Network, Node, spelled_rows
from ontoprob.formats.reading import Reading, Request
from ontoprob.formats.statements import Triple, escaped, frame_of, model_header
from ontoprob.graph.abbreviation import Abbreviator
from ontoprob.graph.spelling import literal
from ontoprob.graph.vocabulary import OP, OWL, RDF, RDFS
from ontoprob.results.wording import counted
from ontoprob.theory.operators import TOLERANCE

MOST_ROUNDING = 0.02
"""How far a row may sum from 1 and still be scaled."""


def read_networks(sources: Sequence[Path | object], request: Request) -> Reading:
    networks = [read_network(each) if isinstance(each, Path) else objects.read(each) for each in sources]
    for network in networks:
        network.check()
    model = _Model(networks, request.base)
    triples = [*model.header(), *(triple for network in networks for triple in model.fragment(network))]
    triples += model.cases(request.cases)
    return Reading(
        triples=[frame_of(triples)], summary=model.summary, warnings=model.warnings, prefixes={"": request.base}
    )


class _Model:
    """A state and a node of one name share their IRI, which OWL 2 allows."""

    def __init__(self, networks: Sequence[Network], base: str) -> None:
        self._base, self._abbreviator = base, Abbreviator({"": base})
        self.summary, self.warnings = list[str](), list[Fault]()
        owners: dict[str, Network] = {}
        for network, name in ((each, name) for each in networks for name in each.nodes):
            if (first := owners.setdefault(name, network)) is not network:
                cure = "Import each network on its own, with its own --base."
                raise FileError(Fault("bad-network", f"{first.source} has this node too.", cure, name, network.source))
        names = dict.fromkeys(x for each in networks for node in each.nodes.values() for x in (node.name, *node.states))
        # A space becomes `_`, unless two names would then be one.
        self._iris = {name: f"<{base}{escaped(name)}>" for name in names}
        self._taken = set(self._iris.values())
        for name in names:
            if " " in name and (iri := self._iri(name)) not in self._taken:
                self._iris[name] = iri
                self._taken.add(iri)
        self._shorts = {name: self._abbreviator.one(iri) for name, iri in self._iris.items()}
        self._case = self._fresh("Case")

    def header(self) -> Iterator[Triple]:
        yield from model_header(self._base)
        yield self._case, RDF.type, OWL.Class
        yield self._case, RDFS.comment, literal("Each member has its own copy of the network.")

    def fragment(self, network: Network) -> Iterator[Triple]:
        mfrag, short = self._fresh(f"{network.name or 'Bayesian'}_network"), self._abbreviator.one
        yield mfrag, RDF.type, OP.MFrag
        self.warnings += network.warnings
        scaled = []
        for node in network.nodes.values():
            rows = self._normalised(network, node)
            scaled += [node.name] * (not np.array_equal(rows, node.rows))
            yield from self._resident(node, mfrag)
            yield self._iris[node.name], OP.distribution, literal(self._distribution(network, node, rows))
        arcs = sum(len(node.parents) for node in network.nodes.values())
        size = f"{counted(len(network.nodes), 'node')} and {counted(arcs, 'arc')}"
        self.summary.append(f"{network.source}: {size}, as the MFrag {short(mfrag)} over the class {short(self._case)}")
        if scaled:
            self.summary.append(f"  Rows scaled to sum to 1, in: {', '.join(scaled[:8])}{', …' * (len(scaled) > 8)}")
        if network.evidence:
            case = self._fresh(f"{network.name}_evidence")
            yield case, RDF.type, self._case
            yield from ((case, self._iris[name], self._iris[state]) for name, state in network.evidence.items())
            self.summary.append(
                f"  {counted(len(network.evidence), 'finding')} from its key, as the case {short(case)}"
            )

    def cases(self, names: Iterable[str]) -> Iterator[Triple]:
        for name in names:
            if not name or (iri := self._iri(name.removeprefix(":"))) in self._taken:
                raise QueryError(Fault("bad-option", f"A case cannot be called {name!r} here.", "Choose another name."))
            yield iri, RDF.type, self._case

    def _resident(self, node: Node, mfrag: str) -> Iterator[Triple]:
        term, range_ = self._iris[node.name], self._fresh(f"{node.name}_state")
        yield from ((term, RDF.type, kind) for kind in (OWL.ObjectProperty, OWL.FunctionalProperty))
        yield from ((term, RDFS.domain, self._case), (term, RDFS.range, range_), (term, OP.mfrag, mfrag))
        yield range_, RDF.type, OWL.Class
        # The label of a node would also be that of a state with its name.
        if node.label not in ("", node.name) and node.name not in node.states:
            yield term, RDFS.label, literal(node.label)
        if node.comment:
            yield term, RDFS.comment, literal(node.comment)
        yield from (
            (self._iris[x], RDFS.label, literal(x)) for x in (node.name, *node.states) if self._shorts[x] != f":{x}"
        )
        for state in node.states:
            yield from ((term, OP.state, self._iris[state]), (self._iris[state], RDF.type, range_))

    def _normalised(self, network: Network, node: Node) -> Floats:
        totals = node.rows.sum(axis=1)
        is_empty = (totals == 0) & totals.any()
        is_wrong = ~is_empty & ((totals == 0) if network.has_weights else abs(totals - 1) > MOST_ROUNDING)
        for row in np.concatenate([is_wrong.nonzero()[0], is_empty.nonzero()[0]])[:1]:
            key = f" for ({network.row_name(node, row)})" * bool(node.parents)
            if is_wrong[row]:
                raise network.error(f"Its probabilities{key} sum to {totals[row]:.6g}, not 1.", node.name, node.line)
            message = f"{counted(int(is_empty.sum()), 'row')} of its table, the first{key}, held only zeros."
            cure = "Nothing, if no case can have those parents. Such rows are left out, so reaching one is an error."
            self.warnings.append(Fault("no-row", message, cure, node.name, network.source, node.line))
        return node.rows / np.where(is_empty | (abs(totals - 1) < TOLERANCE / 2), 1, totals)[:, None]

    def _distribution(self, network: Network, node: Node, rows: Floats) -> str:
        if len(sample := rows[:: max(1, len(rows) // 20)]) < len(rows):  # So far each number counts as one digit.
            digits = sum(map(len, spelled_rows(sample, "")))
            network.reserve(node, (digits - sample.size) * len(rows) / len(sample))
        shorts, numbers = self._shorts, spelled_rows(rows, ", ")
        states = [shorts[state] for state in node.states]
        if not node.parents:
            return f"{{ {', '.join(map(' = '.join, zip(states, numbers[0].split(', '), strict=True)))} }}"
        given = ", ".join(f"{shorts[parent]}(?this)" for parent in node.parents)
        keys = product(*([shorts[state] for state in network.nodes[parent].states] for parent in node.parents))
        kept = zip(keys, numbers, rows.sum(axis=1) > 0, strict=True)
        lines = (f"            ({', '.join(key)}) {row}\n" for key, row, is_kept in kept if is_kept)
        return f"\n        table {', '.join(states)} given {given} [\n{''.join(lines)}        ]"

    def _iri(self, name: str) -> str:
        return f"<{self._base}{escaped(name.replace(' ', '_'))}>"

    def _fresh(self, name: str) -> str:
        iris = (self._iri(name + f"_{number}" * (number > 1)) for number in count(1))
        self._taken.add(iri := next(each for each in iris if each not in self._taken))
        return iri
