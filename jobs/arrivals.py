"""When each request arrived, and how far the web processes have got with answering them.

A deadline is judged by a request's arrival, so a server that falls behind makes nobody late. Work that
must come after every request that was in time, such as closing an exam, asks `answered_up_to`.
"""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Min, Sum
from django.utils import timezone

from jobs.models import HEARTBEAT_SECONDS, LastAnswer, WebProcess
from jobs.outages import note_that_the_site_answers

# An event loop that has not run for this long has stalled. It is given as long again to read the requests
# that piled up.
STALL = timedelta(seconds=1)
# The rate at which the site counts as busy: about that of a hundred candidates who are all typing.
BUSY_REQUESTS_PER_SECOND = 20

_arrived_at: ContextVar[datetime | None] = ContextVar("arrived_at", default=None)


def arrival_time() -> datetime:
    """When the last byte of this request arrived. Outside a request, it is now."""
    return _arrived_at.get() or timezone.now()


@contextmanager
def arrived(at: datetime) -> Iterator[None]:
    token = _arrived_at.set(at)
    try:
        yield
    finally:
        _arrived_at.reset(token)


def answered_up_to() -> datetime:
    """Every write that reached a living web process before this moment has been answered.

    While the site is down it stays at the start of the outage, so that no exam is closed meanwhile.
    """
    earliest: datetime | None = WebProcess.objects.alive().aggregate(at=Min("answered_up_to"))["at"]
    return earliest or LastAnswer.objects.values_list("at", flat=True).first() or timezone.now()


def site_is_busy() -> bool:
    rate = WebProcess.objects.alive().aggregate(total=Sum("requests_per_second", default=0))["total"]
    return bool(rate >= BUSY_REQUESTS_PER_SECOND)


class Backlog:
    """One web process's unanswered writes. Its event loop keeps it, and another thread reports it."""

    def __init__(self) -> None:
        self._clock = self._ticked_at = self._held_until = self._reported_at = timezone.now()
        self.reported_up_to = self._clock
        self.process = (socket.gethostname(), os.getpid())
        self._unanswered: list[datetime] = []
        self._requests = self._requests_reported = 0

    def tick(self) -> None:
        """Holds back the arrival clock after a stall.

        A request that is read just after one may have arrived at its start.
        """
        now = timezone.now()
        if now - self._ticked_at > STALL:
            self._held_until = now + STALL
        if now >= self._held_until:
            self._clock = now
        self._ticked_at = now

    @contextmanager
    def request(self, is_write: bool) -> Iterator[datetime]:
        """Yields the time of its arrival, and counts it as unanswered until the block ends."""
        self.tick()
        arrived_at = self._clock
        self._requests += 1
        if is_write:
            self._unanswered.append(arrived_at)
        try:
            yield arrived_at
        finally:
            if is_write:
                self._unanswered.remove(arrived_at)

    @property
    def is_rushed(self) -> bool:
        """Whether the next heartbeat is bound to say that the site is busy, which should be known sooner."""
        return self._requests - self._requests_reported >= BUSY_REQUESTS_PER_SECOND * HEARTBEAT_SECONDS

    def report(self, *, is_starting: bool = False) -> None:
        with transaction.atomic():
            note_that_the_site_answers(self.process if is_starting else None)
            now, requests = timezone.now(), self._requests
            seconds = max((now - self._reported_at).total_seconds(), 1)
            # The clock is read first, so a request that is added meanwhile arrived no earlier than it.
            up_to = min([self._clock, *self._unanswered[:1]])
            WebProcess(
                pk=self.process,
                seen_at=now,
                answered_up_to=up_to,
                requests_per_second=(requests - self._requests_reported) / seconds,
            ).save()
        # Only once it is committed, so that a report which fails is made again.
        self._reported_at, self._requests_reported, self.reported_up_to = now, requests, up_to


def forget_dead_web_processes() -> None:
    """Deletes this host's dead web processes.

    Otherwise one that was killed would keep exams open until its row timed out.
    """
    for process in WebProcess.objects.filter(host=socket.gethostname()):
        try:
            os.kill(process.pid, 0)
        except OSError:
            process.delete()
    WebProcess.objects.forgotten().delete()
