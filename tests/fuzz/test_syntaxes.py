"""Damaged RDF and OWL files are read or refused, and reading by columns agrees with Oxigraph's parser."""

import re
import shutil
from contextlib import suppress
from pathlib import Path

import pytest
from pyoxigraph import RdfFormat

import ontoprob
from ontoprob.errors import FileError
from ontoprob.graph.flat_lines import parse_lines
from ontoprob.graph.flat_turtle import parse_flat
from ontoprob.graph.flat_xml import split_flat
from ontoprob.graph.parsed import Parsed
from ontoprob.graph.parsing import parse_text
from ontoprob.graph.plain_xml import is_plain, made_plain
from ontoprob.graph.quads import parse_quads
from ontoprob.graph.syntaxes import Text
from tests.fuzz.mutation import fuzz

SAMPLES = Path(__file__).parent / "syntaxes"
BASE = "http://base/x"
IRIS = ["//[", "http://[a", "file:///%00", "file:///" + "a" * 300, "../", "~a/", "%", "a:b c", "_:"]
TURTLE = [*IRIS, '"""', "'''", "<<", ">>", "<<(", "{|", "|}", "^^", r"\u0020", r"\uD800", r"\U00110000", "@en-", "[]"]
TURTLE += ["@prefix : <o:> .", "BASE <//[>", 'VERSION "1.2"', " a ", " . ", ".\n", "<>", '""', "rdf:langString"]
XML = [*IRIS, "<!--", "-->", "<![CDATA[", "]]>", "<?a b?>", "&#0;", "&#13;", "&#x20;", "&e;", "&none;", "/>", "</"]
XML += [
    ' xml:lang=""',
    ' xml:base="//["',
    ' xmlns=""',
    ' xmlns:e="a b"',
    '<!ENTITY e "<a/>">',
    '<!ENTITY e SYSTEM "x">',
]
XML += ["utf-16", "idna", "unicode_escape", "undefined", "rdf:li", "rdf:RDF", "rdf:about", "Annotation", "Literal"]
JSON = [*IRIS, "null", "{}", "[]", '""', "NaN", r"\ud800", r"\u0000", '"@context"', '"@import"', '"@value"', '"@nest"']
OWL = [*IRIS, "()", "<>", "<//[>", '""', "^^", "@", "Annotation", "Annotations:", "inverse", "not", "ObjectInverseOf"]
WORDS = {".rdf": XML, ".owx": XML, ".xml": XML, ".jsonld": JSON, ".ofn": OWL, ".omn": OWL}
USERS = {"context.jsonld": "dance.jsonld", "catalog-v001.xml": "importer.ttl"}


@pytest.mark.parametrize("name", sorted(path.name for path in SAMPLES.iterdir()))
def test_files(name, tmp_path):
    shutil.copytree(SAMPLES, tmp_path, dirs_exist_ok=True)

    def load(data):
        (tmp_path / name).write_bytes(data)
        ontoprob.load(tmp_path / USERS.get(name, name))

    fuzz(load, [(SAMPLES / name).read_bytes()], 12, words=WORDS.get(Path(name).suffix, TURTLE))


def test_plain_xml_needs_no_rewriting():
    def triples(content):
        return lines(parse_quads(content, RdfFormat.RDF_XML, BASE))

    def compare(content):
        text = Text(BASE, None, content.replace("\r", "\n"))
        rewritten = made_plain(text, text.content)
        with suppress(SyntaxError):
            assert not is_plain(text.content) or triples(text.content) == triples(rewritten)

    sample = re.sub(r"<\?.*|<!\[CDATA.*?\]>|.*Literal.*", "", (SAMPLES / "dance.rdf").read_text("utf-8"))
    assert is_plain(sample)
    fuzz(compare, [sample], 30, words=XML)


def lines(parsed):
    columns = [parsed.spellings.gather(row) for row in parsed.triples]
    return sorted(re.sub("_:[0-9a-f]{24,}", "_", " ".join(triple)) for triple in zip(*columns, strict=True))


def xml_by_columns(content):
    if split := split_flat(content, BASE, block=400):
        try:
            return Parsed.joined([split[0], parse_text(Text(BASE, None, split[1]))])
        except FileError:
            pass
    return None


BY_COLUMNS = {
    "dance.ttl": lambda content: parse_flat(content, BASE, block=150),
    "dance.nt": lambda content: parse_lines(content, RdfFormat.TRIG, BASE, block=200),
    "dance.nq": lambda content: parse_lines(content, RdfFormat.N_QUADS, BASE, block=200),
    "dance.rdf": xml_by_columns,
}


@pytest.mark.parametrize("name", BY_COLUMNS)
def test_columns_give_the_same_triples_or_decline(name):
    def compare(content):
        content = content.replace("\r", "\n")
        if quick := BY_COLUMNS[name](content):
            try:
                plain = lines(parse_text(Text(BASE + Path(name).suffix, None, content)))
            except FileError as error:
                raise AssertionError(error) from None
            assert set(lines(quick)) ^ set(plain) == set()

    sample = (SAMPLES / name).read_text("utf-8")
    sample = re.sub(r"<!\[CDATA.*?\]>", "", sample)
    assert BY_COLUMNS[name](sample)
    fuzz(compare, [sample], 10, words=WORDS.get(Path(name).suffix, TURTLE))
