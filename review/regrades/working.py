"""A worker's turn at a regrade: a short batch of rows, and then back to the end of the queue."""

import logging
import time
from datetime import timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from accounts.grade_causes import changing_grades
from accounts.refusals import ConflictError
from assess.models import Attempt
from jobs.logs import about
from jobs.queues import wake
from labs.actions.regrading import StillCheckingError, UncheckableError
from labs.models import Submission
from progress.models import Grade
from review.regrades.models import Effect, Regrade, RegradeRow, Stage
from review.regrades.pass_marks import propose_pass_mark
from review.regrades.proposals import Proposal, propose_for_attempt, propose_for_submission
from review.regrades.rubrics import propose_rubric

logger = logging.getLogger(__name__)

# No row is begun after this. Proofs wait in the same queue, and the last row needs the rest of the lease.
BATCH_SECONDS = 2
OVERTAKEN = "The result or the content changed after the preview, so it is left. Preview it again."


def work_through_a_batch(regrade: Regrade) -> None:
    stop_at = time.monotonic() + BATCH_SECONDS
    if regrade.tries == regrade.max_tries and (stuck := regrade.rows_to_do().first()):
        # One result that takes its worker down every time must not hold up the others.
        _fail(stuck, "Its worker died each time")
    else:
        while row := regrade.rows_to_do().first():
            try:
                _work_on(regrade, row)
            except StillCheckingError:
                regrade.release(timezone.now() + timedelta(seconds=settings.SWEEP_SECONDS), tries=0)
                return
            if time.monotonic() >= stop_at:
                break

    if not regrade.rows_to_do().exists():
        regrade.release(tries=0, stage=Stage.READY if regrade.stage == Stage.PREVIEWING else Stage.APPLIED)
    elif regrade.release(timezone.now(), tries=0):
        wake(regrade)


def _work_on(regrade: Regrade, row: RegradeRow) -> None:
    try:
        proposal = _propose(regrade, row)
        if regrade.stage == Stage.PREVIEWING:
            _store(row, proposal.effect, proposal)
        else:
            _apply(regrade, row, proposal)
    except ConflictError:
        _unless_done(row).update(effect=Effect.OVERTAKEN, new="", details=[OVERTAKEN])
    except StillCheckingError:
        raise
    except UncheckableError as error:
        _fail(row, str(error))
    except Exception as error:
        with about(f"submission {row.submission_id}" if row.submission_id else f"attempt {row.attempt_id}"):
            logger.exception("%s failed", row)
        _fail(row, f"It failed with {type(error).__name__}")


def _propose(regrade: Regrade, row: RegradeRow) -> Proposal:
    if row.adjustment:
        if not Grade.objects.filter(adjustment=row.adjustment).exists():
            raise ConflictError(OVERTAKEN)
        return propose_pass_mark(row.adjustment)
    work = (
        Attempt.objects.get(pk=row.attempt_id)
        if row.attempt_id
        else Submission.objects.get(pk=str(row.submission_id))
    )
    if regrade.applies_pass_marks:
        return propose_pass_mark(work)
    if isinstance(work, Submission):
        return propose_for_submission(work)
    if regrade.rubric_change:
        return propose_rubric(work, regrade.rubric_change)
    return propose_for_attempt(work, regrade)


@changing_grades()
def _apply(regrade: Regrade, row: RegradeRow, proposal: Proposal) -> None:
    """The result, its notice and its row change together, so a second worker finds nothing to repeat."""
    if proposal.carry_out is None or proposal.digest != row.digest or regrade.decided_by is None:
        raise ConflictError(OVERTAKEN)
    if _store(row, Effect.CHANGED, proposal):
        proposal.carry_out(regrade.decided_by, regrade.reason)


def _store(row: RegradeRow, effect: Effect, proposal: Proposal) -> bool:
    stored = _unless_done(row).update(
        effect=effect, old=proposal.old, new=proposal.new, details=proposal.details, digest=proposal.digest
    )
    return bool(stored)


def _fail(row: RegradeRow, cause: str) -> None:
    details = [f"{cause}. The old grade stands. Ask whoever runs this service to look in the log for {row}."]
    logger.error("%s is given up: %s", row, cause)
    _unless_done(row).update(effect=Effect.FAILED, new="", details=details)


def _unless_done(row: RegradeRow) -> QuerySet[RegradeRow]:
    """Empty if another worker has got there first."""
    return RegradeRow.objects.filter(pk=row.pk, effect=row.effect)
