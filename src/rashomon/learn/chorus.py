"""The network that hears who says what. Each layer is a learnt round of EM: from reports to stories, and back."""

import torch
from torch import Tensor, nn

from rashomon.learn.batches import sum_by
from rashomon.networks.hearing import ITEM_FEATURES, LOUDEST, MENTION_FEATURES, REPORT_FEATURES

LAYERS, WIDTH = 5, 32
TALLIES = 6  # ways to count a story's reports


class Wiring:
    """Which report mentions which item, how items hang together, and which graph of a batch each is in."""

    def __init__(self, voices: tuple[Tensor, Tensor], *indices: Tensor) -> None:
        self.report_voice, self.mention_voice = (voice[:, :1, None] for voice in voices)
        self.report, self.item, ends, self.report_graph, self.item_graph, self.graphs = indices
        self.subject, self.filler, self.slot = ends[0], ends[1], ends[2]


def total(values: Tensor, index: Tensor, like: Tensor) -> Tensor:
    """Sum by an index into the rows of `like`."""
    return sum_by(values, index, like.shape[0])


def tame(count: Tensor) -> Tensor:
    return count.clamp(0, LOUDEST).log1p() / 2


class Layer(nn.Module):
    """States have the axes (reports or items, lines, width)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        part = width // 4
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(3))
        self.tallies, self.heed = nn.Linear(width, TALLIES), nn.Linear(MENTION_FEATURES, TALLIES)
        self.sends = nn.Linear(width, 8 * part)
        self.items = _dense(width + 5 * TALLIES + 8 * part, width)
        self.evidence = nn.Linear(width, 2 * part)
        self.company, self.cues = nn.Linear(TALLIES, 2 * part), nn.Linear(MENTION_FEATURES, 2 * part)
        self.shows = nn.Linear(width, 3 * part)
        self.reports = _dense(width + TALLIES + 9 * part, width)

    def forward(self, reports: Tensor, items: Tensor, cues: Tensor, kin: Tensor, w: Wiring) -> tuple[Tensor, Tensor]:
        """`kin` has, for each graph, the weights by which a line pools the lines like it, and then its rivals."""
        plain_reports, plain_items = self.norms[0](reports), self.norms[1](items)
        belief = self.tallies(plain_reports).sigmoid()
        votes = belief[w.report] * self.heed(cues).sigmoid()[:, None] * w.mention_voice
        told, trials = total(votes, w.item, items), total(belief * w.report_voice, w.report_graph, w.graphs)
        against = trials[w.item_graph], told[w.subject], total(told, w.slot, items)[w.slot]
        counts = [tame(told), tame(against[0]), *(told / (whole + 0.5) for whole in against)]
        up, across, down, back, fellow, common, alike, rival = self.sends(plain_items).relu().chunk(8, dim=-1)
        story = tame(total(common * told[..., :1].clamp(max=1), w.item_graph, w.graphs))
        heard = [
            tame(total(up, w.subject, items)),
            tame(total(across, w.filler, items)),
            down[w.subject],
            back[w.filler],
            tame(total(fellow, w.slot, items)[w.slot] - fellow),
            story[w.item_graph],
            kin[w.item_graph, 0] @ alike,
            tame(kin[w.item_graph, 1] @ rival),
        ]
        items = items + self.items(torch.cat([plain_items, *counts, *heard], dim=-1))

        others = self.company(tame(told[w.item] - votes))  # no report vouches for itself
        evidence = (self.evidence(self.norms[2](items))[w.item] + others + self.cues(cues)[:, None]).relu()
        evidence = total(evidence, w.report, reports)
        length = total(torch.ones_like(w.mention_voice), w.report, reports)
        alike, rival, common = self.shows(plain_reports).relu().chunk(3, dim=-1)
        heard = [
            tame(evidence),
            evidence / length,
            tame(trials)[w.report_graph],
            story[w.report_graph],
            tame(total(common * belief[..., :1] * w.report_voice, w.report_graph, w.graphs))[w.report_graph],
            kin[w.report_graph, 0] @ alike,
            tame(kin[w.report_graph, 1] @ rival),
            rival.amax(dim=1, keepdim=True) - rival,
        ]
        return reports + self.reports(torch.cat([plain_reports, *heard], dim=-1)), items


class ChorusNetwork(nn.Module):
    """Treats all reports, items and lines alike, so it takes any number of each, in any order."""

    def __init__(self, width: int = WIDTH) -> None:
        super().__init__()
        self.known = nn.Linear(3, width)
        self.reports, self.items = _dense(REPORT_FEATURES, width), _dense(ITEM_FEATURES, width)
        self.layers = nn.ModuleList(Layer(width) for _ in range(LAYERS))
        self.tells = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 2))
        self.holds = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 1))

    def forward(self, *inputs: Tensor) -> tuple[Tensor, Tensor]:
        """Take `Hearing.inputs`. Return log odds that each report tells each line's story, and any story of the
        disputed event; then that each item belongs to each line's story."""
        return self.rounds(*inputs)[-1]

    def rounds(
        self, known: Tensor, reports: Tensor, items: Tensor, cues: Tensor, *indices: Tensor
    ) -> list[tuple[Tensor, Tensor]]:
        """Return what `forward` does, after each layer."""
        w, lines = Wiring((reports, cues), *indices), known[..., 0]
        reports = self.reports(reports)[:, None] + 2 * self.known(known)
        items, tells, found = self.items(items)[:, None].expand(-1, lines.shape[1], -1), lines, []
        for layer in self.layers:
            reports, items = layer(reports, items, cues, _kin(tells, lines, w), w)
            found.append((self.tells(reports), self.holds(items)[..., 0]))
            tells = torch.maximum(found[-1][0][..., 0].detach().sigmoid(), lines)
        return found


def _kin(tells: Tensor, lines: Tensor, w: Wiring) -> Tensor:
    """Several lines may be of one story, and then they share its weight."""
    sizes = total(lines[:, None], w.report_graph, w.graphs)
    same = total(tells[:, :, None] * lines[:, None], w.report_graph, w.graphs) / sizes
    same = (same + same.transpose(1, 2)) / 2
    copies = same.sum(dim=2, keepdim=True)
    return torch.stack([same / copies, (1 - same) / copies.transpose(1, 2)], dim=1)


def _dense(inputs: int, width: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, 2 * width), nn.ReLU(), nn.Linear(2 * width, width))
