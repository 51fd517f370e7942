"""Random programs over random graphs and databases: the executor, the SPARQL and the syntax agree."""

import json
import sqlite3
from collections import Counter
from contextlib import closing
from random import Random

import pyoxigraph
import pytest

from metakbqa import InputError, Interpreter
from metakbqa.envs.grammar import Grammar, Prefix, bits
from metakbqa.envs.language.actions import ACTIONS
from metakbqa.envs.language.evidence import supporting_triples
from metakbqa.envs.language.executor import apply, execute
from metakbqa.envs.language.reading import reading
from metakbqa.envs.language.sparql import to_sparql
from metakbqa.envs.language.tables import NULL, ExecutionError
from metakbqa.envs.problem import Candidate, Problem
from metakbqa.envs.tokens import STOP, tokens
from metakbqa.kb.export import ntriples
from metakbqa.kb.store import ANY
from metakbqa.kb.terms import term
from metakbqa.kb.values import XSD, read_number


def typed(text, name):
    return f'"{text}"^^<{XSD}{name}>'


HOSTILE = '" } \\u0022 {value} $1'
TIMES = ["1999-01-02 10:00", "1999-01-02T23:30:00-05:00", "1999-01-03 04:30:00+00", "1999-01-02T10:00:00.25"]
OBJECTS = {
    "n": ["1", "2", "2.5", "-3", "0.1", '"0.2"', '" 10 "', '"NA"', "9007199254740993", "9007199254740992"],
    "m": ["1", "2", "3", "2001", "0"],
    "s": ['"a"', '"b"@en', '"a"@en', '"Éa"', '"Straße"', json.dumps(HOSTILE)],
    "d": [
        typed("1999-01-02", "date"),
        typed("1999-01-02+14:00", "date"),
        typed("1999-01-02T10:00:00Z", "dateTime"),
        typed("1999-01-02T10:00:00.5Z", "dateTime"),
        typed("2001", "gYear"),
        typed("2001-05:00", "gYear"),
        typed("1999-03", "gYearMonth"),
        typed("0800-12-25", "date"),
        "2001",
        *(f'"{time}"' for time in TIMES),
    ],
}
NUMBERS = [1.0, 2.0, 3.0, 2.5, -3.0, 0.1, 1999.0, read_number("9007199254740993")]
TEXTS = ["a", "ea", "SS", "b", HOSTILE, "1999-01", "1999-01-02", "1999-01-03T04:30:00Z"]


def cqa_graph(random, folder):
    """With repeated objects and empty lists."""
    ids = [f"Q{n}" for n in range(7)]
    facts = {s: {p: random.choices(ids, k=random.randrange(4)) for p in ("P1", "P2")} for s in ids[:5]}
    files = {"wikidata_short_1": facts, "par_child_dict": {"T1": ids[:4], "T2": ids[3:]}}
    for name in ("wikidata_short_2", "items_wikidata_n", "filtered_property_wikidata4", *files):
        (folder / f"{name}.json").write_text(json.dumps(files.get(name, {})))
    return folder


def csv_graph(random, folder):
    """With ids that SPARQL must escape, and numbers and dates that are plain cells."""
    names = ["a b", "x> } #", 'q""q', "\\u003E", "a-b", "é", "_:b", "5%25"]
    objects = {
        "p": names,
        "q": names[:4],
        "n": ["1", "01", "2.5", "-3", "0.1", "NA", "9007199254740993"],
        "d": ["1999-01-02", "2001", *TIMES],
        "type": ["T", "U"],
    }
    rows = [(random.choice(names), p, random.choice(objects[p])) for p in list(objects) * 9]
    text = "subject,relation,object\n" + "".join(",".join(f'"{cell}"' for cell in row) + "\n" for row in rows)
    (folder / "g.csv").write_text(text, encoding="utf-8")
    return folder / "g.csv"


