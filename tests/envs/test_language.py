"""The actions, with results worked out by hand, and their syntax, evidence and reading."""

import json
import sqlite3
import sys
import zipfile
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.speed_queries import QUERIES, agree
from benchmarks.speed_tables import write_shop
from metakbqa import InputError, Interpreter
from metakbqa.data.splits import Splits
from metakbqa.envs.language.actions import ACTIONS
from metakbqa.envs.language.definitions import Action
from metakbqa.envs.language.evidence import supporting_triples
from metakbqa.envs.language.executor import execute
from metakbqa.envs.language.reading import reading
from metakbqa.envs.rewards import Gold, reward
from metakbqa.kb.store import ANY

SHOP = """
CREATE TABLE customer (id INTEGER PRIMARY KEY, name TEXT, town TEXT, age INTEGER, zip TEXT, note TEXT);
CREATE TABLE sale (
    id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customer, price REAL, units INTEGER, day DATE,
    zip TEXT
);
INSERT INTO customer VALUES
    (1, 'Ann', 'Oslo', 30, 'N 1', NULL), (2, 'Bob', 'Oslo', 40, 'N 2', NULL),
    (9, 'Éva', 'Rome', 30, 'I 1', NULL), (10, 'Dan', NULL, NULL, NULL, NULL);
INSERT INTO sale VALUES
    (1, 1, 0.1, 3, '2020-01-05', 'N 1'), (2, 1, 0.2, 1, '2021-03-01', 'N 2'),
    (3, 2, 5, 2, '2020-03-09', 'N 2'), (4, 9, 5, 0, '2022-12-31', NULL), (5, NULL, NULL, 2, NULL, NULL);
"""


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    path = tmp_path_factory.mktemp("shop") / "shop.sqlite"
    with closing(sqlite3.connect(path)) as database:
        database.executescript(SHOP)
    return Interpreter(path)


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
        ("SelectAll(river, flow, city) AtLeast(1) Per(*, count)", [["Han", 1], ["Yangtze", 1]]),
        (
            "SelectAll(country, -flow, river)",
            [["Bangladesh", 2], ["China", 3], ["India", 3], ["Pakistan", 1]],
        ),
        ("SelectAll(river, flow, country) Show(flow) Around(1) Follow(*, city)", ["Wuhan"]),
        ("Find(Han|Indus) Follow(flow, *) Follow(*, city)", ["Wuhan"]),
        ("Find(Han|Indus) Show(flow) Without(*, =, China)", ["Han", "Indus"]),
        ("All(river) Sort(flow, descending) Top(2)", ["Han", "Yangtze"]),
        ("Find(Han) Describe", [["Han", "Wuhan", "NA"]]),
        ("All(country) Between(-flow / length, Ganges, Ganges)", ["Bangladesh", "India"]),
        ("Find(India) Between(-flow / length, 3200, 3900)", []),
        ("Find(India) Between(-flow / length, Brahmaputra, Indus)", []),
    ],
)
def test_actions(rivers, program, answer):
    assert Interpreter(rivers).run(program) == answer


