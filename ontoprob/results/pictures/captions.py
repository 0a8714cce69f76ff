"""What terms are called in a picture."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from ontoprob.arrays import ints
from ontoprob.graph.names import Names


def captions(names: Names, terms: Sequence[int]) -> list[str]:
    """Their labels, or their prefixed names where labels would not tell them apart."""
    return captions_of_each(names, [terms])[0]


def captions_of_each(names: Names, lists: Sequence[Sequence[int]]) -> list[list[str]]:
    """The labels of all lists are looked up together."""
    terms, found = [term for own in lists for term in own], []
    labels = dict(zip(terms, names.labels(ints(terms)).to_list(), strict=True)) if terms else {}
    for own in lists:
        uses = Counter(labels[term] for term in set(own))
        is_clear = {term: uses[labels[term]] == 1 and labels[term].strip() for term in own}
        found.append([labels[term] if is_clear[term] else names.short(term) for term in own])
    return found


def listed(words: Sequence[str], total: int) -> str:
    """The first few of `total`."""
    return ", ".join(words) + (f" and {total - len(words):,} more" if total > len(words) else "")
