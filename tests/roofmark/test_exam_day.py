"""The real `serve` beside slow clients, a frozen process, a killed one and a full disk."""

import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
import requests

from accounts.terms import GRACE
from tests.service import (
    DATABASE,
    MANAGE,
    browse_from_form,
    free_port,
    is_gone,
    migrated_database,
    own_environment,
    serving,
    wait_for,
)
from tests.synthetic.bundles import synthetic_m0

UPLOAD_HEAD = b"POST /api/v1/labs/m0/submissions/ HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n"


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exam-day")
    with serving(folder, ROOFMARK_HEARTBEAT_FILE=str(folder / "alive")) as service:
        yield service


def database_of(service):
    path = Path(service.environment["ROOFMARK_DATA_DIR"], "roofmark.sqlite3")
    return closing(sqlite3.connect(path, timeout=30, isolation_level=None))


def connect(service):
    return socket.create_connection(("127.0.0.1", urlsplit(service.url).port), timeout=30)


def test_real_workers_and_the_scheduler_are_seen(service):
    service.manage("shell", "--command", "User.objects.create_superuser('admin')")
    api, address = service.api("admin"), f"{service.url}/api/v1/status/"
    # An idle queue needs no worker, so the status can be ok before every process has reported.
    wait_for(lambda: len(api.get(address).json()["processes"]) == 4)
    status = api.get(address).json()
    assert status["ok"]
    assert [each["queues"] for each in status["processes"]] == [["grading"], ["outbound"], [], ["slow"]]
    assert wait_for(Path(service.environment["ROOFMARK_HEARTBEAT_FILE"]).exists)


def test_stalled_uploads_hold_up_nobody(service):
    head = UPLOAD_HEAD % 900_000
    with ExitStack() as stalled:
        for _ in range(40):
            stalled.enter_context(connect(service)).sendall(head + bytes(1000))
        assert [requests.get(f"{service.url}{path}", timeout=30).ok for path in ("/healthz", "/")] == [
            True,
            True,
        ]


def test_bodies_of_any_framing_and_size_are_answered(service):
    api, address = service.api("framing"), f"{service.url}/api/v1/labs/m1/runs/"
    run = api.post(address).json()
    in_chunks = api.post(
        f"{service.url}/api/v1/runs/{run['id']}/proofs/",
        data=iter([b'{"profile":', b' "tiny"}']),
        headers={"Content-Type": "application/json"},
    )
    assert in_chunks.status_code == 201
    with connect(service) as client:
        client.sendall(UPLOAD_HEAD % 90_000_000)
        assert client.recv(100).startswith(b"HTTP/1.1 413")
    stylesheet = Path(__file__).parents[2] / "roofmark/static/roofmark/site.css"
    assert (
        requests.get(f"{service.url}/static/roofmark/site.css", timeout=30).content == stylesheet.read_bytes()
    )


@pytest.mark.parametrize("holdup", ["locked database", "frozen web server"])
def test_saves_that_are_sent_in_time_count_however_late_they_are_written(service, holdup):
    api = service.api(holdup.split()[0])
    attempt = api.post(f"{service.url}/api/v1/modules/m1/attempts/").json()
    address = f"{service.url}/api/v1/attempts/{attempt['id']}/"
    prose = [
        each["id"]
        for question in attempt["questions"]
        for each in question["answers"]
        if each["part"]["type"] == "prose"
    ]
    frozen = service.child("roofmark.web").children() if holdup == "frozen web server" else []

    def save(answer):
        body = {"value": "In time.", "base_revision": 0}
        return requests.put(
            f"{address}answers/{answer}/", json=body, headers=api.headers, timeout=60
        ).status_code

    with database_of(service) as database, ThreadPoolExecutor(len(prose)) as threads:
        # A busy machine has six seconds to send them in, and the hold-up lasts two more.
        deadline = (datetime.now(UTC) - GRACE + timedelta(seconds=6)).replace(tzinfo=None)
        database.execute(
            "UPDATE assess_attempt SET deadline_at = ? WHERE submitted_at IS NULL", [str(deadline)]
        )
        database.execute("BEGIN IMMEDIATE" if holdup == "locked database" else "BEGIN")
        for process in frozen:
            process.suspend()
        saves = threads.map(save, prose)
        time.sleep(8)
        for process in frozen:
            process.resume()
        database.execute("ROLLBACK")
        assert set(saves) == {200}

    questions = wait_for(lambda: api.get(f"{address}result/").json().get("questions"))
    kept = [
        each["id"]
        for question in questions
        for each in question["answers"]
        if each["value"] and not each["mark"]
    ]
    assert kept == prose


@contextmanager
def page_that_awaits_the_scheduler(service, username):
    """Asks for an attempt's page as its time runs out. The scheduler is frozen until the block ends."""
    service.manage("shell", "--command", f"User.objects.create_user('{username}', password='out of time')")
    browser = browse_from_form(f"{service.url}/accounts/login/", login=username, password="out of time")
    attempt = browser.post(f"{service.url}/api/v1/modules/m1/attempts/").json()
    scheduler = service.child("celery beat")
    with database_of(service) as database, ThreadPoolExecutor() as threads:
        deadline = (datetime.now(UTC) - GRACE).replace(tzinfo=None)
        # Stopped while this holds the lock, it cannot be in the middle of a write.
        database.execute("BEGIN IMMEDIATE")
        database.execute(
            "UPDATE assess_attempt SET deadline_at = ? WHERE submitted_at IS NULL", [str(deadline)]
        )
        scheduler.suspend()
        try:
            database.execute("COMMIT")
            time.sleep(2)
            page = threads.submit(browser.get, f"{service.url}/attempts/{attempt['id']}/")
            time.sleep(1)
            yield page
        finally:
            scheduler.resume()