@pytest.mark.parametrize(
    ("program", "rows"),
    [
        ("Find(Ann) Find(Bob) Or", "Ann; Bob"),
        ("Find(Ann|Bob) Find(Bob|Dan) And", "Bob"),
        ("Find(Ann|Bob) Find(Bob|Dan) Minus", "Ann"),
        ("All(customer) Filter(town, !=, Oslo)", "Éva"),
        ("All(customer) Without(town, =, Oslo)", "Dan; Éva"),
        ("All(customer) Filter(age, >, 35) OrFilter(town, =, Rome)", "Bob; Éva"),
        ("All(customer) Filter(town, =, Oslo) Filter(age, >, 35) OrFilter(town, =, Rome)", "Bob"),
        ("All(customer) Lacks(age) OrFilter(name, starts, ev)", "Dan; Éva"),
        ("All(customer) Filter(*, ends, N)", "Ann; Dan"),
        ("All(customer) Filter(-customer / price, >, 1)", "Bob; Éva"),
        ("All(customer) Has(-customer / zip)", "Ann; Bob"),
        ("All(sale) Filter(customer, =, Bob|Éva) Sum(price)", "10"),
        ("All(sale) Between(day, 2020-02, 2021) Show(id)", "2; 3"),
        ("All(sale) Filter(customer / age, <, Bob) Show(id)", "1; 2; 4"),
        ("All(sale) Highest(price) Show(customer)", "Bob; Éva"),
        ("All(sale) FilterBy(units, >, price) Show(id)", "1; 2"),
        ("All(sale) FilterBy(zip, =, customer / zip) Show(id)", "1; 3"),
        ("All(sale) FilterBy(zip, !=, customer / zip) Show(id)", "2"),
        ("All(sale) All(customer) Highest(age) Match(customer, =) Show(id)", "3"),
        ("All(customer) All(customer) Average(age) Match(age, >)", "Bob"),
        ("All(customer) All(sale) Show(zip) Match(zip, !=)", "Éva"),
        ("All(customer) All(sale) Filter(units, >, 9) Max(units) Match(age, >)", ""),
        ("All(sale) All(customer) Per(-customer, count) Match(units, =) Show(id)", "2; 3; 4; 5"),
        ("All(customer) Show(name) Show(age)", "Ann 30; Dan None; Bob 40; Éva 30"),
        ("Find(Ann) Show(-customer / price) Show(-customer / units)", "0.1 3; 0.2 1"),
        ("Find(sale/3) Describe", "3 2 5 2 2020-03-09 N 2"),
        ("Find(Dan) Describe", "10 Dan None None None None"),
        ("All(customer) Sort(age, ascending)", "Ann; Éva; Bob; Dan"),
        ("All(customer) Sort(age, descending)", "Bob; Ann; Éva; Dan"),
        ("All(customer) Sort(age, ascending) Sort(town, descending) Top(2)", "Éva; Ann"),
        ("All(customer) Sort(-customer / units, ascending) Top(3)", "Éva; Ann; Bob"),
        ("All(customer) Sort(age, descending) Nth(2)", "Ann; Éva"),
        ("All(customer) Sort(age, descending) Nth(3)", ""),
        ("All(customer) Sort(age, descending) Top(1e30) Show(town)", "Oslo; Rome; None"),
        ("All(customer) Per(-customer, count)", "Ann 2; Dan 0; Bob 1; Éva 1"),
        ("All(customer) Per(-customer / price, sum)", "Ann 0.3; Dan 0; Bob 5; Éva 5"),
        ("All(customer) Per(-customer / price, average) Lowest(*)", "Ann"),
        ("All(customer) Per(-customer / day, max) Filter(*, >=, 2021)", "Ann; Éva"),
        ("All(customer) Per(-customer, count) Sort(*, descending) Top(2)", "Ann; Bob"),
        ("All(customer) All(sale) Filter(price, <, 1) Collect(-customer) EqualTo(0)", "Dan; Bob; Éva"),
        ("All(customer) Group(town)", "Oslo 2; Rome 1"),
        ("All(customer) Group(town) Group(age)", "Oslo 30 1; Oslo 40 1; Rome 30 1"),
        ("All(customer) Group(town) Group(age) Count", "3"),
        ("All(sale) Group(customer / town) Per(price, sum) Per(units, max)", "Oslo 5.3 3; Rome 5 0"),
        ("All(sale) Show(day) Part(year) Group(*) Per(units, sum)", "2020 5; 2021 1; 2022 0"),
        ("All(sale) Show(day) Part(month) Group(*) Per(*, count) Group(*)", "1 2; 2 1"),
        ("All(sale) Show(units) Show(price) Calculate(>) Group(*)", "False 2; True 2"),
        ("All(sale) Show(units) Show(price) Calculate(>) Group(*) Count", "2"),
        ("All(sale) Show(price) Show(units) Calculate(*)", "0.3; 0.2; 10; 0; None"),
        ("All(sale) Show(price) Show(units) Calculate(*) Sum(*)", "10.5"),
        ("All(sale) Lacks(zip) Show(price) Show(units) Calculate(/)", "None; None"),
        ("All(customer) Show(age) Number(0.5) Calculate(-) Max(*)", "39.5"),
        ("All(sale) Min(day) Max(day) Count Average(units)", "2020-01-05 2022-12-31 5 1.6"),
        ("All(sale) Count All(customer) Count Calculate(/)", "1.25"),
        ("Find(Ann) Max(age) Find(Éva) Max(age) Calculate(=)", "True"),
        ("Find(Dan) Max(age) Number(1) Calculate(<)", "None"),
        ("Find(Dan) Has(town) Any Count Sum(age) Min(age)", "False 0 0 None"),
    ],
)
def test_tables(shop, program, rows):
    assert "; ".join(" ".join(map(str, row)) for row in shop.result(program).rows()) == rows


