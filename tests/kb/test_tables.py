"""Tables as graphs. The tests read the store itself, so they hold whatever the language can say."""

import datetime as dt
import gzip
import json
import sqlite3
import zipfile
from contextlib import closing
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from benchmarks import keys, speed_tables
from metakbqa import ImportOptions, InputError, import_kb, open_kb
from metakbqa.kb import attributes
from metakbqa.kb.catalog import ForeignKey, TableInfo
from metakbqa.kb.edges import strings
from metakbqa.kb.export import export
from metakbqa.kb.kernels import text_order
from metakbqa.kb.labels import LabelIndex
from metakbqa.kb.store import ANY
from metakbqa.kb.text import search_key
from metakbqa.kb.values import XSD, Kind

SCHOOL = """
CREATE TABLE Students (StudentID INTEGER PRIMARY KEY, first_name TEXT, LastName TEXT, born DATE, code TEXT);
CREATE TABLE courses (id INTEGER PRIMARY KEY, course_name TEXT, fee REAL, room2 INT);
CREATE TABLE takes (StudentID INT REFERENCES students, course_id TEXT REFERENCES courses (ID));
INSERT INTO Students VALUES (1, ' Ada ', 'Byron', '2001-12-10', '007'), (2, 'Bo', NULL, '', '7');
INSERT INTO courses VALUES (7, 'Logic', 7.0, NULL), (10, 'Latin', 9.5, NULL);
INSERT INTO takes VALUES (1, '07'), (1, '07'), (2, '10'), (3, NULL);
"""
CITIES = """name,country,population,area,counted
Lima,Peru,9751717,2672.3,2017-01-18
Cusco,Peru,428450,385.1,2017-03-23
São Paulo,Brazil,12325232,1521,2020-01-25
"""
CUSTOMERS = "id,name\n1,Ann\n2,Bob\n3,Cy\n"
ORDERS = "order_no,customer_id,buyer,total\n10,1,2,5\n11,1,3,7.5\n12,3,3,2\n"


@pytest.fixture
def database(tmp_path):
    def database(script, name="a.sqlite"):
        with closing(sqlite3.connect(tmp_path / name)) as connection:
            connection.executescript(script)
        return tmp_path / name

    return database


def relation(kb, name):
    found = kb.relation(kb.find(name))
    assert found >= 0, name
    return found


def edges(kb, name):
    return sorted((kb.id(s), kb.id(t)) for s, t in zip(*kb.edges(relation(kb, name)), strict=True))


def cells(kb, name):
    return [target for _, target in edges(kb, name)]


def datatypes(kb, name):
    return {kb.ids.text(node).split("\x01")[1].removeprefix(XSD) for node in kb.edges(relation(kb, name))[1]}


def members(kb, name):
    return [kb.id(node) for node in kb.members(kb.find(name))]


def labels(kb, *ids):
    return [kb.label(kb.find(name)) for name in ids]


def links(kb):
    return {k.relation: f"{k.table}.{','.join(k.targets)}" for table in kb.tables for k in table.foreign_keys}


def notes(kb):
    return "\n".join(kb.arrays.notes)


