"""ABC notation: the tunes of a file, and the header and voices of each."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ontoprob.formats.music.abc_notes import Voice
from ontoprob.formats.music.melody import Given, Key, Melody, Metre, bad_tune, melody_part

_FIELD = re.compile(r"([A-Za-z+]):(?![|:])\s*(.*)")
_INLINE_FIELD = re.compile(r"\[([A-Za-z]:[^\[\]|]*\|?)\]")
_TEXT_BLOCK = re.compile(r"^%%begin(\w++).*?(?:^%%end\1|\Z)", re.M | re.S)
_WORDS = re.compile(r'"[^"]*"|![^!|\s]*!|\+[^+|\s]*\+')
_ACCENTS = {"'": "\u0301", "`": "\u0300", "^": "\u0302", '"': "\u0308", "~": "\u0303"}

_Piece = tuple[str, str]
"""The letter of a field and its value, or "" and some notes."""


def split_tunes(text: str) -> Iterator[tuple[int, list[str]]]:
    """The first line's number, and the lines, of each tune. They start with the defaults of the file's header."""
    text = _TEXT_BLOCK.sub(lambda block: "\n" * block[0].count("\n"), "\n".join(text.splitlines()))
    lines = [re.sub(r"(?<!\\)%.*", "%", line).strip() for line in text.split("\n")]
    starts = [number for number, line in enumerate(lines) if line.startswith("X:")] or [0]
    defaults = {line[0]: line for line in lines[: starts[0]] if line.startswith(("M:", "L:", "R:"))}
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        yield start + 1, [*defaults.values(), *lines[start:end]]


def read_abc(lines: list[str], given: Given) -> Melody:
    header, voices = _sort_lines(lines)
    sounded = [each for each in voices if any(not name and re.search("[A-Ga-g]", text) for name, text in each)]
    body, remarks = melody_part(sounded, given.part)
    key = given.key or Key.parse(header["K"]) or Key()
    voice = Voice(key, given.metre or Metre.parse(header.get("M", "")), header.get("L"), given)
    for name, text in body:
        if name:
            voice.change(name, text)
        else:
            voice.play(text)
    title = re.sub(r"\\(['`^\"~])([A-Za-z])", lambda mark: mark[2] + _ACCENTS[mark[1]], header.get("T", ""))
    return Melody(title.replace("\\%", "%"), key, voice.bars, header.get("R"), remarks)


def _sort_lines(lines: list[str]) -> tuple[dict[str, str], list[list[_Piece]]]:
    """The fields of the header, and for each voice its notes and changes of key, metre and unit."""
    header: dict[str, str] = {}
    voices: dict[str, list[_Piece]] = {}
    voice, is_after_gap = None, False
    for line in lines:
        is_after_gap = not line or (is_after_gap and not re.search(r"\||\\$", line))
        line = line.removesuffix("%").strip()
        found = _FIELD.fullmatch(line)
        if "K" not in header:
            if found and found[1] == "V":
                voices.setdefault(_voice_name(line), [])
            elif found and not (found[1] == "T" and "T" in header):
                header[found[1]] = found[2]
            continue
        if is_after_gap and not found:  # An empty line ends a tune, but text pasted from the web is double-spaced.
            continue
        pieces = ["", line] if found else _INLINE_FIELD.split(_WORDS.sub("", line))
        for is_field, piece in ((place % 2, piece) for place, piece in enumerate(pieces) if piece.strip()):
            if is_field and piece[0] == "V":
                voice = voices.setdefault(_voice_name(piece), [])
            elif not is_field or piece[0] in "KLM":
                if voice is None:
                    voice = voices.setdefault(next(iter(voices), "1"), [])
                voice.append((piece[0], piece[2:].strip()) if is_field else ("", piece))
    if "K" not in header:
        message = "It has no K: line, with which the header of an ABC tune ends."
        raise bad_tune(message, "Put one such as K:G before the notes.")
    return header, list(voices.values())


def _voice_name(field: str) -> str:
    return "".join(field[2:].split()[:1])
