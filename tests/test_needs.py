from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rashomon.errors import InputError, LimitError
from rashomon.need import Descriptor, Edge, EntryPoint, Frame, Need, Window
from rashomon.read import need as reader
from rashomon.read.need import read_need, read_needs


def edge(id, subject, predicate, object, extra=""):
    ends = f"<subject> {subject} </subject><predicate> {predicate} </predicate><object> {object} </object>"
    return f'<edge id="{id}">{ends}{extra}</edge>'


TARGET = edge("e1", "?attack", "Conflict.Attack_Target", "?ship")
ATTACKER = edge("e2", "?attack", "Conflict.Attack_Attacker", "?who", "<objectType> ORG </objectType>")
NAME = "<string_descriptor><name_string> Aurora </name_string></string_descriptor>"
TYPED = f"<typed_descriptor><enttype> VEH.Watercraft </enttype>{NAME}</typed_descriptor>"
ENTRY = f"<entrypoint><node> ?ship </node><typed_descriptors>{TYPED}</typed_descriptors></entrypoint>"
START = "<start_time><year>2031</year><month>02</month><day/><hour/><minute/></start_time>"
END = "<end_time><year>2032</year><month>02</month><day/></end_time>"
NEED = f"""<?xml version="1.0" encoding="UTF-8"?>
<information_need id="N">
<frames><frame id="F"><edges>
{TARGET}
{ATTACKER}
</edges></frame></frames>
<temporal_info_list><temporal_info><subject>?attack</subject>
{START}
{END}
</temporal_info></temporal_info_list>
<entrypoints>{ENTRY}</entrypoints>
<number_of_hops> 1.5 </number_of_hops>
</information_need>"""
AURORA = Descriptor("name", "Aurora", "VEH.Watercraft")
BOX = "<topleft> 1,2 </topleft><bottomright> 30, 40 </bottomright>"
SPAN = "<doceid> D1 </doceid><start> 5 </start><end> 9 </end>"


def query(id, entries=ENTRY):
    body = f"<graph><edges>{TARGET}</edges></graph><entrypoints>{entries}</entrypoints>"
    return f'<graph_query id="{id}">{body}<sparql><![CDATA[SELECT * {{ <a> ?b ?c }}]]></sparql></graph_query>'


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    path = tmp_path_factory.mktemp("needs") / "question.xml"

    def save(text):
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return save


def test_a_need_of_august_2019(save):
    path = save(NEED)
    edges = (
        Edge("e1", "?attack", "Conflict.Attack_Target", "?ship"),
        Edge("e2", "?attack", "Conflict.Attack_Attacker", "?who", "ORG"),
    )
    window = Window("?attack", date(2031, 2, 1), date(2032, 2, 29))
    entry = EntryPoint("?ship", (AURORA,))
    assert read_need(path) == Need("N", (Frame("F", edges),), (entry,), (window,), 1.5, str(path))


def test_the_june_draft_splits_the_type_and_has_no_wrapper(save):
    levels = "<enttype>VEH</enttype><entsubtype>Watercraft</entsubtype><entsubsubtype/>"
    june = f"<entrypoint><node>?ship</node><typed_descriptor>{levels}{NAME}</typed_descriptor></entrypoint>"
    assert read_need(save(NEED.replace(ENTRY, june))) == read_need(save(NEED))


@pytest.mark.parametrize(
    ("form", "fields", "expected"),
    [
        ("string", "<name_string>Auro\u0301ra\n II</name_string>", Descriptor("name", "Auróra II", "VEH")),
        ("kb", "<kbid> KB:12 </kbid>", Descriptor("kb", "KB:12", "VEH")),
        ("text", SPAN, Descriptor("text", "D1", "VEH", offsets=(5, 9))),
        ("image", f"<doceid>D1</doceid>{BOX}", Descriptor("image", "D1", "VEH", box=(1, 2, 30, 40))),
        (
            "video",
            f"<doceid>D1</doceid><keyframeid>D1_7</keyframeid>{BOX}",
            Descriptor("video", "D1", "VEH", box=(1, 2, 30, 40), key_frame="D1_7"),
        ),
    ],
)
def test_each_descriptor_in_a_query_of_2018_and_in_its_draft(save, form, fields, expected):
    typed = (
        f"<typed_descriptor><enttype>VEH</enttype><{form}_descriptor>{fields}</{form}_descriptor></typed_descriptor>"
    )
    final = query("Q", f"<entrypoint><node>?ship</node>{typed}</entrypoint>")
    draft = query("Q", f"<{form}_entrypoint><node>?ship</node>{fields}<enttype>VEH</enttype></{form}_entrypoint>")
    for text in (f"<graph_queries>{final}</graph_queries>", draft.replace("graph_query", "query")):
        need = read_need(save(text))
        assert need.entry_points == (EntryPoint("?ship", (expected,)),)
        assert (need.id, need.frames[0].id, need.hops) == ("Q", "Q_F1", None)


