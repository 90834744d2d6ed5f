"""The rule for a grade: which work counts, what it scores, and what that adds up to.

It reads neither the database nor the clock. `progress.storing` stores what it gives, and everything that
shows or sends a grade reads that.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from decimal import ROUND_HALF_UP, Decimal

from accounts.models import GradedItem, GradedWork, ItemType, Membership
from accounts.terms import FULL_CREDIT, Terms
from assess.models import Attempt, Result
from grader.findings import Verdict
from labs.models import Submission
from progress.models import Adjustment, Grade, GradeState, Standing

ONE_DECIMAL = Decimal("0.1")
# Points are sums of floats, so any further digit depends on the order in which they were added.
POINT_DIGITS = 6
# From the worst to the best. A submission that has no verdict yet may still pass.
VERDICTS = [Verdict.REJECTED, Verdict.FAILED, "", Verdict.NEEDS_REVIEW, Verdict.PASSED]


@dataclass(frozen=True)
class Record:
    """All that one member's standing depends on."""

    membership: Membership
    offered: Sequence[GradedItem]
    # For what is offered, and for whatever else they have work or an adjustment in.
    terms: Mapping[GradedItem, Terms]
    work: Sequence[GradedWork]
    # Oldest first.
    adjustments: Sequence[Adjustment]


@dataclass(frozen=True)
class Summary:
    """A grade as events give it. It names no try, so another try with the same outcome is the same grade."""

    # An exam's result, a lab's verdict, or the state of a grade that no work gave.
    result: str
    percent: int | None
    # For an exam.
    points_earned: float | None = None
    points_possible: float | None = None
    # No try is wholly marked yet. Without it, a last mark of zero would change nothing.
    is_provisional: bool = False
    # For a lab: whether it passed with a live proof.
    is_proven: bool = False


def standing_at(moment: datetime, record: Record) -> Standing:
    """Unsaved, with its grades."""
    membership = record.membership
    grades = [_grade(item, moment, record) for item in record.terms]
    offered = [record.terms[item] for item in record.offered]
    to_come = (date for terms in offered for date in _dates(terms) if date > moment)
    standing = Standing(
        membership=membership,
        total=total_of(grades),
        offered=[str(item) for item in record.offered],
        has_record=bool(record.work or record.adjustments or membership.sitting_began_at),
        is_being_screened=any(terms.is_screened_at(moment) for terms in offered),
        changes_at=min(to_come, default=None),
    )
    standing.grades = grades
    return standing


def _dates(terms: Terms) -> Iterator[datetime]:
    """Those at which the clock may change its grade or end its screening."""
    dates = filter(None, [terms.due_at, *(period.ends_at for period in terms.late_periods)])
    return (date for date in dates if date <= (terms.stops_at or date))


def total_of(grades: Iterable[Grade]) -> Decimal | None:
    counted = [(each.percent, each.weight) for each in grades if each.percent is not None]
    weights = sum(weight for _, weight in counted)
    if not weights:
        return None
    earned = sum((percent * weight for percent, weight in counted), Decimal())
    return (earned / weights).quantize(ONE_DECIMAL, ROUND_HALF_UP)


def _grade(item: GradedItem, moment: datetime, record: Record) -> Grade:
    terms, is_offered = record.terms[item], item in record.offered
    grade = Grade(
        membership=record.membership, weight=terms.weight if is_offered else Decimal(), **item.columns
    )
    grade.terms = terms
    work = [each for each in record.work if each.item == item]
    tries = [each for each in work if each.uses_try]
    reached = min(moment, terms.stops_at or moment)
    is_past_due = is_offered and terms.due_at is not None and reached >= terms.due_at
    has_ended = is_past_due or (is_offered and record.membership.ended_at is not None)
    # Otherwise a total would be announced as final, seconds before a sitting's drafts come in.
    is_on_its_way = has_ended and item.type == ItemType.LAB and terms.awaits_collection
    _score(grade, tries, is_past_due=is_past_due, is_on_its_way=is_on_its_way)
    if item.type == ItemType.EXAM:
        summary = _choose_attempt(grade, [each for each in work if isinstance(each, Attempt)])
    else:
        summary = _choose_submission(grade, [each for each in work if isinstance(each, Submission)])

    adjustment = next((each for each in reversed(record.adjustments) if each.item == item), None)
    if adjustment and not adjustment.is_withdrawal:
        _adjust(grade, adjustment)
    if grade.state in {GradeState.ADJUSTED, GradeState.EXCUSED, GradeState.MISSED}:
        summary = Summary(str(grade.state), grade.percent)
    grade.summary = summary and asdict(summary)
    grade.percent_so_far = summary.percent if summary else None
    return grade


