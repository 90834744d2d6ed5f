"""The order in which problems are climbed, and how far people have got with each."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Max, Q

from accounts.curriculum import bank, modules_for
from accounts.models import Cohort, User
from grader.findings import Verdict
from grader.questions import Lesson, Module
from labs.models import Submission
from problems.lookups import OpenProblem, problems_open_to
from problems.models import ProblemRun, Scope


@dataclass
class Progress:
    """One person's, with one problem, in one cohort."""

    runs: int = 0
    last_run_at: datetime | None = None
    passes_public_cases: bool = False
    # On the hidden cases too, or in a submission that earned all of the problem's points.
    is_solved: bool = False
    # A submission would solve it, but a reviewer has yet to decide.
    awaits_a_reviewer: bool = False

    @property
    def badge(self) -> tuple[str, str] | None:
        if self.is_solved:
            return "pass", "Solved"
        if self.awaits_a_reviewer:
            return "review", "With a reviewer"
        if self.passes_public_cases:
            return "info", "Ready to submit"
        return ("pending", "Tried") if self.runs else None


def progress_in(cohort: Cohort, **whose: object) -> defaultdict[tuple[int, str], Progress]:
    """By candidate's id and problem's. `whose` narrows the work, as in `candidate=user`."""
    found: defaultdict[tuple[int, str], Progress] = defaultdict(Progress)
    runs = ProblemRun.objects.filter(cohort=cohort, **whose).order_by().values_list("candidate", "problem")
    passes = [Count("pk", filter=Q(has_passed=True, **each)) for each in ({}, {"scope": Scope.HIDDEN})]
    totals = runs.annotate(runs=Count("pk"), last=Max("created_at"), public=passes[0], hidden=passes[1])
    for candidate, problem, count, last, public, hidden in totals:
        found[candidate, problem] = Progress(count, last, bool(public), bool(hidden))
    verdicts = [Verdict.PASSED, Verdict.NEEDS_REVIEW]
    earning = Submission.objects.filter(
        Q(verdict__in=verdicts) | Q(verdict=Verdict.FAILED, problem_share__gt=0), cohort=cohort, **whose
    )
    stored = earning.exclude(problems=[]).values_list(
        "candidate", "verdict", "report__stored_exhibits__points"
    )
    for candidate, verdict, points in stored:
        for each in points or ():
            progress, is_full = found[candidate, each["problem"]], each["points"] == each["possible"]
            if verdict == Verdict.NEEDS_REVIEW:
                progress.awaits_a_reviewer |= is_full
            else:
                progress.is_solved |= is_full or verdict == Verdict.PASSED
    return found


@dataclass(frozen=True)
class Rung:
    opened: OpenProblem
    progress: Progress
    # The one that comes just before it, if the person's cohort has that.
    module: Module | None = None
    lesson: Lesson | None = None


def ladder_of(user: User, among: Collection[str] | None = None) -> list[Rung]:
    """The problems that are open to them."""
    opened = {each.problem.id: each for each in problems_open_to(user, among)}
    progress = progress_in(user.cohort, candidate=user)
    lessons = {
        name: (module, lesson)
        for module in reversed(modules_for(user.cohort))
        for lesson in reversed(module.lessons)
        for name in lesson.problems
    }
    return [
        Rung(opened[name], progress[user.pk, name], *lessons.get(name, ()))
        for name in in_order(opened, user.cohort)
    ]


def rungs_among(problem_ids: Collection[str], user: User) -> list[Rung]:
    return ladder_of(user, problem_ids) if problem_ids else []


def in_order(problem_ids: Iterable[str], cohort: Cohort) -> list[str]:
    """As the site's lessons list them, and then the rest."""
    wanted = list(problem_ids)
    modules = (*bank().modules.values(), *modules_for(cohort))
    taught = (name for module in modules for name in module.practice_problems)
    return [name for name in dict.fromkeys([*taught, *wanted]) if name in wanted]
