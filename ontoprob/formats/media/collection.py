"""`read_media`: any mix of footage and annotations, with the files about one recording brought together."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from ontoprob.errors import Fault, FileError, QueryError
from ontoprob.formats.files import extension
from ontoprob.formats.imported import DEFAULT_BASE
from ontoprob.formats.media.arranging import arrange
from ontoprob.formats.media.cues import read_subtitles
from ontoprob.formats.media.elan import read_elan
from ontoprob.formats.media.files import ELAN, FOOTAGE, SUBTITLES, Folders, address
from ontoprob.formats.media.footage import read_footage
from ontoprob.formats.media.mpeg7 import read_mpeg7
from ontoprob.formats.media.options import MediaOptions
from ontoprob.formats.media.statements import Statements
from ontoprob.formats.media.units import ICH, MEDIA, SECOND, Recording, Unit, language_tag, seconds
from ontoprob.results.wording import counted


@dataclass(frozen=True)
class MediaReading:
    triples: pl.DataFrame
    """The columns `subject`, `predicate` and `object`, spelled as in N-Triples."""
    prefixes: Mapping[str, str]
    summary: tuple[str, ...]
    warnings: tuple[Fault, ...]
    files: tuple[Path, ...]
    """All that were read, with the subtitles that were found beside footage."""


def read_media(
    paths: Iterable[str | os.PathLike[str]], base: str = DEFAULT_BASE, options: MediaOptions | None = None
) -> MediaReading:
    """MPEG-7, WebVTT, SRT, ELAN, video and sound as videos, scenes and shots.

    Raises `FileError` with a fault for each file that cannot be read, or `LimitError`.
    """
    options, folders = options or MediaOptions(), Folders()
    if options.language and not language_tag(options.language):
        cure = "Give one such as en, el or pt-BR."
        raise QueryError(Fault("bad-option", f"{options.language} is not the tag of a language.", cure))
    files, faults = folders.with_subtitles(map(Path, paths)), list[Fault]()
    found: dict[object, tuple[Recording, list[Path]]] = {}
    footage: dict[tuple[str, str], str] = {}
    for path in files:
        try:
            recordings = _read(path, folders, options)
        except FileError as error:
            faults += error.faults
            continue
        for recording in recordings:
            place = address(path.parent), recording.name
            if extension(path) in FOOTAGE:
                footage.setdefault(place, address(path))
            elif extension(path) in SUBTITLES:  # Of film.mp4 and film.mkv, they go to the one that was asked for.
                recording.locator = footage.get(place, recording.locator)
            first, sources = found.setdefault(recording.locator or place, (recording, []))
            if not _is_same_stretch(first.whole, recording.whole):
                first, sources = found[recording] = recording, []
            sources.append(path)
            if first is not recording:
                _merge(first, recording)
    if faults:
        raise FileError(*faults)
    statements, summary = Statements(base, language_tag(options.language)), []
    for recording, sources in found.values():
        arrange(recording)
        summary.append(_account(recording, sources, statements.add(recording)))
    warnings = tuple(warning for recording, _ in found.values() for warning in recording.warnings)
    prefixes = {"media": MEDIA.iri, "ich": ICH.iri}
    return MediaReading(statements.to_frame(), prefixes, tuple(summary), warnings, tuple(files))


def _read(path: Path, folders: Folders, options: MediaOptions) -> list[Recording]:
    if extension(path) in FOOTAGE:
        recording = read_footage(path)
        for stray in folders.near_misses(path)[:1]:
            message = f"These subtitles are not taken for those of {path.name}."
            cure = f"If they are, give them its name, with a language as in {path.stem}.en{extension(stray)}."
            recording.warnings.append(Fault("subtitles-apart", message, cure, file=str(stray)))
        return [recording]
    if extension(path) in SUBTITLES:
        return [read_subtitles(path, folders.track(path), options)]
    return [read_elan(path)] if extension(path) in ELAN else read_mpeg7(path)


def _is_same_stretch(one: Unit, other: Unit) -> bool:
    """A description may be about an excerpt of a file, and its words must then keep its own times."""
    ends = abs(one.end - other.end) if one.end and other.end else 0
    return max(abs((one.start or 0) - (other.start or 0)), ends) <= SECOND


def _merge(first: Recording, other: Recording) -> None:
    first.modality = first.modality if other.modality != "Video" and first.modality else other.modality
    if first.whole.end is None:
        first.whole.start, first.whole.end = other.whole.start, other.whole.end
    first.whole.notes += other.whole.notes
    first.whole.parts += other.whole.parts
    first.cues += other.cues
    first.chapters += other.chapters
    first.warnings += other.warnings


def _account(recording: Recording, sources: list[Path], video: str) -> str:
    parts, end = list(recording.whole.descendants()), recording.whole.end
    scenes = sum(bool(part.parts or part.is_scene) for part in parts)
    told = [f"{seconds(round(end, -3))} s"] if end else []
    told += [counted(count, noun) for count, noun in ((scenes, "scene"), (len(parts) - scenes, "shot")) if count]
    told += ["a still"] if recording.modality == "Still" else []
    told += [] if any(unit.notes for unit in (recording.whole, *parts)) else ["no words"]
    names = ", ".join(dict.fromkeys(map(str, sources))).encode(errors="replace").decode()
    return f"{names}: {', '.join([f'<{video}>', *told])}"
