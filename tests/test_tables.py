import csv
import gzip
import io
import json
from datetime import date, datetime
from urllib.parse import unquote

import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from rashomon.errors import InputError, LimitError
from rashomon.graph.tables import SCHEMAS, TABLE_IRI
from rashomon.read import table_files
from rashomon.read.table import read_rows, read_table

HEADER = ["source", "event", "event_type", "role", "filler", "confidence", "date", "stance", "quote"]
ROWS = [
    ["Daily Gull", 17, "attack", "attacker", "Zoë Marín", 0.9, date(2031, 3, 4), "asserts", 'She said "go", twice'],
    ["Daily Gull", 17, "attack", "target", "007", None, date(2031, 3, 4), None, None],
    ["Radio Vel", 18, "sale", "buyer", "Zoë Marín", 0.25, date(2031, 2, 14), "denies", "Not her; never"],
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
BARE = "source,event,event_type,role,filler"


def delimited(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def workbook(hidden=(), **sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"default_date_format": "dd/mm/yy", "in_memory": True}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 1, row)
            if name in hidden:
                sheet.hide()
    return content.getvalue()


def parquet():
    content = io.BytesIO()
    pl.DataFrame(RECORDS).write_parquet(content)
    return content.getvalue()


CLEAN = delimited([HEADER, *ROWS])
JSON_LINES = "".join(json.dumps(record, default=str) + "\n" for record in RECORDS)
FILES = {
    "c.csv": CLEAN.encode(),
    "c.tsv": delimited([HEADER, *ROWS], delimiter="\t").encode(),
    "c.CSV.gz": gzip.compress(CLEAN.encode(), mtime=0),
    "c.jsonl": JSON_LINES.replace("null", "NaN").encode("utf-8-sig"),
    "c.ndjson.gz": gzip.compress(JSON_LINES.encode(), mtime=0),
    "c [1].parquet": parquet(),
    "c.xlsx": workbook(Claims=[["Bridge file"], [], HEADER, ROWS[0], [], *ROWS[1:]]),
}


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")

    def save(content, name="claims.csv"):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return folder / name

    return save


def by_text(tables, name, *columns):
    """Rows of a table of mentions, each headed by the mention's text."""
    rows = tables["mentions"].join(tables[name], on="mention").select("iri", *columns).rows()
    return {(unquote(iri.removeprefix(TABLE_IRI)), *rest) for iri, *rest in rows}


def test_a_table_becomes_a_graph(save):
    tables = read_table(save(CLEAN))
    assert {name: table.schema for name, table in tables.items()} == {
        name: schema for name, schema in SCHEMAS.items() if name != "stems"
    }
    assert by_text(tables, "mentions", "kind") == {
        *[("17", "event"), ("18", "event"), ("Zoë Marín", "entity"), ("007", "entity")]
    }
    assert "urn:rashomon:table/Zo%C3%AB%20Mar%C3%ADn" in tables["mentions"]["iri"]
    assert ("Zoë Marín", "zoe marin", "name") in by_text(tables, "names", "key", "form")
    assert tables["edges"].select("source", "predicate", "stance", "confidence").rows() == [
        ("Daily Gull", "attack_attacker", "asserted", pytest.approx(0.9)),
        ("Daily Gull", "attack_target", "asserted", 1),
        ("Radio Vel", "sale_buyer", "negated", 0.25),
    ]
    quoted = tables["edges"].join(tables["spans"], left_on="edge", right_on="owner")
    assert set(quoted.select("predicate", "document", "quote").rows()) == {
        ("attack_attacker", "Daily Gull", 'She said "go", twice'),
        ("sale_buyer", "Radio Vel", "Not her; never"),
    }


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_rows(save, name):
    assert_frame_equal(read_rows(save(FILES[name], name)), read_rows(save(CLEAN)))


def test_data_frames_give_the_same_rows(save):
    frame = pl.DataFrame(RECORDS)
    retyped = frame.cast({"event": pl.Float64, "date": pl.Datetime, "role": pl.Categorical})
    in_pandas = pd.DataFrame(RECORDS).astype({"event": float, "date": "datetime64[ns]"})
    for table in (frame, frame.lazy(), retyped, in_pandas):
        assert_frame_equal(read_rows(table), read_rows(save(CLEAN)))


SAVED = {
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR and no last line end": CLEAN.replace("\n", "\r").rstrip(),
    "semicolons and decimal commas": delimited([HEADER, *ROWS], delimiter=";").replace("0.", "0,"),
    "sep line": "sep=;\n" + delimited([HEADER, *ROWS], delimiter=";"),
    "percent": CLEAN.replace("0.9", "90%").replace("0.25", "25 %"),
    "header in words": CLEAN.replace("event_type", " Event Type ").replace("source", "SOURCE"),
    "title rows": 'Claims; the "bridge" file\nsource,our desk\n\n' + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n  \n"),
    "spaces": delimited([HEADER, *ROWS], quoting=csv.QUOTE_ALL).replace('","', '", " ').replace("ë M", "ë\u00a0 M"),
    "decomposed accents": CLEAN.replace("ë", "e\u0308", 1),
    "day first": CLEAN.replace("2031-03-04", "04.03.2031").replace("2031-02-14", "14.02.2031"),
    "month first": CLEAN.replace("2031-03-04", "3/4/2031 9:30 PM").replace("2031-02-14", "2/14/2031"),
    "time stamps": CLEAN.replace("2031-03-04", "2031-03-04T23:59:00.5+02:00").replace("2031-02-14", "14 Feb 2031"),
    "capitals in keywords": CLEAN.replace("denies", "Denies").replace("17,attack,target", "17,Attack,target"),
    "placeholders": CLEAN.replace("007,,2031-03-04,,", "007,n/a,2031-03-04,NA,-"),
    "last cells left out": CLEAN.replace("2031-03-04,,\n", "2031-03-04\n"),
    "a separator at each end": CLEAN.replace("\n", ",\n"),
    "two files joined": delimited([HEADER, *ROWS[:2]]) + "\ufeff" + delimited([HEADER, ROWS[2]]),
    "a whole predicate as role": CLEAN.replace("buyer", "sale_buyer"),
}


@pytest.mark.parametrize("way", SAVED)
def test_as_spreadsheets_save_it(save, way):
    assert_frame_equal(read_rows(save(SAVED[way])), read_rows(save(CLEAN)))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("filler", "filer", "has a column 'filer'. Did you mean 'filler'?"),
        ("stance", "stanse", "Did you mean 'stance'?"),
        (
            "event_type",
            "type",
            "no column 'event_type', which a claim needs. It has 'type'. Did you mean 'event_type'?",
        ),
        ("quote", "Role", "has the column 'role' twice"),
        (CLEAN.partition("\n")[0], "", "has no header"),
        (CLEAN.partition("\n")[2], "", "no claims below it"),
        ("source,", "Vel,1,sale,seller,Bo\nsource,", "row 1: this may be a claim, but stands above the header"),
        ("Radio Vel", "\n", "row 5: the source is empty"),
        ("denies", "denys", "row 4: the stance 'denys' is neither 'asserts' nor 'denies'. Did you mean 'denies'?"),
        ("denies", "unknown", "row 4: the stance 'unknown' is neither"),
        ("0.9", "90", "row 2: the confidence '90' is not a number from 0 to 1"),
        ("0.25", "#DIV/0!", "row 4: the confidence '#DIV/0!'"),
        ("2031-02-14", "2031-02-30", "row 4: the date '2031-02-30' is impossible"),
        ("2031-03-04", "04/03/2031", "Write it as 2031-03-04 or 2031-04-03. 2 rows have this fault."),
        ("Not her; never", "Not her, never", "row 4: there are 10 cells under a header of 9"),
        ("Not her; never", '"Not her', "row 4: a cell that opens with a quotation mark"),
        ("-14,denies,Not her; never\n", "", "row 4: this last row alone has fewer cells"),
        ("Radio Vel,18", "Vel,fire,attack,place,pier,,,,\nVel,Fire", "row 5: the event 'Fire' differs only in case"),
    ],
)
def test_a_fault_is_named_with_its_row(save, old, new, message):
    path = save(CLEAN.replace(old, new))
    with pytest.raises(InputError) as caught:
        read_table(path)
    assert str(caught.value).startswith(str(path))
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", CLEAN.encode("cp1252"), "not UTF-8"),
        ("a.csv", "", "has no header"),
        ("a.csv.gz", FILES["c.CSV.gz"][:-9], "cut off"),
        ("a.parquet", FILES["c [1].parquet"][:-9], "cut off"),
        ("a.xlsx", FILES["c.xlsx"][:-99], "cut off"),
        ("a.xlsx", workbook(Empty=[]), "no visible sheet with anything"),
        ("a.xlsx", workbook(Claims=[[], HEADER, [], ROWS[0][:4]]), "sheet 'Claims', row 4: the filler is empty"),
        ("a.jsonl", "\n" + JSON_LINES[:-9], "row 4: a line must hold one whole JSON object"),
        ("a.jsonl", "[" * 100_000, "row 1: a line must hold one whole JSON object"),
        ("a.jsonl", json.dumps(RECORDS, default=str), "row 1: a line must hold one JSON object"),
        ("a.jsonl", JSON_LINES.replace('"007"', '["a", "b"]'), "row 2: 'filler' must be one text or number"),
        ("a.jsonl", "", "holds no claims"),
        ("a.xls", "", "is not a claims table"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 60 else "",
)
def test_a_file_that_cannot_be_read(save, name, content, message):
    with pytest.raises(InputError, match=message):
        read_table(save(content, name))


