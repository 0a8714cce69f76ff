"""Turns an elimination order into a plan: lays out the junction tree's tables and lists the steps of both passes."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ontoprob.arrays import Ints
from ontoprob.inference import cliques
from ontoprob.inference import plan as p
from ontoprob.inference.cliques import FUNCTION, Tree
from ontoprob.inference.compiling import Kernel, helper
from ontoprob.inference.components import COUNTED, MAXIMISED, REPORTED, Shapes
from ontoprob.inference.ordering import HOPELESS_FREE_BITS, Elimination
from ontoprob.inference.plan import Plan

SECONDS_PER_SCOPE_ENTRY = 4e-5
SIZE_CAP = 2.0**HOPELESS_FREE_BITS  # keeps sums of hopeless sizes from overflowing
SHORT_BLOCK = 48  # a block takes in another axis while it is shorter than this...
FULL_BLOCK = 512  # ...or stays within this
PRODUCTS_PER_RESCALE = 8

# After a table for each factor, each node has four. The belief is its separator's, in the spare room.
NODE_TABLES = 4
CLIQUE, MESSAGE, BELIEF, POSTERIOR = range(NODE_TABLES)

STEPS, MEMBERS = range(2)


class _Draft(NamedTuple):
    """A plan being written."""

    plan: Plan
    counts: Ints
    """How many STEPS and MEMBERS it has so far."""
    pending: Ints
    """[variable] 1 while its posterior is wanted and no step reports it."""


def schedule(shapes: Shapes, elimination: Elimination) -> Plan:
    size, factor_count, shape_count = len(shapes.cardinalities), len(shapes.kinds), len(elimination.hopeless)
    tree = Tree(
        np.empty((size, cliques.NODE_COLUMNS), np.int64),
        np.empty((size, cliques.COST_COLUMNS)),
        np.empty(factor_count, np.int64),
        np.empty(size, np.int64),
    )
    plan = Plan(
        np.empty(shape_count + 1, np.int64),
        np.empty((4 * factor_count + 8 * size, 3), np.int64),
        np.empty((factor_count + NODE_TABLES * size, p.TABLE_COLUMNS), np.int64),
        np.empty(len(shapes.scopes) + 2 * size + 2 * elimination.neighbour_starts[size], np.int64),
        np.empty((shape_count, p.NEED_COLUMNS), np.int64),
    )
    draft = _Draft(plan, np.empty(2, np.int64), np.empty(size, np.int64))
    with np.errstate(over="ignore", invalid="ignore"):  # the costs of a hopeless clique may pass the largest double
        _KERNEL.sized(SECONDS_PER_SCOPE_ENTRY * len(shapes.scopes))(shapes, elimination, tree, draft)
    return plan


def _schedule(shapes: Shapes, elimination: Elimination, tree: Tree, draft: _Draft) -> None:
    plan = draft.plan
    plan.step_starts[0] = draft.counts[STEPS] = draft.counts[MEMBERS] = 0
    for shape in range(len(plan.needs)):
        if elimination.hopeless[shape] >= 0:
            _give_up(shapes, elimination, shape, draft)
            continue
        cliques.grow(shapes, elimination, shape, tree)
        _describe_tables(shapes, elimination, shape, tree, draft)
        _place_tables(shapes, shape, tree, plan)
        _list_upward_steps(shapes, shape, tree, draft)
        _list_downward_steps(shapes, elimination, shape, tree, draft)
        plan.step_starts[shape + 1] = draft.counts[STEPS]
        _count_visits(shape, plan)


@helper
def _give_up(shapes: Shapes, elimination: Elimination, shape: int, draft: _Draft) -> None:
    """Gives the shape no steps, needs that no machine meets, and its hopeless clique as its largest table."""
    node, needs = elimination.hopeless[shape], draft.plan.needs[shape]
    draft.plan.step_starts[shape + 1] = draft.counts[STEPS]
    needs[p.CELLS] = needs[p.VISITS] = int(SIZE_CAP)
    needs[p.LONGEST_BLOCK] = needs[p.DERIVED_CELLS] = 0
    needs[p.LARGEST] = _table(shapes, node, CLIQUE)
    draft.plan.tables[needs[p.LARGEST], p.FIRST] = draft.counts[MEMBERS]
    _add_member(draft, elimination.order[node])
    for entry in range(elimination.neighbour_starts[node], elimination.neighbour_starts[node + 1]):
        _add_member(draft, elimination.neighbours[entry])
    draft.plan.tables[needs[p.LARGEST], p.END] = draft.counts[MEMBERS]


@helper
def _table(shapes: Shapes, node: int, role: int) -> int:
    return len(shapes.kinds) + NODE_TABLES * node + role


@helper
def _add_member(draft: _Draft, variable: int) -> None:
    draft.plan.members[draft.counts[MEMBERS]] = variable
    draft.counts[MEMBERS] += 1


@helper
def _add_step(draft: _Draft, operation: int, walked: int, other: int) -> None:
    step = draft.plan.steps[draft.counts[STEPS]]
    step[p.OPERATION], step[p.WALKED], step[p.OTHER] = operation, walked, other
    draft.counts[STEPS] += 1


@helper
def _describe(shapes: Shapes, draft: _Draft, number: int, first: int, derived: int) -> None:
    """Describes a table over the members from `first` on, of which those from `derived` on have no axis."""
    end = draft.counts[MEMBERS]
    size, block, inner = 1.0, 1.0, derived
    for member in range(derived - 1, first - 1, -1):
        size = min(size * shapes.cardinalities[draft.plan.members[member]], SIZE_CAP)
        if inner == member + 1 and (block < SHORT_BLOCK or size <= FULL_BLOCK or derived < end):
            block, inner = size, member
    table = draft.plan.tables[number]
    table[p.AT], table[p.SIZE], table[p.BLOCK] = p.SPARE, int(size), int(block)
    table[p.FIRST], table[p.INNER], table[p.DERIVED], table[p.END] = first, inner, derived, end


@helper
def _describe_tables(shapes: Shapes, elimination: Elimination, shape: int, tree: Tree, draft: _Draft) -> None:
    counts, tables = draft.counts, draft.plan.tables
    for factor in range(shapes.factor_starts[shape], shapes.factor_starts[shape + 1]):
        first = counts[MEMBERS]
        for entry in range(shapes.scope_starts[factor], shapes.scope_starts[factor + 1]):
            _add_member(draft, shapes.scopes[entry])
        _describe(shapes, draft, factor, first, counts[MEMBERS] - (shapes.kinds[factor] == FUNCTION))
        tables[factor, p.AT] = factor - shapes.factor_starts[shape]
    for node in range(shapes.variable_starts[shape], shapes.variable_starts[shape + 1]):
        variable = elimination.order[node]
        draft.pending[variable] = shapes.wanted[variable] & REPORTED
        _add_member(draft, variable)
        _describe(shapes, draft, _table(shapes, node, POSTERIOR), counts[MEMBERS] - 1, counts[MEMBERS])
        tables[_table(shapes, node, POSTERIOR), p.AT] = variable - shapes.variable_starts[shape]
        if tree.nodes[node, cliques.OWNER] != node:
            continue
        first = counts[MEMBERS]
        for entry in range(elimination.neighbour_starts[node], elimination.neighbour_starts[node + 1]):
            _add_member(draft, elimination.neighbours[entry])
        for role in range(MESSAGE, BELIEF + 1):
            _describe(shapes, draft, _table(shapes, node, role), first, counts[MEMBERS])
        _describe_clique(shapes, elimination, node, tree, draft)


@helper
def _describe_clique(shapes: Shapes, elimination: Elimination, node: int, tree: Tree, draft: _Draft) -> None:
    """Its axes are in the order of elimination, so the separator's are innermost and a message is a sum of rows."""
    first = draft.counts[MEMBERS]
    merged = tree.nodes[node, cliques.FIRST_MERGED]
    while merged >= 0:
        if tree.derived_in[elimination.order[merged]] != node:
            _add_member(draft, elimination.order[merged])
        merged = tree.nodes[merged, cliques.NEXT_MERGED]
    for entry in range(elimination.neighbour_starts[node], elimination.neighbour_starts[node + 1]):
        if tree.derived_in[elimination.neighbours[entry]] != node:
            _add_member(draft, elimination.neighbours[entry])
    derived = draft.counts[MEMBERS]
    factor = tree.nodes[node, cliques.FIRST_FACTOR]
    while factor >= 0:
        if shapes.kinds[factor] == FUNCTION:
            _add_member(draft, shapes.scopes[shapes.scope_starts[factor + 1] - 1])
        factor = tree.next_factors[factor]
    _describe(shapes, draft, _table(shapes, node, CLIQUE), first, derived)


