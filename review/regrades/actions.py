"""Asking for a regrade's preview, and then applying or discarding it."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import Cohort, Revision, RevisionState, User
from accounts.refusals import ConflictError, RefusalError
from accounts.remarks import checked_remark
from assess.models import Attempt, AttemptQuestion, RubricChange
from grader.labs.definitions import Lab
from jobs.queues import enqueue
from labs.actions.regrading import renew_failed_checks
from labs.models import State, Submission
from progress.models import Adjustment, Grade, GradeState
from review.cohorts.lookups import check_owner
from review.regrades.models import Effect, Regrade, RegradeRow, Stage
from review.regrades.rubrics import DIGEST


def regrade_attempt(reviewer: User, attempt: Attempt, reason: str, allows_rewording: bool = False) -> Regrade:
    title = f"{attempt.candidate_name}'s attempt at {attempt.module_title}"
    regrade = Regrade(cohort=attempt.cohort, title=title, reason=reason, allows_rewording=allows_rewording)
    return _begin(regrade, reviewer, Attempt.objects.decidable_by(reviewer).filter(pk=attempt.pk))


def regrade_submission(reviewer: User, submission: Submission, reason: str) -> Regrade:
    title = f"{submission.candidate_name}'s {submission.definition.code}"
    regrade = Regrade(cohort=submission.cohort, title=title, reason=reason)
    return _begin_grading_again(regrade, reviewer, pk=submission.pk)


def regrade_question(
    reviewer: User, cohort: Cohort, content_id: str, reason: str, allows_rewording: bool = False
) -> Regrade:
    regrade = Regrade(
        cohort=cohort,
        title=f"Question {content_id}",
        content_id=content_id,
        reason=reason,
        allows_rewording=allows_rewording,
    )
    return _begin(regrade, reviewer, _attempts_that_ask(content_id, cohort, reviewer))


def regrade_by_revision(
    reviewer: User,
    cohort: Cohort,
    revision: Revision,
    attempts: QuerySet[Attempt],
    reason: str,
    allows_rewording: bool,
) -> Regrade:
    title = f"{revision.module}, by {revision}"
    regrade = Regrade(
        cohort=cohort, title=title, revision=revision, reason=reason, allows_rewording=allows_rewording
    )
    return _begin(regrade, reviewer, Attempt.objects.decidable_by(reviewer).filter(pk__in=attempts))


def _attempts_that_ask(content_id: str, cohort: Cohort, reviewer: User) -> QuerySet[Attempt]:
    asked_it = AttemptQuestion.objects.filter(content_id=content_id).values("attempt")
    return Attempt.objects.decidable_by(reviewer).filter(cohort=cohort, pk__in=asked_it)


@transaction.atomic
def change_rubric(reviewer: User, change: RubricChange, reason: str) -> Regrade | None:
    """Begins its preview. If nobody has been asked the question yet, it is in force at once, with none."""
    check_owner(reviewer, change.cohort)
    change.save()
    attempts = _attempts_that_ask(change.content_id, change.cohort, reviewer)
    if not attempts.exists():
        _put_in_force(change)
        return None
    regrade = Regrade(
        cohort=change.cohort, title=f"The rubric of {change.content_id}", rubric_change=change, reason=reason
    )
    return _begin(regrade, reviewer, attempts)


def _put_in_force(change: RubricChange) -> None:
    change.cohort.lock()
    if RubricChange.objects.latest_to(change.cohort_id, change.content_id, change.part_id) != change.follows:
        raise ConflictError(
            "The rubric has been changed since this was written. Discard it, and begin again."
        )
    change.applied_at = timezone.now()
    change.save(update_fields=["applied_at"])


def _cover_attempts_begun_since(regrade: Regrade, change: RubricChange, reviewer: User) -> None:
    attempts = _attempts_that_ask(change.content_id, regrade.cohort, reviewer)
    RegradeRow.objects.bulk_create(
        RegradeRow(
            regrade=regrade, candidate_id=candidate, attempt_id=pk, effect=Effect.PROPOSED, digest=DIGEST
        )
        for pk, candidate in attempts.exclude(pk__in=regrade.rows.values("attempt")).values_list(
            "pk", "candidate"
        )
    )


def regrade_lab(reviewer: User, cohort: Cohort, lab: Lab, reason: str) -> Regrade:
    regrade = Regrade(cohort=cohort, title=f"All of {lab.code}", reason=reason)
    return _begin_grading_again(regrade, reviewer, cohort=cohort, lab=lab.id)


@transaction.atomic
def _begin_grading_again(regrade: Regrade, reviewer: User, **which: Any) -> Regrade:
    submissions = Submission.objects.decidable_by(reviewer).filter(**which)
    renew_failed_checks(submissions.filter(state=State.GRADED))
    return _begin(regrade, reviewer, submissions)


def regrade_pass_marks(reviewer: User, cohort: Cohort, reason: str) -> Regrade:
    check_owner(reviewer, cohort)
    regrade = Regrade(cohort=cohort, title="Today's pass marks", applies_pass_marks=True, reason=reason)
    attempts, submissions = (
        kind.objects.decidable_by(reviewer).filter(cohort=cohort) for kind in (Attempt, Submission)
    )
    in_force = Grade.objects.filter(membership__cohort=cohort, state=GradeState.ADJUSTED).values("adjustment")
    adjustments = Adjustment.objects.filter(pk__in=in_force).exclude(candidate=reviewer)
    return _begin(regrade, reviewer, attempts, submissions, adjustments)


@transaction.atomic
def _begin(regrade: Regrade, reviewer: User, *results: QuerySet[Any]) -> Regrade:
    if regrade.allows_rewording:
        check_owner(reviewer, regrade.cohort)
    covered = [
        RegradeRow(regrade=regrade, candidate_id=candidate, **{f"{each.model._meta.model_name}_id": pk})
        for each in results
        for pk, candidate in each.order_by("created_at").values_list("pk", "candidate")
    ]
    if not covered:
        raise RefusalError("There is nothing to regrade: nobody else in this cohort has handed that in.")
    regrade.reason = checked_remark(regrade.reason, "reason")
    regrade.requested_by = reviewer
    regrade.workload = len(covered)
    regrade.save()
    RegradeRow.objects.bulk_create(covered)
    enqueue(regrade)
    return regrade


@transaction.atomic
def apply_regrade(reviewer: User, regrade: Regrade) -> None:
    if regrade.needs_an_owner:
        check_owner(reviewer, regrade.cohort)
    if regrade.revision and regrade.revision.state != RevisionState.PUBLISHED:
        raise ConflictError(f"This marks by {regrade.revision}, which is not the one that is published.")
    if regrade.rubric_change and regrade.stage == Stage.READY:
        _put_in_force(regrade.rubric_change)
        _cover_attempts_begun_since(regrade, regrade.rubric_change, reviewer)
    proposed = regrade.rows.filter(effect=Effect.PROPOSED)
    if proposed.filter(candidate=reviewer).exists():
        raise RefusalError("This would change your own result, so another reviewer has to apply it.")
    was_ready = Regrade.objects.filter(pk=regrade.pk, stage=Stage.READY).update(
        stage=Stage.APPLYING,
        workload=proposed.count(),
        decided_by=reviewer,
        decided_at=timezone.now(),
    )
    if not was_ready:
        raise ConflictError("Only a finished preview can be applied, and only once.")
    enqueue(regrade)


def discard_regrade(reviewer: User, regrade: Regrade) -> None:
    """Ending the lease stops a worker that is still on the preview, after its batch."""
    undecided = Regrade.objects.filter(pk=regrade.pk, stage__in=[Stage.PREVIEWING, Stage.READY])
    if not undecided.update(
        stage=Stage.DISCARDED, decided_by=reviewer, decided_at=timezone.now(), next_try_at=None, lease=None
    ):
        raise ConflictError("Only a preview can be discarded, and this is one no longer.")
