"""Plants a marker in every key, solution, comment and reason, and reads all that a candidate can reach."""

import io
import re
from collections import defaultdict
from contextlib import redirect_stdout
from itertools import product
from pathlib import Path
from zipfile import ZipFile, is_zipfile

import pytest
from django.core import mail
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from accounts.curriculum import bank
from accounts.joining import work_in
from accounts.models import Cohort, GradedItem, Notice, User
from assess.actions.ending import reopen_attempt, submit_attempt
from assess.actions.reviewing import Marking, mark_as_reviewer
from assess.fault_reports.actions import report_fault
from assess.models import Picture, PracticeAttempt
from assess.practice.answering import show_solution
from grader.findings import Finding, Status, Value
from labkit.submitting import print_report
from labs.actions.deciding import Ruling, decide
from labs.actions.grading import grade_submission
from labs.models import Report, Run, State, Submission
from labs.models.report import FINDINGS
from progress.adjusting import adjust_grade
from progress.calendar import feed_code
from progress.credentials.models import Credential
from progress.models import Adjustment
from review.marking import appeals
from review.marking.models import Appeal
from review.regrades.pass_marks import propose_pass_mark
from review.regrades.proposals import announce_new_score, propose_for_submission
from tests.access.table import ROUTES
from tests.assess.helpers import answer_to, open_attempt, submitted_attempt
from tests.assess.practice.helpers import practice_at
from tests.labs.helpers import queued
from tests.review.cohorts.conftest import on_day  # noqa: F401
from tests.review.marking.helpers import fresh
from tests.term import Api, Term, day

# These cannot hold a word of ours, so each is known by something that only it has.
LOOKALIKES = {
    "key": r"731,?293",
    "figure": r"assess/figures/roofline\.js",
    "lab-rubric": "Rules out another cause",
}
LESSONS = {"lesson", "lesson-question", "figure"}
KEYS = {"key", "solution", "feedback", "rubric", "model-answer"}
EXAM_REMARKS = {"comment", "exam-appeal", "exam-regrade", "reopening", "exam-adjustment", "pass-mark"}
LAB_REMARKS = {"decision", "lab-appeal", "lab-regrade", "requeue", "lab-adjustment", "lab-rubric"}
LAB = LAB_REMARKS | {"expected-value"}
EVERYTHING = LESSONS | KEYS | EXAM_REMARKS | LAB
# These are the same for everyone, and slow to build.
PUBLIC = {"schema", "labs:labkit"}
# What these reply with comes after the lock that they end.
UNLOCKING = {"progress:finish", "assess:submit", "assess-api:submit"}

pytestmark = pytest.mark.usefixtures("on_day")


@pytest.fixture(autouse=True)
def _marked_module(settings):
    settings.MODULE_DIRS = [Path(__file__).with_name("marked_module")]


def enrolled(term):
    term.cohort.endpoints.create(url="https://hooks.invalid/", events=[])
    term.enrol("ada")
    User.objects.filter(username="ada").update(email="ada@example.org")
    return User.objects.get(username="ada")


@pytest.fixture
def course(reviewer):
    """It shows everything, and Ada has done one of everything there."""
    term = Term.begin(reviewer, module_ids=["marked"], shows_expected_values=True)
    ada = enrolled(term)
    show_solution(practice_at(ada, "marked.count"), {"total": "1"})
    plant(term, ada)
    return term


@pytest.fixture
def ada(course):
    return User.objects.get(username="ada")


def plant(term, candidate):
    attempt = plant_in_an_exam(term.teacher, candidate)
    plant_in_a_lab(term.teacher, candidate)
    term.set_rules(pass_mark=1)
    propose_pass_mark(fresh(attempt)).carry_out(term.teacher, "MARKER-pass-mark")
    for item in (attempt.item, GradedItem.lab("m0")):
        whose = {"cohort": term.cohort, "candidate": candidate, "reviewer": term.teacher}
        adjust_grade(Adjustment(percent=50, reason=f"MARKER-{item.type}-adjustment", **whose, **item.columns))


