"""The marks that answers have had, and the answers that still wait for a reviewer's."""

from typing import Self

from django.db import models
from django.utils import timezone

from accounts.models import Cohort, Occasion, User
from assess.models.answer import Answer
from assess.models.attempt import Attempt


class Marker(models.TextChoices):
    AUTOMATIC = "automatic"
    SELF = "self"
    REVIEWER = "reviewer"


class Mark(models.Model):
    answer = models.ForeignKey("assess.Answer", models.CASCADE, related_name="marks")
    marker = models.CharField(max_length=20, choices=Marker)
    marked_by = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="+")
    occasion = models.CharField(max_length=20, choices=Occasion, default=Occasion.MARKING)
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    grader_version = models.CharField(max_length=20)
    content_version = models.CharField(max_length=64)

    outcome = models.CharField(max_length=20)
    points = models.FloatField()
    reading = models.TextField(blank=True)
    diagnosis = models.CharField(max_length=48, blank=True)
    message = models.TextField(blank=True)
    # A reviewer's words to the candidate, or the reason for a regrade.
    comment = models.TextField(blank=True)
    # For prose, the ids of the rubric's points that the answer makes.
    ticked = models.JSONField(default=list, blank=True)
    # It stands only until a reviewer has read the answer, and the result is pending meanwhile.
    is_provisional = models.BooleanField(default=False)
    # Of the rubric that a reviewer ticked, and whether a model's suggestion was before them as they did.
    rubric_version = models.CharField(max_length=16, blank=True)
    saw_suggestion = models.BooleanField(default=False)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.outcome} ({self.marker})"

    @property
    def reviewer_name(self) -> str:
        """Empty unless a reviewer made it, so that it never gives a candidate away."""
        if self.marker != Marker.REVIEWER:
            return ""
        return self.marked_by.display_name if self.marked_by else "a reviewer"

    @property
    def is_self_assessed(self) -> bool:
        return self.marker == Marker.SELF


class WaitingProseQuerySet(models.QuerySet["WaitingProse"]):
    def decidable_by(self, reviewer: User) -> Self:
        return self.filter(cohort__in=reviewer.cohorts_to_review()).exclude(candidate=reviewer)


class WaitingProse(models.Model):
    """A written or an unreadable answer, until a reviewer marks it.

    Each field but the last repeats the answer or its attempt.
    """

    answer = models.OneToOneField("assess.Answer", models.CASCADE, related_name="+")
    cohort = models.ForeignKey(Cohort, models.CASCADE, related_name="+", db_index=False)
    candidate = models.ForeignKey(User, models.CASCADE, related_name="+")
    content_id = models.CharField(max_length=100)
    part_id = models.CharField(max_length=48)
    is_self_assessed = models.BooleanField(default=False)
    since = models.DateTimeField()
    # The ticks of each group that a reviewer took this answer out of. They are not proposed for it again.
    taken_out_of = models.JSONField(default=list, blank=True)

    objects = WaitingProseQuerySet.as_manager()

    class Meta:
        indexes = [
            # Holds all that the queue reads, in the order in which it groups.
            models.Index(
                fields=["cohort", "content_id", "part_id", "is_self_assessed", "candidate"],
                name="waiting_prose_by_question",
            )
        ]

    def __str__(self) -> str:
        return f"Answer {self.answer_id}, waiting"

    @classmethod
    def of(cls, answer: Answer, attempt: Attempt, *, is_self_assessed: bool = False) -> Self:
        return cls(
            answer=answer,
            cohort_id=attempt.cohort_id,
            candidate_id=attempt.candidate_id,
            content_id=answer.question.content_id,
            part_id=answer.part_id,
            is_self_assessed=is_self_assessed,
            since=timezone.now(),
        )
