"""Invented documents, each on one theme, so that words can tell them apart."""

from functools import cache
from random import Random

import polars as pl

from rashomon.graph.build import open_graph
from rashomon.learn.documents import documents_of

THEMES = "ship farm train music doctor soldier school football bank forest church kitchen".split()  # noqa: SIM905
HELPERS = ("owner", "worker", "expert", "visitor", "leader", "guard", "friend", "critic")
ROLES = [f"Arg{number}" for number in range(30)]


def themed_table():
    rng, rows = Random(0), []
    for number in range(5 * len(THEMES)):
        source, theme = f"report {number:02}", THEMES[number % len(THEMES)]
        for event in range(7):
            label = rng.choice(("Meet", "Pay", "Attack"))
            for role, person in zip(rng.sample(ROLES, 2), (rng.randrange(event // 2 + 1), event + 1), strict=True):
                filler = f"{source}:N{person}"
                rows.append((source, f"{source}:E{event}", label, role, filler, "PER", f"{theme} {HELPERS[person]}"))
    columns = ["source", "event", "event_type", "role", "filler", "filler_type", "filler_name"]
    return pl.DataFrame(rows, schema=columns, orient="row")


@cache
def themed_documents():
    incidents = {f"report {number:02}": THEMES[number % len(THEMES)] for number in range(5 * len(THEMES))}
    return documents_of(open_graph(themed_table()), incidents)