def plant_in_an_exam(reviewer, candidate):
    attempt = submitted_attempt(candidate, "marked", total="1", why="It is the link.")
    report_fault(attempt.questions.first(), "The key is wrong.")
    reopen_attempt(attempt, reviewer, 5, "MARKER-reopening")
    submit_attempt(attempt)
    mark_as_reviewer(answer_to(attempt, "why"), reviewer, Marking(None, ["cause"], comment="MARKER-comment"))
    wrong = answer_to(attempt, "total")
    reply = Marking(wrong.mark_id, outcome="wrong", comment="MARKER-exam-appeal")
    appeals.settle_mark_appeal(appeals.appeal_mark(wrong, "Look again."), reviewer, reply)
    announce_new_score(attempt, "50%", "60%", "MARKER-exam-regrade")
    return attempt


def plant_in_a_lab(reviewer, candidate):
    def add_an_expected_value():
        finding = Finding("planted", Status.FAIL, "", values=(Value("Is", "MARKER-expected-value", True),))
        stored = FINDINGS.dump_python((finding,), mode="json")
        Report.objects.update(stored_findings=stored, verdict="failed")
        Submission.objects.update(verdict="failed", was_incomplete=False)

    def ruling(reason):
        standing = fresh(submission)
        return Ruling(standing.decision_id, standing.report_id, "failed", reason, ["alternative"])

    submission = queued(candidate)
    Submission.objects.update(state=State.ERROR, next_try_at=None)
    propose_for_submission(fresh(submission)).carry_out(reviewer, "MARKER-requeue")
    grade_submission(Submission.claim(submission.pk))
    add_an_expected_value()
    propose_for_submission(fresh(submission)).carry_out(reviewer, "MARKER-lab-regrade")
    add_an_expected_value()
    decide(submission, reviewer, ruling("MARKER-decision"))
    appeal = appeals.appeal_verdict(submission, "Look again.")
    appeals.settle_verdict_appeal(appeal, reviewer, ruling("MARKER-lab-appeal"))


def fillings(user):
    """Every value that each part of an address can take. A new kind of part must be added here."""

    def ids(rows):
        return list(rows.values_list("pk", flat=True))

    attempts = user.attempts.filter(module_id="marked")
    return {
        "owner": [user.pk],
        "cohort": ids(Cohort.objects.filter(memberships__user=user, is_default=False)),
        "attempt": ids(attempts),
        "answer": list(attempts.values_list("questions__answers", flat=True)),
        "practice": ids(PracticeAttempt.objects.of(user)),
        "submission": ids(user.submissions),
        "appeal": ids(Appeal.objects.of(user)),
        "run": ids(Run.objects.of(user)),
        "defence": ids(user.defences),
        "summary_code": list(user.summarylinks.values_list("code", flat=True)),
        "problem": ["softmax"],
        "problem_run": ids(user.problemruns),
        "notice": ids(user.notices)[:1],
        "calendar_code": [feed_code(each) for each in user.memberships.current()],
        "module": ["marked"],
        "m0": ["marked", "m0"],
        "m3": ["m0"],
        "lesson": ["counting"],
        "question": ["marked.count", "marked.cause"],
        "part": ["total"],
        "number": [1, 2],
        "picture": ids(Picture.objects.of(user)),
        "chart": ["ladder"],
        "file": ["results.json"],
        "image": list(bank().images)[:1],
        "credential": [each.code for each in Credential.objects.of(user)],
        **dict.fromkeys(["edition", "issuer_key", "profile"], ()),
        # These name nothing of an exam or a lab.
        **dict.fromkeys(["token", "proof", "confirmation_code", "invitation_code", "registration_code"], ()),
    }


