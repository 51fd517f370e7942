"""Rewrites a question as the start of a statement, which an option then completes."""

import re
from typing import NamedTuple

from metakbqa.commonsense.items import Item

BECAUSE, SO = " because", ", so"  # without the comma, a model goes on with "so quickly that"
_AUXILIARY = r"(?P<aux>will|would|do|does|did|can|could|should|might|may|must|is|are|was|were|has|have|had)"
_SUBJECT = r"(?P<subject>(?:(?:the|an?|my|your|his|her|its|our|their|this|that|some|most) )?[\w'’-]+)"
_INVERTED = re.compile(rf"(?P<wh>what|how|why|where|when|who) {_AUXILIARY} {_SUBJECT} ?(?P<rest>.*)", re.I)
_LAST_SENTENCE = re.compile(r"(?P<before>.*[.!?]) (?P<last>[^.!?]*\w[^.!?]*[.!?]*)")
_CAUSE = re.compile(r"why|how come|what (?:\w+ )+(?:cause|reason)(?: (?:of|for) (?:this|that|it))?", re.I)
_EFFECT = re.compile(
    r"what (?:\w+ )*(?:(?:the|a) (?:result|effect|consequence)|happen\w* (?:next|then))", re.I
)
_WHEN = re.compile(
    r"(?P<rest>.*?) ?\b(?P<when>next|now|then|afterwards?|(?:before|after)(?: th\w+)?|as a result)"
)
_COPULAS = ("is", "are", "was", "were")
_NAME_OR_PRONOUN = re.compile(r"[A-Z]\w*|he|she|it|we|you|they")
_WH_WORD = r"\b(?:what|which|where|when|who|whom|why|how)\b"


class Statement(NamedTuple):
    """`text` may be followed by `link`, which joins a cause or an effect to it."""

    text: str
    link: str = ""
    cue: str = ""  # the end of the prompt, which says what kind of thing follows and little else

    @property
    def prompt(self) -> str:
        return self.text.rstrip(".!") + self.link if self.link else self.text

    def completion(self, option: str) -> str:
        text = uncapitalised(option, self.text)
        return " " + (text.removeprefix("because ") if self.prompt.endswith(BECAUSE) else text)

    def turned(self, option: str) -> tuple[str, str]:
        """The option as the prompt, and the statement as what follows it."""
        opening = option[0].upper() + option[1:].rstrip(".!")
        if not self.link:
            return opening + ".", " " + self.text
        return opening + (SO if self.link == BECAUSE else BECAUSE), " " + uncapitalised(self.text, option)


def uncapitalised(sentence: str, other: str) -> str:
    """For the middle of a sentence. A first word that the other text also capitalises is a name."""
    word = re.split(r"\W", sentence, maxsplit=1)[0]
    common = word.lower() in "the a an he she it they we you my his her its our their".split()
    is_name = word == "I" or not word[1:].islower() or word in re.findall(r"\w+", other)
    return sentence if is_name and not common else sentence[0].lower() + sentence[1:]


def _uninverted(parts: re.Match[str]) -> str | None:
    """`What will she want to do next` becomes `Next, she will want to`."""
    wh, aux, subject, rest = parts["wh"].lower(), parts["aux"].lower(), parts["subject"], parts["rest"]
    if subject.lower() == "happen":
        if not rest.startswith("to "):
            return None
        subject, rest = rest[3:], ""
    elif rest.startswith("of ") or (aux in _COPULAS and not _NAME_OR_PRONOUN.fullmatch(subject)):
        if aux not in _COPULAS or wh == "why":
            return None  # where the subject ends is unknown
        subject, rest = f"{subject} {rest}", ""
    elif wh == "why":
        rest += " because"
    opening = ""
    if timed := _WHEN.fullmatch(rest):
        opening, rest = f"{timed['when']}, ", timed["rest"]
    if wh == "what":
        rest = re.sub(r"(?:^| )do$", "", rest)
    elif wh == "how" and rest.startswith("describe "):
        rest += " as"
    text = " ".join(f"{opening}{subject} {aux * (aux != 'do' or not rest)} {rest}".split())
    return text[0].upper() + text[1:]


def rewrite(item: Item) -> Statement:
    """A question that no rule fits is kept, and followed by "The answer is"."""
    context, question = item.context.strip(), " ".join(item.question.split())
    if parts := _LAST_SENTENCE.fullmatch(question):
        context, question = f"{context} {parts['before']}".strip(), parts["last"]
    words = question.rstrip("?.! ")
    if context and (link := BECAUSE if _CAUSE.fullmatch(words) else SO * bool(_EFFECT.fullmatch(words))):
        return Statement(context, link, link.strip(", "))
    if blank := re.match(r"(.*?\w.*?) ?_{2,}", question):
        text = blank[1]
    elif (inverted := _INVERTED.fullmatch(words)) and (plain := _uninverted(inverted)):
        text = plain
    elif ending := re.fullmatch(rf"(.+?),? {_WH_WORD}", words, re.I):
        text = ending[1]
    elif question.endswith("?") or (re.match(_WH_WORD, question, re.I) and "," not in question):
        text = f"{words}? The answer is"
    else:
        text = question
    cue = text if item.context else " ".join(text.split()[-3:])
    return Statement(f"{context} {text}".strip(), cue=cue)
