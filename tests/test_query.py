"""Queries over hypotheses: NIST's tables, SPARQL, and the graph queries of 2018."""

import csv
import json
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from handmade import ATTACK, KB, claim, ferry, group, result, text
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from rashomon.api import generate
from rashomon.cli.app import app
from rashomon.errors import InputError, LimitError
from rashomon.graph.build import open_graph
from rashomon.need import Descriptor, EntryPoint
from rashomon.query import matching
from rashomon.query.run import run_query
from rashomon.query.sparql import Sparql
from rashomon.query.tables import graph_table
from rashomon.read.need import read_needs
from rashomon.result import Span
from rashomon.write.folder import save

BEST, SECOND = (f"TA1.TA2.rashomon.FERRY.FERRY_F1.H00{rank}" for rank in (1, 2))
AURORA = "<string_descriptor><name_string> AURORA </name_string></string_descriptor>"


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("out")
    save([ferry("2020")], folder)
    (folder / "kb.ttl").write_text("not a hypothesis")
    return folder


def ask(out, tmp_path, sparql, format="json"):
    (tmp_path / "q.rq").write_text(sparql, encoding="utf-8-sig")
    answer = run_query(out, tmp_path / "q.rq", format).text
    return json.loads(answer) if format == "json" else answer


def graph_query(name, descriptor, *edges):
    parts = "".join(
        f'<edge id="{number}"><subject>{subject}</subject><predicate>{role}</predicate><object>{filler}</object></edge>'
        for number, (subject, role, filler) in enumerate(map(str.split, edges), 1)
    )
    return (
        f'<graph_query id="{name}"><graph><edges>{parts}</edges></graph><entrypoints><entrypoint><node>?ship</node>'
        f"<typed_descriptor><enttype>Vehicle</enttype>{descriptor}</typed_descriptor></entrypoint></entrypoints>"
        "</graph_query>"
    )


def queries(tmp_path, *each):
    (tmp_path / "q.xml").write_text(f"<graph_queries>{''.join(each)}</graph_queries>")
    return tmp_path / "q.xml"


def fillers(xml):
    """For each query, the fillers of each response."""
    return {
        query.get("id"): [
            [edge.findtext(".//object_justification/system_nodeid").removeprefix(KB) for edge in response]
            for response in query
        ]
        for query in ElementTree.fromstring(xml)
    }


def assert_valid(shared, xml):
    from lxml import etree

    dtd = etree.DTD(str(shared / "data" / "nist-queries" / "2018" / "graph_response.dtd"))
    assert dtd.validate(etree.fromstring(xml.encode())), dtd.error_log


def test_nists_example_gives_nists_rows(shared):
    def by_value(tsv):
        header, *lines = (line.split("\t") for line in tsv.splitlines())
        return header, sorted([str(float(cell)) if cell[0].isdigit() else cell for cell in line] for line in lines)

    folder = shared / "data" / "kbs" / "nist-2019-example"
    ours = run_query(folder / "task3-h01-2019-v1.0.ttl").text
    assert by_value(ours) == by_value((folder / "AIDA_TA3_GR_2019_0001.rq.tsv").read_text())


def test_the_graph_table_covers_every_hypothesis_and_no_other_file(out):
    found = json.loads(run_query(out, "graph", "json").text)
    assert [
        (row["hypothesis"], row["docid"], row["objectc_handle"]) for row in found if "Attacker" in row["edge_type"]
    ] == [
        (BEST, "D1", "Harbour Guard"),
        (BEST, "D2", "Harbour Guard"),
        (SECOND, "D2", "Соляная банда"),
    ]


@pytest.mark.parametrize(
    ("sound", "broken"),
    [
        ("ont:Conflict.Attack ;", "ont:Conflict.Attack.FirearmAttack ;"),
        ("aida:informativeJustification", "aida:justifiedBy"),
        ("aida:prototype", "aida:other"),
    ],
)
def test_the_graph_table_loses_what_nists_query_loses(out, tmp_path, sound, broken):
    turtle = next(out.glob("*/*.H001.ttl")).read_text(encoding="utf-8")
    (tmp_path / "h.ttl").write_text(turtle.replace(sound, broken), encoding="utf-8")
    assert graph_table(tmp_path / "h.ttl").rows == []


def test_the_temporal_table_has_four_bounds(out):
    header, row, _ = (line.split("\t") for line in run_query(out, "temporal").text.splitlines())
    assert header[:5] == ["?hypothesis", "?cluster", "?sa_month", "?sa_day", "?sa_year"]
    assert row[2:] == [*["--03", "---04", "2031"] * 2, "--03", "---05", "2031", *["NULL"] * 3]


@pytest.mark.parametrize(("year", "table"), [("2018", "graph"), ("2019", "temporal")])
def test_a_table_of_another_year_says_what_to_do(tmp_path, year, table):
    save([ferry(year)], tmp_path)
    with pytest.raises(InputError, match="--profile"):
        run_query(tmp_path, table)


