"""Files that are not RDF count as input too, so that no result overwrites them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import polars as pl

from ontoprob.graph.dataset import Dataset, Document
from ontoprob.graph.graph import Graph
from ontoprob.graph.terms import Terms


def with_files(paths: Iterable[Path], dataset: Dataset | None = None) -> Dataset:
    """The dataset, or an empty one, with a document without triples for each path."""
    dataset = dataset or Dataset((), Graph(Terms(pl.Series(dtype=pl.String)), {}))
    documents = (Document(str(path), path.expanduser(), {}, Graph(dataset.graph.terms, {})) for path in paths)
    return replace(dataset, documents=(*dataset.documents, *documents))
