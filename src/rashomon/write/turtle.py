"""Turtle's terms. Text from the input reaches an AIF file only through these, so it stays text."""

import re
from functools import lru_cache
from json.encoder import encode_basestring
from urllib.parse import quote

from pyoxigraph import NamedNode

OWN = "urn:rashomon:"
"""The start of every IRI that we make up."""

_NOT_IN_IRI = re.compile(r'[\x00-\x20<>"{}|^`\\\x7f-\x9f]|%(?![0-9A-Fa-f]{2})')


def string(text: str) -> str:
    """Return a string literal. Every escape of JSON is one of Turtle too."""
    return encode_basestring(text)


def double(number: float) -> str:
    """Return an xsd:double that reads back as exactly `number`. Without an exponent it would be a decimal."""
    digits = repr(float(number))
    return digits if "e" in digits else f"{digits}e0"


def iri(text: str) -> str:
    """Return the IRI as it is if it is valid, and otherwise a valid one that ends in the same way."""
    try:
        NamedNode(text)
    except ValueError:
        return _mended(text)
    return f"<{text}>"


def _mended(text: str) -> str:
    try:
        return str(NamedNode(_NOT_IN_IRI.sub(lambda found: quote(found[0]), text)))
    except ValueError:
        return f"<{OWN}node/{quote(text.replace('#', '/'))}>"


@lru_cache(maxsize=4096)
def confidence(value: float) -> str:
    """Return a confidence node. Six digits drop the noise of single precision, and NIST refuses a confidence of 0."""
    return f"[ a aida:Confidence ; aida:confidenceValue {double(float(f'{min(max(1e-6, value), 1):.6g}'))} ]"
