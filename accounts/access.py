"""Asks the rule for access. Pages, the API, actions, mail and the data export all come here."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from uuid import UUID

from accounts.access_rule import (
    Lock,
    Locks,
    Offer,
    Person,
    ProblemLocks,
    ProblemSubject,
    RunningExam,
    Screening,
    Subject,
    Tries,
    locks_on,
    locks_on_problem,
)
from accounts.curriculum import (
    code_in,
    definition_of,
    find_module,
    is_a_paper,
    items_for,
    items_with,
    modules_for,
    name_of,
    offers,
    practised_in,
    problems_for,
)
from accounts.models import PAPER_ID, Cohort, GradedItem, GradedWork, ItemType, Membership, User
from accounts.schedule import Schedule
from accounts.terms import Terms
from grader.questions.content import module_id_of
from jobs.arrivals import arrival_time


def lab_began_at(terms: Terms, lab_id: str) -> datetime | None:
    """When the member was first issued a run of it."""
    membership = terms.membership
    # `Work` gives every cohort this relation, so the app that has the labs need not be imported.
    runs = membership.cohort.runs.filter(candidate=membership.user_id, lab=lab_id)
    return runs.order_by("created_at").values_list("created_at", flat=True).first()


class Access:
    """What is closed to one person. It reads their screenings and exams once, so keep it for one request."""

    def __init__(self, user: User) -> None:
        self.user, self._now = user, arrival_time()
        self._schedules: dict[int, Schedule] = {}

    def locks_on(self, item: GradedItem, cohort: Cohort, tries: Tries | None = None) -> Locks:
        module = find_module(item.id) if item.type == ItemType.EXAM else None
        subject = Subject(item, name_of(item), cohort, offers(cohort, item), not module or module.has_exam)
        if is_a_paper(item):
            subject = replace(
                subject, source_ids=frozenset(cohort.paper_source_ids), asked_ids=self._asked_in(cohort)
            )
        return locks_on(subject, self._person, tries)

    def locks_on_module(self, module_id: str) -> Locks:
        """In the cohort that they work in now."""
        return self.locks_on(GradedItem.exam(module_id), self.user.cohort)

    def lock_on_files(self, module_id: str) -> Lock:
        """A module's files hold its keys. They belong to no cohort, so every screening of it closes them."""
        return self.locks_on(GradedItem.exam(module_id), Cohort(name="No cohort")).previews

    def locks_on_figures(self) -> Mapping[str, Lock]:
        """In an author's preview, which also belongs to no cohort."""
        return self.locks_on(GradedItem.exam(""), Cohort(name="No cohort")).figures

    def locks_on_problem(self, problem_id: str) -> ProblemLocks:
        """In the cohort that they work in now. One that the site does not have is as a private one.

        Given a lab's id, it is about that lab's own files on the workbench.
        """
        cohort, lab = self.user.cohort, problems_for(self.user.cohort).get(problem_id)
        is_public = lab is not None and (
            lab.folder is None or self.user.is_reviewer or problem_id in practised_in(cohort)
        )
        offered = [
            self._offer(item, membership)
            for item in items_with(problem_id)
            for membership in self._memberships_with_this_one
            if offers(membership.cohort, item)
        ]
        return locks_on_problem(ProblemSubject(problem_id, cohort, is_public, offered), self._person)

    def locks_on_work(self, work: GradedWork, tries: Tries | None = None) -> Locks:
        """Of their own, or of anyone's that they may open."""
        if self.reviews(work.candidate_id, work.cohort_id):
            return Locks()
        return self.locks_on(work.item, work.cohort, tries)

    def reviews(self, candidate_id: int, cohort_id: int) -> bool:
        """Nothing in a candidate's work is closed to its reviewers, but nobody reviews their own."""
        return candidate_id != self.user.pk and cohort_id in self._cohorts_to_review

    @cached_property
    def _cohorts_to_review(self) -> set[int]:
        return set(self.user.cohorts_to_review().values_list("pk", flat=True))

    def _offer(self, item: GradedItem, membership: Membership) -> Offer:
        """Running code uses no try, so how many are left does not matter."""
        terms = self._schedule_of(membership).terms(self.user.pk, item)
        is_timed = bool(terms.time_limit_minutes) and definition_of(item.id).has_runner
        tries = Tries(terms, None, lab_began_at(terms, item.id) if is_timed else None)
        return Offer(Subject(item, name_of(item), membership.cohort), tries, is_timed and not tries.began_at)

    def _schedule_of(self, membership: Membership) -> Schedule:
        if membership.cohort_id not in self._schedules:
            self._schedules[membership.cohort_id] = Schedule(membership.cohort, [membership])
        return self._schedules[membership.cohort_id]

    @cached_property
    def _memberships(self) -> list[Membership]:
        return list(self.user.memberships.current().select_related("cohort"))

    @cached_property
    def _memberships_with_this_one(self) -> list[Membership]:
        """They may have been removed from the cohort that they work in, or only review it."""
        is_current = any(each.cohort_id == self.user.cohort_id for each in self._memberships)
        return self._memberships if is_current else [self.user.membership, *self._memberships]

    @cached_property
    def _person(self) -> Person:
        screenings = [self._screening(each) for each in self._memberships if each.cohort.is_screening]
        # `Work` gives every user this relation, so the app that has the exams need not be imported.
        attempts = self.user.attempts.running().select_related("cohort")
        return Person(
            now=self._now,
            cohort_ids=frozenset(each.cohort_id for each in self._memberships),
            screenings=[each for each in screenings if each],
            exams=[
                RunningExam(
                    each.cohort,
                    each.module_id,
                    each.deadline_at,
                    self._asked_in(each.cohort, each.pk) if is_a_paper(each.item) else frozenset(),
                )
                for each in attempts
            ],
        )

    @cached_property
    def _paper_questions(self) -> list[tuple[int, UUID, str]]:
        attempts = self.user.attempts.filter(module_id=PAPER_ID)
        return list(attempts.values_list("cohort", "pk", "questions__content_id"))

    def _asked_in(self, cohort: Cohort, attempt_id: UUID | None = None) -> frozenset[str]:
        """The modules that their attempts at its paper came from, however it has been rebuilt since."""
        return frozenset(
            module_id_of(content_id)
            for cohort_id, pk, content_id in self._paper_questions
            if cohort_id == cohort.pk and attempt_id in (None, pk)
        )

    def _screening(self, membership: Membership) -> Screening | None:
        cohort, schedule = membership.cohort, self._schedule_of(membership)
        every_terms = (schedule.terms(membership.user_id, item) for item in items_for(cohort))
        ends = [terms.closes_at for terms in every_terms if terms.is_screened_at(self._now)]
        if not ends:
            return None
        modules = [each for offered in modules_for(cohort) for each in offered.sources or [offered]]
        if cohort.paper:
            modules += filter(None, map(find_module, self._asked_in(cohort) - {each.id for each in modules}))
        problems = code_in(modules)
        # Any lab with one of its problems would check a solution for free.
        labs = [item for name in problems for item in items_with(name)]
        return Screening(
            cohort,
            items=frozenset([*labs, *(GradedItem.exam(module.id) for module in modules)]),
            figures=frozenset(name for module in modules for each in module.lessons for name in each.figures),
            ends_at=None if None in ends else max(filter(None, ends)),
            problems=problems,
        )
