"""A server that is behind makes nobody late."""

from datetime import timedelta

from django.utils import timezone

from assess import actions
from assess.models import Attempt
from jobs.arrivals import BUSY_REQUESTS_PER_SECOND, Backlog, arrived, site_is_busy
from jobs.models import HEARTBEAT_SECONDS, WebProcess
from tests.assess.helpers import answer_to, answer_url, leave_seconds, put, set_rules


def ago(seconds):
    return timezone.now() - timedelta(seconds=seconds)


def test_an_exam_stays_open_for_a_save_that_arrived_in_time(attempt, own, monkeypatch):
    monkeypatch.setattr("assess.actions.ending.PATIENCE", timedelta())
    leave_seconds(attempt, -30)
    behind = WebProcess.objects.create(
        host="web", pid=1, seen_at=ago(0), answered_up_to=ago(31), requests_per_second=0
    )
    actions.submit_overdue(Attempt.objects.all())
    assert own.post(f"/api/v1/attempts/{attempt.pk}/submit/").json()["is_being_marked"]

    with arrived(ago(31)):
        assert (
            put(own, answer_url(answer_to(attempt, "rate")), value="1234 GB/s", base_revision=0).status_code
            == 200
        )
    assert put(own, answer_url(answer_to(attempt, "plan")), value="Late.", base_revision=0).status_code == 409

    behind.answered_up_to = ago(0)
    behind.save()
    actions.submit_overdue(Attempt.objects.all())
    assert Attempt.objects.submitted().get().points_earned == 1


def test_a_web_process_that_has_fallen_silent_holds_no_exam_open(attempt):
    leave_seconds(attempt, -30)
    WebProcess.objects.create(
        host="web", pid=1, seen_at=ago(60), answered_up_to=ago(60), requests_per_second=0
    )
    actions.submit_overdue(Attempt.objects.all())
    assert Attempt.objects.submitted().exists()


def test_a_backlog_reports_its_oldest_unanswered_write(db):
    backlog = Backlog()
    with (
        backlog.request(is_write=False),
        backlog.request(is_write=True) as first,
        backlog.request(is_write=True),
    ):
        backlog.report()
        assert WebProcess.objects.get().answered_up_to == first
    backlog.report()
    assert WebProcess.objects.get().answered_up_to > first


def test_an_exam_is_started_on_the_terms_that_held_when_the_request_arrived(candidate, api):
    set_rules(candidate, due_at=ago(10), late_steps=[{"days": 1, "percent": 80}])
    with arrived(ago(11)):
        reply = api(candidate).post("/api/v1/modules/m1/attempts/")
    assert (reply.status_code, Attempt.objects.get().credit_percent) == (200, 100)


def test_a_rush_is_reported_without_waiting_for_the_heartbeat(db):
    backlog = Backlog()
    backlog.report()
    for _ in range(BUSY_REQUESTS_PER_SECOND * HEARTBEAT_SECONDS):
        assert not backlog.is_rushed
        with backlog.request(is_write=True):
            pass
    assert (backlog.is_rushed, site_is_busy()) == (True, False)
    backlog.report()
    assert (backlog.is_rushed, site_is_busy()) == (False, True)
