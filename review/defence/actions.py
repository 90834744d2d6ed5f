"""Beginning a defence, what each side does during it, and finishing it."""

from collections.abc import Mapping
from itertools import chain, islice, zip_longest

from django.db import transaction
from django.dispatch import Signal
from django.urls import reverse
from django.utils import timezone

from accounts.edits import storable
from accounts.models import Cohort, User
from accounts.notices import notify
from accounts.refusals import ConflictError, RefusalError
from accounts.remarks import checked_remark
from accounts.stale_forms import SAVE_AGAIN, Seen, check_seen
from grader.answers import MAX_PROSE_CHARS
from jobs.dispatching import hand_out
from progress.report.building import GradeReport, grade_reports
from review.defence import dealing
from review.defence.models import Challenge, Conclusion, Defence, Judgement, PredictionRun

MOST_CHALLENGES = 20

# Sent with `defence`, inside the transaction that finishes it.
defence_finished = Signal()


@transaction.atomic
def begin(interviewer: User, cohort: Cohort, candidate: User) -> Defence:
    """One that they have begun with this person, and not finished, is taken up again."""
    if not cohort.memberships.current().filter(user=candidate).exists():
        raise ConflictError(f"They are no longer a member of {cohort}. Invite them again first.")
    interviewer.lock()
    defence, is_new = Defence.objects.get_or_create(
        interviewer=interviewer, cohort=cohort, candidate=candidate, finished_at=None
    )
    if not is_new:
        return defence
    report = _report_for(defence)
    predictions = list(islice(dealing.predictions(defence, report), dealing.PREDICTIONS))
    wanted = dealing.QUESTIONS + dealing.PREDICTIONS - len(predictions)
    questions = [
        (each, list[PredictionRun]()) for each in islice(dealing.fresh_questions(defence, report), wanted)
    ]
    if not (questions or predictions):
        raise ConflictError(
            "They have no right answer and no working code yet, so there is nothing to defend."
        )
    # A question comes first, so that the runs have ended by the time that a prediction is wanted.
    for challenge, runs in filter(None, chain(*zip_longest(questions, predictions))):
        _add(defence, challenge, runs)
    transaction.on_commit(lambda: hand_out(PredictionRun.queue), robust=True)
    text = f"{interviewer.display_name} will go through some of your work in {cohort} with you, on a call."
    notify(candidate, "Open this page for your call", text, reverse("shared:defence", args=[defence.pk]))
    return defence


def _report_for(defence: Defence) -> GradeReport:
    return grade_reports(defence.cohort, [defence.candidate], None)[0]


def _add(defence: Defence, challenge: Challenge, runs: list[PredictionRun]) -> None:
    challenge.defence, challenge.number = defence, defence.challenges.count() + 1
    challenge.save()
    for run in runs:
        run.challenge = challenge
        run.save()


def _hold(defence: Defence) -> None:
    defence.lock()
    if defence.finished_at:
        raise ConflictError("This defence is finished.")


@transaction.atomic
def add_a_question(defence: Defence) -> Challenge:
    _hold(defence)
    challenge = next(dealing.fresh_questions(defence, _report_for(defence)), None)
    if challenge is None or defence.challenges.count() >= MOST_CHALLENGES:
        raise ConflictError("There is no other question to deal.")
    _add(defence, challenge, [])
    return challenge


@transaction.atomic
def show(challenge: Challenge) -> None:
    _hold(challenge.defence)
    if not challenge.can_be_shown:
        raise ConflictError("Its figure is not known yet. Go on to another, and come back to this one.")
    Challenge.objects.filter(pk=challenge.pk, shown_at=None).update(shown_at=timezone.now())
    Defence.objects.filter(pk=challenge.defence_id).update(showing=challenge.number)


@transaction.atomic
def answer(challenge: Challenge, boxes: Mapping[str, list[str]], *, is_final: bool) -> None:
    """It is kept even if the interviewer has moved on. Once it is final, nothing changes it."""
    _hold(challenge.defence)
    typed = {name: [storable(each) for each in values] for name, values in boxes.items()}
    if sum(len(each) for values in typed.values() for each in values) > 2 * MAX_PROSE_CHARS:
        raise RefusalError("This is too long to keep. Shorten it, and say the rest aloud.")
    unanswered = Challenge.objects.filter(pk=challenge.pk, answered_at=None).exclude(shown_at=None)
    unanswered.update(typed=typed, answered_at=timezone.now() if is_final else None)


@transaction.atomic
def judge(challenge: Challenge, judgement: str, note: str, seen: Seen, page: str) -> None:
    """`seen` is the `scorecard_version` that the page showed, and `page` is that page's id."""
    _hold(challenge.defence)
    challenge.refresh_from_db(fields=["judgement", "note", "judged_on_page"])
    if judgement and not (judgement in Judgement.values and challenge.shown_at):
        raise RefusalError("Show it to the applicant before you judge it.")
    sent = Challenge(judgement=judgement, note=checked_remark(note, "note"))
    if not page or page != challenge.judged_on_page:
        # Every button sends the scorecard, edited or not.
        if sent.scorecard_version in {seen, challenge.scorecard_version}:
            return
        advice = f"Your note was: {sent.note}" if sent.note else SAVE_AGAIN
        check_seen(seen, challenge.scorecard_version, "The scorecard was changed in another tab", advice)
    Challenge.objects.filter(pk=challenge.pk).update(judgement=judgement, note=sent.note, judged_on_page=page)


@transaction.atomic
def finish(defence: Defence, conclusion: str) -> None:
    _hold(defence)
    if conclusion not in Conclusion.values:
        raise RefusalError("Choose what you conclude.")
    if unjudged := [str(each.number) for each in defence.dealt if not each.judgement]:
        raise RefusalError(f"Fill in the scorecard for number {' and '.join(unjudged)} first.")
    if not defence.dealt:
        raise RefusalError("Nothing was shown to the applicant. To drop this defence, discard it.")
    confirmed = {each.module_id for each in defence.dealt if each.judgement == Judgement.CONFIRMED}
    denied = {each.module_id for each in defence.dealt if each.judgement == Judgement.NOT_CONFIRMED}
    defence.confirmed_module_ids = sorted(confirmed - denied) if conclusion == Conclusion.OWN else []
    defence.conclusion, defence.finished_at, defence.showing = conclusion, timezone.now(), 0
    defence.save()
    defence_finished.send(Defence, defence=defence)


@transaction.atomic
def discard(defence: Defence) -> None:
    """Only before anything is shown, so that a call which went badly cannot be made to vanish."""
    _hold(defence)
    if defence.dealt:
        raise ConflictError("The applicant has seen some of it, so finish it instead.")
    defence.delete()