def test_other_things_that_are_no_table(tmp_path):
    with pytest.raises(InputError, match="cannot be read: No such file"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="not a list"):
        read_table(RECORDS)
    with pytest.raises(InputError, match="'filler' holds lists"):
        read_table(pl.DataFrame(RECORDS).with_columns(pl.col("filler").str.split(" ")))
    for kind in (pl.DataFrame, pd.DataFrame):
        with pytest.raises(InputError, match="the data frame, row 2: the role is empty"):
            read_table(kind([RECORDS[0], {**RECORDS[1], "role": None}]))


def test_what_is_not_read_is_noted(save, caplog):
    notes = []
    rows = [["Bridge file"], [*HEADER, "Checked by"], [*ROWS[0], "desk"]]
    sources = [["source", "outlet", "url", "date"], ["Radio Vel", "Vel Media", "", datetime(2031, 1, 1)]]
    book = workbook(hidden=["Old"], Sources=sources, March=rows, April=[HEADER, *ROWS[1:]], Old=[HEADER, ROWS[0]])
    assert_frame_equal(read_rows(save(book, "book.xlsx"), notes.append), read_rows(save(CLEAN)))
    assert [note.split("'")[-2] for note in notes] == ["Sources", "Old", "Bridge file", "Checked by"]
    read_rows(save(f"{BARE}\nA,e,attack,target,Pier\nB,e,attack,target,pier"))
    assert "'Pier' and 'pier' differ only in case" in caplog.text


