"""The SPARQL endpoint and the workbench. `backend.py` tells how its processes work together."""

from __future__ import annotations

import os
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ontoprob.errors import Fault, OntoprobError
from ontoprob.server.settings import Settings

if TYPE_CHECKING:
    from ontoprob.knowledge_base import KnowledgeBase
    from ontoprob.server.running import Server


def serve(*sources: str | os.PathLike[str] | KnowledgeBase, **options: Any) -> Server:
    """Starts a server in the background, on some files or on one knowledge base, and returns when it answers.

    The options are the fields of `server.settings.Settings`. Raises what `load` and `infer` do.
    """
    match sources:
        case [kb] if not isinstance(kb, str | os.PathLike) and hasattr(kb, "dataset"):
            return start(Settings(dataset=pickle.dumps(kb.dataset, pickle.HIGHEST_PROTOCOL), **options))
    paths = [os.fspath(source) for source in sources if isinstance(source, str | os.PathLike)]
    if len(paths) < len(sources):
        raise TypeError("serve takes paths, or one knowledge base. Give anything else to load first.")
    return start(Settings(paths, **options))


def dump(store: str | os.PathLike[str], path: str | os.PathLike[str]) -> int:
    """Writes what `GET /store` would give, from a store that no server has open, and returns its number of quads.

    It infers nothing, so it works even if the model has a fault. Raises `FileError`.
    """
    from ontoprob.server.writing.dumps import dump_store

    return dump_store(Path(store), Path(path))


def start(settings: Settings, tell_stage: Callable[[str], object] = lambda _: None) -> Server:
    if not hasattr(os, "fork"):
        raise OntoprobError(Fault("cannot-listen", "The server needs Linux or macOS.", "On Windows, run it in WSL."))
    from ontoprob.server.running import Server

    return Server(settings, tell_stage)
