"""Two reviewers, or two tabs, on the same form."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from django.db import connection

from accounts.joining import remove_member
from accounts.models import Cohort, Joining, User
from tests.pages import Tab
from tests.review.cohorts.helpers import in_hours, typed, url


def test_older_rules_are_refused_and_saving_again_keeps_both_changes(desk, course):
    older, newer = (Tab(desk, url(course, "rules/"), "pass_mark") for _ in range(2))
    due_at = in_hours(48)
    newer.send(pass_mark=55, shows_keys=[], modules=["m1"], due_at=typed(due_at))

    refusal = older.send_and_stay(name="Renamed")
    course.refresh_from_db()
    assert (refusal.status_code, course.name, course.pass_mark) == (409, "GPU course", 55)
    assert "is now 55" in refusal.text

    assert older.send().status_code == 302
    course.refresh_from_db()
    assert (course.name, course.pass_mark, course.shows_keys) == ("Renamed", 55, False)
    assert (course.module_ids, course.due_at) == (["m1"], due_at)


@pytest.mark.parametrize(
    ("theirs", "mine", "change", "both"),
    [
        ("m0 m1 m2", "m1", "M2 is now ticked", "m1 m2"),
        ("m1", "m0 m1 m3", "M0 is now unticked", "m1 m3"),
        ("m0 m1 m2", "m0 m1 m3", "M2 is now ticked", "m0 m1 m2 m3"),
    ],
)
def test_a_colleagues_tick_is_kept_beside_ones_own(desk, course, theirs, mine, change, both):
    Cohort.objects.filter(pk=course.pk).update(module_ids=["m0", "m1"])
    older, newer = (Tab(desk, url(course, "rules/"), "pass_mark") for _ in range(2))
    newer.send(modules=theirs.split())
    refusal = older.send_and_stay(modules=mine.split())
    assert (refusal.status_code, older.send().status_code) == (409, 302)
    assert Cohort.objects.get(pk=course.pk).module_ids == both.split()
    assert change in refusal.text


def test_two_who_each_leave_out_a_question_leave_out_both(desk, course):
    tabs = [Tab(desk, url(course, "rules/"), "pass_mark") for _ in range(2)]
    left_out = ["m1.ridge-point", "m2.kv-formula"]
    for tab, question in zip(tabs, left_out, strict=True):
        tab.values["questions"].remove(question)
    tabs[0].send()
    assert (tabs[1].send_and_stay().status_code, tabs[1].send().status_code) == (409, 302)
    assert Cohort.objects.get(pk=course.pk).omitted_question_ids == left_out


def test_a_page_that_is_current_saves_whatever_it_changes(desk, course):
    course.due_at, course.time_zone = in_hours(48), "Asia/Tokyo"
    course.save()
    assert Tab(desk, url(course, "rules/"), "pass_mark").send(time_zone="Europe/Berlin").status_code == 302


def test_an_older_allowance_does_not_take_back_extra_time(desk, course, candidate):
    page = url(course, f"members/{candidate.membership.pk}/")
    older, newer = (Tab(desk, page, "extra_tries") for _ in range(2))
    newer.send(extra_time_percent=25)
    assert older.send_and_stay(extra_tries=2).status_code == 409
    older.send()
    assert (candidate.membership.extra_time_percent, candidate.membership.extra_tries) == (25, 2)


def test_what_was_typed_for_a_module_that_is_unticked_meanwhile_is_not_called_saved(desk, course):
    tab = Tab(desk, url(course, "schedule/"), "seen")
    Cohort.objects.filter(pk=course.pk).update(module_ids=["m0"])
    refusal = tab.send_and_stay(**{"exam-m1-due_at": "2041-01-31T23:59"})
    assert "“Exam m1 due at”, which you set to 2041-01-31 23:59, is gone" in refusal.text
    assert (refusal.status_code, tab.send().status_code) == (409, 302)


def test_a_colleagues_choice_is_named_as_the_page_names_it(desk, course):
    older, newer = (Tab(desk, url(course, "rules/"), "pass_mark") for _ in range(2))
    newer.send(joining=Joining.INVITATION)
    assert "is now By personal invitation only" in older.send().text


@pytest.mark.parametrize("hour", [0, 1])
def test_a_date_in_the_hour_that_the_clocks_repeat_is_kept_unless_it_is_typed(desk, course, hour):
    due_at = datetime(2041, 10, 27, hour, 30, 15, tzinfo=UTC)
    Cohort.objects.filter(pk=course.pk).update(time_zone="Europe/Berlin", due_at=due_at)
    tab = Tab(desk, url(course, "rules/"), "pass_mark")
    assert "may be ambiguous" in tab.send(due_at="2041-10-27T02:31").text
    assert tab.send(name="Renamed").status_code == 302
    assert Cohort.objects.get(pk=course.pk).due_at == due_at


def test_the_page_of_a_member_who_is_removed_meanwhile_says_so(desk, course, candidate):
    membership = candidate.membership
    tab = Tab(desk, url(course, f"members/{membership.pk}/"), "extra_tries")
    remove_member(membership)
    refusal = tab.send(extra_tries=2)
    assert (refusal.status_code, "has been removed" in refusal.text) == (409, True)


def test_an_invitation_to_a_cohort_that_is_archived_meanwhile_stays_in_its_form(desk, course):
    tab = Tab(desk, url(course, "invitations/"), "email")
    Cohort.objects.filter(pk=course.pk).update(archived_at=in_hours(0))
    assert "is archived" in tab.send_and_stay(email="sam@example.org").text
    assert (tab.values["email"], course.invitations.count()) == (["sam@example.org"], 0)


def test_an_older_page_does_not_turn_the_link_back_on(desk, course):
    older, newer = (Tab(desk, url(course, "invitations/"), "seen") for _ in range(2))
    newer.send(off="")
    older.send()
    assert Cohort.objects.get(pk=course.pk).joining == Joining.INVITATION


def test_an_older_profile_and_an_older_admin_page_are_refused(candidate, signed_in):
    admin = signed_in(User.objects.create_superuser("root"))
    profile = Tab(signed_in(candidate), "/accounts/profile/", "first_name")
    older, newer = (Tab(admin, f"/admin/accounts/user/{candidate.pk}/change/", "role") for _ in range(2))
    assert newer.send(role="reviewer", last_name="Ng").status_code == 302
    assert "while your page was open" in older.send(first_name="Sam").text
    assert profile.send(first_name="Sam").status_code == 409
    candidate.refresh_from_db()
    assert (candidate.role, candidate.get_full_name()) == ("reviewer", "Ng")


@pytest.mark.django_db(transaction=True)
def test_a_double_click_makes_one_cohort(reviewer, signed_in):
    tab = Tab(signed_in(reviewer), "/review/cohorts/new/", "preset")

    def click(client):
        try:
            return client.post(tab.action, tab.values | {"name": "Spring"}).url
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as threads:
        led_to = set(threads.map(click, [signed_in(reviewer), signed_in(reviewer)]))
    assert led_to == {url(Cohort.objects.get(name="Spring"), "rules/")}


def test_a_form_that_was_refused_or_edited_can_be_sent_again(desk):
    tab = Tab(desk, "/review/cohorts/new/", "preset")
    assert [tab.send(name=name).status_code for name in ["", "", "Spring", "Autumn"]] == [200, 200, 302, 302]
    assert Cohort.objects.filter(name__in=["Spring", "Autumn"]).count() == 2


def test_a_second_click_on_remove_leads_where_the_first_did(desk, course, candidate):
    page = url(course, f"members/{candidate.membership.pk}/")
    tab = Tab(desk, page, f"{page}remove/")
    assert [tab.send().url for _ in range(2)] == 2 * [url(course, "members/")]


def test_a_reload_makes_no_second_token_and_does_not_show_the_first(candidate, signed_in):
    tab = Tab(signed_in(candidate), "/accounts/tokens/", "name")
    secret = tab.send(name="Colab").context["secret"]
    reloaded = tab.client.get(tab.send(name="Colab").url).text
    assert candidate.auth_token_set.count() == 1
    assert secret not in reloaded
    assert "sent already" in reloaded
