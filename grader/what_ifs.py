"""Changes to a candidate's own code or measurement, whose effect they can be asked to predict."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum

from grader.answers import UnreadableError, read_quantity
from grader.headline import Headline
from grader.labs.definitions import Lab
from grader.questions.scope import Scope
from grader.syntax import parse_module
from labkit.code_runs import TaskResult
from labkit.problems.definition import DrivenProblem, KernelProblem, Problem
from labkit.units import KIB

BLOCK_NAME = re.compile("block|tile|step|chunk", re.IGNORECASE)
# Half of it is still enough for `tl.dot`.
SMALLEST_BLOCK = 32

ON_A_SIZE = (
    "Names the arrays that have this size in their shape, and says that only those grow.",
    "Points to the loads and stores in the code, and says how often each element is moved.",
    "If anything is read more than once, such as in a second pass or by several programs, counts that too.",
)
ON_A_BLOCK = (
    "Says what the number sets: how much one program, or one turn of its loop, handles.",
    "Says that there are then twice as many programs or turns, if the grid or the loop follows from it.",
    "Knows that traffic stays level if each element is moved once, and grows if blocks share data.",
    "Notices if the code relies on a row fitting in one block, in which case it stops being right.",
)


class Reading(StrEnum):
    """Which figure of a run is asked for."""

    KIBIBYTES = "kibibytes"
    TRAFFIC = "traffic"
    SCORE = "score"

    def of(self, result: TaskResult) -> float | None:
        if self is Reading.SCORE:
            return result.score.value if result.score else None
        if result.counts is None:
            return None
        counts = result.counts
        return counts.traffic if self is Reading.TRAFFIC else (counts.loaded + counts.stored) / KIB


@dataclass(frozen=True)
class Trial:
    problem: Problem
    code: str


@dataclass(frozen=True)
class WhatIf:
    # Markdown, as are the next two. It names the figure, and says what it is now of.
    figure: str
    change: str
    good_reply: tuple[str, ...]
    unit: str
    # "counted", "simulated" or "worked out".
    basis: str
    # Either it is worked out at once, or the code is run before the change and after it.
    values: tuple[float, float] | None = None
    trials: tuple[Trial, Trial] | None = None
    reading: Reading | None = None


def about_code(problem: Problem, code: str) -> Iterator[WhatIf]:
    """The most telling comes first."""
    if isinstance(problem, DrivenProblem):
        yield from _about_a_score(problem, code)
    elif isinstance(problem, KernelProblem):
        counted_alone = replace(problem, cases=[], timed=None)
        yield from _about_a_block(counted_alone, code)
        yield from _about_a_size(counted_alone, code)


def _about_a_score(problem: DrivenProblem, code: str) -> Iterator[WhatIf]:
    public = problem.public
    for each in problem.what_ifs:
        trials = Trial(public, code), Trial(replace(public, changed_options=each.options), code)
        figure = f"your code's score on {public.cases[-1].about}"
        yield WhatIf(
            figure,
            each.change,
            tuple(each.good_reply),
            problem.score_unit,
            "simulated",
            trials=trials,
            reading=Reading.SCORE,
        )


def _about_a_size(problem: KernelProblem, code: str) -> Iterator[WhatIf]:
    """The largest size is a length, a context or a count of rows, which no kernel takes to be fixed."""
    sizes = list(problem.counted.sizes)
    if not sizes:
        return
    place = sizes.index(max(sizes))
    sizes[place] *= 2
    doubled = replace(problem, counted=replace(problem.counted, sizes=sizes))
    figure = f"what `{problem.function}` loads and stores at {problem.describe(problem.counted)}"
    change = f"`{problem.sizes[place]}` is doubled, to {sizes[place]}"
    yield WhatIf(
        figure,
        change,
        ON_A_SIZE,
        "KiB",
        "counted",
        trials=(Trial(problem, code), Trial(doubled, code)),
        reading=Reading.KIBIBYTES,
    )


def _about_a_block(problem: KernelProblem, code: str) -> Iterator[WhatIf]:
    for name, number in list(_block_sizes_in(code))[:1]:
        assert isinstance(number.value, int)
        lines, half = code.split("\n"), number.value // 2
        line = lines[number.lineno - 1].encode()
        lines[number.lineno - 1] = (
            line[: number.col_offset] + b"%d" % half + line[number.end_col_offset :]
        ).decode()
        figure = f"the traffic of `{problem.function}` at {problem.describe(problem.counted)}"
        change = f"`{name}`, on line {number.lineno}, goes from {number.value} to {half}"
        trials = Trial(problem, code), Trial(problem, "\n".join(lines))
        yield WhatIf(
            figure, change, ON_A_BLOCK, "times the least", "counted", trials=trials, reading=Reading.TRAFFIC
        )


def _block_sizes_in(code: str) -> Iterator[tuple[str, ast.Constant]]:
    """Each power of two that is assigned, or passed, under the name of a block."""
    try:
        nodes = list(ast.walk(parse_module(code)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return
    for node in nodes:
        match node:
            case (
                ast.Assign(targets=[ast.Name(id=name)], value=ast.Constant(value=int(size)) as number)
                | ast.keyword(arg=str(name), value=ast.Constant(value=int(size)) as number)
            ):
                if BLOCK_NAME.search(name) and size >= SMALLEST_BLOCK and size.bit_count() == 1:
                    yield name, number


def about_a_measurement(lab: Lab, headline: Headline) -> Iterator[WhatIf]:
    spec = lab.what_if
    # The applicant is shown the figure, so it may not be one that the lab has them work out.
    shown = {each.label: each.text for each in headline.figures if not each.is_key}
    if spec is None or spec.measured not in shown:
        return
    try:
        measured = read_quantity(shown[spec.measured], spec.measured_in).value_in(spec.measured_in)
    except (UnreadableError, ValueError):
        return
    if measured:
        scope = Scope(lab.path, {"measured": float(measured)}, {})
        device = f"{headline.device}{'' if headline.claims_a_gpu else ' (a CPU)'}".replace("`", "'")
        figure = f"{spec.figure}, going by the {shown[spec.measured]} that you measured on `{device}`"
        values = scope.number(spec.before), scope.number(spec.after)
        yield WhatIf(figure, spec.change, spec.good_reply, spec.unit, "worked out", values)
