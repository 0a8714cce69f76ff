"""Which files are media, which belong together, and the addresses by which they name each other."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from ontoprob.formats.files import extension, read_head
from ontoprob.formats.media.units import language_tag
from ontoprob.graph.syntaxes import XML_PROLOG

SUBTITLES = (".vtt", ".webvtt", ".srt")
MPEG7 = (".mp7", ".mpeg7")
ELAN = (".eaf",)
FOOTAGE = (
    *(".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mpg", ".mpeg", ".m2v", ".vob", ".ts", ".mts", ".m2ts"),
    *(".mxf", ".dv", ".ogv", ".wmv", ".asf", ".flv", ".3gp", ".rm", ".nut", ".y4m"),
    *(".wav", ".bwf", ".w64", ".flac", ".mp3", ".mp2", ".m4a", ".m4b", ".mka", ".aac", ".ac3", ".ogg", ".oga"),
    *(".opus", ".aif", ".aiff", ".au", ".caf", ".wma", ".amr", ".ape", ".wv"),
)
EXTENSIONS = (*MPEG7, *SUBTITLES, *ELAN, *FOOTAGE)
MAX_BYTES = 200 << 20
"""Of a file of annotations. Footage may have any size."""
KINDS = {"chapters": "title", "descriptions": "description", "metadata": "text"} | dict.fromkeys(
    ("captions", "subtitles", "forced", "default", "sdh", "cc"), "transcript"
)
"""The kinds of text track, and the context that the words of each have."""


class Track(NamedTuple):
    """What the name of a file of subtitles tells, as in film.chapters.en.vtt."""

    film: str
    footage: Path | None
    kind: str | None
    language: str | None


def stem(path: Path) -> str:
    return re.sub(r"(?is)(?<=.)(\.mp7|\.mpeg7)?\.\w+?(\.gz)?\Z", "", path.name, count=1)


def is_media(path: Path) -> bool:
    """By its extension, or if that is .xml by its root element."""
    if extension(path) != ".xml":
        return extension(path) in EXTENSIONS
    head = read_head(path, 1 << 14).decode("ascii", "ignore")
    return bool(re.match(rf"{XML_PROLOG}<(?:[\w.-]+:)?(?i:mpeg7)[\s>/]", head))


class Folders:
    """Finds footage and its subtitles by their names. Each folder is listed once."""

    def __init__(self) -> None:
        self._listed: set[Path] = set()
        self._footage: dict[tuple[Path, str], Path] = {}
        self._subtitles: dict[tuple[Path, str], list[Path]] = defaultdict(list)
        self._strays: dict[Path, list[Path]] = defaultdict(list)

    def track(self, path: Path) -> Track:
        self._list(path.parent)
        film, kind, language = stem(path), None, None
        while (path.parent, film) not in self._footage:
            rest, _, last = film.rpartition(".")
            if (path.parent, rest) in self._footage and f".{last.lower()}" in FOOTAGE:
                pass  # as in film.mp4.srt
            elif rest and last.lower() in KINDS:
                kind = kind if KINDS[last.lower()] == "transcript" else last.lower()
            # Most words of three letters are the code of some language, so a rare one needs the footage to confirm it.
            elif (
                rest
                and not language
                and not re.fullmatch("[IVX]+|iii?", last)  # tape.II and tape.VI are not in Yi and Vietnamese
                and (tag := language_tag(last))
                and (len(tag.partition("-")[0]) == 2 or (path.parent, rest) in self._footage)
            ):
                language = tag
            else:
                break
            film = rest
        return Track(film, self._footage.get((path.parent, film)), kind, language)

    def subtitles(self, footage: Path) -> list[Path]:
        self._list(footage.parent)
        return self._subtitles[footage.parent, footage.stem]

    def near_misses(self, footage: Path) -> list[Path]:
        """Subtitles of no recording, whose names begin with this one's."""
        self._list(footage.parent)
        begins = re.compile(rf"{re.escape(footage.stem)}(?![^\W_])", re.IGNORECASE).match
        return [path for path in self._strays[footage.parent] if begins(path.name)]

    def with_subtitles(self, paths: Iterable[Path]) -> list[Path]:
        """Each file once. Footage comes first."""
        given = sorted(paths, key=lambda path: extension(path) not in FOOTAGE)
        beside = [each for path in given if extension(path) in FOOTAGE for each in self.subtitles(path)]
        found: dict[str, Path] = {}
        for path in (*given, *beside):
            found.setdefault(address(path), path)
        return list(found.values())

    def _list(self, folder: Path) -> None:
        if folder in self._listed:
            return
        self._listed.add(folder)
        paths = []
        with suppress(OSError):  # Reading the file itself will tell what is wrong.
            paths = sorted(folder / each.name for each in os.scandir(folder.expanduser()) if each.is_file())
        footage = [path for path in paths if path.suffix.lower() in FOOTAGE]
        for path in sorted(footage, key=lambda path: FOOTAGE.index(path.suffix.lower())):
            self._footage.setdefault((folder, path.stem), path)
        for path in paths:
            if extension(path) in SUBTITLES:
                track = self.track(path)
                self._subtitles[folder, track.film].append(path)
                self._strays[folder] += [] if track.footage else [path]


def media_files(paths: Iterable[str | os.PathLike[str]]) -> list[Path]:
    """The files that `read_media` reads for these: themselves, and the subtitles that lie beside footage."""
    return Folders().with_subtitles(map(Path, paths))


def address(path: Path) -> str:
    return Path(os.path.realpath(path.expanduser())).as_uri()


def local_path(locator: str) -> Path | None:
    """The path that a `file:` address or a bare path stands for. None if it names another machine."""
    found = re.fullmatch(r"(?is)file:(?://(?:localhost)?(?=/))?(.*)|(?![a-z][a-z0-9+.-]+:)(.*)", locator)
    text = unquote(found[1] or found[2] or "", errors="surrogateescape") if found else ""
    if not text or "\0" in text or re.match(r"[/\\]{2}", text):
        return None
    return Path(re.sub("^/(?=[A-Za-z]:)", "", text) if os.name == "nt" else text)


def locate(stated: list[str], description: Path) -> str | None:
    """The address of the first of the stated files that exists, if only beside the description. Else the first one."""
    folder = description.expanduser().parent
    paths = [local_path(each.replace("\\", "/")) for each in stated]
    local = [folder / path for path in paths if path]
    if found := next(filter(os.path.isfile, [*local, *(folder / path.name for path in local)]), None):
        return address(found)
    return None if not stated else address(folder / paths[0]) if paths[0] else stated[0]
