"""Example questions: worded from the graph's own labels, and kept only if the run answers them right."""

import asyncio
import re
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from metakbqa.data.generator import generate
from metakbqa.data.question import Question
from metakbqa.envs.language.limits import OutOfTimeError, time_limit
from metakbqa.envs.rewards import Gold, is_right
from metakbqa.kb.errors import InputError
from metakbqa.kb.store import Store
from metakbqa.web import limits
from metakbqa.web.service import Service

if TYPE_CHECKING:
    from metakbqa.answering.answer import Answer

GENERATED, TRIED, SHOWN = 200, 24, 5
_PLAIN = re.compile(r"(What|Which|Who|How many)( \S+){3,9}\?")


def _candidates(kb: Store) -> list[Question]:
    with suppress(InputError, OutOfTimeError), time_limit(limits.SECONDS):  # the page works without any
        generated = generate(kb, GENERATED)
        return [q for q in generated if q.answer and _PLAIN.fullmatch(q.question)][:TRIED]
    return []


def _is_right(service: Service, question: Question, answer: "Answer") -> bool:
    assert question.answer is not None
    gold = Gold(service.edition.interpreter.syntax.index, question.answer, question.ordered)
    return answer.result is not None and bool(is_right(answer.result, gold))


async def _choose(service: Service, kb: Store) -> list[str]:
    """The shortest of each category, which also tends to read best."""
    candidates = await service.programs.do(_candidates, kb)
    asking = (service.ask(q.question, False, partial(_is_right, service, q)) for q in candidates)
    verdicts = await asyncio.gather(*asking, return_exceptions=True)
    right = [question for question, verdict in zip(candidates, verdicts, strict=True) if verdict is True]
    shortest: dict[str | None, str] = {}
    for question in sorted(right, key=lambda question: len(question.question)):
        shortest.setdefault(question.category, question.question)
    return list(shortest.values())[:SHOWN]


async def examples(service: Service) -> list[str]:
    """Chosen once for each state of the KB, when they are first wanted."""
    edition = service.edition
    if edition.examples is None or (edition.examples.done() and edition.examples.exception()):
        edition.examples = asyncio.create_task(_choose(service, edition.interpreter.kb))
    return await asyncio.shield(edition.examples)
