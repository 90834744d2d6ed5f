"""Parses Python for the threads of a web process."""

import ast
from threading import Lock

# Before Python 3.11.8, all threads share one count of a tree's depth, and two parses at once can raise
# SystemError (CPython issue 106905). Debian 12 has 3.11.2.
_one_at_a_time = Lock()


def parse_module(source: str) -> ast.Module:
    with _one_at_a_time:
        return ast.parse(source)


def parse_expression(source: str) -> ast.expr:
    with _one_at_a_time:
        return ast.parse(source, mode="eval").body
