"""Where a grade meets archiving, removal, the clock and the roster."""

import csv
import io

import pytest
from allauth.account.models import EmailAddress

from accounts.actions import ensure_user
from accounts.addresses import change_address
from accounts.joining import remove_member, work_in
from integrations.webhooks.models import Delivery, Endpoint, Event
from progress.storing import store_what_content_has_changed, store_what_time_has_changed
from tests.pages import Tab
from tests.term import HALF, Api, Term, day, hand_in, sit


@pytest.fixture
def ada(term):
    """She has 50% in the exam, and has yet to do the lab."""
    term.set_rules(due_at=day(5))
    Endpoint.objects.create(cohort=term.cohort, url="https://example.org/", events=Event.values)
    ada = term.enrol("ada", name="Ada King", external_id="007")
    sit(ada, **HALF)
    return ada


def adjust(term, user, kind="exam", **how):
    item = {"type": kind, "id": "sample" if kind == "exam" else "m0"}
    return term.api.ok(
        "post", term.path(f"reports/{user.pk}/adjustments/"), reason="She was ill.", **item, **how
    )


def last_line(term, user):
    line = term.api.ok("get", term.path(f"reports/{user.pk}/"))["history"][-1]
    return line["who"], line["subject"], line["what"], line["why"]


def exported(desk, term, name="results"):
    text = desk.get(f"/review/gradebook/{term.pk}/{name}.csv").content.decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text)))[-1]


def test_a_due_date_that_passes_is_shown_at_once_and_announced_once(term, ada, on_day):
    on_day(5)
    Delivery.objects.all().delete()
    assert term.row(ada)["total"] == 25
    for _ in range(2):
        store_what_time_has_changed()
    event = Delivery.objects.get().data
    assert (event["item"]["id"], event["grade"]["result"], event["total"]) == ("m0", "missed", 25)
    assert last_line(term, ada) == (
        "The schedule",
        "LAB-M0",
        "Was: not yet due. Now: 0% (missed), with weight 1. The total goes from 50.0% to 25.0%.",
        "Its due date has passed, and no work is in.",
    )


def test_time_stops_in_an_archived_cohort_and_goes_on_if_it_is_opened_again(term, ada, on_day):
    term.set_rules(is_archived=True)
    on_day(9)
    store_what_time_has_changed()
    term.set_rules(is_archived=True)
    assert term.row(ada)["total"] == 50
    term.set_rules(is_archived=False)
    who, _, _, why = last_line(term, ada)
    assert (term.row(ada)["total"], who) == (25, "reviewer")
    assert why == "The cohort was opened again, so the dates that have passed now count."


def test_a_removed_member_keeps_what_their_extension_gave_them(term, ada, on_day):
    term.set_rules(late_steps=[{"percent": 50, "days": 9}])
    on_day(6)
    hand_in(ada, "passed")
    term.grant(ada, extended_due_at=day(8))
    term.api.ok("delete", term.path(f"members/{ada.pk}/"))
    term.api.ok("patch", term.path("schedule/"), items=[])
    assert (term.row(ada)["standing"], term.row(ada)["total"]) == ("removed", 75)


def test_a_removed_member_whose_only_grade_is_an_adjustment_is_listed(term):
    ben, idle = term.enrol("ben"), term.enrol("idle")
    adjust(term, ben, percent=80)
    for user in (ben, idle):
        term.api.ok("delete", term.path(f"members/{user.pk}/"))
    [row] = term.api.ok("get", term.path("gradebook/"))["results"]
    assert (row["username"], row["total"], last_line(term, ben)[2]) == ("ben", 80, "Adjusted to 80%.")


def test_a_removed_member_whose_only_grades_are_missed_is_listed_and_a_reviewer_who_looked_is_not(
    term, on_day
):
    term.set_rules(due_at=day(5))
    ben = term.enrol("ben")
    work_in(term.teacher, term.cohort)
    on_day(6)
    for membership in term.cohort.memberships.all():
        remove_member(membership)
    [row] = term.api.ok("get", term.path("gradebook/"))["results"]
    assert (row["username"], row["total"], last_line(term, ben)[0]) == ("ben", 0, "The schedule")


def test_with_the_scheduler_stopped_each_line_of_the_history_has_the_totals_of_its_time(term, ada, on_day):
    on_day(6)
    term.schedule("exam", "sample", weight=3)
    lines = term.api.ok("get", term.path(f"reports/{ada.pk}/"))["history"][-2:]
    assert [(each["who"], each["what"].split("The total ")[1]) for each in lines] == [
        ("The schedule", "goes from 50.0% to 25.0%."),
        ("reviewer", "goes from 25.0% to 37.5%."),
    ]


