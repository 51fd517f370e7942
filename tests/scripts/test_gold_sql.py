"""The translator from SQL, against SQLite's own answers."""

import os
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

import pytest

pytest.importorskip("sqlglot")

from metakbqa.envs.language.definitions import Program
from metakbqa.envs.language.graph import Graph
from metakbqa.envs.language.syntax import Syntax
from metakbqa.envs.rewards import Gold
from metakbqa.kb.opening import import_kb
from scripts.gold import spider
from scripts.gold.sql_verdicts import RIGHT, UNEXPLAINED, Judge

HARBOUR = """
CREATE TABLE owner (id INTEGER PRIMARY KEY, first_name TEXT, last_name TEXT, age INTEGER);
CREATE TABLE port (id INTEGER PRIMARY KEY, name TEXT, depth TEXT);
CREATE TABLE ship (
    id INTEGER PRIMARY KEY, name TEXT, flag TEXT, tons INTEGER, owner_id INTEGER REFERENCES owner (id)
);
CREATE TABLE docking (ship_id INTEGER REFERENCES ship (id), port_id INTEGER REFERENCES port (id));
INSERT INTO owner VALUES (1, 'Ada', 'Berg', 61), (2, 'Ada', 'Dahl', 40), (3, 'Ole', 'Lund', 35);
INSERT INTO port VALUES (1, 'Oslo', '9'), (2, 'Bergen', '12'), (3, 'Kiel', '11');
INSERT INTO ship VALUES (1, 'Aurora', 'Malta', 900, 1), (2, 'Vega', 'Malta', 500, 1),
    (3, 'Lyra', 'Panama', 500, 2), (4, 'Mira', 'Norway', 700, 2), (5, 'Nova', 'Malta', 600, 1);
INSERT INTO docking VALUES (1, 1), (1, 2), (2, 1), (3, 2);
"""
OWNED = "FROM ship s JOIN owner o ON s.owner_id = o.id"
DOCKED = "SELECT s.name FROM ship s JOIN docking d ON d.ship_id = s.id JOIN port p ON p.id = d.port_id"
Translate = Callable[..., tuple[Program | None, str]]


@pytest.fixture(scope="module")
def harbour(tmp_path_factory: pytest.TempPathFactory) -> Iterator[tuple[Syntax, Translate]]:
    file = tmp_path_factory.mktemp("harbour") / "harbour.sqlite"
    with closing(sqlite3.connect(file)) as connection:
        connection.executescript(HARBOUR)
        judge = Judge(Graph(import_kb(file, file.with_name("store"))), file)

        def translate(sql: str, question: str = "", answer: str = "") -> tuple[Program | None, str]:
            gold = Gold(judge.index, tuple(connection.execute(answer or sql)), "ORDER BY" in sql)
            return judge.translate(question, sql, gold)

        yield Syntax(judge.graph), translate


