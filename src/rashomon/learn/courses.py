"""What the training loop needs to know about each network."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from rashomon.learn import coherence, gcn, knots
from rashomon.learn.batches import batched
from rashomon.learn.export import Part
from rashomon.learn.salads import Salad, tangle_of
from rashomon.learn.settings import WIDTHS, Settings
from rashomon.learn.simulated import simulated, simulated_dispute
from rashomon.networks.blocks import marked
from rashomon.networks.expansion import describe
from rashomon.networks.features import Layout
from rashomon.networks.words import Words

CALIBRATION_DRAWS = 2  # of a target and a state, for each validation salad


class Course(Protocol):
    """One network with its lessons. A score is the number on the learning curve; higher is better."""

    score_name: str

    @property
    def network(self) -> nn.Module: ...

    def example(self, salad: Salad) -> Any:
        """Make a salad ready, once for the whole of training."""

    def attempt(self, examples: Sequence[Any], rng: Generator, salads_seen: int | None) -> tuple[Tensor, float]:
        """Return the loss and score of a batch. `salads_seen` is None in validation, where no teacher helps."""

    def finish(self, validation: Sequence[Salad]) -> dict[str, Part]:
        """Make the trained network ready for use, and return its parts for export."""


class CoherenceCourse:
    """Our network, taught on states that a faultless expansion could reach."""

    score_name = "log likelihood"

    def __init__(self, settings: Settings, words: Words, device: torch.device) -> None:
        self.network = coherence.CoherenceNetwork(settings.width or WIDTHS["coherence"]).to(device)
        self._words, self._device = words if settings.text else None, device

    def example(self, salad: Salad) -> coherence.Example:
        return coherence.Example(salad, Layout(salad.story, salad.merged, self._words))

    def attempt(self, examples: Sequence[Any], rng: Generator, salads_seen: int | None) -> tuple[Tensor, float]:
        loss = coherence.loss(self.network, coherence.collate(examples, rng, self._device))
        return loss, -loss.item()

    def finish(self, validation: Sequence[Salad]) -> dict[str, Part]:
        rng = np.random.default_rng(0)
        examples = [self.example(salad) for salad in validation]
        batches = batched(examples * CALIBRATION_DRAWS, rng)
        coherence.calibrate(self.network, [coherence.collate(batch, rng, self._device) for batch in batches])
        example = self.example(simulated(rng))  # a user's salad may have one block, and that would be exported as fixed
        seed = marked(example.salad.seeds[0], len(example.layout.block))
        axes = ["claims -", "- claims", "claims", "- blocks blocks -", "- blocks", "claims", "groups"]
        return {"network": Part(self.network, example.layout.inputs(seed, seed), axes)}


class KnotsCourse:
    """The network that divides a dispute, taught all pairs of a salad at once."""

    score_name = "log likelihood"

    def __init__(self, settings: Settings, words: Words, device: torch.device) -> None:
        self.network = knots.KnotsNetwork(settings.width or WIDTHS["knots"], words.width).to(device)
        self._words, self._device = words, device

    def example(self, salad: Salad) -> knots.Example:
        return knots.example(salad, self._words)

    def attempt(self, examples: Sequence[Any], rng: Generator, salads_seen: int | None) -> tuple[Tensor, float]:
        loss = knots.loss(self.network, knots.collate(examples, self._device))
        return loss, -loss.item()

    def finish(self, validation: Sequence[Salad]) -> dict[str, Part]:
        inputs = [array[None] for array in tangle_of(simulated_dispute(np.random.default_rng(0))).inputs(self._words)]
        axes = ["- knots -", "- knots knots -", "- claims -", "- knots claims", "- claims knots"]
        return {"network": Part(self.network, inputs, axes)}


class GcnCourse:
    """The 2019 network, taught while it expands."""

    score_name = "precision"

    def __init__(self, settings: Settings, words: Words, device: torch.device) -> None:
        self._width = settings.width or WIDTHS["gcn"]
        bilinear = settings.attention == "bilinear"
        self.network = gcn.Gcn(words.width, self._width, bilinear=bilinear, dropout=settings.dropout).to(device)
        self._settings, self._words = settings, words

    def example(self, salad: Salad) -> gcn.Example:
        return gcn.Example(salad, self._words)

    def attempt(self, examples: Sequence[Any], rng: Generator, salads_seen: int | None) -> tuple[Tensor, float]:
        forcing = 0 if salads_seen is None else self._settings.forcing_rate(salads_seen)
        loss, precision = gcn.expand(self.network, examples, rng, forcing, self._settings.forcing == "random-gold")
        return loss, precision.item()

    def finish(self, validation: Sequence[Salad]) -> dict[str, Part]:
        def zeros(*shapes: tuple[int, int]) -> list[np.ndarray]:
            return [np.zeros(shape, dtype=np.float32) for shape in shapes]

        network, width = self.network, self._width
        story = describe(validation[0].story, self._words)
        step = zeros((5, width), (2, 5), (2, width), (3, 5), (3, width))
        return {
            "encoder": Part(network.encoder, story, ["groups -", "groups -", "claims -", "- claims"]),
            "to_claims": Part(network.to_claims, zeros((5, width), (2, width)), ["claims -", "held -"]),
            "to_groups": Part(network.to_groups, zeros((5, width), (2, width)), ["claims -", "held -"]),
            "chooser": Part(network.chooser, step, ["near -", "claims near", "claims -", "groups near", "groups -"]),
        }


def course_for(settings: Settings, words: Words) -> Course:
    """Start a network from the settings' seed, on a GPU if there is one."""
    torch.manual_seed(settings.seed)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    courses: dict[str, Callable[[Settings, Words, torch.device], Course]]
    courses = {"coherence": CoherenceCourse, "knots": KnotsCourse, "gcn": GcnCourse}
    return courses[settings.network](settings, words, device)
