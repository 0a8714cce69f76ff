"""`ontoprob infer`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from ontoprob.cli.options import (
    About,
    Fetch,
    Files,
    Given,
    Memory,
    MethodOption,
    Output,
    Seed,
    Targets,
    asked_format,
    format_option,
)
from ontoprob.cli.scale_options import EndpointOption, Graphs, Scheduler, ToGraph, UpdateEndpoint, open_archive
from ontoprob.cli.terminal import default_listing, destination, has_colour, progress, show, tell, tell_faults
from ontoprob.results.formats import LISTINGS, POSTERIOR_FORMATS
from ontoprob.results.wording import counted

if TYPE_CHECKING:
    from ontoprob.results.chances import Chances

_SCREENFULS = 200
"""How many rows a terminal is shown, unless the table is asked for by name."""

_MostProbable = Annotated[
    bool, typer.Option("--most-probable", help="Give the likeliest joint assignment of what is asked, and no more.")
]
_Joint = Annotated[
    list[str] | None,
    typer.Option(
        "--joint",
        metavar="'TERM(IRI)'",
        help="Give the joint posterior of these. Repeat it for each variable, or for each triple as 'S P O'.",
    ),
]
_Evidence = Annotated[bool, typer.Option("--evidence-probability", help="Give the probability of all the evidence.")]
_Assignments = Annotated[
    bool, typer.Option("--assignments", help="In RDF, make each posterior a CIDOC CRM E13 Attribute Assignment.")
]


def infer(
    files: Files,
    targets: Targets = None,
    about: About = None,
    given: Given = None,
    most_probable: _MostProbable = False,
    joint: _Joint = None,
    evidence: _Evidence = False,
    format: Annotated[str | None, format_option(POSTERIOR_FORMATS, "table on a terminal, else csv")] = None,
    output: Output = None,
    assignments: _Assignments = False,
    method: MethodOption = "auto",
    seed: Seed = 0,
    memory: Memory = None,
    fetch: Fetch = False,
    endpoint: EndpointOption = None,
    graphs: Graphs = None,
    to_graph: ToGraph = None,
    update_endpoint: UpdateEndpoint = None,
    scheduler: Scheduler = None,
) -> None:
    """Compute the probability of each value that is not known.

    The files are any mix of model and data.
    """
    _refuse_clashes(
        {
            "--most-probable": most_probable,
            "--joint": joint,
            "--evidence-probability": evidence,
            "--target": targets,
            "--about": about,
            "--assignments": assignments,
            "--method approximate": method == "approximate",
            "--to-graph": to_graph,
            "--scheduler": scheduler,
        }
    )
    for option, phrases in (("--given", given), ("--joint", joint)):
        if loose := [phrase for phrase in phrases or () if len(phrase.split()) < 2 and "(" not in phrase]:
            message = f"{loose[0]!r} is only one word. Put the whole triple in quotes, as in ':ball :tempo :Slow'."
            raise typer.BadParameter(message, param_hint=option)
    asked = asked_format(output, format, LISTINGS if joint or evidence else POSTERIOR_FORMATS)
    format = asked or default_listing()
    if assignments and format in LISTINGS and not to_graph:
        raise typer.BadParameter("It is for RDF. Add -o posteriors.ttl or --format turtle.", param_hint="--assignments")

    with progress("Reading") as stage:
        from ontoprob import Posteriors
        from ontoprob.tasks.phrases import Phrase, words_of

        archive = open_archive(
            files,
            fetch,
            output,
            endpoint,
            graphs,
            to_graph=to_graph,
            update_url=update_endpoint,
            scheduler=scheduler,
            memory=memory,
        )
        stage("Inferring")
        targets, about, supposed = targets or [], about or [], list[Phrase](given or ())
        result: Posteriors | Chances
        if joint:
            kb = archive.load(*(word for phrase in joint for word in words_of(phrase)), given=supposed)
            result = kb.joint(*joint, method=method, seed=seed, memory=memory)
        elif evidence:
            result = archive.load(given=supposed).evidence_probability(memory=memory)
        elif most_probable:
            result = archive.load(*targets, about=about, given=supposed).most_probable(
                *targets, about=about, memory=memory
            )
        else:
            result = archive.infer(*targets, about=about, given=supposed, method=method, seed=seed, progress=stage)
        options = {"assignments": True} if assignments and format not in LISTINGS else {}
        stage("Writing")
        if output:
            result.save(output, format, **options)
        if to_graph is not None and isinstance(result, Posteriors):
            archive.publish(result, to_graph, assignments=assignments)

    for place in filter(None, [output, to_graph and f"the graph {to_graph}"]):
        tell(f"Wrote {counted(len(result), result.noun)} to {place}.")
    is_shown = not output and bool(asked or not to_graph)
    if is_shown and format == "table":
        limit = None if asked else _SCREENFULS
        is_coloured = isinstance(result, Posteriors) and has_colour(sys.stdout)
        show(result.table(limit, **{"colour": True} if is_coloured else {}))
        if not asked and len(result) > _SCREENFULS:
            fewer = "Get" if joint else "Choose some with --target and --about, or get"
            tell(f"{fewer} all with --format table or -o posteriors.csv.")
    elif is_shown:
        with destination(None) as out:
            result.write(out, format, **options)
    # Last, where a long table does not push them off the screen. A table on the screen has the notice already.
    if result.notice and (not is_shown or format != "table" or not sys.stdout.isatty()):
        tell(result.notice)
    tell_faults(result.warnings, "warning")


def _refuse_clashes(options: dict[str, object]) -> None:
    excluded = {
        "--most-probable": ["--joint", "--evidence-probability", "--method approximate", "--scheduler"],
        "--joint": ["--evidence-probability", "--target", "--about", "--assignments", "--to-graph", "--scheduler"],
        "--evidence-probability": [
            "--target",
            "--about",
            "--assignments",
            "--method approximate",
            "--to-graph",
            "--scheduler",
        ],
    }
    for question, others in excluded.items():
        for other in others:
            if options[question] and options[other]:
                raise typer.BadParameter(f"It does not go with {other}. Leave one of them out.", param_hint=question)
