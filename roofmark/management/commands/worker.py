"""`worker`: the workers of one queue, for a machine or a container of their own."""

from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser

from jobs.models import kinds_by_queue
from roofmark import processes
from roofmark.supervisor import stop_on_signals


class Command(BaseCommand):
    help = "Works through one queue until Ctrl-C, and restarts any of its processes that dies or stalls."

    def add_arguments(self, parser: CommandParser) -> None:
        queues = [queue for queue, kinds in kinds_by_queue().items() if not kinds[0].is_remote]
        parser.add_argument("queue", choices=sorted(queues))
        parser.add_argument("--processes", type=int, default=1, dest="count", metavar="N")

    def handle(self, *args: Any, queue: str, count: int, **options: Any) -> None:
        if count < 1:
            raise CommandError("--processes must be 1 or more.")
        workers = [processes.worker(queue, number) for number in range(1, count + 1)]
        # Nobody is waiting at a terminal, so a job in hand may finish.
        processes.run(workers, stop_on_signals(), grace=settings.LEASE_SECONDS)
