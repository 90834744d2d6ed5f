"""Proves a problem: its right solutions pass, and its starter and each wrong one fail as they should."""

import ast
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from grader.problems.findings import points_of
from grader.problems.folders import read_problem
from grader.questions.files import ContentError, read_markdown
from grader.syntax import parse_module
from labkit.code_runs import CodeRun
from labkit.problems import STARTER_FILE
from labkit.problems.definition import Problem
from labkit.problems.runner import starter_for

SOLUTIONS_AT_ONCE = 2
RIGHT, WRONG = "right", "wrong"


@dataclass(frozen=True)
class Solution:
    path: Path
    code: str
    # RIGHT or WRONG, or empty for the starter.
    kind: str = ""

    def fault_in(self, problem: Problem, run: CodeRun) -> str:
        [result], [earned] = run.tasks, points_of([problem], run, self.code)
        has_passed = earned.points == earned.possible and result.is_solved
        if self.kind == RIGHT:
            return "" if has_passed else f"It does not earn every point. {result.message}"
        if has_passed:
            return "It passes."
        if self.kind != WRONG:
            return ""
        if not (diagnosis := _docstring_of(self.code)):
            return f"Give it a docstring, with words that its diagnosis must hold. That is: {result.message}"
        return "" if diagnosis in result.message else f"It is not told “{diagnosis}”, but: {result.message}"


def solutions_in(folder: Path, problem: Problem) -> list[Solution]:
    solutions = []
    for kind in (RIGHT, WRONG):
        if not (paths := sorted(folder.glob(f"{kind}/*.py"))):
            raise ContentError(folder / kind, "", "Add at least one solution.")
        solutions += [Solution(path, read_markdown(path), kind) for path in paths]
    return [*solutions, Solution(folder / STARTER_FILE, starter_for([problem]))]


def faults_of(folder: Path) -> Iterator[ContentError]:
    """Runs the solutions in sandboxes of this process's own."""
    try:
        problem = read_problem(folder)
        solutions = solutions_in(folder, problem)
    except ContentError as error:
        yield error
        return
    with ThreadPoolExecutor(SOLUTIONS_AT_ONCE) as pool:
        faults = pool.map(partial(_fault_of, problem), solutions)
        yield from (
            ContentError(it.path, "", fault) for it, fault in zip(solutions, faults, strict=True) if fault
        )


def _fault_of(problem: Problem, solution: Solution) -> str:
    # Imported here, since the service judges its workers' runs with `Solution` and loads no torch.
    from grader.sandbox.fork_servers import SandboxError
    from grader.sandbox.running import run_problems

    try:
        return solution.fault_in(problem, run_problems([problem], solution.code, "cpu"))
    except SandboxError as error:
        return str(error)


def _docstring_of(code: str) -> str | None:
    try:
        return ast.get_docstring(parse_module(code))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
