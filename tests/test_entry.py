"""Entry points: from a name, a KB id or a span to the nodes that it means, and from a name to a question."""

import pytest
from aif_text import PREFIXES, statement
from newsroom import (
    ALL_METHODS,
    ATTACKER,
    BLUE,
    BRIDGE,
    RED,
    TARGET,
    accounts,
    aif,
    attack,
    attackers,
    event,
    facts,
    fillers,
    having,
    mention,
    need,
    payment,
    table,
    text_of,
    told,
)

import rashomon
from rashomon.errors import InputError, NoAnswerError
from rashomon.focus.entry import find
from rashomon.need import Descriptor

NAMES = [
    *("Nicolás Maduro", "Russia", "Canada", "Одесса", "Free Uplands Brigade", "Lantern Bridge"),
    *("53rd Brigade", "54th Brigade", "Iran", "Iraq", "Austria", "Australia", "O'Dwyer-Quay", "北京"),
]


@pytest.fixture(scope="module")
def named():
    return table(told("a", event("the meeting", "Contact.Meet", Participant=NAMES)))


@pytest.mark.parametrize(
    ("sought", "meant"),
    [
        ("NICOLAS MADURO", "Nicolás Maduro"),
        ("Maduro", "Nicolás Maduro"),
        ("Мадуро", "Nicolás Maduro"),
        ("N. Maduro", "Nicolás Maduro"),
        ("Maduro, Nicolás", "Nicolás Maduro"),
        ("Odessa", "Одесса"),
        ("Odesa", "Одесса"),
        ("FUB", "Free Uplands Brigade"),
        (" the  lantern bridge ", "Lantern Bridge"),
        ("Lantren Bridge", "Lantern Bridge"),
        ("o’dwyer quay", "O'Dwyer-Quay"),
        ("北京", "北京"),
        ("Russia", "Russia"),
        ("53rd Brigade", "53rd Brigade"),
        ("Iran", "Iran"),
        ("Austria", "Austria"),
    ],
)
def test_a_name_finds_its_bearer_and_nobody_else(named, sought, meant):
    assert [match.name for match in find(named, sought)] == [meant]


@pytest.mark.parametrize("sought", ["Portugal", "55th Brigade", "Tower Bridge", "", "  ", "?!", "(", "the"])
def test_a_name_that_nobody_bears_finds_nothing(named, sought):
    assert find(named, sought) == []


def test_the_exact_name_ranks_before_a_longer_one(tmp_path):
    longer = told("a b c", attack("Port Ombra Police:ORG", target=()))
    exact, fuller = find(aif(tmp_path, longer, told("d e", attack("Port Ombra:GPE", target=()))), "port ombra")
    assert (exact.name, exact.type, exact.kind, exact.mentions) == ("Port Ombra", "GPE", "entity", 2)
    assert (fuller.name, fuller.mentions) == ("Port Ombra Police", 3)
    assert 1 == exact.score > fuller.score


def test_no_match_is_an_error_that_lists_the_nearest_names():
    graph = table(told("a b", attack("Canada")))
    with pytest.raises(NoAnswerError, match=r"\?bridge.*'Tower Bridge'.*nearest names are 'Lantern Bridge'"):
        accounts(graph, need(bridge="Tower Bridge"))
    with pytest.raises(NoAnswerError, match="Russia"):
        accounts(graph, need(who="Russia"))


@pytest.mark.parametrize(("wanted", "blamed"), [("PER", RED), ("Person", RED), ("FAC", BLUE), ("FAC.Structure", BLUE)])
def test_the_type_tells_namesakes_apart(wanted, blamed):
    def against(who, target):
        rows = attack(who, target=target, name=f"the attack by {who}")
        return [row | {"filler_name": "Lantern"} if row["role"] == "Target" else row for row in rows]

    graph = table(told("a b", against(RED, "p1:Person")), told("c d", against(BLUE, "f1:FAC.Structure.Bridge")))
    (only,) = accounts(graph, need(bridge=Descriptor("name", "Lantern", wanted)))
    assert fillers(only, of=f"the attack by {blamed}") == {blamed}


