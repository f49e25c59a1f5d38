"""The report's page with the controls that make it live."""

from collections import Counter
from functools import cache

from jinja2 import ChoiceLoader, Environment, PackageLoader

from rashomon.decisions import Identity, Trust, Verdict
from rashomon.focus.entry import find
from rashomon.result import Group, Mention, Result
from rashomon.workbench.bench import Bench
from rashomon.write.decisions import to_entry
from rashomon.write.report.page import asset, environment, policy
from rashomon.write.report.view import View, describe

MATCHES_SHOWN = 8
EVENT_TYPES_OFFERED = 60

STYLE = asset("report.css") + asset("workbench.css", "rashomon.workbench")
SCRIPT = asset("report.js") + asset("workbench.js", "rashomon.workbench")
POLICY = policy(STYLE, SCRIPT) + "; connect-src 'self'"


def render_page(bench: Bench) -> str:
    """Return the whole page."""
    decisions = [decision for decision, _ in bench.noted]
    template = _environment().get_template("workbench.html")
    return template.render(
        bench=bench,
        view=bench.result and View(bench.result, bench.documents),
        log=[(decision, note or describe(decision, {})) for decision, note in bench.noted],
        trust={decision.source: decision.weight for decision in decisions if isinstance(decision, Trust)},
        groups=_entities(bench.result) if bench.result else [],
        event_types=_event_types(bench),
        style=STYLE,
        script=SCRIPT,
        policy=POLICY,
    )


def render_matches(bench: Bench, name: str) -> str:
    """Return the list of what a search found."""
    matches = find(bench.graph, name, MATCHES_SHOWN)
    return _environment().get_template("matches.html").render(matches=matches, name=name, about=list(bench.about))


def _entities(result: Result) -> list[Group]:
    """The entities that the accounts name, each as the best account that holds it reads it."""
    fillers = [claim.filler for hypothesis in result.hypotheses for claim in hypothesis.claims]
    groups = {group.id: group for group in reversed(fillers) if group.kind == "entity"}
    return sorted(groups.values(), key=lambda group: (group.handle.casefold(), group.id))


def _odd_first(group: Group) -> list[Mention]:
    """The mentions that could be split from the first. Those with rare names are the likeliest not to belong."""
    usage = Counter(mention.names[:1] for mention in group.mentions)
    return sorted(group.mentions[1:], key=lambda mention: usage[mention.names[:1]])


def _event_types(bench: Bench) -> list[str]:
    predicates = bench.graph.predicates
    types = dict.fromkeys(label.rpartition("_")[0] for label in sorted(predicates, key=lambda p: -predicates[p]))
    return sorted(filter(None, list(types)[:EVENT_TYPES_OFFERED]))


@cache
def _environment() -> Environment:
    loader = ChoiceLoader([PackageLoader("rashomon.workbench"), PackageLoader("rashomon.write.report")])
    templates = environment().overlay(loader=loader)
    tools = {"Trust": Trust, "Verdict": Verdict, "Identity": Identity, "to_entry": to_entry, "odd_first": _odd_first}
    templates.globals = templates.globals | tools
    return templates
