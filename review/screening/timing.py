"""How long an exam and each of its answers took, from nothing but the times at which they were saved."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, lru_cache
from statistics import median
from uuid import UUID

from django.db.models import Exists, OuterRef

from assess.models import Answer, Attempt, Reopening
from assess.models.attempt import AttemptQuerySet

# A question's id and its part's.
PartKey = tuple[str, str]
# An answer, and when it was first and last saved.
Saves = tuple[PartKey, datetime | None, datetime | None]
# An answer that takes less than this share of the usual time is worth a look.
QUICK_SHARE = 0.2
# With nobody to compare with, it is set against a fast reader who works out sums at once and types well.
WORDS_READ_A_SECOND, WORDS_TYPED_A_SECOND = 6, 1.5
SECONDS_TO_CHOOSE, SECONDS_TO_WORK_OUT = 2, 10
# One answer's time is rough, since its question may have been read while another was answered.
QUICK_SHARE_OF_THE_LEAST = 0.5
# The latest so many first attempts. More would slow the page, and hardly move a median.
USUAL_OF = 120
EXAMS_REMEMBERED = 32


@dataclass(frozen=True)
class AnswerTime:
    answer: Answer
    seconds: float
    median_seconds: float | None

    @property
    def is_quick(self) -> bool:
        least = QUICK_SHARE_OF_THE_LEAST * _least_seconds_for(self.answer)
        return self.seconds < max(least, QUICK_SHARE * (self.median_seconds or 0))


@dataclass(frozen=True)
class ExamTime:
    attempt: Attempt
    usual: "UsualTimes"
    # All its answers, in the order asked.
    asked: list[Answer]

    @property
    def seconds(self) -> float:
        return (
            (self.attempt.submitted_at or self.attempt.created_at) - self.attempt.created_at
        ).total_seconds()

    @cached_property
    def least_seconds(self) -> float:
        """To read the questions that were answered, and to answer them."""
        given = [each for each in self.asked if each.value]
        prompts = {each.question.pk: each.question.asked.prompt for each in given}
        return len(" ".join(prompts.values()).split()) / WORDS_READ_A_SECOND + sum(
            map(_least_seconds_for, given)
        )

    @property
    def is_quick(self) -> bool:
        return self.seconds < max(self.least_seconds, QUICK_SHARE * (self.usual.median_seconds or 0))

    @cached_property
    def answers(self) -> list[AnswerTime]:
        """Those that were saved, in the order asked."""
        saved = {(each.question.content_id, each.part_id): each for each in self.asked if each.saved_at}
        saves = [(key, each.first_saved_at, each.saved_at) for key, each in saved.items()]
        taken = _seconds_by_answer(self.attempt.created_at, saves)
        return [
            AnswerTime(each, taken[key], self.usual.median_by_answer.get(key)) for key, each in saved.items()
        ]

    @property
    def quick_answers(self) -> int:
        return sum(each.is_quick for each in self.answers)


def _least_seconds_for(answer: Answer) -> float:
    shown = answer.part.public()
    texts = [shown["prompt"], *(each["text"] for name in ("options", "rows") for each in shown.get(name, ()))]
    reading = len(" ".join(texts).split()) / WORDS_READ_A_SECOND
    if shown["type"] == "prose":
        return reading + len(answer.text.split()) / WORDS_TYPED_A_SECOND
    return reading + (SECONDS_TO_CHOOSE if "options" in shown else SECONDS_TO_WORK_OUT)


class UsualTimes:
    """Of a cohort's first attempts at one exam. A reopened one was not sat in one go, so it is left out."""

    def __init__(self, first_attempts: AttemptQuerySet) -> None:
        # With an outer join in place of this subquery, PostgreSQL would check every attempt before it sorts.
        in_one_go = first_attempts.exclude(Exists(Reopening.objects.filter(attempt=OuterRef("pk"))))
        latest = in_one_go.order_by("-created_at")[:USUAL_OF]
        self._spans = tuple(latest.values_list("pk", "created_at", "submitted_at"))
        seconds = [(ended - began).total_seconds() for _, began, ended in self._spans if ended]
        self.count = len(seconds)
        self.median_seconds = median(seconds) if seconds else None

    @cached_property
    def median_by_answer(self) -> dict[PartKey, float]:
        return _medians_by_answer(self._spans)


@lru_cache(EXAMS_REMEMBERED)
def _medians_by_answer(spans: tuple[tuple[UUID, datetime, datetime | None], ...]) -> dict[PartKey, float]:
    """A reviewer opens one summary after another, and a submitted attempt's times never change."""
    saves: dict[UUID, list[Saves]] = {pk: [] for pk, _, _ in spans}
    saved = Answer.objects.filter(question__attempt__in=saves).exclude(saved_at=None)
    for pk, question, part, first, last in saved.values_list(
        "question__attempt", "question__content_id", "part_id", "first_saved_at", "saved_at"
    ):
        saves[pk].append(((question, part), first, last))
    times = defaultdict(list)
    for pk, began, _ in spans:
        for key, seconds in _seconds_by_answer(began, saves[pk]).items():
            times[key].append(seconds)
    return {key: median(seconds) for key, seconds in times.items()}


def _seconds_by_answer(began: datetime, saves: Iterable[Saves]) -> dict[PartKey, float]:
    """The time up to each save is put down to that answer."""
    taken: dict[PartKey, float] = defaultdict(float)
    previous = began
    for moment, key in sorted((moment, key) for key, *moments in saves for moment in moments if moment):
        taken[key] += (moment - previous).total_seconds()
        previous = moment
    return taken
