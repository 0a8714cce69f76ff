"""The one process that accepts or refuses writes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from ontoprob.errors import Fault, FileError
from ontoprob.graph.dataset import Dataset
from ontoprob.graph.reading import read
from ontoprob.knowledge_base import KnowledgeBase
from ontoprob.publication import Change, Publication
from ontoprob.server.writing import intake
from ontoprob.server.writing.contents import (
    Contents,
    Notes,
    digests,
    is_model_string,
    scopes_of,
    triples_of,
    usable_prefixes,
)
from ontoprob.server.writing.disk import Disk
from ontoprob.server.writing.draft import Draft
from ontoprob.server.writing.dumps import is_dump, read_dump
from ontoprob.server.writing.edits import Accepted, Edit, Upload
from ontoprob.server.writing.ledger import Difference, Ledger
from ontoprob.server.writing.quads import PLAIN, chunks, nquads


@dataclass(frozen=True)
class Prepared:
    difference: Difference
    publication: Publication
    notes: Notes
    accepted: Accepted


class Writer:
    def __init__(self, publication: Publication, contents: Contents | None, disk: Disk | None) -> None:
        """Without `contents`, all that the publication asserts is plain data."""
        self.publication, self._contents, self._disk = publication, contents, disk
        self._has_graphs = bool(contents and contents.graphs.keys() - {PLAIN})
        self._notes = contents.notes if contents else Notes(scopes_of(publication.kb.dataset))

    @staticmethod
    def open(
        sources: Sequence[str] | Dataset, store: Path | None = None, fetch: bool = False, **options: Any
    ) -> Writer:
        """The options are those of `Publication`. A store is filled only with input that has no faults."""
        dataset, contents = _input(sources, fetch)
        if not store:
            return Writer(Publication(KnowledgeBase(dataset), **options), contents, None)
        files = contents.notes.files if contents else digests(dataset)
        with ExitStack() as on_failure:
            disk = on_failure.enter_context(closing(Disk(Path(store))))
            stored = _continued(disk.read(), files, str(store))
            publication = Publication(KnowledgeBase(stored.dataset() if stored else dataset), **options)
            if not stored:
                stored = contents or Contents({PLAIN: triples_of(dataset.graph)}, Notes(scopes_of(dataset), files))
                disk.fill(stored)
            on_failure.pop_all()
        return Writer(publication, stored, disk)

    @cached_property
    def ledger(self) -> Ledger:
        """Made when it is first needed, which on a read-only server may be never."""
        graph = self.publication.kb.dataset.graph
        ledger = Ledger(self._contents.graphs if self._contents else {PLAIN: triples_of(graph)})
        self._contents = None
        return ledger

    @property
    def prefixes(self) -> dict[str, str]:
        return usable_prefixes(self.publication.kb.names)

    def close(self) -> None:
        if self._disk:
            self._disk.close()

    def contents(self) -> Contents:
        return Contents(self.ledger.graphs(), self._notes)

    def quads(self) -> Iterator[bytes]:
        """N-Quads of all that queries see."""
        yield from self.publication.quads()
        if self._has_graphs:
            yield from chunks(self.ledger.marked())

    def prepare(self, edit: Edit) -> Prepared:
        """Works out all that follows from an edit, and changes nothing. Raises `OntoprobError` to refuse it."""
        draft, prefixes, warnings = Draft(self.ledger), dict(edit.prefixes), list[Fault]()
        for step in edit.steps:
            if isinstance(step, Upload):
                step, parsed = intake.read_upload(step)
                prefixes |= parsed.prefixes
                warnings += parsed.warnings
            draft.take(step)
        imported, import_warnings = intake.complete(draft, self.publication.kb.dataset.graph)
        difference = Difference(draft)
        added, removed = [triple for triple in difference.added if triple not in imported], difference.removed
        importing = [triple for triple in difference.added if triple in imported]
        if any(map(is_model_string, added)):  # A string may use the server's prefixes, as the request around it may.
            prefixes = self.prefixes | prefixes
        elif not added or prefixes.keys() <= self.publication.kb.names.prefixes.keys():
            prefixes = {}
        publication, change, notes = self.publication, Change(b"", b""), self._notes
        if difference.added or removed:
            publication, change = publication.changed(added, removed, prefixes, importing)
            known = set(self.publication.warnings)
            warnings += [warning for warning in publication.warnings if warning not in known]
            warnings += intake.confidences_left(publication.kb, removed)
        if prefixes or importing or any(map(is_model_string, removed)):
            notes = replace(notes, scopes=scopes_of(publication.kb.dataset))
        unmarked, marked = difference.marked()
        accepted = Accepted(
            unpublished=change.removed + nquads(unmarked),
            published=change.added + nquads(marked),
            removed=removed,
            added=added,
            imported=importing,
            prefixes=prefixes,
            created=difference.created(),
            warnings=warnings + import_warnings,
        )
        return Prepared(difference, publication, notes, accepted)

    def commit(self, prepared: Prepared) -> Accepted:
        """If the disk fails, it raises `FileError`, and nothing has changed."""
        difference = prepared.difference
        if self._disk and difference.changed:
            notes = None if prepared.notes is self._notes else prepared.notes
            removed, added = map(nquads, difference.stored())
            self._disk.write(removed, added, notes)
        self.ledger.update(difference.changed)
        self._has_graphs = any(self.ledger.names())
        self.publication, self._notes = prepared.publication, prepared.notes
        return prepared.accepted


def _input(sources: Sequence[str] | Dataset, fetch: bool) -> tuple[Dataset, Contents | None]:
    """With the contents, if it is a dump."""
    if isinstance(sources, Dataset):
        return sources, None
    if not (dumps := [name for name in sources if is_dump(name)]):
        return read(*sources, fetch=fetch), None
    if len(sources) > 1:
        cure = "Serve it alone, and then send the other files to /store."
        raise FileError(Fault("bad-dump", "A dump is given together with other files.", cure, file=dumps[0]))
    contents = read_dump(dumps[0])
    return contents.dataset(), contents


def _continued(stored: Contents | None, files: Mapping[str, str], name: str) -> Contents | None:
    """What the store holds, unless it is to be filled. Reading its files again would undo or repeat writes."""
    if not stored:
        return None
    if not (others := [file for digest, file in files.items() if digest not in stored.notes.files]):
        return stored
    if not stored.graphs:
        return None
    has_changed = others[0] in stored.notes.files.values()
    message = f"It has changed since it filled the store {name}" if has_changed else f"It did not fill the store {name}"
    message += ", and reading it now could undo or repeat writes."
    cure = "Leave it out to serve the store as it is, and send what is new to /store. Or give --store a new folder."
    raise FileError(Fault("store-has-data", message, cure, file=others[0]))
