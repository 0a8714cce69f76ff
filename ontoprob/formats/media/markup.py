"""What MPEG-7 and ELAN share: being XML."""

from __future__ import annotations

from pathlib import Path
from xml.etree.ElementTree import Element

from ontoprob.errors import FileError
from ontoprob.formats.files import read_whole
from ontoprob.formats.media.files import MAX_BYTES
from ontoprob.formats.xml import line_of, read_elements
from ontoprob.graph.syntaxes import Text, decoded


class Markup:
    """Tags and attributes are in lower case and without their prefixes, so any namespace will do."""

    def __init__(self, path: Path) -> None:
        self.text = Text(str(path), path, decoded(read_whole(path, MAX_BYTES), str(path)))
        self.root = read_elements(self.text)
        for element in self.root.iter():
            element.tag = element.tag.rpartition(":")[2]
            for name in [name for name in element.attrib if ":" in name]:
                element.set(name.rpartition(":")[2], element.attrib.pop(name))

    def error(self, element: Element, message: str, cure: str) -> FileError:
        return FileError(self.text.fault("bad-media", message, cure, line_of(element)))


def words_of(element: Element | None) -> str:
    return "" if element is None else " ".join(" ".join(element.itertext()).split())