@pytest.mark.parametrize(
    ("question", "sql", "program"),
    [
        ("", "SELECT tons FROM ship WHERE name = 'Vega'", "Find(Vega) Show(tons)"),
        ("", 'SELECT name FROM ship WHERE flag != "Malta"', "All(ship) Without(flag, =, Malta)"),
        (
            "names",
            "SELECT name FROM ship WHERE name LIKE '%ra'",
            "All(ship) Filter(name, ends, ra) Show(name)",
        ),
        (
            "how many Malta ships are over 550 tons",
            "SELECT count(*) FROM ship WHERE tons > 550 AND flag = 'Malta'",
            "All(ship) Filter(flag, =, Malta) Filter(tons, >, 550) Count",
        ),
        (
            "",
            f"SELECT avg(tons) {OWNED} WHERE first_name = 'Ada' AND last_name = 'Dahl'",
            "All(ship) Filter(owner, =, Ada Dahl) Average(tons)",
        ),
        (
            "",
            f"SELECT age, count(*) {OWNED} GROUP BY o.id HAVING sum(tons) > 1500",
            "All(ship) Group(owner) Per(tons, sum) Filter(*, >, 1500) Show(age) Per(*, count)",
        ),
        (
            "",
            "SELECT flag FROM ship GROUP BY flag ORDER BY count(*) DESC LIMIT 1",
            "All(ship) Group(flag) Per(*, count) Highest(*)",
        ),
        ("", "SELECT * FROM ship ORDER BY tons DESC LIMIT 2", "All(ship) Sort(tons, desc) Top(2) Describe"),
        (
            "",
            f"{DOCKED} WHERE p.name = 'Oslo' INTERSECT {DOCKED} WHERE p.name = 'Bergen'",
            "All(ship) Filter(docking, =, Oslo) Filter(docking, =, Bergen)",
        ),
        (
            "",
            "SELECT name FROM ship WHERE id NOT IN (SELECT ship_id FROM docking)",
            "All(ship) Lacks(docking)",
        ),
        (
            "",
            "SELECT name FROM ship WHERE tons > (SELECT avg(tons) FROM ship)",
            "All(ship) All(ship) Average(tons) Match(tons, >)",
        ),
        ("", "SELECT name FROM ship WHERE tons = (SELECT min(tons) FROM ship)", "All(ship) Lowest(tons)"),
        (
            "",
            "SELECT flag FROM ship WHERE tons < 600 EXCEPT SELECT flag FROM ship WHERE tons > 800",
            "All(ship) Filter(tons, <, 600) Follow(flag, *) "
            "All(ship) Filter(tons, >, 800) Follow(flag, *) Minus",
        ),
        (
            "",
            "SELECT name FROM ship WHERE tons = 700 "
            "UNION SELECT name FROM ship WHERE tons = 500 AND flag = 'Malta'",
            "All(ship) Filter(tons, =, 700) All(ship) Filter(tons, =, 500) Filter(flag, =, Malta) Or",
        ),
    ],
)
def test_queries_take_their_canonical_form(
    harbour: tuple[Syntax, Translate], question: str, sql: str, program: str
) -> None:
    syntax, translate = harbour
    assert translate(sql, question) == (syntax.parse(program), RIGHT)


@pytest.mark.parametrize(
    ("sql", "quirk"),
    [
        ("SELECT name FROM ship ORDER BY tons LIMIT 1", "a tie at LIMIT"),
        ("SELECT name FROM port ORDER BY depth DESC LIMIT 1", "numbers compared as text"),
        ("SELECT name FROM ship WHERE flag = 'malta'", "a value in another case"),
        ("SELECT count(*) FROM ship GROUP BY flag", "the grouped key is not selected"),
        ("SELECT name, count(*) FROM ship", "a bare column beside an aggregate"),
    ],
)
def test_a_quirk_keeps_its_program(harbour: tuple[Syntax, Translate], sql: str, quirk: str) -> None:
    program, verdict = harbour[1](sql)
    assert program and verdict == quirk


def test_a_quirk_needs_evidence(harbour: tuple[Syntax, Translate]) -> None:
    _, verdict = harbour[1]("SELECT name FROM ship ORDER BY tons DESC LIMIT 1", answer="SELECT 'Vega'")
    assert verdict == UNEXPLAINED


def test_a_cross_product_has_no_program(harbour: tuple[Syntax, Translate]) -> None:
    assert harbour[1]("SELECT tons, age FROM ship JOIN owner") == (None, "a join lacks its condition")


@pytest.mark.parametrize(("split", "stride", "right"), [("train", 5, 0.9), ("dev", 1, 0.84)])
def test_shares_on_spider(split: str, stride: int, right: float) -> None:
    data = Path(os.environ.get("METAKBQA_DATA", ""))
    if not (data / "spider.zip").is_file():
        pytest.skip("METAKBQA_DATA names no folder with spider.zip")
    verdicts = Counter(spider.example(data, r).verdict for r in spider.records(data, split)[::stride])
    assert verdicts[RIGHT] >= right * verdicts.total()
    assert sum(verdicts[cause] for cause in (RIGHT, *spider.GOLD_QUIRKS)) >= 0.95 * verdicts.total()
