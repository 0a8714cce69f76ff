"""The few words that show why a unit was found."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

import numpy as np

from ontoprob.arrays import Ints
from ontoprob.toolkits.retrieval.network import Network
from ontoprob.words import located_terms

Span = tuple[int, int]

_LENGTH, _LEAD, _MOST_NOTES = 160, 40, 3
_BETWEEN = " … "


def snippet(
    network: Network, unit: int, wanted: Sequence[Ints | slice], terms: Collection[str]
) -> tuple[str, list[Span]]:
    """The text, and where `terms` are in it. `wanted` are the postings of each of those."""
    notes, postings = network.notes, network.postings
    bounds = np.array([unit, network.units.stops[unit]], np.int32)
    matches: dict[int, dict[int, float]] = {}
    for term, chosen in enumerate(wanted):
        start, stop = postings.units[chosen].searchsorted(bounds)
        if start < stop:
            own, weights = postings.notes[chosen][start:stop], postings.weights[chosen][start:stop]
            for note, weight in zip(own.tolist(), weights.tolist(), strict=True):
                matches.setdefault(note, {})[term] = weight
    shown: list[int] = []
    seen: set[int] = set()
    while len(shown) < _MOST_NOTES and (rest := [note for note in matches if matches[note].keys() - seen]):
        shown.append(max(rest, key=lambda note: sum(w for term, w in matches[note].items() if term not in seen)))
        seen |= matches[shown[-1]].keys()
    text, marks = "", []
    for note in sorted(shown) or range(*notes.units.searchsorted(bounds))[:1]:
        text += _BETWEEN if text else ""
        excerpt, spans = _excerpt(notes.texts[note], network.languages[notes.languages[note]], terms)
        marks += [(len(text) + start, len(text) + stop) for start, stop in spans]
        probability = float(notes.probabilities[note])
        text += excerpt + (f" ({min(probability, 0.99):.0%})" if probability < 1 - 1e-9 else "")
    return text, marks


def _excerpt(text: str, language: str, terms: Collection[str]) -> tuple[str, list[Span]]:
    text = " ".join(text.split())
    if len(text) > _LENGTH:
        first = next((start for term, start, _ in located_terms(text, language) if term in terms), 0)
        start = max(0, min(first - _LEAD, len(text) - _LENGTH))
        cut = text[start : start + _LENGTH]
        cut = re.sub(r"^(\S{0,20} )?", "…", cut, count=1) if start else cut
        text = re.sub(r"( \S{0,20})?$", "…", cut, count=1) if start + _LENGTH < len(text) else cut
    spans: list[Span] = []
    for term, start, stop in located_terms(text, language):
        if term in terms:
            spans.append((spans.pop()[0] if spans and start <= spans[-1][1] else start, stop))
    return text, spans
