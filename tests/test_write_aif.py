"""Hypotheses as AIF: valid in each year, and with every edge visible to NIST's query."""

import json
import runpy
from dataclasses import replace
from itertools import pairwise

import pytest
from handmade import ATTACK, KB, claim, ferry, group, result, results, text
from hypothesis import given
from hypothesis import strategies as st

from rashomon.errors import OutputError
from rashomon.query.hypotheses import Nodes, find_hypotheses, local_name
from rashomon.query.tables import graph_table
from rashomon.result import Mention, Span
from rashomon.write import aif
from rashomon.write.folder import save
from rashomon.write.vocabulary import YEARS, Vocabulary

SHIP = group("ferry", "VEH", "Aurora")


def written(saved, folder, profile=None):
    """Write the best hypothesis alone, without the report."""
    turtle, _ = aif.write(saved.hypotheses[0], saved.need, Vocabulary(saved, profile), "test", 0.5)
    path = folder / "a.b.c.need.frame.H001.ttl"
    path.write_bytes(turtle)
    return Nodes(path)


def rows(nodes):
    table = graph_table(nodes.path)
    return [dict(zip(table.columns, row, strict=True)) for row in table.rows]


def predicates(nodes):
    return {local_name(role) for _, _, role, _ in nodes.edges()}


def awkward(year):
    """One hypothesis with each kind of evidence, of missing evidence and of type that NIST's shapes dislike."""
    spans = [
        Span("image", "D1", "I", box=(1, 2, 3, 4)),
        Span("key_frame", "D1", "V", 0.0, box=(1, 2, 3, 4), frame="V_1"),
        Span("shot", "D1", "V", frame="V_2"),
        Span("video", "D1", "V", start=1.5, end=2.0),
        Span("audio", "D1", "A", start=1.5, end=2.0),
        Span("text", "D1", "D1", quote='"It burned"\n', url="https://example.org/a"),
    ]
    labels = ["Money", "MON", "CRM", "", "rubber boat", "TTL"]
    fillers = [group(f"n{place}", label, "x" * 300) for place, label in enumerate(labels)]
    claims = [
        claim(ATTACK, "Conflict.Attack_Target", each, ["D1"], (span,))
        for each, span in zip(fillers, spans, strict=True)
    ]
    bare = replace(SHIP, mentions=(Mention(SHIP.id, links=(("KB:1", 0.5),)),))
    return result([*claims, claim(ATTACK, "Conflict.Attack_Place", bare, [""], ())], year=year)


@pytest.mark.parametrize("year", ["2019", "2020"])
def test_nists_checks_accept_awkward_evidence(shared, tmp_path, year):
    checker = runpy.run_path(str(shared / "tools" / "check_aif.py"))
    assert list(checker["problems"](written(awkward(year), tmp_path).path, year, *checker["load_spec"](year))) == []


@pytest.mark.parametrize("year", ["2018", "2020"])
def test_the_shapes_of_2018_accept_it_too(shared, tmp_path, year):
    pyshacl, rdflib = pytest.importorskip("pyshacl"), pytest.importorskip("rdflib")
    shapes, data = rdflib.Graph(), rdflib.Graph().parse(written(awkward(year), tmp_path, "2018").path)
    for path in (shared / "data" / "aif-spec" / "2018").iterdir():
        (shapes if path.suffix == ".shacl" else data).parse(path, format="turtle")
    # The published shapes name this one, and never define it.
    shapes.remove((None, None, rdflib.URIRef(f"{YEARS['2018'].aida}RequiredSystemPropertyShape")))
    conforms, _, report = pyshacl.validate(data, shacl_graph=shapes, advanced=True)
    assert conforms, report


@given(saved=results(), year=st.sampled_from(["2019", "2020"]))
def test_every_edge_comes_back_from_its_years_table(tmp_path_factory, saved, year):
    nodes = written(saved, tmp_path_factory.getbasetemp(), year)
    edges = {(*ends, nodes.number(edge, "importance")) for edge, *ends in nodes.edges()}
    assert edges == {(row["subjectmo"], row["edge_type"], row["objectmo"], row["edge_iv"]) for row in rows(nodes)}
    assert len({edge[:3] for edge in edges}) == len(saved.hypotheses[0].claims)


def test_edges_join_prototypes_and_the_members_behind_them_come_along(tmp_path):
    documents = [f"D{number}" for number in range(1, 9)]
    ship = group("ferry", "VEH", "Aurora", documents=documents)
    nodes = written(result([claim(ATTACK, "Conflict.Attack_Target", ship, ["D2", "D2", *documents[2:]])]), tmp_path)
    assert [(row["docid"], row["objectmo"], row["oinf_j_span"]) for row in rows(nodes)] == [
        (document, f"{KB}ferry-D1", f"{document}:{document}T:(10,0)-(19,0)") for document in documents[1:4]
    ]
    assert nodes.instances("Entity") == [f"{KB}ferry-{document}" for document in documents[:4]]
    assert {row["obcm_cv"] for row in rows(nodes)} == {0.8}


def test_a_filler_without_a_span_takes_the_edges(tmp_path):
    bare = replace(SHIP, mentions=(Mention(SHIP.id),))
    (row,) = rows(written(result([claim(ATTACK, "Conflict.Attack_Target", bare, ["D1"])]), tmp_path))
    assert row["oinf_j_span"] == row["ej_span"] == "D1:D1T:(5,0)-(40,0)"