def workbook(path, **sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_database_is_a_graph(database):
    kb = open_kb(database(SCHOOL))
    assert members(kb, "Students") == ["Students/1", "Students/2"]
    assert members(kb, "takes") == ["takes/1", "takes/2", "takes/3", "takes/4"]
    assert edges(kb, "Students.first_name") == [("Students/1", "Ada"), ("Students/2", "Bo")]
    assert cells(kb, "Students.born") == ["2001-12-10"] and datatypes(kb, "Students.born") == {"date"}
    assert cells(kb, "Students.code") == ["007", "7"] and datatypes(kb, "Students.code") == {"string"}
    assert cells(kb, "takes.course_id") == ["courses/7", "courses/7", "courses/10"]
    assert edges(kb, "takes.StudentID_to_course_id") == [
        ("Students/1", "courses/7"),
        ("Students/2", "courses/10"),
    ]
    seven = [
        kb.neighbours(kb.find("courses/7"), relation(kb, f"courses.{c}")).tolist() for c in ("id", "fee")
    ]
    assert seven[0] == seven[1] == list(LabelIndex(kb).named("7.0"))
    assert labels(kb, "Students/1", "Students/2", "courses/7", "takes/1") == [
        "Ada Byron",
        "Bo",
        "Logic",
        "takes/1",
    ]
    assert labels(
        kb, "Students", "Students.StudentID", "takes.StudentID", "courses.room2", kb.tables[2].direct
    ) == [*("students", "student id", "student", "room 2", "takes")]
    assert LabelIndex(kb).named("ada  byron") == (kb.find("Students/1"),)
    student = ForeignKey("takes.StudentID", ("StudentID",), "Students", ("StudentID",), False)
    course = ForeignKey("takes.course_id", ("course_id",), "courses", ("id",), False)
    columns, direct = ("StudentID", "course_id"), "takes.StudentID_to_course_id"
    assert kb.tables[2] == TableInfo("takes", 4, (), (), columns, (student, course), direct, False)
    assert open_kb().tables == ()


def test_the_store_of_tables_is_that_of_their_triples(database, tmp_path):
    kb = open_kb(database(SCHOOL.replace("7.0, NULL", "7.0, 1")))
    export(kb, tmp_path / "a.nt")
    graph = open_kb(tmp_path / "a.nt")
    for name, array in kb.arrays.arrays.items():
        assert name.startswith("key") or np.array_equal(array, graph.arrays[name]), name
    assert kb.summary() | {"bytes": 0} == graph.summary() | {"bytes": 0}


def test_a_dangling_value_leads_to_a_stub_without_a_type(database):
    kb = open_kb(database(SCHOOL))
    assert cells(kb, "takes.StudentID")[-1] == "Students/3" and not kb.types_of(kb.find("Students/3"))
    assert ("Students/3", "3") in edges(kb, "Students.StudentID")
    assert "takes.StudentID: Students lacks '3'" in notes(kb)


def test_keys_of_every_sort(database):
    kb = open_kb(
        database("""
        CREATE TABLE people (id INT PRIMARY KEY);
        CREATE TABLE pilots (id INT PRIMARY KEY REFERENCES people);
        CREATE TABLE rooms (floor INT, door TEXT, wing INT, PRIMARY KEY (door, floor));
        CREATE TABLE stays (no INT PRIMARY KEY, f, d, wing REFERENCES rooms (wing), pilot REFERENCES pilots,
            lost REFERENCES nowhere, FOREIGN KEY (f, d) REFERENCES rooms (floor, door));
        CREATE TABLE loose (code TEXT PRIMARY KEY, n INT, last INT REFERENCES loose (n));
        INSERT INTO people VALUES (1), (2); INSERT INTO pilots VALUES (2);
        INSERT INTO rooms VALUES (1, 'a', 5), (2, 'a', 5);
        INSERT INTO stays VALUES (1, 2, 'a ', 5, 2, 4), (2, 3, 'b', NULL, 9, NULL),
            (3, 1, NULL, NULL, 1, NULL);
        INSERT INTO loose VALUES (NULL, 5, 1), (NULL, 6, 5);
        """)
    )
    assert edges(kb, "stays.f_and_d") == [("stays/1", "rooms/a,2"), ("stays/2", "rooms/3,b")]
    assert cells(kb, "stays.f") == ["2", "3", "1"] and labels(kb, "stays.f_and_d") == ["rooms"]
    assert cells(kb, "stays.wing") == ["rooms/a,1", "rooms/a,2"]
    assert cells(kb, "pilots.id") == ["people/1", "people/2", "people/9"]
    assert members(kb, "pilots") == ["pilots/2"] and members(kb, "people") == ["people/1", "people/2"]
    assert cells(kb, "stays.lost") == ["4"] and "names no column of nowhere" in notes(kb)
    assert members(kb, "loose") == ["loose/1", "loose/2"] and "code has gaps or repeats" in notes(kb)
    assert cells(kb, "loose.last") == ["loose/1#3", "loose/1"]  # the stub for n = 1 is not the first row


def test_a_composite_key_matches_a_number_with_its_text(database):
    kb = open_kb(
        database("""
        CREATE TABLE a (x, y); CREATE TABLE b (x, y, FOREIGN KEY (x, y) REFERENCES a (x, y));
        INSERT INTO a VALUES (1, 'p'), ('1', 'q'); INSERT INTO b VALUES (1, 'q'), ('1', 'r');
        """)
    )
    assert cells(kb, "b.x_and_y") == ["a/2", "a/1,r"]


def test_empty_tables_and_columns_keep_their_schema(database):
    kb = open_kb(
        database("CREATE TABLE a (id INTEGER PRIMARY KEY, d DATE, s); CREATE TABLE b (x REFERENCES a)")
    )
    assert kb.find("a") in kb.types and members(kb, "a") == [] and kb.summary()["triples"] == 0
    kinds = [kb.value_kind(relation(kb, name)) for name in ("a.id", "a.d", "a.s", "b.x")]
    assert kinds == [Kind.NUMBER, Kind.DATE, Kind.STRING, Kind.ENTITY]
    link = relation(kb, "b.x")
    assert (kb.source_types(link), kb.source_types(link + 1)) == ({ANY, kb.find("b")}, {ANY, kb.find("a")})


def test_odd_cells_names_and_objects(database):
    kb = open_kb(
        database("""
        CREATE TABLE "x ""y""; --" ("km/h", "a.b", twice AS ("km/h" * 2));
        INSERT INTO "x ""y""; --" VALUES (1, x'00ff'), (2.5, zeroblob(99)), (1e999, CAST(x'5afc72' AS TEXT)),
            (9007199254740993, 'nil');
        CREATE TABLE t (c); CREATE TABLE "t.c" (id PRIMARY KEY); CREATE TABLE "t/1" (r REFERENCES "t.c");
        INSERT INTO t VALUES ('1,200.50'), ('$3.5');
        CREATE VIEW seen AS SELECT 1; CREATE VIRTUAL TABLE texts USING fts5(body);
        INSERT INTO texts VALUES ('word');
        """)
    )
    assert [table.name for table in kb.tables] == ['x "y"; --', "t", "t_c", "t_1", "texts"]
    assert cells(kb, 'x "y"; --.km/h') == ["1", "2.5", "INF", "9007199254740993"]
    assert cells(kb, 'x "y"; --.twice')[:2] == ["2", "5"]
    short, long, *texts = cells(kb, 'x "y"; --.a.b')
    assert (short, texts) == ("0x00ff", ["Zür", "nil"]) and long.startswith("99 bytes")
    assert links(kb) == {"t_1.r": "t_c.id"} and cells(kb, "t.c") == ["1200.50", "3.5"]
    assert cells(kb, "texts.body") == ["word"] and "left out: seen" in notes(kb)


def test_a_column_may_change_its_type_after_many_rows(database):
    numbers = "WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 7000)"
    cell = "CASE WHEN i < 2100 THEN i WHEN i < 4100 THEN NULL WHEN i = 6001 THEN 'x' ELSE i / 2.0 END"
    path = database(
        f"CREATE TABLE t (id INTEGER PRIMARY KEY, c); {numbers} INSERT INTO t SELECT i, {cell} FROM n"
    )
    with closing(sqlite3.connect(path)) as connection:
        rows = connection.execute("SELECT * FROM t WHERE c NOT NULL").fetchall()
    assert edges(open_kb(path), "t.c") == sorted((f"t/{i}", str(c).removesuffix(".0")) for i, c in rows)


def test_a_database_is_only_read_and_its_log_counts(database, tmp_path):
    path = database("PRAGMA journal_mode = WAL; CREATE TABLE t (c); INSERT INTO t VALUES (1)", "a#b?.db")
    before = path.read_bytes()
    assert cells(open_kb(path), "t.c") == ["1"] and list(tmp_path.iterdir()) == [path]
    with closing(sqlite3.connect(path)) as writer:
        writer.executescript("INSERT INTO t VALUES (2)")
        assert cells(open_kb(path), "t.c") == cells(open_kb(tmp_path), "t.c") == ["1", "2"]
        assert path.read_bytes() == before


def test_every_format_gives_the_same_store(write, database, tmp_path):
    clean = open_kb(write("clean/cities.csv", CITIES))
    assert labels(clean, *members(clean, "cities")) == ["Lima", "Cusco", "São Paulo"]
    assert datatypes(clean, "cities.area") == {"decimal", "integer"}
    frame = pd.read_csv(tmp_path / "clean/cities.csv", parse_dates=["counted"])
    frame.to_parquet(tmp_path / "cities.parquet")
    frame.to_excel(tmp_path / "cities.xlsx", index=False)
    frame.to_excel(tmp_path / "titled.xlsx", sheet_name="cities", index=False, startrow=2, startcol=1)
    with closing(sqlite3.connect(tmp_path / "a.db")) as connection:
        pd.read_csv(tmp_path / "clean/cities.csv").to_sql("cities", connection, index=False)
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.write(tmp_path / "a.db", "inner/a.db")
    write("cities.csv.gz", gzip.compress(CITIES.encode()))
    files = ("cities.parquet", "cities.xlsx", "titled.xlsx", "a.db", "a.zip", "cities.csv.gz", "clean")
    frames = (frame, frame.set_index("name"), frame.astype({"country": "category"}), pa.table(frame))
    for source in (*(tmp_path / name for name in files), *({"cities": table} for table in frames)):
        assert open_kb(source).fingerprint == clean.fingerprint, source
    assert import_kb({"cities": frame}, tmp_path / "kb").fingerprint == clean.fingerprint
    assert open_kb({"cities": frame[:2]}).tables[0].rows == 2
    assert open_kb(write("towns.csv", CITIES)).tables[0].name == "towns"


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: text.replace(",", "\t").encode("utf-16"),
        lambda text: text.replace(",", " | ").replace("\n", "\r\n").encode("cp1252"),
        lambda text: "Cities of South America\n\n" + text,
        lambda text: "Cities,,,,\nAs of,2024,,,\n,,,,\n" + text.replace("\n", "\n,,,,\n"),
        lambda text: "Place,,Size,,\n" + text.replace("Lima", ",,people,km²,\nLima"),
        lambda text: text + "Total,,22505399,4578.4,\n\nFrom the last census\n",
        lambda text: text.replace("2672.3", "2.6723E+03").replace("1521", "1521.0"),
        lambda text: "sep=;\n" + text.replace(",", ";"),
        lambda text: "".join(f",{line},\n" for line in text.splitlines()),
        lambda text: text.replace("Cusco", text.splitlines()[0] + "\nCusco"),
        lambda text: text.replace("9751717", '"9,751,717"').replace("2672.3", "2672.30"),
        lambda text: text.replace("2017-01-18", "18/01/2017").replace("2017-03-23", "23 Mar 2017"),
        lambda text: text.replace("Cusco,Peru", "Cusco,PERU").replace("ã", "a\u0303"),
    ],
)
def test_a_table_as_people_save_it(write, change):
    saved, clean = write("saved/cities.csv", change(CITIES)), write("cities.csv", CITIES)
    assert open_kb(saved).fingerprint == open_kb(clean).fingerprint


