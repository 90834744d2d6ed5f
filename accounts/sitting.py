"""One member's screening as they are told of it, and the one clock over its paper and its problems.

`accounts.terms` turns that clock into due dates, which everything else then follows.
"""

import hashlib
from datetime import datetime, timedelta
from functools import cached_property

from django.db.models import F
from django.db.models.functions import Coalesce
from django.utils import timezone

from accounts.access import Access
from accounts.access_rule import Lock, Tries
from accounts.curriculum import items_for, paper_for
from accounts.grade_causes import Cause, changing_grades
from accounts.models import Cohort, GradedItem, ItemType, Membership, User
from accounts.refusals import ConflictError
from accounts.schedule import Schedule
from accounts.stale_forms import UNCHECKED, Seen, check_seen
from accounts.terms import GRACE, Terms
from grader.reference.messages import SANDBOX_QUEUE
from jobs.arrivals import arrival_time
from jobs.models import ReliedOnQueue

NO_CODE_IS_RUN = "This site runs no code, so the sitting leaves out the kernel to fix and the scheduler."


def site_runs_code() -> bool:
    return ReliedOnQueue.objects.filter(name=SANDBOX_QUEUE).exists()


class Sitting:
    """False for a member who has no sitting. What is about their whole screening still works then."""

    def __init__(self, membership: Membership, schedule: Schedule | None = None) -> None:
        self.membership, self.cohort = membership, membership.cohort
        self._schedule = schedule

    def __bool__(self) -> bool:
        return bool(self.membership.minutes_to_sit and self.parts)

    @cached_property
    def _every_terms(self) -> dict[GradedItem, Terms]:
        schedule = self._schedule or Schedule(self.cohort, [self.membership])
        return {item: schedule.terms(self.membership.user_id, item) for item in items_for(self.cohort)}

    @cached_property
    def parts(self) -> dict[GradedItem, Terms]:
        return {item: terms for item, terms in self._every_terms.items() if terms.is_in_sitting}

    @property
    def has_other_work(self) -> bool:
        return len(self._every_terms) > len(self.parts)

    @property
    def problem_ids(self) -> list[str]:
        return [item.id for item in self.parts if item.type == ItemType.LAB]

    @property
    def question_count(self) -> int:
        paper = paper_for(self.cohort) if len(self.parts) > len(self.problem_ids) else None
        return len(paper.questions) if paper else 0

    @property
    def left_out(self) -> str:
        return NO_CODE_IS_RUN if self and not self.problem_ids and not site_runs_code() else ""

    @property
    def minutes(self) -> int | None:
        return self.membership.minutes_to_sit if self else None

    @property
    def began_at(self) -> datetime | None:
        return self.membership.sitting_began_at

    @property
    def earlier_work_began_at(self) -> datetime | None:
        """When their first work began, if that was before this sitting, as when they were given another."""
        first = self.membership.briefed_at
        return first if first and self.began_at and first < self.began_at else None

    @property
    def closes_at(self) -> datetime | None:
        """When the last of its parts does. Until it begins, that is the end of their window."""
        if not self.parts:
            return self.membership.sitting_ends_at
        return _latest([terms.closes_at for terms in self.parts.values()])

    @property
    def ends_at(self) -> datetime | None:
        """None until it begins. Ending it early, or being removed, brings it forward."""
        ends = filter(None, [self.closes_at, self.membership.ended_at])
        return self.began_at and max(self.began_at, min(ends))

    @property
    def screening_ends_at(self) -> datetime | None:
        """An exam can outlast the rest, if it was reopened or was under way when the cohort was archived."""
        attempts = self.cohort.attempts.filter(candidate=self.membership.user_id)
        exams_end_at = attempts.values_list(Coalesce("submitted_at", "deadline_at"), flat=True)
        return _latest([*(terms.takes_work_until for terms in self._every_terms.values()), *exams_end_at])

    @property
    def is_running(self) -> bool:
        return self.ends_at is not None and arrival_time() < self.ends_at

    @property
    def seconds_left(self) -> float | None:
        return max((self.ends_at - timezone.now()).total_seconds(), 0) if self.ends_at else None

    @property
    def seconds_taken(self) -> float | None:
        """None until it has ended."""
        if self.is_running or not (self.began_at and self.ends_at):
            return None
        return (self.ends_at - self.began_at).total_seconds()

    @property
    def is_cut_short(self) -> bool:
        """Whether a due date would end it before its clock did, if it began now."""
        length = timedelta(minutes=self.minutes or 0)
        return self.closes_at is not None and self.closes_at < arrival_time() + length

    @property
    def version(self) -> str:
        """Changes with anything that they agree to by starting."""
        told = [self.membership.ai_policy, self.membership.instructions, self.minutes]
        return hashlib.sha256(repr(told).encode()).hexdigest()[:12]

    @cached_property
    def lock_on_starting(self) -> Lock:
        access = Access(self.membership.user)
        locks = [
            access.locks_on(item, self.cohort, Tries(terms, None)).sitting
            for item, terms in self.parts.items()
        ]
        return min(locks, key=bool, default=Lock())


