"""Reading JSON-LD, with contexts from local files unless the user allows the network."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pyoxigraph import RdfFormat

from ontoprob.errors import Fault, FileError, LimitError
from ontoprob.graph.catalog import CATALOG, Catalogs, catalog_entry, file_name, local_path
from ontoprob.graph.parsed import Parsed
from ontoprob.graph.quads import message_of, parse_quads
from ontoprob.graph.spelling import SCHEME, resolved
from ontoprob.graph.syntaxes import ADDRESS, MAX_DEPTH, OR_FETCH, Text, is_file, read_text, too_deep, unsupported

if TYPE_CHECKING:
    from ontoprob.graph.web import Web

MAX_CONTEXTS = 256 << 20
"""Characters in the contexts that one file names, each counted as often as it is named."""


def parse_jsonld(text: Text, web: Web | None) -> Parsed:
    document = _Contexts(web).inlined(_grouped(_json(text)), text, 0)
    try:
        parsed = parse_quads(json.dumps(document), RdfFormat.JSON_LD, text.base)
    except SyntaxError as error:
        raise FileError(Fault("syntax", message_of(error), "Correct the JSON-LD.", file=text.name)) from None
    # JSON-LD ignores a key that its context does not define. The lenient parser makes it a relative IRI.
    is_defined = parsed.spellings.str.contains(f"^<{SCHEME}").to_numpy()[parsed.triples[1]]
    if is_defined.all():
        return parsed
    if not is_defined.any():
        raise unsupported(text, "plain JSON", 'Add an "@context" that gives each key an IRI.')
    keys = [key[1:-1] for key in parsed.spellings.gather(parsed.triples[1, ~is_defined]).unique().sort()]
    message = f"Keys that the context does not define say nothing: {', '.join(keys[:10])}."
    warning = Fault("undefined-key", message, 'Give each an IRI in the "@context".', file=text.name)
    return replace(parsed.only(is_defined), warnings=(warning,))


def _json(text: Text) -> Any:
    def refuse(word: str) -> None:
        place = re.search(rf"[:,\[]\s*+({word})\s*+[,\]}}]", text.content)
        message, cure = f"It is not valid JSON, which has no {word}.", "Write null, or leave the key out."
        raise FileError(text.fault_at("syntax", message, cure, place.start(1) if place else -1))

    try:
        return json.loads(text.content, parse_constant=refuse)
    except json.JSONDecodeError as error:
        message = f"It is not valid JSON: {error.msg.removesuffix(' at')}."
        raise FileError(text.fault_at("syntax", message, "Correct the JSON there.", error.pos)) from None
    except ValueError:
        raise FileError(Fault("syntax", "A number has too many digits.", "Quote it.", file=text.name)) from None
    except RecursionError:
        raise too_deep(text) from None


def _grouped(document: Any) -> Any:
    """A dump repeats the address of its context in each record. Said once for them all, it is processed once."""

    def address(record: Any) -> str | None:
        is_node = isinstance(record, dict) and not record.keys() & {"@value", "@list", "@set"}
        return record["@context"] if is_node and isinstance(record.get("@context"), str) else None

    if not isinstance(document, list):
        return document
    records = []
    for context, run in groupby(document, address):
        members = list(run)
        if context and len(members) > 1:
            bare = [{key: value for key, value in each.items() if key != "@context"} for each in members]
            members = [{"@context": context, "@graph": bare}]
        records += members
    return records


class _Contexts:
    """Puts each context in place of the references to it, and reads it once."""

    def __init__(self, web: Web | None) -> None:
        self._web, self._catalogs = web, Catalogs()
        self._read: dict[tuple[str, str], tuple[list[Any], int]] = {}
        self._size = 0

    def inlined(self, value: Any, text: Text, depth: int) -> Any:
        if depth > MAX_DEPTH:
            raise too_deep(text)
        if isinstance(value, list):
            return [self.inlined(item, text, depth + 1) for item in value]
        if not isinstance(value, dict):
            return value
        if "@value" in value:  # What a JSON literal holds is no context, but it may not nest without end either.
            _check_depth(value, text, depth)
            return value
        whole = {key: self.inlined(item, text, depth + 1) for key, item in value.items()}
        if isinstance(whole.get("@import"), str):
            imported = [each for each in self._named(whole.pop("@import"), text, depth) if isinstance(each, dict)]
            whole = {key: item for context in imported for key, item in context.items()} | whole
        if contexts := whole.get("@context"):
            whole["@context"] = []
            for context in _listed(contexts):
                _check_definitions(context, text)
                whole["@context"] += self._named(context, text, depth) if isinstance(context, str) else [context]
        return whole

    def _named(self, reference: str, text: Text, depth: int) -> list[Any]:
        key, before = (reference, text.name), self._size
        if key not in self._read:
            source = self._text(reference, text)
            document = self.inlined(_json(source), source, depth + 1)
            if not isinstance(document, dict) or "@context" not in document:
                raise FileError(Fault("syntax", 'It has no "@context".', "Name a JSON-LD context.", file=source.name))
            self._read[key] = _listed(document["@context"]), len(source.content) + self._size - before
        contexts, size = self._read[key]
        self._size = before + size
        if self._size > MAX_CONTEXTS:
            message = f"Its contexts come to more than {MAX_CONTEXTS >> 20} MB, counting each as often as it is named."
            raise LimitError(Fault("file-too-large", message, "Name each context once, at the top.", file=text.name))
        return contexts

    def _text(self, reference: str, text: Text) -> Text:
        iri = resolved(reference, text.base)
        if text.path and (path := _context_file(iri, text.path, self._catalogs)):
            return read_text(path, str(path))
        if self._web and ADDRESS.match(iri):
            return self._web.text(iri, is_context=True)
        message = f"Its context is at {reference}, which is in no local file, and was not fetched from the network."
        cure = f"Save the context beside this file as {file_name(iri) or 'context.json'}"
        cure += f", or add {catalog_entry(iri)} to {CATALOG}." + ("" if self._web else f" {OR_FETCH}")
        raise FileError(text.fault_at("remote-context", message, cure, text.content.find(reference)))


def _check_depth(value: Any, text: Text, depth: int) -> None:
    if depth > MAX_DEPTH:
        raise too_deep(text)
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        _check_depth(item, text, depth + 1)


def _check_definitions(context: Any, text: Text) -> None:
    """Oxigraph recurses where a term is defined by another, until its stack overflows."""
    if not isinstance(context, dict) or len(context) <= MAX_DEPTH:
        return
    sorter, left = TopologicalSorter[str](), len(context)
    for term, definition in context.items():
        values = definition.values() if isinstance(definition, dict) else [definition]
        names = [name for name in (term, *values) if isinstance(name, str)]
        needed = {*names, *(name.partition(":")[0] for name in names)} - {term}
        sorter.add(term, *filter(context.__contains__, needed))
    with suppress(CycleError):
        sorter.prepare()
    for _ in range(MAX_DEPTH):
        sorter.done(*(ready := sorter.get_ready()))
        left -= len(ready)
    if left > MAX_DEPTH:  # Fewer are harmless, and may be a cycle, which Oxigraph names.
        raise too_deep(text, what="definitions of terms")


def _context_file(iri: str, user: Path, catalogs: Catalogs) -> Path | None:
    folder = user.parent
    for path in (catalogs.path(folder, iri), local_path(iri), folder / file_name(iri)):
        if path and is_file(path) and path.resolve() != user.resolve():
            return path
    # People save linked-art.json as context-linked-art-v1.json: the words of the address, and "context", in any order.
    needed = _words(file_name(iri))
    allowed = _words(iri) | {"context"}
    files = [path for path in folder.glob("*.json*") if needed and needed <= _words(path.name) <= allowed]
    found = [path for path in files if path.is_file() and _is_only_context(path)]
    return found[0] if len(found) == 1 else None


def _words(name: str) -> set[str]:
    return set(re.findall("[a-z0-9]+", name.lower())) - {"json", "jsonld"}


def _is_only_context(path: Path) -> bool:
    document = _json(read_text(path, str(path)))
    return isinstance(document, dict) and list(document) == ["@context"]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
