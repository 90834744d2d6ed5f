"""Lays out how a problem's score, or its traffic, moved over time."""

from dataclasses import dataclass
from typing import Self

from workbench.steps import Figure, Step

LEFT, RIGHT, TOP, BOTTOM = 76, 620, 16, 166
# Steps that have no figure lie in a row under the axis.
UNDER_THE_AXIS = 188


@dataclass(frozen=True)
class StepChart:
    steps: list[Step]
    # One step's figure. It supplies what is the same for all of them, such as the target.
    figure: Figure
    most: float

    @classmethod
    def of(cls, steps: list[Step]) -> Self | None:
        """None if no step has a figure."""
        figures = [each.figure for each in steps if each.figure]
        if not figures:
            return None
        return cls(steps, figures[0], max(figures[0].target, *(each.value for each in figures)) or 1)

    @property
    def seconds(self) -> float:
        return self._seconds_to(self.steps[-1])

    @property
    def points(self) -> list[tuple[Step, int, int]]:
        return [
            (
                each,
                round(LEFT + (RIGHT - LEFT) * self._seconds_to(each) / (self.seconds or 1)),
                self._height_of(each.figure.value) if each.figure else UNDER_THE_AXIS,
            )
            for each in self.steps
        ]

    @property
    def line(self) -> str:
        """Through the runs alone, because a submission may be scored on other traffic."""
        return " ".join(f"{x},{y}" for step, x, y in self.points if step.figure and not step.is_submission)

    @property
    def ticks(self) -> list[tuple[str, int]]:
        return [(self.figure.in_words(each), self._height_of(each)) for each in (0, self.most / 2, self.most)]

    @property
    def target(self) -> tuple[str, int]:
        return self.figure.in_words(self.figure.target), self._height_of(self.figure.target)

    def _seconds_to(self, step: Step) -> float:
        return (step.work.created_at - self.steps[0].work.created_at).total_seconds()

    def _height_of(self, value: float) -> int:
        return round(BOTTOM - (BOTTOM - TOP) * value / self.most)
