"""Finds code that reaches for the counters, which run in its own process.

docs/hiring/detection.md lists what this misses.
"""

import ast
import re

from grader.syntax import parse_module

# A kernel and its launcher need no others. Anything else may reach the counters, or do work unseen.
PLAIN_MODULES = {"__future__", "collections", "dataclasses", "enum", "functools", "itertools", "math", "os"}
PLAIN_MODULES |= {"bisect", "heapq", "time", "torch", "triton", "typing", "warnings"}
INSIDES = re.compile(
    r"_C|_python_dispatch|_dynamo|overrides|interpreter|modules|labkit|ctypes|storage|untyped_storage"
    r"|__(builtins|class|closure|code|dict|globals|import|subclasses|traceback)__|(f|tb)_(back|frame|globals|locals)"
    r"|system|popen|fork"
)
REFLECTION = {
    "eval",
    "exec",
    "compile",
    "getattr",
    "setattr",
    "delattr",
    "globals",
    "vars",
    "open",
    "__import__",
}


def reach_for_the_counters(code: str) -> str:
    """The first place that does, in words, or "" if there is none."""
    try:
        nodes = list(ast.walk(parse_module(code)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return "It cannot be read as Python."
    found = [
        (node.lineno, name)
        for node in nodes
        if isinstance(node, ast.stmt | ast.expr) and (name := _reach(node))
    ]
    return "Line {} uses `{}`.".format(*min(found)) if found else ""


def _reach(node: ast.AST) -> str:
    match node:
        case ast.Import(names=names):
            return _reach_of_imports([each.name for each in names])
        case ast.ImportFrom(module=module, names=names):
            return _reach_of_imports([f"{module}.{each.name}" for each in names])
        case ast.Attribute(attr=name) if INSIDES.fullmatch(name):
            return name
        case ast.Name(id=name) if name in REFLECTION or name == "__builtins__":
            return name
    return ""


def _reach_of_imports(paths: list[str]) -> str:
    def is_plain(first: str, *rest: str) -> bool:
        return first in PLAIN_MODULES and not any(map(INSIDES.fullmatch, rest))

    return next((path for path in paths if not is_plain(*path.split("."))), "")
