"""The list of commands."""

from typing import Annotated

import typer

from ontoprob.cli import (
    advise,
    bkb,
    check,
    draw,
    evaluate,
    explain,
    export,
    importing,
    infer,
    learn,
    query,
    reason,
    scenes,
    search,
    serve,
    start,
    visitors,
)
from ontoprob.version import __version__

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)

for command in (
    *(start.demo, start.new, infer.infer, explain.explain, advise.advise, draw.draw),
    *(check.check, reason.reason, query.query, serve.serve, learn.learn, evaluate.evaluate),
):
    app.command()(command)
app.command("import")(importing.import_)
app.command()(export.export)
app.command()(search.search)
app.add_typer(bkb.app, name="bkb", short_help="Reason with if-then rules that leave gaps or disagree.")
app.add_typer(visitors.app, name="visitors", short_help="Learn from a visit log what to show, and to whom.")
app.add_typer(scenes.app, name="scenes")


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"ontoprob {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Probabilities for OWL ontologies: annotated models and RDF data in, posteriors out.

    New here? Run `ontoprob demo`.
    """
