"""The Interchange Format for Bayesian Networks, as bnlearn, pgmpy, pyAgrum and JavaBayes write it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from operator import getitem

import numpy as np

from ontoprob.errors import did_you_mean
from ontoprob.formats.networks.blocks import STRING, Block, not_in, read_blocks, unquoted, without_comments
from ontoprob.formats.networks.network import Network, Node, spelled_rows
from ontoprob.graph.syntaxes import Text

_HEADING = re.compile(r"(?is)(network|variable|probability)\b\s*(.*)")
_TYPE = re.compile(r"(?is)type\s+(\w+)\s*(?:\[\s*(\d{1,9})\s*\]\s*\{(.*)\})?")
_ENTRY = re.compile(r"(?is)\((.*)\)(.*)|(table|default|property)\b(.*)")
_BOUND = r"\s*[-+]?(?:[\d.]+(?:e[-+]?\d+)?|inf)\s*"
_NAME = re.compile(rf"(?i)(?:[(\[]{_BOUND},{_BOUND}[)\]]|[^,])+")
"""The comma of an interval, as R and pandas name their bins, separates nothing."""


def read(text: Text) -> Network:
    network, tables = Network(text.name), []
    for block in read_blocks(text, without_comments(text.content, r"//[^\n]*|/\*.*?(?:\*/|\Z)"), "BIF"):
        if not (heading := _HEADING.fullmatch(block.heading)):
            raise not_in("BIF", text, block.line)
        if (keyword := heading[1].lower()) == "network":
            network.name = unquoted(heading[2])
        elif keyword == "variable":
            network.add(_variable(network, unquoted(heading[2]), block))
        else:
            tables.append((heading[2].removeprefix("(").removesuffix(")"), block))
    for family, block in tables:
        child, bar, given = family.partition("|")
        child, *parents = [unquoted(child), *_listed(given)] if bar else _listed(family) or [""]
        _fill(network, network.family(child, parents, block.line), block)
    return network


def write(network: Network) -> Iterator[str]:
    yield f"network {network.name} {{\n}}\n"
    for node in network.nodes.values():
        yield f"variable {node.name} {{\n  type discrete [ {len(node.states)} ] {{ {', '.join(node.states)} }};\n}}\n"
    for node in network.nodes.values():
        yield f"probability ( {node.name}{' | ' * bool(node.parents)}{', '.join(node.parents)} ) {{\n"
        for key, row in zip(network.keys(node), spelled_rows(node.rows, ", "), strict=True):
            yield f"  ({', '.join(key)}) {row};\n" if key else f"  table {row};\n"
        yield "}\n"


def _listed(text: str) -> list[str]:
    """Where commas separate the names, a name may hold spaces."""
    if '"' in text:
        return [unquoted(word) for word in re.findall(rf'{STRING}|[^\s,"]+', text)]
    if "," in text and ("(" in text or "[" in text):
        return [word.strip() for word in _NAME.findall(text.strip())]
    return [word.strip() for word in text.strip().removesuffix(",").split(",")] if "," in text else text.split()


def _variable(network: Network, name: str, block: Block) -> Node:
    if not (declared := next(filter(None, map(_TYPE.match, block.statements)), None)):
        raise network.error("It has no `type discrete [ n ] { ... }`.", name, block.line)
    if declared[1].lower() != "discrete":
        raise network.unsupported(declared[1], name, block.line)
    if len(states := _listed(declared[3] or "")) != int(declared[2] or 0):
        raise network.error(f"It declares {declared[2]} states, and lists {len(states)}.", name, block.line)
    return Node(name, states, line=block.line)


def _fill(network: Network, node: Node, block: Block) -> None:
    size, places, count = len(node.states), list[dict[str, int]](), 1
    for parent in reversed(node.parents):  # What each state adds to the number of a row.
        states = network.nodes[parent].states
        places.append({state: place * count for place, state in enumerate(states)})
        count *= len(states)
    places.reverse()
    table, default, rows, words = np.full((count, size), np.nan), None, dict[int, None](), list[str]()
    for statement in block.statements:
        if not (entry := _ENTRY.fullmatch(statement)):
            raise network.error(f"Its table has `{statement[:40]}`, which is no row.", node.name, node.line)
        numbers = (entry[2] or entry[4] or "").replace(",", " ").split()
        if entry[1] is not None:
            key = (unquoted(entry[1]),) if len(node.parents) == 1 else tuple(_listed(entry[1]))
            if (place := _row(places, key)) is None or place in rows or len(numbers) != size:
                message = f"Its row ({entry[1]}) {_complaint(network, node, key, len(numbers))}"
                raise network.error(message, node.name, node.line)
            rows[place] = None
            words += numbers
        elif entry[3].lower() == "table":  # Here alone, the node's own state changes slowest.
            table = network.numbers(node, numbers).reshape(size, -1).T.copy()
        elif entry[3].lower() == "default":
            row = network.numbers(node, numbers, size)
            default = row if default is None else default
    if default is not None:
        np.copyto(table, default, where=np.isnan(table))
    table[list(rows)] = network.numbers(node, words, len(words)).reshape(-1, size)
    for place in np.isnan(table).all(axis=1).nonzero()[0][:1]:
        raise network.error(f"Its table has no row for ({network.row_name(node, place)}).", node.name, node.line)
    node.table = table.ravel()


def _row(places: list[dict[str, int]], key: tuple[str, ...]) -> int | None:
    try:
        return sum(map(getitem, places, key)) if len(key) == len(places) else None
    except KeyError:
        return None


def _complaint(network: Network, node: Node, key: tuple[str, ...], count: int) -> str:
    if len(key) != len(node.parents):
        return f"does not name one state for each of its {len(node.parents)} parents."
    for state, parent in zip(key, node.parents, strict=True):
        if state not in (states := network.nodes[parent].states):
            return f"names {state}, which is no state of {parent}.{did_you_mean(state, states)}"
    return "stands twice." if count == len(node.states) else f"has {count} numbers for {len(node.states)} states."
