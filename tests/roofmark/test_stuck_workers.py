"""The workers of a real `serve` get stuck, in a job and between jobs."""

import os
import sqlite3
from contextlib import closing

import psutil
import pytest
import requests

from tests.service import is_gone, serving, wait_for
from tests.synthetic.bundles import synthetic_m0

# The first use of the bundle's file outlasts its interruption, as a call into a C library does.
DEAF_TO_THE_INTERRUPTION = """
import multiprocessing, os, signal, sys, time

def hang_once(event, details):
    if event == "open" and "/uploads/bundles/" in str(details[0]) and os.path.exists({trap!r}):
        if not multiprocessing.current_process().name.startswith("worker grading"):
            return
        os.unlink({trap!r})
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGALRM])
        while True:
            try:
                time.sleep(60)
            except Exception:
                pass

sys.addaudithook(hang_once)
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stuck")
    (folder / "sitecustomize.py").write_text(DEAF_TO_THE_INTERRUPTION.format(trap=str(folder / "trap")))
    return folder


@pytest.fixture(scope="module")
def service(folder):
    pace = {"ROOFMARK_LEASE_SECONDS": "8", "ROOFMARK_SWEEP_SECONDS": "1"}
    with serving(folder, PYTHONPATH=os.fspath(folder), **pace) as service:
        yield service


def upload(service):
    """Returns a function that gives its verdict."""
    api, address = service.api("candidate"), f"{service.url}/api/v1"
    reply = api.post(f"{address}/labs/m0/submissions/", files={"bundle": synthetic_m0().zipped()})
    return lambda: api.get(f"{address}/submissions/{reply.json()['id']}/").json()["verdict"]


def test_a_job_that_reaches_its_time_limit_ends_its_worker_and_the_queue_goes_on(service, folder):
    (folder / "trap").touch()
    stuck = service.child("grading@")
    assert (wait_for(upload(service)), is_gone(stuck)) == ("passed", True)
    assert "in hang_once" in service.log.read_text()


def test_a_worker_that_takes_no_job_is_reported_and_then_restarted(service, folder):
    def health():
        return requests.get(f"{service.url}/healthz", timeout=30).json()

    frozen = service.child("grading@")
    with closing(sqlite3.connect(folder / "data/roofmark.sqlite3", timeout=30)) as database:
        # Frozen while it held SQLite's lock, it would stop every other process too.
        database.execute("BEGIN IMMEDIATE")
        frozen.suspend()
        wait_for(lambda: frozen.status() == psutil.STATUS_STOPPED)
    verdict = upload(service)
    wait_for(lambda: health() == {"status": "stalled", "queues": ["grading"]})
    assert (wait_for(verdict), is_gone(frozen), health()) == ("passed", True, {"status": "ok"})
