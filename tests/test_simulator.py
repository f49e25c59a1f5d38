import gzip
import json
from collections import Counter, defaultdict
from itertools import combinations
from statistics import mean

import polars as pl
import pyoxigraph
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from rashomon.cli.app import app
from rashomon.errors import InputError, LimitError, OutputError
from rashomon.evaluate import padding, vocabulary
from rashomon.evaluate.coverage import cover
from rashomon.evaluate.settings import REGIMES, draw_settings
from rashomon.evaluate.simulator import parse_size, simulate
from rashomon.evaluate.stories import entities, invent_dispute
from rashomon.evaluate.truth import read_truth
from rashomon.graph.build import open_graph
from rashomon.query.hypotheses import Nodes, local_name
from rashomon.read.need import read_need

seeds = st.integers(0, 10**6)


def world(regime, seed=1, **knobs):
    settings = draw_settings(regime, seed, knobs)
    dispute = invent_dispute(settings, seed)
    return dispute, cover(dispute, settings, seed)


def assertions(coverage):
    return [told for report in coverage.reports for told in report.assertions]


def mentions(coverage):
    return [node for report in coverage.reports for node in report.nodes]


@given(seeds, st.integers(1, 5))
def test_rival_stories_agree_on_the_place_and_differ_somewhere(seed, count):
    dispute = invent_dispute(draw_settings("clean", seed, {"stories": count}), seed)
    assert len(dispute.stories) == count
    for story in dispute.stories:
        assert 10 <= len(story) <= 95
        assert len(set(story)) == len(story)
        assert {(dispute.event, "Place", dispute.place), (dispute.event, "Target", dispute.target)} <= set(story)
        assert sum(fact.subject is dispute.event and fact.role == "Attacker" for fact in story) == 1
    for first, second in combinations(map(set, dispute.stories), 2):
        assert first - second and second - first


@given(seeds)
def test_unrelated_stories_meet_only_at_the_event_its_place_and_its_target(seed):
    dispute = invent_dispute(draw_settings("clean", seed, {"stories": 3, "unrelated": True}), seed)
    for first, second in combinations(dispute.stories, 2):
        assert set(entities(first)) & set(entities(second)) == {dispute.place, dispute.target}
        assert {fact.subject for fact in first} & {fact.subject for fact in second} == {dispute.event}


@pytest.mark.parametrize("seed", range(5))
def test_a_story_may_blame_nobody_and_have_a_loose_strand(seed):
    knobs = {"stories": 1, "fewest_edges": 30, "unrelated": True}
    tidy = invent_dispute(draw_settings("clean", seed, knobs), seed)
    loose = invent_dispute(draw_settings("clean", seed, knobs | {"unblamed": 1, "loose": 0.5}), seed)
    assert {fact.role for fact in loose.stories[0] if fact.subject is loose.event} == {"Place", "Target"}
    known = {thing.id for fact in tidy.stories[0] for thing in (fact.subject, fact.filler)}
    strand = [fact for fact in loose.stories[0] if fact.subject.id not in known]
    assert len(strand) >= len(loose.stories[0]) / 3
    assert not any(fact.filler.id in known for fact in strand)


@given(seeds)
def test_stories_may_take_over_each_others_events_and_list_more_fillers(seed):
    plain, shared, listed = (
        invent_dispute(draw_settings("clean", seed, {"stories": 2, "most_edges": 20} | knobs), seed).stories
        for knobs in ({}, {"overlap": 1}, {"listed": 1})
    )
    assert {fact.subject for fact in shared[0]} == {fact.subject for fact in shared[1]}
    assert len({fact[:2] for fact in listed[0]}) == len({fact[:2] for fact in plain[0]})
    assert len(listed[0]) > len(plain[0])


