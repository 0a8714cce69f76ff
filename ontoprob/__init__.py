"""A reasoner that gives OWL ontologies uncertainty. Start with `load`."""

from importlib import import_module
from typing import TYPE_CHECKING

from ontoprob.errors import EvidenceError, Fault, FileError, LimitError, ModelError, OntoprobError, QueryError
from ontoprob.version import __version__

if TYPE_CHECKING:
    from ontoprob.formats import import_
    from ontoprob.knowledge_base import KnowledgeBase, load
    from ontoprob.remote.endpoint import Endpoint
    from ontoprob.results.posteriors import Posteriors
    from ontoprob.scale.archive import Archive, archive
    from ontoprob.server import serve
    from ontoprob.starter import demo, new
    from ontoprob.toolkits.retrieval.sources import index, search
    from ontoprob.toolkits.visitors.grouping import groups
    from ontoprob.toolkits.visitors.museum import visitors

__all__ = [
    "Archive",
    "Endpoint",
    "EvidenceError",
    "Fault",
    "FileError",
    "KnowledgeBase",
    "LimitError",
    "ModelError",
    "OntoprobError",
    "Posteriors",
    "QueryError",
    "__version__",
    "archive",
    "demo",
    "groups",
    "import_",
    "index",
    "load",
    "new",
    "search",
    "serve",
    "visitors",
]

# These bring in NumPy and polars, which `ontoprob --help` should not wait for.
_LAZY = {
    "Archive": "scale.archive",
    "archive": "scale.archive",
    "Endpoint": "remote.endpoint",
    "KnowledgeBase": "knowledge_base",
    "import_": "formats",
    "load": "knowledge_base",
    "Posteriors": "results.posteriors",
    "demo": "starter",
    "new": "starter",
    "serve": "server",
    "groups": "toolkits.visitors.grouping",
    "visitors": "toolkits.visitors.museum",
    "index": "toolkits.retrieval.sources",
    "search": "toolkits.retrieval.sources",
}


def __getattr__(name: str) -> object:
    if name not in _LAZY:
        raise AttributeError(f"module 'ontoprob' has no attribute {name!r}")
    return getattr(import_module(f"ontoprob.{_LAZY[name]}"), name)


def __dir__() -> list[str]:
    return __all__
