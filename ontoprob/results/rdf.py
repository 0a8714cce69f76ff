"""Posteriors as RDF: a reified statement for each, after the run that made them."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Callable, Mapping
from typing import BinaryIO

import numpy as np
import polars as pl

from ontoprob.graph.abbreviation import Abbreviator
from ontoprob.graph.spelling import iri, literal
from ontoprob.graph.terms import Terms
from ontoprob.graph.turtle import write_rows
from ontoprob.graph.vocabulary import CRM, OP, PROV, RDF, XSD
from ontoprob.results.identifiers import row_hashes
from ontoprob.results.rows import Rows
from ontoprob.results.run import Run
from ontoprob.version import __version__

POSTERIOR = "urn:ontoprob:posterior:"
_NEXT_PROPERTY = " ;\n    "


class Statements:
    """Some rows of a run, and with the first the run. `assignments` makes each a CRM E13 Attribute Assignment too."""

    def __init__(self, rows: Rows, terms: Terms, run: Run, input_hash: str, *, assignments: bool, is_first: bool):
        self._is_first = is_first
        self._is_assignment, self._assignments = run.log_probability is not None, assignments
        self._rows, self._numbers = _merged(rows, terms[OP.mean])
        rows = self._rows
        self._spellings = rows.describe(terms.texts)
        hashes = row_hashes(self._spellings, [rows.frame["predicate"], rows.frame["object"], *rows.arguments])
        # The run has no time stamp, so that the same input gives the same file.
        facts = [(OP.version, __version__), (OP.inputHash, f"sha256:{input_hash}"), (OP.method, run.method)]
        facts += [(OP.diagnostics, run.diagnostics)] if run.diagnostics else []
        facts += [(OP.constraint, axiom) for axiom in run.constraints]
        # A choice holds only together with the others, so they are part of the run's name, and it of theirs.
        identity = [*(value for _, value in facts), *(["choices", hashes.str.join().item()] * self._is_assignment)]
        name = "urn:ontoprob:run:" + hashlib.sha256(" ".join(identity).encode()).hexdigest()[:32]
        self._run = iri(name)
        self._nodes = (f"<{name}:choice:" if self._is_assignment else f"<{POSTERIOR}") + hashes + ">"
        self._about_run = [(RDF.type, PROV.Activity), *((name, literal(value)) for name, value in facts)]
        if run.log_probability is not None:
            joint = {OP.jointProbability: math.exp(run.log_probability), OP.logJointProbability: run.log_probability}
            self._about_run += [(name, f'"{number!r}"^^{XSD.double}') for name, number in joint.items()]
            self._numbers = {}

    def triples(self) -> pl.DataFrame:
        """Spelled subjects, predicates and objects, in the order of the rows."""
        names, values = self._properties(str, self._spellings, lambda digits: '"' + digits + f'"^^{XSD.double}')
        row, place = np.nonzero(values.select(pl.all().is_not_null()).to_numpy())
        triples = {
            "s": self._nodes.gather(row),
            "p": pl.Series(names).gather(place),
            "o": pl.concat(values.get_columns(), rechunk=True).gather(place * len(values) + row),
        }
        run = pl.DataFrame([(self._run, *pair) for pair in self._about_run], schema=list(triples), orient="row")
        return pl.concat([*[run] * self._is_first, pl.DataFrame(triples)])

    def write_turtle(self, out: BinaryIO, prefixes: Mapping[str, str]) -> None:
        """The same triples, a paragraph for each row, without the cost of a row for each triple."""
        abbreviator = Abbreviator(prefixes)
        short = abbreviator.one

        def verb(name: str) -> str:
            return "a " if name == RDF.type else f"{short(name)} "

        head = [f"@prefix {prefix}: <{namespace}> ." for prefix, namespace in sorted(abbreviator.prefixes.items())]
        run = _NEXT_PROPERTY.join(verb(name) + short(value) for name, value in self._about_run)
        if self._is_first:
            out.write("\n".join([*head, "", f"{self._run} {run} .\n"]).encode())
        names, values = self._properties(short, abbreviator.many(self._spellings), lambda digits: digits)
        pairs = [verb(name) + pl.col(column) for name, column in zip(names, values.columns, strict=True)]
        body = pl.concat_str(pairs, separator=_NEXT_PROPERTY, ignore_nulls=True)
        for part in values.with_columns(node="\n" + self._nodes).iter_slices(20_000):
            write_rows(part.select("node", body), out, " .\n")

    def _properties(
        self, written: Callable[[str], str], texts: pl.Series, double: Callable[[pl.Series], pl.Series]
    ) -> tuple[list[str], pl.DataFrame]:
        """The properties of a posterior, and a column of values for each, null where a row lacks it.

        The values are in the caller's syntax: `written` turns a spelling into it, `double` a number's digits, and
        `texts` has the rows' terms.
        """
        rows = self._rows

        def text(column: pl.Series) -> pl.Expr:
            return pl.lit(texts.gather(column))

        def entity(column: pl.Series, *earlier: pl.Series) -> pl.Expr:
            """The term, unless it was given earlier or is a literal, which CIDOC CRM's ranges exclude."""
            is_literal = self._spellings.str.starts_with('"').gather(column)
            return pl.when(~is_literal, *(column != other for other in earlier)).then(text(column))

        arguments, is_tuple = rows.arguments, pl.col("is_random_variable")
        has_object = ~pl.col("is_measurement")
        kinds = [
            OP.Choice if self._is_assignment else OP.Posterior,
            *[CRM.E13_Attribute_Assignment] * self._assignments,
        ]
        properties = [
            *((RDF.type, pl.lit(written(kind))) for kind in kinds),
            (RDF.subject, pl.when(~is_tuple).then(text(arguments[0]))),
            *((RDF[f"_{n}"], pl.when(is_tuple).then(text(column))) for n, column in enumerate(arguments, 1)),
            (RDF.predicate, text(rows.frame["predicate"])),
            (RDF.object, pl.when(has_object).then(text(rows.frame["object"]))),
            *((name, pl.lit(double(_digits(numbers)))) for name, numbers in self._numbers.items()),
            (PROV.wasGeneratedBy, pl.lit(self._run)),
        ]
        if self._assignments:
            properties += [
                *((CRM.P140_assigned_attribute_to, entity(each, *arguments[:n])) for n, each in enumerate(arguments)),
                (CRM.P177_assigned_property_of_type, text(rows.frame["predicate"])),
                (CRM.P141_assigned, pl.when(has_object).then(entity(rows.frame["object"]))),
            ]
        columns = {str(place): value for place, (_, value) in enumerate(properties)}
        return [name for name, _ in properties], rows.frame.with_columns(**columns).select(*columns)


