"""The test database as an earlier release had it."""

from contextlib import contextmanager

from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor


@contextmanager
def migrated_only_to(*migrations):
    """Yields a function that makes a row as it was then. At the end, the database is upgraded."""
    # Starting again is quicker than undoing the later migrations.
    cascade = "CASCADE" if connection.vendor == "postgresql" else ""
    with connection.cursor() as cursor, connection.constraint_checks_disabled():
        for table in connection.introspection.table_names():
            cursor.execute(f"DROP TABLE {connection.ops.quote_name(table)} {cascade}")
    try:
        apps = MigrationExecutor(connection).migrate(migrations).apps
        yield lambda label, **fields: apps.get_model(label).objects.create(**fields)
    finally:
        call_command("migrate", verbosity=0)