def test_a_quote_without_offsets_says_that_its_place_is_unknown(tmp_path):
    said = (Span("text", "D1", "D1", quote='He said "no".\n'),)
    nodes = written(result([claim(ATTACK, "attack_target", SHIP, ["D1"], said)], ontology=""), tmp_path)
    (private,) = nodes.instances("PrivateData")
    assert json.loads(nodes.value(private, "jsonContent")) == {"located": False, "kind": "text", "quote": said[0].quote}


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        (["A.B_X", "A_X", "A.B_X", "A_Y"], {"A_X", "A_Y"}),  # only the parent has both roles
        (["A_X", "A.B_X", "A.B_Y"], {"A.B_X", "A.B_Y"}),  # only the subtype has
        (["A_X", "A.B_Y"], {"A_X", "A.B_Y"}),  # neither has, so the event gets both types
    ],
)
def test_an_event_gets_one_type_if_one_has_all_its_roles(tmp_path, said, expected):
    nodes = written(result([claim(ATTACK, role, group(f"n{n}", "PER")) for n, role in enumerate(said)]), tmp_path)
    assert predicates(nodes) == expected
    assert set(map(local_name, nodes.types(ATTACK.id))) == {role.split("_")[0] for role in expected}


def test_a_statement_that_names_the_role_otherwise_vouches_for_no_type(tmp_path):
    said = claim(ATTACK, "Life.Die_Killer", SHIP, ["D1"])
    other = replace(said.statements[0], predicate="Life.Injure_Agent")
    nodes = written(result([replace(said, statements=(*said.statements, other, other))]), tmp_path)
    assert predicates(nodes) == {"Life.Die_Killer"}


@pytest.mark.parametrize(("label", "year", "named"), [("VEH", "2019", 1), ("MON", "2019", 0), ("TTL", "2020", 0)])
def test_a_name_needs_a_type_that_allows_it_and_a_handle_does_not(tmp_path, label, year, named):
    name = 'The "Aurora" .\n<a> <b> <c> \\'
    nodes = written(result([claim(ATTACK, "Conflict.Attack_Target", group("x", label, name))], year=year), tmp_path)
    assert nodes.values(f"{KB}x-D1", "hasName") == [name] * named
    assert rows(nodes)[0]["objectc_handle"] == name


def test_importances_follow_rank_to_the_last_digit(tmp_path):
    supports = [0.30000002, 0.30000001, 0.30000001, 0.9, 0.0, 0.0]
    best = ferry().hypotheses[0]
    ranked = tuple(replace(best, rank=rank, support=support) for rank, support in enumerate(supports, 1))
    save([ferry(hypotheses=ranked)], tmp_path)
    tables = [rows(Nodes(path)) for path in find_hypotheses(tmp_path)]
    values = [table[0]["hypothesis_iv"] for table in tables]
    assert values[:2] == supports[:2]
    assert all(first > second > 0 for first, second in pairwise(values))
    by_importance = sorted(tables[0], key=lambda row: -row["edge_iv"])
    assert [row["objectc_handle"] for row in by_importance] == ["Aurora", "Harbour Guard"] * 2


def test_a_file_that_is_too_large_loses_evidence_before_claims(tmp_path, monkeypatch):
    documents = [f"D{number}" for number in range(1, 6)]
    fillers = [group(f"n{number}", "PER", documents=documents) for number in range(20)]
    saved = result([claim(ATTACK, "Conflict.Attack_Target", filler, documents) for filler in fillers])

    def under(limit):
        monkeypatch.setattr(aif, "MAX_BYTES", limit)
        (note,) = save([saved], tmp_path)
        (path,) = find_hypotheses(tmp_path)
        assert path.stat().st_size < limit
        assert "5 MiB" in path.read_text().splitlines()[0]
        return note, [row["objectmo"] for row in rows(Nodes(path))]

    note, kept = under(30_000)
    assert "at most 1 of the sources" in note
    assert kept == [filler.id for filler in fillers]
    note, kept = under(12_000)
    assert f"first {len(kept)} of 20 claims" in note
    assert kept == [filler.id for filler in fillers[: len(kept)]]
    with pytest.raises(OutputError, match="first claim alone"):
        under(1000)


def test_another_year_maps_entity_types_and_names_what_it_cannot_map(tmp_path):
    (note,) = save([ferry("2018")], tmp_path, profile="2019")
    assert note.endswith("declare them: Conflict.Attack.")
    row = rows(Nodes(find_hypotheses(tmp_path)[0]))[0]
    assert row["object_type"] == f"{YEARS['2019'].ontology}VEH"
    assert row["edge_type"] == f"{YEARS['2018'].ontology}Conflict.Attack_Target"
    assert "by name" in save([ferry("2019")], tmp_path, profile="2020")[0]
    assert "no handles" in save([ferry("2019")], tmp_path, profile="2018")[-1]


def test_an_edge_cites_at_most_two_spans_of_one_document(tmp_path):
    spans = (text("D2"), Span("text", "D1", "D1T"), text("D1", 1, 2), text("D1", 3, 4), text("D1", 5, 6))
    (row,) = rows(written(result([claim(ATTACK, "Conflict.Attack_Target", SHIP, ["D1"], spans)]), tmp_path))
    assert row["ej_span"] == "D1:D1T:(1,0)-(2,0);D1:D1T:(3,0)-(4,0)"
