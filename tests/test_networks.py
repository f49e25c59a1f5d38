import json
import shutil
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

import rashomon
from rashomon.errors import InputError, LimitError
from rashomon.focus.reading import Story
from rashomon.learn.measures import connected, divide, measure, rule
from rashomon.learn.salads import tangle_of
from rashomon.learn.simulated import simulated, simulated_dispute
from rashomon.networks.blocks import blocks, crop, frontier, marked
from rashomon.networks.coherence import MOST_CLAIMS, Coherence
from rashomon.networks.expansion import Expansion
from rashomon.networks.knots import Tangle
from rashomon.networks.model import SHIPPED, open_model
from rashomon.networks.words import split, unit


def story_of(ends, groups, names=None):
    subject, filler = np.array(ends, dtype=np.intp).reshape(-1, 2).T
    kinds = ["event" if group in subject else "entity" for group in range(groups)]
    return Story(kinds, names or [""] * groups, [""] * groups, subject, ["Agent"] * len(ends), filler)


ENDS = st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7)), min_size=1, max_size=12, unique=True)
MERGED = st.lists(st.booleans(), min_size=8, max_size=8).map(np.array)


def test_words_know_kindred_things_in_any_script():
    ship, boat, violin, cyrillic, latin, nothing = unit(
        open_model().words.embed(["ship", "boat", "violin", "Москва", "Moskva", "?!"])
    )
    assert ship @ boat > ship @ violin + 0.2
    assert cyrillic @ latin == pytest.approx(1)
    assert not nothing.any()
    assert split("Conflict.FirearmAttack shoot.02") == ["conflict", "firearm", "attack", "shoot"]


@given(ENDS, MERGED)
def test_blocks_are_the_components_left_by_cutting(ends, merged):
    near = [[bool({g for g in a if not merged[g]} & set(b)) for a in ends] for b in ends]
    _, slow = connected_components(coo_array(np.array(near)))
    fast = blocks(story_of(ends, 8), merged)
    assert ((fast[:, None] == fast) == (slow[:, None] == slow)).all()


@given(ENDS, MERGED, st.lists(st.text(max_size=30), min_size=8, max_size=8))
def test_both_networks_score_exactly_the_frontier_of_any_story(ends, merged, names):
    story, seed = story_of(ends, 8, names), np.array([0])
    near = frontier(story, marked(seed, len(ends)))
    probabilities = Coherence(story, merged).probabilities(seed, seed)
    assert (np.isfinite(probabilities) == near).all()
    assert ((probabilities[near] >= 0) & (probabilities[near] <= 1)).all()
    assert (np.isfinite(Expansion(story).scores(seed)) == near).all()


def test_the_order_of_claims_changes_no_score():
    salad = simulated(np.random.default_rng(1))
    order = np.random.default_rng(0).permutation(len(salad.story.roles))
    seed, moved = salad.seeds[0], np.argsort(order)[salad.seeds[0]]
    shuffled, _ = crop(salad.story, order)
    before = Coherence(salad.story, salad.merged).probabilities(seed, seed)[order]
    assert Coherence(shuffled, salad.merged).probabilities(moved, moved) == pytest.approx(before, abs=1e-3, nan_ok=True)
    before = Expansion(salad.story).scores(seed)[order]
    assert Expansion(shuffled).scores(moved) == pytest.approx(before, abs=1e-3, nan_ok=True)


def test_the_shipped_network_beats_the_rule_on_rival_stories():
    def ours(salad):
        network = Coherence(salad.story, salad.merged)
        return lambda held: network.probabilities(held, salad.seeds[0])

    rng = np.random.default_rng(5)
    disputes = [simulated(rng) for _ in range(40)]
    assert measure(disputes, ours).precision > measure(disputes, lambda s: rule(s, open_model().words)).precision


@given(ENDS, MERGED, st.lists(st.text(max_size=30), min_size=8, max_size=8))
def test_any_tangle_has_a_chance_for_each_two_claims(ends, hubs, names):
    chances = Tangle(story_of(ends, 8, names), marked(np.array([0]), len(ends)), hubs).chances()
    assert chances.shape == (len(ends), len(ends))
    assert ((chances >= 0) & (chances <= 1)).all()


