"""What lies between the evidence and the question: variables, facts, rules and constraints, and how near each is."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ontoprob.analysis.explanation.question import Question
from ontoprob.analysis.explanation.reopened import Reopened
from ontoprob.analysis.explanation.statements import Statements, fact_variables
from ontoprob.arrays import Bools, Floats, Ints, concatenate
from ontoprob.graph.graph import Relation
from ontoprob.grounding.constraints import find_constraints
from ontoprob.grounding.dependencies import dependencies
from ontoprob.grounding.derivations import Derivations
from ontoprob.grounding.rows import OWNER, Matches, Triples
from ontoprob.results.explanation import Link
from ontoprob.results.wording import counted
from ontoprob.rules.rule import Rule


class Way:
    """The vertices of its graph are the variables, then the uncertain triples, then the instances of constraints."""

    def __init__(self, reopened: Reopened, question: Question) -> None:
        self._reopened, variables, worlds = reopened, reopened.variables, reopened.worlds
        self._derivations: Derivations | None = reopened.lineage._derivations if worlds.uncertain else None
        self._constraints: list[tuple[Rule, Ints]] = []
        edges, below, self._size = reopened.parents, [reopened.pieces.variables], variables.total
        if self._derivations:
            self._size += len(self._derivations.found)
            edges |= self._lineage(self._derivations)
            for constraint in find_constraints(worlds):
                instances = self._size + constraint.groups[constraint.question.proofs.table[OWNER]]
                self._size += int(constraint.groups[-1]) + 1
                for triples in constraint.question.proofs.guards:
                    edges |= self._edges(instances, triples)
                self._constraints.append((constraint.rule, instances))
                below.append(instances)
            # A soft statement on a subclass reports on a variable, though nothing may read it.
            below.append(variables.count + reopened.worlds.situation.facts.variables)
            heads = self._derivations.heads
            below.append(variables.total + heads[variables.owners(self._derivations.triples)[0][heads] >= 0])
        arguments = [column[:1] for column in question.arguments]
        asked = variables.find(question.term, arguments) if question.resident else self._vertices(arguments)
        asked = asked[asked >= 0]
        is_kept = np.isfinite(self._distances(edges, concatenate([asked, *below]), is_directed=True))
        self.distances = self._distances(Relation(edges.keys[is_kept[edges.subjects]]), asked, is_directed=False)
        """[vertex] From the question. Infinite for what cannot bear on it."""

    @cached_property
    def terms(self) -> dict[int, int]:
        """Those that bear on the question, the nearest first, with how many of their variables do."""
        blocks = self._reopened.variables.blocks
        own = {term: self.distances[block.first :][: len(block.population)] for term, block in blocks.items()}
        order = sorted(own, key=lambda term: own[term].min(initial=np.inf))
        return {term: count for term in order if (count := int(np.isfinite(own[term]).sum()))}

    def links(self, statements: Statements) -> Iterator[Link]:
        """The MFrags, the nearest first; then the rules and the constraints."""
        is_near, mfrags = np.isfinite(self.distances), statements.situation.theory.mfrags
        homes = {resident.term: mfrag.name for mfrag in mfrags for resident in mfrag.residents}
        members = defaultdict(list)
        for term in self.terms:
            members[homes[term]].append(statements.situation.residents[term])
        for name, residents in members.items():
            counts = (f"{each.name} ({counted(self.terms[each.term], 'variable')})" for each in residents)
            yield Link("mfrag", name, ", ".join(counts), *statements.places.position(residents[0].source.triple))
        used = [("rule", rule) for rule in self._reopened.worlds.rules if self._is_used(rule, is_near)]
        used += [("constraint", rule) for rule, instances in self._constraints if is_near[instances].any()]
        yield from dict.fromkeys(_link(kind, rule, statements) for kind, rule in used)

    def _is_used(self, rule: Rule, is_near: Bools) -> bool:
        worlds = self._reopened.worlds
        table, is_near = rule.instances(worlds.matcher.graph, worlds.uncertain), np.append(is_near, False)
        heads, parts = (Matches.of(table, atoms).guards for atoms in (rule.head, rule.body))
        concluded, read = (np.any([is_near[self._vertices(each)] for each in side], axis=0) for side in (heads, parts))
        return bool((concluded & read).any())

    def _lineage(self, derivations: Derivations) -> Relation:
        variables = self._reopened.variables
        owners, facts = (
            variables.owners(derivations.triples)[0],
            fact_variables(variables.worlds.situation, derivations.triples),
        )
        owners = np.where(facts >= 0, variables.count + facts, owners)
        owned, heads = np.flatnonzero(owners >= 0), derivations.heads
        edges = Relation.of(variables.total + owned, owners[owned])
        edges |= Relation.of(
            variables.total + heads[derivations.parts.subjects], variables.total + derivations.parts.objects
        )
        for readers, triples in dependencies(variables, self._reopened.contexts)[1]:
            edges |= self._edges(readers, triples)
        return edges

    def _edges(self, readers: Ints, triples: Triples) -> Relation:
        vertices = self._vertices(list(triples))
        return Relation.of(readers[vertices >= 0], vertices[vertices >= 0])

    def _vertices(self, triples: list[Ints] | Triples) -> Ints:
        if self._derivations is None:
            return np.full(len(triples[0]), -1)
        found = self._derivations.find((triples[0], triples[1], triples[2]))
        return np.where(found < 0, -1, self._reopened.variables.total + found)

    def _distances(self, edges: Relation, starts: Ints, *, is_directed: bool) -> Floats:
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import dijkstra

        if not len(starts):
            return np.full(self._size, np.inf)
        ends = edges.subjects.astype(np.int32), edges.objects.astype(np.int32)
        matrix = csr_array((np.ones(len(edges)), ends), shape=(self._size, self._size))
        found: Floats = dijkstra(matrix, is_directed, np.unique(starts), min_only=True)
        return found


def _link(kind: str, rule: Rule, statements: Statements) -> Link:
    written = [(int(s), int(p), int(o)) for s, p, o in rule.body if not any(isinstance(x, str) for x in (s, p, o))]
    for axiom in (*rule.axioms, *written)[:1]:
        origin = statements.origin(axiom)
        return Link(kind, origin.text, rule.name, origin.file, origin.line)
    return Link(kind, rule.name, "", None, None)
