"""A melody in bars, whatever it was read from. Times are fractions of a whole note."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple, TypeVar

from ontoprob.errors import Fault, FileError
from ontoprob.results.wording import counted

MAX_BYTES = 20 << 20
"""Of a file of music."""
LETTERS = "CDEFGAB"
_FIFTHS = "FCGDAEB"
_MODES = {"lyd": -1, "": 0, "mix": 1, "dor": 2, "m": 3, "phr": 4, "loc": 5}
"""How many fifths the tonic lies above that of the major key with the same signature."""
_SYNONYMS = {"maj": "", "ion": "", "min": "m", "aeo": "m"}

T = TypeVar("T")


class Metre(NamedTuple):
    beats: int
    unit: int

    def __str__(self) -> str:
        return f"{self.beats}/{self.unit}"

    @property
    def length(self) -> Fraction:
        return Fraction(self.beats, self.unit)

    @staticmethod
    def parse(text: str) -> Metre | None:
        text = re.sub(r"[\s()]", "", text).upper()
        found = re.match(r"((?:[1-9]\d?\+)*[1-9]\d?)/(1|2|4|8|16|32)(?!\d)", {"C": "4/4", "C|": "2/2"}.get(text, text))
        return Metre(sum(map(int, found[1].split("+"))), int(found[2])) if found else None


class Key(NamedTuple):
    sharps: int = 0
    mode: str = ""

    def __str__(self) -> str:
        accidentals, letter = divmod(self.sharps + _MODES[self.mode] + 1, 7)
        return _FIFTHS[letter] + "#" * accidentals + "b" * -accidentals + self.mode

    @staticmethod
    def signed(sharps: int, mode: str | None) -> Key:
        """A signature with the name of a mode, or its start. With none, it is major."""
        short = (mode or "").lower()[:3]
        short = _SYNONYMS.get(short, short)
        return Key(sharps, short if short in _MODES else "")

    @staticmethod
    def parse(text: str) -> Key | None:
        """As ABC spells it. Bagpipe music, HP, is in A mixolydian."""
        text = re.sub(r"\b(\w++=\S+|treble|bass|alto)\b", "", text).strip()
        if not (found := re.match(r"([A-Ga-g])([#♯b♭]?) *([A-Za-z]*)", re.sub("^H[Pp]", "Amix", text))):
            return None
        mode = Key.signed(0, found[3]).mode
        fifths = _FIFTHS.index(found[1].upper()) - 1 + {"": 0, "#": 7, "♯": 7}.get(found[2], -7)
        return Key(fifths - _MODES[mode], mode)

    def step(self, letter: str, octave: int) -> int:
        """Steps of the scale from the tonic in the octave of middle C. A fifth is four steps."""
        return LETTERS.index(letter) - 4 * (self.sharps + _MODES[self.mode]) % 7 + 7 * (octave - 4)

    def step_of_number(self, number: int) -> int:
        """The step of a MIDI note, spelled as near to the signature as it can be: in C, from E flat to G sharp."""
        lowest = self.sharps - 3
        accidentals, letter = divmod(lowest + (7 * number - lowest) % 12 + 1, 7)
        return self.step(_FIFTHS[letter], (number - accidentals) // 12 - 1)


class Note(NamedTuple):
    onset: Fraction
    """From the start of its bar."""
    length: Fraction
    step: int
    is_tied: bool = False
    """To the note before it."""


@dataclass
class Bar:
    metre: Metre
    notes: list[Note] = field(default_factory=list)
    length: Fraction = Fraction(0)
    """As written, with its rests."""


@dataclass
class Melody:
    title: str | None
    key: Key
    bars: list[Bar]
    label: str | None = None
    """The kind of tune that the file says it is."""
    remarks: list[str] = field(default_factory=list)
    """What was chosen or estimated."""


def melody_part(parts: Sequence[T], asked: int | None, likeliest: int = 0) -> tuple[T, list[str]]:
    """One of the parts that have notes, with a remark if there was a choice."""
    if not parts:
        raise bad_tune("It has no notes with a pitch.", "Give a file that holds the melody.")
    if asked and asked > len(parts):
        message = f"It has {counted(len(parts), 'part')} with notes."
        raise bad_tune(message, f"Give a --part of at most {len(parts)}.")
    number = asked or likeliest + 1
    return parts[number - 1], [f"part {number} of {len(parts)} (--part)"] * (len(parts) > 1)


def bad_tune(message: str, cure: str, line: int | None = None) -> FileError:
    return FileError(Fault("bad-tune", message, cure, line=line))


def no_metre() -> FileError:
    return FileError(Fault("no-metre", "It states no metre that can be read.", "Give one, as in --metre 6/8"))


@dataclass(frozen=True)
class Given:
    """The user's options, parsed."""

    metre: Metre | None = None
    key: Key | None = None
    part: int | None = None
    pickup: Fraction | None = None
