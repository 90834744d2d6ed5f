"""Autosave and the countdown in a real browser, with a network that misbehaves."""

import re
from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from assess.actions import reopen_attempt, save_answer, submit_attempt, submit_overdue
from assess.drafts import Draft
from assess.models import Attempt
from tests.assess.helpers import answer_to, answer_url, leave_seconds, offer_sample_module, open_attempt
from tests.browser.site import Site


@pytest.fixture
def attempt(site, candidate, settings):
    offer_sample_module(settings)
    candidate.refresh_from_db()
    site.sign_in(candidate)
    attempt = open_attempt(candidate, "sample")
    site.open(f"/attempts/{attempt.pk}/answers/")
    return attempt


def box(page):
    return page.get_by_label("Number and unit")


def type_and_leave(page, text):
    box(page).fill(text)
    box(page).blur()


def come_back(page):
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


def expect_state(page, state):
    expect(page.locator("#save-state")).to_have_text(state)


def stored(attempt):
    return answer_to(attempt, "rate").value


def test_the_last_draft_is_marked_when_time_runs_out_whatever_the_devices_clock(attempt, page, monkeypatch):
    monkeypatch.setattr("assess.models.attempt.GRACE", timedelta(0))
    monkeypatch.setattr("assess.templatetags.assess.GRACE", timedelta(0))
    monkeypatch.setattr("assess.actions.ending.GRACE", timedelta(0))
    monkeypatch.setattr("assess.actions.ending.LAST_SAVES_ARRIVE_WITHIN", timedelta(0))
    page.clock.install(time=timezone.now() + timedelta(hours=2))
    leave_seconds(attempt, 1800)
    page.reload()
    box(page).fill("1.234 TB/s")
    expect(page.get_by_role("timer")).to_contain_text(re.compile(r"30:00|2\d:"))
    expect(page.get_by_text("Read as 1.234")).to_be_visible()
    expect_state(page, "Saved")
    leave_seconds(attempt, 0)
    page.clock.fast_forward("30:00")
    expect(page.get_by_role("heading", name="Being marked")).to_be_visible()
    submit_overdue(Attempt.objects.all())
    expect(page.get_by_role("region", name="Score")).to_be_visible()
    assert Attempt.objects.get().points_earned == 1


def test_an_overtaken_save_loses_and_a_failed_one_is_shown_and_tried_again(attempt, page):
    url, held = "**" + answer_url(answer_to(attempt, "rate")), []
    page.route(url, lambda route: held.append(route), times=1)
    type_and_leave(page, "1 GB/s")
    expect_state(page, "Saving…")
    type_and_leave(page, "2 GB/s")
    expect_state(page, "Saved")
    assert held[0].fetch().status == 200
    held[0].abort()
    assert stored(attempt) == "2 GB/s"

    page.route(url, lambda route: route.abort(), times=1)
    type_and_leave(page, "3 GB/s")
    expect_state(page, "Trying again")
    expect_state(page, "Saved")
    assert stored(attempt) == "3 GB/s"


@pytest.mark.parametrize(
    ("choice", "kept"),
    [
        ("Keep what I wrote here", "2 GB/s"),
        ("Keep the saved answer", "1 GB/s"),
        pytest.param(
            "Keep what I wrote here",
            "2 GB/s",
            marks=pytest.mark.browser_context_args(java_script_enabled=False),
        ),
    ],
)
def test_an_older_tab_shows_both_texts_until_one_is_chosen(attempt, page, choice, kept):
    newer = page.context.new_page()
    newer.goto(page.url)
    box(newer).fill("1 GB/s")
    newer.get_by_role("button", name="Finish").click()
    newer.wait_for_url("**/submit/")
    newer.close()

    box(page).fill("2 GB/s")
    page.get_by_role("button", name="Finish").press("Enter")
    expect(page.get_by_role("blockquote")).to_have_text("1 GB/s")
    expect(box(page)).to_have_value("2 GB/s")
    assert stored(attempt) == "1 GB/s"

    page.get_by_role("button", name=choice).press("Enter")
    expect(page.get_by_role("blockquote")).to_be_hidden()
    expect(box(page)).to_have_value(kept)
    page.get_by_role("button", name="Finish").press("Enter")
    page.wait_for_url("**/submit/")
    assert stored(attempt) == kept


