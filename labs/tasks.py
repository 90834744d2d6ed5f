"""The Celery tasks and the periodic work. Each asks the database whether there is still work to do."""

from datetime import timedelta
from typing import Any

from celery import shared_task
from django.conf import settings

from grader.reference import messages
from jobs import queues
from jobs.arrivals import site_is_busy
from jobs.periodic import every
from jobs.workers import work_on
from labs.actions import proving, rerunning
from labs.actions.grading import grade_submission
from labs.models import Drawing, Proof, Rerun, SandboxRun, Submission

# Most charts are never opened, and drawing one costs as much as a hundred autosaves.
WAIT_FOR_A_LULL = timedelta(minutes=1)


@shared_task(name=Submission.task)
def grade(submission_id: str) -> None:
    work_on(Submission, submission_id, grade_submission)


@shared_task(name=Proof.task)
def verify_proof(proof_id: str) -> None:
    work_on(Proof, proof_id, proving.verify_proof)


@shared_task(name=Drawing.task)
def draw(drawing_id: str) -> None:
    work_on(Drawing, drawing_id, _draw_in_a_lull)


def _draw_in_a_lull(drawing: Drawing) -> None:
    if not drawing.is_wanted and site_is_busy():
        drawing.postpone(WAIT_FOR_A_LULL)
        return
    # Imported here, so that only a worker that draws pays for matplotlib.
    from labs.actions.drawing import draw_charts

    draw_charts(drawing)


@shared_task(name=messages.HEARTBEAT_TASK)
def gpu_heartbeat(worker_id: str, device: dict[str, str], lease: str | None) -> None:
    rerunning.record_heartbeat(Rerun, worker_id, device, lease)


@shared_task(name=messages.SANDBOX_HEARTBEAT_TASK)
def sandbox_heartbeat(worker_id: str, device: dict[str, str], lease: str | None) -> None:
    rerunning.record_heartbeat(SandboxRun, worker_id, device, lease)


@shared_task(name=messages.RESULT_TASK)
def rerun_done(lease: str, result: dict[str, Any]) -> None:
    rerunning.take_result(lease, result)


@shared_task(name=messages.FAILURE_TASK)
def rerun_failed(lease: str, error: str) -> None:
    rerunning.take_failure(lease, error)


# A worker is idle from when it replies until this has run.
@every(seconds=0.1)
def hear_gpu_workers() -> None:
    queues.run_messages_in(messages.SERVICE_QUEUE)


@every(settings.SWEEP_SECONDS)
def dispatch_reruns() -> None:
    rerunning.dispatch()
