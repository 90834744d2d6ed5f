"""What a revision changes: in its files, in what is graded, and for those who have sat its exam."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet, Value
from django.db.models.functions import Coalesce, NullIf

from accounts.curriculum import loaded
from accounts.models import Cohort, Revision, RevisionState, User
from assess.models import Attempt, AttemptQuestion
from grader.authored.archives import is_text
from grader.evidence.parsing import decode
from grader.labs.definitions import Lab
from grader.questions import Module, Question
from review.regrades.models import Effect, RegradeRow, Stage
from workbench.changes import changed_lines


@dataclass(frozen=True)
class FileChange:
    path: str
    # "Added", "Removed" or "Changed".
    verb: str
    lines: list[tuple[str, str]]


def file_changes(old: Revision | None, new: Revision) -> list[FileChange]:
    before = old.manifest if old else {}
    paths = sorted(path for path in before | new.manifest if before.get(path) != new.manifest.get(path))
    texts = [path for path in paths if is_text(path) and path in before and path in new.manifest]
    then, now = (old.read(*texts), new.read(*texts)) if old and texts else ({}, {})
    return [
        FileChange(
            path,
            "Added" if path not in before else "Changed" if path in new.manifest else "Removed",
            changed_lines(decode(then[path]), decode(now[path])) if path in then else [],
        )
        for path in paths
    ]


def changes_to_totals(old: Revision, new: Revision) -> Iterator[str]:
    before, after = (_graded_in(loaded(each.pk).module) for each in (old, new))
    yield from (f"It adds {name} to what is graded." for name in after if name not in before)
    yield from (f"It takes {name} out of what is graded." for name in before if name not in after)


def _graded_in(module: Module) -> list[str]:
    return ["the exam"] * module.has_exam + list(module.labs)


@dataclass(frozen=True)
class CohortEffect:
    """On work that was done under other revisions, and that no regrade has brought up to this one."""

    cohort: Cohort
    questions: list[Question]
    # Those that asked any of the questions.
    attempts: QuerySet[Attempt]
    # Each problem that is now judged differently, and how many people have handed it in.
    problems: list[tuple[Lab, int]]
    # The reader may see its members' names, and regrade.
    is_reviewed: bool
    is_owned: bool


def effect_on(cohort: Cohort, revision: Revision, earlier: Revision | None, reader: User) -> CohortEffect:
    module, content = revision.module, loaded(revision.pk)
    regraded = RegradeRow.objects.filter(
        regrade__revision=revision, regrade__stage=Stage.APPLIED, effect__in=[Effect.CHANGED, Effect.SAME]
    )
    attempts = cohort.attempts.exclude(pk__in=regraded.values("attempt"))
    of_the_module = AttemptQuestion.objects.filter(
        attempt__in=attempts, content_id__startswith=f"{module.slug}."
    ).annotate(version=Coalesce(NullIf("source_version", Value("")), "attempt__content_version"))
    changed: dict[str, Question] = {}
    touched = AttemptQuestion.objects.none()
    for version, other in _revisions_behind(of_the_module.values("version"), revision).items():
        differing = {
            it.id: it for it in content.module.every_question if _differs(it, loaded(other.pk).module)
        }
        changed |= differing
        touched |= of_the_module.filter(version=version, content_id__in=differing)
    asked = set(touched.values_list("content_id", flat=True).distinct())
    before = loaded(earlier.pk).labs if earlier else {}
    problems = [
        (lab, cohort.submissions.filter(lab=lab.id).order_by().values("candidate").distinct().count())
        for lab in content.labs.values()
        if lab.id in before and before[lab.id].problem_set != lab.problem_set
    ]
    return CohortEffect(
        cohort,
        [question for question in changed.values() if question.id in asked],
        attempts.filter(pk__in=touched.values("attempt")),
        [(lab, count) for lab, count in problems if count],
        is_reviewed=reader.cohorts_to_review().filter(pk=cohort.pk).exists(),
        is_owned=reader.owns(cohort),
    )


def _revisions_behind(versions: QuerySet[Any, Any], revision: Revision) -> dict[str, Revision]:
    others = revision.module.revisions.filter(checked_state=RevisionState.READY).exclude(
        version=revision.version
    )
    return {each.version: each for each in others.filter(version__in=versions)}


def _differs(question: Question, earlier: Module) -> bool:
    old = earlier.question(question.id)
    if old is None:
        return False
    return old.model_dump() != question.model_dump() or bool(
        question.base and _differs(question.base, earlier)
    )