def test_what_is_typed_offline_or_signed_out_is_saved_on_coming_back(attempt, site, page, candidate):
    page.context.set_offline(True)
    type_and_leave(page, "1 GB/s")
    expect_state(page, "Offline")
    page.context.set_offline(False)
    expect_state(page, "Saved")

    page.context.clear_cookies()
    type_and_leave(page, "2 GB/s")
    expect_state(page, "Signed out")
    Site(page.context.new_page(), site.url).sign_in_by_the_form(candidate)
    page.get_by_role("button", name="Save", exact=True).click()
    expect_state(page, "Saved")
    assert stored(attempt) == "2 GB/s"


@pytest.mark.browser_context_args(timezone_id="Asia/Tokyo", locale="en-GB")
def test_the_deadline_is_in_the_readers_zone_and_a_warning_is_given_once(attempt, page):
    leave_seconds(attempt, 1800)
    page.reload()
    expect(page.get_by_role("timer")).to_contain_text(re.compile(r"30:00|2\d:"))
    expect(page.get_by_role("alert")).to_be_empty()
    leave_seconds(attempt, 60)
    type_and_leave(page, "1 GB/s")
    expect(page.get_by_role("alert")).to_have_text("Less than 1 minute left.")
    expect(page.locator(".lead time")).to_contain_text("GMT+9")


def test_a_due_date_that_is_set_meanwhile_brings_a_clock(attempt, page):
    expect(page.get_by_role("timer")).to_be_hidden()
    leave_seconds(attempt, 1800)
    type_and_leave(page, "1 GB/s")
    expect(page.get_by_role("timer")).to_contain_text(re.compile(r"30:00|2\d:"))


def test_an_unsettled_conflict_ends_with_the_exam_and_is_saved_if_that_reopens(attempt, page, reviewer):
    save_answer(answer_to(attempt, "rate"), Draft("1 GB/s"))
    type_and_leave(page, "2 GB/s")
    expect(page.get_by_role("blockquote")).to_be_visible()
    submit_attempt(attempt)
    saves = []
    page.on("request", lambda request: request.method == "PUT" and saves.append(request))
    for _ in range(2):
        with page.expect_response("**/clock/"):
            come_back(page)
        expect(page.get_by_role("link", name="See your result")).to_be_visible()
    expect(page.get_by_role("blockquote")).to_be_hidden()
    expect(box(page)).to_have_value("2 GB/s")
    assert saves == []

    reopen_attempt(attempt, reviewer, 10, "Submitted by mistake.")
    come_back(page)
    page.get_by_role("button", name="Keep what I wrote here").click()
    expect_state(page, "Saved")
    assert stored(attempt) == "2 GB/s"


def test_a_refused_save_is_sent_again_though_the_clock_never_saw_the_exam_end(attempt, page, reviewer):
    submit_attempt(attempt)
    type_and_leave(page, "2 GB/s")
    expect_state(page, "Not saved")
    reopen_attempt(attempt, reviewer, 10, "Submitted by mistake.")
    come_back(page)
    expect_state(page, "Saved")
    assert stored(attempt) == "2 GB/s"


def test_a_rest_puts_off_saves_during_typing_but_not_the_last_edit(attempt, page):
    def ask_for_a_rest(route):
        reply = route.fetch()
        route.fulfill(response=reply, headers=reply.headers | {"Next-Save-After": "600"})

    page.route("**" + answer_url(answer_to(attempt, "rate")), ask_for_a_rest)
    type_and_leave(page, "1 GB/s")
    expect_state(page, "Saved")
    box(page).fill("2 GB/s")
    page.wait_for_timeout(1500)
    assert stored(attempt) == "1 GB/s"
    box(page).blur()
    expect_state(page, "Saved")
    assert stored(attempt) == "2 GB/s"


def test_once_time_is_up_with_no_network_the_page_promises_no_save(attempt, page):
    page.clock.install()
    leave_seconds(attempt, 600)
    page.reload()
    page.context.set_offline(True)
    type_and_leave(page, "1 GB/s")
    expect_state(page, "Offline")
    page.clock.fast_forward("11:00")
    expect_state(page, "Not saved")
    expect(page.locator("#save-trouble")).to_contain_text("Time is up")
