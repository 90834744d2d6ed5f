"""A group of candidates who share reviewers and rules."""

import secrets
from datetime import UTC, datetime, timedelta, tzinfo
from itertools import pairwise
from typing import Any, TypedDict
from zoneinfo import ZoneInfo

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone

from grader.questions.content import module_id_of

MAX_LATE_STEPS = 5
MAX_DAYS = 365
# A page or two, which an applicant will still read.
MAX_INSTRUCTIONS_CHARS = 5000
# A cohort's paper takes this place among its modules.
PAPER_ID = "paper"


class LateStep(TypedDict):
    """Work keeps `percent` of its score for `days`, which begin when the step before ends."""

    percent: int
    days: int


def check_late_steps(steps: list[LateStep]) -> None:
    if len(steps) > MAX_LATE_STEPS:
        raise ValidationError(f"Give at most {MAX_LATE_STEPS} steps.")
    if any(later["percent"] > earlier["percent"] for earlier, later in pairwise(steps)):
        raise ValidationError("A later step cannot give more credit than an earlier one.")


def check_order_of_dates(opens_at: datetime | None, due_at: datetime | None) -> None:
    if opens_at and due_at and due_at <= opens_at:
        raise ValidationError({"due_at": "The due date must come after the opening."})


def at_same_clock_time(moment: datetime | None, old_zone: tzinfo, new_zone: tzinfo) -> datetime | None:
    """23:59 in the old zone becomes 23:59 of the same day in the new one."""
    return moment and moment.astimezone(old_zone).replace(tzinfo=new_zone).astimezone(UTC)


def new_code() -> str:
    """The unguessable part of a link that lets someone in."""
    return secrets.token_hex(16)


class Joining(models.TextChoices):
    OPEN = "open", "Open to anyone with an account"
    LINK = "link", "By the cohort's link, or by invitation"
    INVITATION = "invitation", "By personal invitation only"


class MarkingMode(models.TextChoices):
    MANUAL = "manual", "People mark written answers"
    AUTOMATIC = "automatic", "Wholly automatic"


class AiPolicy(models.TextChoices):
    NOT_ALLOWED = "not_allowed", "AI assistants are not allowed"
    ALLOWED = "allowed", "AI assistants are allowed"
    WITH_CONVERSATION = "with_conversation", "AI assistants are allowed, with the conversation attached"


DEFAULT_COHORT = {"name": "Self-study", "joining": Joining.OPEN}


class CohortQuerySet(models.QuerySet["Cohort"]):
    def default(self) -> "Cohort":
        """The cohort of whoever signs up alone. It is made along with the first account."""
        cohort, _ = self.get_or_create(is_default=True, defaults=DEFAULT_COHORT)
        return cohort

    def default_or_unsaved(self) -> "Cohort":
        """For a page that a visitor may open before there is any account. It stores nothing."""
        return self.filter(is_default=True).first() or Cohort(is_default=True, **DEFAULT_COHORT)


