"""The word table, derived from all-MiniLM-L6-v2 by encoding each word piece alone."""

import re
from pathlib import Path

import numpy as np
import onnxruntime

from rashomon.networks.words import Singles, unit

ENCODER = "Xenova/all-MiniLM-L6-v2"  # sentence-transformers/all-MiniLM-L6-v2, as ONNX
WIDTH = 128
HALF_WEIGHT_RANK = 1000  # the piece of this rank in frequency counts half as much as a rare one


def distil(out: Path) -> None:
    """Download the encoder and write the table that `Words` reads."""
    from huggingface_hub import hf_hub_download

    vocabulary = Path(hf_hub_download(ENCODER, "vocab.txt")).read_text(encoding="utf-8").split("\n")
    kept = [row for row, piece in enumerate(vocabulary) if re.fullmatch("(##)?[a-z0-9]+", piece)]
    sentences = np.array([[vocabulary.index("[CLS]"), 0, vocabulary.index("[SEP]")]]).repeat(len(kept), axis=0)
    sentences[:, 1] = kept
    vectors = _encode(hf_hub_download(ENCODER, "onnx/model.onnx"), sentences)
    vectors -= vectors.mean(axis=0)
    _, axes = np.linalg.eigh(vectors.T @ vectors)
    vectors = unit(vectors @ axes[:, ::-1][:, :WIDTH])
    steps = np.abs(vectors).max(axis=1) / 127
    ranks = np.arange(len(kept))  # BERT's vocabulary lists single characters, then pieces by falling frequency
    np.savez(
        out,
        pieces=np.frombuffer(" ".join(vocabulary[row] for row in kept).encode(), dtype=np.uint8),
        directions=np.rint(vectors / steps[:, None]).astype(np.int8),
        weights=(steps * (ranks + 1) / (ranks + HALF_WEIGHT_RANK)).astype(np.float32),
    )


def _encode(model: str, sentences: np.ndarray) -> Singles:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options)
    vectors = []
    for ids in np.array_split(sentences, 100):
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vectors.append(session.run(None, inputs)[0].mean(axis=1))
    return unit(np.concatenate(vectors))
