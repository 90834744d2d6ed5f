"""Each member's stored standing and grades, and what has changed a grade besides the work itself."""

from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal
from operator import attrgetter

from django.core.validators import MaxValueValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone

from accounts.curriculum import name_of
from accounts.models import AboutAnItem, Cohort, GradedItem, ItemType, Membership, User
from accounts.terms import Terms
from assess.models import Attempt, Result
from labs.models import Submission


class GradeChange(AboutAnItem):
    """Only ever added."""

    cohort = models.ForeignKey(Cohort, models.CASCADE, related_name="+")
    candidate = models.ForeignKey(User, models.CASCADE, related_name="+")
    reviewer = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    reason = models.TextField()
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        abstract = True
        ordering = ["id"]

    @property
    def who(self) -> str:
        return self.reviewer.display_name if self.reviewer else "A former reviewer"

    @property
    def in_words(self) -> str:
        raise NotImplementedError


class Adjustment(GradeChange):
    """The newest takes the place of whatever the candidate's work scores, unless it is a withdrawal."""

    # Empty in an excusal and in a withdrawal.
    percent = models.PositiveSmallIntegerField(null=True, blank=True, validators=[MaxValueValidator(100)])
    is_excused = models.BooleanField(default=False, db_default=False)
    # As it was then. As with work, only a regrade brings it up to date.
    pass_mark = models.PositiveSmallIntegerField(default=70)

    def __str__(self) -> str:
        return f"Adjustment of {self.item}"

    def get_absolute_url(self) -> str:
        return reverse("progress:report", args=[self.cohort_id, self.candidate_id])

    @property
    def result(self) -> Result | None:
        if self.percent is None:
            return None
        return Result.PASSED if self.percent >= self.pass_mark else Result.NOT_PASSED

    @property
    def is_withdrawal(self) -> bool:
        return self.percent is None and not self.is_excused

    @property
    def in_words(self) -> str:
        if self.is_withdrawal:
            return "The adjustment is withdrawn, so the work's own score counts."
        return (
            "Excused, so it is left out of the total." if self.is_excused else f"Adjusted to {self.percent}%."
        )


class PassMarkChange(GradeChange):
    old = models.PositiveSmallIntegerField()
    new = models.PositiveSmallIntegerField()

    def __str__(self) -> str:
        return f"Pass mark of {self.item}, from {self.old} to {self.new}"

    @property
    def in_words(self) -> str:
        return f"The pass mark of a past result goes from {self.old}% to {self.new}%."


class ScoreChange(GradeChange):
    """One that came from the clock, the rules, the schedule or the membership."""

    # As `Grade.in_words` gives them.
    old = models.CharField(max_length=100)
    new = models.CharField(max_length=100)
    old_total = models.DecimalField(max_digits=4, decimal_places=1, null=True)
    new_total = models.DecimalField(max_digits=4, decimal_places=1, null=True)

    def __str__(self) -> str:
        return f"Score of {self.item}, from {self.old} to {self.new}"

    @property
    def who(self) -> str:
        return self.reviewer.display_name if self.reviewer else "The schedule"

    @property
    def in_words(self) -> str:
        old, new = ("none" if total is None else f"{total}%" for total in (self.old_total, self.new_total))
        total = f"stays {new}" if old == new else f"goes from {old} to {new}"
        return f"Was: {self.old}. Now: {self.new}. The total {total}."


class GradeState(models.TextChoices):
    GRADED = "graded"
    ADJUSTED = "adjusted"
    EXCUSED = "excused"
    PENDING = "pending"
    MISSED = "missed"
    NOT_DUE = "not_due", "Not yet due"


