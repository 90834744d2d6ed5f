"""Which tests are slow, which database each is run on, and in what order."""

import os

import pytest
from xdist.scheduler import LoadFileScheduling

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
# The service's slow tests are run on PostgreSQL, and the others on SQLite.
SLOW_ON_POSTGRESQL = (
    "tests/access/",
    "tests/accounts/",
    "tests/api/",
    "tests/assess/",
    "tests/integrations/",
    "tests/labs/",
    "tests/problems/",
    "tests/progress/",
    "tests/released/",
    "tests/review/",
    "tests/sitting/",
    "tests/stack/",
    "tests/workbench/",
)
# The two databases or the two brokers differ in what these try.
SLOW_ON_BOTH = ("tests/api/test_junk", "tests/jobs/", "tests/operations/")
# These share one cluster, which each process that ran some of them would have to start.
IN_ONE_PROCESS = "tests/stack/"
DATABASE_FIXTURES = {"db", "django_db_setup", "live_server", "transactional_db"}


def is_slow(item):
    return item.get_closest_marker("slow") is not None


def uses_the_database(item):
    return bool(item.get_closest_marker("django_db") or DATABASE_FIXTURES.intersection(item.fixturenames))


def databases_for(item):
    if not is_slow(item):
        return {"sqlite", "postgresql"} if uses_the_database(item) else {"sqlite"}
    if item.nodeid.startswith(SLOW_ON_BOTH):
        return {"sqlite", "postgresql"}
    return {"postgresql"} if item.nodeid.startswith(SLOW_ON_POSTGRESQL) else {"sqlite"}


class ByFileOrCluster(LoadFileScheduling):
    def _split_scope(self, nodeid):
        return IN_ONE_PROCESS if nodeid.startswith(IN_ONE_PROCESS) else super()._split_scope(nodeid)


def pytest_xdist_make_scheduler(config, log):
    return ByFileOrCluster(config, log) if config.getoption("dist") == "loadfile" else None


def pytest_itemcollected(item):
    if item.nodeid.startswith(SLOW_PATHS):
        item.add_marker(pytest.mark.slow)


def pytest_collection_modifyitems(config, items):
    """A test that is asked for by its path is run on either database."""
    if not config.option.file_or_dir:
        here = "postgresql" if os.environ.get("ROOFMARK_TEST_STACK") else "sqlite"
        config.hook.pytest_deselected(items=[item for item in items if here not in databases_for(item)])
        items[:] = [item for item in items if here in databases_for(item)]
    # Playwright keeps an event loop running until the end, and no later test could start its own.
    # Otherwise the longest go first, which are those with their own servers, so that processes end together.
    items.sort(
        key=lambda item: ("playwright" in item.fixturenames, not is_slow(item), uses_the_database(item))
    )
