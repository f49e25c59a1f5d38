import gzip
import json
import runpy
from dataclasses import replace
from functools import cache

import pytest
from handmade import ATTACK, claim, ferry, group, result
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from rashomon.cli.app import app
from rashomon.errors import InputError
from rashomon.evaluate.metrics import Scores, evaluate, score
from rashomon.evaluate.prevailing import PrevailingTheories
from rashomon.evaluate.truth import Truth, read_truth
from rashomon.read.theories import read_theory
from rashomon.write.folder import save


def edges(text):
    """Each word is an edge: its subject, its role and its filler, a letter each."""
    return frozenset(tuple(word) for word in text.split())


GUARD, GANG = edges("aTf aAg pRg pGm"), edges("aTf aAs hRs hGk")
TRUTH = Truth(
    [
        frozenset({("attack", "Target", "ferry"), ("attack", "Attacker", "guard"), ("pay", "Recipient", "guard")}),
        frozenset({("attack", "Target", "ferry"), ("attack", "Attacker", "gang")}),
    ],
    {f"{thing}-D1": thing for thing in ("attack", "ferry", "guard", "gang")},
)


def test_the_theories_themselves_score_one_in_any_order():
    assert score([GUARD, GANG], [GANG, GUARD]) == Scores(1, 1, 1, 1, 1, 1, 1, 1, theories=2, hypotheses=2)


def test_no_hypothesis_scores_nothing():
    assert score([GUARD], []) == Scores(0, 0, 0, 0, 0, 0, 0, 0, theories=1, hypotheses=0)


def test_a_mixture_with_strays_by_hand():
    # Three edges of the first theory, the rival's attacker, a stray event about the guard and one about nobody known.
    scores = score([GUARD, GANG], [edges("aTf aAg pRg aAs xRg yRz")])
    assert (scores.f1, scores.coverage) == (0.6 / 2, 0.75 / 2)
    assert (scores.edge_correctness, scores.edge_coherence, scores.ke_coherence) == (4 / 6, 3 / 4, 1 / 2)
    assert (scores.ke_relevance_strict, scores.ke_relevance_lenient, scores.argument_coverage) == (2 / 4, 3 / 4, 4 / 7)


def test_a_repeat_takes_a_place_and_top_reads_past_it():
    assert score([GUARD, GANG], [GUARD, GUARD, GANG]).argument_coverage == 4 / 7
    deeper = score([GUARD, GANG], [GUARD, GUARD, GANG], top=3)
    assert (deeper.f1, deeper.argument_coverage) == (0.5, 1)


@cache
def judge(shared):
    return runpy.run_path(str(shared / "tools" / "judge.py"))


def as_judged(scores):
    figures = scores.f1, scores.coverage, scores.edge_correctness, scores.edge_coherence
    return pytest.approx(dict(zip(("f1", "coverage", "correctness", "coherence"), figures, strict=True)))


some_edges = st.tuples(st.sampled_from("ab"), st.sampled_from("RS"), st.sampled_from("xyz"))


@given(
    st.lists(st.frozensets(some_edges, min_size=1), min_size=1, max_size=4),
    st.lists(st.frozensets(some_edges), max_size=6),
)
def test_scores_agree_with_the_outside_judge(shared, theories, ranked):
    assert judge(shared)["score"](theories, ranked) == as_judged(score(theories, ranked))


@pytest.fixture
def case(tmp_path):
    (tmp_path / "truth.json.gz").write_bytes(TRUTH.dump())
    save([ferry()], tmp_path / "out")
    return tmp_path


@pytest.mark.parametrize("year", ["2018", "2019", "2020"])
def test_files_score_as_the_result_does(tmp_path, year):
    save([ferry(year)], tmp_path)
    assert evaluate(tmp_path, TRUTH) == evaluate(ferry(year), TRUTH)
    assert evaluate(tmp_path, TRUTH).f1 == (0.8 + 1) / 2


def test_files_score_as_the_outside_judge_does(shared, case):
    assert judge(shared)["judge"](case, case / "out") == as_judged(evaluate(case / "out", case))


def test_importance_ranks_files_whatever_their_names(case):
    first, second = sorted((case / "out").rglob("*.ttl"))
    files = [first.rename(case / "z.ttl"), second.rename(case / "a.ttl")]
    assert evaluate(files, replace(TRUTH, theories=TRUTH.theories[:1])).f1 == 0.8


def test_the_command_prints_every_measure(case):
    command = ["evaluate", str(case / "out"), "--truth", str(case)]
    assert "story F1                0.900" in CliRunner().invoke(app, command).stdout
    assert json.loads(CliRunner().invoke(app, [*command, "--json"]).stdout)["argument_coverage"] == 0.75


def test_hypotheses_of_two_needs_are_not_mixed(case):
    path = next((case / "out").rglob("*.ttl"))
    path.rename(path.with_name("a.b.c.OTHER.F1.H001.ttl"))
    with pytest.raises(InputError, match=r"several needs \(FERRY, OTHER\)"):
        evaluate(case / "out", case)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"{}", "not gzipped JSON"),
        (TRUTH.dump()[:-9], "not gzipped JSON"),
        (gzip.compress(b'{"theories": [[["a", "b"]]], "nodes": {}}'), "not gzipped JSON"),
        (gzip.compress(b'{"theories": [], "nodes": {}}'), "no theory"),
        (gzip.compress(b'{"version": 2}'), "Update Rashomon"),
    ],
    ids=["plain", "cut", "short edge", "empty", "newer"],
)
def test_a_bad_truth_is_refused(tmp_path, content, message):
    (tmp_path / "truth.json.gz").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_truth(tmp_path)


