"""A fact in words. ConceptNet's and ATOMIC's relations are worded by their definitions."""

import re
from typing import NamedTuple

from metakbqa.kb.text import in_words

# What stands between head and tail in a statement, and the question that asks for the tail.
CONCEPTNET = {
    "Antonym": ("is the opposite of", "What is the opposite of {}?"),
    "AtLocation": ("is found at", "Where would you find {}?"),
    "CapableOf": ("can", "What can {} do?"),
    "Causes": ("causes", "What does {} lead to?"),
    "CausesDesire": ("makes you want to", "What does {} make you want to do?"),
    "CreatedBy": ("is created by", "What creates {}?"),
    "DefinedAs": ("means", "What does {} mean?"),
    "Desires": ("wants", "What does {} want?"),
    "DistinctFrom": ("differs from", "What differs from {}?"),
    "HasA": ("has", "What does {} have?"),
    "HasFirstSubevent": ("begins with", "What do you do first when you {}?"),
    "HasLastSubevent": ("ends with", "What do you do last when you {}?"),
    "HasPrerequisite": ("requires", "What do you need in order to {}?"),
    "HasProperty": ("is", "What is {} like?"),
    "HasSubevent": ("involves", "What happens while you {}?"),
    "InstanceOf": ("is an instance of", "What is {} an instance of?"),
    "IsA": ("is a kind of", "What is {} a kind of?"),
    "LocatedNear": ("is near", "What is near {}?"),
    "MadeOf": ("is made of", "What is {} made of?"),
    "MadeUpOf": ("is made up of", "What is {} made up of?"),
    "MotivatedByGoal": ("is done for", "Why would you {}?"),
    "NotCapableOf": ("cannot", "What is {} unable to do?"),
    "NotDesires": ("does not want", "What does {} not want?"),
    "NotHasA": ("does not have", "What does {} lack?"),
    "NotHasProperty": ("is not", "What is {} not like?"),
    "NotIsA": ("is not a kind of", "What is {} not a kind of?"),
    "ObjectUse": ("can be used for", "What can {} be used for?"),
    "PartOf": ("is part of", "What is {} part of?"),
    "ReceivesAction": ("can be", "What can be done to {}?"),
    "RelatedTo": ("is related to", "What is related to {}?"),
    "SimilarTo": ("is similar to", "What is similar to {}?"),
    "SymbolOf": ("is a symbol of", "What is {} a symbol of?"),
    "Synonym": ("means the same as", "What means the same as {}?"),
    "UsedFor": ("is used for", "What is {} used for?"),
}
# The head is an event, and the question is about its actor. Several wordings keep a model from learning one.
ATOMIC = {
    "xIntent": "Why does {} cause this?|Why did {} do that?|What did {} hope to achieve?",
    "xReason": "Why does {} do this?",
    "xNeed": "What does {} need to do before?|What did {} have to do first?|What must {} do beforehand?",
    "xAttr": "How would {} be described?|What kind of person is {}?|How can one describe {}?",
    "xEffect": "What effect does this have on {}?|What happens to {}?|What will {} do as a result?",
    "xWant": "What would {} likely want to do after?|What does {} want next?|What will {} wish to do now?",
    "xReact": "How does {} feel after?|How would {} feel about it?|What does {} feel as a result?",
    "oEffect": "What effect does this have on others?|What happens to others?|What will the others do?",
    "oWant": "What would others likely want to do after?|What do the others want next?",
    "oReact": "How do others feel after?|How would the others feel about it?",
    "isAfter": "What happened before?",
    "isBefore": "What happens after?",
    "HinderedBy": "What could prevent this?",
    "isFilledBy": "What fills the blank?",
}
_SPELLINGS = {name.lower(): name for name in (*CONCEPTNET, *ATOMIC)}
_PERSON = re.compile(r"\bperson ?([xyz])\b", re.IGNORECASE)
_NAMES = {"x": "Alex", "y": "Sam", "z": "Kim"}


def spelled(relation: str) -> str:
    """A known relation in its usual letter case."""
    return _SPELLINGS.get(relation.lower(), relation)


def _named(text: str) -> str:
    return _PERSON.sub(lambda person: _NAMES[person[1].lower()], text)


class Fact(NamedTuple):
    head: str
    relation: str
    tail: str

    def statement(self) -> str:
        link = CONCEPTNET[self.relation][0] if self.relation in CONCEPTNET else in_words(self.relation)
        return f"{self.head} {link} {self.tail}"

    def posed(self, wording: int = 0) -> tuple[str, str, str]:
        """As a context, a question and its answer."""
        if self.relation in ATOMIC:
            event, wordings = _named(self.head), ATOMIC[self.relation].split("|")
            return event, wordings[wording % len(wordings)].format(event.partition(" ")[0]), _named(self.tail)
        if self.relation in CONCEPTNET:
            return self.head, CONCEPTNET[self.relation][1].format(self.head), self.tail
        return self.head, f"{self.head} {in_words(self.relation)} what?", self.tail
