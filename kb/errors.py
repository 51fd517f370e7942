"""The errors that a user can cause and mend."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches


class InputError(Exception):
    """A file, program, question or setting is wrong. The message says which, in one line."""


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A clause that offers the choice nearest to `word`, or nothing if none is near."""
    by_folded = {choice.casefold(): choice for choice in choices}
    nearest = get_close_matches(word.casefold(), by_folded, n=1, cutoff=0.5)
    return f"; did you mean {by_folded[nearest[0]]!r}?" if nearest else ""


def some(items: Sequence[str], shown: int = 5) -> str:
    """The first few, and how many more there are."""
    return ", ".join(items[:shown]) + f" and {len(items) - shown:,} more" * (len(items) > shown)
