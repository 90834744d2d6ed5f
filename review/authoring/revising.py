"""Making a module, and adding revisions to it: from a zip, from a copy, or by changing some of its files."""

import secrets
from collections.abc import Callable, Mapping
from typing import IO

from django.db import transaction

from accounts.curriculum import bank
from accounts.edits import storable
from accounts.limits import HOUR, check_rate
from accounts.models import AuthoredModule, Revision, RevisionState, StoredFile, User
from accounts.refusals import ConflictError, RefusalError, TooLargeError
from accounts.stale_forms import UNCHECKED, Seen, check_seen
from grader.authored import archives, editing
from grader.authored.loading import Files, numbered
from grader.bundle import BundleError
from grader.questions.images import digest_name
from jobs.queues import enqueue
from review.authoring.lookups import check_author, check_not_tested_on, cohorts_with
from review.authoring.models import RevisionCheck

REVISIONS_PER_HOUR = 600
# What is left of a module's 48 characters beside its number.
NAME_IN_AN_ID = 38
MAX_NOTE_LENGTH = 200

# The new content of each file that changes, or None to remove it.
Changes = Mapping[str, bytes | None]


@transaction.atomic
def upload(
    user: User,
    archive: IO[bytes],
    module: AuthoredModule | None = None,
    note: str = "",
    seen: Seen = UNCHECKED,
) -> Revision:
    """By default it goes to the module of theirs that has its id, or else makes one."""
    check_author(user)
    content = archive.read(archives.MAX_BYTES + 1)
    if len(content) > archives.MAX_BYTES:
        raise TooLargeError(archives.TOO_LARGE)
    try:
        folder, files = archives.unzipped(content)
    except BundleError as error:
        raise RefusalError(str(error)) from error
    user.lock()
    name = editing.id_in(files, or_else=folder)
    module = module or _own_module(user, name) or _new_module(user, name, title=name)
    check_not_tested_on(user, module.copied_from)
    module.lock()
    check_seen(
        seen,
        str(module.latest_id or ""),
        "Another revision was added",
        "Download it, and add your changes to that.",
    )
    return _add_revision(user, module, files, note or "Uploaded")


@transaction.atomic
def create_module(user: User, name: str, title: str, files: Files, copied_from: str = "") -> Revision:
    user.lock()
    if _own_module(user, name):
        raise ConflictError(f"You have a module with the id {name} already. Choose another.")
    module = _new_module(user, name, title, copied_from)
    note = f"Copied from {copied_from}" if copied_from else "Started"
    return _add_revision(user, module, {**files, **editing.renamed(files, name, title)}, note)


@transaction.atomic
def change_files(
    user: User, module: AuthoredModule, change: Callable[[Files], Changes], note: str
) -> Revision:
    """`change` is given the latest files once the module is locked, so that it undoes nobody's work."""
    module.lock()
    assert module.latest
    files = module.latest.read()
    try:
        changed = {**files, **change(files)}
    except editing.EditError as error:
        raise RefusalError(str(error)) from error
    return _add_revision(
        user, module, {path: data for path, data in changed.items() if data is not None}, note
    )


def save_file(
    user: User, module: AuthoredModule, path: str, data: bytes, seen: Seen, *, note: str, advice: str
) -> Revision:
    """`seen` is the file's stored name, so only a change to this very file stands in its way."""

    def change(files: Files) -> Changes:
        if files.get(path) != data:
            _check_file_seen(files, path, seen, advice)
        return {path: data}

    return change_files(user, module, change, note or f"Changed {path}")


def remove_file(user: User, module: AuthoredModule, path: str, seen: Seen) -> Revision:
    def change(files: Files) -> Changes:
        _check_file_seen(files, path, seen, "Look at it again before you remove it.")
        return editing.removed(files, path)

    return change_files(user, module, change, f"Removed {path}")


def _check_file_seen(files: Files, path: str, seen: Seen, advice: str) -> None:
    check_seen(
        seen, digest_name(path, files[path]) if path in files else None, f"Someone changed {path}", advice
    )


def _own_module(user: User, name: str) -> AuthoredModule | None:
    owned = list(AuthoredModule.objects.shared_with(user, as_owner=True).filter(name=name))
    if len(owned) > 1:
        slugs = " or ".join(each.slug for each in owned)
        raise ConflictError(f"You own several modules with the id {name}. Name one as `module`: {slugs}.")
    return next(iter(owned), None)


def _new_module(user: User, name: str, title: str, copied_from: str = "") -> AuthoredModule:
    module = AuthoredModule.objects.create(
        name=name, slug=secrets.token_hex(16), title=title, copied_from=copied_from
    )
    module.slug = numbered(name[:NAME_IN_AN_ID], module.pk)
    # An operator's module may have this id, or may have had it once.
    if module.slug in bank().modules or cohorts_with(module.slug):
        module.delete()
        return _new_module(user, name, title, copied_from)
    module.save(update_fields=["slug"])
    module.shares.create(user=user, is_owner=True)
    return module


def _add_revision(user: User, module: AuthoredModule, files: Files, note: str) -> Revision:
    """The same files again add nothing, unless they were refused, which may have been the service's doing."""
    try:
        archives.check_limits([(path, len(data)) for path, data in files.items()])
    except BundleError as error:
        raise RefusalError(str(error)) from error
    manifest = {path: digest_name(path, data) for path, data in files.items()}
    if module.latest and module.latest.manifest == manifest and module.latest.state != RevisionState.REFUSED:
        return module.latest
    check_rate(
        Revision.objects.filter(author=user), "created_at", REVISIONS_PER_HOUR, HOUR, "revisions an hour"
    )
    stored = set(module.files.values_list("name", flat=True))
    new = {name: files[path] for path, name in manifest.items() if name not in stored}
    StoredFile.objects.bulk_create(
        StoredFile(module=module, name=name, data=data) for name, data in new.items()
    )
    module.latest = module.revisions.create(
        number=module.revisions.count() + 1,
        author=user,
        note=storable(note)[:MAX_NOTE_LENGTH],
        manifest=manifest,
    )
    module.save(update_fields=["latest"])
    enqueue(RevisionCheck.objects.create(revision=module.latest))
    return module.latest
