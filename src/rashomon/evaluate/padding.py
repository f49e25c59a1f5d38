"""Fills a simulated graph up to any size with background reports, in constant memory.

Inventing a report is slow and copying one is fast. So a few hundred stories are reported once, as templates, and
each is stamped out many times with fresh ids and names. Some of their entities are famous: they are drawn from a
population that grows with the graph, the earliest most often, which gives clusters of every size across documents.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from random import Random

from rashomon.evaluate import aif, vocabulary
from rashomon.evaluate.coverage import retell
from rashomon.evaluate.reports import Node, Reporter
from rashomon.evaluate.settings import Settings
from rashomon.evaluate.stories import Author, Thing, entities

BLOCK_BYTES = 4_000_000
_TEMPLATES = 300
_FAMOUS_PER_BLOCK = 2  # of each type
_FAMOUS_TYPES = [label for label in vocabulary.NAMES if vocabulary.class_of(label) in ("PER", "ORG", "GPE", "FAC")]


@dataclass(frozen=True)
class _Template:
    """The Turtle of one story's reports, with %-fields for the salt of its ids, names and famous clusters."""

    text: str
    forms: dict[Thing, list[str]]  # the forms in which each proper name occurs
    famous: list[Thing]


class Padding:
    """The background of one graph. A `nearby` share of its stories happens at `place`."""

    def __init__(self, settings: Settings, seed: int, place: Thing, place_cluster: str) -> None:
        self._settings, self._seed = settings, seed
        self._place, self._place_cluster = place, place_cluster
        self._template = lru_cache(maxsize=None)(self._make_template)
        self._famous = lru_cache(maxsize=50_000)(self._make_famous)

    def blocks(self, size: int) -> Iterator[str]:
        """Yield whole statements, a few megabytes at a time, until there are `size` bytes."""
        rng, block, stamped = Random(f"padding {self._seed}"), 0, 0
        while size > 0:
            numbers = range(block * _FAMOUS_PER_BLOCK, (block + 1) * _FAMOUS_PER_BLOCK)
            parts = [aif.write_node(self._famous(label, number)) for label in _FAMOUS_TYPES for number in numbers]
            length = sum(map(len, parts))
            while length < min(size, BLOCK_BYTES):
                template = self._template(rng.randrange(_TEMPLATES), rng.random() < self._settings.nearby)
                stamped += 1
                parts.append(self._stamp(template, rng, stamped, population=numbers.stop))
                length += len(parts[-1])
            yield "".join(parts)
            size, block = size - length, block + 1

    def _stamp(self, template: _Template, rng: Random, serial: int, population: int) -> str:
        # Multiplying by an odd number is one to one, so no two stamps share a salt.
        fields = {"salt": f"{serial * 0x9E3779B97F % 16**10:010x}"}
        for thing, forms in template.forms.items():
            if thing in template.famous:
                famous = self._famous(thing.type, int((population + 1) ** rng.random()) - 1)
                name, fields[thing.id] = famous.name, famous.id
            else:
                name = vocabulary.draw_name(rng, thing.type, proper=True)
            for form in forms:
                fields[f"{thing.id} {form}"] = vocabulary.garble(rng, name, thing.type, form)
        return template.text % fields

    def _make_famous(self, label: str, number: int) -> Node:
        rng = Random(f"famous {self._seed} {label} {number}")
        name, key = vocabulary.draw_name(rng, label, proper=True), f"{rng.getrandbits(56):014x}"
        return Node(key, Thing(key, "entity", label, name), label, "", name, 0, 1.0, None, {key: 1.0})

    def _make_template(self, number: int, nearby: bool) -> _Template:
        rng = Random(f"template {self._seed} {number} {nearby}")
        suffixes = iter(rng.sample(range(16**4), 5000))
        reporter = Reporter(rng, self._settings, new_id=lambda: f"%(salt)s{next(suffixes):04x}")
        story = Author(rng).other_story(self._place if nearby else None, attack=rng.random() < 0.4, cast=[])
        reports = retell(reporter, story, min(int(rng.paretovariate(0.9)), 6))
        named = [thing for thing in entities(story) if vocabulary.is_proper(thing.name) and thing is not self._place]
        famous = [thing for thing in named if thing.type in _FAMOUS_TYPES and rng.random() < 0.4]
        known = {thing: f"%({thing.id})s" for thing in famous} | {self._place: self._place_cluster}
        reporter.clusters |= {(thing, 0): cluster for thing, cluster in known.items()}
        reporter.cluster(reports)
        forms: dict[Thing, list[str]] = {thing: [] for thing in named}
        for node in (node for report in reports for node in report.nodes if node.thing in forms and node.name):
            node.name = f"%({node.thing.id} {node.form})s"
            if node.form not in forms[node.thing]:
                forms[node.thing].append(node.form)
        text = "".join(map(aif.write_report, reports)) + aif.write_clusters(reports, known.values())
        return _Template(text, forms, famous)
