"""A reviewer sets a grade by hand, excuses someone from an exam or a lab, or withdraws either."""

from accounts.curriculum import items_for, name_of
from accounts.grade_causes import Cause, changing_grades
from accounts.models import Cohort, User
from accounts.notices import notify
from accounts.refusals import RefusalError
from accounts.remarks import checked_remark
from accounts.schedule import Schedule
from accounts.stale_forms import UNCHECKED, Seen, check_seen
from progress.models import Adjustment


def newest_adjustment_id(cohort: Cohort, candidate: User) -> int | None:
    return Adjustment.objects.filter(cohort=cohort, candidate=candidate).values_list("pk", flat=True).last()


def adjust_grade(adjustment: Adjustment, seen: Seen = UNCHECKED) -> Adjustment:
    """Takes an unsaved one. `seen` is `newest_adjustment_id` as the reviewer's page had it."""
    cohort, candidate, item = adjustment.cohort, adjustment.candidate, adjustment.item
    adjustment.reason = checked_remark(adjustment.reason, "reason")
    if adjustment.reviewer == candidate:
        raise RefusalError("Nobody adjusts their own grade.")
    if not adjustment.reason:
        raise RefusalError("Give a reason. It is kept in the history, for the candidate to read.")
    if adjustment.is_excused and adjustment.percent is not None:
        raise RefusalError("Give a score or excuse them, not both.")
    with changing_grades(Cause(cohort.pk, candidate.pk)):
        candidate.lock()
        last = Adjustment.objects.filter(cohort=cohort, candidate=candidate, **item.columns).last()
        if last is None and item not in items_for(cohort):
            raise RefusalError(f"{cohort} has no such exam or lab.")
        adjustment.pass_mark = Schedule(cohort, []).terms(candidate.pk, item).pass_mark
        if last and _gist(last) == _gist(adjustment):
            return last
        check_seen(seen, newest_adjustment_id(cohort, candidate), "A grade of theirs was adjusted")
        if adjustment.is_withdrawal and (last is None or last.is_withdrawal):
            raise RefusalError("That grade has no adjustment to withdraw. Give a score, or excuse them.")
        adjustment.save()
        _tell_the_candidate(adjustment)
    return adjustment


def _gist(adjustment: Adjustment) -> object:
    return adjustment.in_words, adjustment.reason, adjustment.result


def _tell_the_candidate(adjustment: Adjustment) -> None:
    notify(
        adjustment.candidate,
        f"Your grade for {name_of(adjustment.item)} was adjusted",
        adjustment.in_words,
        adjustment.get_absolute_url(),
        reason=adjustment.reason,
        about=adjustment,
    )
