"""For each operation, an address and a body with which it succeeds."""

from django.db import connection
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_headers_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from accounts.actions import ensure_user
from accounts.joining import work_in
from accounts.models import Cohort, Role, User
from accounts.sitting import start_sitting
from assess.actions.regrading import replace_snapshot
from assess.models import Attempt
from grader.authored import editing
from labkit.proof.spec import PROFILES, commitment
from labs.actions import proving
from labs.models import Proof, SandboxRun, Submission
from review.authoring.publishing import publish
from review.authoring.revising import create_module
from tests.assess.helpers import answer_to, answers_of, open_attempt, set_rules
from tests.assess.pictured import plain
from tests.assess.practice.helpers import practice_at, tried
from tests.review.authoring.helpers import FILES, archive
from tests.synthetic.bundles import synthetic_m0
from tests.synthetic.kernels import CODE

# `make test-stack` sends every kind of junk, as PostgreSQL is the stricter database. SQLite is sent only the
# numbers and dates that it alone cannot hold.
IS_SQLITE = connection.vendor == "sqlite"
# The schema lists no 500, so a crash fails the first of these.
CHECKS = [
    status_code_conformance,
    content_type_conformance,
    response_headers_conformance,
    response_schema_conformance,
]
BLOB = bytes(PROFILES["tiny"].blob_bytes)


def operations_of(schema):
    return {result.ok().definition.raw["operationId"]: result.ok() for result in schema.get_all_operations()}


def _for(name, by_prefix):
    """The entries whose key begins the operation's id. Later ones win."""
    return {
        key: value
        for prefix, values in by_prefix.items()
        if name.startswith(prefix)
        for key, value in values.items()
    }


