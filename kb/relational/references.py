"""Infers foreign keys. A column's name proposes a table, and its values must be found there.

Small integers are found among almost any table's ids, so values speak alone only where chance would not do.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metakbqa.kb.arrays import distinct
from metakbqa.kb.kernels import matches
from metakbqa.kb.relational.cells import Coded, Datatype, through
from metakbqa.kb.relational.frames import Frame, Reference
from metakbqa.kb.relational.joins import combined, join, translation
from metakbqa.kb.relational.keys import identifies
from metakbqa.kb.relational.naming import Terms, affinity, is_id, is_plural, subject, table_terms, terms

SURE, LIKELY = 0.9, 0.5  # how well a name fits, where 1 is the table's own name
FOUND_IF_SURE, FOUND_IF_LIKELY = 0.75, 0.9  # the share of a column's values that the target must then have
LUCK = 1e-3  # without a name, all must be found, and this must be less likely by chance
DENSE = 0.5  # ids that fill more of their range are found by almost any small number
WORD_LUCK = 0.05  # the chance of finding one text
_SUPERIORS = {("parent",), ("manager",), ("supervisor",), ("boss",), ("report", "to")}
_PREPOSITIONS = ("in", "of", "for", "at", "to", "from", "is")


@dataclass(frozen=True)
class _Target:
    """A column that identifies its table's rows."""

    frame: Frame
    name: str

    @property
    def column(self) -> Coded:
        return self.frame.columns[self.name]

    @property
    def is_key(self) -> bool:
        return (self.name,) == self.frame.key

    @property
    def is_main(self) -> bool:
        """Whether it is what the table's name alone refers to."""
        return self.is_key or (not self.frame.key and self.name == next(iter(self.frame.columns)))

    @cached_property
    def is_numeric(self) -> bool:
        return bool(self.column.numeric.any())

    @cached_property
    def luck(self) -> float:
        """The chance that an unrelated value of the same kind is among its own."""
        texts = self.column.texts
        if not self.is_numeric:  # two tables' days overlap anyway, unless one is a calendar
            is_dated = matches(texts[:1], r"^\d{4}-\d\d").any() and not _own_fit(self.frame, self.name)
            return 1 if is_dated else WORD_LUCK
        if not is_id(self.name) and not self.is_key and len(texts[0].as_py()) <= 4:  # such as years
            return 1
        if (self.column.datatypes != Datatype.integer.value).any():
            return 1
        return len(texts) / max(float(pc.max(texts.cast(pa.float64())).as_py()), len(texts))


def _own_fit(frame: Frame, name: str) -> float:
    """How surely the column is named after its table, as `artist_name` is in `artists`."""
    return max(affinity(subject(name), frame.name), affinity(subject(name)[:-1], frame.name))


def _heads(about: Terms) -> Iterator[Terms]:
    """What a name with a role may be about: `host_city` a city, and `member_in_charge` a member."""
    yield from (about[start:] for start in range(len(about)))
    yield tuple(takewhile(lambda term: term not in _PREPOSITIONS, about))


class _Candidates:
    """Finds the few targets that a column could refer to, since a database may have thousands of both."""

    def __init__(self, frames: Collection[Frame], by_values: bool) -> None:
        self._targets = [
            _Target(frame, name)
            for frame in frames
            for name in frame.columns
            if (name not in frame.linked or (name,) == frame.key) and identifies(frame, [name])
        ]
        probes = pa.concat_arrays([column.texts[:1] for frame in frames for column in frame.columns.values()])
        self._places: dict[tuple[str, str], list[int]] = defaultdict(list)
        for place, target in enumerate(self._targets):
            table, texts = target.frame.name, target.column.texts
            names = (table_terms(table), subject(table), terms(target.name), subject(target.name))
            signs = {("name", "".join(name)) for name in names}
            if target.is_main:
                signs |= {("table", table), *(("initial", term[:1]) for term in table_terms(table))}
            if by_values and target.is_main and len(texts) and target.luck <= DENSE:
                signs |= {("value", text) for text in texts.filter(pc.is_in(texts, probes)).to_pylist()}
            for sign in signs:
                self._places[sign].append(place)

    def of(self, frame: Frame, name: str) -> list[_Target]:
        own, about = terms(name), subject(name)
        runs = [
            part[start:end] for part in (own, about) for start, end in combinations(range(len(part) + 1), 2)
        ]
        signs = [("table", frame.name), *(("name", "".join(run)) for run in runs)]
        signs += [("initial", term[:1]) for term in about if is_id(name)]
        signs += [("value", text) for text in frame.columns[name].texts[:1].to_pylist()]
        places = {place for sign in signs for place in self._places.get(sign, ())}
        return [self._targets[place] for place in sorted(places)]


