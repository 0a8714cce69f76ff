"""What a request to /sparql asks, in whichever form it came."""

from __future__ import annotations

import re
from binascii import a2b_qp
from functools import lru_cache

from ontoprob.server.replies import malformed

Parameters = dict[str, list[str]]

_FORM = "application/x-www-form-urlencoded"
_DIRECT = {"application/sparql-query": b"query", "application/sparql-update": b"update"}
_DATASET = {"query": ("default-graph-uri", "named-graph-uri"), "update": ("using-graph-uri", "using-named-graph-uri")}
_FLAGS = {"true": True, "1": True, "false": False, "0": False}
_RDFLIB_DEFAULT = "urn:x-rdflib:default"
"""The name under which rdflib asks for the default graph."""
_MOST_PARAMETERS = 1000
_MOST_STRAYS = 100_000
_STRAY_PERCENT = re.compile(rb"%(?![0-9A-Fa-f][0-9A-Fa-f])")


def read_parameters(query_string: bytes, content_type: str, body: bytes | None) -> Parameters:
    """Those of the URL and of a POST's form. A query or an update that is the whole body counts as one."""
    pairs = _fields(query_string)
    if body is not None:
        pairs += [(name, body)] if (name := _name_of_body(content_type)) else _fields(body)
    parameters: Parameters = {}
    try:
        for name, value in pairs:
            # Forms send the fields that were left empty.
            if value or name in (b"query", b"update"):
                parameters.setdefault(name.decode(), []).append(value.decode().removeprefix("\ufeff"))
    except UnicodeDecodeError:
        raise malformed("The request is not in UTF-8.", "Send it in UTF-8.") from None
    operations = len(parameters.get("query", ())) + len(parameters.get("update", ()))
    if operations > 1:
        raise malformed("The request has more than one query or update.", "Send each by itself.")
    if not operations and body is not None:
        raise malformed("The form has neither a query nor an update.", "Send the field 'query' or 'update'.")
    if "update" in parameters and body is None:
        raise malformed("An update cannot be sent with GET.", "Send it with POST.")
    # Clients add parameters of their own, so others are passed over. This slip would turn "perhaps" into "no".
    if slip := next((name for name in parameters if name != "probability" and name[:4].lower() == "prob"), None):
        raise malformed(f"There is no parameter {slip[:40]!r}.", "Send probability=true.")
    if parameters.get("default-graph-uri") == [_RDFLIB_DEFAULT]:
        del parameters["default-graph-uri"]
    # To pass these over would turn an update of one graph into one of all.
    for operation, other in (("update", "query"), ("query", "update")):
        if operation in parameters and not parameters.keys().isdisjoint(_DATASET[other]):
            message = f"The {operation} has its graphs named by a parameter that is only for the {other} operation."
            raise malformed(message, f"Send {' or '.join(_DATASET[operation])}.")
    return parameters


def graphs_of(parameters: Parameters) -> tuple[list[str], list[str]]:
    return parameters.get("default-graph-uri", []), parameters.get("named-graph-uri", [])


def asks_for_probability(parameters: Parameters) -> bool:
    if "probability" not in parameters:
        return False
    flags = {_FLAGS.get(value.lower()) for value in parameters["probability"]}
    if flags not in ({True}, {False}):
        raise malformed("The parameter 'probability' is neither true nor false.", "Send probability=true.")
    if True in flags and any(graphs_of(parameters)):
        message = "Probabilities rest on all the evidence, so they cannot be asked of some graphs."
        raise malformed(message, "Leave out default-graph-uri and named-graph-uri.")
    return True in flags


def _fields(encoded: bytes) -> list[tuple[bytes, bytes]]:
    if encoded.count(b"&") > _MOST_PARAMETERS:
        raise malformed(f"The request has more than {_MOST_PARAMETERS:,} parameters.", "Percent-encode each '&'.")
    fields = [field.partition(b"=") for field in encoded.replace(b"+", b" ").split(b"&") if field]
    return [(unquoted(name), unquoted(value)) for name, _, value in fields]


def unquoted(text: bytes) -> bytes:
    """As `unquote_to_bytes`, which is slower than a lookup. Quoted-printable differs only in its escape sign."""
    if b"%" not in text:
        return text
    text, strays = _STRAY_PERCENT.subn(b"%25", text, _MOST_STRAYS + 1)
    if strays > _MOST_STRAYS:
        raise malformed(f"A parameter has more than {_MOST_STRAYS:,} stray signs '%'.", "Percent-encode each.")
    return a2b_qp(text.replace(b"=", b"%3D").replace(b"%", b"="))


@lru_cache(maxsize=16)
def _name_of_body(content_type: str) -> bytes:
    """Empty for a form, whose charset is passed over: old libraries say Latin-1 of its percent-encoded UTF-8."""
    media_type, *options = (part.strip() for part in content_type.lower().split(";"))
    if media_type == _FORM:
        return b""
    if media_type not in _DIRECT:
        message = f"The body has the type {media_type[:100]!r}." if media_type else "The body has no Content-Type."
        raise malformed(message, f"Send {_FORM}, {' or '.join(_DIRECT)}.", 415)
    charsets = {option.partition("=")[2].strip('"') for option in options if option.startswith("charset=")}
    if charsets - {"utf-8", "utf8", "us-ascii"}:
        raise malformed("The body is not in UTF-8.", "Send it in UTF-8.", 415)
    return _DIRECT[media_type]
