"""The forms that change when work is due: a cohort's schedule, and one member's allowances."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, TypeVar

from django import forms
from django.core.exceptions import ValidationError
from django.db.models import Model
from django.utils import timezone

from accounts.curriculum import name_of
from accounts.models import Cohort, GradedItem, ItemType, Membership, User
from accounts.models.cohort import MAX_DAYS, MAX_LATE_STEPS, LateStep, check_late_steps
from accounts.stale_forms import CurrentViewModelForm, Snapshot
from accounts.terms import USUAL_WEIGHT, Terms
from review.cohorts.actions import WouldEndExamsError, changing_terms, check_extension
from review.cohorts.item_rows import (
    ALLOWANCE_FIELDS,
    SCHEDULE_FIELDS,
    allowances_of,
    check_year,
    schedule_of,
    takes_a_time_limit,
)

TermsT = TypeVar("TermsT", Cohort, Membership)


class MomentField(forms.DateTimeField):
    """Read and shown in the time zone that the view has made current."""

    widget = forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M")
    default_validators = [check_year]

    # The date that the box was given, in the zone that it was shown in.
    shown: datetime | None = None

    def to_python(self, value: Any) -> datetime | None:
        """A box that was left alone keeps what it cannot show: seconds, and which of a repeated hour."""
        with timezone.override(UTC):
            typed = super().to_python(value)
        if self.shown and typed == self.shown.replace(second=0, microsecond=0, tzinfo=UTC):
            return self.shown.replace(tzinfo=timezone.get_current_timezone()).astimezone(UTC)
        return super().to_python(value)


class DeadlineForm(CurrentViewModelForm[TermsT]):
    """For a row whose dates decide when running exams end. It asks before it ends any."""

    ends_exams = forms.BooleanField(label="End those exams now", required=False)
    would_end = 0

    @property
    def cohort(self) -> Cohort:
        raise NotImplementedError

    def snapshot(self) -> Snapshot:
        with timezone.override(self.cohort.zone):
            return {name: values for name, values in super().snapshot().items() if name != "ends_exams"}

    def full_clean(self) -> None:
        for name, field in self.fields.items():
            if isinstance(field, MomentField) and self[name].initial:
                field.shown = self[name].initial.astimezone(self.cohort.zone)
        super().full_clean()

    def save_and_move_deadlines(self, by: User) -> bool:
        """False if nothing was saved, because that would end exams and nobody has said to."""
        try:
            with changing_terms(self.instance, by, may_end_exams=self.cleaned_data["ends_exams"]):
                self.save()
        except WouldEndExamsError as refusal:
            self.would_end = refusal.count
        return not self.would_end


class ItemRowsForm(DeadlineForm[TermsT]):
    """Also edits one row for each of the cohort's exams and labs."""

    rows: Mapping[GradedItem, Model]
    row_fields: list[str]
    # Never saved. It makes the page stale if its dates were typed for a zone that the cohort has left.
    time_zone = forms.CharField(label="Time zone", widget=forms.HiddenInput, required=False)

    def add_rows(self, rows: Mapping[GradedItem, Model]) -> None:
        self.rows = rows
        self.initial["time_zone"] = self.cohort.time_zone
        moments = dict.fromkeys(["opens_at", "due_at", "extended_due_at"], MomentField)
        for item, row in rows.items():
            for name, field in forms.fields_for_model(
                type(row), self.row_fields, field_classes=moments
            ).items():
                field.label = f"{name_of(item)}: {str(field.label).lower()}"
                self.fields[f"{item}-{name}"] = field
                self.initial[f"{item}-{name}"] = getattr(row, name)

    def table(self) -> dict[str, list[forms.BoundField]]:
        return {name_of(item): [self[f"{item}-{name}"] for name in self.row_fields] for item in self.rows}

    def clean(self) -> None:
        super().clean()
        for item, row in self.rows.items():
            for name in self.row_fields:
                if f"{item}-{name}" in self.data.keys() & self.cleaned_data.keys():
                    setattr(row, name, self.cleaned_data[f"{item}-{name}"])
            try:
                self.check_row(item, row)
            except ValidationError as error:
                for name, messages in error.message_dict.items():
                    self.add_error(f"{item}-{name}", ValidationError(messages))

    def check_row(self, item: GradedItem, row: Any) -> None:
        row.full_clean(validate_constraints=False)

    def save(self, commit: bool = True) -> TermsT:
        for item, row in self.rows.items():
            if any(f"{item}-{name}" in self.changed_data for name in self.row_fields):
                row.save()
        super().save(commit)
        return self.instance


