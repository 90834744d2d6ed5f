"""Whatever a teacher, two candidates and the clock do, a grade has one value and one history."""

import csv
import io
import os
from collections import defaultdict
from dataclasses import dataclass
from datetime import timedelta
from unittest.mock import patch

import pytest
import time_machine
from django.db import transaction
from django.utils import timezone
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from accounts.actions import ensure_user
from accounts.joining import work_in
from accounts.models import Role, User
from accounts.refusals import RefusalError
from assess import actions
from assess.actions.reviewing import Marking, mark_as_reviewer
from assess.models import Answer, Attempt
from integrations.lti.models import Course, Enrolment, Identity, Passback, Platform
from integrations.lti.passback import send_score
from integrations.webhooks.models import Delivery, Endpoint, Event
from labs.models import Submission
from progress.models import ScoreChange
from progress.rule import standing_at
from progress.standings import records, stored_standings
from progress.storing import store_what_time_has_changed
from tests.assess.helpers import SAMPLE_MODULE, open_attempt
from tests.labs.helpers import queued
from tests.review.marking.helpers import add_report
from tests.term import A_THIRD, HALF, Api, Term, day, sit
from tests.workbench.helpers import save
from workbench.collecting import collect_ended_sittings

# Set TEST_TERMS for a longer search.
TERMS = int(os.environ.get("TEST_TERMS", "4"))
NAMES = ("ada", "ben")
ITEMS = {
    "SAMPLE exam": ("exam", "sample"),
    "LAB-M0": ("lab", "m0"),
    "Problem scheduler": ("lab", "scheduler"),
}

anyone = st.sampled_from(NAMES)
any_item = st.sampled_from(list(ITEMS.values()))
days_ahead = st.integers(1, 4)


@dataclass
class Seen:
    """Of one candidate, after a step."""

    total: float | None = None
    percents: tuple = (None,) * len(ITEMS)
    lines: int = 0
    events: int = 0
    is_being_screened: bool = False
    endings: int = 0


