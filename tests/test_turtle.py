"""Files as they really come, damaged ones, and the cutting of large ones."""

import gzip
import random
import re

import pyoxigraph as ox
import pytest
from aif_text import NODES, PREFIXES, attacker, contents, report, story, table
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from rashomon.errors import InputError, LimitError, RashomonError
from rashomon.graph import build
from rashomon.graph.build import open_graph
from rashomon.read import turtle, turtle_pieces

TEXT = story(3).encode()


def save(folder, data, name="kb.ttl"):
    (folder / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return folder / name


def read_cut(file, piece, parts=1, batch=1 << 20):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(build, "SMALLEST_PIECE", piece)
        patch.setattr(build, "LARGEST_PIECE", piece)
        patch.setattr(build, "PART", turtle_pieces.text_size(file) / parts + 1)
        patch.setattr(turtle, "_BATCH_BYTES", batch)
        return open_graph(file)


def as_shuffled_triples(text):
    lines = ox.serialize(ox.parse(text, ox.RdfFormat.TURTLE), format=ox.RdfFormat.N_TRIPLES).splitlines(keepends=True)
    random.Random(0).shuffle(lines)
    return b"".join(lines)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("bom.ttl", b"\xef\xbb\xbf" + TEXT),
        ("windows.ttl", TEXT.replace(b"\n", b"\r\n")),
        ("no-newline.turtle", TEXT.rstrip()),
        ("one-line.ttl", TEXT.replace(b"\n", b" ")),
        ("KB.TTL.GZ", gzip.compress(b"\xef\xbb\xbf" + TEXT[:900]) + gzip.compress(TEXT[900:])),
        ("a [1] *.nt", as_shuffled_triples(TEXT)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_ordinary_variants_give_the_same_graph_whole_or_cut(tmp_path, name, data):
    expected = contents(open_graph(save(tmp_path, TEXT)))
    assert contents(open_graph(save(tmp_path, data, name))) == expected
    assert contents(read_cut(tmp_path / name, 700, parts=2)) == expected


def test_spaces_emoji_and_relative_iris_name_the_same_node_everywhere(tmp_path):
    text = PREFIXES + NODES + attacker()
    text = text.replace(":guard", "<people/red guard 🚩>", 1).replace(":guard", "<people/red%20guard%20🚩>")
    graph = open_graph(save(tmp_path, text))
    assert graph.counts["edges"] == 1
    assert "http://relative.invalid/people/red%20guard%20🚩" in table(graph, "mentions", "iri")


TRAPS = [
    ':note aida:jsonContent """one .\n:fake a aida:Entity .\n@prefix : <https://wrong.example/> .\nend""" .\n',
    ":who0 aida:hasName '''a .\n\n# b .\n''' .\n",
    ":who1 # a comment that ends like a statement .\n a aida:Entity .\n",
    ':who1 aida:hasName [ # .\n aida:x "y" # .\n ; aida:z ( 1 # .\n 2 ) ] . # done\n'.replace("hasName", "other"),
    "@prefix : <https://example.org/later/> .\n",
    "PREFIX ont: <https://example.org/second#>\n",
    "@base <https://example.org/base/> .\n<relative> a aida:Entity .\n",
    "@base <deeper/> .\n@prefix : <near/> .\n",
    f":who0 aida:justifiedBy _:{'ab' * 16} . _:{'ab' * 16} a aida:TextJustification .\n",
    f"_:{'ab' * 16} aida:source 'a label like those that the parser makes' .\n",
    ":who1 aida:justifiedBy [ a aida:TextJustification ; aida:source 'D9' ; aida:confidence _:c0 ] .\n",
    "<with space> a aida:Entity .\n",
]


@settings(max_examples=25, phases=[Phase.generate])
@given(
    lines=st.permutations([*report(0), *report(1), *TRAPS]),
    piece=st.integers(1, 900),
    parts=st.integers(1, 3),
    packed=st.booleans(),
)
def test_any_cutting_gives_the_graph_of_one_pass(tmp_path_factory, lines, piece, parts, packed):
    folder, text = tmp_path_factory.mktemp("cut"), (PREFIXES + "".join(lines)).encode()
    whole = open_graph(save(folder, text))
    cut = read_cut(save(folder, gzip.compress(text), "kb.ttl.gz") if packed else folder / "kb.ttl", piece, parts, 500)
    assert contents(cut) == contents(whole)
    assert (cut.problems, cut.types) == (whole.problems, whole.types)
    assert "fake" not in table(whole, "mentions", "mention")


@pytest.mark.parametrize("name", ["kb.ttl", "kb.ttl.gz"])
@pytest.mark.parametrize("fault", [":a :b ; .", ":a missing:b :c .", ":a :b <no end ; :c <x> .", ':a :b "open .'])
def test_a_syntax_error_names_its_true_line(tmp_path, name, fault):
    before = story(4) + TRAPS[0] + TRAPS[-1]
    text = (before + fault + "\n" + story(2)).replace("\n", "\r\n").encode()
    file = save(tmp_path, gzip.compress(text) if name.endswith("gz") else text, name)
    with pytest.raises(InputError, match=re.escape(f"{name}, line {before.count(chr(10)) + 1}: ")):
        read_cut(file, 400)


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("kb.ttl", b"", "holds no triples"),
        ("kb.ttl.gz", b"", "holds no triples"),
        ("kb.ttl", PREFIXES, "holds no triples"),
        ("kb.ttl", PREFIXES + ":a a :Person ; :knows :b .", "RDF but not AIF"),
        ("kb.ttl", TEXT[:-20], "may be cut off"),
        ("kb.ttl.gz", gzip.compress(TEXT)[:-9], "cut off"),
        ("kb.ttl.gz", gzip.compress(TEXT)[:-8] + bytes(8), "damaged"),
        ("kb.ttl.gz", TEXT, "not gzipped"),
        ("kb.ttl", gzip.compress(TEXT), "gzipped data"),
        ("kb.ttl", TEXT.decode().encode("utf-16"), "UTF-16"),
        ("kb.ttl", TEXT.replace(b"Guard", b"Gu\xe1rd"), "UTF-8"),
        ("kb.txt", TEXT, "not a graph by its name"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_one_bad_file_among_good_ones_is_named(tmp_path, name, data, cause):
    good = [save(tmp_path, TEXT, other) for other in ("a.ttl", "z.ttl")]
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        open_graph(*good, save(tmp_path, data, name))


@pytest.mark.parametrize(
    "text", [":system a aida:System .", "[] rdf:subject :a ; rdf:predicate rdf:type ; rdf:object :b ."]
)
def test_a_graph_without_anything_of_aif_to_read_is_refused(tmp_path, text):
    with pytest.raises(InputError, match=r"kb\.ttl.* not (an )?AIF"):
        open_graph(save(tmp_path, PREFIXES + text))


def test_a_literal_of_8_mb_is_kept_and_one_of_17_is_refused(tmp_path):
    quote = "x, y " * 1_700_000
    text = PREFIXES + ':a a aida:Entity ; aida:justifiedBy [ aida:source "D" ; skos:prefLabel "{}" ] .'
    assert open_graph(save(tmp_path, text.format(quote))).rows("spans", "element", ["D"])["quote"].item() == quote
    with pytest.raises(LimitError, match="16 MB"):
        open_graph(save(tmp_path, text.format(quote * 2)))


def test_deep_nesting_is_read_up_to_a_limit(tmp_path):
    deep = 30_000
    brackets = ":guard aida:privateData " + "[ aida:x " * deep + f'"{"<<(" * 200_000}"' + "]" * deep + "."
    assert open_graph(save(tmp_path, PREFIXES + NODES + brackets)).counts["mentions"] == 2
    with pytest.raises(LimitError, match="brackets are nested"):
        open_graph(save(tmp_path, PREFIXES + ":a :b " + "[ :a (" * 10 * deep))
    with pytest.raises(LimitError, match="triples are nested"):
        open_graph(save(tmp_path, PREFIXES + ":a :b " + '<<( :a :b # >> "\n' * deep + "1" + " )>>" * deep + " ."))


def test_a_prefix_that_blows_the_text_up_is_refused(tmp_path):
    text = f"@prefix p: <https://example.org/{'x' * 100_000}> . p:a p:b " + "1," * 100_000 + "1 ."
    with pytest.raises(LimitError, match="times as long"):
        open_graph(save(tmp_path, text))


@pytest.mark.parametrize("rest", [":a :b :c . " * 1000, ":a :b (" + "1 # .\n" * 2000], ids=["line", "statement"])
def test_text_that_cannot_be_cut_is_refused_past_a_limit(tmp_path, monkeypatch, rest):
    monkeypatch.setattr(turtle_pieces, "MAX_STATEMENT_BYTES", 2000)
    with pytest.raises(LimitError, match="no line ends a statement"):
        read_cut(save(tmp_path, PREFIXES + rest), 500)


@settings(max_examples=80)
@given(data=st.data(), packed=st.booleans())
def test_a_damaged_file_loads_or_raises_our_error(tmp_path_factory, data, packed):
    words = re.split(rb"( )", TEXT)
    odd = [b"", b'""', b"1e999", b"[]", b"()", b"<>", b"<<( :a :b :c )>>", b'"\\u0000\\r"@en', b"\xff", b"<", b'"']
    for place in data.draw(st.lists(st.sampled_from(range(0, len(words), 2)), min_size=1, max_size=2)):
        words[place] = data.draw(st.sampled_from(odd) | st.sampled_from(words))
    text = bytearray(gzip.compress(TEXT, mtime=0) if packed else b"".join(words))
    if packed:
        text[data.draw(st.integers(0, len(text) - 1))] ^= data.draw(st.integers(1, 255))
    file = save(tmp_path_factory.mktemp("damaged"), bytes(text), "kb.ttl.gz" if packed else "kb.ttl")
    try:
        graph = open_graph(file)
    except RashomonError as error:
        assert "kb.ttl" in str(error)
    else:
        assert set(table(graph, "edges", "subject")) <= set(table(graph, "mentions", "mention"))
