"""Results as text. Whatever comes from a KB or a question stays text: it never steers a terminal."""

import json
import re
from typing import Any

import numpy as np

from metakbqa.envs.executor import value
from metakbqa.envs.state import Phase, State
from metakbqa.kb.store import Store

SHOWN = 12  # of a long result's members
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """One line, with control characters spelled out as JSON spells them."""
    return _CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def json_line(record: Any) -> str:
    return printable(json.dumps(record, ensure_ascii=False))


def _cut(shown: list[str], total: int) -> str:
    return ", ".join(shown) + f", ... ({total:,} in all)" * (total > len(shown))


def summary(kb: Store, state: State, limit: int | None = SHOWN) -> str:
    """A state in one line, with labels."""
    if state.phase is Phase.SET:
        return (
            _cut([kb.label(node) for node in state.members[:limit].tolist()], len(state.members)) or "(none)"
        )
    if state.phase is Phase.TABLE:
        keys, counts = state.table.keys, state.table.counts
        rows = np.argsort(-counts, kind="stable")[:limit].tolist()
        return _cut([f"{kb.label(int(keys[row]))}: {counts[row]}" for row in rows], len(keys)) or "(no keys)"
    if state.phase is Phase.BOOLEANS:
        return ", ".join("yes" if holds else "no" for holds in state.booleans)
    return "(none)" if state.number is None else str(value(kb, state))