def test_the_rows_around_a_table_are_listed_unless_its_header_is_given(write):
    path = write("oil.csv", "Oil firms\nfirm,wells\nShell,5\nEni,tbd\nBP,4\nTotal,7\n")
    kb = open_kb(path)
    assert "not read as rows: line 1 ('Oil firms'), line 6 ('Total 7')" in notes(kb)
    assert "oil.wells has text among its numbers, such as 'tbd'" in notes(kb)
    write("oil.tables.yaml", "tables: {oil: {header: 2}}")
    assert cells(open_kb(path), "oil.firm") == ["Shell", "Eni", "BP", "Total"]


def test_cells_of_text_files(write):
    text = "zip,n,country,,n,on\n01234,1.50,NA,a,x,01/02/2020\n99999,n/a,NULL,b,y,\n99999,n/a,NULL,b,y,\n"
    kb = open_kb(write("t.csv", text))
    assert kb.tables[0].columns == ("zip", "n", "country", "column_4", "n_2", "on") and kb.tables[0].rows == 3
    assert cells(kb, "t.zip") == ["01234", "99999", "99999"] and datatypes(kb, "t.zip") == {"string"}
    assert cells(kb, "t.n") == ["1.5"] and cells(kb, "t.country") == ["NA"]
    assert "t.n: read 'n/a' as no value" in notes(kb) and "t.on stays text" in notes(kb)
    write("t.tables.yaml", "dates: dmy\ntables: {t: {text: n}}")
    kb = open_kb(write("t.csv", text))
    assert cells(kb, "t.on") == ["2020-02-01"] and cells(kb, "t.n") == ["1.50", "n/a", "n/a"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "Lima,Peru,97,1535\nCusco,Peru,4,1534\n", r"a\.csv:1: this row looks like values"),
        ("a.csv", "name,size\nLima,9\nCusco,4\nSanta,Cruz,3\n", r"a\.csv:4: 3 cells"),
        ("a.csv", "name;size\nLima;12.400\nCusco;950\n", "'12.400' is ambiguous"),
        ("a.db", "text", "not an SQLite database"),
        ("a.db", b"SQLite format 3\0" + bytes(200), "cannot be read as an SQLite database"),
        ("a.db", "", "holds no table"),
        ("a.xlsx", "text", "cannot be read as a spreadsheet"),
        ("a.parquet", "text", "cannot be read as Parquet"),
    ],
)
def test_a_bad_table_names_the_cause(write, name, content, message):
    with pytest.raises(InputError, match=message):
        open_kb(write(name, content))


