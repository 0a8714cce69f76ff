"""What it takes to get true values from Virtuoso.

It writes floating-point numbers with six digits, Booleans as 0 and 1, durations as a number of months or seconds, and
years before the common era with three digits. STR() gives sixteen digits of a double, which needs seventeen: the
difference between the double and those digits supplies the last.
"""

from __future__ import annotations

import polars as pl

from ontoprob.graph.vocabulary import XSD

OWN_GRAPHS = (
    "http://www.openlinksw.com/schemas/virtrdf#",
    "http://www.w3.org/ns/ldp#",
    "http://localuriqaserver/sparql",
    "http://localhost:8890/sparql",
    "http://localhost:8890/DAV/",
    "urn:activitystreams-owl:map",
    "urn:core:services:sparql",
)
"""Its default graph is the union of all graphs, these included."""

_DURATIONS = "duration", "dayTimeDuration", "yearMonthDuration"
_VALUE, _DATATYPE = pl.field("value"), pl.field("datatype")


def _is(*names: str) -> pl.Expr:
    return _DATATYPE.is_in([XSD.iri + name for name in names])


def is_rounded(terms: pl.Series) -> bool:
    return terms.struct.field("datatype").is_in([XSD.iri + name for name in ("double", "float", *_DURATIONS)]).any()


def digits_of(variable: str) -> dict[str, str]:
    """The further variables that `mended` needs for a rounded one, and their expressions."""
    term = f"?{variable}"
    rest = f"IF(isNumeric({term}) && DATATYPE({term}) = {XSD.double}, {term} - {XSD.double}(STR({term})), 0)"
    return {f"{variable}__text": f'IF(isLiteral({term}), STR({term}), "")', f"{variable}__rest": rest}


def mended(frame: pl.DataFrame, variable: str) -> pl.Series:
    """The terms of a variable, with their true values."""
    if frame[variable].struct.field("datatype").is_null().all():
        return frame[variable]
    value = (
        pl.when(_is("boolean"))
        .then(_VALUE.replace({"0": "false", "1": "true"}))
        .when(_is("gYear", "gYearMonth", "date", "dateTime"))
        .then(_VALUE.str.replace(r"^-(\d{3}(?:\D|$))", "-0$1"))
    )
    if f"{variable}__text" in frame.columns:
        text, rest = (pl.col(name).struct.field("value") for name in digits_of(variable))
        number = text.cast(pl.Float64, strict=False)
        # Sixteen digits of the very largest doubles are past the largest.
        double = (number + rest.cast(pl.Float64, strict=False)).fill_nan(number.sign() * 1.7976931348623157e308)
        sign, size = pl.when(number < 0).then(pl.lit("-")).otherwise(pl.lit("")), text.str.strip_prefix("-")
        value = (
            value.when(_is("double") & text.str.contains(r"\d"))
            .then(pl.coalesce(double.cast(pl.String), text))
            .when(_is("float") & number.is_finite())
            .then(number.cast(pl.Float32).cast(pl.String))
            .when(_is(*_DURATIONS) & _VALUE.str.contains(r"^-?\d+$"))
            .then(sign + "P" + size + "M")
            .when(_is(*_DURATIONS) & number.is_finite())
            .then(sign + "PT" + size + "S")
        )
    return frame.select(pl.col(variable).struct.with_fields(value.otherwise(_VALUE).alias("value"))).to_series()
