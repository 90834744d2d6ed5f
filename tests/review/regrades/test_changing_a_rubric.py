"""An owner changes a rubric, sees the marks that it touches, and applies it to them."""

import pytest

from accounts.actions import ensure_user
from accounts.joining import work_in
from accounts.models import CohortRole, Role
from assess.actions.ending import reopen_attempt, submit_attempt
from assess.actions.reviewing import Marking, mark_as_reviewer, mark_group
from assess.models import WaitingProse
from review.cohorts.actions import copy_cohort
from review.regrades.models import Regrade
from tests.assess.helpers import answer_to, open_attempt, set_rules, submitted_attempt
from tests.pages import Tab
from tests.review.marking.helpers import fresh, writers
from tests.review.regrades.helpers import applied, effects, previewed_question, worked

# A textarea's own words, which a Tab does not hold.
AS_WRITTEN = {
    "text-warm": "Warms up first.",
    "text-sync": "Waits for the device.",
    "text-repeat": "Takes several samples.",
}


@pytest.fixture
def reviewer(db):
    """An admin, since the tests' candidates are in the default cohort, which nobody else may change."""
    return ensure_user("reviewer", Role.ADMIN)


@pytest.fixture
def plans(candidate, reviewer):
    """Ticked for warming up, ticked for waiting, and unmarked. Any two points earn the full 1.5."""
    set_rules(candidate, module_ids=["sample"], allows_self_assessment=False)
    answers = [answer_to(attempt, "plan") for attempt in writers(3)]
    for answer, point in zip(answers, ["warm", "sync"], strict=False):
        mark_as_reviewer(answer, reviewer, Marking(None, [point], comment="Half."))
    return answers


@pytest.fixture
def form(candidate, reviewer, signed_in):
    path = f"/review/regrades/cohorts/{candidate.cohort_id}/rubrics/sample.design/plan/"
    return lambda: Tab(signed_in(reviewer), path, "seen")


def previewed(tab, **changes):
    assert tab.send(**AS_WRITTEN | {"reason": "It matters more."} | changes).status_code == 302
    return worked(Regrade.objects.latest("pk"))


def points_of(answers):
    return [mark.points if (mark := fresh(answer).mark) else None for answer in answers]


def test_the_preview_shows_the_marks_that_it_touches_and_changes_none(plans, form, reviewer, signed_in):
    regrade = previewed(form(), **{"weight-warm": 2})
    assert [bool(row.details) for row in regrade.rows.order_by("id")] == [True, False, False]
    assert "Its mark goes from 0.75 to 1.5." in signed_in(reviewer).get(regrade.get_absolute_url()).text
    assert points_of(plans) == [0.75, 0.75, None]


def test_applying_it_adds_marks_and_holds_for_unmarked_answers_and_later_attempts(
    plans, form, reviewer, candidate
):
    before = fresh(plans[0].question.attempt).points_earned
    applied(reviewer, previewed(form(), **{"weight-warm": 2}))
    assert [(mark.points, mark.occasion) for mark in plans[0].marks.all()] == [
        (0.75, "marking"),
        (1.5, "regrade"),
    ]
    assert fresh(plans[0].question.attempt).points_earned == before + 0.75
    later = answer_to(submitted_attempt(candidate, "sample"), "plan")
    assert [
        mark_as_reviewer(each, reviewer, Marking(None, ["warm"])).points for each in (plans[2], later)
    ] == [1.5] * 2


def test_marks_and_attempts_made_since_the_preview_are_covered(plans, form, reviewer, candidate):
    regrade = previewed(form(), **{"weight-warm": 2})
    late = answer_to(submitted_attempt(candidate, "sample"), "plan")
    for answer in (plans[2], late):
        mark_as_reviewer(answer, reviewer, Marking(None, ["warm"]))
    applied(reviewer, regrade)
    assert points_of([*plans, late]) == [1.5, 0.75, 1.5, 1.5]


def test_an_exam_that_is_open_meanwhile_is_marked_by_the_new_rubric(plans, form, reviewer, candidate):
    attempt = open_attempt(candidate, "sample")
    applied(reviewer, previewed(form(), **{"weight-warm": 2}))
    assert answer_to(attempt, "plan").part.rubric_version == fresh(plans[2]).part.rubric_version


def test_a_new_point_can_send_marked_answers_back_to_the_queue(plans, form, reviewer):
    applied(reviewer, previewed(form(), **{"text-_new": "Pins the clocks.", "needs_rereading": "on"}))
    assert WaitingProse.objects.filter(part_id="plan").count() == 3
    first = fresh(plans[0])
    assert (first.mark.ticked, first.part.rubric[-1].text) == (["warm"], "Pins the clocks.")
    mark_as_reviewer(first, reviewer, Marking(first.mark_id, ["warm", first.part.rubric[-1].id]))
    assert (points_of([first]), WaitingProse.objects.filter(part_id="plan").count()) == ([1.5], 2)