def test_every_sheet_is_a_table(tmp_path):
    sales = [
        ["Sales by year"],
        [],
        ["shop", 2023, 2024, "open"],
        ["North", 1.234, 5, True],
        ["South", "n/a", 0, 1.5],
    ]
    log = [["at", "shop"], [dt.datetime(2024, 5, 6, 7, 8), "North"], [dt.date(2024, 5, 7), "North"]]
    kb = open_kb(workbook(tmp_path / "a.xlsx", sales=sales, blank=[], log=log, sums=[[1, 2]]))
    assert [table.columns for table in kb.tables] == [
        ("shop", "2023", "2024", "open"),
        ("at", "shop"),
        ("column_1", "column_2"),
    ]
    assert cells(kb, "sales.2023") == ["1.234"] and cells(kb, "sales.open") == ["true", "1.5"]
    assert cells(kb, "sales.2024") == ["5", "0"] and cells(kb, "log.at") == [
        "2024-05-06T07:08:00",
        "2024-05-07",
    ]
    assert "'Sales by year'" in notes(kb) and "empty sheets: blank" in notes(kb)


def test_a_cell_that_spans_rows_belongs_to_each(tmp_path):
    book = Workbook()
    for row in (["Cities"], ["country", "city"], ["Peru", "Lima"], [None, "Cusco"], [None, "Atlantis"]):
        book.active.append(row)
    book.active.merge_cells("A1:B1")
    book.active.merge_cells("A3:A4")
    book.save(tmp_path / "t.xlsx")
    assert edges(open_kb(tmp_path / "t.xlsx"), "t.country") == [("t/1", "Peru"), ("t/2", "Peru")]


