"""`import_`: tells ontologies from foreign files, and hands each of those to its format."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from ontoprob.bundled import ONTOLOGIES
from ontoprob.errors import Fault, FileError, QueryError
from ontoprob.formats.bkb import text as bkb_text
from ontoprob.formats.bkb.triples import read_bases
from ontoprob.formats.imported import DEFAULT_BASE, Imported
from ontoprob.formats.media import MediaOptions, is_media, read_media
from ontoprob.formats.media import files as media_files
from ontoprob.formats.music import files as music_files
from ontoprob.formats.music.options import MusicOptions
from ontoprob.formats.music.tabulation import read_tunes
from ontoprob.formats.networks import files as network_files
from ontoprob.formats.networks.fragment import read_networks
from ontoprob.formats.networks.objects import is_pgmpy
from ontoprob.formats.prowl import files as prowl_files
from ontoprob.formats.reading import Format, Reading, Request
from ontoprob.formats.tables import grids
from ontoprob.formats.tables.conversion import convert, read_tables
from ontoprob.formats.tables.ontology import Ontology
from ontoprob.formats.tables.options import TableOptions
from ontoprob.graph.inputs import with_files
from ontoprob.graph.reading import read
from ontoprob.graph.spelling import NOT_IN_IRI
from ontoprob.graph.writing import to_rdflib

if TYPE_CHECKING:
    import rdflib
    from pgmpy.models import DiscreteBayesianNetwork


def _read_media(paths: list[Path], request: Request) -> Reading:
    media = read_media(paths, request.base, request.media)
    return Reading((), [media.triples], media.summary, media.warnings, media.prefixes, media.files)


NETWORKS = Format(network_files.EXTENSIONS, read_networks, xml_mark=b"<bif", is_model=True)
FORMATS = (
    NETWORKS,
    Format(prowl_files.EXTENSIONS, prowl_files.read_prowl, is_model=True, recognises=prowl_files.is_prowl),
    Format(bkb_text.EXTENSIONS, read_bases, is_model=True),
    Format(grids.EXTENSIONS, read_tables),
    Format(music_files.EXTENSIONS, read_tunes, xml_mark=b"<score-"),
    Format(media_files.EXTENSIONS, _read_media, recognises=is_media),
)
"""A file goes to the first that claims it. One that none claims is an ontology."""


def import_(
    *sources: str | os.PathLike[str] | rdflib.Graph | DiscreteBayesianNetwork,
    base: str | None = None,
    tables: TableOptions | None = None,
    music: MusicOptions | None = None,
    media: MediaOptions | None = None,
    cases: str | Iterable[str] = (),
    fetch: bool = False,
) -> Imported:
    """Turns CSV files, spreadsheets and tunes into RDF in the terms of the ontologies among the sources.

    With no ontology, the bundled heritage ontology is used. A new individual is `base` followed by its name. Tunes
    become the tables "tunes" and "bars", so `tables` applies to them too.

    MPEG-7, subtitles, ELAN files, video and sound become videos, scenes and shots of the bundled media ontology.

    A Bayesian network, in a file or from pgmpy, becomes a model over the class `Case`, and `cases` names some members.
    So does a model of UnBBayes become one of ours, with any findings files, which may also be given beside that result.

    With `fetch`, the ontologies and their imports may come from the network. Foreign files never do.

    Raises `FileError` with a fault for each column or cell that cannot be read or could mean two things, and
    `QueryError` for an option that fits nothing.
    """
    named = dict.fromkeys(Path(each) for each in sources if isinstance(each, str | os.PathLike))
    foreign = {path: format for path in named if (format := next((f for f in FORMATS if f.claims(path)), None))}
    files: dict[Format, list[object]] = {each: [path for path in foreign if foreign[path] is each] for each in FORMATS}
    files[NETWORKS] += filter(is_pgmpy, sources)
    if not any(files.values()):
        cure = f"Name a file that ends in one of {', '.join(each for f in FORMATS for each in f.extensions)}."
        raise FileError(Fault("nothing-to-import", "None of the sources is in a format that is imported.", cure))
    if cases and not files[NETWORKS]:
        raise QueryError(Fault("bad-option", "Only a Bayesian network takes cases.", "Give one, or leave them out."))
    given = [x for x in sources if not (Path(x) in foreign if isinstance(x, str | os.PathLike) else is_pgmpy(x))]
    models, others = ({f: own for f, own in files.items() if own and f.is_model == wanted} for wanted in (True, False))
    dataset = read(*given or [ONTOLOGIES / ("ontoprob.ttl" if models else "heritage.ttl")], fetch=fetch)
    namespace, members = _namespace(base or DEFAULT_BASE), [cases] if isinstance(cases, str) else list(cases)
    request = Request(
        Ontology(dataset),
        namespace,
        tables or TableOptions(),
        music or MusicOptions(),
        media or MediaOptions(),
        members,
        is_base_given=bool(base),
    )
    readings = [format.read(own, request) for format, own in models.items()]
    prefixes = dict(request.ontology.names.prefixes) | {p: iri for each in readings for p, iri in each.prefixes.items()}
    if models and others:
        model = to_rdflib(pl.concat(each for reading in readings for each in reading.triples), prefixes)
        request = replace(request, ontology=Ontology(read(*given, model, fetch=fetch)))
    readings += _read(others, request)
    prefixes = {p: iri for each in readings for p, iri in each.prefixes.items()} | prefixes
    triples = pl.concat(each for reading in readings for each in reading.triples)
    summary = [] if given or models else ["No ontology was given, so the bundled heritage ontology is used."]
    summary += (line for reading in readings for line in reading.summary)
    warnings = (*dataset.warnings, *(fault for reading in readings for fault in reading.warnings))
    if namespace not in prefixes.values():
        prefixes.setdefault("data", namespace)
    paths = [*foreign, *(path for reading in readings for path in reading.files)]
    inputs = with_files(paths, dataset)
    triples = triples.unique(maintain_order=True) if models else triples
    return Imported(triples, prefixes, tuple(summary), warnings, inputs, is_model=bool(models))


def _read(files: dict[Format, list[object]], request: Request) -> list[Reading]:
    readings = [format.read(own, request) for format, own in files.items()]
    if sheets := [sheet for reading in readings for sheet in reading.sheets]:
        triples, summary, warnings = convert(sheets, request.ontology, request.base, request.tables)
        readings.append(Reading(triples=[triples], summary=summary, warnings=warnings))
    return readings


def _namespace(base: str) -> str:
    if not re.fullmatch(rf"[A-Za-z][A-Za-z0-9+.-]*:[^{NOT_IN_IRI}]+", base):
        cure = f"Give one such as --base {DEFAULT_BASE}"
        raise QueryError(Fault("bad-option", f"The base {base} is not a full IRI.", cure))
    return base + "#" if base[-1].isalnum() and "#" not in base else base