def rdf_graph(random, folder):
    names = [f"<http://x/{name}>" for name in ("e1", "e2", "e10", "aB_c", "%C3%89a", "ü", "b/")]
    objects = OBJECTS | {"p": names, "q": names}
    lines = [f"{random.choice(names)} <http://x/{p}> {random.choice(objects[p])} ." for p in "ppqnmmsd" * 6]
    lines += [f"{random.choice(names)} a <http://x/T{random.randrange(3)}> ." for _ in range(12)]
    rdfs = "http://www.w3.org/2000/01/rdf-schema#"
    labels = ['"Bea"@en', '"Zed"@en', '"Aa"@de', '"Mö"', '"e1"@fr']
    lines += [f"{random.choice(names)} <{rdfs}label> {random.choice(labels)} ." for _ in range(6)]
    lines += [f"<http://x/T0> <{rdfs}subClassOf> <http://x/T1> ."] * random.randrange(2)
    (folder / "g.ttl").write_text("\n".join(lines), encoding="utf-8")
    return folder / "g.ttl"


def database(random, folder):
    """With nulls, repeated rows, a text key, a dangling key and a table of two keys."""
    towns, texts = ["a b", "a-b", "Éa", "b"], ["a", "b", "Straße", HOSTILE, None]
    days = ["1999-01-02", "1999-03-01", "2001-01-02", None]
    tables = {
        "town (code TEXT PRIMARY KEY, size INTEGER, note TEXT)": [
            (code, random.choice([1, 2, 10, None]), None) for code in towns
        ],
        "person (id INTEGER PRIMARY KEY, name TEXT, age INTEGER, born DATE, town TEXT REFERENCES town)": [
            (n, *map(random.choice, (texts, [0, 2, 3, 1999, None], days, [*towns, None])))
            for n in range(6, 13)
        ],
        "sale (person INTEGER REFERENCES person, price REAL, units INTEGER, day DATE, kind TEXT)": [
            tuple(map(random.choice, (range(5, 12), [0.1, 0.2, 2.5, -3, None], [1, 2, 3], days, texts)))
            for _ in range(12)
        ],
        "visit (person INTEGER REFERENCES person, town TEXT REFERENCES town)": [
            (random.randrange(6, 13), random.choice(towns)) for _ in range(7)
        ],
    }
    with closing(sqlite3.connect(folder / "d.sqlite")) as connection, connection:
        for table, rows in tables.items():
            connection.execute(f"CREATE TABLE {table}")
            marks = ", ".join("?" * len(rows[0]))
            connection.executemany(f"INSERT INTO {table.split()[0]} VALUES ({marks})", rows)
    return folder / "d.sqlite"


def grammar_of(interpreter, random):
    kb = interpreter.kb
    nodes = kb.members(ANY).tolist()
    entities = [*random.sample(nodes, min(len(nodes), 12)), tuple(sorted(random.sample(nodes, 2)))]
    elements = (entities, range(0, 2 * len(kb.relation_nodes), 2), [*kb.types, ANY], [*NUMBERS, *TEXTS])
    return Grammar(interpreter.graph, Problem("", (), *(tuple(map(Candidate, part)) for part in elements)))


def random_program(grammar, random, used):
    """Favours the actions that were `used` least, and steps that run and keep some rows."""
    prefix, stack, length, names = Prefix(), (), random.randint(2, 7), list(tokens())
    for _ in range(40):
        if len(prefix.program) >= length and (len(stack) == 1 or len(prefix.program) > length + 2):
            break
        step = prefix
        while len(step.program) == len(prefix.program) and not step.stopped:
            legal = list(bits(sum(grammar.legal(step))))
            if step.definition is None and (actions := [token for token in legal if token != STOP]):
                token = random.choices(actions, [(1 + used[names[token]]) ** -3 for token in actions])[0]
            else:  # a path also ends at the next action, which `Stop` stands in for
                token = random.choice(legal)
            step = grammar.advance(step, token)
        if len(step.program) == len(prefix.program):
            continue
        action = step.program[len(prefix.program)]
        try:
            after = apply(grammar.graph, stack, action)
        except ExecutionError:
            continue
        if 0 < (size := len(after[-1].members)) < 200 or (not size and random.random() < 0.3):
            used[action.definition.name] += bool(stack)
            stack = after
            prefix = Prefix((*prefix.program, action), tuple(table.shape for table in stack))
    return prefix.program