@pytest.mark.parametrize("call", ["validEdge(str(?role), str(?type))", "validEdge(?type, ?role)"])
def test_sparql_has_valid_edge(out, tmp_path, call):
    found = ask(
        out,
        tmp_path,
        f"""SELECT ?type (COUNT(DISTINCT ?edge) AS ?edges) {{
            ?edge rdf:predicate ?role ; aida:importance ?importance .
            ?typing rdf:predicate rdf:type ; rdf:object ?type .
            FILTER cfn:{call} }} GROUP BY ?type""",
    )
    assert [(row["type"].split("#")[1], row["edges"]) for row in found] == [
        ("Conflict.Attack", 4),
        ("Conflict.Attack", 3),
    ]


def test_sparql_can_ask_and_construct(out, tmp_path):
    assert [row["answer"] for row in ask(out, tmp_path, 'ASK { ?who aida:handle "Harbour Guard" }')] == [True, False]
    built = ask(out, tmp_path, "CONSTRUCT WHERE { ?hypothesis aida:hypothesisContent ?content }")
    assert [row["object"] for row in built] == [f"urn:rashomon:{name}#content" for name in (BEST, SECOND)]


def test_text_stays_in_its_cell_and_never_runs(out, tmp_path):
    query = r'SELECT ("=1+1" AS ?a) ("x\ty\n" AS ?b) (-1 AS ?c) ?d {}'
    assert ask(out, tmp_path, query, "tsv").splitlines()[1].split("\t") == [BEST, "'=1+1", r'"x\ty\n"', "-1", ""]
    assert list(csv.reader(ask(out, tmp_path, query, "csv").splitlines(True)))[1] == [BEST, "'=1+1", "x\ty\n", "-1", ""]
    assert ask(out, tmp_path, query)[0] == {"hypothesis": BEST, "a": "=1+1", "b": "x\ty\n", "c": -1, "d": None}


@pytest.mark.parametrize(
    "clause", ["SERVICE <urn:x>", "service silent ?where", "?a ?b 1.Service<urn:x>", r"S\u0045RVICE <urn:x>"]
)
def test_service_is_refused_before_anything_runs(tmp_path, clause):
    (tmp_path / "q.rq").write_text(f"SELECT * {{ {clause} {{ ?s ?p ?o }} }}")
    with pytest.raises(InputError, match="never reach the network"):
        Sparql(tmp_path / "q.rq")


@pytest.mark.parametrize("sum_", ["(" * 5000 + "1" + ")" * 5000, "1" + "+1" * 40_000], ids=["deep", "long"])
def test_a_query_that_would_overflow_the_stack_is_refused(out, tmp_path, sum_):
    with pytest.raises(LimitError, match="Split it"):
        ask(out, tmp_path, f"SELECT ({sum_} AS ?x) {{}}")


def test_the_word_service_is_no_clause(out, tmp_path):
    assert ask(out, tmp_path, 'SELECT ("Secret Service" AS ?service) {} # SERVICE')[0]["service"] == "Secret Service"


@pytest.mark.parametrize("query", ["", "SELECT", "DROP ALL", "SELECT (cfn:unknown(1) AS ?x) {}"])
def test_a_bad_query_is_named(out, tmp_path, query):
    with pytest.raises(InputError, match=r"q\.rq"):
        ask(out, tmp_path, query)


@pytest.mark.parametrize("content", [b"", b"<urn:a> <urn:b> <urn:c> .", b"<urn:a> <urn:b", b"\xff"])
def test_a_file_that_is_no_aif_is_named(tmp_path, content):
    (tmp_path / "h.ttl").write_bytes(content)
    with pytest.raises(InputError, match=r"h\.ttl"):
        run_query(tmp_path)


@given(start=st.integers(0, 9000), cut=st.integers(0, 9), put=st.sampled_from(["", "x", "9", '"', " ; ", "e999"]))
def test_a_damaged_hypothesis_gives_only_our_error(out, tmp_path_factory, start, cut, put):
    folder = tmp_path_factory.mktemp("damaged")
    whole = next(out.glob("*/*.H001.ttl")).read_text(encoding="utf-8")
    (folder / "h.ttl").write_text(whole[:start] + put + whole[start + cut :], encoding="utf-8")
    for query in ("graph", "temporal", queries(folder, graph_query("q", AURORA, "?e Conflict.Attack_Target ?ship"))):
        try:
            assert run_query(folder, query).summary
        except InputError as error:
            assert "h.ttl" in str(error)


