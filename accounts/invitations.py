"""Making personal invitations, and mailing them where mail is set up."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime

from django.conf import settings
from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from accounts.models import Cohort, Invitation
from accounts.models.cohort import new_code
from accounts.refusals import ConflictError


@dataclass(frozen=True)
class Invitee:
    # In lower case.
    email: str
    first_name: str = ""
    last_name: str = ""
    external_id: str = ""

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()


@transaction.atomic
def invite(cohort: Cohort, invitees: Sequence[Invitee]) -> int:
    """Returns how many are new. It looks at no account outside the cohort, so it can give none away."""
    cohort.lock()
    if cohort.is_archived:
        raise ConflictError(f"{cohort} is archived, so nobody can join it. Open it again first.")
    # The next sweep enqueues them, so a long roster does not keep its page waiting on the broker.
    next_try_at = timezone.now() if settings.MAIL_IS_SET_UP else None
    by_email = {each.email: each for each in invitees}
    _list_members(cohort, by_email)
    _record_external_ids(cohort, by_email)
    renewed = _renew_lapsed(cohort, by_email, next_try_at)
    invited = cohort.invitations.values_list("email", flat=True)
    members = cohort.memberships.current().values_list("user__email", flat=True)
    known = {email.lower() for email in [*invited, *members]}
    new = {invitee.email: invitee for invitee in invitees if invitee.email not in known}
    Invitation.objects.bulk_create(
        Invitation(cohort=cohort, next_try_at=next_try_at, **asdict(invitee)) for invitee in new.values()
    )
    return len(new) + renewed


def _renew_lapsed(cohort: Cohort, invitees: dict[str, Invitee], next_try_at: datetime | None) -> int:
    """Whoever was removed, or let their window pass, gets a new link on the roster entry that they had."""
    of_outsiders = cohort.invitations.exclude(accepted_by__in=cohort.memberships.current().values("user"))
    lapsed = [
        each for each in of_outsiders if each.email in invitees and (each.accepted_at or each.has_expired)
    ]
    for entry in lapsed:
        invitee = invitees[entry.email]
        if invitee.name:
            entry.first_name, entry.last_name = invitee.first_name, invitee.last_name
        entry.code, entry.created_at, entry.accepted_at = new_code(), timezone.now(), None
        entry.next_try_at, entry.tries, entry.failure = next_try_at, 0, ""
        entry.save()
    return len(lapsed)


def withdraw_invitation(invitation: Invitation) -> None:
    """A former member's roster entry stays, and only its link dies."""
    unused = Invitation.objects.filter(pk=invitation.pk, accepted_at=None)
    if invitation.accepted_by:
        unused.accept(invitation.accepted_by)
    else:
        unused.delete()


def _list_members(cohort: Cohort, invitees: dict[str, Invitee]) -> None:
    """Whoever came by the shared link gets a roster entry, once they have an id or need a new link.

    A removed member must have confirmed the address, since the link may be meant for its real owner.
    """
    unlisted = invitees.keys() - set(cohort.invitations.values_list("email", flat=True))
    is_confirmed = Q(user__emailaddress__verified=True, user__emailaddress__email__iexact=F("user__email"))
    known = cohort.memberships.filter(Q(ended_at=None) | is_confirmed).select_related("user")
    members = {each.user.email.lower(): each for each in known}
    Invitation.objects.bulk_create(
        Invitation(
            cohort=cohort, accepted_by=member.user, accepted_at=member.joined_at, **asdict(invitees[email])
        )
        for email, member in members.items()
        if email in unlisted and (invitees[email].external_id or not member.is_current)
    )


def _record_external_ids(cohort: Cohort, invitees: dict[str, Invitee]) -> None:
    ids = {email: each.external_id for email, each in invitees.items() if each.external_id}
    entries = [entry for entry in cohort.invitations.all() if entry.email in ids]
    for entry in entries:
        entry.external_id = ids[entry.email]
    Invitation.objects.bulk_update(entries, ["external_id"], batch_size=500)
