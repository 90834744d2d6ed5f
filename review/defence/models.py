"""A live defence, the challenges that it deals, and the runs that settle its predictions."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

from django.db import models
from django.urls import reverse
from pydantic import TypeAdapter

from accounts.models import User, Work, WorkQuerySet
from grader.questions import AskedQuestion
from grader.reference.messages import RERUN_TASK, SANDBOX_QUEUE
from grader.what_ifs import Reading
from jobs.models import RemoteJob
from labkit.code_runs import CodeRun

CODE_RUN = TypeAdapter(CodeRun)


class Conclusion(models.TextChoices):
    OWN = "own", "The work is their own"
    UNSURE = "unsure", "I could not tell"
    NOT_SHOWN = "not_shown", "They did not show that the work is their own"


class Judgement(models.TextChoices):
    CONFIRMED = "confirmed"
    PARTLY = "partly", "Partly confirmed"
    NOT_CONFIRMED = "not_confirmed", "Not confirmed"


class DefenceQuerySet(WorkQuerySet["Defence"]):
    def finished(self) -> "DefenceQuerySet":
        return self.exclude(finished_at=None)


class Defence(Work):
    interviewer = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    # The number of the challenge that is on the applicant's screen, or 0 for none.
    showing = models.PositiveSmallIntegerField(default=0)
    finished_at = models.DateTimeField(null=True)
    conclusion = models.CharField(max_length=20, choices=Conclusion, blank=True)
    # Set as it finishes, for those of which something was confirmed and nothing was not.
    confirmed_module_ids = models.JSONField(default=list)

    objects = DefenceQuerySet.as_manager()

    def __str__(self) -> str:
        return f"defence {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("review:defence", args=[self.pk])

    def lock(self) -> None:
        self.refresh_from_db(from_queryset=Defence.objects.select_for_update(no_key=True))

    @property
    def interviewer_name(self) -> str:
        return self.interviewer.display_name if self.interviewer else "A former reviewer"

    @property
    def dealt(self) -> list["Challenge"]:
        return [each for each in self.challenges.all() if each.shown_at]


@dataclass(frozen=True)
class Outcome:
    """A prediction's figure, before its change or after it."""

    value: float | None = None
    # Why there is none: what its run waits for, or how it failed.
    message: str = ""
    is_pending: bool = False


class Challenge(models.Model):
    """A question that they got right, with fresh numbers, or a prediction about their own work."""

    defence = models.ForeignKey(Defence, models.CASCADE, related_name="challenges", db_index=False)
    number = models.PositiveSmallIntegerField()
    module_id = models.CharField(max_length=48)
    title = models.TextField()
    # Of a question, with its keys.
    snapshot = models.JSONField(null=True)
    # Of a prediction: the fields of its `WhatIf`, and the code that it is about.
    what_if = models.JSONField(null=True)
    code = models.TextField(blank=True)

    shown_at = models.DateTimeField(null=True)
    # What is in each of the applicant's boxes. It is saved as they type.
    typed = models.JSONField(default=dict)
    answered_at = models.DateTimeField(null=True)

    # The scorecard, which the applicant never sees.
    judgement = models.CharField(max_length=20, choices=Judgement, blank=True)
    note = models.TextField(blank=True)
    # The id of the page that last saved it, whose autosaves then need not wait for each other's replies.
    judged_on_page = models.TextField(blank=True, default="", db_default="")

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["defence", "number"], name="one_challenge_a_number")]

    def __str__(self) -> str:
        return f"challenge {self.number} of defence {self.defence_id}"

    @property
    def kind(self) -> str:
        return "question" if self.snapshot else "prediction"

    @property
    def scorecard_version(self) -> str:
        return hashlib.sha256(repr((self.judgement, self.note)).encode()).hexdigest()[:12]

    @cached_property
    def asked(self) -> AskedQuestion:
        return AskedQuestion.model_validate(self.snapshot)

    @cached_property
    def outcomes(self) -> list[Outcome]:
        """Before the change, and after it."""
        assert self.what_if
        if values := self.what_if["values"]:
            return [Outcome(each) for each in values]
        runs = [each.outcome(Reading(self.what_if["reading"])) for each in self.runs.all()]
        return runs if len(runs) == 2 else [Outcome(message="This site no longer runs code.")] * 2

    @property
    def can_be_shown(self) -> bool:
        return bool(self.snapshot) or self.outcomes[0].value is not None


class PredictionRun(RemoteJob):
    challenge = models.ForeignKey(Challenge, models.CASCADE, related_name="runs")

    task = RERUN_TASK
    queue = SANDBOX_QUEUE
    worker = "sandbox worker"
    activity = "Running the code"

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"prediction run {self.pk}"

    def outcome(self, reading: Reading) -> Outcome:
        if self.is_unsettled:
            return Outcome(message=self.progress, is_pending=True)
        if self.result is None:
            return Outcome(message="The service failed to run it.")
        [result] = CODE_RUN.validate_python(self.result["values"]).tasks
        value = reading.of(result)
        return Outcome(value, result.message.partition("\n\n")[0] if value is None else "")
