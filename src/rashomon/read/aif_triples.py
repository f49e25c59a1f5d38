"""The first step of reading AIF: a task parses its pieces, drops what nothing needs, and sends the rest as facts."""

import re
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rashomon.graph.exchange import Post, Receipt
from rashomon.read.aif_evidence import read_confidences, send_spans
from rashomon.read.aif_facts import BLANK, FORMS, KEPT, KINDS, NO_FACTS, RDF, SPAN_KINDS, TERMS, Facts
from rashomon.read.turtle import Parser, Rows, Triples, TurtleError
from rashomon.read.turtle_pieces import Failed, Parsed, Piece

_BORROWED = {f"<{RDF}{term}>": term for term in ("subject", "predicate", "object", "Statement")}
_LABEL = "<http://www.w3.org/2004/02/skos/core#prefLabel>"
_AIF = re.compile(r"<(\S*interchangeOntology[#/])(\w+)>", re.IGNORECASE)
_SUBJECT, _PREDICATE, _OBJECT = range(3)

# Tables that are indexed by the code of a term. The last code is for what is dropped.
_DROPPED = len(TERMS)
_FORM = np.array([*FORMS.values(), "dropped"])
_TURNED, _HAS_IRI = _FORM == "part", _FORM == "iri"
_HAS_ID, _HAS_TEXT = np.isin(_FORM, ("id", "both", "part")), np.isin(_FORM, ("text", "both"))
_CHANNEL = np.array([n for n, forms in enumerate(KEPT.values()) for terms in forms.values() for _ in terms], np.uint8)


class _Meaning(NamedTuple):
    term: str = ""
    is_aif: bool = False
    dialect: str = ""  # the namespace, for a term of the interchange ontology
    is_foreign: bool = False


def send_facts(post: Post, job: list[Piece]) -> Parsed[Receipt] | Failed:
    """Parse the pieces of one task and send their facts. The tally `files with AIF` has each file with triples."""
    outcome = _attempt(replace(post, receipt=Receipt()), job, mend=False)
    if isinstance(outcome, Failed) and "IRI" in outcome.error.cause and not outcome.error.limit:
        return _attempt(replace(post, receipt=Receipt()), job, mend=True)
    return outcome


def _attempt(post: Post, job: list[Piece], mend: bool) -> Parsed[Receipt] | Failed:
    sorter = _Sorter(post, job[0].start)
    parser = Parser(sorter.add, mend)
    try:
        for piece in job:
            directives = parser.parse(piece.text, piece.number)
        parser.close()
    except TurtleError as error:
        return Failed(piece, error)
    sorter.send(parser.long_labels)
    return Parsed(post.receipt, directives)


@lru_cache(maxsize=4096)
def _meaning(written: bytes, is_class: bool) -> _Meaning:
    """Tell what a predicate or a class means."""
    iri = written.decode()
    if match := _AIF.fullmatch(iri):
        return _Meaning(match[2] if (match[2] in KINDS or match[2] in SPAN_KINDS) == is_class else "", True, match[1])
    if iri in _BORROWED:
        return _Meaning(_BORROWED[iri], is_aif=True)
    if is_class or iri == f"<{RDF}type>":
        return _Meaning("class")
    return _Meaning("prefLabel") if iri == _LABEL else _Meaning(is_foreign=True)


