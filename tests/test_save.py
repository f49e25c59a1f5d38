"""The output folder, hypotheses.json and the table of claims."""

import csv
import errno
import json
from dataclasses import replace
from pathlib import Path

import pytest
from handmade import ATTACK, NEED, claim, ferry, group, result, results
from hypothesis import given
from hypothesis import strategies as st

from rashomon.errors import InputError, LimitError, OutputError
from rashomon.read.result import read_result
from rashomon.result import Span
from rashomon.write.files import LEDGER, publish
from rashomon.write.folder import save
from rashomon.write.json import dump
from rashomon.write.table import to_csv, to_frame

RUN = "TA1.TA2.rashomon"
VERSION_1 = Path(__file__).parent / "data" / "hypotheses-version-1.json"


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def asked_as(need_id):
    return replace(ferry(), need=replace(NEED, id=need_id))


def test_hypotheses_are_numbered_by_rank_across_frames(tmp_path):
    first, second = ferry().hypotheses
    assert save([ferry(hypotheses=(replace(second, frame="A"), replace(first, frame="B")))], tmp_path) == []
    assert set(contents(tmp_path)) == {
        *(RUN, f"{RUN}/{RUN}.FERRY.B.H001.ttl", f"{RUN}/{RUN}.FERRY.A.H002.ttl"),
        *("hypotheses.json", "claims.csv", "report.html", LEDGER),
    }


@pytest.mark.parametrize(("given_name", "folder"), [("mine", "TA1.TA2.mine"), ("a_1.b-2.c", "a_1.b-2.c")])
def test_a_run_name_has_one_part_or_three(tmp_path, given_name, folder):
    save([ferry()], tmp_path, run_name=given_name)
    assert (tmp_path / folder / f"{folder}.FERRY.FERRY_F1.H001.ttl").is_file()


@pytest.mark.parametrize("bad", [{"run_name": name} for name in ("a.b", "../x", "", "x" * 200)] + [{"profile": "2017"}])
def test_a_bad_option_writes_nothing(tmp_path, bad):
    with pytest.raises(InputError, match=r"run name|profile"):
        save([ferry()], tmp_path / "new" / "out", **bad)
    assert contents(tmp_path) == {}