def test_a_node_without_a_type_matches_any():
    graph = table(told("a b", attack(RED)))
    assert attackers(accounts(graph, need(bridge=Descriptor("name", BRIDGE, "FAC")))) == [RED]


def located(source, target, kind, place):
    evidence = f'[ a aida:{kind}Justification ; aida:source "E1" ; {place} ]'
    return f"{mention(source, target)} aida:justifiedBy {evidence} .\n"


def box(left):
    corners = zip(("UpperLeftX", "UpperLeftY", "LowerRightX", "LowerRightY"), (left, 0, left + 50, 50), strict=True)
    return "aida:boundingBox [ " + " ; ".join(f"aida:boundingBox{name} {value}" for name, value in corners) + " ]"


@pytest.fixture(scope="module")
def two_targets(tmp_path_factory):
    more = "".join(
        located(source, target, "Text", f"aida:startOffset {at} ; aida:endOffsetInclusive {at + 13}")
        + located(source, target, "Image", box(at))
        + located(source, target, "KeyFrameVideo", f'aida:keyFrame "E1_{at}" ; {box(500)}')
        + f'{mention(source, target)} aida:link [ aida:linkTarget "KB:{at}" ] .\n'
        for source, target, at in (("a", BRIDGE, 100), ("c", "the ferry", 200))
    )
    reports = told("a b", attack(RED)), told("c d", attack(BLUE, target="the ferry", name="the raid"))
    return aif(tmp_path_factory.mktemp("targets"), *reports, more=more)


@pytest.mark.parametrize(
    ("descriptor", "target"),
    [
        (Descriptor("kb", "KB:100"), BRIDGE),
        (Descriptor("kb", "KB:7|KB:200"), "the ferry"),
        (Descriptor("text", "E1", offsets=(100, 113)), BRIDGE),
        (Descriptor("text", "E1", offsets=(205, 220)), "the ferry"),
        (Descriptor("image", "E1", box=(105, 5, 150, 55)), BRIDGE),
        (Descriptor("video", "E1", box=(500, 0, 550, 50), key_frame="E1_200"), "the ferry"),
    ],
    ids=lambda value: getattr(value, "kind", ""),
)
def test_each_kind_of_descriptor_finds_its_node_and_its_coreferents(two_targets, descriptor, target):
    (only,) = accounts(two_targets, need(bridge=descriptor))
    (claim,) = [claim for claim in only.claims if claim.role == "Target"]
    assert (text_of(claim.filler), len(claim.sources)) == (target, 2)


@pytest.mark.parametrize(
    "descriptor",
    [
        Descriptor("kb", "KB:1"),
        Descriptor("text", "E1", offsets=(114, 120)),
        Descriptor("text", "E2", offsets=(100, 113)),
        Descriptor("image", "E1", box=(100, 60, 150, 90)),
        Descriptor("video", "E1", box=(500, 0, 550, 50), key_frame="E1_9"),
    ],
    ids=lambda descriptor: descriptor.kind,
)
def test_a_descriptor_that_misses_is_named_in_the_error(two_targets, descriptor):
    with pytest.raises(NoAnswerError, match=descriptor.value):
        accounts(two_targets, need(bridge=descriptor))


@pytest.mark.parametrize("method", ALL_METHODS)
def test_a_best_match_without_the_asked_edge_is_unified_with_one_that_has_it(method):
    built = event("the opening", "Manufacture.Artifact", Artifact=BRIDGE, Manufacturer="Brightspan")
    graph = table(told("a b", built), told("c d", attack(RED, target="Old Lantern Bridge")))
    best = accounts(graph, method=method)[0]
    (target,) = [claim.filler for claim in best.claims if claim.role == "Target"]
    assert fillers(best) == {RED}
    assert {name for own in target.mentions for name in own.names} == {BRIDGE, "Old Lantern Bridge"}


@pytest.mark.parametrize("method", ALL_METHODS)
def test_an_entry_point_may_be_the_event_itself(method):
    reports = told("a b c", attack(RED)), told("d e", attack(BLUE)), told("f g", attack("Gulls", name="the raid"))
    graph = table(*(having(rows, event_name=rows[0]["event"].replace("the attack", "Ides Blast")) for rows in reports))
    found = accounts(graph, need(TARGET, ATTACKER, attack="Ides Blast"), method)
    assert set(attackers(found[:2])) == {RED, BLUE}


