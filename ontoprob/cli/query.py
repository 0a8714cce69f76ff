"""`ontoprob query`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ontoprob.cli.options import (
    Fetch,
    Files,
    Given,
    Memory,
    MethodOption,
    Output,
    Seed,
    asked_format,
    format_option,
    load_input,
)
from ontoprob.cli.terminal import default_listing, destination, progress, show, tell, tell_faults
from ontoprob.results.formats import LISTINGS, POSTERIOR_FORMATS
from ontoprob.results.wording import counted

_SCREENFULS = 200
"""How many rows a terminal is shown, unless the table is asked for by name."""


def query(
    files: Files,
    sparql: Annotated[str, typer.Option("--query", "-q", metavar="SPARQL", help="The query, or @ and its file.")],
    probability: Annotated[
        bool, typer.Option("--probability", help="Match uncertain triples too, and give each answer's probability.")
    ] = False,
    given: Given = None,
    format: Annotated[
        str | None, format_option(POSTERIOR_FORMATS, "table on a terminal, else csv; turtle for triples")
    ] = None,
    output: Output = None,
    method: MethodOption = "auto",
    seed: Seed = 0,
    memory: Memory = None,
    fetch: Fetch = False,
) -> None:
    """Run SPARQL over the asserted, entailed and posterior triples.

    The files are any mix of model and data. Their prefixes need no declaration. Only the posteriors that the query can
    match are computed. The function op:probability(?s, ?p, ?o) gives the probability of any triple.
    """
    asked = asked_format(output, format, POSTERIOR_FORMATS)
    with progress("Reading") as stage:
        from ontoprob.graph.syntaxes import read_text

        if sparql.startswith("@") and "{" not in sparql:
            if output and output.exists() and (path := Path(sparql[1:])).exists() and output.samefile(path):
                raise typer.BadParameter("It is the query, which is never overwritten.", param_hint="-o")
            sparql = read_text(Path(sparql[1:]).expanduser(), sparql[1:]).content
        kb = load_input(files, fetch, output)
        stage("Querying")
        result = kb.given(*given or ()).query(sparql, probability=probability, method=method, seed=seed, memory=memory)

    if asked and asked not in result.formats:
        message = f"Only CONSTRUCT and DESCRIBE give RDF. Choose one of {', '.join(LISTINGS)}."
        raise typer.BadParameter(message, param_hint="--format" if format else "-o")
    format = asked or ("turtle" if "turtle" in result.formats else default_listing())
    if output:
        result.save(output, format)
        tell(f"Wrote {counted(len(result), result.noun)} to {output}.")
    elif format == "table":
        show(result.table(None if asked else _SCREENFULS))
        if not asked and len(result) > _SCREENFULS:
            tell("Get all with --format table or -o rows.csv.")
    else:
        with destination(None) as out:
            result.write(out, format)
    if result.notice and (output or format != "table" or not probability or not sys.stdout.isatty()):
        tell(result.notice)
    tell_faults(result.warnings, "warning")
