"""Scores for labs, adjustments, and the weighted total."""

import pytest

from accounts.joining import admit
from accounts.models import User
from labs.models import Submission
from progress.models import Adjustment
from review.regrades.models import Regrade
from tests.pages import Tab
from tests.review.gradebook.helpers import read_csv
from tests.review.regrades.helpers import applied, effects, worked
from tests.term import HALF, Api, day, hand_in, sit


@pytest.fixture
def ada(term):
    term.schedule("exam", "sample", weight=3, due_at=day(5))
    term.schedule("lab", "m0", due_at=day(10))
    return term.enrol("ada", external_id="0042")


def report_of(term, user):
    return term.api.ok("get", term.path(f"reports/{user.pk}/"))


@pytest.mark.parametrize(
    ("verdict", "ticks", "percent"),
    [("passed", 4, 100), ("passed", 1, 77), ("passed", 0, 70), ("failed", 3, 22), ("rejected", 4, 0)],
)
def test_the_checks_and_the_rubric_each_carry_points(term, ada, verdict, ticks, percent):
    term.sign_off(hand_in(ada), ticks, verdict)
    assert term.scores(ada)["LAB-M0"] == ("graded", percent)
    assert Submission.objects.get().final_percent == percent


@pytest.mark.parametrize("rule", [{"rubric_points": 0}, {"requires_sign_off": False}])
def test_a_pass_is_whole_where_the_rubric_carries_nothing(term, ada, rule):
    term.set_rules(**rule)
    assert term.sign_off(hand_in(ada), ticks=0).final_percent == 100


def test_a_better_explanation_is_queued_until_there_is_nothing_to_gain(term, ada):
    def queued():
        return [each["id"] for each in term.api.ok("get", "queue/")["results"]]

    term.sign_off(hand_in(ada), ticks=1)
    second = hand_in(ada)
    assert (queued(), term.scores(ada)["LAB-M0"]) == ([str(second.pk)], ("pending", 77))
    term.sign_off(second, ticks=4)
    hand_in(ada)
    assert (queued(), term.scores(ada)["LAB-M0"]) == ([], ("graded", 100))


def test_what_is_not_due_or_not_marked_is_left_out_and_what_is_missed_is_zero(term, ada, on_day):
    def total():
        row = term.row(ada)
        return row["total"], row["pending"]

    assert total() == (None, [])
    lab = hand_in(ada)
    assert total() == (None, ["LAB-M0"])
    term.sign_off(lab, ticks=2)
    assert total() == (85, [])
    on_day(6)
    assert total() == (21.3, [])  # 85 / 4
    term.grant(ada, extended_due_at=day(8))
    assert total() == (85, [])
    sit(ada)
    assert total() == (85, ["SAMPLE exam"])


def test_the_total_is_the_same_everywhere(term, ada, desk, signed_in):
    sit(ada, **HALF)
    term.sign_off(hand_in(ada), ticks=1)
    [exported] = read_csv(desk.get(f"/review/gradebook/{term.pk}/results.csv").content)
    summary = term.api.ok("get", term.path(f"summaries/{ada.pk}/"))
    replies = [term.row(ada), report_of(term, ada), summary, Api(ada).ok("get", "me/")]
    # (3 × 50 + 77) / 4 is 56.75.
    assert [exported["Total"], *(reply["total"] for reply in replies)] == 5 * [56.8]
    assert (exported["SAMPLE exam score"], exported["LAB-M0 score"]) == (50, 77)
    pages = [
        signed_in(ada).get("/"),
        signed_in(ada).get(f"/cohorts/{term.pk}/reports/{ada.pk}/"),
        desk.get("/review/gradebook/"),
    ]
    assert all("<strong>56.8%</strong>" in page.text for page in pages)