@pytest.mark.parametrize(
    ("change", "total"),
    [
        (lambda term, ada: term.schedule("lab", "m0", weight=3), 12.5),
        (lambda term, ada: term.grant(ada, extended_due_at=day(9)), 50),
    ],
    ids=["weight", "extension"],
)
def test_so_a_change_to_the_very_item_that_was_missed_is_the_teachers(term, ada, on_day, change, total):
    on_day(6)
    Delivery.objects.all().delete()
    change(term, ada)
    lines = term.api.ok("get", term.path(f"reports/{ada.pk}/"))["history"][-2:]
    assert [(each["who"], each["what"].split("The total ")[1]) for each in lines] == [
        ("The schedule", "goes from 50.0% to 25.0%."),
        ("reviewer", f"goes from 25.0% to {total:.1f}%."),
    ]
    assert [each.data["total"] for each in Delivery.objects.order_by("pk")] == [25, total]


def test_and_so_is_a_due_date_that_they_move_into_the_past(term, ada, on_day):
    term.schedule("lab", "m0", due_at=day(20))
    on_day(6)
    term.schedule("lab", "m0", due_at=day(4))
    assert (term.row(ada)["total"], last_line(term, ada)[0]) == (25, "reviewer")


@pytest.mark.parametrize("has_sat", [True, False])
def test_an_adjusted_grade_agrees_with_itself_and_outlasts_its_module(term, desk, has_sat):
    ben = term.enrol("ben")
    if has_sat:
        sit(ben, **HALF)
    adjust(term, ben, percent=75)
    for modules in (["m0", "sample"], ["m0"]):
        term.set_rules(module_ids=modules)
        line = exported(desk, term)
        assert [line[f"SAMPLE {it}"] for it in ("result", "percent", "points")] == ["passed", "75", ""]
        assert term.scores(ben)["SAMPLE exam"] == ("adjusted", 75)
        page = desk.get(f"/review/gradebook/?cohort={term.pk}").text
        assert "Adjusted to 75%, passed" in page
        assert page.count("Outside the total") == ("sample" not in modules)
        assert term.api.ok("get", term.path("gradebook/?exam=sample:passed"))["count"] == 1
    assert term.row(ben)["total"] is None
    assert adjust(term, ben, percent=None)["scores"][-1]["name"] == "LAB-M0"


@pytest.mark.parametrize(("kind", "name", "total"), [("exam", "SAMPLE exam", 0), ("lab", "LAB-M0", 50)])
def test_an_excused_item_is_left_out_of_the_total_whether_or_not_it_was_done(
    term, ada, desk, on_day, kind, name, total
):
    on_day(6)
    assert adjust(term, ada, kind, is_excused=True)["total"] == total
    assert term.scores(ada)[name] == ("excused", None)
    assert last_line(term, ada)[2:] == ("Excused, so it is left out of the total.", "She was ill.")
    assert (exported(desk, term)["Excused"], exported(desk, term, "canvas")[name]) == (
        f"{name}: She was ill.",
        "EX",
    )
    assert adjust(term, ada, kind, percent=None)["total"] == 25


def test_the_page_excuses_too_but_not_with_a_score(term, ada, desk):
    tab = Tab(desk, f"/cohorts/{term.pk}/reports/{ada.pk}/", "is_excused")
    excusal = {"item": "lab-m0", "is_excused": "on", "reason": "No GPU."}
    assert "not both" in tab.send(percent=10, **excusal).text
    tab.send(**excusal)
    assert term.scores(ada)["LAB-M0"] == ("excused", None)


def test_the_end_of_a_screening_is_announced_with_its_total_which_removal_leaves(term, reviewer):
    screening = Term.begin(reviewer, "screening", module_ids=["m0", "sample"])
    Endpoint.objects.create(cohort=screening.cohort, url="https://example.org/", events=Event.values)
    ben = screening.enrol("ben")
    adjust(screening, ben, percent=80)
    Api(ben).ok("post", "me/finish/")
    screening.api.ok("delete", screening.path(f"members/{ben.pk}/"))
    told = Delivery.objects.exclude(event=Event.SUMMARY_CHANGED)
    assert [(it.event, it.data["total"], it.data["is_being_screened"]) for it in told[:3]] == [
        ("screening.ended", 40, False),
        ("grade.changed", 40, False),
        ("grade.changed", 80, True),
    ]
    assert screening.row(ben)["total"] == 40


def people(term):
    book = term.api.ok("get", term.path("gradebook/"))
    return [
        (row["name"], row["external_id"], row.get("total")) for row in (*book["results"], *book["invited"])
    ]


