"""The cast that every test shares."""

import os
import random

import pytest
from django.test import Client
from hypothesis import settings

from accounts.actions import ensure_user, issue_token
from accounts.models import Cohort, Role, User
from tests.speed_ups import *  # noqa: F403

pytest_plugins = ["tests.repeats"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# Every test in these starts a browser, a sandbox, a server or a whole lab, or else calls every route or
# migrates a database. Others are marked one by one.
SLOW_PATHS = (
    "tests/access/test_nothing_leaks.py",
    "tests/accounts/test_upgrading_",
    "tests/api/test_conformance.py",
    "tests/api/test_junk.py",
    "tests/browser/",
    "tests/gpu/test_rehearsal.py",
    "tests/grader/reference/test_worker.py",
    "tests/integrations/",
    "tests/packaging/",
    "tests/released/test_upgrading_",
    "tests/review/suggestions/",
    "tests/roofmark/test_exam_day.py",
    "tests/roofmark/test_stopping.py",
    "tests/roofmark/test_stuck_workers.py",
    "tests/sandbox/",
    "tests/simulated_gpu/",
    "tests/stack/",
)
DATABASE_FIXTURES = {"db", "django_db_setup", "live_server", "transactional_db"}


@pytest.fixture(autouse=True)
def seeded_papers(request, monkeypatch):
    """A test is dealt the same exam on every run, so none passes or fails by the luck of the draw."""
    monkeypatch.setattr("secrets.randbits", random.Random(f"numbers {request.node.nodeid}").getrandbits)
    monkeypatch.setattr("secrets.choice", random.Random(f"pools {request.node.nodeid}").choice)


@pytest.fixture
def candidate(db):
    return ensure_user("candidate")


@pytest.fixture
def outsider(db):
    """Another candidate of the same cohort."""
    return ensure_user("outsider")


@pytest.fixture
def reviewer(db):
    return ensure_user("reviewer", Role.REVIEWER)


@pytest.fixture
def assistant(db):
    """A reviewer of no cohort yet."""
    return User.objects.create_user("assistant", role=Role.REVIEWER)


@pytest.fixture
def other_reviewer(db):
    """A reviewer of some other cohort."""
    user = User.objects.create_user("other-reviewer", role=Role.REVIEWER)
    Cohort.objects.create(name="Another cohort").reviewers.add(user)
    return user


@pytest.fixture
def signed_in():
    """Makes a client that has a user's session."""

    def sign_in(user):
        client = Client()
        client.force_login(user)
        return client

    return sign_in


@pytest.fixture
def api():
    """Makes a client that sends a user's token."""
    return lambda user: Client(headers={"Authorization": f"Bearer {issue_token(user, 'test')}"})


@pytest.fixture
def time_machine(time_machine, settings):
    """S3 refuses a request that was signed on another day."""
    settings.STORAGES = settings.STORAGES | {"default": {"BACKEND": "roofmark.disk.TidyStorage"}}
    return time_machine


@pytest.fixture
def without_built_in_questions(monkeypatch):
    """For a test of `check_content` on content of its own. Proving the built-in questions takes seconds."""

    def own_questions(bank):
        return [
            each for module in bank.modules.values() if module.is_private for each in module.every_question
        ]

    monkeypatch.setattr("grader.questions.bank.Bank.questions", property(own_questions))


def pytest_itemcollected(item):
    if item.nodeid.startswith(SLOW_PATHS):
        item.add_marker(pytest.mark.slow)


def is_the_same_on_any_stack(item):
    """A quick test that uses no database, or a slow one of the whole site on SQLite. Both run elsewhere."""
    if item.get_closest_marker("slow"):
        return item.nodeid.startswith("tests/roofmark/")
    return not item.get_closest_marker("django_db") and DATABASE_FIXTURES.isdisjoint(item.fixturenames)


def pytest_collection_modifyitems(config, items):
    if os.environ.get("ROOFMARK_TEST_STACK"):
        config.hook.pytest_deselected(items=list(filter(is_the_same_on_any_stack, items)))
        items[:] = [item for item in items if not is_the_same_on_any_stack(item)]
    # Playwright keeps an event loop running until the end, and no later test could start its own.
    items.sort(key=lambda item: "playwright" in item.fixturenames)
