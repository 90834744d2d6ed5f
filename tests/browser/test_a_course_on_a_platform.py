"""LTI in a Chromium that blocks third-party cookies, against a platform on another site."""

from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from accounts.actions import ensure_user
from accounts.models import Role
from tests.browser.keyboard import serious_faults
from tests.browser.site import Site
from tests.integrations.conftest import _real_commits, deliver, unregistered  # noqa: F401


@pytest.fixture(scope="module")
def browser(browser_type, browser_type_launch_args):
    flags = [*browser_type_launch_args["args"], "--test-third-party-cookie-phaseout"]
    strict = browser_type.launch(**browser_type_launch_args | {"args": flags})
    yield strict
    strict.close()


def in_a_frame(site, address):
    site.page.context.clear_cookies()
    site.page.goto(address)
    return site.page.frame_locator("iframe")


def open_from_the_course(site, lms, person, link):
    """Returns the new window."""
    frame = in_a_frame(site, lms.page_url(person, "autumn", link))
    with site.page.context.expect_page() as opened:
        frame.get_by_role("link", name="Open Roofmark").click()
    opened.value.get_by_role("button", name="Sign out").wait_for()
    expect(frame.get_by_role("link", name="Open Roofmark")).to_be_hidden()
    expect(frame.get_by_text("Reload your course's page")).to_be_visible()
    return Site(opened.value, site.url)


def test_from_registration_to_a_grade_in_the_platform(site, unregistered, settings):  # noqa: F811
    lms, page = unregistered, site.page
    lms.tool_url = settings.SITE_URL = site.url
    course = lms.courses["autumn"]

    site.sign_in_by_the_form(ensure_user("admin", Role.ADMIN))
    site.follow("LTI")
    site.press("Make a registration link")
    assert serious_faults(page) == []
    link = lms.registration_url(page.locator("form code").inner_text())
    frame = in_a_frame(site, f"{lms.url}/frame?{urlencode({'src': link})}")
    page.evaluate("addEventListener('message', ({ data }) => { document.title = data.subject })")
    frame.get_by_role("button", name="Register").click()
    frame.get_by_role("heading", name="Roofmark is registered").wait_for()
    page.wait_for_load_state("networkidle")
    frame.get_by_role("button", name="Go back to the platform").click()
    expect(page).to_have_title("org.imsglobal.lti.close")

    frame = in_a_frame(site, lms.page_url("t", "autumn", "pick"))
    frame.get_by_role("button", name="M1 exam").click()
    expect(frame.locator("body")).to_have_text("The link is added.")
    assert course.links[0]["lineItem"]["scoreMaximum"] == 100

    teacher = open_from_the_course(site, lms, "t", 0)
    assert serious_faults(teacher.page) == []
    teacher.press("Link the course")
    expect(teacher.page.get_by_role("heading", level=1)).to_have_text("GPUs, autumn")

    student = open_from_the_course(site, lms, "a", 0)
    student.press("Start the exam")
    student.press("Finish")
    student.press("Submit")
    deliver()
    assert course.grade(0, "a") == 0

    teacher = open_from_the_course(site, lms, "t", "menu")
    for name in ("Cohorts", "GPUs, autumn", "Course platform"):
        teacher.follow(name)
    expect(teacher.page.get_by_role("row", name="Ada")).to_contain_text("Sent")
    assert serious_faults(teacher.page) == []
    teacher.follow("Webhooks")
    assert serious_faults(teacher.page) == []


def test_the_rest_of_the_site_does_not_open_in_a_frame(page, live_server, unregistered):  # noqa: F811
    with page.expect_event("requestfailed") as blocked:
        page.goto(f"{unregistered.url}/frame?src={live_server.url}/accounts/login/")
    assert blocked.value.failure == "net::ERR_BLOCKED_BY_RESPONSE"
