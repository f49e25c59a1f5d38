"""What each form of AIF means."""

from datetime import date

import pyoxigraph as ox
import pytest
from aif_text import NODES, PREFIXES, attacker, contents, member, span, statement, story, sure, table

from rashomon.graph.build import open_graph


@pytest.fixture
def read(tmp_path):
    def read(*texts, prefixes=PREFIXES):
        files = [tmp_path / f"{number}.ttl" for number in range(len(texts))]
        for file, text in zip(files, texts, strict=True):
            file.write_text(prefixes + text, encoding="utf-8")
        return open_graph(*files)

    return read


def test_an_edge_keeps_who_said_it_and_how_surely(read):
    quoted = span("D1", 7, f'{sure(0.25)} ; skos:prefLabel "The \\"Guard\\"\\nfired!"')
    compound = f"[ a aida:CompoundJustification ; aida:containedJustification {quoted} ]"
    graph = read(NODES + attacker(f"{sure(0.5)} ; aida:justifiedBy {compound}", ":edge"))
    assert table(graph, "edges", "iri", "subject", "predicate", "object", "confidence", "source", "stance") == [
        ("https://example.org/edge", "attack", "Attack_Attacker", "guard", 0.5, "D1", "asserted")
    ]
    assert table(graph, "spans", "kind", "document", "element", "start", "end", "confidence", "quote") == [
        ("text", "D1", "D1T", 7, 12, 0.25, 'The "Guard"\nfired!')
    ]
    assert table(graph, "spans", "owner") == table(graph, "edges", "edge")
    assert table(graph, "names", "mention", "name", "key", "form") == [("guard", "Red Guard", "red guard", "name")]
    assert (graph.profile, graph.ontology, graph.problems) == ("2019", "https://example.org/ontology#", {})
    assert graph.predicates == {"Attack_Attacker": 1}


def test_a_missing_confidence_is_the_justifications_or_else_one(read):
    compound = f"[ aida:containedJustification {span('D2', more=sure(0.125))} ; {sure(0.75)} ]"
    edges = [attacker(f"aida:justifiedBy {span('D1', more=sure(0.25))}"), attacker(f"aida:justifiedBy {compound}")]
    graph = read(NODES + "".join(edges) + attacker())
    assert table(graph, "edges", "source", "confidence") == [("", 1), ("D1", 0.25), ("D2", 0.75)]


def test_an_edge_has_a_row_for_each_source(read):
    graph = read(NODES + attacker(f"aida:justifiedBy {span('D1')}, {span('D1', 9)}, {span('D2')}"))
    assert table(graph, "edges", "source") == ["D1", "D2"]
    assert len(set(table(graph, "edges", "edge"))) == 1


@pytest.mark.parametrize(("documents", "source"), [(["D1", "D1"], "D1"), (["D1", "D2"], "")])
def test_an_edge_without_evidence_takes_the_only_source_of_its_subject(read, documents, source):
    spans = ", ".join(span(document, start) for start, document in enumerate(documents))
    graph = read(NODES + statement(":attack", "rdf:type", "ont:Attack", f"aida:justifiedBy {spans}") + attacker())
    assert table(graph, "edges", "source") == [source]


def test_edges_on_mention_ids_reach_the_nodes_and_keep_their_tellings_apart(read):
    def mentioned(node, mention, document):
        return statement(node, "rdf:type", "ont:Thing", f"aida:justifiedBy {span(document, more=f'aida:ID {mention}')}")

    mentions = mentioned(":attack", ":v1", "D1") + mentioned(":attack", ":v2", "D2") + mentioned(":guard", ":e1", "D1")
    graph = read(NODES + mentions + "".join(statement(v, "ont:A_B", ":e1") for v in (":v1", ":v2", ":v3")))
    assert table(graph, "edges", "subject", "object", "source") == [
        ("attack", "guard", "D1"),
        ("attack", "guard", "D2"),
    ]
    assert len(set(table(graph, "edges", "telling"))) == 2
    assert graph.problems == {"edges with an end that is not declared": 1}


