"""Invented documents, each on one theme, so that words can tell them apart."""

from functools import cache
from random import Random

import polars as pl

from rashomon.graph.build import open_graph
from rashomon.learn.documents import documents_of

THEMES = {
    "ship": "boat sailor harbour yacht navy anchor ferry",
    "farm": "tractor cattle barn wheat harvest farmer crops",
    "train": "railway locomotive station tram railroad platform metro",
    "music": "guitar singer piano orchestra concert violin album",
    "doctor": "nurse hospital surgeon clinic patient medicine ambulance",
    "soldier": "army troops infantry battalion sergeant rifle regiment",
    "school": "teacher pupil classroom college student lesson professor",
    "football": "striker goalkeeper stadium referee coach league soccer",
    "bank": "loan investor credit banker mortgage finance cash",
    "forest": "trees timber woodland oak pine jungle leaves",
    "church": "priest bishop chapel cathedral parish monk altar",
    "kitchen": "chef oven soup recipe cook restaurant dinner",
}
ROLES = [f"Arg{number}" for number in range(30)]


def themed_table():
    rng, rows = Random(0), []
    for number in range(5 * len(THEMES)):
        source, theme = f"report {number:02}", list(THEMES)[number % len(THEMES)]
        names = rng.sample([theme, *THEMES[theme].split()], 8)
        for event in range(7):
            label = rng.choice(("Meet", "Pay", "Attack"))
            for role, person in zip(rng.sample(ROLES, 2), (rng.randrange(event // 2 + 1), event + 1), strict=True):
                filler = f"{source}:N{person}"
                rows.append((source, f"{source}:E{event}", label, role, filler, "PER", names[person]))
    columns = ["source", "event", "event_type", "role", "filler", "filler_type", "filler_name"]
    return pl.DataFrame(rows, schema=columns, orient="row")


@cache
def themed_documents():
    incidents = {f"report {number:02}": list(THEMES)[number % len(THEMES)] for number in range(5 * len(THEMES))}
    return documents_of(open_graph(themed_table()), incidents)
