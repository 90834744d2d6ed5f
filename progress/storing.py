"""Storing what the rule gives, with its history and its events, in the transaction that caused it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from typing import Any

from django.db import transaction
from django.db.models import Model, Q, QuerySet
from django.dispatch import Signal, receiver
from django.utils import timezone

from accounts.curriculum import items_for
from accounts.grade_causes import Cause, grades_may_have_changed
from accounts.models import Cohort, Membership
from progress.history import history_of
from progress.models import Grade, ScoreChange, Standing
from progress.rule import standing_at
from progress.standings import overtaken_standings, records, stored_standings

# Sent with `cohort` and `changes`, a list of `Change`, inside the transaction that stores them. What a
# receiver stores is committed with the standings or not at all, so no event can be lost.
standings_changed = Signal()

# More in one transaction would keep SQLite's other writers waiting.
MEMBERS_AT_ONCE = 100
NEW_CONTENT = "The modules that this site offers have changed."


@dataclass(frozen=True)
class Change:
    old: Standing
    new: Standing

    @property
    def grades(self) -> list[tuple[Grade, Grade]]:
        """Each grade that is news, with the one before it."""
        pairs = ((self.old.of(each.item) or Grade(), each) for each in self._with_those_that_are_gone())
        return [
            (old, new)
            for old, new in pairs
            if old.as_announced != new.as_announced or self._was_awaited(old, new)
        ]

    @property
    def ends_screening(self) -> bool:
        return self.old.is_being_screened and not self.new.is_being_screened

    def _was_awaited(self, old: Grade, new: Grade) -> bool:
        """Whoever heard that a screening has ended waits for each part that was pending, whatever it gets."""
        has_ended = self.new.membership.cohort.is_screening and not self.old.is_being_screened
        return has_ended and self.old.waits_for(old) and not self.new.waits_for(new)

    def _with_those_that_are_gone(self) -> list[Grade]:
        gone = [each.item for each in self.old.grades if not self.new.of(each.item)]
        return [*self.new.grades, *(Grade(**item.columns) for item in gone)]


@receiver(grades_may_have_changed)
def _store_what_is_caused(causes: Sequence[Cause], **signal: Any) -> None:
    by_cohort: dict[int, dict[int | None, Cause]] = defaultdict(dict)
    for cause in sorted(causes, key=lambda each: bool(each.reason)):
        by_cohort[cause.cohort_id][cause.user_id] = cause
    for cohort_id, by_user in sorted(by_cohort.items()):
        memberships = Membership.objects.filter(cohort=cohort_id)
        for batch in _batches(memberships if None in by_user else memberships.filter(user__in=by_user)):
            _store(batch, by_user)


def store_what_time_has_changed() -> None:
    due = Membership.objects.filter(standing__changes_at__lte=timezone.now())
    for batch in _batches(due):
        _store(batch, {})


def store_what_content_has_changed() -> None:
    """Also for anyone who has no standing yet, as after an upgrade. That is no change, so it is no news."""
    for cohort in Cohort.objects.all():
        offered = [str(item) for item in items_for(cohort)]
        outdated = cohort.memberships.filter(Q(standing=None) | ~Q(standing__offered=offered))
        for batch in _batches(outdated):
            _store(batch, {None: Cause(cohort.pk, reason=NEW_CONTENT)}, is_first_news=False)


@contextmanager
def storing_passed_dates_first(cohort: Cohort, members: QuerySet[Membership]) -> Iterator[None]:
    """Around a change of terms, inside `changing_grades`. `cohort` is as it was before that change.

    What a due date did under the old terms gets its own line and event, even if the scheduler is behind.
    It is written only at the end, because standings are the last rows to be locked.
    """
    now, overtaken = timezone.now(), overtaken_standings(cohort, members)
    yield
    for ids in _batches(members) if overtaken else ():
        _lock_standings(ids)
        changes = [
            Change(stored, overtaken[user_id])
            for user_id, stored in stored_standings(list(members.filter(pk__in=ids))).items()
            if user_id in overtaken and stored.changes_at and stored.changes_at <= now
        ]
        _write(changes)
        _announce(cohort, changes, {}, now)


def _batches(memberships: QuerySet[Membership]) -> Iterator[list[int]]:
    """Each is of one cohort. They come in one order, so that two who lock them cannot deadlock."""
    by_cohort = defaultdict(list)
    for cohort_id, pk in memberships.order_by("cohort_id", "pk").values_list("cohort_id", "pk"):
        by_cohort[cohort_id].append(pk)
    for ids in by_cohort.values():
        for start in range(0, len(ids), MEMBERS_AT_ONCE):
            yield ids[start : start + MEMBERS_AT_ONCE]


@transaction.atomic(savepoint=False)
def _store(ids: list[int], causes: Mapping[int | None, Cause], *, is_first_news: bool = True) -> None:
    # Locked before anything is read, so that of two changes at once the second sees the first.
    had_one = _lock_standings(ids)
    memberships = list(Membership.objects.filter(pk__in=ids).select_related("cohort"))
    if not memberships:
        return
    cohort, now, stored = memberships[0].cohort, timezone.now(), stored_standings(memberships)
    worked_out = (
        Change(stored[each.membership.user_id], standing_at(now, each))
        for each in records(cohort, memberships)
    )
    changes = [each for each in worked_out if _columns_of(each.old) != _columns_of(each.new)]
    _write(changes)
    _announce(cohort, [each for each in changes if is_first_news or each.new.pk in had_one], causes, now)


def _announce(cohort: Cohort, news: list[Change], causes: Mapping[int | None, Cause], now: datetime) -> None:
    if news:
        lines = (history_of(each.old, each.grades, _cause_of(each, causes), now) for each in news)
        ScoreChange.objects.bulk_create(chain.from_iterable(lines))
        standings_changed.send(Standing, cohort=cohort, changes=news)


def _cause_of(change: Change, causes: Mapping[int | None, Cause]) -> Cause:
    membership = change.new.membership
    found = (causes.get(None), causes.get(membership.user_id))
    return next((each for each in found if each and each.reason), Cause(membership.cohort_id))


def _lock_standings(ids: list[int]) -> set[int]:
    """Makes an empty one for whoever has none, and returns the ids of the others."""
    locked = Standing.objects.filter(pk__in=ids).select_for_update().order_by("pk")
    existing = set(locked.values_list("pk", flat=True))
    if missing := [Standing(membership_id=pk) for pk in ids if pk not in existing]:
        Standing.objects.bulk_create(missing, ignore_conflicts=True)
        list(locked.values_list("pk"))
    return existing


def _write(changes: Sequence[Change]) -> None:
    standings = [each.new for each in changes if _values(each.old) != _values(each.new)]
    grades = [
        grade
        for each in changes
        for grade in each.new.grades
        if _values(grade) != _values(each.old.of(grade.item))
    ]
    _upsert(Standing, standings, ["membership"])
    _upsert(Grade, grades, ["membership", "item_type", "item_id"])
    if gone := [old.pk for each in changes for old in each.old.grades if not each.new.of(old.item)]:
        Grade.objects.filter(pk__in=gone).delete()


def _upsert(model: type[Model], rows: Sequence[Model], key: list[str]) -> None:
    fields = [field.name for field in model._meta.fields if not field.primary_key and field.name not in key]
    model._default_manager.bulk_create(rows, update_conflicts=True, unique_fields=key, update_fields=fields)


def _columns_of(standing: Standing) -> object:
    return _values(standing), {grade.item: _values(grade) for grade in standing.grades}


def _values(row: Model | None) -> list[object]:
    return [getattr(row, field.attname) for field in row._meta.fields if not field.primary_key] if row else []
