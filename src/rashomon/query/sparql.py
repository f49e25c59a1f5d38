"""A user's SPARQL query over a hypothesis, with NIST's custom functions and without the network."""

import math
import re
from itertools import accumulate
from pathlib import Path
from typing import Any
from uuid import uuid4

from pyoxigraph import Literal, NamedNode, QueryBoolean, QuerySolutions, QueryTriples, Store

from rashomon.errors import InputError, LimitError
from rashomon.query.hypotheses import read_triples
from rashomon.query.rows import Cell, Iri, Table
from rashomon.query.tables import is_valid_edge

MAX_MARKS = 2000
MAX_NESTING = 100
CFN = "https://verdi.nextcentury.com/custom-function/"
_XSD = "http://www.w3.org/2001/XMLSchema#"
_PREFIXES = {"cfn": CFN, "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#", "xsd": _XSD}


def _valid_edge(first: Any, second: Any) -> Literal:
    # Only one of the two can be the role, so either order is taken.
    return Literal(is_valid_edge(first.value, second.value) or is_valid_edge(second.value, first.value))


def _super_type_of(general: Any, special: Any) -> Literal:
    return Literal(covers(general.value, special.value))


_FUNCTIONS: dict[NamedNode, Any] = {
    NamedNode(f"{CFN}validEdge"): _valid_edge,
    NamedNode(f"{CFN}superTypeOf"): _super_type_of,
}


def covers(general: str, special: str) -> bool:
    """Return whether a dotted type is the other or a supertype of it; for two roles, with the same name as well."""
    general_type, _, general_role = general.partition("_")
    special_type, _, special_role = special.partition("_")
    return general_role == special_role and f"{special_type}.".startswith(f"{general_type}.")


class Sparql:
    """A query from a file, checked once. Call it on the path of a hypothesis."""

    def __init__(self, path: str | Path) -> None:
        self.path = path
        try:
            self.text = Path(path).read_text(encoding="utf-8-sig")
        except (OSError, UnicodeError) as error:
            raise InputError(f"{path} cannot be read ({error}). Give a SPARQL query in a UTF-8 file.") from None
        self._refuse_depth()
        self._refuse_service()

    def __call__(self, hypothesis: str | Path) -> Table:
        """Return the rows of a SELECT, the triples of a CONSTRUCT or DESCRIBE, or the answer to an ASK."""
        triples = read_triples(Path(hypothesis))
        store = Store()
        store.extend(triples)
        namespaces = (triple.predicate.value.partition("#")[0] for triple in triples)
        aida = next(namespace for namespace in namespaces if namespace.lower().endswith("interchangeontology"))
        try:
            return _table(_run(store, self.text, f"{aida}#"))
        except (SyntaxError, RuntimeError, OSError) as error:
            raise InputError(f"{self.path}: the query cannot be run ({error}). Correct it and try again.") from None

    def _refuse_depth(self) -> None:
        """Oxigraph recurses on brackets and operators, and takes the process down when its stack runs out."""
        marks = re.findall(r"[^\w\s?:]", re.sub(r'<[^<>\s]*>|"[^"\n]*"|#.*', "", self.text))
        depths = accumulate((mark in "({[") - (mark in ")}]") for mark in marks)
        if len(marks) > MAX_MARKS or max(depths, default=0) > MAX_NESTING:
            raise LimitError(
                f"{self.path}: a query may have {MAX_MARKS:,} operators and marks, in brackets up to {MAX_NESTING} "
                "deep. Split it."
            )

    def _refuse_service(self) -> None:
        """Let the parser itself tell the keyword from the word: misspelt, only the keyword breaks the query."""
        letters = re.sub(r"\\(?:u|U0000)00([4-7][0-9A-Fa-f])", lambda code: chr(int(code[1], 16)), self.text)
        misspelt, count = re.subn(r"(?i)(s)(ervice)", rf"\1_{uuid4().hex}\2", letters)
        try:
            if count:
                _run(Store(), misspelt, CFN)
        except (SyntaxError, RuntimeError):
            raise InputError(
                f"{self.path}: the query uses SERVICE, or is not valid SPARQL. Queries never reach the network, "
                "so remove any SERVICE clause."
            ) from None


def _run(store: Store, query: str, aida: str) -> QuerySolutions | QueryBoolean | QueryTriples:
    return store.query(query, prefixes={**_PREFIXES, "aida": aida}, custom_functions=_FUNCTIONS)


def _table(answer: QuerySolutions | QueryBoolean | QueryTriples) -> Table:
    if isinstance(answer, QueryBoolean):
        return Table(("answer",), [(bool(answer),)])
    if isinstance(answer, QueryTriples):
        return Table(("subject", "predicate", "object"), [tuple(map(_cell, triple)) for triple in answer])
    return Table(tuple(variable.value for variable in answer.variables), [tuple(map(_cell, row)) for row in answer])


def _cell(term: object) -> Cell:
    if isinstance(term, NamedNode):
        return Iri(term.value)
    if not isinstance(term, Literal):
        return None if term is None else str(term)
    kind = term.datatype.value.removeprefix(_XSD)
    if kind == "boolean":
        return term.value in ("true", "1")
    try:
        if kind in ("integer", "int", "long"):
            return int(term.value)
        if kind in ("double", "float", "decimal") and math.isfinite(float(term.value)):
            return float(term.value)
    except ValueError:
        pass  # a number that is misspelt in the file stays text
    return term.value
