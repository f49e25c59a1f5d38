"""A model folder: `model.json`, the word table, and the ONNX files of one or more networks."""

import json
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from rashomon.errors import InputError
from rashomon.networks.words import Words

VERSION = 1
SHIPPED = Path(__file__).parent / "weights"
MANIFEST = "model.json"
WORDS = "words.npz"

Run = Callable[..., list[Any]]
"""An ONNX graph as a function from arrays, in the order of its inputs, to its outputs."""


class Model:
    """The files of a model folder, each loaded when first needed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.networks: dict[str, Any] = read_manifest(folder)["networks"]
        self._runs: dict[str, Run] = {}
        try:
            self.words = Words(folder / WORDS)
        except Exception as error:  # NumPy has no one error for a damaged archive
            raise _damaged(folder / WORDS) from error

    def run(self, network: str, part: str) -> Run:
        """Return one ONNX graph of a network."""
        if network not in self.networks:
            raise InputError(
                f"{self.folder} holds no {network} network. "
                f"Train it with: rashomon train --network {network} --out {self.folder}"
            )
        name = f"{network}-{part}.onnx"
        if name not in self._runs:
            self._runs[name] = _load(self.folder / name)
        return self._runs[name]


def open_model(folder: str | Path | None = None) -> Model:
    """Open the model that `rashomon train` wrote to `folder`, or the shipped one. It loads once until it changes."""
    manifest = (SHIPPED if folder is None else Path(folder).absolute()) / MANIFEST
    if not manifest.is_file():
        raise InputError(f"{manifest.parent} is not a model: it has no {MANIFEST}. Give the --out of rashomon train.")
    return _cached(manifest.parent, manifest.stat().st_mtime_ns)


@lru_cache(maxsize=4)
def _cached(folder: Path, _modified: int) -> Model:
    return Model(folder)


def read_manifest(folder: Path) -> dict[str, Any]:
    """Return the folder's `model.json`: its version, and how each network was trained."""
    path = folder / MANIFEST
    try:
        manifest = json.loads(path.read_bytes())
        if manifest["version"] > VERSION:
            raise InputError(f"{path} has version {manifest['version']}, but we know only {VERSION}. Upgrade rashomon.")
        return {"version": VERSION, "networks": dict(manifest["networks"])}
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise _damaged(path) from error


def _load(path: Path) -> Run:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the graphs are tiny, and one thread gives the same sums on any machine
    try:
        session = onnxruntime.InferenceSession(path.read_bytes(), options, providers=["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors have no common base
        raise _damaged(path) from error
    names = [given.name for given in session.get_inputs()]
    return lambda *arrays: session.run(None, dict(zip(names, map(np.ascontiguousarray, arrays), strict=True)))


def _damaged(path: Path) -> InputError:
    return InputError(f"{path} is missing or damaged. Copy the model folder again, or run rashomon train again.")
