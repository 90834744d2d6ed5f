"""Getting into a cohort, moving between cohorts, and leaving one. Only a person's own act lets them in."""

from dataclasses import dataclass
from datetime import datetime
from http import HTTPStatus

from allauth.account.models import EmailAddress
from django.db import transaction
from django.db.models.functions import Lower
from django.dispatch import Signal
from django.utils import timezone

from accounts.grade_causes import Cause, changing_grades
from accounts.models import Cohort, Invitation, Joining, Membership, User
from accounts.refusals import RefusalError
from accounts.sitting import note_resumed_sittings

# Each is sent with `membership`, inside the transaction that begins or ends it.
member_joined = Signal()
member_removed = Signal()


class DeadLinkError(RefusalError):
    status = HTTPStatus.NOT_FOUND

    def __init__(self) -> None:
        super().__init__(
            "This link has expired, has been used, withdrawn or replaced, or was not copied whole. "
            "If you have joined already, sign in. Otherwise ask whoever sent it for a new one."
        )


@dataclass(frozen=True)
class Entrance:
    cohort: Cohort
    # None for the cohort's shared link.
    invitation: Invitation | None = None


def entrance_for(code: str, user: User | None = None) -> Entrance:
    """With `user`, an invitation that they have used still leads to their cohort, so a retry does no harm."""
    of_members = Invitation.objects.filter(cohort__memberships__user=user, cohort__memberships__ended_at=None)
    if user and (used := of_members.filter(code=code, accepted_by=user).first()):
        return Entrance(used.cohort)
    if invitation := Invitation.objects.filter(code=code, accepted_at=None, cohort__archived_at=None).first():
        if invitation.has_expired:
            raise DeadLinkError
        return Entrance(invitation.cohort, invitation)
    if (
        cohort := Cohort.objects.filter(join_code=code, archived_at=None)
        .exclude(joining=Joining.INVITATION)
        .first()
    ):
        return Entrance(cohort)
    raise DeadLinkError


@changing_grades()
def join(user: User, entrance: Entrance) -> None:
    entrance.cohort.lock()
    if invitation := entrance.invitation:
        unused = Invitation.objects.filter(pk=invitation.pk, code=invitation.code, accepted_at=None)
        if not unused.accept(user):
            raise DeadLinkError
        admit(user, entrance.cohort, invitation.created_at)
    work_in(user, entrance.cohort)


@transaction.atomic
def join_as_newcomer(user: User, entrance: Entrance) -> None:
    if entrance.invitation:
        user.first_name, user.last_name = entrance.invitation.first_name, entrance.invitation.last_name
        user.save(update_fields=["first_name", "last_name"])
    join(user, entrance)


@changing_grades()
def work_in(user: User, cohort: Cohort) -> None:
    """New work goes to this cohort, which they join if need be. Earlier work stays where it was done."""
    admit(user, cohort)
    user.cohort = cohort
    user.save(update_fields=["cohort"])


def admit(user: User, cohort: Cohort, invited_at: datetime | None = None) -> None:
    """Makes them a member. One who comes back has their old allowances, and a new window only if invited."""
    if cohort.memberships.current().filter(user=user).exists():
        return
    with changing_grades(Cause(cohort.pk, user.pk, "They joined the cohort.")):
        # Waits for any change of the cohort's terms, so that their standing follows the new ones.
        cohort.lock()
        membership, is_new = cohort.memberships.get_or_create(user=user, defaults={"invited_at": invited_at})
        if membership.is_current and not is_new:
            return
        if not is_new:
            membership.ended_at = None
            if invited_at:
                membership.invited_at, membership.finished_at = invited_at, None
            membership.save()
            note_resumed_sittings(cohort)
        claim_roster_entry(membership)
        member_joined.send(Membership, membership=membership)


def claim_roster_entry(membership: Membership) -> None:
    """A member who came by the shared link is the person on its roster whose address they have confirmed."""
    entries = Invitation.objects.filter(cohort=membership.cohort_id)
    confirmed = EmailAddress.objects.filter(user=membership.user_id, verified=True).values(
        lower=Lower("email")
    )
    theirs = entries.filter(accepted_by=membership.user_id).first() or (
        entries.filter(email__in=confirmed, accepted_by=None).first()
    )
    if theirs:
        entries.filter(pk=theirs.pk, accepted_at=None).accept(membership.user)


def remove_member(membership: Membership) -> None:
    """Their work, allowances and grades stay. An exam that they have open is submitted as it stands."""
    user = membership.user
    with changing_grades(Cause(membership.cohort_id, user.pk)):
        user.lock()
        member_removed.send(Membership, membership=membership)
        membership.ended_at = timezone.now()
        user.memberships.current().filter(pk=membership.pk).update(ended_at=membership.ended_at)
        if user.cohort_id == membership.cohort_id:
            another = user.memberships.current().order_by("joined_at").last()
            work_in(user, another.cohort if another else Cohort.objects.default())
