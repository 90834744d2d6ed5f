"""A cohort's rules and dates, changed in two tabs."""

import pytest
from playwright.sync_api import expect

from accounts.models import Cohort
from accounts.presets import PRESETS, create_cohort
from tests.browser.site import Site
from tests.review.cohorts.helpers import url


@pytest.fixture
def course(site, reviewer):
    site.sign_in(reviewer)
    return create_cohort("GPU course", PRESETS["course"], reviewer)


def module_box(site, code):
    return site.page.get_by_role("checkbox", name=f"{code}: ")


def test_a_stale_rules_page_keeps_a_colleagues_module_tick(site, page, course):
    course.module_ids = ["m0", "m1"]
    course.save()
    colleague = Site(page.context.new_page(), site.url)
    for tab in (site, colleague):
        tab.open(url(course, "rules/"))
    module_box(colleague, "M2").check()
    colleague.press("Save the rules")

    module_box(site, "M0").uncheck()
    site.press("Save the rules")
    expect(module_box(site, "M2")).to_be_checked()
    expect(page.get_by_role("alert")).to_contain_text("M2 is now ticked")
    site.press("Save the rules")
    course.refresh_from_db()
    assert course.module_ids == ["m1", "m2"]


def test_going_back_shows_a_colleagues_change_and_not_what_was_saved_before_it(site, page, course):
    site.open(url(course, "rules/"))
    page.get_by_label("Pass mark").fill("60")
    site.press("Save the rules")
    Cohort.objects.filter(pk=course.pk).update(pass_mark=55, module_ids=["m1"])
    page.go_back()
    site.press("Save the rules")
    course.refresh_from_db()
    assert (course.pass_mark, course.module_ids) == (55, ["m1"])


def test_an_items_date_keeps_its_time_of_day_in_a_new_zone(site, page, course):
    site.open(url(course, "schedule/"))
    site.fill({"M1 exam: due": "2041-01-31T23:59"})
    site.press("Save the schedule")
    site.open(url(course, "rules/"))
    site.fill({"Due": "2041-05-31T23:59"})
    site.press("Save the rules")

    page.get_by_label("Time zone").select_option("America/New_York")
    site.press("Save the rules")
    expect(page.get_by_label("Due", exact=True)).to_have_value("2041-05-31T23:59")
    told = page.locator("main").inner_text()
    site.open(url(course, "schedule/"))
    expect(page.get_by_label("M1 exam: due")).to_have_value("2041-01-31T23:59")
    assert "now in America/New_York time" in told
