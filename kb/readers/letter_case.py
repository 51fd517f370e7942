"""Joins the cells of delimited files that differ only in letter case, where they name one thing."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from metakbqa.kb.arrays import Array
from metakbqa.kb.edges import Edges, chunked, merged, replace, strings, subjects_of
from metakbqa.kb.kernels import mask_of

_WORDS = re.compile(r"(?=.*[^\W\d_]{3})[^\d:/]+", re.DOTALL)  # unlike the codes "Co" and "CO", or an IRI
_THING = ""  # the role of subjects, and of the objects of a relation that mostly leads to subjects


def _keys(cells: Any) -> Any:
    """Without letter case, full-width forms, underscores and a last full stop."""
    return pc.utf8_rtrim(pc.replace_substring(pc.utf8_lower(pc.utf8_normalize(cells, "NFKC")), "_", " "), ".")


def _twins(spellings: Iterable[str]) -> list[list[str]]:
    by_key: dict[str, list[str]] = defaultdict(list)
    for spelling, key in zip(listed := list(spellings), _keys(strings(listed)).to_pylist(), strict=True):
        by_key[key].append(spelling)
    return [twins for twins in by_key.values() if len(twins) > 1]


def _commonest(twins: list[str], uses: Mapping[str, int]) -> str:
    return min(twins, key=lambda text: (-uses[text], len(text), text.isupper(), text.islower(), text))


def _join_relations(graph: dict[str, Edges]) -> dict[str, str]:
    sizes = {name: len(edges.subjects) for name, edges in graph.items()}
    groups = [twins for twins in _twins(graph) if _WORDS.fullmatch(twins[0])]
    names = {name: max(twins, key=lambda twin: (sizes[twin], twin)) for twins in groups for name in twins}
    joined = merged((names.get(name, name), edges) for name, edges in graph.items())
    graph.clear()
    graph |= joined
    return names


def _has_twin(cells: Any) -> Any:
    lowered = _keys(cells)
    counts = pa.Table.from_struct_array(pc.value_counts(lowered))
    return pc.is_in(lowered, counts["values"].filter(pc.greater(counts["counts"], 1)))


def _with_twins(graph: Mapping[str, Edges]) -> Any:
    cells = pc.unique(chunked([chunk for edges in graph.values() for end in edges for chunk in end.chunks]))
    return cells.filter(_has_twin(cells))


def commonest_spellings(cells: Any, uses: Array) -> dict[str, str]:
    """For a column's distinct cells and how often each occurs: those to replace, and by what."""
    twinned = _has_twin(cells)
    counts = dict(zip(cells.filter(twinned).to_pylist(), uses[mask_of(twinned)].tolist(), strict=True))
    groups = [(twins, _commonest(twins, counts)) for twins in _twins(counts) if _WORDS.fullmatch(twins[0])]
    return {twin: best for twins, best in groups for twin in twins if twin != best}


def _contradicting(graph: Mapping[str, Edges], cells: Any) -> set[str]:
    """The twins that have different objects of a relation which as a rule has one for each subject."""
    apart = set()
    for edges in graph.values():
        own = pc.is_in(edges.subjects, cells)
        objects: dict[str, set[str]] = defaultdict(set)
        for subject, target in Edges(edges.subjects.filter(own), _keys(edges.objects.filter(own))).pairs():
            objects[subject].add(target)
        if objects and len(pc.unique(edges.subjects)) >= 0.8 * len(edges.subjects):
            for twins in _twins(objects):
                if not set.intersection(*(objects[twin] for twin in twins)):
                    apart.update(twins)
    return apart


def join_spellings(graph: dict[str, Edges]) -> tuple[dict[str, str], list[list[str]]]:
    """Changes the graph in place. Returns the spellings that were replaced, and the twins that stay apart.

    Twins are one thing if they play the same role, so a tag "vampires" stays apart from the film.
    """
    replaced = _join_relations(graph)
    cells = _with_twins(graph)
    if len(cells):
        things = _keys(pc.unique(subjects_of(graph)))
        roles = {
            name: _THING if pc.mean(pc.is_in(_keys(edges.objects), things)).as_py() >= 0.5 else name
            for name, edges in graph.items()
        }
        uses: dict[str, Counter[str]] = defaultdict(Counter)
        for name, edges in graph.items():
            for role, end in zip((_THING, roles[name]), edges, strict=True):
                uses[role].update(end.filter(pc.is_in(end, cells)).to_pylist())
        apart = _contradicting(graph, cells)
        changes = {
            role: {
                twin: _commonest(twins, counts)
                for twins in _twins(counts)
                if _WORDS.fullmatch(twins[0]) and not (role == _THING and apart.intersection(twins))
                for twin in twins
            }
            for role, counts in uses.items()
        }
        for name, edges in graph.items():
            graph[name] = Edges(
                replace(edges.subjects, changes[_THING]), replace(edges.objects, changes[roles[name]])
            )
        for changed in changes.values():
            replaced |= changed
        cells = strings(sorted({changes[role].get(cell, cell) for role in uses for cell in uses[role]}))
    return {old: new for old, new in replaced.items() if old != new}, _twins(cells.to_pylist())
