"""Fixtures and hooks that only save time. `conftest.py` takes them all in."""

from copy import copy
from functools import cache
from itertools import count
from pathlib import Path

import pytest
from _pytest import runner
from cryptography.hazmat.primitives.asymmetric.rsa import generate_private_key
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from django.contrib.contenttypes.models import ContentType
from django.db import connection
from django.test.utils import ContextList

from roofmark.garbage import collect_less_often, spare_the_imports
from tests.service import migrated_database
from tests.stack.servers import fill_with_empty_tables, new_database


@pytest.fixture(scope="session")
def django_db_keepdb(django_db_modify_db_settings):
    """Django is handed a database that is migrated already."""
    name = connection.creation._get_test_db_name()
    if connection.vendor == "sqlite":
        Path(name).write_bytes(migrated_database())
    else:
        fill_with_empty_tables(new_database(name))
    return True


@pytest.fixture(scope="session", autouse=True)
def quick_flushes():
    """Django empties the database after each test that commits, which took longer than most such tests."""

    def delete_rows(operations, style, tables, **options):
        return [";".join(f"DELETE FROM {operations.quote_name(table)}" for table in tables)]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("django.db.backends.postgresql.operations.DatabaseOperations.sql_flush", delete_rows)
        # A new connection has to read the description of every table again.
        patch.setattr("django.test.TransactionTestCase._should_reload_connections", lambda test: False)
        # Content types are made again when they are asked for, and nothing here uses Django's permissions.
        patch.setattr(
            "django.core.management.commands.flush.emit_post_migrate_signal",
            lambda *arguments: None,
        )
        yield


@pytest.fixture(scope="session", autouse=True)
def only_a_pages_own_context():
    """Django's test client would copy the context again for every include, and every option of a menu."""

    def store_the_first(store, signal, sender, template, context, **details):
        store.setdefault("templates", []).append(template)
        if "context" not in store:
            store["context"] = ContextList([copy(context)])

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("django.test.client.store_rendered_templates", store_the_first)
        yield


@pytest.fixture(autouse=True)
def forget_content_types():
    """One that an earlier test made has gone with its rows."""
    ContentType.objects.clear_cache()


@cache
def nth_key(number, bits):
    return generate_private_key(65537, bits)


load_key_once = cache(load_pem_private_key)


@pytest.fixture(autouse=True)
def same_keys_in_every_test(monkeypatch):
    """Making an RSA key takes a tenth of a second or more, and so does checking one that is loaded."""
    made = count()

    def next_key(public_exponent, key_size):
        return nth_key(next(made), key_size)

    monkeypatch.setattr("integrations.lti.keys.generate_private_key", next_key)
    monkeypatch.setattr("progress.credentials.keys.generate_private_key", next_key)
    monkeypatch.setattr("jwt.algorithms.load_pem_private_key", load_key_once)
    monkeypatch.setattr("cryptography.hazmat.primitives.serialization.load_pem_private_key", load_key_once)


def pytest_configure():
    collect_less_often()


def pytest_collection_finish():
    spare_the_imports()


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_protocol(item, nextitem):
    return runner.pytest_runtest_protocol(item, nextitem)


# CPython keeps frames in chunks of 16 KiB, and maps and unmaps one for each call that crosses a chunk's end
# (its issue 142183). Beneath pytest, Django does that all the time. A frame this large gets a chunk of 1 MiB.
pytest_runtest_protocol.__code__ = pytest_runtest_protocol.__code__.replace(co_stacksize=2**16)