def test_odd_ids_stay_in_the_folder_and_apart(tmp_path):
    ids = ["../../a.b", "a/b", "A_B", "..", "Паром", "x" * 300]
    save([asked_as(each) for each in ids], tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    names = [path.name.lower() for path in (tmp_path / "out" / RUN).iterdir()]
    assert len(set(names)) == 12
    assert {name.count(".") for name in names} == {6}
    assert {read_result(path).need.id for path in tmp_path.glob("out/*/hypotheses.json")} == set(ids)


def test_the_order_of_results_does_not_matter(tmp_path):
    both = [asked_as("a.b"), asked_as("a/b")]
    save(both, tmp_path / "one")
    save(both[::-1], tmp_path / "two")
    assert contents(tmp_path / "one") == contents(tmp_path / "two")


def test_a_rerun_replaces_our_files_and_leaves_the_rest(tmp_path, monkeypatch):
    theirs = [tmp_path / "out" / name for name in ("decisions.json", "input/kb.ttl", "TA1.TA2.old/notes.txt")]
    save([asked_as("A"), asked_as("B")], tmp_path / "out", run_name="old")
    for path in theirs:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    monkeypatch.chdir(tmp_path / "out")
    save([ferry()], ".")
    save([ferry()], tmp_path / "fresh")
    left = contents(tmp_path / "out").items() - contents(tmp_path / "fresh").items()
    assert {name for name, _ in left} == {
        "decisions.json",
        "input",
        "input/kb.ttl",
        "TA1.TA2.old",
        "TA1.TA2.old/notes.txt",
    }
    assert {path.read_text() for path in theirs} == {"mine"}


@pytest.mark.parametrize("name", ["claims.csv", RUN, LEDGER])
def test_a_foreign_file_with_our_name_is_refused(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(OutputError):
        save([ferry()], tmp_path)
    assert contents(tmp_path) == {name: b"mine"}


def test_a_file_of_ours_that_was_edited_is_not_lost(tmp_path):
    save([ferry()], tmp_path)
    (tmp_path / "claims.csv").write_text("my notes")
    with pytest.raises(OutputError, match=r"claims\.csv was changed"):
        save([ferry()], tmp_path)
    assert (tmp_path / "claims.csv").read_text() == "my notes"


@pytest.mark.parametrize(("change", "message"), [({"version": 2}, "newer"), ({"files": {"../a": ""}}, "damaged")])
def test_a_ledger_that_we_cannot_follow_is_refused(tmp_path, change, message):
    (tmp_path / LEDGER).write_text(json.dumps({"version": 1, "files": {}} | change))
    with pytest.raises(OutputError, match=message):
        publish(tmp_path, [])


@pytest.mark.parametrize("method", ["write_bytes", "rename"])
@pytest.mark.parametrize("trouble", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")])
@pytest.mark.parametrize("rerun", [False, True])
def test_a_failure_at_any_step_leaves_the_folder_as_it_was(tmp_path, monkeypatch, method, trouble, rerun):
    if rerun:
        publish(tmp_path / "out", [("a", b"old"), ("gone/b", b"old")])
    before, real = contents(tmp_path), getattr(Path, method)
    for failing in range(2 if method == "write_bytes" else 3 + 3 * rerun):
        calls = iter(range(-failing, 99))

        def flaky(path, argument, calls=calls):
            real(path, argument)
            if next(calls) == 0:
                raise trouble

        monkeypatch.setattr(Path, method, flaky)
        with pytest.raises((KeyboardInterrupt, OutputError)):
            publish(tmp_path / "out", [("a", b"new"), ("sub/c", b"new")])
        assert contents(tmp_path) == before


def test_no_result_is_no_reason_to_remove_the_last_run(tmp_path):
    save([ferry()], tmp_path)
    with pytest.raises(InputError, match="no result"):
        save([], tmp_path)
    assert read_result(tmp_path) == ferry()


def test_more_hypotheses_than_nists_names_allow(tmp_path):
    with pytest.raises(LimitError, match="999"):
        save([result(*[[]] * 1000)], tmp_path)


@given(saved=results())
def test_any_result_loads_back_whole(tmp_path_factory, saved):
    path = tmp_path_factory.getbasetemp() / "any.json"
    path.write_text(dump(saved), encoding="utf-8")
    assert read_result(path) == saved


def test_groups_are_written_once_unless_hypotheses_read_them_differently(tmp_path):
    ship = group("ferry", "VEH", "Aurora")
    split = replace(ship, mentions=ship.mentions[:1])
    saved = result(*([claim(ATTACK, "Conflict.Attack_Target", each)] for each in (ship, split, replace(ship))))
    save([saved], tmp_path)
    written = json.loads((tmp_path / "hypotheses.json").read_text(encoding="utf-8"))
    assert list(written["groups"]) == [ATTACK.id, ship.id, f"{ship.id}~2"]
    assert len(written["statements"]) == 2
    assert read_result(tmp_path) == saved


def test_a_file_of_version_1_opens():
    opened = read_result(VERSION_1)
    target, guard = opened.hypotheses[0].claims
    assert (target.filler.name, guard.role, guard.sources) == ("Aurora", "Attacker", ("D1", "D2"))
    assert opened == ferry()


def test_a_newer_version_is_refused(tmp_path):
    (tmp_path / "hypotheses.json").write_text('{"version": 2}')
    with pytest.raises(InputError, match=r"version 2.*Upgrade"):
        read_result(tmp_path)


@given(
    start=st.integers(0, 6000), cut=st.integers(0, 40), put=st.sampled_from([b"", b"null", b"[]", b"7", b'"', b"\xff"])
)
def test_a_damaged_file_gives_only_our_error(tmp_path_factory, start, cut, put):
    whole, path = VERSION_1.read_bytes(), tmp_path_factory.getbasetemp() / "damaged.json"
    path.write_bytes(whole[:start] + put + whole[start + cut :])
    try:
        assert read_result(path).hypotheses
    except InputError as error:
        assert "damaged.json" in str(error)


def test_the_table_has_a_row_for_each_claim_of_each_hypothesis():
    assert to_frame(ferry()).select("hypothesis", "role", "filler", "sources", "denied_by").rows() == [
        (1, "Target", "Aurora", ["D1", "D2"], []),
        (1, "Attacker", "Harbour Guard", ["D1", "D2"], ["D3"]),
        (2, "Target", "Aurora", ["D1", "D2"], []),
        (2, "Attacker", "Соляная банда", ["D2"], []),
    ]
    assert to_frame(result()).columns == to_frame(ferry()).columns


@pytest.mark.parametrize("formula", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\tx", '=A1&"\n,'])
def test_text_never_runs_as_a_formula(formula):
    quoted = (Span("text", formula, formula, quote=formula),)
    said = claim(ATTACK, "Conflict.Attack_Target", group("ferry", "VEH", formula), [formula], quoted)
    (row,) = csv.DictReader(to_csv(to_frame(result([said]))).splitlines(keepends=True))
    assert row["filler"] == row["sources"] == row["quote"] == f"'{formula}"
