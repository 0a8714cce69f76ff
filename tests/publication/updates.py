"""Random updates of any input, and a fresh run on the same triples to compare their sum with."""

from collections import Counter
from random import Random

import polars as pl
import pytest

from ontoprob import KnowledgeBase
from ontoprob.errors import ModelError, OntoprobError
from ontoprob.graph.dataset import Dataset, Document
from ontoprob.graph.graph import Graph
from ontoprob.graph.parsed import Parsed
from ontoprob.graph.parts import number_together
from ontoprob.graph.queries.spelled import spelled
from ontoprob.graph.vocabulary import OP, OWL, PROV, RDF, RDFS, XSD
from ontoprob.publication import Publication

LANGUAGES = tuple(f"<{each}" for each in (RDF.iri, RDFS.iri, OWL.iri, OP.iri, "http://www.w3.org/2003/11/swrl"))
NUMBERS = {OP.probability, OP.mean, OP.standardDeviation}
EXACTLY = {"method": "exact", "memory": 1 << 24}


def is_fact(triple):
    return not triple[2 if triple[1] == RDF.type else 1].startswith(LANGUAGES)


class Mirror:
    """What an endpoint would hold: the quads of the first publication, and then each change."""

    def __init__(self, publication):
        self.publication = publication
        lines = b"".join(publication.quads()).decode().splitlines()
        self.lines = set(lines)
        assert len(lines) == len(self.lines)

    def change(self, added=(), removed=(), prefixes=None):
        self.publication, change = self.publication.changed(added, removed, prefixes)
        gone, come = (set(quads.decode().splitlines()) for quads in (change.removed, change.added))
        assert gone <= self.lines
        assert come.isdisjoint(self.lines)
        self.lines -= gone
        self.lines |= come
        return gone, come

    def graph(self, name):
        end = f" <urn:ontoprob:graph:{name}> ."
        return {tuple(line.removesuffix(end).split(" ", 2)) for line in self.lines if line.endswith(end)}


def comparable(triples):
    """The numbers of the posteriors, and all else that is said of them but their run."""
    own = [triple for triple in triples if triple[0].startswith("<urn:ontoprob:posterior:")]
    numbers = [((s, p), float(o.split('"')[1])) for s, p, o in own if p in NUMBERS]
    assert len(dict(numbers)) == len(numbers)
    return dict(numbers), {triple for triple in own if triple[1] not in (*NUMBERS, PROV.wasGeneratedBy)}


def fresh_run(documents):
    """From (prefixes, is imported, triples): the knowledge base, and its posteriors as triples."""
    frames = [pl.DataFrame(sorted(triples), dict.fromkeys("spo", pl.String), orient="row") for *_, triples in documents]
    terms, numbered = number_together([Parsed.of(frame) for frame in frames if len(frame)])
    graphs = [Graph.of(terms, *triples) for triples in numbered]
    held = [each for each in documents if each[2]]
    own = [Document("fresh", None, each[0], graph, each[1]) for each, graph in zip(held, graphs, strict=True)]
    whole = Graph(terms, {})
    for graph in graphs:
        whole |= graph
    kb = KnowledgeBase(Dataset(tuple(own), whole))
    try:
        return kb, kb.infer(**EXACTLY).triples().rows()
    except ModelError as error:
        if error.faults[0].code == "no-model":
            return kb, []
        raise


def assert_same(mirror, kb, posteriors):
    asserted = set(spelled(kb.dataset.graph).rows())
    assert mirror.graph("asserted") == asserted
    assert {row for each in mirror.publication.kb.dataset.documents for row in spelled(each.graph).rows()} == asserted
    assert mirror.graph("entailed") == set(spelled(kb._entailed.graph()).rows()) - asserted
    (numbers, rest), (expected, expected_rest) = comparable(mirror.graph("posteriors")), comparable(posteriors)
    assert rest == expected_rest
    assert numbers.keys() == expected.keys()
    assert all(abs(numbers[key] - value) <= 1e-9 * max(1, abs(value)) for key, value in expected.items())


