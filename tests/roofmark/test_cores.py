"""Which cores the web processes run on."""

import os
import subprocess
import sys

import pytest

from roofmark.cores import Cores
from tests.service import CHECKOUT

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="it needs Linux and two cores"
)

# On two cores, it starts two processes, replaces the second, and prints where each could run.
THREE_STARTS = """
import multiprocessing, os, sys, time
from roofmark.cores import Cores

os.sched_setaffinity(0, allowed := sorted(os.sched_getaffinity(0))[:2])
cores, fork = Cores(int(sys.argv[1])), multiprocessing.get_context("fork")

def start():
    is_placed = fork.Event()
    process = fork.Process(target=lambda: (cores.take_one(), is_placed.set(), time.sleep(60)), daemon=True)
    process.start()
    is_placed.wait(60)
    print(sorted(map(allowed.index, os.sched_getaffinity(process.pid))))
    return process

first, second = start(), start()
second.kill()
second.join()
start()
"""


@pytest.mark.parametrize(
    ("processes", "places"), [(2, [[0], [1], [1]]), (1, 3 * [[0, 1]]), (3, 3 * [[0, 1]])]
)
def test_each_has_its_own_only_where_there_is_one_for_each(processes, places):
    command = [sys.executable, "-c", THREE_STARTS, str(processes)]
    assert subprocess.check_output(command, cwd=CHECKOUT, text=True).splitlines() == list(map(str, places))


def test_a_process_that_may_not_choose_its_core_says_so_and_goes_on(monkeypatch, caplog):
    def refuse(process, cores):
        raise PermissionError("not permitted here")

    monkeypatch.setattr("os.sched_setaffinity", refuse)
    Cores(len(os.sched_getaffinity(0))).take_one()
    [message] = caplog.messages
    assert message.endswith("so it uses any: not permitted here")
