"""`rashomon generate` and `rashomon demo`, batches of needs, and an analyst's decisions."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from command import run
from newsroom import (
    ALL_METHODS,
    BLUE,
    BRIDGE,
    GREEN,
    RED,
    accounts,
    attack,
    attackers,
    cast,
    claim_of,
    facts,
    fillers,
    frame,
    need,
    payment,
    table,
    told,
    turtle,
)

import rashomon
from rashomon import Identity, Trust, Verdict, batch
from rashomon.errors import InputError, LimitError, NoAnswerError
from rashomon.focus.entry import find
from rashomon.write.decisions import write_decisions
from rashomon.write.summary import summarise

REPORTS = (
    told("a b c d", attack(RED, "mortar"), payment("Amber Bank", RED)),
    told("e f g", attack(BLUE, "drone"), payment("Cobalt Trust", BLUE)),
    told("h i", attack(GREEN)),
)
NEED = """<information_need id="{id}"><frames><frame id="F"><edges>
<edge id="1"><subject>?attack</subject><predicate>Conflict.Attack_Target</predicate><object>?it</object></edge>
<edge id="2"><subject>?attack</subject><predicate>Conflict.Attack_{role}</predicate><object>?who</object></edge>
</edges></frame></frames><entrypoints><entrypoint><node>?it</node><typed_descriptors><typed_descriptor>
<string_descriptor><name_string>{name}</name_string></string_descriptor>
</typed_descriptor></typed_descriptors></entrypoint></entrypoints></information_need>"""


def write_need(path, id=None, name=BRIDGE, role="Attacker"):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(NEED.format(id=id or Path(path).stem, name=name, role=role))


def files(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    """A working folder with claims.csv and need.xml."""
    monkeypatch.chdir(tmp_path)
    frame(*REPORTS).write_csv("claims.csv")
    write_need("need.xml")


@pytest.fixture(scope="module")
def graph():
    return table(*REPORTS)


def generate(*options, graphs=("claims.csv",), out="out"):
    return run("generate", *graphs, "--out", out, *options)


def test_the_demo_prints_three_accounts_and_its_next_step_works():
    done = run("demo")
    for rank, suspect in enumerate(("Greywater Security", "Free Uplands Brigade", "Section Nine"), 1):
        assert any(line.startswith(f"{rank}. ") and suspect in line for line in done.out.splitlines())
    assert "\n4. " not in done.out
    assert {"report.html", "hypotheses.json", "input/kb.ttl", "input/claims.csv"} <= files("rashomon-demo").keys()
    assert 'rashomon generate rashomon-demo/input/claims.csv --about "Lantern Bridge" --out out' in done.out
    assert generate("--about", BRIDGE, graphs=["rashomon-demo/input/claims.csv"]).status == 0


def test_the_demo_keeps_what_the_user_changed():
    run("demo")
    Path("rashomon-demo/input/claims.csv").write_text("mine")
    assert run("demo").status == 0
    assert Path("rashomon-demo/input/claims.csv").read_text() == "mine"


@pytest.mark.parametrize("method", ALL_METHODS)
def test_the_command_and_python_write_the_same_folder(method):
    done = generate("--need", "need.xml", "--method", method, "--top", 2, "--seed", 3, "--run-name", "mine")
    result = rashomon.generate(rashomon.open_graph("claims.csv"), rashomon.read_need("need.xml"), method, 2, 3)
    result.save("python", run_name="mine")
    assert (done.status, files("out")) == (0, files("python"))
    names = [f"TA1.TA2.mine/TA1.TA2.mine.need.F.H{rank:03}.ttl" for rank in (1, 2)]
    assert sorted(name for name in files("out") if name.endswith(".ttl")) == names


def test_json_is_all_that_goes_to_standard_output():
    done = generate("--about", BRIDGE, "--event", "attack", "--json")
    assert json.loads(done.out) == json.loads(Path("out/hypotheses.json").read_text(encoding="utf-8"))
    assert "report.html" in done.err


def test_a_table_and_aif_join_in_one_run():
    frame(REPORTS[0]).write_csv("claims.csv")
    Path("kb.ttl").write_text(turtle(REPORTS[1]))
    found = accounts(rashomon.open_graph("claims.csv", "kb.ttl"))
    assert attackers(found) == [RED, BLUE]
    assert claim_of(found[0], RED).conflicts


def test_output_beside_the_input_is_not_read_as_input_next_time():
    Path("case").mkdir()
    Path("claims.csv").rename("case/claims.csv")
    runs = [generate("--about", BRIDGE, "--json", graphs=["case"], out="case/out") for _ in range(2)]
    assert runs[0].status == 0
    assert runs[0] == runs[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "either --need FILE or --about NAME"),
        (["--need", "need.xml", "--about", BRIDGE], "either --need FILE or --about NAME"),
        (["--need", "need.xml", "--event", "attack"], "--event goes with --about"),
        (["--need", "absent.xml"], "absent.xml"),
        (["--about", "Tower Bridge"], "nearest names are 'Lantern Bridge'"),
        (["--about", BRIDGE, "--method", "acounts"], "Did you mean 'accounts'"),
        (["--about", BRIDGE, "--top", 0], "1 to 999"),
        (["--about", BRIDGE, "--seed", -1], "0 or more"),
        (["--about", BRIDGE, "--hops", 0], "0.5 to 50"),
        (["--about", BRIDGE, "--hops", "nan"], "0.5 to 50"),
        (["--about", BRIDGE, "--profile", 2021], "2021"),
        (["--about", BRIDGE, "--run-name", "../up"], "run name"),
        (["--about", BRIDGE, "--rules", "absent.toml"], "absent.toml"),
        (["--about", BRIDGE, "--decisions", "absent.json"], "absent.json"),
        (["--about", BRIDGE, "--documents", "absent"], "absent"),
        (["--about", BRIDGE, "--model", "absent"], "absent"),
    ],
)
def test_a_wrong_option_gets_one_line_and_no_output(options, message):
    done = generate(*options)
    assert (done.status, done.out, Path("out").exists()) == (1, "", False)
    (line,) = done.err.splitlines()
    assert line.startswith("Error: ") and message in line


def test_a_failed_run_leaves_the_last_ones_output():
    generate("--about", BRIDGE)
    before = files("out")
    assert generate("--about", "Tower Bridge").status == 1
    assert files("out") == before != {}


def test_bad_needs_in_a_folder_are_reported_and_do_not_cost_the_others():
    write_need("needs/first.xml")
    write_need("needs/second.XML", role="Instrument")
    write_need("needs/misspelt.xml", role="Atacker")
    write_need("needs/stranger.xml", name="Tower Bridge")
    write_need("needs/twin.xml", id="first")
    Path("needs/cut.xml").write_text(NEED[:100])
    Path("needs/notes.txt").write_text("not a need")
    done = generate("--need", "needs")
    assert done.status == 1
    assert sorted(path.parent.name for path in Path("out").glob("*/report.html")) == ["first", "second"]
    errors = [line for line in done.err.splitlines() if line.startswith("Error: ")]
    assert sorted(error.split("/")[1].split(".")[0] for error in errors) == ["cut", "misspelt", "stranger", "twin"]


def test_a_folder_without_needs_says_so():
    Path("needs").mkdir()
    assert "holds no .xml file" in generate("--need", "needs").err


@pytest.fixture(scope="module")
def batch_of_needs(graph):
    needs = [replace(need(bridge=name), id=name) for name in (BRIDGE, "Tower Bridge", "lantern")]
    return needs, repr(batch.generate_all(graph, needs, method="sampler", seed=4))


def test_a_pool_of_processes_answers_as_one_process_does(graph, batch_of_needs, monkeypatch):
    monkeypatch.setattr(batch, "NEEDS_PER_WORKER", 1)
    monkeypatch.setattr(batch, "cores", lambda: 2)
    needs, local = batch_of_needs
    outcomes = batch.generate_all(graph, needs, method="sampler", seed=4)
    assert repr(outcomes) == local
    assert [isinstance(outcome, NoAnswerError) for outcome in outcomes] == [False, True, False]


def test_a_dask_cluster_answers_as_one_process_does(tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    write_need("needs/who.xml")
    write_need("needs/how.xml", role="Instrument")
    Path("rules.toml").write_text('[rules."one filler per role"]\npenalty = 5')
    options = "--need", "needs", "--rules", "rules.toml"
    settings = {"n_workers": 1, "threads_per_worker": 2, "host": "127.0.0.1", "dashboard_address": None}
    monkeypatch.chdir(tmp_path / "needs")  # a cluster's workers have a working folder of their own
    with distributed.LocalCluster(**settings, silence_logs=50) as cluster:
        monkeypatch.chdir(tmp_path)
        done = generate(*options, "--scheduler", cluster.scheduler_address, out="remote")
    assert (done.status, generate(*options).status) == (0, 0), done.err
    assert files("remote") == files("out")


EVERY_METHOD = """
import sys, rashomon
from rashomon.methods import METHODS
graph = rashomon.open_graph(*sys.argv[2:])
for method in METHODS:
    rashomon.generate(graph, rashomon.ask(graph, "Lantern Bridge"), method).save(f"{sys.argv[1]}/{method}")
