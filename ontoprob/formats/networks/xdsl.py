"""XDSL, the format of GeNIe and SMILE."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from xml.sax.saxutils import escape

import numpy as np

from ontoprob.errors import Fault
from ontoprob.formats.networks.network import Network, Node, spelled_rows
from ontoprob.formats.xml import line_of, read_elements, text_of
from ontoprob.graph.syntaxes import Text

_WIDTH, _HEIGHT, _GAP = 140, 50, 40


def read(text: Text) -> Network:
    root = read_elements(text)
    network, elements = Network(text.name, root.get("id", "")), root.findall("nodes/*")
    shown = {each.get("id"): each for each in root.iterfind("extensions//node")}
    is_from_agrum = any(each.get("app", "").startswith("aGrUM") for each in root.iterfind("extensions/genie"))
    for element in elements:
        name, line = element.get("id", ""), line_of(element)
        if element.tag not in ("cpt", "deterministic") or "dynamic" in element.attrib:
            raise network.unsupported("temporal" if "dynamic" in element.attrib else element.tag, name, line)
        label, comment = (text_of(shown.get(name, element), tag) for tag in ("name", "comment"))
        states = [state.get("id", "") for state in element.iterfind("state")]
        network.add(Node(name, states, label=label, comment=comment, line=line))
    for element in elements:
        parents = text_of(element, "parents").split()
        node = network.family(element.attrib["id"], parents[::-1] if is_from_agrum else parents)
        if element.tag == "cpt":
            node.table = network.numbers(node, text_of(element, "probabilities").split())
            continue
        results = text_of(element, "resultingstates").split()
        if len(results) * len(node.states) != network.cells(node) or not set(results) <= set(node.states):
            raise network.error("It does not give one of its states for each row.", node.name, node.line)
        places = {state: place for place, state in enumerate(node.states)}
        node.table = np.equal.outer([places[each] for each in results], range(len(places))).ravel().astype(np.float64)
    if is_from_agrum and any(node.parents[1:] for node in network.nodes.values()):
        message = "pyAgrum saved it, so its tables are read in that tool's order of parents, the reverse of GeNIe's."
        cure = "Nothing, if it was made there. If pyAgrum read it from a file of GeNIe's, import that file instead."
        network.warnings.append(Fault("parent-order", message, cure, file=text.name))
    return network


def write(network: Network) -> Iterator[str]:
    """SMILE wants parents before their children, and GeNIe a place for each node."""
    nodes, levels, counts = network.in_order(), dict[str, int](), Counter[int]()
    yield f'<?xml version="1.0" encoding="UTF-8"?>\n<smile version="1.0" id="{network.name}" numsamples="10000">\n'
    yield "  <nodes>\n"
    for node in nodes:
        yield f'    <cpt id="{node.name}">\n'
        yield from (f'      <state id="{state}" />\n' for state in node.states)
        yield f"      <parents>{' '.join(node.parents)}</parents>\n" * bool(node.parents)
        yield f"      <probabilities>{' '.join(spelled_rows(node.rows, ' '))}</probabilities>\n    </cpt>\n"
    yield f'  </nodes>\n  <extensions>\n    <genie version="1.0" app="ontoprob" name="{network.name}">\n'
    for node in nodes:
        level = levels[node.name] = max((levels[parent] + 1 for parent in node.parents), default=0)
        left, top = _GAP + counts[level] * (_WIDTH + _GAP), _GAP + level * (_HEIGHT + _GAP)
        counts[level] += 1
        yield f'      <node id="{node.name}">\n        <name>{node.name}</name>\n'
        yield '        <interior color="e5f6f7" />\n        <outline color="000080" />\n'
        yield '        <font color="000000" name="Arial" size="8" />\n'
        yield f"        <position>{left} {top} {left + _WIDTH} {top + _HEIGHT}</position>\n"
        yield f"        <comment>{escape(node.comment)}</comment>\n      </node>\n"
    yield "    </genie>\n  </extensions>\n</smile>\n"