def test_entry_points_of_one_variable_are_joined(save):
    need = read_need(save(query("Q", ENTRY + ENTRY.replace("Aurora", "Dawn") + ENTRY)))
    assert [[descriptor.value for descriptor in point.descriptors] for point in need.entry_points] == [
        ["Aurora", "Dawn"]
    ]


@pytest.mark.parametrize(
    ("year", "month", "day", "bounds"),
    [
        ("2031", "3", "14", [(date(2031, 3, 14), date(2031, 3, 14))]),
        ("2031", "XX", "XX", [(date(2031, 1, 1), date(2031, 12, 31))]),
        ("2031", "", "14", [(date(2031, 1, 1), date(2031, 12, 31))]),
        ("2031", "04", "?day", [(date(2031, 4, 1), date(2031, 4, 30))]),
        ("XXXX", "04", "01", []),
        ("?year", "?month", "?day", []),
    ],
)
def test_partial_dates_are_widened(save, year, month, day, bounds):
    fields = f"<year>{year}</year><month>{month}</month><day>{day}</day>"
    text = NEED.replace(START, f"<start_time>{fields}</start_time>").replace(END, f"<end_time>{fields}</end_time>")
    assert [(window.earliest, window.latest) for window in read_need(save(text)).windows] == bounds


def test_a_missing_end_is_open(save):
    assert read_need(save(NEED.replace(END, ""))).windows == (Window("?attack", date(2031, 2, 1), None),)


def test_missing_ids_come_from_the_file_name(save):
    need = read_need(save(NEED.replace(' id="N"', "").replace(' id="F"', "").replace(' id="e1"', "")))
    assert (need.id, need.frames[0].id, need.frames[0].edges[0].id) == ("question", "question_F1", "question_F1_1")


@pytest.mark.parametrize(
    "content",
    [
        NEED.replace("\n", "\r\n").encode("utf-8-sig"),
        NEED.replace("UTF-8", "UTF-16").encode("utf-16"),
        NEED.replace('id="N"', 'xmlns="urn:example" id="N"'),
        NEED.replace("?>", '?><!DOCTYPE information_need SYSTEM "absent.dtd">'),
        NEED.replace("Aurora", "Aur<!-- a comment -->ora").replace("1.5", "1,5"),
    ],
    ids=["byte-order mark", "UTF-16", "namespace", "doctype", "comment and decimal comma"],
)
def test_other_ways_to_save_it_give_the_same_need(save, content):
    assert read_need(save(content)) == read_need(save(NEED))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (ENTRY, "", "line 2: the need 'N' has no entry point"),
        (
            "<node> ?ship",
            "<node> ?shp",
            "line 11: the entry point's variable ?shp is in no edge. Did you mean '?ship'?",
        ),
        ("<subject>?attack", "<subject>?atack", "temporal subject ?atack is in no edge. Did you mean '?attack'?"),
        (ATTACKER, ATTACKER.replace("?attack", "?atack"), "?atack, ?who. Tie that part"),
        (ATTACKER, ATTACKER.replace("?attack", "?atack"), "Is ?atack misspelt? Did you mean '?attack'?"),
        ("<day/><hour/>", "<day>29</day>", "line 8: the date '2031-02-29' is impossible"),
        ("<year>2031", "<year>31", "needs a year of four digits"),
        ("<year>2031", "<year>2033", "ends by 2032-02-29, before its start"),
        ("<month>02", "<month>Feb", "<month> has 'Feb' in place of a whole number"),
        ("objectType", "objecttype", "Did you mean 'objectType'?"),
        ("entrypoints>", "entry_points>", "Did you mean 'entrypoints'?"),
        ("information_need", "html", "found <html> in place of one of <information_need>"),
        ("Aurora", "<b>Aurora</b>", "found <b> in place of plain text"),
        ("<start_time>", "<start_time>2031-02-01", "holds the loose text '2031-02-01'"),
        ("?who", "Red Guard", "line 5: <object> must be a variable"),
        ("Conflict.Attack_Target", "", "line 4: <edge> needs a <predicate>"),
        ("<objectType>", "<object>?other</object><objectType>", "more than one <object>"),
        ('"e2"', '"e1"', "the id 'e1' is used twice"),
        (f"{TARGET}\n{ATTACKER}", "", "frame 'F' has no <edge>"),
        (TYPED, "", "the entry point for ?ship has no descriptor"),
        (NAME, "", "holds no descriptor"),
        (NAME, f"<text_descriptor>{SPAN.replace('9', '4')}</text_descriptor>", "ends at 4, before its start"),
        (NAME, f"<image_descriptor><doceid>D</doceid>{BOX.replace('1,2', '1')}</image_descriptor>", "two numbers"),
        (NAME, f"<image_descriptor><doceid>D</doceid>{BOX.replace('1,2', '50,2')}</image_descriptor>", "to the left"),
        ("1.5", "-1", "<number_of_hops> has '-1'"),
        ("Aurora", "Smith & Sons", "&amp;"),
        ("</information_need>", "", "not well-formed XML (no element found: line 13"),
        ("UTF-8", "klingon", "unknown encoding"),
    ],
)
def test_a_fault_is_named_with_its_place(save, old, new, message):
    path = save(NEED.replace(old, new))
    with pytest.raises(InputError) as caught:
        read_need(path)
    assert str(caught.value).startswith(str(path))
    assert message in str(caught.value)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.xml cannot be read: No such file"):
        read_need(tmp_path / "absent.xml")


