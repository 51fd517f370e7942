"""The translators of people's gold queries: on tiny graphs, and their shares of the real data."""

import os
from collections import Counter
from pathlib import Path

import pytest

from metakbqa.envs.grammar import is_legal
from metakbqa.envs.language.executor import execute
from metakbqa.envs.language.graph import Graph
from metakbqa.envs.language.syntax import Syntax
from metakbqa.kb.errors import InputError
from metakbqa.kb.opening import import_kb
from scripts.gold import cqa, people
from scripts.gold.geoquery import BASE

GEOGRAPHY = f"""
@base <{BASE}> .
<state/north> a <State> ; <borders> <state/mid> ; <area> 10 .
<state/mid> a <State> ; <borders> <state/north>, <state/south> ; <area> 30 .
<state/south> a <State> ; <borders> <state/mid> ; <area> 20 .
<state/isle> a <State> ; <area> 5 .
<city/ash_no> a <City> ; <locatedIn> <state/north> ; <population> 700 .
<city/ash_so> a <City> ; <locatedIn> <state/south> ; <population> 100 .
<city/elm_so> a <City>, <MajorCity> ; <locatedIn> <state/south> ; <population> 900 .
<river/wend> a <River> ; <flowsThrough> <state/north>, <state/mid> ; <length> 80 .
"""
ZOO = """
@base <http://example.org/zoo/> .
<animal/ada> a <class/animal>, <class/is_tame> ; <weight> 4 ; <eats> <food/hay>, <food/oats> .
<animal/bo> a <class/animal> ; <weight> 9 ; <eats> <food/hay> .
<animal/cy> a <class/animal> ; <weight> 9 .
<food/hay> a <class/food> . <food/oats> a <class/food> .
<stay/1> a <class/stay> ; <guest> <animal/ada> ; <nights> 3 .
<stay/2> a <class/stay> ; <guest> <animal/bo> ; <nights> 8 .
"""
ANIMALS = "(call SW.getProperty (call SW.singleton en.animal) (string !type))"
BOS_WEIGHT = "(call SW.getProperty en.animal.bo (string weight))"
LONG_STAYS = (
    "((lambda s (call SW.filter (var s) (string nights) (string >) (number 5 en.night)))"
    " (call SW.domain (string guest)))"
)


def answered(folder: Path, turtle: str, name: str, query: str) -> tuple[str, object]:
    """The names of a query's actions, and its answer."""
    (folder / "kb.ttl").write_text(turtle)
    graph = Graph(import_kb(folder / "kb.ttl", folder / "kb"))
    program = people.translate(Syntax(graph), name, query)
    assert is_legal(graph, program)
    value = execute(graph, program).value
    short = sorted(str(item).rpartition("/")[2] for item in value) if isinstance(value, list) else value
    return " ".join(action.definition.name for action in program), short


@pytest.mark.parametrize(
    ("query", "actions", "answer"),
    [
        ("answer(size(cityid('ash', _)))", "Find Show", ["100", "700"]),
        ("answer(size(cityid('ash', 'so')))", "Find Show", ["100"]),
        ("answer(largest(city(loc_2(stateid('south')))))", "All Filter Highest", ["elm_so"]),
        ("answer(count(major(city(all))))", "All Count", 1),
        ("answer(city(loc_2(state(traverse_1(riverid('wend'))))))", "All Filter", ["ash_no"]),
        ("answer(river(loc_2(largest(state(all)))))", "All All Highest Match", ["wend"]),
        ("answer(exclude(state(all), next_to_2(state(all))))", "All Lacks", ["isle"]),
        ("answer(most(state(loc_1(city(all)))))", "All Per Highest", ["south"]),
        ("answer(sum(area_1(state(next_to_2(stateid('mid'))))))", "All Filter Sum", 30),
        ("answer(A,(state(A),const(B,riverid(wend)),traverse(B,A)))", "All Filter", ["mid", "north"]),
    ],
)
def test_geoquery(tmp_path: Path, query: str, actions: str, answer: object) -> None:
    assert answered(tmp_path, GEOGRAPHY, "geoquery", query) == (actions, answer)


@pytest.mark.parametrize(
    ("query", "actions", "answer"),
    [
        (f"(call .size {ANIMALS})", "All Count", 3),
        (f"(call SW.filter {ANIMALS} (string is_tame))", "All", ["ada"]),
        (f"(call SW.filter {ANIMALS} (string eats) (string ! =) en.food.oats)", "All Without", ["bo", "cy"]),
        (f"(call SW.filter {ANIMALS} (string weight) (string <) {BOS_WEIGHT})", "All Filter", ["ada"]),
        (
            f"(call SW.filter {ANIMALS} (string weight) (string =) {BOS_WEIGHT})",
            "All Find Follow Match",
            ["bo", "cy"],
        ),
        (f"(call SW.countSuperlative {ANIMALS} (string min) (string eats))", "All Per Lowest", ["cy"]),
        (f"(call SW.getProperty {LONG_STAYS} (string guest))", "All Filter", ["bo"]),
        (
            f"(call SW.aggregate (string sum) (call SW.getProperty {ANIMALS} (string weight)))",
            "All Follow Sum",
            13,
        ),
    ],
)
def test_overnight(tmp_path: Path, query: str, actions: str, answer: object) -> None:
    assert answered(tmp_path, ZOO, "overnight-zoo", f"(call SW.listValue {query})") == (actions, answer)


def test_an_unknown_function_is_named(tmp_path: Path) -> None:
    with pytest.raises(InputError, match="no reading of shuffle"):
        answered(tmp_path, ZOO, "overnight-zoo", f"(call SW.shuffle {ANIMALS})")


@pytest.fixture
def real_data() -> Path:
    if not (folder := os.environ.get("METAKBQA_DATA")) or not Path(folder).is_dir():
        pytest.skip("METAKBQA_DATA names no folder")
    return Path(folder)


@pytest.mark.parametrize(("prefix", "share"), [("geoquery", 0.98), ("overnight", 0.96)])
def test_the_share_of_real_queries(real_data: Path, prefix: str, share: float) -> None:
    names = [name for name in people.names(real_data) if name.startswith(prefix)]
    verdicts = Counter(example.verdict for name in names for example in people.examples(real_data, name))
    assert verdicts[people.RIGHT] >= share * verdicts.total() > 0, verdicts


def test_true_cqa_programs_are_right_and_legal(real_data: Path) -> None:
    checked = list(cqa.check(real_data, ["train"], every=100))
    assert checked
    assert not [(text, failures) for text, failures in checked if failures]
