"""From Boolean equations to nodes of the network: as gates where those are narrow, else through decision diagrams."""

from __future__ import annotations

import numpy as np

from ontoprob.arrays import Ints, distinct, ints, offsets, run_starts
from ontoprob.errors import Fault, LimitError
from ontoprob.graph.graph import Relation
from ontoprob.grounding.cases import Cases
from ontoprob.grounding.circuit import Circuit, Reading
from ontoprob.grounding.events import ALWAYS, NEVER, Indicators, unpack
from ontoprob.grounding.independence import Chances, awaits_distributions
from ontoprob.grounding.program import Program
from ontoprob.grounding.summaries import summarise
from ontoprob.grounding.wide import plan_jobs, read_too_early
from ontoprob.inference.diagrams.netlist import AND, FALSE, FIRST_LEAF, TRUE, Equations, Netlist
from ontoprob.inference.diagrams.unwinding import MAX_GATES, TooRecursiveError, unwind
from ontoprob.inference.network import Kind


def compile_formulas(
    circuit: Circuit,
    indicators: Indicators,
    program: Program,
    wanted: Ints,
    alone: Ints,
    memory: int | None = None,
    edges: Relation | None = None,
) -> Reading:
    """A reading of 0 and 1 for each formula. Only the `wanted` and the `alone` are sure to be right.

    Of the latter, no more than each one's own probability will be asked. A node that is independent of all
    others so far must get no more factors, unless its formulas await distributions. Raises `LimitError`.
    `edges` lead from variables and formulas to what they need. The formulas come first among their vertices.
    """
    events = np.concatenate([[NEVER, ALWAYS], distinct(program.events[program.events >= 0])])
    equations, roots = _equations(program, events), np.concatenate([wanted, alone])
    is_leader = run_starts(unpack(events)[0]) | (np.arange(len(events)) < FIRST_LEAF)
    try:
        netlist, signals = unwind(equations, np.maximum.accumulate(np.arange(len(events)) * is_leader), roots)
    except TooRecursiveError as error:
        message = (
            f"{error.formulas:,} uncertain triples help derive each other, "
            f"and undoing the loops would take over {MAX_GATES:,} steps."
        )
        cure = "Ask about one individual with --about, or drop the least likely links so that fewer loops remain."
        raise LimitError(Fault("too-recursive", message, cure)) from None
    values, plain = Reading.full(len(netlist), 0), np.ones(len(netlist), np.bool_)
    chances = Chances.of(circuit, events)
    is_free = chances.is_free.copy()
    is_free[equations.own[awaits_distributions(circuit, program)]] = False
    while (jobs := plan_jobs(equations, netlist, signals, is_free, wanted, alone)) and edges:
        if not len(early := read_too_early(jobs, signals, roots, edges)):
            break
        wanted, alone = (each[~np.isin(signals[each], early)] for each in (wanted, alone))
    if jobs:
        done, summaries = summarise(circuit, indicators, netlist, events, chances, jobs, memory)
        values, plain[done] = values.put(done, summaries), False
    rest = signals[roots][plain[signals[roots]]]
    return values.put(rest, _as_gates(circuit, indicators, netlist, events, rest)).take(signals)


def _equations(program: Program, events: Ints) -> Equations:
    leaves = FIRST_LEAF + np.searchsorted(events[FIRST_LEAF:], program.events)
    own = np.where(program.events >= 0, leaves, np.where(program.events == ALWAYS, TRUE, FALSE))
    rows, parts = program.parts.follow(np.argsort(program.heads, kind="stable"))
    clause_starts = offsets(np.bincount(program.heads, minlength=len(program)))
    return Equations(own, clause_starts, offsets(np.bincount(rows, minlength=len(program.heads))), parts)


def _as_gates(circuit: Circuit, indicators: Indicators, netlist: Netlist, events: Ints, signals: Ints) -> Reading:
    """All gates get their nodes at once, so depth costs nothing."""
    gates = netlist.gates_under(signals)
    lefts, rights = netlist.lefts[gates], netlist.rights[gates]
    leaves = distinct(np.concatenate([signals, lefts, rights]))
    leaves = leaves[leaves < netlist.first_gate]
    values = Reading.full(len(netlist), 0).put(leaves, indicators.read(events[leaves]))
    if len(gates):
        nodes, bits = circuit.add_nodes(np.full(len(gates), 2)), circuit.domains.add(ints([0, 1]))
        values = values.put(gates, Reading(nodes, np.full(len(gates), float(bits))))
        needed = Reading.certain(1 + (netlist.operators[gates] == AND))
        cases = Cases(circuit, [values.take(lefts), values.take(rights), needed], len(gates))
        tables = circuit.tables.add(cases.values(0) + cases.values(1) >= cases.values(2)) + cases.starts[cases.shapes]
        cases.add_factors(Kind.FUNCTION, np.arange(len(gates)), tables, nodes)
    return values.take(signals)


def necessary_events(program: Program) -> Ints:
    """For each formula, an event without which it is false; `ALWAYS` if none is obvious.

    Two formulas that need different states of one node exclude each other.
    """
    counts = np.bincount(program.heads, minlength=len(program))
    events = np.where(counts == 0, program.events, ALWAYS)
    heads, parts = program.heads[program.parts.subjects], program.parts.objects
    is_only = (counts[heads] == 1) & (program.events[heads] == NEVER)
    heads, parts = heads[is_only], parts[is_only]
    while len(rows := np.flatnonzero((events[heads] < 0) & (events[parts] >= 0))):
        rows = rows[np.argsort(-events[parts[rows]], kind="stable")]
        events[heads[rows]] = events[parts[rows]]
    return events
