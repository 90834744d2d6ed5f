"""A teacher runs a term, and a hiring team a screening. Each total is worked out by hand beside it."""

import csv
from pathlib import Path

import pytest
from playwright.sync_api import expect

from accounts.models import Cohort, Invitation, User
from labs.actions.grading import grade_submission
from labs.models import Submission
from review.screening.follow_ups import _deeper
from tests.assess.helpers import SAMPLE_MODULE, submitted_attempt
from tests.browser.keyboard import PHONE, serious_faults
from tests.grader.test_likeness import ORIGINAL
from tests.review.cohorts.helpers import typed
from tests.review.marking.helpers import reported
from tests.synthetic.bundles import synthetic_m0
from tests.term import Api, Term, day

ROSTER = b"""Student number,Name,Email
0042,Ada,ada@example.org
0043,Ben,ben@example.org
0044,Cleo,cleo@example.org"""


@pytest.fixture(autouse=True)
def _first_day(settings, time_machine):
    settings.MODULE_DIRS = [SAMPLE_MODULE]
    time_machine.move_to(day(0))


def make_cohort(site, preset, modules):
    site.open("/review/cohorts/new/")
    site.page.get_by_label("Name").fill(f"Synthetic {preset.lower()}")
    site.page.get_by_role("radio", name=preset).first.check()
    site.press("Make the cohort")
    for box in site.page.locator("[name=modules]").all():
        box.set_checked(box.get_attribute("value") in modules)
    site.press("Save the rules")
    return Cohort.objects.latest("pk")


def join(site, name):
    site.join(Invitation.objects.get(email=f"{name}@example.org").link, name)


def sign_in(site, name):
    site.sign_in(User.objects.get(username=name))
    site.open("/")


def sit(site, start="Start the exam", rate="1234 GB/s", plan=""):
    """Of 6 points, it earns the formula's 0.5, the choice's 1, and by default the rate's 1."""
    page = site.page
    site.open("/modules/sample/")
    site.press(start)
    page.locator("#q1-size input:visible").fill("n * s")
    page.locator("#q2-rate input:visible").fill(rate)
    page.get_by_role("radio", name="Memory").check()
    page.locator("#q3-plan textarea").fill(plan)
    site.press("Finish")
    site.press("Submit")


def hand_in_the_lab(site, name):
    run = Api(User.objects.get(username=name)).ok("post", "labs/m0/runs/")
    bundle = synthetic_m0(run_id=run["id"], seed=run["seed"]).zipped()
    site.open("/labs/m0/")
    site.page.locator("[type=file]").set_input_files(
        {"name": "synthetic.zip", "mimeType": "application/zip", "buffer": bundle}
    )
    site.press("Submit the bundle")
    grade_submission(Submission.claim(Submission.objects.latest("created_at").pk))


def row_of(site, name):
    return site.page.get_by_role("row").filter(has=site.page.get_by_role("rowheader", name=name))


def check_page(site):
    """It passes axe, and fits a phone."""
    assert serious_faults(site.page) == []
    size = site.page.viewport_size
    site.page.set_viewport_size(PHONE)
    assert site.page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], site.page.url
    site.page.set_viewport_size(size)


def test_a_term(site, reviewer, assistant, time_machine):
    page = site.page
    site.sign_in(reviewer)
    cohort = make_cohort(site, "Course", {"m0", "sample"})
    site.follow("Schedule")
    site.fill({"SAMPLE exam: due": typed(day(5)), "SAMPLE exam: weight": 3, "LAB-M0: due": typed(day(10))})
    site.fill(
        {
            "Step 1: credit, in percent": 80,
            "Step 1: days": 2,
            "Step 2: credit, in percent": 50,
            "Step 2: days": 7,
        }
    )
    site.press("Save the schedule")
    check_page(site)
    site.follow("Reviewers")
    page.get_by_label("Username or email").fill("assistant")
    site.press("Add")
    site.follow("Invitations")
    page.get_by_label("Roster").set_input_files(
        {"name": "roster.csv", "mimeType": "text/csv", "buffer": ROSTER}
    )
    site.press("Preview the roster")
    check_page(site)
    site.press("Invite 3 people")

    join(site, "ada")
    expect(page.get_by_label("Your dates and total").get_by_role("listitem")).to_contain_text(
        ["SAMPLE exam", "LAB-M0"]
    )
    check_page(site)
    sit(site, plan="Warm up, and wait for the device.")
    hand_in_the_lab(site, "ada")
    site.open("/")
    expect(page.locator("#total")).to_contain_text("Pending: LAB-M0, SAMPLE exam")

    time_machine.move_to(day(6))
    join(site, "ben")
    sit(site, "Start the exam for 80% credit")
    # 2.5 of 6 points, at 80%, is 33.3%. The lab is not yet due.
    site.open("/")
    expect(page.locator("#total")).to_have_text("33.0%")

    site.sign_in(assistant)
    site.open("/review/")
    site.follow("Plan a benchmark (a)")
    page.get_by_label("Warms up first.").check()
    page.get_by_label("Waits for the device.").check()
    site.press("Save and go on")
    site.follow("LAB-M0")
    page.get_by_role("radio", name="Passed").check()
    page.get_by_label("Says what to try next.").check()
    page.get_by_label("Reason").fill("The explanation is thin.")
    site.press("Save the decision")
    expect(page.locator(".verdict")).to_contain_text(
        "The checks earned 70 of 70 points, and the explanation 7.5 of 30."
    )
    site.open(f"/review/cohorts/{cohort.pk}/schedule/")
    expect(page.locator("main")).to_contain_text("Only an owner")

    time_machine.move_to(day(11))
    site.sign_in(reviewer)
    site.open("/review/gradebook/")
    # Ada has 4 of 6 points and 77.5 of 100, so (3 × 66 + 77) / 4. Ben missed the lab, so (3 × 33 + 0) / 4.
    expect(row_of(site, "Ada")).to_contain_text("68.8%")
    expect(row_of(site, "Ben")).to_contain_text("24.8%")
    expect(row_of(site, "Cleo")).to_contain_text("has not joined")
    check_page(site)

    site.follow("Ben")
    page.get_by_text("Adjust a grade").click()
    page.get_by_label("Exam or lab").select_option("LAB-M0")
    site.fill({"Score, in percent": 90, "Reason": "Shown in person."})
    site.press("Adjust the grade")
    check_page(site)
    site.open(f"/review/cohorts/{cohort.pk}/members/")
    site.follow("Ben")
    site.fill({"SAMPLE exam: extended due date": typed(day(7))})
    site.press("Save the allowances")

    # With its credit back, Ben's exam is 41%, so (3 × 41 + 90) / 4.
    site.open("/review/gradebook/")
    with page.expect_download() as download:
        page.get_by_role("link", name="Export results").click()
    rows = csv.DictReader(Path(download.value.path()).read_text("utf-8-sig").splitlines())
    assert {row["External id"]: row["Total"] for row in rows} == {
        "'0042": "68.8",
        "'0043": "53.3",
        "'0044": "",
    }
    sign_in(site, "ben")
    expect(page.locator("#total")).to_have_text("53.3%")


