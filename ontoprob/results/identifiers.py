"""Hashes that name posteriors and runs. They are defined here in full, so no library's version can change them."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from itertools import chain

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ontoprob.arrays import ints, offsets, unroll
from ontoprob.graph.graph import Graph

Words = NDArray[np.uint64]

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_LANES = np.array([[1], [2]], np.uint64)
_FEW = 500
"""Up to this many terms, a Python loop is quicker than starting a polars query."""


def row_hashes(spellings: pl.Series, columns: Sequence[pl.Series]) -> pl.Series:
    """32 hexadecimal digits for each row of positions in `spellings`. A null spelling is no part of its row.

    A term's hash is the sum of `_placed` over the little-endian 64-bit words of its UTF-8, which ends in 1 to 8 zero
    bytes. A row's hash is the sum of `_placed` over its terms' hashes. Both are made twice, in two lanes. It is no
    cryptographic hash: hashlib would take a Python call for each row.
    """
    if not len(columns[0]):
        return pl.Series(dtype=pl.String)
    return hexadecimal(row_words(spellings, [column.to_numpy() for column in columns]))


def row_words(spellings: pl.Series, columns: Sequence[NDArray[np.integer]]) -> Words:
    """The hashes of `row_hashes`, as a row of two words each."""
    of_terms, present = _text_hashes(spellings), spellings.is_not_null().to_numpy()
    total = np.zeros((len(_LANES), len(columns[0])), np.uint64)
    for place, column in enumerate(columns):
        total += (_placed(of_terms, np.array([place], np.uint64)) * present)[:, column]
    return total.T


def hexadecimal(words: Words) -> pl.Series:
    digits = np.frombuffer(words.astype(">u8").tobytes().hex().encode(), f"S{16 * len(_LANES)}")
    return pl.Series(digits).cast(pl.String)


def _text_hashes(texts: pl.Series) -> Words:
    if len(texts) <= _FEW:
        parts = [(text or "").encode() for text in texts.to_list()]
        lengths, padded = ints([*map(len, parts)]), b"".join(part + bytes(8 - len(part) % 8) for part in parts)
    else:
        texts = texts.fill_null("")
        lengths = ints(texts.str.len_bytes())
        zeros = pl.lit("\0" * 8).str.head(pl.lit(pl.Series(8 - lengths % 8)))
        padded = pl.select(pl.concat_str(texts, zeros).str.join()).item().encode()
    sizes, words = lengths // 8 + 1, np.frombuffer(padded, "<u8")
    return np.add.reduceat(_placed(words, unroll(sizes)[1].astype(np.uint64)), offsets(sizes)[:-1], axis=1)


def _placed(words: Words, places: Words) -> Words:
    """Words scrambled by their place and lane, so that a sum of them depends on their order."""
    return _scramble(words ^ _scramble((2 * places + _LANES) * _GOLDEN))


def _scramble(words: Words) -> Words:
    """The finaliser of SplitMix64."""
    words = (words ^ words >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    words = (words ^ words >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return words ^ words >> np.uint64(31)


def graph_hash(graph: Graph) -> str:
    """SHA-256 of triples that were read: their terms in sorted order, then the triples as positions among those.

    Prefixes, syntax and the order of the triples do not change it. The labels of blank nodes do.
    """
    is_used, relations = np.zeros(len(graph.terms), np.bool_), dict(sorted(graph.relations.items()))
    for predicate, pairs in relations.items():
        is_used[predicate] = is_used[pairs.subjects] = is_used[pairs.objects] = True
    texts, positions = graph.terms.texts(np.flatnonzero(is_used)), np.cumsum(is_used) - 1
    if not texts.is_sorted():  # some terms came with a change
        ranks = (ints(texts.rank("ordinal")) - 1)[positions]
        relations = Graph.of(graph.terms, *(ranks[column] for column in graph.columns())).relations
        texts, positions = texts.sort(), np.arange(len(texts))
    digest = hashlib.sha256((texts.str.join("\n").item() + "\n\n").encode())
    subjects, objects = (pairs.subjects for pairs in relations.values()), (p.objects for p in relations.values())
    for column in chain(subjects, (np.full(len(pairs), p) for p, pairs in relations.items()), objects):
        digest.update(positions[column].astype("<u4").tobytes())
    return digest.hexdigest()
