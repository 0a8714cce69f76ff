"""The last write of a store, as it is saved before Oxigraph gets it."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from zlib import crc32

_SEAL = re.compile(r"# write (\d{1,18}), checksum (\d{1,10})\n")


@dataclass(frozen=True)
class Entry:
    number: int
    """From 1. It is 0 in the files of version 0.1.0, which have no checksum either."""
    removed: str
    added: str
    """N-Quads."""
    notes: str | None

    def to_bytes(self) -> bytes:
        """The number and the checksum are a comment of N-Quads, so that every version reads the file."""
        seal = f"# write {self.number}, checksum {self._checksum()}\n"
        return json.dumps([seal + self.removed, self.added, self.notes]).encode()

    @staticmethod
    def of_bytes(content: bytes) -> Entry | None:
        """`None` if it is damaged."""
        try:
            match json.loads(content):
                case [str(removed), str(added), str() | None as notes] if seal := _SEAL.match(removed):
                    entry = Entry(int(seal[1]), removed[seal.end() :], added, notes)
                    return entry if entry._checksum() == int(seal[2]) else None
                case [str(removed), str(added), str() | None as notes] if removed[:1] in ("", "<", "_"):
                    return Entry(0, removed, added, notes)
        except (ValueError, RecursionError):
            pass
        return None

    def _checksum(self) -> int:
        return crc32(f"{self.number}\n{self.removed}\n{self.added}\n{self.notes}".encode())