def test_a_screening(site, reviewer, time_machine):
    page = site.page
    site.sign_in(reviewer)
    cohort = make_cohort(site, "Screening", {"m0", "sample"})
    site.follow("Invitations")
    for name in ("ada", "ben"):
        site.fill({"Email:": f"{name}@example.org", "Student number or other id (optional):": f"ATS-{name}"})
        site.press("Invite")

    join(site, "ada")
    check_page(site)
    sit(site, plan=ORIGINAL)
    hand_in_the_lab(site, "ada")
    site.open("/")
    page.get_by_text("Work in another cohort").click()
    site.press("Self-study")
    site.open("/modules/m0/lessons/products/")
    expect(page.locator("main")).to_contain_text(
        "closed to you until your screening in Synthetic screening ends"
    )

    join(site, "ben")
    sit(site, rate="9 GB/s", plan=f"I think this. {ORIGINAL}")
    page.goto(site.url)
    page.get_by_text("End it now").click()
    site.press("End my screening")

    time_machine.move_to(day(8))
    sign_in(site, "ada")
    site.open("/modules/m0/lessons/products/")
    expect(page.locator(".lesson")).to_be_visible()

    site.sign_in(reviewer)
    site.open("/review/")
    site.follow("Plan a benchmark (a)")
    for _ in range(2):
        page.get_by_label("Takes several samples.").check()
        site.press("Save and go on")
    site.follow("LAB-M0")
    page.get_by_role("radio", name="Passed").check()
    for box in page.locator("[name=ticked]").all():
        box.check()
    page.get_by_label("Reason").fill("Clear.")
    site.press("Save the decision")

    # Half of the plan's 1.5 points gives Ada 3.25 of 6, so (54 + 100) / 2, and Ben 2.25, so (37 + 0) / 2.
    site.open("/review/gradebook/")
    expect(row_of(site, "ATS-ada")).to_contain_text("77.0%")
    expect(row_of(site, "ATS-ben")).to_contain_text("18.5%")
    site.follow("Times and likenesses")
    check_page(site)
    site.follow("ben")
    expect(page.locator(".side-by-side mark")).to_have_text(2 * [ORIGINAL[:-1]])
    check_page(site)
    site.follow("One-page summary")
    expect(page.locator("#total")).to_have_text("18.5%")
    expect(page.locator(".follow-ups section")).to_contain_text(["I think this.", "9 GB/s", "n * s"])
    check_page(site)
    assert page.pdf(format="A4").count(b"/Type /Page\n") == 1
    assert cohort.memberships.filter(finished_at=None).get().user.username == "ada"


def test_the_fullest_summary_prints_on_one_page(site, reviewer, monkeypatch):
    def longest_first(answers, labs, facts):
        questions = {each.about: each for each in map(_deeper, answers)}.values()
        return sorted(questions, key=lambda each: -len(each.context + "".join(each.good_reply)))[:3]

    monkeypatch.setattr("review.screening.summary.follow_ups", longest_first)
    monkeypatch.setattr("secrets.randbits", lambda bits: 1)
    screening = Term.begin(reviewer)
    ada = screening.enrol("ada")
    for module in ("m1", "m2"):
        submitted_attempt(ada, module)
        reported(ada, "passed", lab=module)
    submitted_attempt(ada, "m3")
    site.sign_in(reviewer)
    site.open(f"/review/gradebook/{screening.pk}/summaries/{ada.pk}/")
    assert [site.page.pdf(format=paper).count(b"/Type /Page\n") for paper in ("A4", "Letter")] == [1, 1]