class Grade(AboutAnItem):
    """One member's grade for one exam or lab. Only `progress.rule` sets its fields."""

    membership = models.ForeignKey(Membership, models.CASCADE, related_name="grades", db_index=False)
    state = models.CharField(max_length=20, choices=GradeState, default=GradeState.NOT_DUE)
    # What it adds to the total. Empty while it is left out.
    percent = models.PositiveSmallIntegerField(null=True)
    # The same, but with what is marked so far of an exam that is not wholly marked.
    percent_so_far = models.PositiveSmallIntegerField(null=True)
    # Zero once the cohort no longer offers it.
    weight = models.DecimalField(max_digits=5, decimal_places=2, default=Decimal)
    # An exam's result or a lab's verdict. An adjustment gives its own.
    result = models.CharField(max_length=20, blank=True)
    # Whether a try that could raise it has been handed in, and is not merely open.
    awaits_marking = models.BooleanField(default=False)
    # The fields of a `progress.rule.Summary`. Empty until there is something to announce.
    summary = models.JSONField(null=True)
    # The work that counts, or would but for the adjustment.
    attempt = models.ForeignKey(Attempt, models.SET_NULL, null=True, related_name="+")
    submission = models.ForeignKey(Submission, models.SET_NULL, null=True, related_name="+")
    adjustment = models.ForeignKey(Adjustment, models.SET_NULL, null=True, related_name="+")
    # The one that the reviewers' queue lists.
    submission_to_review = models.ForeignKey(Submission, models.SET_NULL, null=True, related_name="+")

    terms: Terms

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["membership", "item_type", "item_id"], name="one_grade_per_item")
        ]

    def __str__(self) -> str:
        return f"Grade of member {self.membership_id} for {self.item}"

    @property
    def name(self) -> str:
        return name_of(self.item)

    @property
    def path(self) -> str:
        return reverse(
            "assess:module" if self.item_type == ItemType.EXAM else "labs:lab", args=[self.item_id]
        )

    @property
    def adjusted_result(self) -> Result | None:
        return Result(self.result) if self.state == GradeState.ADJUSTED else None

    @property
    def as_announced(self) -> object:
        """A change in this is a change of grade. Beginning another try is none."""
        weight = None if self.percent is None else self.weight
        return self.summary, self.percent, weight, self.adjusted_result

    @property
    def in_words(self) -> str:
        state = self.get_state_display().lower()
        if self.percent is None:
            return state if self.percent_so_far is None else f"{self.percent_so_far}% so far"
        result = self.result if self.state == GradeState.ADJUSTED or self.percent else state
        return f"{self.percent}% ({result.replace('_', ' ') or state}), with weight {float(self.weight):g}"


class Standing(models.Model):
    """One member's total, and when the clock will next change it. Only `progress.rule` sets its fields."""

    membership = models.OneToOneField(Membership, models.CASCADE, primary_key=True, related_name="standing")
    # The weighted mean of the grades that have a percent. Empty until one of them has any weight.
    total = models.DecimalField(max_digits=4, decimal_places=1, null=True)
    # The cohort's exams and labs that it was worked out over, in their order.
    offered = models.JSONField(default=list)
    # Whether they have any work, adjustment or sitting, which keeps even a member of its staff listed.
    has_record = models.BooleanField(default=False)
    is_being_screened = models.BooleanField(default=False)
    changes_at = models.DateTimeField(null=True, db_index=True)

    grades: Sequence[Grade] = ()

    def __str__(self) -> str:
        return f"Standing of member {self.pk}"

    def is_current(self, now: datetime, offered: Sequence[GradedItem]) -> bool:
        is_overtaken = self.changes_at is not None and self.changes_at <= now
        return not is_overtaken and self.offered == [str(item) for item in offered]

    def of(self, item: GradedItem) -> Grade | None:
        return next(
            (each for each in self.grades if (each.item_type, each.item_id) == (item.type, item.id)), None
        )

    @property
    def offered_grades(self) -> list[Grade]:
        by_item = {str(each.item): each for each in self.grades}
        return [by_item[item] for item in self.offered]

    @property
    def scores(self) -> list[Grade]:
        """Those that are offered, and then any other that a reviewer has set, which has no weight."""
        offered = self.offered_grades
        others = [each for each in self.grades if each.adjustment_id and str(each.item) not in self.offered]
        return [*offered, *sorted(others, key=lambda each: str(each.item))]

    @property
    def pending(self) -> list[str]:
        return [each.name for each in self.offered_grades if self.waits_for(each)]

    def waits_for(self, grade: Grade) -> bool:
        return grade.state == GradeState.PENDING and str(grade.item) in self.offered

    @property
    def due_next(self) -> list[Grade]:
        """What has a date, has not been handed in and still can be, the soonest first."""
        undone = [
            each for each in self.offered_grades if each.state in {GradeState.NOT_DUE, GradeState.MISSED}
        ]
        dated = [each for each in undone if each.terms.due_at and not each.terms.is_over]
        return sorted(dated, key=attrgetter("terms.due_at"))
