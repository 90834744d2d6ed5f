"""One event is stored with each change of a grade, and with nothing else."""

from functools import partial
from unittest.mock import patch

import pytest

from accounts.grade_causes import changing_grades
from accounts.models import GradedItem, ItemType
from assess import actions
from assess.actions.reviewing import Marking, mark_as_reviewer
from assess.models import Attempt
from integrations.webhooks.models import Delivery, Endpoint
from jobs.queues import CROWD_WAITS, sweep
from labs.actions.deciding import Ruling, decide
from labs.models import Submission
from progress.models import Standing
from progress.rule import Summary
from review.marking.appeals import appeal_mark, appeal_verdict, settle_mark_appeal, settle_verdict_appeal
from tests.assess.helpers import (
    answer_to,
    leave_seconds,
    offer_sample_module,
    open_attempt,
    submitted_attempt,
)
from tests.assess.test_races import at_once
from tests.labs.helpers import graded, queued
from tests.progress.events import hearing_grades
from tests.review.marking.helpers import reported
from tests.review.regrades.conftest import add_failing_check, edit_content  # noqa: F401
from tests.review.regrades.helpers import applied, previewed_attempt, previewed_submission
from tests.synthetic.bundles import synthetic_m0
from tests.workers import let_time_pass, lose_messages, take_messages

EXAM = GradedItem(ItemType.EXAM, "sample")
LAB = GradedItem(ItemType.LAB, "m0")


@pytest.fixture(autouse=True)
def events(transactional_db, settings):
    offer_sample_module(settings)
    lose_messages()
    with hearing_grades() as heard:
        yield heard


def gains(events):
    points = [event.summary["points_earned"] for event in events]
    return [round(each - points[0], 2) for each in points]


def results(events):
    return [event.summary["result"] for event in events]


def test_submitting_says_whose_grade_for_what_and_how_much(candidate, events):
    attempt = submitted_attempt(candidate, "sample")
    actions.submit_attempt(attempt)
    [event] = events
    assert (event.membership, event.item) == (candidate.membership, EXAM)
    assert Summary(**event.summary) == Summary(
        attempt.result, attempt.percent, attempt.points_earned, attempt.points_possible, is_provisional=True
    )


def test_time_running_out_is_announced_by_the_task(candidate, events):
    leave_seconds(open_attempt(candidate, "sample"), -60)
    assert events == []
    actions.submit_overdue(Attempt.objects.all())
    assert results(events) == ["not_passed"]


def test_a_better_try_is_announced_and_a_worse_or_equal_one_is_not(candidate, events):
    for rate in ["5 GB/s", "1234 GB/s", "5 GB/s", "1234 GB/s"]:
        submitted_attempt(candidate, "sample", rate=rate)
    assert gains(events) == [0, 1]


def test_a_self_assessment_a_mark_and_an_appeal_are_each_announced(candidate, reviewer, events):
    plan = answer_to(submitted_attempt(candidate, "sample"), "plan")
    actions.self_assess(plan, ["warm", "sync"])
    mark = mark_as_reviewer(plan, reviewer, Marking(None))
    mark = mark_as_reviewer(plan, reviewer, Marking(mark.pk, comment="The same points, with a comment."))
    settle_mark_appeal(
        appeal_mark(plan, "Why?"), reviewer, Marking(mark.pk, ["warm", "sync"], comment="Yes.")
    )
    assert gains(events) == [0, plan.part.points, 0, plan.part.points]


def test_marks_in_one_change_are_one_event(candidate, events):
    attempt = submitted_attempt(candidate, "sample")
    with changing_grades():
        for ticked in (["warm"], ["warm", "sync"]):
            actions.self_assess(answer_to(attempt, "plan"), ticked)
    assert gains(events) == [0, answer_to(attempt, "plan").part.points]


def test_a_regrade_that_lowers_the_best_attempt_announces_the_next_best(
    candidate,
    reviewer,
    events,
    edit_content,  # noqa: F811
):
    attempt = submitted_attempt(candidate, "sample")
    submitted_attempt(candidate, "sample", rate="5 GB/s")
    edit_content("copy.yaml", 'key: "1234"', 'key: "2000"')
    regrade = previewed_attempt(reviewer, attempt)
    assert gains(events) == [0]
    applied(reviewer, regrade)
    assert gains(events) == [0, -1]


def test_a_labs_report_regrade_and_decision_are_each_announced(
    candidate,
    reviewer,
    events,
    add_failing_check,  # noqa: F811
):
    submission = graded(candidate)
    assert events[0].item == LAB
    first = submission.verdict
    add_failing_check()
    applied(reviewer, previewed_submission(reviewer, submission))
    submission.refresh_from_db()
    decide(submission, reviewer, Ruling(None, submission.report_id, "passed", "I watched it run."))
    assert results(events) == [first, "failed", "passed"]
    assert Summary(**events[-1].summary) == Summary("passed", 100)


def test_an_upload_changes_no_grade_and_nor_does_a_second_failure(candidate, events):
    reported(candidate, "failed")
    queued(candidate, synthetic_m0().with_untouched_explanation())
    reported(candidate, "failed")
    reported(candidate, "rejected")
    assert results(events) == ["failed"]


def test_a_won_appeal_of_a_verdict_is_announced(candidate, reviewer, events):
    submission = reported(candidate, "rejected")
    ruling = Ruling(None, submission.report_id, "passed", "You are right.")
    settle_verdict_appeal(appeal_verdict(submission, "It ran."), reviewer, ruling)
    assert results(events) == ["rejected", "passed"]


def test_two_who_notice_a_change_at_once_announce_it_once(candidate, events):
    reported(candidate, "failed")
    Submission.objects.update(verdict="passed")
    at_once(*[Submission.objects.get().save] * 2)
    assert results(events) == ["failed", "passed"]


def test_two_changes_at_once_both_reach_the_total(candidate):
    attempt = open_attempt(candidate, "sample")
    at_once(partial(actions.submit_attempt, attempt), partial(reported, candidate, "passed"))
    assert Standing.objects.get(membership__user=candidate).total == 50


def test_a_crash_keeps_a_batch_of_exams_with_all_its_events_or_neither(candidate, outsider):
    Endpoint.objects.create(cohort=candidate.cohort, url="https://example.org/", events=["grade.changed"])
    for user in (candidate, outsider):
        leave_seconds(open_attempt(user, "sample"), -60)

    def killed_in(where):
        with patch(where, side_effect=SystemExit), pytest.raises(SystemExit):
            actions.submit_overdue(Attempt.objects.all())
        return Attempt.objects.submitted().count(), Delivery.unfinished().count()

    assert killed_in("integrations.webhooks.events.enqueue_new") == (0, 0)
    assert killed_in("celery.app.base.Celery.send_task") == (2, 2)


def test_a_crowds_events_wait_a_little_and_are_then_all_sent(candidate, outsider, monkeypatch):
    monkeypatch.setattr("jobs.queues.SENT_AT_ONCE", 1)
    Endpoint.objects.create(cohort=candidate.cohort, url="https://example.org/", events=["grade.changed"])
    for user in (candidate, outsider):
        leave_seconds(open_attempt(user, "sample"), -60)
    actions.submit_overdue(Attempt.objects.all())
    sweep()
    assert list(take_messages("outbound")) == []
    let_time_pass(seconds=CROWD_WAITS.total_seconds())
    sweep()
    assert len(list(take_messages("outbound"))) == 2
