"""A regrade, and a row for each result that it covers."""

from typing import Self

from django.db import models
from django.db.models.functions import Coalesce
from django.urls import reverse

from accounts.models import Cohort, Revision, User
from assess.models import Attempt, RubricChange
from jobs.models import Job
from labs.models import Submission
from progress.models import Adjustment


class Stage(models.TextChoices):
    PREVIEWING = "previewing"
    READY = "ready", "Preview ready"
    APPLYING = "applying"
    APPLIED = "applied"
    DISCARDED = "discarded"
    STOPPED = "stopped", "Stopped by our error"


class Effect(models.TextChoices):
    """In the order that a reviewer should read them."""

    FAILED = "failed", "Could not be regraded"
    OVERTAKEN = "overtaken", "Changed since the preview"
    PROPOSED = "proposed", "Would change"
    CHANGED = "changed"
    LEFT = "left", "Left as it was"
    SAME = "same", "No change"
    WAITING = "waiting", "Not looked at"


# A change need not move the score: it may reword a rubric, or correct a key that nobody had hit.
WITH_THE_SAME_SCORE = {
    Effect.PROPOSED.value: "Same score, would be updated",
    Effect.CHANGED.value: "Same score, updated",
}


def label_of(effect: str, has_the_same_score: bool) -> str:
    usual = Effect(effect).label
    return WITH_THE_SAME_SCORE.get(effect, usual) if has_the_same_score else usual


# The rows that a worker has yet to get through, at each stage in which it works.
TO_DO = {Stage.PREVIEWING.value: Effect.WAITING, Stage.APPLYING.value: Effect.PROPOSED}


class RegradeQuerySet(models.QuerySet["Regrade"]):
    def visible_to(self, user: User) -> Self:
        return self.filter(cohort__in=user.cohorts_to_review())


class Regrade(Job):
    cohort = models.ForeignKey(Cohort, models.CASCADE, related_name="regrades")
    title = models.TextField()
    # Of the one question to mark again in each attempt. Empty for all of them.
    content_id = models.CharField(max_length=100, blank=True)
    # It then marks nothing again, and only brings each result's pass mark up to date.
    applies_pass_marks = models.BooleanField(default=False)
    # It then applies this, and puts it in force.
    rubric_change = models.OneToOneField(RubricChange, models.CASCADE, null=True, related_name="+")
    # It then marks by this, which need not be published until it is applied.
    revision = models.ForeignKey(Revision, models.SET_NULL, null=True, related_name="regrades")
    # An owner has confirmed that a question whose words have changed still asks the same.
    allows_rewording = models.BooleanField(default=False, db_default=False)
    reason = models.TextField()
    stage = models.CharField(max_length=20, choices=Stage, default=Stage.PREVIEWING)
    requested_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    # Who applied or discarded it, and when.
    decided_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    decided_at = models.DateTimeField(null=True)
    # How many rows the current stage began with.
    workload = models.PositiveIntegerField(default=0)

    objects = RegradeQuerySet.as_manager()

    task = "review.regrade"
    waiting_since = Coalesce("decided_at", "created_at")
    when_given_up = {"stage": Stage.STOPPED}

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"regrade {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("review:regrade", args=[self.pk])

    @property
    def is_working(self) -> bool:
        return self.stage in TO_DO

    @property
    def needs_an_owner(self) -> bool:
        return self.applies_pass_marks or self.rubric_change_id is not None

    def rows_to_do(self) -> models.QuerySet["RegradeRow"]:
        return self.rows.filter(effect=TO_DO[self.stage]).order_by("id")


class RegradeRow(models.Model):
    regrade = models.ForeignKey(Regrade, models.CASCADE, related_name="rows")
    candidate = models.ForeignKey(User, models.CASCADE, related_name="+")
    attempt = models.ForeignKey(Attempt, models.CASCADE, null=True, related_name="+")
    submission = models.ForeignKey(Submission, models.CASCADE, null=True, related_name="+")
    # Only a new pass mark touches one.
    adjustment = models.ForeignKey(Adjustment, models.CASCADE, null=True, related_name="+")
    effect = models.CharField(max_length=20, choices=Effect, default=Effect.WAITING)
    old = models.CharField(max_length=100, blank=True)
    new = models.CharField(max_length=100, blank=True)
    # A sentence for each thing that changes or is left.
    details = models.JSONField(default=list)
    # Of the previewed change. One with another digest is never applied.
    digest = models.CharField(max_length=64, blank=True)

    class Meta:
        indexes = [models.Index(fields=["regrade", "effect"], name="regrade_rows_by_effect")]
        constraints = [
            models.CheckConstraint(
                condition=models.Q(attempt__isnull=False, submission=None, adjustment=None)
                | models.Q(submission__isnull=False, attempt=None, adjustment=None)
                | models.Q(adjustment__isnull=False, attempt=None, submission=None),
                name="regrade_row_has_one_result",
            )
        ]

    def __str__(self) -> str:
        return f"row {self.pk} of regrade {self.regrade_id}"

    @property
    def label(self) -> str:
        return label_of(self.effect, self.old == self.new)

    @property
    def result_url(self) -> str:
        if self.adjustment_id:
            return reverse("progress:report", args=[self.regrade.cohort_id, self.candidate_id])
        if self.attempt_id:
            return reverse("assess:attempt", args=[self.attempt_id])
        return reverse("labs:report", args=[self.submission_id])
