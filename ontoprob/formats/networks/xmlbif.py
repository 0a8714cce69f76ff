"""XMLBIF 0.3, which Weka, JavaBayes, pgmpy and pyAgrum write."""

from __future__ import annotations

from collections.abc import Iterator

from ontoprob.formats.networks.network import Network, Node, spelled_rows
from ontoprob.formats.xml import line_of, read_elements, text_of, texts
from ontoprob.graph.syntaxes import Text


def read(text: Text) -> Network:
    root = read_elements(text)
    network = Network(text.name, text_of(root, "network/name"))
    for variable in root.iter("variable"):
        name, line = text_of(variable, "name"), line_of(variable)
        if (kind := variable.get("type", "nature").lower()) not in ("nature", "chance", "discrete"):
            raise network.unsupported(kind, name, line)
        network.add(Node(name, texts(variable, "outcome"), line=line))
    for definition in root.iter("definition"):
        node = network.family(text_of(definition, "for"), texts(definition, "given"), line_of(definition))
        node.table = network.numbers(node, text_of(definition, "table").split())
    return network


def write(network: Network) -> Iterator[str]:
    yield f'<?xml version="1.0" encoding="UTF-8"?>\n<BIF VERSION="0.3">\n<NETWORK>\n<NAME>{network.name}</NAME>\n'
    for node in network.nodes.values():
        yield f'<VARIABLE TYPE="nature">\n  <NAME>{node.name}</NAME>\n'
        yield from (f"  <OUTCOME>{state}</OUTCOME>\n" for state in node.states)
        yield "</VARIABLE>\n"
    for node in network.nodes.values():
        yield f"<DEFINITION>\n  <FOR>{node.name}</FOR>\n"
        yield from (f"  <GIVEN>{parent}</GIVEN>\n" for parent in node.parents)
        yield f"  <TABLE>{' '.join(spelled_rows(node.rows, ' '))}</TABLE>\n</DEFINITION>\n"
    yield "</NETWORK>\n</BIF>\n"