def test_a_sheet_that_was_open_under_the_old_rubric_saves_nothing(plans, form, reviewer, signed_in):
    sheet = Tab(signed_in(reviewer), f"/review/answers/{plans[2].pk}/", "ticked")
    applied(reviewer, previewed(form(), **{"text-warm": "Discards the first run."}))
    assert sheet.send_and_stay(ticked="warm").status_code == 409
    assert "Discards the first run." in sheet.text
    assert sheet.send().status_code == 302


def test_a_stale_form_comes_back_with_both_changes(plans, form, reviewer):
    stale = form()
    applied(reviewer, previewed(form(), **{"weight-warm": 2, "text-_new": "Pins the clocks."}))
    response = stale.send_and_stay(**AS_WRITTEN | {"text-sync": "My own words."}, reason="Why")
    points = [(text.value(), str(weight.value())) for text, weight, _ in response.context["form"].rows()]
    assert (response.status_code, points[0][1]) == (409, "2")
    assert "“Weight of point 1” is now 2" in response.text
    assert (points[1], points[3]) == (("My own words.", "1"), ("Pins the clocks.", "1"))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"needed": 9}, "weigh only 3"),
        ({f"weight-{each}": 0 for each in ("warm", "sync", "repeat")}, "at least one"),
    ],
)
def test_a_rubric_that_cannot_be_met_is_refused(changes, message, plans, form):
    assert message in form().send(**AS_WRITTEN, **changes, reason="Why").text
    assert not Regrade.objects.exists()


def test_it_outlasts_a_regrade_and_is_copied_with_the_cohort(plans, form, reviewer, candidate):
    applied(reviewer, previewed(form(), **{"weight-warm": 2}))
    assert set(effects(previewed_question(reviewer, candidate.cohort, "sample.design"))) == {"same"}
    newcomer = ensure_user("newcomer")
    work_in(newcomer, copy_cohort(candidate.cohort, "Next", 0, reviewer))
    assert answer_to(open_attempt(newcomer, "sample"), "plan").part.rubric[0].weight == 2


def test_an_answer_that_is_read_again_offers_the_comment_that_it_had(plans, form, reviewer, signed_in):
    applied(reviewer, previewed(form(), **{"text-_new": "Pins the clocks.", "needs_rereading": "on"}))
    assert (
        signed_in(reviewer)
        .get(f"/review/answers/{plans[0].pk}/")
        .context["marking"]
        .comment.startswith("Half.")
    )


def test_a_reopened_attempt_does_not_keep_a_mark_by_the_old_rubric(plans, form, reviewer):
    attempts = [answer.question.attempt for answer in plans[:2]]
    for attempt in attempts:
        reopen_attempt(fresh(attempt), reviewer, 10, "A power cut.")
    applied(reviewer, previewed(form(), **{"weight-warm": 2}))
    assert WaitingProse.objects.filter(answer__in=plans[:2]).count() == 0
    for attempt in attempts:
        submit_attempt(fresh(attempt))
    assert points_of(plans[:2]) == [None, 0.75]
    assert WaitingProse.objects.filter(answer=plans[0]).exists()


def test_the_preview_counts_as_changing_only_the_scores_that_do(plans, form, reviewer, signed_in):
    page = signed_in(reviewer).get(previewed(form(), **{"weight-warm": 2}).get_absolute_url())
    assert list(page.context["tally"]) == [("Would change", 1), ("Same score, would be updated", 2)]


def test_only_an_owner_is_offered_the_button(plans, form, reviewer, signed_in):
    url = previewed(form(), **{"weight-warm": 2}).get_absolute_url()
    helper = ensure_user("assistant", Role.REVIEWER)
    helper.cohort.staff.filter(user=helper).update(role=CohortRole.ASSISTANT)
    assistant = signed_in(helper).get(url).text
    assert "Only an owner of the cohort can apply this." in assistant
    assert "Apply to" not in assistant
    assert "Apply to 3 results" in signed_in(reviewer).get(url).text


def test_answers_that_were_sent_back_keep_their_comments_when_marked_as_a_group(plans, form, reviewer):
    applied(reviewer, previewed(form(), **{"text-_new": "Pins the clocks.", "needs_rereading": "on"}))
    seen = {answer: answer.mark_id for answer in map(fresh, plans)}
    marks = mark_group(seen, reviewer, Marking(None, ["warm"], comment="No clocks."))
    kept = "Half.\n\nThe rubric was changed: It matters more.\n\nNo clocks."
    assert [mark.comment for mark in marks] == [kept, kept, "No clocks."]
