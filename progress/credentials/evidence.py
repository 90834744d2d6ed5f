"""What stands behind a credential now. Its page, its signed form and the API all say what this gives."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from datetime import datetime

from django.db import models

from accounts.models import ItemType, Membership
from assess.models import Answer, Attempt, Marker
from grader.findings import Verdict
from labs.models import Report, Submission
from progress.credentials.earning import has_finished
from progress.credentials.models import Credential
from progress.models import Grade, GradeState
from progress.standings import standing_of

UNMARKED = "unmarked"
MARKED_BY = {
    Marker.AUTOMATIC.value: "marked automatically",
    Marker.REVIEWER.value: "marked by a person",
    Marker.SELF.value: "marked by the holder themselves",
    UNMARKED: "not marked yet",
}
EDITION_CHARS = 16


class Hardware(models.TextChoices):
    GPU = "gpu"
    CPU = "cpu"
    # The results claim a GPU, but they are modeled, partly a CPU's, or were rejected by the checks.
    UNCONFIRMED = "unconfirmed"


@dataclass(frozen=True)
class Execution:
    """One place where a lab's code or measurements ran."""

    is_run_by_the_service: bool
    hardware: str
    # Only a GPU is named, so that no name that a bundle gives can dress a CPU up as one.
    device: str = ""

    @classmethod
    def on(cls, hardware: Hardware, device: str, *, by_the_service: bool) -> "Execution":
        return cls(by_the_service, hardware.value, device if hardware == Hardware.GPU else "")

    @property
    def in_words(self) -> str:
        who = "Run by the service" if self.is_run_by_the_service else "Self-reported"
        if self.hardware == Hardware.UNCONFIRMED:
            return f"{who}, and not accepted by the checks as a GPU's measurements."
        return f"{who}, on a GPU: {self.device}." if self.hardware == Hardware.GPU else f"{who}, on a CPU."


@dataclass(frozen=True)
class Evidence:
    """For one exam, lab or problem."""

    type: str
    title: str
    # `graded`, `adjusted` or `excused`.
    state: str
    at: datetime
    percent: int | None
    pass_mark: int | None = None
    is_late: bool = False
    # An exam's. The points are those on offer, by who marked them.
    points_by_marker: dict[str, float] = field(default_factory=dict)
    time_limit_minutes: int | None = None
    # A lab's.
    executions: tuple[Execution, ...] = ()
    is_decided_by_a_person: bool = False
    overrules_the_checks: bool = False
    is_simulated: bool = False
    is_proven: bool = False

    @property
    def outcome(self) -> str:
        return "Excused" if self.state == GradeState.EXCUSED else f"Passed with {self.percent}%"

    @property
    def facts(self) -> list[str]:
        if self.state == GradeState.EXCUSED:
            return ["A reviewer excused the holder from it, so it was not assessed."]
        if self.state == GradeState.ADJUSTED:
            facts = ["A person set this grade, in place of any score that the holder's work earned."]
        else:
            facts = list(self._of_an_exam() if self.type == ItemType.EXAM else self._of_a_lab())
        late = ", and the score includes a penalty for lateness" if self.is_late else ""
        return [*facts, f"The pass mark was {self.pass_mark}%{late}."]

    def _of_an_exam(self) -> Iterator[str]:
        total = sum(self.points_by_marker.values())
        for marker, words in MARKED_BY.items():
            if points := self.points_by_marker.get(marker):
                yield f"{words.capitalize()}: {round(points, 1):g} of its {round(total, 1):g} points."
        minutes = self.time_limit_minutes
        yield f"The cohort's time limit was {minutes} minutes." if minutes else "It had no time limit."

    def _of_a_lab(self) -> Iterator[str]:
        if self.overrules_the_checks:
            yield "Passed by a person, although the automatic checks did not pass it."
        elif self.is_decided_by_a_person:
            yield "Checked automatically, and passed by a person."
        else:
            yield "Marked automatically."
        yield from (each.in_words for each in self.executions)
        if not self.executions:
            yield "Self-reported, on a device that is not recorded."
        if self.is_simulated:
            yield "Its performance was simulated, and is no real GPU's."
        if self.is_proven:
            yield "Proven: a live proof, timed and checked by the service, bears out the GPU."
        elif any(
            each.hardware == Hardware.GPU and not each.is_run_by_the_service for each in self.executions
        ):
            yield "Not proven: no live proof bears out the holder's GPU."


