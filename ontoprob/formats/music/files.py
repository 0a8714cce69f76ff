"""Files of music, and the melodies in them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from ontoprob.errors import Fault, FileError
from ontoprob.formats.files import ZIP, decode, extension, read_whole
from ontoprob.formats.music import abc, midi, musicxml
from ontoprob.formats.music.melody import MAX_BYTES, Given, Melody

EXTENSIONS = (".abc", ".musicxml", ".mxl", ".mid", ".midi")


def read_melodies(path: Path, given: Given, encoding: str | None) -> Iterator[tuple[int | None, Melody | Fault]]:
    """Each tune, or why it cannot be read, with its first line if the file is ABC."""
    for line, reader in _readers(path, read_whole(path, MAX_BYTES), encoding):
        try:
            yield line, reader(given)
        except FileError as error:
            yield line, replace(error.faults[0], file=str(path), line=error.line or line)


def _readers(path: Path, data: bytes, encoding: str | None) -> list[tuple[int | None, Callable[[Given], Melody]]]:
    if data.startswith(ZIP) or extension(path) not in (".abc", ".mid", ".midi"):
        return [(None, partial(musicxml.read_musicxml, path, data))]
    if extension(path) == ".abc":
        tunes = abc.split_tunes(decode(path, data, encoding)[0])
        return [(line, partial(abc.read_abc, lines)) for line, lines in tunes]
    if not find_spec("music21"):
        message, cure = "MIDI needs music21, which is missing.", "Install it with: pip install 'ontoprob[music]'"
        raise FileError(Fault("missing-extra", message, cure, file=str(path)))
    return [(None, partial(midi.read_midi, data))]
