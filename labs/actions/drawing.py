"""Redrawing a report's charts. This imports matplotlib, so only workers may import it."""

import math
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from django.core.files.storage import default_storage

from grader.evidence.gathering import read_bundle
from grader.redraw import redrawn_charts
from jobs.storage import storing
from labkit.drawing import draw
from labkit.plots import Chart
from labkit.text_limits import printable
from labs.models import Drawing


def draw_charts(drawing: Drawing) -> None:
    report = drawing.report
    charts = redrawn_charts(
        read_bundle(report.submission.open_bundle()), report.findings, report.exhibits.code_runs
    )
    with storing() as store:
        paths = {
            chart.name: store(f"charts/{report.pk}/{number}.png", draw(chart))
            for number, chart in enumerate(charts)
        }
        is_kept = drawing.release(charts=paths, stored_plots=_storable(charts))
    if not is_kept:
        for path in paths.values():
            default_storage.delete(path)


def _storable(charts: Sequence[Chart]) -> list[Any]:
    """A label holds a candidate's text, and a figure may be infinite. PostgreSQL's JSON takes neither."""
    finite = [
        each for each in charts if all(math.isfinite(value) for it in each.series for value in it.x + it.y)
    ]
    return [
        asdict(
            replace(
                each,
                subtitle=printable(each.subtitle),
                series=tuple(replace(it, label=printable(it.label)) for it in each.series),
            )
        )
        for each in finite
    ]
