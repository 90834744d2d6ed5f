"""Decides whether solutions are right, on a CPU alone, so that no verdict depends on a machine's card."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from labkit.code import code_digest
from labkit.code_runs import Build, Counts, TaskError, TaskResult
from labkit.kernels.cards import A100, TARGETS, Target
from labkit.problems.definition import DrivenProblem, KernelProblem, Problem
from labkit.problems.describing import summary_of, too_large_for
from labkit.problems.driving import Drive
from labkit.problems.stages import HIDDEN_FAILURES, Stages, reading_a_reply
from labkit.problems.trial import Trial, WrongValuesError
from labkit.results import Json

INTERPRETERS_FAULT = "It compiles for a GPU, so the fault may be in Triton's interpreter."
UNCOUNTED_WORK = "It gave the right outputs without storing them in any way that is counted."


def check_solutions(
    problems: Sequence[Problem], code: str, stages: Stages, *, is_quick: bool = False, cohort_seed: str = ""
) -> list[TaskResult]:
    """A kernel's inputs follow from the code, and a driver's from the cohort, so one file gets one result.

    A quick check stops compiling at the first card that can launch the kernels, which settles the status.
    """

    def check_of(problem: Problem) -> Check | Drive:
        if isinstance(problem, DrivenProblem):
            return Drive(problem, stages, cohort_seed)
        assert isinstance(problem, KernelProblem)
        return Check(problem, stages, code_digest(code), is_quick)

    with ThreadPoolExecutor(1) as compiler:
        checks = list(map(check_of, problems))
        # Each is compiled while the next is interpreted.
        results = [compiler.submit(check.compile, check.interpret()) for check in checks]
        return [each.result() for each in results]


class Check:
    def __init__(self, problem: KernelProblem, stages: Stages, seed: str, is_quick: bool) -> None:
        self._problem, self._stages, self._is_quick = problem, stages, is_quick
        # The public ones come first, and of those the smallest.
        cases = sorted(
            [*problem.cases, problem.counted], key=lambda it: (it.is_hidden, problem.least_bytes(it))
        )
        self._trials = [
            Trial(problem, case, precision, stages, seed)
            for case in cases
            for precision in problem.precisions_of(case)
        ]
        *_, self._counted = (each for each in self._trials if each.case is problem.counted)
        self._failed: Trial | None = None

    def interpret(self) -> TaskResult:
        interpreter, task = self._stages.interpreter, self._problem.id
        # Drop what an earlier problem's hidden cases printed.
        interpreter.take_printed()
        try:
            interpreter.start()
        except TaskError as error:
            return TaskResult(task, error.status, str(error), printed=interpreter.take_printed())
        counts: list[Counts] = []
        doubt, printed, remaining = "", [], iter(self._trials)
        for trial in remaining:
            try:
                latest = trial.run()
            except TaskError as error:
                self._failed, shown = trial, "" if trial.case.is_hidden else interpreter.take_printed()
                message = self._explained(trial, error, remaining)
                return TaskResult(task, error.status, message, picture=trial.picture, printed=shown)
            printed.append(interpreter.take_printed())
            if latest:
                counts.insert(0 if trial is self._counted else len(counts), latest)
                doubt = doubt or (UNCOUNTED_WORK if latest.stored < trial.output_bytes else "")
        return TaskResult(task, "correct", "", counts=_combined(counts), doubt=doubt, printed=printed[0])

    def compile(self, result: TaskResult) -> TaskResult:
        try:
            if result.counts:
                return self._with_builds(result, result.counts)
            if self._failed and result.status == "crashed" and "InterpreterError" in result.message:
                return self._with_the_compilers_opinion(result, self._failed)
        except TaskError as error:
            return TaskResult(result.task, error.status, f"It fails when compiled. {error}")
        return result

    def _explained(self, trial: Trial, error: TaskError, remaining: Iterator[Trial]) -> str:
        if error.status == "missing":
            return str(error)
        said = str(error)
        if isinstance(error, WrongValuesError):
            said = f"{self._diagnosis(trial, remaining)} {said}".strip()
        if trial.case.is_hidden:
            return f"A hidden case fails, {trial}. {HIDDEN_FAILURES.get(error.status, said)}".strip()
        return f"The smallest shape that fails is {self._problem.describe(trial.case)}, {trial}. {said}"

    def _diagnosis(self, failed: Trial, remaining: Iterator[Trial]) -> str:
        """A mistake may fit one case by chance. It must fit the next failure, and the odd cases that pass."""
        fitting = [said for said, fits in failed.mistakes().items() if fits]
        witnesses: list[Trial] = []
        for trial in remaining if fitting else ():
            # The larger cases can take many seconds, so none is run that could not be a witness.
            if witnesses and not trial.case.prepare:
                continue
            try:
                trial.run()
            except WrongValuesError:
                if not witnesses and trial.case != failed.case:
                    witnesses.append(trial)
            except TaskError:
                break
        witnesses += [each for each in self._trials if each.has_passed and each.case.prepare]
        for witness in witnesses if fitting else ():
            verdicts = witness.mistakes()
            fitting = [said for said in fitting if verdicts.get(said, True)]
        return fitting[0] if fitting else ""

    def _with_builds(self, result: TaskResult, counts: Counts) -> TaskResult:
        builds = tuple(self._builds()) if counts.launches else ()
        if not builds or any(each.can_launch for each in builds):
            return replace(result, message=summary_of(counts), builds=builds)
        last = builds[-1]
        if last.error:
            message = f"It is right in Triton's interpreter, but compiles for no GPU.\n\n{last.error}"
        else:
            message = f"It needs more shared memory than any card has. {too_large_for(last)}"
        return TaskResult(result.task, "crashed", message, builds=builds)

    def _builds(self) -> Iterator[Build]:
        for card in sorted(TARGETS, key=lambda each: self._is_quick and each is not A100):
            yield (build := self._build(self._counted, card))
            if self._is_quick and build.can_launch:
                return

    def _with_the_compilers_opinion(self, result: TaskResult, failed: Trial) -> TaskResult:
        return result if self._build(failed, A100).error else replace(result, doubt=INTERPRETERS_FAULT)

    def _build(self, trial: Trial, card: Target) -> Build:
        reply = self._stages.compiler.ask(
            "compile", trial.arguments(), function=self._problem.function, card=card.name
        )
        with reading_a_reply():
            flags: Json = {"error": str(reply["error"])} if "error" in reply else {}
            flags["uses_tensor_cores"] = bool(dict(reply).get("uses_tensor_cores"))
            return Build(card.name, card.shared_bytes, **reply | flags)


def _combined(counts: list[Counts]) -> Counts:
    """The counted case's, which are first. A library call or TF32 counts in whichever case it is used."""
    worst = max(counts, key=lambda each: each.library_calls)
    uses_tf32 = any(each.uses_tf32 for each in counts)
    return replace(
        counts[0], library_calls=worst.library_calls, library_names=worst.library_names, uses_tf32=uses_tf32
    )
