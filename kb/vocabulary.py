"""The predicates and classes that RDF is published with, and the nodes that only describe a graph."""

import re
from functools import cached_property

from metakbqa.kb.store import Store
from metakbqa.kb.terms import OWL, RDF, RDFS, SKOS

WIKIBASE = "http://wikiba.se/ontology#"
WIKIDATA_ENTITY, WIKIDATA_DIRECT = "http://www.wikidata.org/entity/", "http://www.wikidata.org/prop/direct/"
INSTANCE_OF, SUBCLASS_OF = f"{WIKIDATA_DIRECT}P31", f"{WIKIDATA_DIRECT}P279"
_DUBLIN_CORE = ("http://purl.org/dc/elements/1.1/", "http://purl.org/dc/terms/")
_SCHEMA_ORG = ("http://schema.org/", "https://schema.org/")
_NAMES = {
    *(f"{space}title" for space in _DUBLIN_CORE),
    *(f"{space}headline" for space in _SCHEMA_ORG),
    "http://www.w3.org/2006/vcard/ns#fn",
    "dc:title",
    "dcterms:title",
}
_OTHER_NAMES = {*(f"{space}alternateName" for space in _SCHEMA_ORG), "http://xmlns.com/foaf/0.1/nick"}
_AXIOMS = {
    *(RDFS + name for name in ("subClassOf", "subPropertyOf", "domain", "range", "isDefinedBy")),
    *(space + name for space in _SCHEMA_ORG for name in ("domainIncludes", "rangeIncludes")),
    INSTANCE_OF,
    SUBCLASS_OF,
}
_BETWEEN_ENTITIES = (f"{OWL}sameAs", f"{OWL}differentFrom")
_ANNOTATIONS = (RDFS, SKOS, OWL, *_DUBLIN_CORE, *(f"{space}description" for space in _SCHEMA_ORG))


def naming_role(predicate: str) -> str | None:
    """ "name" for a fact that also names its subject, and "alias" for one that gives another name."""
    if predicate in _NAMES or re.split("[/#:]", predicate)[-1].lower() == "name":
        return "name"
    return "alias" if predicate in _OTHER_NAMES else None


def _is_axiom(predicate: str) -> bool:
    return predicate in _AXIOMS or (
        predicate.startswith((OWL, WIKIBASE)) and predicate not in _BETWEEN_ENTITIES
    )


class Vocabulary:
    """Tells a graph's entities from its names, classes and properties. Relations are forward signed ones."""

    def __init__(self, kb: Store) -> None:
        self._kb = kb
        ids = {2 * at: kb.id(node) for at, node in enumerate(kb.relation_nodes)}
        axioms = frozenset(relation for relation, name in ids.items() if _is_axiom(name))
        self.axioms = axioms if len(axioms) < len(ids) else frozenset()  # a taxonomy has no other facts
        self.names = frozenset(relation for relation, name in ids.items() if naming_role(name))
        self._notes = self.names | {r for r, name in ids.items() if name.startswith(_ANNOTATIONS)}
        self._typing = {relation for relation, name in ids.items() if name == INSTANCE_OF}

    @cached_property
    def meta_types(self) -> frozenset[int]:
        """Such as `owl:Class`."""
        return frozenset(t for t in self._kb.types if self._kb.id(t).startswith((RDF, RDFS, OWL, WIKIBASE)))

    def is_name(self, node: int) -> bool:
        """Whether the node occurs only as the name of others."""
        relations = self._kb.relations_of(node)
        return bool(relations) and all(relation ^ 1 in self.names for relation in relations)

    def is_schema(self, node: int) -> bool:
        """Whether the node is a class or property of which the graph says nothing else."""
        kb = self._kb
        relations = kb.relations_of(node)
        declared = [kb.id(type_) for type_ in kb.types_of(node) & self.meta_types]
        if any(name.endswith("Property") for name in declared):
            return True
        return (
            node in kb.types
            or kb.relation(node) >= 0
            or any(name.endswith(("Class", "Ontology")) for name in declared)
            or any(relation & ~1 in self.axioms for relation in relations - self._typing)
        ) and all(relation & ~1 in self.axioms or relation in self._notes for relation in relations)

    def is_entity(self, node: int) -> bool:
        """Whether a question can be about the node."""
        kb = self._kb
        return bool(kb.relations_of(node) or kb.types_of(node)) and not (
            self.is_name(node) or self.is_schema(node)
        )
