import signal
import socket
import subprocess
import sys
from dataclasses import replace
from importlib.resources import files

import httpx
import pytest
from fastapi.testclient import TestClient
from harbour import TARGET, blamed, ferry, result_of
from typer.testing import CliRunner

import rashomon
from rashomon.cli.app import app
from rashomon.decisions import Trust, Verdict
from rashomon.errors import InputError, NoAnswerError
from rashomon.read.decisions import read_decisions, read_noted
from rashomon.workbench.bench import Bench
from rashomon.workbench.moves import Moves, compare
from rashomon.workbench.server import Workbench, create_app
from rashomon.write.decisions import write_decisions

CLAIMS = str(files("rashomon") / "demo" / "claims.csv")
DROP = {"do": "trust", "source": "Radio Estuary", "weight": 0}


@pytest.fixture(scope="module")
def graph():
    return rashomon.open_graph(CLAIMS)


@pytest.fixture
def bench(graph, tmp_path):
    bench = Bench(graph, tmp_path / "decisions.json")
    bench.ask(["Lantern Bridge"], "attack")
    return bench


@pytest.fixture
def client(bench):
    return TestClient(create_app(bench, 8000, "secret"), base_url="http://127.0.0.1:8000")


def attackers(result):
    return {claim.filler.name for each in result.hypotheses for claim in each.claims if claim.role == "attacker"}


def test_a_decision_is_saved_at_once_and_generate_replays_it(bench, graph):
    claim = next(c for h in bench.result.hypotheses for c in h.claims if c.role == "attacker")
    bench.decide(Verdict(claim.subject.id, claim.role, claim.filler.id, accept=False))
    assert claim.filler.name not in attackers(bench.result)
    assert read_noted(bench.path)[0][1].startswith(f"Rejected {claim.filler.name} as attacker")
    assert rashomon.generate(graph, bench.need, decisions=read_decisions(bench.path)) == bench.result


def test_any_decision_can_be_undone_and_the_one_that_it_replaced_holds_again(bench):
    half, other, none = Trust("Radio Estuary", 0.5), Trust("Meridian Wire", 0), Trust("Radio Estuary", 0)
    for decision in (half, none, other):
        bench.decide(decision)
    bench.undo(none)
    assert bench.result.decisions == read_decisions(bench.path) == (half, other)
    with pytest.raises(InputError, match="no longer"):
        bench.undo(none)


def test_decisions_made_elsewhere_are_kept(bench):
    write_decisions([(Trust("Meridian Wire", 0.5), "by hand")], bench.path)
    bench.decide(Trust("Radio Estuary", 0))
    assert [note for _, note in read_noted(bench.path)] == ["by hand", "Dropped Radio Estuary"]


def test_a_file_that_is_not_ours_is_never_overwritten(bench, client, graph):
    bench.path.write_text("my notes")
    assert client.post("/secret/decide", json=DROP).status_code == 400
    with pytest.raises(InputError, match="not valid JSON"):
        Bench(graph, bench.path)
    assert bench.path.read_text() == "my notes"


def test_decisions_that_leave_no_answer_can_be_undone_even_after_a_restart(graph, tmp_path):
    sources = graph.scan("edges").collect()["source"].unique().sort()
    write_decisions([(Trust(source, 0), "") for source in sources], tmp_path / "d.json")
    bench = Bench(graph, tmp_path / "d.json")
    bench.ask(["Lantern Bridge"], "attack")
    page = TestClient(create_app(bench, 8000, "secret"), base_url="http://127.0.0.1:8000").get("/secret/").text
    assert "No account is left" in page
    assert "Undo: Dropped Radio Estuary" in page
    bench.undo(Trust("Radio Estuary", 0))
    assert (bench.problem, bench.moves.changed) == ("", {1: "New."})


def test_a_question_without_an_answer_leaves_the_last_one_standing(bench):
    before = bench.result
    with pytest.raises(NoAnswerError):
        bench.ask(["Zyxwv Qqq"])
    assert bench.result is before


@pytest.mark.parametrize(
    ("path", "headers"),
    [
        ("/", {}),
        ("/guess/", {}),
        ("/sécret/", {}),
        ("/secret/", {"Host": "rebound.example:8000"}),
        ("/secret/", {"Origin": "https://elsewhere.example"}),
        ("/secret/", {"Origin": "http://127.0.0.1:9000"}),
        ("/secret/", {"Origin": "null"}),
    ],
)
def test_strangers_can_neither_read_nor_decide(bench, client, path, headers):
    assert client.get(path, headers=headers).status_code == 403
    assert client.post(f"{path}decide", json=DROP, headers=headers).status_code == 403
    assert not bench.path.exists()


def test_the_page_cannot_be_framed_or_shared_with_another_origin(client):
    headers = client.get("/secret/").headers
    assert "frame-ancestors 'none'" in headers["content-security-policy"]
    assert headers["referrer-policy"] == "no-referrer"
    assert "access-control-allow-origin" not in headers


def test_a_taken_port_is_a_plain_error(bench):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="Cannot listen"):
        Workbench(bench, taken.getsockname()[1])


def test_accounts_are_followed_across_a_change_of_rank():
    before = ferry()
    first, _, third = (list(hypothesis.claims) for hypothesis in before.hypotheses)
    moves = compare(before, result_of(third, first[:-2], [blamed("Divers", "A")]))
    assert moves.changed == {
        1: "Was account 3. Support up from 17%.",
        2: "Was account 1. Support down from 50%. Lost Reef Smugglers as participant and Tern Shipping as participant.",
        3: "New.",
    }
    assert moves.gone == ["Attack by Reef Smugglers, backed by Harbour Guild"]


def test_new_ids_alone_are_no_move():
    assert compare(result_of([TARGET]), result_of([replace(TARGET, id="other")])) == Moves()


def test_the_command_prints_an_address_that_works(tmp_path):
    command = [sys.executable, "-m", "rashomon", "serve", CLAIMS, "--about", "Lantern Bridge", "--no-browser"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().strip()
            assert url.startswith("http://127.0.0.1:")
            assert "Greywater Security" in httpx.get(url, timeout=60, trust_env=False).text
        finally:
            server.send_signal(signal.SIGINT)
    assert list(tmp_path.iterdir()) == []


def test_without_the_extra_the_command_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "fastapi", None)
    assert "pip install 'rashomon[serve]'" in str(CliRunner().invoke(app, ["serve", CLAIMS]).exception)
