"""Work that was waiting in a database of the last release."""

import uuid
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from jobs.models import Heartbeat
from labs.models import Requeue, Rerun, State, Submission
from tests.migrating import migrated_only_to
from tests.workers import ALL_QUEUES, run_workers, sweep_now

RELEASED = [("review", "0001_initial"), ("labs", "0001_initial"), ("accounts", "0003_token")]


@pytest.fixture
def released():
    with migrated_only_to(*RELEASED) as make:
        yield make


@pytest.mark.slow
def test_waiting_mail_re_runs_heartbeats_and_past_regrades_are_carried_over(released, mailoutbox):
    now = timezone.now()
    cohort = released("accounts.Cohort", name="Autumn")
    user = released("accounts.User", username="sam", email="sam@example.org", cohort=cohort)
    for awaits in (True, False):
        released("accounts.Notice", user=user, subject=f"Awaits: {awaits}", awaits_mailing=awaits)
        released("accounts.Invitation", cohort=cohort, email=f"{awaits}@example.org", awaits_mailing=awaits)
    submission = released("labs.Submission", candidate=user, cohort=cohort, size=1, state="awaiting_gpu")
    lease_ends_at = now + timedelta(hours=1)
    for state in ("waiting", "running", "done", "failed"):
        lease = {"lease": uuid.uuid4(), "lease_ends_at": lease_ends_at} if state == "running" else {}
        released("labs.Rerun", submission=submission, kind=state, state=state, arguments={}, **lease)
    gpu = released(
        "labs.GpuWorker", id=uuid.uuid4(), device={"name": "Synthetic card"}, seen_at=lease_ends_at
    )
    released("labs.Heartbeat", name="slow@host", queues=["slow"], seen_at=now)
    regrade = released("review.Regrade", cohort=cohort, reason="Fixed.", decided_by=user, decided_at=now)
    row = {"regrade": regrade, "candidate": user, "submission": submission, "old": "Our error"}
    released("review.RegradeRow", effect="changed", **row)
    released("review.RegradeRow", effect="overtaken", **row)

    call_command("migrate", verbosity=0)
    sweep_now()
    run_workers(ALL_QUEUES)

    assert sorted((mail.to[0], mail.subject) for mail in mailoutbox) == [
        ("True@example.org", "[Roofmark] You are invited to Autumn"),
        ("sam@example.org", "[Roofmark] Awaits: True"),
    ]
    assert [each.state for each in Rerun.unfinished()] == ["waiting", "running"]
    assert Rerun.objects.get(state="running").next_try_at == lease_ends_at
    assert Submission.objects.get().state == State.AWAITING_GPU
    assert ([each.name for each in Rerun.workers()], Rerun.needs_a_worker()) == ([str(gpu.id)], True)
    assert Heartbeat.objects.get(name="slow@host").queues == ["slow"]
    assert list(Requeue.objects.values_list("requested_by", "reason", "created_at")) == [
        (user.pk, "Fixed.", now)
    ]