def _latest(ends: list[datetime | None]) -> datetime | None:
    """None stands for never."""
    return None if None in ends else max(filter(None, ends), default=None)


def sittings_in(cohort: Cohort, memberships: list[Membership]) -> list[Sitting]:
    """In the same few queries for any number of members."""
    for membership in memberships:
        membership.cohort = cohort
    schedule = Schedule(cohort, memberships)
    return [Sitting(each, schedule) for each in memberships]


@changing_grades()
def start_sitting(user: User, seen: Seen = UNCHECKED) -> None:
    """In the cohort that they work in. Starting it again changes nothing. `seen` is a `Sitting.version`."""
    user.lock()
    sitting = Sitting(user.membership)
    if not sitting:
        raise ConflictError(f"{user.cohort} has no sitting, so there is nothing to start.")
    if sitting.began_at:
        return
    if sitting.lock_on_starting:
        raise ConflictError(sitting.lock_on_starting.reason)
    check_seen(seen, sitting.version, "The rules were changed", "Read them as they are now, and start again.")
    note_start(next(iter(sitting.parts.values())))


def note_start(terms: Terms) -> None:
    """Keeps what they were told, and starts a sitting. Call it as any work begins, with them locked."""
    membership, cohort, now = terms.membership, terms.membership.cohort, arrival_time()
    row = Membership.objects.filter(pk=membership.pk)
    if cohort.is_screening and not membership.briefed_at:
        row.update(briefed_at=now, ai_policy_shown=cohort.ai_policy, instructions_shown=cohort.instructions)
    if terms.awaits_sitting:
        with changing_grades(Cause(cohort.pk, membership.user_id)):
            row.update(sitting_began_at=now, sitting_minutes=cohort.sitting_minutes, code_collected_at=None)


def lengthen_sittings(running_at: datetime, by: timedelta) -> list[Membership]:
    """Makes up for an outage. Returns whose they are."""
    begun = Membership.objects.with_code_to_collect().current().filter(finished_at=None)
    running = [
        each
        for each in begun.select_related("cohort")
        if each.sitting_ends_at and each.sitting_ends_at + GRACE > running_at
    ]
    reason = "Their sitting was lengthened, because the site had been down."
    with changing_grades(*(Cause(each.cohort_id, each.user_id, reason) for each in running)):
        rows = Membership.objects.filter(pk__in=[each.pk for each in running])
        rows.update(seconds_given=F("seconds_given") + round(by.total_seconds()))
    return running


def note_resumed_sittings(cohort: Cohort) -> None:
    """Extra time or coming back may set an ended sitting going, and its code is then collected again."""
    collected = list(cohort.memberships.current().exclude(code_collected_at=None))
    if collected:
        resumed = [each.membership.pk for each in sittings_in(cohort, collected) if each.is_running]
        Membership.objects.filter(pk__in=resumed).update(code_collected_at=None)
