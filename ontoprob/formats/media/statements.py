"""Recordings as triples. A part is named by a W3C Media Fragment of its video's IRI."""

from __future__ import annotations

import hashlib
import re
from collections import Counter
from unicodedata import normalize
from urllib.parse import quote

import polars as pl

from ontoprob.formats.media.units import ICH, MEDIA, SECOND, Note, Recording, Unit, seconds
from ontoprob.formats.statements import Triple, frame_of
from ontoprob.graph.spelling import iri, literal
from ontoprob.graph.vocabulary import OP, OWL, RDF, RDFS, XSD

_TYPE, _DECIMAL, _PART_OF, _START, _END = RDF.type, XSD.decimal, MEDIA.partOf, MEDIA.start, MEDIA.end
_SCENE, _SHOT = MEDIA.Scene, MEDIA.Shot


class Statements:
    def __init__(self, base: str, language: str | None) -> None:
        self._base, self._language = base, language
        # An IRI has one fragment at most, and that is needed for the times.
        self._folder = base.replace("#", "/")
        self._rows: list[Triple] = []
        self._tiers: dict[str, str] = {}
        self._names: Counter[str] = Counter()

    def add(self, recording: Recording) -> str:
        """Returns the IRI that it got."""
        name = re.sub(r"[^\w.~/-]+", lambda found: quote(found[0], errors="surrogateescape"), recording.name)
        video = name = self._folder + name
        while self._names[video]:
            self._names[name] += 1
            video = f"{name}~{self._names[name]}"
        self._names[video] += 1
        subject, is_still = f"<{video}>", recording.modality == "Still"
        self._rows.append((subject, _TYPE, MEDIA.Still if is_still else MEDIA.Video))
        self._rows.append((subject, RDFS.label, literal(recording.name.encode(errors="replace").decode())))
        if recording.modality and not is_still:
            self._rows.append((subject, ICH.modality, ICH[recording.modality]))
        if recording.locator:
            self._rows.append((subject, MEDIA.locator, literal(iri(recording.locator)[1:-1], XSD.anyURI)))
        self._describe(recording.whole, subject, video, Counter())
        return video

    def to_frame(self) -> pl.DataFrame:
        declared = [
            (tier, predicate, value)
            for name, tier in self._tiers.items()
            for predicate, value in (
                (_TYPE, OWL.DatatypeProperty),
                (RDFS.subPropertyOf, MEDIA.text),
                (RDFS.label, literal(name)),
            )
        ]
        return frame_of(declared + self._rows)

    def _describe(self, unit: Unit, subject: str, video: str, taken: Counter[str]) -> None:
        rows = self._rows
        for predicate, time in ((_START, unit.start), (_END, unit.end)):
            if time is not None:
                rows.append((subject, predicate, f'"{seconds(time)}{"" if time % SECOND else ".0"}"^^{_DECIMAL}'))
        confidences: dict[Triple, float] = {}
        for note in unit.notes:
            statement = subject, self._property(note), self._value(note)
            confidences[statement] = max(note.confidence, confidences.get(statement, 0))
        rows += confidences
        for statement, confidence in confidences.items():
            if confidence < 1:
                self._doubt(statement, confidence)
        for part in sorted(unit.parts, key=lambda part: part.start or 0):
            fragment = _fragment(part)
            taken[fragment] += 1
            # Players ignore a dimension that they do not know.
            number = f"n={taken[fragment]}" if taken[fragment] > 1 or not fragment else ""
            name = f"<{video}#{fragment}{'&' if fragment and number else ''}{number}>"
            rows += (name, _TYPE, _SCENE if part.parts or part.is_scene else _SHOT), (name, _PART_OF, subject)
            self._describe(part, name, video, taken)

    def _property(self, note: Note) -> str:
        if not note.is_tier:
            return MEDIA[note.context]
        if note.context not in self._tiers:
            self._tiers[note.context] = iri(self._base + "tier_" + re.sub(r"[^\w-]", "_", note.context))
        return self._tiers[note.context]

    def _value(self, note: Note) -> str:
        if note.context == "depicts" and not note.is_tier:
            return iri(note.value)
        return literal(normalize("NFC", note.value), language=note.language or self._language)

    def _doubt(self, statement: Triple, confidence: float) -> None:
        node = "_:doubt" + hashlib.blake2b(" ".join(statement).encode(), digest_size=10).hexdigest()
        predicates = _TYPE, OWL.annotatedSource, OWL.annotatedProperty, OWL.annotatedTarget, OP.confidence
        values = OWL.Axiom, *statement, literal(f"{confidence:.12f}".rstrip("0").rstrip("."), _DECIMAL)
        self._rows += ((node, predicate, value) for predicate, value in zip(predicates, values, strict=True))


def _fragment(unit: Unit) -> str:
    if unit.start is None:
        return ""
    # A fragment must start before it ends.
    return f"t={seconds(unit.start)}" + (f",{seconds(unit.end)}" if unit.end and unit.end > unit.start else "")
