"""The cast that every test shares."""

import random

import pytest
from django.test import Client
from hypothesis import settings

from accounts.actions import ensure_user, issue_token
from accounts.models import Cohort, Role, User
from tests.speed_ups import *  # noqa: F403

pytest_plugins = ["tests.suites", "tests.repeats"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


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
