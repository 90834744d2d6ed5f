"""No GET or HEAD changes the database, sessions aside."""

from datetime import timedelta

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone
from knox.models import AuthToken

from accounts.actions import ensure_user, issue_token
from accounts.models import Cohort, Role
from assess.models import Attempt, PracticeAttempt
from tests.access.table import ROUTES
from tests.assess.helpers import leave_seconds, open_attempt

# Ours are all in the table. These are the pages of allauth and of Django's admin that we link to.
OTHER_PAGES = [
    "/accounts/login/",
    "/accounts/signup/",
    "/accounts/email/",
    "/admin/",
    "/admin/accounts/user/",
]


def writes_of(request, path):
    statements = []

    def note(execute, sql, *details):
        statements.append(sql.lstrip())
        return execute(sql, *details)

    with connection.execute_wrapper(note):
        request(path, follow=True).getvalue()
    writes = (sql for sql in statements if sql.upper().startswith(("INSERT", "UPDATE", "DELETE", "REPLACE")))
    return [f"{path}: {sql[:80]}" for sql in writes if '"django_session"' not in sql]


@pytest.mark.slow
def test_no_route_writes_when_it_is_read(objects, candidate, outsider, reviewer, signed_in, api):
    overdue = open_attempt(candidate, "m2")
    leave_seconds(overdue, -60)
    leave_seconds(open_attempt(outsider, "m1"), -60)
    outsider.memberships.all().delete()
    admin = ensure_user("admin", Role.ADMIN)
    issue_token(candidate, "Expired")
    with_token = api(candidate)
    AuthToken.objects.filter(token__name="Expired").update(expiry=timezone.now() - timedelta(days=1))
    sessions = [signed_in(user) for user in (candidate, outsider, reviewer, admin)]
    gets = [client.get for client in (Client(), with_token, *sessions)]
    requests = [*gets, Client().head, sessions[0].head, sessions[2].head]

    paths = {
        reverse(name, args=[filling[argument] for argument in arguments])
        for name, _, _, *arguments in ROUTES
        for filling in (objects, objects | {"attempt": overdue.pk})
    }
    writes = [
        write
        for path in sorted(paths)
        # The schema takes a second to build, and is the same for everyone.
        for request in (requests[:1] if path == reverse("schema") else requests)
        for write in writes_of(request, path)
    ]
    writes += [write for path in OTHER_PAGES for request in requests for write in writes_of(request, path)]
    assert not writes, "\n".join(writes)
    assert (Attempt.objects.overdue().count(), PracticeAttempt.objects.count()) == (2, 1)


def test_a_visitor_to_a_new_site_writes_nothing(db, client):
    assert [write for path in ("/", *OTHER_PAGES) for write in writes_of(client.get, path)] == []
    assert not Cohort.objects.exists()


def test_the_desk_runs_as_many_queries_with_twenty_overdue_exams_as_with_none(
    reviewer, signed_in, django_assert_num_queries
):
    desk = signed_in(reviewer)
    with CaptureQueriesContext(connection) as queries:
        desk.get("/review/")
    with_none = len(queries)
    for number in range(20):
        leave_seconds(open_attempt(ensure_user(f"late{number}")), -60)
    with django_assert_num_queries(with_none):
        assert desk.get("/review/").status_code == 200
