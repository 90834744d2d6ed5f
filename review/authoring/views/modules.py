"""The list of a teacher's modules, and each module's page with its forms."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from urllib.parse import quote
from uuid import UUID

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from accounts.models import AuthoredModule
from accounts.refusals import RefusalError
from accounts.requests import SignedInRequest
from accounts.stale_forms import seen_in
from assess.fault_reports.actions import close_report
from assess.fault_reports.lookups import posted_report
from assess.models import FaultReport
from grader.authored import editing
from review.authoring import publishing, revising
from review.authoring.contents import contents_of
from review.authoring.forms import AdditionForm, ArchiveForm, AttachmentForm, NewModuleForm, ShareForm
from review.authoring.lookups import check_author, cohorts_with, module_to_change, module_to_read

PAGE_SIZE = 20


def modules(request: SignedInRequest) -> HttpResponse:
    check_author(request.user)
    is_upload = "upload" in request.POST
    new = NewModuleForm(request.user, None if is_upload else request.POST or None)
    archive = (
        ArchiveForm(request.POST, request.FILES, label_suffix="")
        if is_upload
        else ArchiveForm(label_suffix="")
    )
    try:
        if archive.is_valid():
            return redirect(revising.upload(request.user, archive.cleaned_data["archive"]))
        if new.is_valid():
            name, title = new.cleaned_data["name"], new.cleaned_data["title"]
            return redirect(revising.create_module(request.user, name, title, *new.files_and_origin()).module)
    except RefusalError as error:
        (archive if is_upload else new).add_error(None, str(error))
    shared = AuthoredModule.objects.shared_with(request.user).order_by("-pk")
    page = Paginator(shared, PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "review/authoring/modules.html", {"page": page, "new": new, "archive": archive})


@require_safe
@never_cache
def module_page(request: SignedInRequest, slug: str) -> HttpResponse:
    module = module_to_read(request.user, slug)
    is_owner = module.is_owned_by(request.user)
    shown = module.latest if is_owner else module.published
    revisions = module.revisions.select_related("author").defer("manifest")
    if not is_owner:
        revisions = revisions.exclude(publications=None)
    context = {
        "module": module,
        "is_owner": is_owner,
        "revision": shown,
        "contents": contents_of(shown) if shown else {},
        "page": Paginator(revisions, PAGE_SIZE).get_page(request.GET.get("page")),
        "reports": _open_reports(module) if is_owner else [],
        "shares": module.shares.select_related("user"),
        "cohorts": cohorts_with(module.slug),
        "is_in_use": publishing.is_in_use(module),
        "addition": AdditionForm(label_suffix=""),
        "attachment": AttachmentForm(initial={"seen": module.latest_id}, label_suffix=""),
        "archive": ArchiveForm(label_suffix=""),
        "sharing": ShareForm(label_suffix=""),
    }
    return render(request, "review/authoring/module.html", context)


def _open_reports(module: AuthoredModule) -> list[FaultReport]:
    """The newest. Each that is closed makes room for another."""
    reports = list(FaultReport.objects.open().about(module.slug)[:PAGE_SIZE])
    for each in reports:
        each.edit_url = reverse(
            "review:edit-file", args=[module.slug, f"{each.content_id.partition('.')[2]}.yaml"]
        )
    return reports


def _changes_a_module(
    form_class: type[forms.Form] = forms.Form,
) -> Callable[[Callable[..., Any]], Callable[..., HttpResponse]]:
    """The view is given the module and the valid form's data. A refusal is shown on the module's page."""

    def decorate(view: Callable[..., HttpResponse | None]) -> Callable[..., HttpResponse]:
        @require_POST
        @wraps(view)
        def changing(request: SignedInRequest, slug: str, **route: Any) -> HttpResponse:
            module, form = module_to_change(request.user, slug), form_class(request.POST, request.FILES)
            try:
                if not form.is_valid():
                    raise RefusalError(
                        " ".join(str(each) for errors in form.errors.values() for each in errors)
                    )
                return view(request, module, **route, **form.cleaned_data) or redirect(module)
            except RefusalError as error:
                messages.error(request, str(error))
                return redirect(module)

        return changing

    return decorate


@_changes_a_module(AdditionForm)
def add(request: SignedInRequest, module: AuthoredModule, kind: str, name: str) -> HttpResponse:
    revising.change_files(
        request.user, module, lambda files: editing.added(files, kind, name), f"Added {name}"
    )
    return redirect("review:edit-file", module.slug, editing.TEMPLATES[kind].path_for(name))


@_changes_a_module(AttachmentForm)
def attach(request: SignedInRequest, module: AuthoredModule, file: Any, seen: UUID | None) -> None:
    shown = module.revisions.filter(pk=seen).first() if seen else module.latest
    replaced = shown.manifest.get(file.name) if shown else None
    verb = "replaced" if replaced else "added"
    revising.save_file(
        request.user,
        module,
        file.name,
        file.read(),
        replaced,
        note=f"{verb.title()} {file.name}",
        advice="Look at theirs, and upload yours again if it should replace that.",
    )
    how = f"Link to it with [words]({quote(file.name)}), or put ! before that to show a picture."
    messages.success(request, f"{file.name} is {verb}. {how}")


@_changes_a_module(ArchiveForm)
def upload(request: SignedInRequest, module: AuthoredModule, archive: Any) -> HttpResponse:
    return redirect(revising.upload(request.user, archive, module, seen=seen_in(request.POST)))


@_changes_a_module()
def remove(request: SignedInRequest, module: AuthoredModule, path: str) -> None:
    revising.remove_file(request.user, module, path, seen_in(request.POST))
    messages.success(request, f"{path} is removed. Earlier revisions still have it.")


@_changes_a_module(ShareForm)
def share(request: SignedInRequest, module: AuthoredModule, login: str, is_owner: bool) -> None:
    messages.success(
        request, f"It is shared with {publishing.share(module, login, is_owner=is_owner).display_name}."
    )


@_changes_a_module()
def unshare(request: SignedInRequest, module: AuthoredModule, pk: int) -> HttpResponse | None:
    publishing.unshare(module, pk)
    return None if module.shares.filter(user=request.user).exists() else redirect("review:modules")


@_changes_a_module()
def delete(request: SignedInRequest, module: AuthoredModule) -> HttpResponse:
    publishing.delete_module(module)
    messages.success(request, f"{module} is deleted.")
    return redirect("review:modules")


@_changes_a_module()
def close_fault_report(request: SignedInRequest, module: AuthoredModule) -> None:
    close_report(posted_report(FaultReport.objects.about(module.slug), request.POST))
