"""Speed rows for the base model, on graphs that it has never seen. The encoder is already on disk."""

import os
import sqlite3
import tempfile
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from random import Random
from unittest import mock

import metakbqa
from benchmarks.synthetic import word
from benchmarks.workbench import Figures, Workbench, command, latencies, timed
from metakbqa.data.splits import Splits

PEOPLE, FILMS = 2_000, 3_000  # with 3 and 8 triples each, 30,000
TABLES, COLUMNS, ROWS = 100, 20, 50
THINGS = "customer order product supplier store invoice shipment contract vehicle project".split()
KINDS = "retail online foreign archived pending internal seasonal regional premium trial".split()
MEASURES = (
    "price cost weight height width volume rating discount tax margin balance quantity duration score budget "
    "distance age"
).split()


def _name(number: int) -> str:
    return f"{word(number * 7919 + 1)} {word(number * 31 + 5)}".title()


def write_films(path: Path) -> list[str]:
    """Returns questions on them."""
    random, people = Random(0), list(map(_name, range(PEOPLE)))
    films, lines = list(map(_name, range(PEOPLE, PEOPLE + FILMS))), ["subject,relation,object"]
    for person in people:
        lines += [f"{person},type,person", f"{person},born in,{word(random.randrange(50)).title()}"]
        lines.append(f"{person},birth year,{random.randrange(1920, 2000)}")
    for film in films:
        director, *actors = random.sample(people, 5)
        lines += [f"{film},type,film", f"{film},directed by,{director}"]
        lines += [f"{film},starring,{actor}" for actor in actors]
        lines += [
            f"{film},year,{random.randrange(1950, 2025)}",
            f"{film},minutes,{random.randrange(70, 200)}",
        ]
    path.write_text("\n".join(lines))
    return [f"Who directed {film}?" for film in films[:21]]


def write_wide(path: Path) -> list[str]:
    """Each table has a key, a name, a foreign key and numbers. Returns questions on them."""
    random, names = Random(0), [f"{kind}_{thing}" for kind in KINDS for thing in THINGS][:TABLES]
    measures = MEASURES[: COLUMNS - 3]
    with closing(sqlite3.connect(path)) as database, database:
        for at, name in enumerate(names):
            parent, numbers = names[at // 2], ", ".join(f"{measure} INTEGER" for measure in measures)
            link = f"{parent}_id INTEGER REFERENCES {parent}"
            database.execute(f"CREATE TABLE {name} (id INTEGER PRIMARY KEY, name TEXT, {link}, {numbers})")
            rows = [
                (
                    row,
                    _name(at * ROWS + row),
                    random.randrange(ROWS),
                    *random.sample(range(999), len(measures)),
                )
                for row in range(ROWS)
            ]
            database.executemany(f"INSERT INTO {name} VALUES (?{', ?' * (COLUMNS - 1)})", rows)
    forms = "What is the average {} of the {}s?", "Show the {} of each {}.", "By {}, which is the top {}?"
    return [
        random.choice(forms).format(random.choice(measures), name.replace("_", " "))
        for name in random.sample(names, 21)
    ]


def _asking(bench: Workbench, kb: Path, questions: Sequence[str]) -> Figures:
    """`ask` as a whole process with an empty cache and then with a filled one, and warm from Python."""
    arguments = "ask", "--kb", kb, "--set", f"device={bench.device}", questions[0]
    with tempfile.TemporaryDirectory(dir=bench.work) as cache:
        first, again = (command(*arguments, env={"METAKBQA_CACHE": cache}) for _ in range(2))
        figures = {"first_seconds": first.seconds, "again_seconds": again.seconds, "peak_gb": first.peak_gb}
        with mock.patch.dict(os.environ, METAKBQA_CACHE=cache):
            return figures | latencies(metakbqa.load(kb=kb, settings={"device": bench.device}), questions)


def _asking_new(bench: Workbench, name: str, write: Callable[[Path], list[str]]) -> Figures:
    bench.work.mkdir(parents=True, exist_ok=True)
    (path := bench.work / name).unlink(missing_ok=True)
    return _asking(bench, path, write(path))


def first_answer(bench: Workbench) -> Figures:
    """On a CSV file of 30,000 triples, which the first process also imports."""
    return _asking_new(bench, "films.csv", write_films)


def wide_database(bench: Workbench) -> Figures:
    """On an SQLite file of 2,000 columns."""
    return _asking_new(bench, "wide.sqlite", write_wide)


def large_ask(bench: Workbench) -> Figures:
    """On the large synthetic store, from its questions' raw text."""
    questions = Splits(bench.synthetic / "questions").read("test")[:51]
    return _asking(bench, bench.large_store, [question.question for question in questions])


def base_model(bench: Workbench, asked: int = 100, predicted: int = 1_000) -> Figures:
    """A warm `ask`, and then `predict` on other questions, both from raw text."""
    questions = [question.raw() for question in Splits(bench.questions).read("test")]
    Random(0).shuffle(questions)
    run = metakbqa.load(kb=bench.kb, settings={"device": bench.device})
    figures = latencies(run, [question.question for question in questions[: asked + 1]])
    seconds, answers = timed(lambda: list(run.predict(questions[asked + 1 :][:predicted])))
    return figures | {"predict_per_second": len(answers) / seconds}