class _Sorter:
    """Turns batches of triples into facts, and sends them once the task has parsed all of its text."""

    def __init__(self, post: Post, offset: int) -> None:
        self._post = post
        self._offset = offset  # of the task's text in its file
        self._seen = 0
        self._facts = [[NO_FACTS] for _ in KEPT]

    def add(self, triples: Triples) -> None:
        """Take a batch from the parser."""
        terms, is_aif = self._read(triples.terms(_PREDICATE, slice(None)), is_class=False)
        classes = np.flatnonzero(terms == TERMS["class"])
        terms[classes], is_aif[classes] = self._read(triples.terms(_OBJECT, classes), is_class=True)
        starts = np.flatnonzero(np.append(True, triples.texts[1:] != triples.texts[:-1]))
        for file, any_aif in zip(triples.texts[starts], np.logical_or.reduceat(is_aif, starts), strict=True):
            self._post.receipt.tallies["files with AIF"][str(file)] += int(any_aif)

        kept, heads = np.flatnonzero(terms != _DROPPED), np.flatnonzero(terms == TERMS["subject"])
        rows = np.append(kept, heads)
        terms = np.append(terms[kept], np.full(len(heads), TERMS["statement"], np.uint8))
        channels = _CHANNEL[terms]
        order = np.argsort(channels, kind="stable")
        facts, start = self._as_facts(triples, rows[order], terms[order]), 0
        for channel, size in enumerate(np.bincount(channels).tolist()):
            self._facts[channel].append(facts.slice(start, size))
            start += size
        self._seen += len(triples)

    def send(self, long_labels: bool) -> None:
        """Send all facts, once those about nodes in brackets are settled: no other task can refer to such a node."""
        channels = {channel: pl.concat(facts, rechunk=True) for channel, facts in zip(KEPT, self._facts, strict=True)}
        self._facts.clear()
        bracketed = (pl.col("node") & 3 == 3) & (not long_labels)
        _settle_confidences(channels, bracketed)
        _settle_spans(self._post, channels, bracketed)
        pointers = channels["pointers"]
        wanted = pl.DataFrame({"other": pointers["other"], "asker": self._post.homes(pointers["node"])})
        self._post.send("leaves wanted", wanted.unique(), to="other")
        for channel, rows in channels.items():
            self._post.send(channel, rows, to="node")

    def _read(self, written: pl.Series, is_class: bool) -> tuple[NDArray[np.uint8], NDArray[np.bool_]]:
        """Return the code of each predicate or class, and whether it is AIF's. Each distinct one is looked at once."""
        hashes = written.hash()
        first = hashes.arg_unique().to_numpy()
        first = first[hashes.to_numpy()[first].argsort()]
        which = hashes.to_numpy()[first].searchsorted(hashes.to_numpy())
        meanings = [_meaning(iri, is_class) for iri in written[first].to_list()]
        for meaning, count in zip(meanings, np.bincount(which).tolist(), strict=True):
            if meaning.dialect:
                self._post.receipt.tallies["dialects"][meaning.dialect] += count
            self._post.report("triples whose property is not part of AIF", count * meaning.is_foreign)
        codes = np.array([TERMS.get(meaning.term, _DROPPED) for meaning in meanings], np.uint8)
        return codes[which], np.array([meaning.is_aif for meaning in meanings], np.bool_)[which]

    def _as_facts(self, triples: Triples, rows: NDArray[np.intp], terms: NDArray[np.uint8]) -> pl.DataFrame:
        subjects, objects = _ids(triples, _SUBJECT, rows), np.zeros(len(rows), np.uint64)
        has_id, has_text, has_iri, turned = _HAS_ID[terms], _HAS_TEXT[terms], _HAS_IRI[terms], _TURNED[terms]
        objects[has_id] = _ids(triples, _OBJECT, rows[has_id])
        texts = [self._texts(triples, _OBJECT, rows[has_text]), self._texts(triples, _SUBJECT, rows[has_iri])]
        places = np.zeros(len(rows), np.uint32)  # in the texts, after one null
        places[np.append(np.flatnonzero(has_text), np.flatnonzero(has_iri))] = 1 + np.arange(sum(map(len, texts)))
        text = pl.concat([pl.Series([None], dtype=pl.String), *texts], rechunk=True).gather(places)
        columns = [np.where(turned, objects, subjects), terms, np.where(turned, subjects, objects), text]
        return pl.DataFrame(dict(zip(NO_FACTS.columns, columns, strict=True)))

    def _texts(self, triples: Triples, place: int, rows: NDArray[np.intp]) -> pl.Series:
        """Return the text of terms. A blank node is named for where it stands, since the parser's labels are random."""
        texts = triples.values(place, rows)
        blank = np.flatnonzero(triples.are_blank(place, rows))
        if len(blank):
            file, row = pl.lit(triples.texts[rows[blank]]), pl.lit(rows[blank] + self._seen)
            texts.scatter(blank, pl.select(pl.format(f"{BLANK}{{}}.{self._offset}.{{}}", file, row)).to_series())
        return texts


def _ids(triples: Triples, place: int, rows: Rows) -> NDArray[np.uint64]:
    """Return the ids of terms. That of a blank node depends on its file, and has its flags in the lowest two bits."""
    hashes: NDArray[np.uint64] = triples.terms(place, rows).hash().to_numpy() >> 2 << 2
    flags = triples.texts[rows] * 4 + 1 + triples.seem_bracketed(place, rows) * np.uint64(2)
    return hashes ^ (triples.are_blank(place, rows) * flags).astype(np.uint64, copy=False)


def _settle_confidences(channels: dict[str, pl.DataFrame], bracketed: pl.Expr) -> None:
    """Give blank confidences to their owners here, which spares the commonest facts of all a journey."""
    is_value = (pl.col("term") == TERMS["confidenceValue"]) & (pl.col("node") & 1 == 1)
    values = channels["leaves"].filter(is_value).select(other="node", value="text")
    pointers = channels["pointers"].join(values, on="other", how="left", maintain_order="left")
    settled = pointers.filter(pl.col("value").is_not_null())
    owners = settled.with_columns(term=pl.lit(TERMS["confidenceValue"], pl.UInt8), text="value").drop("value")
    channels["evidence"] = pl.concat([channels["evidence"], owners])
    channels["pointers"] = pointers.filter(pl.col("value").is_null()).drop("value")
    channels["leaves"] = channels["leaves"].filter(~(is_value & bracketed))


def _settle_spans(post: Post, channels: dict[str, pl.DataFrame], bracketed: pl.Expr) -> None:
    """Send spans written in brackets straight to their owners, since all that is said of them is here."""
    evidence = channels["evidence"]
    marked = evidence.filter(pl.col("term").is_in([TERMS[kind] for kind in SPAN_KINDS]), bracketed)
    whole = marked.join(channels["pointers"], on="node", how="anti")["node"]
    is_here = evidence["node"].is_in(whole.implode())
    facts = Facts(evidence.filter(is_here))
    send_spans(post, facts, read_confidences(post, facts))
    channels["evidence"] = evidence.filter(~is_here)
