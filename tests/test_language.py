import json
import zipfile
from contextlib import suppress
from decimal import Decimal
from random import Random

import pyoxigraph
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metakbqa import InputError, Interpreter
from metakbqa.data.splits import Splits
from metakbqa.envs.actions import ACTIONS, COMPARISONS, Action, Arg
from metakbqa.envs.columns import OPERATORS
from metakbqa.envs.evidence import supporting_triples
from metakbqa.envs.executor import apply, execute, to_sparql, value
from metakbqa.envs.rewards import gold_of, reward
from metakbqa.envs.state import ExecutionError, Phase, State
from metakbqa.kb.export import ntriples
from metakbqa.kb.store import ANY
from metakbqa.kb.terms import term
from metakbqa.kb.values import Kind, read_number


@pytest.mark.parametrize(
    ("program", "answer"),
    [
        ("Select(China, flow, river), Interp(India, flow, river), Count", 2),
        ("Select(Pakistan, -flow, river) Union(Wuhan, -flow, *)", ["Han", "Indus", "Yangtze"]),
        ("select(china, flow, river) diff(india, flow, river)", ["Yangtze"]),
        ("Select(China, +flow, river)", []),
        ("Select(Indus, flow, country) Bool(Bangladesh) Bool(China)", [False, True]),
        ("SelectAll(river, flow, country) ArgMin()", ["Han"]),
        ("SelectAll(river, flow, country) ArgMax", ["Brahmaputra", "Indus"]),
        ("SelectAll(river, flow, country) SelectAll(river, flow, city) EqualTo(2)", ["Ganges", "Yangtze"]),
        (
            "SelectAll(river, flow, country) SelectAll(river, flow, *) Compare(>, Ganges)",
            ["Brahmaputra", "Indus"],
        ),
        ("SelectAll(river, flow, country) Around(Han)", ["Han", "Yangtze"]),
        ("SelectAll(river, flow, country) AtMost(China) Count()", 1),
        ("Select(Ganges, flow, *) Follow(-flow, river) Except(Ganges)", ["Brahmaputra", "Indus"]),
        ("All(river) Filter(length, >=, Indus) Lowest(length)", ["Indus"]),
        ("All(river) Highest(length)", ["Yangtze"]),
        ("Select(India, flow, river) Sum(length)", 9674),
        ("All(river) Average(length)", 3993.5),
        ("All(city) Average(length)", None),
    ],
)
def test_actions(rivers, program, answer):
    assert Interpreter(rivers).run(program) == answer


@pytest.mark.parametrize(
    ("program", "message"),
    [
        ("Select(Chna, flow, river)", "column 8: unknown entity 'Chna'; did you mean 'China'"),
        ("Select(China, flw, river)", "column 15: unknown relation 'flw'; did you mean 'flow'"),
        ("Select(China, flow, rivr)", "unknown type 'rivr'; did you mean 'river'"),
        ("Selct(China, flow, river)", "unknown action 'Selct'; did you mean 'Select'"),
        ("Select(China, flow)", "takes 3 arguments, not 2"),
        ("Select(China, flow, river", "closing bracket"),
        ("Select(Select(China))", r"unexpected '\('"),
        ("All(river) ArgMax", "column 12: ArgMax works on a table"),
        ("All(river) Count Count", "after the end"),
        ("All(river) Sum(flow)", "not to values"),
        ("SelectAll(river, flow, country)", "ends on a table"),
        ("All(river) " * 1001, "at most 1,000 actions"),
        ("(" * 100_001, "at most 100,000 characters"),
    ],
    ids=lambda text: text[:30],
)
def test_errors_point_at_their_token(rivers, program, message):
    with pytest.raises(InputError, match=message):
        Interpreter(rivers).run(program)


def test_an_ambiguous_label_lists_its_candidates(geography):
    with pytest.raises(InputError, match=r"ambiguous.*country:SG \(Singapore, country\)"):
        Interpreter(geography).run("Select(Singapore, population, *)")


def test_rewards(rivers):
    interpreter = Interpreter(rivers)

    def scored(program, answer):
        return reward(
            interpreter.kb, interpreter.steps(program)[1][-1], gold_of(interpreter.syntax.index, answer)
        )

    assert scored("All(river)", ["Han"]) == pytest.approx(1 / 3)  # answering everything is not rewarded
    assert scored("Select(Wuhan, flow, river)", ["han", "Nile"]) == 0.5
    assert scored("Select(Han, flow, country)", []) == scored("Select(Han, flow, country) Count", 0) == 1
    assert scored("Select(Indus, length, *)", 3180) == 1
    assert scored("All(city) Count", [True]) == scored("All(city) Bool(Wuhan)", [True, True]) == 0


