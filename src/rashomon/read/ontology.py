"""An AIDA ontology file: which types may fill each role."""

import re
from collections import defaultdict
from pathlib import Path

import pyoxigraph

from rashomon.errors import InputError


def read_ranges(path: str | Path) -> dict[str, tuple[str, ...]]:
    """Return the filler types of each predicate, such as "Conflict.Attack_Attacker".

    A role whose label does not begin with its domain is listed under `<domain>_<label>` as well.
    """
    found: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    try:
        for quad in pyoxigraph.parse(
            Path(path).read_text("utf-8-sig"), format=pyoxigraph.RdfFormat.TURTLE, base_iri="urn:rashomon:/"
        ):
            if isinstance(quad.subject, pyoxigraph.NamedNode) and isinstance(quad.object, pyoxigraph.NamedNode):
                found[_label(quad.predicate)][_label(quad.subject)].append(_label(quad.object))
    except (OSError, SyntaxError, UnicodeError) as error:
        raise InputError(f"{path}: cannot be read as Turtle: {error}. Give an ontology in Turtle.") from error
    ranges = {role: tuple(labels) for role, labels in (found["range"] | found["rangeIncludes"]).items()}
    if not ranges:
        raise InputError(f"{path}: no role has a schema:rangeIncludes or an rdfs:range. Give the ontology of types.")
    domains = [(domain, role) for role in ranges for domain in found["domain"][role] if not role.startswith(domain)]
    return ranges | {f"{domain}_{role}": ranges[role] for domain, role in domains}


def _label(node: pyoxigraph.NamedNode) -> str:
    return re.split("[#/]", node.value)[-1]
