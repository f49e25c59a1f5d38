"""Which IRIs stand for a result's types and roles in the AIF of a year."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import quote

from rashomon.errors import InputError
from rashomon.result import Claim, Kind, Result
from rashomon.rules.book import load_rules
from rashomon.write.turtle import OWN, iri


@dataclass(frozen=True)
class Year:
    """A year's namespaces, and the top types of its entities by the text that they may carry."""

    base: str
    ontology_name: str
    named: str
    valued: str
    mute: str = ""

    @property
    def aida(self) -> str:
        return f"{self.base}InterchangeOntology#"

    @property
    def ontology(self) -> str:
        return f"{self.base}{self.ontology_name}#"


YEARS = {
    "2018": Year(
        "https://tac.nist.gov/tracks/SM-KBP/2018/ontologies/",
        "SeedlingOntology",
        named="Facility GeopoliticalEntity Law Location Organization Person Vehicle Weapon",
        valued="Money Results Time URL",
        mute="Age Ballot Commodity Crime NumericalValue Sentence Sides Title",
    ),
    "2019": Year(
        "https://tac.nist.gov/tracks/SM-KBP/2019/ontologies/",
        "LDCOntology",
        named="BAL COM CRM FAC GPE LAW LOC ORG PER SID TTL VEH WEA",
        valued="MON RES VAL",
    ),
    "2020": Year(
        "https://raw.githubusercontent.com/NextCenturyCorporation/AIDA-Interchange-Format/master/"
        "java/src/main/resources/com/ncc/aif/ontologies/",
        "LDCOntologyM36",
        named="BAL COM FAC GPE INF LAW LOC ORG PER SID VEH WEA",
        valued="MHI MON RES TTL VAL",
    ),
}

WORDS = f"{OWN}words#"
"""The namespace of types and roles that belong to no ontology."""

_LABEL = re.compile(r"[A-Z][A-Za-z0-9]*(\.[A-Za-z0-9]+)*")


@dataclass(frozen=True)
class Term:
    """A type or a role as Turtle. One from outside the year's ontology comes with a statement of what it is."""

    turtle: str
    declaration: str = ""
    named: bool = False
    valued: bool = False


