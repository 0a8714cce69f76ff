"""The concepts of a knowledge base: their labels, and which are above which."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from ontoprob.arrays import Bools, Ints, concatenate, distinct, ints, locate
from ontoprob.graph import spelling
from ontoprob.graph.graph import Relation
from ontoprob.graph.terms import Terms
from ontoprob.graph.vocabulary import RDF, RDFS, SKOS
from ontoprob.toolkits.retrieval.collection import Thesaurus
from ontoprob.toolkits.retrieval.vocabulary import FRAMEWORKS, LABELS
from ontoprob.words import language_of

if TYPE_CHECKING:
    from ontoprob.knowledge_base import KnowledgeBase

_SCHEMA = "http://www.w3.org/"


def is_concept(terms: Terms, numbers: Ints, units: Ints) -> Bools:
    texts = terms.texts(numbers)
    is_framework = texts.str.contains(f"^<({'|'.join(map(pl.escape_regex, FRAMEWORKS))})")
    found: Bools = (texts.str.contains("^<[^<]") & ~is_framework).to_numpy() & (locate(units, numbers) < 0)
    return found


def tagged_texts(terms: Terms, literals: Ints, language: str) -> pl.DataFrame:
    """The `text` and the `language` of each."""
    spelled = terms.texts(literals)
    tags = spelled.str.tail(64).str.extract('"@([^"]+)$').fill_null("")
    known = {tag: language_of(tag) or language for tag in tags.unique()}
    languages = tags.replace_strict(known, return_dtype=pl.String) if known else tags
    return pl.DataFrame({"text": spelling.lexicals(spelled), "language": languages})


def read_thesaurus(kb: KnowledgeBase, units: Ints, depicted: Ints, language: str) -> tuple[Thesaurus, Ints]:
    """Of all that has a label or a place in a hierarchy, but properties; and the terms of those concepts, sorted."""
    graph, terms = kb.certainty.closure.graph, kb.dataset.graph.terms
    wider = graph[RDFS.subClassOf] | graph[SKOS.broader] | graph[SKOS.broaderTransitive] | graph[SKOS.broadMatch]
    wider |= (graph[SKOS.narrower] | graph[SKOS.narrowerTransitive] | graph[SKOS.narrowMatch]).inverse
    wider |= graph[SKOS.exactMatch] | graph[SKOS.exactMatch].inverse
    named = distinct(concatenate([depicted, wider.subjects, wider.objects, *(graph[each].subjects for each in LABELS)]))
    types = graph[RDF.type].about(named[locate(units, named) < 0])
    is_schema = terms.texts(types.objects).str.contains(rf"^<{_SCHEMA}.*(Property|Ontology)>$").to_numpy()
    concepts = distinct(np.append(np.setdiff1d(named, np.append(units, types.subjects[is_schema])), types.objects))
    concepts = distinct(np.append(concepts[is_concept(terms, concepts, units)], depicted))

    steps = (wider | types).about(concepts)
    uppers = locate(concepts, steps.objects)
    steps = Relation.of(locate(concepts, steps.subjects)[uppers >= 0], uppers[uppers >= 0])
    above = new = Relation.of(np.arange(len(concepts)), np.arange(len(concepts)))
    while new:
        rows, reached = steps.follow(new.objects)
        new = Relation.of(new.subjects[rows], reached) - above
        above |= new

    rows, literals = map(concatenate, zip(*(graph[each].follow(concepts) for each in LABELS), strict=True))
    is_text = terms.is_literal(literals)
    labels = tagged_texts(terms, literals[is_text], language).with_columns(concept=rows[is_text])
    bare = ints(np.setdiff1d(np.arange(len(concepts)), rows[is_text]))
    local_names = (
        kb.names.labels(concepts[bare]).str.replace_all(r"(\p{Ll})(\p{Lu})", "$1 $2").str.replace_all("_", " ")
    )
    unlabelled = pl.DataFrame({"text": local_names}).with_columns(language=pl.lit(language), concept=bare)
    is_foreign = ~pl.col("language").is_in([language, "en"])
    labels = pl.concat([labels, unlabelled]).sort("concept", is_foreign, maintain_order=True)
    hierarchy = pl.DataFrame({"concept": above.subjects, "above": above.objects})
    return Thesaurus(terms.lexicals(concepts).to_list(), labels, hierarchy), concepts
