"""What the parts of the translator share: the question, the form that is being tried, and actions."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from metakbqa.envs.language.actions import ACTIONS
from metakbqa.envs.language.definitions import Action, Program
from scripts.gold.sql_paths import Database


class Variant(Enum):
    """A departure from the canonical form that is closer to the SQL, for data on which the two differ."""

    UNEQUAL = auto()  # `!=` drops the rows without a value
    JOINED = auto()  # a join drops the rows without a partner
    NAMED = auto()  # labels are shown as the column that they are
    TEXT = auto()  # labels are compared as text
    KEYS = auto()  # groups are of values in place of entities, or the other way round
    SETS = auto()  # so are the sets that are combined
    ROOT = auto()  # the next best table is the root
    CUT = auto()  # LIMIT 1 cuts ties


@dataclass(frozen=True)
class Context:
    db: Database
    question: str
    variants: frozenset[Variant] = frozenset()

    def tries(self, variant: Variant) -> bool:
        return variant in self.variants


def step(name: str, *args: Any) -> Program:
    """A program of one action."""
    return (Action(ACTIONS[name], args),)
