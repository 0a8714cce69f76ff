"""The input as if its files had never told the values of some variables."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ontoprob.arrays import Bools, Ints, concatenate, distinct, ints
from ontoprob.graph.dataset import Dataset, Document
from ontoprob.graph.graph import Graph, Relation
from ontoprob.graph.vocabulary import OWL, RDF, RDFS
from ontoprob.grounding.findings import key_columns
from ontoprob.grounding.situation import Situation
from ontoprob.grounding.tuples import TupleIndex
from ontoprob.theory.certainty import Certainty, entail
from ontoprob.theory.claims import read_claims
from ontoprob.theory.model import Kind, Resident


class Hider:
    """Removes what states, denies or doubts a value, by any name, and stated triples that the value entails.

    `cases` are the arguments of all the variables that may be hidden.
    """

    def __init__(self, situation: Situation, resident: Resident, cases: Sequence[Ints]) -> None:
        self._situation, self._resident, self._schema = situation, resident, situation.schema
        self._terms, self._type = situation.terms, situation.terms[RDF.type]
        self._canonical, self._asserted = situation.closure.canonical, situation.dataset.graph
        self._claims = read_claims(situation.dataset, situation.names)[0]
        self._stated = self._asserted | self._claims.triples(self._asserted)
        self._properties = self._telling_properties()
        self._classes = self._telling_classes()
        self._common = self._common_memberships(cases)

    def hide(self, arguments: Sequence[Ints]) -> tuple[Dataset, Certainty]:
        told = self._statements(arguments)
        stated, known = told | self._denials(arguments), self._known(arguments)
        consequences, premises = self._consequences(known)
        suspects = self._as_stated(consequences) - stated
        dataset, certainty = self._without(stated | suspects)
        # A part of an intersection "follows" from the whole, but only because it was stated itself.
        if doubtful := suspects - (suspects - self._as_stated(premises)):
            innocent = doubtful - self._as_stated(certainty.closure.extend(known))
            return self._without(stated | (suspects - innocent)) if innocent else (dataset, certainty)
        return dataset, certainty

    def _telling_properties(self) -> set[tuple[int, bool]]:
        """Those that imply the target, each with whether it is turned round."""
        if self._resident.predicate == self._type:
            return set()
        names = distinct(self._canonical(ints(list(self._stated.relations)))).tolist()
        above = ((name, *each) for name in names for each in self._schema.properties_above(name))
        below = {(name, is_turned) for name, term, is_turned in above if term == self._resident.term}
        return below | self._schema.synonyms(self._resident.term)

    def _own_classes(self) -> Ints:
        return ints(self._resident.states or () if self._resident.kind is Kind.PARTITION else [self._resident.term])

    def _telling_classes(self) -> Ints:
        """Those whose members have a value of the target, or lack one."""
        graph, resident = self._schema.graph, self._resident
        if resident.predicate == self._type:
            own = self._own_classes()
        else:
            names = [name for name, is_turned in self._properties if not is_turned]
            own = graph[OWL.onProperty].inverse.follow(ints(names))[1]
            if resident.kind is Kind.RELATION:
                own = own[:0]
            values = (graph[each].subjects for each in (OWL.hasValue, OWL.someValuesFrom, OWL.allValuesFrom))
            own = np.intersect1d(own, concatenate(list(values)))
        above = {*own.tolist(), *graph[RDFS.subClassOf].follow(own)[1].tolist()}
        rivals = [
            pairs.follow(ints(list(above)))[1]
            for predicate in (OWL.complementOf, OWL.disjointWith)
            for pairs in (graph[predicate], graph[predicate].inverse)
        ]
        heads = graph[OWL.members].follow(graph.subjects(RDF.type, OWL.AllDisjointClasses))[1]
        for head in (*heads.tolist(), *graph[OWL.disjointUnionOf].objects.tolist()):
            if not above.isdisjoint(members := set(graph.items(head))):
                rivals.append(ints(list(members - above)))
        tops = concatenate([own, *rivals])
        return distinct(concatenate([tops, graph[RDFS.subClassOf].inverse.follow(tops)[1]]))

    def _common_memberships(self, cases: Sequence[Ints]) -> Graph:
        """A tune that was known only by its dance stays a tune. A class that all cases are in tells nothing."""
        types, kept = self._schema.graph[RDF.type], Relation(ints([]))
        ends = [*cases, self._schema.graph[self._resident.term].objects]
        for individuals in map(distinct, ends):
            classes, counts = np.unique(types.follow(individuals)[1], return_counts=True)
            common = np.setdiff1d(classes[counts == len(individuals)], self._classes).tolist()
            named = ints([*filter(self._schema.is_named, common)])
            kept |= Relation.of(individuals.repeat(len(named)), np.tile(named, len(individuals)))
        return Graph(self._terms, {self._type: kept})

    def _is_about(self, arguments: Sequence[Ints], subjects: Ints, objects: Ints) -> Bools:
        ends = [self._canonical(subjects), self._canonical(objects)][: len(arguments)]
        return TupleIndex(key_columns(self._resident, arguments)).find(key_columns(self._resident, ends)) >= 0

    def _statements(self, arguments: Sequence[Ints]) -> Graph:
        found = {}
        for predicate, pairs in self._stated.relations.items():
            name, is_told = self._schema.canonical([predicate])[0], np.zeros(len(pairs), np.bool_)
            if name == self._type and len(self._classes):
                is_told = np.isin(self._canonical(pairs.objects), self._classes)
                is_told &= self._is_about(arguments, pairs.subjects, pairs.objects)
            for is_turned in (each for each in (False, True) if (name, each) in self._properties):
                is_told |= self._is_about(arguments, *(pairs.subjects, pairs.objects)[:: -1 if is_turned else 1])
            found[predicate] = Relation(pairs.keys[is_told])
        return Graph(self._terms, found)

    def _denials(self, arguments: Sequence[Ints]) -> Graph:
        """The triples of the negative assertions that rule out a value."""
        graph, nodes = self._asserted, list[Ints]()
        properties, targets = graph[OWL.assertionProperty], graph[OWL.targetIndividual] | graph[OWL.targetValue]
        for name, is_turned in self._schema.properties_above(self._resident.term) if properties else ():
            own = properties.subjects[self._canonical(properties.objects) == name]
            rows, sources = graph[OWL.sourceIndividual].follow(own)
            kept, values = targets.follow(own[rows])
            ends = (sources[kept], values)[:: -1 if is_turned else 1]
            nodes.append(own[rows[kept]][self._is_about(arguments, *ends)])
        return self._about(concatenate(nodes))

    def _about(self, nodes: Ints) -> Graph:
        relations = self._asserted.relations.items() if len(nodes) else ()
        return Graph(self._terms, {p: Relation(pairs.keys[np.isin(pairs.subjects, nodes)]) for p, pairs in relations})

    def _known(self, arguments: Sequence[Ints]) -> Graph:
        """The triples of the variables that are certainly true."""
        resident = self._resident
        pairs = self._schema.graph[resident.predicate]
        is_own = self._is_about(arguments, pairs.subjects, pairs.objects)
        if resident.predicate == self._type:
            is_own &= np.isin(pairs.objects, self._own_classes())
        return Graph(self._terms, {resident.predicate: Relation(pairs.keys[is_own])})

    def _consequences(self, triples: Graph) -> tuple[Graph, Graph]:
        """All that rules conclude with their help, even if it also follows without; and the other premises of that."""
        found, fresh, premises = triples, triples, Graph(self._terms, {})
        while fresh:
            heads = Graph(self._terms, {})
            for rule in self._situation.closure.rules:
                if rule.head and (instances := rule.instances(self._schema.graph, fresh)).size:
                    heads |= rule.conclusions(self._terms, instances)
                    premises |= replace(rule, head=rule.body).conclusions(self._terms, instances) - found
            fresh = heads - found - self._common
            found |= fresh
        return found, premises

    def _as_stated(self, triples: Graph) -> Graph:
        """The statements that say the same as some canonical triples."""
        found = {}
        for predicate, pairs in self._stated.relations.items():
            if own := triples[self._schema.canonical([predicate])[0]]:
                is_same = own.holds(self._canonical(pairs.subjects), self._canonical(pairs.objects))
                found[predicate] = Relation(pairs.keys[is_same])
        return Graph(self._terms, found)

    def _without(self, statements: Graph) -> tuple[Dataset, Certainty]:
        claims, old = self._claims, self._situation.dataset
        is_hit = statements.holds(claims.subjects, claims.predicates, claims.objects)
        # A reifier that gives one confidence to several triples keeps it for the others.
        is_shared = np.isin(claims.nodes, claims.nodes[~is_hit])
        links = self._asserted[RDF.reifies]
        is_cut = statements.holds(*self._terms.triple_parts(links.objects))
        removed = statements | self._about(claims.nodes[is_hit & ~is_shared])
        removed |= Graph(self._terms, {self._terms[RDF.reifies]: Relation(links.keys[is_cut])})
        documents = [replace(each, graph=each.graph - removed) for each in old.documents]
        documents.append(Document("what all cases share", None, {}, self._common))
        dataset = Dataset(tuple(documents), (old.graph - removed) | self._common, old.warnings)
        return dataset, entail(dataset, self._situation.names)
