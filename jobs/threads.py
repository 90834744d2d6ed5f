"""The threads that answer requests, oldest first, and how one of them waits without holding up the rest."""

import asyncio
import itertools
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from queue import PriorityQueue
from typing import Any, TypeVar

from django.db import connection

from jobs.models import TemporaryError

T = TypeVar("T")

# Enough for a whole class to wait at once. A waiting request costs a thread, but no database connection.
MOST_WAITING = 500
FIRST_PAUSE_SECONDS = 0.05
LONGEST_PAUSE_SECONDS = 0.5


class Threads:
    def __init__(self, count: int, name: str) -> None:
        self._name = name
        self._requests: PriorityQueue[tuple[datetime, int, Callable[[], Any], Future[Any]]] = PriorityQueue()
        self._tickets = itertools.count()
        self.room_to_wait = threading.Semaphore(MOST_WAITING)
        # Waiting threads resume one at a time, because each needs a database connection again.
        self.turn_to_go_on = threading.Lock()
        for _ in range(count):
            self.add_thread()

    @property
    def queued(self) -> int:
        return self._requests.qsize()

    async def run(self, work: Callable[[], T], waiting_since: datetime) -> T:
        result: Future[T] = Future()
        self._requests.put((waiting_since, next(self._tickets), work, result))
        return await asyncio.wrap_future(result)

    def add_thread(self) -> None:
        threading.Thread(target=self._serve, name=self._name, daemon=True).start()

    def _serve(self) -> None:
        place = _this_thread.place = _Place(self)
        while not place.has_stepped_aside:
            _fulfil(*self._requests.get()[2:])
        connection.close()
        self.turn_to_go_on.release()
        self.room_to_wait.release()


def _fulfil(work: Callable[[], T], result: Future[T]) -> None:
    if result.set_running_or_notify_cancel():
        try:
            result.set_result(work())
        except BaseException as error:
            result.set_exception(error)


@dataclass
class _Place:
    threads: Threads
    has_stepped_aside: bool = False


class _ThisThread(threading.local):
    place: _Place | None = None


_this_thread = _ThisThread()


@contextmanager
def stepping_aside() -> Iterator[None]:
    """For a request that must wait. A new thread takes this one's place, and this one ends with its request.

    It does nothing in a worker, or in a transaction, whose locks others may be waiting for.
    """
    place = _this_thread.place
    if place is None or connection.in_atomic_block:
        yield
        return
    threads = place.threads
    if place.has_stepped_aside:
        threads.turn_to_go_on.release()
    elif threads.room_to_wait.acquire(blocking=False):
        place.has_stepped_aside = True
        threads.add_thread()
    else:
        raise TemporaryError("Too many requests are waiting at once.")
    connection.close()
    try:
        yield
    finally:
        threads.turn_to_go_on.acquire()


def wait_until(condition: Callable[[], object], patience: timedelta) -> bool:
    """Returns whether the condition became true in time."""
    give_up_at = time.monotonic() + patience.total_seconds()
    pause = FIRST_PAUSE_SECONDS
    while not condition():
        if time.monotonic() > give_up_at:
            return False
        try:
            with stepping_aside():
                time.sleep(pause)
        except TemporaryError:
            return False
        pause = min(1.5 * pause, LONGEST_PAUSE_SECONDS)
    return True
