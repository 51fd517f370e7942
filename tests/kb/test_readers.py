"""Graphs as they are published and saved."""

import bz2
import json
import lzma

import pytest

import metakbqa
from metakbqa import ImportOptions, InputError, Interpreter, Question, import_kb, open_kb
from metakbqa.envs.language.graph import Graph
from metakbqa.kb.export import export
from metakbqa.linking.linker import Linker

PREFIXES = """@prefix : <http://e.org/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix foaf: <http://xmlns.com/foaf/0.1/> .
@prefix dc: <http://purl.org/dc/terms/> . @prefix schema: <https://schema.org/> .
@prefix wd: <http://www.wikidata.org/entity/> . @prefix wdt: <http://www.wikidata.org/prop/direct/> .
"""
WARD = """:Nurse a owl:Class ; rdfs:label "nurse" ; rdfs:subClassOf :Staff ; rdfs:comment "Cares." .
:Ward a owl:Class . :on a owl:ObjectProperty ; rdfs:label "works on" ; rdfs:domain :Nurse ; rdfs:range :Ward .
:w a :Ward ; rdfs:label "North (floor 2)" ; :name "North" .
:i a :Nurse, owl:NamedIndividual ; rdfs:label "Ida" ; :name "Ida" ; :on :w .
:o a :Nurse ; :name "Omar" ; :on :w .
"""
WIKIDATA = """wd:Q1 rdfs:label "Peru"@en ; wdt:P31 wd:Q8 ; wdt:P36 wd:Q2 ; <http://w/direct/P9> wd:Q2 .
wd:Q2 rdfs:label "Lima"@mul, "Limu"@ay ; wdt:P31 wd:Q7 . wd:Q7 wdt:P279 wd:Q9 . wd:Q9 rdfs:label "city"@en .
wd:P36 rdfs:label "capital"@en .
<http://w/P9> rdfs:label "seat"@en ; <http://wikiba.se/ontology#directClaim> <http://w/direct/P9> .
"""
FAMILY = """:ann :hasChild :bob . :dan :hasMother :ann . :ann :wed :carl . :eve a :Human .
:hasChild owl:inverseOf :hasParent . :hasMother rdfs:subPropertyOf :hasParent . :wed a owl:SymmetricProperty .
:Human owl:equivalentClass :Person . :called rdfs:subPropertyOf rdfs:label . :eve :called "Eva" .
"""


def labels(kb, program):
    interpreter = Interpreter(kb)
    return [interpreter.kb.label(node) for node in interpreter.steps(program)[1][-1][-1].members.tolist()]


@pytest.mark.parametrize(
    ("graph", "program", "answer"),
    [
        *(
            (f':a {p} "Al" ; :knows :b . :b {p} "Bo" .', "Select(Al, knows, *)", ["Bo"])
            for p in ("foaf:name", "schema:name", "dc:title")
        ),
        (':ada foaf:name "Lady L" ; :knows :b .', "Select(Ada, knows, *)", ["b"]),
        (':a foaf:name "Al" .', "Select(Al, name, *)", ["Al"]),
        (':a foaf:name "Al" ; :knows :b .', "Select(Al, -name, *) Follow(knows, *)", ["b"]),
        (':a :title "Manager" ; :label "EMI" ; :knows :a .', "Select(a, knows, *)", ["a"]),
        (WARD, "Select(North, -works on, *)", ["Ida", "Omar"]),
        (WARD, "Select(Ida, works on, *)", ["North (floor 2)"]),
        (WIKIDATA, "Select(Peru, capital, city)", ["Lima"]),
        (WIKIDATA, "Select(Peru, seat, *)", ["Lima"]),
        (FAMILY, "Select(ann, -has parent, *)", ["bob", "dan"]),
        (FAMILY, "Select(ann, has child, *)", ["bob", "dan"]),
        (FAMILY, "Select(carl, wed, *)", ["ann"]),
        (FAMILY, "All(Person)", ["Eva"]),
    ],
)
def test_rdf_as_it_is_published(write, tmp_path, graph, program, answer):
    kb = open_kb(write("g.ttl", PREFIXES + graph))
    assert labels(kb, program) == answer
    export(kb, tmp_path / "out.nt")
    assert open_kb(tmp_path / "out.nt").fingerprint == kb.fingerprint


def test_names_classes_and_properties_are_not_linked_or_worded_as_entities(write):
    kb = open_kb(write("g.ttl", PREFIXES + WARD))
    problem = Linker(Graph(kb)).ground(
        Question("Which nurse works on the ward North, and in what domain or class?")
    )
    assert [kb.id(entity.value) for entity in problem.entities] == ["http://e.org/w"]
    assert not {"domain", "range"} & {kb.label(kb.relation_node(r.value)) for r in problem.relations}
    assert {kb.label(type_.value) for type_ in problem.types} == {"nurse", "Staff", "Ward", "*"}
    assert {name for q in metakbqa.generate(kb, 40) for name in q.relations} == {"http://e.org/on"}


def test_relative_iris_belong_to_their_file(write, tmp_path):
    write("g/a.ttl", PREFIXES + '<#me> a :Person ; rdfs:label "Al" ; :knows <b.ttl#me> .')
    write("g/b.ttl", PREFIXES + '<#me> a :Person ; rdfs:label "Bo" .')
    assert labels(tmp_path / "g", "All(Person)") == ["Al", "Bo"]
    assert labels(tmp_path / "g", "Select(Al, knows, *)") == ["Bo"]


@pytest.mark.parametrize(
    "context", ["https://schema.org", ["http://schema.org/", {"x": "a:x"}], {"@vocab": "https://schema.org/"}]
)
def test_schema_org_s_context_is_known(write, context):
    film = {"@context": context, "@type": "Movie", "name": "Up", "director": {"name": "Pete"}}
    assert labels(write("a.jsonld", json.dumps(film)), "Select(Up, director, *)") == ["Pete"]


