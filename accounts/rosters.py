"""A cohort knows a person by the name and address on their invitation, whatever their account says."""

from typing import Any, TypeVar

from django.db.models import Case, CharField, OuterRef, QuerySet, Subquery, Value, When
from django.db.models.functions import Coalesce, Concat, NullIf, Trim

from accounts.models.invitation import Invitation

RowsT = TypeVar("RowsT", bound=QuerySet[Any])

EMPTY = Value("")
HIDDEN_NAME = "Anonymous"


def full_name(prefix: str = "") -> Trim:
    return Trim(Concat(f"{prefix}first_name", Value(" "), f"{prefix}last_name", output_field=CharField()))


def roster_entry(cohort: Any, user: str) -> dict[str, Coalesce]:
    """Annotations for `User.display_name`, `display_email` and `external_id`.

    `user` is the outer query's way to the person. If they were invited at several addresses, each detail
    comes from the newest invitation that gives it.
    """
    accepted = Invitation.objects.filter(cohort=cohort, accepted_by=OuterRef(user)).order_by("-accepted_at")
    named, numbered = accepted.exclude(first_name="", last_name=""), accepted.exclude(external_id="")
    return {
        "roster_name": Coalesce(Subquery(named.values(name=full_name())[:1]), EMPTY),
        "roster_email": Coalesce(Subquery(accepted.values("email")[:1]), EMPTY, output_field=CharField()),
        "external_id": Coalesce(Subquery(numbered.values("external_id")[:1]), EMPTY),
    }


def with_candidate_names(rows: RowsT, cohort: str = "cohort") -> RowsT:
    """Gives rows that have a candidate their `candidate_name`, without a query for each."""
    listed = roster_entry(OuterRef(cohort), "candidate")["roster_name"]
    name = Coalesce(NullIf(listed, EMPTY), NullIf(full_name("candidate__"), EMPTY), "candidate__username")
    hidden = When(then=Value(HIDDEN_NAME), **{f"{cohort}__hides_names": True})
    return rows.annotate(candidate_name=Case(hidden, default=name, output_field=CharField()))
