"""Reading standings, in the same few queries for any number of members."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from django.db.models import QuerySet
from django.utils import timezone

from accounts.curriculum import items_for
from accounts.models import Cohort, GradedWork, Membership
from accounts.schedule import Schedule
from assess.models import Attempt
from labs.models import Submission
from progress.models import Adjustment, Grade, Standing
from progress.rule import Record, standing_at


def standings_of(cohort: Cohort, user_ids: Collection[int]) -> dict[int, Standing]:
    """As they are stored, by user's id.

    For a moment after a due date, or after a restart with other content, the scheduler has yet to store a
    new one. What it is about to store is then given, so that no page is ever behind the clock.
    """
    stored = {each.user_id: each for each in cohort.memberships.filter(user__in=user_ids)}
    memberships = [stored.get(pk) or Membership(cohort=cohort, user_id=pk) for pk in user_ids]
    schedule, now, offered = Schedule(cohort, memberships), timezone.now(), items_for(cohort)
    standings = {
        user_id: standing
        for user_id, standing in stored_standings(list(stored.values())).items()
        if standing.is_current(now, offered)
    }
    for user_id, standing in standings.items():
        for grade in standing.grades:
            grade.terms = schedule.terms(user_id, grade.item)
    if outdated := [each for each in memberships if each.user_id not in standings]:
        standings |= {each.membership.user_id: standing_at(now, each) for each in records(cohort, outdated)}
    return standings


def standing_of(cohort: Cohort, user_id: int) -> Standing:
    return standings_of(cohort, [user_id])[user_id]


def overtaken_standings(cohort: Cohort, members: QuerySet[Membership]) -> dict[int, Standing]:
    """As they are now, for the members whose stored ones a due date has passed. Usually there are none."""
    overtaken = members.filter(standing__changes_at__lte=timezone.now())
    user_ids = list(overtaken.values_list("user", flat=True))
    return standings_of(cohort, user_ids) if user_ids else {}


def stored_standings(memberships: Sequence[Membership]) -> dict[int, Standing]:
    """By user's id, whether or not they are current. Their grades have no terms."""
    grades = defaultdict(list)
    for grade in Grade.objects.filter(membership__in=memberships).select_related("adjustment"):
        grades[grade.membership_id].append(grade)
    by_id = {each.pk: each for each in memberships}
    standings = {}
    for standing in Standing.objects.filter(membership__in=memberships):
        standing.membership, standing.grades = by_id[standing.pk], grades[standing.pk]
        standings[standing.membership.user_id] = standing
    return standings


def records(cohort: Cohort, memberships: Sequence[Membership]) -> Iterator[Record]:
    theirs = {"cohort": cohort, "candidate__in": [each.user_id for each in memberships]}
    work: dict[int, list[GradedWork]] = defaultdict(list)
    for each in (*Attempt.objects.filter(**theirs), *Submission.objects.filter(**theirs)):
        work[each.candidate_id].append(each)
    adjustments = defaultdict(list)
    for adjustment in Adjustment.objects.filter(**theirs):
        adjustments[adjustment.candidate_id].append(adjustment)
    schedule, offered = Schedule(cohort, memberships), items_for(cohort)
    for membership in memberships:
        pk = membership.user_id
        items = [*offered, *(each.item for each in work[pk]), *(each.item for each in adjustments[pk])]
        terms = {item: schedule.terms(pk, item) for item in dict.fromkeys(items)}
        yield Record(membership, offered, terms, work[pk], adjustments[pk])