def test_typed_columns(tmp_path):
    columns = {
        "money": ([Decimal("1.50"), Decimal("-2.00")], ["1.5", "-2"]),
        "single": (pa.array([0.1, float("nan")], pa.float32()), ["0.1"]),
        "large": (pa.array([2**64 - 1, None], pa.uint64()), [str(2**64 - 1)]),
        "flag": ([True, False], ["true", "false"]),
        "at": ([dt.datetime(2020, 1, 2, 3, 4, 5, 600_000, dt.UTC), None], ["2020-01-02T03:04:05.6Z"]),
        "clock": ([dt.time(3, 4), None], ["03:04:00"]),
        "tags": ([["a", "b"], []], ['["a", "b"]', "[]"]),
        "nothing": ([None, None], []),
    }
    pq.write_table(pa.table({name: given for name, (given, _) in columns.items()}), tmp_path / "t.parquet")
    kb = open_kb(tmp_path / "t.parquet")
    assert {name: cells(kb, f"t.{name}") for name in columns} == {n: read for n, (_, read) in columns.items()}
    frame = pd.DataFrame([[True, 1, 2], [1.5, None, 3], [pd.NaT, 4, 5]], columns=["a", "b", "b"])
    kb = open_kb({"t": frame, "none": frame[:0]})
    assert [cells(kb, f"t.{name}") for name in ("a", "b", "b_2")] == [
        ["true", "1.5"],
        ["1", "4"],
        ["2", "3", "5"],
    ]
    for wrong in ({}, {"t": [1]}, {"t": pd.DataFrame()}):
        with pytest.raises(InputError):
            open_kb(wrong)


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        ("name,country,population\nLima,Peru,97\nCusco,Peru,4\nQuito,Ecuador,20\n", 3),
        ("Name,Country,Size\nLima,Peru,97\n", 3),
        ("item,kind,price\nchair,furniture,5\nsofa,furniture,9\n", 3),
        ("id,name,note\n1,Ann,\n2,Bob,\n", 3),
        ('name,place\nAnn,"Lima, Peru"\n', 2),
        ("name;home\nLee, Ann;Lima, Peru\nRoe, Bob;Quito, Ecuador\n", 2),
        ("name\nAnn\nBob\n", 1),
        ("name,country,population\n", 3),
        ("Lima,capital of,Peru\nQuito,capital of,Ecuador\n", 0),
        ("subject,relation,object,weight\nann,knows,bob,1\n", 0),
        ("ann,knows,bob\n", 0),
    ],
)
def test_triples_or_a_table(write, content, columns):
    assert [len(table.columns) for table in open_kb(write("a.csv", content)).tables] == [columns][:columns]


