"""The workbench in Chromium. The first test has a real service and a real sandbox."""

from unittest.mock import Mock

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from labkit.problems import built_in_problems
from problems.models import Draft
from roofmark.gateway import TooManyUploadsError
from tests.browser.site import Site
from tests.sandbox.helpers import needs_bubblewrap, needs_triton
from tests.service import serving

KERNEL = """import triton
import triton.language as tl

@triton.jit
def add(x, y, out, n):
    places = tl.program_id(0) * 256 + tl.arange(0, 256)
    inside = places < n
    tl.store(out + places, tl.load(x + places, inside) + tl.load(y + places, inside), inside)

def vector_add(x, y, out):
    add[(triton.cdiv(len(x), 256),)](x, y, out, len(x))
"""
PAGE = "/problems/vector_add/"
PATIENCE = {"timeout": 90_000}


def tab_to(page, name, key="Tab"):
    for _ in range(40):
        page.keyboard.press(key)
        if page.evaluate("document.activeElement.textContent").strip() == name:
            return page.keyboard.press("Enter")
    pytest.fail(f"the keyboard does not reach {name}")


def write(page, code):
    page.keyboard.press("Control+A")
    page.keyboard.insert_text(code)


def editors_text(page):
    return page.evaluate("ace.edit(document.querySelector('.ace_editor')).getValue()")


@needs_bubblewrap
@needs_triton
def test_a_newcomer_passes_a_problem_by_keyboard_with_no_terminal(page, tmp_path):
    with serving(tmp_path, "--sandbox") as service:
        site, results = Site(page, service.url), page.locator("#results")
        site.sign_up("newcomer")
        site.follow("Problems")
        site.follow("Add two vectors")

        tab_to(page, "Skip to the editor")
        write(
            page,
            KERNEL.replace("triton.cdiv(len(x), 256)", "1").replace("    inside", "    print(n)\n    inside"),
        )
        page.keyboard.press("Control+Enter")
        expect(results).to_contain_text("The smallest shape that fails is n=1024", **PATIENCE)
        expect(results.get_by_role("img")).to_have_accessible_name("Cells: 16 right; 48 not written.")
        expect(results.locator("pre")).to_contain_text("1024")
        assert Axe().run(page).violations_count == 0

        write(page, KERNEL.replace("tl.arange", "tl.arrange"))
        page.keyboard.press("Control+Enter")
        expect(results).to_contain_text("Fix line 6", **PATIENCE)
        page.keyboard.press("Escape")
        tab_to(page, "Go to line 6")
        assert page.evaluate("ace.edit(document.querySelector('.ace_editor')).getCursorPosition().row") == 5

        write(page, KERNEL)
        page.keyboard.press("Escape")
        tab_to(page, "Submit")
        expect(results.get_by_role("heading", name="Solved")).to_be_visible(**PATIENCE)
        expect(page.get_by_text("Worked solution", exact=True)).to_be_visible()
        assert Axe().run(page).violations_count == 0
        site.follow("Problems")
        expect(page.get_by_text(f"1 of {len(built_in_problems())} solved")).to_be_visible()


@pytest.mark.django_db(transaction=True)
def test_a_reload_failing_saves_and_a_second_tab_lose_nothing(site, candidate, monkeypatch):
    page, state = site.page, site.page.locator("[data-state]")
    page.on("dialog", lambda dialog: dialog.accept())
    site.sign_in(candidate)
    site.open(PAGE)
    other = page.context.new_page()
    other.goto(site.url + PAGE)

    # On the server's side, since the save that a page sends as it unloads passes Playwright's routes.
    monkeypatch.setattr("problems.api.save_draft", Mock(side_effect=TooManyUploadsError))
    page.locator(".ace_content").click()
    write(page, "typed while saves fail")
    expect(state).to_have_text("Trying again")
    page.reload()
    assert (editors_text(page), Draft.objects.exists()) == ("typed while saves fail", False)
    monkeypatch.undo()
    expect(state).to_have_text("Saved")

    other.locator(".ace_content").click()
    write(other, "typed in another tab")
    expect(other.locator(".conflict blockquote")).to_have_text("typed while saves fail")
    assert Draft.objects.get().text == "typed while saves fail"
    other.get_by_role("button", name="Keep what I wrote here").click()
    expect(other.locator("[data-state]")).to_have_text("Saved")
    page.reload()
    assert editors_text(page) == "typed in another tab"

    # Signing in again changes the CSRF token under the open page.
    Site(other, site.url).sign_in_by_the_form(candidate)
    page.get_by_role("button", name="Show a hint").click()
    expect(page.get_by_text("Hint 1 of 3")).to_be_visible()
    expect(page).to_have_url(site.url + PAGE)
