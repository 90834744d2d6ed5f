"""`web`: the web server alone, for a machine or a container of its own."""

from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandParser

from roofmark import ports
from roofmark.web import run_web_server


class Command(BaseCommand):
    help = "Serves the site's pages and API, with no workers and no scheduler, until Ctrl-C."

    def add_arguments(self, parser: CommandParser) -> None:
        ports.add_arguments(parser)
        parser.add_argument("--processes", type=int, default=settings.WEB_PROCESSES)

    def handle(self, *args: Any, host: str, port: int, processes: int, **options: Any) -> None:
        with ports.reserved(host, port):
            run_web_server(host, port, processes)
