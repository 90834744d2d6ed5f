"""`serve`: the whole service on one machine."""

from functools import partial
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser, call_command
from django.db import connection

from grader.sandbox.fork_servers import SandboxError
from grader.sandbox.selftest import check_sandbox
from jobs.models import RestoredCopy
from labs.models import SandboxRun
from roofmark import demo, ports, processes
from roofmark.operations.status import GO_LIVE, RESTORED
from roofmark.supervisor import Child, stop_on_signals
from roofmark.web import run_web_server

QUEUES = ("grading", "slow", "outbound")
NO_SANDBOX_HERE = (
    "This site runs candidates' code, so their code labs wait for a sandbox worker. Unless one runs "
    "elsewhere, add --sandbox. To stop running code, use `roofmark retire_workers sandbox`."
)


class Command(BaseCommand):
    help = "Serves the site, with its workers and the scheduler, until Ctrl-C."

    def add_arguments(self, parser: CommandParser) -> None:
        ports.add_arguments(parser)
        parser.add_argument(
            "--demo",
            action="store_true",
            help="On the first start, create demo accounts and a made-up class, and do two labs here.",
        )
        parser.add_argument(
            "--sandbox",
            action="store_true",
            help="Also run candidates' code, under bubblewrap. Read docs/operators/sandbox.md first.",
        )

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        with ports.reserved(host, port) as address:
            self.serve(address, port, has_demo=options["demo"], has_sandbox=options["sandbox"])

    def serve(self, address: str, port: int, *, has_demo: bool, has_sandbox: bool) -> None:
        if has_sandbox:
            _check_the_sandbox()
        stopping = stop_on_signals()
        if not connection.introspection.table_names():
            self.say("Creating the database, which takes a few seconds.")
        call_command("migrate", verbosity=0)
        if has_sandbox:
            # The site is up before the worker is, and what is uploaded meanwhile must wait for it.
            SandboxRun.rely_on_workers()
        elif SandboxRun.needs_a_worker():
            self.say(NO_SANDBOX_HERE)
        if RestoredCopy.objects.exists():
            self.say(f"{RESTORED} {GO_LIVE}")

        site = settings.LOCAL_URL
        self.say(f"Roofmark is starting at {site}/ with its data in {settings.DATA_DIR}. Ctrl-C stops it.")
        queues = (*QUEUES, "suggestions") if settings.LLM_URL else QUEUES
        children = [
            Child("web server", partial(run_web_server, address, port, settings.WEB_PROCESSES)),
            *map(processes.worker, queues),
            processes.scheduler(),
        ]
        if has_sandbox:
            children.append(processes.sandbox_worker())
        if has_demo:
            self.create_demo_accounts()
            children.append(Child("demo", self.do_demo_labs, runs_once=True))
        processes.run(children, stopping)
        self.say("Roofmark has stopped.")

    def create_demo_accounts(self) -> None:
        if passwords := demo.create_accounts():
            self.say("\nDemo accounts, whose passwords are shown only this once:")
            for username, password in passwords.items():
                self.say(f"  {username:<16}{password}")
            self.say("")
        else:
            self.say(f"To reset a demo password: manage.py changepassword {demo.REVIEWER}")

    def do_demo_labs(self) -> None:
        demo.DemoLabs(settings.LOCAL_URL, stop_on_signals(), self.say).submit_missing()

    def say(self, line: str) -> None:
        self.stdout.write(line)
        self.stdout.flush()


def _check_the_sandbox() -> None:
    """Its worker checks again, but by then the site would be up without it."""
    try:
        check_sandbox("cpu")
    except SandboxError as error:
        raise CommandError(error) from error
