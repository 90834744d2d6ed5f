"""One person's data as a zip. Anything that can hold a key passes the API's own rules."""

import json
from collections.abc import Iterator
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from django.core.files.storage import default_storage
from django.core.serializers.json import DjangoJSONEncoder
from django.http import Http404

from accounts.access import Access
from accounts.access_rule import Locks
from accounts.models import AuthoredModule, Cohort, GradedItem, ItemType, Notice, User
from accounts.notices import as_told
from accounts.refusals import RefusalError
from assess.api.results import AttemptResultSerializer
from assess.api.serializers import AttemptDetailSerializer
from assess.models import Attempt, PracticeAttempt, Reopening
from assess.practice.api.serializers import PracticeAttemptSerializer
from assess.practice.lookups import practice_attempt_or_404
from integrations.webhooks.models import Delivery
from labs.api.serializers import FindingSerializer, LabDecisionSerializer, RunSerializer
from labs.models import Proof, Report, Run, Submission
from problems.models import ProblemRun
from review.models import Appeal
from roofmark.operations.archive import add
from roofmark.operations.files import stored_files
from roofmark.operations.personal import OWNED, rows_of

LEFT_OUT = {
    # The export holds each as a file.
    "assess.Picture": {"jpeg"},
    # An index of text and keys that the export holds in full.
    "review.Digest": {"runs", "keys"},
    # Fields that would let someone who has the zip sign in, join a cohort or try to guess a password.
    "accounts.User": {"password"},
    "accounts.Invitation": {"code"},
    "accounts.AddressConfirmation": {"code"},
    "review.SummaryLink": {"code"},
    "accounts.Token": {"credential_id"},
    "knox.AuthToken": {"digest", "token_key"},
    "account.EmailConfirmation": {"key"},
    "socialaccount.SocialToken": {"token", "token_secret"},
}


def write_export(user: User, file: IO[bytes], *, with_keys: bool) -> None:
    """`with_keys` adds their rows as stored, which hold keys, seeds and expected values."""
    documents = own_view(user)
    if with_keys:
        documents |= {f"records/{label}": _records(user, label) for label in OWNED}
    uploads = sorted(stored_files(user))
    if lost := [name for name in uploads if not default_storage.exists(name)]:
        documents["lost-files"] = lost

    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in documents.items():
            archive.writestr(f"{name}.json", json.dumps(content, cls=DjangoJSONEncoder, indent=2))
        for name, data in _modules_of(user):
            archive.writestr(name, data)
        for picture in rows_of(user, "assess.Picture").iterator(chunk_size=1):
            archive.writestr(f"pictures/{picture.pk}.jpg", bytes(picture.jpeg))
        for name in uploads:
            if name not in lost:
                with default_storage.open(name) as source:
                    add(archive, name, source)


def _modules_of(user: User) -> Iterator[tuple[str, bytes]]:
    """The latest files of each that they own, unless they are being tested on what it was copied from."""
    access = Access(user)
    for module in AuthoredModule.objects.filter(shares__user=user, shares__is_owner=True):
        if module.latest and not (module.copied_from and access.lock_on_files(module.copied_from)):
            yield from (
                (f"modules/{module.slug}/{path}", data) for path, data in module.latest.read().items()
            )


def _records(user: User, label: str) -> list[dict[str, Any]]:
    rows = rows_of(user, label)
    columns = [field.attname for field in rows.model._meta.concrete_fields]
    return list(rows.values(*(name for name in columns if name not in LEFT_OUT.get(label, ()))))


