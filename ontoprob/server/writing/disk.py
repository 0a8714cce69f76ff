"""`--store DIR`: the users' graphs in Oxigraph on disk.

From Python, Oxigraph has no transaction that both removes and adds given quads. So a write is first saved whole in a
file, and is safe from then on. Opening the store carries out the last write again, which does no harm if it was done.

RocksDB passes over a damaged log in silence. So each write leaves its number in the store, as the name of an empty
graph, and a store that is more than one write behind that file is refused.
"""

from __future__ import annotations

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pyoxigraph as ox

from ontoprob.errors import Fault, FileError
from ontoprob.server.writing.contents import FORMAT, Contents, Notes, by_graph, other_format
from ontoprob.server.writing.edits import NOTES
from ontoprob.server.writing.journal import Entry
from ontoprob.server.writing.quads import chunks, parsed

_MARKER, _DATA, _LAST = "ontoprob-store", "oxigraph", "last-write.json"
_PATIENCE_SECONDS = 2
"""A server that was killed a moment ago may not have let go yet."""
_NOTES = ox.NamedNode(NOTES[1:-1])
_WRITE = "write"
"""With a number, the label of a blank node. No graph of the users is named by one."""
# Oxigraph leaves a literal as it is only if it does not know the datatype.
_TYPED, _AS_WRITTEN = '"^^<', '"^^<urn:ontoprob:as-written:'


