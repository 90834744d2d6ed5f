"""The one rule for what a person may see or do for an exam, a lab or a problem now, and why not.

It reads no database and no clock. `accounts.access` gathers its facts.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime, timedelta
from http import HTTPStatus

from accounts.models import Cohort, GradedItem, ItemType
from accounts.refusals import RefusalError
from accounts.terms import GRACE, Terms

END_OF_TIME = datetime.max.replace(tzinfo=UTC)

REMARKS_ARE_HIDDEN = "What the reviewer wrote is hidden"
ONLY_REVIEWERS_SEE_VALUES = "In this cohort, only reviewers see expected values."
REPORT_WAITS = "Tries are limited in your cohort, so the rest of the report waits for a complete bundle."
SCREENING_HAS_NO_LESSONS = "This screening does not offer the lessons that teach its exams."
PRACTICE_IS_OFF = "Practice is turned off for your cohort. A reviewer can turn it on."
PAPER_HAS_NO_PRACTICE = "A paper has no practice of its own."
SITTING_COMES_FIRST = "This opens when you start your sitting, on your home page."
SITTING_IS_OVER = "Your sitting has ended, so this code can no longer be changed."
HINTS_ARE_OFF = "A screening gives no hints or solutions."


class LockedError(RefusalError):
    def __init__(self, lock: "Lock") -> None:
        super().__init__(lock.reason)
        self.status = lock.status


@dataclass(frozen=True)
class Lock:
    """Why something is closed, and until when. It is false if there is no reason."""

    reason: str = ""
    status: HTTPStatus = HTTPStatus.FORBIDDEN

    def __bool__(self) -> bool:
        return bool(self.reason)

    def __str__(self) -> str:
        return self.reason

    def check(self) -> None:
        if self:
            raise LockedError(self)

    def cover(self, words: str) -> str:
        """The words or, while it is locked, the reason in their place."""
        return words and (self.reason or words)


OPEN = Lock()
NO_SUCH_PROBLEM = Lock("There is no such problem.", HTTPStatus.NOT_FOUND)


@dataclass(frozen=True)
class Locks:
    # Starting the exam, or starting a run of the lab and handing it in.
    work: Lock = OPEN
    # Starting the sitting that it is part of.
    sitting: Lock = OPEN
    # A reviewer's comments, replies and reasons, and the rubric that they ticked. Any may quote a key.
    remarks: Lock = OPEN

    # These are for a module. Ask for them by its exam's item, even if it has no exam.
    lessons: Lock = OPEN
    # By name, those that are hidden although its lessons may be open.
    figures: Mapping[str, Lock] = field(default_factory=dict)
    # The daily review too.
    practice: Lock = OPEN
    # With marks and feedback, of a submitted attempt.
    keys: Lock = OPEN
    self_assessment: Lock = OPEN
    # Its questions with their keys, as a cohort's owner reads them.
    previews: Lock = OPEN

    # These are for a lab.
    expected_values: Lock = OPEN
    # What the report on an incomplete bundle says beyond what is missing.
    incomplete_report: Lock = OPEN


@dataclass(frozen=True)
class ProblemLocks:
    # Its page, its definition, and what was found of one's own runs.
    reading: Lock = OPEN
    # Saving a draft.
    editing: Lock = OPEN
    hints: Lock = OPEN
    # Running code on its public cases, which uses no try.
    running: Lock = OPEN
    # Running it on the hidden cases too, where that is not handing it in.
    hidden_cases: Lock = OPEN
    solution: Lock = OPEN


@dataclass(frozen=True)
class Screening:
    """One that has not ended."""

    cohort: Cohort
    items: frozenset[GradedItem]
    # Those in its modules' lessons. Other modules share them, and they work out answers.
    figures: frozenset[str]
    ends_at: datetime | None
    problems: frozenset[str] = frozenset()


@dataclass(frozen=True)
class RunningExam:
    cohort: Cohort
    module_id: str
    deadline_at: datetime | None
    # For a paper, the modules that this attempt's questions came from.
    source_ids: frozenset[str] = frozenset()

    @property
    def module_ids(self) -> frozenset[str]:
        return self.source_ids or frozenset([self.module_id])


@dataclass(frozen=True)
class Person:
    """What is true of someone at one moment, across all their cohorts."""

    now: datetime
    cohort_ids: frozenset[int]
    screenings: Sequence[Screening] = ()
    exams: Sequence[RunningExam] = ()

    @property
    def screenings_last_first(self) -> list[Screening]:
        """By when they end."""
        return sorted(self.screenings, key=lambda each: each.ends_at or END_OF_TIME, reverse=True)

    @property
    def screening_exams(self) -> list[RunningExam]:
        return [each for each in self.exams if each.cohort.is_screening]


@dataclass(frozen=True)
class Subject:
    """An exam or a lab, in the cohort that the work is done in."""

    item: GradedItem
    name: str
    cohort: Cohort
    is_offered: bool = True
    # False for a module of lessons alone.
    is_graded: bool = True
    # For a paper, the modules that it is drawn from now, and those that the person's attempts came from.
    source_ids: frozenset[str] = frozenset()
    asked_ids: frozenset[str] = frozenset()

    @property
    def items_to_start(self) -> set[GradedItem]:
        """Those whose questions a new try would ask."""
        return set(map(GradedItem.exam, self.source_ids)) or {self.item}

    @property
    def items(self) -> set[GradedItem]:
        """Those whose keys it shares."""
        return self.items_to_start | set(map(GradedItem.exam, self.asked_ids))


@dataclass(frozen=True)
class Tries:
    """A member's terms for one exam or lab, and what they have left of them."""

    terms: Terms
    # None if there is no limit.
    left: int | None
    # When they were first issued a run of the lab, which starts its clock.
    began_at: datetime | None = None

    @property
    def time_is_up_at(self) -> datetime | None:
        minutes = self.terms.time_limit_minutes
        return self.began_at + timedelta(minutes=minutes) if self.began_at and minutes else None


