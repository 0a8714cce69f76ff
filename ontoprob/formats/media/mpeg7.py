"""MPEG-7 descriptions: the videos in them, and the segments of each."""

from __future__ import annotations

import re
from pathlib import Path
from xml.etree.ElementTree import Element

from ontoprob.errors import Fault
from ontoprob.formats.media.files import locate, stem
from ontoprob.formats.media.markup import Markup, words_of
from ontoprob.formats.media.mpeg7_notes import Notes, is_decomposition
from ontoprob.formats.media.mpeg7_times import Clock
from ontoprob.formats.media.units import MAX_DEPTH, SECOND, Recording, Unit, language_tag
from ontoprob.graph.syntaxes import too_deep

_MODALITIES = {"video": "Video", "audiovisual": "Video", "audio": "Audio", "image": "Still", "stillregion": "Still"}
_WHOLES = re.compile(r"(video|audiovisual|audio|image|stillregion|multimedia)(segment)?")
_REGIONS = re.compile(r".*(region|region3d|text|keyframe)")
_LOCATORS = [
    f"{track}{profile}medialocator/mediauri"
    for track in ("", "mediasourcedecomposition/*/")
    for profile in ("", "mediainformation/mediaprofile/mediainstance/")
]
_DESCRIPTIONS = ("creationinformation", "semantics", "semantic")


def read_mpeg7(path: Path) -> list[Recording]:
    markup = Markup(path)
    wholes, apart = _contents(markup.root)
    if not wholes and not apart:
        message = "It describes no Video, Audio, AudioVisual or Image, so it has no times and no words."
        cure = "Put the description in a MultimediaContent element. Colours and textures alone cannot be searched."
        raise markup.error(markup.root, message, cure)
    reader = _Reader(markup)
    recordings = [reader.recording(each, path) for each in wholes] or [Recording(stem(path))]
    if len(wholes) > 1:
        for number, (recording, whole) in enumerate(zip(recordings, wholes, strict=True), 1):
            recording.name += f"/{whole.get('id') or number}"
    first = recordings[0]
    apart = [each for each in apart if reader.notes.followed.isdisjoint(each.iter())]
    if len(recordings) == 1:
        first.whole.notes += (note for each in apart for note in reader.notes.of(each, reader.language(each)))
    elif apart:
        message = "A semantic or creation description is left out, since none of the videos refers to it."
        first.warnings.append(Fault("annotation-left-out", message, "Move it into its video.", file=str(path)))
    return recordings


def _kind(element: Element) -> str:
    is_general = element.tag in ("descriptionunit", "segment")
    stated = element.get("type", "").rpartition(":")[2].lower().removesuffix("type")
    return stated if is_general and stated else element.tag


def _contents(root: Element) -> tuple[list[Element], list[Element]]:
    """The outermost segments, and the descriptions that stand outside them."""
    wholes, apart, stack = [], [], [root]
    while stack:
        element = stack.pop()
        if _WHOLES.fullmatch(_kind(element)):
            wholes.append(element)
        elif _kind(element) in _DESCRIPTIONS:
            apart.append(element)
        elif element.tag != "descriptionmetadata":
            stack += reversed(element)
    return wholes, apart


class _Reader:
    def __init__(self, markup: Markup) -> None:
        self._markup, self.notes = markup, Notes(markup)
        self._parents = {child: parent for parent in markup.root.iter() for child in parent}

    def recording(self, element: Element, path: Path) -> Recording:
        whole = self._unit(element, Clock(self._markup, self._parents, element), self.language(element), 0)
        if whole.end == (whole.start or 0):  # Opencast gives captions a duration of 0.
            whole.end = None
        _close_parts(whole)
        stated = [uri for place in _LOCATORS for each in element.iterfind(place) if (uri := (each.text or "").strip())]
        modality = _MODALITIES.get(_kind(element).removesuffix("segment"))
        return Recording(stem(path), whole, locate(stated, path), modality)

    def language(self, element: Element | None) -> str | None:
        while element is not None and "lang" not in element.attrib:
            element = self._parents.get(element)
        return None if element is None else language_tag(element.get("lang"))

    def _unit(self, segment: Element, clock: Clock, language: str | None, depth: int) -> Unit:
        if depth > MAX_DEPTH:
            raise too_deep(self._markup.text, MAX_DEPTH)
        start, end = (None if time is None else round(time * SECOND) for time in clock.span(segment))
        role = " ".join(f"{each.get('href')} {words_of(each)}" for each in segment.iterfind("structuralunit"))
        unit = Unit(start, end, list(self.notes.of(segment, language)), is_scene="scene" in role.lower())
        for decomposition in filter(is_decomposition, segment):
            for child in decomposition:
                if child.tag.endswith("ref") or child.tag == "header":
                    continue
                part = self._unit(child, clock, self.language(child), depth + 1)
                # A region of the picture, or one track, is no stretch of its own unless its times say so.
                is_aspect = _REGIONS.fullmatch(_kind(child)) or decomposition.tag == "mediasourcedecomposition"
                if is_aspect and (part.start, part.end) in ((None, None), (start, end)):
                    unit.notes += part.notes
                    unit.parts += part.parts
                else:
                    unit.parts.append(part)
        return unit


def _close_parts(unit: Unit) -> None:
    """A part with a start and no duration lasts until the next one starts, or else as long as what contains it."""
    starts = sorted({part.start for part in unit.parts if part.start is not None})
    ends = dict(zip(starts, [*starts[1:], unit.end], strict=False))
    for part in unit.parts:
        if part.start is not None and part.end is None and (ends[part.start] or 0) >= part.start:
            part.end = ends[part.start]
        _close_parts(part)
        part.cover_parts()
