"""Keys, under which the spellings of one name meet."""

from __future__ import annotations

import re
import unicodedata

import polars as pl

_ACCENTS = "[\u0300-\u036f]"
_GAPS = r"[\s_.'’-]+"


def key(name: str) -> str:
    """For headers, classes and properties: only the letters and digits count, without case or accents."""
    return re.sub(rf"{_ACCENTS}|[\W_]", "", unicodedata.normalize("NFKD", name).casefold())


def keys(names: pl.Series) -> pl.Series:
    """For individuals. Symbols count, as do the gaps in a number: C is not C#, nor is 1.12 the same as 11.2."""
    plain = names.str.normalize("NFKD").str.to_lowercase().str.replace_many(["ς", "ß"], ["σ", "ss"])
    plain = plain.str.replace_all(_ACCENTS, "").str.replace(r"^-(\d)", "−$1")
    for _ in range(2):  # Matches cannot overlap, as those of 1.2.3 would.
        plain = plain.str.replace_all(rf"(\d){_GAPS}(\d)", "$1·$2")
    return plain.str.replace_all(_GAPS, "")


def whole_numbers(names: pl.Series) -> pl.Series:
    """Some exports write a column of ids as 1.0, 2.0 and so on."""
    return names.str.strip_suffix(".0") if names.str.contains(r"^[0-9]+\.0$").all() else names


def words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def singulars(name: str) -> list[str]:
    """The key of a name, then those of what it may be the English plural of."""
    whole = key(name)
    endings = ("s", ""), ("es", ""), ("ies", "y"), ("people", "person")
    return [whole, *(whole.removesuffix(plural) + one for plural, one in endings if whole.endswith(plural))]


def stem(name: str) -> str:
    """A header without its unit and without a word that only says that it holds names: `tune` of `tune_id`."""
    name = unicodedata.normalize("NFKC", name)
    parts = words(re.split(r"[(\[]", name, maxsplit=1)[0] if name.endswith((")", "]")) else name)
    is_suffixed = len(parts) > 1 and parts[-1] in ("id", "ids", "iri", "uri", "name", "no", "nr", "number")
    return " ".join(parts[:-1] if is_suffixed else parts)
