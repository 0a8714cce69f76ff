"""The context rows of all variables, judged for each on what it depends on.

Below the top level of a pattern, an uncertain triple is an error. But one that only the variable itself or its
descendants could derive is, for that variable, simply absent.
"""

from __future__ import annotations

import numpy as np

from ontoprob.arrays import Bools, ints
from ontoprob.graph.graph import Graph
from ontoprob.grounding import digraphs
from ontoprob.grounding.dependencies import dependencies
from ontoprob.grounding.refusals import refuse_hidden_guards
from ontoprob.grounding.rows import OWNER, Matches
from ontoprob.grounding.variables import Variables
from ontoprob.grounding.worlds import open_triples
from ontoprob.rules.engine import Engine
from ontoprob.rules.program import Program

_MOST_WORK = 20_000_000
"""Variables that are judged one by one, times the triples of the graph and a fixed cost."""
_FIXED_COST = 2_000


def solve_contexts(variables: Variables) -> dict[int, Matches]:
    worlds = variables.worlds
    contexts = {term: block.population.context(worlds.matcher) for term, block in variables.blocks.items()}
    for term, block in variables.blocks.items() if worlds.uncertain else ():
        population, parents, own = block.population, None, list[Matches]()
        patterns = [context.pattern for context in population.resident.contexts]
        pending = np.arange(len(population))
        while found := worlds.matcher.inner_match(patterns, population.arguments.take(pending), worlds.uncertain):
            variable, pending = int(pending[found[0]]), pending[found[0] + 1 :]
            parents = dependencies(variables, contexts)[0] if parents is None else parents
            uncertain, seed = worlds.uncertain, population.arguments.take(ints([variable]))
            if len(own) * (len(worlds.matcher.graph) + _FIXED_COST) < _MOST_WORK:
                is_below = digraphs.reachable(parents.inverse, ints([block.first + variable]), variables.total)
                uncertain = _possible_without(variables, is_below)
            matcher = worlds.situation.matcher.widened(uncertain)
            refuse_hidden_guards(worlds, population.resident.contexts, matcher, seed, uncertain)
            rows = population.context(matcher, seed)
            own.append(rows.owned_by(np.full(rows.table.size, variable)))
            contexts[term] = contexts[term].take(np.flatnonzero(contexts[term].table[OWNER] != variable))
        contexts[term] = Matches.stack([contexts[term], *own])
    return contexts


def _possible_without(variables: Variables, is_left_out: Bools) -> Graph:
    """The uncertain triples that other variables can bring about. Those left out keep their own, which are a cycle."""
    worlds, certain = variables.worlds, variables.worlds.situation.graph
    stated = open_triples(worlds.situation, worlds.populations.values())
    subjects, predicates, objects = stated.columns()
    kept = ~is_left_out[variables.owners((subjects, predicates, objects))[0]]
    engine = Engine(Program(certain.terms, worlds.rules))
    others = Graph.of(certain.terms, subjects[kept], predicates[kept], objects[kept])
    engine.add(certain | others | worlds.situation.facts.graph(certain))
    return worlds.uncertain - (worlds.uncertain - engine.graph() - stated)
