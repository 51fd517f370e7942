"""Reports the ids that a KB lacks, and stops questions that are about another KB."""

import logging
from collections.abc import Sequence

from metakbqa.data.question import Question
from metakbqa.envs.rewards import Gold
from metakbqa.kb.errors import InputError
from metakbqa.kb.labels import LabelIndex
from metakbqa.linking.annotations import resolve, resolve_relation, resolve_type

log = logging.getLogger("metakbqa")
EXAMPLES = 3
FEWEST_TO_JUDGE = 10


def report(what: str, places: Sequence[str], total: int) -> None:
    if places:
        log.warning(
            "%s of %s questions %s: %s",
            f"{len(places):,}",
            f"{total:,}",
            what,
            "; ".join(places[:EXAMPLES]) + "; ..." * (len(places) > EXAMPLES),
        )


def audit(
    index: LabelIndex, questions: Sequence[Question], answers: bool = True, quiet: bool = False
) -> None:
    """Such questions are still answered: an unknown id has no edges."""
    annotations, unknown_answers, strangers, judged = [], [], 0, 0
    for question in questions:
        place = question.where or repr(question.question)
        entities = [name for name in question.entities or () if resolve(index, name) < 0]
        others = [name for name in question.relations or () if resolve_relation(index, name) < 0]
        others += [name for name in question.types or () if resolve_type(index, name) is None]
        if entities or others:
            annotations.append(f"{place} ({[*entities, *others][0]})")
        gold = Gold(index, question.answer) if answers and question.answer is not None else None
        missing = gold.missing if gold else ()
        if missing:
            unknown_answers.append(f"{place} ({missing[0]})")
        judged += bool(question.entities or (gold and gold.names))
        strangers += 0 < len(entities) == len(question.entities or ()) or bool(
            gold and 0 < len(missing) == len(gold.names or ())
        )
    if judged >= FEWEST_TO_JUDGE and 2 * strangers > judged:
        raise InputError(
            f"these questions seem to be about another KB: for {strangers:,} of {judged:,} this one has "
            "none of the entities or none of the answer, "
            f"as at {[*annotations, *unknown_answers][0]}"
        )
    if quiet:
        return
    report("have an annotation that the KB lacks", annotations, len(questions))
    report("have an answer that the KB lacks", unknown_answers, len(questions))
