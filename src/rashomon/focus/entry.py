"""Entry points: the mentions that a need's descriptors, or a bare name, may mean."""

from collections import Counter
from dataclasses import dataclass

import polars as pl

from rashomon.errors import NoAnswerError
from rashomon.focus.likeness import likeness
from rashomon.graph.names import fold, sound, stems
from rashomon.graph.store import Graph
from rashomon.need import Descriptor, EntryPoint
from rashomon.rules.vocabulary import Vocabulary

MARGIN = 0.2
"""Candidates further than this below the best are dropped."""
WRONG_TYPE, NEAR_TYPE = 0.6, 0.9
"""What is left of a score if the node has another type than the descriptor's, or an overlapping one."""
SCORES = pl.Schema({"mention": pl.UInt64, "score": pl.Float64})


@dataclass(frozen=True)
class Match:
    """A name in the graph that is like the one sought. `iri` is one of the `mentions` that bear it."""

    iri: str
    name: str
    type: str
    kind: str
    score: float
    mentions: int


def find(graph: Graph, name: str, limit: int = 20) -> list[Match]:
    """Return the names that match `name` across case, accents, scripts and short forms, the best first."""
    scores = _like_keys(graph, name)
    matches = []
    for (key,), rows in graph.rows("names", "key", list(scores)).group_by("key"):
        bearers = rows["mention"].unique()
        sample = bearers.sort().head(100)
        first = graph.rows("mentions", "mention", sample).sort("iri").row(0, named=True)
        label = _commonest(graph.rows("types", "mention", sample)["label"])
        matches.append(Match(first["iri"], _commonest(rows["name"]), label, first["kind"], scores[key], len(bearers)))
    return sorted(matches, key=lambda match: (-match.score, -match.mentions, match.name))[:limit]


def resolve(graph: Graph, entry: EntryPoint, vocabulary: Vocabulary, origin: str) -> pl.DataFrame:
    """Return the candidates for an entry point, as `mention` and `score` from 0 to 1."""
    found = pl.concat(_typed(graph, descriptor, vocabulary) for descriptor in entry.descriptors)
    if found.is_empty():
        sought = " or ".join(_describe(graph, descriptor) for descriptor in entry.descriptors)
        raise NoAnswerError(f"{origin}: nothing in the graph matches {entry.variable}, given as {sought}.")
    # A mention seldom has both the name and the span, so one descriptor suffices and the others only add.
    score = 0.9 * pl.col("score").max() + 0.1 * pl.col("score").sum() / len(entry.descriptors)
    near = found.group_by("mention").agg(score=score).filter(pl.col("score") >= pl.col("score").max() - MARGIN)
    if near["score"].n_unique() == 1:
        return near
    # "Amber Bank" is not a short form of the event "Amber Bank pays".
    near = near.join(graph.rows("mentions", "mention", near["mention"]), on="mention")
    return near.filter(pl.col("score").max().over("kind") == pl.col("score").max()).select("mention", "score")


def _typed(graph: Graph, descriptor: Descriptor, vocabulary: Vocabulary) -> pl.DataFrame:
    find_by = {"name": _by_name, "kb": _by_link}.get(descriptor.kind, _by_span)
    found = find_by(graph, descriptor).cast(SCORES).filter(pl.col("score") > 0).group_by("mention").max()
    types = graph.rows("types", "mention", found["mention"])
    if not descriptor.type or types.is_empty():
        return found
    fits = {label: _type_fit(vocabulary, descriptor.type, label) for label in types["label"].unique()}
    fit = types.group_by("mention").agg(fit=pl.col("label").replace_strict(fits, return_dtype=pl.Float64).max())
    return found.join(fit, on="mention", how="left").select("mention", pl.col("score") * pl.col("fit").fill_null(1))


def _type_fit(vocabulary: Vocabulary, wanted: str, label: str) -> float:
    if fit := vocabulary.fit(wanted, label):
        return NEAR_TYPE + (1 - NEAR_TYPE) * fit
    return NEAR_TYPE if vocabulary.agree(wanted, label) else WRONG_TYPE


def _like_keys(graph: Graph, name: str) -> dict[str, float]:
    sought = fold(pl.Series("key", [name]))
    keys = graph.rows("stems", "stem", stems(sought)["stem"]).select(pl.col("key").unique())
    heard = sought.to_frame().select(sound(pl.col("key"))).item()
    scores = {key: likeness(heard, other) for key, other in keys.select("key", heard=sound(pl.col("key"))).rows()}
    return {key: score if key == sought.item() else min(score, 0.99) for key, score in scores.items() if score}


def _by_name(graph: Graph, descriptor: Descriptor) -> pl.DataFrame:
    scores = _like_keys(graph, descriptor.value)
    rows = graph.rows("names", "key", list(scores))
    return rows.select("mention", score=pl.col("key").replace_strict(scores, default=0.0, return_dtype=pl.Float64))


def _by_link(graph: Graph, descriptor: Descriptor) -> pl.DataFrame:
    """The descriptor may list several ids, joined by "|"."""
    rows = graph.rows("links", "target", [target.strip() for target in descriptor.value.split("|")])
    return rows.filter(pl.col("confidence") > 0).select("mention", score=0.5 + 0.5 * pl.col("confidence"))


def _by_span(graph: Graph, descriptor: Descriptor) -> pl.DataFrame:
    rows = graph.rows("spans", "element", [descriptor.value])
    rows = rows.filter(pl.col("owner").is_in(graph.rows("mentions", "mention", rows["owner"])["mention"].implode()))
    if descriptor.offsets:
        shared, size, asked = _overlap("start", "end", *descriptor.offsets)
        rows = rows.filter(pl.col("kind") == "text")
    else:
        left, top, right, bottom = descriptor.box or (0, 0, 0, 0)
        wide, high = _overlap("left", "right", left, right), _overlap("top", "bottom", top, bottom)
        shared, size, asked = (across * down for across, down in zip(wide, high, strict=True))
        if descriptor.key_frame:
            rows = rows.filter(pl.col("frame") == descriptor.key_frame)
    return rows.select(mention="owner", score=((shared / size + shared / asked) / 2).fill_nan(0))


def _overlap(low: str, high: str, first: int, last: int) -> tuple[pl.Expr, pl.Expr, pl.Expr]:
    """Return the length that a stored interval shares with an inclusive one, and the two lengths."""
    start, end = pl.col(low).cast(pl.Float64), pl.col(high).cast(pl.Float64)
    shared = (end.clip(upper_bound=last) - start.clip(lower_bound=first) + 1).clip(lower_bound=0)
    return shared, end - start + 1, pl.lit(last - first + 1.0)


def _describe(graph: Graph, descriptor: Descriptor) -> str:
    if descriptor.kind != "name":
        return f"the {'KB id' if descriptor.kind == 'kb' else descriptor.kind + ' span in'} {descriptor.value!r}"
    from rapidfuzz import process

    keys = graph.scan("stems").select(pl.col("key").unique()).collect()["key"].sort().to_list()
    nearest = [key for key, _, _ in process.extract(fold(pl.Series([descriptor.value])).item(), keys, limit=5)]
    names = [_commonest(graph.rows("names", "key", [key])["name"]) for key in nearest]
    hint = f"the nearest names are {', '.join(map(repr, names))}" if names else "the graph has no names; use a span"
    return f"the name {descriptor.value!r} ({hint})"


def _commonest(words: pl.Series) -> str:
    counts = Counter(words.to_list())
    return min(counts, key=lambda word: (-counts[word], word), default="")
