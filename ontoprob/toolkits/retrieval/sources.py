"""From files, graphs and knowledge bases to an index, which is kept for the next time where that pays."""

from __future__ import annotations

import hashlib
import json
import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import platformdirs

from ontoprob.bundled import ONTOLOGIES
from ontoprob.errors import Fault, FileError, QueryError
from ontoprob.formats.media import MediaOptions, is_media, media_files, read_media
from ontoprob.formats.media.units import language_tag
from ontoprob.graph.parsed import Parsed
from ontoprob.graph.reading import Readable, read
from ontoprob.graph.syntaxes import ADDRESS
from ontoprob.toolkits.retrieval import freshness, storage
from ontoprob.toolkits.retrieval.building import build
from ontoprob.toolkits.retrieval.extraction import extract
from ontoprob.toolkits.retrieval.hits import Hits
from ontoprob.toolkits.retrieval.index import Index
from ontoprob.toolkits.retrieval.weights import WEIGHTINGS
from ontoprob.words import language_of

if TYPE_CHECKING:
    from ontoprob.knowledge_base import KnowledgeBase

_WORTH_KEEPING = 1 << 18
"""Bytes of input."""
_MOST_KEPT = 8
_OTHER_SUBTITLES = (".ass", ".ssa", ".sbv", ".sub", ".smi", ".stl", ".scc", ".ttml", ".dfxp", ".lrc")
_of_knowledge: WeakKeyDictionary[KnowledgeBase, dict[tuple[str, str], Index]] = WeakKeyDictionary()


def search(
    *sources: Readable | KnowledgeBase,
    query: str,
    top: int = 10,
    unit: str | Sequence[str] = (),
    utilities: str | Sequence[float] = "context",
    overlap: bool = False,
    **options: Any,
) -> Hits:
    """The videos, scenes and shots that best answer a query. See `index` and `Index.search` for the options."""
    return index(*sources, **options).search(query, top=top, unit=unit, utilities=utilities, overlap=overlap)


def index(
    *sources: Readable | KnowledgeBase,
    weights: str = "bm25",
    language: str | None = None,
    encoding: str | None = None,
    cache: bool | str | os.PathLike[str] = True,
    fetch: bool = False,
    progress: Callable[[str], object] = lambda _: None,
) -> Index:
    """Reads videos, subtitles, MPEG-7, ELAN and RDF, or takes one knowledge base, and makes them ready to search.

    `weights` is "bm25" or "tfidf", `language` that of untagged text, and `encoding` that of subtitles. The index of
    large files is kept in the user's cache folder, or in the file `cache`, and is used until one of them changes.

    Raises what `load`, `import_` and `infer` do.
    """
    if weights not in WEIGHTINGS:
        raise QueryError(Fault("bad-option", f"There are no weights {weights}.", f"Choose {' or '.join(WEIGHTINGS)}."))
    if language and not language_tag(language):
        raise QueryError(Fault("bad-option", f"{language} is no language tag.", "Give one such as en, el or pt-BR."))
    language = language_tag(language)
    options = MediaOptions(language=language, encoding=encoding)
    paths = [Path(each).expanduser().absolute() for each in sources if isinstance(each, str | os.PathLike)]
    is_local = not fetch and len(paths) == len(sources) and all(path.is_file() for path in paths)
    recipe = [list(map(str, paths)), weights, language, encoding, freshness.makers()]
    if is_local and (place := _place(cache, paths, recipe)):
        return _kept(place, paths, recipe, cache is not True, lambda: _made(sources, weights, options, False, progress))
    made = _made(sources, weights, options, fetch, progress)[0]
    if not isinstance(cache, bool):
        message = "Only an index of local files is kept, since nothing else can be checked for changes."
        raise QueryError(Fault("bad-option", message, "Save the sources as files, or name no index."))
    return made


def of_knowledge(kb: KnowledgeBase, weights: str = "bm25", language: str | None = None) -> Index:
    """A knowledge base never changes, so its index lasts as long as it does."""
    known, key = _of_knowledge.setdefault(kb, {}), (weights, language_of(language))
    if key not in known:
        collection, warnings = extract(kb, key[1])
        inputs = [document.path for document in kb.dataset.documents if document.path]
        known[key] = Index(build(collection, weights), inputs, [*dict.fromkeys([*kb.dataset.warnings, *warnings])])
    return known[key]


