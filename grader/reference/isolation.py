"""Runs the probe and each job in a child process. This needs no Celery, and imports no torch."""

import fcntl
import json
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import asdict
from multiprocessing import Pipe
from tempfile import TemporaryFile
from typing import Any

from grader.reference.messages import Reference, ReferenceDevice, Request, reference_from_json

# The baseline is the longest job, and on a small card it takes a few minutes.
TIME_LIMIT_S = 600
CHILD = (sys.executable, "-m", "grader.reference.reruns")


class RerunError(Exception):
    """Out of memory, a lost device or a crash. It is the service's failure, and never the candidate's."""


class Child:
    """A process that answers requests. It starts at the first, and is replaced after any failure."""

    def __init__(self, device_type: str, command: Sequence[str] | None = None) -> None:
        self._command = [*(command or CHILD), device_type]
        self._cleanup: ExitStack | None = None

    def probe(self) -> ReferenceDevice:
        return ReferenceDevice(**self._ask(None))

    def perform(self, request: Request) -> Reference:
        return reference_from_json(self._ask(asdict(request)))

    def close(self) -> None:
        if self._cleanup:
            self._cleanup.close()
        self._cleanup = None

    def _ask(self, request: dict[str, Any] | None) -> Any:
        if self._cleanup is None:
            self._start()
        try:
            return self._exchange(request)
        except BaseException:
            self.close()
            raise

    def _start(self) -> None:
        self._connection, theirs = Pipe()
        with theirs, ExitStack() as cleanup:
            cleanup.enter_context(self._connection)
            self._output = cleanup.enter_context(TemporaryFile("w+", errors="replace"))
            streams = {"stdin": theirs.fileno(), "stdout": self._output, "stderr": self._output}
            self._process = cleanup.enter_context(_tethered(self._command, **streams))
            self._cleanup = cleanup.pop_all()

    def _exchange(self, request: dict[str, Any] | None) -> Any:
        try:
            self._connection.send_bytes(json.dumps(request).encode())
            if not self._connection.poll(TIME_LIMIT_S):
                raise RerunError(f"It was stopped after {TIME_LIMIT_S} s.")
            answer = json.loads(self._connection.recv_bytes())
        except (EOFError, ConnectionError) as error:
            status = self._process.wait()
            self._output.seek(0)
            complaint = self._output.read().strip()[-2000:]
            raise RerunError(complaint or f"It ended with status {status}.") from error
        # Only now, as a child that fails to start may have said why before it is asked anything.
        self._output.seek(0)
        self._output.truncate()
        return answer


def perform_in_subprocess(request: Request, device_type: str) -> Reference:
    with closing(Child(device_type)) as child:
        return child.perform(request)


@contextmanager
def _tethered(command: Sequence[str], **streams: Any) -> Iterator["subprocess.Popen[bytes]"]:
    """Starts a process group that outlives neither this block nor this process, even if that is killed.

    The group holds one end of a pipe. When our end closes, Linux sends the group SIGIO, which ends it.
    """
    theirs, ours = os.pipe()
    with (
        open(theirs),  # noqa: PTH123 (these are descriptors)
        open(ours, "w"),  # noqa: PTH123
        subprocess.Popen(command, start_new_session=True, pass_fds=[theirs], **streams) as child,
    ):
        try:
            fcntl.fcntl(theirs, fcntl.F_SETOWN, -child.pid)
            fcntl.fcntl(theirs, fcntl.F_SETFL, os.O_ASYNC)
            yield child
        finally:
            child.kill()
