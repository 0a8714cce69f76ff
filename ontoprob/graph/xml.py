"""What the readers of XML share: being XML, with entities that stay within bounds and within the file."""

from __future__ import annotations

import re
from xml.parsers import expat

from ontoprob.errors import FileError
from ontoprob.graph.syntaxes import MAX_XML_DEPTH, Text, too_deep

CURE = "Correct the XML there, or save it again from its editor."
DECLARATION = '<?xml version="1.0" standalone="yes"?>'
"""What the parser reads before the first line. Else it would drop each entity that an outside DTD might declare."""
XML_NAMESPACE = "http://www.w3.org/XML/1998/namespace"


def without_declaration(content: str) -> str:
    """The text is decoded already, and a declaration after an empty line is no longer XML."""
    found = re.match(r"\s*<\?xml\s[^>]*>", content)
    return "\n" * found[0].count("\n") + content[found.end() :] if found else content


def parse_xml(parser: expat.XMLParserType, text: Text, content: str) -> None:
    """Runs a parser on content that has no declaration. Raises `FileError` or `LimitError`."""
    nested: list[str] = []

    def fault(message: str, cure: str, line: int, column: int) -> FileError:
        return FileError(text.fault("syntax", message, cure, line, max(0, column - len(DECLARATION) * (line == 1))))

    def declare(name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        if value and "&" in value:
            nested.append(name)
        if len(nested) > MAX_XML_DEPTH:  # Expat before 2.7 recurses for each, until its stack overflows.
            raise too_deep(text, MAX_XML_DEPTH, "entities")

    def refuse(context: object, base: object, address: str | None, *_: object) -> int:
        message, cure = f"This entity is in another file, {address}, which is not read.", "Put its text here."
        raise fault(message, cure, parser.CurrentLineNumber, parser.CurrentColumnNumber)

    parser.EntityDeclHandler, parser.ExternalEntityRefHandler = declare, refuse
    try:
        parser.Parse(DECLARATION)
        parser.Parse(content, True)
    except expat.ExpatError as error:
        message = f"It is not well-formed XML: {expat.ErrorString(error.code)}."
        raise fault(message, CURE, error.lineno, error.offset) from None
