"""The form in which an owner rewords, weighs and adds the points of one rubric."""

import secrets
from typing import Any

from django import forms

from accounts.models import Cohort
from accounts.stale_forms import CurrentViewForm
from assess.models import RubricChange
from grader.questions import ProsePart
from grader.questions.amendments import AmendedPoint, Amendment
from grader.questions.asked import RubricPoint
from review.regrades.forms import ReasonForm

MAX_WEIGHT = 10
MAX_POINT_CHARS = 1000
# No author's id can be this, since those have no underscore.
NEW = RubricPoint(id="_new", text="")


class RubricForm(CurrentViewForm, ReasonForm):
    needed = forms.IntegerField(
        label="Weight needed for full marks",
        min_value=1,
        required=False,
        help_text="Leave it empty to need every point.",
    )
    needs_rereading = forms.BooleanField(
        label="Send the answers that reviewers have marked back to the queue",
        required=False,
        help_text="Do so if a point is new, or now means something else. Otherwise their ticks stand.",
    )

    def __init__(self, cohort: Cohort, content_id: str, authors: ProsePart, data: Any = None) -> None:
        """`authors` is the part as its module has it."""
        follows = RubricChange.objects.latest_to(cohort.pk, content_id, authors.id)
        self.change = RubricChange(cohort=cohort, content_id=content_id, part_id=authors.id, follows=follows)
        self.authors_words = {point.id: point.text.split() for point in authors.rubric}
        self.part = part = follows.amendment.applied_to(authors) if follows else authors
        needed = part.needed if part.needed < part.total_weight else None
        super().__init__(data, initial={"needed": needed}, label_suffix="")

    def prepare_fields(self) -> None:
        for number, point in enumerate((*self.part.rubric, NEW), start=1):
            name = "the new point" if point is NEW else f"point {number}"
            self.fields[f"text-{point.id}"] = forms.CharField(
                label="A new point" if point is NEW else f"Point {number}",
                initial=point.text,
                required=point is not NEW,
                max_length=MAX_POINT_CHARS,
                widget=forms.Textarea({"rows": 2}),
                help_text="Its numbers vary by attempt, until you reword it." if point.template else "",
            )
            self.fields[f"weight-{point.id}"] = forms.IntegerField(
                label=f"Weight of {name}", initial=point.weight, min_value=0, max_value=MAX_WEIGHT
            )
            self.fields[f"required-{point.id}"] = forms.BooleanField(
                label=f"Over half needs {name}", initial=point.is_required, required=False
            )

    def rows(self) -> list[list[forms.BoundField]]:
        points = (*self.part.rubric, NEW)
        return [
            [self[f"{column}-{point.id}"] for column in ("text", "weight", "required")] for point in points
        ]

    def clean(self) -> None:
        if self.errors:
            return
        given = self.cleaned_data
        points = [self._amended(point) for point in (*self.part.rubric, NEW) if given[f"text-{point.id}"]]
        total = sum(point.weight for point in points)
        needed = given["needed"] or total
        if not total:
            raise forms.ValidationError("Give at least one point a weight.")
        if needed > total:
            raise forms.ValidationError({"needed": f"All the points together weigh only {total}."})
        self.change.stored_amendment = Amendment(points=tuple(points), needed=needed).model_dump(mode="json")
        self.change.needs_rereading = given["needs_rereading"]

    def _amended(self, point: RubricPoint) -> AmendedPoint:
        words, weight = self.cleaned_data[f"text-{point.id}"].split(), self.cleaned_data[f"weight-{point.id}"]
        return AmendedPoint(
            id=f"added-{secrets.token_hex(3)}" if point is NEW else point.id,
            text="" if words == self.authors_words.get(point.id) else " ".join(words),
            weight=weight,
            is_required=weight > 0 and self.cleaned_data[f"required-{point.id}"],
        )
