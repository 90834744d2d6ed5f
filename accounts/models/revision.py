"""A module that teachers write on the site, who shares it, and its revisions."""

import uuid
from typing import Self

from django.db import models
from django.urls import reverse

from accounts.models.user import User


class AuthoredModuleQuerySet(models.QuerySet["AuthoredModule"]):
    def shared_with(self, user: User, *, as_owner: bool = False) -> Self:
        """Being an admin is not enough."""
        shares = Share.objects.filter(user=user, **{"is_owner": True} if as_owner else {})
        return self.filter(pk__in=shares.values("module")) if user.can_author else self.none()


class AuthoredModule(models.Model):
    # The `id` in its module.yaml, which other teachers may use too.
    name = models.CharField(max_length=48)
    # Its name and its number. Cohorts, attempts and addresses know it by this.
    slug = models.CharField(max_length=48, unique=True)
    # These two are those of its published revision or, with none, of its latest.
    title = models.TextField()
    summary = models.TextField(blank=True)
    # The one that an edit builds on.
    latest = models.ForeignKey("Revision", models.SET_NULL, null=True, related_name="+")
    published = models.ForeignKey("Revision", models.SET_NULL, null=True, related_name="+")
    # The id of the module that it began as a copy of.
    copied_from = models.CharField(max_length=48, blank=True)

    objects = AuthoredModuleQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("review:module", args=[self.slug])

    def lock(self) -> None:
        """Reads it again, and makes other changes to it wait until the current transaction ends."""
        self.refresh_from_db(from_queryset=AuthoredModule.objects.select_for_update(no_key=True))

    def is_owned_by(self, user: User) -> bool:
        return self.shares.filter(user=user, is_owner=True).exists()


class Share(models.Model):
    """They may read and copy the module, and offer it to their cohorts. An owner also changes it."""

    module = models.ForeignKey(AuthoredModule, models.CASCADE, related_name="shares", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    is_owner = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["module", "user"], name="one_share")]

    def __str__(self) -> str:
        return f"share {self.pk}"


class StoredFile(models.Model):
    """A module's revisions share the files that are the same in them."""

    module = models.ForeignKey(AuthoredModule, models.CASCADE, related_name="files")
    # Its digest and its suffix, as `digest_name` gives them.
    name = models.CharField(max_length=64)
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["name", "module"], name="one_copy_of_a_file")]

    def __str__(self) -> str:
        return self.name


class RevisionState(models.TextChoices):
    CHECKING = "checking"
    REFUSED = "refused"
    READY = "ready"
    # Shown, but never stored. It stands for the ready revision that its module's `published` points to.
    PUBLISHED = "published"


class Revision(models.Model):
    """A module's folder at one moment. Its files never change."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    module = models.ForeignKey(AuthoredModule, models.CASCADE, related_name="revisions", db_index=False)
    number = models.PositiveIntegerField()
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    note = models.TextField(blank=True)
    # The name of each stored file, by its path in the folder.
    manifest = models.JSONField()
    checked_state = models.CharField(max_length=20, choices=RevisionState, default=RevisionState.CHECKING)
    faults = models.JSONField(default=list)
    # What its attempts record as their content's version.
    version = models.CharField(max_length=64, blank=True)

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["module", "number"], name="one_revision_a_number")]

    def __str__(self) -> str:
        return f"revision {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("review:revision", args=[self.pk])

    @property
    def state(self) -> RevisionState:
        is_published = self.module.published_id == self.pk
        return RevisionState.PUBLISHED if is_published else RevisionState(self.checked_state)

    def read(self, *paths: str) -> dict[str, bytes]:
        """Those of the files named that it has, or else all of them."""
        wanted = {path: name for path, name in self.manifest.items() if path in paths or not paths}
        rows = StoredFile.objects.filter(module=self.module_id, name__in=wanted.values())
        stored = dict(rows.values_list("name", "data"))
        return {path: bytes(stored[name]) for path, name in sorted(wanted.items())}


class Publication(models.Model):
    """An archived cohort keeps the revision that was published when it was archived."""

    revision = models.ForeignKey(Revision, models.CASCADE, related_name="publications")
    publisher = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"publication {self.pk}"
