"""From a foreign file to its bytes or its text, within a limit."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterator
from functools import partial
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from ontoprob.errors import Fault, FileError, LimitError
from ontoprob.graph.syntaxes import decoded, read_bytes

ZIP = b"PK\3\4"
"""How an archive starts."""
ZIP_ERRORS = BadZipFile, KeyError, ValueError, RuntimeError, EOFError, OSError, OverflowError, zlib.error
"""The ways in which `zipfile` meets one that is damaged or encrypted."""

_MAX_TEXT = 1 << 30
_BLOCK = 1 << 22
_ENCODINGS = ["utf-8", "windows-1252"]
"""For a file without a byte-order mark."""
_GARBLED = "[À-ÿ]{4}|[ÂÃ][\xa1-\xbf]"
"""What Greek, Cyrillic or damaged UTF-8 looks like in Windows-1252."""


def extension(path: Path) -> str:
    """In lower case, and before any .gz."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def bare_name(path: Path) -> str:
    """Without its extension and any .gz. Bytes that are no text become question marks."""
    return Path(re.sub(r"(?i)\.gz$", "", path.name)).stem.encode(errors="replace").decode()


def read_head(path: Path, size: int) -> bytes:
    """For telling the format. Without its zero bytes, UTF-16 looks like ASCII."""
    return read_bytes(path.expanduser(), str(path), size).replace(b"\0", b"")


def read_whole(path: Path, limit: int) -> bytes:
    data = read_bytes(path.expanduser(), str(path), limit + 1)
    _check_size(path, len(data), limit)
    return data


def _check_size(path: Path, size: int, limit: int) -> None:
    if size > limit:
        message = f"It holds more than {f'{limit >> 30} GB' if limit >> 30 else f'{limit >> 20} MB'}, unpacked."
        raise LimitError(Fault("file-too-large", message, "Split it.", file=str(path)))


def unzipped(path: Path, data: bytes, limit: int, name: str | None = None) -> Iterator[Iterator[bytes]]:
    """The blocks of each member of an archive, or of the one named. Raises any of `ZIP_ERRORS`."""
    with ZipFile(BytesIO(data)) as archive:
        members = archive.infolist() if name is None else [archive.getinfo(name)]
        _check_size(path, sum(each.file_size for each in members), limit)
        for member in members:
            if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # The others are unpacked without a bound.
                raise BadZipFile(member.filename)
            with archive.open(member) as file:
                yield iter(partial(file.read, _BLOCK), b"")


def decode(path: Path, data: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, each line ended by a line feed, and the encoding that it had."""
    from bs4.dammit import UnicodeDammit

    allowed = [encoding.lower()] if encoding else _ENCODINGS
    guess = UnicodeDammit(data or b"\n", user_encodings=allowed)
    text, used = guess.unicode_markup or "", guess.original_encoding or "utf-8"
    is_garbled = "\0" in text[:4] or (not encoding and used == "windows-1252" and re.search(_GARBLED, text))
    if is_garbled or guess.contains_replacement_characters or not used.startswith(("utf", *allowed)):
        message = f"It is not {encoding or 'UTF-8, UTF-16 or Windows-1252'} text."
        cure = "Save it as UTF-8, or name its encoding, as in --encoding windows-1253."
        raise FileError(Fault("bad-encoding", message, cure, file=str(path)))
    text = text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff")
    return text if text.endswith("\n") else text + "\n", used


def read_foreign(path: Path) -> str:
    """The text of a file from a tool that may save in the code page of Windows."""
    name, data = str(path), read_whole(path, _MAX_TEXT)
    try:
        return decoded(data, name)
    except FileError:
        return decoded(data.decode("cp1252", "replace").encode(), name)
