import json
from dataclasses import replace

import numpy as np
import pytest
from themed import themed_table
from typer.testing import CliRunner

from rashomon.cli.app import app
from rashomon.errors import InputError, OutputError
from rashomon.learn.measures import admissions
from rashomon.learn.salads import tangle_of
from rashomon.learn.settings import FORCINGS, NETWORKS, Settings
from rashomon.learn.splits import make_salads, save_salads
from rashomon.networks.blocks import marked
from rashomon.networks.coherence import Coherence
from rashomon.networks.expansion import Expansion
from rashomon.networks.model import SHIPPED, WORDS, open_model

torch = pytest.importorskip("torch", reason="training needs the extra `train`")

from rashomon.learn import coherence, gcn, knots  # noqa: E402
from rashomon.learn.courses import course_for  # noqa: E402
from rashomon.learn.fitting import falls  # noqa: E402
from rashomon.learn.training import start_folder, teach, train  # noqa: E402

torch.set_num_threads(1)
ROUNDS, WIDTH = 6, 16


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("training")


@pytest.fixture(scope="module")
def splits(home):
    themed_table().write_csv(home / "reports.csv")
    made = make_salads([home / "reports.csv"], count=240)
    save_salads(made, home / "salads")
    return made


@pytest.fixture(scope="module")
def model(home, splits):
    options = ["--out", str(home / "model"), "--rounds", str(ROUNDS), "--width", str(WIDTH)]
    result = CliRunner().invoke(app, ["train", str(home / "salads"), *options], catch_exceptions=False)
    assert "validation" in result.stderr
    return home / "model"


def salads_for(name, salads):
    return [salad for salad in salads if salad.is_dispute == (name == "knots")]


def trained(name, model, splits):
    """A finished run, started again, takes its weights from the checkpoint."""
    settings = Settings(name, WIDTH, most_rounds=ROUNDS)
    return teach([splits["train"]], splits["dev"], model, settings, pytest.fail)[0]


@pytest.mark.parametrize("name", NETWORKS)
def test_training_learns_and_saves_its_curves(name, model, splits):
    def loss_on_unseen_documents(course):
        examples = [course.example(salad) for salad in salads_for(name, splits["test"])]
        return course.attempt(examples, np.random.default_rng(0), 0)[0]

    untrained = course_for(Settings(name, WIDTH), open_model().words)
    assert loss_on_unseen_documents(trained(name, model, splits)) < 0.9 * loss_on_unseen_documents(untrained)
    assert len(json.loads((model / "model.json").read_text())["networks"][name]["curve"]) == ROUNDS
    assert (model / f"{name}-curve.png").read_bytes().startswith(b"\x89PNG")


def test_exported_graphs_hold_no_path_of_this_machine(model):
    assert not [path for path in (*model.glob("*.onnx"), *SHIPPED.glob("*.onnx")) if b"rashomon/" in path.read_bytes()]


def test_our_exported_network_gives_torchs_probabilities(model, splits):
    course = trained("coherence", model, splits)
    course.finish(salads_for("coherence", splits["dev"]))
    for salad in salads_for("coherence", splits["test"]):
        seed = marked(salad.seeds[0], len(salad.story.roles))
        expected = course.network(*map(torch.from_numpy, course.example(salad).layout.inputs(seed, seed))).sigmoid()
        found = Coherence(salad.story, salad.merged, model).probabilities(salad.seeds[0], salad.seeds[0])
        assert np.nanmax(np.abs(found - expected.detach().numpy())) < 1e-4


def test_the_exported_knots_network_gives_torchs_chances_in_a_padded_batch(model, splits):
    course, salads = trained("knots", model, splits), salads_for("knots", splits["test"])
    *inputs, _, _ = knots.collate([course.example(salad) for salad in salads], torch.device("cpu"))
    for salad, expected in zip(salads, course.network(*inputs).sigmoid().detach().numpy(), strict=True):
        tangle = tangle_of(salad)
        assert tangle.chances(model) == pytest.approx(expected[tangle.knot][:, tangle.knot], abs=0.01)


def test_the_exported_gcn_gives_torchs_scores_at_every_step(model, splits):
    course = trained("gcn", model, splits)
    salads = [replace(salad, owners=salad.owners[:1], seeds=salad.seeds[:1]) for salad in splits["test"][:6]]
    steps = []
    course.network.chooser.register_forward_hook(lambda module, inputs, scores: steps.append(scores.detach().numpy()))
    gcn.expand(course.network, [course.example(salad) for salad in salads], np.random.default_rng(0))
    for row, salad in enumerate(salads):
        expansion = Expansion(salad.story, model)
        admitted = admissions(salad, expansion.scores)
        for step in range(len(admitted)):
            found = expansion.scores(np.array([*salad.seeds[0], *admitted[:step]]))
            assert np.nanmax(np.abs(found - steps[step][row, : len(found)])) < 1e-4


