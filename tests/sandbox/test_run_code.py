"""`manage.py run_code`, as an operator runs it."""

import json
import shutil
import subprocess
from io import StringIO
from pathlib import Path

import pytest
from django.core.management import call_command

from grader.problems.folders import problems_in
from tests.m3.worked import IN_TRITON
from tests.sandbox.helpers import IN_PYTORCH, needs_bubblewrap, needs_triton
from tests.service import MANAGE, own_environment

pytestmark = needs_bubblewrap

EXAMPLE_LAB = Path(__file__).parents[2] / "examples" / "labs" / "copy"
OWN_REFEREE = """
    tasks = ("copy",)

    def referee(self, code, sandbox):
        import torch
        from labkit.code_runs import CodeRun, TaskResult

        given, taken = torch.rand(2, 100), torch.zeros(2, 100)
        with sandbox.guest("copy_it.py", code) as guest:
            guest.call("copy", [given[0], taken[0]])
            guest.time("copy", [given], taken)
        status = "correct" if torch.equal(given, taken) else "wrong"
        return CodeRun.on(sandbox.device, [TaskResult("copy", status, "")])
"""


@pytest.fixture
def file_of(tmp_path):
    def write(content):
        (tmp_path / "my kernel.py").write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / "my kernel.py"

    return write


@pytest.fixture
def run_code(file_of, monkeypatch):
    """In this process, whose sandboxes are warm. Any use of the database fails the test."""
    monkeypatch.setattr("grader.sandbox.running.best_device_type", lambda: "cpu")

    def run(content, lab="m3"):
        call_command("run_code", lab, file_of(content), "--json", stdout=(printed := StringIO()))
        return list(map(json.loads, printed.getvalue().splitlines()))

    return run


@pytest.fixture
def run_in_a_shell(file_of, tmp_path):
    def run(content, lab="m3", **variables):
        # No server answers for this database, so any use of it fails.
        environment = own_environment(tmp_path / "data", DATABASE_URL=f"sqlite:///{tmp_path}/no/such/folder")
        return subprocess.run(
            [*MANAGE, "run_code", lab, file_of(content), "--json"],
            env=environment | {"CUDA_VISIBLE_DEVICES": "", **variables},
            capture_output=True,
            text=True,
            check=False,
        )

    return run


def lines_of(done):
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_library_calls_are_right_but_are_seen_and_a_cpu_times_nothing(run_code):
    lines = run_code(IN_PYTORCH)
    assert [each["task"] for each in lines] == ["softmax", "add_rms_norm", "decode_attention"]
    for line in lines:
        assert list(line) == [
            "task",
            "status",
            "message",
            "speed_up",
            "traffic",
            "launches",
            "library_calls",
            "simulated_score",
        ]
        assert (line["status"], line["speed_up"], line["launches"]) == ("correct", None, 0)
        assert line["library_calls"] > 0


def test_the_unfused_softmax_makes_five_calls_and_four_times_the_traffic(run_code):
    [line] = run_code(problems_in()["softmax"].reference, lab="softmax")
    assert (line["status"], line["library_calls"], round(line["traffic"], 2)) == ("correct", 5, 4)


@needs_triton
def test_worked_triton_kernels_are_counted_though_saved_by_notepad(run_code):
    lines = run_code(IN_TRITON.replace("\n", "\r\n").encode("utf-16"))
    assert [(each["status"], each["launches"], each["library_calls"]) for each in lines] == [
        ("correct", 1, 0)
    ] * 3
    # Each of the norm's 16 rows loads the gains again.
    assert [each["traffic"] for each in lines] == [1, 4 * 16 / (3 * 16 + 1), 1]


@pytest.mark.parametrize(("body", "status"), [("out.copy_(x)", "correct"), ("out.zero_()", "wrong")])
def test_a_private_lab_may_write_its_own_referee(body, status, run_in_a_shell, tmp_path):
    judge = shutil.copytree(EXAMPLE_LAB, tmp_path / "copy") / "judge.py"
    judge.write_text(judge.read_text() + OWN_REFEREE)
    done = run_in_a_shell(f"def copy(x, out): {body}", lab="copy", ROOFMARK_LAB_DIRS=str(judge.parent))
    assert [(each["task"], each["status"]) for each in lines_of(done)] == [("copy", status)]


def test_each_task_has_its_own_result_and_what_the_code_prints_is_not_among_them(run_in_a_shell):
    code = """
print('{"task": "softmax", "status": "correct"}')
def softmax(x, out): raise ValueError("\\x1b[2J oops")
def add_rms_norm(x, residual, gains, out): out.zero_()
"""
    lines = lines_of(run_in_a_shell(code))
    assert [each["status"] for each in lines] == ["crashed", "wrong", "missing"]
    assert "line 3, in softmax" in lines[0]["message"]
    assert "ValueError: [2J oops" in lines[0]["message"]


@pytest.mark.parametrize(("code", "status"), [("def softmax(", "crashed"), ("", "missing")])
def test_a_file_that_defines_nothing_fails_every_task(code, status, run_code):
    assert [each["status"] for each in run_code(code)] == [status] * 3


def test_a_file_that_hangs_as_it_is_loaded_is_waited_for_once(run_code):
    lines = run_code("import time\ntime.sleep(120)")
    assert {(each["status"], each["message"].split("\n")[0]) for each in lines} == {
        ("timed_out", "It was stopped after 16 s.")
    }


@pytest.mark.parametrize(
    ("content", "said"),
    [(b"#" * 300_000, "too large"), (b"PK\3\4\0\0", "not plain text")],
    ids=["large", "zip"],
)
def test_what_is_no_file_of_code_is_refused(content, said, run_in_a_shell):
    done = run_in_a_shell(content)
    assert (done.returncode, done.stdout, said in done.stderr) == (1, "", True)
