"""A stale page never undoes a newer change.

A page or an API request sends back what it read, in `seen`. The action locks its row and calls `check_seen`,
which raises `StaleError` if something else stands now. `CurrentViewForm` does this for a whole form.

A form with `seen` needs `autocomplete="off"`. After Back, a browser would otherwise put its old values
beside a fresh `seen`.
"""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from enum import Enum
from http import HTTPStatus
from typing import Any, TypeVar

from django import forms
from django.db import transaction
from django.db.models import Model
from django.forms.utils import pretty_name
from django.http import HttpRequest, QueryDict
from django.utils.text import Truncator
from pydantic import TypeAdapter

from accounts.refusals import ConflictError
from accounts.requests import SignedInRequest


class Unchecked(Enum):
    """The caller did not say what they read, so their change replaces whatever stands."""

    UNCHECKED = "unchecked"


UNCHECKED = Unchecked.UNCHECKED
# An id or other text that changes with the thing that was read. None, 0 and "" all say that there was none.
Version = int | str | None
Seen = Version | Unchecked
# Each field's values, as a browser would send them.
Snapshot = dict[str, list[str]]
ModelT = TypeVar("ModelT", bound=Model)

SAVE_AGAIN = "Read what stands now, and save again if your change still holds."
# The form shows a changed value whole.
CHARS_QUOTED = 80


class StaleError(ConflictError):
    def __init__(self, change: str, advice: str = SAVE_AGAIN) -> None:
        super().__init__(f"{change} while your page was open, so nothing was saved. {advice}")


def check_seen(seen: Seen, current: Version, change: str, advice: str = SAVE_AGAIN) -> None:
    """`change` says what has happened if the two differ, as in "This answer was marked again"."""
    if seen is not UNCHECKED and str(seen or "") != str(current or ""):
        raise StaleError(change, advice)


def seen_in(data: QueryDict, name: str = "seen") -> Seen:
    return data.get(name, UNCHECKED)


def check_same_cohort(request: SignedInRequest) -> None:
    """New work goes to the cohort that its author works in, which may not be their page's any more."""
    cohort = request.user.cohort
    check_seen(seen_in(request.POST, "cohort"), cohort.pk, f"You moved to {cohort}", "These are its rules.")


@contextmanager
def locked_to_change(request: HttpRequest, row: Model) -> Iterator[None]:
    """For a write, reads the row again and holds it, so that of two who save at once, one goes first."""
    if request.method in {"GET", "HEAD"}:
        yield
        return
    with transaction.atomic():
        row.refresh_from_db(from_queryset=type(row)._default_manager.select_for_update(no_key=True))
        yield


class CurrentViewForm(forms.Form):
    """Its `seen` holds every value that the page showed.

    If any has changed since, the form comes back with the other person's changes and this one's edits
    over them, so that saving again keeps both.
    """

    seen = forms.CharField(widget=forms.HiddenInput, required=False)
    stale_error: StaleError | None = None

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.prepare_fields()
        for field in self.fields.values():
            field.widget.attrs["autocomplete"] = "off"
        stored = self.snapshot()
        self.initial["seen"] = json.dumps(stored)
        if self.data.get("seen") and not self.is_adding:
            self._catch_up(stored, _read(self.data["seen"]))

    @property
    def is_adding(self) -> bool:
        return False

    def prepare_fields(self) -> None:
        """For a subclass to set choices and initial values, which the snapshot needs."""

    def snapshot(self) -> Snapshot:
        editable = [name for name, field in self.fields.items() if name != "seen" and not field.disabled]
        return {name: _as_sent(self.fields[name], self[name].initial) for name in editable}

    def _catch_up(self, stored: Snapshot, seen: Snapshot) -> None:
        data = self.data.copy()  # type: ignore[attr-defined]
        assert isinstance(data, QueryDict)
        changes = []
        for name, current in stored.items():
            sent = _tidied(data.getlist(name))
            if current in (seen.get(name), sent):
                continue
            before = seen.get(name, [])
            if isinstance(self.fields[name], forms.MultipleChoiceField):
                data.setlist(name, _merged_ticks(before, sent, current))
                changes += _describe_ticks(self[name], before, current)
            else:
                data.setlist(name, current if sent == before else data.getlist(name))
                changes.append(_describe(self[name], current))
        for name in sorted(seen.keys() - stored.keys()):
            if (sent := _tidied(data.getlist(name))) != seen[name]:
                changes.append(f"“{pretty_name(name.replace('-', '_'))}”, which you {_set_to(sent)}, is gone")
        data["seen"] = self.initial["seen"]
        self.data = data
        if changes:
            self.stale_error = StaleError(
                "This was changed",
                f"{'; '.join(changes)}. The form now holds those changes and, over them, yours. "
                "Look it over and save again.",
            )

    def full_clean(self) -> None:
        super().full_clean()
        if self.stale_error:
            self.add_error(None, str(self.stale_error))

    @property
    def status(self) -> int:
        return self.stale_error.status if self.stale_error else HTTPStatus.OK


class CurrentViewModelForm(CurrentViewForm, forms.ModelForm[ModelT]):
    """Bind it to a row that is locked until it is saved."""

    @property
    def is_adding(self) -> bool:
        return self.instance._state.adding


def _merged_ticks(seen: list[str], sent: list[str], current: list[str]) -> list[str]:
    """Each box is an edit of its own, so one that this person left alone takes the stored value."""
    ticked, unticked = set(sent) - set(seen), set(seen) - set(sent)
    return sorted((set(current) | ticked) - unticked)


def _describe_ticks(field: forms.BoundField, seen: list[str], current: list[str]) -> list[str]:
    labels = dict(getattr(field.field, "choices", ()))
    return [
        f"{labels.get(value, value)} is now {'ticked' if value in current else 'unticked'}"
        for value in sorted(set(seen) ^ set(current))
    ]


def _describe(field: forms.BoundField, current: list[str]) -> str:
    if field.widget_type == "checkbox":
        return f"“{field.label}” is now {'on' if current else 'off'}"
    labels = {str(value): str(label) for value, label in getattr(field.field, "choices", ())}
    return f"“{field.label}” is now {_in_words([labels.get(each, each) for each in current]) or 'empty'}"


def _set_to(sent: list[str]) -> str:
    return f"set to {_in_words(sent)}" if sent else "emptied"


def _in_words(values: list[str]) -> str:
    text = re.sub(r"^(\d{4}-\d\d-\d\d)T", r"\1 ", " ".join(values))
    return Truncator(text).chars(CHARS_QUOTED)


def _as_sent(field: forms.Field, initial: Any) -> list[str]:
    if isinstance(field.widget, forms.CheckboxInput):
        return ["on"] if initial else []
    value = field.prepare_value(initial)
    if isinstance(value, list | set | tuple):
        return _tidied(value)
    return _tidied([field.widget.format_value(value)] if isinstance(value, datetime) else [value])


def _tidied(values: Iterable[Any]) -> list[str]:
    return sorted(str(value).replace("\r\n", "\n") for value in values if value not in (None, ""))


def _read(seen: str) -> Snapshot:
    """One that is damaged matches nothing, so the form is refused."""
    try:
        return TypeAdapter(Snapshot).validate_json(seen)
    except ValueError:
        return {}
