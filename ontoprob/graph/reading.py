"""Reading files and graphs, with what they import, into one dataset."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from os import PathLike, fspath
from os.path import expanduser
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import polars as pl

from ontoprob.arrays import concatenate
from ontoprob.errors import Fault, FileError
from ontoprob.graph import crm
from ontoprob.graph.dataset import Dataset
from ontoprob.graph.graph import Delta
from ontoprob.graph.imports import Source, with_imports
from ontoprob.graph.live import is_live, live_ontologies, parse_live
from ontoprob.graph.names import Names, prefix_faults
from ontoprob.graph.parsed import Parsed
from ontoprob.graph.parsing import parse_graph
from ontoprob.graph.parts import Part, dataset_of
from ontoprob.graph.spelling import TRIPLE_START
from ontoprob.graph.syntaxes import ADDRESS, is_file
from ontoprob.graph.vocabulary import OP, RDF

if TYPE_CHECKING:
    import owlready2
    import rdflib

    from ontoprob.graph.web import Web

_AS_LABELLED = 0
"""The scope of the blank nodes of rdflib graphs, whose labels their owner knows them by."""
_RANDOM_LABEL = "^_:[0-9a-f]{24,32}$"
"""What the parser calls a blank node that has no label."""


Readable: TypeAlias = "str | PathLike[str] | rdflib.Graph | owlready2.Ontology | owlready2.World | Source"


def read(*sources: Readable, fetch: bool = False) -> Dataset:
    """Reads files in any syntax, rdflib graphs and owlready2 ontologies or worlds, and all that they import.

    With `fetch`, what is in no local file comes from the network: sources, imports and JSON-LD contexts.

    Raises `FileError`, with a fault for each file that cannot be read, or `LimitError`.
    """
    web = None
    if fetch:
        from ontoprob.graph.web import Web

        web = Web()
    found, import_warnings = with_imports(_given(sources, web), web)
    found += _crm_bridges(found)
    parts = [without_results(source.parsed) for source in found]
    for n, source in enumerate(found):
        if source.blank_scope != _AS_LABELLED:
            parts[n] = blanks_apart(parts[n], f"f{source.blank_scope or n + 1}")
    dataset = dataset_of(
        [Part(each.name, each.path, bool(each.importer), parsed) for each, parsed in zip(found, parts, strict=True)]
    )
    warnings = [warning for source in found for warning in source.parsed.warnings]
    return replace(dataset, warnings=(*warnings, *import_warnings, *prefix_faults(dataset), *_ill_formed(dataset)))


def with_warnings(dataset: Dataset, delta: Delta) -> Dataset:
    """A dataset that has just been changed, with the warnings that its triples now call for."""
    terms, changed = dataset.graph.terms, delta.both
    objects = concatenate([relation.objects for relation in changed.relations.values()])
    if not (changed[OP.prefix] or terms.is_ill_formed(objects).any()):
        return dataset
    kept = (warning for warning in dataset.warnings if warning.code not in ("bad-prefix", "ill-formed-literal"))
    return replace(dataset, warnings=(*kept, *prefix_faults(dataset), *_ill_formed(dataset)))


def _ill_formed(dataset: Dataset) -> list[Fault]:
    """A warning of literals such as "1,5"^^xsd:decimal, which would fail every comparison unnoticed."""
    literals = dataset.graph.terms.starting_with('"')
    if not len(literals := literals[dataset.graph.terms.is_ill_formed(literals)]):
        return []
    subjects, predicates, objects = dataset.graph.columns()
    first = np.argmax(objects == literals[0])
    file, line = dataset.position(subjects[first], predicates[first], objects[first])
    message = f"{Names(dataset).short(literals[0])} is not written as its datatype requires, so it has no value."
    message += f" Nor have {len(literals) - 1} more." if len(literals) > 1 else ""
    cure = "Write numbers as 1234.5, dates as 2020-01-31, years as 0850 and Booleans as true or false."
    return [Fault("ill-formed-literal", message, cure, file=file, line=line)]


def _given(sources: Iterable[object], web: Web | None) -> list[Source]:
    """Each source once, however often it is named."""
    found: dict[object, Source] = {}
    worlds: dict[int, int] = {}
    faults: list[Fault] = []
    for source in sources:
        try:
            if is_live(source):
                for ontology in live_ontologies(source):
                    name = f"owlready2 ontology {ontology.base_iri}"
                    scope = worlds.setdefault(id(ontology.world), len(found) + 1)
                    found[id(ontology)] = Source(name, None, parse_live(ontology, name), blank_scope=scope)
            elif not isinstance(source, str | PathLike):
                found[id(source)] = _of_graph(source, len(found) + 1)
            elif web and isinstance(source, str) and ADDRESS.match(source):
                found[source] = Source.of_address(source, None, web)
            else:
                path = Path(expanduser(source))  # noqa: PTH111 (`Path.expanduser` raises on an unknown user)
                if (key := path.resolve() if is_file(path) else path) not in found:
                    found[key] = Source.of_file(path.absolute(), fspath(source), web=web)
        except FileError as error:
            faults += error.faults
    if faults:
        raise FileError(*faults)
    return list(found.values())


def _of_graph(source: object, place: int) -> Source:
    if isinstance(source, Source):
        return source
    if isinstance(source, Parsed):
        return Source("the imported files", None, source)
    import rdflib

    if not isinstance(source, rdflib.Graph):
        message = f"Source {place} is of type {type(source).__name__}."
        cure = "Give each path, rdflib graph or owlready2 ontology as an argument."
        raise FileError(Fault("unsupported-source", message, cure))
    return Source(f"rdflib graph {place}", None, parse_graph(source), blank_scope=_AS_LABELLED)


def _crm_bridges(sources: list[Source]) -> list[Source]:
    """A further import that ties old names of CIDOC CRM to the current ones, if the input has any."""
    axioms = sorted({axiom for source in sources for axiom in crm.bridges(source.parsed.spellings)})
    if not axioms:
        return []
    return [Source("CIDOC CRM's old and new names", None, Parsed.of(pl.DataFrame(axioms, orient="row")), sources[0])]


def without_results(parsed: Parsed) -> Parsed:
    """Posteriors are never evidence, so they and their runs are left out."""
    is_result = parsed.spellings.str.contains("^<urn:ontoprob:(posterior|run):")
    if posteriors := parsed.subjects(parsed.having(RDF.type, OP.Posterior)):
        is_result |= parsed.spellings.is_in(posteriors)
    if not is_result.any():
        return parsed
    return parsed.only(~is_result.to_numpy()[parsed.triples[0]] & ~parsed.having(OP.posterior))


def blanks_apart(parsed: Parsed, file: str) -> Parsed:
    """Gives blank nodes labels that no other file has, and that are the same on every run."""
    spellings = parsed.spellings.clone()
    blanks = spellings.str.starts_with("_").arg_true()
    holders = spellings.str.contains(f'^{re.escape(TRIPLE_START)}[^"]* _:').arg_true()
    if not len(blanks) + len(holders):
        return parsed
    # A literal comes last in a triple term, so the words before the first quote are terms.
    head, literal = spellings.gather(holders).str.extract_groups('^([^"]*)(.*)$').struct.unnest()
    words = head.str.split(" ")
    inner = words.explode().drop_nulls()
    old = pl.concat([spellings.gather(blanks), inner.filter(inner.str.starts_with("_"))]).unique(maintain_order=True)
    is_random = old.str.contains(_RANDOM_LABEL)
    new = (f"_:{file}b" + is_random.cum_sum().cast(pl.String)).zip_with(is_random, f"_:{file}_" + old.str.slice(2))
    spellings.scatter(blanks, spellings.gather(blanks).replace(old, new))
    spellings.scatter(holders, words.list.eval(pl.element().replace(old, new)).list.join(" ") + literal)
    return replace(parsed, spellings=spellings)
