"""Finding input, building an index safely, and reading from it."""

import errno
import gc
import json
import pickle
import tempfile
from pathlib import Path

import polars as pl
import pytest
from aif_text import NODES, PREFIXES, attacker, contents, story, table
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from rashomon.cli.app import app
from rashomon.errors import InputError, OutputError
from rashomon.graph import build
from rashomon.graph.build import build_index, open_graph
from rashomon.graph.tables import KEYS, SCHEMAS
from rashomon.read.result import read_result
from rashomon.write.files import publish

CLAIMS = "source,event,event_type,role,filler\nHerald,raid,Attack,Attacker,Blue Guard\n"


@pytest.fixture
def kb(tmp_path):
    (tmp_path / "kb.ttl").write_text(story(6))
    return tmp_path / "kb.ttl"


def test_rows_are_those_that_a_scan_finds(kb, monkeypatch):
    monkeypatch.setattr(build, "PART", 2000)
    graph = open_graph(kb)
    for name, keys in KEYS.items():
        whole = graph.scan(name).collect()
        assert (whole.schema, len(whole)) == (SCHEMAS[name], graph.counts[name])
        for key in keys:
            for values in (whole[key], whole[key].gather_every(3).to_list(), [], pl.Series([7, None])):
                expected = whole.filter(pl.col(key).is_in(pl.Series(values).cast(whole[key].dtype).implode()))
                found = graph.rows(name, key, values)
                assert found.schema == whole.schema
                assert found.sort(pl.all()).equals(expected.sort(pl.all()))


@settings(max_examples=20)
@given(st.sets(st.text(st.sampled_from('a,"\n\r\\ \t\0#é🚩\ufeff'), max_size=5), min_size=1, max_size=8))
def test_any_text_comes_back_as_it_was(tmp_path_factory, names):
    file = tmp_path_factory.mktemp("text") / "kb.ttl"
    literals = ", ".join(json.dumps(name, ensure_ascii=False) for name in names)
    file.write_text(PREFIXES + f":a a aida:Entity ; aida:hasName {literals} .", encoding="utf-8")
    graph = open_graph(file)
    assert set(graph.rows("names", "mention", graph.scan("mentions").collect()["mention"])["name"]) == names


def test_a_folder_gives_its_graphs_and_tables_and_counts_the_rest(tmp_path, kb):
    (tmp_path / "deeper").mkdir()
    (tmp_path / "deeper/back").symlink_to(tmp_path)
    (tmp_path / "deeper/claims.csv").write_text(CLAIMS)
    (tmp_path / "scores.tsv").write_text("team\tscore\nred\t1\n")
    (tmp_path / "._kb.ttl").write_bytes(b"\0\5")
    (tmp_path / "notes.txt").write_text("notes")
    graph = open_graph(tmp_path, kb)
    assert graph.counts["edges"] == 7
    assert graph.problems == {"files in a folder that are not graphs": 3}


def test_earlier_output_in_a_folder_is_input_only_if_it_stands_alone(tmp_path, kb):
    publish(tmp_path / "out", [("run/H001.ttl", (PREFIXES + NODES + attacker()).encode())])
    assert open_graph(tmp_path).counts["edges"] == 6
    assert open_graph(tmp_path / "out").counts["edges"] == 1


def test_a_faulty_claims_table_in_a_folder_is_not_passed_over(tmp_path, kb):
    (tmp_path / "claims.csv").write_text(CLAIMS.replace("filler", "what"))
    with pytest.raises(InputError, match=r"claims\.csv.*filler"):
        open_graph(tmp_path)


def test_a_filler_of_one_table_can_be_an_event_of_another():
    first = pl.read_csv(CLAIMS.encode())
    graph = open_graph(first, first.with_columns(event=pl.lit("Blue Guard"), filler=pl.lit("raid")))
    assert table(graph, "mentions", "kind") == ["event", "event"]
    assert (graph.profile, graph.ontology) == ("2019", "")


def test_the_order_of_files_does_not_change_a_byte(tmp_path, kb):
    (tmp_path / "more.ttl").write_text(PREFIXES + NODES + attacker())
    one, other = open_graph(kb, tmp_path / "more.ttl"), open_graph(tmp_path / "more.ttl", kb)
    assert all(file.read_bytes() == (other.path / file.name).read_bytes() for file in one.path.iterdir())


