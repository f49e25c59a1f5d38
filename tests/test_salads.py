import gzip
import json
from collections import Counter
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chisquare
from themed import themed_documents, themed_table
from typer.testing import CliRunner

from rashomon.cli.app import app
from rashomon.errors import InputError, LimitError, OutputError
from rashomon.graph.build import open_graph
from rashomon.learn import measures
from rashomon.learn.disputes import dispute
from rashomon.learn.documents import documents_of
from rashomon.learn.recipes import RECIPES, mix
from rashomon.learn.salads import merge
from rashomon.learn.simulated import simulated, simulated_dispute
from rashomon.learn.splits import FILE, as_json, make_salads, read_salads, save_salads
from rashomon.networks.blocks import blocks, crop, marked, touched
from rashomon.networks.model import open_model
from rashomon.read.incidents import read_incidents

DOCUMENTS = themed_documents()


def salads_of(recipe, count=40, documents=DOCUMENTS):
    return mix(documents, recipe, count, np.random.default_rng(0))


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    path = tmp_path_factory.mktemp("documents") / "reports.csv"
    themed_table().write_csv(path)
    return path


def test_the_papers_salad_is_three_documents_met_at_three_nodes():
    incident = {document.name: document.incident for document in DOCUMENTS}
    for salad in salads_of("paper"):
        assert len({incident[source] for source in salad.sources}) == 3
        assert salad.merged.sum() == 3
        assert (salad.owners.sum(axis=0) == 1).all()
        for own, seed in zip(salad.owners, salad.seeds, strict=True):
            assert touched(salad.story, own)[salad.merged].all()
            assert 1 <= len(seed) <= 2


def test_an_incident_salad_stays_within_its_incident_and_a_dense_one_is_denser():
    incident = {document.name: document.incident for document in DOCUMENTS}
    assert {len({incident[source] for source in salad.sources}) for salad in salads_of("incident")} == {1}

    def hub(recipe):
        return np.mean([np.bincount(salad.story.filler).max() for salad in salads_of(recipe)])

    assert hub("dense") > 1.4 * hub("paper")


@settings(max_examples=25)
@given(st.sampled_from([*RECIPES, "simulator"]), st.integers(0, 10**6))
def test_every_part_can_be_reached_from_its_seed(recipe, seed):
    rng = np.random.default_rng(seed)
    salad = simulated(rng) if recipe == "simulator" else mix(DOCUMENTS, recipe, 1, rng)[0]
    assert salad.owners.any(axis=0).all()
    for own, start in zip(salad.owners, salad.seeds, strict=True):
        part, groups = crop(salad.story, np.flatnonzero(own))
        assert len(start) and own[start].all()
        assert not blocks(part, np.zeros(len(groups), dtype=bool)).any()


def test_rival_seeds_dispute_one_event_which_is_always_known_to_be_merged():
    for salad in salads_of("rivals"):
        (event,) = set(salad.story.subject[np.concatenate(salad.seeds)])
        assert salad.merged[event]
        assert len({tuple(seed) for seed in salad.seeds}) == len(salad.seeds)


@settings(max_examples=25)
@given(st.booleans(), st.integers(0, 10**6))
def test_the_stories_of_a_dispute_answer_one_question_and_strays_answer_none(invented, seed):
    rng = np.random.default_rng(seed)
    salad = simulated_dispute(rng) if invented else mix(DOCUMENTS, dispute, 1, rng)[0]
    story, answers = salad.story, np.unique(np.concatenate(salad.seeds))
    ((event, _),) = {(story.subject[claim], story.roles[claim]) for claim in answers}
    assert salad.merged[event] and not salad.merged[story.filler[answers]].any()
    assert salad.owners.any(axis=0).all()
    given = (story.subject == event) & salad.merged[story.filler]
    for own, start in zip(salad.owners, salad.seeds, strict=True):
        assert set(start) == set(answers[own[answers]])
        assert (own & given).any() == bool(len(start))


def test_ids_and_order_do_not_betray_the_target():
    by_claim, by_group = Counter(), Counter()
    for salad in salads_of("paper", 200):
        part = salad.owners.argmax(axis=0)
        by_claim.update([part[0], part[-1]])
        first = np.flatnonzero(~salad.merged)[0]
        by_group[part[(salad.story.subject == first) | (salad.story.filler == first)][0]] += 1
    for counts in by_claim, by_group:
        assert chisquare([counts[part] for part in range(3)]).pvalue > 0.001


def test_the_name_and_type_of_a_merged_node_do_not_betray_the_target():
    story, rng = DOCUMENTS[0].story, np.random.default_rng(0)
    parts = [replace(story, names=[tag] * len(story.kinds), types=[tag] * len(story.kinds)) for tag in "abc"]
    salads = [merge(list("abc"), parts, [{0: 0, 1: 0, 2: 0}], [np.array([0])] * 3, rng) for _ in range(200)]
    for texts in ("names", "types"):
        counts = Counter(getattr(salad.story, texts)[salad.merged.argmax()] for salad in salads)
        assert chisquare([counts[tag] for tag in "abc"]).pvalue > 0.001


def test_entity_types_vanish_when_only_some_documents_have_them():
    def untyped(document):
        story = document.story
        types = ["" if kind == "entity" else label for kind, label in zip(story.kinds, story.types, strict=True)]
        return replace(document, name="bare", story=replace(story, types=types))

    mixed = [untyped(document) if at % 2 else document for at, document in enumerate(DOCUMENTS)]
    for salad in salads_of("paper", documents=mixed):
        assert ("PER" in salad.story.types) == ("bare" not in salad.sources)


