"""Spares PostgreSQL the quick tests that would ask it nothing new.

A run on SQLite notes each quick test's statements. With `--skip-repeats`, the next run leaves out as many of
those tests as it can, while every distinct statement is still sent by one.
"""

import re
import threading
import zlib
from collections import Counter
from functools import lru_cache

import pytest
from django.db import connection
from django.db.backends.signals import connection_created

from tests.suites import is_slow

CACHE_KEY = "roofmark/repeats"
# The two databases or brokers may answer these differently, though they are asked the same.
ALWAYS_REPEATED = re.compile(r"^tests/(jobs|operations)/|::.*_(sort|order|search|filter|case)")
# Savepoints' names, page sizes, and how many values or rows there are.
INCIDENTAL = re.compile(r'"s\d+_x\d+"|\b\d+\b|(, )?(%s|NULL(?=[,)]))')
FURTHER_ROWS = re.compile(r"(, \(\))+")

statements_by_test = {}


@lru_cache(1000)
def shape_of(sql):
    return zlib.crc32(FURTHER_ROWS.sub("", INCIDENTAL.sub("", sql)).encode())


def repeats_among(statements):
    """`statements` has a count of shapes for each test. Tests that send the most are the first to go."""
    senders = Counter(shape for sent in statements.values() for shape in sent)
    repeats = []
    for test, sent in sorted(statements.items(), key=lambda each: (-sum(each[1].values()), each[0])):
        if not ALWAYS_REPEATED.search(test) and all(senders[shape] > 1 for shape in sent):
            senders.subtract(sent.keys())
            repeats.append(test)
    return repeats


@pytest.fixture(autouse=True)
def note_statements(request):
    sent, threads = Counter(), {threading.get_ident()}

    def note(execute, sql, *details):
        sent[shape_of(sql)] += 1
        return execute(sql, *details)

    def note_thread(**signal):
        threads.add(threading.get_ident())

    if connection.vendor != "sqlite" or is_slow(request.node):
        yield
        return
    connection_created.connect(note_thread)
    with connection.execute_wrapper(note):
        yield
    connection_created.disconnect(note_thread)
    # A test with several threads may be about locks, which only PostgreSQL takes row by row.
    if sent and len(threads) == 1:
        request.node.user_properties.append((CACHE_KEY, dict(sent)))


def pytest_addoption(parser):
    parser.addoption("--skip-repeats", action="store_true", help=__doc__)


def pytest_runtest_logreport(report):
    if sent := dict(report.user_properties).get(CACHE_KEY):
        statements_by_test[report.nodeid] = sent


def pytest_terminal_summary(config):
    """Unlike the end of the session, this comes only in the process that has heard of every test."""
    if statements_by_test and hasattr(config, "cache"):
        config.cache.set(CACHE_KEY, repeats_among(statements_by_test))


def pytest_collection_modifyitems(config, items):
    if config.getoption("--skip-repeats"):
        repeats = set(config.cache.get(CACHE_KEY, []))
        config.hook.pytest_deselected(items=[item for item in items if item.nodeid in repeats])
        items[:] = [item for item in items if item.nodeid not in repeats]
