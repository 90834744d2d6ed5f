"""Holds a request for an attempt's page until the scheduler has closed the attempt.

A class runs out of time together. Telling a browser to ask again costs as much as closing its exam, and takes
the cores from the scheduler. A request that is held in the event loop costs nothing.
"""

import asyncio
from datetime import datetime, timedelta
from uuid import UUID

from django.urls import is_valid_path
from django.utils import timezone

from accounts.terms import GRACE
from assess.models import Attempt

# From the end of the grace. By then the scheduler may have stopped, and the page offers to do without it.
LONGEST_HOLD = timedelta(seconds=15)
# An attempt must be known here by the time that its browser asks.
LOOK_AHEAD = timedelta(seconds=0.5)


class ClosingExams:
    """One web process's. A thread calls `refresh`, and the event loop calls the rest."""

    def __init__(self) -> None:
        self._overdue_from: dict[UUID, datetime] = {}
        self._held: dict[UUID, asyncio.Event] = {}
        self._is_stopping = False

    def refresh(self) -> None:
        closing = Attempt.objects.open().filter(deadline_at__lt=timezone.now() - GRACE + LOOK_AHEAD)
        deadlines = closing.order_by().values_list("pk", "deadline_at")
        self._overdue_from = {pk: deadline_at + GRACE for pk, deadline_at in deadlines if deadline_at}

    def any_takes_saves_from(self, moment: datetime) -> bool:
        return any(moment <= overdue_from for overdue_from in self._overdue_from.values())

    async def hold(self, path: str) -> None:
        route = self._overdue_from and is_valid_path(path)
        if route and route.view_name == "assess:attempt" and self._is_awaited(pk := route.kwargs["pk"]):
            await self._held.setdefault(pk, asyncio.Event()).wait()

    def stop_holding(self) -> None:
        self._is_stopping = True

    def release_those_due(self) -> None:
        for pk in [pk for pk in self._held if not self._is_awaited(pk)]:
            self._held.pop(pk).set()

    def _is_awaited(self, pk: UUID) -> bool:
        if self._is_stopping or pk not in (overdue_from := self._overdue_from):
            return False
        return timezone.now() < overdue_from[pk] + LONGEST_HOLD
