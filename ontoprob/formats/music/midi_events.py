"""The notes and signatures of a Standard MIDI File."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction

from ontoprob.errors import Fault, FileError
from ontoprob.formats.music.melody import Key, Metre, bad_tune
from ontoprob.formats.music.timing import Played

_NOTE_OFF, _NOTE_ON, _PROGRAM, _PRESSURE = 0x8, 0x9, 0xC, 0xD
_META, _EXCLUSIVE = 0xFF, (0xF0, 0xF7)
_END_OF_TRACK, _TIME_SIGNATURE, _KEY_SIGNATURE = 0x2F, 0x58, 0x59
_DRUMS = 9
"""Channel 10, counted from 0."""
_CURE = "Copy it or export it again."


@dataclass
class Performance:
    parts: list[list[Played]] = field(default_factory=list)
    """The notes of each channel of each track."""
    metres: dict[Fraction, Metre] = field(default_factory=dict)
    keys: list[Key] = field(default_factory=list)


def read_performance(data: bytes) -> Performance:
    if not data.startswith(b"MThd"):
        raise bad_tune("It is not a standard MIDI file.", "Export it as one, of type 0 or 1.")
    ticks = int.from_bytes(data[12:14], signed=True)
    if ticks < 0:
        raise FileError(Fault("free-timing", "It counts seconds, and not beats.", "Export it from a score editor."))
    if not ticks:
        raise bad_tune("Its header does not say how many ticks make a beat.", _CURE)
    performance = Performance()
    for track in _tracks(data):
        try:
            _add_track(performance, track, 4 * ticks)
        except IndexError:
            raise bad_tune("A track ends in the middle of an event.", _CURE) from None
    return performance


def _tracks(data: bytes) -> Iterator[bytes]:
    """The standard has a reader pass over the chunks that it does not know. Some files end in padding."""
    end, missing = 0, int.from_bytes(data[10:12])
    while end < len(data):
        kind, start = data[end : end + 4], end + 8
        end = start + int.from_bytes(data[end + 4 : start])
        if kind == b"MTrk":
            if end > len(data):
                raise bad_tune("It is cut short.", _CURE)
            missing -= 1
            yield data[start:end]
        elif missing <= 0 < start - 8:
            return
    if missing > 0:
        raise bad_tune("It is cut short.", _CURE)


def _add_track(performance: Performance, track: bytes, whole: int) -> None:
    """`whole` is the ticks of a whole note."""
    parts: dict[int, list[Played]] = defaultdict(list)
    held: dict[tuple[int, int], deque[tuple[int, int]]] = defaultdict(deque)
    for tick, status, data in _events(track):
        kind, channel = divmod(status, 16)
        if status == _META:
            if data[0] == _TIME_SIGNATURE and data[1] and data[2] <= 6:
                performance.metres[Fraction(tick, whole)] = Metre(data[1], 2 ** data[2])
            elif data[0] == _KEY_SIGNATURE and abs(sharps := int.from_bytes(data[1:2], signed=True)) <= 7:
                performance.keys.append(Key(sharps, "m" if data[2] == 1 else ""))
        elif kind in (_NOTE_ON, _NOTE_OFF) and channel != _DRUMS:
            number, loudness = data
            if kind == _NOTE_ON and loudness:
                held[channel, number].append((tick, loudness))
            elif held[channel, number]:
                start, loudness = held[channel, number].popleft()
                parts[channel].append(Played(start / whole, tick / whole, number, loudness))
    performance.parts += (parts[channel] for channel in sorted(parts))


def _events(track: bytes) -> Iterator[tuple[int, int, bytes]]:
    """The tick, status and data of each. The data of a meta event start with its type."""
    at = tick = running = 0
    while at < len(track):
        wait, at = _quantity(track, at)
        tick += wait
        # An event without a status has that of the channel message before it.
        status, at = (track[at], at + 1) if track[at] >= 0x80 else (running, at)
        if status == _META or status in _EXCLUSIVE:
            kind = track[at : at + (status == _META)]
            size, at = _quantity(track, at + len(kind))
        elif 0x80 <= status < 0xF0:
            running, kind, size = status, b"", 1 if status >> 4 in (_PROGRAM, _PRESSURE) else 2
        else:
            raise bad_tune("A track has an event of no known kind.", _CURE)
        if at + size > len(track):
            raise IndexError
        if kind and kind[0] == _END_OF_TRACK:
            return
        yield tick, status, kind + track[at : at + size]
        at += size


def _quantity(track: bytes, at: int) -> tuple[int, int]:
    """A number of up to four times seven bits, and where it ends."""
    number = 0
    for place in range(at, at + 4):
        number = number << 7 | track[place] & 0x7F
        if track[place] < 0x80:
            return number, place + 1
    raise bad_tune("A track has a number of more than four bytes.", _CURE)
