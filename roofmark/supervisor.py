"""Keeps a few child processes running until it is told to stop, and then stops them.

Children are forked, so they share what the supervisor has loaded. The supervisor must therefore start no
thread, whose locks a child could inherit while they were held.
"""

import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from multiprocessing.process import BaseProcess

from django.db import connections

logger = logging.getLogger(__name__)

# A process that dies this soon after its start would only die again.
STARTUP_SECONDS = 15
# Long enough for a worker to finish the bundle in hand.
GRACE_SECONDS = 10
# Long enough for a worker that is then interrupted to hand its job back.
HAND_BACK_SECONDS = 5
STALL_CHECK_SECONDS = 5
PARENT_POLL_SECONDS = 0.1
STOP_SIGNALS = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}


class StartupError(RuntimeError):
    pass


@dataclass
class Child:
    name: str
    # What it returns is the exit status.
    main: Callable[[], int | None]
    # Sent if it has not ended within the grace. Unlike SIGKILL, it lets the child tidy up.
    interrupt: signal.Signals = signal.SIGKILL
    # Called periodically with the seconds since the child started. A child that has stalled is killed.
    has_stalled: Callable[[float], bool] = lambda age: False
    startup_seconds: float = STARTUP_SECONDS
    runs_once: bool = False
    process: BaseProcess = field(init=False)
    started_at: float = field(init=False)
    checked_at: float = field(init=False)

    def start(self) -> None:
        connections.close_all()
        fork = multiprocessing.get_context("fork")
        self.process = fork.Process(target=self._run, args=[os.getpid()], name=self.name)
        # Held back until the child has dropped the supervisor's handlers, which would swallow them.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
        try:
            self.process.start()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        self.started_at = self.checked_at = time.monotonic()

    def _run(self, supervisor: int) -> None:
        for number in STOP_SIGNALS:
            signal.signal(number, signal.SIG_DFL)
        # Ctrl-C reaches a child only as our SIGTERM. Given both at once, the web server can miss both.
        signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS - {signal.SIGINT})
        stop_with_parent(supervisor, GRACE_SECONDS)
        sys.exit(self.main())

    def send_signal(self, number: signal.Signals) -> None:
        if self.process.pid and self.process.is_alive():
            os.kill(self.process.pid, number)

    def revive(self) -> None:
        self._kill_if_stalled()
        status = self.process.exitcode
        if status is None or self.runs_once:
            return
        if status > 0 and time.monotonic() - self.started_at < self.startup_seconds:
            raise StartupError(f"The {self.name} could not start. Its own message is above.")
        logger.warning("The %s ended with status %d, and is started again", self.name, status)
        self.start()

    def _kill_if_stalled(self) -> None:
        if time.monotonic() - self.checked_at < STALL_CHECK_SECONDS:
            return
        self.checked_at = time.monotonic()
        if self.has_stalled(self.checked_at - self.started_at):
            logger.error("The %s has work and makes no progress, so it is killed", self.name)
            self.process.kill()


def stop_on_signals() -> threading.Event:
    stopping = threading.Event()
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: stopping.set())
    signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
    return stopping


def supervise(children: Sequence[Child], stopping: threading.Event, grace: float = GRACE_SECONDS) -> None:
    started = []
    try:
        for child in children:
            child.start()
            started.append(child)
        while not stopping.wait(0.25):
            for child in children:
                child.revive()
    finally:
        _stop(started, grace)


def _stop(children: Sequence[Child], grace: float) -> None:
    for child in children:
        child.process.terminate()
    _wait_for(children, grace)
    for child in children:
        child.send_signal(child.interrupt)
    _wait_for(children, HAND_BACK_SECONDS)
    for child in children:
        child.process.kill()
        child.process.join()


def _wait_for(children: Sequence[Child], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    for child in children:
        child.process.join(max(0, deadline - time.monotonic()))


def stop_with_parent(parent: int, grace_seconds: float) -> None:
    """Stops this process when its parent dies. An orphan would keep the port, and go on taking jobs."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(PARENT_POLL_SECONDS)
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(grace_seconds)
        os.kill(os.getpid(), signal.SIGKILL)

    threading.Thread(target=watch, name="parent watch", daemon=True).start()
