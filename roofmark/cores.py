"""Keeps each web process on a core of its own, where there is one process for each core.

A process's threads take turns with the GIL, so a second core gains them little, and each turn that passes
between cores costs a wake-up and a cold cache. With cores to spare, the kernel is left to choose among them.
"""

import fcntl
import os
import sys
from contextlib import suppress


class Cores:
    """Make it before the processes are forked. Each then calls `take_one`, before it starts a thread."""

    def __init__(self, processes: int) -> None:
        self._cores: list[int] = []
        if sys.platform == "linux" and len(allowed := os.sched_getaffinity(0)) == processes:
            self._cores, self._claims = sorted(allowed), os.memfd_create("claims on cores")

    def take_one(self) -> None:
        """A claim is a lock on one byte. It ends with its process, so a replacement finds the core free."""
        for core in self._cores:
            with suppress(OSError):
                fcntl.lockf(self._claims, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, core)
                os.sched_setaffinity(0, {core})
                return
