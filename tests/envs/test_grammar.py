"""The masks: what a policy may write."""

import sqlite3
from contextlib import closing
from random import Random

import pytest

from metakbqa import Question
from metakbqa.envs.grammar import MAX_TOKENS, Grammar, Prefix, bits, is_legal
from metakbqa.envs.language.actions import ACTIONS
from metakbqa.envs.language.definitions import Action, shapes_after
from metakbqa.envs.language.graph import Graph
from metakbqa.envs.language.syntax import Syntax
from metakbqa.envs.tokens import STOP, tokens
from metakbqa.kb.opening import open_kb
from metakbqa.linking.linker import Linker

SHOP = """
CREATE TABLE customer (id INTEGER PRIMARY KEY, name TEXT, city TEXT, referrer INTEGER REFERENCES customer);
CREATE TABLE product (id INTEGER PRIMARY KEY, name TEXT, price REAL, remark TEXT);
CREATE TABLE sale (customer_id INTEGER REFERENCES customer, product_id INTEGER REFERENCES product, day DATE);
INSERT INTO customer VALUES (1, 'Ada', 'Lima', NULL), (2, 'Ben', 'Oslo', 1), (3, 'Cleo', 'Lima', 1);
INSERT INTO product VALUES (1, 'Kettle', 20.5, NULL), (2, 'Teapot', 12, NULL);
INSERT INTO sale VALUES (1, 1, '2020-01-02'), (1, 2, '2021-03-04'), (2, 2, '2021-05-06');
"""
UNTYPED = """subject,relation,object
Ada,knows,Ben
Ben,knows,Cleo
Cleo,lives in,Lima
Ada,lives in,Oslo
Ada,age,31
Ben,age,12
Ben,born,2012-03-04
"""
QUESTIONS = {
    "geography": [
        Question("Which 3 countries that border Peru or Chile have more than 1,000,000 people?"),
        Question("Is Lima the capital of Peru?", None, None, ("Lima", "Peru"), ("capital",), (), ()),
        Question("How many cities are there?", None, None, (), (), ("city",), ()),
        Question("Hello?"),
    ],
    "database": [
        Question('Which 2 customers in Lima bought a Teapot after 2020-06-01, or have "le" in their name?'),
        Question("What is the average price?"),
    ],
    "untyped": [
        Question("Who knows Ben, lives in Oslo and is over 30, or was born in 2012?"),
        Question("Who?"),
    ],
}


@pytest.fixture(scope="module")
def linkers(linker, tmp_path_factory):
    folder = tmp_path_factory.mktemp("graphs")
    with closing(sqlite3.connect(folder / "shop.sqlite")) as database:
        database.executescript(SHOP)
    (folder / "people.csv").write_text(UNTYPED)
    database, untyped = (Linker(Graph(open_kb(folder / name))) for name in ("shop.sqlite", "people.csv"))
    assert database.kb.tables and not untyped.kb.types
    return {"geography": linker, "database": database, "untyped": untyped}


def walk(grammar, random):
    """The prefixes of a random program. Some walks stop early, and some only when they must."""
    prefixes, haste = [Prefix()], random.choice([0, 0.3])
    while not prefixes[-1].stopped:
        legal = list(bits(sum(grammar.legal(prefixes[-1]))))
        stops = legal == [STOP] or (STOP in legal and random.random() < haste)
        token = STOP if stops else random.choice([token for token in legal if token != STOP])
        prefixes.append(grammar.advance(prefixes[-1], token))
    return prefixes


@pytest.fixture(scope="module", params=QUESTIONS)
def walks(linkers, request):
    linker, random = linkers[request.param], Random(0)
    grammars = [Grammar(linker.graph, linker.ground(question)) for question in QUESTIONS[request.param]]
    return [(grammar, walk(grammar, random)) for grammar in grammars for _ in range(40)]


def written(grammar, prefix):
    return f"{grammar.problem.text} {Syntax(grammar.graph).format(prefix.program)} {prefix[2]} {prefix[4:6]}"


def test_random_walks_meet_no_dead_end_and_end_in_time(walks):
    for grammar, prefixes in walks:
        for prefix in prefixes[:-1]:
            assert any(grammar.options(prefix)), written(grammar, prefix)
        assert prefixes[-1].program
        assert prefixes[-1].length == len(prefixes) - 1 <= MAX_TOKENS
    used = {step.definition for _, prefixes in walks for step in prefixes[-1].program}
    assert len(used) > 0.8 * len(ACTIONS)