def readable(response):
    body = io.BytesIO(response.getvalue())
    if not is_zipfile(body):
        return body.getvalue().decode(errors="replace")
    with ZipFile(body) as archive:
        return "".join(archive.read(name).decode(errors="replace") for name in archive.namelist())


def everything_reached(user, client):
    values = fillings(user)
    for name, method, audience, *arguments in ROUTES:
        if "owner" not in audience or name in PUBLIC | UNLOCKING:
            continue
        for chosen in product(*(values[argument] for argument in arguments)):
            path = reverse(name, args=chosen)
            # A route that the table reads may also take a POST, and the other way round.
            for verb in {method, "GET", "POST"} if path.startswith("/api/") else {method}:
                with transaction.atomic():
                    kind = {"content_type": "application/json"} if path.startswith("/api/") else {}
                    response = getattr(client, verb.lower())(path, follow=True, **kind)
                    text = readable(response)
                    transaction.set_rollback(True)
                yield name, text
                if name == "labs-api:submission-report" and response.status_code == 200:
                    with redirect_stdout(io.StringIO()) as printed:
                        print_report(response.json())
                    yield "labkit status", printed.getvalue()
    mail.outbox.clear()
    Notice.objects.update(next_try_at=timezone.now())
    for pk in Notice.objects.values_list("pk", flat=True):
        Notice.claim(pk).perform()
    yield from (("mail", each.subject + each.body) for each in mail.outbox)


@pytest.fixture
def found(signed_in):
    """Gives the places in which Ada finds each marker now."""

    def read():
        user, places = User.objects.get(username="ada"), defaultdict(set)
        for place, text in everything_reached(user, signed_in(user)):
            markers = re.findall(r"MARKER-([a-z-]+)", text)
            markers += [name for name, pattern in LOOKALIKES.items() if re.search(pattern, text)]
            for marker in markers:
                places[marker].add(place)
        return dict(places)

    return read


def screen(course, module_ids):
    screening = Term.begin(course.teacher, "screening", module_ids=module_ids)
    screening.enrol("ada")
    return screening


def test_with_no_lock_every_marker_is_found_on_pages_in_the_api_in_mail_and_in_the_export(course, found):
    places = found()
    assert set(places) == EVERYTHING
    for remark in (EXAM_REMARKS | LAB_REMARKS) - {"comment", "lab-rubric"}:
        assert {"home", "mail", "operations:export"} <= places[remark], remark
    assert {"labs:report", "progress:report", "progress-api:report", "labkit status"} <= places["lab-appeal"]


def test_in_a_screening_nothing_of_earlier_work_is_found_from_either_cohort(course, ada, found):
    screen(course, ["marked"])
    assert found() == {}
    work_in(ada, course.cohort)
    assert found() == {}


def test_a_paper_that_was_rebuilt_is_locked_by_what_it_asked_and_can_be_sat_again(reviewer, found):
    course = Term.begin(reviewer, module_ids=["m1"])
    course.api.ok("put", course.path("paper/"), places=["marked.count"])
    api = Api(enrolled(course))
    api.ok("post", f"attempts/{api.ok('post', 'modules/paper/attempts/')['id']}/submit/")
    course.api.ok("put", course.path("paper/"), places=["m1.ridge-point"])
    assert {"key", "solution"} <= set(found())
    screen(course, ["marked"])
    api.ok("patch", "me/", cohort=course.pk)
    assert found() == {}
    api.ok("post", "modules/paper/attempts/")


def test_a_screenings_exam_closes_every_other_module_until_it_is_submitted(course, ada, found):
    screen(course, ["m2"])
    exam = open_attempt(fresh(ada), "m2")
    work_in(ada, course.cohort)
    assert found() == {}
    submit_attempt(exam)
    assert set(found()) == EVERYTHING


def test_a_figure_of_a_screened_module_is_hidden_in_the_lessons_of_another(course, ada, found):
    screen(course, ["m1"])
    work_in(ada, course.cohort)
    assert set(found()) == EVERYTHING - {"figure"}


