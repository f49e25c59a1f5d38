"""Train a network on salads, and leave a model folder that `--model` can use."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path

from rashomon.errors import InputError, OutputError
from rashomon.learn.courses import Course, course_for
from rashomon.learn.curves import plot
from rashomon.learn.export import Part, to_onnx
from rashomon.learn.files import replacing
from rashomon.learn.fitting import Checkpoint, Round, fit
from rashomon.learn.salads import Salad
from rashomon.learn.settings import Settings
from rashomon.networks.model import MANIFEST, SHIPPED, VERSION, WORDS, read_manifest
from rashomon.networks.words import Words


def train(
    curriculum: Sequence[Sequence[Salad]],
    validation: Sequence[Salad],
    out: Path,
    settings: Settings,
    progress: Callable[[Round], object] = lambda point: None,
) -> list[Round]:
    """Train one network on each set of salads in turn, add it to the model folder `out`, and return its curve.

    A run that was killed goes on from its last round when it is started again, and ends as it would have.
    """
    name = settings.network
    start_folder(out, SHIPPED / WORDS)
    if name in read_manifest(out)["networks"] and not _checkpoint_path(out, settings).exists():
        raise OutputError(f"{out} already holds a {name} network. Give another --out.")
    course, curve = teach(curriculum, validation, out, settings, progress)
    plot({name: curve}, course.score_name, out / f"{name}-curve.png")
    about = asdict(settings) | {"curve": [asdict(point) for point in curve]}
    add_network(out, name, course.finish(_suited(validation, settings)), about)
    return curve


def add_network(out: Path, name: str, parts: dict[str, Part], about: dict[str, object]) -> None:
    """Export a network into a model folder, and list it there with how it was trained."""
    for part_name, part in parts.items():
        _write(out / f"{name}-{part_name}.onnx", to_onnx(part))
    manifest = read_manifest(out)
    manifest["networks"][name] = about
    _write(out / MANIFEST, json.dumps(manifest, indent=1).encode() + b"\n")


def teach(
    curriculum: Sequence[Sequence[Salad]],
    validation: Sequence[Salad],
    out: Path,
    settings: Settings,
    progress: Callable[[Round], object],
) -> tuple[Course, list[Round]]:
    """Fit a network with the word table of the model folder `out`, keeping a checkpoint there."""
    sets = [_suited(salads, settings) for salads in (*curriculum, validation)]
    checkpoint = Checkpoint(_fingerprint(settings, sets))
    checkpoint.resume(_checkpoint_path(out, settings))
    course = course_for(settings, Words(out / WORDS))
    *stages, examples = ([course.example(salad) for salad in salads] for salads in sets)

    def after_round() -> None:
        checkpoint.save(_checkpoint_path(out, settings))
        progress(checkpoint.curve[-1])

    fit(course, stages, examples, settings, checkpoint, after_round)
    return course, checkpoint.curve


def start_folder(out: Path, words: Path) -> None:
    """Make `out` a model folder with this word table and no network, unless it is a model folder already."""
    if not (out / MANIFEST).exists():
        if out.is_dir() and any(not path.name.endswith(".partial") for path in out.iterdir()):
            raise OutputError(f"{out} holds other files and is not a model folder. Give a new or empty --out.")
        _write(out / MANIFEST, json.dumps({"version": VERSION, "networks": {}}).encode())
    read_manifest(out)  # another program's model.json is refused before anything is put beside it
    if not (out / WORDS).exists():
        _write(out / WORDS, words.read_bytes())


def _suited(salads: Sequence[Salad], settings: Settings) -> list[Salad]:
    suited = [salad for salad in salads if salad.is_dispute == (settings.network == "knots")]
    if not suited:
        raise InputError(
            f"These documents make no salad for the {settings.network} network. "
            "Give more documents, or choose another --network."
        )
    return suited


def _checkpoint_path(out: Path, settings: Settings) -> Path:
    return out / f"{settings.network}-checkpoint.npz"


def _fingerprint(settings: Settings, sets: Sequence[Sequence[Salad]]) -> str:
    digest = hashlib.sha256(json.dumps(asdict(settings)).encode())
    for stage, salads in enumerate(sets):
        for salad in salads:
            story = salad.story
            digest.update(json.dumps([stage, story.names, story.types, story.roles]).encode())
            digest.update(story.subject.tobytes() + story.filler.tobytes() + salad.owners.tobytes())
    return digest.hexdigest()


def _write(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)
