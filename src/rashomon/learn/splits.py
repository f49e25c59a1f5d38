"""Salads for training, validation and testing: made from documents that were split first, saved, and read back."""

import gzip
import json
import logging
import zlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator

from rashomon.errors import InputError, LimitError
from rashomon.focus.reading import Story
from rashomon.graph.build import open_graph
from rashomon.learn.disputes import dispute
from rashomon.learn.documents import Document, documents_of
from rashomon.learn.recipes import FEWEST_CLAIMS, Pantry, mix
from rashomon.learn.salads import Salad
from rashomon.read.incidents import read_incidents
from rashomon.write.files import publish

VERSION = 1
FILE = "salads.json.gz"
SHARES = {"paper": 0.45, "incident": 0.15, "dense": 0.1, "rivals": 0.3}
FEWEST_INCIDENTS = 3  # in a split: the paper's salad needs as many
MOST_SALADS = 200_000  # training holds them in memory, at about 100 kB each

Splits = dict[str, list[Salad]]
"""The salads of `train`, `dev` and `test`."""

log = logging.getLogger(__name__)


def make_salads(sources: Sequence[Path], count: int = 10_000, incidents: Path | None = None, seed: int = 0) -> Splits:
    """Split the documents of a graph 80/10/10, and mix about `count` salads and as many disputes.

    A folder of saved salads is just read.
    """
    if len(sources) == 1 and (sources[0] / FILE).is_file():
        return read_salads(sources[0] / FILE)
    if count > MOST_SALADS:
        raise LimitError(f"{count:,} salads are more than the limit of {MOST_SALADS:,}. Ask for fewer.")
    incident_of = read_incidents(incidents) if incidents else {}
    documents = documents_of(open_graph(*sources), incident_of)
    if incidents and (alone := [document.name for document in documents if document.name not in incident_of]):
        log.warning(f"{incidents} lacks {len(alone):,} sources, such as {alone[0]!r}. Each counts as an incident.")
    rng = np.random.default_rng(seed)
    splits = {}
    for name, members in split(documents, rng).items():
        share = count * (8 if name == "train" else 1) // 10
        splits[name] = toss(members, share, rng)
        if not splits[name]:
            raise InputError(
                f"The {len(members)} documents of the {name} split make no salad: they have too few nodes of equal "
                "type in common. Give more documents, or try another --seed."
            )
        splits[name] += mix(members, dispute, share, rng)
    return splits


def split(documents: Sequence[Document], rng: Generator) -> dict[str, list[Document]]:
    """Deal whole incidents to the three splits."""
    usable = Pantry(documents).documents
    incidents = rng.permutation(sorted({document.incident for document in usable})).tolist()
    if len(incidents) < 3 * FEWEST_INCIDENTS:
        raise InputError(
            f"Salads need documents on at least {3 * FEWEST_INCIDENTS} incidents, each with {FEWEST_CLAIMS} or more "
            f"connected claims. Of these {len(documents)} documents {len(usable)} have so many, "
            f"on {len(incidents)} incidents. Give more documents."
        )
    if small := len(documents) - len(usable):
        log.warning(f"{small:,} documents have fewer than {FEWEST_CLAIMS} connected claims, and go into no salad.")
    tenth = max(FEWEST_INCIDENTS, len(incidents) // 10)
    dealt = {
        "train": set(incidents[2 * tenth :]),
        "dev": set(incidents[:tenth]),
        "test": set(incidents[tenth : 2 * tenth]),
    }
    return {name: [document for document in usable if document.incident in own] for name, own in dealt.items()}


def toss(documents: Sequence[Document], count: int, rng: Generator) -> list[Salad]:
    """Mix `count` salads, by all recipes that suit the documents."""
    suited = {recipe: share for recipe, share in SHARES.items() if mix(documents, recipe, 1, rng)}
    shares = np.array(list(suited.values()))
    counts = Counter(rng.choice(list(suited), count, p=shares / shares.sum()).tolist()) if suited else {}
    return [salad for recipe in sorted(counts) for salad in mix(documents, recipe, counts[recipe], rng)]


def as_json(salads: Sequence[Salad]) -> list[dict[str, Any]]:
    """Return plain lists and dictionaries."""
    return [
        {
            "groups": list(zip(salad.story.kinds, salad.story.names, salad.story.types, strict=True)),
            "claims": list(
                zip(salad.story.subject.tolist(), salad.story.roles, salad.story.filler.tolist(), strict=True)
            ),
            "merged": np.flatnonzero(salad.merged).tolist(),
            "dispute": salad.is_dispute,
            "parts": [
                {"source": source, "claims": np.flatnonzero(own).tolist(), "seed": seed.tolist()}
                for source, own, seed in zip(salad.sources, salad.owners, salad.seeds, strict=True)
            ],
        }
        for salad in salads
    ]


def save_salads(splits: Splits, out: Path) -> None:
    """Write `salads.json.gz` into the folder `out`."""
    saved = {"version": VERSION} | {name: as_json(salads) for name, salads in splits.items()}
    content = gzip.compress(json.dumps(saved, ensure_ascii=False).encode(), compresslevel=3, mtime=0)
    publish(out, [(FILE, content)], ledger=".rashomon-salads.json")


def read_salads(path: Path) -> Splits:
    """Read what `save_salads` wrote."""
    try:
        saved = json.loads(gzip.decompress(path.read_bytes()))
        if saved["version"] > VERSION:
            raise InputError(f"{path} has version {saved['version']}, but we know only {VERSION}. Upgrade rashomon.")
        return {name: [_salad(**each) for each in saved[name]] for name in ("train", "dev", "test")}
    except (OSError, EOFError, zlib.error, ValueError, LookupError, TypeError) as error:
        raise InputError(f"{path} is damaged. Make it again with rashomon salads.") from error


def _salad(
    groups: list[Any], claims: list[Any], merged: list[int], dispute: bool, parts: list[dict[str, Any]]
) -> Salad:
    kinds, names, types = map(list, zip(*groups, strict=True))
    subject, roles, filler = zip(*claims, strict=True)
    seeded = (any if dispute else all)(part["seed"] for part in parts)
    nested = all(set(part["seed"]) <= set(part["claims"]) <= set(range(len(claims))) for part in parts)
    if not (parts and seeded and nested and {*subject, *filler} <= set(range(len(groups)))):
        raise ValueError("a salad refers to a claim or a group that it lacks")
    return Salad(
        Story(kinds, names, types, np.array(subject), list(roles), np.array(filler)),
        merged=np.isin(range(len(groups)), merged),
        owners=np.array([np.isin(range(len(claims)), part["claims"]) for part in parts]),
        seeds=[np.array(part["seed"], dtype=np.intp) for part in parts],
        sources=[part["source"] for part in parts],
        is_dispute=dispute,
    )
