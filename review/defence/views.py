"""The interviewer's page and the applicant's. Each asks every second what the other has done."""

import secrets
from http import HTTPStatus
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from accounts.refusals import RefusalError
from accounts.requests import SignedInRequest
from accounts.stale_forms import seen_in
from progress.people import ever_in
from progress.report.lookups import reviewed_or_404
from review.defence import actions
from review.defence.models import Challenge, Conclusion, Defence, Judgement
from review.defence.screens import Screen

NOTHING_NEW = HTTPStatus.NO_CONTENT


@require_POST
def begin(request: SignedInRequest, pk: int, user_id: int) -> HttpResponse:
    try:
        return redirect(actions.begin(request.user, *reviewed_or_404(request.user, pk, user_id)))
    except RefusalError as error:
        messages.error(request, str(error))
        return redirect("review:summary", pk, user_id)


@require_safe
@never_cache
def interviewers_page(request: SignedInRequest, pk: UUID) -> HttpResponse:
    """The cohort's other reviewers can read it."""
    defence = get_object_or_404(Defence.objects.decidable_by(request.user), pk=pk)
    challenges = list(defence.challenges.all())
    chosen = {str(each.number): each for each in challenges}.get(request.GET.get("number", ""))
    challenge = chosen or challenges[max(defence.showing, 1) - 1]
    context = {
        "defence": defence,
        "challenge": challenge,
        "screen": Screen(challenge, request.user),
        "is_live": defence.interviewer == request.user and not defence.finished_at,
        "judgements": Judgement.choices,
    }
    if request.htmx:
        return render(request, "review/defence/reply.html", context)
    context |= {
        "candidate": ever_in(defence.cohort).get(pk=defence.candidate_id),
        "challenges": challenges,
        "following": next(iter(challenges[challenge.number :]), None),
        "conclusions": Conclusion.choices,
        "page_id": secrets.token_hex(12),
        "address": request.build_absolute_uri(reverse("shared:defence", args=[pk])),
    }
    return render(request, "review/defence/interviewer.html", context)


@require_POST
def conduct(request: SignedInRequest, pk: UUID) -> HttpResponse:
    """Every button of the page sends the scorecard too, so that none loses a note."""
    defence = get_object_or_404(
        Defence.objects.decidable_by(request.user).filter(interviewer=request.user), pk=pk
    )
    sent, number = request.POST, request.POST.get("number", "1")
    try:
        if "note" in sent:
            judgement, page = sent.get("judgement", ""), sent.get("page", "")
            actions.judge(_challenge(defence, number), judgement, sent["note"], seen_in(sent), page)
        if "show" in sent:
            actions.show(_challenge(defence, number := sent["show"]))
        elif "add" in sent:
            number = str(actions.add_a_question(defence).number)
        elif "finish" in sent or "discard" in sent:
            if "finish" in sent:
                actions.finish(defence, sent.get("conclusion", ""))
            else:
                actions.discard(defence)
            return redirect("review:summary", defence.cohort_id, defence.candidate_id)
    except RefusalError as error:
        if request.htmx:
            raise
        messages.error(request, str(error))
    if request.htmx:
        return HttpResponse(status=NOTHING_NEW)
    return redirect(
        f"{defence.get_absolute_url()}?number={_challenge(defence, sent.get('go', number)).number}"
    )


def _challenge(defence: Defence, number: str) -> Challenge:
    for each in defence.challenges.all():
        if str(each.number) == number:
            return each
    raise Http404


@never_cache
def applicants_page(request: SignedInRequest, pk: UUID) -> HttpResponse:
    theirs = Defence.objects.of(request.user).filter(
        cohort__in=request.user.memberships.current().values("cohort")
    )
    defence = get_object_or_404(theirs, pk=pk)
    if request.method == "POST":
        screen = Screen(_challenge(defence, request.POST.get("number", "")), request.user)
        screen.lock.check()
        boxes = {name: request.POST.getlist(name) for name in screen.box_names if name in request.POST}
        actions.answer(screen.challenge, boxes, is_final="send" in request.POST)
        return HttpResponse(status=NOTHING_NEW) if request.htmx else redirect(request.path)
    context: dict[str, Any] = {"defence": defence, "version": str(bool(defence.finished_at))}
    if defence.showing:
        screen = Screen(_challenge(defence, str(defence.showing)), request.user)
        context |= {"screen": screen, "challenge": screen.challenge, "version": screen.version}
    if not request.htmx:
        return render(request, "review/defence/applicant.html", context)
    is_the_same = request.GET.get("shown") == context["version"]
    return (
        HttpResponse(status=NOTHING_NEW)
        if is_the_same
        else render(request, "review/defence/stage.html", context)
    )
