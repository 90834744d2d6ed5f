"""A sitting that is under way when its cohort is archived, or its applicant removed."""

import pytest

from accounts.joining import work_in
from accounts.models import Cohort
from integrations.webhooks.models import Delivery
from labs.models import Submission
from progress.storing import store_what_time_has_changed
from tests.pages import Tab
from tests.review.marking.helpers import add_report
from tests.sitting.helpers import Applicant, scored
from workbench.collecting import collect_ended_sittings

PROBLEMS = ["Problem layer_norm", "Problem scheduler"]


@pytest.fixture(autouse=True)
def _started(screening, ada, at):
    screening.cohort.endpoints.create(
        url="https://hooks.invalid/", events=["grade.changed", "screening.ended"]
    )
    ada.start()
    at(minutes=10)


def last_told():
    told = Delivery.objects.first()
    return told.event, told.data["total"], sorted(told.data["pending"])


def test_after_archiving_every_part_stays_open_and_every_lock_holds(screening, ada):
    screening.set_rules(is_archived=True)
    assert not Delivery.objects.exists()
    ada.run("right", scored(6))
    ada.submit("right")
    assert ada.handed_in == ["right"]
    work_in(ada.user, Cohort.objects.default())
    assert ada.api.send("get", "problems/scheduler/").status_code == 403
    work_in(ada.user, screening.cohort)
    assert ada.api.send("post", "modules/paper/attempts/").status_code == 200


def test_after_archiving_it_ends_on_time_and_what_was_not_done_counts(screening, ada, at, signed_in):
    ben = Applicant.of(screening, "ben", signed_in)
    path = screening.path(f"reports/{ada.user.pk}/adjustments/")
    screening.api.ok("post", path, type="exam", id="paper", percent=90, reason="Sat on paper.")
    screening.set_rules(is_archived=True)
    at(minutes=91)
    store_what_time_has_changed()
    assert last_told() == ("screening.ended", 90, PROBLEMS)
    collect_ended_sittings()
    assert last_told() == ("grade.changed", 30, [])
    assert ada.api.send("post", "problems/scheduler/runs/", code="late").status_code == 403
    at(days=9)
    assert (screening.row(ada.user)["total"], screening.row(ben.user)["total"]) == (30, None)


def test_removal_is_announced_with_the_code_that_is_to_come_and_costs_no_zero(screening, ada, at):
    screening.api.ok("delete", screening.path(f"members/{ada.user.pk}/"))
    assert last_told() == ("screening.ended", None, PROBLEMS)
    assert screening.row(ada.user)["standing"] == "removed"
    at(minutes=11)
    collect_ended_sittings()
    assert last_told() == ("grade.changed", None, [])
    assert set(screening.scores(ada.user).values()) == {("not_due", None)}


def test_after_archiving_one_who_ended_too_soon_can_be_let_go_on(screening, ada):
    screening.set_rules(is_archived=True)
    ada.api.ok("post", "me/finish/")
    screening.grant(ada.user, goes_on=True)
    ada.api.ok("post", "modules/paper/attempts/")


def test_but_nobody_is_given_a_new_sitting(screening, ada, at, signed_in):
    screening.set_rules(is_archived=True)
    at(minutes=91)
    collect_ended_sittings()
    refusal = screening.api.send("patch", screening.path(f"members/{ada.user.pk}/"), goes_on=True)
    page = f"/review/{screening.path(f'members/{ada.user.membership.pk}/')}"
    form = Tab(signed_in(screening.teacher), page, "goes_on").send_and_stay(goes_on="on", extra_tries="7")
    assert (refusal.status_code, screening.row(ada.user)["total"]) == (409, 0)
    assert ("so they cannot go on" in form.text, 'value="7"' in form.text) == (True, True)


def test_coming_back_after_the_sitting_changes_and_announces_nothing(screening, ada, at):
    at(minutes=91)
    collect_ended_sittings()
    screening.api.ok("delete", screening.path(f"members/{ada.user.pk}/"))
    Delivery.objects.all().delete()
    screening.enrol("ada")
    assert set(screening.scores(ada.user).values()) == {("missed", 0)}
    assert not Delivery.objects.exists()


def test_what_is_written_after_coming_back_to_the_sitting_is_handed_in(screening, ada, at):
    screening.api.ok("delete", screening.path(f"members/{ada.user.pk}/"))
    at(minutes=11)
    collect_ended_sittings()
    screening.enrol("ada")
    ada.write("written later")
    at(minutes=91)
    collect_ended_sittings()
    assert ada.handed_in == ["written later"]


def test_a_part_that_is_settled_as_it_stood_gets_an_event_and_no_line_in_the_history(screening, ada, at):
    screening.set_rules(requires_sign_off=False)
    ada.submit("right")
    submission = Submission.objects.get()
    submission.state, submission.next_try_at = "graded", None
    add_report(submission, "passed")
    at(minutes=91)
    store_what_time_has_changed()
    collect_ended_sittings()
    history = screening.api.ok("get", screening.path(f"reports/{ada.user.pk}/"))["history"]
    assert last_told() == ("grade.changed", 33.3, [])
    assert "Problem scheduler" not in [line["subject"] for line in history]


def test_nobody_is_left_waiting_for_a_part_that_is_unticked(screening, ada, at):
    ada.write("half written")
    at(minutes=91)
    collect_ended_sittings()
    assert last_told() == ("screening.ended", 0, PROBLEMS[1:])
    screening.set_rules(module_ids=["paper", "layer_norm"])
    assert last_told() == ("grade.changed", 0, [])


def test_the_last_version_to_be_graded_is_announced_though_it_raises_nothing(screening, ada, at):
    screening.set_rules(requires_sign_off=False)
    ada.run("right", scored(6))
    ada.write("half written")
    at(minutes=91)
    collect_ended_sittings()
    for submission, pending in zip(Submission.objects.all(), [PROBLEMS[1:], []], strict=True):
        submission.state, submission.next_try_at = "graded", None
        add_report(submission, "failed")
        assert last_told() == ("grade.changed", 0, pending)
