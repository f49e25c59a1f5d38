"""Names and labels as vectors, from a small table of word pieces."""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from anyascii import anyascii
from numpy.typing import NDArray

Singles = NDArray[np.float32]

LONGEST_PIECE = 20
LONGEST_TEXT = 200  # characters; the start of a long name says enough


def unit(vectors: Singles) -> Singles:
    """Scale each row to length 1. A row of zeros, which stands for no text, stays so."""
    lengths = np.sqrt(np.einsum("...d,...d->...", vectors, vectors))
    scaled: Singles = vectors / np.maximum(lengths, 1e-6)[..., None]
    return scaled


def centred(vectors: Singles) -> Singles:
    """Take from the rows that have text what they have in common, so that their differences stand out."""
    present = vectors.any(axis=1, keepdims=True)
    moved: Singles = (vectors - vectors.sum(axis=0) / (int(present.sum()) + 1)) * present
    return moved


def split(text: str) -> list[str]:
    """Return lower-case ASCII words. Labels split at capitals and lose a sense number: "shoot.02" gives "shoot"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z]|\.\d+$)(\.\d+$)?", " ", anyascii(text[:LONGEST_TEXT]))
    return re.findall("[a-z0-9]+", spaced.lower())


class Words:
    """A table of WordPiece vectors. A row is its int8 direction times its weight, which is low for common words."""

    def __init__(self, path: Path) -> None:
        with np.load(path) as table:
            pieces = table["pieces"].tobytes().decode().split()
            self._directions, self._weights = table["directions"], table["weights"]
        self._rows = {piece: row for row, piece in enumerate(pieces)}
        self.width: int = self._directions.shape[1]
        self._vector = lru_cache(maxsize=100_000)(self._look_up)

    def embed(self, texts: Sequence[str]) -> Singles:
        """Return (texts, width). A vector has length 1, less if its words are common, and 0 if there are none."""
        return np.array([self._vector(text) for text in texts], dtype=np.float32).reshape(len(texts), self.width)

    def _look_up(self, text: str) -> Singles:
        rows = [row for word in split(text) for row in self._pieces(word)]
        vector: Singles = self._weights[rows] @ self._directions[rows]
        return vector / max(float(np.linalg.norm(vector)), 1)

    def _pieces(self, word: str) -> list[int]:
        """Cut off the longest known piece, again and again. Every letter and digit is a piece, so this ends."""
        rows, mark = [], ""
        while word:
            end = next(end for end in range(min(len(word), LONGEST_PIECE), 0, -1) if mark + word[:end] in self._rows)
            rows.append(self._rows[mark + word[:end]])
            word, mark = word[end:], "##"
        return rows
