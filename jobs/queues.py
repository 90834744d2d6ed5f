"""Sending each job's message, and the sweep that makes up for lost messages and dead workers."""

import logging
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from operator import itemgetter
from typing import Any

from celery import current_app
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from kombu.exceptions import OperationalError

from jobs.models import RUN_TASK, Job, kinds_by_queue

logger = logging.getLogger(__name__)

# The rows that one step of a sweep locks, so that it keeps no upload waiting.
SWEEP_BATCH = 200
# The most messages that are sent at a commit. Sending more would delay the request that made the jobs.
SENT_AT_ONCE = 20
# How long a larger batch is held back. What made it, such as closing a class's exams, has people waiting.
CROWD_WAITS = timedelta(seconds=10)


def enqueue(job: Job) -> None:
    """Makes a job due now, unless a worker has it. Its message is sent once the transaction commits."""
    _enqueue_if(job, Q())


def enqueue_new(jobs: Sequence[Job], or_restart_by: Sequence[str] = ()) -> None:
    """Stores jobs of one kind. A few are sent at the commit, and a crowd is left to a later sweep.

    `or_restart_by` names a unique key. A row that has it already is made due, with all its tries.
    """
    if not jobs:
        return
    now, is_crowd = timezone.now(), len(jobs) > SENT_AT_ONCE
    for job in jobs:
        job.next_try_at, job.sent_at = (now + CROWD_WAITS, None) if is_crowd else (now, now)
    type(jobs[0])._default_manager.bulk_create(
        jobs,
        update_conflicts=bool(or_restart_by),
        unique_fields=or_restart_by,
        update_fields=["next_try_at", "sent_at", "lease", "tries"],
    )
    for job in () if is_crowd else jobs:
        _send(job, job.log_subject)


def wake(job: Job) -> None:
    """Enqueues a job that was postponed. One that is done stays done, and a retry still waits its turn."""
    _enqueue_if(job, Q(next_try_at__isnull=False, tries=0) | Q(next_try_at__lte=timezone.now()))


def _enqueue_if(job: Job, condition: Q) -> None:
    now = timezone.now()
    if (
        type(job)
        ._default_manager.filter(condition, pk=job.pk, lease=None)
        .update(next_try_at=now, sent_at=now)
    ):
        job.next_try_at = job.sent_at = now
        subject = job.log_subject
        transaction.on_commit(lambda: logger.info("%s is queued", subject), robust=True)
        _send(job, subject)


def _send(job: Job, subject: str) -> None:
    args = [job._meta.label, str(job.pk)] if job.task == RUN_TASK else [str(job.pk)]
    # Celery's own log lines name a task by its id.
    send_after_commit(job.task, args, queue=job.queue, task_id=f"{subject} {uuid.uuid4().hex[:12]}")


def send_after_commit(task: str, args: list[Any], **options: Any) -> None:
    def send() -> None:
        try:
            current_app.send_task(task, args, **options)
        except OperationalError as error:
            name = options.get("task_id", task)
            logger.warning("%s waits for the sweep, as the broker is down: %s", name, error)

    transaction.on_commit(send, robust=True)


@contextmanager
def _channel() -> Iterator[Any]:
    connections: Any = current_app.pool
    with connections.acquire(block=True) as connection:
        yield connection.default_channel


def queue_length(queue: str) -> int:
    """How many messages the broker holds, leaving out those that a worker has fetched."""
    with _channel() as channel:
        return int(channel.queue_declare(queue).message_count)


def run_messages_in(queue: str) -> None:
    """Runs a queue's tasks in this process until it is empty. It is for short tasks that must not wait."""
    with _channel() as channel:
        while message := channel.basic_get(queue, no_ack=True):
            try:
                expires = message.headers.get("expires")
                if not expires or datetime.fromisoformat(expires) > timezone.now():
                    args, kwargs, _ = message.payload
                    current_app.tasks[message.headers["task"]](*args, **kwargs)
            except Exception:
                logger.exception("A message in the %s queue failed", queue)


def sweep() -> None:
    """Takes jobs back from dead workers, and sends a message for each job that is due and has none."""
    queues = kinds_by_queue()
    for kinds in queues.values():
        for kind in kinds:
            _take_back_expired(kind)
    for queue, kinds in queues.items():
        local_kinds = [kind for kind in kinds if not kind.is_remote]
        for lost in _lost_from(queue, local_kinds):
            _send_each(lost)
        for kind in local_kinds:
            _send_each(kind.unfinished().filter(next_try_at__lte=timezone.now(), lease=None, sent_at=None))


def _take_back_expired(kind: type[Job]) -> None:
    expired = kind.unfinished().filter(next_try_at__lte=timezone.now(), lease__isnull=False)
    if expired.exists():
        with transaction.atomic():
            for job in _lock_a_batch(expired):
                job.take_back()


def _lost_from(queue: str, kinds: list[type[Job]]) -> Iterator[QuerySet[Job]]:
    """A queue is first in, first out, so if it holds n messages, only the n jobs sent last can be in it.

    The others' messages are lost, or a worker has just fetched them, and then a second does no harm. Thus
    the sweep never makes a queue longer than its backlog, however old that is.
    """
    sent = [(kind, *row) for kind in kinds for row in kind.awaiting_a_worker().values_list("sent_at", "pk")]
    if not sent:
        return
    sent.sort(key=itemgetter(1), reverse=True)
    lost = sent[queue_length(queue) :][-SWEEP_BATCH:]
    for kind in kinds:
        yield kind.awaiting_a_worker().filter(pk__in=[pk for owner, _, pk in lost if owner is kind])


def _send_each(due: QuerySet[Job]) -> None:
    if not due.exists() or due.model.is_held():
        return
    with transaction.atomic():
        jobs = _lock_a_batch(due)
        due.filter(pk__in=[job.pk for job in jobs]).update(sent_at=timezone.now())
        for job in jobs:
            _send(job, job.log_subject)


def _lock_a_batch(jobs: QuerySet[Job]) -> list[Job]:
    # A machine that has died keeps its row locked until the database notices, so skip locked rows.
    return list(jobs.select_for_update(skip_locked=True, no_key=True).order_by("next_try_at")[:SWEEP_BATCH])
