"""The GPU worker: a small Celery app that needs the broker alone, and neither Django nor the database."""

import logging
import secrets
import signal
import socket
import threading
import time
from dataclasses import asdict
from typing import Any

from celery import Celery, signals
from celery.concurrency import solo
from celery.exceptions import WorkerTerminate
from kombu.exceptions import OperationalError

from grader.broker import BrokerSettings
from grader.reference import messages
from grader.reference.isolation import RerunError, perform_in_subprocess
from grader.reference.messages import Reference, ReferenceDevice, Request

logger = logging.getLogger(__name__)

# Options of `celery worker`. The solo pool never forks, and the workers have nothing to tell each other.
ONE_JOB_AT_A_TIME = ("--pool=solo", "--without-gossip", "--without-mingle", "--without-heartbeat")


class ReferenceWorker:
    queue = messages.GPU_QUEUE
    heartbeat_task = messages.HEARTBEAT_TASK

    def __init__(self, broker: BrokerSettings, device: ReferenceDevice) -> None:
        # A host with several cards runs a worker for each.
        self.id = f"{self.queue}-{secrets.token_hex(3)}@{socket.gethostname()}"
        self.device = device
        # The lease of the job in hand, which each heartbeat renews.
        self.lease: str | None = None
        self.app = Celery("reference", set_as_current=False)
        self.app.conf.update(
            broker_url=broker.url,
            broker_transport=broker.transport,
            broker_transport_options=broker.transport_options,
            broker_connection_max_retries=None,
            task_publish_retry=False,
            task_ignore_result=True,
            worker_prefetch_multiplier=1,
            worker_enable_remote_control=False,
        )

        @self.app.task(name=messages.RERUN_TASK)
        def rerun(lease: str, kind: str, arguments: dict[str, Any]) -> None:
            self.rerun(lease, Request(kind, arguments))

    def serve(self) -> None:
        threading.Thread(target=self._keep_beating, daemon=True).start()
        signals.worker_ready.connect(leave_the_job_at_sigquit)
        options = [f"--queues={self.queue}", f"--hostname={self.id}", *ONE_JOB_AT_A_TIME]
        self.app.worker_main(["--quiet", "worker", *options])

    def rerun(self, lease: str, request: Request) -> None:
        self.lease = lease
        try:
            reference = self.perform(request)
        except RerunError as error:
            logger.error("The %s re-run failed: %s", request.kind, error)
            self._tell_the_service(messages.FAILURE_TASK, lease, str(error))
        else:
            self._tell_the_service(messages.RESULT_TASK, lease, asdict(reference))
        finally:
            self.lease = None

    def perform(self, request: Request) -> Reference:
        """In a fresh process, which has the time limit, and leaves nothing on the card for the next job."""
        return perform_in_subprocess(request, self.device.type)

    def beat(self) -> None:
        # An old heartbeat must not bring a dead worker back to life.
        expires = 3 * messages.HEARTBEAT_SECONDS
        self._tell_the_service(self.heartbeat_task, self.id, asdict(self.device), self.lease, expires=expires)

    def _keep_beating(self) -> None:
        while True:
            self.beat()
            time.sleep(messages.HEARTBEAT_SECONDS)

    def _tell_the_service(self, task: str, *args: Any, expires: int | None = None) -> None:
        try:
            self.app.send_task(task, args, queue=messages.SERVICE_QUEUE, expires=expires)
        except OperationalError as error:
            # The lease then runs out, and the service asks again.
            logger.warning("%s was not sent, as the broker is down: %s", task, error)


def leave_the_job_at_sigquit(sender: Any, **details: Any) -> None:
    """Celery's own handler asks the pool to kill the job, which the solo pool cannot do."""

    def leave_the_job(*details: Any) -> None:
        raise WorkerTerminate

    if isinstance(sender.pool, solo.TaskPool):
        signal.signal(signal.SIGQUIT, leave_the_job)
