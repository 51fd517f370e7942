"""Sorts triples into facts, types and names, and adds those that the graph's own axioms imply."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

import pyarrow.compute as pc

from metakbqa.kb.builder import Builder
from metakbqa.kb.edges import BATCH, Edges, merged, strings
from metakbqa.kb.errors import InputError, suggestion
from metakbqa.kb.options import ImportOptions
from metakbqa.kb.terms import OWL, RDF, RDFS, SKOS, SUBCLASS, TALLY, VALUE
from metakbqa.kb.text import LITERAL, lexical_form
from metakbqa.kb.vocabulary import (
    INSTANCE_OF,
    SUBCLASS_OF,
    WIKIBASE,
    WIKIDATA_DIRECT,
    WIKIDATA_ENTITY,
    naming_role,
)

_USUAL = {
    "type": (f"{RDF}type", "type", "rdf:type"),
    "label": (f"{RDFS}label", f"{SKOS}prefLabel", "rdfs:label", "skos:prefLabel"),
    "alias": (f"{SKOS}altLabel", f"{SKOS}hiddenLabel", "skos:altLabel"),
    "subclass": (SUBCLASS, "rdfs:subClassOf"),
}
_ALSO = {INSTANCE_OF: "type", SUBCLASS_OF: "subclass"}  # beside being facts


def _pairs(graph: Mapping[str, Edges], predicate: str) -> list[tuple[str, str]]:
    return list(graph[predicate].pairs()) if predicate in graph else []


def _implications(graph: Mapping[str, Edges]) -> dict[str, list[tuple[str, bool]]]:
    """For each predicate, those that its edges also belong to, and whether they run backwards there."""
    implied: dict[str, list[tuple[str, bool]]] = defaultdict(list)
    for narrow, wide in _pairs(graph, f"{RDFS}subPropertyOf"):
        implied[narrow].append((wide, False))
    for axiom, backwards in ((f"{OWL}equivalentProperty", False), (f"{OWL}inverseOf", True)):
        for one, other in _pairs(graph, axiom):
            implied[one].append((other, backwards))
            implied[other].append((one, backwards))
    if types := graph.get(f"{RDF}type"):
        for name in types.subjects.filter(pc.equal(types.objects, f"{OWL}SymmetricProperty")).to_pylist():
            implied[name].append((name, True))
    implied[f"{OWL}equivalentClass"] += (SUBCLASS, False), (SUBCLASS, True)
    return implied


def _entailed(graph: Mapping[str, Edges]) -> Iterator[tuple[str, Edges]]:
    implied = _implications(graph)
    for predicate, edges in graph.items():
        yield predicate, edges
        reached = [(predicate, False)]
        for name, backwards in reached:
            steps = {(other, backwards != flips) for other, flips in implied.get(name, ())}
            reached += sorted(steps.difference(reached))
        for name, backwards in reached[1:]:
            if name.startswith(("_:", LITERAL, f"{OWL}top")):
                continue
            if backwards:
                things = pc.invert(pc.starts_with(edges.objects, LITERAL))
                yield name, Edges(edges.objects.filter(things), edges.subjects.filter(things))
            else:
                yield name, edges


class _Roles:
    def __init__(self, options: ImportOptions) -> None:
        self._chosen = {role: getattr(options, f"{role}_predicates") for role in _USUAL}
        self._matched: set[str] = set()

    def of(self, predicate: str) -> list[str]:
        last = re.split("[/#]", predicate)[-1]
        for role, chosen in self._chosen.items():
            if matched := {name for name in chosen if name in (predicate, last)}:
                self._matched |= matched
                return [role]
        for role, usual in _USUAL.items():
            if not self._chosen[role] and predicate.lower() in map(str.lower, usual):
                return [role]
        also = _ALSO.get(predicate) or naming_role(predicate)
        return ["fact", also] if also and not self._chosen.get(also) else ["fact"]

    def check(self, predicates: list[str]) -> None:
        """Refuses a chosen predicate that no triple has, since the import would silently lack it."""
        for role, chosen in self._chosen.items():
            for name in set(chosen) - self._matched:
                raise InputError(f"no triple has the {role} predicate {name!r}{suggestion(name, predicates)}")


def _add_names(builder: Builder, edges: Edges, role: str) -> None:
    for at in range(0, len(edges.subjects), BATCH):
        by_language: dict[str, list[str]] = defaultdict(list)
        for node, name in Edges(*(end[at : at + BATCH] for end in edges)).pairs():
            if name.startswith(LITERAL) or not name.startswith(("_:", "http://", "https://")):
                language = name[2 : name.index(LITERAL, 1)] if name.startswith(LITERAL + "@") else ""
                by_language[language] += node, lexical_form(name)
        for language, pairs in by_language.items():
            builder.add_names(pairs[::2], pairs[1::2], language, role)


def _wikidata_predicates(graph: Mapping[str, Edges]) -> dict[str, str]:
    """Wikidata names a property under one IRI, and states its facts under another. Maps one to the other."""
    direct = {
        name.replace(WIKIDATA_DIRECT, WIKIDATA_ENTITY): name for name in graph if WIKIDATA_DIRECT in name
    }
    return direct | {
        entity: name for entity, name in _pairs(graph, f"{WIKIBASE}directClaim") if name in graph
    }


def add_graph(builder: Builder, graph: dict[str, Edges], options: ImportOptions) -> None:
    """Hands each predicate's edges to the builder in its roles. Empties `graph`, to free its memory."""
    graph.pop(VALUE, None)  # the store derives these
    subjects, relations, objects = (dict(graph.pop(p).pairs()) if p in graph else {} for p in TALLY)
    tallies = [tally for tally in subjects if tally in relations]
    builder.add_tallies(
        [subjects[t] for t in tallies], [relations[t] for t in tallies], [objects.get(t) for t in tallies]
    )
    whole, roles = merged(_entailed(graph)), _Roles(options)
    graph.clear()
    direct = _wikidata_predicates(whole)
    for predicate, edges in whole.items():
        for role in roles.of(predicate) if len(edges.subjects) else ():
            if role == "type":
                builder.add_types(*edges)
            elif role in ("fact", "subclass"):
                builder.add_relation(SUBCLASS if role == "subclass" else predicate, edges)
            else:
                _add_names(builder, edges, role)
                if direct:
                    rows = pc.index_in(edges.subjects, strings(list(direct)))
                    named = pc.take(strings(list(direct.values())), rows.drop_null())
                    _add_names(builder, Edges(named, edges.objects.filter(rows.is_valid())), role)
    roles.check(list(whole))