def test_all_kinds_of_justification_are_kept(read):
    corners = zip(("UpperLeftX", "UpperLeftY", "LowerRightX", "LowerRightY"), (1, 2, 3, 4), strict=True)
    box = "aida:boundingBox [" + "".join(f"aida:boundingBox{corner} {value} ; " for corner, value in corners) + "]"
    graph = read(f""":guard a aida:Entity ;
        aida:informativeJustification _:image ;
        aida:justifiedBy _:image,
            [ a aida:KeyFrameVideoJustification ; aida:source "V" ; aida:keyFrame "V_1" ; {box} ],
            [ a aida:ShotVideoJustification ; aida:source "V" ; aida:shot "V_2" ],
            [ a aida:AudioJustification ; aida:source "A" ; aida:startTimestamp 1.5 ; aida:endTimestamp 2e0 ] .
        _:image a aida:ImageJustification ; aida:source "I" ; {box} .""")
    assert table(graph, "spans", "kind", "document", "informative", "frame", "left", "bottom", "start", "end") == [
        ("audio", "A", False, None, None, None, 1.5, 2),
        ("image", "I", True, None, 1, 4, None, None),
        ("key_frame", "V", False, "V_1", 1, 4, None, None),
        ("shot", "V", False, "V_2", None, None, None, None),
    ]


def test_a_cluster_gives_its_handle_and_links_to_its_prototype(read):
    cluster = ':c aida:prototype :guard ; aida:handle "Guard" ; aida:link [ aida:linkTarget "KB:1" ] .'
    graph = read(NODES + ":they a aida:Entity ." + cluster + member(":they", ":c", 0.0625) + member(":nobody", ":c"))
    assert table(graph, "memberships", "mention", "confidence", "prototype") == [
        ("guard", 1, True),
        ("they", 0.0625, False),
    ]
    assert ("guard", "Guard", "label") in table(graph, "names", "mention", "name", "form")
    assert table(graph, "links", "mention", "target", "confidence") == [("guard", "KB:1", 1)]
    assert graph.problems == {"memberships of undeclared nodes": 1}


def test_a_prototype_that_is_a_member_keeps_its_own_confidence(read):
    graph = read(NODES + ":c aida:prototype :guard ." + member(":guard", ":c", 0.5))
    assert table(graph, "memberships", "confidence", "prototype") == [(0.5, True)]


@pytest.mark.parametrize(
    ("on_edge", "on_event", "stance"),
    [
        ("aida:attributes aida:Negated", "", "negated"),
        ("aida:attributes aida:Hedged", "", "hedged"),
        ("", "aida:attributes aida:Irrealis", "irrealis"),
        ("aida:attributes aida:Hedged", "aida:attributes aida:Negated", "negated"),
        ("aida:attributes aida:Negated, aida:Generic", "", "generic"),
        ("", "aida:realis [ aida:realisValue ont:Generic ]", "generic"),
        ("", "aida:realis [ aida:realisValue ont:Actual ]", "asserted"),
    ],
)
def test_what_is_not_asserted_is_never_read_as_asserted(read, on_edge, on_event, stance):
    graph = read(NODES + f":attack a aida:Event ; {on_event} ." + attacker(on_edge))
    assert table(graph, "edges", "stance") == [stance]


@pytest.mark.parametrize(("second", "stance"), [("aida:attributes aida:Negated", "negated"), ("", "asserted")])
def test_a_prototype_takes_the_stance_on_which_its_members_agree(read, second, stance):
    members = f":one a aida:Event ; aida:attributes aida:Negated . :two a aida:Event ; {second} ."
    graph = read(
        NODES + members + ":c aida:prototype :attack ." + member(":one", ":c") + member(":two", ":c") + attacker()
    )
    assert table(graph, "edges", "stance") == [stance]


