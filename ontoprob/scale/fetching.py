"""Reads from a store what a question bears on, so that the answer is as if the store were one more file."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np
import polars as pl

from ontoprob.arrays import NO_INTS, Ints, distinct
from ontoprob.errors import Fault, ModelError
from ontoprob.graph import crm
from ontoprob.graph.dataset import Dataset
from ontoprob.graph.graph import Delta, Graph
from ontoprob.graph.parsed import Parsed
from ontoprob.graph.parts import Part, dataset_of, parts_of, spelled
from ontoprob.graph.reading import with_warnings, without_results
from ontoprob.graph.vocabulary import OP, RDFS, SKOS
from ontoprob.remote.endpoint import Endpoint
from ontoprob.remote.reader import Reader
from ontoprob.scale.axioms import axioms_of, declarations
from ontoprob.scale.budget import Budget
from ontoprob.scale.outline import MENTIONS
from ontoprob.scale.question import Question
from ontoprob.scale.sources import LocalSource, UntraceableError
from ontoprob.scale.splitting import STAND_INS, STORE, USED_IN_STORE, Splitter
from ontoprob.scale.stored import StoreSource


def fetched(files: Dataset, endpoint: Endpoint, question: Question, budget: Budget) -> Dataset:
    """The files, and all in the store that bears on the question."""
    fetcher = Fetcher(parts_of(files), endpoint, question, budget)
    about = fetcher.splitter.plan.outline.about
    dataset = dataset_of(fetcher.around(about) if len(about) else fetcher.everything(), files.warnings)
    return with_warnings(dataset, Delta(dataset.graph, Graph(dataset.graph.terms, {})))


class Fetcher:
    """Making one reads the store's axioms. Every method raises `FileError` rather than give less than there is."""

    def __init__(self, files: Sequence[Part], endpoint: Endpoint, question: Question, budget: Budget) -> None:
        self.reader, self._budget = Reader(endpoint), budget
        store = StoreSource(self.reader)
        axioms = axioms_of(store, with_model=False)
        if axioms[OP.confidence] and axioms_of(LocalSource(dataset_of(files).graph))[OP.confidence]:
            message = "The files and the store both have doubtful axioms or rules. One in both would count twice."
            raise ModelError(Fault("doubts-in-both", message, "Keep them in the files or in the store."))
        own, declared = Parsed.joined([spelled(axioms), store.fleeting()]), spelled(declarations(store))
        self._fixed = [*files, Part(STORE, None, False, without_results(own)), *_bridges(own, declared)]
        self.dataset = dataset_of([*self._fixed, Part(USED_IN_STORE, None, True, declared)])
        """The files and the axioms. Its dictionary also gets the terms that are fetched one by one."""
        terms = self.dataset.graph.terms
        self._store = store.under(terms)
        labels = [terms[RDFS.label], terms[SKOS.prefLabel]] if question.about else []
        self.splitter = Splitter(self.dataset, question, [self._store], labels)

    def hands(self, count: Callable[[int], int]) -> list[pl.Series]:
        """The individuals of each share, by name. Raises `UntraceableError`."""
        hands = [*map(self.dataset.graph.terms.texts, self.splitter.dealt(count))]
        if self.reader.has_mended or any(hand.str.starts_with("_").any() for hand in hands):
            raise UntraceableError("Some individuals have no name that a query can hold.")
        return hands

    def listing(self, hands: Sequence[pl.Series], warnings: tuple[Fault, ...]) -> Dataset:
        """The files and axioms, with what all shares have in common and a mention of each individual."""
        common, mentions = self.splitter.share(NO_INTS), pl.lit(MENTIONS)
        listed = Parsed.of(pl.select(s=mentions, p=mentions, o=pl.concat(hands)))
        return dataset_of([*common, Part(STAND_INS, None, True, listed)], warnings)

    def around(self, individuals: Ints) -> list[Part]:
        """What some individuals lead to; or everything, if there is no telling."""
        with suppress(UntraceableError):
            parts = self.splitter.share(individuals)
            if not self.reader.has_mended:  # A query for a mended IRI finds nothing.
                self.reader.confirm()
                return [part._replace(parsed=without_results(part.parsed)) for part in parts]
        return self.everything()

    def everything(self) -> list[Part]:
        """The triples of every property and class that the model may read, directly or through rules."""
        plan, terms = self.splitter.plan, self.dataset.graph.terms
        predicates = plan.all_predicates
        if self._budget.memory:
            self._budget.hold(self._store.count(predicates))
        facts = without_results(self._store.bulk(predicates, plan.classes()))
        subjects, objects = (facts.spellings.gather(distinct(column)) for column in facts.triples[::2])
        values = pl.concat([objects, terms.texts(np.append(plan.constants, plan.outline.named))])
        bare = values.filter(values.str.contains("^<[^<]") & ~values.is_in(subjects.implode())).unique().sort()
        described = self.splitter.gatherer.described(terms.as_spelled(bare.to_list(), is_adding=True))
        self.reader.confirm()
        parts = [*self._fixed, Part(STORE, None, False, facts)]
        named = terms.texts(plan.outline.named)
        is_missing = ~np.any([named.is_in(part.parsed.spellings.implode()).to_numpy() for part in parts], axis=0)
        stand_ins = described | plan.outline.introductions(plan.outline.named[is_missing])
        return [*parts, Part(STAND_INS, None, True, spelled(stand_ins))]


def _bridges(*parsed: Parsed) -> list[Part]:
    axioms = crm.bridges(pl.concat([each.spellings for each in parsed]))
    name = "CIDOC CRM's names in the store"
    return [Part(name, None, True, Parsed.of(pl.DataFrame(axioms, orient="row")))] if axioms else []
