import re
from dataclasses import replace
from datetime import date
from html import unescape
from itertools import combinations

import pytest
from harbour import ATTACK, TARGET, blamed, claim, crowd, event, ferry, result_of, said, thing
from hypothesis import given
from hypothesis import strategies as st

from rashomon.decisions import Trust, Verdict
from rashomon.errors import InputError
from rashomon.result import Span, Statement, Time
from rashomon.write.report import render
from rashomon.write.report.drawing import draw
from rashomon.write.report.view import when


def text_of(page):
    body = re.sub(r"<(style|script)>.*?</\1>", "", page, flags=re.S)
    return " ".join(unescape(re.sub(r"<[^>]+>", "", body)).split())


def spanned(element, start, end, document="DOC"):
    statement = Statement("s", "", "", "", document, spans=(Span("text", document, element, start=start, end=end),))
    return result_of([blamed("Divers", statement)])


def test_the_page_goes_from_the_question_to_the_evidence():
    text = text_of(render(ferry()))
    expected = [
        "3 rival accounts from 5 sources The attack on the Heron",
        "50% support Attack by Reef Smugglers, backed by Tern Shipping In this account,",
        "What all accounts agree on There was an attack on the Heron.",
        "Where they differ",
        "Northern Navy 1 for · 4 against",
        "27 February 2031 Reef Smugglers and Tern Shipping met.",
        "Gazette the only source for 4 claims",
        "Left open The instrument in the attack",
        "the rules kept out: self attack (2)",
        "Denied by Navy Office No ship of ours sailed.",
        "2 edges had no filler.",
    ]
    for phrase in expected:
        assert phrase in text
        text = text.partition(phrase)[2]


def test_a_lone_account_is_not_passed_off_as_settled():
    text = text_of(render(result_of([blamed("Divers", "A"), TARGET])))
    assert "No rival account was found" in text
    assert "Where they differ" not in text


def test_a_result_without_accounts_still_shows_its_notes():
    assert "Nothing matched." in text_of(render(result_of(notes=("Nothing matched.",))))


@pytest.mark.parametrize("result", [ferry(), crowd(50, 30)], ids=["three", "fifty"])
def test_every_link_leads_somewhere_and_no_id_repeats(result):
    page = render(result)
    ids = re.findall(r' id="([^"]+)"', page)
    assert len(ids) == len(set(ids))
    assert set(re.findall(r'href="#([^"]+)"', page)) <= set(ids)


def test_evidence_is_written_once_however_many_accounts_hold_the_claim():
    assert render(ferry()).count("Radio names the Heron.") == 1


def test_what_is_cut_is_counted():
    chatty = [said("Wire", f"Bulletin {number}") for number in range(299)]
    text = text_of(render(result_of([blamed("Divers", *chatty, "Gazette"), *crowd(1, 199).hypotheses[0].claims])))
    assert "Showing 8 of 300 statements" in text
    assert "Gazette names Divers." in text
    assert "The first 80 of its 200 claims" in text


def test_one_speaker_in_many_reports_is_one_voice():
    reports = [said(source, speaker="the harbour master") for source in "ABC"]
    assert "3 sources, but only 1 independent voice" in text_of(render(result_of([blamed("Divers", *reports)])))


def test_the_decisions_behind_a_result_are_declared():
    decisions = (Trust("Radio", 0), Verdict(ATTACK.id, "Attacker", "x:Northern Navy", True))
    text = text_of(render(replace(ferry(), decisions=decisions)))
    assert "Dropped Radio" in text
    assert "Accepted Northern Navy as attacker in the attack" in text


def test_a_span_shows_its_text_in_context(tmp_path):
    (tmp_path / "DOC.txt").write_bytes("\ufeffНочью\r\nводолазы & co".encode())
    assert "Ночью\r\n<mark>водолазы</mark> &amp; co" in render(spanned("ELEMENT", 7, 14), tmp_path)


@pytest.mark.parametrize("element", ["../secret", "link", "nul\0"])
def test_no_id_leads_out_of_the_folder_of_documents(tmp_path, element):
    (tmp_path / "secret.txt").write_text("PRIVATE")
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts" / "link.txt").symlink_to(tmp_path / "secret.txt")
    page = render(spanned(element, 0, 6, document=str(tmp_path / "secret")), tmp_path / "texts")
    assert "PRIVATE" not in page
    assert "gave no text for spans in 1 document" in page


@pytest.mark.parametrize(("content", "fault"), [(b"short", "a span lies outside"), (b"\xff" * 99, "not readable")])
def test_a_document_that_does_not_fit_is_reported(tmp_path, content, fault):
    (tmp_path / "DOC.txt").write_bytes(content)
    assert f"DOC: {fault}" in render(spanned("DOC", 10, 20), tmp_path)


def test_a_missing_folder_of_documents_is_an_error(tmp_path):
    with pytest.raises(InputError, match="not a folder"):
        render(ferry(), tmp_path / "nowhere")


def test_dates_claim_no_more_than_their_bounds():
    first, last = date(2031, 3, 1), date(2031, 3, 31)
    assert when(Time(first, last, first, last)) == "March 2031"
    assert when(Time(first, end_before=date(2031, 4, 2))) == "Between 1 March 2031 and 2 April 2031"
    assert when(Time(first, first)) == "From 1 March 2031"
    assert when(Time(start_after=first)) == "Not before 1 March 2031"
    assert when(Time(end_before=last)) == "Over by 31 March 2031"


@given(st.sets(st.tuples(st.integers(0, 9), st.sampled_from(["Attacker", "Place"]), st.integers(0, 20))))
def test_no_two_boxes_of_a_graph_overlap(edges):
    drawing = draw([claim(event(subject, "fire"), role, thing(str(filler))) for subject, role, filler in sorted(edges)])
    for a, b in combinations(drawing.events + drawing.entities, 2):
        assert abs(a.x - b.x) >= a.width or a.y + a.height <= b.y or b.y + b.height <= a.y
    assert all(row.line for box in drawing.events for row in box.rows)
