"""Numbers and dates as graphs and spreadsheets hold them: the right value, or a message with the cause."""

import json

import pytest

import metakbqa
from metakbqa import ImportOptions, InputError, Interpreter, import_kb, open_kb

PREFIXES = "@prefix : <http://e.org/> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .\n"


@pytest.fixture
def turtle(write):
    def turtle(*values):
        lines = (f":{name} a :T ; :v {value} .\n" for name, value in zip("abcdef", values, strict=False))
        return write("g.ttl", PREFIXES + "".join(lines))

    return turtle


@pytest.fixture
def table(write):
    def table(*values, separator=";"):
        rows = [
            (name, *pair)
            for name, v in zip("abcdef", values, strict=False)
            for pair in (("v", v), ("type", "T"))
        ]
        rows.insert(0, ("subject", "relation", "object"))
        return write("g.csv", "".join(separator.join(f'"{cell}"' for cell in row) + "\n" for row in rows))

    return table


def run(kb, program):
    found = Interpreter(kb).run(f"All(T) {program}")
    return "".join(name[-1] for name in found) if isinstance(found, list) else found


def at(text, name="dateTime"):
    return f'"{text}"^^xsd:{name}'


@pytest.mark.parametrize(
    ("values", "program", "answer"),
    [
        (['"900"', '"10000"', '"95"'], "Highest(v)", "b"),
        (['"900"', '"10000"', '"n/a"', '""', '"NULL"'], "Sum(v)", 10900),
        (['"0411"', '"411"', '"AB1"'], 'Filter(v, =, "411")', "b"),
        (['"0411"', '"411"', '"AB1"'], "Filter(v, =, AB1)", "c"),
        (['"Up"', '"1984"', '"Alien"'], "Lowest(v)", "b"),
        (["0.1", "0.2"], "Sum(v)", 0.3),
        (["0.1", "0.2", "0.3"], "Average(v)", 0.2),
        ([2**53 + 1, 2**53], "Highest(v)", "a"),
        ([2**53 + 1, 2**53], "Sum(v)", 2**54 + 1),
        ([2**53 + 1, 2**53], f"Filter(v, <, {2**53 + 1})", "b"),
        ([2**53 + 1, 2**53], "Filter(v, >, b)", "a"),
        ([at("INF", "double"), 3], "Highest(v)", "a"),
        ([at("NaN", "double"), 3], "Highest(v)", "b"),
        (['"900"^^:km2', '"1000"^^:km2'], "Highest(v)", "b"),
        ([at("2020-01-01T23:00:00-05:00"), at("2020-01-02T01:00:00Z")], "Highest(v)", "a"),
        ([at("2020-01-01T23:00:00-05:00"), at("2020-01-02T01:00:00Z")], "Filter(v, =, 2020-01-01)", "a"),
        ([at("2020-01-01T23:00:00-05:00"), at("2020-01-02T01:00:00Z")], "Filter(v, >, 2020-01-01)", "b"),
        (
            [at("2020-01-01T23:00:00-05:00"), at("2020-01-02T04:00:00Z")],
            "Filter(v, =, 2020-01-02T04:00Z)",
            "ab",
        ),
        ([at("2020-01-01T10:00:00.0002"), at("2020-01-01T10:00:00.0001")], "Highest(v)", "a"),
        ([at("2020-01-01T10:00:00"), at("2020-01-01", "date")], "Filter(v, =, b)", "ab"),
        ([at("1999-05:00", "gYear"), at("1999", "gYear"), at("1998-12", "gYearMonth")], "Highest(v)", "ab"),
        (['"2020-02-01"', '"2020-03-01"'], "Filter(v, <=, 2020-02)", "a"),
        ([at("2020", "gYear"), at("2020-01", "gYearMonth")], "Show(v) Part(month) Filter(*, =, 1)", "b"),
        ([at("2020-05-01", "date"), at("2020", "gYear")], "Find(b) Show(v) Match(v, =)", "ab"),
        ([2**53, "0.5"], "Sum(v)", 2.0**53),
        ([2**53 + 1, 2**53], "Per(v, sum) Highest(*)", "a"),
        ([2**53 + 1, 2**53], f"Per(v, sum) Filter(*, <, {2**53 + 1})", "b"),
        ([2**53 + 1, 2**53], f"Number({2**53 + 1}) Match(v, =)", "a"),
        ([2**53 + 1, 1], f"Max(v) Number({2**53}) Calculate(-)", 1),
        (["0.1", "0.7"], "Show(v) Number(0.2) Calculate(+) Filter(*, =, 0.3)", "a"),
        (['"1.50"', "1.5", '"NA"', 2], "Find(b) Show(v) Match(v, !=)", "d"),
        ([at("INF", "double"), at("-INF", "double")], "FilterBy(v, =, v)", "ab"),
        (['"9 kg"', '"10 kg"'], "FilterBy(v, =, v)", "ab"),
    ],
)
def test_rdf_values(turtle, values, program, answer):
    assert repr(run(turtle(*values), program)) == repr(answer)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (['"900"^^:km2', "10.5"], "mix units: 900 km2, and 10.5 without a unit"),
        ([1, 2, '"a lot"'], "'a lot' is text, where most are numbers"),
        ([1, 2, at("2020-01-01", "date")], "'2020-01-01' is a date"),
        (['"9 kg"', '"10 kg"'], "not all plain numbers"),
        (['"1,200"', '"950"', '"1,300"'], "'1,200' is ambiguous"),
        (['"2/1/2020"', '"1/3/2020"'], "is ambiguous: write dates"),
        ([at("2020-01-01", "date"), at("2020-01-02", "date"), at("2020-02-30", "date")], "'2020-02-30'"),
    ],
)
def test_values_without_an_order_are_not_passed_over(turtle, values, message):
    for program in ("Highest(v)", "Filter(v, >, a)"):
        with pytest.raises(InputError, match=message):
            run(turtle(*values), program)


