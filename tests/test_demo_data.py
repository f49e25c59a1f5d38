"""The demo's AIF and its table are read by different code, and must tell the same story."""

from collections import Counter
from pathlib import Path

import polars as pl
import pyoxigraph as ox
import pytest

import rashomon
from rashomon.graph.build import open_graph
from rashomon.read.need import read_need
from rashomon.read.table import read_rows

DEMO = Path(rashomon.__file__).parent / "demo"


@pytest.fixture(scope="module")
def aif():
    return open_graph(DEMO / "kb.ttl")


def asserted(graph):
    """Map what each source says of an event and a filler, with its quote and date, to the predicate."""
    table = {name: graph.scan(name).collect() for name in ("edges", "spans", "names", "memberships", "times")}
    names = table["names"].sort(pl.col("form") != "label").unique("mention", keep="first")
    shown = dict(names.select("mention", "name").rows())
    head = dict(table["memberships"].filter("prototype").select("cluster", "mention").rows())
    shown |= {one: shown[head[cluster]] for one, cluster in table["memberships"].select("mention", "cluster").rows()}
    days = {mention: tuple(bounds) for mention, _, *bounds in table["times"].rows()}
    edges = table["edges"].filter(stance="asserted").join(table["spans"], left_on="edge", right_on="owner")
    rows = edges.select("source", "quote", "confidence", "subject", "object", "predicate").rows()
    return {(*said, shown[event], days.get(event), shown[filler]): role for *said, event, filler, role in rows}


def test_the_two_forms_make_the_same_claims(aif):
    formal, plain = asserted(aif), asserted(open_graph(DEMO / "claims.csv"))
    assert formal.keys() == plain.keys()
    assert len(formal) == 133
    assert len({(formal[claim], plain[claim]) for claim in formal}) == len(set(formal.values()))
    assert not aif.problems


def test_three_accounts_have_unequal_support():
    rows = read_rows(DEMO / "claims.csv")
    accused = rows.filter(role="attacker", stance="asserts")
    assert Counter(accused["filler"]) == {"Greywater Security": 6, "Free Uplands Brigade": 4, "Section Nine": 3}
    assert accused.filter(pl.col("source").is_duplicated())["source"].unique().to_list() == ["Meridian Wire"]
    assert rows["source"].n_unique() == 12
    assert rows["quote"].null_count() == 0


def test_the_need_asks_for_roles_that_the_graph_has(aif):
    assert {edge.predicate for edge in read_need(DEMO / "need.xml").frames[0].edges} <= set(aif.predicates)


def test_types_and_roles_are_those_of_2019(aif, shared):
    ontology = ox.parse(path=shared / "data/aif-spec/2019/LDCOntology", format=ox.RdfFormat.TURTLE)
    assert {*aif.predicates, *aif.types} <= {triple.subject.value.rpartition("#")[2] for triple in ontology}