def _merged(rows: Rows, mean: int) -> tuple[Rows, dict[str, pl.Series]]:
    """One row for the two of a measurement, and the numbers of each row by property, null where it lacks one."""
    is_measurement, numbers, errors = rows.frame["is_measurement"], rows.measures["probability"], rows.errors
    errors = errors.set(errors == 0, None)
    found = {OP.probability: numbers, OP.error: errors}
    if is_measurement.any():
        # The rows are sorted, so each mean is followed by its standard deviation.
        kept = (~is_measurement | pl.Series(rows.used == mean).gather(rows.frame["object"])).arg_true()
        moments = {OP.mean: numbers, OP.standardDeviation: numbers.shift(-1)}
        moments[OP.standardDeviationError] = errors.shift(-1)
        found[OP.probability] = numbers.set(is_measurement, None)
        found |= {name: column.set(~is_measurement, None) for name, column in moments.items()}
        rows, found = rows.take(kept), {name: column.gather(kept) for name, column in found.items()}
    return rows, {name: column for name, column in found.items() if column.null_count() < len(column)}


def _digits(numbers: pl.Series) -> pl.Series:
    """In Turtle it is the exponent that makes a number a double."""
    digits = numbers.cast(pl.String)
    return digits.zip_with(digits.str.contains("e", literal=True), digits + "e0")
