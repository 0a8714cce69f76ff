"""The network that advice is worked out on: every variable, since any of them might be worth observing."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ontoprob.analysis.decisions import with_states
from ontoprob.arrays import Bools, Ints, concatenate, ints, offsets, unroll
from ontoprob.graph.graph import Relation
from ontoprob.grounding import digraphs
from ontoprob.grounding.circuit import CERTAIN
from ontoprob.grounding.contradictions import judge
from ontoprob.grounding.flaws import refuse_flaws
from ontoprob.grounding.reports import TripleReport, target_atom
from ontoprob.grounding.situation import Situation
from ontoprob.grounding.ssbn import Grounded, refuse_unlearned
from ontoprob.grounding.variables import Block
from ontoprob.grounding.worlds import all_worlds
from ontoprob.inference.network import Kind, Network


class Scene(Grounded):
    """The situation is one `for_deciding`. Nodes that are added later must lie below those of the variables."""

    def __init__(self, situation: Situation, targets: Sequence[int], about: Ints | None, memory: int | None) -> None:
        refuse_unlearned(situation)
        self.situation, self._about = situation, about
        self._atoms = [target_atom(situation, term) for term in targets if term not in situation.residents]
        worlds = all_worlds(situation, self._atoms, about)
        self.triples = TripleReport.of(worlds, self._atoms, about)
        self._question = self.triples.question(is_marginal=False)
        super().__init__(worlds, self._question, is_whole=True, memory=memory)
        self.circuit, self.variables = self.grounder.circuit, self.grounder.variables
        self.blocks = self.variables.blocks
        self.decisions = [block for block in self.blocks.values() if block.population.resident.default is not None]

    def asked(self, block: Block) -> Ints:
        """Those of its variables that are about the individuals, and have no finding."""
        variables = self.variables_about(block, self._about)
        return ints(variables[block.nodes[variables] != CERTAIN])

    def vet(self, asked: Ints, memory: int | None) -> None:
        """Raises what `infer` would for some variables, and the flaws that any option would bring out."""
        self.warnings += judge(self.grounder, asked, self._question, self._atoms)
        if self.grounder.suspicions:
            self.warnings += refuse_flaws(self.grounder, memory, 0)

    def default_states(self, block: Block) -> Ints:
        population = block.population
        defaults = np.full(len(population), population.resident.default)
        return population.states.find(np.arange(len(population)), defaults, self.situation.terms)

    def network(self) -> Network:
        """With every open decision at its default."""
        nodes = concatenate([block.nodes for block in self.decisions])
        states = concatenate([self.default_states(block) for block in self.decisions])
        return with_states(self.circuit.network(), nodes[nodes != CERTAIN], states[nodes != CERTAIN])


class Links:
    """Which nodes of a network depend on which."""

    def __init__(self, network: Network) -> None:
        self._network, self.size = network, len(network.cardinalities)
        self._factors = unroll(np.diff(network.scope_starts))[0]
        self._lasts = network.scopes[network.scope_starts[self._factors + 1] - 1]
        self._is_evidence = network.kinds[self._factors] >= Kind.LIKELIHOOD
        is_parent = ~self._is_evidence & (network.scopes != self._lasts) & ~self._is_constant()[self._factors]
        self.children = Relation.of(network.scopes[is_parent], self._lasts[is_parent])
        self.is_above_evidence = self._above(network.scopes[self._is_evidence])

    def below(self, nodes: Ints) -> Bools:
        """These nodes, and their descendants."""
        return digraphs.reachable(self.children, nodes, self.size)

    def tied_to(self, node: int, constants: Ints) -> Bools:
        """The nodes whose observation might tell something about one. The others are independent of it."""
        scopes, is_active = self._network.scopes, self.is_above_evidence | self._above(np.array([node]))
        is_tie = is_active[self._lasts] & ~np.isin(scopes, constants)
        ties = Relation.of(scopes[is_tie], self.size + self._factors[is_tie])
        labels = digraphs.components(ties, self.size + len(self._network.kinds), strong=False)[: self.size]
        return self.below(np.flatnonzero(labels == labels[node]))

    def around(self, node: int) -> Network:
        """Without the evidence that no path joins to a node, which would only be solved again and again."""
        network = self._network
        labels = digraphs.components(Relation.of(network.scopes, self._lasts), self.size, strong=False)
        is_kept = network.kinds <= Kind.FUNCTION
        is_kept[self._factors[labels[network.scopes] == labels[node]]] = True
        return replace(
            network,
            kinds=network.kinds[is_kept],
            scope_starts=offsets(np.diff(network.scope_starts)[is_kept]),
            scopes=network.scopes[is_kept[self._factors]],
            table_starts=network.table_starts[is_kept],
        )

    def _is_constant(self) -> Bools:
        """The functions that are always 0, such as "in both of two disjoint states". They depend on nothing."""
        network, count = self._network, len(self._network.kinds)
        logs = np.log(network.cardinalities[network.scopes]) * (network.scopes != self._lasts)
        is_function, nonzeros = network.kinds == Kind.FUNCTION, offsets(ints(network.tables != 0))
        stops = network.table_starts + ints(np.rint(np.exp(np.bincount(self._factors, logs, count)))) * is_function
        return np.asarray(is_function & (nonzeros[stops] == nonzeros[network.table_starts]))

    def _above(self, nodes: Ints) -> Bools:
        return digraphs.reachable(self.children.inverse, nodes, self.size)
