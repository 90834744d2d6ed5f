"""The forms of the pages on which modules are written."""

from pathlib import PurePosixPath
from typing import Any

from django import forms
from django.core.validators import RegexValidator
from django.http import QueryDict

from accounts.curriculum import bank
from accounts.models import AuthoredModule, User
from grader.authored import archives, editing
from grader.authored.loading import Files
from grader.bundle_names import BundleError, is_litter, plain_name
from review.authoring.lookups import check_not_tested_on, module_to_read
from review.authoring.revising import MAX_NOTE_LENGTH

LIMITED = {"data-max-bytes": archives.MAX_BYTES, "data-too-large": archives.TOO_LARGE}


class NewModuleForm(forms.Form):
    title = forms.CharField(max_length=200)
    name = forms.CharField(
        label="Id",
        validators=[RegexValidator(rf"^{editing.SLUG.pattern}\Z", editing.SLUG_ADVICE)],
        help_text="A short name for its folder and its addresses, such as serving.",
    )
    source = forms.ChoiceField(label="Start from", required=False)

    def __init__(self, user: User, data: QueryDict | None) -> None:
        super().__init__(data, label_suffix="")
        self.user = user
        built_in = [each for each in bank().modules.values() if not (each.is_private or each.is_optional)]
        shared = AuthoredModule.objects.shared_with(user).exclude(published=None)
        source = self.fields["source"]
        assert isinstance(source, forms.ChoiceField)
        source.choices = [
            ("", "Nothing"),
            *((each.id, f"A copy of {each.id.upper()}: {each.title}") for each in built_in),
            *((slug, f"A copy of {title} ({slug})") for slug, title in shared.values_list("slug", "title")),
        ]

    def files_and_origin(self) -> tuple[Files, str]:
        source = self.cleaned_data["source"]
        if not source:
            return editing.blank(), ""
        if source in bank().modules:
            check_not_tested_on(self.user, source)
            return editing.files_of(bank().modules[source]), source
        module = module_to_read(self.user, source)
        assert module.published
        return module.published.read(), module.copied_from or source


class ArchiveForm(forms.Form):
    archive = forms.FileField(
        label="The module's folder, zipped", widget=forms.FileInput({"accept": ".zip", **LIMITED})
    )


class AdditionForm(forms.Form):
    kind = forms.ChoiceField(
        label="What to add", choices=[(kind, each.label) for kind, each in editing.TEMPLATES.items()]
    )
    name = forms.CharField(label="Its file name", max_length=48)


class AttachmentForm(forms.Form):
    file = forms.FileField(label="A picture or a file to attach", widget=forms.FileInput(LIMITED))
    # The revision whose files the page listed. Only a file that it had can be replaced.
    seen = forms.UUIDField(widget=forms.HiddenInput, required=False)

    def clean_file(self) -> Any:
        file = self.cleaned_data["file"]
        try:
            is_hidden = is_litter(plain_name(file.name or ""))
        except BundleError as error:
            raise forms.ValidationError(str(error)) from error
        if is_hidden or archives.is_text(file.name or ""):
            raise forms.ValidationError(
                "Add a lesson or a question from its template, and paste your text into it."
            )
        return file


class SolutionForm(forms.Form):
    kind = forms.ChoiceField(choices=[("right", "A right one"), ("wrong", "A wrong one")])
    name = forms.RegexField(
        r"^\w{1,40}\Z", error_messages={"invalid": "Name it with letters, digits and underscores."}
    )

    def path_beside(self, path: str) -> str:
        return str(
            PurePosixPath(*path.split("/")[:2], self.cleaned_data["kind"], f"{self.cleaned_data['name']}.py")
        )


class ShareForm(forms.Form):
    login = forms.CharField(label="Their username or address", max_length=254)
    is_owner = forms.BooleanField(label="They can change and publish it too", required=False)


class EditForm(forms.Form):
    text = forms.CharField(strip=False, required=False)
    note = forms.CharField(label="What changed (optional)", max_length=MAX_NOTE_LENGTH, required=False)

    def clean_text(self) -> bytes:
        """A browser sends every line's end as CRLF."""
        return str(self.cleaned_data["text"]).replace("\r\n", "\n").encode()