def test_a_negated_type_is_no_type_and_a_hedged_one_counts_for_less(read):
    types = [
        statement(":guard", "rdf:type", f"ont:{way}", f"aida:attributes aida:{way}") for way in ("Negated", "Hedged")
    ]
    assert table(read(NODES + "".join(types)), "types", "label", "confidence") == [("Hedged", 0.5)]


def when(way, year=None, month=None, day=None):
    fields = {"timeType": way, "year": year, "month": month and f"--{month}", "day": day and f"---{day}"}
    return "[ " + "".join(f'aida:{name} "{value}" ; ' for name, value in fields.items() if value) + "]"


@pytest.mark.parametrize(
    ("start", "bounds", "problem"),
    [
        (when("ON", "2032"), [(date(2032, 1, 1), date(2032, 12, 31))], None),
        (when("ON", "2032", "02"), [(date(2032, 2, 1), date(2032, 2, 29))], None),
        (when("BEFORE", "2032", "02", "03"), [(None, date(2032, 2, 3))], None),
        (f"{when('AFTER', '2031', '05')}, {when('BEFORE', '9999', '12', '31')}", [(date(2031, 5, 1), None)], None),
        (when("AFTER", "0001", "01", "01"), [], None),
        (when("UNKNOWN"), [], None),
        (when("ON", "2031", "02", "30"), [], "impossible dates"),
        (when("ON", "2031", "13"), [], "impossible dates"),
        (when("ON", "soon"), [], "impossible dates"),
        (when("ON", None, "02"), [], "dates without a year"),
        (f"{when('AFTER', '2032')}, {when('BEFORE', '2031')}", [], "times that end before they begin"),
    ],
)
def test_times_become_bounds(read, start, bounds, problem):
    graph = read(f":attack a aida:Event ; aida:ldcTime [ aida:start {start} ] .")
    assert table(graph, "times", "start_after", "start_before") == bounds
    assert graph.problems == ({problem: 1} if problem else {})


def test_mutual_exclusions_list_the_edges_of_each_alternative(read):
    edges = "".join(attacker(f"aida:justifiedBy {span(name)}", name) for name in (":a", ":b", "_:c"))
    options = ", ".join(f"[ aida:alternativeGraph [ aida:subgraphContains {part} ] ]" for part in (":a, :b", "_:c"))
    graph = read(NODES + edges + f"[] a aida:MutualExclusion ; aida:alternative {options} .")
    rows = graph.scan("exclusions").join(graph.scan("edges"), on="edge").collect()
    assert rows["exclusion"].n_unique() == 1
    assert sorted(sorted(part["source"]) for part in rows.partition_by("alternative")) == [[":a", ":b"], ["_:c"]]


def test_2022_has_words_for_roles_and_one_confidence_for_all(read):
    prefixes = PREFIXES.replace("https://tac.nist.gov/tracks/SM-KBP/2019/", "https://example.org/com/ncc/aif/")
    edge = '[] a aida:ArgumentStatement ; rdf:subject :attack ; rdf:predicate "A0_pag" ; rdf:object :guard ; '
    typed = statement(":guard", "rdf:type", '"Q5"', "aida:confidence :c")
    graph = read(NODES + edge + "aida:confidence :c . :c aida:confidenceValue 0.5 ." + typed, prefixes=prefixes)
    assert table(graph, "edges", "predicate", "confidence") == [("A0_pag", 0.5)]
    assert (graph.profile, graph.ontology, graph.types) == ("2020", "", {"Q5": 1})


def test_early_2018_has_undeclared_nodes_and_relations_as_single_statements(read):
    prefixes = PREFIXES + "@prefix aida: <http://www.isi.edu/aida/interchangeOntology#> .\n"
    types = statement(":a", "rdf:type", "ont:Person") + statement(":b", "rdf:type", "ont:Person")
    graph = read(types + f":r a ont:dislikes ; rdf:subject :a ; rdf:object :b ; {sure(0.5)} .", prefixes=prefixes)
    assert table(graph, "mentions", "mention", "kind") == [("a", "entity"), ("b", "entity"), ("r", "relation")]
    assert table(graph, "edges", "subject", "predicate", "object") == [
        ("r", "dislikes_Object", "b"),
        ("r", "dislikes_Subject", "a"),
    ]
    assert len(set(table(graph, "edges", "edge"))) == 2
    assert graph.profile == "2018"