"""


def test_output_depends_neither_on_the_order_of_files_and_rows_nor_on_pythons_hashes():
    """Equal numbers of sources, so that every tie has to be broken."""
    ties = [
        told(sources, attack(who), payment(f"{who[:3]} Bank", who)) for sources, who in (("a b", RED), ("c d", BLUE))
    ]
    rows = told("e f", attack(GREEN, "mine")) + told("g h", attack("Section Nine", "mine"))
    for name, order in (("1", 1), ("2", -1)):
        Path("red.ttl").write_text(turtle(ties[0][::order]))
        Path("blue.ttl").write_text(turtle(ties[1][::order], clustered=False))
        frame(rows[::order]).write_csv("claims.csv")
        command = [sys.executable, "-c", EVERY_METHOD, name, *["red.ttl", "blue.ttl", "claims.csv"][::order]]
        subprocess.run(command, check=True, env=os.environ | {"PYTHONHASHSEED": name})
    assert files("1") == files("2") != {}


def iri(graph, name):
    return find(graph, name)[0].iri


def verdict(graph, who, accept):
    return Verdict(iri(graph, "the attack"), "Attacker", iri(graph, who), accept)


@pytest.mark.parametrize("method", ALL_METHODS)
class TestDecisions:
    def test_a_dropped_source_is_as_if_it_had_never_been(self, graph, method):
        found = accounts(graph, method=method, decisions=[Trust(source, 0) for source in "abcd"])
        assert list(map(facts, found)) == list(map(facts, accounts(table(*REPORTS[1:]), method=method)))

    def test_lowered_trust_lowers_an_account(self, graph, method):
        found = accounts(graph, method=method, decisions=[Trust(source, 0.2) for source in "abcd"])
        assert fillers(found[0]) == {BLUE}
        assert RED in attackers(found)

    def test_a_rejected_claim_is_in_no_hypothesis(self, graph, method):
        found = accounts(graph, method=method, decisions=[verdict(graph, RED, accept=False)])
        assert not any(RED in fillers(hypothesis) for hypothesis in found)
        assert {BLUE, GREEN} <= set(attackers(found))

    def test_an_accepted_claim_is_in_every_hypothesis_and_its_own_story_leads(self, graph, method):
        found = accounts(graph, method=method, decisions=[verdict(graph, BLUE, accept=True)])
        assert set(attackers(found)) == {BLUE}
        assert "Amber Bank" not in cast(found[0])

    def test_joined_names_are_one_actor(self, graph, method):
        found = accounts(graph, method=method, decisions=[Identity(iri(graph, BLUE), iri(graph, GREEN), same=True)])
        blamed = {frozenset(c.sources) for h in found for c in h.claims if c.role == "Attacker"}
        assert blamed == {frozenset("abcd"), frozenset("efghi")}


def test_a_split_parts_two_names_that_were_read_as_one():
    Path("kb.ttl").write_text(
        turtle(told("a b c", attack("Ana Tosk")), told("d e", attack("Anna Tosk")), clustered=False)
    )
    graph = rashomon.open_graph("kb.ttl")
    assert len(accounts(graph)) == 1
    split = Identity(iri(graph, "Ana Tosk"), iri(graph, "Anna Tosk"), same=False)
    assert attackers(accounts(graph, decisions=[split])) == ["Ana Tosk", "Anna Tosk"]


def test_a_later_decision_undoes_an_earlier_one(graph):
    decisions = [Trust("a", 0), verdict(graph, RED, accept=False), Trust("a", 1), verdict(graph, RED, accept=True)]
    assert accounts(graph, decisions=decisions) == accounts(graph, decisions=decisions[-1:])


def test_dropping_every_source_leaves_no_answer(graph):
    with pytest.raises(NoAnswerError, match="decision"):
        accounts(graph, decisions=[Trust(source, 0) for source in "abcdefghi"])


def test_a_decision_about_something_that_the_graph_lacks_is_reported(graph):
    assert any(
        "Meridian Wire" in n for n in rashomon.generate(graph, need(), decisions=[Trust("Meridian Wire", 0)]).notes
    )


def test_a_file_of_decisions_is_replayed(graph):
    decisions = (Trust("a", 0), Trust("b", 0.5), verdict(graph, GREEN, accept=False))
    write_decisions([(decision, "") for decision in decisions], "decisions.json")
    assert generate("--need", "need.xml", "--decisions", "decisions.json").status == 0
    saved = rashomon.read_result("out")
    assert saved.decisions == decisions
    assert saved.hypotheses == accounts(graph, saved.need, decisions=decisions)
    assert attackers(saved.hypotheses)[0] == BLUE


@pytest.mark.parametrize(
    ("settings", "error"),
    [({"method": "best"}, InputError), ({"top": 1000}, LimitError), ({"decisions": [Trust("a", 7)]}, InputError)],
)
def test_python_refuses_a_setting_out_of_range(graph, settings, error):
    with pytest.raises(error):
        accounts(graph, **settings)


def test_the_summary_gives_each_account_its_support_sources_and_gaps(graph):
    text = " ".join(summarise(rashomon.generate(graph, rashomon.ask(graph, BRIDGE))).split())
    assert text.index(f"1. Attack by {RED}") < text.index("Told by a, b, c, d.") < text.index(f"2. Attack by {BLUE}")
    assert text.count("Support ") == 4 and "not whether it is true" in text
    assert text.count("Left open") == 1 and text.index("Left open") > text.index(f"3. Attack by {GREEN}")


def test_names_do_not_reach_the_terminal_as_control_codes():
    graph = table(told("a\x1b[2J b", attack("Red \x1b[31mGuard\x07")))
    text = summarise(rashomon.generate(graph, need()))
    assert "Guard" in text and text.replace("\n", "").isprintable()


@pytest.mark.parametrize(("kb", "question", "year"), [("ta1-2019", "odessa", "2019"), ("ta1-2020", "caracas", "2020")])
def test_nists_checks_accept_the_best_account_of_real_files(shared, kb, question, year):
    pytest.importorskip("pyshacl")
    done = generate("--need", shared / f"data/needs/{question}.xml", "--top", 1, graphs=[shared / "data/kbs" / kb])
    assert done.status == 0, done.err
    command = [sys.executable, shared / "tools/check_aif.py", year, *Path("out").rglob("*.ttl")]
    checked = subprocess.run(command, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout


def test_sources_in_two_scripts_contribute_to_one_account(shared):
    graph = rashomon.open_graph(shared / "data/kbs/ta1-2020")
    best = accounts(graph, rashomon.read_need(shared / "data/needs/caracas.xml"))[0]
    names = {name for claim in best.claims if claim.answers for own in claim.filler.mentions for name in own.names}
    assert any("Maduro" in name for name in names) and any("Мадуро" in name for name in names)