def test_a_doubt_is_settled_by_a_flag_by_corrections_or_by_other_tables(write, tmp_path, rivers):
    path = write("shop/fruit.csv", "fruit,colour,taste\napple,red,sweet\nlemon,yellow,sour\n")
    with pytest.raises(InputError, match=r"may not hold triples.*--as-tables"):
        open_kb(path)
    settled = import_kb(path, tmp_path / "kb", ImportOptions(as_tables=True))
    named = write("shop/fruit.tables.yaml", "tables: {fruit: {}}")
    assert open_kb(path).tables == settled.tables and settled.tables[0].rows == 2
    named.unlink()
    write("shop/cities.csv", CITIES)
    write("shop/README.txt", "Notes")
    kb = open_kb(path.parent)
    assert kb.tables[1] == settled.tables[0] and "not read as tables: README.txt" in notes(kb)
    with pytest.raises(InputError, match=r"rivers\.csv holds a graph and .*cities\.csv a table"):
        import_kb([rivers, path.parent], tmp_path / "mixed")


def test_a_spreadsheet_beside_a_graph_is_left_out(rivers):
    workbook(rivers.with_suffix(".xlsx"), rivers=[["a"], [1]])
    assert open_kb(rivers.parent).fingerprint == open_kb(rivers).fingerprint


def test_foreign_keys_need_a_name_and_values_or_values_beyond_luck():
    tables = {
        "Customers": {"CustomerID": [1, 2, 3, 4], "name": list("abcd"), "orders": [1, 1, 2, 2]},
        "countries": {"code": ["PE", "BR", "CL", "AR"], "name": list("efgh")},
        "employees": {"empno": [1, 2, 3, 4], "manager_id": [None, 1, 1, 2], "parent_id": [2, 1, 4, 3]},
        "customer_notes": {"customer_id": [1, 2, 3], "text": list("xyz")},
        "orders": {
            "id": [1, 2, 3, 4],
            "billed_customer_id": ["01", "02", "02", "04"],
            "customer_name": list("abbd"),
            "empno": [1, 1, 2, 9],
            "employee_id": [70, 80, 90, 1],
            "destination": ["PE", "BR", "CL", "PE"],
            "quantity": [1, 2, 3, 3],
        },
        "lines": {"order_id": [1, 1, 2], "line_no": [1, 2, 1]},
        "returns": {"id": [1, 2, 3], "order_id": [1, 1, 2], "line_no": [2, 2, 1]},
    }
    kb = open_kb({name: pd.DataFrame(columns) for name, columns in tables.items()})
    assert links(kb) == {
        "employees.manager_id": "employees.empno",
        "customer_notes.customer_id": "Customers.CustomerID",
        "orders.billed_customer_id": "Customers.CustomerID",
        "orders.empno": "employees.empno",
        "orders.destination": "countries.code",
        "lines.order_id": "orders.id",
        "returns.order_id_and_line_no": "lines.order_id,line_no",
    }
    assert all(key.inferred for table in kb.tables for key in table.foreign_keys)