class ScheduleForm(ItemRowsForm[Cohort]):
    row_fields = SCHEDULE_FIELDS

    class Meta:
        model = Cohort
        fields: list[str] = []

    @property
    def cohort(self) -> Cohort:
        return self.instance

    def prepare_fields(self) -> None:
        self.add_rows(schedule_of(self.cohort))
        for item in self.rows:
            usual = Terms.of(Membership(cohort=self.cohort), is_lab=item.type == ItemType.LAB)
            inherited = {
                "time_limit_minutes": usual.usual_minutes,
                "tries": usual.tries,
                "pass_mark": usual.pass_mark,
                "weight": USUAL_WEIGHT,
            }
            for name, value in inherited.items():
                self.fields[f"{item}-{name}"].widget.attrs["placeholder"] = "Any" if value is None else value
            self.fields[f"{item}-time_limit_minutes"].disabled = not takes_a_time_limit(item)
        for number in range(1, MAX_LATE_STEPS + 1):
            self.fields[f"late-{number}-percent"] = forms.IntegerField(
                label=f"Step {number}: credit, in percent", min_value=1, max_value=100, required=False
            )
            self.fields[f"late-{number}-days"] = forms.IntegerField(
                label=f"Step {number}: days", min_value=1, max_value=MAX_DAYS, required=False
            )
        for number, step in enumerate(self.cohort.late_steps, start=1):
            self.initial.update({f"late-{number}-{name}": value for name, value in step.items()})

    def _post_clean(self) -> None:
        """The cohort's own check would read the stored schedule, and `clean` has checked the new one."""

    def late_table(self) -> dict[str, list[forms.BoundField]]:
        return {
            f"Step {number}": [self[f"late-{number}-percent"], self[f"late-{number}-days"]]
            for number in range(1, MAX_LATE_STEPS + 1)
        }

    def clean(self) -> None:
        super().clean()
        steps = []
        for fields in self.late_table().values():
            percent, days = (self.cleaned_data.get(field.name) for field in fields)
            if percent and days:
                steps.append(LateStep(percent=percent, days=days))
            elif (percent or days) and not any(field.errors for field in fields):
                self.add_error(fields[bool(percent)].name, "A step needs both its credit and its days.")
        check_late_steps(steps)
        self.instance.late_steps = steps


class AllowanceForm(ItemRowsForm[Membership]):
    row_fields = ALLOWANCE_FIELDS
    goes_on = forms.BooleanField(label="Let them go on with their screening", required=False)

    class Meta:
        model = Membership
        fields = ALLOWANCE_FIELDS
        field_classes = {"extended_due_at": MomentField}

    @property
    def cohort(self) -> Cohort:
        return self.instance.cohort

    def prepare_fields(self) -> None:
        self.fields["extended_due_at"].help_text = f"In {self.cohort.time_zone} time."
        self.add_rows(allowances_of(self.instance))

    def allowances(self) -> list[forms.BoundField]:
        return [self[name] for name in self.Meta.fields]

    def clean_goes_on(self) -> bool:
        goes_on: bool = self.cleaned_data["goes_on"]
        if goes_on and self.instance.why_cannot_go_on:
            raise ValidationError(self.instance.why_cannot_go_on)
        return goes_on

    def clean_extended_due_at(self) -> datetime | None:
        extended: datetime | None = self.cleaned_data["extended_due_at"]
        if "extended_due_at" in self.changed_data:
            check_extension(self.instance, None, extended)
        return extended

    def check_row(self, item: GradedItem, row: Any) -> None:
        super().check_row(item, row)
        if f"{item}-extended_due_at" in self.changed_data:
            try:
                check_extension(self.instance, item, row.extended_due_at)
            except ValidationError as error:
                raise ValidationError({"extended_due_at": error}) from error

    def save(self, commit: bool = True) -> Membership:
        if self.cleaned_data["goes_on"]:
            self.instance.let_go_on()
        return super().save(commit)
