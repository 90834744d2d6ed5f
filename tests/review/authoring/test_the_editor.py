"""Writing a module in the browser, without its scripts."""

import re
from unicodedata import normalize

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from accounts.curriculum import bank
from accounts.models import AuthoredModule
from grader.authored import editing
from tests.labs.stand_in_worker import start_a_worker
from tests.pages import Tab
from tests.review.authoring.helpers import (
    FILES,
    QUESTION,
    RIGHT_KEY,
    archive,
    run_in_a_stand_in,
    with_a_problem,
)

HTMX = {"HX-Request": "true"}


def latest():
    return AuthoredModule.objects.get().latest


def address(action, path=""):
    return f"{AuthoredModule.objects.get().get_absolute_url()}{action}/{path}"


def seen_on(reply):
    return re.search(r'name="seen" value="([^"]*)"', reply.text)[1]


def save(teacher, path, text, seen):
    return teacher.browser.post(
        address("edit", path), {"text": text.replace("\n", "\r\n"), "seen": seen, "save": ""}
    )


@pytest.mark.parametrize("kind", editing.TEMPLATES)
def test_a_module_of_one_template_has_no_faults_and_previews(teacher, kind):
    start_a_worker()
    teacher.browser.post("/review/modules/", {"title": "Mine: a test", "name": "mine"})
    page = teacher.browser.post(address("add"), {"kind": kind, "name": "first"}, follow=True)
    run_in_a_stand_in(passes=lambda code: "one_block" in code or "size - 1" in code)
    faults = [each for each in latest().faults if "It is not told “Count" not in each["message"]]
    assert (faults, 'class="faults"' in page.text) == ([], False)
    for path in latest().manifest:
        assert teacher.browser.get(f"{latest().get_absolute_url()}preview/{path}").status_code == 200


@pytest.mark.parametrize("source", ["m0", "m4"])
def test_a_copy_of_a_built_in_module_keeps_its_files_and_is_ready(teacher, source, monkeypatch):
    monkeypatch.setattr("review.authoring.checking.DEFAULT_VARIANTS", 1)
    teacher.browser.post("/review/modules/", {"title": "Mine", "name": "mine", "source": source})
    run_in_a_stand_in()
    assert (latest().state, latest().manifest.keys()) == (
        "ready",
        editing.files_of(bank().modules[source]).keys(),
    )


def test_adding_and_removing_keep_the_comments_and_the_lists_right(teacher):
    teacher.checked()
    page = teacher.browser.post(address("add"), {"kind": "choice", "name": "limit"}, follow=True)
    assert latest().read()["module.yaml"].decode() == FILES["module.yaml"].replace("[read]", "[read, limit]")
    assert (
        "already" in teacher.browser.post(address("add"), {"kind": "match", "name": "read"}, follow=True).text
    )
    teacher.browser.post(address("remove", "limit.yaml"), {"seen": seen_on(page)})
    assert {path: data.decode() for path, data in latest().read().items()} == FILES


def test_two_editors_of_different_files_keep_both_changes(teacher):
    teacher.checked()
    first, second = (seen_on(teacher.browser.get(address("edit", path))) for path in FILES)
    save(teacher, "module.yaml", title := FILES["module.yaml"].replace("costs", "bills"), first)
    save(teacher, "read.yaml", RIGHT_KEY["read.yaml"], second)
    assert [each.decode() for each in latest().read().values()] == [title, RIGHT_KEY["read.yaml"]]


def test_the_second_editor_of_one_file_keeps_their_text_and_is_shown_the_first_ones_change(teacher):
    teacher.checked()
    seen, mine = (
        seen_on(teacher.browser.get(address("edit", "read.yaml"))),
        QUESTION.replace("bufer", "buffer"),
    )
    save(teacher, "read.yaml", RIGHT_KEY["read.yaml"], seen)
    refused = save(teacher, "read.yaml", mine, seen)
    assert (refused.status_code, latest().number) == (409, 2)
    assert "A buffer holds" in refused.text
    assert '<span class="added">+    key: &quot;4&quot;</span>' in refused.text
    assert save(teacher, "read.yaml", mine, seen_on(refused)).status_code == 302


