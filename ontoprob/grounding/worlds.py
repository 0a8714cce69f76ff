"""The triples that hold in some worlds and not in others, and the variables that exist among them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ontoprob.arrays import Bools, Ints, concatenate, distinct
from ontoprob.graph.graph import Graph, Relation
from ontoprob.graph.join import Atom
from ontoprob.graph.patterns import Matcher
from ontoprob.graph.table import Table
from ontoprob.graph.terms import UNBOUND
from ontoprob.grounding.paths import Paths
from ontoprob.grounding.population import Population, populate
from ontoprob.grounding.rows import Matches
from ontoprob.grounding.situation import Situation
from ontoprob.rules.engine import Engine
from ontoprob.rules.program import Program
from ontoprob.rules.rule import Rule
from ontoprob.theory.model import Kind
from ontoprob.theory.reach import Keys


@dataclass(frozen=True)
class Worlds:
    situation: Situation
    populations: Mapping[int, Population]
    uncertain: Graph
    """Left empty for a self-contained model, where no pattern or rule could tell."""
    matcher: Matcher
    """On the certain and the uncertain triples together."""
    rules: tuple[Rule, ...] = ()
    """Those that derive the uncertain triples."""

    def is_certain(self, matches: Matches) -> Bools:
        certain = np.ones(matches.table.size, np.bool_)
        for triples in matches.guards:
            certain &= ~self.uncertain.holds(*triples)
        return certain


def chosen_worlds(situation: Situation, selection: Mapping[int, Table | None]) -> Worlds:
    """Some of the variables of a self-contained model: for each term, those of some arguments, or all."""
    matcher, residents = situation.matcher, situation.residents
    populations = {term: populate(situation, residents[term], matcher, seed) for term, seed in selection.items()}
    return Worlds(situation, populations, Graph(situation.terms, {}), matcher)


def all_worlds(
    situation: Situation, asked: Sequence[Atom] = (), about: Ints | None = None, terms: Sequence[int] | None = None
) -> Worlds:
    """All variables, or all of some terms, and the uncertain triples that they or the asked patterns may read.

    With `about`, the patterns are asked of those subjects only, and paths from others may be left out.
    A variable may exist thanks to another's triple, so populations and triples grow in turn.
    """
    worlds = chosen_worlds(situation, dict.fromkeys(terms or situation.residents))
    if situation.is_self_contained and not any(atom in situation.reach.uncertain for atom in asked):
        return worlds
    rules, certain = situation.reach.rules(asked), situation.graph
    run, sources = list(rules), Graph(situation.terms, {})
    if about is not None:
        marker = situation.terms["<urn:ontoprob:source>"]
        run = Paths(situation, rules).from_sources(marker)
        sources = Graph(situation.terms, {marker: Relation.of(about, about)})
    engine = Engine(Program(situation.terms, run))
    read = {int(atom[1]) for rule in rules for atom in rule.body}
    engine.add(Graph(situation.terms, {predicate: certain[predicate] for predicate in read}) | sources)
    guarded = {
        term: atoms for term, each in worlds.populations.items() if (atoms := situation.reach.guards(each.resident))
    }
    stated = situation.facts.graph(certain) | open_triples(situation, worlds.populations.values())
    while fresh := stated - worlds.uncertain:
        if rules:
            engine.add(fresh)
            fresh = engine.graph() - certain - sources - worlds.uncertain
        uncertain, sorts = worlds.uncertain | fresh, Keys.of_triples(fresh)
        matcher = situation.matcher.widened(uncertain)
        grown = {
            term: populate(situation, worlds.populations[term].resident, matcher)
            for term, atoms in guarded.items()
            if any(atom in sorts for atom in atoms)
        }
        worlds = Worlds(situation, {**worlds.populations, **grown}, uncertain, matcher, rules)
        stated = open_triples(situation, grown.values())
    return worlds


def open_triples(situation: Situation, populations: Iterable[Population]) -> Graph:
    """The triples of the variables that no finding settles."""
    found = defaultdict(list)
    for population in populations:
        if (resident := population.resident).kind is not Kind.RANDOM_VARIABLE:
            pairs = Relation.of(*population.triples(np.flatnonzero(population.findings == UNBOUND))[2:])
            found[resident.predicate].append((pairs - situation.findings[resident.term].denied).keys)
    return Graph(situation.terms, {each: Relation(distinct(concatenate(found[each]))) for each in sorted(found)})
