"""What today's pass mark would make of an attempt, a submission or an adjustment that has another."""

from copy import copy

from accounts.curriculum import name_of
from accounts.grade_causes import Cause, changing_grades
from accounts.models import User
from accounts.notices import notify
from accounts.schedule import Schedule
from assess.models import Attempt
from labs.models import Submission
from progress.models import Adjustment, PassMarkChange
from review.regrades.models import Effect
from review.regrades.proposals import Proposal


def propose_pass_mark(work: Attempt | Submission | Adjustment) -> Proposal:
    changed = copy(work)
    changed.pass_mark = Schedule(work.cohort, []).terms(work.candidate_id, work.item).pass_mark
    old, new = _result(work), _result(changed)
    if changed.pass_mark == work.pass_mark:
        return Proposal(Effect.SAME, old, old)

    def carry_out(reviewer: User, reason: str) -> None:
        with changing_grades(Cause(work.cohort_id, work.candidate_id)):
            changed.save(update_fields=["pass_mark"])
        PassMarkChange.objects.create(
            cohort=work.cohort,
            candidate=work.candidate,
            reviewer=reviewer,
            reason=reason,
            old=work.pass_mark,
            new=changed.pass_mark,
            **work.item.columns,
        )
        if new != old:
            notify(
                work.candidate,
                f"The pass mark of {name_of(work.item)} has changed",
                f"The pass mark is now {changed.pass_mark}%, so your result is “{new}”.",
                work.get_absolute_url(),
                reason=reason,
                about=work,
            )

    details = [f"{name_of(work.item)}: the pass mark goes from {work.pass_mark}% to {changed.pass_mark}%."]
    return Proposal(Effect.PROPOSED, old, new, details, [old, new, details], carry_out)


def _result(work: Attempt | Submission | Adjustment) -> str:
    if not isinstance(work, Submission):
        how = "Adjusted to " if isinstance(work, Adjustment) else ""
        return f"{how}{work.percent}%, {work.result.label.lower()}" if work.result else "In progress"
    if work.final_percent is None:
        return "No score yet"
    return (
        f"{work.final_percent}%, {'under the pass mark' if work.is_short_of_the_pass_mark else work.verdict}"
    )