@dataclass(frozen=True)
class Offer:
    """A place where one of the person's cohorts grades a problem: in a lab, or by itself."""

    lab: Subject
    tries: Tries
    # It has a time limit that starting it would begin.
    is_waiting_to_be_timed: bool


@dataclass(frozen=True)
class ProblemSubject:
    """A code problem, or a lab on the workbench, in the cohort that the person works in."""

    id: str
    cohort: Cohort
    # It is built in, one of the cohort's lessons lists it, or the person may read every private module.
    is_public: bool
    # In all of their cohorts.
    offers: Sequence[Offer]

    @property
    def offers_here(self) -> list[Offer]:
        return [each for each in self.offers if each.lab.cohort == self.cohort]

    def live_offers(self, now: datetime) -> list[Offer]:
        return [each for each in self.offers if not each.tries.terms.is_archived_at(now)]


def locks_on_problem(subject: ProblemSubject, person: Person) -> ProblemLocks:
    if not (subject.is_public or subject.offers_here):
        return ProblemLocks(*[NO_SUCH_PROBLEM] * len(fields(ProblemLocks)))
    reading = (
        _by_a_screening(subject, person)
        or _until_opened(subject, person.now)
        or _before_the_sitting(subject)
        or _by_practice(subject)
    )
    hints = reading or _unless(not subject.cohort.is_screening, HINTS_ARE_OFF)
    running = reading or _on_running(subject, person.now)
    return ProblemLocks(
        reading=reading,
        editing=_on_editing(subject, person.now, reading),
        hints=hints,
        running=running,
        hidden_cases=running or _on_hidden_cases(subject, person.now),
        solution=hints or _on_the_solution(subject, person),
    )


def _by_a_screening(subject: ProblemSubject, person: Person) -> Lock:
    testing_it = [each for each in person.screenings_last_first if subject.id in each.problems]
    elsewhere = [each for each in testing_it if each.cohort != subject.cohort]
    if subject.offers_here and elsewhere != testing_it:
        return OPEN
    exams = [
        each for each in person.screening_exams if each.cohort != subject.cohort or not subject.offers_here
    ]
    until = _until_ended(elsewhere) or _until_submitted(exams)
    return _lock("This problem is closed to you", until)


def _until_opened(subject: ProblemSubject, now: datetime) -> Lock:
    """It opens with the first of the cohort's labs that have it."""
    opens_at = min((each.tries.terms.opens_at or now for each in subject.offers_here), default=now)
    return _unless(opens_at <= now, f"This problem will open on {subject.cohort.in_words(opens_at)}.")


def _before_the_sitting(subject: ProblemSubject) -> Lock:
    waits = [each.tries.terms.awaits_sitting for each in subject.offers_here]
    return _unless(not (waits and all(waits)), SITTING_COMES_FIRST)


