"""Each stated limit from both sides, and inputs that are small but would be slow or deep for a careless reader."""

import json

import pytest

import ontoprob
from ontoprob.errors import OntoprobError
from ontoprob.graph.reading import read
from tests.fuzz.mutation import HANG_SECONDS, _limit
from tests.fuzz.test_models import DANCES, HEADER, good

MANY = 100_000
IMPORTER = "<a:a> <http://www.w3.org/2002/07/owl#imports> <{}> ."
LAUGHS = '<!ENTITY a0 "ha">' + "".join(f'<!ENTITY a{n + 1} "{f"&a{n};" * 10}">' for n in range(11))


def xml(body, dtd="", attributes=""):
    namespaces = 'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://e/#"'
    return f"<!DOCTYPE rdf:RDF [{dtd}]><rdf:RDF {namespaces} {attributes}>{body}</rdf:RDF>"


def owl_xml(body, doctype=""):
    return f'{doctype}<Ontology xmlns="http://www.w3.org/2002/07/owl#">{body}</Ontology>'


def nested(opening, middle, closing, levels):
    return opening * levels + middle + closing * levels


def code_of(call, *arguments, **options):
    try:
        with _limit(HANG_SECONDS):
            call(*arguments, **options)
    except OntoprobError as error:
        return error.code
    return None


@pytest.fixture
def write(tmp_path):
    def write(text, name="a.owl"):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return write


DEPTHS = {
    "triple terms": (100, lambda n: "<a:a> <a:b> " + nested("<<( <a:a> <a:b> ", "1", " )>>", n) + " ."),
    "triple terms between empty strings": (
        100,
        lambda n: '<a:a> <a:b> "", ' + nested("<< <a:a> <a:b> ", '""', ">>", n) + ".",
    ),
    "JSON": (100, lambda n: nested('{"a:b": ', "1", "}", n)),
    "a JSON literal": (98, lambda n: '{"a:b": {"@type": "@json", "@value": ' + nested("[", "1", "]", n) + "}}"),
    "RDF/XML": (999, lambda n: xml(nested("<A><p>", "<A/>", "</p></A>", n))),
    "tags with > in a value": (999, lambda n: xml(nested('<A rdf:about="/>"><p>', "<A/>", "</p></A>", n))),
    "entities": (
        2000,
        lambda n: xml(
            "<A><p>&a0;</p></A>", "".join(f'<!ENTITY a{k} "&a{k + 1};">' for k in range(n)) + f'<!ENTITY a{n} "x">'
        ),
    ),
    "functional": (98, lambda n: "Ontology(SubClassOf(<a:a> " + nested("ObjectComplementOf(", "<a:b>", ")", n) + "))"),
    "Manchester": (99, lambda n: "Ontology: Class: <a:a> SubClassOf: " + nested("(<a:c> or ", "<a:b>", ")", n)),
}


@pytest.mark.parametrize("name", DEPTHS)
def test_depth_of_files(name, write):
    most, text = DEPTHS[name]
    codes = [code_of(read, write(text(levels))) for levels in (most, most + 1, 20_000)]
    assert codes == [None, "file-too-deep", "file-too-deep"]


FILES = {
    "blank nodes without spaces": ("syntax", lambda: "_:" * MANY + "\n"),
    "quotes": ("syntax", lambda: "<a:a> <a:b> " + '"' * MANY + "\n"),
    "triple terms behind a broken IRI": (
        "syntax",
        lambda: "<a:a> <a:b> <a:\n#>, " + nested("<<( <a:a> <a:b> ", "1", ")>>", MANY),
    ),
    "a long number": (None, lambda: f'{HEADER} :a :b "{"1" * MANY}x"^^xsd:integer .'),
    "a long op:prefix": (None, lambda: f'{HEADER} :a op:prefix "{"a." * MANY}{" " * MANY}x" .'),
    "a long Manchester name": (None, lambda: "Prefix: : <a:> Individual: a Facts: p " + "1" * MANY + "x"),
    "a literal past 16 MB": ("file-too-large", lambda: json.dumps({"a:b": "x" * (17 << 20)})),
    "entities that multiply": ("syntax", lambda: xml("<A><p>&a11;</p></A>", LAUGHS)),
    "the same, unused": (None, lambda: xml("<A/>", LAUGHS)),
    "a long entity, often": (
        "syntax",
        lambda: xml(f"<A><p>{'&a;' * MANY}</p></A>", f'<!ENTITY a "{"x" * 10 * MANY}">'),
    ),
    "an outside entity": ("syntax", lambda: owl_xml("&a;", '<!DOCTYPE Ontology [<!ENTITY a SYSTEM "a.xml">]>')),
    "an outside DTD's entity": (
        "syntax",
        lambda: owl_xml('<Declaration><Class IRI="&e;A"/></Declaration>', '<!DOCTYPE Ontology SYSTEM "a.dtd">'),
    ),
    "attributes": ("file-too-large", lambda: xml("<A " + " ".join(f'xmlns:p{n}="a:"' for n in range(5001)) + "/>")),
    "a base that is no IRI": (None, lambda: "Ontology(Declaration(Class(<//[>)))"),
    "a codec that is no encoding": ("bad-encoding", lambda: '<?xml version="1.0" encoding="undefined"?>' + xml("<A/>")),
    "terms defined by each other": (
        "file-too-deep",
        lambda: json.dumps({"@context": {f"t{n}": f"t{n + 1}:a" for n in range(20_000)}}),
    ),
    "a context that no file can be": ("remote-context", lambda: json.dumps({"@context": "é" * 300})),
    "an import that no file can be": ("unresolved-import", lambda: IMPORTER.format("file:///" + "a" * 300)),
}