@helper
def _place_tables(shapes: Shapes, shape: int, tree: Tree, plan: Plan) -> None:
    """The spare room, one room for all the cliques that are not revisited, then the other cliques and the messages."""
    first, end = shapes.variable_starts[shape], shapes.variable_starts[shape + 1]
    tables, nodes = plan.tables, tree.nodes
    spare = shared = states = 0
    for factor in range(shapes.factor_starts[shape], shapes.factor_starts[shape + 1]):
        if shapes.kinds[factor] != FUNCTION or shapes.wanted[first] & COUNTED:
            spare = max(spare, tables[factor, p.SIZE])
    for node in range(first, end):
        states = max(states, shapes.cardinalities[node])
        if nodes[node, cliques.OWNER] == node:
            spare = max(spare, tables[_table(shapes, node, MESSAGE), p.SIZE])
            if not nodes[node, cliques.WANTED]:
                shared = max(shared, tables[_table(shapes, node, CLIQUE), p.SIZE])
    cells = spare + states + shared
    for node in range(first, end):
        if nodes[node, cliques.OWNER] == node:
            clique, message = tables[_table(shapes, node, CLIQUE)], tables[_table(shapes, node, MESSAGE)]
            clique[p.AT] = spare + states
            if nodes[node, cliques.WANTED]:
                clique[p.AT] = cells
                cells += clique[p.SIZE]
            message[p.AT] = cells
            cells += message[p.SIZE]
    plan.needs[shape, p.CELLS] = cells


