"""Keeps each web process on a core of its own, where there is one process for each core.

A process's threads take turns with the GIL, so a second core gains them little, and each turn that passes
between cores costs a wake-up and a cold cache. With cores to spare, the kernel is left to choose among them.
"""

import fcntl
import logging
import os
import sys

logger = logging.getLogger(__name__)


class Cores:
    """Make it before the processes are forked. Each then calls `take_one`, before it starts a thread."""

    def __init__(self, processes: int) -> None:
        self._cores: list[int] = []
        if sys.platform == "linux" and len(allowed := os.sched_getaffinity(0)) == processes:
            self._cores, self._claims = sorted(allowed), os.memfd_create("claims on cores")

    def take_one(self) -> None:
        if (core := next(filter(self._claim, self._cores), None)) is None:
            return
        try:
            os.sched_setaffinity(0, {core})
        except OSError as error:
            logger.warning("This web process could not keep to core %d, so it uses any: %s", core, error)

    def _claim(self, core: int) -> bool:
        """A claim is a lock on one byte. It ends with its process, so a replacement finds the core free."""
        try:
            fcntl.lockf(self._claims, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, core)
        except BlockingIOError:
            return False
        return True
