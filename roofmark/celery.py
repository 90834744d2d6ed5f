"""The Celery app of the CPU workers and the scheduler."""

import os
import socket
from typing import Any

from celery import Celery, signals

from grader.reference.worker import leave_the_job_at_sigquit
from jobs import time_limits
from roofmark import garbage

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "roofmark.settings")

# The first is connected before the app is made, so that it runs before Celery sets Django up.
signals.import_modules.connect(garbage.collect_less_often)
signals.worker_process_init.connect(garbage.spare_the_imports)
signals.task_postrun.connect(garbage.collect_now)
signals.worker_ready.connect(leave_the_job_at_sigquit)

app = Celery("roofmark")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
app.set_default()


@signals.worker_init.connect
def prepare_to_work(sender: Any, **details: Any) -> None:
    # The sandbox worker of `serve` imports this too, and has its own app, heartbeat and time limit.
    if sender.app is app:
        signals.worker_process_init.connect(start_working)


def start_working(sender: str, **details: Any) -> None:
    # Celery imports this module before Django has loaded any model.
    from jobs.periodic import Pulse

    time_limits.enforce()
    Pulse(sender, sorted(app.amqp.queues.consume_from)).start()


@signals.beat_init.connect
def start_the_scheduler(**details: Any) -> None:
    from jobs.periodic import Pulse, start_schedule
    from roofmark.preloading import preload

    preload()
    Pulse(f"scheduler@{socket.gethostname()}", []).start()
    start_schedule()