def test_a_copy_of_a_file_adds_nothing(read):
    text = story(4) + NODES + attacker(name=":edge") + "_:k aida:prototype :guard ." + member(":guard", "_:k")
    assert contents(read(text, text)) == contents(read(text))


def test_two_files_that_both_use_b0_keep_their_values_apart(read):
    texts = [
        NODES + attacker("aida:confidence _:b0", f":e{n}") + f"_:b0 aida:confidenceValue {n / 4} ." for n in (1, 2)
    ]
    assert table(read(*texts), "edges", "confidence") == [0.25, 0.5]


def test_blank_nodes_get_the_same_names_in_every_run(read):
    text = statement("[ a aida:Event ]", "ont:A_B", '[ a aida:Entity ; aida:hasName "x" ]')
    first, second = (table(read(text), "edges", "subject", "object") for _ in range(2))
    assert first == second
    assert len(set(first[0])) == 2


def test_what_cannot_be_used_is_counted_and_private_data_is_dropped(read):
    text = f"""{NODES} :guard aida:privateData [ aida:jsonContent "secret" ] ; ont:colour "red" .
        :ghost aida:hasName "Ghost" . [] rdf:subject :attack .
        {attacker(f"{sure(7)} ; aida:justifiedBy :nothing")} {attacker(sure('"high"'), ":edge")}"""
    graph = read(text)
    assert graph.problems == {
        "confidences outside 0 to 1, read as the nearer of those": 1,
        "confidences, offsets or corners that are not numbers": 1,
        "justifications that lead to no span": 1,
        "names of undeclared nodes": 1,
        "statements without a subject, predicate or object": 1,
        "triples whose property is not part of AIF": 1,
    }
    assert table(graph, "edges", "confidence") == [1, 1]
    assert not any(b"secret" in file.read_bytes() for file in graph.path.iterdir())


def test_every_real_folder_loads(shared):
    graphs = {folder.name: open_graph(folder) for folder in (shared / "data/kbs").iterdir()}
    years = {name: graph.profile for name, graph in graphs.items() if "20" in name}
    assert years == {name: next(y for y in ("2018", "2019", "2020") if y in name.replace("22", "20")) for name in years}
    assert all(graph.counts["mentions"] for graph in graphs.values())
    mh17 = graphs["ldc-2018-seedling"].scan("edges").collect()
    assert (mh17["edge"].n_unique(), mh17.n_unique(["subject", "predicate", "object"])) == (1341, 506)
    assert "" not in mh17["source"]


def test_real_edges_are_those_that_sparql_finds(shared):
    files = sorted((shared / "data/kbs/ta1-2019").iterdir())
    store = ox.Store()
    for file in files:
        store.load(path=file)
    found = store.query("""
        PREFIX rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#>
        PREFIX a: <https://tac.nist.gov/tracks/SM-KBP/2019/ontologies/InterchangeOntology#>
        SELECT DISTINCT ?edge ?document ?start ?confidence {
            ?edge rdf:subject [] ; a:confidence/a:confidenceValue ?confidence ;
                a:justifiedBy/a:containedJustification [ a:sourceDocument ?document ; a:startOffset ?start ] }""")
    expected = {(edge.value, doc.value, float(start.value), float(value.value)) for edge, doc, start, value in found}
    graph = open_graph(*files)
    rows = graph.scan("edges").join(graph.scan("spans"), left_on="edge", right_on="owner").drop_nulls("start")
    assert set(rows.select("iri", "source", "start", "confidence").collect().rows()) == expected
