"""`ontoprob import`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ontoprob.cli.options import Dates, Decimal, Encoding, Fetch, asked_format, format_option
from ontoprob.cli.terminal import destination, progress, tell, tell_faults
from ontoprob.results.formats import RDF_FORMATS
from ontoprob.results.wording import counted

Several = list[str] | None


def _option(name: str, value: str, text: str) -> Any:
    return typer.Option(f"--{name}", metavar=value, help=text)


def _pairs(given: Several, name: str, *, needs_both: bool = False) -> dict[str, str]:
    if needs_both and (wrong := [each for each in given or () if not all(each.partition("="))]):
        raise typer.BadParameter(f"{wrong[0]!r} needs a name on each side of '='.", param_hint=f"--{name}")
    return dict(each.partition("=")[::2] for each in given or ())


def import_(
    sources: Annotated[list[Path], typer.Argument(metavar="SOURCE", hidden=True, readable=False)],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="OUT", help="Write the RDF here. Default: print it.")
    ] = None,
    format: Annotated[str | None, format_option(RDF_FORMATS, "by the extension of OUT, or turtle")] = None,
    base: Annotated[
        str | None, _option("base", "IRI", "What new IRIs start with. Default: http://example.org/data#")
    ] = None,
    cases: Annotated[Several, _option("case", "NAME", "An individual for a Bayesian network to be about.")] = None,
    classes: Annotated[Several, _option("class", "[TABLE=]CLASS", "What the rows are.")] = None,
    columns: Annotated[Several, _option("column", "COLUMN=PROPERTY", "What a column says.")] = None,
    cells: Annotated[Several, _option("cell", "TEXT=NAME", "The individual that a text stands for.")] = None,
    ids: Annotated[Several, _option("id", "COLUMN", "Names the rows. Rows of one name are one individual.")] = None,
    skip: Annotated[Several, _option("skip", "COLUMN", "Leave out this column, or this sheet.")] = None,
    new: Annotated[Several, _option("new", "COLUMN", "Its cells may name individuals not yet known.")] = None,
    split: Annotated[Several, _option("split", "COLUMN=MARK", "What separates the values in its cells.")] = None,
    order: Annotated[Several, _option("order", "COLUMN[=PROPERTY]", "Links each row to the one before.")] = None,
    groups: Annotated[Several, _option("group", "COLUMN", "Tells one sequence from another.")] = None,
    confidences: Annotated[
        Several, _option("confidence", "COLUMN[=COLUMN]", "Holds the confidences of another column.")
    ] = None,
    source: Annotated[str | None, _option("source", "NAME", "Who gave the confidences. Default: the table.")] = None,
    dates: Dates = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
    metre: Annotated[str | None, _option("metre", "6/8", "The metre of the tunes. Default: as the files say.")] = None,
    key: Annotated[str | None, _option("key", "Edor", "Their key. Default: as the files say, or estimated.")] = None,
    part: Annotated[int | None, _option("part", "N", "The part, voice or track that has the melody.")] = None,
    pickup: Annotated[str | None, _option("pickup", "1/8", "The time before a MIDI file's first bar line.")] = None,
    language: Annotated[str | None, _option("language", "TAG", "Of annotations whose file states none.")] = None,
    fetch: Fetch = False,
) -> None:
    """Turn tables, tunes, videos, networks and PR-OWL into RDF.

    Give CSV files or spreadsheets with the ontology, by default the bundled one of heritage. Columns are matched to its
    properties, and cells to its individuals and to other rows. Most tables need no option: where one could be read in
    two ways, the message names the option that settles it. Options that name a COLUMN, also as TABLE.COLUMN, may be
    repeated. Tunes in ABC, MusicXML or MIDI become a table of tunes and one of bars.

    MPEG-7, WebVTT, SRT, ELAN, video and sound files become videos, scenes and shots, for `search`.

    A Bayesian network in BIF, XMLBIF, Hugin NET or GeNIe XDSL becomes a model over the class Case. Name cases with
    --case, or give a table with a row for each case and a column for each observed node.

    A Bayesian knowledge base (.bkb or .bkf) becomes rules for `bkb`.

    An UnBBayes model (.ubf, or PR-OWL in .owl) becomes a model. Give its .plm findings with it, or with that result.
    """
    syntax = asked_format(output, format, RDF_FORMATS) or "turtle"
    properties, meanings = _pairs(columns, "column", needs_both=True), _pairs(cells, "cell", needs_both=True)
    with progress("Reading") as stage:
        from ontoprob import formats

        tables = formats.TableOptions(
            classes=dict(each.rpartition("=")[::2] for each in classes or ()),
            columns=properties,
            cells=meanings,
            ids=ids or (),
            skip=skip or (),
            new=new or (),
            split=_pairs(split, "split"),
            order=_pairs(order, "order"),
            groups=groups or (),
            confidences=_pairs(confidences, "confidence"),
            source=source,
            dates=dates,
            decimal=decimal,
            encoding=encoding,
        )
        music = formats.MusicOptions(metre=metre, key=key, part=part, pickup=pickup)
        media = formats.MediaOptions(language=language, encoding=encoding)
        imported = formats.import_(
            *sources, base=base, tables=tables, music=music, media=media, cases=cases or (), fetch=fetch
        )
        if output:
            stage("Writing")
            imported.save(output, syntax)
    if not output:
        with destination(None) as out:
            imported.write(out, syntax)
    for line in imported.summary:
        tell(line)
    if output:
        tell(f"Wrote {counted(len(imported), 'triple')} to {output}.")
    tell_faults(imported.warnings, "warning")