@dataclass(frozen=True)
class Statement:
    credential: Credential
    evidence: list[Evidence]
    is_defended_live: bool

    @property
    def notes(self) -> list[str]:
        """What holds for the whole module."""
        return [
            "Defended live: the holder answered for this work before a reviewer, who confirmed it."
            if self.is_defended_live
            else "Not defended live.",
            "The module is one of Roofmark's own."
            if self.credential.is_built_in
            else "The module was written for this site, and is not one of Roofmark's own.",
            "The holder chose the name shown. The service checks no identity, and supervises no work.",
        ]

    @property
    def edition(self) -> str:
        """It changes with any fact, which is how a signed copy is known to be out of date.

        Wording and empty values are left out, so that a release which adds either outdates no copy.
        """
        evidence = [{name: value for name, value in asdict(each).items() if value} for each in self.evidence]
        facts = [self.credential.code, self.credential.name, self.is_defended_live, evidence]
        digest = hashlib.sha256(json.dumps(facts, default=str, sort_keys=True).encode())
        return digest.hexdigest()[:EDITION_CHARS]


def is_defended_live(membership: Membership, module_id: str) -> bool:
    """By the latest defence, so that an earlier success does not outlast a later doubt."""
    # `Work` gives every cohort this relation, so the app that has the defences need not be imported.
    finished = membership.cohort.defences.filter(candidate=membership.user_id).exclude(finished_at=None)
    about_it = finished.filter(challenges__module_id=module_id, challenges__shown_at__isnull=False)
    latest = about_it.order_by("finished_at").last()
    return bool(latest and module_id in latest.confirmed_module_ids)


def statement_of(credential: Credential) -> Statement | None:
    """None if its grades have been overturned since it was read."""
    membership, items = credential.membership, credential.items
    standing = standing_of(membership.cohort, membership.user_id)
    if not has_finished(standing, items):
        return None
    evidence = [_evidence(grade, title) for item, title in items.items() if (grade := standing.of(item))]
    return Statement(credential, evidence, is_defended_live(membership, credential.module_id))


def _evidence(grade: Grade, title: str) -> Evidence:
    if adjustment := grade.adjustment:
        pass_mark = None if adjustment.is_excused else adjustment.pass_mark
        return Evidence(grade.item_type, title, grade.state, adjustment.created_at, grade.percent, pass_mark)
    if grade.attempt:
        return _of_attempt(grade.attempt, title)
    assert grade.submission
    return _of_submission(grade.submission, title)


def _of_attempt(attempt: Attempt, title: str) -> Evidence:
    points: dict[str, float] = defaultdict(float)
    for answer in Answer.objects.in_attempt(attempt):
        points[answer.mark.marker if answer.mark and not answer.is_unmarked else UNMARKED] += (
            answer.part.points
        )
    return Evidence(
        ItemType.EXAM,
        title,
        GradeState.GRADED,
        attempt.submitted_at or attempt.created_at,
        attempt.percent,
        attempt.pass_mark,
        attempt.is_late,
        points_by_marker={marker: round(each, 2) for marker, each in points.items()},
        time_limit_minutes=attempt.time_limit_minutes,
    )


def _of_submission(submission: Submission, title: str) -> Evidence:
    report = submission.report
    assert report
    return Evidence(
        ItemType.LAB,
        title,
        GradeState.GRADED,
        submission.created_at,
        submission.final_percent,
        submission.pass_mark,
        submission.is_late,
        executions=tuple(dict.fromkeys(_executions(report))),
        is_decided_by_a_person=submission.decision_id is not None,
        overrules_the_checks=report.verdict in {Verdict.FAILED, Verdict.REJECTED},
        is_simulated=any(task.score for run in report.exhibits.code_runs for task in run.tasks),
        is_proven=submission.is_proven,
    )


def _executions(report: Report) -> Iterator[Execution]:
    exhibits = report.exhibits
    headline = exhibits.headline
    is_doubted = report.verdict == Verdict.REJECTED or bool(headline and headline.warning)
    their_gpu = Hardware.UNCONFIRMED if is_doubted else Hardware.GPU
    for run in exhibits.code_runs:
        gpu = Hardware.GPU if run.is_refereed else their_gpu
        hardware = gpu if run.device_type == "cuda" else Hardware.CPU
        yield Execution.on(hardware, run.device_name, by_the_service=run.is_refereed)
    # Work that is only code, as on the workbench, has no measurements of its own beside those runs.
    if headline and not exhibits.is_from_the_workbench and (headline.figures or not exhibits.code_runs):
        hardware = their_gpu if headline.claims_a_gpu else Hardware.CPU
        yield Execution.on(hardware, headline.device, by_the_service=False)