@pytest.mark.parametrize("method", ALL_METHODS)
def test_two_entry_points_must_both_hold(method):
    graph = table(told("a b c", attack(RED)), told("d e", attack(BLUE)))
    best = accounts(graph, need(bridge=BRIDGE, who=BLUE), method)[0]
    assert (fillers(best), best.unfilled) == ({BLUE}, ())


def test_a_graph_without_edges_says_why_it_has_nothing_to_offer(tmp_path):
    path = tmp_path / "kb.ttl"
    path.write_text(f'{PREFIXES}:b a aida:Entity ; aida:hasName "{BRIDGE}" .\n{statement(":b", "rdf:type", "ont:FAC")}')
    with pytest.raises(NoAnswerError, match="no edges"):
        accounts(rashomon.open_graph(path))
    with pytest.raises(NoAnswerError, match="no edges"):
        rashomon.ask(rashomon.open_graph(path), BRIDGE)


@pytest.fixture(scope="module")
def town():
    """A disputed attack on the bridge, and an undisputed repair of it."""
    repair = event("the repair", "repair", structure=BRIDGE, builder="Brightspan Holdings")
    return table(
        told("a b c", attack(RED, "mortar"), payment("Amber Bank", RED)),
        told("d e", attack(BLUE, "drone")),
        told("f g h i j", repair),
    )


def answered(graph, *question, **more):
    found = accounts(graph, rashomon.ask(graph, *question, **more))
    return [{text_of(claim.filler) for claim in h.claims if claim.answers} for h in found]


def test_a_name_alone_asks_about_its_disputed_event(town):
    assert answered(town, BRIDGE) == [{BRIDGE, RED, "mortar"}, {BRIDGE, BLUE, "drone"}]
    assert rashomon.ask(town, BRIDGE) == rashomon.ask(town, [BRIDGE, f" {BRIDGE} "])


@pytest.mark.parametrize("kind", ["attack", "Attack", "Conflict.Attack", "conflict"])
def test_a_type_of_event_may_be_given_in_any_form(town, kind):
    assert answered(town, BRIDGE, kind) == answered(town, BRIDGE)


def test_a_type_of_event_picks_another_event(town):
    assert answered(town, BRIDGE, "repair")[0] == {BRIDGE, "Brightspan Holdings"}


def test_the_name_of_an_event_can_be_asked_about(town):
    assert answered(town, "the attack") == [{BRIDGE, RED, "mortar"}, {BRIDGE, BLUE, "drone"}]


def test_two_names_ask_about_what_ties_them(town):
    assert answered(town, [RED, "Amber Bank"])[0] == {RED, "Amber Bank"}


def test_two_names_with_no_event_in_common_are_both_asked_about(town):
    assert {BRIDGE, "Amber Bank"} <= answered(town, [BRIDGE, "Amber Bank"])[0]


def test_asking_about_two_suspects_gives_the_account_of_each(town):
    assert set(attackers(accounts(town, rashomon.ask(town, [RED, BLUE]))[:2])) == {RED, BLUE}


def test_asking_about_a_suspect_shows_what_is_said_of_him(town):
    best = accounts(town, rashomon.ask(town, BLUE))[0]
    assert {("the attack", "Attacker", BLUE), ("the attack", "Instrument", "drone")} <= facts(best)


@pytest.mark.parametrize(
    ("about", "kind", "error", "message"),
    [
        ([], None, InputError, "needs a name"),
        (" ", None, InputError, "needs a name"),
        ("Tower Bridge", None, NoAnswerError, "nearest names are 'Lantern Bridge'"),
        (BRIDGE, "repiar", InputError, "Did you mean 'repair'"),
        ("Amber Bank", "repair", NoAnswerError, "No repair.*Amber Bank"),
        ([BRIDGE, "Amber Bank"], "repair", NoAnswerError, "Amber Bank"),
    ],
)
def test_a_question_that_cannot_be_built_says_why(town, about, kind, error, message):
    with pytest.raises(error, match=message):
        rashomon.ask(town, about, kind)
