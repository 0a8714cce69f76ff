"""Hugin's NET language."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ontoprob.formats.networks.blocks import STRING, Block, not_in, read_blocks, unquoted, without_comments
from ontoprob.formats.networks.network import Network, Node, spelled_rows
from ontoprob.graph.syntaxes import Text

_NODE = re.compile(
    r"(?i)(?:discrete\s+)?(node|decision|utility|function|continuous|instance|temporal)(?:\s+node)?\s+([^\s:]+).*", re.S
)
_POTENTIAL = re.compile(r"(?i)potential\s*\(([^|()]*+)\|?([^|()]*+)\)")
_CLASS = re.compile(rf"\s*class\s+(\w+)\s*\{{((?:\s*\w+\s*=(?:[^;\"]++|{STRING}|(?!))*+;|(?!))*+)(.*)\}}\s*", re.DOTALL)


def read(text: Text) -> Network:
    network, potentials = Network(text.name, has_weights=True), []
    content = without_comments(text.content, r"%[^\n]*")
    if whole := _CLASS.fullmatch(content):
        network.name, content = whole[1], "\n" * content.count("\n", 0, whole.start(3)) + whole[3]
    for block in read_blocks(text, content, "Hugin NET"):
        if heading := _NODE.fullmatch(block.heading):
            if heading[1].lower() != "node":
                raise network.unsupported(heading[1].lower(), heading[2], block.line)
            said = _attributes(block)
            label, comment = (unquoted(said.get(name, "")) for name in ("label", "hr_desc"))
            network.add(Node(heading[2], _states(said), label=label, comment=comment, line=block.line))
        elif heading := _POTENTIAL.fullmatch(block.heading):
            potentials.append((heading[1].strip(), heading[2].replace(",", " ").split(), block))
        elif block.heading.lower() != "net":
            raise not_in("Hugin NET", text, block.line)
    for child, parents, block in potentials:
        node, said = network.family(child, parents, block.line), _attributes(block)
        if "data" in said:
            node.table = network.numbers(node, re.sub("[(),]", " ", said["data"]).split())
        elif "model_data" in said:
            raise network.unsupported("expression", child, block.line)
        else:
            node.table = np.ones(network.cells(node))
    return network


def write(network: Network) -> Iterator[str]:
    yield "net\n{\n}\n"
    for node in network.nodes.values():
        states = " ".join(f'"{state}"' for state in node.states)
        yield f"\nnode {node.name}\n{{\n  states = ({states});\n}}\n"
    for node in network.nodes.values():
        parts = [f"({row})" for row in spelled_rows(node.rows, " ")]
        for parent in reversed(node.parents):
            size = len(network.nodes[parent].states)
            parts = ["(" + "\n    ".join(parts[at : at + size]) + ")" for at in range(0, len(parts), size)]
        family = f"{node.name}{' | ' * bool(node.parents)}{' '.join(node.parents)}"
        yield f"\npotential ({family})\n{{\n  data = {parts[0]};\n}}\n"


def _attributes(block: Block) -> dict[str, str]:
    pairs = (statement.partition("=") for statement in block.statements)
    return {name.strip().lower(): value.strip() for name, _, value in pairs}


def _states(said: dict[str, str]) -> list[str]:
    """Numbered and interval nodes may leave their states without names."""
    states = [unquoted(word) for word in re.findall(rf'{STRING}|[^\s,()"]+', said.get("states", ""))]
    if any(states):
        return states
    subtype, values = said.get("subtype", "").lower(), said.get("state_values", "").strip("()").split()
    if subtype == "interval":
        return [f"{low} to {high}" for low, high in pairwise(values)]
    return ["false", "true"] if subtype == "boolean" else values or [str(place) for place in range(len(states))]
