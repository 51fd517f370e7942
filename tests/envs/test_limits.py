"""A program's bounds on memory and time."""

import tracemalloc

import pytest

from metakbqa import InputError, Interpreter
from metakbqa.envs.language import limits
from metakbqa.envs.language.executor import execute
from metakbqa.envs.language.limits import Budget, OutOfTimeError, TooLargeError, paced, time_limit
from metakbqa.envs.rewards import Gold, program_reward

AROUND = " / ".join(["continent / -continent"] * 3)


@pytest.mark.parametrize(
    "text",
    [
        f"All(country) Show({AROUND})",
        f"All(country) Per({AROUND}, count)",
        f"All(country) FilterBy(continent / -continent, =, {AROUND})",
        "All(city) Show(country / -country) " + "Show(population) Sort(*, ascending) " * 100,
        "All(city) " + "Per(population, sum) " * 900,
    ],
    ids=["rows", "routes", "pairs", "sorts", "columns"],
)
def test_a_program_that_grows_too_large_is_refused_before_it_does(geography, text):
    interpreter = Interpreter(geography)
    program = interpreter.syntax.parse(text)
    tracemalloc.start()
    try:
        with pytest.raises(TooLargeError, match="1,102,368 cells"):
            execute(interpreter.graph, program)
        assert tracemalloc.get_traced_memory()[1] < 60e6
    finally:
        tracemalloc.stop()
    assert program_reward(interpreter.graph, program, Gold(interpreter.syntax.index, 1)) == 0
    with pytest.raises(InputError, match=r"column \d+: the program needs more than"):
        interpreter.run(text)


def test_the_bound_grows_with_the_kb_and_is_for_each_program(geography, monkeypatch):
    monkeypatch.setattr(limits, "BASE_CELLS", 0)
    interpreter = Interpreter(geography)
    program = "All(city) Filter(population, >, 0) Sort(population, descending) Describe"
    assert all(len(interpreter.result(program)) > 2_000 for _ in range(20))


def test_a_question_whose_reading_is_too_large_is_declined_with_the_cause(base, monkeypatch):
    monkeypatch.setattr(limits, "max_cells", lambda kb: 100)
    assert "100 cells" in base.ask("Which city has the largest population?").reason


def test_only_the_time_in_programs_counts(geography, monkeypatch):
    now = [0]
    monkeypatch.setattr("time.monotonic", lambda: now[0])
    with time_limit(5):
        for _ in range(2):
            now[0] += 100
            with Budget(geography):
                now[0] += 2
                limits.spend(1)
        with pytest.raises(OutOfTimeError, match="5 seconds"), Budget(geography):
            for _ in paced(range(100_000)):
                now[0] += 1e-4
    assert now[0] < 207
