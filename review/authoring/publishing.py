"""Publishing a revision, and sharing or deleting a module."""

from django.db import transaction
from django.db.models import Q

from accounts.curriculum import loaded
from accounts.grade_causes import Cause, changing_grades
from accounts.models import AuthoredModule, Cohort, Revision, RevisionState, User
from accounts.papers import paper_from
from accounts.refusals import ConflictError, RefusalError
from accounts.stale_forms import UNCHECKED, Seen, check_seen
from assess.automatic import why_not_automatic
from assess.models import AttemptQuestion
from grader.questions import Module
from review.authoring.checking import NO_SANDBOX
from review.authoring.lookups import cohorts_with
from review.authoring.models import SolutionRun

NOT_READY = {
    RevisionState.CHECKING: "This revision is still being checked. Publish it once it is ready.",
    RevisionState.REFUSED: "This revision has faults. Fix them, and publish the revision that makes.",
}


def publish(user: User, revision: Revision, seen: Seen = UNCHECKED) -> None:
    """`seen` is the one that was published. Going back, or forward again, also makes edits start from it."""
    module = revision.module
    with changing_grades():
        module.lock()
        if revision.state == RevisionState.PUBLISHED:
            return
        check_seen(
            seen,
            str(module.published_id or ""),
            "Another revision was published",
            "Look at what this one would change now.",
        )
        if revision.state in NOT_READY:
            raise ConflictError(NOT_READY[revision.state])
        content = loaded(revision.pk)
        if content.labs and not SolutionRun.needs_a_worker():
            raise ConflictError(NO_SANDBOX)
        cohorts = [each for each in cohorts_with(module.slug) if not each.is_archived]
        for cohort in cohorts:
            for exam in _asked_of(content.module, cohort):
                if why_not := why_not_automatic(cohort, exam):
                    raise ConflictError(why_not)
        reason = f"The module “{content.module.title}” was revised."
        with changing_grades(*(Cause(each.pk, None, reason, user.pk) for each in cohorts)):
            if not _is_a_draft(revision):
                module.latest = revision
            module.published, module.title, module.summary = (
                revision,
                content.module.title,
                content.module.summary,
            )
            module.save()
            revision.publications.create(publisher=user)


def _asked_of(module: Module, cohort: Cohort) -> list[Module]:
    """The whole of it, or its places in the cohort's paper, or both."""
    exams = (module, paper_from(cohort.paper, [module]))
    return [each for each in exams if each and each.id in cohort.module_ids]


def _is_a_draft(revision: Revision) -> bool:
    """Saved since the published revision, and never published. The latest revision includes its changes."""
    published, latest = revision.module.published, revision.module.latest
    assert latest
    is_between = (published.number if published else 0) < revision.number <= latest.number
    return is_between and not revision.publications.exists()


@transaction.atomic
def share(module: AuthoredModule, login: str, *, is_owner: bool) -> User:
    named = User.objects.filter(Q(username__iexact=login) | Q(email__iexact=login), is_active=True)
    teachers = [each for each in named if each.can_author]
    if len(teachers) != 1:
        raise RefusalError("No one reviewer or owner of a cohort has that username or address.")
    module.lock()
    module.shares.update_or_create(user=teachers[0], defaults={"is_owner": is_owner})
    _keep_an_owner(module)
    return teachers[0]


@transaction.atomic
def unshare(module: AuthoredModule, share_id: int) -> None:
    """Their cohorts that have the module keep it, so that no grade moves."""
    module.lock()
    module.shares.filter(pk=share_id).delete()
    _keep_an_owner(module)


def _keep_an_owner(module: AuthoredModule) -> None:
    if not module.shares.filter(is_owner=True).exists():
        raise ConflictError("A module needs an owner. Make someone else one first.")


def is_in_use(module: AuthoredModule) -> bool:
    asked = AttemptQuestion.objects.filter(content_id__startswith=f"{module.slug}.")
    return bool(cohorts_with(module.slug)) or asked.exists()


@transaction.atomic
def delete_module(module: AuthoredModule) -> None:
    module.lock()
    if is_in_use(module):
        raise ConflictError("A cohort has this module, or someone has sat its exam, so it cannot be deleted.")
    module.delete()


def delete_modules_of(user: User) -> None:
    """Those that nobody else has any use for."""
    for module in AuthoredModule.objects.filter(shares__user=user):
        if not (module.shares.exclude(user=user).exists() or is_in_use(module)):
            module.delete()