def _name_fit(frame: Frame, name: str, target: _Target) -> float:
    about, theirs, table = subject(name), subject(target.name), target.frame.name
    own_terms, their_terms = terms(name), terms(target.name)
    if target.frame is frame:  # parent_id, manager_id, reports_to
        return LIKELY * (target.is_key and name != target.name and bool({about[:1], about[:2]} & _SUPERIORS))
    if theirs and own_terms == their_terms:  # customer_id in both, or artist_name
        if target.is_key and is_id(name):  # of several tables with that key, the one that it is named after
            return 1.2 + 0.1 * affinity(theirs, table) - 0.1 * (target.name in target.frame.linked)
        if not target.is_numeric and (fit := _own_fit(target.frame, target.name)) > _own_fit(frame, name):
            return LIKELY + fit / 2
    lead = own_terms[: -len(their_terms)] if own_terms[-len(their_terms) :] == their_terms else ()
    if affinity(lead, table) == 1 and (is_id(name) or not target.is_numeric):  # product_sku for products.sku
        return 1.1
    if (
        target.is_numeric and not is_id(name) and is_plural(name) and target.luck > DENSE
    ):  # `orders` counts them
        return 0
    if affinity(about, table) == 1 and (target.is_main or not (target.is_numeric or is_id(name))):
        return 1 if target.is_main else 0.95
    for skipped, head in enumerate(_heads(about) if target.is_main else ()):
        fit = 1 if head and head == theirs and target.is_key else affinity(head, table)
        if fit == 1 or (fit > 0.55 and is_id(name) and len("".join(head)) > 2):
            return 0.8 * fit + 0.1 - 0.02 * skipped
    return 0


def _may_speak_alone(frame: Frame, name: str, target: _Target) -> bool:
    column, size = frame.columns[name], target.frame.rows
    count = len(column.texts)
    if target.frame is frame or not target.is_main or not 0 < count <= size:
        return False
    # Two tables that each list things once may as well be siblings.
    if column.is_unique and (count == size or name == next(iter(frame.columns))):
        return False
    return target.luck <= DENSE and bool(
        column.numeric[0] == target.is_numeric and count * math.log(target.luck) <= math.log(LUCK)
    )


def _is_hierarchy(parents: Coded, keys: Coded) -> bool:
    """Whether every chain of parents ends, at a row without one or at the only row that is its own."""
    rows, found = join([parents], [keys])
    above = np.full(len(keys.codes), -1)
    above[rows] = found
    if len(loops := rows[rows == found]) == 1:
        above[loops] = -1
    for _ in range(len(above).bit_length()):
        above = through(above, above)
    return bool((above < 0).all())


def _is_borrowed(frame: Frame, key: str, target: _Target) -> bool:
    """Whether a table's key is named after the target rather than itself, as `user_id` is in `profiles`."""
    about = subject(key)
    return max(affinity(head, target.frame.name) for head in _heads(about)) > max(
        affinity(about, frame.name), 0.9
    )


