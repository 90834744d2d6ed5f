"""What an applicant is told, and the conversations that they attach."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from accounts.conversations import MAX_BYTES, MOST_CONVERSATIONS
from accounts.models import Conversation
from roofmark.operations.export import own_view

SCRIPT = "<script>alert(1)</script>"


@pytest.fixture
def page(screening, ada):
    screening.set_rules(ai_policy="with_conversation")
    ada.start()
    return f"/{screening.path(f'sittings/{ada.user.pk}/')}"


def attach(applicant, text="Why is it slow?"):
    return applicant.api.send("post", "me/conversations/", text=text).status_code


def test_the_rules_are_shown_before_joining_and_before_starting(screening, ada, client):
    screening.set_rules(instructions=f"Work **alone**. {SCRIPT}")
    for shown in (client.get(f"/accounts/join/{screening.invite('ben')['code']}/"), ada.browser.get("/")):
        for words in ("<strong>alone</strong>", "AI assistants are not allowed", "90 minutes", "No camera"):
            assert words in shown.text
        assert SCRIPT not in shown.text


def test_what_they_were_told_is_kept_when_the_rules_change(screening, ada):
    screening.set_rules(ai_policy="allowed", instructions="Old.")
    ada.start()
    screening.set_rules(ai_policy="not_allowed", instructions="New.")
    assert (ada.sitting["ai_policy"], ada.sitting["instructions"]) == ("allowed", "Old.")
    assert "AI assistants are allowed" in ada.browser.get("/").text


def test_a_page_that_showed_other_rules_starts_nothing(screening, ada):
    seen = ada.sitting["version"]
    screening.set_rules(ai_policy="allowed")
    assert "rules were changed" in ada.browser.post("/sitting/start/", {"seen": seen}, follow=True).text
    assert ada.sitting["began_at"] is None


def test_a_reviewer_reads_what_was_pasted_or_attached_as_text(page, screening, ada, signed_in):
    ada.browser.post(page, {"text": SCRIPT})
    ada.browser.post(page, {"file": SimpleUploadedFile("chat.txt", "Größe?".encode("utf-16"))})
    assert attach(ada, SCRIPT) == 201
    listed = screening.api.ok("get", f"{page[1:]}conversations/")
    assert [(each["file_name"], each["text"]) for each in listed] == [("", SCRIPT), ("chat.txt", "Größe?")]
    shown = signed_in(screening.teacher).get(page).text
    assert ("Größe?" in shown, "&lt;script&gt;" in shown, SCRIPT in shown) == (True, True, False)
    assert [each["text"] for each in own_view(ada.user)["conversations"]] == [SCRIPT, "Größe?"]


def test_one_is_taken_until_half_an_hour_after_the_clock_stops(page, ada, at):
    at(minutes=120)
    assert (attach(ada), "Attach a conversation" in ada.browser.get("/").text) == (201, True)
    at(minutes=120, seconds=1)
    refused = ada.browser.post(page, {"text": "Kept in the box."})
    assert (refused.status_code, "Kept in the box." in refused.text) == (409, True)


@pytest.mark.parametrize(
    ("data", "status"),
    [(b"%PDF-1.7", 400), (b"PK\3\4\0", 400), (b" \n", 400), (b"x" * (MAX_BYTES + 1), 413)],
    ids=["pdf", "zip", "blank", "large"],
)
def test_a_file_that_is_not_a_conversation_is_refused(page, ada, data, status):
    assert ada.browser.post(page, {"file": SimpleUploadedFile("chat", data)}).status_code == status
    assert not Conversation.objects.exists()


def test_there_is_a_limit_to_their_number(page, ada):
    statuses = [attach(ada, str(number)) for number in range(MOST_CONVERSATIONS + 1)]
    assert statuses == [201] * MOST_CONVERSATIONS + [409]


def test_none_is_taken_under_another_policy(ada):
    ada.start()
    assert attach(ada) == 409


def test_an_archived_cohort_takes_one_until_its_sitting_is_over_whatever_else_is_due(
    page, screening, ada, at
):
    screening.set_rules(module_ids=[*screening.cohort.module_ids, "m0"], is_archived=True)
    at(minutes=119)
    assert attach(ada) == 201
    at(minutes=121)
    assert attach(ada, "Another") == 409


def test_or_until_an_exam_that_was_under_way_is_over(page, screening, ada, at):
    screening.set_rules(module_ids=[*screening.cohort.module_ids, "m1"], time_limit_minutes=90)
    at(minutes=100)
    ada.api.ok("post", "modules/m1/attempts/")
    screening.set_rules(is_archived=True)
    at(minutes=219)
    assert attach(ada) == 201
    at(minutes=221)
    assert attach(ada, "Another") == 409