def test_limits(save, monkeypatch):
    assert len(read_rows(save(f"{BARE},quote\nA,e,attack,target,pier,{'x' * 9_000_000}"))["quote"][0]) == 9_000_000
    with pytest.raises(LimitError, match="2,005 columns"):
        read_rows(save(BARE + "," * 2000))
    with pytest.raises(LimitError, match="reaches to the cell"):
        read_rows(save(workbook(Claims=[HEADER, *ROWS, *[[]] * 60_000, [None] * 1000 + ["stray"]]), "far.xlsx"))
    monkeypatch.setattr(table_files, "MAX_LINE", 70)
    with pytest.raises(LimitError, match="a line past the limit"):
        read_rows(save(CLEAN))
    monkeypatch.setattr(table_files, "MAX_WORKBOOK_BYTES", 1000)
    with pytest.raises(LimitError, match="unpacks to more"):
        read_rows(save(FILES["c.xlsx"], "c.xlsx"))


def test_sources_may_disagree_on_type_and_date(save):
    lines = ["A,e,attack,place,pier,2031", "B,e,attack,place,pier,2031", "C,e,accident,place,pier,2031-02"]
    tables = read_table(save("\n".join([f"{BARE},date", *lines])))
    assert by_text(tables, "types", "label", "confidence") == {("e", "attack", 1), ("e", "accident", 0.5)}
    assert by_text(tables, "times", "start_after", "end_before") == {
        ("e", date(2031, 1, 1), date(2031, 12, 31)),
        ("e", date(2031, 2, 1), date(2031, 2, 28)),
    }


