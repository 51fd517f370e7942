"""Shortens a finished program: named entities are found, and link tables are crossed in one step."""

from collections.abc import Sequence

from metakbqa.envs.language.definitions import Action, Program, Role
from scripts.gold.sql_conditions import is_plain
from scripts.gold.sql_paths import Database
from scripts.gold.sql_steps import step


def _is_named(action: Action, name: str) -> bool:
    """Whether it compares the members themselves with an entity."""
    return (
        action.definition.name == name
        and action.args[:2] == ((), "=")
        and isinstance(action.args[2], int | tuple)
    )


def _found(program: Sequence[Action]) -> Program:
    """With `Find` and `Except` for the conditions that name the members themselves."""
    done: list[Action] = []
    start, at = None, 0  # the last `All`, while only plain conditions have followed it
    while at < len(program):
        end = next(
            (n for n in range(at + 1, len(program)) if program[n].definition.name != "OrFilter"), len(program)
        )
        first, *others = clause = program[at:end]
        if start is not None and _is_named(first, "Filter") and all(_is_named(a, "OrFilter") for a in others):
            found = (step("Find", other.args[2]) + step("Or") for other in others)
            done[start : start + 1], start = sum(found, step("Find", first.args[2])), None
        elif _is_named(first, "Without") and not others:
            done += step("Except", first.args[2])
        else:
            start = len(done) if first.definition.name == "All" else start if is_plain((first,)) else None
            done += clause
        at = end
    return tuple(done)


def _direct(db: Database, action: Action) -> Action:
    pairs = zip(action.definition.args, action.args, strict=True)
    return action._replace(args=tuple(db.shortened(x) if arg.role is Role.PATH else x for arg, x in pairs))


def polished(db: Database, program: Program) -> Program:
    return tuple(_direct(db, action) for action in _found(program))