def own_view(user: User) -> dict[str, Any]:
    def listed(label: str, *fields: str) -> list[dict[str, Any]]:
        return list(rows_of(user, label).values(*fields))

    def with_reasons(label: str, *fields: str) -> list[dict[str, Any]]:
        """For a reviewer's changes to a grade."""
        rows, cohorts = (
            listed(label, "cohort", *fields),
            Cohort.objects.filter(pk__in=rows_of(user, label).values("cohort")).in_bulk(),
        )
        for row in rows:
            item = GradedItem(ItemType(row["item_type"]), row["item_id"])
            row["reason"] = access.locks_on(item, cohorts[row.pop("cohort")]).remarks.cover(row["reason"])
        return rows

    access = Access(user)
    account = _fields(
        user, "username", "first_name", "last_name", "email", "role", "date_joined", "last_login"
    )
    grants = ["extra_time_percent", "extra_tries", "extended_due_at"]
    of_a_grade = ["cohort__name", "item_type", "item_id", "reason", "created_at"]
    return {
        "account": account
        | {
            "addresses": listed("account.EmailAddress", "email", "primary"),
            "unconfirmed_addresses": listed("accounts.AddressConfirmation", "email", "created_at"),
            "former_addresses": listed("accounts.AddressChange", "old_email", "created_at"),
            "single_sign_on": listed("socialaccount.SocialAccount", "provider", "uid", "extra_data"),
            "course_platforms": listed("integrations.Identity", "issuer", "subject"),
            "tokens": listed("accounts.Token", "name", "credential__created", "credential__expiry"),
        },
        "memberships": listed(
            "accounts.Membership",
            "cohort__name",
            "invited_at",
            "joined_at",
            "finished_at",
            "ended_at",
            "standing__total",
            "is_on_leaderboards",
            "briefed_at",
            "ai_policy_shown",
            "instructions_shown",
            "sitting_began_at",
            "sitting_minutes",
            *grants,
        ),
        "conversations": listed(
            "accounts.Conversation", "membership__cohort__name", "file_name", "text", "created_at"
        ),
        # Without the keys and the scorecard, which an applicant never sees.
        "defences": list(
            rows_of(user, "review.Challenge")
            .exclude(shown_at=None)
            .values("defence__cohort__name", "title", "shown_at", "typed", "answered_at")
        ),
        "shared-summaries": listed(
            "review.SummaryLink", "cohort__name", "created_at", "expires_at", "withdrawn_at"
        ),
        "allowances": listed(
            "accounts.Allowance", "membership__cohort__name", "item_type", "item_id", *grants
        ),
        "adjustments": with_reasons("progress.Adjustment", *of_a_grade, "percent", "is_excused", "pass_mark"),
        "grades": listed(
            "progress.Grade", "membership__cohort__name", "item_type", "item_id", "state", "percent"
        ),
        "score_changes": listed("progress.ScoreChange", *of_a_grade, "old", "new", "old_total", "new_total"),
        "pass_mark_changes": with_reasons("progress.PassMarkChange", *of_a_grade, "old", "new"),
        "credentials": listed(
            "progress.Credential",
            "membership__cohort__name",
            "title",
            "code",
            "name",
            "is_on_profile",
            "issued_at",
        ),
        "profile": listed("progress.Profile", "code"),
        "invitations": listed(
            "accounts.Invitation",
            "cohort__name",
            "first_name",
            "last_name",
            "email",
            "external_id",
            "accepted_at",
        ),
        "courses": listed("integrations.Enrolment", "course__title", "role"),
        "scores_passed_back": listed("integrations.Passback", "line_item__target", "score", "stamped_at"),
        "events_sent": [_event(each) for each in rows_of(user, "integrations.Delivery")],
        "notices": [_notice(notice, access) for notice in user.notices.select_related("cohort")],
        "attempts": [_attempt(attempt, user) for attempt in Attempt.objects.of(user)],
        "interruptions": listed("assess.Interruption", "attempt", "began_at", "ended_at", "time_given"),
        "reopenings": [_reopening(each, access) for each in rows_of(user, "assess.Reopening")],
        # The model's suggestions are left out, because they would give rubrics away and are not marks.
        "sent_to_a_language_model": listed("assess.Suggestion", "content_id", "part_id", "tried_at"),
        "fault_reports": listed(
            "assess.FaultReport", "content_id", "place", "text", "created_at", "closed_at"
        ),
        "practice": [
            _practice(attempt, user)
            for attempt in PracticeAttempt.objects.of(user).prefetch_related("answers")
        ],
        "lessons_read": listed("assess.LessonRead", "module_id", "lesson_id", "created_at"),
        "runs": RunSerializer(Run.objects.of(user), many=True).data,
        "proofs": [_proof(proof) for proof in rows_of(user, "labs.Proof")],
        "submissions": [_submission(submission, user) for submission in Submission.objects.of(user)],
        "problem_runs": [_problem_run(run, access) for run in ProblemRun.objects.of(user)],
        "drafts": listed("problems.Draft", "cohort__name", "subject", "file", "text"),
        "help_taken": listed(
            "problems.HelpTaken", "cohort__name", "problem", "hints", "has_seen_the_solution"
        ),
        "appeals": [_appeal(appeal, access) for appeal in Appeal.objects.of(user)],
    }