def test_the_masks_do_not_depend_on_what_was_asked_before(linker):
    problem = linker.ground(QUESTIONS["geography"][2])
    syntax, shared = Syntax(linker.graph), Grammar(linker.graph, problem)
    for text in ("All(city) Group(*) Per(*, count)", "All(city) Group(*) Count"):
        prefix = shared.prefixes(Grammar(linker.graph, problem).spell(syntax.parse(text))[:-1])[-1]
        assert shared.legal(prefix) == Grammar(linker.graph, problem).legal(prefix), text


def test_a_token_has_one_tier(walks):
    for grammar, prefixes in walks:
        for prefix in prefixes:
            legal = [token for tier in grammar.legal(prefix) for token in bits(tier)]
            assert len(legal) == len(set(legal)), written(grammar, prefix)


def test_a_walk_s_program_is_spelled_by_legal_tokens_that_give_it_back(walks):
    for grammar, (*_, end) in walks:
        spelled, prefix = grammar.spell(end.program), Prefix()
        assert spelled, written(grammar, end)
        for token in spelled:
            assert any(tier >> token & 1 for tier in grammar.legal(prefix)), written(grammar, prefix)
            prefix = grammar.advance(prefix, token)
        assert prefix.stopped
        assert prefix.program == end.program


@pytest.mark.parametrize(
    ("graph", "program"),
    [
        ("geography", "Select(Peru, borders, *) Follow(borders, *) Inter(Brazil, borders, *)"),
        ("geography", "Find(Peru) Follow(borders / capital, *) Count"),
        ("geography", "All(country) Filter(capital / population, >, 1000000) Sort(area, descending) Top(3)"),
        ("geography", "All(country) Select(Peru, borders, *) Minus"),
        ("database", "All(customer) Filter(-sale.customer_id / sale.product_id / price, <, 15) Show(city)"),
        ("database", "All(sale) Group(sale.customer_id / city) Per(*, count)"),
        ("untyped", "Select(Ada, knows, *) Follow(knows / lives in, *)"),
    ],
)
def test_compositions_and_paths_are_legal(linkers, graph, program):
    assert is_legal(linkers[graph].graph, Syntax(linkers[graph].graph).parse(program))


@pytest.mark.parametrize(
    ("start", "name", "good", "bad"),
    [
        ("All(country)", "Sum", ["population"], ["capital"]),  # cities are no numbers
        ("All(city)", "Sum", ["population"], ["area"]),  # no city has one
        ("All(country)", "Sum", ["capital", "population"], ["capital", "area"]),
        ("All(country)", "Has", ["capital", "population"], ["population", "capital"]),  # a value ends a path
    ],
)
def test_a_path_that_the_schema_rules_out_is_illegal(linker, start, name, good, bad):
    syntax, kb = Syntax(linker.graph), linker.kb
    relations = {kb.label(node): 2 * at for at, node in enumerate(kb.relation_nodes)}
    programs = [
        (*syntax.parse(start), Action(ACTIONS[name], (tuple(relations[r] for r in path),)))
        for path in (good, bad)
    ]
    assert [is_legal(linker.graph, program) for program in programs] == [True, False]


@pytest.mark.parametrize(
    ("start", "legal", "illegal"),
    [
        ("", "All Find Select", "Stop Count Follow Inter"),
        ("All(country)", "Stop Count Follow Select", "And Or Minus"),
        ("All(country) Count", "Stop", "Follow Inter Sort"),
        ("All(country) All(city)", "And Or Minus", "Stop"),
        ("All(city) All(city) All(city) All(city)", "And Count", "Stop All Select"),
    ],
)
def test_an_action_needs_its_operands(linker, start, legal, illegal):
    grammar, prefix = Grammar(linker.graph, linker.ground(Question("Is Peru a country or a city?"))), Prefix()
    for step in Syntax(linker.graph).parse(start) if start else ():
        prefix = prefix._replace(stack=shapes_after(linker.graph.schema, prefix.stack, step))
    offered = {name for name, token in tokens().items() if sum(grammar.legal(prefix)) >> token & 1}
    assert offered >= set(legal.split())
    assert offered.isdisjoint(illegal.split())