def test_queries_on_enough_rows_for_the_indexes_agree_with_sqlite(tmp_path):
    interpreter = Interpreter(path := write_shop(tmp_path / "shop.sqlite", rows=15_000))
    with closing(sqlite3.connect(path)) as database:
        for program, sql in QUERIES.values():
            ours, theirs = interpreter.result(program).rows(), database.execute(sql).fetchall()
            assert agree(ours, theirs, "ORDER BY" in sql), program


def test_a_frame_has_headings_and_rows(shop):
    frame = shop.frame("All(customer) Filter(town, =, Oslo) Per(-customer / units, sum)")
    assert frame.to_dict("list") == {"customer": ["Ann", "Bob"], "sum sale units": [4, 2]}


def test_a_frame_says_that_it_needs_pandas(shop, monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(InputError, match="pip install pandas"):
        shop.frame("All(customer)")


def test_a_program_continues_a_stack(shop):
    _, stacks = shop.steps("All(customer) Has(age)")
    assert len(shop.steps("OrFilter(name, =, Dan)", stacks[-1])[1][-1][-1].members) == 4


def test_what_the_kb_lacks_leads_nowhere(shop):
    node, relation = shop.kb.find("nobody"), shop.kb.relation(shop.kb.find("nothing"))
    everyone = shop.syntax.parse("All(customer)")
    for start, name, args, value in [
        ((), "Find", (node,), []),
        ((), "All", (node,), []),
        ((), "Select", (node, relation, ANY), []),
        ((), "SelectAll", (ANY, relation, node), []),
        (everyone, "Filter", ((relation,), ">", node), []),
        (everyone, "Group", ((relation,),), []),
        (everyone, "Bool", (node,), [False]),
        (everyone, "Sum", ((relation, relation),), 0),
        (everyone, "Max", ((relation,),), None),
    ]:
        program = (*start, Action(ACTIONS[name], args))
        assert execute(shop.graph, program).value == value
        assert supporting_triples(shop.graph, program) == []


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
        ("All(river) Count Follow(flow, *)", "Follow works on a set, and here there is a number"),
        ("Number(3) Count", "Count works on a set"),
        ("All(river) Top(2)", "Top works on sorted rows"),
        ("All(river) Sort(length, asc) Top(0)", "counted from 1"),
        ("All(river) Per(*, count)", "needs groups"),
        ("All(river) All(city) Count Match(flow, =)", "entities cannot be compared with computed numbers"),
        ("Number(1e300) Number(1e300) Calculate(*)", "too large"),
        ("All(river) Sum(flow)", "not to values"),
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
        known = tuple(answer) if isinstance(answer, list) else answer
        return reward(interpreter.result(program), Gold(interpreter.syntax.index, known))

    assert scored("All(river)", ["Han"]) == pytest.approx(1 / 3)  # answering everything is not rewarded
    assert scored("Select(Wuhan, flow, river)", ["han", "Nile"]) == 0.5
    assert scored("Select(Han, flow, country)", []) == scored("Select(Han, flow, country) Count", 0) == 1
    assert scored("Select(Indus, length, *)", 3180) == 1
    assert scored("All(city) Count", [True]) == scored("All(city) Bool(Wuhan)", [True, True]) == 0


def test_a_path_or_a_list_is_not_one_name_with_the_same_words(write):
    rows = "a,to,b\nb,size,1\na,to size,2\na b,size,3\na,km/h,4\nx|y,size,5\n"
    interpreter = Interpreter(write("g.csv", f"subject,relation,object\n{rows}"))
    programs = ["Find(a) Sum(to / size)", "Find(a|b) Sum(size)", "Find(a) Sum(KM/h)", "Find(x|y) Sum(size)"]
    assert list(map(interpreter.run, programs)) == [1, 1, 4, 5]


def test_a_text_that_is_also_a_name_prints_as_a_text(shop):
    program = shop.syntax.parse('All(sale) Filter(customer, =, ="Ann")')
    assert program[1].args[2] == "Ann"
    assert shop.syntax.format(program, labels=True) == 'All(sale) Filter(customer, =, ="Ann")'


@pytest.mark.parametrize(
    ("program", "triples"),
    [
        (
            "Select(Yangtze, flow, *) Follow(-flow, river) Lowest(length)",
            "Yangtze flow China; Indus flow China; Indus length 3180",
        ),
        ("Select(Indus, flow, country) Bool(China) Bool(Bangladesh)", "Indus flow China"),
        ("All(river) Max(length)", "Yangtze length 6300"),
        (
            "All(city) Filter(-flow / length, >, 10)",
            "Han flow Wuhan; Yangtze flow Wuhan; Han length NA; Yangtze length 6300",
        ),
        ("Find(Han|Ganges) Group(flow) Filter(*, =, Wuhan)", "Han flow Wuhan"),
        ("Select(Wuhan, -flow, *) Select(China, -flow, *) And", "Yangtze flow Wuhan; Yangtze flow China"),
        ("All(river) Select(Han, flow, *) Match(flow, =) Except(Han)", "Han flow Wuhan; Yangtze flow Wuhan"),
        (
            "Find(Indus) Sum(length) Find(Ganges) Sum(length) Calculate(-)",
            "Indus length 3180; Ganges length 2525",
        ),
    ],
)
def test_evidence_leads_to_the_answer(rivers, program, triples):
    interpreter = Interpreter(rivers)
    found = supporting_triples(interpreter.graph, interpreter.syntax.parse(program))
    assert "; ".join(" ".join(map(interpreter.kb.id, triple)) for triple in found) == triples


def test_limited_evidence_covers_each_member_first(rivers):
    interpreter = Interpreter(rivers)
    found = supporting_triples(interpreter.graph, interpreter.syntax.parse("All(river) Has(flow)"), limit=5)
    assert len({subject for subject, _, _ in found}) == len(found) == 5


@pytest.mark.parametrize(
    ("program", "text"),
    [
        (
            "All(sale) Filter(customer / age, >=, 30) OrFilter(day, <, 2021) Count",
            "Take all sales, keep those whose customer's age is at least 30 or whose day is before 2021, "
            "and count them.",
        ),
        (
            "All(customer) Per(-customer, count) Sort(*, descending) Top(3) Show(name)",
            "Take all customers, work out the number of sales for each, sort them by number of sales "
            "(highest first), keep the first 3, and show their name.",
        ),
        (
            "All(customer) All(customer) Average(age) Match(age, >)",
            "Take all customers. Then take all customers and work out their average age. "
            "Of the former, keep those whose age is more than the latter.",
        ),
        (
            "All(sale) Show(price) Show(units) Calculate(*) Sum(*)",
            "Take all sales, show their price, show their units, work out price times units, "
            "and add up their price times units.",
        ),
    ],
)
def test_a_program_reads_as_plain_english(shop, program, text):
    assert reading(shop.graph, shop.syntax.parse(program)) == text


PIECES = ["Select(", "All(country)", "Filter(", "Compare(", "Count", "Peru", "area", "1e999", "\0", "\ud800"]


@settings(max_examples=400)
@given(st.lists(st.sampled_from([*PIECES, *"-+=*,()\"'\\ <>/|"]), max_size=12))
def test_any_text_is_a_program_or_a_clear_error(geography, pieces):
    try:
        Interpreter(geography).run("".join(pieces))
    except InputError as error:
        assert str(error).startswith("column")


def test_every_true_program_of_the_benchmark_gives_its_gold_answer(data):
    interpreter, checked = Interpreter(data / "wikidata-cqa" / "kb.zip"), 0
    with zipfile.ZipFile(data / "wikidata-cqa" / "programs.zip") as archive:
        for split in ("train", "valid", "test"):
            answers = {question.id: question.answer for question in Splits(data / "wikidata-cqa").read(split)}
            for line in map(json.loads, archive.read(f"{split}.jsonl").splitlines()):
                found = interpreter.run(line["program"])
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
