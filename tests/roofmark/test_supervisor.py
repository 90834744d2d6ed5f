import signal
import time
from functools import partial

import pytest

from roofmark.supervisor import Child, StartupError


@pytest.fixture(autouse=True)
def keep_the_database(monkeypatch):
    monkeypatch.setattr("django.db.connections.close_all", lambda: None)


def ended(child):
    child.process.join(120)
    return child.process.exitcode


def test_ctrl_c_is_left_to_the_supervisor():
    child = Child("sleeper", partial(time.sleep, 60))
    child.start()

    child.send_signal(signal.SIGINT)
    child.send_signal(signal.SIGTERM)

    assert ended(child) == -signal.SIGTERM
    assert signal.SIGINT not in signal.pthread_sigmask(signal.SIG_BLOCK, [])


def test_a_child_that_fails_as_it_starts_is_named():
    child = Child("scheduler", lambda: 3)
    child.start()
    assert ended(child) == 3
    with pytest.raises(StartupError, match="The scheduler could not start"):
        child.revive()


@pytest.mark.parametrize("runs_once", [True, False])
def test_a_child_that_ends_is_started_again_unless_it_runs_once(runs_once):
    child = Child("demo", lambda: None, runs_once=runs_once)
    child.start()
    first = child.process
    ended(child)
    child.revive()
    assert (ended(child), child.process is first) == (0, runs_once)