def test_another_try_at_the_exam_hides_its_module_but_not_its_lab(course, ada, found):
    open_attempt(ada, "marked")
    assert set(found()) == LAB


@pytest.mark.parametrize("ending", ["time", "finishing", "removal", "archiving"])
def test_everything_comes_back_when_the_screening_ends(course, ada, found, ending, on_day):  # noqa: F811
    screening = screen(course, ["marked"])
    if ending == "time":
        on_day(7.1)
    elif ending == "finishing":
        Api(ada).ok("post", "me/finish/")
    elif ending == "removal":
        screening.api.ok("delete", screening.path(f"members/{ada.pk}/"))
    else:
        screening.set_rules(is_archived=True)
    work_in(ada, course.cohort)
    assert set(found()) == EVERYTHING


@pytest.mark.parametrize("ending", ["removal", "archiving"])
def test_work_in_a_cohort_that_is_over_is_locked_like_any_other(course, ada, found, ending):
    if ending == "removal":
        course.api.ok("delete", course.path(f"members/{ada.pk}/"))
    else:
        course.set_rules(is_archived=True)
    screen(course, ["marked"])
    assert found() == {}


def test_in_the_screening_itself_a_labs_reasons_wait_for_its_end_and_an_exams_for_the_keys(reviewer, found):
    screening = Term.begin(reviewer, "screening", module_ids=["marked"])
    applicant = enrolled(screening)
    plant(screening, applicant)
    assert found() == {}
    Api(applicant).ok("post", "me/finish/")
    assert set(found()) == LAB_REMARKS
    screening.set_rules(shows_keys=True)
    assert set(found()) == LAB_REMARKS | EXAM_REMARKS | KEYS


def test_a_course_that_hides_expected_values_still_gives_its_reasons_for_a_lab(course, found):
    course.set_rules(shows_expected_values=False)
    assert set(found()) == EVERYTHING - {"expected-value"}


def test_an_applicant_reads_the_task_and_the_outcome_and_is_told_until_when(course, ada, signed_in):
    screening = screen(course, ["marked", "m0"])
    client, submission = signed_in(ada), ada.submissions.get()
    until = f"until your screening in A screening ends. That is on {day(7):%d %b %Y, %H:%M} (UTC)"
    report_url = reverse("progress:report", args=[course.pk, ada.pk])
    works = (submission.get_absolute_url(), ada.attempts.get().get_absolute_url())
    for path in ("/", "/modules/m0/", "/modules/m0/lessons/products/", report_url, *works):
        assert until in client.get(path).text, path
    assert "The verdict stands as failed." in client.get("/").text
    assert "Decided on appeal by reviewer" in client.get(submission.get_absolute_url()).text
    assert "<button>Submit the bundle" in client.get("/labs/m0/").text
    work_in(ada, course.cohort)
    assert until in client.get("/daily-review/").text
    assert "MARKER-decision" in signed_in(screening.teacher).get(report_url).text


def test_the_lessons_of_m0_are_closed_in_its_screening_unless_that_allows_practice(reviewer):
    screening = Term.begin(reviewer, "screening", module_ids=["m0", "m1"])
    own, lesson = Api(screening.enrol("ada")), "modules/m0/lessons/products/"
    assert own.send("get", lesson).status_code == 403
    screening.set_rules(allows_practice=True)
    assert own.send("get", lesson).status_code == 200


def test_a_reviewer_who_is_screened_previews_no_key_through_a_cohort_of_their_own(
    course, other_reviewer, signed_in
):
    own = Term.begin(other_reviewer)
    preview = reverse("review:preview-question", args=[own.pk, "marked.count"])
    assert "MARKER-solution" in signed_in(other_reviewer).get(preview).text
    screening = Term.begin(course.teacher, "screening", module_ids=["marked"])
    Api(other_reviewer).ok("post", f"join/{screening.invite('other')['code']}/")
    assert signed_in(other_reviewer).get(preview).status_code == 403
