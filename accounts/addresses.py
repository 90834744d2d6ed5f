"""Which email addresses are an account's.

allauth treats every stored address as a way in, so only two kinds are stored: the one given at sign-up, and
those that were confirmed or that an admin set. Any other waits in an `AddressConfirmation`, and counts for
nothing. Whoever confirms an address takes it from an account that never did.
"""

from allauth.account.models import EmailAddress
from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet

from accounts import limits
from accounts.joining import claim_roster_entry
from accounts.models import AddressChange, AddressConfirmation, User
from accounts.refusals import ConflictError, RefusalError
from jobs.queues import enqueue


def holders_of(email: str) -> QuerySet[User]:
    listed = EmailAddress.objects.filter(email__iexact=email).values("user")
    return User.objects.filter(Q(email__iexact=email) | Q(pk__in=listed))


def confirmed(email: str) -> QuerySet[EmailAddress]:
    addresses: QuerySet[EmailAddress] = EmailAddress.objects.filter(email__iexact=email, verified=True)
    return addresses


def is_new_to(user: User, email: str) -> bool:
    """False for their own address, and for one that they can still confirm with a link that was sent."""
    waiting = user.address_confirmations.filter(email=email.lower())
    return email.lower() != user.email.lower() and all(each.has_expired for each in waiting)


@transaction.atomic
def ask_to_confirm(user: User, email: str) -> None:
    """It says nothing of whether the address is taken. Only its owner learns that, from the link."""
    if not settings.MAIL_IS_SET_UP:
        raise RefusalError(
            f"This service sends no mail, so it cannot confirm an address. Ask {settings.CONTACT}."
        )
    limits.mails_to(email).use()
    limits.confirmations(user).use()
    user.address_confirmations.filter(email=email.lower()).delete()
    enqueue(user.address_confirmations.create(email=email.lower()))


@transaction.atomic
def confirm(confirmation: AddressConfirmation) -> None:
    user, email = confirmation.user, confirmation.email
    if confirmed(email).exclude(user=user).exists():
        raise ConflictError(
            "Another account has confirmed this address. Sign in to that one, or reset its password."
        )
    for holder in holders_of(email).exclude(pk=user.pk):
        # No mail is due, since the address's owner is the one who is confirming it.
        _set_address(holder, "")
    change_address(user, email)


@transaction.atomic
def change_address(user: User, email: str) -> None:
    """The old address is told. No limit applies to that mail, or using the limit up would silence it."""
    user.lock()
    user.refresh_from_db(fields=["email"])
    if settings.MAIL_IS_SET_UP and user.email and user.email.lower() != email.lower():
        enqueue(AddressChange.objects.create(user=user, old_email=user.email))
    _set_address(user, email)


def _set_address(user: User, email: str) -> None:
    """It counts as confirmed, and every other address of theirs is dead."""
    user.email = email.lower()
    user.save(update_fields=["email"])
    user.address_confirmations.all().delete()
    EmailAddress.objects.filter(user=user).delete()
    if email:
        EmailAddress.objects.create(user=user, email=user.email, primary=True, verified=True)
        for membership in user.memberships.current():
            claim_roster_entry(membership)
