"""The product as it runs in production: separate processes on a PostgreSQL and a Redis of their own."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import psycopg
import requests

from grader.reference.worker import ONE_JOB_AT_A_TIME
from tests.service import CHECKOUT, MANAGE, free_port, own_environment, wait_for
from tests.stack.servers import HOST, Postgres, Redis, fill_with_empty_tables

CELERY = [sys.executable, "-m", "celery", "--app=roofmark.celery", "--quiet"]


def worker_command(queue, name):
    """With no supervisor, so that one which a test kills stays dead."""
    return ["nice", *CELERY, "worker", f"--queues={queue}", f"--hostname={name}", *ONE_JOB_AT_A_TIME]


@dataclass
class Process:
    """One command, in a process group of its own, so that its children can be ended with it."""

    command: list
    environment: dict
    log: Path
    popen: subprocess.Popen | None = None

    @property
    def pid(self):
        return self.popen.pid

    @property
    def running(self):
        return self.popen is not None and self.popen.poll() is None

    def children(self):
        listing = subprocess.run(["pgrep", "--parent", str(self.pid)], capture_output=True, text=True)
        return [int(pid) for pid in listing.stdout.split()]

    def start(self):
        if self.running:
            return
        with self.log.open("a") as output:
            self.popen = subprocess.Popen(
                self.command,
                env=self.environment,
                cwd=self.log.parent,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )

    def stop(self, seconds=60):
        """Asks it to end, as a container engine would, and waits until it has."""
        self.popen.terminate()
        self.popen.wait(seconds)

    @contextlib.contextmanager
    def paused(self):
        os.kill(self.pid, signal.SIGSTOP)
        try:
            yield
        finally:
            os.kill(self.pid, signal.SIGCONT)

    def kill(self):
        """Ends it and its children without warning, as the loss of a machine would."""
        if self.popen:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.pid, signal.SIGKILL)
            self.popen.wait()
            self.popen = None


class Cluster:
    """Use it in a `with`.

    Each of `web`, `workers[n]`, `slow_worker` and `scheduler` can `kill()`, `stop()` and `start()`.
    `redis` and `postgres` can `stop()` and `start()`. `variables` are added to the environment.
    """

    def __init__(self, variables=None, *, workers=1, web_workers=1, durable=False):
        self.variables = variables or {}
        self.worker_count = workers
        self.web_workers = web_workers
        self.durable = durable

    def __enter__(self):
        with contextlib.ExitStack() as cleanup:
            self.folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="roofmark-cluster-")))
            self.postgres = cleanup.enter_context(Postgres(durable=self.durable))
            self.redis = cleanup.enter_context(Redis())
            self._prepare()
            for process in self.processes:
                cleanup.callback(process.kill)
                process.start()
            wait_for(self._serves)
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *error):
        self._cleanup.close()

    def _prepare(self):
        port = free_port()
        self.url = f"http://{HOST}:{port}"
        self.environment = own_environment(
            self.folder / "data",
            DATABASE_URL=self.postgres.url,
            REDIS_URL=self.redis.url,
            ROOFMARK_SITE_URL=self.url,
            PYTHONPATH=str(CHECKOUT),
            CELERY_SKIP_CHECKS="1",
        )
        self.environment |= self.variables
        fill_with_empty_tables(self.postgres.url)
        web = [*MANAGE, "web", f"--port={port}", f"--processes={self.web_workers}", "--skip-checks"]
        self.web = self._process("web", web)
        self.workers = [
            self._process(f"worker-{number}", worker_command("grading", f"@worker-{number}"))
            for number in range(self.worker_count)
        ]
        self.slow_worker = self._process("slow-worker", worker_command("slow", "@slow-worker"))
        self.scheduler = self._process("scheduler", [*CELERY, "beat"])
        self.processes = [self.web, *self.workers, self.slow_worker, self.scheduler]

    def _process(self, name, command):
        return Process(command, self.environment, self.folder / f"{name}.log")

    def _serves(self):
        if not all(process.running for process in self.processes):
            raise RuntimeError(f"A process did not start:\n{self.logs()}")
        heard = {name.partition("@")[2] for (name,) in self.query("SELECT name FROM jobs_heartbeat")}
        are_up = heard >= {worker.log.stem for worker in (*self.workers, self.slow_worker)}
        return are_up and requests.get(f"{self.url}/healthz", timeout=30).ok

    def restart_stopped(self):
        """Starts whatever has been stopped."""
        for each in [self.postgres, self.redis, *self.processes]:
            each.start()
        wait_for(self._serves)

    @contextlib.contextmanager
    def another_worker(self):
        worker = self._process("another-worker", worker_command("grading", "grading@%h"))
        worker.start()
        try:
            yield worker
        finally:
            worker.kill()

    def manage(self, *arguments):
        return subprocess.check_output([*MANAGE, *arguments], env=self.environment, text=True).strip()

    def api(self, username, role="candidate"):
        """A session that signs its requests as this user, who is created if need be."""
        session = requests.Session()
        session.headers["Authorization"] = f"Bearer {self.manage('create_token', username, '--role', role)}"
        return session

    def query(self, sql, *parameters):
        """Runs and commits one statement, and returns its rows."""
        with psycopg.connect(self.postgres.url) as connection:
            cursor = connection.execute(sql, parameters or None)
            return cursor.fetchall() if cursor.description else []

    def logs(self):
        return "\n".join(f"--- {process.log.stem}\n{process.log.read_text()}" for process in self.processes)
