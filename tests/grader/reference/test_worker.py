"""The GPU worker as a real process. With no GPU here, it is given the CPU as its device."""

import os
import shutil
import subprocess
import sys

import pytest
import torch

from grader.labs.m0.ladder import PRODUCTS
from grader.reference import isolation
from grader.reference.messages import Request
from tests.service import own_environment, serving, wait_for
from tests.stack.servers import Redis
from tests.synthetic.bundles import synthetic_m0

# Fails at once if the worker reaches for Django or starts torch in its own, long-lived process.
WORKER_ON_THE_CPU = """
import sys
sys.modules.update(django=None, torch=None)
from grader.reference.__main__ import serve
serve("cpu")
"""


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine has a GPU")
def test_it_refuses_to_start_without_a_gpu(tmp_path):
    command = [sys.executable, "-m", "grader.reference"]
    worker = subprocess.run(
        command, env=own_environment(tmp_path), capture_output=True, text=True, timeout=120
    )
    assert worker.returncode == 1
    assert "needs a working GPU" in worker.stderr
    assert "Traceback" not in worker.stderr


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("raise MemoryError('out of memory')", "out of memory"),
        ("import os; os.kill(os.getpid(), 9)", "status -9"),
        ("import time; time.sleep(60)", "stopped after"),
    ],
)
def test_a_job_that_dies_or_hangs_is_reported_as_our_error(monkeypatch, code, cause):
    monkeypatch.setattr(isolation, "CHILD", (sys.executable, "-c", code))
    monkeypatch.setattr(isolation, "TIME_LIMIT_S", 2 if cause == "stopped after" else 120)
    with pytest.raises(isolation.RerunError, match=cause):
        isolation.perform_in_subprocess(Request(PRODUCTS, {}), "cpu")


def test_a_child_that_dies_before_it_is_asked_is_still_heard(monkeypatch):
    class WaitedFor(subprocess.Popen):
        def __enter__(self):
            os.waitid(os.P_PID, self.pid, os.WEXITED | os.WNOWAIT)
            return self

    monkeypatch.setattr(subprocess, "Popen", WaitedFor)
    with pytest.raises(isolation.RerunError, match=r"^No driver$"):
        isolation.Child("cpu", (sys.executable, "-c", "raise SystemExit('No driver')")).probe()


def test_a_failure_is_not_blamed_on_what_an_earlier_job_printed():
    answers_once = """
from multiprocessing.connection import Connection
parent = Connection(0)
parent.recv_bytes()
print("An old warning", flush=True)
parent.send_bytes(b"{}")
parent.recv_bytes()
raise SystemExit("Device lost")
"""
    child = isolation.Child("cpu", (sys.executable, "-c", answers_once))
    assert child._ask(None) == {}
    with pytest.raises(isolation.RerunError, match=r"^Device lost$"):
        child.probe()


@pytest.fixture(params=["files", "redis"])
def redis_url(request):
    if request.param == "files":
        yield ""
    elif not shutil.which("redis-server"):
        pytest.skip("it needs Redis")
    else:
        with Redis() as redis:
            yield redis.url


def test_waiting_submissions_go_on_when_a_worker_joins_and_does_two_jobs_in_a_row(tmp_path, redis_url):
    with serving(tmp_path, ROOFMARK_GPU_RERUNS_REQUIRED="true", REDIS_URL=redis_url) as service:
        api = service.api("candidate")
        for _ in range(2):
            api.post(f"{service.url}/api/v1/labs/m0/submissions/", files={"bundle": synthetic_m0().zipped()})

        def standings():
            listed = api.get(f"{service.url}/api/v1/submissions/").json()["results"]
            return [(each["state"], each["verdict"]) for each in listed]

        wait_for(lambda: standings() == 2 * [("awaiting_gpu", None)])
        with subprocess.Popen([sys.executable, "-c", WORKER_ON_THE_CPU], env=service.environment) as worker:
            try:
                wait_for(lambda: standings() == 2 * [("graded", "passed")])
            finally:
                worker.terminate()
        assert worker.returncode == 0
