"""A reviewer works through the queue in a real browser."""

import pytest
from playwright.sync_api import expect

from accounts.actions import ensure_user
from accounts.models import Role
from accounts.presets import PRESETS, create_cohort
from tests.assess.helpers import answer_to, offer_sample_module, submitted_attempt
from tests.browser.keyboard import serious_faults, tab_to
from tests.review.marking.helpers import PILE, fresh, reported, writers


@pytest.fixture(autouse=True)
def _sample_module(settings, transactional_db):
    offer_sample_module(settings)


def go_on_with(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def test_ten_answers_are_marked_without_the_mouse(site, reviewer):
    attempts, page = writers(10), site.page
    site.sign_in(reviewer)
    site.open("/review/")
    tab_to(page, page.get_by_role("link", name="Plan a benchmark (a)"))
    go_on_with(page, "Enter")
    assert serious_faults(page) == []
    go_on_with(page, "s")
    expect(page.get_by_label("The answer")).to_have_text("Plan 1")
    go_on_with(page, "b")

    for number in range(10):
        expect(page.get_by_label("The answer")).to_have_text(f"Plan {number}")
        if number % 2:
            page.keyboard.type("13")
            go_on_with(page, "Enter")
        else:
            page.keyboard.type("2csee 1\nand b")
            go_on_with(page, "Control+Enter")

    expect(page.get_by_role("status")).to_have_text("No answer to that question is waiting.")
    marks = [answer_to(attempt, "plan").mark for attempt in attempts]
    expected = [(["sync"], "see 1\nand b"), (["warm", "repeat"], "")] * 5
    assert [(mark.ticked, mark.comment) for mark in marks] == expected


@pytest.mark.browser_context_args(java_script_enabled=False, viewport={"width": 360, "height": 740})
def test_marking_works_on_a_phone_without_script(site, reviewer):
    first, _ = writers(2)
    site.sign_in(reviewer)
    site.open(PILE)
    site.page.get_by_label("Warms up first.").check()
    site.page.get_by_role("button", name="Save and go on").click()
    expect(site.page.get_by_label("The answer")).to_have_text("Plan 1")
    assert answer_to(first, "plan").mark.ticked == ["warm"]


def test_a_reviewer_overrides_a_verdict(site, candidate, reviewer):
    submission, page = reported(candidate, "needs_review"), site.page
    site.sign_in(reviewer)
    site.open("/review/")
    page.get_by_role("link", name="LAB-M0").click()
    page.get_by_role("radio", name="Passed").check()
    page.get_by_label("Says what to try next.").check()
    page.get_by_label("Reason").fill("The samples are the candidate's own.")
    page.get_by_role("button", name="Save the decision").click()
    expect(page.locator(".verdict")).to_contain_text("the automatic verdict: Needs review")
    assert (fresh(submission).verdict, fresh(submission).decision.ticked) == ("passed", ["next"])


def test_an_appeal_is_made_answered_and_told(site, candidate, reviewer):
    attempt, page = submitted_attempt(candidate, "sample", rate="617 GB/s"), site.page
    site.sign_in(candidate)
    site.open(attempt.get_absolute_url())
    page.get_by_role("link", name="Appeal this mark").click()
    page.get_by_label("Why do you think it is wrong?").fill("I counted the read alone, and said so.")
    page.get_by_role("button", name="Send the appeal").click()
    expect(page.locator("#appeals")).to_contain_text("Appeal waiting")

    site.sign_in(reviewer)
    site.open("/review/")
    page.get_by_role("link", name="Time a copy (a)").click()
    page.get_by_role("radio", name="Correct").check()
    page.get_by_label("Reason").fill("That is a fair reading.")
    page.get_by_role("button", name="Answer the appeal").click()
    expect(page.get_by_role("link", name="Appeals 0")).to_be_visible()

    site.sign_in(candidate)
    site.open("/")
    expect(page.get_by_text("The mark has changed. The reason: That is a fair reading.")).to_be_visible()


def test_an_answer_that_is_shown_is_kept_from_the_next_reviewer(site, reviewer):
    writers(2)
    for user, plan in [(reviewer, "Plan 0"), (ensure_user("colleague", Role.REVIEWER), "Plan 1")]:
        site.sign_in(user)
        with site.page.expect_response("**/claim/"):
            site.open(PILE)
        expect(site.page.get_by_label("The answer")).to_have_text(plan)


def test_groups_are_marked_without_the_mouse_and_a_comment_is_used_again(site, reviewer):
    texts = ["It warms up first", "First it warms up", "Never warms up first", "Waits for the device"]
    plans = [
        answer_to(submitted_attempt(ensure_user(f"w{n}"), "sample", plan=text), "plan")
        for n, text in enumerate(texts)
    ]
    page = site.page
    site.sign_in(reviewer)
    site.open("/review/")
    site.follow("Mark in groups")
    expect(page.get_by_role("button", name="Mark 3 answers")).to_be_visible()
    assert serious_faults(page) == []

    while not page.get_by_label(texts[2]).evaluate("box => box === document.activeElement"):
        page.keyboard.press("j")
    page.keyboard.press("Space")
    expect(page.get_by_role("button", name="Mark 2 answers")).to_be_visible()
    page.get_by_label("Save these words").check()
    page.keyboard.type("1cTake several samples.")
    go_on_with(page, "Control+Enter")
    assert [mark and mark.ticked for mark in (fresh(plan).mark for plan in plans)] == [
        ["warm"],
        ["warm"],
        None,
        None,
    ]

    page.get_by_role("button", name="Take several samples.", exact=True).click()
    assert serious_faults(page) == []
    page.get_by_role("button", name="Remove the saved comment").click()
    expect(page.get_by_role("list", name="Saved comments").get_by_role("listitem")).to_have_count(0)
    go_on_with(page, "Enter")
    assert "Take several samples." in [mark.comment for plan in plans[2:] if (mark := fresh(plan).mark)]


def test_after_the_browsers_back_a_groups_button_counts_the_answers_that_are_ticked(site, reviewer):
    ids, page = [answer_to(attempt, "plan").pk for attempt in writers(3)], site.page
    site.sign_in(reviewer)
    site.open(f"/review/groups/sample.design/plan/{'-'.join(map(str, ids))}/")
    page.keyboard.type("1j ")
    site.press("Mark 2 answers")
    page.go_back()
    expect(page.locator("#save-group")).to_have_text("Mark 1 answer")
    assert [int(box.input_value()) for box in page.locator("[name=kept]:checked").all()] == ids[:1]


def test_moving_on_after_a_digit_starts_from_the_answer_that_was_read_last(site, reviewer):
    ids, page = [answer_to(attempt, "plan").pk for attempt in writers(3)], site.page
    site.sign_in(reviewer)
    site.open(f"/review/groups/sample.design/plan/{'-'.join(map(str, ids))}/")
    page.keyboard.type("jj1j")
    expect(page.locator("[name=kept]").nth(2)).to_be_focused()


def test_the_queues_choice_of_cohort_keeps_its_button_on_one_line(site, reviewer):
    create_cohort("Synthetic class", PRESETS["course"], reviewer)
    site.sign_in(reviewer)
    site.open("/review/")
    button = site.page.get_by_role("button", name="Show").bounding_box()
    assert button["height"] < button["width"] * 0.75
