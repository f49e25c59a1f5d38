"""The first step of reading AIF: a task parses its pieces, drops what nothing needs, and sends the rest as facts."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import polars as pl

from rashomon.graph.exchange import Post, Receipt
from rashomon.read.aif_facts import BLANK, FACT, FORMS, KEPT, KINDS, RDF, SPAN_KINDS, TERMS
from rashomon.read.turtle import Parser, TurtleError, plain
from rashomon.read.turtle_pieces import Failed, Parsed, Piece

_BORROWED = {f"<{RDF}{term}>": term for term in ("subject", "predicate", "object")} | {
    f"<{RDF}Statement> .": "",
    "<http://www.w3.org/2004/02/skos/core#prefLabel>": "prefLabel",
}
_AIF = re.compile(r"<(\S*interchangeOntology[#/])(\w+)>( \.)?", re.IGNORECASE)
_FORM_NAMES = sorted(set(FORMS.values()))
_DROPPED = 255


class _Meaning(NamedTuple):
    term: int  # its code
    form: int
    counts: str  # the tally that such a triple adds to: aif, foreign or neither
    dialect: str = ""


def send_facts(post: Post, job: list[Piece]) -> Parsed[Receipt] | Failed:
    """Parse the pieces of one task and send their facts. The tally `files with AIF` has each file with triples."""
    outcome = _attempt(replace(post, receipt=Receipt()), job, mend=False)
    if isinstance(outcome, Failed) and "IRI" in outcome.error.cause and not outcome.error.limit:
        return _attempt(replace(post, receipt=Receipt()), job, mend=True)
    return outcome


def _attempt(post: Post, job: list[Piece], mend: bool) -> Parsed[Receipt] | Failed:
    sorter = _Sorter(post, job[0].start)
    parser = Parser(sorter.add, mend)
    labelled = False
    try:
        for piece in job:
            text = piece.text()
            labelled = labelled or bool(re.search(b"_:", text))
            directives = parser.parse(text, piece.number)
            del text
        parser.close()
    except TurtleError as error:
        return Failed(piece, error)
    sorter.send(labelled)
    return Parsed(post.receipt, directives)


@lru_cache(maxsize=4096)
def _meaning(written: str) -> _Meaning:
    """Tell what a predicate means, or a class, which comes as an object and so ends in a full stop."""
    is_class, dialect = written.endswith(" ."), ""
    if written in _BORROWED:
        term, counts = _BORROWED[written], "neither" if "skos" in written else "aif"
    elif match := _AIF.fullmatch(written):
        dialect, counts = match[1], "aif"
        term = match[2] if (match[2] in KINDS or match[2] in SPAN_KINDS) == is_class else ""
    else:
        term, counts = ("class", "neither") if is_class else ("", "foreign")
    form = _FORM_NAMES.index(FORMS[term]) if term in FORMS else _DROPPED
    return _Meaning(TERMS.get(term, _DROPPED), form, counts, dialect)


class _Sorter:
    """Turns batches of triples into facts, and sends them once the task has parsed all of its text."""

    def __init__(self, post: Post, offset: int) -> None:
        self._post = post
        self._offset = offset  # of the task's text in its file
        self._seen = 0
        self._facts: defaultdict[str, list[pl.DataFrame]] = defaultdict(list)

    def add(self, triples: pl.DataFrame) -> None:
        """Take a batch from the parser."""
        written = triples["object"].zip_with(triples["predicate"] == f"<{RDF}type>", triples["predicate"])
        hashes = written.hash()
        first = hashes.arg_unique()
        meanings = [_meaning(text) for text in written.gather(first)]
        which = hashes.replace_strict(hashes.gather(first), pl.int_range(len(first), eager=True)).to_numpy()
        self._count(meanings, which, triples["text"].to_numpy())
        terms, forms = np.array([meaning[:2] for meaning in meanings], np.uint8).T
        triples = triples.drop("predicate").with_columns(term=terms[which]).with_row_index("row", self._seen)
        self._seen += len(triples)
        form_of = forms[which]
        for form in set(forms.tolist()) - {_DROPPED}:
            self._convert(_FORM_NAMES[form], triples[np.flatnonzero(form_of == form)])

    def send(self, labelled: bool) -> None:
        """Send all facts. `labelled` says whether another task might refer to this one's blank nodes."""
        channels = {
            channel: pl.concat(
                [FACT.to_frame()]
                + [
                    rows.filter(pl.col("term").is_in([TERMS[term] for term in terms]))
                    for form, terms in forms.items()
                    if self._facts[form]
                    for rows in [pl.concat(self._facts[form])]
                ],
                how="diagonal",
                rechunk=True,
            )
            for channel, forms in KEPT.items()
        }
        self._facts.clear()
        _settle_confidences(channels, labelled)
        pointers = channels["pointers"]
        wanted = pl.DataFrame({"other": pointers["other"], "asker": self._post.homes(pointers["node"])})
        self._post.send("leaves wanted", wanted.unique(), to="other")
        for channel, rows in channels.items():
            self._post.send(channel, rows, to="node")

    def _count(self, meanings: list[_Meaning], which: np.ndarray, files: np.ndarray) -> None:
        tallies = self._post.receipt.tallies
        for meaning, count in zip(meanings, np.bincount(which).tolist(), strict=True):
            if meaning.dialect:
                tallies["dialects"][meaning.dialect] += count
            if meaning.counts == "foreign":
                self._post.report("triples whose property is not part of AIF", count)
        is_aif = np.array([meaning.counts == "aif" for meaning in meanings])[which]
        starts = np.flatnonzero(np.append(True, files[1:] != files[:-1]))
        for file, any_aif in zip(files[starts], np.logical_or.reduceat(is_aif, starts), strict=True):
            tallies["files with AIF"][str(file)] += int(any_aif)

    def _convert(self, form: str, triples: pl.DataFrame) -> None:
        subject, thing = pl.col("subject"), pl.col("object").str.strip_suffix(" .")
        node, other = (_id(thing), _id(subject)) if form == "part" else (_id(subject), _id(thing))
        facts = triples.select(node.alias("node"), "term", *([other.alias("other")] if form in _LINKED else []))
        if form == "text":
            facts = facts.with_columns(text=plain(triples["object"]))
        if form == "iri":
            facts = facts.with_columns(text=self._names(triples, "subject"))
        if form == "both":
            facts = facts.with_columns(text=self._names(triples, "object"))
            heads = triples.filter(pl.col("term") == TERMS["subject"])
            self._convert("iri", heads.with_columns(term=pl.lit(TERMS["statement"], pl.UInt8)))
        self._facts[form].append(facts)

    def _names(self, triples: pl.DataFrame, column: str) -> pl.Series:
        """Return the text of terms. A blank node is named for its place, since the parser's labels are random."""
        names = plain(triples[column])
        blank = triples[column].str.starts_with("_").arg_true()
        if len(blank):
            places = triples[blank].select(pl.format(f"{BLANK}{{}}.{self._offset}.{{}}", "text", "row"))
            names.scatter(blank, places.to_series())
        return names


_LINKED = ("id", "both", "part")


def _id(term: pl.Expr) -> pl.Expr:
    """Return the id of a term. That of a blank node is odd, and depends on its file."""
    return (term.hash() & (2**64 - 2)) ^ (term.str.starts_with("_").cast(pl.UInt64) * (pl.col("text") * 2 + 1))


def _settle_confidences(channels: dict[str, pl.DataFrame], labelled: bool) -> None:
    """Give blank confidences to their owners here, which spares the commonest facts of all a journey."""
    is_value = (pl.col("term") == TERMS["confidenceValue"]) & (pl.col("node") & 1 == 1)
    values = channels["leaves"].filter(is_value).select(other="node", value="text")
    pointers = channels["pointers"].join(values, on="other", how="left", maintain_order="left")
    settled = pointers.filter(pl.col("value").is_not_null())
    owners = settled.select("node", term=pl.lit(TERMS["confidenceValue"], pl.UInt8), text="value")
    channels["evidence"] = pl.concat([channels["evidence"], owners], how="diagonal")
    channels["pointers"] = pointers.filter(pl.col("value").is_null()).drop("value")
    if not labelled:
        channels["leaves"] = channels["leaves"].filter(~is_value)
