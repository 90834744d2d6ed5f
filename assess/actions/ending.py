"""When an attempt ends: submitting it by hand or when its time is up, moving its end, and reopening it."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.dispatch import Signal, receiver
from django.utils import timezone

from accounts.grade_causes import changing_grades
from accounts.joining import member_removed
from accounts.models import Cohort, Membership, User
from accounts.notices import notify
from accounts.refusals import ConflictError, RefusalError
from accounts.remarks import checked_remark
from accounts.schedule import Schedule
from accounts.stale_forms import UNCHECKED, Seen, check_seen
from accounts.terms import GRACE
from assess.actions.marking import TOTALS, PendingMarks
from assess.models import Answer, Attempt, Reopening, Suggestion, WaitingProse
from assess.models.attempt import AttemptQuerySet
from jobs.arrivals import answered_up_to
from jobs.threads import wait_until

logger = logging.getLogger(__name__)

# Sent with `attempts`, inside the transaction that submits and marks them.
attempts_submitted = Signal()

# How long a request waits for the saves that are ahead of it. The scheduler waits as long as it takes.
PATIENCE = timedelta(seconds=10)
# A class runs out of time together. More in one transaction would keep SQLite's other writers waiting.
SUBMITTED_AT_ONCE = 40
LAST_SAVES_ARRIVE_WITHIN = timedelta(seconds=1)

# The scheduler marks during the grace, when it would otherwise be idle. A later save is marked again.
_marked_early = PendingMarks()


def submit_attempt(attempt: Attempt) -> None:
    """Marks what is saved. Submitting again, even at the same moment, changes nothing.

    An attempt whose time is up stays open until every save that arrived in time has been written.
    """
    deadline_at = attempt.deadline_at if attempt.is_overdue else None
    if deadline_at is None:
        _submit([attempt] if attempt.is_open else [], Attempt.objects.open())
    elif wait_until(lambda: answered_up_to() > deadline_at + GRACE, PATIENCE):
        _submit([attempt], Attempt.objects.overdue())
    attempt.refresh_from_db()


def submit_if_overdue(attempt: Attempt) -> None:
    if attempt.is_overdue:
        submit_attempt(attempt)


def submit_overdue(attempts: AttemptQuerySet) -> None:
    """The background task calls this, and no GET does. One attempt that fails holds up no other."""
    ended = attempts.open().filter(deadline_at__lt=timezone.now() - LAST_SAVES_ARRIVE_WITHIN)
    oldest_first = list(ended.select_related("cohort").order_by("deadline_at", "pk"))
    _marked_early.keep_only(oldest_first)
    if not oldest_first:
        return
    closed_up_to = min(answered_up_to(), timezone.now()) - GRACE
    overdue = attempts.overdue().filter(deadline_at__lt=closed_up_to)
    due = [each for each in oldest_first if each.deadline_at and each.deadline_at < closed_up_to]
    for batch in _batches(due):
        _submit_what_can_be(batch, overdue)
    for batch in _batches([each for each in oldest_first[len(due) :] if not each.is_overdue]):
        # One that cannot be marked is logged when it is submitted.
        with suppress(Exception):
            _marked_early.include(batch)
        if batch[0].is_overdue:
            break


def _batches(attempts: Sequence[Attempt]) -> Iterator[Sequence[Attempt]]:
    return (
        attempts[start : start + SUBMITTED_AT_ONCE] for start in range(0, len(attempts), SUBMITTED_AT_ONCE)
    )


def _submit_what_can_be(attempts: Sequence[Attempt], while_among: AttemptQuerySet) -> None:
    try:
        _submit(attempts, while_among)
    except Exception:
        if len(attempts) == 1:
            logger.exception("Attempt %s could not be marked, and will be tried again", attempts[0].pk)
        else:
            for attempt in attempts:
                _submit_what_can_be([attempt], while_among)


def _submit(attempts: Sequence[Attempt], while_among: AttemptQuerySet) -> None:
    """They are marked before the transaction, because on SQLite every other writer waits for that."""
    marks = _marked_early.take(attempts)
    now = timezone.now()
    still_due = while_among.filter(pk__in=[each.pk for each in attempts]).select_related("cohort")
    with changing_grades(*(each.cause for each in attempts)):
        ending = list(still_due.select_for_update(of=["self"]).order_by("pk"))
        Answer.objects.filter(question__attempt__in=ending).update(is_submitted=True)
        marks.record(ending)
        for attempt in ending:
            attempt.submitted_at = min(attempt.deadline_at or now, now)
        # Every row exists. `bulk_update` takes as long to build its statement as one UPDATE each would.
        Attempt.objects.bulk_create(
            ending, update_conflicts=True, unique_fields=["id"], update_fields=["submitted_at", *TOTALS]
        )
        attempts_submitted.send(Attempt, attempts=ending)


@receiver(member_removed)
def _submit_what_they_had_open(membership: Membership, **signal: Any) -> None:
    for attempt in Attempt.objects.running().filter(
        candidate=membership.user_id, cohort=membership.cohort_id
    ):
        submit_attempt(attempt)


def move_deadlines(cohort: Cohort) -> int:
    """Brings running attempts into line with the due date and allowances. Returns how many it ends now.

    None ends earlier than now, and one that was reopened keeps the time that it was given.
    """
    now = timezone.now()
    running = Attempt.objects.running().filter(cohort=cohort)
    schedule = Schedule.of(cohort, running.values_list("candidate", flat=True))
    ended = 0
    movable = running.filter(candidate__in=cohort.memberships.current().values("user"), reopenings=None)
    for attempt in movable.prefetch_related("interruptions"):
        terms = schedule.terms(attempt.candidate_id, attempt.item)
        deadline_at = terms.deadline_for(
            attempt.created_at, attempt.time_limit_minutes, attempt.credit_percent
        )
        time_given = sum((each.time_given for each in attempt.interruptions.all()), timedelta())
        # A sitting's own end has that time in it already.
        deadline_at = deadline_at and min(filter(None, [deadline_at + time_given, terms.sitting_ends_at]))
        ends_now = deadline_at is not None and deadline_at <= now
        if deadline_at != attempt.deadline_at and not (ends_now and attempt.seconds_left == 0):
            running.filter(pk=attempt.pk).update(deadline_at=now if ends_now else deadline_at)
            ended += ends_now
    return ended


@changing_grades()
def reopen_attempt(
    attempt: Attempt, reviewer: User, minutes: int, reason: str, seen: Seen = UNCHECKED
) -> None:
    """The candidate goes on with the same questions. An answer that they leave as it is keeps its mark.

    `seen` is how many times it had been reopened when the reviewer read it.
    """
    reason = checked_remark(reason, "reason")
    if not reason:
        raise RefusalError("Give a reason. It is kept in the history, for the candidate to read.")
    attempt.candidate.lock()
    if attempt.is_overdue:
        _submit([attempt], Attempt.objects.overdue())
    attempt.refresh_from_db(from_queryset=Attempt.objects.select_for_update())
    check_seen(seen, attempt.reopenings.count(), "This attempt was reopened")
    if obstacle := why_not_reopened(attempt):
        raise ConflictError(obstacle)
    Reopening.objects.create(
        attempt=attempt,
        reviewer=reviewer,
        reason=reason,
        had_ended_at=attempt.submitted_at or timezone.now(),
        minutes=minutes,
    )
    Answer.objects.filter(question__attempt=attempt).update(is_submitted=False)
    WaitingProse.objects.filter(answer__question__attempt=attempt).delete()
    Suggestion.objects.filter(answer__question__attempt=attempt).delete()
    attempt.submitted_at, attempt.deadline_at = None, timezone.now() + timedelta(minutes=minutes)
    attempt.points_earned = attempt.points_unmarked = attempt.unmarked_count = 0
    attempt.is_self_assessed = False
    attempt.save()
    notify(
        attempt.candidate,
        f"Your exam is open again: {attempt.module_title}",
        f"{reviewer.display_name} has reopened it for {minutes} min, and the clock is running.",
        attempt.get_absolute_url(),
        reason=reason,
        about=attempt,
    )


def why_not_reopened(attempt: Attempt) -> str:
    """Empty if it can be."""
    if attempt.is_running:
        return "This attempt is open already."
    if not Membership.objects.current().filter(user=attempt.candidate_id, cohort=attempt.cohort_id).exists():
        return "The candidate is no longer a member of the cohort. Invite them again first."
    others = Attempt.objects.open().filter(candidate=attempt.candidate_id, module_id=attempt.module_id)
    if others.exclude(pk=attempt.pk).exists():
        return "The candidate has another attempt at this exam open."
    return ""