def _on_editing(subject: ProblemSubject, now: datetime, reading: Lock) -> Lock:
    """A sitting's draft is handed in when time is up, so it can be saved until then and never after."""
    every_terms = [each.tries.terms for each in subject.offers_here]
    ends = [terms.sitting_ends_at and terms.closes_at for terms in every_terms]
    if not (ends and all(ends)):
        return reading
    return _unless(now <= max(filter(None, ends)) + GRACE, SITTING_IS_OVER)


def _by_practice(subject: ProblemSubject) -> Lock:
    """With practice off, a problem is there only as graded work, so a timed lab's waits for the clock."""
    offers = subject.offers_here
    if subject.cohort.allows_practice:
        return OPEN
    if not offers:
        return Lock(PRACTICE_IS_OFF)
    is_open = any(not each.is_waiting_to_be_timed or each.lab.item.id == subject.id for each in offers)
    return _unless(is_open, f"This problem opens when you start {offers[0].lab.name}, which is timed.")


def _on_running(subject: ProblemSubject, now: datetime) -> Lock:
    """With practice off, code is run only while some lab that has it still takes work."""
    cohort = subject.cohort
    if cohort.is_archived and all(each.tries.terms.is_archived_at(now) for each in subject.offers_here):
        return Lock(f"{cohort} is archived, so it runs no more code.")
    locks = [_on_work(each.lab, now, each.tries) for each in subject.offers_here]
    return OPEN if cohort.allows_practice or not all(locks) else next(iter(locks), OPEN)


def _on_hidden_cases(subject: ProblemSubject, now: datetime) -> Lock:
    for each in subject.live_offers(now):
        if each.tries.terms.tries is not None or each.lab.cohort.is_screening:
            return Lock(f"Its hidden cases are run only on work that you hand in to {each.lab.cohort}.")
    return OPEN


def _on_the_solution(subject: ProblemSubject, person: Person) -> Lock:
    """Any screening closes them all, since one problem's solution is most of its neighbour's."""
    for each in subject.live_offers(person.now):
        return Lock(f"The worked solution stays closed, because {each.lab.cohort} grades this problem.")
    return _lock("Worked solutions are closed to you", _until_ended(person.screenings_last_first))


def locks_on(subject: Subject, person: Person, tries: Tries | None = None) -> Locks:
    """Whatever depends on `tries` is locked if they are not given."""
    cohort = subject.cohort
    screenings = person.screenings_last_first
    here = [each for each in screenings if each.cohort == cohort]
    others = [each for each in screenings if each.cohort != cohort]
    elsewhere = [each for each in others if subject.items & each.items]
    # A screening closes its own modules in every other cohort, and its exam closes every module.
    screened = _until_ended(elsewhere) or _until_submitted(person.screening_exams)

    # Two screenings of one module would otherwise each shut the person out of the other.
    in_the_way = [] if here else [each for each in others if subject.items_to_start & each.items]
    work = _lock("This is closed to you", _until_ended(in_the_way))
    work = work or _on_work(subject, person.now, tries)

    if subject.item.type == ItemType.LAB:
        # Elsewhere, a cohort that hides expected values leaves it to its reviewers what they give away.
        secretive = [] if cohort.shows_expected_values else here
        is_capped = tries is None or tries.left is not None
        return Locks(
            # Starting the paper starts the sitting, but code cannot come before its problem was read.
            work=work or _unless(not (tries and tries.terms.awaits_sitting), SITTING_COMES_FIRST),
            sitting=work,
            remarks=_lock(REMARKS_ARE_HIDDEN, _until_ended(secretive) or screened),
            expected_values=_unless(cohort.shows_expected_values, ONLY_REVIEWERS_SEE_VALUES)
            or _lock("Expected values are hidden", screened),
            # The rest of the report would be a free check of the answers.
            incomplete_report=_unless(not is_capped, REPORT_WAITS),
        )

    module_ids = {each.id for each in subject.items}
    examined = _until_submitted([each for each in person.exams if each.module_ids & module_ids])
    unreleased = "" if cohort.shows_keys else "until a reviewer releases the keys."
    keys = _lock("Keys and feedback are hidden", unreleased or screened or examined)
    # A lesson asks its exam's questions and shows their keys, so it stays closed after the screening.
    teaches_the_exam = cohort.is_screening and subject.is_graded
    lessons_off = _unless(not teaches_the_exam, SCREENING_HAS_NO_LESSONS) or _lock(
        "Lessons are closed to you", _until_ended(here)
    )
    closed = "Lessons and practice are closed to you"
    by_screening, by_exam = _lock(closed, screened), _lock(closed, examined, HTTPStatus.CONFLICT)
    return Locks(
        work=work,
        sitting=work,
        remarks=_lock(REMARKS_ARE_HIDDEN, unreleased or screened or examined),
        lessons=by_screening or (OPEN if cohort.allows_practice else lessons_off) or by_exam,
        figures={
            name: _lock("This figure is hidden", _until_ended([each]))
            for each in reversed(others)
            for name in each.figures
        },
        practice=by_screening
        or _unless(cohort.allows_practice, PRACTICE_IS_OFF)
        or _unless(not subject.source_ids, PAPER_HAS_NO_PRACTICE)
        or by_exam,
        keys=keys,
        self_assessment=_on_self_assessment(cohort, person, keys),
        previews=_lock("This question is closed to you", screened)
        or _lock("This question is closed to you", examined, HTTPStatus.CONFLICT),
    )


