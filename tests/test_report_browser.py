from dataclasses import replace

import browsing
import pytest
from harbour import ATTACK, TARGET, blamed, claim, crowd, event, ferry, result_of, said

from rashomon.write.report import notebook_html, render

browser, page = browsing.browser, browsing.page


@pytest.fixture
def show(page, tmp_path):
    def load(html, page=page):
        (tmp_path / "report.html").write_text(html, encoding="utf-8")
        page.goto((tmp_path / "report.html").as_uri())

    return load


def test_the_page_loads_nothing_and_breaks_no_rule_of_its_own_policy(page, show):
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    show(render(ferry()))
    assert (len(requests), complaints) == (1, [])


@pytest.mark.parametrize("place", ["#card-3 .story", ".matrix", "#account-3 figure", "#account-3 .timeline"])
def test_one_click_leads_from_a_claim_to_its_quotes(page, show, place):
    show(render(ferry()))
    link = page.locator(place).get_by_role("link", name="Northern Navy").last
    (link.locator("text") if "figure" in place else link).click()
    quotes = page.locator("dialog blockquote").all_inner_texts()
    assert quotes == ["Bulletin names Northern Navy.", "No ship of ours sailed."]


def test_the_keyboard_reaches_the_evidence_and_comes_back(page, show):
    show(render(ferry()))
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    assert "Gazette names Reef Smugglers." in page.locator("dialog[open]").inner_text()
    page.keyboard.press("Escape")
    assert page.locator(":focus").inner_text() == "Reef Smugglers"


def test_without_scripts_a_claim_still_leads_to_its_quotes(browser, show):
    page = browser.new_page(java_script_enabled=False)
    show(render(ferry()), page)
    page.locator("#card-3 .claim").first.click()
    page.get_by_text("No ship of ours sailed.").wait_for()
    assert page.locator(".entry:target").is_visible()


def test_the_fiftieth_account_is_two_clicks_away(page, show):
    show(render(crowd(50, 8)))
    page.get_by_text("44 more accounts", exact=True).click()
    page.locator("#lesser a").last.click()
    assert page.locator("#account-50 figure").is_visible()


def test_a_phone_never_scrolls_sideways(page, show):
    page.set_viewport_size({"width": 360, "height": 700})
    show(render(result_of([blamed("Ш" * 200, "W" * 200), TARGET], [blamed("Navy", "B"), TARGET])))
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_print_keeps_the_accounts_and_drops_what_needs_a_click(page, show):
    show(render(ferry()))
    page.emulate_media(media="print")
    printed = page.locator("body").inner_text()
    assert "Northern Navy attacked the Heron" in printed
    assert "Select any" not in printed


def test_words_from_the_input_stay_words(page, show):
    markup = "</script></style></title><img id=x src=x onerror=alert(1)>\"'{{7*7}}"
    reports = [
        said(markup, markup, url, speaker=markup, outlet=markup)
        for url in ("javascript:alert(1)", 'https://example.org/"><img id=x>')
    ]
    first, second = reports[0], replace(reports[1], id="second")
    odd = claim(event(markup, markup), markup, markup, first)
    show(render(result_of([blamed(markup, first, second), odd], [claim(ATTACK, markup, "B", "C")], notes=(markup,))))
    assert page.locator("img").count() == 0
    page.locator("#card-1 .claim").first.click()
    assert markup in page.locator("dialog h3").inner_text()
    links = page.locator("a:not([href^='#'])").evaluate_all("links => links.map(link => link.protocol)")
    assert set(links) == {"https:"}


def test_in_a_notebook_the_report_works_and_keeps_to_itself(page, show):
    show(f"<!doctype html><meta charset=utf-8><h1>Notebook</h1>{notebook_html(ferry())}")
    frame = page.frame_locator("iframe")
    frame.locator("#card-3 h2 a").click()
    frame.locator("#account-3 .timeline .claim").first.click()
    assert "No ship of ours sailed." in frame.locator("dialog").inner_text()
    assert page.evaluate("document.querySelector('iframe').contentDocument") is None
