"""The true stories of a case, and what each node of its graph really is."""

import gzip
import json
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rashomon.errors import InputError

VERSION = 1
FILE_NAME = "truth.json.gz"

TrueEdge = tuple[str, str, str]
"""An event or relation, a bare role and a filler, each end taken for what it really is."""


@dataclass(frozen=True)
class Truth:
    """`nodes` gives the thing behind the last part of a node's IRI. A node that it does not list is unknown."""

    theories: list[frozenset[TrueEdge]]
    nodes: dict[str, str]
    settings: dict[str, Any] = field(default_factory=dict)  # of the simulator, if that made it

    def dump(self) -> bytes:
        """Return the content of a truth.json.gz."""
        theories = [sorted(theory) for theory in self.theories]
        content = {"version": VERSION, "theories": theories, "nodes": self.nodes, "settings": self.settings}
        return gzip.compress(json.dumps(content, sort_keys=True).encode(), compresslevel=6, mtime=0)


def read_truth(path: str | Path) -> Truth:
    """Read a truth.json.gz, or the one in a folder."""
    path = Path(path) / FILE_NAME if Path(path).is_dir() else Path(path)
    try:
        content = json.loads(gzip.decompress(path.read_bytes()))
        if content.get("version", VERSION) > VERSION:
            raise InputError(f"{path} has version {content['version']}; we read up to {VERSION}. Update Rashomon.")
        theories = [frozenset((s, role, o) for s, role, o in theory) for theory in content["theories"]]
        truth = Truth(theories, dict(content["nodes"]), content.get("settings", {}))
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. Give the {FILE_NAME} that `rashomon simulate` wrote.") from None
    except (OSError, EOFError, zlib.error, ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is not gzipped JSON with theories and nodes ({error}). Give a {FILE_NAME}.") from None
    if not theories or not all(theories):
        raise InputError(f"{path} has no theory, or an empty one. Give each theory at least one edge.")
    return truth