def test_rivals_can_agree_on_the_attacker_and_retell_another_event():
    knobs = {"stories": 2, "unrelated": False, "same_attacker": 1, "retold": 1}
    retold = 0
    for seed in range(20):
        dispute = invent_dispute(draw_settings("clean", seed, knobs), seed)
        first, second = map(set, dispute.stories)
        assert not any(fact.subject is dispute.event and fact.role == "Attacker" for fact in first ^ second)
        retold += bool({f.subject for f in first - second} & {f.subject for f in second - first} - {dispute.event})
    assert retold >= 15


@given(seeds, st.sampled_from(["clean", "sparse", "salad"]), st.integers(3, 12), st.integers(1, 4))
def test_any_small_world_can_be_reported(seed, regime, edges, reach):
    knobs = {"fewest_edges": 3, "most_edges": edges, "reach": reach, "omitted": 0.9, "wrong_fillers": 0.9}
    dispute, coverage = world(regime, seed, reports=2, background=3, **knobs)
    assert all(node.clusters for node in mentions(coverage))
    for theory in coverage.theories:
        assert any(set() < set(theory) <= set(story) for story in dispute.stories)


def test_clean_reports_tell_part_of_one_story_without_error():
    dispute, coverage = world("clean", stories=3, background=0, relays=0, wanders=0)
    told = [{each.fact for each in report.assertions} for report in coverage.reports]
    assert all(any(facts <= set(story) for story in dispute.stories) for facts in told)
    assert mean(map(len, told)) < 0.8 * mean(map(len, dispute.stories))
    pairs = {(node.thing, *node.clusters) for node in mentions(coverage)}
    assert len(pairs) == len({thing for thing, _ in pairs}) == len({cluster for _, cluster in pairs})
    assert all((node.name, node.type) == (node.thing.name, node.thing.type) for node in mentions(coverage))


@pytest.mark.parametrize(("blended", "count"), [(0, 2), (1, 1)])
def test_a_relayed_rival_has_its_own_mention_of_the_event_unless_blended(blended, count):
    dispute, coverage = world("clean", stories=2, background=0, relays=1, blended=blended, on_event=1, omitted=0)
    assert {sum(node.thing is dispute.event for node in report.nodes) for report in coverage.reports} == {count}


@pytest.mark.parametrize("familiar", [0, 1])
def test_a_report_may_wander_into_a_story_that_the_background_tells(familiar):
    dispute, coverage = world("clean", stories=2, wanders=1, familiar=familiar)
    topic = {fact.subject for story in dispute.stories for fact in story}
    subjects = [{told.subject.thing for told in report.assertions} for report in coverage.reports]
    background = [own for own in subjects if not own & topic]
    assert len(background) == 20
    assert {bool(own & set().union(*background)) for own in subjects if own & topic} == {bool(familiar)}


def test_wrong_fillers_are_less_sure_but_no_threshold_parts_them():
    dispute, coverage = world("noisy", stories=3, background=0, wanders=0, wrong_fillers=0.2)
    true = set().union(*dispute.stories)
    right, wrong = ([t.confidence for t in assertions(coverage) if (t.fact in true) is ok] for ok in (True, False))
    assert 0.1 < len(wrong) / (len(right) + len(wrong)) < 0.25
    assert mean(wrong) < mean(right) - 0.1
    assert max(wrong) > mean(right) and min(right) < mean(wrong)


def test_noise_splits_and_mixes_clusters_and_garbles_names():
    dispute, coverage = world("noisy", stories=3)
    nodes = mentions(coverage)
    places = [node for node in nodes if node.thing is dispute.place]
    assert len({cluster for node in places for cluster in node.clusters}) > 3
    assert any(node.thing is not dispute.place and coverage.place_cluster in node.clusters for node in nodes)
    assert any(len(node.clusters) == 2 for node in nodes)
    assert {"", "it", dispute.place.name, dispute.place.name.upper()} < {node.name for node in places}
    assert any(node.type != node.thing.type for node in nodes)


