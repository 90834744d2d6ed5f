"""What comparing an applicant with their cohort reads, in place of everyone's work."""

from collections.abc import Sequence
from typing import Any

from django.conf import settings
from django.db import models
from django.dispatch import receiver
from django.urls import reverse
from django.utils import timezone

from accounts.grade_causes import Cause, grades_may_have_changed
from accounts.models import Membership, User, Work, WorkQuerySet
from accounts.models.cohort import new_code


class Digest(models.Model):
    """Of all that one member has been asked and has written. It is only an index, and can be made again."""

    membership = models.OneToOneField(Membership, models.CASCADE, primary_key=True, related_name="digest")
    # When their work last changed. None while the rest of the row is true of it.
    outdated_at = models.DateTimeField(null=True, default=timezone.now, db_index=True)
    # The hashes of a sample of their runs of words and code, as 32-bit integers.
    runs = models.BinaryField(default=b"")
    # For each number that they were asked for, a 64-bit hash of where it was asked, and its key as a double.
    keys = models.BinaryField(default=b"")

    def __str__(self) -> str:
        return f"digest of membership {self.pk}"


@receiver(grades_may_have_changed)
def _outdate_digests(causes: Sequence[Cause], **signal: Any) -> None:
    """Every change to someone's work is such a cause."""
    if users := {cause.user_id for cause in causes if cause.user_id}:
        cohorts = {cause.cohort_id for cause in causes}
        memberships = Membership.objects.filter(user__in=users, cohort__in=cohorts)
        Digest.objects.filter(membership__in=memberships).update(outdated_at=timezone.now())


class SummaryLinkQuerySet(WorkQuerySet["SummaryLink"]):
    def live(self) -> "SummaryLinkQuerySet":
        return self.filter(withdrawn_at=None, expires_at__gt=timezone.now())


class SummaryLink(Work):
    code = models.CharField(max_length=32, default=new_code, unique=True, editable=False)
    made_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    expires_at = models.DateTimeField()
    withdrawn_at = models.DateTimeField(null=True)

    objects = SummaryLinkQuerySet.as_manager()

    def __str__(self) -> str:
        return f"summary link {self.pk}"

    @property
    def url(self) -> str:
        return f"{settings.SITE_URL}{reverse('shared:summary', args=[self.code])}"
