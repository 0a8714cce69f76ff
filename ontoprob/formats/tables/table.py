"""The triples of one table, with an account of each column."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal

import polars as pl

from ontoprob.errors import Fault, FileError
from ontoprob.formats.tables import literals
from ontoprob.formats.tables.individuals import Individuals
from ontoprob.formats.tables.keys import whole_numbers
from ontoprob.formats.tables.layout import Layout, chosen, language_of, option
from ontoprob.formats.tables.ontology import Ontology, Property
from ontoprob.formats.tables.options import TableOptions
from ontoprob.formats.tables.sheets import quoted
from ontoprob.graph.spelling import blank
from ontoprob.graph.values import values_of
from ontoprob.graph.vocabulary import OP, OWL, RDF, RDFS, SKOS, XSD
from ontoprob.results.wording import counted

_COLUMNS = ["subject", "predicate", "object"]
_NAMING = RDFS.label, SKOS.prefLabel, SKOS.altLabel

_row, _text = pl.col("row"), pl.col("text")


@contextmanager
def collecting(faults: list[Fault]) -> Iterator[None]:
    try:
        yield
    except FileError as error:
        faults += error.faults


def _news(names: pl.Series) -> list[str]:
    return [f"{len(names):,} new: {', '.join(map(quoted, names[:3]))}{', …' * (len(names) > 3)}"] if len(names) else []


class Table:
    """Making one names its rows. Once all are made, their cells can refer to each other's rows."""

    def __init__(
        self, layout: Layout, ontology: Ontology, individuals: Individuals, options: TableOptions, name: str
    ) -> None:
        self._layout, self._sheet, self._name = layout, layout.sheet, name
        self._ontology, self._individuals, self._options = ontology, individuals, options
        self._told: dict[str, list[str]] = {header: [] for header in layout.sheet.cells}
        self._values: dict[str, pl.DataFrame] = {}
        self._subjects = self._name_rows()

    def triples(self, faults: list[Fault]) -> pl.DataFrame:
        layout, class_ = self._layout, self._layout.class_
        kind = OWL.NamedIndividual if class_ is None else self._ontology.terms.text(class_)
        rows = self._subjects.is_first_distinct().arg_true()
        facts, claims = [self._statements(pl.DataFrame({"row": rows}).with_columns(object=pl.lit(kind)), RDF.type)], []
        before = len(faults)
        for header, property_ in sorted(layout.properties.items(), key=lambda pair: pair[1].iri):
            with collecting(faults):
                facts.append(self._statements(self._objects(header, property_), property_.iri))
                if header in layout.confidences:
                    claims.append(self._claims(header, facts[-1]))
        if layout.order and layout.link and len(faults) == before:
            with collecting(faults):
                facts.append(self._statements(self._sequence(layout.order, layout.link), layout.link.iri))
        stated = pl.concat(facts).sort("row", maintain_order=True).drop("row")
        return pl.concat([stated if len(rows) == len(self._subjects) else stated.unique(maintain_order=True), *claims])

    def declarations(self) -> Iterator[tuple[str, str, str]]:
        layout = self._layout
        if layout.class_ is not None:
            yield self._ontology.terms.text(layout.class_), RDF.type, OWL.Class
        for each in filter(None, [*layout.properties.values(), layout.link]):
            if each.term in self._ontology.properties:
                yield each.iri, RDF.type, each.kind or (OWL.DatatypeProperty if each.datatype else OWL.ObjectProperty)
        if layout.confidences:
            yield from ((each, RDF.type, OWL.AnnotationProperty) for each in (OP.confidence, OP.source))

    def summary(self) -> Iterator[str]:
        layout, sheet = self._layout, self._sheet
        kind = "no known class" if layout.class_ is None else self._ontology.names.short(layout.class_)
        yield ", ".join(
            filter(None, [f"{sheet.title}: {counted(len(sheet.rows), 'row')} of {kind}", sheet.grid.remark])
        )
        told = {header: "; ".join(said) for header, said in self._told.items() if said}
        told |= {header: f"left out: {why}" for header, why in layout.left_out.items() if why}
        width = max(map(len, told), default=0)
        yield from (f"  {header:<{width}}  {told[header]}" for header in sheet.cells if header in told)
        if unmatched := [header for header, why in layout.left_out.items() if not why]:
            yield f"  Left out, as no property matches: {', '.join(unmatched)}"
        yield from (f"  Left out: {each}" for each in sheet.left_out)

    def _name_rows(self) -> pl.Series:
        """By the id; else by a label that no two rows share; else by place in a sequence, or in the table."""
        layout, sheet, individuals = self._layout, self._sheet, self._individuals
        labels = [header for header, each in layout.properties.items() if each.iri in _NAMING]
        whole = (h for h in labels if sheet.cells[h].drop_nulls().n_unique() == len(sheet.rows))
        if header := layout.id or next(whole, None):
            names = whole_numbers(sheet.cells[header])
            self._require(header, None, "The row has no id.", "Give it one, or delete the row.")
            subjects, new = individuals.of_rows(sheet, header, layout.class_, self._name)
            if not (layout.confidences or chosen(self._options.ids, sheet, header)):
                cure = f"Give each row its own, or {option('id', header)} if such rows describe one individual."
                repeats = sheet.values(header).filter(~subjects.is_first_distinct())
                sheet.refuse(
                    "repeated-id", header, repeats, lambda text: (f"An earlier row is {quoted(text)} too.", cure)
                )
            self._told[header].append("names the rows")
            if known := subjects.n_unique() - len(new):
                self._told[header] += [f"{known:,} known already", *_news(new)]
        else:
            numbers = f"{self._name}-" + pl.int_range(1, len(sheet.rows) + 1, eager=True).cast(pl.String)
            places = []
            if layout.order and layout.groups:
                # Named after the whole itself, and not after a cell's spelling of it.
                places = [
                    self._group(each).str.extract(r'([^/#:<"]+)[/#]?(?:>|"(?:\^\^.*|@.*)?)$') for each in layout.groups
                ]
                places.append(whole_numbers(sheet.cells[layout.order].str.normalize("NFKC")))
            names = pl.select(pl.concat_str(places, separator="-").fill_null(numbers))[:, 0] if places else numbers
            if places and not layout.confidences and names.is_duplicated().any():
                names = numbers
            subjects = individuals.mint(names, layout.class_, self._name)
        individuals.add(subjects, names, layout.class_, is_label=False)
        for label in labels:
            individuals.add(subjects, sheet.cells[label], layout.class_, is_label=True)
        return subjects

    def _require(self, header: str, rows: pl.Series | None, message: str, cure: str) -> None:
        """Refuses an empty cell in the given rows, or in any."""
        empty = self._sheet.cells[header].is_null().arg_true()
        if len(empty := empty if rows is None else empty.filter(empty.is_in(rows.implode()))):
            message += f" Nor have {len(empty) - 1:,} more." if len(empty) > 1 else ""
            raise FileError(self._sheet.fault("bad-cell", message, cure, header, empty[0]))

    def _statements(self, values: pl.DataFrame, predicate: str) -> pl.DataFrame:
        subjects = self._subjects.gather(values["row"]).alias("subject")
        return values.with_columns(subjects, predicate=pl.lit(predicate)).select("row", *_COLUMNS)

    def _objects(self, header: str, property_: Property) -> pl.DataFrame:
        """The `row` and the spelled `object` of each value in a column."""
        if header in self._values:
            return self._values[header]
        sheet, options, datatype = self._sheet, self._options, property_.datatype
        cells, told = sheet.values(header), [property_.name]
        if (name := chosen(options.split, sheet, header)) and options.split[name]:
            cells = literals.split(cells, rf"\s*{pl.escape_regex(options.split[name])}\s*")
        if datatype is None:
            cells, new = self._individuals.link(sheet, header, cells, property_)
            values = cells.drop_nulls("iri").select("row", object="iri")
            told += _news(new)
            if not name and len(lists := new.filter(new.str.contains(","))):
                told.append(f"{quoted(lists[0])} is read as one name, unless you give {option('split', header, ',')}")
        elif literals.is_parsed(datatype):
            cells = cells if name else literals.split(cells, literals.SEPARATORS)
            parsed = literals.parse(
                sheet, header, cells.filter(~_text.str.contains(literals.NO_VALUE)), datatype, options
            )
            values = parsed.select("row", object='"' + pl.col("value") + f'"^^{datatype}')
        else:
            values = cells.select("row", object=literals.spelled(cells["text"], datatype, language_of(header)))
        if datatype and property_.term in self._ontology.properties:
            told[0] += f", as {'text' if datatype == XSD.string else re.split('[#/]', datatype[:-1])[-1]}"
        if len(values) < len(cells):
            told.append(f"{counted(len(cells) - len(values), 'cell')} left out for saying that there is no value")
        if values["row"].n_unique() < len(values):
            values = values.unique(maintain_order=True)
            told.append("several values in a cell")
            if property_.is_functional:
                several = sheet.values(header).join(values.filter(_row.is_duplicated()), "row")
                cure = "Keep one, or give each a row of its own with a confidence."
                only = f"holds several values, but {property_.name} is functional."
                sheet.refuse("bad-cell", header, several, lambda text: (f"{quoted(text)} {only}", cure))
        self._told[header] += told
        self._values[header] = values
        return values

    def _claims(self, header: str, statements: pl.DataFrame) -> pl.DataFrame:
        """An `owl:Axiom` with a confidence and a source for each statement."""
        sheet, column, rows = self._sheet, self._layout.confidences[header], statements["row"]
        self._require(column, rows, f"The value of {quoted(header)} has no confidence.", "Write 1 where it is certain.")
        written = sheet.values(column).filter(_row.is_in(rows.implode()))
        is_percent = written["text"].str.ends_with("%") | ("%" in column)
        cells = written.with_columns(_text.str.replace(r"\s*%$", ""))
        numbers = literals.parse(sheet, column, cells, XSD.decimal, self._options)["value"]
        if is_percent.any():
            shares = {each: f"{Decimal(each).scaleb(-2).normalize():f}" for each in numbers.filter(is_percent).unique()}
            numbers = numbers.replace(shares).zip_with(is_percent, numbers)
        cure = f"Write it as 0.8 or 80%, or put % in the header. If it is no confidence, give {option('skip', column)}"
        wrong = written.filter(~numbers.cast(pl.Float64).is_between(0, 1))
        sheet.refuse("bad-cell", column, wrong, lambda text: (f"{quoted(text)} is not from 0 to 1.", cure))

        default = self._options.source or self._name
        sources = pl.repeat(default, len(rows), eager=True)
        if by := self._layout.sources.get(header):
            sources = sheet.cells[by].gather(rows).fill_null(default)
            self._told[by].append(f"the source of {header}")
        self._told[column].append(
            f"the confidence of {header}" + ("" if by else f", from the source {quoted(default)}")
        )
        confidences = statements.join(written.with_columns(value=numbers), "row", maintain_order="left")["value"]
        parts = {
            RDF.type: pl.lit(OWL.Axiom),
            OWL.annotatedSource: pl.col("subject"),
            OWL.annotatedProperty: pl.col("predicate"),
            OWL.annotatedTarget: pl.col("object"),
            OP.confidence: pl.lit('"' + confidences + f'"^^{XSD.decimal}'),
            OP.source: pl.lit(literals.spelled(sources)),
        }
        place = sorted(self._layout.confidences).index(header)
        node = blank(f"{self._name}-{place}-") + pl.col("n").cast(pl.String)
        numbered = statements.with_row_index("n")
        said = [numbered.select("n", subject=node, predicate=pl.lit(p), object=value) for p, value in parts.items()]
        return pl.concat(said).sort("n", maintain_order=True).drop("n")

    def _group(self, header: str) -> pl.Series:
        """What each row says in a column that tells sequences apart, spelled."""
        sheet, cure = self._sheet, "Give each row exactly one."
        self._require(header, None, "The row is in no sequence.", cure)
        if header not in self._layout.properties:
            return literals.spelled(sheet.cells[header])
        values = self._objects(header, self._layout.properties[header])
        if len(values) != len(sheet.rows) or not values["row"].is_unique().all():
            rows = sheet.values(header).join(values.filter(_row.is_unique()), "row", how="anti")
            sheet.refuse("bad-cell", header, rows, lambda text: (f"{quoted(text)} is not one sequence.", cure))
        return values["object"]

    def _sequence(self, header: str, link: Property) -> pl.DataFrame:
        """For each `row`, the `object` that is next to it in its group."""
        layout, sheet = self._layout, self._sheet
        self._require(header, None, "The row has no place in its sequence.", "Fill in the cell, in every row.")
        cells = sheet.values(header)
        datatype = XSD.decimal
        if cells["text"].str.contains(r"\d[-/.]\w+[-/.]\d|\d:\d|\d \p{L}{3}").any():
            datatype = XSD.time if cells["text"].str.contains(r"^\d+:").all() else XSD.dateTime
        places = literals.parse(sheet, header, cells, datatype, self._options)["value"]
        if datatype == XSD.decimal:
            places = places.cast(pl.Float64)
        elif datatype == XSD.dateTime:
            places = values_of('"' + places + f'"^^{datatype}')["instant"]
        frame = cells.with_columns(place=places, subject=self._subjects, group=pl.lit(""))
        for each in layout.groups:
            frame = frame.with_columns(group=pl.col("group") + self._group(each) + " ")
        frame = frame.with_columns(pl.col("group").cast(pl.Categorical).to_physical())
        frame = frame.filter(self._subjects.is_first_distinct()).sort("group", "place", "row")
        is_with, step = pl.col("group").eq, -1 if layout.is_forward else 1
        ties = frame.filter(is_with(pl.col("group").shift()), pl.col("place") == pl.col("place").shift())
        cure = "Number the rows apart, or name the column that tells the sequences apart with --group COLUMN."
        sheet.refuse("ambiguous-cell", header, ties, lambda text: (f"Two rows of a sequence are at {text}.", cure))
        within = f" within each {' and '.join(layout.groups)}" if layout.groups else " as one sequence"
        self._told[header].append(f"orders the rows{within}, by {link.name}")
        return frame.with_columns(object=pl.col("subject").shift(step)).filter(is_with(pl.col("group").shift(step)))
