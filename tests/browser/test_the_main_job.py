import pytest
from playwright.sync_api import expect

from tests.browser.test_taking_a_module import take_module
from tests.synthetic.bundles import synthetic_m0
from tests.workers import run_workers


@pytest.mark.django_db(transaction=True)
def test_a_candidate_takes_m1_and_uploads_a_bundle_and_a_reviewer_opens_the_report(site, candidate, reviewer):
    page = site.page
    site.sign_in_by_the_form(candidate)
    take_module(site, candidate)

    site.open("/")
    page.get_by_role("link", name="LAB-M0").first.click()
    bundle = {"name": "synthetic.zip", "mimeType": "application/zip", "buffer": synthetic_m0().zipped()}
    page.get_by_label("Bundle").set_input_files(bundle)
    page.get_by_role("button", name="Submit the bundle").click()
    expect(page.get_by_role("heading", name="Queued")).to_be_visible()
    run_workers()
    expect(page.get_by_role("heading", name="Passed")).to_be_visible()

    site.sign_in_by_the_form(reviewer)
    site.open("/review/attempts/")
    expect(page.get_by_role("link", name="GPU and systems literacy")).to_be_visible()
    page.get_by_role("link", name="Lab submissions").click()
    page.get_by_role("link", name="LAB-M0").click()
    expect(page.get_by_role("heading", name="Passed")).to_be_visible()
    page.get_by_text("Every chart, as uploaded").click()
    page.locator("figure img").first.scroll_into_view_if_needed()
    expect(page.locator("figure img").first).not_to_have_js_property("naturalWidth", 0)
