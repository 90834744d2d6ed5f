"""A request for an attempt's page waits in the event loop while the scheduler closes the attempt."""

import asyncio
from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.terms import GRACE
from assess import actions
from assess.models import Attempt
from roofmark.closing_exams import LONGEST_HOLD, ClosingExams
from tests.assess.helpers import leave_seconds, open_attempt

JUST_OVERDUE = -GRACE.total_seconds() - 1


@pytest.fixture
def attempt(candidate, time_machine):
    time_machine.move_to(timezone.now(), tick=False)
    return open_attempt(candidate, "m1")


@pytest.fixture
def exams():
    return ClosingExams()


@pytest.fixture
def ask_for(exams):
    """Sends a request, and returns a function that takes the server's next turn and says if it is held."""
    with asyncio.Runner() as runner:

        def ask(path):
            def is_held():
                exams.refresh()
                exams.release_those_due()
                runner.run(asyncio.sleep(0))
                if request.done():
                    request.result()
                return not request.done()

            exams.refresh()
            request = runner.get_loop().create_task(exams.hold(path))
            return is_held

        yield ask


def test_each_request_is_held_until_its_own_attempt_is_closed(attempt, outsider, ask_for):
    other = open_attempt(outsider, "m1")
    for each in (attempt, other):
        leave_seconds(each, JUST_OVERDUE)
    requests = [ask_for(each.get_absolute_url()) for each in (attempt, attempt, other)]
    assert all(is_held() for is_held in requests)
    actions.submit_overdue(Attempt.objects.of(attempt.candidate))
    assert [is_held() for is_held in requests] == [False, False, True]


def test_it_goes_on_if_more_time_is_given(attempt, ask_for):
    leave_seconds(attempt, JUST_OVERDUE)
    is_held = ask_for(attempt.get_absolute_url())
    assert is_held()
    leave_seconds(attempt, 60)
    assert not is_held()


def test_it_goes_on_without_a_scheduler_and_is_not_held_again(attempt, ask_for, time_machine):
    leave_seconds(attempt, JUST_OVERDUE)
    is_held = ask_for(attempt.get_absolute_url())
    assert is_held()
    time_machine.shift(LONGEST_HOLD)
    assert not is_held()
    assert not ask_for(attempt.get_absolute_url())()


@pytest.mark.parametrize("seconds", [60, -1])
def test_nothing_is_held_while_saves_are_taken(attempt, ask_for, seconds):
    leave_seconds(attempt, seconds)
    assert not ask_for(attempt.get_absolute_url())()


@pytest.mark.parametrize(
    "path",
    ["/attempts/{}/submit/", "/api/v1/attempts/{}/", "/api/v1/attempts/{}/answers/1/", "/no-such-page/"],
)
def test_no_other_route_is_held(attempt, ask_for, path):
    leave_seconds(attempt, JUST_OVERDUE)
    assert not ask_for(path.format(attempt.pk))()


def test_reports_are_awaited_only_until_one_is_past_the_grace(attempt, exams):
    leave_seconds(attempt, JUST_OVERDUE)
    exams.refresh()
    end_of_grace = attempt.deadline_at + GRACE
    assert exams.any_takes_saves_from(end_of_grace)
    assert not exams.any_takes_saves_from(end_of_grace + timedelta(microseconds=1))
