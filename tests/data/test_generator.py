"""Generated questions: their programs, answers and words, on graphs of every kind."""

import sqlite3
from collections import Counter
from contextlib import closing
from functools import cache
from pathlib import Path
from random import Random

import pytest

from metakbqa.data import cqa
from metakbqa.data.generation.clauses import Clause
from metakbqa.data.generator import generate, worded, write_splits
from metakbqa.data.question import Question
from metakbqa.data.records import read_answer
from metakbqa.envs.grammar import is_legal
from metakbqa.envs.language.actions import ACTIONS
from metakbqa.envs.language.definitions import Program
from metakbqa.envs.language.executor import execute
from metakbqa.envs.language.graph import Graph
from metakbqa.kb.errors import InputError
from metakbqa.kb.opening import open_kb

Pairs = list[tuple[Question, Program]]
PREFIXES = """
@prefix : <http://example.org/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""


@pytest.fixture(autouse=True)
def _own_cache(tmp_path_factory: pytest.TempPathFactory, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("METAKBQA_CACHE", str(tmp_path_factory.getbasetemp() / "generator-cache"))


@cache
def geography() -> tuple[Graph, Pairs]:
    graph = Graph(open_kb(None))
    return graph, worded(graph, 1500, 0)


def check(graph: Graph, pairs: Pairs) -> None:
    assert len({question.question.lower() for question, _ in pairs}) == len(pairs)
    for question, program in pairs:
        assert is_legal(graph, program), question.question
        assert question.answer == read_answer(execute(graph, program).value, ""), question.question


def checked(path: Path, count: int) -> Pairs:
    graph = Graph(open_kb(path))
    check(graph, pairs := worded(graph, count, 0))
    return pairs


def actions_in(pairs: Pairs) -> set[str]:
    return {action.definition.name for _, program in pairs for action in program}


def test_a_seed_decides_the_questions() -> None:
    first = [question for question, _ in geography()[1][:200]]
    assert generate(count=200) == first != generate(count=200, seed=1)


def test_programs_are_legal_and_give_the_answers() -> None:
    graph, pairs = geography()
    check(graph, pairs[:400])


def test_every_category_and_most_actions_occur() -> None:
    pairs = geography()[1]
    categories = Counter(question.category for question, _ in pairs)
    assert all(categories[category] > 10 for category in cqa.CATEGORIES)
    assert 0.35 < sum(categories[category] for category in cqa.CATEGORIES) / len(pairs) < 0.48
    assert len(actions_in(pairs)) > 0.8 * len(ACTIONS)  # some are rare, or need dates
    assert sum(question.answer == () for question, _ in pairs) < 0.08 * len(pairs)


def test_annotations_and_order_follow_the_program() -> None:
    graph, pairs = geography()
    for question, program in pairs:
        names = [action.definition.name for action in program]
        assert not question.ordered or "Sort" in names
        if names == ["All", "Filter"] and isinstance(entity := program[1].args[2], int):
            assert question.entities == (graph.kb.id(entity),)
            assert question.types == (graph.kb.id(program[0].args[0]),)
            assert question.numbers == ()
    assert any(question.ordered for question, _ in pairs)


def test_an_ontology_and_blank_nodes_are_never_worded(tmp_path: Path) -> None:
    facts = "".join(
        f':s{n} a :Ship; rdfs:label "Ship {"ABCDEFGH"[n]}"; :docksAt :p{n % 2}; :cargo [ :weight {n} ] .\n'
        for n in range(8)
    )
    (path := tmp_path / "ships.ttl").write_text(
        f"""{PREFIXES}
        :Ship a owl:Class; rdfs:subClassOf :Vehicle; rdfs:comment "It floats"; owl:disjointWith :Port .
        :docksAt a owl:ObjectProperty; rdfs:domain :Ship; rdfs:range :Port .
        :p0 a :Port; rdfs:label "Oslo" . :p1 a :Port; rdfs:label "Kobe" . {facts}"""
    )
    pairs = checked(path, 200)
    assert len(pairs) == 200
    for question, _ in pairs:
        assert "w3.org" not in repr((question.relations, question.types, question.answer))
        assert not any(entity.startswith("_:") for entity in question.entities or ())


def test_an_untyped_graph_without_values_has_chains(tmp_path: Path) -> None:
    random = Random(0)
    facts = [
        f"Film {film}\t{relation}\t{kind} {random.randrange(8)}\n"
        for film in range(30)
        for relation, kind in (("directed_by", "Director"), ("stars", "Actor"), ("stars", "Actor"))
    ]
    (path := tmp_path / "films.tsv").write_text("".join(facts))
    pairs = checked(path, 300)
    assert len(pairs) == 300 and not any(question.types for question, _ in pairs)
    assert any(len(action.relations) == 3 for _, program in pairs for action in program)


def test_a_database_has_dates_and_groups_and_names_no_unnamed_row(tmp_path: Path) -> None:
    with closing(sqlite3.connect(path := tmp_path / "shop.sqlite")) as database, database:
        database.execute("CREATE TABLE customer (id INTEGER PRIMARY KEY, name TEXT, city TEXT, age INTEGER)")
        database.execute(
            "CREATE TABLE purchase (id INTEGER PRIMARY KEY, customer_id REFERENCES customer (id), "
            "price REAL, order_date DATE, delivery_date DATE)"
        )
        for n, name in enumerate(["Ann Lee", "Bo Chan", "Cy Diaz", "Di Evans", "Ed Fox", "Flo Gray"]):
            database.execute(
                "INSERT INTO customer VALUES (?, ?, ?, ?)", (n, name, ["Oslo", "Kobe"][n % 2], 20 + n)
            )
        for n in range(30):
            days = [f"{2020 + n % 3}-0{1 + n % month}-1{n % 10}" for month in (7, 9)]
            database.execute("INSERT INTO purchase VALUES (?, ?, ?, ?, ?)", (n, n % 5, 2.5 * n, *days))
    pairs = checked(path, 500)
    assert {"Part", "Group", "Between", "Lacks"} <= actions_in(pairs)
    assert not any(e.startswith("purchase") for question, _ in pairs for e in question.entities or ())


def test_a_tiny_graph_gives_what_it_can(tmp_path: Path) -> None:
    (path := tmp_path / "one.tsv").write_text("Aurora\towner\tIngrid\n")
    questions = generate(path, 5000)
    assert 0 < len(questions) < 5000
    assert sum(write_splits(questions, tmp_path / "out").values()) == len(questions)


def test_a_graph_without_facts_is_refused(tmp_path: Path) -> None:
    (path := tmp_path / "names.ttl").write_text(f'{PREFIXES} :a a :Ship; rdfs:label "Aurora" .')
    with pytest.raises(InputError):
        generate(path)


def test_a_clause_agrees_with_its_place() -> None:
    docks, visited = Clause("dock at Oslo"), Clause("visited", subject="Aurora")
    assert (docks.said(False), docks.about("Vega")) == ("docks at Oslo", "does Vega dock at Oslo?")
    assert docks._replace(nay=" not").asked(True) == "do not dock at Oslo"
    assert (visited.following(True), visited.asked(True)) == ("that Aurora visited", "did Aurora visit")
