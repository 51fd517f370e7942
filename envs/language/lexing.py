"""Cuts a program's text into names and arguments, and quotes a name so that it stays one."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from metakbqa.kb.errors import InputError
from metakbqa.kb.values import read_number

_GAP = re.compile(r"[\s,;]*")
_HEAD = re.compile(r"([^\W\d]\w*)\s*(\(\s*)?")
_QUOTED = re.compile(r"""([+=-]?)\s*(?:("(?:[^"\\]|\\.)*")|'([^']*)'|“([^”]*)”)\s*(?=[,)/|])""", re.S)
_BARE = re.compile(r'[^,()"]*')
_BEFORE_QUOTE = re.compile(r'[^,()"]*(?=[/|]\s*[+-]?")')
_PLAIN = re.compile(r"""(?!.*(?:\||\s/|/\s))[^\s,()"'“+<*-](?:[^,()"]*[^\s,()"])?""")
_PARTED = {"/": (re.compile(r"\s+/\s+"), re.compile("/")), "|": (re.compile(r"\|"),)}


class ParseError(InputError):
    """The text is no program. `start` and `end` are the columns of the token at fault."""

    def __init__(self, message: str, start: int, end: int) -> None:
        super().__init__(f"column {start + 1}: {message}")
        self.start, self.end = start, max(end, start + 1)


class Token(NamedTuple):
    text: str
    start: int
    end: int
    quoted: bool = False
    sign: str = ""  # the +, - or = before an opening quote
    parts: "tuple[Token, ...]" = ()  # of a path or a list in which a name is quoted

    def error(self, message: str) -> ParseError:
        return ParseError(message, self.start, self.end)


def _part(text: str, at: int) -> Token:
    while text[at : at + 1].isspace():
        at += 1
    if match := _QUOTED.match(text, at):
        try:
            content = json.loads(match[2], strict=False) if match[2] else match[3] or match[4] or ""
        except ValueError:
            raise ParseError("a backslash in quotes is written \\\\", at, match.end()) from None
        return Token(content, at, match.end(), True, match[1])
    end = (_BEFORE_QUOTE.match(text, at) or _match(_BARE, text, at)).end()
    token = Token(text[at:end].strip(), at, end)
    if end == len(text):
        raise token.error(f"a closing bracket is missing after {token.text[-40:]!r}")
    if text[end] in '("':
        raise ParseError(
            f"unexpected {text[end]!r}: close the action before it, or quote the whole name", end, end
        )
    if not token.text:
        raise token.error("an argument is missing")
    return token


def argument_at(text: str, at: int) -> Token:
    parts = [_part(text, at)]
    while text[parts[-1].end] in "/|":
        parts.append(_part(text, parts[-1].end + 1))
    return (
        parts[0]
        if len(parts) == 1
        else Token(text[at : parts[-1].end], at, parts[-1].end, parts=tuple(parts))
    )


def split(token: Token, mark: str) -> list[Token]:
    """The names in a path or a list."""
    if token.parts:
        return [name for part in token.parts for name in split(part, mark)]
    names = next((names for pattern in _PARTED[mark] if len(names := pattern.split(token.text)) > 1), [])
    if token.quoted or not all(map(str.strip, names or [""])):
        return [token]
    return [token._replace(text=name.strip()) for name in names]


def _match(pattern: re.Pattern[str], text: str, at: int) -> re.Match[str]:
    match = pattern.match(text, at)
    assert match is not None, "the pattern also matches nothing"
    return match


def calls_in(text: str) -> Iterator[tuple[Token, list[Token]]]:
    """Each action's name and arguments."""
    at = 0
    while (at := _match(_GAP, text, at).end()) < len(text):
        head = _HEAD.match(text, at)
        if head is None:
            raise ParseError(f"expected an action, found {text[at : at + 20]!r}", at, at)
        args, at = list[Token](), head.end()
        if head[2] and text[at : at + 1] == ")":
            at += 1
        elif head[2]:
            while not args or text[at - 1] == ",":
                args.append(argument_at(text, at))
                at = args[-1].end + 1
        yield Token(head[1], *head.span(1)), args


def quote(name: str, unlike_number: bool = False) -> str:
    """The name as an argument, in quotes if it needs them."""
    plain = (
        _PLAIN.fullmatch(name)
        and name.isprintable()
        and not (unlike_number and read_number(name) is not None)
    )
    return name if plain else json.dumps(name, ensure_ascii=False)
