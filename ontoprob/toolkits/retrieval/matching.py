"""Which terms of a network some words stand for. A query is read in each language of the collection."""

from __future__ import annotations

import re
from itertools import chain

from ontoprob.toolkits.retrieval.concepts import named_by
from ontoprob.toolkits.retrieval.network import Network
from ontoprob.toolkits.retrieval.queries import IRI
from ontoprob.words import ENDING_ACCENTS, located_terms, terms_of, terms_with_other_accents

_IRI = re.compile(IRI)


def any_terms(network: Network, text: str) -> list[int]:
    """The terms of the words, and the concepts that they name."""
    words = _IRI.sub(" ", text)
    terms = {term for language in network.languages for term in _numbers(network, words, language)}
    terms = {*terms, *map(network.terms.find, _IRI.findall(text))} - {-1}
    terms |= {concept for concept, _ in named_by(network.labels, terms)}
    return sorted(term for term in terms if _occurs(network, term))


def readings(network: Network, text: str) -> set[frozenset[int]] | None:
    """Sets of terms, of which a unit must have one whole to have all the words. None if they are only stop words."""
    if _IRI.fullmatch(text):
        return {frozenset([term]) for term in any_terms(network, text)}
    found, is_empty = set(), False
    for language in network.languages:
        terms = frozenset(_numbers(network, text, language))
        is_empty |= not terms
        if terms and -1 not in terms:
            found.add(terms)
            found |= {frozenset([concept]) for concept, size in named_by(network.labels, terms) if size == len(terms)}
    found = {terms for terms in found if all(_occurs(network, term) for term in terms)}
    return None if is_empty and not found else found


def has_only_stop_words(network: Network, text: str) -> bool:
    return any(not terms_of(text, language) for language in network.languages)


def _numbers(network: Network, text: str, language: str) -> list[int]:
    """Of each term, or -1. An ending without its accents is stemmed wrongly, so an unknown word is tried with them."""
    if language not in ENDING_ACCENTS:
        return [*map(network.terms.find, terms_of(text, language))]
    numbers = []
    for term, start, stop in located_terms(text, language):
        others = terms_with_other_accents(text[start:stop], language) if ":" in term else ()
        tried = map(network.terms.find, chain([term], others))
        numbers.append(next((number for number in tried if number >= 0), -1))
    return numbers


def _occurs(network: Network, term: int) -> bool:
    return bool(network.postings.starts[term] < network.postings.starts[term + 1])
