"""Makes a lab's bundle from what was written on the workbench."""

import ast
from collections.abc import Iterator, Mapping
from io import BytesIO

from accounts.refusals import RefusalError
from grader.syntax import parse_module
from labkit.archive import zipped
from labkit.layout import EXPLANATION, WORKBENCH_RUN
from labkit.problems.definition import Problem
from labkit.problems.runner import IMPORTS, starter_for
from labs.models import Run


def starter_of(problem: Problem) -> str:
    return starter_for([problem], head=IMPORTS)


def bundle_of(run: Run, code: str, explanation: str) -> BytesIO:
    assert run.definition.coding
    files = {run.definition.coding.file: code, EXPLANATION: explanation, WORKBENCH_RUN: str(run.pk)}
    return BytesIO(zipped({name: text.encode() for name, text in files.items()}))


def joined(solutions: Mapping[str, str]) -> str:
    """Problems' files as one. It refuses if one would spoil another, since that would cost a try."""
    meanings: dict[str, tuple[str, str]] = {}
    for problem, code in solutions.items():
        for name, meaning in dict(_globals_of(problem, code)).items():
            other, earlier = meanings.setdefault(name, (problem, meaning))
            if earlier != meaning:
                raise RefusalError(
                    f"Your code for `{other}` and for `{problem}` each define `{name}`, and the lab takes "
                    "them as one file. Rename it in one of them."
                )
    return "\n\n".join(f"{code.rstrip()}\n" for code in solutions.values())


def _globals_of(problem: str, code: str) -> Iterator[tuple[str, str]]:
    """Each name that the file defines, with its definition."""
    try:
        # After another statement, as it will be, since an import from __future__ is an error there.
        compile(f"pass\n{code}", problem, "exec", dont_inherit=True)
        for statement in parse_module(code).body:
            yield from _names_bound_by(statement)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        advice = "Run it on its own page to see why."
        raise RefusalError(f"Your code for `{problem}` cannot be read as Python. {advice}") from error


def _names_bound_by(node: ast.AST) -> Iterator[tuple[str, str]]:
    match node:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            yield name, ast.dump(node)
        case ast.Import(names=names):
            for each in names:
                package = each.name.partition(".")[0]
                yield (each.asname, each.name) if each.asname else (package, package)
        case ast.ImportFrom(module=module, names=names):
            yield from ((each.asname or each.name, f"{module}.{each.name}") for each in names)
        case ast.Assign() | ast.AnnAssign():
            stored = (each for each in ast.walk(node) if isinstance(each, ast.Name))
            yield from ((each.id, ast.dump(node)) for each in stored if isinstance(each.ctx, ast.Store))
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _names_bound_by(child)
