"""A cohort's gradebook: its columns, and a row for each member."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from accounts.curriculum import definition_of, labs_for, modules_for
from accounts.models import Cohort, GradedItem, ItemType, User
from assess.models import Attempt
from grader.findings import Verdict
from grader.labs.definitions import Lab
from grader.questions import Module
from labs.models import Submission
from progress.models import Grade, Standing
from progress.people import candidates_in
from progress.standings import standings_of


@dataclass(frozen=True)
class ExamCell:
    module: Module
    # Oldest first.
    attempts: list[Attempt]
    # None if the cohort no longer offers it, and they have no grade in it.
    grade: Grade | None

    @property
    def best(self) -> Attempt | None:
        return next((each for each in self.attempts if self.grade and each.pk == self.grade.attempt_id), None)

    @property
    def submitted(self) -> list[Attempt]:
        return [attempt for attempt in self.attempts if not attempt.is_open]

    @property
    def is_in_progress(self) -> bool:
        return any(attempt.is_running for attempt in self.attempts)

    @property
    def is_overdue(self) -> bool:
        return any(attempt.is_overdue for attempt in self.attempts)

    @property
    def change(self) -> int | None:
        """From the first attempt to the best, in percentage points."""
        return self.best.percent - self.submitted[0].percent if self.best else None


@dataclass(frozen=True)
class LabCell:
    lab: Lab
    # Oldest first.
    submissions: list[Submission]
    grade: Grade | None

    @property
    def submission(self) -> Submission | None:
        """The one that counts."""
        counting = self.grade and self.grade.submission_id
        return next((each for each in self.submissions if each.pk == counting), None)

    @property
    def later_rejection(self) -> Submission | None:
        """The newest since that one. It changes no grade, but a reviewer should know of it."""
        later = self.submissions[self.submissions.index(self.submission) + 1 :] if self.submission else []
        return next((each for each in reversed(later) if each.verdict == Verdict.REJECTED), None)

    @property
    def evidence(self) -> str | None:
        """What a pass rests on, in a lab that has a live proof."""
        if not (self.lab.has_proof and self.submission and self.submission.verdict == Verdict.PASSED):
            return None
        return "proven" if self.submission.is_proven else "self-reported"


@dataclass(frozen=True)
class GradebookRow:
    candidate: User
    exams: list[ExamCell]
    labs: list[LabCell]
    standing: Standing


@dataclass(frozen=True)
class Gradebook:
    cohort: Cohort
    exams: list[Module]
    labs: list[Lab]
    # Those among them that the cohort no longer offers.
    dropped_exam_ids: list[str]
    dropped_lab_ids: list[str]

    @property
    def columns(self) -> int:
        return len(self.exams) + len(self.labs)

    @property
    def members(self) -> QuerySet[User]:
        return candidates_in(self.cohort)

    def rows(self, members: Iterable[User]) -> list[GradebookRow]:
        """The same few queries, however many members there are."""
        people = {member.pk: member for member in members}
        # Read first, so that work which comes in meanwhile is not the best of none.
        standings = standings_of(self.cohort, people)
        work: dict[tuple[int, GradedItem], list[Any]] = defaultdict(list)
        for kind in (Attempt, Submission):
            for each in kind.objects.filter(cohort=self.cohort, candidate__in=people).order_by("created_at"):
                each.candidate, each.cohort = people[each.candidate_id], self.cohort
                work[each.candidate_id, each.item].append(each)

        def in_column(pk: int, item: GradedItem) -> tuple[list[Any], Grade | None]:
            return work[pk, item], standings[pk].of(item)

        return [
            GradebookRow(
                candidate=member,
                exams=[ExamCell(module, *in_column(pk, GradedItem.exam(module.id))) for module in self.exams],
                labs=[LabCell(lab, *in_column(pk, GradedItem.lab(lab.id))) for lab in self.labs],
                standing=standings[pk],
            )
            for pk, member in people.items()
        ]


def open_gradebook(cohort: Cohort) -> Gradebook:
    """It has a column for all that the cohort offers, and for whatever else has been done in it."""
    offered = modules_for(cohort)
    exam_ids = {module.id for module in offered if module.has_exam}
    labs = labs_for(cohort)
    lab_ids = {lab.id for lab in labs}
    # What is no longer offered has no weight.
    graded = Grade.objects.filter(membership__cohort=cohort, weight=0).values_list("item_type", "item_id")
    others = sorted(set(graded.distinct()))
    other_exams = [pk for kind, pk in others if kind == ItemType.EXAM and pk not in exam_ids]
    other_labs = [pk for kind, pk in others if kind == ItemType.LAB and pk not in lab_ids]
    return Gradebook(
        cohort=cohort,
        exams=[module for module in offered if module.id in exam_ids]
        + [Module(pk, _title_of(pk, cohort), "", None, (), "") for pk in other_exams],
        labs=labs + [definition_of(lab) for lab in other_labs],
        dropped_exam_ids=other_exams,
        dropped_lab_ids=other_labs,
    )


def _title_of(module_id: str, cohort: Cohort) -> str:
    """As it was last sat, since the module may be gone."""
    attempts = Attempt.objects.filter(cohort=cohort, module_id=module_id)
    return attempts.values_list("module_title", flat=True).first() or module_id.upper()
