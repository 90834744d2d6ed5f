"""Recording marks, and keeping an attempt's totals true to them."""

import math
from collections.abc import Collection, Mapping, Sequence
from copy import copy
from uuid import UUID

from django.db import transaction
from django.db.models import OuterRef, Subquery

import grader
from accounts.access import Access
from accounts.refusals import RefusalError
from accounts.remarks import checked_ticks
from accounts.stale_forms import UNCHECKED, Seen, check_seen
from assess.models import Answer, Attempt, Mark, Marker, WaitingProse
from grader.answers import Outcome
from grader.questions import Part, ProsePart, mark_part, rubric_credit

TOTALS = ["points_earned", "is_self_assessed", "unmarked_count", "points_unmarked"]


class PendingMarks:
    """The marks that submitting would give some attempts' answers. Prose that someone must read gets none."""

    def __init__(self, attempts: Sequence[Attempt] = ()) -> None:
        self._marks: dict[UUID, dict[Answer, Mark | None]] = {}
        self.include(attempts)

    def include(self, attempts: Sequence[Attempt]) -> None:
        self._marks |= _marks_on_submitting([each for each in attempts if each.pk not in self._marks])

    def take(self, attempts: Sequence[Attempt]) -> "PendingMarks":
        """Splits off these attempts' marks, and works out any that are missing."""
        taken = PendingMarks()
        taken._marks = {each.pk: self._marks.pop(each.pk) for each in attempts if each.pk in self._marks}
        taken.include(attempts)
        return taken

    def keep_only(self, attempts: Sequence[Attempt]) -> None:
        self._marks = {each.pk: self._marks[each.pk] for each in attempts if each.pk in self._marks}

    def add_up(self, attempt: Attempt) -> None:
        _set_totals(attempt, self._marks[attempt.pk])

    def record(self, attempts: Sequence[Attempt]) -> None:
        """For those that the caller has locked, and will save. Any that has changed is marked again."""
        self._marks |= _marks_on_submitting(self._changed(attempts))
        marked = [(each, answer, mark) for each in attempts for answer, mark in self._marks[each.pk].items()]
        new = Mark.objects.bulk_create(
            _stamped(mark, answer, attempt) for attempt, answer, mark in marked if mark and not mark.pk
        )
        newest = Mark.objects.filter(answer=OuterRef("pk")).order_by("-pk").values("pk")[:1]
        Answer.objects.filter(pk__in=[mark.answer_id for mark in new]).update(mark=Subquery(newest))
        if rewritten := [answer.pk for _, answer, mark in marked if answer.mark_id and not mark]:
            Answer.objects.filter(pk__in=rewritten).update(mark=None)
        WaitingProse.objects.bulk_create(
            WaitingProse.of(answer, attempt, is_self_assessed=bool(mark and mark.is_self_assessed))
            for attempt, answer, mark in marked
            if _is_open_to_reviewers(mark)
        )
        for attempt in attempts:
            self.add_up(attempt)

    def _changed(self, attempts: Sequence[Attempt]) -> list[Attempt]:
        answers = Answer.objects.filter(question__attempt__in=attempts)
        stored = set(answers.values_list("pk", "revision", "picture", "mark"))
        return [
            attempt
            for attempt in attempts
            if any(
                (each.pk, each.revision, each.picture_id, each.mark_id) not in stored
                for each in self._marks[attempt.pk]
            )
        ]


def as_it_will_be_marked(attempt: Attempt) -> Attempt:
    """A copy of an overdue attempt, with the score of what is saved so far. Stores nothing."""
    marked = copy(attempt)
    marked.submitted_at = attempt.deadline_at
    PendingMarks([attempt]).add_up(marked)
    return marked


def _marks_on_submitting(attempts: Sequence[Attempt]) -> dict[UUID, dict[Answer, Mark | None]]:
    answers = Answer.objects.by_attempt(attempts) if attempts else {}
    return {
        attempt.pk: {answer: _mark_on_submitting(answer, attempt) for answer in answers[attempt.pk]}
        for attempt in attempts
    }


