"""ELAN's .eaf files. An annotation with times of its own is a unit; any other adds its words to the one above it."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from pathlib import Path
from xml.etree.ElementTree import Element

from ontoprob.formats.media.files import locate, stem
from ontoprob.formats.media.markup import Markup, words_of
from ontoprob.formats.media.units import MAX_DEPTH, Note, Recording, Unit, language_tag

_CURE = "Open it in ELAN, and save it from there."


def read_elan(path: Path) -> Recording:
    markup = Markup(path)
    root, header = markup.root, markup.root.find("header")
    if root.tag != "annotation_document" or header is None:
        raise markup.error(root, "It is not an ELAN document with a HEADER.", _CURE)
    if (unit := header.get("time_units", "milliseconds")).lower() != "milliseconds":
        raise markup.error(header, f"Its times are in {unit}, and ELAN itself reads only milliseconds.", _CURE)
    media = next(header.iter("media_descriptor"), header)
    stated = [url for name in ("relative_media_url", "media_url", "media_file") if (url := media.get(name))]
    modality = {"video": "Video", "audio": "Audio"}.get(media.get("mime_type", "").partition("/")[0])
    recording = Recording(stem(path), locator=locate(stated, path), modality=modality)
    _Tiers(markup, _microseconds(markup, media, "time_origin") or 0, recording.whole).read()
    return recording


def _microseconds(markup: Markup, element: Element, name: str) -> int | None:
    text = element.get(name, "").strip()
    if text and not (text.isdecimal() and len(text) < 13):
        raise markup.error(element, f"{text[:40]!r} is not a number of milliseconds.", _CURE)
    return int(text) * 1000 if text else None


class _Tiers:
    def __init__(self, markup: Markup, origin: int, whole: Unit) -> None:
        self._markup, self._whole, root = markup, whole, markup.root
        times = {slot.get("time_slot_id"): _microseconds(markup, slot, "time_value") for slot in root.iter("time_slot")}
        self._times = {slot: None if time is None else origin + time for slot, time in times.items()}
        self._before = {a.get("time_slot_ref2"): a.get("time_slot_ref1") for a in root.iter("alignable_annotation")}
        self._floors = {slot: time for slot, time in self._times.items() if time is not None}
        self._units: dict[str | None, Unit] = {}
        """By the annotation that has its words there."""
        self._placed: dict[str | None, list[tuple[int, Unit]]] = defaultdict(list)
        """For each tier, its units by when they start."""
        self._spans: dict[tuple[Unit, int, int], Unit] = {}
        urls = [each for each in root.iter("external_ref") if each.get("type") == "resource_url"]
        self._concepts = {each.get("ext_ref_id"): each.get("value", "") for each in urls}
        self._entries = {each.get("cve_id"): each.get("ext_ref", "") for each in root.iter("cv_entry_ml")}

    def read(self) -> None:
        """Each tier after its parent."""
        waiting, done = self._markup.root.findall("tier"), set[str | None]([None])
        for _ in range(MAX_DEPTH):
            ready = [tier for tier in waiting if (tier.get("parent_ref") or None) in done]
            waiting = [tier for tier in waiting if (tier.get("parent_ref") or None) not in done]
            for tier in ready:
                self._read(tier)
                done.add(tier.get("tier_id"))
        if waiting:
            message = f"The tier {waiting[0].get('tier_id')} depends on a missing tier, or on more than {MAX_DEPTH}."
            raise self._markup.error(waiting[0], message, _CURE)

    def _read(self, tier: Element) -> None:
        name, language = tier.get("tier_id", ""), language_tag(tier.get("lang_ref"))
        said: dict[Unit, list[str]] = defaultdict(list)
        for annotation in tier.iterfind("annotation/*"):
            if annotation.tag == "alignable_annotation":
                unit = self._aligned(annotation, tier)
            elif found := self._units.get(annotation.get("annotation_ref")):
                unit = found
            else:
                raise self._markup.error(annotation, "It refers to no annotation of the parent tier.", _CURE)
            self._units[annotation.get("annotation_id")] = unit
            said[unit].append(words_of(annotation))
            references = f"{annotation.get('ext_ref', '')} {self._entries.get(annotation.get('cve_ref'), '')}".split()
            unit.notes += (Note("depicts", url) for each in references if ":" in (url := self._concepts.get(each, "")))
        self._placed[name].sort(key=lambda placed: placed[0])
        participant = "" if tier.get("parent_ref") else tier.get("participant", "").strip()
        for unit, values in said.items():
            if words := " ".join(filter(None, values)):
                unit.notes.append(Note(name, words, language, is_tier=True))
            if participant:
                unit.notes.append(Note("person", participant))

    def _aligned(self, annotation: Element, tier: Element) -> Unit:
        first, last = annotation.get("time_slot_ref1"), annotation.get("time_slot_ref2")
        if first not in self._times or last not in self._times:
            raise self._markup.error(annotation, "It names a time slot that the file does not have.", _CURE)
        start, end, floor = self._times[first], self._times[last], self._floor(first)
        above = self._placed[tier.get("parent_ref")]
        place = bisect_right(above, floor, key=lambda placed: placed[0])
        unit = above[place - 1][1] if place else self._whole
        if start is not None and end is not None and (start, end) != (unit.start, unit.end):
            if end < start:
                raise self._markup.error(annotation, "It ends before it starts.", "Correct its times.")
            if (key := (unit, start, end)) not in self._spans:
                self._spans[key] = Unit(start, end)
                unit.parts.append(self._spans[key])
            unit = self._spans[key]
        self._placed[tier.get("tier_id", "")].append((floor, unit))
        return unit

    def _floor(self, slot: str | None) -> int:
        """Its time or, in a subdivision that was left unaligned, the last time before it."""
        passed: set[str | None] = set()
        while slot not in self._floors and slot not in passed:
            passed.add(slot)
            slot = self._before.get(slot)
        self._floors |= dict.fromkeys(passed, floor := self._floors.get(slot, 0))
        return floor
