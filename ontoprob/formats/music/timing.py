"""From the times at which notes were played to those that would be written. Times are in whole notes."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ontoprob.errors import Fault, FileError
from ontoprob.formats.music.melody import Metre

_TOGETHER = 1 / 50
"""Notes that start within this are one chord, or a note and its ornament."""
_LEAST_SPREAD = 1 / 500
_PULSES = 8, 12, 16, 24, 32, 48, 96
"""How many times in a whole note there may be an onset."""


class Played(NamedTuple):
    start: float
    end: float
    number: int
    loudness: int


def top_line(notes: list[Played]) -> list[Played]:
    """The highest note of each chord, without those that start under a note that is held."""
    chords: list[list[Played]] = []
    for each in sorted(notes):
        if chords and each.start - chords[-1][0].start < _TOGETHER:
            chords[-1].append(each)
        else:
            chords.append([each])
    line: list[Played] = []
    for chord in chords:
        top = max(chord, key=lambda each: (each.end - each.start >= _TOGETHER, each.number))
        if not (line and line[-1].number > top.number and line[-1].end > (top.start + top.end) / 2):
            line.append(top._replace(start=chord[0].start))
    return line


def on_the_beat(line: list[Played]) -> tuple[list[Played], float]:
    """The notes without the player's steady lag, and the standard deviation of their onsets around the pulse."""
    starts = np.array([each.start for each in line])
    # Onsets on a pulse point one way when wound round it. The length of their mean gives a wrapped normal's spread.
    means = {pulse: np.exp(2j * np.pi * pulse * starts).mean() for pulse in _PULSES}
    chance = min(0.9, max(0.4, 2.5 / math.sqrt(len(line))))
    fits = [
        (math.sqrt(-2 * math.log(min(1, abs(mean)))) / (2 * math.pi * pulse), np.angle(mean) / (2 * math.pi * pulse))
        for pulse, mean in means.items()
        if abs(mean) > chance
    ]
    if not fits:
        message = "Its notes do not keep to its beats, as if it was played without a metronome."
        raise FileError(Fault("free-timing", message, "Fit the bars to the playing in a sequencer or a score editor."))
    spread, lag = min(fits, key=lambda fit: max(fit[0], _LEAST_SPREAD))
    return [each._replace(start=each.start - lag, end=each.end - lag) for each in line], max(spread, _LEAST_SPREAD)


def estimate_pickup(line: list[Played], metre: Metre, spread: float) -> Fraction:
    """The one, of less than half a bar, that puts the most long and loud notes on the strong beats."""
    starts = np.array([each.start for each in line])
    weights = np.diff(starts, append=line[-1].end).clip(0, 0.5) * [each.loudness for each in line]
    beat = _beat(metre)
    levels = [metre.length, beat, *([metre.length / 2] if metre.length / beat % 2 == 0 else [])]

    def strength(pickup: Fraction) -> float:
        periods = np.array(levels, float)[:, None]
        distances = np.abs((starts - float(pickup) + periods / 2) % periods - periods / 2)
        return float((weights * (distances < max(2.5 * spread, 1 / 96))).sum())

    grid = 16 if spread > _LEAST_SPREAD else 96
    early = {Fraction(round(start * grid), grid) for start in starts[starts < metre.length]}
    return max(sorted({Fraction(0), *(each for each in early if 0 < each < metre.length / 2)}), key=strength)


def quantise(
    line: list[Played], origin: Fraction, metre: Metre, spread: float
) -> Iterator[tuple[Fraction, Fraction, int]]:
    """The onset from a bar line at `origin`, the length and the MIDI number of each note."""
    beat = _beat(metre)
    divisions = (1, 3, 2, 6, 9, 12) if beat.numerator == 3 else (1, 2, 4, 3, 6, 8, 12, 16)
    size, blur = float(beat), spread / float(beat)
    onsets: list[Fraction] = []
    places = [(each.start - float(origin)) / size for each in line]
    for _, group in groupby(places, key=lambda place: math.floor(place + min(2.5 * blur, 0.15))):
        division = _division(within := list(group), divisions, blur)
        onsets += [Fraction(round(place * division), division) * beat for place in within]
    if beat.numerator != 3:
        onsets = _unswung(onsets, beat)
    for played, onset, following in zip(line, onsets, [*onsets[1:], None], strict=True):
        # Players let go early, so only a silence of about an eighth note or more is a rest.
        held = Fraction(max(1, math.ceil((played.end - played.start) * 8 - 0.25)), 8)
        length = held if following is None or following - onset - held >= Fraction(1, 8) else following - onset
        if length > 0:
            yield onset, length, played.number


def _division(places: list[float], divisions: tuple[int, ...], blur: float) -> int:
    """The likeliest of one beat: a finer one fits better, but has more ways to do so."""
    best, least = 1, math.inf
    for division in divisions:
        if (cost := (len(places) + 1) * math.log(division)) < least:
            nearest = [round(place * division) for place in places]
            cost += sum(((place - n / division) / blur) ** 2 for place, n in zip(places, nearest, strict=True)) / 2
            cost += 100 * (len(places) - len(set(nearest)))
            best, least = (division, cost) if cost < least else (best, least)
    return best


def _unswung(onsets: list[Fraction], beat: Fraction) -> list[Fraction]:
    """A pair that is played as two thirds and one third, of a beat or of half of one, is written dotted."""
    halved = {each // beat for each in onsets if each % beat == beat / 2}
    spans = [beat / 2 if each // beat in halved else beat for each in onsets]
    off_beats = Counter(each - each % span for each, span in zip(onsets, spans, strict=True) if each % span)
    moves = {Fraction(2, 3): Fraction(1, 12), Fraction(1, 3): Fraction(-1, 12)}
    return [
        each + span * moves.get(each / span % 1, 0) if off_beats[each - each % span] == 1 else each
        for each, span in zip(onsets, spans, strict=True)
    ]


def _beat(metre: Metre) -> Fraction:
    if metre.unit < 8:
        return Fraction(1, 4)
    return Fraction(3 if metre.beats % 3 == 0 else 1, metre.unit)