def test_a_declared_key_does_not_refer_to_the_tables_that_repeat_it(database):
    kb = open_kb(
        database("""
        CREATE TABLE customer_orders (order_id INT PRIMARY KEY);
        CREATE TABLE order_items (item_id INT PRIMARY KEY, order_id INT REFERENCES customer_orders);
        CREATE TABLE users (user_id INT PRIMARY KEY); CREATE TABLE profiles (user_id INT PRIMARY KEY);
        INSERT INTO customer_orders VALUES (1), (2); INSERT INTO order_items VALUES (1, 1), (2, 2);
        INSERT INTO users VALUES (1), (2); INSERT INTO profiles VALUES (1), (2);
        """)
    )
    assert links(kb) == {
        "order_items.order_id": "customer_orders.order_id",
        "profiles.user_id": "users.user_id",
    }


@pytest.mark.parametrize(
    ("table", "columns", "label"),
    [
        ("films", "id director_name Title", ("Title",)),
        ("Categories", "id owner_name CategoryName", ("CategoryName",)),
        ("departments", "id dept_name", ("dept_name",)),
        ("staff", "id LName Fname", ("Fname", "LName")),
        ("guests", "guest_first_name guest_last_name", ("guest_first_name", "guest_last_name")),
        ("people", "name surname", ("name", "surname")),
        ("people", "first_name last_name full_name", ("full_name",)),
        ("employees", "title first_name last_name", ("first_name", "last_name")),
        ("orders", "id customer_name", ()),
    ],
)
def test_the_columns_that_name_a_row(table, columns, label):
    assert open_kb({table: pa.table({name: ["x"] for name in columns.split()})}).tables[0].label == label


@pytest.fixture
def shop(write):
    write("shop/customers.csv", CUSTOMERS)
    return write("shop/orders.csv", ORDERS).parent


def test_the_commands_print_what_was_found(shop, cli, write, tmp_path):
    found = "orders: 3 rows; key order_no (inferred); no label\n  customer_id -> customers.id (inferred)\n"
    status, out, err = cli("kb", "info", "--kb", shop)
    assert status == 0 and found in out and "customers: 3 rows; key id (inferred); label name" in err
    assert json.loads(cli("kb", "info", shop, "--json")[1])["tables"][1]["key"] == ["order_no"]
    fix = write(
        "fix.yaml", "tables: {orders: {key: none, foreign_keys: {customer_id: none, buyer: customers}}}"
    )
    status, out, _ = cli("kb", "import", shop, "--out", tmp_path / "kb", "--corrections", fix)
    assert status == 0 and out.endswith("orders: 3 rows; no key; no label\n  buyer -> customers.id\n")


@pytest.mark.parametrize("place", ["shop/tables.yaml", "shop.tables.yaml"])
def test_corrections_beside_or_inside_the_source(shop, write, place):
    assert cells(open_kb(shop), "orders.buyer") == ["2", "3", "3"]
    write("shop/codes.csv", "7,no\n8,yes\n")
    write(
        place,
        """tables:
          customers: {key: name, label: [name, id]}
          orders: {foreign_keys: {buyer: customers.id}}
          codes: {header: none}""",
    )
    kb = open_kb(shop)
    assert cells(kb, "orders.buyer") == ["customers/Bob", "customers/Cy", "customers/Cy"]
    assert labels(kb, "customers/Bob") == ["Bob 2"] and cells(kb, "codes.column_2") == ["no", "yes"]