def test_a_crowd_buries_the_same_reports_among_other_attacks():
    (_, alone), (_, crowded) = (world("noisy", stories=2, disputed_share=0.25, crowd=crowd) for crowd in (1, 10))
    assert len(crowded.reports) == 10 * len(alone.reports)
    assert {(n.id, *n.clusters) for n in mentions(alone)} < {(n.id, *n.clusters) for n in mentions(crowded)}
    assert alone.disputed_share == pytest.approx(0.25, abs=0.05)
    assert crowded.disputed_share == pytest.approx(0.05, abs=0.01)


def test_a_minority_story_has_few_reports_and_copies_repeat_one_of_them():
    knobs = {"stories": 2, "unrelated": True, "background": 0, "relays": 0, "wanders": 0, "omitted": 0, "on_event": 1}
    dispute, coverage = world("clean", minority=2, copies=20, **knobs)
    minority = [r for r in coverage.reports if {told.fact for told in r.assertions} <= set(dispute.stories[1])]
    assert len({report.id for report in minority}) == 22
    assert sorted(Counter(tuple(node.offset for node in report.nodes) for report in minority).values()) == [1, 21]


@given(seeds)
def test_a_stray_story_touches_the_salad_at_up_to_three_entities_and_is_in_no_theory(seed):
    dispute, coverage = world("salad", seed, strays=1)
    true = {fact for story in dispute.stories for fact in story}
    stray = {told.fact for told in assertions(coverage)} - true
    assert stray
    assert len(set(entities(stray)) & set(entities(true))) <= 3
    assert {fact for theory in coverage.theories for fact in theory} == true


def test_density_runs_from_three_to_over_five_hundred_statements_an_entity():
    def density(coverage):
        return len(assertions(coverage)) / len(entities(told.fact for told in assertions(coverage)))

    assert density(world("salad")[1]) < 3.5
    assert density(world("clean", stories=2, reports=900, background=0, wanders=0, unrelated=False)[1]) > 500


@pytest.mark.parametrize("regime", REGIMES)
def test_the_files_hold_every_true_edge(tmp_path, regime):
    made = simulate(tmp_path, regime, 3, stories=2, background=0, reports=4, dated=0.5)
    graph, need = open_graph(made.graph), read_need(made.need)
    things = {key: made.truth.nodes[local_name(iri)] for key, iri, _ in graph.scan("mentions").collect().rows()}
    edges = graph.scan("edges").collect()
    stated = {(things[s], p.split("_")[1], things[o]) for s, p, o in edges["subject", "predicate", "object"].rows()}
    assert read_truth(tmp_path) == made.truth
    assert all(theory <= stated for theory in made.truth.theories)
    assert edges["source"].n_unique() == made.reports
    assert (made.reports == 1) == (regime == "salad")
    assert (graph.profile, dict(graph.problems)) == ("2019", {})
    assert need.entry_points[0].descriptors[0].value in graph.scan("names").collect()["name"]
    assert need.windows[0].earliest < graph.scan("times").select(pl.max("start_after")).collect().item()


def test_a_seed_gives_the_same_bytes_and_another_seed_others(tmp_path):
    def files(name, seed):
        simulate(tmp_path / name, "sparse", seed, size="2MB")
        return {path.name: path.read_bytes() for path in (tmp_path / name).iterdir()}

    assert files("a", 1) == files("b", 1) != files("c", 2)


def test_a_size_adds_sound_background_and_leaves_the_truth_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(padding, "BLOCK_BYTES", 500_000)
    small = simulate(tmp_path / "small", "sparse", 1, nearby=0.1)
    large = simulate(tmp_path / "large", "sparse", 1, nearby=0.1, size="4 MB")
    text = gzip.decompress(large.graph.read_bytes())
    assert 4_000_000 <= len(text) == large.size < 4_300_000
    assert text.startswith(gzip.decompress(small.graph.read_bytes()))
    assert large.truth == small.truth
    (tmp_path / "kb.ttl").write_bytes(text)
    nodes = Nodes(tmp_path / "kb.ttl")
    assert all(len(nodes.values(each, "subject")) == 1 for each in nodes.instances("Statement"))
    members = defaultdict(set)
    for membership in nodes.instances("ClusterMembership"):
        members[nodes.value(membership, "cluster")].add(nodes.value(membership, "clusterMember"))
    for cluster, own in members.items():
        (prototype,) = nodes.values(cluster, "prototype")
        assert prototype in own
    known = [{local_name(node) in large.truth.nodes for node in own} for own in members.values()]
    assert known.count({True, False}) == 1  # the entry point
    assert len({nodes.value(node, "hasName") for node in nodes.instances("Entity")}) > 500


