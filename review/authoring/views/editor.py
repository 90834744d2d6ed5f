"""One file of a module: edited beside its preview, or previewed as a candidate would see it."""

from http import HTTPStatus
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from accounts.models import Revision
from accounts.refusals import RefusalError, TooLargeError
from accounts.requests import SignedInRequest
from accounts.stale_forms import StaleError, seen_in
from assess.trying import tried_parts
from grader.authored.archives import MAX_TEXT_BYTES, is_text
from grader.authored.previewing import VARIANTS, preview_of
from grader.evidence.parsing import decode
from grader.problems.proving import RIGHT, WRONG
from grader.questions.images import SUFFIXES
from labkit.problems import STARTER_FILE
from labkit.problems.definition import KernelProblem
from review.authoring import revising
from review.authoring.contents import PROBLEMS, contents_of, problem_folder_of
from review.authoring.forms import EditForm, SolutionForm
from review.authoring.lookups import module_to_change, revision_to_read
from review.authoring.models import SolutionRun
from review.authoring.trying import try_solution
from workbench.bundling import starter_of
from workbench.changes import changed_lines
from workbench.results import results_in
from workbench.views.problem import facts_of

SEEDS = {"": None} | {str(seed): seed for seed in range(1, VARIANTS + 1)}
MODES = {"yaml": "yaml", "md": "markdown", "py": "python"}


@never_cache
def edit(request: SignedInRequest, slug: str, path: str) -> HttpResponse:
    module, form = module_to_change(request.user, slug), EditForm(request.POST or None, label_suffix="")
    latest = module.latest
    assert latest
    # Someone may have removed the file while its editor was open, whose text must not be lost.
    if path not in latest.manifest and not (
        form.is_bound and module.revisions.filter(manifest__has_key=path).exists()
    ):
        raise Http404("The latest revision has no such file.")
    stored = latest.read(path).get(path, b"") if is_text(path) else b""
    data = form.cleaned_data["text"] if form.is_valid() else stored
    context: dict[str, Any] = {"form": form, "seen": request.POST.get("seen", latest.manifest.get(path, ""))}
    status = HTTPStatus.OK
    try:
        if "save" in request.POST and form.is_valid() and is_text(path):
            revision = revising.save_file(
                request.user,
                module,
                path,
                data,
                seen_in(request.POST),
                note=form.cleaned_data["note"],
                advice="Your text is kept below. Add their change to it, and save again.",
            )
            return redirect(revision)
        context |= _preview(request, latest, path, data)
    except RefusalError as error:
        context["refusal"], status = error, HTTPStatus.OK if request.htmx else error.status
        if isinstance(error, StaleError):
            context |= _what_they_changed(module.latest or latest, path, context["seen"])
    if request.htmx:
        return render(
            request, _fragment_for(request), context | {"revision": latest, "path": path, "is_editing": True}
        )
    context |= {"text": request.POST.get("text", decode(stored)), "is_editing": True}
    return render(request, "review/authoring/editor.html", context | _around(latest, path), status=status)


def _what_they_changed(latest: Revision, path: str, seen: str) -> dict[str, Any]:
    """Saving again then replaces their text, which the page has now shown."""
    before = latest.module.files.filter(name=seen).values_list("data", flat=True).first() or b""
    texts = (decode(bytes(each)) for each in (before, latest.read(path).get(path, b"")))
    return {"their_changes": changed_lines(*texts), "seen": latest.manifest.get(path, "")}


@never_cache
def preview(request: SignedInRequest, pk: UUID, path: str) -> HttpResponse:
    revision = revision_to_read(request.user, pk)
    if path not in revision.manifest:
        raise Http404
    try:
        context = _preview(request, revision, path)
    except RefusalError as error:
        context = {"refusal": error}
    template = _fragment_for(request) if request.htmx else "review/authoring/preview.html"
    return render(request, template, context | _around(revision, path))


def _fragment_for(request: SignedInRequest) -> str:
    return f"review/authoring/previews/{'run' if 'run' in request.POST else 'any'}.html"


def _around(revision: Revision, path: str) -> dict[str, Any]:
    folder = problem_folder_of(path)
    siblings = {
        each: each.removeprefix(folder)
        for each in sorted(revision.manifest)
        if folder and each.startswith(folder)
    }
    is_served = not is_text(path) and "/" not in path and path.lower().endswith(tuple(SUFFIXES))
    return {
        "module": revision.module,
        "revision": revision,
        "path": path,
        "mode": MODES.get(path.rpartition(".")[2]) if is_text(path) else None,
        "served_as": revision.manifest[path] if is_served else None,
        "siblings": siblings,
    }


def _preview(
    request: SignedInRequest, revision: Revision, path: str, data: bytes | None = None
) -> dict[str, Any]:
    texts = revision.read(*filter(is_text, revision.manifest))
    if data is not None and is_text(path):
        if len(data) > MAX_TEXT_BYTES:
            raise TooLargeError("This is more text than a whole module can hold.")
        texts[path] = data
    seed = SEEDS.get(request.POST.get("variant", ""))
    shown = preview_of(path, texts, revision.manifest, revision.module.slug, seed)
    context: dict[str, Any] = {
        "preview": shown,
        "seed": seed,
        "seeds": SEEDS.values(),
        "forms": [(each, tried_parts(each, request.POST or None)) for each in shown.forms],
        "shows_keys": data is not None or "check" in request.POST,
    }
    if whole := shown.module:
        places = [whole.pool_of(each) for each in whole.questions] if whole.has_exam else []
        context |= {"places": places, "own_problems": contents_of(revision).get(PROBLEMS)}
    if problem := shown.problem:
        context |= {"problem": problem.public, "starter": starter_of(problem)}
        context |= facts_of(problem.public) if isinstance(problem, KernelProblem) else {}
    if "run" in request.POST:
        code = request.POST.get("solution", "").strip() or _solution_at_hand(texts, path)
        context["run"] = try_solution(request.user, shown.problem, code)
    return context


def _solution_at_hand(texts: dict[str, bytes], path: str) -> str:
    """The one that is open, or else the problem's first right one."""
    right, wrong = (f"{problem_folder_of(path)}{kind}/" for kind in (RIGHT, WRONG))
    paths = [path] if path.startswith((right, wrong)) else [each for each in texts if each.startswith(right)]
    return decode(texts[paths[0]]) if paths else ""


@require_safe
@never_cache
def solution_run(request: SignedInRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(SolutionRun.objects.filter(author=request.user), pk=pk)
    context = {"run": run, "results": results_in(run.code_run, run.arguments["code"])}
    return render(request, "review/authoring/previews/run.html", context)


@require_POST
def add_solution(request: SignedInRequest, slug: str, path: str) -> HttpResponse:
    module, form = module_to_change(request.user, slug), SolutionForm(request.POST)
    starter = problem_folder_of(path) + STARTER_FILE
    if not (module.latest and problem_folder_of(path) and starter in module.latest.manifest):
        raise Http404
    if not form.is_valid():
        messages.error(request, "Name the solution with up to 40 letters, digits and underscores.")
        return redirect("review:edit-file", slug, path)
    new = form.path_beside(path)
    revising.change_files(
        request.user, module, lambda files: {new: files.get(new, files.get(starter, b""))}, f"Added {new}"
    )
    return redirect("review:edit-file", slug, new)
