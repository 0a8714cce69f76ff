"""A dump is TriG that any tool reads. Its first two lines and its last are comments that make it whole."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import pyoxigraph as ox

from ontoprob.errors import Fault, FileError
from ontoprob.graph.names import Names
from ontoprob.graph.quads import message_of
from ontoprob.graph.syntaxes import read_bytes, read_text
from ontoprob.graph.writing import write_whole
from ontoprob.server.writing.contents import FORMAT, Contents, Notes, by_graph, digest, other_format, usable_prefixes
from ontoprob.server.writing.disk import Disk, is_store
from ontoprob.server.writing.draft import writable
from ontoprob.server.writing.edits import ASSERTED

DUMP_START = "# ontoprob dump, format "
_END = "# end of dump"


def dump_lines(contents: Contents, prefixes: dict[str, str]) -> Iterator[str]:
    yield f"{DUMP_START}{FORMAT}\n# {Notes(contents.notes.scopes).to_json()}\n"
    yield from (f"@prefix {prefix}: <{namespace}> .\n" for prefix, namespace in prefixes.items())
    for graph, triples in contents.graphs.items():
        yield f"\n{graph} {{\n" if graph else "\n"
        yield from (f"{s} {p} {o} .\n" for s, p, o in triples)
        yield "}\n" if graph else ""
    yield f"{_END}\n"


def dump_store(folder: Path, path: Path) -> int:
    """Returns the number of quads. Raises `FileError`."""
    if path.expanduser().resolve().is_relative_to(folder.expanduser().resolve()):
        raise FileError(Fault("file-unwritable", "It is inside the store.", "Choose another folder.", file=str(path)))
    contents = None
    if is_store(folder):
        with closing(Disk(folder)) as disk:
            contents = disk.read()
    if not contents:
        cure = "Give --store the folder that a server has filled."
        raise FileError(Fault("not-a-store", "It holds no store of ontoprob.", cure, file=str(folder)))
    with write_whole(path) as out:
        out.writelines(map(str.encode, dump_lines(contents, usable_prefixes(Names(contents.dataset())))))
    return sum(len(list(triples)) for triples in contents.graphs.values())


def is_dump(name: str) -> bool:
    path = Path(name).expanduser()
    return path.is_file() and DUMP_START.encode() in read_bytes(path, name, len(DUMP_START) + 3)


def read_dump(name: str) -> Contents:
    """Raises `FileError`."""
    path = Path(name).expanduser()
    content = read_text(path, name).content
    head = re.match(rf"{DUMP_START}(.*)\n# (.*)\n", content)
    if head and head[1] != str(FORMAT):
        raise other_format(name, head[1])
    if not (head and content[-100:].rstrip().endswith(f"\n{_END}")):
        raise _damaged(name, "It is cut short.")
    try:
        notes = Notes(Notes.of_json(head[2]).scopes, {digest(path): name})
    except (ValueError, KeyError, TypeError):
        raise _damaged(name, "Its second line is damaged.", 2) from None
    try:
        graphs = by_graph(ox.parse(content, ox.RdfFormat.TRIG, lenient=True))
        for graph in graphs:
            if writable(graph) == ASSERTED or graph[:1] == "_":
                raise _damaged(name, f"No dump has a graph named {graph}.")
    except SyntaxError as error:
        raise _damaged(name, message_of(error), error.lineno) from None
    return Contents(graphs, notes)


def _damaged(name: str, message: str, line: int | None = None) -> FileError:
    return FileError(Fault("bad-dump", message, "Download the dump again, from /store.", file=name, line=line))
