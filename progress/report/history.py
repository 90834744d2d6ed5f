"""Who decided what, when and why, as the stored marks, reports and decisions tell it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from string import ascii_lowercase
from typing import Any

from django.db.models import F, OuterRef, Subquery
from django.urls import reverse

from accounts.access_rule import END_OF_TIME, Locks
from accounts.curriculum import code_of, name_of
from accounts.models import GradedItem, GradedWork, Occasion, User, Work
from assess.models import Answer, Attempt, Interruption, Mark, Marker, Reopening
from assess.templatetags.assess import points
from labs.models import Decision, Report, Requeue, Submission
from progress.models import GradeChange, ScoreChange

GRADER = "The grader"
CANDIDATE = "The candidate"
FIRST_AUTOMATIC = {"marker": Marker.AUTOMATIC, "occasion": Occasion.MARKING}

Names = Mapping[Work, str]
# Gives the reader's locks on a candidate's exam or lab.
LocksOn = Callable[[int, GradedItem], Locks]


@dataclass(frozen=True)
class Event:
    at: datetime
    who: str
    subject: str
    what: str
    why: str
    # The page of the attempt or the submission, or else of the report.
    path: str


def histories(
    attempts: Sequence[Attempt],
    submissions: Sequence[Submission],
    changes: Sequence[GradeChange],
    locks_on: LocksOn,
) -> dict[int, list[Event]]:
    """By candidate's id, oldest first."""
    names = _names_of(attempts, submissions)
    # A reviewer may have quoted a key in the reasons for these.
    with_remarks: list[tuple[GradedWork | GradeChange, Event]] = [
        *_sittings(attempts, names),
        *_interruptions(attempts, names),
        *_later_marks(attempts, names, locks_on),
        *_requeues(submissions, names),
        *_reports(submissions, names),
        *_decisions(submissions, names),
        *((each, _event_of(each)) for each in changes if not isinstance(each, ScoreChange)),
    ]
    events = [
        *(
            (about, replace(event, why=locks_on(about.candidate_id, about.item).remarks.cover(event.why)))
            for about, event in with_remarks
        ),
        *_appeals(attempts, submissions, names),
        *((each, _event_of(each)) for each in changes if isinstance(each, ScoreChange)),
    ]
    by_candidate = defaultdict(list)
    for about, event in sorted(events, key=lambda pair: pair[1].at):
        by_candidate[about.candidate_id].append(event)
    return by_candidate


def _names_of(attempts: Sequence[Attempt], submissions: Sequence[Submission]) -> Names:
    """Numbers each candidate's tries, as on paper there is no link to tell them apart."""
    stems: dict[Work, str] = {each: f"{code_of(each.module_id)} attempt" for each in attempts}
    stems |= {each: f"{each.definition.code} submission" for each in submissions}
    tries: Counter[tuple[int, str]] = Counter()
    names = {}
    for work in sorted(stems, key=lambda each: each.created_at):
        series = (work.candidate_id, stems[work])
        tries[series] += 1
        names[work] = f"{stems[work]} {tries[series]}"
    return names


def _sittings(attempts: Sequence[Attempt], names: Names) -> Iterator[tuple[GradedWork, Event]]:
    """One line for each time that an attempt was submitted, in place of one for each answer."""
    first_marks = defaultdict(list)
    marks = Mark.objects.filter(answer__question__attempt__in=attempts, **FIRST_AUTOMATIC)
    for mark in marks.values_list("answer__question__attempt", "answer", "created_at", "points"):
        first_marks[mark[0]].append(mark[1:])
    reopenings = defaultdict(list)
    for reopening in Reopening.objects.filter(attempt__in=attempts).select_related("reviewer"):
        reopenings[reopening.attempt_id].append(reopening)

    def marked(attempt: Attempt, at: datetime, marked_by: datetime) -> Event:
        latest = {
            answer: earned for answer, made_at, earned in first_marks[attempt.pk] if made_at <= marked_by
        }
        score = f"{points(sum(latest.values()))} of {points(attempt.points_possible)} points"
        what = f"Marked on submission: {score}, before any written answer."
        return Event(at, GRADER, names[attempt], what, "", attempt.get_absolute_url())

    for attempt in attempts:
        for each in reopenings[attempt.pk]:
            what = f"Reopened for {each.minutes} min."
            yield attempt, marked(attempt, each.had_ended_at, each.created_at)
            yield (
                attempt,
                Event(
                    each.created_at,
                    _name(each.reviewer),
                    names[attempt],
                    what,
                    each.reason,
                    attempt.get_absolute_url(),
                ),
            )
        if attempt.submitted_at:
            yield attempt, marked(attempt, attempt.submitted_at, END_OF_TIME)


def _interruptions(attempts: Sequence[Attempt], names: Names) -> Iterator[tuple[GradedWork, Event]]:
    by_id = {attempt.pk: attempt for attempt in attempts}
    for each in Interruption.objects.filter(attempt__in=attempts):
        attempt, seconds = by_id[each.attempt_id], round(each.time_given.total_seconds())
        what = f"The service was down, so the exam was given {seconds // 60} min {seconds % 60} s more."
        yield attempt, Event(each.ended_at, GRADER, names[attempt], what, "", attempt.get_absolute_url())


