"""Notices that an earlier release stored, with a reviewer's reason inside their text."""

import pytest
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from accounts.models import Cohort, Notice, User
from tests.migrating import migrated_only_to

BEFORE = [("accounts", "0016_remove_cohort_is_archived")]
OF_THE_WORK = [("assess", "0001_initial"), ("labs", "0001_initial"), ("progress", "0003_adjustments")]
REASON = "The key is 42.\n\nThe reason: it is, and the clock is running. Truly."
# The subject, what it is about, the service's words, and what stood between those and the reason.
WITH_A_REASON = [
    ("Your appeal has been answered: Ridge", "attempt", "The mark stands.", " "),
    ("Your appeal has been answered: Rate", "attempt", "The mark has changed.", " "),
    ("Your appeal has been answered: LAB-M1", "submission", "The verdict is now passed.", " "),
    ("A reviewer decided your LAB-M1: failed", "submission", "", ""),
    (
        "Your exam is open again: M1",
        "attempt",
        "Al has reopened it for 5 min, and the clock is running.",
        " ",
    ),
    ("M1 was regraded", "attempt", "Your score was 1%. It is now 2%.", "\n\nThe reason: "),
    ("LAB-M1 was regraded", "submission", "It is now “Failed”.", "\n\nThe reason: "),
    ("The pass mark of M1 exam has changed", "attempt", "The pass mark is now 5%.", "\n\nThe reason: "),
    ("Your grade for LAB-M1 was adjusted", "adjustment", "Adjusted to 50%.", " "),
]
WITHOUT = [
    ("Your exam is marked: M1", "attempt", "Your result is 50%, not passed."),
    ("A reviewer decided your LAB-M1: passed", "submission", "The automatic verdict is confirmed."),
]


@pytest.fixture
def old(transactional_db):
    with migrated_only_to(*BEFORE, *OF_THE_WORK) as make:
        yield make


def test_their_reasons_are_hidden_in_a_screening_and_whole_after_it(old, signed_in):
    cohort = old("accounts.Cohort", name="Autumn")
    user = old("accounts.User", username="sam", cohort=cohort)
    theirs = {"candidate": user, "cohort": cohort}
    attempt = old(
        "assess.Attempt", module_id="m1", seed=1, points_possible=1, submitted_at=user.date_joined, **theirs
    )
    submission = old("labs.Submission", lab="m1", size=1, state="error", **theirs)
    old("progress.Adjustment", item_type="lab", item_id="m1", percent=50, reason=REASON, **theirs)
    paths = {
        "attempt": f"/attempts/{attempt.pk}/#appeals",
        "submission": f"/submissions/{submission.pk}/",
        "adjustment": f"/cohorts/{cohort.pk}/reports/{user.pk}/",
    }
    stored = [
        (subject, about, f"{text}{gap}{REASON}") for subject, about, text, gap in WITH_A_REASON
    ] + WITHOUT
    for subject, about, text in stored:
        old("accounts.Notice", user=user, subject=subject, text=text, path=paths[about])

    call_command("migrate", verbosity=0)

    notices = Notice.objects.order_by("pk")
    assert [(each.text, each.reason) for each in notices] == [
        *((text, REASON) for _, _, text, _ in WITH_A_REASON),
        *((text, "") for _, _, text in WITHOUT),
    ]
    assert [str(each.item) for each in notices.exclude(reason="")] == [
        "exam-m1" if about == "attempt" else "lab-m1" for _, about, _, _ in WITH_A_REASON
    ]
    client, screening = signed_in(User.objects.get()), Cohort.objects.create(name="Hiring", is_screening=True)
    screening.memberships.create(user_id=user.pk)
    assert "The key is 42" not in client.get("/").text
    screening.delete()
    assert client.get("/").text.count(REASON) == len(WITH_A_REASON)

    MigrationExecutor(connection).migrate(BEFORE)
    assert list(notices.values_list("text", flat=True)) == [text for _, _, text in stored]
