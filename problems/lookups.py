"""The problems that a person may open, without whatever is closed to them."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from accounts.access import Access
from accounts.access_rule import NO_SUCH_PROBLEM, LockedError, ProblemLocks
from accounts.curriculum import definition_of, items_with, offers, problems_for
from accounts.models import User
from grader.labs.definitions import Lab
from labkit.problems.definition import Problem
from problems.models import Draft


@dataclass(frozen=True)
class OpenProblem:
    # It has no hidden case, and no hint that is locked.
    problem: Problem
    locks: ProblemLocks
    # Where it is handed in, in the person's cohort.
    labs: list[Lab]
    # With its hidden cases.
    as_a_lab: Lab


def problems_open_to(user: User, among: Collection[str] | None = None) -> list[OpenProblem]:
    access, labs = Access(user), problems_for(user.cohort).values()
    every = (_as_opened(each, access) for each in labs if among is None or each.id in among)
    return [each for each in every if not each.locks.reading]


def problem_to_read(user: User, problem_id: str) -> OpenProblem:
    """A private problem of another cohort is refused in the same words as one that does not exist."""
    if (lab := problems_for(user.cohort).get(problem_id)) is None:
        raise LockedError(NO_SUCH_PROBLEM)
    opened = _as_opened(lab, Access(user))
    opened.locks.reading.check()
    return opened


def draft_of(user: User, subject: str, file: str, starter: str) -> Draft:
    """One that is not stored, and holds the starter, if they have saved none in their cohort."""
    place = {"candidate": user, "cohort": user.cohort, "subject": subject, "file": file}
    return Draft.objects.filter(**place).first() or Draft(text=starter, **place)


def _as_opened(lab: Lab, access: Access) -> OpenProblem:
    [problem], locks = lab.problem_set, access.locks_on_problem(lab.id)
    labs = [definition_of(item.id) for item in items_with(lab.id) if offers(access.user.cohort, item)]
    return OpenProblem(replace(problem.public, hints=[] if locks.hints else problem.hints), locks, labs, lab)