def _later_marks(
    attempts: Sequence[Attempt], names: Names, locks_on: LocksOn
) -> Iterator[tuple[GradedWork, Event]]:
    by_id = {attempt.pk: attempt for attempt in attempts}
    earlier = Mark.objects.filter(answer=OuterRef("answer"), pk__lt=OuterRef("pk")).order_by("-pk")
    marks = (
        Mark.objects.filter(answer__question__attempt__in=attempts)
        .exclude(**FIRST_AUTOMATIC)
        .select_related("marked_by")
        .annotate(
            attempt_id=F("answer__question__attempt"),
            number=F("answer__question__number"),
            part_id=F("answer__part_id"),
            parts=F("answer__question__snapshot__parts"),
            points_before=Subquery(earlier.values("points")[:1]),
        )
    )
    for mark in marks:
        attempt = by_id[mark.attempt_id]
        subject = f"{names[attempt]}, question {mark.number}{_letter(mark.part_id, mark.parts)}"
        what, why = f"{_deed(mark)}: {_change(mark.points_before, mark.points)}.", mark.comment
        if locks_on(attempt.candidate_id, attempt.item).keys:
            subject, what = names[attempt], f"{_deed(mark)}: one answer."
        event = Event(mark.created_at, _name(mark.marked_by), subject, what, why, attempt.get_absolute_url())
        yield attempt, event


def _letter(part_id: str, parts: list[dict[str, Any]]) -> str:
    """As the result page labels it, which it does only where a question has several parts."""
    place = [part["id"] for part in parts].index(part_id)
    return f" ({ascii_lowercase[place]})" if len(parts) > 1 else ""


def _deed(mark: Mark) -> str:
    if mark.is_self_assessed and mark.occasion != Occasion.REGRADE:
        return "Self-assessed"
    deeds: dict[str, str] = {Occasion.APPEAL: "Marked on appeal", Occasion.REGRADE: "Regraded"}
    return deeds.get(mark.occasion, "Marked")


def _change(before: float | None, after: float) -> str:
    now = f"{points(after)} point{'' if after == 1 else 's'}"
    return now if before is None else f"from {points(before)} to {now}"


def _requeues(submissions: Sequence[Submission], names: Names) -> Iterator[tuple[GradedWork, Event]]:
    by_id = {submission.pk: submission for submission in submissions}
    what = "Regraded: it had ended in our error, and was queued again."
    for requeue in Requeue.objects.filter(submission__in=submissions).select_related("requested_by"):
        submission, who = by_id[requeue.submission_id], _name(requeue.requested_by)
        event = Event(
            requeue.created_at, who, names[submission], what, requeue.reason, submission.get_absolute_url()
        )
        yield submission, event


def _reports(submissions: Sequence[Submission], names: Names) -> Iterator[tuple[GradedWork, Event]]:
    by_id = {submission.pk: submission for submission in submissions}
    reports = Report.objects.filter(submission__in=submissions).select_related("requested_by")
    last_verdicts: dict[Submission, str] = {}
    for report in reports.defer("stored_findings", "stored_exhibits").order_by("pk"):
        submission, verdict = by_id[report.submission_id], _in_words(report.verdict)
        if before := last_verdicts.get(submission):
            change = f"stays {verdict}" if verdict == before else f"goes from {before} to {verdict}"
            who, what = _name(report.requested_by), f"Regraded: the grader's verdict {change}."
        else:
            who, what = GRADER, f"Graded: {verdict}."
        last_verdicts[submission] = verdict
        event = Event(
            report.created_at, who, names[submission], what, report.reason, submission.get_absolute_url()
        )
        yield submission, event


def _decisions(submissions: Sequence[Submission], names: Names) -> Iterator[tuple[GradedWork, Event]]:
    by_id = {submission.pk: submission for submission in submissions}
    for decision in Decision.objects.filter(submission__in=submissions).select_related("reviewer"):
        deed = "Decided on appeal" if decision.occasion == Occasion.APPEAL else "Decided"
        who, what = _name(decision.reviewer), f"{deed}: {_in_words(decision.verdict)}."
        submission = by_id[decision.submission_id]
        event = Event(
            decision.created_at, who, names[submission], what, decision.reason, submission.get_absolute_url()
        )
        yield submission, event


def _appeals(
    attempts: Sequence[Attempt], submissions: Sequence[Submission], names: Names
) -> Iterator[tuple[GradedWork, Event]]:
    works: list[Attempt | Submission] = [*attempts, *submissions]
    by_id = {each.pk: each for each in works}
    # Appeals are in the layer above, so they are read through their relations.
    lodged = ("appeal__created_at", "appeal__grounds")
    answers = Answer.objects.filter(question__attempt__in=attempts, appeal__isnull=False)
    for pk, number, part_id, parts, at, grounds in answers.values_list(
        "question__attempt", "question__number", "part_id", "question__snapshot__parts", *lodged
    ):
        attempt = by_id[pk]
        subject = f"{names[attempt]}, question {number}{_letter(part_id, parts)}"
        yield attempt, Event(at, CANDIDATE, subject, "Appealed.", grounds, attempt.get_absolute_url())
    appealed = Submission.objects.filter(pk__in=[each.pk for each in submissions], appeal__isnull=False)
    for pk, at, grounds in appealed.values_list("pk", *lodged):
        work = by_id[pk]
        yield work, Event(at, CANDIDATE, names[work], "Appealed.", grounds, work.get_absolute_url())


def _event_of(change: GradeChange) -> Event:
    path = reverse("progress:report", args=[change.cohort_id, change.candidate_id])
    return Event(change.created_at, change.who, name_of(change.item), change.in_words, change.reason, path)


def _name(user: User | None) -> str:
    return user.display_name if user else "A former reviewer"


def _in_words(verdict: str) -> str:
    return verdict.replace("_", " ")
