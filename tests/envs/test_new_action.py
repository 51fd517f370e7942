"""An action is one definition: it can be typed, translated, searched for and written by a policy."""

import re
from math import comb
from pathlib import Path

import pyoxigraph
import pytest

import metakbqa
from metakbqa import Interpreter, Question
from metakbqa.envs.language import definitions, graph, shapes
from metakbqa.envs.language.actions import ACTIONS
from metakbqa.envs.language.definitions import SET, action, with_total
from metakbqa.envs.language.sparql_rows import aggregate
from metakbqa.envs.language.tables import total
from metakbqa.kb.export import ntriples

PAGE = Path(__file__).parents[2] / "docs" / "architecture.md"
CLUBS = dict(zip("Lima Oslo Cairo Quito Hanoi Dakar Perth Turin".split(), range(5, 13), strict=True))


@pytest.fixture(autouse=True)
def usual_actions():
    before = set(ACTIONS)
    yield
    for name in set(ACTIONS) - before:
        del ACTIONS[name]


@pytest.fixture
def pairs():
    """No short program of the usual actions gives its result, so a search can only succeed by using it."""

    def translate(query, top):
        name = query.variable()
        return top.with_total(name, aggregate({name: "COUNT(*) * (COUNT(*) - 1) / 2"}, top.nodes))

    @action("Pairs", (), SET, with_total(), "count the [pairs] of them", sparql=translate)
    def pairs(graph, top):
        """Adds to the answer how many pairs the members can form."""
        return top.with_total(total("pairs", comb(len(top.nodes), 2)))


@pytest.fixture
def clubs(write):
    players = [(f"{club[:2]}{'x' * at}son", club) for club, size in CLUBS.items() for at in range(size)]
    rows = [f"{player},plays for,{club}\n{player},type,player\n" for player, club in players]
    rows += [f"{club},type,club\n" for club in CLUBS]
    return write("clubs.csv", "subject,relation,object\n" + "".join(rows))


def by_sparql(interpreter, program):
    oracle = pyoxigraph.Store()
    oracle.load("".join(ntriples(interpreter.kb)), pyoxigraph.RdfFormat.N_TRIPLES)
    return [row[0].value for row in oracle.query(interpreter.sparql(program))]


def test_the_example_of_the_docs_is_typed_and_translated(rivers):
    example = re.search(r"(?s)## Adding an action.*?```python\n(.*?)```", PAGE.read_text())[1]
    exec(example, vars(shapes) | vars(graph) | vars(definitions))
    interpreter, program = Interpreter(rivers), "Select(China, -flow, *) Only(Indus)"
    assert interpreter.syntax.format(interpreter.syntax.parse(program)) == program
    assert interpreter.run(program) == ["Indus"]
    assert interpreter.run(program.replace("Indus", "Ganges")) == []
    assert [iri.rpartition(":")[2] for iri in by_sparql(interpreter, program)] == ["Indus"]


def test_a_new_action_is_found_from_answers_and_then_written_for_a_new_question(pairs, clubs, tmp_path):
    *taught, (asked, answer) = [
        (f"How many pairs of players play for {club}?", comb(size, 2)) for club, size in CLUBS.items()
    ]
    assert metakbqa.load(kb=clubs).ask(asked, guess=True).answer != answer
    settings = {
        "device": "cpu",
        "search.rounds": 1,
        "train": {"min_steps": 40, "epochs": 0, "batch": 4, "lr": 3e-3, "reinforce_steps": 0},
        "meta.steps": 0,
    }
    run = metakbqa.train(clubs, [Question(*pair) for pair in taught], tmp_path / "run", settings=settings)
    written = run.ask(asked, adapt=False, guess=True)
    assert "Pairs" in written.program and written.answer == answer

    interpreter = Interpreter(clubs)
    assert interpreter.run(written.program) == answer
    assert list(map(float, by_sparql(interpreter, written.program))) == [answer]
