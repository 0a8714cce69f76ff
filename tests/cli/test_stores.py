"""With the facts in a store, each command answers as it does with them in a file."""

import csv
import io
import json

import pytest

from tests.remote.fixtures import oxigraph  # noqa: F401

PREFIXES = """@prefix : <http://example.org/model#> . @prefix op: <https://w3id.org/ontoprob#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""
MODEL = """
:Old rdfs:subClassOf :Dance ; op:distribution "{ true = 0.3, false = rest }" .
:Slow rdfs:subClassOf :Step ; op:context "?this :of ?dance" ;
    op:distribution "if :Old(?dance) { true = 0.8, false = rest } else { true = 0.1, false = rest }" .
:Filmed a owl:Class ; rdfs:subClassOf :Dance ; op:defaultChoice false .
:cost a op:Utility ; op:population "?this a :Dance" ; op:utility "if :Filmed(?this) { -4 } else { 0 }" .
:pride a op:Utility ; op:population "?this a :Village" ; op:context "?this :keeps ?dance" ;
    op:utility "10 * count(:Filmed(?dance) and :Old(?dance))" .
:of a owl:ObjectProperty . :keeps a owl:ObjectProperty . :Village a owl:Class .
"""
FACTS = """
:a a :Dance . :b a :Dance . :north a :Village ; :keeps :a, :b .
:a1 a :Slow ; :of :a . :a2 a :Step ; :of :a . :b1 a :Step ; :of :b .
"""


@pytest.fixture
def sources(oxigraph, project):  # noqa: F811
    (project / "m.ttl").write_text(PREFIXES + MODEL)
    (project / "facts.ttl").write_text(PREFIXES + FACTS)
    oxigraph.load(project / "facts.ttl", "urn:facts")
    return "m.ttl facts.ttl", f"m.ttl --endpoint {oxigraph.url} --from-graph urn:facts"


@pytest.mark.parametrize(
    "question",
    ["explain --target :Old --about :a", "advise --target :Old --about :a", "advise --about :a", "advise"],
)
def test_listings(ontoprob, sources, question):
    local, remote = (
        [row | {"file": "", "line": ""} for row in csv.DictReader(io.StringIO(ontoprob(f"{question} {source}")[0]))]
        for source in sources
    )
    assert local
    assert remote == local


def test_a_network_and_its_picture(ontoprob, sources, project):
    keys, pictures = [], []
    for source in sources:
        ontoprob(f"export {source} --target :Old --about :a -o out.net")
        ontoprob(f"draw {source} --target :Old --about :a -o out.svg")
        keys.append(json.loads((project / "out.net.json").read_text()))
        pictures.append((project / "out.svg").read_text())
    assert (keys[0], pictures[0]) == (keys[1], pictures[1])


def test_a_model_is_not_exported_from_a_store(ontoprob, sources):
    assert "Only a network" in ontoprob(f"export {sources[1]} -o out.ubf", 2)[1]
