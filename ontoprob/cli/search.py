"""`ontoprob search`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from ontoprob.cli.delivery import ListingFormat, deliver, listing_format
from ontoprob.cli.options import Encoding, Fetch, Files, Output
from ontoprob.cli.terminal import progress, tell
from ontoprob.results.formats import LISTINGS
from ontoprob.results.wording import counted

_Query = Annotated[
    str,
    typer.Option(
        "--query", "-q", metavar="WORDS", help="Words, perhaps with AND, OR, NOT and contexts, as in creator:bbc."
    ),
]
_Units = Annotated[
    list[str] | None,
    typer.Option("--unit", metavar="KIND", help="Only shot, scene, video or still. May be repeated."),
]
_Weights = Annotated[
    Literal["bm25", "tfidf"],
    typer.Option("--weights", case_sensitive=False, help="tfidf is the model as de Campos and others published it."),
]
_Utilities = Annotated[
    str, typer.Option("--utilities", metavar="NAME", help="context, sid, cid, or numbers such as 1,1,0.7,0.")
]


def search(
    files: Files,
    query: _Query,
    top: Annotated[int, typer.Option("--top", metavar="K", min=1, help="How many results.")] = 10,
    unit: _Units = None,
    reel: Annotated[Path | None, typer.Option(metavar="OUT.mp4", help="Cut the results into one video.")] = None,
    language: Annotated[str | None, typer.Option(metavar="TAG", help="Of text that has no language tag.")] = None,
    encoding: Encoding = None,
    weights: _Weights = "bm25",
    utilities: _Utilities = "context",
    overlap: Annotated[bool, typer.Option("--overlap", help="Keep results that share moments.")] = False,
    index: Annotated[Path | None, typer.Option(metavar="FILE", help="Keep the index here, not in the cache.")] = None,
    no_index: Annotated[bool, typer.Option("--no-index", help="Neither use nor keep an index file.")] = False,
    format: ListingFormat = None,
    output: Output = None,
    fetch: Fetch = False,
) -> None:
    """Find the shots, scenes and videos that answer a query.

    The files are any mix of videos, subtitles, MPEG-7, ELAN, ontologies, models and data.
    """
    format = listing_format(output, format, LISTINGS)
    if index and no_index:
        raise typer.BadParameter("It cannot go with --index.", param_hint="--no-index")
    with progress("Reading") as stage:
        from ontoprob.toolkits.retrieval import sources

        cache = index or not no_index
        collection = sources.index(
            *files, weights=weights, language=language, encoding=encoding, cache=cache, fetch=fetch, progress=stage
        )
        stage("Searching")
        hits = collection.search(query, top=top, unit=unit or (), utilities=utilities, overlap=overlap)

    deliver(hits, output, format, counted(len(hits), "result"))
    if reel:
        with progress("Cutting the reel"):
            seconds = hits.reel(reel)
        tell(f"Wrote a reel of {seconds:.1f} s to {reel}.")