class Engine:
    def __init__(self, kb):
        self.kb, self.store = kb, pyoxigraph.Store()
        self.store.load("".join(ntriples(kb)), pyoxigraph.RdfFormat.N_TRIPLES)
        spelled = pyoxigraph.Store()  # as the engine spells literals
        lines = (f"<a:{node}> <a:p> {term(kb.ids.text(node))} .\n" for node in range(kb.size))
        spelled.load("".join(lines), pyoxigraph.RdfFormat.N_TRIPLES)
        self.terms = {int(quad.subject.value[2:]): str(quad.object) for quad in spelled} | {NULL: ""}

    def check(self, result, query):
        """The same rows, as often, and in the same order if there is one."""
        ours = [
            [self.terms[node] for node in column.cells.tolist()]
            if column.holds_nodes
            else [rounded(row[at]) for row in result.rows()]
            for at, column in enumerate(result.columns)
        ]
        solutions = self.store.query(query)
        assert len(solutions.variables) == len(ours)
        theirs = [
            tuple(
                "" if cell is None else str(cell) if column.holds_nodes else rounded(cell.value)
                for cell, column in zip(row, result.columns, strict=True)
            )
            for row in solutions
        ]
        arranged = list if result.table.order else sorted
        assert arranged(theirs) == arranged(zip(*ours, strict=True))


def rounded(cell):
    if cell is None or str(cell).lower() in ("true", "false"):
        return "" if cell is None else str(cell).lower()
    return f"{round(float(cell), 12) + 0:.11g}"


def check_program(interpreter, engine, program):
    graph, syntax = interpreter.graph, interpreter.syntax
    engine.check(execute(graph, program), to_sparql(graph, program))
    for labels in (False, True):
        assert syntax.parse(syntax.format(program, labels)) == program
    assert reading(graph, program).endswith(".")
    for subject, relation, target in supporting_triples(graph, program, limit=5):
        assert target in graph.kb.neighbours(subject, graph.kb.relation(relation))


@pytest.mark.parametrize(("world", "seeds"), [(rdf_graph, 6), (csv_graph, 3), (database, 6), (cqa_graph, 2)])
def test_random_programs_give_what_their_sparql_gives(tmp_path_factory, monkeypatch, world, seeds):
    used = Counter()
    for seed in range(seeds):
        monkeypatch.setattr("metakbqa.envs.language.conditions.MANY", 1000 * (seed % 2))  # both of its ways
        interpreter = Interpreter(world(random := Random(seed), tmp_path_factory.mktemp("kb")))
        grammar, engine = grammar_of(interpreter, random), Engine(interpreter.kb)
        for _ in range(60):
            program = random_program(grammar, random, used)
            try:
                check_program(interpreter, engine, program)
            except Exception as error:
                error.add_note(f"seed {seed}: {interpreter.syntax.format(program)}")
                raise
    assert set(used) == set(ACTIONS) or world is cqa_graph  # which has no values


@pytest.mark.parametrize("step", ["Union(China, -flow, *)", "Follow(flow, *)"])
def test_a_long_program_translates_up_to_the_limit(rivers, step):
    interpreter = Interpreter(rivers)
    assert interpreter.sparql("All(river) " + step * 199).startswith("SELECT")
    with pytest.raises(InputError, match="nests too deeply"):
        interpreter.sparql("All(river) " + step * 999)


def test_a_query_that_doubles_with_each_action_is_refused(rivers):
    with pytest.raises(InputError, match="too many times in a row"):
        Interpreter(rivers).sparql("All(river) " + "Highest(length)" * 40)
