"""What attempts and submissions have in common: whose they are, and who may see them."""

import uuid
from functools import cached_property
from typing import Any, Self, TypeVar

from django.db import models
from django.utils import timezone

from accounts.grade_causes import Cause, changing_grades
from accounts.models.cohort import Cohort
from accounts.models.invitation import Invitation
from accounts.models.schedule import GradedItem
from accounts.models.user import User
from accounts.rosters import HIDDEN_NAME
from accounts.terms import FULL_CREDIT

WorkT = TypeVar("WorkT", bound="Work")


class Occasion(models.TextChoices):
    """What led to a mark or a decision."""

    MARKING = "marking"
    APPEAL = "appeal"
    REGRADE = "regrade"


class WorkQuerySet(models.QuerySet[WorkT]):
    def of(self, user: User) -> Self:
        return self.filter(candidate=user)

    def in_cohorts_of(self, reviewer: User) -> Self:
        return self.filter(cohort__in=reviewer.cohorts_to_review())

    def decidable_by(self, reviewer: User) -> Self:
        """Nobody decides on their own work, not even an admin."""
        return self.in_cohorts_of(reviewer).exclude(candidate=reviewer)

    def visible_to(self, user: User) -> Self:
        return self.of(user) | self.in_cohorts_of(user) if user.can_review else self.of(user)


class Work(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    candidate = models.ForeignKey(User, models.CASCADE, related_name="%(class)ss")
    # Work stays with the cohort that it was done in, wherever its candidate goes next.
    cohort = models.ForeignKey(Cohort, models.PROTECT, related_name="%(class)ss")
    created_at = models.DateTimeField(default=timezone.now, db_index=True, editable=False)

    class Meta:
        abstract = True
        ordering = ["-created_at"]

    @cached_property
    def candidate_name(self) -> str:
        """As its cohort knows them. A list should be read through `with_candidate_names` instead."""
        if self.cohort.hides_names:
            return HIDDEN_NAME
        entries = Invitation.objects.filter(cohort=self.cohort_id, accepted_by=self.candidate_id)
        entry = entries.exclude(first_name="", last_name="").order_by("accepted_at").last()
        return (entry and entry.name) or self.candidate.get_full_name() or self.candidate.username

    def username_for(self, reader: User) -> str:
        is_hidden = reader.pk != self.candidate_id and self.cohort.hides_names
        return HIDDEN_NAME if is_hidden else self.candidate.username


class GradedWork(Work):
    """An attempt or a submission. It keeps the terms that it was begun on."""

    pass_mark = models.PositiveSmallIntegerField(default=70)
    # The share of its score that it keeps: the one promised when it was begun, or more under an extension.
    credit_percent = models.PositiveSmallIntegerField(default=FULL_CREDIT)
    promised_credit_percent = models.PositiveSmallIntegerField(default=FULL_CREDIT)

    class Meta(Work.Meta):
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        with changing_grades(self.cause):
            super().save(*args, **kwargs)

    @property
    def cause(self) -> Cause:
        """For a change that does not go through `save`."""
        return Cause(self.cohort_id, self.candidate_id)

    @property
    def uses_try(self) -> bool:
        return True

    @property
    def item(self) -> GradedItem:
        raise NotImplementedError

    @property
    def is_late(self) -> bool:
        return self.credit_percent < FULL_CREDIT

    @property
    def final_percent(self) -> int | None:
        """None until all of it is marked."""
        raise NotImplementedError

    @property
    def percent_at_best(self) -> int:
        """What it scores if all that is unmarked earns full marks."""
        raise NotImplementedError
