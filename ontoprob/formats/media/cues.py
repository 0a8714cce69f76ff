"""WebVTT and SRT. A cue that cannot be read is refused with its line, where players and libraries drop it unsaid."""

from __future__ import annotations

import html
import re
from pathlib import Path

from ontoprob.errors import Fault, FileError
from ontoprob.formats.files import decode, read_whole
from ontoprob.formats.media.files import KINDS, MAX_BYTES, Track, address
from ontoprob.formats.media.options import MediaOptions
from ontoprob.formats.media.units import SECOND, Cue, Note, Recording, language_tag
from ontoprob.graph.syntaxes import Text

_STAMP = r"(?:(\d{1,4}):)?([0-5]?\d):([0-5]?\d)(?:[.,](\d{1,6}))?"
_TIMING = re.compile(rf"[^\S\n]*{_STAMP}[^\S\n]*-->[^\S\n]*{_STAMP}(?:[^\S\n].*)?\n")
_MEANT_AS_TIMING = re.compile(r"(?m)^(?:[^\S\n]*+[\d:.,]{7,20}[^\S\n]*+[-–—]+ ?>|.*?-->[^\S\n]*+-?\d+[:.;,]\d).*\n")
_INVISIBLE = re.compile("[\u200e\u200f\u202a-\u202e\ufeff]")
"""Editors of right-to-left scripts leave marks of direction on any line."""
_BLANK_LINE = re.compile(r"(?m)^[^\S\n]*\n")
_MARKUP = re.compile(r"<rt\b[^<>]*>[^<]*|<(?:/ ?)?[A-Za-z][^<>]*>|<[\d:.]+>|\{\\[^{}]*\}")
_ENDLESS_REFERENCE = re.compile(r"&#[0-9]{100,};?")
"""It is no character, and `html.unescape` raises on one of thousands of digits."""
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]+)>")
_WESTERN = re.findall(
    r"\w+", "af br ca da de en es eu fi fil fo fr ga gd gl id is it la lb ms nb nl nn no oc pt sq sv sw"
)
_CURE = "Write it as 00:01:02.500 --> 00:01:04.000, with a comma for the point in SRT."


def read_subtitles(path: Path, track: Track, options: MediaOptions) -> Recording:
    content, encoding = decode(path, read_whole(path, MAX_BYTES), options.encoding)
    text = Text(str(path), path, _INVISIBLE.sub("", content))
    recording = Recording(track.film, locator=address(track.footage) if track.footage else None)
    if not (options.encoding or encoding.startswith("utf") or content.isascii()):
        recording.warnings += _doubts_about_encoding(path, track.language or language_tag(options.language))
    add_cues(recording, text, track.kind, track.language)
    if not recording.cues and not recording.chapters and not _is_webvtt(text):
        raise FileError(text.fault("bad-subtitles", "It has no cue: no line gives a start and an end.", _CURE, None))
    return recording


def _doubts_about_encoding(path: Path, language: str | None) -> list[Fault]:
    """Any bytes read as Windows-1252, but Polish or Turkish ones give the wrong letters."""
    cure = "Save it as UTF-8, or name its encoding, as in --encoding windows-1250."
    if not language:
        message = "It is not Unicode, and is read as Windows-1252, which suits only the languages of Western Europe."
        return [Fault("encoding-assumed", message, cure, file=str(path))]
    if language.partition("-")[0] not in _WESTERN:
        message = f"It is not Unicode, and Windows-1252 is not made for its language, {language}."
        raise FileError(Fault("bad-encoding", message, cure, file=str(path)))
    return []


def add_cues(recording: Recording, text: Text, kind: str | None, language: str | None) -> None:
    content, is_webvtt = text.content, _is_webvtt(text)
    timings = list(_MEANT_AS_TIMING.finditer(content))
    header = content[: timings[0].start()].lstrip().partition("\n\n")[0] if timings and is_webvtt else ""
    stated = dict(re.findall(r"(?m)^(kind|language): *(\S+)", header.lower()))
    kind, language = stated.get("kind", kind), language_tag(stated.get("language")) or language
    context, cues = KINDS.get(kind or "", "transcript"), recording.chapters if kind == "chapters" else recording.cues
    for timing, stop in zip(timings, [*(each.start() for each in timings[1:]), len(content)], strict=False):
        if not (found := _TIMING.fullmatch(timing[0])):
            raise FileError(text.fault_at("bad-subtitles", "The times of a cue cannot be read.", _CURE, timing.start()))
        start, end = _time(*found.groups()[:4]), _time(*found.groups()[4:])
        if end < start:
            message, cure = "A cue ends before it starts.", "Correct its times."
            raise FileError(text.fault_at("bad-subtitles", message, cure, timing.start()))
        payload = content[timing.end() : stop]
        if is_webvtt:
            payload, *others = _BLANK_LINE.split(payload.replace("\n \n", "\n").removeprefix(" \n"), maxsplit=1)
        else:  # SRT has no other blocks, so words after an empty line are still the cue's. The next number is not.
            payload, others = payload if stop == len(content) else re.sub(r"(?m)^ *\d+\s*\Z", "", payload), [payload]
        if others and (lost := re.search(r"(?m)^ *\d+:\d\d\S{0,20}[^\w\n]++\d+:\d\d[:.,]\d", others[0])):
            offset = stop - len(others[0]) + lost.start() if is_webvtt else timing.end() + lost.start()
            raise FileError(text.fault_at("bad-subtitles", "The times of a cue have no arrow.", _CURE, offset))
        if notes := _notes(payload, context, language):
            cues.append(Cue(start, end, notes))


def _is_webvtt(text: Text) -> bool:
    return bool(re.match(r"(?i)\s*WEBVTT", text.content))


def _time(hours: str | None, minutes: str, whole: str, fraction: str | None) -> int:
    return ((int(hours or 0) * 60 + int(minutes)) * 60 + int(whole)) * SECOND + int((fraction or "").ljust(6, "0"))


def _notes(payload: str, context: str, language: str | None) -> list[Note]:
    payload = _ENDLESS_REFERENCE.sub("\ufffd", payload)
    bare = _MARKUP.sub("", re.sub(r"(?i)<br ?/?>|\\[Nh]", " ", payload))
    said = [(context, bare, language), *(("person", name, None) for name in _VOICE.findall(payload))]
    return [Note(kind, words, tag) for kind, text, tag in said if (words := " ".join(html.unescape(text).split()))]
