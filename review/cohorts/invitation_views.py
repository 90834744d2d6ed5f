"""The ways into a cohort: its link, and personal invitations made one by one or from a roster."""

from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.core.signing import BadSignature
from django.db.models import Exists, OuterRef
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from accounts.invitations import Invitee, invite, withdraw_invitation
from accounts.models import Cohort
from accounts.refusals import RefusalError
from accounts.requests import SignedInRequest, reviewers_only
from accounts.stale_forms import StaleError, locked_to_change, seen_in
from review.cohorts.actions import replace_link
from review.cohorts.forms import InviteeForm
from review.cohorts.lookups import cohort_to_change
from review.cohorts.views import PAGE_SIZE
from review.rosters.forms import PreviewForm, RosterForm
from review.spreadsheet import csv_response


@reviewers_only
@never_cache
def invitations(request: SignedInRequest, pk: int) -> HttpResponse:
    cohort = cohort_to_change(request.user, pk)
    one = InviteeForm(request.POST if "email" in request.POST else None)
    if one.is_valid() and _invite(request, cohort, one.invitees()):
        return redirect("review:invitations", pk)
    roster = RosterForm(request.POST, request.FILES) if "preview" in request.POST else RosterForm()
    if roster.is_valid():
        return _preview_page(request, cohort, PreviewForm(roster.cleaned_data["roster"]))
    is_member = Exists(cohort.memberships.current().filter(user=OuterRef("accepted_by")))
    listed = cohort.invitations.select_related("accepted_by").annotate(is_member=is_member)
    context = {
        "cohort": cohort,
        "one": one,
        "roster": roster,
        "page": Paginator(listed, PAGE_SIZE).get_page(request.GET.get("page")),
        "mail_is_set_up": settings.MAIL_IS_SET_UP,
    }
    return render(request, "review/cohorts/invitations.html", context)


@reviewers_only
@never_cache
def preview_roster(request: SignedInRequest, pk: int) -> HttpResponse:
    cohort = cohort_to_change(request.user, pk)
    try:
        preview = PreviewForm.sent(request.POST)
    except BadSignature:
        messages.error(request, "That preview is gone, and nobody was invited. Upload the roster again.")
        return redirect("review:invitations", pk)
    if preview.is_confirmed and _invite(request, cohort, list(preview.roster.people.values())):
        return redirect("review:invitations", pk)
    return _preview_page(request, cohort, preview)


def _preview_page(request: SignedInRequest, cohort: Cohort, form: PreviewForm) -> HttpResponse:
    context = {
        "cohort": cohort,
        "form": form,
        "roster": form.roster,
        "mail_is_set_up": settings.MAIL_IS_SET_UP,
    }
    return render(request, "review/cohorts/roster.html", context)


def _invite(request: SignedInRequest, cohort: Cohort, invitees: list[Invitee]) -> bool:
    """False if it is refused. Either way, a message says what happened."""
    try:
        made = invite(cohort, invitees)
    except RefusalError as error:
        messages.error(request, str(error))
        return False
    summary = f"Made {made} invitation{pluralize(made)}."
    if skipped := len(invitees) - made:
        summary += f" Skipped {skipped} already invited or joined"
        summary += ", but saved any ids given for them." if any(it.external_id for it in invitees) else "."
    messages.success(request, summary)
    return True


@reviewers_only
@never_cache
@require_safe
def download(request: SignedInRequest, pk: int) -> HttpResponse:
    """For a mail merge, so it holds only the links that still work."""
    unused = cohort_to_change(request.user, pk).invitations.filter(accepted_at=None)
    rows = (
        [invitation.name, invitation.email, invitation.link, invitation.external_id] for invitation in unused
    )
    return csv_response("invitations.csv", ["Name", "Email", "Link", "External id"], rows)


@reviewers_only
@require_POST
def withdraw(request: SignedInRequest, pk: int, invitation_pk: int) -> HttpResponse:
    unused = cohort_to_change(request.user, pk).invitations.filter(accepted_at=None)
    invitation = get_object_or_404(unused, pk=invitation_pk)
    withdraw_invitation(invitation)
    messages.success(request, f"The link for {invitation.email} no longer works.")
    return redirect("review:invitations", pk)


@reviewers_only
@require_POST
def mail_again(request: SignedInRequest, pk: int, invitation_pk: int) -> HttpResponse:
    unused = cohort_to_change(request.user, pk).invitations.filter(accepted_at=None)
    invitation = get_object_or_404(unused, pk=invitation_pk)
    invitation.send_again()
    messages.success(request, f"The invitation of {invitation.email} will be mailed again.")
    return redirect("review:invitations", pk)


@reviewers_only
@require_POST
def change_link(request: SignedInRequest, pk: int) -> HttpResponse:
    cohort = cohort_to_change(request.user, pk)
    try:
        with locked_to_change(request, cohort):
            replace_link(cohort, seen_in(request.POST), is_on="off" not in request.POST)
    except StaleError as error:
        messages.error(request, str(error))
    else:
        messages.success(request, "There is a new link." if cohort.link else "The link is turned off.")
    return redirect("review:invitations", pk)
