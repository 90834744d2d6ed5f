"""The pages on which a regrade is asked for, previewed, and applied or discarded."""

from collections import Counter
from collections.abc import Callable
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Case, Count, F, Q, When
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from accounts.models import Cohort, User
from accounts.refusals import RefusalError
from accounts.requests import SignedInRequest, reviewers_only
from accounts.rosters import with_candidate_names
from assess.models import Attempt
from assess.practice.views import explains_refusals
from grader.questions import ProsePart, ask
from labs.models import Submission
from review.cohorts.lookups import check_owner, cohort_to_change, question_to_read
from review.regrades import actions
from review.regrades.forms import CohortRegradeForm, ReasonForm, RemarkingForm
from review.regrades.models import Effect, Regrade, label_of
from review.regrades.rubric_form import RubricForm

PAGE_SIZE = 50
READING_ORDER = Case(*(When(effect=effect, then=place) for place, effect in enumerate(Effect)))


@require_safe
@reviewers_only
def regrades(request: SignedInRequest) -> HttpResponse:
    listed = Regrade.objects.visible_to(request.user).select_related("cohort", "requested_by")
    counted = listed.annotate(failures=Count("rows", filter=Q(rows__effect=Effect.FAILED))).order_by("-id")
    page = Paginator(counted, PAGE_SIZE).get_page(request.GET.get("page"))
    context = {"page": page, "cohorts": request.user.cohorts_to_review()}
    return render(request, "review/regrades/list.html", context)


def regrade_in_cohort(request: SignedInRequest, pk: int) -> HttpResponse:
    cohort: Cohort = get_object_or_404(request.user.cohorts_to_review(), pk=pk)
    form = CohortRegradeForm(cohort, request.POST or None, initial={"target": request.GET.get("target")})
    return _ask(request, form, f"a question or a lab in {cohort}", lambda reason: form.begin(request.user))


def apply_pass_marks(request: SignedInRequest, pk: int) -> HttpResponse:
    cohort: Cohort = get_object_or_404(request.user.cohorts_to_review(), pk=pk)
    check_owner(request.user, cohort)
    return _ask(
        request,
        ReasonForm(request.POST or None),
        f"past work in {cohort} by today's pass marks",
        lambda reason: actions.regrade_pass_marks(request.user, cohort, reason),
    )


def regrade_attempt(request: SignedInRequest, pk: UUID) -> HttpResponse:
    attempt = get_object_or_404(Attempt.objects.decidable_by(request.user), pk=pk)
    form = RemarkingForm(request.POST or None)
    return _ask(
        request,
        form,
        f"{attempt.candidate_name}'s attempt at {attempt.module_title}",
        lambda reason: actions.regrade_attempt(request.user, attempt, **form.cleaned_data),
    )


def regrade_submission(request: SignedInRequest, pk: UUID) -> HttpResponse:
    submission = get_object_or_404(Submission.objects.decidable_by(request.user), pk=pk)
    return _ask(
        request,
        ReasonForm(request.POST or None),
        f"{submission.candidate_name}'s {submission.definition.code}",
        lambda reason: actions.regrade_submission(request.user, submission, reason),
    )


@never_cache
@explains_refusals
def change_rubric(request: SignedInRequest, pk: int, content_id: str, part_id: str) -> HttpResponse:
    cohort = cohort_to_change(request.user, pk)
    asked = ask(question_to_read(request.user, cohort, content_id), None)
    part = next((part for part in asked.parts if part.id == part_id), None)
    if not isinstance(part, ProsePart):
        raise Http404
    form = RubricForm(cohort, content_id, part, request.POST or None)
    try:
        if form.is_valid():
            if preview := actions.change_rubric(request.user, form.change, form.cleaned_data["reason"]):
                return redirect(preview)
            messages.success(request, "The rubric is changed. No other attempt has asked this question yet.")
            return redirect("review:preview-question", pk, content_id)
    except RefusalError as error:
        form.add_error(None, str(error))
    context = {"cohort": cohort, "asked": asked, "form": form}
    return render(request, "review/regrades/rubric.html", context, status=form.status)


def _ask(
    request: SignedInRequest, form: ReasonForm, subject: str, begin: Callable[[str], Regrade]
) -> HttpResponse:
    if form.is_valid():
        try:
            return redirect(begin(form.cleaned_data["reason"]))
        except RefusalError as error:
            form.add_error(None, str(error))
    return render(request, "review/regrades/new.html", {"form": form, "subject": subject})


@require_safe
def regrade(request: SignedInRequest, pk: int) -> HttpResponse:
    visible = Regrade.objects.visible_to(request.user).select_related("cohort", "requested_by", "decided_by")
    regrade = get_object_or_404(visible, pk=pk)
    if regrade.is_working:
        template = "progress.html" if request.htmx else "regrade.html"
        done = regrade.workload - regrade.rows_to_do().count()
        return render(request, f"review/regrades/{template}", {"regrade": regrade, "done": done})
    if request.htmx:
        return HttpResponseClientRefresh()

    rows = with_candidate_names(regrade.rows.all(), "regrade__cohort").order_by(
        READING_ORDER, Case(When(~Q(old=F("new")), then=0), When(details=[], then=2), default=1), "id"
    )
    context = {
        "regrade": regrade,
        "proposed": regrade.rows.filter(effect=Effect.PROPOSED).count(),
        "may_apply": not regrade.needs_an_owner or request.user.owns(regrade.cohort),
        "tally": _tally(regrade).items(),
        "page": Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page")),
    }
    return render(request, "review/regrades/regrade.html", context)


def _tally(regrade: Regrade) -> Counter[str]:
    rows = regrade.rows.annotate(has_the_same_score=Q(old=F("new")))
    groups = rows.values_list("effect", "has_the_same_score").annotate(count=Count("pk"))
    tally: Counter[str] = Counter()
    for effect, has_the_same_score, count in groups.order_by(READING_ORDER, "has_the_same_score"):
        tally[label_of(effect, has_the_same_score)] += count
    return tally


@require_POST
def apply(request: SignedInRequest, pk: int) -> HttpResponse:
    return _decide(request, pk, actions.apply_regrade)


@require_POST
def discard(request: SignedInRequest, pk: int) -> HttpResponse:
    return _decide(request, pk, actions.discard_regrade)


def _decide(request: SignedInRequest, pk: int, action: Callable[[User, Regrade], None]) -> HttpResponse:
    regrade = get_object_or_404(Regrade.objects.visible_to(request.user), pk=pk)
    try:
        action(request.user, regrade)
    except RefusalError as error:
        messages.error(request, str(error))
    return redirect(regrade)
