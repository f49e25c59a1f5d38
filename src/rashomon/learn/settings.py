"""The choices of one training run. Importing them needs no torch."""

from dataclasses import dataclass

from rashomon.errors import InputError, suggest

NETWORKS = ("coherence", "knots", "gcn")
ATTENTIONS = ("concatenative", "bilinear")
FORCINGS = ("none", "fixed", "annealed", "random-gold")
WIDTHS = {"coherence": 40, "knots": 24, "gcn": 64}
RATES = {"coherence": 0.004, "knots": 0.004, "gcn": 0.001}  # Adam's, at the start of a stage
MOST_WIDTH = 300


@dataclass(frozen=True)
class Settings:
    """What to train, and how. `attention`, `forcing` and `dropout` are the gcn's; `text` is coherence's."""

    network: str = "coherence"
    width: int | None = None  # None for the network's own in WIDTHS
    attention: str = "concatenative"
    forcing: str = "annealed"
    dropout: float = 0.0
    text: bool = True
    most_rounds: int = 200  # of each stage; it ends sooner once validation stops improving
    seed: int = 0

    def __post_init__(self) -> None:
        for choice, valid in ((self.network, NETWORKS), (self.attention, ATTENTIONS), (self.forcing, FORCINGS)):
            if choice not in valid:
                raise InputError(f"{choice!r} is not one of {', '.join(valid)}.{suggest(choice, valid)}")
        if self.width is not None and not 1 <= self.width <= MOST_WIDTH:
            raise InputError(f"The width is {self.width}. Give one from 1 to {MOST_WIDTH}.")
        if self.most_rounds < 1 or self.seed < 0:
            raise InputError("Give at least one round, and a seed that is not negative.")

    def forcing_rate(self, salads_seen: int) -> float:
        """How often a step admits a target claim, whatever the network chose. The schedule is the UTexas system's."""
        if self.forcing == "none":
            return 0
        return 0.95 if self.forcing == "fixed" else 0.95 * float(0.9607 ** (salads_seen / 2500))