def test_an_adjustment_stands_until_it_is_withdrawn_and_shows_in_the_history(term, ada):
    def adjust(percent, reason):
        return term.api.send(
            "post",
            term.path(f"reports/{ada.pk}/adjustments/"),
            type="exam",
            id="sample",
            percent=percent,
            reason=reason,
        )

    assert [adjust(None, "Why").status_code, adjust(90, " ").status_code] == [400, 400]
    for _ in range(2):
        adjust(90, "Sat on paper.")
    sit(ada, **HALF)
    assert (term.scores(ada)["SAMPLE exam"], term.row(ada)["total"]) == (("adjusted", 90), 90)
    adjust(None, "The wrong person.")
    assert term.scores(ada)["SAMPLE exam"] == ("graded", 50)
    told = [
        (each["who"], each["what"][:16], each["why"])
        for each in report_of(term, ada)["history"]
        if each["why"]
    ]
    assert told == [
        ("reviewer", "Adjusted to 90%.", "Sat on paper."),
        ("reviewer", "The adjustment i", "The wrong person."),
    ]
    assert ada.notices.count() == 2


def test_an_adjustment_from_a_stale_page_is_refused_with_its_text_kept(term, ada, desk):
    first, second = (Tab(desk, f"/cohorts/{term.pk}/reports/{ada.pk}/", "percent") for _ in range(2))
    first.send(item="lab-m0", percent=60, reason="First.")
    refusal = second.send(item="lab-m0", percent=10, reason="Second thoughts.")
    assert (refusal.status_code, "Second thoughts." in refusal.text) == (409, True)
    assert Adjustment.objects.get().percent == 60


@pytest.mark.django_db(transaction=True)
def test_a_new_pass_mark_reaches_past_work_only_after_its_preview(term, ada, desk, reviewer):
    sit(ada, **HALF)
    lab = term.sign_off(hand_in(ada), ticks=1)
    term.schedule("exam", "sample", pass_mark=50)
    term.schedule("lab", "m0", pass_mark=80)
    Tab(desk, f"/review/regrades/cohorts/{term.pk}/pass-marks/", "reason").send(reason="It was too hard.")
    regrade = worked(Regrade.objects.get())
    assert list(regrade.rows.order_by("pk").values_list("old", "new")) == [
        ("50%, not passed", "50%, passed"),
        ("77%, passed", "77%, under the pass mark"),
    ]
    assert term.row(ada)["exams"][0]["best"]["result"] == "not_passed"
    assert effects(applied(reviewer, regrade)) == ["changed", "changed"]
    lab.refresh_from_db()
    assert (term.row(ada)["exams"][0]["best"]["result"], lab.is_short_of_the_pass_mark) == ("passed", True)
    assert "from 70% to 50%" in report_of(term, ada)["history"][-2]["what"]


@pytest.mark.django_db(transaction=True)
def test_it_reaches_an_adjusted_grade_in_the_same_way(term, ada, desk, reviewer):
    def has_passed():
        return term.api.ok("get", term.path("gradebook/?exam=sample:passed"))["count"] == 1

    term.schedule("exam", "sample", pass_mark=50)
    for percent in (40, 60):
        path = term.path(f"reports/{ada.pk}/adjustments/")
        term.api.ok("post", path, type="exam", id="sample", percent=percent, reason="Sat on paper.")
    term.schedule("exam", "sample", pass_mark=80)
    Tab(desk, f"/review/regrades/cohorts/{term.pk}/pass-marks/", "reason").send(reason="It was too easy.")
    regrade = worked(Regrade.objects.get())
    assert (list(regrade.rows.values_list("old", "new")), has_passed()) == (
        [("Adjusted to 60%, passed", "Adjusted to 60%, not passed")],
        True,
    )
    assert f"/cohorts/{term.pk}/reports/{ada.pk}/" in desk.get(regrade.get_absolute_url()).text
    assert (effects(applied(reviewer, regrade)), has_passed()) == (["changed"], False)
    assert "from 50% to 80%" in report_of(term, ada)["history"][-1]["what"]