def test_a_filler_may_be_an_event_and_a_role_keeps_no_underscore(save):
    lines = ["A,blame,lay_blame,blamed_for,fire,relation,event", "B,fire,attack,place,pier,,harbour"]
    tables = read_table(save("\n".join([f"{BARE},event_kind,filler_type", *lines])))
    assert by_text(tables, "types", "kind", "label") == {
        *[("blame", "relation", "lay_blame"), ("fire", "event", "attack"), ("pier", "entity", "harbour")]
    }
    assert tables["edges"]["predicate"][0] == "lay_blame_blamed for"


def test_a_name_replaces_an_id_and_the_usual_spelling_is_the_label(save):
    fillers = ["p1,Ada", "p1,", "Red Guard,Rad Guard", "Red Guard,", "Red Guard,"]
    lines = [f"S{number},fire,attack,attacker,{filler}" for number, filler in enumerate(fillers)]
    assert by_text(read_table(save("\n".join([f"{BARE},filler_name", *lines]))), "names", "name", "form") == {
        *[("fire", "fire", "label"), ("p1", "Ada", "name")],
        *[("Red Guard", "Rad Guard", "name"), ("Red Guard", "Red Guard", "name"), ("Red Guard", "Red Guard", "label")],
    }


def test_speakers_tell_apart_and_repeated_rows_add_evidence(save):
    claims = ["target,pier,police,1,u1", "target,pier,police,0.5,u2", "place,bay,police,,", "target,pier,mayor,,"]
    tables = read_table(save(f"{BARE},speaker,confidence,url" + "".join(f"\nA,e,attack,{claim}" for claim in claims)))
    target, place, by_mayor = tables["edges"].rows(named=True)
    assert target["telling"] == place["telling"] != by_mayor["telling"]
    assert (target["confidence"], by_mayor["speaker"]) == (1, "mayor")
    assert tables["spans"].select("owner", "url").rows() == [(target["edge"], "u1"), (target["edge"], "u2")]


words = (
    st.text('ab é,;"/%Ж', min_size=1, max_size=3).map(lambda text: f"x{text}x").filter(lambda text: "  " not in text)
)


@settings(max_examples=25)
@given(st.lists(st.tuples(words, words, words, words, words), min_size=1, max_size=6), st.sampled_from(",;\t"))
def test_the_edges_are_the_rows_however_they_are_split_into_files(save, rows, separator):
    parts = [part for part in (rows[::2], rows[1::2]) if part]
    read = [read_table(save(delimited([BARE.split(","), *part], delimiter=separator))) for part in parts]
    mentions = pl.concat(tables["mentions"] for tables in read).select("mention", "iri").unique()
    text = {mention: unquote(iri.removeprefix(TABLE_IRI)) for mention, iri in mentions.rows()}
    edges = pl.concat(tables["edges"] for tables in read).select("source", "subject", "predicate", "object")
    found = {
        (source, text[event], *predicate.split("_"), text[filler]) for source, event, predicate, filler in edges.rows()
    }
    assert found == set(rows)
    assert len(text) == len(mentions) == len({row[1] for row in rows} | {row[4] for row in rows})


@settings(max_examples=300)
@given(st.sampled_from(list(FILES)), st.integers(0, 999), st.integers(0, 20), st.binary(max_size=2))
def test_damage_gives_rows_or_our_error(save, name, place, lost, inserted):
    content = FILES[name]
    position = len(content) * place // 1000
    # Parquet has no checksums, and Polars trusts the lengths in it: such a file is only cut short here.
    rest = b"" if name.endswith("parquet") else content[position + lost :]
    path = save(content[:position] + inserted + rest, name)
    try:
        assert read_table(path)["edges"].height
    except InputError as error:
        assert str(path) in str(error)


def test_a_real_corpus_loses_no_row(shared):
    assert read_table(shared / "data/corpora/wikievents.train.csv.gz")["edges"].height == 3169
