"""MusicXML, plain or compressed."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache
from pathlib import Path
from xml.etree.ElementTree import Element

from ontoprob.errors import FileError
from ontoprob.formats.files import ZIP, ZIP_ERRORS, unzipped
from ontoprob.formats.music.melody import (
    LETTERS,
    MAX_BYTES,
    Bar,
    Given,
    Key,
    Melody,
    Metre,
    Note,
    bad_tune,
    melody_part,
    no_metre,
)
from ontoprob.formats.xml import line_of, read_elements, text_of, texts
from ontoprob.graph.syntaxes import Text, decoded

_CURE = "Export it as MusicXML from a score editor."
_AMOUNT = re.compile(r"\+?(?:\d{1,9}(?:\.\d{0,20})?|\.\d{1,20})")


@dataclass
class _Chord:
    """Or a single note, or a rest."""

    onset: Fraction
    length: Fraction
    voice: str
    is_shown: bool
    notes: list[Element] = field(default_factory=list)
    """Those with a pitch."""


def read_musicxml(path: Path, data: bytes, given: Given) -> Melody:
    root = _root(path, _unpacked(path, data) if data.startswith(ZIP) else data)
    if root.tag != "score-partwise":
        raise bad_tune(f"Its root is <{root.tag}>, and only <score-partwise> is read.", _CURE)
    staves = [(part, staff) for part in root.findall("part") for staff in _staves(part)]
    (part, staff), remarks = melody_part(staves, given.part)
    keys, metre, bars = [given.key or Key()], given.metre, []
    for measure, chords in _measures(part, staff):
        if not given.key and (signature := _signature(measure, "key", staff)) is not None:
            keys.append(_key(signature))
        if not given.metre and (time := _signature(measure, "time", staff)) is not None:
            metre = _metre(time)
        if metre is None:
            raise no_metre()
        sounded = [each for each in chords if each.notes and each.length]
        voice = min((each.voice for each in sounded), key=lambda name: (len(name), name), default=None)
        notes = sorted(_note(each, keys[-1]) for each in sounded if each.voice == voice)
        # Editors fill up a short bar with rests that they hide.
        length = max((each.onset + each.length for each in chords if each.is_shown), default=Fraction(0))
        bars.append(Bar(metre, notes, length))
    titles = (root.findtext(place) for place in ("work/work-title", "movement-title", "credit/credit-words"))
    return Melody(next(filter(None, titles), None), keys[:2][-1], bars, remarks=remarks)


def _root(path: Path, data: bytes) -> Element:
    try:
        return read_elements(Text(str(path), path, decoded(data, str(path))))
    except FileError as error:
        raise FileError(replace(error.faults[0], code="bad-tune")) from None


def _unpacked(path: Path, data: bytes) -> bytes:
    def member(name: str) -> bytes:
        return b"".join(block for blocks in unzipped(path, data, MAX_BYTES, name) for block in blocks)

    try:
        listed = _root(path, member("META-INF/container.xml")).iter()
        return member(next((each.get("full-path", "") for each in listed if each.tag.endswith("rootfile")), ""))
    except ZIP_ERRORS:
        raise bad_tune("It is a damaged archive, or one without a score.", _CURE) from None


def _staves(part: Element) -> list[str]:
    """Each staff that has notes counts as a part, as do the two hands of a piano."""
    sounded = (note for note in part.iter("note") if note.find("pitch") is not None and note.find("grace") is None)
    return sorted(set(map(_staff, sounded)))


def _staff(note: Element) -> str:
    return text_of(note, "staff") or "1"


def _signature(measure: Element, tag: str, staff: str) -> Element | None:
    stated = (each for attributes in measure.findall("attributes") for each in attributes.findall(tag))
    return next((each for each in stated if each.get("number", staff) == staff), None)


def _key(signature: Element) -> Key:
    if not re.fullmatch(r"[-+]?\d\d?", fifths := text_of(signature, "fifths") or "0"):
        raise bad_tune(f"Its key has {fifths[:20]!r} for a number of sharps.", _CURE, line_of(signature))
    return Key.signed(int(fifths), text_of(signature, "mode"))


def _metre(time: Element) -> Metre | None:
    """2/4 + 3/8 is 7/8."""
    pairs = zip(texts(time, "beats"), texts(time, "beat-type"), strict=False)
    parts = [Metre.parse(f"{beats}/{unit}") for beats, unit in pairs]
    if not parts or None in parts:
        return None
    unit = max(each.unit for each in parts if each)
    return Metre(sum(each.beats * unit // each.unit for each in parts if each), unit)


def _measures(part: Element, staff: str) -> Iterator[tuple[Element, list[_Chord]]]:
    """Each with what one staff has in it."""
    divisions = "1"
    for measure in part.findall("measure"):
        staves: dict[str, list[_Chord]] = defaultdict(list)
        now, chord = Fraction(0), None
        for each in measure:
            if each.tag == "attributes":
                divisions = text_of(each, "divisions") or divisions
            elif each.tag in ("backup", "forward"):
                now = max(Fraction(0), now + _duration(each, divisions) * (1 if each.tag == "forward" else -1))
            elif each.tag == "note" and each.find("grace") is None:
                if chord is None or each.find("chord") is None:
                    is_shown = each.find("rest") is None or each.get("print-object") != "no"
                    voice = text_of(each, "voice") or (chord.voice if chord else "1")
                    staves[_staff(each)].append(chord := _Chord(now, _duration(each, divisions), voice, is_shown))
                    now += chord.length
                if each.find("pitch") is not None:
                    chord.notes.append(each)
        yield measure, staves[staff]


def _duration(element: Element, divisions: str) -> Fraction:
    length = _length(duration := text_of(element, "duration") or "0", divisions)
    if length is None:
        message = f"It has a duration of {duration[:20]!r} where a quarter note has {divisions[:20]!r}."
        raise bad_tune(message, _CURE, line_of(element))
    return length


@lru_cache(1024)
def _length(duration: str, divisions: str) -> Fraction | None:
    if not (_AMOUNT.fullmatch(duration) and _AMOUNT.fullmatch(divisions) and Fraction(divisions)):
        return None
    return (Fraction(duration) / Fraction(divisions)).limit_denominator(4096) / 4


def _note(chord: _Chord, key: Key) -> Note:
    step, top = max(((_step(note, key), note) for note in chord.notes), key=lambda pair: pair[0])
    return Note(chord.onset, chord.length, step, any(tie.get("type") == "stop" for tie in top.findall("tie")))


def _step(note: Element, key: Key) -> int:
    [pitch, *_] = note.findall("pitch")
    letter, octave = text_of(pitch, "step").upper(), text_of(pitch, "octave")
    if len(letter) != 1 or letter not in LETTERS or not re.fullmatch(r"-?\d", octave):
        raise bad_tune("A note has no step from A to G, or no octave from 0 to 9.", _CURE, line_of(note))
    return key.step(letter, int(octave))