def test_evidence_leads_to_the_answer(rivers):
    interpreter = Interpreter(rivers)
    program = interpreter.syntax.parse("Select(Yangtze, flow, *) Follow(-flow, river) Lowest(length)")
    triples = [
        tuple(map(interpreter.kb.id, triple)) for triple in supporting_triples(interpreter.graph, program)
    ]
    assert triples == [("Yangtze", "flow", "China"), ("Indus", "flow", "China"), ("Indus", "length", "3180")]


def typed(text, name):
    return f'"{text}"^^<http://www.w3.org/2001/XMLSchema#{name}>'


TIMES = ["1999-01-02 10:00", "1999-01-02T23:30:00-05:00", "1999-01-03 04:30:00+00", "1999-01-02T10:00:00.25"]
OBJECTS = {
    "n": [
        "1",
        "2",
        "2.5",
        "-3",
        "1e1",
        "0.1",
        '"0.2"',
        '" 10 "',
        '"NA"',
        "9007199254740993",
        "9007199254740992",
    ],
    "s": ['"a"', '"b"@en', r'"\" } \\u0022 {value}"'],
    "d": [
        typed("1999-01-02", "date"),
        typed("1999-01-02+14:00", "date"),
        typed("1999-01-02T10:00:00Z", "dateTime"),
        typed("1999-01-02T10:00:00.5Z", "dateTime"),
        typed("2001", "gYear"),
        typed("2001-05:00", "gYear"),
        typed("1999-01", "gYearMonth"),
        typed("0800-12-25", "date"),
        "2001",
        *(f'"{time}"' for time in TIMES),
    ],
}
CONSTANTS = {
    Kind.NUMBER: [2.0, -3.0, 2.5, 0.1, read_number("9007199254740993"), "NA"],
    Kind.DATE: [1999.0, "1999-01", "1999-01-02", "1999-01-03T04:30:00Z", "1999-01-02T10:00:00.25"],
    Kind.STRING: ["a", '" } \\u0022 {value}'],
}


def random_graph(random, folder):
    names = [f"<http://x/e{n}>" for n in range(7)]
    if (chance := random.random()) < 0.15:  # CQA's layout, with repeated objects and empty lists
        ids = [f"Q{n}" for n in range(7)]
        facts = {s: {p: random.choices(ids, k=random.randrange(4)) for p in ("P1", "P2")} for s in ids[:5]}
        files = {"wikidata_short_1": facts, "par_child_dict": {"T1": ids[:4], "T2": ids[3:]}}
        for name in ("wikidata_short_2", "items_wikidata_n", "filtered_property_wikidata4", *files):
            (folder / f"{name}.json").write_text(json.dumps(files.get(name, {})))
        return folder
    if chance < 0.4:  # hostile ids, and numbers and dates that are cells
        names = ["a b", "x> } #", 'q""q', "\\u003E", "007", "é", "_:b"]
        rows = [(random.choice(names), random.choice("pq"), random.choice(names[:4])) for _ in range(18)]
        numbers = ["1", "01", "2.5", "-3", "0.1", "NA", "9007199254740993"]
        rows += [(random.choice(names), "n", random.choice(numbers)) for _ in range(8)]
        rows += [(random.choice(names), "d", random.choice(["1999-01-02", "2001", *TIMES])) for _ in range(8)]
        (folder / "g.csv").write_text(
            "s,p,o\n" + "".join(",".join(f'"{cell}"' for cell in row) + "\n" for row in rows),
            encoding="utf-8",
        )
        return folder / "g.csv"
    objects = OBJECTS | {"p": names, "q": names}
    lines = [
        f"{random.choice(names)} <http://x/{p}> {random.choice(objects[p])} ."
        for p in random.choices("pppqqnnsdd", k=45)
    ]
    lines += [f"{random.choice(names)} a <http://x/T{random.randrange(3)}> ." for _ in range(9)]
    (folder / "g.ttl").write_text("\n".join(lines))
    return folder / "g.ttl"