class Examples:
    def __init__(self, objects, candidate):
        set_rules(candidate, allows_self_assessment=True, shows_keys=True)
        # For `me/finish/`, which the owner of the work cannot call with an exam open.
        screening = Cohort.objects.create(
            name="Screening",
            is_screening=True,
            module_ids=["scheduler"],
            sitting_minutes=90,
            ai_policy="with_conversation",
        )
        work_in(admin := ensure_user("admin", Role.ADMIN), screening)
        start_sitting(admin)
        SandboxRun.rely_on_workers()
        # Every built-in lesson has questions.
        reviewer, files = User.objects.get(username="reviewer"), editing.blank()
        reading = create_module(reviewer, "reading", "Reading", editing.added(files, "lesson", "first"))
        reading.checked_state = "ready"
        publish(reviewer, reading)
        set_rules(candidate, module_ids=[*candidate.cohort.module_ids, reading.module.slug])
        self.reading = reading.module.slug
        self.objects = objects
        self.ridge = answer_to(Attempt.objects.get(pk=objects["attempt"]), "ridge")
        self.open_answer = answers_of(open_attempt(candidate, "m2"))[0]
        # No built-in question takes a picture.
        self.pictured = next(
            each for each in answers_of(self.open_answer.question.attempt) if each.part.type == "prose"
        )
        taking_one = self.pictured.part.model_copy(update={"takes_picture": True})
        replace_snapshot(self.pictured.question, self.pictured.question.asked.with_part(taking_one))
        self.open_practice = practice_at(candidate, self.ridge.question.content_id)
        self.prose_practice = tried(practice_at(candidate, objects["question"]))
        self.committed = Proof.objects.create(run_id=objects["run"], profile="tiny")
        proving.commit(self.committed, commitment(bytes.fromhex(self.committed.seed), BLOB))
        self.bodies = self._bodies()

    def address(self, name, operation):
        objects = self.objects
        in_open_attempt = {"id": self.open_answer.question.attempt_id, "answer_id": self.open_answer.pk}
        by_prefix = {
            "": {"lab": "m0", "module_id": "m1", "cohort_id": objects["cohort"], "user_id": objects["owner"]},
            "answers": {"id": objects["answer"]},
            "appeals": {"id": objects["appeal"]},
            "appeals_mark": {"id": objects["mark_appeal"]},
            "attempts": {"id": objects["attempt"], "answer_id": objects["answer"]},
            "attempts_answers_update": in_open_attempt,
            "attempts_answers_preview": in_open_attempt,
            "attempts_answers_picture": in_open_attempt | {"answer_id": self.pictured.pk},
            "attempts_questions": {"number": 1},
            "cohorts_fault_reports": {"id": objects["fault_report"]},
            "pictures": {"picture_id": objects["picture"]},
            "attempts_submit": in_open_attempt,
            "cohorts_invitations": {"id": objects["invitation"]},
            "cohorts_leaderboards": {"lab": "m3"},
            "cohorts_summaries": {"id": objects["summary_link"]},
            "cohorts_reviewers": {"user_id": objects["colleague"]},
            "cohorts_webhooks": {"id": objects["endpoint"], "delivery_id": objects["delivery"]},
            "credentials": {"code": objects["credential"]},
            "join": {"code": objects["invitation_code"]},
            "practice_attempts": {"id": self.open_practice.pk, "part_id": "ridge"},
            "practice_attempts_self_assessment": {"id": self.prose_practice.pk},
            "modules_lessons": {"module_id": "m0", "lesson_id": objects["lesson"]},
            "modules_lessons_read": {"module_id": self.reading, "lesson_id": "first"},
            "problems": {"problem_id": objects["problem"]},
            "problem_runs": {"id": objects["problem_run"]},
            "queue": {"content_id": objects["question"], "part_id": objects["part"]},
            "revisions": {"id": objects["revision"]},
            "runs": {"run_id": objects["run"], "id": objects["proof"]},
            "runs_proofs_blob": {"id": self.committed.pk},
            "submissions": {"id": objects["submission"]},
        }
        return {
            key: str(value) for key, value in _for(name, by_prefix).items() if f"{{{key}}}" in operation.path
        }

    def case(self, name, operation):
        address = self.address(name, operation)
        if name not in self.bodies:
            return operation.Case(path_parameters=address)
        body = self.bodies[name]
        has_file = any(isinstance(value, bytes) for value in body.values())
        media_type = "multipart/form-data" if has_file else "application/json"
        return operation.Case(path_parameters=address, body=body, media_type=media_type)

    def _bodies(self):
        report = Submission.objects.get(pk=self.objects["submission"]).report_id
        ruling = {"seen": None, "report": report, "verdict": "passed", "reason": "Why", "ticked": []}
        other_answer = Attempt.objects.get(pk=self.objects["attempt"]).questions.filter(
            answers__mark__isnull=False
        )
        unappealed = other_answer.exclude(pk=self.ridge.question_id).first().answers.first()
        return {
            "cohorts_summaries_links_create": {},
            "revisions_create": {"archive": archive(FILES).getvalue()},
            "revisions_publish_create": {},
            "answers_marks_create": {"seen": None, "ticked": [], "comment": "Why"},
            "drafts_update": {
                "cohort": self.objects["cohort"],
                "subject": "softmax",
                "file": "code",
                "text": "",
                "base_revision": 0,
            },
            "appeals_create": {"answer": unappealed.pk, "grounds": "Why"},
            "appeals_decision_create": ruling,
            "appeals_mark_create": {"seen": self.ridge.mark_id, "outcome": "wrong", "comment": "Why"},
            "attempts_answers_update": {"value": "", "assumptions": "None", "base_revision": 0},
            "attempts_answers_preview_create": {"value": ""},
            "attempts_answers_self_assessment_update": {"ticked": []},
            "attempts_answers_picture_create": {"picture": plain()},
            "attempts_questions_fault_reports_create": {"text": "Why"},
            "practice_attempts_fault_reports_create": {"text": "Why"},
            "cohorts_create": {"name": "New", "preset": "course"},
            "cohorts_partial_update": {
                "late_steps": [{"percent": 80, "days": 2}],
                "module_ids": ["m1"],
                "window_days": 9,
            },
            "cohorts_leaderboards_update": {"is_listed": True},
            "cohorts_copy_create": {"name": "Next", "days_later": 364},
            "cohorts_schedule_partial_update": {"items": [{"type": "exam", "id": "m1", "weight": 2}]},
            "cohorts_invitations_create": {"email": "new@example.org", "name": "New", "external_id": "0042"},
            "cohorts_members_partial_update": {
                "extra_tries": 1,
                "allowances": [{"type": "lab", "id": "m1", "extra_tries": 2}],
            },
            "cohorts_reviewers_create": {"reviewer": "colleague", "role": "assistant"},
            "cohorts_reports_adjustments_create": {
                "type": "exam",
                "id": "m1",
                "percent": 80,
                "reason": "Why",
            },
            "cohorts_webhooks_create": {"url": "https://hooks.invalid/new", "events": ["grade.changed"]},
            "credentials_create": {"cohort": self.objects["finished_cohort"], "module": "m2", "name": "New"},
            "credentials_partial_update": {"name": "New", "is_on_profile": False},
            "cohorts_paper_update": {"places": ["m1.ridge-point"]},
            "me_sitting_create": {},
            "me_conversations_create": {"text": "Why?"},
            "me_partial_update": {"first_name": "New", "cohort": self.objects["cohort"]},
            "practice_attempts_parts_preview_create": {"value": "3 FLOP/B"},
            "practice_attempts_self_assessment_create": {"ticked": {self.objects["part"]: []}},
            "practice_attempts_solution_create": {"answers": {}, "assumptions": {}},
            "practice_attempts_tries_create": {
                "answers": {"ridge": "3 FLOP/B"},
                "assumptions": {"ridge": "6/2"},
            },
            "labs_submissions_create": {"bundle": synthetic_m0().zipped()},
            "modules_lessons_questions_create": {},
            "modules_practice_create": {"question": self.objects["question"]},
            "problems_runs_create": {"code": CODE},
            "queue_groups_create": {"answers": [{"id": self.objects["answer"], "seen": None}], "ticked": []},
            "runs_proofs_create": {"profile": "tiny"},
            "runs_proofs_blob_create": {"blob": BLOB},
            "runs_proofs_commitment_create": {"commitment": "0" * 64},
            "submissions_decisions_create": ruling,
        }
