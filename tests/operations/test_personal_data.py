import io
import json
from zipfile import ZipFile

import pytest
from django.apps import apps
from django.contrib.admin.models import LogEntry
from django.contrib.sessions.models import Session
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db import models

from accounts.models import AddressChange, Invitation, User
from assess.models import Mark, Marker
from labs.models import Decision, Report
from review.models import Regrade
from roofmark.operations.deletion import delete_person
from roofmark.operations.export import LEFT_OUT
from roofmark.operations.files import stored_files
from roofmark.operations.personal import KEPT_UNSIGNED, OWNED, rows_of
from tests.assess.helpers import open_attempt, set_rules
from tests.operations.work import PROSE, do_everything, graded_now


@pytest.fixture
def submission(candidate, reviewer):
    return do_everything(candidate, reviewer)


def members(content):
    with ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def own_export(client):
    return members(client.post("/accounts/export/").getvalue())


def test_every_model_that_points_at_a_user_or_their_rows_is_covered():
    uncovered = []
    for model in apps.get_models(include_auto_created=True):
        for field in model._meta.fields:
            target = field.related_model._meta.label if field.is_relation else ""
            if f"{model._meta.label}.{field.name}" in KEPT_UNSIGNED:
                assert field.remote_field.on_delete is models.SET_NULL
            elif target in OWNED and model._meta.label not in OWNED:
                uncovered.append(str(field))
            elif target == "accounts.User" and OWNED[model._meta.label] != field.name:
                uncovered.append(f"{field}, beside its owner")
    assert uncovered == [], "Add these to roofmark/operations/personal.py"


def test_no_column_of_bytes_is_exported_as_json():
    columns = [(label, field) for label in OWNED for field in apps.get_model(label)._meta.fields]
    binary = {(label, field.name) for label, field in columns if isinstance(field, models.BinaryField)}
    assert binary
    assert {(label, name) for label, name in binary if name not in LEFT_OUT.get(label, ())} == set()


def test_the_command_exports_everything_of_theirs_and_no_credential(
    submission, candidate, outsider, tmp_path
):
    others = graded_now(outsider)
    call_command("export_candidate", "candidate", tmp_path / "data.zip")
    files = members((tmp_path / "data.zip").read_bytes())

    assert files[submission.bundle.name] == submission.bundle.read()
    assert stored_files(candidate) <= set(files)
    for name in [
        "memberships",
        "attempts",
        "practice",
        "submissions",
        "proofs",
        "appeals",
        "notices",
        "problem_runs",
        "drafts",
        "help_taken",
    ]:
        assert json.loads(files[f"{name}.json"]), name
    assert len(json.loads(files["records/assess.Mark.json"])) == Mark.objects.count()
    text = b"".join(content for name, content in files.items() if name.endswith(".json")).decode()
    secrets = [candidate.auth_token_set.get().digest, Invitation.objects.get().code, '"password"']
    assert [secret for secret in [*secrets, str(others.pk)] if secret in text] == []
    assert (tmp_path / "data.zip").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "hide", [lambda user: set_rules(user, shows_keys=False, allows_practice=False), open_attempt]
)
def test_their_own_export_has_keys_only_while_they_may_see_them(submission, candidate, signed_in, hide):
    candidate.practiceattempts.update(stage="finished")
    keys = {"attempts.json": b'"key"', "practice.json": b'"solution"', "appeals.json": b"The key is a secret"}
    client = signed_in(candidate)
    shown = own_export(client)
    hide(candidate)
    hidden = own_export(client)

    for name, key in keys.items():
        assert key in shown[name]
        assert key not in hidden[name]
    assert PROSE.encode() in hidden["attempts.json"]
    assert not [name for name in shown if name.startswith("records/")]


def test_their_own_export_has_expected_values_only_if_their_cohort_shows_them(candidate, signed_in):
    findings = graded_now(candidate).report.stored_findings
    findings[0]["values"] = [{"label": "Expected", "text": "12345.678", "is_key": True}]
    Report.objects.update(stored_findings=findings)
    assert b"12345.678" in own_export(signed_in(candidate))["submissions.json"]
    set_rules(candidate, shows_expected_values=False)
    assert b"12345.678" not in b"".join(own_export(signed_in(candidate)).values())


def test_an_old_address_that_is_still_to_be_told_is_exported_and_deleted(candidate, signed_in):
    AddressChange.objects.create(user=candidate, old_email="old@example.com")
    [former] = json.loads(own_export(signed_in(candidate))["account.json"])["former_addresses"]
    assert former["old_email"] == "old@example.com"
    delete_person(candidate)
    assert not AddressChange.objects.exists()


def by_command(user, client):
    call_command("delete_candidate", user.username, "--no-input")


def by_the_admins_button(user, client):
    client.post(f"/admin/accounts/user/{user.pk}/delete/", {"post": "yes"})


def by_the_admins_list(user, client):
    client.post(
        "/admin/accounts/user/", {"action": "delete_selected", "_selected_action": user.pk, "post": "yes"}
    )


@pytest.mark.parametrize("delete", [by_command, by_the_admins_button, by_the_admins_list])
def test_deleting_leaves_no_row_file_or_session(submission, candidate, reviewer, admin, signed_in, delete):
    User.objects.filter(pk=candidate.pk).update(email="Pending@example.com")
    Invitation.objects.create(cohort=candidate.cohort, email="pending@example.com")
    signed_in(candidate)
    files = stored_files(candidate)
    assert len(files) == 3

    delete(candidate, signed_in(admin))

    assert [label for label in OWNED if rows_of(candidate, label).exists()] == []
    assert not any(map(default_storage.exists, files))
    assert not Invitation.objects.exists()
    assert Session.objects.count() == 1
    assert "candidate" not in Regrade.objects.get().title
    assert not LogEntry.objects.filter(object_repr="candidate").exists()


def test_a_bundle_that_another_candidate_shares_is_kept(candidate, outsider):
    theirs, others = graded_now(candidate), graded_now(outsider)
    assert theirs.bundle == others.bundle
    delete_person(candidate)
    assert others.open_bundle()


def test_a_deleted_reviewers_marks_and_decisions_stay(submission, reviewer):
    delete_person(reviewer)
    assert Mark.objects.get(marker=Marker.REVIEWER).reviewer_name == "a reviewer"
    assert Decision.objects.get().reviewer is None


@pytest.mark.parametrize("typed", ["", "yes\n"])
def test_the_command_deletes_only_once_the_username_is_typed(candidate, monkeypatch, typed):
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    with pytest.raises(CommandError, match="Nothing was deleted"):
        call_command("delete_candidate", "candidate")
    assert User.objects.exists()
    monkeypatch.setattr("sys.stdin", io.StringIO("candidate\n"))
    call_command("delete_candidate", "candidate")
    assert not User.objects.exists()
