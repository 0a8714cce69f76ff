"""Reading the bulk of a large RDF/XML file by whole columns, on every core.

Most data is plain: descriptions and properties inside each other, each with at most one attribute. The text is cut
at every `<`, and the depth of a tag says which of the two it is. Any other description under the root is left for the
full parser, and so is the whole file if it has a fault.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise
from xml.parsers import expat

import numpy as np
import polars as pl

from ontoprob.arrays import Bools, Ints, ints, offsets
from ontoprob.graph import spelling
from ontoprob.graph.parsed import Parsed, factorize
from ontoprob.graph.syntaxes import MAX_XML_DEPTH, XML_PROLOG
from ontoprob.graph.vocabulary import RDF, XSD
from ontoprob.graph.xml import XML_NAMESPACE

BLOCK = 1 << 22
"""About how many characters are cut into tags at once."""

_LONGEST_ENTITY = 300
"""Longer ones are left for expat, which bounds how far they may swell a file."""
_ROOT = re.compile(rf"""{XML_PROLOG}<([\w.-]+:RDF)(?:[^>"']|"[^"]*"|'[^']*'|(?!))*+>\s*(?=<)""")
_SPACE = r"[ \t\n]"
_NAME = r"(?:[A-Za-z_][A-Za-z0-9_.-]*:)?[A-Za-z_][A-Za-z0-9_.-]*"
_ANY_TAG = r"""^(?:[^"']|"[^"]*"|'[^']*')*$"""
_PLAIN_TAG = rf'^/?({_NAME})(?:{_SPACE}+({_NAME})="")?{_SPACE}*/?$'
_WHOLE_COMMENT = rf"^!--(?:-?[^-])*-->{_SPACE}*$"
_RDF_PROPERTIES = [RDF[name] for name in ("type", "first", "rest", "value", "subject", "predicate", "object")]
_RDF_CLASSES = [RDF[name] for name in ("Description", "Property", "Statement", "List")]
_STANDARD_ENTITIES = {"&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'"}

_OPEN, _EMPTY, _CLOSE, _COMMENT, _UNKNOWN = range(5)
_NONE, _ABOUT, _RESOURCE, _NODE_ID, _DATATYPE, _LANGUAGE, _OTHER = range(7)
_ATTRIBUTES = {
    RDF.about: _ABOUT,
    RDF.resource: _RESOURCE,
    RDF.nodeID: _NODE_ID,
    RDF.datatype: _DATATYPE,
    f"<{XML_NAMESPACE}lang>": _LANGUAGE,
}


@dataclass(frozen=True)
class _Header:
    namespaces: Mapping[str, str]
    entities: Mapping[str, str]
    base: str


def split_flat(content: str, base: str, block: int = BLOCK) -> tuple[Parsed, str] | None:
    """The triples of the plain descriptions, and a document of the others. `None` if it cannot be split."""
    root = _ROOT.match(content)
    end = content.rfind(f"</{root[1]}") if root else -1
    if not root or end <= root.end() or not (header := _header(f"{root[0]}</{root[1]}>", base)):
        return None
    cuts = [root.end()]
    while (cut := content.find("<", cuts[-1] + block, end)) > 0:
        cuts.append(cut)
    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        blocks = list(pool.map(lambda at: _block(content[at[0] + 1 : at[1]], header), pairwise([*cuts, end])))
    starts = offsets(ints([len(words) for words, _ in blocks]))
    tags = np.concatenate([places + start for (_, places), start in zip(blocks, starts, strict=False)])
    words = pl.concat([words for words, _ in blocks])
    if not (found := _triples(words, tags)):
        return None
    parsed, others = found
    return parsed, root[0] + ("<" + words["word"].gather(others)).str.join().item() + content[end:]


def _header(document: str, base: str) -> _Header | None:
    """What the root and the DTD declare, unless that changes what plain tags mean."""
    if document.count("&") > MAX_XML_DEPTH:  # See `parse_xml`.
        return None
    namespaces, entities, attributes = {"xml": XML_NAMESPACE}, {}, {}
    parser = expat.ParserCreate(namespace_separator=" ")
    parser.StartNamespaceDeclHandler = lambda prefix, iri: namespaces.update({prefix or "": iri or ""})
    parser.EntityDeclHandler = lambda name, _, value, *others: entities.update({f"&{name};": value})
    parser.StartElementHandler = lambda _, found: attributes.update(found)
    try:
        parser.Parse(document, True)
    except expat.ExpatError:
        return None
    base = spelling.resolved(attributes.pop(f"{XML_NAMESPACE} base", ""), base).partition("#")[0]
    if attributes or "<!ATTLIST" in document or "<!ENTITY %" in document:
        return None
    is_plain = re.compile(rf"[^&<\r]{{1,{_LONGEST_ENTITY}}}").fullmatch
    plain = {name: value for name, value in entities.items() if is_plain(value or "")}
    return _Header(namespaces, plain | _STANDARD_ENTITIES, base)


def _block(text: str, header: _Header) -> tuple[pl.DataFrame, Ints]:
    """What each distinct word says, and the words in turn. A word is a tag without its `<`, and the text after it."""
    words, places = factorize(pl.Series([text]).str.split("<").explode())
    tag, after = words.str.splitn(">", 2).struct.unnest()
    before, value, rest = tag.str.splitn('"', 3).struct.unnest()
    # Few tags differ in more than the value of their attribute.
    shapes, shape_of = factorize((before + '""' + rest).fill_null(tag))
    found = _shapes(shapes, header.namespaces)[shape_of]
    kind, attribute = found["kind"].to_numpy().copy(), found["attribute"].to_numpy().copy()
    if len(rows := np.flatnonzero(kind == _COMMENT)):
        kind[rows[~words.gather(rows).str.contains(_WHOLE_COMMENT).to_numpy()]] = _UNKNOWN
    kind[after.is_null().to_numpy() & (kind != _COMMENT)] = _UNKNOWN
    is_bare = after.str.contains(f"^{_SPACE}*$").fill_null(True).to_numpy()

    term = pl.repeat(None, len(words), dtype=pl.String, eager=True)
    value = _expanded(value, header.entities)
    if len(rows := np.flatnonzero((attribute == _ABOUT) | (attribute == _RESOURCE) | (attribute == _DATATYPE))):
        iris = value.gather(rows)
        if (is_local := iris.str.starts_with("#")).any():
            iris = (header.base + iris).zip_with(is_local, iris)
        term.scatter(rows, _fitting("<" + iris + ">", spelling.PLAIN_IRI))
    if len(rows := np.flatnonzero(attribute == _NODE_ID)):
        term.scatter(rows, _fitting("_:" + value.gather(rows), "_:[A-Za-z_][A-Za-z0-9_-]*"))
    if len(rows := np.flatnonzero(attribute == _LANGUAGE)):
        term.scatter(rows, "@" + _fitting(value.gather(rows), "[A-Za-z]+(?:-[A-Za-z0-9]+)*").str.to_lowercase())
    attribute[(attribute != _NONE) & term.is_null().to_numpy()] = _OTHER
    is_text = ~is_bare & (kind == _OPEN) & np.isin(attribute, [_NONE, _DATATYPE, _LANGUAGE])
    if len(rows := np.flatnonzero(is_text)):
        suffix = term.gather(rows)
        suffix = ("^^" + suffix).zip_with(suffix.str.starts_with("<"), suffix).replace(f"^^{XSD.string}", "")
        texts = after.gather(rows)
        body = _expanded(texts, header.entities).str.replace_many(["\\", '"', "\n", "\t"], [r"\\", r"\"", r"\n", r"\t"])
        literals = _fitting('"' + body + '"', spelling.PLAIN_STRING) + suffix.fill_null("")
        term.scatter(rows, literals)
        is_text[rows] = (literals.is_not_null() & ~texts.str.contains("]]>", literal=True)).to_numpy()
    return found.with_columns(
        word=words, term=term, kind=kind, attribute=attribute, is_bare=is_bare, is_text=is_text
    ), places


def _shapes(shapes: pl.Series, namespaces: Mapping[str, str]) -> pl.DataFrame:
    """The kind, name and attribute of tags whose first value is left out."""

    def spelled(name: pl.Expr) -> pl.Expr:
        prefix = name.str.extract("^(.*):").fill_null("")
        namespace = prefix.replace_strict(namespaces, default=None, return_dtype=pl.String)
        return "<" + namespace + name.str.extract("([^:]*)$") + ">"

    shape, name = pl.col("shape"), pl.col("name")
    written, key = (shape.str.extract(_PLAIN_TAG, group) for group in (1, 2))
    kind = (
        pl.when(shape.str.starts_with("!--"))
        .then(_COMMENT)
        .when(shape.str.contains(r"^[!?]|^/.*[/=]") | ~shape.str.contains(_ANY_TAG))
        .then(_UNKNOWN)
        .when(shape.str.starts_with("/"))
        .then(_CLOSE)
        .when(shape.str.ends_with("/"))
        .then(_EMPTY)
        .otherwise(_OPEN)
    )
    known = pl.when(key.str.contains(":")).then(spelled(key)).replace_strict(_ATTRIBUTES, default=_OTHER)
    is_plain = name.str.contains(f"^{spelling.PLAIN_IRI}$").fill_null(False)
    is_free = ~name.str.starts_with(f"<{RDF.iri}")
    return (
        shapes.to_frame("shape")
        .with_columns(name=spelled(written))
        .select(
            name,
            written=shape.str.extract(r"^/?([^ \t\n/]*)").hash(),
            kind=kind.cast(pl.Int8),
            attribute=pl.when(key.is_null()).then(_NONE).otherwise(known).cast(pl.Int8),
            is_class=is_plain & (is_free | name.is_in(_RDF_CLASSES)),
            is_property=is_plain & (is_free | name.is_in(_RDF_PROPERTIES)),
            is_typed=name.ne_missing(RDF.Description),
        )
    )


def _expanded(texts: pl.Series, entities: Mapping[str, str]) -> pl.Series:
    """With entities replaced; null where there is any other reference."""
    if not len(rows := texts.str.contains("&", literal=True).arg_true()):
        return texts
    some = texts.gather(rows)
    is_other = some.str.replace_many(list(entities), ["_"]).str.contains("&", literal=True)
    return texts.clone().scatter(rows, some.str.replace_many(dict(entities)).set(is_other, None))


def _fitting(texts: pl.Series, form: str) -> pl.Series:
    return texts.set(~texts.str.contains(f"^{form}$").fill_null(False), None)


def _triples(words: pl.DataFrame, tags: Ints) -> tuple[Parsed, Ints] | None:
    """The triples of the plain descriptions, and the words of the others. `None` unless the tags pair up."""

    def flags(name: str) -> Bools:
        found: Bools = words[name].to_numpy()[tags]
        return found

    kinds = words["kind"].to_numpy()[tags]
    is_comment = kinds == _COMMENT
    is_interrupted = np.roll(is_comment, -1)[~is_comment]
    all_tags, tags, kinds = tags, tags[~is_comment], kinds[~is_comment]
    is_open, is_close = kinds == _OPEN, kinds == _CLOSE
    after = np.cumsum(is_open.astype(np.int8) - is_close, dtype=np.int32)
    if not len(tags) or (kinds == _UNKNOWN).any() or after[-1] or not 0 <= after.min() <= after.max() < MAX_XML_DEPTH:
        return None
    depths = (after - is_open).astype(np.int16)
    # Sorted by depth, each opening tag is followed by its closing one, and the children of one element are together.
    order = np.argsort(depths, kind="stable")
    written = words["written"].to_numpy()[tags]
    openers, closers = order[is_open[order]], order[is_close[order]]
    if (written[openers] != written[closers]).any():
        return None
    inner = order[~is_close[order] & (depths[order] > 0)]
    parents = np.zeros(len(tags), np.int64)
    holders = openers[closers > openers + 1]
    parents[inner] = holders[np.cumsum(is_open[inner - 1]) - 1]

    attribute = words["attribute"].to_numpy()[tags]
    is_node, is_arc = ~is_close & (depths & 1 == 0), ~is_close & (depths & 1 == 1)
    is_bare, is_unnamed = flags("is_bare"), attribute == _NONE
    is_link = (kinds == _EMPTY) & is_bare & ((attribute == _RESOURCE) | (attribute == _NODE_ID))
    is_value = flags("is_text") & np.roll(is_close, -1) & ~is_interrupted
    is_holder = is_open & is_bare & is_unnamed & (np.bincount(parents[inner], minlength=len(tags)) == 1)
    fits = is_close & is_bare & (flags("is_class") | flags("is_property"))
    fits |= is_node & is_bare & flags("is_class") & (is_unnamed | (attribute == _ABOUT) | (attribute == _NODE_ID))
    fits |= is_arc & flags("is_property") & (is_link | is_value | is_holder)
    is_first = is_node & (depths == 0)
    tops = np.cumsum(is_first)
    is_other = np.zeros(tops[-1] + 1, np.bool_)
    is_other[tops[~fits]] = True
    is_flat = ~is_other[tops]
    others = all_tags[is_other[np.maximum(np.append(0, tops)[np.cumsum(~is_comment)], 1)]]

    # The spellings are the words' terms, then the names, then rdf:type, then the blank nodes that have no label.
    names, name_of = factorize(words["name"].fill_null(RDF.type))
    type_, terms = len(words) + len(names), tags.copy()
    unnamed = np.flatnonzero(is_node & is_unnamed & is_flat)
    terms[unnamed] = type_ + 1 + np.arange(len(unnamed))
    blanks = "_:" + pl.int_range(len(unnamed), eager=True).cast(pl.String).str.zfill(24)
    arcs, typed = np.flatnonzero(is_arc & is_flat), np.flatnonzero(is_node & is_flat & flags("is_typed"))
    stated = terms[parents[arcs]], len(words) + name_of[tags[arcs]], terms[arcs + is_holder[arcs]]
    types = terms[typed], np.full(len(typed), type_), len(words) + name_of[tags[typed]]
    spellings = pl.concat([words["term"].fill_null('""'), names, pl.Series([RDF.type]), blanks])
    return Parsed(spellings, np.hstack([np.stack(stated), np.stack(types)])), others
