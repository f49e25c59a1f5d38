import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rashomon.decisions import Identity, Trust, Verdict
from rashomon.errors import InputError, OutputError
from rashomon.read.decisions import read_decisions, read_noted
from rashomon.write.decisions import write_decisions

TEXT = st.text(st.characters(codec="utf-8"))
DECISIONS = (
    st.builds(Trust, TEXT, st.floats(0, 1))
    | st.builds(Verdict, TEXT, TEXT, TEXT, st.booleans())
    | st.builds(Identity, TEXT, TEXT, st.booleans())
)


def file_with(*entries, version=1):
    return json.dumps({"format": "rashomon-decisions", "version": version, "decisions": entries})


@given(st.lists(st.tuples(DECISIONS, TEXT), max_size=4))
def test_decisions_come_back_as_they_were_saved(tmp_path_factory, noted):
    path = tmp_path_factory.getbasetemp() / "decisions.json"
    write_decisions(noted, path)
    assert read_noted(path) == noted


def test_a_decision_is_one_readable_line(tmp_path):
    write_decisions([(Trust("Вестник", 0.5), "a paid piece")], tmp_path / "d.json")
    lines = (tmp_path / "d.json").read_text(encoding="utf-8").splitlines()
    assert lines[1] == '  {"do": "trust", "note": "a paid piece", "source": "Вестник", "weight": 0.5}'


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_by_notepad_reads_the_same(tmp_path, encoding):
    (tmp_path / "d.json").write_text(file_with({"do": "trust", "source": "A", "weight": 0}), encoding=encoding)
    assert read_decisions(tmp_path / "d.json") == (Trust("A", 0),)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n"format" 1}', "not valid JSON.*line 2"),
        ("[]", "not a decisions file"),
        (file_with(version=2), "version 2.*Upgrade"),
        (file_with({"do": "trust", "source": "A", "weight": 2}), "decision 1: .*from 0 to 1"),
        (file_with({"do": "join", "first": "a", "second": "b"}, {"do": "doubt"}), "decision 2: not a decision"),
        (file_with({"do": "join", "first": "a", "second": "b", "why": "?"}), "unknown key 'why'"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, text, message):
    (tmp_path / "d.json").write_text(text)
    with pytest.raises(InputError, match=rf"d\.json.*{message}"):
        read_decisions(tmp_path / "d.json")


def test_a_missing_file_is_an_error(tmp_path):
    with pytest.raises(InputError, match="cannot read"):
        read_decisions(tmp_path / "d.json")


def test_a_failed_save_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    write_decisions([(Trust("A", 0), "")], tmp_path / "d.json")
    monkeypatch.setattr(Path, "replace", full_disk)
    with pytest.raises(OutputError, match="No space left"):
        write_decisions([], tmp_path / "d.json")
    assert read_decisions(tmp_path / "d.json") == (Trust("A", 0),)
    assert [path.name for path in tmp_path.iterdir()] == ["d.json"]
