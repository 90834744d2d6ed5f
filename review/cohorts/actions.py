"""Changes to a cohort that its pages and the API share."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any, TypeVar
from zoneinfo import ZoneInfo

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from accounts.curriculum import items_for
from accounts.grade_causes import Cause, changing_grades
from accounts.models import (
    Allowance,
    AuthoredModule,
    Cohort,
    CohortReviewer,
    GradedItem,
    Joining,
    Membership,
    Role,
    ScheduledItem,
    User,
)
from accounts.models.cohort import at_same_clock_time, new_code
from accounts.refusals import ConflictError, RefusalError
from accounts.schedule import Schedule
from accounts.sitting import note_resumed_sittings
from accounts.stale_forms import Seen, check_seen
from assess.actions import move_deadlines
from assess.models import RubricChange
from progress.lateness import update_credit
from progress.storing import storing_passed_dates_first

# Ten years either way, which keeps every date far from the calendar's ends.
MAX_SHIFT_DAYS = 3660


class WouldEndExamsError(ConflictError):
    def __init__(self, count: int) -> None:
        super().__init__(
            f"Nothing was saved, because this would end {count} running exam{'s' * (count > 1)} at once. "
            "To end them, send it again with `ends_exams` set to true."
        )
        self.count = count


@contextmanager
def changing_terms(whose: Cohort | Membership, by: User, *, may_end_exams: bool = False) -> Iterator[None]:
    """Around any change to a cohort or to a member's allowances. Running exams and grades then follow it."""
    cohort, user_id = (whose, None) if isinstance(whose, Cohort) else (whose.cohort, whose.user_id)
    # `whose` may already hold a form's unsaved values.
    old = Cohort.objects.get(pk=cohort.pk)
    members = old.memberships.filter(user=user_id) if user_id else old.memberships.all()
    with changing_grades(), storing_passed_dates_first(old, members):
        yield
        new = Cohort.objects.get(pk=cohort.pk)
        reason = "Their allowances were changed." if user_id else _what_happened(old, new)
        with changing_grades(Cause(cohort.pk, user_id, reason, by.pk)):
            if new.time_zone != old.time_zone:
                _move_to_zone(cohort, old.zone, new.zone)
            update_credit(cohort)
            note_resumed_sittings(cohort)
            if (ended := move_deadlines(cohort)) and not may_end_exams:
                raise WouldEndExamsError(ended)


def _what_happened(old: Cohort, new: Cohort) -> str:
    if old.is_archived and not new.is_archived:
        return "The cohort was opened again, so the dates that have passed now count."
    return "The cohort's rules or schedule were changed."


def _move_to_zone(cohort: Cohort, old: ZoneInfo, new: ZoneInfo) -> None:
    """Its schedule and extensions keep their times of day. Its own two dates are saved with the zone."""
    dates: list[tuple[QuerySet[Any], str]] = [
        (cohort.scheduled_items.all(), "opens_at"),
        (cohort.scheduled_items.all(), "due_at"),
        (cohort.memberships.all(), "extended_due_at"),
        (Allowance.objects.filter(membership__cohort=cohort), "extended_due_at"),
    ]
    for rows, field in dates:
        for pk, moment in list(rows.exclude(**{field: None}).values_list("pk", field)):
            rows.filter(pk=pk).update(**{field: at_same_clock_time(moment, old, new)})


def check_extension(membership: Membership, item: GradedItem | None, until: datetime | None) -> None:
    """Refuses one that would change nothing. With no item, it is for all of them."""
    if until is None:
        return
    cohort = membership.cohort
    ungranted = Membership(
        user_id=membership.user_id,
        cohort=cohort,
        joined_at=membership.joined_at,
        invited_at=membership.invited_at,
    )
    schedule = Schedule(cohort, [ungranted])
    terms = [schedule.terms(membership.user_id, each) for each in ([item] if item else items_for(cohort))]
    due_dates = [each.due_at for each in terms if each.due_at]
    if not due_dates:
        raise ValidationError(
            "There is no due date to extend. Set one in the cohort's rules or schedule first."
        )
    if until <= min(due_dates):
        raise ValidationError(f"An extension must end after the due date, {cohort.in_words(min(due_dates))}.")


@transaction.atomic
def copy_cohort(original: Cohort, name: str, days_later: int, owner: User) -> Cohort:
    """Its rules, schedule, rubrics and saved comments, with none of its people, links or work."""
    shared = AuthoredModule.objects.shared_with(owner)
    used = [*original.module_ids, *original.paper_source_ids]
    if private := AuthoredModule.objects.filter(slug__in=used).exclude(pk__in=shared).first():
        raise RefusalError(
            f"The module “{private}” is not shared with you. Ask one of its owners to share it."
        )
    cohort = _shifted(Cohort.objects.get(pk=original.pk), original, days_later)
    cohort.name, cohort.join_code, cohort.seed = name, new_code(), new_code()
    cohort.is_default = cohort.is_archived = False
    cohort.save()
    cohort.reviewers.add(owner)
    for scheduled in original.scheduled_items.all():
        scheduled.cohort = cohort
        _shifted(scheduled, original, days_later).save()
    for (content_id, part_id), amendment in RubricChange.objects.in_force(original.pk).items():
        cohort.rubric_changes.create(
            content_id=content_id,
            part_id=part_id,
            stored_amendment=amendment.model_dump(mode="json"),
            applied_at=timezone.now(),
        )
    for comment in original.saved_comments.values("content_id", "part_id", "text"):
        cohort.saved_comments.create(**comment)
    return cohort


DatedT = TypeVar("DatedT", Cohort, ScheduledItem)


def _shifted(row: DatedT, cohort: Cohort, days: int) -> DatedT:
    """Makes the row an unsaved copy of itself."""
    row.pk, row._state.adding = None, True
    row.opens_at = row.opens_at and cohort.days_after(row.opens_at, days)
    row.due_at = row.due_at and cohort.days_after(row.due_at, days)
    return row


def replace_link(cohort: Cohort, seen: Seen, *, is_on: bool) -> None:
    """Lock the cohort first. Whether its link is renewed or turned off, the old one never works again."""
    check_seen(seen, cohort.link, "The link was changed", "It is shown here as it is now.")
    cohort.join_code = new_code()
    if not is_on:
        cohort.joining = Joining.INVITATION
    elif cohort.joining == Joining.INVITATION:
        cohort.joining = Joining.LINK
    cohort.save(update_fields=["join_code", "joining"])


def find_reviewer(cohort: Cohort, username_or_email: str) -> User:
    """One of the site's, or someone whom a course platform has put on this cohort's staff."""
    is_its_staff = Q(is_cohort_staff=True, pk__in=cohort.reviewers.values("pk"))
    reviewers = User.objects.filter(Q(role__in=[Role.REVIEWER, Role.ADMIN]) | is_its_staff, is_active=True)
    found = reviewers.filter(Q(username__iexact=username_or_email) | Q(email__iexact=username_or_email))
    if len(found) > 1:
        raise ValidationError("Several reviewers go by that. Give the username.")
    if not found:
        raise ValidationError("No reviewer goes by that. An admin can give an account that role.")
    return found[0]


def appoint(cohort: Cohort, reviewer: User, role: str, by: User) -> CohortReviewer:
    """Nobody changes their own role, so a cohort is not left without an owner."""
    if reviewer == by and cohort.staff.filter(user=by).exclude(role=role).exists():
        raise RefusalError("You cannot change your own role. Ask another owner.")
    appointed, _ = cohort.staff.update_or_create(user=reviewer, defaults={"role": role})
    return appointed
