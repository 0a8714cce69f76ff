"""Chooses the formulas whose gates would be too wide for inference, and makes jobs for decision diagrams of them."""

from __future__ import annotations

import numpy as np

from ontoprob.arrays import Bools, Ints, distinct, group, offsets, unroll
from ontoprob.graph.graph import Relation
from ontoprob.grounding import digraphs
from ontoprob.inference.diagrams.jobs import MAX_NODES, Jobs
from ontoprob.inference.diagrams.netlist import FIRST_LEAF, Equations, Netlist
from ontoprob.inference.diagrams.sweep import sweep
from ontoprob.inference.diagrams.width import WIDEST, widths

NARROW = 64
"""Gates stay as they are if they take no more cells of tables than this each."""
CELLS_PER_NODE = 16
"""How many cells take as long as a node of a diagram."""
_MAX_CHAIN_NODES = 1 << 21
_FEW_LEAVES = 3


def plan_jobs(
    equations: Equations, netlist: Netlist, signals: Ints, is_free: Bools, wanted: Ints, alone: Ints
) -> Jobs | None:
    """A *cluster* is all that shares leaves. It is one job, unless its leaves are independent and nothing in it is
    wanted: then each *piece* of it is, where pieces share only formulas of a few leaves.
    """
    roots = np.concatenate([wanted, alone])
    gates = netlist.gates_under(signals[roots])
    if not len(gates) or 2.0 ** (found := widths(netlist, gates)).max() <= NARROW:
        return None
    links = Relation.of(*netlist.links(np.arange(netlist.first_gate, len(netlist))))
    cluster_of = digraphs.components(links, len(netlist), strong=False)
    cells = np.bincount(cluster_of, np.where(found > WIDEST, 2.0**60, 2.0**found))
    is_wide = cells > NARROW * np.bincount(cluster_of)
    is_wide[cluster_of[:FIRST_LEAF]] = False
    clusters = cluster_of[signals]
    if not len(roots := roots[is_wide[clusters[roots]]]):
        return None
    is_chain, is_wanted = np.zeros(len(cells), np.bool_), np.zeros(len(netlist), np.bool_)
    is_chain[cluster_of[np.flatnonzero(~is_free)]] = True
    is_wanted[signals[wanted]] = True
    is_whole = is_chain | (np.bincount(cluster_of, is_wanted) > 0)

    is_large = is_wide[clusters] & (netlist.sizes[signals] > _FEW_LEAVES)
    pieces = _pieces(equations, clusters, is_large)
    keys = np.where(is_whole[clusters], clusters, len(cells) + pieces)
    # Formulas with one signal are answered once.
    roots = roots[group([signals[roots]], len(roots))[1]]
    job_keys = distinct(keys[roots])
    hinted, hints = _hints(equations, netlist, signals, is_large & np.isin(keys, job_keys), pieces)
    root_jobs, is_joint = np.searchsorted(job_keys, keys[roots]), is_wanted[signals[roots]] | is_chain[clusters[roots]]
    sections = np.concatenate([3 * np.searchsorted(job_keys, keys[hinted]), 3 * root_jobs + 2 - is_joint])
    sizes = np.bincount(sections, minlength=3 * len(job_keys))

    own = np.zeros(len(job_keys), np.int64)
    own[root_jobs] = clusters[roots]
    shares = sizes.reshape(-1, 3).sum(axis=1)
    budgets = cells[own] / CELLS_PER_NODE * shares / np.bincount(own, shares)[own]
    budgets = np.minimum(budgets, np.where(is_chain[own], _MAX_CHAIN_NODES, MAX_NODES)).astype(np.int64)
    listed = np.concatenate([hints, signals[roots]])[np.argsort(sections, kind="stable")]
    return Jobs(offsets(sizes), listed, is_chain[own], budgets)


def read_too_early(jobs: Jobs, signals: Ints, roots: Ints, edges: Relation) -> Ints:
    """The signals of chains that are read by a variable on which the chain itself depends.

    A chain gives all of its signals after its last leaf, so these would close a cycle in the network.
    """
    owners, sections = np.divmod(unroll(np.diff(jobs.starts))[0], 3)
    is_chained = (sections == 1) & jobs.is_chain[owners]
    rows, chains = Relation.of(jobs.signals[is_chained], owners[is_chained]).follow(signals[roots])
    first_chain = max(len(signals), edges.subjects.max() + 1, edges.objects.max() + 1)
    homes, reads = Relation.of(roots[rows], first_chain + chains), Relation(edges.keys[edges.subjects >= len(signals)])
    rows, chains = homes.follow(reads.objects)
    readers, formulas = reads.subjects[rows], reads.objects[rows]
    graph = edges | homes.inverse | Relation.of(readers, chains)
    labels = digraphs.components(graph, first_chain + len(jobs.budgets), strong=True)
    return distinct(signals[formulas[labels[readers] == labels[chains]]])


def _pieces(equations: Equations, clusters: Ints, is_large: Bools) -> Ints:
    heads, parts = unroll(np.diff(equations.part_starts[equations.clause_starts]))[0], equations.parts
    joins = is_large[heads] & is_large[parts] & (clusters[heads] == clusters[parts])
    return digraphs.components(Relation.of(heads[joins], parts[joins]), len(clusters), strong=False)


def _hints(equations: Equations, netlist: Netlist, signals: Ints, is_swept: Bools, pieces: Ints) -> tuple[Ints, Ints]:
    """The signals of few leaves that the clauses of each piece read, in the order of a sweep, each with a head."""
    heads, clauses = unroll(np.diff(equations.clause_starts))[0], unroll(np.diff(equations.part_starts))[0]
    # A formula's own event counts as one more clause.
    stated = np.flatnonzero(equations.own >= FIRST_LEAF)
    clauses = np.concatenate([clauses, len(heads) + np.arange(len(stated)), np.arange(len(heads) + len(stated))])
    heads = np.concatenate([heads, stated])
    members = np.concatenate([signals[equations.parts], equations.own[stated], signals[heads]])
    kept = is_swept[heads[clauses]] & (members >= FIRST_LEAF)
    clauses, members = clauses[kept], members[kept]
    members = np.concatenate([netlist.leaders, np.arange(netlist.first_gate, len(netlist))])[members]
    numbers, firsts = group([pieces[heads[clauses]], clauses], len(clauses))
    heads = heads[clauses[firsts]]
    vertices, firsts = group([pieces[heads[numbers]], members], len(members))
    members, pairs = members[firsts], Relation.of(numbers, vertices)
    is_heavy = netlist.sizes[members] > _FEW_LEAVES
    order = sweep(offsets(np.unique_counts(pieces[heads]).counts), pairs.subjects, pairs.objects, is_heavy)
    rows, touched = pairs.follow(order)
    firsts = np.sort(group([touched], len(touched))[1][~is_heavy])
    return heads[order[rows[firsts]]], members[touched[firsts]]