def test_a_page_that_is_asked_for_as_time_runs_out_comes_with_its_score(service):
    with page_that_awaits_the_scheduler(service, "timed") as page:
        assert not page.done()
    assert 'id="score"' in page.result().text


def test_a_web_server_that_is_stopped_first_sends_the_page_that_keeps_asking(service):
    with page_that_awaits_the_scheduler(service, "interrupted") as page:
        web = service.child("roofmark.web")
        web.terminate()
        assert 'id="awaiting-score"' in page.result().text
    wait_for(lambda: is_gone(web) and requests.get(f"{service.url}/healthz", timeout=30).ok)


def test_no_process_outlives_a_parent_that_is_killed(service):
    """It comes last of those that share the service."""
    orphans = service.child("roofmark.web").children()
    service.child("roofmark.web").kill()
    assert wait_for(lambda: orphans and all(map(is_gone, orphans)), seconds=30)
    assert wait_for(lambda: requests.get(f"{service.url}/healthz", timeout=30).ok)

    everything = psutil.Process(service.process.pid).children(recursive=True)
    os.kill(service.process.pid, signal.SIGKILL)
    assert wait_for(lambda: all(map(is_gone, everything)), seconds=60)
    socket.create_server(("127.0.0.1", urlsplit(service.url).port)).close()


def test_a_web_process_stops_though_its_parent_was_killed_while_it_started(tmp_path):
    command = [*MANAGE, "web", f"--port={free_port()}", "--processes=1"]
    with psutil.Popen(command, env=own_environment(tmp_path), start_new_session=True) as parent:
        try:
            while parent.poll() is None and not (orphans := parent.children()):
                pass
            parent.kill()
            assert wait_for(lambda: all(map(is_gone, orphans)), seconds=30)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(parent.pid, signal.SIGKILL)


def test_a_full_disk_is_named_and_leaves_no_litter(tmp_path):
    if (
        not shutil.which("unshare")
        or subprocess.run(["unshare", "-rm", "true"], capture_output=True).returncode
    ):
        pytest.skip("it needs a user namespace, in which to mount a small disk")
    (tmp_path / "data").mkdir()
    (tmp_path / DATABASE).write_bytes(migrated_database())
    on_a_small_disk = [
        "unshare",
        "-rm",
        "sh",
        "-c",
        f'mount -t tmpfs -o size=24m none data && cp {DATABASE} data && exec "$@"',
        "sh",
        *MANAGE,
    ]
    with serving(tmp_path, program=on_a_small_disk) as service:
        data = Path(f"/proc/{service.process.pid}/root{tmp_path}/data")
        inside = [
            "nsenter",
            f"--target={service.process.pid}",
            "--user",
            "--mount",
            "--preserve-credentials",
            *MANAGE,
        ]
        token = subprocess.check_output(
            [*inside, "create_token", "ada"], env=service.environment, text=True
        ).strip()

        def upload():
            return requests.post(
                f"{service.url}/api/v1/labs/m0/submissions/",
                files={"bundle": synthetic_m0().zipped()},
                headers={"Authorization": f"Bearer {token}"},
                timeout=60,
            )

        with pytest.raises(OSError, match="No space"):
            (data / "filler").write_bytes(bytes(24 * 2**20))
        refusal, health = upload(), requests.get(f"{service.url}/healthz", timeout=30)
        assert (refusal.status_code, health.status_code, health.json()["status"]) == (503, 503, "disk full")
        assert "disk is full" in refusal.json()["detail"]
        assert [
            path for folder in ("uploads", "broker") for path in (data / folder).rglob("*") if path.is_file()
        ] == []

        (data / "filler").unlink()
        assert (upload().status_code, requests.get(f"{service.url}/healthz", timeout=30).ok) == (202, True)


def test_an_edit_that_waited_out_a_restart_across_the_deadline_is_saved(tmp_path):
    with serving(tmp_path) as service:
        api = service.api("candidate")
        attempt = api.post(f"{service.url}/api/v1/modules/m1/attempts/").json()
        deadline = datetime.now(UTC).replace(tzinfo=None) + timedelta(seconds=3)
        with database_of(service) as database:
            database.execute("UPDATE assess_attempt SET deadline_at = ?", [str(deadline)])
    time.sleep(3 + GRACE.seconds)
    with serving(tmp_path) as service:
        [answer, *_] = (
            each for q in attempt["questions"] for each in q["answers"] if each["part"]["type"] == "prose"
        )
        address = f"{service.url}/api/v1/attempts/{attempt['id']}/answers/{answer['id']}/"
        assert api.put(address, json={"value": "The last edit.", "base_revision": 0}).status_code == 200
