"""Listing and making cohorts, and changing a cohort's rules, reviewers and members."""

from copy import copy

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, F, Q
from django.db.models.lookups import IsNull
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from accounts.joining import remove_member
from accounts.models import Membership, Role, User
from accounts.presets import PRESETS, create_cohort
from accounts.refusals import ConflictError, RefusalError
from accounts.requests import SignedInRequest, reviewers_only
from accounts.stale_forms import locked_to_change
from progress.people import IS_CURRENT, candidates_in, ever_in
from review.cohorts.actions import appoint
from review.cohorts.forms import NewCohortForm, ReviewerForm, SearchForm
from review.cohorts.lookups import (
    check_may_create,
    check_may_remove,
    cohort_to_change,
    cohort_to_see,
    modules_on_offer,
    why_not_changed,
)
from review.cohorts.rules_form import RulesForm
from review.cohorts.terms_forms import AllowanceForm, ScheduleForm
from review.gradebook.selecting import matching

PAGE_SIZE = 50


@reviewers_only
@require_safe
def cohorts(request: SignedInRequest) -> HttpResponse:
    listed = request.user.cohorts_to_review().annotate(
        member_count=Count(
            "memberships", filter=Q(memberships__user__role=Role.CANDIDATE, memberships__ended_at=None)
        )
    )
    page = Paginator(listed.order_by(IsNull(F("archived_at"), False), "name", "pk"), PAGE_SIZE).get_page(
        request.GET.get("page")
    )
    return render(request, "review/cohorts/list.html", {"page": page})


@reviewers_only
def create(request: SignedInRequest) -> HttpResponse:
    check_may_create(request.user)
    form = NewCohortForm(request.POST or None)
    if form.is_valid():
        preset = PRESETS[form.cleaned_data["preset"]]
        cohort = create_cohort(form.cleaned_data["name"], preset, request.user)
        messages.success(request, "The cohort is made. Look over its rules, and then invite people.")
        return redirect("review:cohort-rules", cohort.pk)
    return render(request, "review/cohorts/new.html", {"form": form, "presets": PRESETS})


@reviewers_only
def rules(request: SignedInRequest, pk: int) -> HttpResponse:
    cohort = cohort_to_change(request.user, pk)
    with locked_to_change(request, cohort):
        # A form writes to its instance even when it is invalid, and the page's heading must not show that.
        form = RulesForm(
            request.POST or None, instance=copy(cohort), modules=modules_on_offer(request.user, cohort)
        )
        with timezone.override(form.zone):
            is_saved = form.is_valid() and form.save_and_move_deadlines(request.user)
    if is_saved:
        messages.success(request, "The rules are saved.")
        if "time_zone" in form.changed_data:
            messages.info(
                request,
                "Every date of the cohort, its schedule and its extensions has the same day and time of day, "
                f"now in {form.instance.time_zone} time.",
            )
        return redirect("review:cohort-rules", pk)
    with timezone.override(form.zone):
        return render(
            request, "review/cohorts/rules.html", {"cohort": cohort, "form": form}, status=form.status
        )


@reviewers_only
def schedule(request: SignedInRequest, pk: int) -> HttpResponse:
    cohort = cohort_to_change(request.user, pk)
    with locked_to_change(request, cohort), timezone.override(cohort.zone):
        form = ScheduleForm(request.POST or None, instance=cohort)
        if not (form.is_valid() and form.save_and_move_deadlines(request.user)):
            return render(
                request, "review/cohorts/schedule.html", {"cohort": cohort, "form": form}, status=form.status
            )
    messages.success(request, "The schedule is saved.")
    return redirect("review:cohort-schedule", pk)


@reviewers_only
def reviewers(request: SignedInRequest, pk: int) -> HttpResponse:
    cohort = cohort_to_change(request.user, pk)
    form = ReviewerForm(cohort, request.POST or None)
    if form.is_valid():
        try:
            added = appoint(cohort, form.cleaned_data["reviewer"], form.cleaned_data["role"], request.user)
        except RefusalError as error:
            form.add_error("role", str(error))
        else:
            messages.success(
                request, f"{added.user.display_name} now reviews this cohort, as an {added.role}."
            )
            return redirect("review:cohort-reviewers", pk)
    context = {
        "cohort": cohort,
        "form": form,
        "staff": cohort.staff.select_related("user").order_by("user__username"),
    }
    return render(request, "review/cohorts/reviewers.html", context)


@reviewers_only
@require_POST
def remove_reviewer(request: SignedInRequest, pk: int, user_pk: int) -> HttpResponse:
    """Nobody removes themselves, so a cohort is not left without a reviewer."""
    cohort = cohort_to_change(request.user, pk)
    removed = get_object_or_404(cohort.reviewers.exclude(pk=request.user.pk), pk=user_pk)
    cohort.reviewers.remove(removed)
    messages.success(request, f"{removed.display_name} no longer reviews this cohort.")
    return redirect("review:cohort-reviewers", pk)


@reviewers_only
@require_safe
def members(request: SignedInRequest, pk: int) -> HttpResponse:
    cohort = cohort_to_see(request.user, pk)
    search = SearchForm(request.GET)
    listed = candidates_in(cohort).filter(matching(" ".join(search.words())), IS_CURRENT)
    page = Paginator(listed, PAGE_SIZE).get_page(request.GET.get("page"))
    memberships = {
        each.user_id: each
        for each in cohort.memberships.filter(user__in=[user.pk for user in page]).prefetch_related(
            "allowances"
        )
    }
    context = {
        "cohort": cohort,
        "search": search,
        "page": page,
        "rows": [(person, memberships[person.pk]) for person in page if person.pk in memberships],
        "why_read_only": why_not_changed(request.user, cohort),
    }
    return render(request, "review/cohorts/members.html", context)


@reviewers_only
def member(request: SignedInRequest, pk: int, member_pk: int) -> HttpResponse:
    membership = _membership_to_change(request.user, pk, member_pk)
    with timezone.override(membership.cohort.zone):
        with locked_to_change(request, membership):
            form = AllowanceForm(request.POST or None, instance=membership)
            is_saved = form.is_valid() and form.save_and_move_deadlines(request.user)
        if not is_saved:
            context = {"cohort": membership.cohort, "membership": membership, "form": form}
            return render(request, "review/cohorts/member.html", context, status=form.status)
    messages.success(request, f"The allowances of {membership.user.display_name} are saved.")
    return redirect("review:cohort-members", pk)


@reviewers_only
@require_POST
def remove(request: SignedInRequest, pk: int, member_pk: int) -> HttpResponse:
    membership = _membership_to_change(request.user, pk, member_pk)
    check_may_remove(membership)
    remove_member(membership)
    messages.success(request, f"{membership.user.display_name} is no longer a member. Their work is kept.")
    return redirect("review:cohort-members", pk)


def _membership_to_change(reviewer: User, pk: int, member_pk: int) -> Membership:
    """Nobody grants themselves anything."""
    others = cohort_to_change(reviewer, pk).memberships.exclude(user=reviewer)
    membership = get_object_or_404(others, pk=member_pk)
    membership.user = ever_in(membership.cohort).get(pk=membership.user_id)
    if not membership.is_current:
        name = membership.user.display_name
        raise ConflictError(f"{name} has been removed already. To bring them back, invite them again.")
    return membership