def test_documents_keep_no_id_and_ignore_the_order_of_rows():
    frame = themed_table()
    forwards, backwards = (documents_of(open_graph(rows), {}) for rows in (frame, frame.reverse()))
    assert as_json(salads_of("paper", 5, forwards)) == as_json(salads_of("paper", 5, backwards))
    assert not [name for document in forwards for name in document.story.names if "report" in name]


def test_coreferent_mentions_of_an_aif_document_become_one_node(tmp_path):
    (tmp_path / "one.ttl").write_text("""
        @prefix aida: <https://tac.nist.gov/tracks/SM-KBP/2019/ontologies/InterchangeOntology#> .
        @prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> . @prefix : <http://example.org/o#> .
        :raid a aida:Event . :ann a aida:Entity ; aida:hasName "Ann Vale" . :she a aida:Entity ; aida:hasName "she" .
        :c a aida:SameAsCluster ; aida:prototype :ann .
        [] a aida:ClusterMembership ; aida:cluster :c ; aida:clusterMember :she .
        :j a aida:TextJustification ; aida:source "d1" .
        [] a rdf:Statement ; rdf:subject :raid ; rdf:predicate :Attack_Attacker ; rdf:object :ann ; aida:justifiedBy :j.
        [] a rdf:Statement ; rdf:subject :raid ; rdf:predicate :Attack_Planner ; rdf:object :she ; aida:justifiedBy :j.
    """)
    (document,) = documents_of(open_graph(tmp_path), {"d1": "raid"})
    assert (document.incident, document.story.roles) == ("raid", ["Attacker", "Planner"])
    assert [document.story.names[group] for group in document.story.filler] == ["Ann Vale", "Ann Vale"]


def test_the_command_splits_by_incident_before_mixing(table, tmp_path):
    incident = {document.name: document.incident for document in DOCUMENTS}
    pl.DataFrame({"Source": incident.keys(), "Incident": incident.values()}).write_csv(tmp_path / "incidents.csv")
    options = ["--out", str(tmp_path / "out"), "--count", "100", "--incidents", str(tmp_path / "incidents.csv")]
    result = CliRunner().invoke(app, ["salads", str(table), *options, "--json"])
    assert json.loads(result.stdout) == {"train": 160, "dev": 20, "test": 20}
    splits = make_salads([tmp_path / "out"])
    seen = [{incident[source] for salad in salads for source in salad.sources} for salads in splits.values()]
    assert sum(map(len, seen)) == len(set().union(*seen))


def test_salads_survive_saving_and_bad_files_are_refused(tmp_path):
    splits = {name: salads_of("rivals", 3) + salads_of(dispute, 3) for name in ("train", "dev", "test")}
    save_salads(splits, tmp_path)
    assert [salad.is_dispute for salad in read_salads(tmp_path / FILE)["dev"]] == [False] * 3 + [True] * 3
    assert as_json(read_salads(tmp_path / FILE)["dev"]) == as_json(splits["dev"])
    for content, complaint in ((gzip.compress(b'{"version": 2}'), "Upgrade"), (b"oops", "damaged")):
        (tmp_path / FILE).write_bytes(content)
        with pytest.raises(InputError, match=complaint):
            read_salads(tmp_path / FILE)
    with pytest.raises(OutputError, match="changed"):
        save_salads(splits, tmp_path)


def test_too_little_or_too_much_is_explained(table, tmp_path):
    themed_table().head(40).write_csv(tmp_path / "few.csv")
    with pytest.raises(InputError, match="at least 9 incidents"):
        make_salads([tmp_path / "few.csv"])
    with pytest.raises(LimitError):
        make_salads([table], count=10**7)


@pytest.mark.parametrize(
    ("text", "complaint"), [("source;incident\na;b", "commas"), ("source,incident\na,b\na,c", "both")]
)
def test_a_bad_list_of_incidents_is_explained(tmp_path, text, complaint):
    (tmp_path / "incidents.csv").write_text(text)
    with pytest.raises(InputError, match=complaint):
        read_incidents(tmp_path / "incidents.csv")


def test_measures_put_an_oracle_over_the_rule_over_chance():
    salads, rng, words = salads_of("paper"), np.random.default_rng(0), open_model().words
    oracle = measures.measure(salads, lambda salad: lambda held: salad.owners[0] * 1.0)
    rule = measures.measure(salads, lambda salad: measures.rule(salad, words))
    chance = measures.measure(salads, lambda salad: measures.at_random(salad, rng))
    assert oracle == measures.Measures(precision=1, first_crossing=1, calibration_error=0)
    assert 1 > rule.precision > chance.precision + 0.1
    assert measures.calibration_error(np.array([0.25, 0.25, 0.9, 0.9]), np.array([0, 1, 1, 1])) == pytest.approx(0.175)


def test_an_oracle_divides_disputes_better_than_the_rule():
    def oracle(salad):
        return (salad.owners.T / salad.owners.sum(axis=0)[:, None]) @ salad.owners

    disputes = salads_of(dispute)
    assert measures.divide(disputes, oracle) == {"F1": 1, "calibration error": 0}
    assert 0.3 < measures.divide(disputes, measures.connected)["F1"] < 0.9


def test_the_random_walk_equals_its_slow_iteration():
    (salad,) = salads_of("paper", 1)
    ends, count = np.c_[salad.story.subject, salad.story.filler], len(salad.story.roles)
    start = visits = marked(salad.seeds[0], count) / len(salad.seeds[0])
    for _ in range(100):
        at_groups = np.bincount(ends.ravel(), np.repeat(visits / 2, 2)) / np.bincount(ends.ravel())
        visits = measures.RESTART * start + (1 - measures.RESTART) * at_groups[ends].sum(axis=1)
    assert measures.random_walk(salad)(salad.seeds[0]) * measures.RESTART == pytest.approx(visits, abs=1e-6)
