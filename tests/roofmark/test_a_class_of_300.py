"""Every page and export, beside a cohort that is large enough to pass SQLite's limits."""

import pytest
from django.urls import reverse

from accounts.invitations import Invitee, invite
from accounts.models import Cohort, User
from benchmarks.synthetic_cohort import add_candidates
from problems.models import ProblemRun
from tests.access.conftest import objects  # noqa: F401
from tests.access.table import ROUTES

NEED_A_PLATFORM = {"integrations:login", "integrations:register", "integrations:link-account"}


@pytest.mark.slow
def test_every_page_and_export_opens(objects, candidate, reviewer, signed_in):  # noqa: F811
    cohort = Cohort.objects.get(pk=objects["cohort"])
    add_candidates(cohort, 300)
    invite(cohort, [Invitee(f"{number}@example.edu") for number in range(300)])
    clients = {"owner": signed_in(candidate), "reviewer": signed_in(reviewer)}
    admin = signed_in(User.objects.create_superuser("root"))
    ProblemRun.rely_on_workers()
    queries = {"workbench:compare": {"run": [objects["problem_run"]] * 2}}
    replies = {}
    for name, method, audience, *arguments in ROUTES:
        if method == "GET" and name not in NEED_A_PLATFORM:
            client = next((clients[who] for who in clients if who in audience), admin)
            path = reverse(name, args=[objects[each] for each in arguments])
            replies[name] = client.get(path, queries.get(name), follow=True)
    assert {name: reply.status_code for name, reply in replies.items() if reply.status_code != 200} == {}
    assert replies["review:export-results"].text.count("synthetic-299@") == 1
    assert replies["review:export-answers"].text.count("synthetic-299@") >= 30
    assert admin.get("/admin/accounts/user/").status_code == 200