def test_every_type_and_role_is_in_the_ontology_of_2019(shared):
    ranges, labels = defaultdict(set), set()
    for quad in pyoxigraph.parse(path=shared / "data/aif-spec/2019/LDCOntology", format=pyoxigraph.RdfFormat.TURTLE):
        labels.add(local_name(quad.subject.value))
        if quad.predicate.value.endswith("rangeIncludes"):
            ranges[local_name(quad.subject.value)].add(local_name(quad.object.value).replace("EventType", "event"))
    assert set(vocabulary.NAMES) <= labels
    for schema in vocabulary.SCHEMAS:
        for label in (schema.type, *(f"{schema.type}.{subtype}" for subtype in schema.subtypes)):
            for role, classes in schema.roles.items():
                assert set(classes) <= ranges[f"{label}_{role}"], f"{label}_{role}"


def test_only_an_earlier_simulation_is_replaced(tmp_path):
    simulate(tmp_path / "ours", "salad")
    simulate(tmp_path / "ours", "salad", compress=False)
    assert sorted(path.name for path in (tmp_path / "ours").iterdir()) == ["kb.ttl", "need.xml", "truth.json.gz"]
    (tmp_path / "need.xml").write_text("mine")
    with pytest.raises(OutputError, match="did not write it"):
        simulate(tmp_path, "salad")
    assert (tmp_path / "need.xml").read_text() == "mine"


def test_a_full_disk_leaves_the_earlier_simulation(tmp_path):
    def fail(written):
        raise OSError(28, "No space left on device")

    simulate(tmp_path, "salad", 1)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(OutputError, match="No space left"):
        simulate(tmp_path, "salad", 2, progress=fail)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"regime": "noisey"}, InputError, "Did you mean 'noisy'"),
        ({"crowds": 2}, InputError, "Did you mean 'crowd'"),
        ({"stories": 0}, InputError, "a whole number from 1 to 20"),
        ({"splits": 1.5}, InputError, "a number from 0 to 1"),
        ({"reports": 2.5}, InputError, "a whole number"),
        ({"fewest_edges": 200}, InputError, "above most_edges"),
        ({"size": "large"}, InputError, "like 200MB"),
        ({"size": "11TB"}, LimitError, "10 TB"),
        ({"crowd": 10_000}, LimitError, "Ask for a size"),
    ],
)
def test_a_bad_option_is_named_and_nothing_is_written(tmp_path, options, error, message):
    with pytest.raises(error, match=message):
        simulate(tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_sizes_are_decimal():
    assert [parse_size(size) for size in (12, "3k", "200MB", "1.5 gb")] == [12, 3000, 2 * 10**8, 15 * 10**8]


def test_the_command_takes_knobs(tmp_path):
    command = ["simulate", "--out", str(tmp_path), "--regime", "sparse", "--stories", "2", "--no-gzip", "--json"]
    summary = json.loads(CliRunner().invoke(app, [*command, "--set", "unrelated=True", "--set", "splits=0.5"]).stdout)
    assert summary["bytes"] == (tmp_path / "kb.ttl").stat().st_size
    assert (len(summary["story_edges"]), summary["settings"]["unrelated"], summary["settings"]["splits"]) == (2, 1, 0.5)
    assert "like crowd=10" in str(CliRunner().invoke(app, [*command, "--set", "crowd"]).exception)