class WholeTerm(RuleBasedStateMachine):
    preset = "course"

    def __init__(self):
        super().__init__()
        self.undoing = transaction.atomic()
        self.undoing.__enter__()
        self.travel = time_machine.travel(day(0))
        self.clock, self.today = self.travel.start(), 0
        teacher = ensure_user("teacher", Role.REVIEWER)
        # A screening's problem is a sitting.
        self.problems = ["scheduler"] if self.preset == "screening" else []
        self.term = Term.begin(
            teacher,
            self.preset,
            module_ids=["m0", "sample", *self.problems],
            due_at=day(4),
            late_steps=[{"percent": 50, "days": 2}],
            attempt_limit=None,
            submission_limit=None,
            uses_companions=False,
        )
        self.term.api.client.force_login(teacher)
        Endpoint.objects.create(cohort=self.term.cohort, url="https://example.org/", events=Event.values)
        course = Course.objects.create(platform=Platform.objects.create(), cohort=self.term.cohort)
        course.line_items.create(url="https://example.org/total", target="total")
        self.apis, self.seen, self.in_the_platform = {}, defaultdict(Seen), {}
        for name in NAMES:
            user = self.term.enrol(name, external_id=f"{name}-1")
            identity = Identity.objects.create(user=user, subject=name)
            Enrolment.objects.create(course=course, identity=identity, role="learner")
            self.apis[name] = Api(user)
        self.may_change = set()

    def teardown(self):
        self.travel.stop()
        transaction.set_rollback(True)
        self.undoing.__exit__(None, None, None)

    def user(self, name):
        return User.objects.get(username=name)

    def is_member(self, name):
        return self.user(name).cohort_id == self.term.pk

    def sitters(self):
        """Those whose sitting has begun, and whose code has not been collected."""
        return set(
            self.term.cohort.memberships.with_code_to_collect().values_list("user__username", flat=True)
        )

    def teach(self, method, path, affecting=(), **body):
        """A refusal is a step too, and must change nothing."""
        status = self.term.api.send(method, self.term.path(path), **body).status_code
        assert status < 500
        self.may_change = set(affecting if status < 300 else ())

    def act(self, name, action):
        try:
            action(self.user(name))
        except RefusalError:
            return
        self.may_change = {name}

    # The clock

    def move_the_clock(self, days):
        self.today += days
        # A little later each day, so that no applicant's window ends between two steps.
        self.clock.move_to(day(self.today + 0.5) + timedelta(minutes=self.today))
        # A long term outlasts a session.
        self.term.api.client.force_login(self.term.teacher)

    @rule(days=st.integers(1, 3))
    def time_passes(self, days):
        self.move_the_clock(days)
        self.run_the_scheduler()

    def run_the_scheduler(self):
        open_ones = set(Attempt.objects.open().values_list("candidate__username", flat=True))
        running = self.sitters() if self.term.cohort.is_archived else filter(self.is_member, NAMES)
        actions.submit_overdue(Attempt.objects.all())
        store_what_time_has_changed()
        self.may_change = {*running, *open_ones}

    @rule()
    def code_is_collected(self):
        self.may_change = self.sitters()
        self.clock.shift(timedelta(seconds=10))
        collect_ended_sittings()

    # A candidate

    @rule(name=anyone, code=st.sampled_from(["", "version = 1"]))
    def starts_their_sitting_and_writes(self, name, code):
        if self.is_member(name) and self.apis[name].send("post", "me/sitting/").status_code == 200:
            self.apis[name].client.force_login(self.user(name))
            save(self.apis[name].client, self.user(name), code, 0, "scheduler")
            self.may_change = {name}

    @rule(name=anyone, answers=st.sampled_from([{}, HALF, A_THIRD]))
    def sits(self, name, answers):
        if self.is_member(name):
            self.act(name, lambda user: sit(user, **answers))

    @rule(name=anyone)
    def begins_an_exam(self, name):
        if self.is_member(name):
            self.act(name, lambda user: open_attempt(user, "sample"))

    @rule(name=anyone)
    def uploads(self, name):
        if self.is_member(name):
            self.act(name, queued)

    @rule(name=anyone)
    def ends_their_screening(self, name):
        if self.apis[name].send("post", "me/finish/").status_code == 200:
            self.may_change = {name}

    @rule(name=anyone, first_name=st.sampled_from(["A", "B"]))
    def changes_their_name(self, name, first_name):
        self.apis[name].ok("patch", "me/", first_name=first_name)

    # The grader

    @rule(verdict=st.sampled_from(["passed", "needs_review", "failed", "rejected", None]))
    def an_upload_is_graded_or_ends_in_our_error(self, verdict):
        if submission := Submission.objects.filter(state="queued").last():
            if verdict:
                submission.state, submission.next_try_at = "graded", None
                add_report(submission, verdict)
            else:
                submission.give_up()
            self.may_change = {submission.candidate.username}

    # The teacher

    @rule(name=anyone, ticks=st.integers(0, 2))
    def marks(self, name, ticks):
        theirs = Answer.objects.filter(question__attempt__candidate__username=name, is_submitted=True)
        for answer in theirs.filter(mark=None):
            ticked = [point.id for point in answer.part.rubric][:ticks]
            mark_as_reviewer(answer, self.term.teacher, Marking(None, ticked, comment="Read."))
            self.may_change = {name}

    @rule(name=anyone, verdict=st.sampled_from(["passed", "failed"]), ticks=st.integers(0, 4))
    def decides(self, name, verdict, ticks):
        if submission := Submission.objects.of(self.user(name)).exclude(report=None).first():
            self.term.sign_off(submission, ticks, verdict)
            self.may_change = {name}

    @rule(name=anyone)
    def reopens(self, name):
        if attempt := Attempt.objects.of(self.user(name)).first():
            self.act(name, lambda _: actions.reopen_attempt(attempt, self.term.teacher, 30, "An alarm."))

    @rule(
        name=anyone,
        item=any_item,
        how=st.sampled_from([{"percent": 75}, {"percent": 10}, {"percent": None}, {"is_excused": True}]),
    )
    def adjusts(self, name, item, how):
        path = f"reports/{self.user(name).pk}/adjustments/"
        self.teach("post", path, [name], type=item[0], id=item[1], reason="Agreed.", **how)

    @rule(name=anyone, days=days_ahead)
    def extends(self, name, days):
        self.teach("patch", f"members/{self.user(name).pk}/", [name], extended_due_at=day(self.today + days))

    @rule(item=any_item, days=st.integers(-2, 4), weight=st.integers(0, 3))
    def reschedules(self, item, days, weight):
        own = {"type": item[0], "id": item[1], "due_at": day(self.today + days), "weight": weight}
        self.teach("patch", "schedule/", NAMES, items=[own], ends_exams=True)

    @rule(item=any_item, days=st.integers(-2, 4), weight=st.integers(0, 3))
    def reschedules_while_the_scheduler_is_behind(self, item, days, weight):
        def totals():
            rows = self.term.api.ok("get", self.term.path("gradebook/"))["results"]
            return {row["username"]: row["total"] for row in rows}

        self.move_the_clock(3)
        before = totals()
        self.reschedules(item, days, weight)
        for name, total in totals().items():
            if total != before.get(name):
                line = ScoreChange.objects.filter(candidate__username=name).latest("pk")
                assert (line.reviewer, line.old_total and float(line.old_total)) == (
                    self.term.teacher,
                    before.get(name),
                )
        self.run_the_scheduler()
        self.may_change = set(NAMES)

    @rule(modules=st.sampled_from([["m0"], ["sample"], ["m0", "sample"]]))
    def ticks_modules(self, modules):
        self.teach("patch", "", NAMES, module_ids=[*modules, *self.problems])

    @rule(
        rules=st.sampled_from(
            [{}, {"name": "Renamed"}, {"shows_keys": False}, {"hides_names": True}, {"pass_mark": 90}]
        )
    )
    def changes_what_no_grade_depends_on(self, rules):
        self.teach("patch", "", **rules)
        self.teach("patch", "schedule/", items=[])

    @rule(is_archived=st.booleans())
    def archives_or_opens_again(self, is_archived):
        self.teach("patch", "", () if is_archived else NAMES, is_archived=is_archived)

    @rule(name=anyone)
    def removes(self, name):
        is_at_work = Attempt.objects.of(self.user(name)).open().exists() or name in self.sitters()
        self.teach("delete", f"members/{self.user(name).pk}/", [name] if is_at_work else ())

    @rule(name=anyone, accepts=st.booleans())
    def invites_again(self, name, accepts):
        reply = self.term.api.send("post", self.term.path("invitations/"), email=f"{name}@example.org")
        if reply.status_code == 201 and accepts:
            self.apis[name].ok("post", f"join/{reply.json()['code']}/")
            self.may_change = {name}

    @rule()
    def looks_as_a_candidate(self):
        work_in(self.term.teacher, self.term.cohort)

    # After each step

    @invariant()
    def what_is_stored_is_what_the_rule_gives(self):
        memberships = list(self.term.cohort.memberships.all())
        stored = stored_standings(memberships)
        for record in records(self.term.cohort, memberships):
            assert figures(stored[record.membership.user_id]) == figures(standing_at(timezone.now(), record))

    @invariant()
    def every_place_agrees_and_every_change_is_told(self):
        book = self.term.api.ok("get", self.term.path("gradebook/?sort=total:highest"))
        totals = [row["total"] for row in book["results"]]
        assert totals == sorted(totals, key=lambda total: (total is None, -(total or 0)))
        listed = [row["external_id"] for row in (*book["results"], *book["invited"])]
        assert len(listed) == len(set(listed))

        rows = {row["username"]: row for row in book["results"]}
        reports = {
            it["candidate"]: it for it in self.term.api.ok("get", self.term.path("reports/"))["results"]
        }
        export = self.term.api.client.get(f"/review/gradebook/{self.term.pk}/results.csv")
        lines = {it["Username"]: it for it in csv.DictReader(io.StringIO(export.content.decode("utf-8-sig")))}
        self.pass_grades_back()
        for name in rows:
            self.check_places(name, rows[name], reports[name], lines[name])
            self.check_change(name, reports[name])
        for name in set(NAMES) - rows.keys():
            assert not self.is_member(name)
            assert self.seen[name].total is None or name in self.may_change
            del self.seen[name]
        self.may_change = set()

    def pass_grades_back(self):
        for cell in Passback.unfinished():
            with patch("integrations.lti.services.call"), patch("time.sleep"):
                send_score(cell)
            cell.release()
        self.in_the_platform = dict(Passback.objects.values_list("enrolment__identity__subject", "score"))

    def check_places(self, name, row, report, line):
        assert (row["total"], row["scores"]) == (report["total"], report["scores"])
        assert row["external_id"] == f"{name}-1"
        assert (float(line["Total"]) if line["Total"] else None) == row["total"]
        for score in row["scores"]:
            if (cell := line.get(f"{score['name']} score")) is not None:
                assert (int(cell) if cell else None) == score["percent"]
        if self.is_member(name):
            own = self.apis[name].ok("get", "me/")
            assert (own["total"], own["scores"]) == (row["total"], row["scores"])
            assert self.in_the_platform.get(name, {}).get("scoreGiven") == row["total"]
            self.apis[name].client.force_login(self.user(name))
            assert row["total"] is None or f"<strong>{row['total']}%" in self.apis[name].client.get("/").text

    def check_change(self, name, report):
        told = Delivery.objects.filter(candidate__username=name)
        events = told.filter(event=Event.GRADE_CHANGED)
        by_name = {score["name"]: score["percent"] for score in report["scores"] if score["weight"]}
        is_screened = self.is_member(name) and self.apis[name].ok("get", "me/")["is_being_screened"]
        was = self.seen.get(name)
        now = self.seen[name] = Seen(
            report["total"],
            tuple(map(by_name.get, ITEMS)),
            len(report["history"]),
            events.count(),
            is_screened,
            told.filter(event=Event.SCREENING_ENDED).count(),
        )
        if events:
            assert events.first().data["total"] == now.total
        if not is_screened and now.endings:
            # Nobody is left waiting for a score that is not coming.
            last = told.filter(event__in=[Event.GRADE_CHANGED, Event.SCREENING_ENDED]).first()
            assert set(last.data["pending"]) <= set(report["pending"])
        if was is None:
            return
        if (was.total, was.percents) != (now.total, now.percents):
            assert name in self.may_change
            assert (now.lines > was.lines, now.events > was.events) == (True, True)
        elif name not in self.may_change:
            assert (now.lines, now.events) == (was.lines, was.events)
        if was.is_being_screened and not is_screened:
            assert now.endings > was.endings


def figures(standing):
    grades = {
        grade.item: (grade.state, grade.percent, grade.summary, grade.attempt_id, grade.submission_id)
        for grade in standing.grades
    }
    return standing.total, standing.changes_at, standing.is_being_screened, grades


@pytest.mark.slow
@pytest.mark.parametrize("preset", ["course", "screening"])
def test_a_grade_has_one_value_and_every_change_is_told(preset, db, request, monkeypatch):
    configured = request.getfixturevalue("settings")
    configured.MODULE_DIRS = [SAMPLE_MODULE]
    configured.STORAGES = configured.STORAGES | {
        "default": {"BACKEND": "django.core.files.storage.InMemoryStorage"}
    }
    monkeypatch.setattr(WholeTerm, "preset", preset)
    length = settings(max_examples=TERMS, stateful_step_count=30, suppress_health_check=list(HealthCheck))
    run_state_machine_as_test(WholeTerm, settings=length)