def test_entities_are_neither_expanded_nor_fetched(save, tmp_path):
    other = tmp_path / "other.txt"
    other.write_text("Dawn")
    for value in ('"Dawn"', f'SYSTEM "{other.as_uri()}"'):
        text = NEED.replace("?>", f"?><!DOCTYPE information_need [<!ENTITY name {value}>]>").replace("Aurora", "&name;")
        with pytest.raises(InputError, match="declares an XML entity"):
            read_need(save(text))


def test_limits(save, monkeypatch):
    edges = "".join(edge(n, "?attack", "Conflict.Attack_Target", "?ship") for n in range(reader.MAX_FRAME_EDGES))
    assert len(read_need(save(NEED.replace(f"{TARGET}\n{ATTACKER}", edges))).frames[0].edges) == 200
    with pytest.raises(LimitError, match="201 edges"):
        read_need(save(NEED.replace(ATTACKER, edges)))
    with pytest.raises(InputError, match="found <frames> in place of one of <frame>"):
        read_need(save(NEED.replace("<frames>", "<frames>" * 20_000).replace("</frames>", "</frames>" * 20_000)))
    monkeypatch.setattr(reader, "MAX_BYTES", 100)
    with pytest.raises(LimitError, match="the limit for a need"):
        read_need(save(NEED))


def test_one_bad_query_does_not_cost_the_others(save):
    path = save(f"<graph_queries>{query('A')}{query('B', '')}{query('C')}{query('C')}</graph_queries>")
    faults = []
    assert [need.id for need in read_needs(path, on_error=faults.append)] == ["A", "C"]
    assert "'B' has no entry point" in str(faults[0])
    assert "two queries have the id 'C'" in str(faults[1])
    with pytest.raises(InputError, match="'B' has no entry point"):
        read_needs(path)


def test_read_need_does_not_choose_among_queries(save):
    with pytest.raises(InputError, match="holds 2 queries"):
        read_need(save(f"<graph_queries>{query('A')}{query('B')}</graph_queries>"))


@settings(max_examples=300)
@given(st.integers(0, len(NEED)), st.integers(0, 40), st.binary(max_size=2) | st.sampled_from([b"9", b"?", b"<day/>"]))
def test_damage_gives_a_sound_need_or_our_error(save, position, lost, inserted):
    path = save(NEED.encode()[:position] + inserted + NEED.encode()[position + lost :])
    try:
        need = read_need(path)
    except InputError as error:
        assert str(path) in str(error)
    else:
        assert need.entry_points and all(frame.edges for frame in need.frames)


def test_real_needs_and_queries(shared):
    data = shared / "data"
    queries = read_needs(data / "kbs/gaia-2018/queries/graph_query.xml")
    assert [len(query.frames[0].edges) for query in queries] == [18, 1, 1, 1, 4, 4, 4]
    (entry,) = read_need(data / "kbs/gaia-2018/queries/q1.xml").entry_points
    assert [descriptor.kind for descriptor in entry.descriptors] == ["name", "text", "video", "image"]
    assert all(read_need(path).entry_points for path in [*data.glob("needs/*.xml"), *data.glob("cases/*/need.xml")])
