"""How alike two names are. Both are given as they sound (`graph.names.sound`)."""

from collections import defaultdict

import polars as pl
from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from rashomon.graph.names import sound, stems

NEAR = 0.8
"""The least likeness of two spellings of one name."""
SHORT_FORM = 0.82
SMALL_WORDS = frozenset(("of", "the", "and", "for", "de", "la", "del"))
CROWDED = 60
"""A stem with more names than this, such as that of "the", is no reason to compare them."""


def alike_names(keys: pl.Series) -> dict[str, dict[str, float]]:
    """Return, for each name as heard, the other names that are like it, with their likeness."""
    rows = stems(keys).select("stem", heard=sound(pl.col("key"))).unique().filter(pl.len().over("stem") <= CROWDED)
    pairs = rows.join(rows, on="stem").select(first="heard", second="heard_right")
    pairs = pairs.filter(pl.col("first") < pl.col("second")).unique().sort("first", "second")
    rough = process.cpdist(pairs["first"].to_list(), pairs["second"].to_list(), scorer=fuzz.token_set_ratio)
    initials = pl.min_horizontal(pl.all().str.len_bytes()) <= 5
    alike: dict[str, dict[str, float]] = defaultdict(dict)
    for first, second in pairs.filter(pl.Series(rough >= 70) | initials).rows():
        if score := likeness(first, second):
            alike[first][second] = alike[second][first] = score
    return dict(alike)


def likeness(first: str, second: str) -> float:
    """Return 1 for equal names, at least `NEAR` for variants and short forms, and 0 for different names."""
    if first == second:
        return 1.0
    short, long = sorted(
        ([word for word in name.split() if word not in SMALL_WORDS] for name in (first, second)), key=len
    )
    if not short:
        return 0.0
    if len(short) == 1 and len(long) > 1 and short[0] == "".join(word[0] for word in long):
        return SHORT_FORM
    if all(any(_same_word(word, other) for other in long) for word in short) and max(map(len, short)) > 2:
        if len(short) < len(long):
            return SHORT_FORM
        return max(NEAR, OSA.normalized_similarity(" ".join(sorted(short)), " ".join(sorted(long)))) * 0.99 + 0.002
    return 0.95 if "".join(short) == "".join(long) else 0.0


def _same_word(first: str, second: str) -> bool:
    """Numbers must be equal: the 53rd brigade is not the 54th."""
    if first == second or not (first + second).isalpha():
        return first == second
    return (len(first) == 1 and first == second[0]) or OSA.normalized_similarity(first, second) >= NEAR