@pytest.mark.parametrize(
    ("saved", "clean"),
    [
        (["1,5", "2", "1.200,25"], ["1.5", "2", "1200.25"]),
        (["1.234.567", "12.400", "950"], ["1234567", "12400", "950"]),
        (["1,234,567", "12,400", "NA"], ["1234567", "12400", "NA"]),
        (["1 234", "1'200.5", "12,34,567"], ["1234", "1200.5", "1234567"]),
        (["$1,200.50", "($3)", "−$4"], ["1200.50", "-3", "-4"]),
        (["31/12/1999", "01/02/2000"], ["1999-12-31", "2000-02-01"]),
        (["12/31/1999 1:05 PM", "1/2/2000 12:00 AM"], ["1999-12-31T13:05", "2000-01-02T00:00"]),
        (
            ["5 Jan 2020", "March 3rd, 2021", "2020-01-06", "2020/1/7"],
            ["2020-01-05", "2021-03-03", "2020-01-06", "2020-01-07"],
        ),
        (["1.2.3", "1.2.4"], ["1.2.3", "1.2.4"]),
    ],
)
def test_spellings_that_a_relation_s_cells_settle(table, saved, clean):
    kb = Interpreter(table(*saved))
    assert [kb.run(f"Select({name}, v, *)")[0] for name, _ in zip("abcd", saved, strict=False)] == clean
    assert kb.run(f"Select({json.dumps(saved[0])}, -v, *)") == ["a"]


@pytest.mark.parametrize(
    "values", [["2020", "2001-02-01", "1999-01-01"], ["2021-02-01 00:00:00", "2020-12-31 10:00:00+00"]]
)
def test_years_among_days_and_timestamps_with_a_space(table, values):
    assert run(table(*values), "Highest(v)") == "a"


@pytest.mark.parametrize(
    ("values", "options"),
    [
        (["12.400", "950"], ImportOptions(decimal=",")),
        (["12,400", "950"], ImportOptions(decimal=".")),
        (["01/02/2024", "02/01/2024"], ImportOptions(dates="dmy")),
    ],
)
def test_an_ambiguous_spelling_is_named_and_an_option_settles_it(table, tmp_path, values, options):
    with pytest.raises(InputError, match=f"'{values[0]}' is ambiguous"):
        run(table(*values), "Highest(v)")
    assert run(import_kb(table(*values), tmp_path / "kb", options), "Highest(v)") == "a"


def test_a_local_date_among_iso_ones_is_not_passed_over(table):
    with pytest.raises(InputError, match="'1/2/2024' is ambiguous"):
        run(table("1999-12-31", "2001-01-01", "1/2/2024"), "Highest(v)")


def test_three_decimals_between_commas_are_decimals(table):
    assert run(table("3.142", "4", separator=","), "Highest(v)") == "b"


def test_equal_values_match_however_many_there_are(write):
    lines = "".join(f':a{n} a :T ; :v {n} . :b{n} a :U ; :v "{n}.0" .\n' for n in range(1500))
    assert run(write("g.ttl", PREFIXES + lines), "All(U) Show(v) Match(v, =) Count") == 1500


def test_a_stray_text_matters_only_to_the_members_that_have_it(write):
    lines = "".join(f":a{n} a :T ; :v {n} .\n" for n in range(1500))
    assert run(write("g.ttl", f'{PREFIXES}{lines}:b :v "a lot" .'), "Filter(v, <, 10) Count") == 10


def test_entities_sort_by_label_though_one_is_named_like_a_number(table):
    assert run(table("Up", "1984", "Alien"), "Sort(v, ascending)") == "bca"


def test_a_version_1_store_reads_its_values_anew(turtle, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:  # which knew no number held as text
        patch.setattr("metakbqa.kb.builder.VERSION", 1)
        patch.setattr("metakbqa.kb.attributes.value_of", lambda _: None)
        assert not len(import_kb(turtle('"900"', '"95"'), tmp_path / "kb").arrays["values"])
    assert run(open_kb(tmp_path / "kb"), "Highest(v)") == "a"


def test_a_question_on_mixed_values_is_declined(own_run, write):
    graph = ":Arn a :City ; :area '900'^^:km2 . :Bel a :City ; :area 10.5 . :Cos a :City ; :area 3 ."
    run = metakbqa.load(own_run, kb=write("g.ttl", PREFIXES + graph))
    answer = run.ask("Which city has the largest area?")
    assert answer.answer is None and "mix units" in answer.reason
    assert run.ask("What is the area of Arn?").answer == ["900"]
