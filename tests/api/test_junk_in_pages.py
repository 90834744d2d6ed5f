"""Junk in every form, query and address of the site's pages, sent by someone who may use them."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.urls import reverse

from tests.access.table import ROUTES
from tests.api.examples import IS_SQLITE
from tests.api.forms import FormReader

PAGES = [route for route in ROUTES if "api" not in route[0] and route[0] != "schema"]
HUGE = "9" * 30
JUNK = [HUGE] if IS_SQLITE else ["", "a\0b", HUGE, "²", "9" * 30_000]
JUNK_IN_QUERIES = [HUGE] if IS_SQLITE else [HUGE, "²", "9" * 5000]
JUNK_BY_TYPE = {
    "number": ["-1", "nan", "32767", "2147483647"],
    "datetime-local": ["0001-01-01T00:00", "9999-12-31T23:59"],
}
# A bad `cohort` or `kind` is refused before the rest are read, so those go apart.
QUERIES = [
    ["cohort", "kind"],
    ["page", "answer", "start", "passed", "search", "exam", "lab", "sort", "module", "target", "shown"],
]
# Fields that a page offers only in some states.
OCCASIONAL_FIELDS = ["again", "assess", "reveal", "finish", "off", "answer"]


def crashes(client, method, path, data):
    """Follows the redirect too, since what was stored may break the next page. Then undoes it all."""
    files = {name: SimpleUploadedFile("file", data[name]) for name in data if isinstance(data[name], bytes)}
    try:
        with transaction.atomic():
            response = getattr(client, method)(path, data | files, follow=method == "post")
            transaction.set_rollback(True)
    except Exception as error:
        return [f"{method} {path} {data!a:.300}: {error!a:.200}"]
    return [f"{method} {path}: {response.status_code}"] if response.status_code >= 500 else []


@pytest.fixture
def pages(objects, examples, candidate, reviewer, signed_in):
    """Each address with its rightful visitor, for finished work and for work under way."""
    owner, desk = signed_in(candidate), signed_in(reviewer)
    under_way = objects | {
        "attempt": examples.open_answer.question.attempt_id,
        "practice": examples.open_practice.pk,
    }
    visitors = {
        reverse(name, args=[world[key] for key in arguments]): owner if "owner" in audience else desk
        for name, _, audience, *arguments in PAGES
        for world in [objects, under_way]
    }
    # The form for a decision is on the report.
    return [*visitors.items(), (reverse("labs:report", args=[objects["submission"]]), desk)]


def forms_on(pages):
    forms = {}
    for path, client in pages:
        response = client.get(path, follow=True)
        if response.get("Content-Type", "").startswith("text/html"):
            forms |= {(form.action, *form.types): (form, client) for form in FormReader(response).forms}
    return forms.values()


@pytest.mark.slow
def test_no_query_crashes_a_page(pages):
    faults = []
    for path, client in pages:
        for junk in JUNK_IN_QUERIES:
            for names in QUERIES:
                faults += crashes(client, "get", path, dict.fromkeys(names, junk))
    assert not faults, "\n".join(faults)


@pytest.mark.slow
def test_no_wrong_id_or_bare_post_crashes_a_page(pages):
    faults = []
    for path, client in pages:
        faults += crashes(client, "post", path, {})
        faults += crashes(client, "post", path, dict.fromkeys(OCCASIONAL_FIELDS, "\0" + HUGE))
        steps = path.split("/")
        for index, step in enumerate(steps):
            if any(character.isdigit() for character in step):
                wrong = "/".join([*steps[:index], HUGE, *steps[index + 1 :]])
                faults += crashes(client, "get", wrong, {}) + crashes(client, "post", wrong, {})
    assert not faults, "\n".join(faults)


@pytest.mark.slow
def test_no_junk_in_one_field_crashes_a_form(pages):
    forms = forms_on(pages)
    faults = []
    for form, client in forms:
        # An exam repeats a few kinds of field for each of its answers.
        one_of_each = {(name.rsplit("-", 1)[-1], kind): name for name, kind in form.types.items()}
        for (_, kind), name in one_of_each.items():
            for junk in JUNK + JUNK_BY_TYPE.get(kind, []):
                faults += crashes(client, "post", form.action, form.filled | {name: junk})
    assert len(forms) > 30
    assert not faults, "\n".join(faults)
