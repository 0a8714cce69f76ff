"""What the reader of a format is given, and what it hands back."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from ontoprob.errors import Fault
from ontoprob.formats.files import extension, read_head
from ontoprob.formats.media.options import MediaOptions
from ontoprob.formats.music.options import MusicOptions
from ontoprob.formats.tables.ontology import Ontology
from ontoprob.formats.tables.options import TableOptions
from ontoprob.formats.tables.sheets import Sheet


@dataclass(frozen=True)
class Request:
    ontology: Ontology
    base: str
    """What the IRIs of new individuals start with."""
    tables: TableOptions
    music: MusicOptions
    media: MediaOptions
    cases: Sequence[str]
    """Individuals for a Bayesian network to be about."""
    is_base_given: bool


@dataclass(frozen=True)
class Reading:
    sheets: Sequence[Sheet] = ()
    """Those of all formats are matched to the ontology together, since one may name the rows of another."""
    triples: Sequence[pl.DataFrame] = ()
    """As in `Imported`."""
    summary: Sequence[str] = ()
    warnings: Sequence[Fault] = ()
    prefixes: Mapping[str, str] = field(default_factory=dict)
    files: Sequence[Path] = ()
    """Others that were read, which the output must not overwrite either."""


@dataclass(frozen=True)
class Format:
    extensions: tuple[str, ...]
    read: Callable[[list[Any], Request], Reading]
    """Takes all the paths, or objects, of the format at once."""
    xml_mark: bytes | None = None
    """What its files hold near their start if they end in .xml, as an ontology may too."""
    is_model: bool = False
    """Whether it makes an ontology, which the other formats are then read against."""
    recognises: Callable[[Path], bool] | None = None
    """For files that have the extension of an ontology."""

    def claims(self, path: Path) -> bool:
        if self.recognises and self.recognises(path):
            return True
        if self.xml_mark and extension(path) == ".xml":
            return self.xml_mark in read_head(path, 4096).lower()
        return extension(path) in self.extensions
