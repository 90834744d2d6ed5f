"""Reads a problem's folder, blaming the file and the field for any fault. It runs none of its Python."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import RootModel, TypeAdapter

from grader.questions.files import ContentError, read_content, read_text, validated
from grader.syntax import parse_module
from labkit.problems import BUILT_IN, DEFINITION_FILE, REFERENCE_FILE, STARTER_FILE, problem_folders
from labkit.problems.definition import Case, DrivenProblem, KernelProblem, Problem
from labkit.units import KIB, MIB, format_bytes

# It names a function, and goes into addresses.
PROBLEM_ID = re.compile(r"[a-z][a-z0-9_]{0,19}")
# The reference goes to its sandbox in one message.
MAX_REFERENCE_BYTES = 24 * KIB
MAX_CHECKED_BYTES, MAX_TIMED_BYTES = 32 * MIB, 256 * MIB
# Each case is run for each submission, and each solution to prove the problem.
MAX_CASES, MAX_SOLUTIONS = 100, 50
# Of a problem's sizes, inputs, outputs and factors of FLOP, and of an array's dimensions.
MAX_LISTED = 32
CACHED_FOLDERS = 512

KERNEL_PROBLEM, DRIVEN_PROBLEM = TypeAdapter(KernelProblem), TypeAdapter(DrivenProblem)


@lru_cache(maxsize=CACHED_FOLDERS)
def problems_in(root: Path = BUILT_IN) -> dict[str, Problem]:
    """`root` holds a folder for each."""
    return {folder.name: read_problem(folder) for folder in problem_folders(root)}


def read_problem(folder: Path) -> Problem:
    if not PROBLEM_ID.fullmatch(folder.name):
        advice = "Use up to 20 lower-case letters, digits and underscores."
        raise ContentError(folder, "", f"The folder's name is the problem's id and its function's. {advice}")
    path = folder / DEFINITION_FILE
    written = read_content(path, RootModel[dict[str, Any]]).root
    if len(list(folder.glob("*/*.py"))) > MAX_SOLUTIONS:
        raise ContentError(folder, "", f"A problem can have at most {MAX_SOLUTIONS} solutions.")
    if isinstance(cases := written.get("cases"), list) and len(cases) > MAX_CASES:
        raise ContentError(path, "cases", f"Give at most {MAX_CASES}.")
    code = {"starter": _read_code(folder / STARTER_FILE), "reference": _read_code(folder / REFERENCE_FILE)}
    code["id"] = folder.name
    problem = (_driven_problem if written.get("kind") == "driven" else _kernel_problem)(
        folder, written | code
    )
    if problem.points.right <= 0 or problem.points.budget < 0:
        raise ContentError(path, "points", "`right` must be over 0, and `budget` cannot be under it.")
    return problem


def _kernel_problem(folder: Path, fields: dict[str, Any]) -> KernelProblem:
    path = folder / DEFINITION_FILE
    problem = validated(path, KERNEL_PROBLEM.validate_python, fields)
    for field, fault in _faults_of(problem):
        raise ContentError(path, field, fault)
    for file, source in ((STARTER_FILE, problem.starter), (REFERENCE_FILE, problem.reference)):
        if _functions_of(source).get(problem.id) != list(problem.arrays):
            raise ContentError(folder / file, "", f"It must define `{problem.signature}`.")
    return problem


def _driven_problem(folder: Path, fields: dict[str, Any]) -> DrivenProblem:
    path, solutions = folder / DEFINITION_FILE, sorted(folder.glob("right/*.py"))
    best = _read_code(solutions[0]) if solutions and fields.get("score_unit") else ""
    problem = validated(path, DRIVEN_PROBLEM.validate_python, fields | {"best": best})
    if all(each.is_hidden for each in problem.cases):
        raise ContentError(path, "cases", "Give at least one that is not hidden.")
    try:
        problem.to_json()
    except TypeError as error:
        raise ContentError(
            path, "cases", "Options can hold only numbers, text, lists and records."
        ) from error
    if "drive" not in _functions_of(problem.reference):
        raise ContentError(folder / REFERENCE_FILE, "", "It must define `drive(random, cohort, **options)`.")
    return problem


@dataclass(frozen=True)
class WorkedSolution:
    # Its docstring, which is Markdown.
    idea: str
    code: str


def worked_solutions(folder: Path) -> tuple[WorkedSolution, ...]:
    solutions = []
    for source in map(_read_code, sorted(folder.glob("right/*.py"))):
        module = parse_module(source)
        idea = ast.get_docstring(module) or ""
        lines = source.split("\n")[module.body[0].end_lineno if idea else 0 :]
        solutions.append(WorkedSolution(idea, "\n".join(lines).strip()))
    return tuple(solutions)


def _read_code(path: Path) -> str:
    written = read_text(path)
    source = written.strip() + "\n"
    if len(source.encode()) > MAX_REFERENCE_BYTES:
        raise ContentError(path, "", f"It is over {format_bytes(MAX_REFERENCE_BYTES)}.")
    try:
        parse_module(source)
    except SyntaxError as error:
        skipped = written.count("\n", 0, len(written) - len(written.lstrip()))
        line = error.lineno + skipped if error.lineno else 0
        raise ContentError(path, "", f"This is not valid Python: {error.msg}.", line) from error
    except ValueError as error:
        raise ContentError(path, "", f"This is not valid Python: {error}.") from error
    except (RecursionError, MemoryError) as error:
        raise ContentError(path, "", "This is nested too deeply for Python to read.") from error
    return source


@lru_cache(maxsize=8)
def _functions_of(source: str) -> dict[str, list[str]]:
    functions = (each for each in parse_module(source).body if isinstance(each, ast.FunctionDef))
    return {each.name: [argument.arg for argument in each.args.args] for each in functions}


def _faults_of(problem: KernelProblem) -> Iterator[tuple[str, str]]:
    """Each check may rely on those before it."""
    for field in ("inputs", "outputs", "tolerances"):
        if not getattr(problem, field):
            yield field, "Give at least one."
    for field in ("sizes", "inputs", "outputs", "flops"):
        if len(getattr(problem, field)) > MAX_LISTED:
            yield field, f"Give at most {MAX_LISTED}."
    if shared := problem.inputs.keys() & problem.outputs.keys():
        yield f"outputs.{min(shared)}", "An input has that name too."
    if problem.budget < 1:
        yield "budget", "No solution can move less than the least. Give 1 or more."
    if problem.counted.is_hidden or problem.counted.is_sampled:
        yield "counted", "It cannot be hidden or sampled."
    yield from _faults_of_sizes(problem)
    cases = {f"cases.{index}": case for index, case in enumerate(problem.cases)}
    for field, case in (cases | {"counted": problem.counted}).items():
        yield from ((field, fault) for fault in _faults_of_case(problem, case, MAX_CHECKED_BYTES))
    if problem.timed:
        yield from (("timed", fault) for fault in _faults_of_case(problem, problem.timed, MAX_TIMED_BYTES))


def _faults_of_sizes(problem: KernelProblem) -> Iterator[tuple[str, str]]:
    used = {"flops": problem.flops}
    for role, arrays in (("inputs", problem.inputs), ("outputs", problem.outputs)):
        for name, array in arrays.items():
            if max(len(array.shape), len(array.needed or ())) > MAX_LISTED:
                yield f"{role}.{name}", f"An array can have at most {MAX_LISTED} dimensions."
        used |= {f"{role}.{name}": [*it.shape, it.below, *(it.needed or ())] for name, it in arrays.items()}
    for field, sizes in used.items():
        for size in sizes:
            if size not in problem.sizes and not (isinstance(size, int) and size > 0):
                yield field, f"{size!r} is neither one of `sizes` nor a whole number over 0."


def _faults_of_case(problem: KernelProblem, case: Case, most_bytes: int) -> Iterator[str]:
    if len(case.sizes) != len(problem.sizes) or min(case.sizes, default=1) < 1:
        yield f"Give a number over 0 for each of {', '.join(problem.sizes)}."
    if case.precision and case.precision not in problem.tolerances:
        yield f"`tolerances` has no {case.precision}."
    if case.prepare and case.prepare not in _functions_of(problem.reference):
        yield f"{REFERENCE_FILE} has no function `{case.prepare}`."
    if problem.least_bytes(case) > most_bytes:
        yield f"Its arrays take over {format_bytes(most_bytes)}."