class Vocabulary:
    """The terms of one result in one year."""

    def __init__(self, result: Result, profile: str | None = None) -> None:
        self.profile = profile or result.profile
        if self.profile not in YEARS:
            raise InputError(f"There is no profile {profile!r}. Choose one of {', '.join(YEARS)}.")
        self.year = YEARS[self.profile]
        self._result = result
        self._ontology_year = _year_of(result.ontology)
        self._terms: dict[tuple[str, str, str], Term] = {}
        self._outside: set[str] = set()
        self._attested = {
            statement.predicate
            for hypothesis in result.hypotheses
            for claim in hypothesis.claims
            for statement in claim.statements
        }

    def subject_types(self, claims: Sequence[Claim]) -> dict[str, str]:
        """Return the type under which to write each role of an event or relation: the same one, if that can be.

        A type is known to have a role only if the input used the two together. The role of a parent type is not always
        one of its subtype, nor the reverse.
        """
        pairs = [(label, claim.role) for claim in claims for label in self._carried(claim)]
        carried, used = Counter(label for label, _ in pairs), {role for _, role in pairs}
        roles = {label: {role for role in used if f"{label}_{role}" in self._attested} for label in carried}
        for label, role in pairs:
            roles[label].add(role)
        chosen: dict[str, str] = {}
        while left := used - chosen.keys():
            # Of the types that have the most roles, the one that most statements carry, then the finest.
            best = max(carried, key=lambda label: (len(roles[label] & left), carried[label], label.count("."), label))
            chosen |= dict.fromkeys(sorted(roles[best] & left), best)
        return chosen

    def term(self, kind: Kind, label: str, role: str = "") -> Term:
        """Return the term for a type of that kind of node or, given a role, for that role of the type."""
        key = (kind, label, role)
        if key not in self._terms:
            self._terms[key] = self._make_term(kind, label, role)
        return self._terms[key]

    def notes(self) -> list[str]:
        """Say what the terms made so far, and a change of year, have lost."""
        notes = []
        changed = self.profile != self._result.profile
        if self._outside and (changed or self._ontology_year):
            labels = sorted(self._outside)
            listed = ", ".join(labels[:8]) + (f" and {len(labels) - 8} more" if len(labels) > 8 else "")
            notes.append(
                f"These types have no known match in NIST's ontology of {self.profile}, so the AIF files "
                f"keep their names and declare them: {listed}."
            )
        if self._ontology_year not in (None, self.profile) and "2018" not in (self._ontology_year, self.profile):
            notes.append(
                f"Types and roles were moved to the ontology of {self.profile} by name. The two years share most "
                "names, and NIST's validator refuses the others."
            )
        if changed and self.profile == "2018":
            notes.append("AIF of 2018 has no handles, importances, times or parent documents; hypotheses.json does.")
        return notes

    def _carried(self, claim: Claim) -> list[str]:
        """Return the types that the claim's predicates give its role. A predicate of 2022 names no type."""
        predicates = (statement.predicate for statement in claim.statements) if self._result.ontology else ()
        suffix = f"_{claim.role}"  # other statements may call the role by another name
        return [each.removesuffix(suffix) for each in predicates if each.endswith(suffix)] or [claim.subject.type]

    def _make_term(self, kind: Kind, label: str, role: str) -> Term:
        # NIST's query takes all before the last "_" of a role for its type, so the role's own name may hold none.
        suffix = "_" + quote(role, safe="").replace("_", "%5F") if role else ""
        if nists := self._nists_label(kind, label):
            top, local = nists.partition(".")[0], nists + suffix
            name = f"ont:{local}" if re.fullmatch(r"[\w.]*\w", local, re.ASCII) else iri(self.year.ontology + local)
            return Term(name, named=top in self.year.named.split(), valued=top in self.year.valued.split())
        self._outside.add(label or "(none)")
        own_word = not label or (self._ontology_year and not _LABEL.fullmatch(label))
        namespace = WORDS if own_word else self._result.ontology or WORDS
        if namespace == self.year.ontology:  # we add no terms to NIST's namespace
            namespace = WORDS
        name = iri(namespace + quote(label or kind.title(), safe="") + suffix)
        parents = f"common:{kind.title()}{'Argument' if role else ''}Type"
        if kind == "entity":
            parents += ", common:CanHaveName, common:CanHaveTextValue"
        return Term(name, f"{name} rdfs:subClassOf {parents} .", named=kind == "entity", valued=kind == "entity")

    def _nists_label(self, kind: Kind, label: str) -> str | None:
        """Return the label's name in the year's ontology, if it is known to have one."""
        if not self._ontology_year or not label:
            return None
        if kind != "entity":
            # The ontology of 2018 divides events and their roles in another way than the later ones.
            alike = (self._ontology_year == "2018") == (self.profile == "2018")
            return label if alike and "." in label and _LABEL.fullmatch(label) else None
        tops = f"{self.year.named} {self.year.valued} {self.year.mute}".split()
        if label.partition(".")[0] in tops and _LABEL.fullmatch(label):
            return label
        return next((top for top in tops if self._path(top) == self._path(label)[:1]), None)

    @cached_property
    def _path(self) -> Callable[[str], tuple[str, ...]]:
        return load_rules().vocabulary.path


def _year_of(ontology: str) -> str | None:
    """Return the year of one of NIST's ontologies, under any of the namespaces that it has had."""
    name = ontology.rstrip("#/").rpartition("/")[2]
    return {"programOntology": "2018", **{year.ontology_name: key for key, year in YEARS.items()}}.get(name)
