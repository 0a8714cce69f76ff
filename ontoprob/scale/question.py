"""What is asked, in the user's words, so that each share can be asked the same."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ontoprob.inference.strategy import Method
from ontoprob.knowledge_base import Given, KnowledgeBase, Name, listed

if TYPE_CHECKING:
    from ontoprob.results.posteriors import Posteriors
    from ontoprob.tasks.phrases import Phrase


@dataclass(frozen=True)
class Question:
    targets: tuple[Name, ...] = ()
    about: tuple[Name, ...] = ()
    given: tuple[Phrase, ...] = ()
    method: Method = "auto"
    seed: int = 0
    may_unsay: bool = False
    """Whether it also matters what would follow without some finding, as in an explanation."""

    @staticmethod
    def of(
        targets: Iterable[Name], about: Name | Iterable[Name], given: Given, method: Method = "auto", seed: int = 0
    ) -> Question:
        phrases = given if isinstance(given, list) else [given] if given else []
        portable = [each if isinstance(each, str) else tuple(map(_portable, each)) for each in phrases]
        return Question((*map(_portable, targets),), (*map(_portable, listed(about)),), (*portable,), method, seed)

    def put_to(self, kb: KnowledgeBase, memory: int | None) -> Posteriors:
        return kb.infer(
            *self.targets, about=self.about, given=[*self.given], method=self.method, seed=self.seed, memory=memory
        )

    def suppositions(self) -> Iterator[list[Name]]:
        """The three words of each what-if statement."""
        from ontoprob.tasks.phrases import read_supposition

        for phrase in self.given:
            words: list[Name] = []
            read_supposition(phrase, lambda word, words=words: words.append(word) or 0)  # type: ignore[misc]
            yield words


def _portable(name: Any) -> Any:
    """An entity of owlready2 cannot leave its process."""
    return f"<{name.iri}>" if hasattr(name, "iri") else name
