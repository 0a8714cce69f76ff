"""SPARQL results in JSON, taken as columns of spelled terms. Of the result formats, only JSON and XML show a cut."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import msgspec
import polars as pl

from ontoprob.graph import spelling
from ontoprob.graph.vocabulary import XSD

TERM = pl.Struct(dict.fromkeys(("type", "value", "datatype", "xml:lang", "its:dir"), pl.String))
_PLAIN = (
    f"^(?:<<[(] .*|{spelling.PLAIN_IRI}|_:[A-Za-z_][A-Za-z0-9_-]*"
    rf"|{spelling.PLAIN_STRING}(?:@[a-z]+(?:-[a-z0-9]+)*|\^\^{spelling.PLAIN_IRI})?)$"
)


class _Bindings(msgspec.Struct):
    bindings: list[msgspec.Raw]


class _Solutions(msgspec.Struct):
    results: _Bindings


class _Truth(msgspec.Struct):
    boolean: bool


def truth(body: bytes) -> bool:
    """The answer to an ASK. Raises `ValueError` if it is not whole."""
    return msgspec.json.decode(body, type=_Truth).boolean


def number(body: bytes) -> float:
    """The one value of `?n`. Some stores give no row where they count none."""
    values = solutions(body, ["n"])["n"].struct.field("value").drop_nulls()
    return float(values[0]) if len(values) else 0


def solutions(body: bytes, variables: Sequence[str]) -> pl.DataFrame:
    """A column of `TERM` for each variable. Raises `ValueError` if the body is not whole."""
    schema = dict.fromkeys(variables, TERM)
    rows = msgspec.json.decode(body.replace(b"\n", b" "), type=_Solutions).results.bindings
    if b'"triple"' in body:
        rows = [_flattened(row) if b'"triple"' in bytes(row) else row for row in rows]
    try:
        return pl.read_ndjson(b"\n".join(rows), schema=schema) if rows else pl.DataFrame(schema=schema)
    except pl.exceptions.ComputeError as error:
        raise ValueError from error


def spelled(terms: pl.Series) -> pl.Series:
    """The spellings of a column of `TERM`. Python sees only the rare ones, such as those with control characters."""
    kind, value, datatype, language, direction = map(pl.col, terms.struct.fields)
    suffix = pl.coalesce(
        "@" + language.str.to_lowercase() + ("--" + direction).fill_null(""),
        pl.when(datatype != XSD.string[1:-1]).then("^^<" + datatype + ">"),
        pl.lit(""),
    )
    escaped = value.str.replace_many(["\\", '"', "\n", "\r", "\t"], [r"\\", r"\"", r"\n", r"\r", r"\t"])
    text = (
        pl.when(kind == "uri")
        .then("<" + value + ">")
        .when(kind == "bnode")
        .then("_:b" + value.str.strip_prefix("nodeID://"))
        .when(kind == "triple")
        .then(value)
        .otherwise('"' + escaped + '"' + suffix)
    )
    texts = terms.struct.unnest().select(text.alias(terms.name)).to_series()
    rare = (~texts.str.contains(_PLAIN)).arg_true()
    return texts.scatter(rare, [_spell(term) for term in terms.gather(rare)]) if len(rare) else texts


def has_unwritable_iri(terms: pl.Series) -> bool:
    iris = terms.struct.field("value").filter(terms.struct.field("type") == "uri")
    return iris.str.contains(f"[{spelling.NOT_IN_IRI}]").any()


def _flattened(row: msgspec.Raw) -> msgspec.Raw:
    """With its spelling for the value of each triple term."""
    terms = msgspec.json.decode(row)
    for term in terms.values():
        if term["type"] == "triple":
            term["value"] = _spell(term)
    return msgspec.Raw(msgspec.json.encode(terms))


def _spell(term: dict[str, Any]) -> str:
    kind, value = term["type"], term["value"]
    if kind == "uri":
        return spelling.iri(value)
    if kind == "bnode":
        return spelling.blank("b" + value.removeprefix("nodeID://"))
    if kind == "triple":
        return spelling.triple(*(_spell(value[place]) for place in ("subject", "predicate", "object")))
    language = "--".join(filter(None, (term.get("xml:lang"), term.get("its:dir"))))
    return spelling.literal(value, term.get("datatype") and spelling.iri(term["datatype"]), language)
