"""Who a cohort's candidates are, for its pages, gradebook, reports and exports alike."""

from django.db.models import Case, FilteredRelation, Q, QuerySet, Value, When

from accounts.models import Cohort, Role, User
from accounts.rosters import roster_entry

IS_CURRENT = Q(place__ended_at=None)
HAS_RECORD = Q(place__standing__has_record=True)
HAS_TOTAL = Q(place__standing__total__isnull=False)


def ever_in(cohort: Cohort) -> QuerySet[User]:
    """Its members, past and present, under the names that it knows them by. `place` is the membership."""
    status = Case(
        When(is_staff_of(cohort), then=Value("reviewer")),
        When(IS_CURRENT, then=Value("member")),
        default=Value("removed"),
    )
    people = User.objects.alias(
        place=FilteredRelation("memberships", condition=Q(memberships__cohort=cohort))
    )
    as_known_there = {"member_status": status, **roster_entry(cohort, "pk")}
    return people.filter(place__isnull=False).annotate(**as_known_there).order_by("username")


def people_in(cohort: Cohort) -> QuerySet[User]:
    """Its members, and whoever has left work or a grade there."""
    return ever_in(cohort).filter(IS_CURRENT | _is_a_candidate_in(cohort))


def candidates_in(cohort: Cohort) -> QuerySet[User]:
    """The same, less its staff. One who has done work there is kept, so that no grade is ever hidden."""
    return ever_in(cohort).filter(_is_a_candidate_in(cohort))


def _is_a_candidate_in(cohort: Cohort) -> Q:
    return ((IS_CURRENT | HAS_TOTAL) & ~is_staff_of(cohort)) | HAS_RECORD


def is_staff_of(cohort: Cohort) -> Q:
    """Every account begins in the default cohort, so no reviewer is there to be assessed."""
    if cohort.is_default:
        return ~Q(role=Role.CANDIDATE)
    can_review = Q(role=Role.REVIEWER) | Q(is_cohort_staff=True)
    return Q(role=Role.ADMIN) | (can_review & Q(pk__in=cohort.reviewers.values("pk")))