HEADER = (
    "Matrix KE Item Number;Natural Language KE Description;Event/Relation KB ID;Item KE;Type;Subtype;Sub-subtype;"
    "Argument KB ID;Handle in KB;Attribute\n"
)
THEORY = """\
KE1;the ferry was shelled;V1;event;conflict;attack;bombing;;Shelling of the Aurora;
KE1;the ferry;V1;evt007arg02target;veh;watercraft;unspecified;11|12;MS Aurora;
KE1;guards;V1;evt007arg01attacker;org;unspecified;unspecified;13;"Coastal Guard (a.k.a. CG, Harbour Guard)";
KE2;the duke paid for it;PTR_1;relation;generalaffiliation;sponsorship;unspecified;;;
KE2;the shelling;PTR_1;rel021arg01actororevent;conflict;attack;bombing;V1;;
KE2;the Duke;PTR_1;rel021arg02sponsor;per;unspecified;unspecified;PTE_1;;
KE3;nobody died;V2;event;life;die;unspecified;;;not
KE3;the Duke;V2;evt091arg01victim;per;unspecified;unspecified;PTE_1;;
"""


def tab(folder, rows=THEORY, name="X1_PT001.tab", header=HEADER):
    (folder / name).write_text((header + rows).replace(";", "\t"), encoding="utf-8-sig", newline="\r\n")
    return folder / name


def shelling():
    boat = group("ferry", "VEH", "the boat")
    boat = replace(boat, mentions=(boat.mentions[0], replace(boat.mentions[1], links=(("KB7:12", 0.9),))))
    backing = group("backing", "GeneralAffiliation.Sponsorship.HelpSupport", kind="relation")
    return [
        claim(backing, "GeneralAffiliation.Sponsorship.HelpSupport_ActorOrEvent", ATTACK),
        claim(backing, "GeneralAffiliation.Sponsorship.HelpSupport_Sponsor", group("duke", "PER", "The duke")),
        claim(ATTACK, "Conflict.Attack_Target", boat),
        claim(ATTACK, "Conflict.Attack_Attacker", group("guard", "ORG", "HARBOUR GUARD")),
    ]


def test_prevailing_theories_match_by_kb_id_alias_description_and_arguments(tmp_path):
    save([result(shelling())], tmp_path / "out")
    assert evaluate(result(shelling()), tab(tmp_path)).f1 == 1
    assert evaluate(tmp_path / "out", tmp_path).f1 == 1


def test_one_argument_in_common_does_not_make_the_same_event(tmp_path):
    assert evaluate(result(shelling()[2:3]), tab(tmp_path)).f1 == 0


def test_what_a_theory_denies_is_not_correct(tmp_path):
    death = claim(group("death", "Life.Die", kind="event"), "Life.Die_Victim", shelling()[1].filler)
    assert evaluate(result([*shelling(), death]), tab(tmp_path)).edge_correctness == 4 / 5


def test_a_relation_is_the_same_under_another_id_and_rows_may_be_sorted(tmp_path):
    rows = "".join(sorted(THEORY.replace("PTR_1", "PTR_2").splitlines(keepends=True), reverse=True))
    first, second = PrevailingTheories([tab(tmp_path), tab(tmp_path, rows, "X1_PT002.tab")]).theories
    assert first == second and len(first) == 4


@pytest.mark.parametrize(
    ("header", "rows", "message"),
    [
        ("a;b\n", THEORY, "no column 'Matrix KE Item Number'"),
        (HEADER, "", "asserts no argument"),
        (HEADER, THEORY.replace("evt007arg02target", "target"), "line 3: Item KE is 'target'"),
        (HEADER, THEORY.replace("11|12", ""), "line 3: Argument KB ID is empty"),
        (HEADER, THEORY.partition("\n")[2], "line 2: no row gives the event or relation of KE1"),
        (HEADER, THEORY.replace("KE3", "KE1"), "line 8: KE1 has a second event"),
        (HEADER, THEORY.replace(')"', ")"), "quotation marks"),
    ],
    ids=["columns", "empty", "role", "id", "headless", "two heads", "quote"],
)
def test_a_bad_theory_is_refused_with_its_line(tmp_path, header, rows, message):
    with pytest.raises(InputError, match=message):
        read_theory(tab(tmp_path, rows, header=header))


def test_theories_of_two_topics_are_not_mixed(tmp_path):
    with pytest.raises(InputError, match=r"several topics \(X1, X2\)"):
        evaluate(ferry(), [tab(tmp_path), tab(tmp_path, name="X2_PT001.tab")])


def test_ldc_s_theories_are_read_whole(shared):
    paths = sorted((shared / "data" / "theories").glob("*.tab"))
    for path in paths:
        assert sum(1 + len(each.arguments) for each in read_theory(path)) == len(path.read_text().splitlines()) - 1
    assert len(PrevailingTheories([path for path in paths if path.name.startswith("R103")]).theories) == 5