class Cohort(models.Model):
    name = models.CharField(max_length=100)
    is_default = models.BooleanField(default=False, editable=False)
    archived_at = models.DateTimeField(null=True, blank=True, editable=False)
    reviewers = models.ManyToManyField(
        settings.AUTH_USER_MODEL, through="CohortReviewer", related_name="reviewed_cohorts", blank=True
    )
    joining = models.CharField(max_length=20, choices=Joining, default=Joining.INVITATION)
    join_code = models.CharField(max_length=32, default=new_code, db_index=True, editable=False)

    # Empty until someone chooses: see `offers`.
    module_ids = models.JSONField(default=list, blank=True)
    # It draws the traffic and the targets of simulated problems. Candidates are never told it.
    seed = models.CharField(max_length=32, default=new_code, editable=False)
    # Built-in modules that came after the cohort did. It has them only if they are chosen.
    later_module_ids = models.JSONField(default=list, db_default=[], blank=True, editable=False)
    # Kept as what is left out, so that a question added to a module is asked without more ado.
    omitted_question_ids = models.JSONField(default=list, blank=True)
    # The places of its paper, each as the id of the first question of a pool. See `accounts.papers`.
    paper = models.JSONField(default=list, db_default=[], blank=True, editable=False)

    time_zone = models.CharField(max_length=64, default="UTC")
    opens_at = models.DateTimeField("opens", null=True, blank=True)
    due_at = models.DateTimeField("due", null=True, blank=True)
    window_days = models.PositiveSmallIntegerField(
        "each candidate's window, in days",
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(MAX_DAYS)],
        help_text="Work is due this long after their invitation, or after they join by the link.",
    )
    # A list of `LateStep`. With none, work closes when it is due.
    late_steps = models.JSONField(default=list, blank=True, validators=[check_late_steps])
    is_screening = models.BooleanField(
        "this cohort is a screening",
        default=False,
        help_text="Until a member's screening ends, its modules are closed to them in every other cohort.",
    )
    sitting_minutes = models.PositiveSmallIntegerField(
        "length of the sitting, in minutes",
        null=True,
        blank=True,
        validators=[MinValueValidator(1)],
        help_text="In a screening, one clock covers the paper and the problems. A module's own exam and lab "
        "are outside it. Leave it empty for no sitting.",
    )
    ai_policy = models.CharField(
        "AI policy",
        max_length=20,
        choices=AiPolicy,
        blank=True,
        db_default="",
        default="",
        help_text="In a screening, applicants are told it before they start. Nothing enforces it.",
    )
    instructions = models.TextField(
        max_length=MAX_INSTRUCTIONS_CHARS,
        blank=True,
        db_default="",
        default="",
        help_text="In a screening, applicants read them before they start. You can use Markdown.",
    )

    pass_mark = models.PositiveSmallIntegerField(
        "pass mark, in percent", default=70, validators=[MaxValueValidator(100)]
    )
    time_limit_minutes = models.PositiveSmallIntegerField(
        "time limit of an exam, in minutes",
        null=True,
        blank=True,
        validators=[MinValueValidator(1)],
        help_text="Leave it empty for no limit.",
    )
    attempt_limit = models.PositiveSmallIntegerField(
        "tries at each exam",
        null=True,
        blank=True,
        validators=[MinValueValidator(1)],
        help_text="Leave it empty for no limit.",
    )
    allows_practice = models.BooleanField("candidates may practise", default=True)
    shows_keys = models.BooleanField(
        "candidates see keys and feedback after an exam",
        default=True,
        help_text="Otherwise they see their score only, until you turn this on.",
    )
    marking = models.CharField(
        max_length=20,
        choices=MarkingMode,
        default=MarkingMode.MANUAL,
        help_text="A wholly automatic exam asks no prose, and its result is final when it is submitted.",
    )
    allows_self_assessment = models.BooleanField(
        "candidates assess their own prose in an exam",
        default=True,
        help_text="It is labelled so, and a reviewer may still mark it. Otherwise only a reviewer does.",
    )
    uses_companions = models.BooleanField(
        "Recall is marked automatically",
        default=False,
        help_text="An exam asks a Recall question's auto-marked companion in place of its prose.",
    )
    hides_names = models.BooleanField(
        "hide names from reviewers while they mark",
        default=False,
        help_text="In the queue, on results and on lab reports. The roster and the gradebook keep them.",
    )
    uses_suggestions = models.BooleanField(
        "a language model suggests marks",
        default=False,
        help_text="Written answers are sent to it without names, and candidates are told.",
    )
    draws_from_pools = models.BooleanField(
        "each attempt draws its own questions",
        default=False,
        help_text="Where a module gives a place several questions. Otherwise all get the standard paper.",
    )

    submission_limit = models.PositiveSmallIntegerField(
        "tries at each lab",
        null=True,
        blank=True,
        validators=[MinValueValidator(1)],
        help_text="Leave it empty for no limit. A failure of the grader costs no try.",
    )
    requires_sign_off = models.BooleanField(
        "a reviewer signs off each lab",
        default=False,
        help_text="Otherwise a lab that clears the automatic checks has passed.",
    )
    rubric_points = models.PositiveSmallIntegerField(
        "points for a lab's explanation, out of 100",
        default=0,
        validators=[MaxValueValidator(100)],
        help_text="They are shared among its rubric, where a reviewer signs off. The checks carry the rest.",
    )
    requires_proof = models.BooleanField(
        "work without its live proof goes to review",
        default=False,
        help_text="For labs that have a live proof. Otherwise the work can pass, labelled self-reported.",
    )
    requires_gpu = models.BooleanField(
        "labs must be done on a GPU",
        default=False,
        help_text="For labs that leave this to the cohort. Otherwise a CPU will do, if it is declared.",
    )
    min_speed_up = models.FloatField(
        "speed-up that each kernel must reach",
        null=True,
        blank=True,
        validators=[MinValueValidator(0.1), MaxValueValidator(100)],
        help_text="As a ratio to unfused PyTorch, such as 1.5. Leave it empty to require none.",
    )
    shows_leaderboards = models.BooleanField(
        "show a leaderboard for each kind of card",
        default=False,
        help_text="For labs whose code is timed. Only candidates who choose to are listed.",
    )
    shows_expected_values = models.BooleanField(
        "candidates see expected values in lab findings",
        default=True,
        help_text="Otherwise only reviewers do.",
    )

    objects = CohortQuerySet.as_manager()

    # A cache for `accounts.curriculum`: its key, and the teachers' modules that were read for that key.
    authored_modules: tuple[object, list[Any]] = (None, [])

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(
                fields=["is_default"], condition=models.Q(is_default=True), name="one_default_cohort"
            )
        ]

    def __str__(self) -> str:
        return self.name

    def refresh_from_db(self, *args: Any, **kwargs: Any) -> None:
        self.authored_modules = Cohort.authored_modules
        super().refresh_from_db(*args, **kwargs)

    def clean(self) -> None:
        check_order_of_dates(self.opens_at, self.due_at)
        for own in self.scheduled_items.annotate(zone=models.F("cohort__time_zone")) if self.pk else ():
            # The zone may be about to change, and the item's dates then follow it.
            opens_at = at_same_clock_time(own.opens_at, ZoneInfo(own.zone), self.zone) or self.opens_at
            due_at = at_same_clock_time(own.due_at, ZoneInfo(own.zone), self.zone) or self.due_at
            if opens_at and due_at and due_at <= opens_at:
                raise ValidationError(
                    f"The {own.item_type} {own.item_id.upper()} would be due before it opens."
                )
        if self.is_default and (self.is_archived or self.is_screening):
            raise ValidationError(
                "Every account begins in the default cohort, so it cannot screen or be archived."
            )
        if self.uses_suggestions and not settings.LLM_URL and not self._used_suggestions():
            raise ValidationError("No language model is set up. Ask whoever runs this service to name one.")
        if self.joining == Joining.INVITATION:
            # A link that was turned off must not come back with the next one.
            self.join_code = new_code()

    def _used_suggestions(self) -> bool:
        """Its other rules must stay editable if the operator has since taken the model away."""
        return Cohort.objects.filter(pk=self.pk, uses_suggestions=True).exists()

    def lock(self) -> None:
        """Makes other changes to it, and to its roster, wait until the current transaction ends."""
        Cohort.objects.select_for_update(no_key=True).values("pk").get(pk=self.pk)

    def offers(self, module_id: str, is_private: bool) -> bool:
        """With no choice made, every module; but no private one in a cohort that anyone can enter."""
        if self.module_ids:
            return module_id in self.module_ids
        is_open = self.is_default or self.joining == Joining.OPEN
        return not is_open if is_private else module_id not in self.later_module_ids

    @property
    def paper_source_ids(self) -> list[str]:
        """The modules that its paper is drawn from."""
        return list(dict.fromkeys(map(module_id_of, self.paper)))

    @property
    def is_archived(self) -> bool:
        return self.archived_at is not None

    @is_archived.setter
    def is_archived(self, is_archived: bool) -> None:
        self.archived_at = (self.archived_at or timezone.now()) if is_archived else None

    @property
    def is_marked_automatically(self) -> bool:
        return self.marking == MarkingMode.AUTOMATIC

    @property
    def is_marked_by_reviewers(self) -> bool:
        """Whether an exam's result waits for one. Nobody can assess their own prose without its key."""
        return not self.is_marked_automatically and not (self.allows_self_assessment and self.shows_keys)

    @property
    def asks_a_model(self) -> bool:
        return self.uses_suggestions and bool(settings.LLM_URL)

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    def days_after(self, moment: datetime, days: int) -> datetime:
        """By the cohort's wall clock, so that 23:59 stays 23:59 when the clocks change."""
        return (moment.astimezone(self.zone) + timedelta(days=days)).astimezone(UTC)

    def end_of_window(self, invited_at: datetime, opens_at: datetime | None = None) -> datetime | None:
        """Someone who is invited before the opening loses no days by that."""
        if not self.window_days:
            return None
        return self.days_after(max(invited_at, opens_at or self.opens_at or invited_at), self.window_days)

    def in_words(self, moment: datetime) -> str:
        return f"{moment.astimezone(self.zone):%d %b %Y, %H:%M} ({self.time_zone})"

    @property
    def link(self) -> str:
        """Empty while it is turned off."""
        if self.joining == Joining.INVITATION:
            return ""
        return f"{settings.SITE_URL}{reverse('accounts:join', args=[self.join_code])}"


class CohortRole(models.TextChoices):
    OWNER = "owner"
    ASSISTANT = "assistant"


class CohortReviewer(models.Model):
    """An assistant marks and decides. An owner also changes the rules, dates and members."""

    cohort = models.ForeignKey(Cohort, models.CASCADE, related_name="staff")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    role = models.CharField(max_length=20, choices=CohortRole, default=CohortRole.OWNER)

    class Meta:
        db_table = "accounts_cohort_reviewers"
        unique_together = [("cohort", "user")]

    def __str__(self) -> str:
        return f"{self.user}, {self.role} of {self.cohort}"