def test_no_file_is_written_outside_the_module(teacher):
    teacher.checked()
    assert save(teacher, "../outside.yaml", "a: b", "").status_code == 404


def test_the_preview_follows_unsaved_text_marks_an_answer_and_stores_nothing(teacher):
    teacher.checked()
    drawn = "variables: {n: {range: {first: 1, last: 900}, reference: 4}}\n" + QUESTION.replace('"40"', "n")

    def preview(text, **fields):
        return teacher.browser.post(address("edit", "read.yaml"), {"text": text, **fields}, headers=HTMX).text

    assert 'class="badge correct"' in preview(drawn, **{"try-time-value": "4 ms"})
    assert 'class="badge wrong"' in preview(drawn, variant="2", **{"try-time-value": "4 ms"})
    assert 'data-line="9"' in preview(QUESTION.replace("unit:", "units:"))
    assert "<script" not in preview(QUESTION.replace("A bufer", "<script>alert(1)</script>"))
    assert latest().number == 1


def test_a_candidates_preview_shows_no_key_until_an_answer_is_checked(teacher):
    page = f"{teacher.checked().get_absolute_url()}preview/read.yaml"
    assert "40 ms" not in teacher.browser.get(page).text
    assert "40 ms" in teacher.browser.post(page, {"check": ""}).text


def test_a_solution_is_tried_on_the_unsaved_problem(teacher):
    start_a_worker()
    teacher.checked(files := with_a_problem())
    path = "problems/scale/problem.yaml"
    waiting = teacher.browser.post(
        address("edit", path), {"text": files[path].decode(), "run": ""}, headers=HTMX
    )
    assert run_in_a_stand_in() == 1
    assert "Synthetic." in teacher.browser.get(re.search(r'hx-get="([^"]+)"', waiting.text)[1]).text


def test_only_an_owner_is_led_from_a_question_to_its_file(teacher, cohort, candidate, signed_in):
    revision = teacher.offered(cohort)
    teacher.browser.post(f"/review/cohorts/{cohort.pk}/try/")
    page = f"/modules/{revision.module.slug}/practice/{revision.module.slug}.read/"
    assert address("edit", "read.yaml") in teacher.browser.get(page).text
    assert "Edit this" not in signed_in(candidate).get(page).text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_notepad_is_edited_and_blamed_as_the_plain_one_is(teacher, encoding):
    broken = QUESTION.replace("unit: ms", "unit: furlongs")
    [plain], [saved] = (
        teacher.checked({"read.yaml": text}).faults
        for text in (broken, broken.replace("\n", "\r\n").encode(encoding))
    )
    assert (saved, saved["line"] > 1) == (plain, True)
    assert teacher.browser.get(address("edit", "read.yaml")).context["text"] == broken


def test_a_picture_keeps_its_accent_in_a_zip_from_the_finder(teacher):
    """It writes the name decomposed, and in UTF-8 with no flag to say so."""
    name = normalize("NFD", "débit.svg").encode()
    files = {
        "x" * len(name): "<svg/>",
        "read.yaml": QUESTION.replace("prompt: A", "prompt: A ![Flow](débit.svg)"),
    }
    zipped = archive(FILES | files).read().replace(b"x" * len(name), name)
    teacher.api.post("/api/v1/revisions/", {"archive": SimpleUploadedFile("module.zip", zipped)})
    run_in_a_stand_in()
    assert (latest().faults, name.decode() in latest().manifest) == ([], True)


def test_an_attachment_replaces_only_a_file_that_its_page_listed(teacher):
    teacher.browser.post("/review/modules/", {"title": "Mine", "name": "mine"})

    def open_tab():
        return Tab(teacher.browser, AuthoredModule.objects.get().get_absolute_url(), address("attach"))

    def attach(tab, data):
        return teacher.browser.get(tab.send(file=SimpleUploadedFile("data.csv", data)).url).text

    older = open_tab()
    assert "data.csv is added" in attach(open_tab(), b"theirs")
    assert "Someone changed data.csv" in attach(older, b"mine")
    assert latest().read()["data.csv"] == b"theirs"
    assert "data.csv is replaced" in attach(open_tab(), b"mine")
    assert latest().read()["data.csv"] == b"mine"
