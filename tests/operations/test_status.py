import os
from datetime import timedelta

import pytest
import requests
from django.db import OperationalError
from django.utils import timezone

from accounts.models import Notice
from accounts.notices import notify
from jobs.models import Heartbeat
from jobs.periodic import Periodic, Pulse
from labs.models import Rerun, SandboxRun, State, Submission
from roofmark.celery import app
from tests.labs.helpers import queued
from tests.service import free_port, serving
from tests.stack.servers import Postgres, fill_with_empty_tables

AN_HOUR = timedelta(hours=1)


@pytest.fixture
def status(admin, api):
    """Of a service whose processes have all just been seen."""
    for name, queues in {"grading@host": ["grading"], "slow@host": ["slow"], "scheduler@host": []}.items():
        Pulse(name, queues).beat()
    client = api(admin)
    return lambda: client.get("/api/v1/status/").json()


def codes(status):
    return [problem["code"] for problem in status["problems"]]


def test_a_healthy_service_has_no_problem(status, admin, signed_in):
    assert status()["ok"]
    assert "Nothing needs your attention" in signed_in(admin).get("/status/").text


def test_only_admins_have_the_link(admin, reviewer, signed_in):
    assert 'href="/status/"' in signed_in(admin).get("/").text
    assert 'href="/status/"' not in signed_in(reviewer).get("/").text


def test_mail_that_waits_for_a_retry_is_counted_but_is_no_backlog(status, candidate):
    notify(candidate, "Your appeal", "Upheld", "/")
    Notice.objects.update(created_at=timezone.now() - AN_HOUR, next_try_at=timezone.now() + AN_HOUR)
    now = status()
    assert [(each["name"], each["depth"]) for each in now["queues"]] == [
        ("grading", 0),
        ("outbound", 0),
        ("slow", 1),
        ("suggestions", 0),
        ("gpu", 0),
        ("sandbox", 0),
    ]
    assert (now["ok"], now["queues"][2]["oldest_seconds"]) == (True, 0)


def test_an_old_job_is_a_backlog(status, candidate):
    queued(candidate)
    assert status()["ok"]
    Submission.objects.update(created_at=timezone.now() - AN_HOUR)
    queued(candidate)
    now = status()
    grading = now["queues"][0]
    assert (grading["name"], grading["depth"], grading["oldest_seconds"] // 60) == ("grading", 2, 60)
    assert (now["ok"], codes(now)) == (False, ["backlog"])


@pytest.mark.parametrize(("name", "code"), [("slow@host", "no-worker"), ("scheduler@host", "scheduler")])
def test_a_silent_process_is_a_problem(status, name, code):
    Heartbeat.objects.filter(name=name).update(seen_at=timezone.now() - AN_HOUR)
    assert codes(status()) == [code]


def test_a_sandbox_worker_that_is_gone_is_a_problem_before_anything_waits_for_it(status):
    SandboxRun.rely_on_workers()
    [problem] = status()["problems"]
    assert (problem["code"], "retire_workers sandbox" in problem["advice"]) == ("no-worker", True)


@pytest.mark.parametrize(
    ("waited", "worked", "is_stalled"), [(70, 70, True), (70, 50, False), (50, 70, False)]
)
def test_every_health_check_tells_of_a_worker_that_beats_and_begins_nothing(
    status, candidate, client, settings, tmp_path, waited, worked, is_stalled
):
    settings.HEARTBEAT_FILE = tmp_path / "alive"
    queued(candidate)
    Submission.objects.update(sent_at=timezone.now() - timedelta(seconds=waited))
    pulse = Pulse("grading@host", ["grading"])
    pulse.worked_at -= timedelta(seconds=worked)
    pulse.beat()

    health = client.get("/healthz")
    stalled = (["stalled"], {"status": "stalled", "queues": ["grading"]}, False)
    assert (codes(status()), health.json(), settings.HEARTBEAT_FILE.exists()) == (
        stalled if is_stalled else ([], {"status": "ok"}, True)
    )
    assert health.status_code == 200


def test_a_broker_that_is_down_is_a_problem(status, monkeypatch):
    nobody_home = app.connection_for_write(f"redis://127.0.0.1:{free_port()}/0", transport="redis")
    monkeypatch.setattr(app, "connection_for_write", lambda: nobody_home)
    assert codes(status()) == ["broker"]


def test_held_submissions_are_linked_and_gpu_workers_show_their_cards(status, candidate, admin, signed_in):
    waiting, failed = queued(candidate), queued(candidate)
    Submission.objects.filter(pk=waiting.pk).update(state=State.AWAITING_GPU, next_try_at=None)
    Submission.objects.filter(pk=failed.pk).update(state=State.ERROR, next_try_at=None)
    Rerun.objects.create(submission=waiting, kind="products", arguments={})
    device = {"type": "cuda", "name": "Synthetic card", "software": "torch"}
    Heartbeat.objects.create(name="gpu@host", queues=["gpu"], device=device, seen_at=timezone.now() - AN_HOUR)

    assert codes(status()) == ["no-worker", "errors"]
    page = signed_in(admin).get("/status/").text
    for text in [waiting.get_absolute_url(), failed.get_absolute_url(), "Synthetic card", "grader.reference"]:
        assert text in page


def test_a_heartbeat_that_fails_raises_nothing_and_touches_nothing(settings, tmp_path, monkeypatch, caplog):
    def fail(**fields):
        raise OperationalError("the database is down")

    settings.HEARTBEAT_FILE = tmp_path / "alive"
    monkeypatch.setattr(Heartbeat.objects, "update_or_create", fail)
    Periodic("A heartbeat", Pulse("grading@host", ["grading"]).beat, 10).run_once()
    assert "the database is down" in caplog.text
    assert not settings.HEARTBEAT_FILE.exists()


@pytest.mark.slow
@pytest.mark.skipif(not os.environ.get("ROOFMARK_TEST_STACK"), reason="needs PostgreSQL: make test-stack")
def test_healthz_fails_while_postgresql_is_down_and_recovers(tmp_path):
    with Postgres() as postgres:
        fill_with_empty_tables(postgres.url)
        with serving(tmp_path, DATABASE_URL=postgres.url) as service:
            postgres.stop()
            assert requests.get(f"{service.url}/healthz", timeout=30).status_code == 503
            postgres.start()
            assert requests.get(f"{service.url}/healthz", timeout=30).status_code == 200
