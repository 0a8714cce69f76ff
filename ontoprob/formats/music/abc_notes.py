"""The body of a tune in ABC 2.1, as bars of notes. Slurs, decorations and accidentals change no step or length."""

from __future__ import annotations

import re
from fractions import Fraction
from functools import lru_cache

from ontoprob.formats.music.melody import Bar, Given, Key, Metre, Note, bad_tune, no_metre

_LENGTH = r"\d*/*\d*"
_NOTE = re.compile(rf"([A-Ga-gxz])([,']*)({_LENGTH})(-?)")
_TOKEN = re.compile(
    r"(?P<tuplet>\(\d+(?::\d*){0,2})"
    r"|\{[^{}]*\}|&[^|]*|[XZy]\d*"  # Grace notes, a second line within a bar, whole bars of rest, spacers.
    r"|(?P<bar>(?:(?::*+\[?\|[|\]:]*+|::++)(?:\s*+\[)??|\[)\d+(?:[,-]\d+)*|:*+\[?\|[|\]:]*|::+)"  # With any ending.
    rf"|(?P<chord>\[[^\[\]|]*\]{_LENGTH})|(?P<note>[A-Ga-gxz][,']*{_LENGTH})|(?P<tie>-)|(?P<broken><+|>+)"
)
_TIMES = {2: 3, 3: 2, 4: 3, 6: 2, 8: 3}
"""In the time of how many notes a tuplet is played. For the others it depends on the metre."""
_ONE = Fraction(1)


class Voice:
    def __init__(self, key: Key, metre: Metre | None, unit: str | None, given: Given) -> None:
        self._key, self._metre, self._given = key, metre, given
        self._unit = _unit(unit or ("1/16" if metre and metre.length < Fraction(3, 4) else "1/8"))
        self.bars: list[Bar] = []
        self._bar: Bar | None = None
        self._last_length = Fraction(0)
        self._last_step: int | None = None
        self._is_tied, self._next_share = False, _ONE
        self._tuplet_share, self._tuplet_notes = _ONE, 0

    def change(self, name: str, value: str) -> None:
        """A field of the key, the metre or the unit length."""
        if name == "K":
            self._key = self._given.key or Key.parse(value) or self._key
        elif name == "M":
            self._metre = self._given.metre or Metre.parse(value)
        else:
            self._unit = _unit(value)

    def play(self, notes: str) -> None:
        for token in _TOKEN.finditer(notes):
            match token.lastgroup:
                case "note" | "chord":
                    self._add(token[0])
                case "bar":
                    self._bar, self._next_share = None, _ONE
                case "tie":
                    self._is_tied = True
                case "broken":
                    self._break_rhythm(token[0])
                case "tuplet":
                    self._start_tuplet(token[0])

    def _add(self, token: str) -> None:
        if (sound := _sound(token)) is None:
            return
        if self._metre is None:
            raise no_metre()
        if self._bar is None:
            self._bar = Bar(self._metre)
            self.bars.append(self._bar)
        units, pitch, is_held = sound
        length = self._unit * units
        if self._next_share is not _ONE:
            length, self._next_share = length * self._next_share, _ONE
        if self._tuplet_notes:
            length, self._tuplet_notes = length * self._tuplet_share, self._tuplet_notes - 1
        self._last_length, self._last_step = length, self._key.step(*pitch) if pitch else None
        if self._last_step is not None:
            self._bar.notes.append(Note(self._bar.length, length, self._last_step, self._is_tied))
        self._bar.length += length
        self._is_tied = is_held

    def _break_rhythm(self, marks: str) -> None:
        """A>B dots the first and halves the second. Each further mark adds a dot, and halves again."""
        if self._bar is None or self._next_share is not _ONE:
            return
        short = Fraction(1, 2 ** min(len(marks), 8))
        before, self._next_share = (2 - short, short) if marks[0] == ">" else (short, 2 - short)
        self._bar.length += self._last_length * (before - 1)
        if self._last_step is not None:
            self._bar.notes[-1] = self._bar.notes[-1]._replace(length=self._last_length * before)

    def _start_tuplet(self, token: str) -> None:
        """(p:q:r plays p notes in the time of q, for the next r notes."""
        count, time, notes = map(_number, [*token[1:].split(":"), "", ""][:3])
        is_compound = self._metre is not None and self._metre.beats in (6, 9, 12)
        if count:
            self._tuplet_share = Fraction(time or _TIMES.get(count, 3 if is_compound else 2), count)
            self._tuplet_notes = notes or count


@lru_cache(4096)
def _sound(token: str) -> tuple[Fraction, tuple[str, int] | None, bool] | None:
    """Of a note, rest or chord: its units of length, its top letter and octave, and whether that starts a tie."""
    inside, _, outside = token.partition("]")
    if not (notes := _NOTE.findall(inside)):
        return None
    units = _units(notes[0][2]) * _units(outside)  # A chord is as long as its first note.
    pitches = [
        (4 + letter.islower() + marks.count("'") - marks.count(","), "CDEFGAB".index(letter.upper()), letter, tie)
        for letter, marks, _, tie in notes
        if letter not in "xz"
    ]
    if not pitches:
        return units, None, False
    octave, _, letter, tie = max(pitches)
    return units, (letter.upper(), octave), bool(tie)


def _units(length: str) -> Fraction:
    """3/2, or 3/ as each bare stroke halves."""
    times, strokes, divisor = length.partition("/")[0], length.count("/"), length.rpartition("/")[2]
    below = (_number(divisor) or 2) << min(strokes - 1, 8) if strokes else 1
    return Fraction(_number(times) if times else 1, below)


def _unit(text: str) -> Fraction:
    if not (found := re.match(r"\s*([1-9]\d?)\s*(?:/\s*([1-9]\d{0,2})(?!\d)|$)", text)):
        raise bad_tune(f"Its unit length, L:{text[:20]}, is no fraction.", "Write one such as L:1/8")
    return Fraction(int(found[1]), int(found[2] or 1))


def _number(digits: str) -> int:
    if len(digits) > 3:
        raise bad_tune(f"A length or a tuplet has the number {digits[:20]}.", "Write one below 1000.")
    return int(digits or 0)
