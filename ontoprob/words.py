"""From text to terms. A term is a language and a stem, as in `en:danc`, or a piece of a script without spaces."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import islice, product

import regex
import Stemmer
import stopwords

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー々\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_LETTER = r"[\p{L}\p{N}\p{M}]"
_SPACED = rf"[{_LETTER}--{_UNSPACED}]+"
_WORD = regex.compile(rf"(?V1)([{_UNSPACED}&&{_LETTER}]+)|{_SPACED}(?:['’\xad]{_SPACED})*")
_ASCII_WORD = re.compile(r"[A-Za-z0-9]+(?:'[A-Za-z0-9]+)*")
_HAN = regex.compile(r"\p{Han}")
_ACCENTS = regex.compile("[\u0300-\u036f]")
_PLAIN_LETTERS = str.maketrans({"œ": "oe", "æ": "ae", "ø": "o", "ł": "l", "đ": "d", "ı": "i"})
"""Unicode does not take these apart."""
ENDING_ACCENTS = {
    "ca": "àéèíóò",
    "es": "áéíó",
    "fi": "äö",
    "fr": "éèâ",
    "hu": "áéóöőúüű",
    "it": "àéìò",
    "pt": "ãáçéêíõ",
    "ro": "ăâîșț",
    "tr": "çğıöşü",
}
"""Those by which Snowball knows an ending."""
_ENDING = 5
_POINTS = regex.compile("[\xad\u0591-\u05c7\u0640\u064b-\u065f\u0670]")
"""What is optional in writing: soft hyphens, and the vowel signs of Hebrew and Arabic."""
_ELISION = regex.compile(r"^(?:\w{1,2}|dell|nell|all|dall|sull|jusqu|lorsqu|puisqu)'")
_ELIDING = ("fr", "it", "ca")
_ALIASES = {"nb": "no", "nn": "no", "mo": "ro", "in": "id", "ji": "yi"}
_SCRIPTS = {
    language: regex.compile(rf"\p{{{script}}}")
    for language, script in {"ar": "Arabic", "el": "Greek", "ru": "Cyrillic", "hi": "Devanagari"}.items()
}

UNTAGGED = ""
"""In place of a language: each word is taken for English, or for the main language of its script."""


def language_of(tag: str | None) -> str:
    primary = (tag or "").lower().replace("_", "-").partition("-")[0]
    return UNTAGGED if primary in ("und", "mul", "zxx") else _ALIASES.get(primary, primary)


@cache
def stemmer(language: str) -> Callable[[str], str]:
    """Snowball's. Without one for the language, a word is its own stem."""
    try:
        stem: Callable[[str], str] = Stemmer.Stemmer(language, 0).stemWord
    except (KeyError, UnicodeError):
        return str
    return stem


@cache
def _stop_words(language: str) -> frozenset[str]:
    return frozenset(_lowered(word, language) for word in stopwords.safe_get_stopwords(language))


def _lowered(word: str, language: str) -> str:
    if word.isascii() and language != "tr":
        return word.lower()
    word = unicodedata.normalize("NFKC", word)
    word = word.replace("I", "ı").replace("İ", "i") if language == "tr" else word
    return _POINTS.sub("", word.casefold()).replace("’", "'")


def _unaccented(word: str) -> str:
    return word if word.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFD", word)).translate(_PLAIN_LETTERS)


def _stemmed(word: str, language: str) -> list[str]:
    if language == UNTAGGED:
        scripts = () if word.isascii() else _SCRIPTS.items()
        language = next((each for each, script in scripts if script.match(word)), "en")
    word = _lowered(word, language)
    word = _ELISION.sub("", word) if language in _ELIDING else word
    if word in _stop_words(language):
        return []
    # Accents go after stemming, which needs them, except in English, where only borrowed words have any.
    stem = _unaccented(stemmer(language)(_unaccented(word) if language == "en" else word))
    return [f"{language}:{stem}"] if stem else []


_recalled = lru_cache(maxsize=1 << 14)(_stemmed)
"""Running text is mostly a few thousand words."""


def located_terms(text: str, language: str) -> Iterator[tuple[str, int, int]]:
    """Each term, with where it starts and stops in the text.

    A run of a script without spaces gives each pair of neighbouring characters, and each Han character alone.
    """
    for word in (_ASCII_WORD if text.isascii() else _WORD).finditer(text):
        start, stop = word.span()
        if not word.lastindex:
            for term in _recalled(word[0], language):
                yield term, start, stop
            continue
        run = unicodedata.normalize("NFKC", word[0])
        for at, character in enumerate(run):
            if len(run) == 1 or _HAN.match(character):
                yield character, min(start + at, stop), min(start + at + 1, stop)
            if at + 1 < len(run):
                yield run[at : at + 2], min(start + at, stop), min(start + at + 2, stop)


def terms_of(text: str, language: str) -> list[str]:
    if text.isascii() and text.isalnum():
        return _stemmed(text, language)
    if text.isascii():
        return [term for word in _ASCII_WORD.findall(text) for term in _stemmed(word, language)]
    return [term for term, _, _ in located_terms(text, language)]


def terms_with_other_accents(word: str, language: str) -> Iterator[str]:
    """The terms that a word would have without accents, and with those that its ending may have lost."""
    bare, accents = _unaccented(_lowered(word, language)), ENDING_ACCENTS[language]
    letters = ([plain, *(each for each in accents if _unaccented(each) == plain)] for plain in bare[-_ENDING:])
    for ending in islice(product(*letters), 256):
        yield from _stemmed(bare[:-_ENDING] + "".join(ending), language)