@pytest.mark.parametrize(
    ("corrections", "message"),
    [
        ("tables: {order: {}}", "no table 'order'; did you mean 'orders'"),
        ("tables: {orders: {label: totl}}", "orders has no column 'totl'; did you mean 'total'"),
        ("tables: {orders: {key: buyer}}", "buyer is no key of orders"),
        ("tables: {orders: {foreign_keys: {buyer: custom.id}}}", "no table 'custom'"),
        ("tables: {orders: {foreign_keys: {'buyer, total': customers}}}", "say what buyer, total refers to"),
        ("tables: {orders: {keys: total}}", "unknown field `keys`"),
        ("tables: [", r"tables\.yaml: while parsing"),
    ],
)
def test_a_wrong_correction_names_the_cause(shop, write, corrections, message):
    write("shop/tables.yaml", corrections)
    with pytest.raises(InputError, match=message):
        open_kb(shop)


@given(st.lists(st.text("ab\0é", max_size=3).flatmap(lambda end: st.sampled_from([end, "1234567" + end]))))
def test_texts_sort_as_python_sorts_them(texts):
    order, fresh = text_order(strings(["unseen", *texts])[1:])
    assert order.tolist() == sorted(range(len(texts)), key=texts.__getitem__)
    assert [texts[at] for at in order[fresh]] == sorted(set(texts))


def test_the_index_holds_each_text_under_its_search_key():
    texts = ["A_b--c.", "O'Neil  2nd", "?!", "Zoë", "x\ty", "(a)"]
    index = LabelIndex(open_kb({"t": pa.table({"c": texts})}))
    assert {key: index.kb.id(node) for key, node in index.starting("") if node < index.kb.literals} == {
        search_key(text): text for text in texts
    }


def test_many_values_are_read_and_looked_up_as_few_are(write, monkeypatch):
    texts = "0 -0 007 1.10 .5 1e3 +2 INF 12a 123456789012345678 0.1234567890123456789 2020 2020-02 2020-02-29"
    texts += " 2021-02-29 2021-04-31 2021-12-31T23:59:59 2021-01-01T24:00:00 2021-01-01T01:00:00+02:00"
    texts += " 2021-01-01T01:00:59.999Z 2021-01-01T01:00:00+00:00"
    typed = [f'"{t}"^^<{XSD}{name}>' for t in texts.split() for name in ("string", "date", "double", "gYear")]
    kb = open_kb(write("a.nt", "".join(f"<a:s> <a:p> {literal} .\n" for literal in typed)))
    monkeypatch.setattr(attributes, "VECTORISED", 1)
    vectorised = attributes.value_arrays(kb.ids)
    assert len(vectorised) == 4 and all(
        np.array_equal(kb.valued[n], array) for n, array in vectorised.items()
    )
    nodes = np.arange(kb.size - 1, -3, -1, dtype=np.int32)
    dense = [*kb.values(nodes), *kb.values(nodes, as_written=True)]
    monkeypatch.setattr(attributes, "DENSE_SHARE", 0)
    np.testing.assert_array_equal(dense, [*kb.values(nodes), *kb.values(nodes, as_written=True)])


def test_the_synthetic_shop_agrees_with_sqlite(tmp_path):
    path = speed_tables.write_shop(tmp_path / "shop.sqlite", 5000)
    kb = open_kb(path)
    with closing(sqlite3.connect(path)) as connection:
        bought = connection.execute(
            "SELECT 'orders/' || id, 'products/' || product_id FROM orders"
        ).fetchall()
        (total,) = connection.execute("SELECT sum(amount) FROM orders").fetchone()
    assert edges(kb, "orders.product_id") == sorted(bought)
    assert kb.values(kb.edges(relation(kb, "orders.amount"))[1])[1].sum() == pytest.approx(total)


def test_spider_s_dev_databases_import_and_their_keys_are_inferred(data):
    total = keys.main(data, splits=["dev"])["all"]
    assert total["databases"] == total["with_their_row_counts"] == total["dumps_with_their_row_counts"] == 19
    assert total["right"] >= 0.9 * total["declared"] and total["right"] >= 0.95 * total["inferred"]
