"""Working a page on a phone-sized screen with the keyboard alone."""

import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.assess.helpers import right_answer

PHONE = {"width": 375, "height": 740}
# More stops than any page has.
MOST_TABS = 120
CONTRAST = {"type": "rule", "values": ["color-contrast", "link-in-text-block"]}


def tab_to(page, target):
    target.wait_for()
    element = target.element_handle()
    for _ in range(MOST_TABS):
        if element.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"Tab never reaches {target}")


def press(page, name):
    tab_to(page, page.locator("main :is(a, button)", has_text=name).first)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def answer_rightly(page, anchor, part):
    tab_to(page, page.locator(f"#{anchor}").locator("input:visible, select, textarea").first)
    options = [option.id for option in getattr(part, "options", ())]
    if part.type == "choice":
        for key in ["Space", *["ArrowDown"] * options.index(part.key)]:
            page.keyboard.press(key)
    elif part.type == "choose-all":
        for option in options:
            for key in ["Space", "Tab"] if option in part.key.split() else ["Tab"]:
                page.keyboard.press(key)
    elif part.type == "match":
        for row in part.rows:
            for key in ["Space", *["ArrowDown"] * (options.index(row.key) + 1), "Enter", "Tab"]:
                page.keyboard.press(key)
    else:
        page.keyboard.insert_text(right_answer(part))


def violations(page, rules=None):
    """What axe finds on the page as it stands, in the light and in the dark, which changes only colours."""
    page.evaluate(Axe().axe_script)
    for scheme, only in (("dark", CONTRAST), ("light", rules)):
        page.emulate_media(color_scheme=scheme)
        options = {"resultTypes": ["violations"]} | ({"runOnly": only} if only else {})
        for found in page.evaluate("async options => (await axe.run(options)).violations", options):
            yield scheme, found


def serious_faults(page):
    return [
        (page.url, scheme, found["id"], found["nodes"][0]["html"])
        for scheme, found in violations(page)
        if found["impact"] in {"serious", "critical"}
    ]