def _made(
    sources: Sequence[Any], weights: str, options: MediaOptions, fetch: bool, progress: Callable[[str], object]
) -> tuple[Index, bool]:
    """Also whether some import was looked for among the user's files."""
    from ontoprob.knowledge_base import KnowledgeBase

    if len(sources) == 1 and isinstance(sources[0], KnowledgeBase):
        return of_knowledge(sources[0], weights, options.language), False
    named = [each for each in sources if isinstance(each, str | os.PathLike) and not ADDRESS.match(os.fspath(each))]
    if unread := [each for each in named if Path(each).suffix.lower() in _OTHER_SUBTITLES]:
        message, cure = (
            "Of subtitles, only WebVTT and SRT are read.",
            "Convert it, as with ffmpeg -i film.ass film.srt.",
        )
        raise FileError(*(Fault("unsupported-syntax", message, cure, file=os.fspath(each)) for each in unread))
    foreign = [each for each in named if is_media(Path(each))]
    given = [each for each in sources if not any(each is other for other in foreign)]
    reading = read_media([Path(each) for each in foreign], options=options) if foreign else None
    given += [replace(Parsed.of(reading.triples), prefixes=reading.prefixes)] if reading else []
    kb = KnowledgeBase(read(*given, fetch=fetch), fetch=fetch)
    progress("Indexing")
    made = of_knowledge(kb, weights, options.language)
    if reading:
        files = [path.expanduser().absolute() for path in reading.files]
        made = Index(made.network, [*made.inputs, *files], [*reading.warnings, *made.warnings])
    has_imports = any(each.imported and each.path and each.path.parent != ONTOLOGIES for each in kb.dataset.documents)
    return made, has_imports or any(fault.code == "import-not-read" for fault in made.warnings)


def _place(cache: bool | str | os.PathLike[str], paths: list[Path], recipe: list[Any]) -> Path | None:
    if not isinstance(cache, bool):
        return Path(cache).expanduser()
    if not cache or sum(path.stat().st_size for path in paths) < _WORTH_KEEPING:
        return None
    name = hashlib.sha256(json.dumps(recipe).encode()).hexdigest()[:32]
    folder = os.environ.get("ONTOPROB_CACHE") or platformdirs.user_cache_path("ontoprob")
    return Path(folder).expanduser() / "indexes" / f"{name}.index"


def _kept(
    place: Path, paths: list[Path], recipe: list[Any], is_named: bool, make: Callable[[], tuple[Index, bool]]
) -> Index:
    def watched(inputs: Sequence[Path], has_imports: bool) -> list[Path]:
        beside = [path.absolute() for path in media_files([path for path in paths if is_media(path)])]
        return freshness.watched([*paths, *inputs, *beside], has_imports=has_imports)

    stamps: freshness.Stamps = {}
    if stored := storage.load(place):
        network, origin = stored
        inputs = [Path(name) for name in origin["inputs"]]
        stamps = freshness.stamp(watched(inputs, origin["has_imports"]), origin["stamps"])
        if origin["recipe"] == recipe and freshness.are_alike(origin["stamps"], stamps):
            with suppress(OSError):
                os.utime(place)
            return Index(network, inputs, [Fault(**fault) for fault in origin["warnings"]])
    began, before = time.time_ns(), freshness.stamp(watched([], False), stamps)
    made, has_imports = make()
    stamps = freshness.stamp(watched(made.inputs, has_imports), before)
    # What changed while it was being read may or may not be in the index.
    if freshness.changed_since(stamps, began) or not freshness.are_alike(before, {n: stamps.get(n) for n in before}):
        return made
    origin = {"recipe": recipe, "stamps": stamps, "has_imports": has_imports, "inputs": [*map(str, made.inputs)]}
    origin["warnings"] = [asdict(fault) for fault in made.warnings]
    if is_named:
        storage.save(place, made.network, origin)
        return made
    try:
        place.parent.mkdir(0o700, parents=True, exist_ok=True)  # it holds the user's texts
        storage.save(place, made.network, origin)
        for old in sorted(place.parent.glob("*.index"), key=lambda path: path.stat().st_mtime)[:-_MOST_KEPT]:
            old.unlink()
    except (OSError, FileError):
        message, cure = "The index could not be kept, so it will be made again.", "Name a file for it with --index."
        outcome = Fault("index-not-kept", message, cure, file=str(place.parent))
    else:
        message = "The index is kept here for later searches. It holds a copy of the input's texts."
        cure = "If you want none, delete it and give --no-index, or cache=False in Python."
        outcome = Fault("index-kept", message, cure, file=str(place))
    return replace(made, warnings=[*made.warnings, outcome])