def _mark_on_submitting(answer: Answer, attempt: Attempt) -> Mark | None:
    # In an attempt that was reopened, a mark stands unless its answer has changed.
    if answer.mark and not (answer.saved_at and answer.saved_at > answer.mark.created_at):
        return answer.mark
    if answer.is_blank:
        return Mark(marker=Marker.AUTOMATIC, outcome=Outcome.UNREADABLE, points=0)
    if isinstance(answer.part, ProsePart):
        return None
    mark = automatic_mark(answer.part, answer)
    mark.is_provisional = mark.outcome == Outcome.UNREADABLE and attempt.cohort.is_marked_by_reviewers
    return mark


def _is_open_to_reviewers(mark: Mark | None) -> bool:
    return mark is None or mark.is_provisional or mark.is_self_assessed


def automatic_mark(part: Part, answer: Answer) -> Mark:
    result = mark_part(part, answer.value, is_final=True)
    return Mark(
        marker=Marker.AUTOMATIC,
        outcome=result.outcome,
        points=part.points * result.outcome.credit,
        reading=result.reading,
        diagnosis=result.diagnosis or "",
        message=result.message,
    )


@transaction.atomic
def self_assess(answer: Answer, ticked: Collection[str], seen: Seen = UNCHECKED) -> None:
    """`seen` is the id of the mark that the candidate was shown."""
    attempt = _lock_attempt_of(answer)
    answer.refresh_from_db(fields=["is_submitted", "mark"])
    part = answer.part
    if not isinstance(part, ProsePart) or not answer.is_submitted:
        raise RefusalError("Only a written answer can be self-assessed, after it is submitted.")
    Access(attempt.candidate).locks_on_work(attempt).self_assessment.check()
    if not answer.can_be_self_assessed:
        raise RefusalError(
            f"Question {answer.question.number} has been marked already, and that mark stands."
        )
    mark = rubric_mark(part, ticked)
    if answer.mark and answer.mark.ticked == mark.ticked:
        return
    check_seen(seen, answer.mark_id, f"Question {answer.question.number} was assessed in another tab")
    mark.marker, mark.marked_by_id = Marker.SELF, attempt.candidate_id
    record_mark(answer, mark)


def rubric_mark(part: ProsePart, ticked: Collection[str]) -> Mark:
    """What these ticks earn, whoever made them."""
    points_made = checked_ticks(ticked, (point.id for point in part.rubric))
    credit = rubric_credit(part, points_made)
    return Mark(outcome=_outcome_of(credit), points=part.points * credit, ticked=points_made)


def _outcome_of(credit: float) -> Outcome:
    if credit == 0:
        return Outcome.WRONG
    return Outcome.CORRECT if credit == 1 else Outcome.PARTIAL


@transaction.atomic
def record_mark(answer: Answer, mark: Mark) -> None:
    """Saves a new mark as the one that counts. Earlier ones stay in `answer.marks`."""
    attempt = _lock_attempt_of(answer)
    _stamped(mark, answer, attempt).save(force_insert=True)
    answer.mark = mark
    answer.save(update_fields=["mark"])
    _set_totals(attempt, {each: each.mark for each in Answer.objects.in_attempt(attempt)})
    attempt.save(update_fields=TOTALS)
    waiting = WaitingProse.objects.filter(answer=answer)
    if not _is_open_to_reviewers(mark):
        waiting.delete()
    elif not waiting.update(is_self_assessed=mark.is_self_assessed):
        WaitingProse.of(answer, attempt, is_self_assessed=mark.is_self_assessed).save()


def _lock_attempt_of(answer: Answer) -> Attempt:
    """Two marks made at once would otherwise each write totals that miss the other."""
    return Attempt.objects.select_for_update().get(pk=answer.question.attempt_id)


def _stamped(mark: Mark, answer: Answer, attempt: Attempt) -> Mark:
    mark.answer = answer
    mark.grader_version = grader.VERSION
    mark.content_version = mark.content_version or attempt.content_version
    return mark


def _set_totals(attempt: Attempt, marks: Mapping[Answer, Mark | None]) -> None:
    to_gain = [
        answer.part.points - (mark.points if mark else 0)
        for answer, mark in marks.items()
        if mark is None or mark.is_provisional
    ]
    attempt.points_earned = math.fsum(mark.points for mark in marks.values() if mark)
    attempt.is_self_assessed = any(mark.is_self_assessed for mark in marks.values() if mark)
    attempt.unmarked_count = len(to_gain)
    attempt.points_unmarked = math.fsum(to_gain)
