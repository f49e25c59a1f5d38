import importlib
import sys
from pathlib import Path

import pytest

from rashomon.evaluate.simulator import simulate
from rashomon.graph.build import open_graph


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "benchmarks")

    def load(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        return importlib.import_module(name)

    return load


def table(text):
    header, _, *rows = ([cell.strip() for cell in line.strip("|").split("|")] for line in text.splitlines())
    return {row[0]: dict(zip(header, row, strict=True)) for row in rows}


def test_the_shown_half_chooses_the_story_that_predicts_the_hidden_half(script):
    scores = script("heldout").predict([list("xyz"), list("abcde")], [(set("ab"), set("ce"))])
    assert scores == {"claims": 5, "precision": 2 / 3, "recall": 1, "R-precision": 1 / 2, "F1": 4 / 5}


def test_held_out_claims_are_known_across_sources_by_their_clusters(script, tmp_path):
    case = simulate(tmp_path, "clean", 1, stories=2, background=0, wanders=0, relays=0)
    corpus = script("heldout").Corpus(open_graph(case.graph))
    assert len(corpus.sources) == case.reports
    assert len(set().union(*corpus.claims.values())) == len(frozenset().union(*case.truth.theories))


def test_accounts_predict_left_out_reports_of_unrelated_stories_better_than_a_consensus(script, tmp_path, capsys):
    case = simulate(tmp_path, "clean", 1, stories=3, unrelated=True, background=0)
    script("heldout", case.graph, "--need", case.need, "--methods", "accounts", "--splits", 2).main()
    rows = table(capsys.readouterr().out)
    assert float(rows["accounts"]["F1"]) > float(rows["consensus, best size in hindsight"]["F1"])


def test_quality_has_a_row_for_each_regime_and_one_for_all(script, capsys):
    script("quality", "--seeds", 1, "--regimes", "clean", "sparse", "--methods", "accounts").main()
    rows = table(capsys.readouterr().out)
    assert {name: row["cases"] for name, row in rows.items()} == {"clean": "1", "sparse": "1", "all": "2"}


def test_a_verdict_knows_which_way_is_better(script):
    row = script("speed").Row
    assert [row("", "", "", figure, 2.2, 4).verdict for figure in (2, 3, 4)] == ["MISSED", "must met", "aim met"]
    assert [row("", "", "", figure, 2, 1).verdict for figure in (3, 2, 1)] == ["MISSED", "must met", "aim met"]
