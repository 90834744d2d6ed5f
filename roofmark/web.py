"""The web server: Granian, with a process for each core, each of which serves Django through the gateway."""

import asyncio
import multiprocessing
import os
import resource
import signal
import time
from contextlib import closing, suppress
from functools import partial

from django.db import DatabaseError, connection, connections
from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels

from jobs.arrivals import Backlog, forget_dead_web_processes
from jobs.models import HEARTBEAT_SECONDS, WebProcess
from jobs.outages import note_that_the_site_answers
from jobs.periodic import Periodic
from roofmark.closing_exams import ClosingExams
from roofmark.cores import Cores
from roofmark.gateway import Gateway, Receive, Scope, Send
from roofmark.preloading import preload
from roofmark.supervisor import stop_with_parent

# For each process. Every open exam keeps a connection, and a further one is not accepted until one closes.
MOST_CONNECTIONS = 8192
TICK_SECONDS = 0.25
STOP_SECONDS = 5


def run_web_server(host: str, port: int, processes: int) -> None:
    _allow_many_connections()
    preload()
    connections.close_all()
    # Granian uses Python's default, which on macOS and from 3.14 would start each process afresh.
    multiprocessing.set_start_method("fork", force=True)
    server = Granian(
        "roofmark.web",
        address=host,
        port=port,
        interface=Interfaces.ASGI,
        http=HTTPModes.http1,
        websockets=False,
        workers=processes,
        backlog=MOST_CONNECTIONS,
        backpressure=MOST_CONNECTIONS,
        respawn_failed_workers=True,
        workers_kill_timeout=STOP_SECONDS,
        log_level=LogLevels.warning,
    )
    server.serve(target_loader=partial(Application, os.getpid(), Cores(processes)), wrap_loader=False)


def _allow_many_connections() -> None:
    """The usual limit of 1,024 open files is less than one large class."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 2 * MOST_CONNECTIONS if hard == resource.RLIM_INFINITY else min(2 * MOST_CONNECTIONS, hard)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


class Application:
    """What each process serves. Between its start-up and its shutdown, it reports its backlog."""

    def __init__(self, parent: int, cores: Cores) -> None:
        """The parent's id is passed in, because it may have died before this process could ask."""
        cores.take_one()
        self._backlog = Backlog()
        self._gateway = Gateway(self._backlog)
        self._closing_exams = ClosingExams()
        self._next_heartbeat = time.monotonic()
        stop_with_parent(parent, STOP_SECONDS)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan":
            await self._closing_exams.hold(scope["path"])
            await self._gateway(scope, receive, send)
            return
        await receive()
        # Granian announces a shutdown only once every request is answered. Its own handler runs as well.
        signal.signal(signal.SIGTERM, lambda *_: self._closing_exams.stop_holding())
        await asyncio.to_thread(self._report_start)
        ticking = asyncio.create_task(self._keep_ticking())
        Periodic("The report of a web process", self._report, TICK_SECONDS).start()
        await send({"type": "lifespan.startup.complete"})
        await receive()
        ticking.cancel()
        await asyncio.to_thread(self._report_stop)
        await send({"type": "lifespan.shutdown.complete"})

    async def _keep_ticking(self) -> None:
        while True:
            self._backlog.tick()
            self._closing_exams.release_those_due()
            await asyncio.sleep(TICK_SECONDS / 2)

    def _report_start(self) -> None:
        """Before the first request, so that a save which waited out an outage finds its time given back."""
        with suppress(DatabaseError), closing(connection):
            forget_dead_web_processes()
            self._backlog.report(is_starting=True)

    def _report_stop(self) -> None:
        with suppress(DatabaseError), closing(connection):
            note_that_the_site_answers()
            WebProcess.objects.filter(pk=self._backlog.process).delete()

    def _report(self) -> None:
        """Each report is a write, so they are frequent only while an exam awaits one, or in a rush."""
        self._closing_exams.refresh()
        is_awaited = self._closing_exams.any_takes_saves_from(self._backlog.reported_up_to)
        if time.monotonic() >= self._next_heartbeat:
            forget_dead_web_processes()
            self._backlog.report()
            self._next_heartbeat = time.monotonic() + HEARTBEAT_SECONDS
        elif is_awaited or self._backlog.is_rushed:
            self._backlog.report()
