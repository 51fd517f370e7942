"""The actions, in the order in which help lists them."""

# ruff: noqa: I001, F401
from metakbqa.envs.language.actions import sets, conditions, groups, columns, totals
from metakbqa.envs.language.definitions import ACTIONS

__all__ = ["ACTIONS"]
