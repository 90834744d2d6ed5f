"""Every page of the access table fits a phone, and passes axe's rules for WCAG 2.2 AA in light and dark."""

from django.urls import reverse

from accounts.actions import ensure_user
from accounts.models import Role
from tests.access.conftest import objects  # noqa: F401
from tests.access.table import ROUTES
from tests.browser.keyboard import PHONE, violations

WCAG = {"type": "tag", "values": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]}
# Swagger UI is not ours to fix.
NOT_OURS = {"api-docs"}
SIGNED_OUT = ["/", "/?seed=1&answer=1+ms", "/accounts/login/", "/accounts/signup/", "/no-such-page/"]


def faults_at(site, path):
    site.open(path)
    for scheme, found in violations(site.page, WCAG):
        yield f"{path} ({scheme}) {found['id']}: {found['nodes'][0]['html'][:150]}"
    wide = site.page.viewport_size
    site.page.set_viewport_size(PHONE)
    if site.page.evaluate("document.documentElement.scrollWidth") > PHONE["width"]:
        yield f"{path} is wider than a phone"
    site.page.set_viewport_size(wide)


def test_every_page(site, objects, candidate, reviewer):  # noqa: F811
    faults = [fault for path in SIGNED_OUT for fault in faults_at(site, path)]
    left = [route for route in ROUTES if route[1] == "GET" and route[0] not in NOT_OURS]
    visitors = {"owner": candidate, "reviewer": reviewer, "admin": ensure_user("admin", Role.ADMIN)}
    pages = 0
    for who, user in visitors.items():
        site.sign_in(user)
        theirs = [route for route in left if who in route[2] or who == "admin"]
        left = [route for route in left if route not in theirs]
        for name, _, _, *arguments in theirs:
            path = reverse(name, args=[objects[each] for each in arguments])
            if site.page.request.get(site.url + path).body().startswith(b"<!doctype html>"):
                faults += faults_at(site, path)
                pages += 1
    assert pages > 50
    assert not faults, "\n".join(faults)