def test_the_order_of_claims_changes_no_chance_in_a_tangle():
    tangle = tangle_of(simulated_dispute(np.random.default_rng(1)))
    order = np.random.default_rng(0).permutation(len(tangle.answers))
    shuffled, groups = crop(tangle.story, order)
    after = Tangle(shuffled, tangle.answers[order], tangle.hubs[groups]).chances()
    assert after == pytest.approx(tangle.chances()[order][:, order], abs=1e-3)


def test_the_shipped_network_divides_disputes_better_than_their_connections_do():
    rng = np.random.default_rng(5)
    disputes = [simulated_dispute(rng) for _ in range(40)]
    ours = divide(disputes, lambda salad: tangle_of(salad).chances())
    assert ours["F1"] > divide(disputes, connected)["F1"] + 0.1
    assert ours["calibration error"] < 0.05


def test_an_empty_story_has_no_probabilities_and_a_huge_one_is_refused():
    nothing = np.array([], dtype=np.intp)
    assert not len(Coherence(story_of([], 0), np.zeros(0, dtype=bool)).probabilities(nothing, nothing))
    with pytest.raises(LimitError, match="fewer hops"):
        Coherence(story_of([(0, 1)] * (MOST_CLAIMS + 1), 2), np.zeros(2, dtype=bool))


@pytest.mark.parametrize(
    ("file", "content", "complaint"),
    [
        ("model.json", None, "not a model"),
        ("model.json", "[]", "damaged"),
        ("model.json", json.dumps({"version": 2}), "Upgrade"),
        ("model.json", json.dumps({"version": 1, "networks": {"coherence": {}}}), "no gcn network"),
        ("words.npz", "oops", "words.npz is missing or damaged"),
        ("gcn-encoder.onnx", "oops", "gcn-encoder.onnx is missing or damaged"),
    ],
)
def test_a_bad_model_folder_is_explained(tmp_path, file, content, complaint):
    shutil.copytree(SHIPPED, tmp_path, dirs_exist_ok=True)
    (tmp_path / file).unlink()
    if content:
        (tmp_path / file).write_text(content)
    with pytest.raises(InputError, match=complaint):
        Expansion(story_of([(0, 1)], 2), tmp_path)


def test_the_weights_are_small_and_the_gcn_method_runs_without_torch():
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) < 12e6
    demo = SHIPPED.parents[1] / "demo"
    code = f"""
import sys
sys.modules["torch"] = None
import rashomon
graph, need = rashomon.open_graph({str(demo / "kb.ttl")!r}), rashomon.read_need({str(demo / "need.xml")!r})
assert rashomon.generate(graph, need, method="gcn").hypotheses
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_gcn_method_keeps_the_rules_and_stops_at_25_events():
    rows = [("Attack", "raid", "Target", "Pier Nine"), ("Attack", "raid", "Attacker", "Pier Nine")]
    rows += [("Attack", "raid", "Attacker", "Ada Quill")]
    rows += [
        ("Meet", f"meeting {n}", role, who)
        for n in range(40)
        for role, who in (("Host", "Ada Quill"), ("Guest", f"G{n}"))
    ]
    frame = pl.DataFrame(rows, schema=["event_type", "event", "role", "filler"], orient="row")
    graph = rashomon.open_graph(frame.with_columns(source=pl.lit("Harbour Post")))
    need = rashomon.ask(graph, "Pier Nine", "Attack")
    result = rashomon.generate(graph, need, method="gcn")
    assert result == rashomon.generate(graph, need, method="gcn")
    assert max(len({claim.subject.id for claim in each.claims}) for each in result.hypotheses) == 25
    for hypothesis in result.hypotheses:
        assert len([claim for claim in hypothesis.claims if claim.filler.name == "Pier Nine"]) == 1
        assert hypothesis.removed == {"nobody attacks himself": 1}
