"""The terms on which one member does one exam or lab, and the order in which they are looked for.

The item's allowance comes before the member's own, and the item's schedule before the cohort's rules. Work
in a sitting is due when the sitting's clock runs out, if that is sooner.
"""

import math
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import TYPE_CHECKING, Any, Self

from jobs.arrivals import arrival_time

if TYPE_CHECKING:
    from accounts.models import Allowance, Membership, ScheduledItem

FULL_CREDIT = 100
USUAL_WEIGHT = Decimal(1)
# How long after its deadline an answer or a draft is still saved. Long enough for a save that left the
# browser at the last second to arrive over a slow link.
GRACE = timedelta(seconds=5)


def with_extra_time(minutes: int, percent: int) -> int:
    return math.ceil(minutes * (100 + percent) / 100)


@dataclass(frozen=True)
class Period:
    """Work that is begun before `ends_at`, and in no earlier period, keeps this share of its score."""

    ends_at: datetime | None
    credit_percent: int


@dataclass(frozen=True)
class Terms:
    membership: "Membership"
    opens_at: datetime | None
    due_at: datetime | None
    # Before any extra time.
    usual_minutes: int | None
    extra_time_percent: int
    tries: int | None
    pass_mark: int
    weight: Decimal
    is_in_sitting: bool = False

    @classmethod
    def of(
        cls,
        membership: "Membership",
        scheduled: "ScheduledItem | None" = None,
        allowance: "Allowance | None" = None,
        *,
        is_lab: bool = False,
        is_in_sitting: bool = False,
    ) -> Self:
        cohort = membership.cohort
        tries = _own(scheduled, "tries", cohort.submission_limit if is_lab else cohort.attempt_limit)
        opens_at = _own(scheduled, "opens_at", cohort.opens_at)
        window_ends_at = cohort.end_of_window(membership.invited_at or membership.joined_at, opens_at)
        due_at = _earliest(_own(scheduled, "due_at", cohort.due_at), window_ends_at)
        if due_at:
            # An extension never shortens, even if the due date or another extension has since passed it.
            extensions = [membership.extended_due_at, _own(allowance, "extended_due_at", None)]
            due_at = max(filter(None, [due_at, *extensions]))
        return cls(
            membership=membership,
            opens_at=opens_at,
            due_at=_earliest(
                due_at, membership.finished_at, membership.sitting_ends_at if is_in_sitting else None
            ),
            usual_minutes=_own(
                scheduled, "time_limit_minutes", None if is_lab else cohort.time_limit_minutes
            ),
            extra_time_percent=_own(allowance, "extra_time_percent", membership.extra_time_percent),
            tries=tries and tries + _own(allowance, "extra_tries", membership.extra_tries),
            pass_mark=_own(scheduled, "pass_mark", cohort.pass_mark),
            weight=_own(scheduled, "weight", USUAL_WEIGHT),
            is_in_sitting=is_in_sitting,
        )

    @property
    def sitting_ends_at(self) -> datetime | None:
        return self.membership.sitting_ends_at if self.is_in_sitting else None

    @property
    def awaits_sitting(self) -> bool:
        """It is part of a sitting that they have not started."""
        return self.is_in_sitting and not self.membership.sitting_began_at

    @property
    def awaits_collection(self) -> bool:
        """It is part of a sitting whose code has yet to be handed in for them."""
        return self.sitting_ends_at is not None and not self.membership.code_collected_at

    @property
    def archived_at(self) -> datetime | None:
        """When its cohort's archiving takes effect. A sitting that is under way runs to its end first."""
        archived_at = self.membership.cohort.archived_at
        return archived_at and max(archived_at, self.sitting_ends_at or archived_at)

    def is_archived_at(self, moment: datetime) -> bool:
        return self.archived_at is not None and moment >= self.archived_at

    @property
    def stops_at(self) -> datetime | None:
        """No date that comes after archiving or removal changes its grade."""
        return _earliest(self.archived_at, self.membership.ended_at)

    @property
    def time_limit_minutes(self) -> int | None:
        return self.usual_minutes and with_extra_time(self.usual_minutes, self.extra_time_percent)

    @property
    def late_periods(self) -> list[Period]:
        if self.due_at is None or self.membership.finished_at:
            return []
        cohort, ends_at, periods = self.membership.cohort, self.due_at, []
        for step in cohort.late_steps:
            if ends_at == self.sitting_ends_at:
                break
            ends_at = min(filter(None, [cohort.days_after(ends_at, step["days"]), self.sitting_ends_at]))
            periods.append(Period(ends_at, step["percent"]))
        return periods

    def period_at(self, moment: datetime) -> Period:
        """After the last one has ended, one that is over and earns nothing."""
        periods = [Period(self.due_at, FULL_CREDIT), *self.late_periods]
        current = (period for period in periods if period.ends_at is None or moment < period.ends_at)
        return next(current, Period(periods[-1].ends_at, 0))

    @property
    def closes_at(self) -> datetime | None:
        """When work stops earning anything."""
        ends = [period.ends_at for period in self.late_periods if period.credit_percent]
        return ends[-1] if ends else self.due_at

    @property
    def takes_work_until(self) -> datetime | None:
        return _earliest(self.closes_at, self.archived_at)

    def is_screened_at(self, moment: datetime) -> bool:
        """Whether this exam or lab keeps its member's screening going."""
        membership = self.membership
        is_on = membership.cohort.is_screening and membership.is_current and not self.is_archived_at(moment)
        return is_on and self.period_at(moment).credit_percent > 0

    @property
    def period(self) -> Period:
        return self.period_at(arrival_time())

    @property
    def is_past_due(self) -> bool:
        return self.due_at is not None and arrival_time() >= self.due_at

    @property
    def is_over(self) -> bool:
        return self.period.credit_percent == 0

    @property
    def is_late(self) -> bool:
        return self.is_past_due and not self.is_over

    @property
    def is_yet_to_open(self) -> bool:
        return self.opens_at is not None and arrival_time() < self.opens_at

    def deadline_for(
        self, started_at: datetime, usual_minutes: int | None, credit: int = FULL_CREDIT
    ) -> datetime | None:
        """When the time limit runs out, or the last period that earns this credit ends, if that is sooner."""
        ends = [period.ends_at for period in self.late_periods if period.credit_percent >= credit]
        ends_at = ends[-1] if ends else self.due_at
        if not usual_minutes:
            return ends_at
        # In any other zone the sum would follow the wall clock, and gain or lose an hour when it changes.
        minutes = with_extra_time(usual_minutes, self.extra_time_percent)
        return _earliest(ends_at, started_at.astimezone(UTC) + timedelta(minutes=minutes))


def _own(row: object | None, field: str, otherwise: Any) -> Any:
    value = getattr(row, field) if row else None
    return otherwise if value is None else value


def _earliest(*moments: datetime | None) -> datetime | None:
    return min(filter(None, moments), default=None)
