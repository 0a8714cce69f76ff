"""`ontoprob reason`."""

from typing import Annotated

import typer

from ontoprob.cli.options import Fetch, Files, Output, asked_format, format_option, load_input
from ontoprob.cli.terminal import destination, progress, show, tell, tell_faults
from ontoprob.results.formats import POSTERIOR_FORMATS
from ontoprob.results.wording import counted, printable


def reason(
    files: Files,
    output: Output = None,
    format: Annotated[str | None, format_option(POSTERIOR_FORMATS, "turtle")] = None,
    why: Annotated[
        tuple[str, str, str] | None,
        typer.Option("--why", metavar="S P O", help="Show how this triple follows, down to the files and lines."),
    ] = None,
    dl: Annotated[bool, typer.Option("--dl", help="Add what HermiT finds beyond OWL 2 RL. It needs Java.")] = False,
    fetch: Fetch = False,
) -> None:
    """Write the input with all that follows from it for certain.

    The files are any mix of ontologies, rules and data. No model is needed.
    """
    format = asked_format(output, format, ("table",) if why else POSTERIOR_FORMATS) or "turtle"
    with progress("Reading") as stage:
        kb = load_input(files, fetch, output)
        stage("Running HermiT" if dl else "Reasoning")
        if why:
            derivation = printable(kb.why(*why, dl=dl).text)
        else:
            triples = kb.reason(dl=dl)
            if output:
                stage("Writing")
                triples.save(output, format)

    if why and output:
        with destination(output) as out:
            out.write(derivation.encode(errors="backslashreplace"))
        tell(f"Wrote the answer to {output}.")
    elif why:
        show(derivation)
    elif output:
        asserted = len(kb.dataset.graph)
        parts = f"{asserted:,} asserted, {len(triples) - asserted:,} entailed"
        tell(f"Wrote {counted(len(triples), 'triple')} to {output}: {parts}.")
    else:
        with destination(None) as out:
            triples.write(out, format)
    tell_faults(kb.dataset.warnings if why else triples.warnings, "warning")
