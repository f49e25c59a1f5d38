"""The training loop of all networks: rounds, validation, a curriculum, and checkpoints to resume from."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from rashomon.errors import InputError
from rashomon.learn.batches import batched
from rashomon.learn.courses import Course
from rashomon.learn.files import replacing
from rashomon.learn.settings import RATES, Settings

VERSION = 1
ROUND = 100  # batches between validations
PATIENCE = 3  # rounds without a better score, after which the rate falls
FALLS = 3  # a stage ends when the rate would fall for this time
FALL = 0.4


@dataclass(frozen=True)
class Round:
    """One point of a learning curve."""

    stage: int
    salads: int  # seen so far
    training: float
    validation: float

    def __str__(self) -> str:
        scores = f"training {self.training:.3f}, validation {self.validation:.3f}"
        return f"stage {self.stage + 1}, {self.salads:,} salads: {scores}"


@dataclass
class Checkpoint:
    """All that is needed to go on after a kill. Where a stage stands follows from the curve."""

    run: str  # tells this run's settings and salads from any other's
    curve: list[Round] = field(default_factory=list)
    tensors: dict[str, dict[str, Tensor]] = field(default_factory=dict)  # last and best weights; Adam's state

    def save(self, path: Path) -> None:
        about = {"version": VERSION, "run": self.run, "curve": [asdict(point) for point in self.curve]}
        arrays: dict[str, Any] = {
            f"{group}/{name}": tensor.cpu().numpy()
            for group, tensors in self.tensors.items()
            for name, tensor in tensors.items()
        }
        with replacing(path) as file:
            np.savez(file, about=json.dumps(about), **arrays)

    def resume(self, path: Path) -> None:
        """Take over what was saved at `path`, if anything."""
        if not path.exists():
            return
        try:
            with np.load(path) as saved:
                arrays = dict(saved)
            about = json.loads(arrays.pop("about").item())
        except Exception as error:  # NumPy has no one error for a damaged archive
            raise InputError(f"{path} is damaged. Delete it to train afresh.") from error
        if about["version"] > VERSION:
            raise InputError(f"{path} has version {about['version']}, but we know only {VERSION}. Upgrade rashomon.")
        if about["run"] != self.run:
            raise InputError(f"{path} is from other documents or settings. Give another --out, or delete that file.")
        self.curve = [Round(**point) for point in about["curve"]]
        for key, array in arrays.items():
            group, name = key.split("/")
            self.tensors.setdefault(group, {})[name] = torch.from_numpy(array)


def falls(scores: Sequence[float]) -> int:
    """Count how often the rate has fallen in a stage that had these validation scores."""
    count, waited, best = 0, 0, -np.inf
    for score in scores:
        waited, best = 0 if score > best else waited + 1, max(best, score)
        if waited == PATIENCE:
            count, waited = count + 1, 0
    return count


def fit(
    course: Course,
    stages: Sequence[Sequence[Any]],
    validation: Sequence[Any],
    settings: Settings,
    checkpoint: Checkpoint,
    after_round: Callable[[], None],
) -> None:
    """Train on each stage's examples in turn, with a new optimiser for each. End with the last stage's best weights."""
    network, curve = course.network, checkpoint.curve
    if curve:
        network.load_state_dict(checkpoint.tensors["last"])
    for stage in range(curve[-1].stage if curve else 0, len(stages)):
        optimiser = torch.optim.Adam(network.parameters())
        scores = [point.validation for point in curve if point.stage == stage]
        if scores:
            state = {int(key): value for key, value in checkpoint.tensors.items() if key.isdigit()}
            optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
        while len(scores) < settings.most_rounds and not _is_over(scores, last=stage == len(stages) - 1):
            optimiser.param_groups[0]["lr"] = RATES[settings.network] * FALL ** falls(scores)
            rng = np.random.default_rng([settings.seed, len(curve)])
            seen, training = _round(course, stages[stage], optimiser, rng, curve[-1].salads if curve else 0)
            scores.append(_validate(course, validation))
            curve.append(Round(stage, seen, training, scores[-1]))
            last = {name: tensor.clone() for name, tensor in network.state_dict().items()}
            best = last if scores[-1] >= max(scores) else checkpoint.tensors["best"]
            moments = {str(key): value for key, value in optimiser.state_dict()["state"].items()}
            checkpoint.tensors = {"last": last, "best": best, **moments}
            after_round()
    network.load_state_dict(checkpoint.tensors["best"])
    network.eval()


def _is_over(scores: list[float], *, last: bool) -> bool:
    """Only the last stage has to settle. An earlier one has done its work once a round brings nothing."""
    return falls(scores) >= FALLS if last else scores != sorted(set(scores))


def _round(
    course: Course, examples: Sequence[Any], optimiser: torch.optim.Optimizer, rng: Generator, seen: int
) -> tuple[int, float]:
    """Return the number of salads seen by the end of the round, and its mean score."""
    torch.manual_seed(rng.integers(2**32))
    course.network.train()
    scores = []
    for batch in batched(examples, rng)[:ROUND]:
        loss, score = course.attempt(batch, rng, seen)
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(course.network.parameters(), 1.0)
        optimiser.step()
        seen += len(batch)
        scores.append(score)
    return seen, float(np.mean(scores))


def _validate(course: Course, examples: Sequence[Any]) -> float:
    rng = np.random.default_rng(0)  # the same targets and states in every round
    course.network.eval()
    batches = batched(examples, rng)
    with torch.no_grad():
        scores = [course.attempt(batch, rng, None)[1] for batch in batches]
    return float(np.average(scores, weights=[len(batch) for batch in batches]))
