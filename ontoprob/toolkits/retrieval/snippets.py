"""The few words that show why a unit was found."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

import numpy as np

from ontoprob.arrays import Ints
from ontoprob.toolkits.retrieval.network import Network
from ontoprob.words import located_terms

Span = tuple[int, int]
Wanted = Sequence[Ints | slice]
"""The postings of each term that speaks for a unit."""
_Matches = dict[int, dict[int, float]]
"""The weight of each term in each note."""

_LENGTH, _LEAD, _MOST_NOTES = 160, 40, 3
_BETWEEN = " … "


def snippets(network: Network, units: Ints, wanted: Wanted) -> Iterator[tuple[str, list[Span]]]:
    """For each unit: the text, and where the terms are in it."""
    postings, bounds = network.postings, np.array([units, network.units.stops[units]], np.int32)
    firsts = [each.start if isinstance(each, slice) else each[0] for each in wanted]
    terms = {network.terms[term - 1] for term in postings.starts.searchsorted(firsts, "right").tolist()}
    matches: list[_Matches] = [{} for _ in range(len(units))]
    for term, chosen in enumerate(wanted):
        notes, weights = postings.notes[chosen], postings.weights[chosen]
        for own, start, stop in zip(matches, *postings.units[chosen].searchsorted(bounds).tolist(), strict=True):
            if start < stop:
                for note, weight in zip(notes[start:stop].tolist(), weights[start:stop].tolist(), strict=True):
                    own.setdefault(note, {})[term] = weight
    for place, own in enumerate(matches):
        yield _joined(network, _best(own) or range(*network.notes.units.searchsorted(bounds[:, place]))[:1], terms)


def _best(matches: _Matches) -> list[int]:
    """A few notes, each of which adds the most weight of terms that are not yet shown."""
    if len(matches) < 2:
        return list(matches)
    shown: list[int] = []
    seen: set[int] = set()
    while len(shown) < _MOST_NOTES and (rest := [note for note in matches if matches[note].keys() - seen]):
        shown.append(max(rest, key=lambda note: sum(w for term, w in matches[note].items() if term not in seen)))
        seen |= matches[shown[-1]].keys()
    return sorted(shown)


def _joined(network: Network, shown: Iterable[int], terms: Collection[str]) -> tuple[str, list[Span]]:
    notes = network.notes
    text, marks = "", []
    for note in shown:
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
