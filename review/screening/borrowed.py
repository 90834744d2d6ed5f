"""Numeric answers that are wrong for their author's numbers, and right for someone else's."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from accounts.curriculum import bank
from assess.models import Answer
from grader.answers import Outcome, read_quantity
from grader.questions import QuantityPart, ask, mark_part
from review.screening.digests import Blank, Digests, numeric_keys

# In place of a candidate: the reference variant, whose answers anyone can look up. No account has this id.
PUBLISHED = 0


@dataclass(frozen=True)
class Borrowed:
    answer: Answer
    # The other candidates for whom it would be right.
    right_for: list[int]
    is_published: bool


def borrowed_answers(answers: Sequence[Answer], digests: Digests) -> Iterator[Borrowed]:
    """A known mistake explains an answer better than copying does, so one with a diagnosis is left out."""
    wrong = [
        (answer, answer.part)
        for answer in answers
        if answer.mark and answer.mark.outcome == Outcome.WRONG and not answer.mark.diagnosis
    ]
    # A reviewer may have marked as wrong an answer that cannot be read.
    numeric = [
        (answer, part, (answer.question.content_id, part.id, part.unit))
        for answer, part in wrong
        if isinstance(part, QuantityPart) and answer.preview.reading
    ]
    holders = _holders_of_keys(digests, {blank for _, _, blank in numeric})
    keys = {blank: sorted(by_key) for blank, by_key in holders.items()}
    for answer, part, blank in numeric:
        right_for = {who for key in _keys_met(answer.text, part, keys[blank]) for who in holders[blank][key]}
        # They may remember an attempt of their own.
        if right_for and answer.question.attempt.candidate_id not in right_for:
            yield Borrowed(answer, sorted(right_for - {PUBLISHED}), PUBLISHED in right_for)


def _keys_met(text: str, part: QuantityPart, keys: list[float]) -> Iterator[float]:
    """Works outwards from the value, so it marks only a key or two that are not met."""
    middle = bisect(keys, read_quantity(text, part.unit, part.question).value_in(part.unit) or 0)
    for side in (reversed(keys[:middle]), keys[middle:]):
        for key in side:
            if (
                mark_part(part.model_copy(update={"key": key, "mistakes": ()}), text).outcome
                != Outcome.CORRECT
            ):
                break
            yield key


def _holders_of_keys(digests: Digests, blanks: set[Blank]) -> dict[Blank, dict[float, set[int]]]:
    holders = digests.holders_of_keys(blanks)
    for blank, key in _published_keys({question for question, _, _ in blanks}):
        if blank in holders:
            holders[blank].setdefault(key, set()).add(PUBLISHED)
    return holders


def _published_keys(questions: set[str]) -> list[tuple[Blank, float]]:
    return [
        each
        for module in bank().modules.values()
        for question in module.questions + module.alternatives
        if question.id in questions and not module.is_private
        for each in numeric_keys(question.id, ask(question, None).model_dump()["parts"])
    ]