def _evidence(frame: Frame, name: str, target: _Target, by_values: bool) -> float:
    """Above 0 if the column refers to the target, and the higher the surer."""
    column, fit = frame.columns[name], _name_fit(frame, name, target)
    if (name,) == frame.key and not _is_borrowed(frame, name, target):
        return 0
    if not len(column.texts):
        return fit * (fit >= SURE and is_id(name))
    if fit < LIKELY and not (by_values and _may_speak_alone(frame, name, target)):
        return 0
    found = translation(column, target.column) >= 0
    needed = FOUND_IF_SURE if fit >= SURE else FOUND_IF_LIKELY if fit >= LIKELY else 1
    if column.is_unique and name == next(iter(frame.columns)):  # it may well be the table's own id
        needed = max(needed, FOUND_IF_LIKELY)
    elif fit >= SURE and np.count_nonzero(~found) == 1:  # one stray value weighs too much among a few
        needed = 0.5
    if found.mean() < needed or (target.frame is frame and not _is_hierarchy(column, target.column)):
        return 0
    return fit + float(found.mean()) + 0.01 * min(len(found) / target.frame.rows, 1)


def _is_open(frame: Frame, name: str) -> bool:
    return name not in frame.linked and name not in frame.unlinked


def _composite_key(frame: Frame) -> tuple[str, ...]:
    """The declared one, or else the first columns if they tell the rows apart only together."""
    names = tuple(frame.columns)
    if frame.key or not frame.rows:
        return frame.key or ()
    leading = (names[:size] for size in (2, 3) if any(map(is_id, names[:size])))
    return next((key for key in leading if len(key) > 1 and identifies(frame, key)), ())


def _composites(frame: Frame, keys: Sequence[tuple[Frame, tuple[str, ...]]]) -> Iterator[Reference]:
    """The longest key whose columns the table repeats by name, with all their values, and then adds to."""
    own, own_key = (
        {terms(name): name for name in frame.columns if _is_open(frame, name)},
        _composite_key(frame),
    )
    for other, key in sorted(keys, key=lambda pair: -len(pair[1])):
        names = tuple(own[terms(name)] for name in key if terms(name) in own)
        if other is frame or len(set(names)) < len(key):
            continue
        columns = [frame.columns[name] for name in names]
        filled = np.count_nonzero(combined([column.codes for column in columns]) >= 0)
        is_sibling = set(names) == set(own_key) and frame.rows >= other.rows
        if (
            filled > 2
            and not is_sibling
            and len(distinct(join(columns, [other.columns[c] for c in key])[0])) == filled
        ):
            yield Reference(names, other.name, key, inferred=True)
            return


def _singles(frame: Frame, candidates: _Candidates, by_values: bool) -> Iterator[Reference]:
    best = {}
    for name in frame.columns:
        targets = candidates.of(frame, name) if _is_open(frame, name) else []
        scores = [_evidence(frame, name, target, by_values) for target in targets]
        if max(scores, default=0) > 0:
            best[name] = targets[int(np.argmax(scores))]
    reached = {r.table for r in frame.references} | {t.frame.name for t in best.values() if t.is_main}
    for name, target in best.items():
        if target.is_main or target.frame.name not in reached:  # customer_name beside customer_id is a copy
            yield Reference((name,), target.frame.name, (target.name,), inferred=True)


def with_references(frames: Mapping[str, Frame]) -> dict[str, Frame]:
    """Adds the foreign keys of the columns that have none."""
    keys = [(frame, key) for frame in frames.values() if len(key := _composite_key(frame)) > 1]
    # A database that declares foreign keys seldom forgets one, so there the name must speak too.
    by_values = not any(frame.references and not frame.unlinked for frame in frames.values())
    candidates, linked = _Candidates(frames.values(), by_values), {}
    for name, frame in frames.items():
        composites = tuple(_composites(frame, keys))
        taken = {column for reference in composites for column in reference.columns}
        singles = (
            reference
            for reference in _singles(frame, candidates, by_values)
            if reference.columns[0] not in taken
        )
        linked[name] = replace(frame, references=(*frame.references, *composites, *singles))
    return linked
