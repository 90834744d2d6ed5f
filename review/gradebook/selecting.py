"""The gradebook's search, filters and order, for the page, the exports and the API.

They run in the database, so that a page loads only its own rows.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import reduce
from operator import or_

from django import forms
from django.db.models import Case, F, FilteredRelation, FloatField, Q, QuerySet, Value, When
from django.db.models.functions import Coalesce, Lower, NullIf
from django.db.models.lookups import IRegex
from django.http import QueryDict

from accounts.curriculum import code_of
from accounts.models import Cohort, GradedItem, Invitation, ItemType, User
from accounts.rosters import EMPTY, full_name
from assess.models import Result, WaitingProse
from grader.findings import Verdict
from grader.labs.definitions import Lab
from labs.models import Submission
from progress.models import Grade, GradeState
from progress.standings import overtaken_standings
from review.gradebook.book import Gradebook
from review.marking.models import Appeal
from review.marking.queue import awaiting_review

TOTAL = "total"
NOT_SUBMITTED = "none"
SELF_ASSESSED = "self_assessed"
PROVEN = "proven"
SELF_REPORTED = "self_reported"

SEARCHED = ["first_name", "last_name", "username", "email", "roster_name", "roster_email", "external_id"]
ON_AN_INVITATION = ["first_name", "last_name", "email", "external_id"]
SHOWN_NAME = Lower(Coalesce(NullIf("roster_name", EMPTY), NullIf(full_name(), EMPTY), "username"))


def matching(search: str, fields: Sequence[str] = SEARCHED) -> Q:
    """Every word is in one of the fields."""
    # SQLite's LIKE would tell É from é.
    patterns = map(re.escape, search.split())
    return Q(*(reduce(or_, (Q(IRegex(F(field), pattern)) for field in fields)) for pattern in patterns))


def with_result(book: Gradebook, item: GradedItem, wanted: str) -> Q:
    """By the grade that the row shows, which may be an adjustment's."""
    grades = Grade.objects.filter(membership__cohort=book.cohort, **item.columns)
    by_their_work = grades.filter(adjustment=None)
    chosen = {
        NOT_SUBMITTED: by_their_work.filter(attempt=None, submission=None),
        SELF_ASSESSED: by_their_work.filter(attempt__is_self_assessed=True),
        PROVEN: by_their_work.filter(result=Verdict.PASSED, submission__is_proven=True),
        SELF_REPORTED: by_their_work.filter(result=Verdict.PASSED, submission__is_proven=False),
        Verdict.FAILED: grades.filter(result__in=[Verdict.FAILED, Result.NOT_PASSED]),
    }.get(wanted, grades.filter(result=wanted))
    has_no_grade = ~Q(pk__in=grades.values("membership__user")) if wanted == NOT_SUBMITTED else Q()
    return Q(pk__in=chosen.values("membership__user")) | has_no_grade


def waiting_for_a_reviewer(book: Gradebook) -> Q:
    """Has something in the queue: unmarked prose, a lab that needs review, or an open appeal."""
    prose = WaitingProse.objects.filter(cohort=book.cohort, is_self_assessed=False).values("candidate")
    labs = awaiting_review(Submission.objects.filter(cohort=book.cohort)).values("candidate")
    appeals = Appeal.objects.filter(cohort=book.cohort).open().values("candidate")
    return Q(pk__in=prose) | Q(pk__in=labs) | Q(pk__in=appeals)


def by_name(members: QuerySet[User]) -> QuerySet[User]:
    return members.order_by(SHOWN_NAME, "pk")


def by_score(cohort: Cohort, members: QuerySet[User], column: str, highest_first: bool) -> QuerySet[User]:
    """`column` is an exam's id, or TOTAL. Those with no score come last, either way."""
    if column == TOTAL:
        stored = F("place__standing__total")
    else:
        at_the_exam = Q(place__grades__item_type=ItemType.EXAM, place__grades__item_id=column)
        members = members.alias(grade=FilteredRelation("place__grades", condition=at_the_exam))
        stored = F("grade__percent_so_far")
    score = Case(*_scores_yet_to_be_stored(cohort, column), default=stored, output_field=FloatField())
    order = score.desc(nulls_last=True) if highest_first else score.asc(nulls_last=True)
    return members.order_by(order, SHOWN_NAME, "pk")


