"""Which file is in which format."""

from __future__ import annotations

from pathlib import Path

from ontoprob.formats.files import bare_name, extension, read_foreign
from ontoprob.formats.networks import bif, hugin, uai, xdsl, xmlbif
from ontoprob.formats.networks.key import read_evidence
from ontoprob.formats.networks.network import Network
from ontoprob.graph.syntaxes import Text
from ontoprob.results.formats import EXPORT_FORMATS

WRITERS = {"bif": bif.write, "xmlbif": xmlbif.write, "net": hugin.write, "xdsl": xdsl.write, "uai": uai.write}
"""They take a network whose names are plain identifiers."""
EXTENSIONS = tuple(each for name in WRITERS for each in EXPORT_FORMATS[name] if each not in (".xml", ".uai"))
"""Of the files that are imported."""


def read_network(path: Path) -> Network:
    name, content = str(path), read_foreign(path)
    text = Text(name, path, content)
    if content.lstrip().startswith("<"):  # Weka saves XMLBIF as .bif too.
        network = xdsl.read(text) if "<smile" in content[:4096].lower() else xmlbif.read(text)
    else:
        network = hugin.read(text) if extension(path) in EXPORT_FORMATS["net"] else bif.read(text)
    if network.name in ("", "unknown"):
        network.name = bare_name(path).partition(".")[0]
    network.evidence = read_evidence(path, network)
    return network
