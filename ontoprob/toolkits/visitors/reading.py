"""From any mix of tables and graphs to a log and its collection."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from ontoprob.arrays import Ints, ints
from ontoprob.errors import Fault, QueryError, did_you_mean
from ontoprob.formats.tables import grids
from ontoprob.formats.tables.options import TableOptions
from ontoprob.graph.changing import Spelled
from ontoprob.graph.dataset import Dataset
from ontoprob.graph.inputs import with_files
from ontoprob.graph.parsed import Parsed, factorize
from ontoprob.graph.reading import read
from ontoprob.graph.syntaxes import ADDRESS
from ontoprob.knowledge_base import KnowledgeBase
from ontoprob.toolkits.visitors.collection import Collection, unvisited
from ontoprob.toolkits.visitors.log import Log, arrange, stacked
from ontoprob.toolkits.visitors.naming import Directory, folded
from ontoprob.toolkits.visitors.statements import described, visits_in
from ontoprob.toolkits.visitors.tables import Tables
from ontoprob.toolkits.visitors.tallies import Tally, tallies_in
from ontoprob.toolkits.visitors.vocabulary import DESCRIPTIONS, ROLES, minted

_TABLES = (*grids.EXTENSIONS, ".dat", ".basket", ".baskets")


@dataclass(frozen=True)
class Reading:
    log: Log
    collection: Collection
    kb: KnowledgeBase
    inputs: Dataset
    warnings: tuple[Fault, ...]
    tallies: list[tuple[Tally, Ints]]
    """The counts of other logs, each with the places of its items in the collection."""
    described: list[Spelled]
    """What tables say of the items."""


def read_sources(
    sources: Sequence[Any],
    columns: Mapping[str, str],
    *,
    baskets: bool,
    options: TableOptions,
    fetch: bool,
) -> Reading:
    for role in columns.keys() - ROLES.keys() - DESCRIPTIONS.keys():
        message = f"No column has the role {role}.{did_you_mean(role, ROLES)}"
        raise QueryError(Fault("bad-option", message, f"Choose among {', '.join(ROLES | DESCRIPTIONS)}."))
    tables, paths = Tables(columns, baskets, options), dict[Path, Path]()
    for source in filter(_is_table, sources):
        paths.setdefault(Path(source).expanduser().resolve(), Path(source))
    for path in paths.values():
        tables.read(path)
    kb = _knowledge([source for source in sources if not _is_table(source)], fetch)
    inputs = with_files(paths.values(), kb.dataset)

    tallies = tallies_in(kb.dataset)
    kb, descriptions = _with_descriptions(kb, tables)
    stated, of_log = visits_in(kb.dataset.graph, {role: name for role, name in columns.items() if role in ROLES})
    if not stated and (unused := sorted(columns.keys() - tables.used)):
        message = f"No table has the column {columns[unused[0]]}."
        raise QueryError(Fault("bad-option", message, "Give the header as the file spells it."))
    rows = stacked([*tables.visits, *stated])
    names, places = factorize(pl.concat([rows["item"], *(pl.Series(each.names, dtype=pl.String) for each in tallies)]))
    directory = Directory(kb, of_log)
    nodes = directory.find(names)
    items, firsts = _items(names, nodes, np.bincount(places, minlength=len(names)))

    warnings = [*inputs.warnings, *tables.warnings]
    nodes, names = nodes[firsts], names.gather(firsts)
    others = unvisited(kb, nodes[nodes >= 0], of_log)
    if (nodes < 0).any() and (len(others) or (nodes >= 0).any() or (len(kb.dataset.graph) and not (stated or tallies))):
        message = f"The collection lacks {(nodes < 0).sum():,} of the log's {len(nodes):,} items, such as this one."
        cure = "Name items by IRI, identifier, local name or label. Those that it lacks are known by the log alone."
        warnings.append(Fault("items-not-described", message, cure, names.filter(nodes < 0)[0]))
    collection = Collection(kb, directory, np.append(nodes, others), [*names, *[""] * len(others)])
    own, *counted, _ = np.split(items[places], np.cumsum([len(rows), *(len(each.names) for each in tallies)]))
    log, placed = arrange(rows, own, len(collection)), list(zip(tallies, counted, strict=True))
    return Reading(log, collection, kb, inputs, tuple(warnings), placed, descriptions)


def _is_table(source: object) -> bool:
    if not isinstance(source, str | os.PathLike) or ADDRESS.match(name := os.fspath(source)):
        return False
    return bool(name.lower().removesuffix(".gz").endswith(_TABLES))


def _knowledge(sources: Sequence[Any], fetch: bool) -> KnowledgeBase:
    if len(sources) == 1 and isinstance(sources[0], KnowledgeBase):
        return sources[0]
    return KnowledgeBase(read(*sources, fetch=fetch), fetch=fetch)


def _with_descriptions(kb: KnowledgeBase, tables: Tables) -> tuple[KnowledgeBase, list[Spelled]]:
    directory, text = Directory(kb), kb.dataset.graph.terms.text

    def iris(names: pl.Series) -> list[str]:
        pairs = zip(names, directory.find(names).tolist(), strict=True)
        return [minted("item", name) if node < 0 else text(node) for name, node in pairs]

    triples = [triple for cells, roles in tables.descriptions for triple in described(cells, roles, iris)]
    if not triples:
        return kb, triples
    if len(kb.dataset.graph):
        return kb.changed(triples), triples
    return KnowledgeBase(read(Parsed.of(pl.DataFrame(triples, orient="row")))), triples


def _items(names: pl.Series, nodes: Ints, uses: Ints) -> tuple[Ints, Ints]:
    """The item of each name, and the commonest name of each item. Their order does not depend on that of the rows."""
    frame = pl.DataFrame({"name": names, "node": nodes, "rarity": -uses, "folded": folded(names)}).with_row_index("row")
    frame = frame.with_columns(pl.when(pl.col("node") < 0).then("folded")).sort("node", "folded", "rarity", "name")
    frame = frame.with_columns(item=pl.struct("node", "folded").rle_id())
    return ints(frame.sort("row")["item"]), ints(frame.filter(pl.col("item").is_first_distinct())["row"])