@pytest.mark.django_db(transaction=True)
def test_a_pass_mark_that_changed_again_after_the_preview_is_not_applied(term, ada, desk, reviewer):
    sit(ada, **HALF)
    term.set_rules(pass_mark=50)
    desk.post(f"/review/regrades/cohorts/{term.pk}/pass-marks/", {"reason": "Why"})
    regrade = worked(Regrade.objects.get())
    term.set_rules(pass_mark=40)
    assert effects(applied(reviewer, regrade)) == ["overtaken"]


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("later", [{"percent": 95}, {"percent": None}, {"is_excused": True}])
def test_nor_is_it_applied_to_an_adjustment_that_was_replaced(term, ada, desk, reviewer, later):
    path, item = term.path(f"reports/{ada.pk}/adjustments/"), {"type": "exam", "id": "sample"}
    term.api.ok("post", path, percent=75, reason="Sat on paper.", **item)
    term.set_rules(pass_mark=80)
    desk.post(f"/review/regrades/cohorts/{term.pk}/pass-marks/", {"reason": "Why"})
    regrade = worked(Regrade.objects.get())
    term.api.ok("post", path, reason="On reflection.", **item, **later)
    assert effects(applied(reviewer, regrade)) == ["overtaken"]
    assert not ada.notices.filter(text__contains="not passed").exists()


def test_the_report_gives_the_pass_mark_that_decided_an_adjustment(term, ada, desk):
    sit(ada, **HALF)
    for pass_mark, result in [(80, "not passed"), (60, "passed")]:
        term.set_rules(pass_mark=pass_mark)
        path = term.path(f"reports/{ada.pk}/adjustments/")
        term.api.ok("post", path, type="exam", id="sample", percent=75, reason="Sat on paper.")
        page = desk.get(f"/cohorts/{term.pk}/reports/{ada.pk}/").text
        assert f"Adjusted to 75%, {result}" in page
        assert f"The pass mark is {pass_mark}%." in page


def test_an_adjustment_decides_the_result_too(term, ada, desk, signed_in):
    sit(ada, **HALF)
    term.api.ok(
        "post",
        term.path(f"reports/{ada.pk}/adjustments/"),
        type="exam",
        id="sample",
        percent=95,
        reason="Why",
    )
    [exported] = read_csv(desk.get(f"/review/gradebook/{term.pk}/results.csv").content)
    assert exported["SAMPLE result"] == term.row(ada)["scores"][1]["adjusted_result"] == "passed"
    home = signed_in(ada).get("/").text
    assert [text in home for text in ("Adjusted to 95%, passed", "Not passed", "Take the exam again")] == [
        True,
        False,
        False,
    ]


def test_the_exports_for_canvas_and_moodle_hold_plain_ids_and_only_members(term, ada, desk):
    sit(ada, **HALF)
    term.invite("not-joined")
    removed = term.enrol("removed")
    sit(removed)
    term.api.ok("delete", term.path(f"members/{removed.pk}/"))
    canvas, moodle = (
        desk.get(f"/review/gradebook/{term.pk}/{name}.csv").text.splitlines() for name in ("canvas", "moodle")
    )
    assert canvas == [
        "Student,ID,SIS User ID,SIS Login ID,Section,LAB-M0,SAMPLE exam,Roofmark total",
        "Points Possible,,,,,100,100,100",
        "ada,,0042,ada@example.org,,,50,50.0",
    ]
    assert moodle == [
        "Email address,ID number,Full name,LAB-M0,SAMPLE exam,Roofmark total",
        "ada@example.org,0042,ada,,50,50.0",
    ]


def for_moodle(desk, term):
    """The file's cells up to the name, and what its page says."""
    path = f"/review/gradebook/{term.pk}/moodle"
    return [line.split(",")[:-3] for line in desk.get(f"{path}.csv").text.splitlines()], desk.get(
        f"{path}/"
    ).text


@pytest.mark.parametrize("number", ["", "0"])
def test_the_file_for_moodle_has_no_id_column_if_a_member_has_no_number(term, ada, desk, number):
    term.enrol("ben", external_id=number)
    lines, page = for_moodle(desk, term)
    assert lines == [["Email address", "Full name"], ["ada@example.org", "ada"], ["ben@example.org", "ben"]]
    assert ("No ID number" in page, ">ben</li>" in page, ">ada</li>" in page) == (True, True, False)


def test_a_member_whom_moodle_could_not_find_is_left_out_of_its_file_and_named(term, ada, desk):
    admit(User.objects.create_user("nameless"), term.cohort)
    lines, page = for_moodle(desk, term)
    assert lines == [["Email address", "ID number", "Full name"], ["ada@example.org", "0042", "ada"]]
    assert "enter their scores by hand: nameless." in page
