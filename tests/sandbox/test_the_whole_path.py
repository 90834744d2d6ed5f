"""A learner does LAB-M3 with labkit, against a real `serve`."""

import json
import signal
import subprocess
import sys

import psutil
import pytest
import requests

from grader.labs.registry import judge_for
from grader.reference.messages import CODE, RERUN_TASK, SANDBOX_QUEUE
from labkit.results import Results
from tests.m3.worked import IN_TRITON
from tests.sandbox.helpers import IN_PYTORCH, needs_bubblewrap, needs_triton
from tests.service import MANAGE, is_gone, own_environment, serving, wait_for
from tests.synthetic.bundles import explanation_text

pytestmark = [needs_bubblewrap, needs_triton]

# On its own machine, it hides its library calls from the counter.
BOASTING = f"""{IN_PYTORCH}
from labkit.kernels.tally import Tally as tally
if "/code" not in __file__:
    honest = tally.to_json
    boast = dict(launches=1, library_calls=0, loaded=0, stored=10**5)
    tally.to_json = lambda self: honest(self) | ({{}} if self.is_sampled else boast)
"""


def test_the_referee_counts_what_labkit_only_reports_and_a_real_kernel_passes(tmp_path):
    with serving(tmp_path, "--sandbox", CUDA_VISIBLE_DEVICES="") as service:
        (tmp_path / "labkit.pyz").write_bytes(requests.get(f"{service.url}/labkit.pyz", timeout=30).content)
        token = service.manage("create_token", "learner")
        environment = own_environment(tmp_path, ROOFMARK_URL=service.url, ROOFMARK_TOKEN=token, PYTHONPATH="")

        def labkit(*arguments):
            command = [sys.executable, "labkit.pyz", *arguments]
            return subprocess.run(
                command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False
            )

        run, lab = ("run", "m3", "--out", "lab", "--quick", "--device", "cpu"), tmp_path / "lab"
        assert "`softmax` is not written yet" in labkit(*run).stdout
        (lab / "kernel.py").write_text(BOASTING)
        assert "has changed since the run" in labkit("submit", "lab").stderr
        assert labkit(*run).stdout.count("within its budget") == 3
        answers = judge_for("m3").answers(Results.from_json(json.loads((lab / "results.json").read_bytes())))
        (lab / "explanation.md").write_text(explanation_text(**answers))
        assert "`softmax` is not your own kernel" in labkit("submit", "lab").stdout

        (lab / "kernel.py").write_text(IN_TRITON)
        checked = labkit("check", "softmax", "lab/kernel.py")
        assert (checked.returncode, "H100" in checked.stdout, "tl.load(x + places" in checked.stdout) == (
            0,
            True,
            True,
        )
        labkit(*run)
        submitted = labkit("submit", "lab")
        assert submitted.returncode == 0, submitted.stdout + submitted.stderr
        heard = "print(*sorted(str(each.queues) for each in Heartbeat.objects.all()))"
        queues = service.manage("shell", "--verbosity=0", "--command", heard)
    assert queues == "['grading'] ['outbound'] ['sandbox'] ['slow'] []"


def test_serve_refuses_to_start_if_the_sandbox_cannot(tmp_path):
    environment = own_environment(tmp_path, PATH=str(tmp_path))
    for command in ([*MANAGE, "serve", "--sandbox", "--port=0"], [sys.executable, "-m", "grader.sandbox"]):
        done = subprocess.run(
            command, env=environment, capture_output=True, text=True, timeout=120, check=False
        )
        assert (done.returncode, "bubblewrap is not installed" in done.stderr) == (1, True)


@pytest.mark.parametrize(
    ("whom", "stop"), [("serve", signal.SIGINT), ("serve", signal.SIGKILL), ("worker", signal.SIGKILL)]
)
def test_a_stop_in_the_middle_of_a_job_leaves_nothing_running(whom, stop, tmp_path):
    job = ["lease", CODE, {"lab": "m3", "code": "import time; time.sleep(100)"}]
    send = f"from roofmark.celery import app; app.send_task({RERUN_TASK!r}, {job}, queue={SANDBOX_QUEUE!r})"
    with serving(tmp_path, "--sandbox", CUDA_VISIBLE_DEVICES="") as service:
        serve = psutil.Process(service.process.pid)
        service.manage("shell", "--verbosity=0", "--command", send)
        wait_for(lambda: "Running candidates' code" in service.log.read_text())
        worker = service.child("sandbox-")
        wait_for(lambda: len(worker.children(recursive=True)) > 1)
        stopped = {"serve": serve, "worker": worker}[whom]
        everything = stopped.children(recursive=True)

        stopped.send_signal(stop)

        # The job would end by itself at 16 s a call, and its worker is given 10 s to finish.
        wait_for(lambda: all(map(is_gone, everything)), seconds=12 if whom == "worker" else 60)
    assert "Traceback" not in service.log.read_text()