def _fields(row: object, *names: str) -> dict[str, Any]:
    return {name: getattr(row, name) for name in names}


def _event(delivery: Delivery) -> dict[str, Any]:
    """A summary is for reviewers. It has a defence's scorecard, and the points by topic."""
    data = {name: value for name, value in delivery.data.items() if name != "summary"}
    return _fields(delivery, "event", "created_at") | {"data": data}


def _notice(notice: Notice, access: Access) -> dict[str, Any]:
    return _fields(notice, "subject", "created_at", "is_dismissed") | {"text": as_told(notice, access)}


def _reopening(reopening: Reopening, access: Access) -> dict[str, Any]:
    reason = access.locks_on_work(reopening.attempt).remarks.cover(reopening.reason)
    times = _fields(reopening, "had_ended_at", "minutes", "created_at")
    return {"attempt": reopening.attempt_id, "reason": reason, **times}


def _attempt(attempt: Attempt, user: User) -> dict[str, Any]:
    result = AttemptResultSerializer(attempt, context={"reader": user}).data
    if result["questions"]:
        return result
    return {**result, **AttemptDetailSerializer(attempt, context={"reader": user}).data}


def _practice(attempt: PracticeAttempt, user: User) -> dict[str, Any]:
    """Practice shows keys, so while it is locked the export holds only their own answers."""
    if _may_open(attempt, user):
        return {**PracticeAttemptSerializer(attempt).data, "created_at": attempt.created_at}
    given = [_fields(answer, "part_id", "value") for answer in attempt.answers.all()]
    return {
        "id": attempt.pk,
        "question": attempt.content_id,
        "answers": given,
        "created_at": attempt.created_at,
    }


def _may_open(attempt: PracticeAttempt, user: User) -> bool:
    try:
        practice_attempt_or_404(user, attempt.pk)
    except (Http404, RefusalError):
        return False
    return True


def _proof(proof: Proof) -> dict[str, Any]:
    timing = _fields(proof, "id", "run_id", "profile", "issued_at", "committed_at", "commitment", "outcome")
    return timing | {"blob": proof.blob.name}


def _problem_run(run: ProblemRun, access: Access) -> dict[str, Any]:
    own = _fields(run, "id", "problem", "scope", "created_at")
    lock = access.locks_on_problem(run.problem).reading
    return own | {"code": run.code, "outcome": None if lock else run.outcome}


def _submission(submission: Submission, user: User) -> dict[str, Any]:
    locks = submission.locks_for(user)
    standing = _fields(
        submission, "state", "verdict", "is_proven", "uses_try", "final_percent", "credit_percent"
    )
    return (
        _fields(submission, "id", "lab", "run_id", "created_at")
        | standing
        | {
            "bundle": submission.bundle.name,
            "reports": [_report(report, locks) for report in submission.reports.all()],
            "requeues": [
                {"reason": locks.remarks.cover(each.reason), "created_at": each.created_at}
                for each in submission.requeues.all()
            ],
            "decisions": LabDecisionSerializer(
                submission.decisions, many=True, context={"locks": locks}
            ).data,
        }
    )


def _report(report: Report, locks: Locks) -> dict[str, Any]:
    findings = FindingSerializer(report.findings_under(locks), many=True).data
    versions = _fields(report, "id", "verdict", "created_at", "grader_version", "content_version")
    return versions | {"findings": findings}


def _appeal(appeal: Appeal, access: Access) -> dict[str, Any]:
    asked = _fields(appeal, "id", "subject", "answer_id", "submission_id", "grounds", "state", "created_at")
    return asked | {"reply": appeal.reply_for(access), "settled_at": appeal.settled_at}
