"""The history's lines for the changes of a grade that no mark, report or adjustment has a line for."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

from accounts.grade_causes import Cause
from progress.models import Grade, GradeState, ScoreChange, Standing
from progress.rule import total_of

MISSED = "Its due date has passed, and no work is in."
CAME_IN = "Work has come in since its due date."


def history_of(
    before: Standing, changes: Sequence[tuple[Grade, Grade]], cause: Cause, now: datetime
) -> Iterator[ScoreChange]:
    """A due date that passed before it could be stored gets its own time, and the totals of that time."""
    by_moment = defaultdict(list)
    for old, new in changes:
        if old.as_announced != new.as_announced:
            by_moment[_missed_at(before, old, new, now)].append((old, new))
    grades = {each.item: each for each in before.grades}
    for missed_at in sorted(by_moment, key=lambda each: (each is None, each)):
        old_total = total_of(grades.values())
        grades |= {new.item: new for _, new in by_moment[missed_at]}
        for old, new in by_moment[missed_at]:
            if reason := MISSED if missed_at else cause.reason or _usual_reason(old, new):
                yield ScoreChange(
                    cohort_id=before.membership.cohort_id,
                    candidate_id=before.membership.user_id,
                    reviewer_id=None if missed_at else cause.by_id,
                    reason=reason,
                    created_at=missed_at or now,
                    old=old.in_words,
                    new=new.in_words,
                    old_total=old_total,
                    new_total=total_of(grades.values()),
                    **new.item.columns,
                )


def _missed_at(before: Standing, old: Grade, new: Grade, now: datetime) -> datetime | None:
    """The due date that turned this grade into a zero, or None if something else changed it."""
    if _is_newly_missed(old, new) and before.changes_at and before.changes_at <= now:
        return max(before.changes_at, new.terms.due_at or before.changes_at)
    return None


def _usual_reason(old: Grade, new: Grade) -> str:
    if _is_newly_missed(old, new):
        return MISSED
    return CAME_IN if (old.state, new.state) == (GradeState.MISSED, GradeState.PENDING) else ""


def _is_newly_missed(old: Grade, new: Grade) -> bool:
    return new.state == GradeState.MISSED != old.state and not old.adjustment_id