def _lock(what: str, until: str, status: HTTPStatus = HTTPStatus.FORBIDDEN) -> Lock:
    return Lock(f"{what} {until}", status) if until else OPEN


def _unless(is_allowed: bool, reason: str) -> Lock:
    return OPEN if is_allowed else Lock(reason)


def _until_ended(screenings: Sequence[Screening]) -> str:
    """They come with the last to end first."""
    if not screenings:
        return ""
    cohort, ends_at = screenings[0].cohort, screenings[0].ends_at
    when = f"on {cohort.in_words(ends_at)}, or sooner if you end it" if ends_at else "when you end it"
    return f"until your screening in {cohort} ends. That is {when}."


def _until_submitted(exams: Sequence[RunningExam]) -> str:
    if not exams:
        return ""
    exam = max(exams, key=lambda each: each.deadline_at or END_OF_TIME)
    time_is_up = f" Its time is up on {exam.cohort.in_words(exam.deadline_at)}." if exam.deadline_at else ""
    name = "paper" if exam.source_ids else f"{exam.module_id.upper()} exam"
    return f"until you submit your {name} in {exam.cohort}.{time_is_up}"


def _on_work(subject: Subject, now: datetime, tries: Tries | None) -> Lock:
    # The API has always answered these with 409 for an exam, and with 403 for a lab.
    status = HTTPStatus.CONFLICT if subject.item.type == ItemType.EXAM else HTTPStatus.FORBIDDEN
    return Lock(_why_closed(subject, now, tries) if tries else "Its terms are not known.", status)


def _why_closed(subject: Subject, now: datetime, tries: Tries) -> str:
    cohort, name, terms = subject.cohort, subject.name, tries.terms
    if not subject.is_offered:
        return f"{name} is not part of {cohort}. Your home page lists the exams and labs that are."
    if not terms.membership.is_current:
        return f"You are no longer a member of {cohort}. Ask a reviewer to invite you again."
    if terms.is_archived_at(now):
        return f"{cohort} is archived, so it takes no more work."
    if terms.membership.finished_at:
        return f"You have ended your screening in {cohort}. Ask a reviewer if you need to go on."
    if terms.opens_at and now < terms.opens_at:
        return f"This work will open on {cohort.in_words(terms.opens_at)}."
    if terms.sitting_ends_at and now >= terms.sitting_ends_at:
        ended_on = cohort.in_words(terms.sitting_ends_at)
        return f"Your sitting ended on {ended_on}. Ask a reviewer if you need more time."
    if terms.due_at and not terms.period_at(now).credit_percent:
        due_on = cohort.in_words(terms.due_at)
        return f"This work was due on {due_on}. Ask a reviewer if you need an extension."
    if tries.left == 0:
        what = "this exam" if subject.item.type == ItemType.EXAM else name
        return f"You have used all your tries at {what}. Ask a reviewer if you need another."
    if tries.time_is_up_at and now > tries.time_is_up_at:
        return f"Your {terms.time_limit_minutes} minutes for {name} are up. Ask a reviewer if you need more."
    return ""


def _on_self_assessment(cohort: Cohort, person: Person, keys: Lock) -> Lock:
    # A rubric is a key, so it is hidden with the rest.
    reason = keys.reason
    if not cohort.allows_self_assessment:
        reason = "In your cohort, a reviewer marks written answers."
    elif cohort.pk not in person.cohort_ids:
        reason = f"You are no longer a member of {cohort}, so your marks there cannot change."
    return Lock(reason, HTTPStatus.BAD_REQUEST)