def test_missing_input_is_explained(tmp_path, kb):
    (tmp_path / "empty").mkdir()
    index = build_index(kb, tmp_path / "index").path
    with pytest.raises(InputError, match=r"does not exist\. Did you mean 'kb\.ttl'"):
        open_graph(tmp_path / "kb.tt")
    with pytest.raises(InputError, match="holds no graph"):
        open_graph(tmp_path / "empty")
    with pytest.raises(InputError, match="only be opened alone"):
        open_graph(index, kb)


def test_a_temporary_index_goes_with_its_graph_but_not_with_a_copy(tmp_path, kb, monkeypatch):
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    graph = open_graph(kb)
    assert len(pickle.dumps(graph)) < 500
    assert contents(pickle.loads(pickle.dumps(graph))) == contents(graph)
    del graph
    gc.collect()
    kb.write_text("broken")
    with pytest.raises(InputError):
        open_graph(kb)
    assert not list((tmp_path / "temporary").iterdir())


def test_an_index_replaces_an_earlier_one_which_stays_readable_while_open(tmp_path, kb):
    earlier = build_index(kb, tmp_path / "index")
    kb.write_text(story(3))
    build_index(kb, tmp_path / "index")
    assert open_graph(tmp_path / "index").counts["edges"] == 3
    assert len(earlier.rows("links", "target", ["KB:0"])) == 2
    assert sorted(path.name for path in tmp_path.iterdir()) == ["index", "kb.ttl"]


@pytest.mark.parametrize("is_index", [True, False])
def test_other_peoples_files_are_never_replaced(tmp_path, kb, is_index):
    out = tmp_path / "out"
    build_index(kb, out) if is_index else out.mkdir()
    theirs = out / ("thesis.txt" if is_index else "edges.csv")
    theirs.write_text("mine")
    for target in (out, theirs):
        with pytest.raises(OutputError, match=theirs.name):
            build_index(kb, target)
    assert theirs.read_text() == "mine"


@pytest.mark.parametrize("victim", ["evidence.", "edges.csv", "keys.bin", "index.json"])
def test_a_full_disk_leaves_the_earlier_index_and_nothing_else(tmp_path, kb, monkeypatch, victim):
    before, real_open = contents(build_index(kb, tmp_path / "index")), Path.open

    def failing_open(path, mode="r", *args, **kwargs):
        if "w" in mode and path.name.startswith(victim):
            raise OSError(errno.ENOSPC, "No space left on device")
        return real_open(path, mode, *args, **kwargs)

    kb.write_text(story(3))
    monkeypatch.setattr(build, "PART", 2000)
    monkeypatch.setattr(Path, "open", failing_open)
    with pytest.raises(OutputError, match="No space left"):
        build_index(kb, tmp_path / "index")
    assert contents(open_graph(tmp_path / "index")) == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["index", "kb.ttl"]


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("index.json", lambda data: data.replace(b'"version": 1', b'"version": 2'), "version 2"),
        ("index.json", lambda data: data[:50], "not a finished index"),
        ("index.json", lambda data: data.replace(b'"bytes"', b'"bites"'), "damaged"),
        ("edges.csv", lambda data: data[:-9], "damaged"),
    ],
)
def test_a_newer_or_damaged_index_is_refused(tmp_path, kb, name, change, cause):
    file = build_index(kb, tmp_path / "index").path / name
    file.write_bytes(change(file.read_bytes()))
    with pytest.raises(InputError, match=cause):
        open_graph(tmp_path / "index")


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout


def test_the_commands_index_and_inspect(tmp_path, kb):
    index = tmp_path / "index"
    assert "12 mentions and 6 edges" in run("index", kb, "--out", index)
    figures = json.loads(run("inspect", index, "--json"))
    assert (figures["entities"], figures["density"], figures["source_count"]) == (3, 2, 6)
    assert figures["mentions"] == {"entity": 6, "event": 6}
    assert "2.0 statements for each of 3 entities" in run("inspect", kb)
    assert json.loads(run("inspect", index, "--find", "guard 4", "--json"))[0]["iri"] == "https://example.org/who4"
    assert "Guard 4" in run("inspect", index, "--find", "guard 4")


def test_inspect_gives_the_density_of_what_was_chosen(tmp_path):
    run("demo", "--out", tmp_path / "demo")
    figures = json.loads(run("inspect", tmp_path / "demo", "--json"))
    best = read_result(tmp_path / "demo").hypotheses[0]
    fillers = [claim.filler.id for claim in best.claims if claim.filler.kind == "entity"]
    assert figures["hypotheses"][0]["density"] == len(fillers) / len(set(fillers))
    assert f"{figures['density']:.1f} claims for each entity" in run("inspect", tmp_path / "demo")