def random_program(random, interpreter):
    kb = interpreter.kb
    entities = list(kb.members(ANY).tolist())
    attributes = [r for r in range(0, 2 * len(kb.relation_nodes), 2) if kb.value_kind(r) != Kind.ENTITY]

    def constants(relation):
        held = {kb.id(node) for node in kb.edges(relation)[1].tolist()}
        return [x for x in CONSTANTS[kb.value_kind(relation)] if x != "NA" or x in held]

    draws = {
        Arg.ENTITY: lambda _: random.choice(entities),
        Arg.RELATION: lambda _: random.randrange(2 * len(kb.relation_nodes)),
        Arg.TYPE: lambda _: random.choice([ANY, *kb.types]),
        Arg.OPERATOR: lambda args: random.choice(list(OPERATORS if args else COMPARISONS.values())),
        Arg.COUNT: lambda _: random.choice([0.0, 1.0, 2.0, 1.5, *entities[:3]]),
        Arg.ATTRIBUTE: lambda _: random.choice(attributes),
        Arg.VALUE: lambda args: random.choice([*constants(args[0]), random.choice(entities)]),
    }
    program, state, length = [], State(), random.randint(1, 4)
    while state.phase is not Phase.NUMBER and (len(program) < length or state.phase is Phase.TABLE):
        fitting = [
            d
            for d in ACTIONS.values()
            if state.phase in d.needs
            and (Phase.START not in d.needs or state.phase is not Phase.SET)
            and (attributes or Arg.ATTRIBUTE not in d.args)
        ]
        definition, args = (
            random.choice(fitting + [d for d in fitting if d.name in ("All", "Filter")] * 3),
            [],
        )
        for kind in definition.args:
            args.append(draws[kind](args))
        with suppress(ExecutionError):
            state = apply(interpreter.graph, state, Action(definition, tuple(args)))
            program.append(Action(definition, tuple(args)))
    return tuple(program), state


@settings(max_examples=100)
@given(st.integers(0, 10**6))
def test_random_programs_give_what_their_sparql_gives(tmp_path_factory, seed):
    random = Random(seed)
    interpreter = Interpreter(random_graph(random, tmp_path_factory.mktemp("graph")))
    kb, engine = interpreter.kb, pyoxigraph.Store()
    engine.load("".join(ntriples(kb)), pyoxigraph.RdfFormat.N_TRIPLES)
    for _ in range(12):
        program, state = random_program(random, interpreter)
        rows, text = list(engine.query(to_sparql(kb, program))), interpreter.syntax.format(program)
        if state.phase is Phase.SET:
            ours = pyoxigraph.Store()  # which spells literals as the engine does
            lines = (f"<a:s> <a:p> {term(kb.ids.text(node))} .\n" for node in state.members)
            ours.load("".join(lines), pyoxigraph.RdfFormat.N_TRIPLES)
            assert {row[0] for row in rows} == {quad.object for quad in ours}, text
        elif state.phase is Phase.BOOLEANS:
            assert tuple(cell.value == "true" for cell in rows[0]) == state.booleans, text
        elif state.number is None:
            assert not rows or rows[0][0] is None, text
        elif isinstance(state.number, int):
            assert Decimal(rows[0][0].value) == state.number, text
        else:
            assert float(rows[0][0].value) == pytest.approx(state.number, rel=1e-15), text


@given(st.integers(0, 10**6), st.booleans())
def test_printed_programs_parse_back(tmp_path_factory, seed, labels):
    random = Random(seed)
    interpreter = Interpreter(random_graph(random, tmp_path_factory.mktemp("graph")))
    for _ in range(10):
        program, _ = random_program(random, interpreter)
        assert interpreter.syntax.parse(interpreter.syntax.format(program, labels)) == program


@settings(max_examples=400)
@given(
    st.lists(
        st.sampled_from(
            [
                "Select(",
                "Filter(",
                "Compare(",
                "Count",
                "Peru",
                "area",
                "-",
                "+",
                "*",
                ",",
                ")",
                "(",
                '"',
                "'",
                "\\",
                " ",
                "<",
                ">",
                "1e999",
                "\0",
                "\ud800",
            ]
        ),
        max_size=12,
    )
)
def test_any_text_is_a_program_or_a_clear_error(geography, pieces):
    try:
        Interpreter(geography).run("".join(pieces))
    except InputError as error:
        assert str(error).startswith(("column", "the program ends"))


def test_every_true_program_of_the_benchmark_gives_its_gold_answer(data):
    interpreter, checked = Interpreter(data / "wikidata-cqa" / "kb.zip"), 0
    with zipfile.ZipFile(data / "wikidata-cqa" / "programs.zip") as archive:
        for split in ("train", "valid", "test"):
            answers = {question.id: question.answer for question in Splits(data / "wikidata-cqa").read(split)}
            for line in map(json.loads, archive.read(f"{split}.jsonl").splitlines()):
                found = value(
                    interpreter.kb, execute(interpreter.graph, interpreter.syntax.parse(line["program"]))
                )
                gold = answers[f"{line['folder']}#{line['line']}"]
                assert found == (
                    gold
                    if isinstance(gold, int)
                    else list(gold)
                    if isinstance(gold[0], bool)
                    else sorted(gold)
                ), line
                checked += 1
    assert checked == 57_694


@pytest.mark.parametrize("step", ["Union(China, -flow, *)", "Follow(flow, *)"])
def test_a_long_program_translates_up_to_the_limit(rivers, step):
    interpreter = Interpreter(rivers)
    assert interpreter.sparql("All(river) " + step * 199).startswith("SELECT")
    with pytest.raises(InputError, match="nests too deeply"):
        interpreter.sparql("All(river) " + step * 999)
