from importlib.resources import files
from queue import Queue
from threading import Thread

import browsing
import pytest

import rashomon
from rashomon.decisions import Trust
from rashomon.read.decisions import read_decisions
from rashomon.workbench.bench import Bench
from rashomon.workbench.server import Workbench

browser, page = browsing.browser, browsing.page


@pytest.fixture(scope="module")
def graph():
    return rashomon.open_graph(str(files("rashomon") / "demo" / "claims.csv"))


@pytest.fixture
def bench(graph, tmp_path):
    return Bench(graph, tmp_path / "decisions.json")


@pytest.fixture
def workbench(bench):
    workbench = Workbench(bench)
    thread = Thread(target=workbench.run)
    thread.start()
    yield workbench
    workbench.stop()
    thread.join()


@pytest.fixture
def asked(page, bench, workbench):
    bench.ask(["Lantern Bridge"], "attack")
    page.goto(workbench.url)
    return page


def press(page, name, within="body"):
    page.locator(within).get_by_role("button", name=name, exact=True).first.click()
    page.locator("body[aria-busy=false]").wait_for()


def headlines(page):
    return " | ".join(page.locator(".card h2").all_inner_texts())


def test_an_analyst_searches_asks_rejects_a_claim_and_takes_it_back(page, bench, workbench, monkeypatch):
    opened = Queue()
    monkeypatch.setattr("webbrowser.open", opened.put)
    workbench.open_browser()
    page.goto(opened.get(timeout=30), wait_until="commit")
    page.get_by_role("searchbox").fill("lantern brige")
    press(page, "Search")
    press(page, "Ask about Lantern Bridge")
    before = headlines(page)
    assert "Attack by Greywater Security" in before

    page.locator(".card .story").get_by_role("link", name="Greywater Security").first.click()
    press(page, "Reject this claim", "dialog")
    assert "Attack by Greywater Security" not in headlines(page)
    assert "Rejected Greywater Security as attacker" in page.get_by_role("status").inner_text()
    assert len(read_decisions(bench.path)) == 1

    press(page, "Undo", "#status")
    assert (headlines(page), read_decisions(bench.path)) == (before, ())


def test_lowering_a_source_shows_what_moved_and_keeps_the_readers_place(asked, bench):
    asked.locator("#claims-1 summary").click()
    button = asked.get_by_role("button", name="Low: Tidewatch Investigations")
    button.evaluate("button => button.scrollIntoView({block: 'center'})")
    height = button.bounding_box()["y"]
    press(asked, "Low: Tidewatch Investigations")
    assert read_decisions(bench.path) == (Trust("Tidewatch Investigations", 0.2),)
    assert "Support down from" in asked.get_by_role("status").inner_text()
    assert button.bounding_box()["y"] == pytest.approx(height, abs=2)
    assert button.evaluate("button => button === document.activeElement")
    assert asked.locator("#claims-1").get_attribute("open") is not None


def test_two_identities_are_joined_and_split_again(asked):
    for field, name in (("first", "Greywater Security"), ("second", "Section Nine")):
        value = asked.locator(f"select[name={field}] option", has_text=name).get_attribute("value")
        asked.select_option(f"select[name={field}]", value)
    press(asked, "Join")
    assert "Joined Greywater Security and Section Nine" in asked.locator("#decisions").inner_text()
    assert not ("Greywater" in headlines(asked) and "Section Nine" in headlines(asked))

    asked.locator("#identities summary").first.click()
    asked.locator("#identities .rows button").first.click()
    asked.locator("#decisions li", has_text="Split").wait_for()
    assert "Greywater" in headlines(asked)
    assert "Section Nine" in headlines(asked)


def test_a_decision_that_cannot_be_saved_is_said_not_to_be(asked, bench):
    bench.path.mkdir()
    press(asked, "Drop: Radio Estuary")
    assert "cannot read the decisions" in asked.get_by_role("status").inner_text()
    assert bench.result.decisions == ()


def test_another_page_that_knows_the_address_still_cannot_read_frame_or_drive_it(asked, bench, workbench, tmp_path):
    (tmp_path / "other.html").write_text(f'<iframe src="{workbench.url}"></iframe>')
    asked.goto((tmp_path / "other.html").as_uri())
    outcomes = asked.evaluate(
        """url => Promise.allSettled([
            fetch(url).then(response => response.text()),
            fetch(url + "decide", {method: "POST", mode: "no-cors", body: '{"do":"trust","source":"A","weight":0}'}),
        ]).then(results => results.map(result => result.status))""",
        workbench.url,
    )
    assert outcomes[0] == "rejected"
    assert "Lantern Bridge" not in asked.frames[1].content()
    assert not bench.path.exists()