@pytest.mark.parametrize("name", FILES)
def test_files(name, write):
    code, text = FILES[name]
    assert code_of(read, write(text())) == code


def test_paths_that_name_no_file(tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    codes = [code_of(read, path) for path in ("a\0b", "a" * 5000, tmp_path / "loop", "~no-such-user/a")]
    assert codes == ["file-unreadable"] * 3 + ["file-not-found"]


def test_contexts_that_multiply(write):
    for n in range(40):
        write(json.dumps({"@context": [f"{n + 1}.json"] * 2 if n < 39 else {}}) + " " * 1000, f"{n}.json")
    assert code_of(read, write('{"@context": "0.json"}')) == "file-too-large"


def test_records_that_repeat_their_context(write):
    write(json.dumps({"@context": {f"t{n}": f"a:{n}" for n in range(5000)}}), "c.json")
    records = [{"@context": "c.json", "@id": f"b:{n}", "t1": n} for n in range(5000)]
    with _limit(HANG_SECONDS):
        assert len(read(write(json.dumps([*records, {"a:2": 1}]))).graph["<a:1>"]) == 5000


@pytest.mark.parametrize(
    ("dtd", "body", "expected"),
    [
        ("", "<p>a<![CDATA[<b]]>c<?pi?>d</p>", '"a<bcd"'),
        ("", "<p>a<!-- c --> </p>", '"a "'),
        ("", '<p xml:base="s/" rdf:resource="b"/>', "<http://base/s/b>"),
        ('<!ATTLIST p xml:lang CDATA "en">', "<p>a</p>", '"a"@en'),
        ('<!ENTITY x "<p>a</p>">', "&x;", '"a"'),
        ('<!ENTITY x "1"><!ENTITY x "2">', "<p>&x;</p>", '"1"'),
        ('<!ENTITY x "1"><!-- <!ENTITY x "2"> -->', "<p>&x;</p>", '"1"'),
        ("", '<q xmlns:e="http://e/#" e:p="a\n\tb&#10;"/>', r'"a  b\n"'),
    ],
)
def test_xml_means_what_its_standard_says(dtd, body, expected, write):
    graph = read(write(xml(f"<A>{body}</A>", dtd, 'xml:base="http://base/"'))).graph
    assert graph.terms.texts(graph["<http://e/#p>"].objects).to_list() == [expected]


def test_a_catalog_is_searched_in_the_standard_order(write):
    entries = ['<nextCatalog catalog="next.xml"/>']
    entries += [f'<rewriteURI uriStartString="{start}" rewritePrefix="{len(start)}"/>' for start in ("h:", "h:a")]
    write('<catalog><uri name="h:a%20b" uri="last"/></catalog>', "next.xml")
    for name in ("last", "2a b", "3 b", "exact"):
        write(f'<a:a> <a:is> "{name}" .', name)
        write(f'<catalog>{"".join(entries)}<uri name="h:a b" uri="exact"/></catalog>', "catalog-v001.xml")
        graph = read(write(IMPORTER.format("h:a%20b"))).graph
        assert graph.terms.lexicals(graph["<a:is>"].objects).to_list() == [name]


def triples(count):
    return "".join(f"?this :year ?y{n} . " for n in range(count))


PATTERNS = {
    "32 brackets": (None, nested("{", "?this :year ?y", "}", 32)),
    "33 brackets": ("pattern-too-large", nested("{", "?this :year ?y", "}", 33)),
    "1,000 triples": (None, triples(1000)),
    "1,001 triples": ("pattern-too-large", triples(1001)),
    "a long collection": ("pattern-too-large", f"?this :year ({' 1' * 2000})"),
    "signed numbers": ("pattern-too-large", f"FILTER(1{' +1' * 2000})"),
    "negations": ("pattern-too-large", f"FILTER({'!' * 20_000}?y)"),
    "a fault inside negations": ("pattern-too-large", f"FILTER({nested('!(', '?y ?y', ')', 31)})"),
    "words with dots": ("pattern-too-large", "a." * 20_000),
    "a long number": (None, "?this :year " + "1" * MANY),
    "long VALUES": (None, f"?this :year ?y VALUES ?y {{ {' '.join(map(str, range(5000)))} }}"),
    "a short row of VALUES": ("pattern-syntax", "VALUES (?x ?y) { (1 2) (3) }"),
    "a variable in VALUES": ("pattern-syntax", "VALUES ?x { 1 ?y }"),
}
DISTRIBUTIONS = {
    "60 levels": (None, f"if {nested('(', '?y > 1', ')', 60)} uniform else uniform"),
    "61 levels": ("distribution-too-deep", f"if {nested('(', '?y > 1', ')', 61)} uniform else uniform"),
    "words with dots": ("distribution-syntax", "a.a-" * 10_000),
    "open brackets": ("distribution-syntax", "[" * MANY),
    "escaped quotes": ("distribution-syntax", '"' + '\\"' * MANY),
    "a long name": ("unknown-iri", f"if :{'ab' * MANY}(?this) uniform else uniform"),
    "one value in two spellings": ("distribution-syntax", "table true, false given ?y [ (1999) 1 0 (1999.0) 0 1 ]"),
}


@pytest.mark.parametrize("name", PATTERNS)
def test_patterns(name, knowledge):
    code, pattern = PATTERNS[name]
    assert code_of(lambda: knowledge(good(pattern, "uniform")).infer(":Good")) == code


@pytest.mark.parametrize("name", DISTRIBUTIONS)
def test_distributions(name, knowledge):
    code, distribution = DISTRIBUTIONS[name]
    assert code_of(lambda: knowledge(good("?this :year ?y", distribution)).infer(":Good")) == code


DOMAINS = {
    "100 levels": (None, nested("[ owl:unionOf ( :Song ", ":Dance", " ) ]", 100)),
    "101 levels": ("pattern-too-large", nested("[ owl:unionOf ( :Song ", ":Dance", " ) ]", 101)),
    "unions that multiply": (
        "pattern-too-large",
        f"[ owl:intersectionOf ( {'[ owl:unionOf ( :Dance :Song ) ]' * 30} ) ]",
    ),
    "shared parts": (
        "pattern-too-large",
        "_:0 . " + " . ".join(f"_:{n} owl:unionOf ( _:{n + 1} _:{n + 1} )" for n in range(40)),
    ),
}


@pytest.mark.parametrize("name", DOMAINS)
def test_domains(name, knowledge):
    code, domain = DOMAINS[name]
    model = f':p a owl:FunctionalProperty ; rdfs:range :Tempo ; op:distribution "uniform" ; rdfs:domain {domain} .'
    assert code_of(lambda: knowledge(DANCES + model).infer(":p")) == code


def test_queries(knowledge):
    kb = knowledge(DANCES)
    chain = "ASK {{ ?a :after{} ?b }}".format
    assert [code_of(kb.query, chain("/:after" * steps)) for steps in (199, 200)] == [None, "query-too-large"]
    assert float(kb.query(f"ASK {{ {triples(201)} }}", probability=True)) == 1
    assert code_of(kb.query, "DESCRIBE" + " :ball" * 20_000) == "query-too-large"
    assert kb.query("BASE <http://example.org/x> PREFIX k: <kb#> ASK { <kb#ball> k:after k:fair }")


def test_arguments_that_are_not_utf8(knowledge):
    kb = knowledge(DANCES)
    assert not kb.query('ASK { ?dance :name "B\udce4ll" }')
    assert [code_of(kb.infer, about=name) for name in (":b\udce4ll", "_:\udce4")] == ["unknown-name"] * 2


def test_a_model_string_may_be_a_plain_literal(write):
    model = ':A rdfs:subClassOf :B ; op:distribution "{ true = 1 }@en"^^rdf:PlainLiteral . :b a :B .'
    assert ontoprob.load(write(HEADER + model)).infer().to_polars()["probability"].to_list() == [1]