def test_graph_queries_follow_edges_from_the_entry_point(out, tmp_path):
    target, attacker = "?attack Conflict.Attack_Target ?ship", "?attack Conflict.Attack_Attacker ?who"
    file = queries(
        tmp_path,
        graph_query("whole", AURORA, attacker, target),
        graph_query("partial", AURORA, target, "?attack Conflict.Attack_Place ?where"),
        graph_query("other_ship", AURORA.replace("AURORA", "Borealis"), target, attacker),
    )
    answers = run_query(out, file)
    assert fillers(answers.text) == {
        "whole": [["ferry-D1", "guard-D1"], ["ferry-D1", "gang-D1"]],
        "partial": [["ferry-D1"], ["ferry-D1"]],
    }
    assert answers.summary[1:] == ("No answer: other_ship",)


def pictured(tmp_path):
    """A query that finds the ferry by a box in a key frame of a mention on which no edge rests."""
    seen = Span("key_frame", "D9", "V", box=(0, 0, 50, 50), frame="V_1")
    ship = group("ferry", "Vehicle", documents=("D1", "D9"))
    ship = replace(ship, mentions=(ship.mentions[0], replace(ship.mentions[1], spans=(seen,))))
    spans = (Span("image", "D1", "I", box=(1, 2, 3, 4)), seen, text("D1"))
    saved = result([claim(ATTACK, "Conflict.Attack_Target", ship, ["D1"], spans)], year="2018")
    entry = EntryPoint("?ferry", (Descriptor("video", "V"),))
    save([replace(saved, need=replace(saved.need, entry_points=(entry,)))], tmp_path / "out")
    box = "<doceid>V</doceid><keyframeid>V_1</keyframeid><topleft>9,9</topleft><bottomright>60,60</bottomright>"
    query = graph_query("1 a", f"<video_descriptor>{box}</video_descriptor>", "?attack Conflict.Attack_Target ?ship")
    return run_query(tmp_path / "out", queries(tmp_path, query)).text


def test_an_entry_point_can_be_a_box(tmp_path):
    assert fillers(pictured(tmp_path)) == {"_1_a": [["ferry-D1"]]}


def test_responses_to_real_queries_are_valid(shared, tmp_path):
    folder = shared / "data" / "kbs" / "gaia-2018"
    answers = run_query(folder / "HC000VS3G.ttl", folder / "queries" / "graph_query.xml")
    assert_valid(shared, answers.text)
    assert_valid(shared, pictured(tmp_path))
    found = fillers(answers.text)
    assert [name[:5] for name in found] == [f"test{number}" for number in range(1, 6)]
    assert found["test1"] == found["test2_ep_relax"]
    assert len(answers.summary) == 3


def test_a_query_that_explodes_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(matching, "MAX_STEPS", 50)
    targets = [group(f"n{number}", "VEH", "Aurora") for number in range(5)]
    save([result([claim(ATTACK, "Conflict.Attack_Target", each) for each in targets])], tmp_path)
    edges = [f"?attack Conflict.Attack_Target ?{name}" for name in ("ship", "a", "b")]
    with pytest.raises(LimitError, match="more than 50 ways"):
        run_query(tmp_path, queries(tmp_path, graph_query("many", AURORA, *edges)))


def test_the_command_prints_or_writes_beside_the_hypotheses(tmp_path):
    save([ferry("2020")], tmp_path)
    printed = CliRunner().invoke(app, ["query", str(tmp_path), "--json"])
    assert len(json.loads(printed.stdout)) == 7
    assert "Rows: 7" in printed.stderr
    for table in ("graph", "temporal", "graph"):
        assert CliRunner().invoke(app, ["query", str(tmp_path), table, "--out", str(tmp_path)]).exit_code == 0
    assert (tmp_path / BEST / "graph.tsv").read_text(encoding="utf-8").startswith("?docid\t")
    assert (tmp_path / BEST / "temporal.tsv").is_file()
    assert (tmp_path / "hypotheses.json").is_file()


def test_one_bad_graph_query_does_not_cost_the_others(out, tmp_path):
    file = queries(tmp_path, graph_query("bad", AURORA), graph_query("good", AURORA, "?e Conflict.Attack_Target ?ship"))
    printed = CliRunner().invoke(app, ["query", str(out), str(file)])
    assert (printed.exit_code, list(fillers(printed.stdout))) == (1, ["good"])
    assert "bad" in printed.stderr


def test_mistakes_in_the_arguments_are_explained(out, tmp_path):
    with pytest.raises(InputError, match="Did you mean 'temporal'"):
        run_query(out, "temporl")
    with pytest.raises(InputError, match="tsv, csv, json"):
        run_query(out, format="xlsx")
    with pytest.raises(InputError, match="holds no hypotheses"):
        run_query(tmp_path)


def test_real_queries_serve_as_needs_and_their_hypotheses_answer_them(shared, tmp_path):
    folder = shared / "data" / "kbs" / "gaia-2018"
    graph, file = open_graph(folder / "HC000VS3G.ttl"), folder / "queries" / "graph_query.xml"
    for need in read_needs(file)[2:]:
        generate(graph, need, "sampler", top=2).save(tmp_path)
        answers = run_query(tmp_path, file)
        assert_valid(shared, answers.text)
        assert fillers(answers.text)[need.id]
