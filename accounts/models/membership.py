"""A person's place in a cohort, and what a reviewer has granted them there."""

from datetime import datetime, timedelta
from typing import Self

from django.conf import settings
from django.core.validators import MaxValueValidator
from django.db import models
from django.utils import timezone

from accounts.models.cohort import AiPolicy, Cohort
from accounts.refusals import ConflictError
from accounts.terms import Terms, with_extra_time

# Well past any usual accommodation, so that a larger number is a typo.
MAX_EXTRA_TIME_PERCENT = 400
MAX_EXTRA_TRIES = 100
HAS_CODE_TO_COLLECT = models.Q(sitting_began_at__isnull=False, code_collected_at__isnull=True)


class MembershipQuerySet(models.QuerySet["Membership"]):
    def current(self) -> Self:
        return self.filter(ended_at=None)

    def with_code_to_collect(self) -> Self:
        return self.filter(HAS_CODE_TO_COLLECT)


class Membership(models.Model):
    """It ends, and is never deleted, since its member's grades depend on its dates and allowances."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    cohort = models.ForeignKey(Cohort, models.CASCADE, related_name="memberships")
    joined_at = models.DateTimeField(default=timezone.now, editable=False)
    # Their window begins then. Empty for someone who came without an invitation.
    invited_at = models.DateTimeField(null=True, blank=True, editable=False)
    # When they said that their screening was done.
    finished_at = models.DateTimeField(null=True, blank=True, editable=False)
    # When they were removed.
    ended_at = models.DateTimeField(null=True, blank=True, editable=False)
    extra_time_percent = models.PositiveSmallIntegerField(
        "extra time, in percent",
        default=0,
        validators=[MaxValueValidator(MAX_EXTRA_TIME_PERCENT)],
        help_text="25 turns an hour into 75 minutes. It never runs past the due date.",
    )
    extra_tries = models.PositiveSmallIntegerField(
        default=0,
        validators=[MaxValueValidator(MAX_EXTRA_TRIES)],
        help_text="At each exam and each lab.",
    )
    extended_due_at = models.DateTimeField("extended due date", null=True, blank=True)
    # Their own choice, which nobody else can make for them.
    is_on_leaderboards = models.BooleanField(default=False, editable=False)

    # What their screening told them as they began its first work. Later changes of the rules leave it.
    briefed_at = models.DateTimeField(null=True, blank=True, editable=False)
    ai_policy_shown = models.CharField(
        max_length=20, choices=AiPolicy, blank=True, default="", db_default="", editable=False
    )
    instructions_shown = models.TextField(blank=True, default="", db_default="", editable=False)
    sitting_began_at = models.DateTimeField(null=True, blank=True, editable=False)
    # As the cohort had it then, before any extra time.
    sitting_minutes = models.PositiveSmallIntegerField(null=True, blank=True, editable=False)
    # What was added to the sitting to make up for outages of the site.
    seconds_given = models.PositiveIntegerField(default=0, db_default=0, editable=False)
    # When the code that they had not submitted was handed in for them, after the sitting.
    code_collected_at = models.DateTimeField(null=True, blank=True, editable=False)

    objects = MembershipQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "cohort"], name="one_membership_per_cohort")]
        indexes = [models.Index(fields=["cohort"], condition=HAS_CODE_TO_COLLECT, name="code_to_collect")]

    def __str__(self) -> str:
        return f"{self.user} in {self.cohort}"

    @property
    def is_current(self) -> bool:
        return self.pk is not None and self.ended_at is None

    @property
    def has_allowances(self) -> bool:
        return bool(
            self.extra_time_percent or self.extra_tries or self.extended_due_at or self.allowances.exists()
        )

    @property
    def due_at(self) -> datetime | None:
        """It leaves the schedule out. For one exam or lab, ask `accounts.schedule`."""
        return Terms.of(self).due_at

    @property
    def ai_policy(self) -> str:
        """The one that they work under. Empty if none is stated."""
        return self.ai_policy_shown if self.briefed_at else self.cohort.ai_policy

    def get_ai_policy_display(self) -> str:
        return self.ai_policy and str(AiPolicy(self.ai_policy).label)

    @property
    def instructions(self) -> str:
        return self.instructions_shown if self.briefed_at else self.cohort.instructions

    @property
    def minutes_to_sit(self) -> int | None:
        """With their extra time. None if they have no sitting."""
        offered = self.cohort.sitting_minutes if self.cohort.is_screening else None
        usual = self.sitting_minutes if self.sitting_began_at else offered
        return usual and with_extra_time(usual, self.extra_time_percent)

    @property
    def sitting_ends_at(self) -> datetime | None:
        """When its clock runs out. A due date may come sooner."""
        if not (self.sitting_began_at and self.minutes_to_sit):
            return None
        return self.sitting_began_at + timedelta(minutes=self.minutes_to_sit, seconds=self.seconds_given)

    @property
    def is_out_of_time(self) -> bool:
        return self.sitting_ends_at is not None and self.sitting_ends_at <= timezone.now()

    @property
    def why_cannot_go_on(self) -> str:
        if self.cohort.is_archived and (self.is_out_of_time or not self.sitting_ends_at):
            return f"{self.cohort} is archived, so they cannot go on. Open it again first."
        if self.is_out_of_time and not self.code_collected_at:
            return "Their code is still being handed in. Try again in a few seconds."
        return ""

    def let_go_on(self) -> None:
        """Undoes the end of their screening, unsaved. If their clock has run out, they start a new one."""
        if self.why_cannot_go_on:
            raise ConflictError(self.why_cannot_go_on)
        if self.is_out_of_time:
            self.sitting_began_at, self.seconds_given = None, 0
        self.finished_at = self.code_collected_at = None

    def choose_listing(self, is_listed: bool) -> None:
        self.is_on_leaderboards = is_listed
        self.save(update_fields=["is_on_leaderboards"])
