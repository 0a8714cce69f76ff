"""MIDI files. They hold a performance, so the part, bar lines, note values and spelling are all inferred."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter, defaultdict
from fractions import Fraction
from itertools import groupby
from statistics import fmean

from ontoprob.formats.music.features import whole_bars
from ontoprob.formats.music.melody import Bar, Given, Key, Melody, Metre, Note, bad_tune, melody_part, no_metre
from ontoprob.formats.music.midi_events import read_performance
from ontoprob.formats.music.timing import Played, estimate_pickup, on_the_beat, quantise, top_line

_STRAIN, _BEFORE_ENDING = 8, 6
"""The bars of a strain, and those that its repeat shares with it even if the two end differently."""


def read_midi(data: bytes, given: Given) -> Melody:
    performance = read_performance(data)
    parts = performance.parts
    # A few high notes are a descant or an effect.
    most = max(map(len, parts), default=0)
    full = [each for each in parts if 4 * len(each) >= most]
    highest = max(full, key=lambda part: fmean(each.number for each in part), default=None)
    part, remarks = melody_part(parts, given.part, parts.index(highest) if highest else 0)
    line, spread = on_the_beat(top_line(part))

    # Some programs repeat the signature at each part of a tune, and not always at a bar line.
    metres = dict(next(run) for _, run in groupby(sorted(performance.metres.items()), key=lambda change: change[1]))
    if not (metres or given.metre):
        raise no_metre()
    metres = {Fraction(0): given.metre or metres[min(metres)]} | ({} if given.metre else metres)
    # Score editors give a pickup its own metre or a rest before it, but other programs just start with it.
    is_barred = len(metres) > 1 or line[0].start > 1 / 32
    pickup = given.pickup
    if pickup is None:
        pickup = Fraction(0) if is_barred else estimate_pickup(line, metres[Fraction(0)], spread)
        remarks += [] if is_barred else [f"pickup of {pickup} estimated (--pickup)"]
    if pickup:
        first = metres.pop(Fraction(0))
        metres[pickup - first.length] = first

    stated = performance.keys[:1]
    key = given.key or _key(line, stated)
    remarks += [] if given.key or key in stated else ["key estimated (--key)"]
    played = _bars(line, metres, key, spread)
    _end_strains(played)
    bars = _without_repeats(played)
    remarks += [f"{len(played) - len(bars)} repeated bars left out"] if len(bars) < len(played) else []
    return Melody(None, key, bars, remarks=remarks)


def _key(line: list[Played], stated: list[Key]) -> Key:
    """The stated key, unless the notes fit another far better: many programs write C major whatever is played."""
    from music21 import note, stream

    shares: dict[int, float] = defaultdict(float)
    for each in line:
        shares[each.number % 12] += 1 / len(line)
    tones = [note.Note(60 + tone, quarterLength=round(96 * share) + 1) for tone, share in shares.items()]
    found = stream.Part(tones).analyze("key")  # type: ignore[no-untyped-call]

    def fit(key: Key) -> float:
        return sum(share for tone, share in shares.items() if (7 * tone - key.sharps + 1) % 12 < 7)

    estimate = Key.signed(found.sharps, found.mode)
    return stated[0] if stated and (stated[0] != Key() or fit(stated[0]) > fit(estimate) - 0.03) else estimate


def _bars(line: list[Played], metres: dict[Fraction, Metre], key: Key, spread: float) -> list[Bar]:
    changes = sorted(metres)
    sections: dict[Fraction, list[Played]] = defaultdict(list)
    for each in line:
        sections[changes[max(0, bisect_right(changes, each.start + 3 * spread) - 1)]].append(each)
    bars: dict[Fraction, Bar] = {}
    for origin, played in sections.items():
        metre, following = metres[origin], bisect_right(changes, origin)
        end = changes[following] - origin if following < len(changes) else None
        for onset, length, number in quantise(played, origin, metre, spread):
            length = length if end is None else min(length, end - onset)
            # As in a score, a note that is held over a bar line is tied to one in the next bar.
            for is_tied in False, True:
                within = onset % metre.length
                part = min(length, metre.length - within)
                if part > 0:
                    bar = bars.setdefault(origin + onset - within, Bar(metre, [], metre.length))
                    bar.notes.append(Note(within, part, key.step_of_number(number), is_tied))
                onset, length = onset + part, length - part
    if not bars:
        raise bad_tune("None of its notes lasts into a bar.", "Check its time signatures, or give --metre.")
    # A metre that lasts one short bar only spells a pickup, or the bar that makes up for it.
    usual = Counter(bar.metre for bar in bars.values()).most_common(1)[0][0]
    unchanged = bars.keys() - metres.keys()
    for origin in sections:
        if len(metres) > 1 and origin in bars and origin + metres[origin].length not in unchanged:
            bars[origin].metre = max(usual, metres[origin], key=lambda each: each.length)
    return [bars[start] for start in sorted(bars)]


def _end_strains(bars: list[Bar]) -> None:
    """If a tune has a pickup, so has each strain. A score sets it apart from the bar that ends the strain before."""
    whole = whole_bars(bars)[0]
    if whole and whole[0] is not bars[0]:
        pickup = bars[0].length - bars[0].notes[0].onset
        for bar in whole[_STRAIN - 1 :: _STRAIN]:
            bar.notes = [each for each in bar.notes if each.onset < bar.length - pickup] or bar.notes


def _without_repeats(bars: list[Bar]) -> list[Bar]:
    """A score has each strain once. Played again it is no new evidence, but would be counted as such."""
    whole, heard, repeated = whole_bars(bars)[0], set[object](), set[int]()
    for start in range(0, len(whole) - _STRAIN + 1, _STRAIN):
        strain = whole[start : start + _STRAIN]
        opening = tuple(tuple((each.onset, each.step) for each in bar.notes) for bar in strain[:_BEFORE_ENDING])
        repeated.update(map(id, strain) if opening in heard else ())
        heard.add(opening)
    return [bar for bar in bars if id(bar) not in repeated]