def test_the_convolution_is_equations_1_and_2():
    torch.manual_seed(0)
    layer, ends = gcn.Convolution(4), torch.tensor([[0, 0, 3], [1, 2, 1]])
    groups, types, claims, typed = torch.randn(4, 4), torch.randn(4, 4), torch.randn(3, 4), torch.tensor([1, 1, 0, 1])
    new_groups, _, new_claims = layer(groups, types, typed[:, None], claims, ends)
    slow_groups = [layer.group(groups[e]).relu() + layer.from_type(types[e]).relu() * typed[e] for e in range(4)]
    slow_claims = [layer.statement(claim).relu() for claim in claims]
    for direction, s in np.ndindex(2, 3):
        slow_groups[ends[direction, s]] += layer.to_groups(claims[s]).relu().chunk(2)[direction]
    for direction, s in np.ndindex(2, 3):
        slow_claims[s] += layer.to_claims(slow_groups[ends[direction, s]]).relu().chunk(2)[direction]
    torch.testing.assert_close((new_groups, new_claims), (torch.stack(slow_groups), torch.stack(slow_claims)))


def test_padding_changes_none_of_our_networks_odds(splits):
    course, device = course_for(Settings(), open_model().words), torch.device("cpu")
    examples = [course.example(salad) for salad in splits["test"][:5]]
    together = course.network(*coherence.collate(examples, np.random.default_rng(0), device).inputs)
    rng = np.random.default_rng(0)
    alone = [course.network(*coherence.collate([example], rng, device).inputs) for example in examples]
    torch.testing.assert_close(together, torch.cat(alone))


def test_each_regime_and_attention_gives_its_own_loss(splits):
    variants = [Settings("gcn", 8, forcing=forcing) for forcing in FORCINGS] + [Settings("gcn", 8, "bilinear")]
    losses = set()
    for settings in variants:
        course = course_for(settings, open_model().words)
        examples = [course.example(salad) for salad in salads_for("gcn", splits["dev"])]
        loss, _ = course.attempt(examples, np.random.default_rng(0), 50_000)
        losses.add(loss.item())
    assert len(losses) == len(variants)
    assert [settings.forcing_rate(2500) for settings in variants[:3]] == [0, 0.95, pytest.approx(0.95 * 0.9607)]


@pytest.mark.parametrize("name", NETWORKS)
def test_a_curriculum_killed_after_every_round_ends_as_if_it_was_not(name, splits, tmp_path):
    def kill(point):
        raise KeyboardInterrupt

    def run(folder, progress):
        start_folder(tmp_path / folder, SHIPPED / WORDS)
        lessons, dev = (salads_for(name, splits[split]) for split in ("train", "dev"))
        settings = Settings(name, 8, dropout=0.2, most_rounds=2)
        return teach([lessons[:8], lessons[-8:]], dev[:8], tmp_path / folder, settings, progress)

    whole, curve = run("whole", str)
    for _ in curve:
        with pytest.raises(KeyboardInterrupt):
            run("killed", kill)
    resumed, resumed_curve = run("killed", kill)
    assert resumed_curve == curve
    assert [point.stage for point in curve] == [0, 0, 1, 1]
    torch.testing.assert_close(resumed.network.state_dict(), whole.network.state_dict(), rtol=0, atol=0)


def test_the_rate_falls_only_when_validation_stalls():
    assert falls([1, 2, 1, 1, 3, 1, 1, 4]) == 0
    assert falls([3, 1, 2, 3, 1, 1, 1]) == 2


def test_training_overwrites_nothing(model, splits, tmp_path):
    with pytest.raises(InputError, match="other documents or settings"):
        train([splits["train"][1:]], splits["dev"], model, Settings("gcn", WIDTH, most_rounds=ROUNDS))
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(OutputError, match="not a model folder"):
        train([splits["train"]], splits["dev"], tmp_path, Settings())
    (tmp_path / "model.json").write_bytes((model / "model.json").read_bytes())
    with pytest.raises(OutputError, match="already holds"):
        train([splits["train"]], splits["dev"], tmp_path, Settings())


def test_documents_that_make_no_dispute_are_explained(splits, tmp_path):
    with pytest.raises(InputError, match="no salad for the knots network"):
        train([splits["train"]], salads_for("gcn", splits["dev"]), tmp_path, Settings("knots"))


def test_a_wrong_choice_is_named_before_any_work():
    result = CliRunner().invoke(app, ["train", "absent", "--out", "unmade", "--forcing", "anealed"])
    assert "Did you mean 'annealed'" in str(result.exception)