def test_a_removed_member_who_is_invited_again_has_one_row_throughout(term, ada):
    term.api.ok("delete", term.path(f"members/{ada.pk}/"))
    withdrawn = term.invite("ada")
    assert people(term) == [("Ada King", "007", 50)]
    term.api.ok("delete", term.path(f"invitations/{withdrawn['id']}/"))
    assert Api(ada).send("post", f"join/{withdrawn['code']}/").status_code == 404
    assert people(term) == [("Ada King", "007", 50)]
    term.enrol("ada")
    assert (people(term), term.row(ada)["standing"]) == ([("Ada King", "007", 50)], "member")


@pytest.mark.parametrize("external_id", ["008", ""])
def test_so_has_one_who_had_come_by_the_shared_link(term, external_id):
    ben = ensure_user("b-o")
    change_address(ben, "ben@example.org")
    Api(ben).ok("post", f"join/{term.cohort.join_code}/")
    adjust(term, ben, percent=80)
    term.api.ok("delete", term.path(f"members/{ben.pk}/"))
    invitation = term.invite("ben", name="Ben Okri", external_id=external_id)
    assert people(term) == [("Ben Okri", external_id, 80)]
    Api(ben).ok("post", f"join/{invitation['code']}/")
    assert (people(term), term.row(ben)["standing"]) == ([("Ben Okri", external_id, 80)], "member")


def test_one_who_is_invited_again_at_another_address_keeps_their_name_and_number(term, ada):
    change_address(ada, "ada@home.example")
    term.api.ok("delete", term.path(f"members/{ada.pk}/"))
    invitation = term.api.ok("post", term.path("invitations/"), email="ada@home.example")
    assert people(term) == [("Ada King", "007", 50)]
    Api(ada).ok("post", f"join/{invitation['code']}/")
    assert (people(term), ada.attempts.get().candidate_name) == ([("Ada King", "007", 50)], "Ada King")


def test_a_removed_member_who_never_confirmed_an_address_gets_nothing_of_its_owners(term):
    eve = ensure_user("eve")
    eve.email = "ben@example.org"
    eve.save()
    EmailAddress.objects.create(user=eve, email=eve.email, verified=False)
    Api(eve).ok("post", f"join/{term.cohort.join_code}/")
    adjust(term, eve, percent=10)
    term.api.ok("delete", term.path(f"members/{eve.pk}/"))
    invitation = term.invite("ben", name="Ben Okri", external_id="008")
    Api(eve).ok("post", f"join/{term.cohort.join_code}/")
    Api(ensure_user("b-o")).ok("post", f"join/{invitation['code']}/")
    assert people(term) == [("Ben Okri", "008", None), ("", "", 10)]


@pytest.mark.parametrize("is_confirmed_first", [True, False])
def test_a_rostered_student_who_comes_by_the_shared_link_is_known_by_a_confirmed_address(
    term, is_confirmed_first
):
    term.invite("ben", name="Ben Okri", external_id="008")
    ben = ensure_user("b-o")
    EmailAddress.objects.create(user=ben, email="Ben@example.org", verified=is_confirmed_first)
    Api(ben).ok("post", f"join/{term.cohort.join_code}/")
    if not is_confirmed_first:
        assert len(people(term)) == 2
        change_address(ben, "ben@example.org")
    assert people(term) == [("Ben Okri", "008", None)]


def test_a_module_that_a_restart_takes_away_leaves_the_total_and_says_so(term, ada, settings):
    settings.MODULE_DIRS = []
    assert term.row(ada)["total"] is None
    store_what_content_has_changed()
    assert last_line(term, ada)[3] == "The modules that this site offers have changed."
    assert Delivery.objects.first().data["total"] is None


def order(term, sort):
    return [it["username"] for it in term.api.ok("get", term.path(f"gradebook/?sort={sort}"))["results"]]


def test_the_gradebook_sorts_by_total_and_by_what_an_exam_counts_as(term, ada):
    ben, _ = term.enrol("ben"), term.enrol("cleo")
    adjust(term, ben, percent=60)
    adjust(term, ben, "lab", percent=0)
    assert order(term, "total:highest") == ["ada", "ben", "cleo"]
    assert order(term, "total:lowest") == order(term, "sample:highest") == ["ben", "ada", "cleo"]


def test_the_order_follows_a_due_date_that_the_scheduler_has_yet_to_store(term, ada, on_day):
    ben, _ = term.enrol("ben"), term.enrol("cleo")
    term.grant(ben, extended_due_at=day(9))
    adjust(term, ben, percent=30)
    on_day(6)
    assert order(term, "total:highest") == ["ben", "ada", "cleo"]
    assert order(term, "sample:lowest") == ["cleo", "ben", "ada"]