def _score(grade: Grade, tries: Sequence[GradedWork], *, is_past_due: bool, is_on_its_way: bool) -> None:
    """The best of the tries that are wholly marked, so no later try can lower it, even for a while."""
    best = max((each.final_percent for each in tries if each.final_percent is not None), default=None)
    unfinished = [each for each in tries if each.final_percent is None]
    hopeful = [each for each in unfinished if best is None or each.percent_at_best > best]
    grade.awaits_marking = any(not (isinstance(each, Attempt) and each.is_open) for each in hopeful)
    if hopeful or is_on_its_way:
        grade.state, grade.percent = GradeState.PENDING, best
    elif best is not None:
        grade.state, grade.percent = GradeState.GRADED, best
    elif is_past_due:
        grade.state, grade.percent = GradeState.MISSED, 0


def _adjust(grade: Grade, adjustment: Adjustment) -> None:
    grade.adjustment, grade.percent, grade.awaits_marking = adjustment, adjustment.percent, False
    if adjustment.result:
        grade.state, grade.result = GradeState.ADJUSTED, adjustment.result
    else:
        grade.state = grade.result = GradeState.EXCUSED


def _choose_attempt(grade: Grade, attempts: Sequence[Attempt]) -> Summary | None:
    best = max((each for each in attempts if not each.is_open), key=_merit_of_attempt, default=None)
    if best is None:
        return None
    grade.attempt, grade.result = best, str(best.result)
    points = round(best.points_earned, POINT_DIGITS), float(best.points_possible)
    percent = max(best.percent, grade.percent or 0)
    return Summary(grade.result, percent, *points, is_provisional=grade.percent is None)


def _merit_of_attempt(attempt: Attempt) -> tuple[bool, bool, int, datetime]:
    """The result comes before the score, because pass marks differ and prose may be unmarked."""
    # A late attempt has to be marked before it displaces another.
    may_pass = attempt.result == Result.PENDING and attempt.credit_percent == FULL_CREDIT
    return attempt.result == Result.PASSED, may_pass, attempt.percent, attempt.created_at


def _choose_submission(grade: Grade, submissions: Sequence[Submission]) -> Summary | None:
    """Pages show a new upload in place of a failure, but events give the failure until it has a verdict."""
    best_first = sorted((each for each in submissions if not each.error), key=_merit, reverse=True)
    if not best_first:
        return None
    grade.submission, grade.result = best_first[0], best_first[0].verdict
    grade.submission_to_review = _worth_reviewing(best_first)
    judged = next((each for each in best_first if each.verdict), None)
    if judged is None:
        return None
    percent = None if judged.final_percent is None else max(judged.final_percent, grade.percent or 0)
    return Summary(str(judged.verdict), percent, is_proven=_is_a_proven_pass(judged))


def _merit(submission: Submission) -> tuple[int, int, bool, datetime]:
    """An incomplete submission counts only for want of any other."""
    rank = -1 if submission.is_slip else VERDICTS.index(submission.verdict)
    return rank, submission.final_percent or 0, _is_a_proven_pass(submission), submission.created_at


def _is_a_proven_pass(submission: Submission) -> bool:
    return submission.is_proven and submission.verdict == Verdict.PASSED


def _worth_reviewing(submissions: Sequence[Submission]) -> Submission | None:
    """Of those that need review and could beat every pass, the least late and, of equals, the last."""
    passes = [each.percent_at_best for each in submissions if each.verdict == Verdict.PASSED]
    doubtful = [
        each
        for each in submissions
        if each.verdict == Verdict.NEEDS_REVIEW and each.percent_at_best > max(passes, default=-1)
    ]
    return max(doubtful, key=lambda each: (each.percent_at_best, each.created_at), default=None)
