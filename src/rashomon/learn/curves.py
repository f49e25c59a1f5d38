"""Learning curves as a picture."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path

from matplotlib.figure import Figure

from rashomon.learn.files import replacing
from rashomon.learn.fitting import Round


def plot(curves: Mapping[str, Sequence[Round]], score_name: str, path: Path) -> None:
    """Draw training beside validation as a PNG file. A ring marks the end of a stage of the curriculum."""
    figure = Figure(figsize=(10, 3.8), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    for panel, side in zip(panels, ("training", "validation"), strict=True):
        for name, curve in curves.items():
            resets = [at for at, (first, second) in enumerate(pairwise(curve)) if first.stage != second.stage]
            salads, scores = [point.salads / 1000 for point in curve], [getattr(point, side) for point in curve]
            panel.plot(salads, scores, label=name, marker="o", fillstyle="none", markevery=resets)
        panel.set(title=side.capitalize(), xlabel="Thousands of salads seen")
        panel.grid(alpha=0.3)
    panels[0].set_ylabel(score_name.capitalize())
    panels[1].legend()
    with replacing(path) as file:
        figure.savefig(file, format="png", dpi=90)