@helper
def _list_derivations(shapes: Shapes, node: int, tree: Tree, draft: _Draft) -> None:
    factor = tree.nodes[node, cliques.FIRST_FACTOR]
    while factor >= 0:
        if shapes.kinds[factor] == FUNCTION:
            _add_step(draft, p.DERIVE, _table(shapes, node, CLIQUE), factor)
        factor = tree.next_factors[factor]


@helper
def _list_upward_steps(shapes: Shapes, shape: int, tree: Tree, draft: _Draft) -> None:
    nodes = tree.nodes
    for node in range(shapes.variable_starts[shape], shapes.variable_starts[shape + 1]):
        if nodes[node, cliques.OWNER] != node:
            continue
        clique = _table(shapes, node, CLIQUE)
        _add_step(draft, p.RESET, clique, clique)
        _list_derivations(shapes, node, tree, draft)
        factor, child, products = nodes[node, cliques.FIRST_FACTOR], nodes[node, cliques.FIRST_CHILD], 0
        while factor >= 0 or child >= 0:
            if products == PRODUCTS_PER_RESCALE:
                _add_step(draft, p.RESCALE, clique, clique)
                products = 0
            if factor < 0:
                _add_step(draft, p.ABSORB, clique, _table(shapes, child, MESSAGE))
                child = nodes[child, cliques.NEXT_CHILD]
            else:
                if shapes.kinds[factor] != FUNCTION:
                    _add_step(draft, p.WEIGH, clique, factor)
                factor = tree.next_factors[factor]
            products += 1
        operation = p.SEND_BEST if nodes[node, cliques.WANTED] & MAXIMISED else p.SEND
        _add_step(draft, operation, clique, _table(shapes, node, MESSAGE))


@helper
def _list_downward_steps(shapes: Shapes, elimination: Elimination, shape: int, tree: Tree, draft: _Draft) -> None:
    nodes, end = tree.nodes, shapes.variable_starts[shape + 1]
    for node in range(end - 1, shapes.variable_starts[shape] - 1, -1):
        if nodes[node, cliques.OWNER] != node or not nodes[node, cliques.WANTED]:
            continue
        clique = _table(shapes, node, CLIQUE)
        if node < end - 1:  # the root has just been worked on, and has no parent
            _list_derivations(shapes, node, tree, draft)
            _add_step(draft, p.ABSORB, clique, _table(shapes, node, MESSAGE))
        if nodes[node, cliques.WANTED] & MAXIMISED:
            _add_step(draft, p.CHOOSE, clique, clique)
        factor = nodes[node, cliques.FIRST_FACTOR] if nodes[node, cliques.WANTED] & COUNTED else -1
        while factor >= 0:
            _add_step(draft, p.COUNT, clique, factor)
            factor = tree.next_factors[factor]
        child = nodes[node, cliques.FIRST_CHILD]
        while child >= 0:
            if nodes[child, cliques.WANTED]:
                _add_step(draft, p.REVISE, clique, _table(shapes, child, MESSAGE))
                belief = _table(shapes, child, BELIEF)
                if draft.plan.tables[belief, p.SIZE] <= draft.plan.tables[clique, p.SIZE]:
                    _list_reports(shapes, elimination, belief, draft)
            child = nodes[child, cliques.NEXT_CHILD]
        _list_reports(shapes, elimination, clique, draft)


@helper
def _list_reports(shapes: Shapes, elimination: Elimination, table: int, draft: _Draft) -> None:
    for member in range(draft.plan.tables[table, p.FIRST], draft.plan.tables[table, p.END]):
        variable = draft.plan.members[member]
        if draft.pending[variable]:
            draft.pending[variable] = 0
            _add_step(draft, p.REPORT, table, _table(shapes, elimination.positions[variable], POSTERIOR))


@helper
def _count_visits(shape: int, plan: Plan) -> None:
    needs, largest = plan.needs[shape], 0
    needs[p.LONGEST_BLOCK] = needs[p.DERIVED_CELLS] = needs[p.VISITS] = 0
    for step in range(plan.step_starts[shape], plan.step_starts[shape + 1]):
        walked = plan.tables[plan.steps[step, p.WALKED]]
        needs[p.LONGEST_BLOCK] = max(needs[p.LONGEST_BLOCK], walked[p.BLOCK])
        needs[p.DERIVED_CELLS] = max(needs[p.DERIVED_CELLS], walked[p.SIZE] * (walked[p.END] - walked[p.DERIVED]))
        needs[p.VISITS] += walked[p.SIZE] + p.VISITS_PER_STEP
        needs[p.VISITS] = min(needs[p.VISITS], int(SIZE_CAP))
        for column in range(p.WALKED, p.OTHER + 1):
            if plan.tables[plan.steps[step, column], p.SIZE] > largest:
                needs[p.LARGEST] = plan.steps[step, column]
                largest = plan.tables[plan.steps[step, column], p.SIZE]


_KERNEL = Kernel(_schedule)
