"""The words and concepts in MPEG-7's text annotations, and in its semantic and creation descriptions."""

from __future__ import annotations

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from ontoprob.formats.media.markup import Markup, words_of
from ontoprob.formats.media.units import CONTEXTS, Note, language_tag

_TEXTS = {"freetextannotation": "description", "text": "description", "keyword": "keyword", "title": "title"}
_TEXTS |= {"addressline": "place", "timepoint": "date"}
_TERMS = {"who": "person", "where": "place", "when": "date", "genre": "genre", "form": "genre"}
_TERMS |= dict.fromkeys(("whatobject", "whataction", "why", "how"), "keyword")
"""Elements that have a Name, or an href to a term."""
_SETTINGS = {"creator": "creator", "agent": "person", "agentobject": "person", "location": "place", "place": "place"}
_SETTINGS |= {"semanticplace": "place", "semantictime": "date", "event": "keyword", "object": "keyword"}
"""Elements and types that give a context to the names and labels inside."""
_SKIPPED = frozenset(
    {"mediainformation", "medialocator", "mediatime", "header", "descriptionmetadata", "usageinformation"}
    | {"creationtool", "relatedmaterial", "role", "affiliation", "electronicaddress", "address", "structuralunit"}
    | {"visualdescriptor", "audiodescriptor", "mediaoccurrence", "mediareview", "titlemedia", "instrument"}
)


def is_decomposition(element: Element) -> bool:
    return element.tag.endswith("decomposition")


class Notes:
    def __init__(self, markup: Markup) -> None:
        self._markup = markup
        self._named = {element.get("id"): element for element in markup.root.iter()}
        self.followed: set[Element] = set()
        """What a reference led to."""
        # Opencast writes 0 on every annotation where it has no figure.
        self.has_confidences = any(self._confidence(each, 0) for each in markup.root.iter("textannotation"))

    def of(self, segment: Element, language: str | None) -> Iterator[Note]:
        """Without those of its parts."""
        stack, seen = [(segment, "keyword", "description", language, 1.0)], set()
        while stack:
            element, setting, free, language, confidence = stack.pop()
            tag, kind = element.tag, element.get("type", "").rpartition(":")[2].lower()
            if tag in _SKIPPED or is_decomposition(element) or element in seen:
                continue
            seen.add(element)
            language = language_tag(element.get("lang")) if "lang" in element.attrib else language
            if tag == "textannotation":
                confidence = self._confidence(element, 1.0) if self.has_confidences else 1.0
                free = kind if kind in CONTEXTS else "description"
            if not (setting == "creator" and tag in ("agent", "agentref")):
                setting = _TERMS.get(tag) or _SETTINGS.get(kind.removesuffix("type")) or _SETTINGS.get(tag, setting)
            children = list(element)
            if tag in _TEXTS or tag == "name" or (tag in _TERMS and not children):
                if words := words_of(element):
                    context = free if tag == "freetextannotation" else _TEXTS.get(tag, setting)
                    yield Note(context, words, language, confidence)
                children = []
            href = element.get("href", "").strip()
            if (tag in _TERMS or tag == "label") and re.match(r"(?i)(?!urn:mpeg:)[a-z][a-z0-9+.-]+:.", href):
                yield Note("depicts", href, None, confidence)
            if tag.endswith("ref") and (named := self._named.get(element.get("idref", href[1:]))) is not None:
                self.followed.add(named)
                children = [named]
            stack += ((child, setting, free, language, confidence) for child in reversed(children))

    def _confidence(self, element: Element, default: float) -> float:
        text = element.get("confidence", "").strip()
        if text and not (re.fullmatch(r"\+?(\d++\.?\d*|\.\d+)([eE][-+]?\d+)?", text) and float(text) <= 1):
            message = f"The confidence {text[:40]!r} is not a number from 0 to 1."
            raise self._markup.error(element, message, "Write it as 0.8.")
        return float(text) if text else default
