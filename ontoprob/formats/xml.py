"""XML as a tree whose elements know their lines."""

from __future__ import annotations

from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from ontoprob.graph.syntaxes import MAX_XML_DEPTH, Text, too_deep
from ontoprob.graph.xml import parse_xml, without_declaration

_LINE = " line"


def read_elements(text: Text) -> Element:
    """Tags and attributes are in lower case."""
    builder, parser = TreeBuilder(), expat.ParserCreate()
    depth = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        if (depth := depth + 1) > MAX_XML_DEPTH:
            raise too_deep(text, MAX_XML_DEPTH, "elements")
        said = {name.lower(): value for name, value in attributes.items()}
        said[_LINE] = str(parser.CurrentLineNumber)
        builder.start(tag.lower(), said)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag.lower())

    parser.buffer_text, parser.StartElementHandler, parser.CharacterDataHandler = True, start, builder.data
    parser.EndElementHandler = end
    parse_xml(parser, text, without_declaration(text.content))
    return builder.close()


def line_of(element: Element) -> int:
    return int(element.attrib[_LINE])


def texts(element: Element, path: str) -> list[str]:
    return [(each.text or "").strip() for each in element.findall(path)]


def text_of(element: Element, path: str) -> str:
    return " ".join(texts(element, path))
