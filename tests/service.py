"""The real `manage.py serve`, on a free port of the loopback address."""

import contextlib
import fcntl
import hashlib
import os
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import psutil
import requests

CHECKOUT = Path(__file__).resolve().parents[1]
MANAGE = [sys.executable, str(CHECKOUT / "manage.py")]
DATABASE = "roofmark.sqlite3"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with contextlib.suppress(requests.ConnectionError):
            if result := condition():
                return result
        time.sleep(0.1)
    raise TimeoutError(f"still waiting after {seconds} s")


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def own_environment(data_dir, **variables):
    """Without the test run's own settings, database and broker."""
    ours = ("DJANGO_", "ROOFMARK_", "DATABASE_URL", "REDIS_URL")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    return inherited | {"ROOFMARK_DATA_DIR": str(data_dir)} | variables


def browse_from_form(address, **fields):
    """Sends a sign-in or sign-up form, and returns a session that holds its cookies."""
    session = requests.Session()
    session.get(address).raise_for_status()
    session.post(address, fields | {"csrfmiddlewaretoken": session.cookies["csrftoken"]}).raise_for_status()
    session.headers["X-CSRFToken"] = session.cookies["csrftoken"]
    return session


@dataclass
class Service:
    url: str
    program: list
    process: subprocess.Popen
    environment: dict
    log: Path

    def manage(self, *arguments):
        return subprocess.check_output([*self.program, *arguments], env=self.environment, text=True).strip()

    def child(self, title):
        """The one of its processes that has this in its title."""
        children = psutil.Process(self.process.pid).children
        [child] = wait_for(lambda: [each for each in children() if title in " ".join(each.cmdline())])
        return child

    def api(self, username):
        session = requests.Session()
        session.headers["Authorization"] = f"Bearer {self.manage('create_token', username, '--skip-checks')}"
        return session


def kept_until_a_migration_changes(name, make):
    """The bytes that `make` returns. Migrating takes seconds, and many processes need the result."""
    sources = [CHECKOUT / "requirements.txt", *sorted(CHECKOUT.glob("*/migrations/*.py"))]
    digest = hashlib.sha256(b"".join(each.read_bytes() for each in sources)).hexdigest()
    (folder := CHECKOUT / ".pytest_cache" / "migrated").mkdir(parents=True, exist_ok=True)
    with (folder / f"{digest}.{name}").open("a+b") as kept:
        fcntl.flock(kept, fcntl.LOCK_EX)
        if not kept.seek(0, os.SEEK_END):
            kept.write(make())
        kept.seek(0)
        return kept.read()


def migrated_database():
    """An empty SQLite file's bytes."""
    return kept_until_a_migration_changes("sqlite3", _migrate_from_nothing)


def _migrate_from_nothing():
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([*MANAGE, "migrate", "--verbosity=0"], env=own_environment(folder), check=True)
        with contextlib.closing(sqlite3.connect(Path(folder, DATABASE))) as database:
            return database.serialize()


@contextlib.contextmanager
def serving(folder, *options, program=MANAGE, is_first_start=False, **variables):
    if not (is_first_start or variables.get("DATABASE_URL") or (folder / "data").exists()):
        (folder / "data").mkdir()
        (folder / "data" / DATABASE).write_bytes(migrated_database())
    port = free_port()
    environment = own_environment(folder / "data", **variables)
    log = folder / "serve.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            [*program, "serve", f"--port={port}", *options],
            env=environment,
            cwd=folder,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    service = Service(f"http://127.0.0.1:{port}", program, process, environment, log)
    try:
        wait_for(lambda: process.poll() is not None or requests.get(f"{service.url}/healthz", timeout=30).ok)
        assert process.poll() is None, "the service did not start"
        yield service
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        print(log.read_text())