class Updates:
    """`counts` tells how many were refused, and of the others how much each made the publication infer."""

    def __init__(self, kb, seed):
        self.random, self.counts, self.prefixes = Random(seed), Counter(), kb.names.prefixes
        self.mirror = Mirror(Publication(kb, **EXACTLY))
        self.documents = [(d.prefixes, d.imported, set(spelled(d.graph).rows())) for d in kb.dataset.documents]
        self.documents.append((self.prefixes, False, set()))
        self.history, self.serial, self.is_drastic, self.due = [], 0, False, []

    def run(self, count, *, check_every=1):
        """Each refusal is checked too: a fresh run must refuse the same triples."""
        for step in range(1, count + 1):
            self.is_drastic, is_due = False, self.due and self.due[0][0] <= step
            added, removed = self.due.pop(0)[1] if is_due else self._update()
            documents = [(*about, triples - set(removed)) for *about, triples in self.documents]
            documents[-1][2].update(set(added).difference(*(triples for *_, triples in documents)))
            try:
                self._change(added, removed)
            except OntoprobError:
                self.counts["refused"] += 1
                with pytest.raises(OntoprobError):
                    fresh_run(documents)
            else:
                self.documents = documents
                # The model is put back soon, or after a while there would be little of it left to test.
                if self.is_drastic:
                    self.due.append((step + self.random.randint(1, 4), (removed, added)))
                elif not is_due:
                    self.history.append((added, removed))
            if step % check_every == 0 or step == count:
                assert_same(self.mirror, *fresh_run(self.documents))
        return self.counts

    def _change(self, added, removed):
        self.last = added, removed  # for the report of a failure
        wholes, infer_all = [], Publication._infer_all
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Publication, "_infer_all", lambda *given: wholes.append(1) or infer_all(*given))
            self.mirror.change(added, removed, self.prefixes)
        is_patched = self.mirror.publication.kb.dataset.graph.terms._uses is not None
        self.counts["afresh" if not is_patched else "all inferred" if wholes else "local"] += 1

    def _update(self):
        self.own = sorted(triple for _, is_imported, triples in self.documents if not is_imported for triple in triples)
        self.facts = sorted(filter(is_fact, {*self.own, *(t for t in self.mirror.graph("entailed") if t[0][0] == "<")}))
        kinds = {
            self._finding: 4,
            self._soft: 3,
            self._denial: 1,
            self._delete: 5,
            self._link: 3,
            self._relink: 2,
            self._clone: 2,
            self._forget: 1,
            self._undo: 5,
            self._model: 1,
        }
        added, removed = [], []
        for kind in self.random.choices(list(kinds), list(kinds.values()), k=self.random.choice([1, 1, 1, 2, 3])):
            more, fewer = kind() if self.facts and self.own else self._undo()
            added, removed = [*added, *more], [*removed, *fewer]
        return added, [triple for triple in removed if triple not in added]

    def _new(self, form):
        self.serial += 1
        return form.format(self.serial)

    def _uncertain(self):
        stars = {}
        for subject, predicate, object_ in self.mirror.graph("posteriors"):
            stars.setdefault(subject, {})[predicate] = object_
        found = [(s[RDF.subject], s[RDF.predicate], s.get(RDF.object)) for s in stars.values() if RDF.subject in s]
        number = f'"{self.random.randint(1, 99) / 10}"^^{XSD.decimal}'
        return self.random.choice(sorted((s, p, o or number) for s, p, o in found) or self.facts)

    def _finding(self):
        return [self._uncertain()], []

    def _soft(self):
        is_plain = self.random.random() < 0.15
        triple = self.random.choice(self.facts) if is_plain else self._uncertain()
        self.is_drastic |= is_plain
        node, confidence = self._new("_:claim{}"), self.random.choice(["0.15", "0.3", "0.45", "0.85", "1.0"])
        said = [(OP.confidence, f'"{confidence}"^^{XSD.decimal}'), (OP.source, f'"{self.random.choice("abcd")}"')]
        annotated = OWL.annotatedSource, OWL.annotatedProperty, OWL.annotatedTarget
        more, asserted = self.random.choice(
            [
                ([(RDF.type, RDF.Statement), *zip((RDF.subject, RDF.predicate, RDF.object), triple, strict=True)], []),
                ([(RDF.type, OWL.Axiom), *zip(annotated, triple, strict=True)], [triple]),
                ([(RDF.reifies, f"<<( {' '.join(triple)} )>>")], [triple]),
            ]
        )
        return [*((node, *pair) for pair in said + more), *asserted], []

    def _denial(self):
        (subject, predicate, object_), node = self._uncertain(), self._new("_:denial{}")
        if predicate == RDF.type:
            return [(subject, RDF.type, node), (node, RDF.type, OWL.Class), (node, OWL.complementOf, object_)], []
        target = OWL.targetValue if object_[0] == '"' else OWL.targetIndividual
        said = [(OWL.sourceIndividual, subject), (OWL.assertionProperty, predicate), (target, object_)]
        return [(node, *pair) for pair in [(RDF.type, OWL.NegativePropertyAssertion), *said]], []

    def _delete(self):
        return [], [self.random.choice(list(filter(is_fact, self.own)) or self.own)]

    def _link(self):
        """Another triple like those that there are."""
        subject, predicate, _ = self.random.choice(self.facts)
        peers = [triple for triple in self.facts if triple[1] == predicate]
        if self.random.random() < 0.3:
            subject = self.random.choice(self.facts)[0]
        return [(subject, predicate, self.random.choice(peers)[2])], []

    def _relink(self):
        [(subject, predicate, object_)], _ = self._link()
        return [(subject, predicate, object_)], [each for each in self.own if each[:2] == (subject, predicate)]

    def _clone(self):
        subject, name = self.random.choice(self.facts)[0], self._new("<http://example.org/Aa#new{}>")
        added = [(name, p, o) for s, p, o in self.facts if s == subject and self.random.random() < 0.8]
        return added + [(s, p, name) for s, p, o in self.facts if o == subject and self.random.random() < 0.1], []

    def _forget(self):
        subject = self.random.choice(self.facts)[0]
        return [], [triple for triple in self.own if subject in triple[::2] and is_fact(triple)]

    def _undo(self):
        if not self.history:
            return [], []
        return self.history.pop(-self.random.randint(1, min(len(self.history), 8)))[::-1]

    def _model(self):
        (first, verb, _), (second, other, class_) = self.random.choices(self.facts, k=2)
        self.is_drastic = True
        distributions = [triple for triple in self.own if triple[1] == OP.distribution]
        options = [([], [self.random.choice(self.own)]), ([(first, OWL.sameAs, second)], [])]
        for term, _, text in self.random.sample(distributions, min(len(distributions), 1)):
            options += [([(term, OP.distribution, '"uniform"')], [(term, OP.distribution, text)])] * 2
        if verb != RDF.type:
            sort = self.random.choice([OWL.TransitiveProperty, OWL.SymmetricProperty, OWL.FunctionalProperty])
            options += [([(verb, RDF.type, sort)], []), ([(verb, OWL.inverseOf, self._new("<urn:x:inverse{}>"))], [])]
            options += [([(verb, RDFS.domain, class_)], [])] * (other == RDF.type)
        return self.random.choice(options)