def _scores_yet_to_be_stored(cohort: Cohort, column: str) -> list[When]:
    """The rows show these, so the order must too, even while the scheduler is stopped."""
    by_value = defaultdict(list)
    for user_id, standing in overtaken_standings(cohort, cohort.memberships.all()).items():
        grade = standing.of(GradedItem.exam(column)) or Grade()
        by_value[standing.total if column == TOTAL else grade.percent_so_far].append(user_id)
    return [When(pk__in=ids, then=Value(value, FloatField())) for value, ids in by_value.items()]


EXAM_RESULTS = {
    Result.PASSED.value: "passed",
    Result.PENDING.value: "pending",
    Result.NOT_PASSED.value: "not passed",
    SELF_ASSESSED: "self-assessed",
    GradeState.EXCUSED.value: "excused",
    NOT_SUBMITTED: "not submitted",
}
LAB_VERDICTS = {
    **{verdict.value: verdict.replace("_", " ") for verdict in reversed(Verdict)},
    GradeState.EXCUSED.value: "excused",
    NOT_SUBMITTED: "not submitted",
}
PROOFS = {PROVEN: "passed, proven", SELF_REPORTED: "passed, self-reported"}
ORDERS = {"highest": "highest first", "lowest": "lowest first"}


class SelectionForm(forms.Form):
    search = forms.CharField(
        label="Name, username or email", required=False, max_length=200, widget=forms.SearchInput
    )

    def __init__(self, book: Gradebook, query: QueryDict) -> None:
        super().__init__(query, label_suffix="")
        self.book = book
        results = {"": "Any result"}
        verdicts = {"": "Any verdict"}
        orders = {"": "Name"} | _choices(TOTAL, "Total", ORDERS)
        for module in book.exams:
            results |= _choices(module.id, code_of(module.id), EXAM_RESULTS)
            orders |= _choices(module.id, code_of(module.id), ORDERS)
        for lab in book.labs:
            verdicts |= _choices(lab.id, lab.code, _verdicts_of(lab))
        self.fields["exam"] = forms.ChoiceField(choices=results, required=False)
        self.fields["lab"] = forms.ChoiceField(choices=verdicts, required=False)
        self.fields["sort"] = forms.ChoiceField(label="Sort by", choices=orders, required=False)
        self.fields["waiting"] = forms.BooleanField(label="Waiting for a reviewer", required=False)

    def invited(self) -> QuerySet[Invitation]:
        """Those who have not joined, unless a filter asks about work that they cannot have."""
        chosen = self.cleaned_data
        # A former member who is invited again may have a row already.
        unused = self.book.cohort.invitations.filter(accepted_at=None).exclude(
            accepted_by__in=self.book.members.values("pk")
        )
        results = [chosen[name] for name in ("exam", "lab") if chosen[name]]
        if chosen["waiting"] or not all(result.endswith(f":{NOT_SUBMITTED}") for result in results):
            return unused.none()
        return unused.filter(matching(chosen["search"], ON_AN_INVITATION))

    def members(self) -> QuerySet[User]:
        """Call it once the form is valid."""
        chosen = self.cleaned_data
        members = self.book.members.filter(matching(chosen["search"]))
        for kind in ItemType:
            if chosen[kind]:
                item_id, wanted = chosen[kind].split(":")
                members = members.filter(with_result(self.book, GradedItem(kind, item_id), wanted))
        if chosen["waiting"]:
            members = members.filter(waiting_for_a_reviewer(self.book))
        if not chosen["sort"]:
            return by_name(members)
        column, order = chosen["sort"].split(":")
        return by_score(self.book.cohort, members, column, highest_first=order == "highest")


def _verdicts_of(lab: Lab) -> dict[str, str]:
    return LAB_VERDICTS | PROOFS if lab.has_proof else LAB_VERDICTS


def _choices(column_id: str, column_name: str, options: dict[str, str]) -> dict[str, str]:
    return {f"{column_id}:{value}": f"{column_name}: {label}" for value, label in options.items()}
