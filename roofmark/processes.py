"""The processes that make up the service, each of which a supervisor forks."""

import os
import signal
import socket
import threading
from collections.abc import Sequence
from datetime import timedelta
from functools import partial
from pathlib import Path

from django.conf import settings
from django.core.management import CommandError
from django.db import DatabaseError, connection
from django.utils import timezone

from grader.reference.worker import ONE_JOB_AT_A_TIME
from grader.sandbox import worker as sandbox
from jobs.models import HEARTBEAT_SECONDS, Heartbeat
from jobs.stalls import is_stalled
from roofmark.celery import app
from roofmark.preloading import preload
from roofmark.supervisor import GRACE_SECONDS, STARTUP_SECONDS, Child, StartupError, supervise

# Workers run at a lower priority, because people are waiting for pages and for the scheduler to close exams.
WORKER_NICENESS = 10
# This signal interrupts the running task, which then hands its job back.
INTERRUPT_WORKER = signal.SIGQUIT
# Time for the health checks to report a stall, which a restart would otherwise hide from every monitor.
RESTART_AFTER_A_FURTHER = timedelta(seconds=HEARTBEAT_SECONDS)


def run(children: Sequence[Child], stopping: threading.Event, grace: float = GRACE_SECONDS) -> None:
    """For a command, which has run Django's checks already."""
    code = Path(__file__).resolve().parent.parent
    # What the children start must find the same code and data, whichever folder the service was started from.
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(code), os.environ.get("PYTHONPATH")]))
    os.environ["ROOFMARK_DATA_DIR"] = str(settings.DATA_DIR)
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    app.loader.import_default_modules()
    preload()
    try:
        supervise(children, stopping, grace)
    except StartupError as error:
        raise CommandError(error) from error


def worker(queue: str, number: int = 1) -> Child:
    """One process, which never forks. At a job's time limit it exits, and its supervisor starts another."""
    name = f"{queue}{f'-{number}' if number > 1 else ''}@{socket.gethostname()}"

    def work() -> int | None:
        os.nice(WORKER_NICENESS)
        return _celery("worker", f"--queues={queue}", f"--hostname={name}", *ONE_JOB_AT_A_TIME)

    return Child(
        f"worker {name}",
        work,
        INTERRUPT_WORKER,
        has_stalled=partial(_has_stalled, queue, name),
        # An exit after a whole lease may be a job's time limit, so it does not count as a failure to start.
        startup_seconds=min(STARTUP_SECONDS, settings.LEASE_SECONDS),
    )


def _has_stalled(queue: str, name: str, age_seconds: float) -> bool:
    started_at = timezone.now() - timedelta(seconds=age_seconds)
    try:
        last = Heartbeat.objects.filter(name=name, worked_at__gt=started_at).first()
        return is_stalled(queue, last.worked_at if last else started_at, RESTART_AFTER_A_FURTHER)
    except DatabaseError:
        # With the database down no worker can make progress, so a restart would not help.
        return False
    finally:
        connection.close()


def sandbox_worker() -> Child:
    def work() -> None:
        os.nice(WORKER_NICENESS)
        sandbox.serve()

    return Child("sandbox worker", work, INTERRUPT_WORKER)


def scheduler() -> Child:
    return Child("scheduler", partial(_celery, "beat"))


def _celery(*arguments: str) -> int | None:
    return app.start(["--quiet", *arguments])