class Disk:
    """Every method raises `FileError` if the disk fails."""

    def __init__(self, folder: Path) -> None:
        self._name, self._folder = str(folder), folder.expanduser()
        self._last = self._folder / _LAST
        self._unsettled: Entry | None = None
        with self._reporting(), ExitStack() as on_failure:
            self._claim()
            on_failure.callback(self.close)
            self._open()
            on_failure.pop_all()

    def close(self) -> None:
        with suppress(AttributeError):
            del self._store
        self._marker.close()

    def read(self) -> Contents | None:
        """`None` if it was never filled to the end."""
        with self._reporting():
            if not (notes := self._notes()):
                return None
            graphs = by_graph(self._store)
            found = Notes.of_json(_text(notes[0]))
        del graphs[NOTES]
        for triples in graphs.values():
            triples[:] = [(s, p, o.replace(_AS_WRITTEN, _TYPED) if _TYPED in o else o) for s, p, o in triples]
        return Contents(graphs, found)

    def fill(self, contents: Contents) -> None:
        """The notes come last, and tell that it is whole."""
        with self._reporting():
            self._last.unlink(missing_ok=True)
            self._store.clear()
            self._written = 0
            quads = ((triple, graph) for graph, triples in contents.graphs.items() for triple in triples)
            self._store.bulk_extend(quad for chunk in chunks(quads) for quad in _stored(chunk.decode()))
            self._set_notes(contents.notes.to_json())
            self._store.flush()

    def write(self, removed: bytes, added: bytes, notes: Notes | None) -> None:
        """Once it returns, the write survives a crash. The quads are N-Quads."""
        with self._reporting():
            self._settle()
            # The write before must be safe in RocksDB's log. `Store.flush` would write new tables too, which is slow.
            for log in (self._folder / _DATA).glob("*.log"):
                with suppress(FileNotFoundError):
                    _sync(log)
            entry = Entry(self._written + 1, removed.decode(), added.decode(), notes.to_json() if notes else None)
            draft = self._last.with_suffix(".new")
            draft.write_bytes(entry.to_bytes())
            _sync(draft)
            draft.replace(self._last)
            try:
                _sync(self._folder)
            except OSError:
                self._last.unlink()
                raise
        self._unsettled = entry
        with suppress(OSError):  # This write is safe. The next will meet the fault again, and be refused.
            self._settle()

    def _open(self) -> None:
        data, has_writes = self._folder / _DATA, self._last.exists()
        if (has_writes or any(data.glob("*.sst"))) and not (data / "CURRENT").exists():
            raise ValueError(f"{_DATA}/CURRENT is missing")  # RocksDB would begin anew, and delete its tables.
        self._store = ox.Store(data)
        labels = (graph.value for graph in self._store.named_graphs() if isinstance(graph, ox.BlankNode))
        self._written = max((int(label.removeprefix(_WRITE)) for label in labels), default=0)
        if not has_writes:
            return
        if not (entry := Entry.of_bytes(self._last.read_bytes())):
            raise self._damaged(f"Its file {_LAST} is damaged, so the last write may be lost or half done.")
        if (lost := entry.number - 1 - self._written) > 0:
            raise self._damaged(f"Its log is damaged, and has lost {lost:,} of {entry.number:,} writes.")
        self._unsettled = entry
        self._settle()

    def _damaged(self, message: str) -> FileError:
        cure = f"Restore a dump. Or, to go on with what is left, delete {_LAST} from the folder."
        return FileError(Fault("store-failed", message, cure, file=self._name))

    def _settle(self) -> None:
        if not (entry := self._unsettled):
            return
        for quad in _stored(entry.removed):
            self._store.remove(quad)
        self._store.extend(_stored(entry.added))
        if entry.notes:
            self._set_notes(entry.notes)
        if entry.number > self._written:
            self._store.add_graph(ox.BlankNode(f"{_WRITE}{entry.number}"))
            self._store.remove_graph(ox.BlankNode(f"{_WRITE}{self._written}"))
            self._written = entry.number
        self._unsettled = None

    def _notes(self) -> list[ox.Quad]:
        return list(self._store.quads_for_pattern(None, None, None, _NOTES))

    def _set_notes(self, text: str) -> None:
        """The new ones come first: a store with none counts as never filled."""
        self._store.add(new := ox.Quad(_NOTES, _NOTES, ox.Literal(text), _NOTES))
        for quad in self._notes():
            if quad != new:
                self._store.remove(quad)

    def _claim(self) -> None:
        folder = self._folder
        if folder.is_file() or (not is_store(folder) and _has_files(folder)):
            message = "It is not an empty folder, and no store of ontoprob."
            raise FileError(Fault("not-a-store", message, "Give --store a new or empty folder.", file=self._name))
        folder.mkdir(parents=True, exist_ok=True)
        self._marker = (folder / _MARKER).open("a+", encoding="utf-8", errors="replace")
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not _locks(self._marker.fileno()):
            if time.monotonic() > deadline:
                self._marker.close()
                cure = "Stop the other server, or give --store another folder. A running server has its dump at /store."
                raise FileError(Fault("store-in-use", "Another process has this store open.", cure, file=self._name))
            time.sleep(0.05)
        self._marker.seek(0)
        if not (version := self._marker.read().strip().removeprefix("format ")):
            self._marker.write(f"format {FORMAT}\n")
            self._marker.flush()
            os.fsync(self._marker.fileno())
        elif version != str(FORMAT):
            self._marker.close()
            raise other_format(self._name, version)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except (OSError, RuntimeError, ValueError, SyntaxError) as error:  # All but the first come of damage.
            message = f"The store cannot be used: {getattr(error, 'strerror', None) or error}."
            cure = "Check the free space and the permissions. If it is damaged, restore a dump."
            raise FileError(Fault("store-failed", message, cure, file=self._name)) from None


def is_store(folder: Path) -> bool:
    return (folder.expanduser() / _MARKER).exists()


def _stored(lines: str) -> Iterator[ox.Quad]:
    return parsed(lines.replace(_TYPED, _AS_WRITTEN).encode())


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _text(quad: ox.Quad) -> str:
    assert isinstance(quad.object, ox.Literal)
    return quad.object.value


def _has_files(folder: Path) -> bool:
    """A new volume or a folder that was only looked at counts as empty."""
    return any(path.name not in ("lost+found", ".DS_Store", ".gitkeep") for path in folder.glob("*"))


def _locks(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