def test_an_invalid_iri_costs_one_triple_and_a_syntax_error_is_owned_up_to(write, tmp_path):
    path = write(
        "a.ttl", PREFIXES + ":a :p <http://e.org/x#y#z> ;\n :q :c ; :r :d .\n:b :p , ; :q :c .\n:e :p :f ."
    )
    kb = import_kb(path, tmp_path / "kb", ImportOptions(skip_invalid=True))
    assert kb.summary()["triples"] == 3
    assert (
        "skipped 1 invalid triple, and the rest of each" in kb.arrays.notes[0]
        and "a.ttl:7" in kb.arrays.notes[0]
    )


ZURICH, XML = "Zürich,in,Schweiz\n", "http://www.w3.org/1999/02/22-rdf-syntax-ns#"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", ZURICH.encode("cp1252")),
        ("a.csv", ZURICH.encode("utf-16")),
        ("a.csv.bz2", bz2.compress(ZURICH.encode())),
        ("a.csv.xz", lzma.compress(ZURICH.encode())),
        ("a.csv", "s,p,o\n" + ZURICH),
        ("a.csv", "from,to,type\nZürich,Schweiz,in\n"),
        ("a.owl", PREFIXES + ":Zürich :in :Schweiz ."),
        ("a.ttl", (PREFIXES + ":Zürich :in :Schweiz .").encode("utf-16")),
        (
            "a.rdf",
            f"""<?xml version="1.0" encoding="ISO-8859-1"?><r:RDF xmlns:r="{XML}" xmlns:e="http://e/">
            <r:Description r:about="http://e/Zürich"><e:in>Schweiz</e:in></r:Description></r:RDF>""".encode(
                "latin-1"
            ),
        ),
    ],
)
def test_ordinary_files_are_read(write, name, content):
    kb = open_kb(write(name, content))
    assert labels(kb, "Select(Zürich, in, *)") == ["Schweiz"] and kb.summary()["triples"] == 1
    assert labels(kb, "Select(Schweiz, -in, *)") == ["Zürich"]


@pytest.mark.parametrize("name", ["a.csv.bz2", "a.csv.xz", "a.csv.gz"])
def test_a_damaged_compressed_file_is_named(write, name):
    with pytest.raises(InputError, match="damaged or truncated"):
        open_kb(write(name, ZURICH))


@pytest.mark.parametrize("separator", "\t|")
def test_a_cell_may_start_with_a_quote(write, separator):
    rows = [('"Weird Al" Yankovic', "p", '"Heroes'), ('"Go', "p", "y"), ("z", "p", '12"'), ("x", "p", '"End')]
    kb = open_kb(write("kb.txt", "".join(separator.join(row) + "\n" for row in rows)))
    assert {(kb.id(s), "p", kb.id(o)) for s, o in zip(*kb.edges(0), strict=True)} == set(rows)


def test_a_quoted_cell_may_span_lines(write):
    kb = Interpreter(write("a.tsv", 's\tp\to\na\tp\t"one\n""two"" x\nthree"\nb\tp\tc\n'))
    assert kb.run("Select(a, p, *)") == ['one\n"two" x\nthree']


@pytest.mark.parametrize(
    ("content", "doubt"),
    [
        ("fruit,colour,taste\napple,red,sweet\nlemon,yellow,sour\n", "header of a table.*--as-tables"),
        ("Lima,Peru,97\nCusco,Peru,4\nQuito,Ecuador,20\n", "as a table does"),
        ("Lima,Peru,capital of\nQuito,Ecuador,capital of\n", "third column looks like the relations"),
        ("knows,ann,bob\nknows,bob,cy\nknows,cy,ann\n", "first column looks like the relations"),
        ("Lima,97,Peru\nCusco,4,Peru\n", "holds values"),
    ],
)
def test_not_any_three_columns_are_triples(write, content, doubt):
    with pytest.raises(InputError, match=doubt):
        open_kb(write("a.csv", content))


def test_questions_and_a_manifest_beside_a_graph_are_left_out_and_listed(write, rivers, cli):
    write("manifest.json", '{"name": "mine"}')
    write("q.csv", "question,answer,category\nWhere?,Wuhan,simple\nWhat?,Han,simple\n")
    for _ in ("imported", "cached"):
        status, out, _ = cli("kb", "info", rivers.parent)
        assert status == 0 and "not read as triples: manifest.json, q.csv" in out
    assert open_kb(rivers.parent).fingerprint == open_kb(rivers).fingerprint


def test_cells_that_differ_in_letter_case_are_one_thing_in_one_role(write, tmp_path):
    rows = "s,p,o\nLima,capital of,Peru\nCusco,Capital of,peru\nLUV,year,2012\nLuv,year,1967\n"
    rows += "Up,year,2009\nUp,year,1976\nIt,year,2017\nHer,year,2013\n"
    rows += "x,symbol,Co\ny,symbol,CO\nx,tag,lima\nx,tag,rain\nx,tag,sea\n"
    kb = Interpreter(write("a.csv", rows))
    assert kb.run("Select(Peru, -capital of, *)") == ["Cusco", "Lima"]
    assert kb.run("Select(Luv, year, *)") == ["1967"] and kb.run("Select(Co, -symbol, *)") == ["x"]
    assert "'CO' and 'Co', 'LUV' and 'Luv', 'Lima' and 'lima'" in kb.kb.arrays.notes[-1]
    apart = import_kb(write("a.csv", rows), tmp_path / "kb", ImportOptions(keep_case=True))
    assert Interpreter(apart).run("Select(Peru, -capital of, *)") == ["Lima"]
