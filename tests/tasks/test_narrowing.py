import random

import pyoxigraph
import pytest

from ontoprob.graph.queries.spelled import spelled
from ontoprob.grounding.ssbn import SSBN

MODEL = """:Polka a :Type . :Waltz a :Type . :a a :Dance ; :in :Arta ; owl:sameAs :twin . :b a :Dance ; :year 1950 .
:c a :Dance ; :type :Polka ; :in :Arta . :a :near :b {| op:confidence 0.6 |} . :b a :Filmed {| op:confidence 0.1 |} .
:type a owl:FunctionalProperty ; rdfs:domain :Dance ; rdfs:range :Type ;
    op:distribution "{ :Polka = 0.25, :Waltz = rest }" .
:Old rdfs:subClassOf :Dance ;
    op:distribution "if :type(?this) = :Polka { true = 0.5, false = 0.5 } else { false = 1 }" .
"""
PARTS = [
    ["rdf:subject ?d", "rdf:subject ?d", "rdf:subject :a", "rdf:subject :twin", "rdf:subject :Arta"],
    ["rdf:predicate ?v", "rdf:predicate :type", "rdf:predicate rdf:type", "rdf:predicate :near", "a op:Posterior"],
    ["rdf:object ?o", "rdf:object :Old", "rdf:object :Polka", "?any :Waltz", "rdf:subject/:in ?o"],
]
OTHERS = [
    *("?d :in :Arta .", "?d :year 1950 .", "?d a :Dance .", "VALUES ?d { :b :c }", "VALUES ?v { :type UNDEF }"),
    *("FILTER (?p >= 0.25)", "FILTER (0.5 > ?p)", "FILTER (?d = :b)", "FILTER (?o != :Polka)", "?o a ?class ."),
    *("OPTIONAL { ?x rdf:object ?w }", "MINUS { ?x rdf:subject :b }", "OPTIONAL { [] rdf:subject ?d ; rdf:object ?w }"),
    "FILTER NOT EXISTS { [] rdf:subject ?d ; op:probability ?q FILTER (?q > ?p) }",
    "{ ?d :in :Arta } UNION { ?y rdf:subject :b }",
]


def test_a_query_finds_what_it_would_among_all_posteriors(knowledge):
    kb, rng, store = knowledge(MODEL), random.Random(0), pyoxigraph.Store()
    triples = [*kb.infer().triples().rows(), *spelled(kb._entailed.graph()).rows()]
    store.load("".join(f"{s} {p} {o} .\n" for s, p, o in triples), pyoxigraph.RdfFormat.N_TRIPLES)
    for _ in range(50):
        star = " ; ".join(["?x op:probability ?p", *(rng.choice(each) for each in PARTS if rng.random() < 0.8)])
        parts = [f"{star} .", *rng.sample(OTHERS, rng.randint(0, 2))]
        query = f"SELECT ?x ?d ?o ?w {{ {' '.join(rng.sample(parts, len(parts)))} }}"
        expected = [
            tuple(each and each.value for each in row) for row in store.query(query, prefixes=dict(kb.names.prefixes))
        ]
        assert sorted(kb.query(query).to_polars().rows(), key=str) == sorted(expected, key=str), query


@pytest.mark.parametrize(
    ("where", "targets", "about"),
    [
        ("[] rdf:subject :b ; rdf:predicate :type ; op:probability ?p", [":type"], [":b"]),
        (
            "?d :year 1950 . [] rdf:subject ?d ; rdf:predicate rdf:type ; rdf:object :Old ; op:probability ?p",
            [":Old"],
            [":b"],
        ),
        ("VALUES ?d { :b } OPTIONAL { [] rdf:subject ?d ; op:probability ?p }", [], [":b"]),
    ],
)
def test_only_what_is_named_is_inferred(where, targets, about, knowledge, monkeypatch):
    kb, asked = knowledge(MODEL), []
    monkeypatch.setattr(
        "ontoprob.knowledge_base.SSBN", lambda *given, **more: asked.append(given[1:]) or SSBN(*given, **more)
    )
    assert len(kb.query(f"SELECT ?p {{ {where} }}"))
    assert [[kb.names.short(term) for term in each] for each in asked[0]] == [targets, about]
