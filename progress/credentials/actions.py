"""Publishing a credential, changing how it is shown, and each way in which it is revoked."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.urls import reverse

from accounts.grade_causes import Cause, grades_may_have_changed
from accounts.models import Membership
from accounts.notices import notify
from accounts.refusals import ConflictError, RefusalError
from accounts.stale_forms import UNCHECKED, Seen, check_seen
from grader.questions import Module
from progress.credentials.earning import draft, has_finished, why_not_earned
from progress.credentials.keys import ensure_key
from progress.credentials.models import MAX_NAME_CHARS, Credential, Profile, Revocation
from progress.models import Standing
from progress.standings import standing_of, standings_of


@transaction.atomic
def publish(membership: Membership, module: Module, name: str, *, is_on_profile: bool = False) -> Credential:
    membership.user.lock()
    # A grade that is being overturned now either is seen here, or finds this credential and revokes it.
    list(Standing.objects.filter(pk=membership.pk).select_for_update())
    standing = standing_of(membership.cohort, membership.user_id)
    if reason := why_not_earned(standing, module):
        raise ConflictError(reason)
    if membership.credentials.filter(module_id=module.id).exists():
        raise ConflictError("You have published a credential for this module already.")
    ensure_key()
    return _save(draft(standing, module), name, is_on_profile)


@transaction.atomic
def change(
    credential: Credential,
    name: str | None = None,
    is_on_profile: bool | None = None,
    seen: Seen = UNCHECKED,
) -> Credential:
    """What is not given stays as it is."""
    current = Credential.objects.select_for_update().filter(pk=credential.pk).first()
    if current is None:
        raise ConflictError("This credential has just been revoked.")
    check_seen(seen, current.version, "This credential was changed")
    is_listed = current.is_on_profile if is_on_profile is None else is_on_profile
    return _save(current, current.name if name is None else name, is_listed)


def _save(credential: Credential, name: str, is_on_profile: bool) -> Credential:
    credential.name, credential.is_on_profile = _checked_name(name), is_on_profile
    credential.save()
    if is_on_profile:
        Profile.objects.get_or_create(user=credential.membership.user)
    return credential


def _checked_name(name: str) -> str:
    name = " ".join(name.split())
    kinds = {unicodedata.category(character) for character in name}
    if not any(kind.startswith("L") for kind in kinds) or len(name) > MAX_NAME_CHARS:
        raise RefusalError(f"Give a name that has a letter in it, and at most {MAX_NAME_CHARS} characters.")
    if kinds & {"Cc", "Cs"}:
        raise RefusalError("The name holds a control character. Type it again.")
    return name


def withdraw(credential: Credential) -> None:
    credential.delete()


@receiver(post_delete, sender=Credential)
def _leave_a_revocation(instance: Credential, **signal: Any) -> None:
    """However it goes, which includes with its holder's account."""
    Revocation.objects.get_or_create(code=instance.code)


@receiver(grades_may_have_changed)
def _revoke_what_is_overturned(causes: Sequence[Cause], **signal: Any) -> None:
    """It follows the storing of the standings, in the same transaction.

    `standings_changed` would not do, because a new pass mark on a lab changes nothing in a standing.
    """
    for cohort_id, user_ids in _members_in(causes).items():
        held = Credential.objects.filter(membership__cohort=cohort_id).prefetch_related("membership__cohort")
        credentials = list(held if None in user_ids else held.filter(membership__user__in=user_ids))
        if not credentials:
            continue
        holders = {each.membership.user_id for each in credentials}
        standings = standings_of(credentials[0].membership.cohort, holders)
        for credential in credentials:
            if not has_finished(standings[credential.membership.user_id], credential.items):
                _overturn(credential)


def _members_in(causes: Sequence[Cause]) -> dict[int, set[int | None]]:
    by_cohort = defaultdict(set)
    for cause in causes:
        by_cohort[cause.cohort_id].add(cause.user_id)
    return by_cohort


def _overturn(credential: Credential) -> None:
    credential.delete()
    notify(
        credential.membership.user,
        f"Your credential is revoked: {credential.title}",
        "A grade behind it is no longer a pass. You can publish another once you have finished again.",
        reverse("credentials:own"),
    )
