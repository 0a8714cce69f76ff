"""The file beside an exported network: what each node and state stands for, and what is observed."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path

from ontoprob.errors import Fault, FileError
from ontoprob.formats.networks.network import Network
from ontoprob.graph.syntaxes import MAX_BYTES, is_file, read_bytes

_FORMAT = "ontoprob network key 1"


def beside(path: Path, extension: str) -> Path:
    name = path.name[:-3] if path.suffix.lower() == ".gz" else path.name
    return path.with_name(name + extension)


def key_text(network: Network, meanings: Mapping[str, object]) -> str:
    """A line for each node."""
    nodes = ",\n".join(f"  {json.dumps(name)}: {json.dumps(meaning)}" for name, meaning in meanings.items())
    return (
        f'{{\n "format": "{_FORMAT}",\n "evidence": {json.dumps(network.evidence)},\n "nodes": {{\n{nodes}\n }}\n}}\n'
    )


def read_evidence(path: Path, network: Network) -> dict[str, str]:
    """That of the key beside a network, if it has one. A JSON file of another tool is passed over."""
    key = beside(path.expanduser(), ".json")
    if not is_file(key) or _FORMAT.encode() not in (data := read_bytes(key, str(key), MAX_BYTES)):
        return {}
    try:
        evidence = dict(json.loads(data)["evidence"])
        if all(state in network.nodes[name].states for name, state in evidence.items()):
            return evidence
    except (ValueError, KeyError, TypeError, RecursionError):
        pass
    message, cure = f"Its evidence does not fit {path.name}.", "Export both again, or move this file away."
    raise FileError(Fault("bad-network", message, cure, file=str(key)))
