"""A live defence. The sandbox worker is a stand-in, and its results are synthetic."""

from io import BytesIO
from zipfile import ZipFile

import pytest

from accounts.models import Cohort, User
from assess.models import Mark
from grader import what_ifs
from grader.problems.folders import problems_in
from labkit.problems import BUILT_IN
from labkit.problems.definition import Problem
from progress.credentials.evidence import is_defended_live
from review.defence.models import Challenge, Defence
from roofmark.operations.export import write_export
from tests.assess.helpers import right_answer, submitted_attempt
from tests.labs.conftest import _real_commits  # noqa: F401
from tests.labs.helpers import graded, upload
from tests.labs.stand_in_worker import finish, start_a_worker
from tests.pages import Tab
from tests.sandbox.helpers import needs_bubblewrap, needs_triton
from tests.synthetic.bundles import synthetic_m1
from tests.synthetic.kernels import synthetic_counts, synthetic_run
from tests.term import Term
from tests.workers import let_time_pass, run_workers, sweep_now

ONLINE_SOFTMAX = (BUILT_IN / "softmax/right/online.py").read_text()
HTMX = {"HX-Request": "true"}


class Call:
    def __init__(self, term, applicant, desk, theirs):
        self.desk, self.theirs, self.term, self.applicant = desk, theirs, term, applicant
        self.summary = f"/review/gradebook/{term.pk}/summaries/{applicant.pk}/"
        self.page = desk.post(f"{self.summary}defences/")["Location"]
        self.address = self.page.removeprefix("/review")

    def conduct(self, number=1, **fields):
        return self.desk.post(f"{self.page}conduct/", {"number": number, **fields}, follow=True)

    def answer(self, number, **boxes):
        return self.theirs.post(self.address, {"number": number, **boxes}, headers=HTMX)

    def finish(self, *judgements, conclusion="own"):
        for number, judgement in enumerate(judgements, start=1):
            self.conduct(show=number)
            self.conduct(number, judgement=judgement, note="MARKER-note")
        return self.conduct(finish="", conclusion=conclusion)


@pytest.fixture
def ada(screening):
    submitted_attempt(user := screening.enrol("ada"))
    return user


@pytest.fixture
def call(screening, ada, desk, signed_in):
    return Call(screening, ada, desk, signed_in(ada))


def softmax(traffic):
    return synthetic_run(
        None, is_refereed=True, problems=["softmax"], softmax=synthetic_counts(traffic=traffic)
    )


@pytest.fixture
def call_on_code(reviewer, desk, signed_in, api):
    term = Term.begin(reviewer, module_ids=["softmax"])
    start_a_worker()
    upload(api(user := term.enrol("ben")), ONLINE_SOFTMAX.encode(), "softmax")
    run_workers()
    finish(softmax(1))
    run_workers()
    return Call(term, user, desk, signed_in(user))


def test_it_deals_questions_that_they_got_right_with_other_keys(call, ada):
    sat = {each.content_id: each.asked for each in ada.attempts.get().questions.all()}
    assert Challenge.objects.count() == 6
    for challenge in Challenge.objects.all():
        earlier = sat[challenge.asked.id]
        assert [each.key_text for each in challenge.asked.parts] != [each.key_text for each in earlier.parts]


def test_a_question_that_they_got_wrong_is_never_dealt(screening, desk, signed_in):
    attempt = submitted_attempt(user := screening.enrol("ada"))
    Mark.objects.filter(answer__question=attempt.questions.get(content_id="m1.ridge-point")).update(points=0)
    call = Call(screening, user, desk, signed_in(user))
    while "no other question" not in call.conduct(add="").text:
        pass
    dealt = [each.asked.id for each in Challenge.objects.all()]
    assert ("m1.ridge-point" in dealt, len(dealt)) == (False, len(set(dealt)))


def test_the_applicant_sees_only_what_is_shown_and_never_a_key_or_the_scorecard(call, ada):
    first = Challenge.objects.first()
    assert first.title not in call.theirs.get(call.address).text
    call.conduct(show=1)
    call.conduct(judgement="not_confirmed", note="MARKER-note")
    call.answer(1, send="")
    write_export(ada, export := BytesIO(), with_keys=False)
    seen = call.theirs.get(call.address).text + ZipFile(export).read("defences.json").decode()
    assert first.title in seen
    assert not any(
        each in seen for each in ("MARKER", "not_confirmed", "A good reply", first.asked.parts[0].key_text)
    )
    assert call.theirs.get(call.page).status_code == 404


def test_what_they_type_is_kept_until_they_send_it_and_is_then_marked_for_the_interviewer(call):
    part = Challenge.objects.first().asked.parts[0]
    box = f"try-{part.id}-value"
    call.conduct(show=1)
    call.answer(1, **{box: "half way"})
    assert all(
        "half way" in each for each in (call.theirs.get(call.address).text, call.desk.get(call.page).text)
    )
    call.conduct(show=2)
    call.answer(1, send="", **{box: right_answer(part)})
    call.answer(1, **{box: "too late"})
    assert 'class="badge correct"' in call.desk.get(f"{call.page}?number=1").text


def test_nothing_can_be_answered_before_it_is_shown(call):
    call.answer(2, send="")
    assert not Challenge.objects.exclude(answered_at=None).exists()


def test_the_summary_says_what_was_confirmed_and_by_whom_and_no_grade_moves(call, screening, ada):
    before = screening.row(ada)
    call.finish("confirmed", "not_confirmed", conclusion="unsure")
    [defence] = screening.api.ok("get", screening.path(f"summaries/{ada.pk}/"))["defences"]
    assert (defence["interviewer"], defence["conclusion"]) == ("reviewer", "unsure")
    assert [each["judgement"] for each in defence["challenges"]] == ["confirmed", "not_confirmed"]
    assert (screening.row(ada), Defence.objects.get().confirmed_module_ids) == (before, [])
    assert "This defence is finished" in call.conduct(judgement="confirmed", note="").text


def test_a_stale_tab_erases_no_scorecard_and_a_tab_is_never_stale_to_itself(call):
    call.conduct(show=1)
    older, newer = (Tab(call.desk, call.page, "note") for _ in range(2))
    for note in ("Knew", "Knew why."):
        newer.send(note=note, judgement="confirmed")
    older.send(note="", show=2)
    assert Defence.objects.get().showing == 2
    assert "Your note was: Unsure." in call.desk.get(older.send(note="Unsure.").url).text
    first = Defence.objects.get().challenges.first()
    assert (first.judgement, first.note) == ("confirmed", "Knew why.")


def test_it_cannot_be_finished_half_judged_nor_made_to_vanish(call):
    call.conduct(show=1)
    assert "Fill in the scorecard for number 1" in call.conduct(finish="", conclusion="own").text
    assert "finish it instead" in call.conduct(discard="").text


def test_beginning_again_goes_back_to_it_and_a_colleague_can_only_read_it(
    call, screening, assistant, signed_in
):
    assert call.desk.post(f"{call.summary}defences/")["Location"] == call.page
    screening.cohort.staff.create(user=assistant, role="assistant")
    colleague = signed_in(assistant)
    assert "is holding this defence" in colleague.get(call.page).text
    assert colleague.post(f"{call.page}conduct/", {"show": 1}).status_code == 404


def test_it_can_follow_archiving_but_not_removal(screening, ada, desk, signed_in):
    screening.set_rules(is_archived=True)
    call = Call(screening, ada, desk, signed_in(ada))
    assert call.theirs.get(call.address).status_code == 200
    ada.memberships.filter(cohort=screening.pk).update(
        ended_at=Cohort.objects.get(pk=screening.pk).archived_at
    )
    assert call.theirs.get(call.address).status_code == 404
    assert "no longer a member" in desk.post(f"{call.summary}defences/", follow=True).text


def test_with_nothing_right_there_is_nothing_to_defend(screening, desk):
    user = screening.enrol("ada")
    assert (
        "nothing to defend"
        in desk.post(f"/review/gradebook/{screening.pk}/summaries/{user.pk}/defences/", follow=True).text
    )
    assert not Defence.objects.exists()


def test_their_code_is_run_before_and_after_a_change_and_they_see_the_second_only_once_they_predict(
    call_on_code,
):
    call = call_on_code
    assert "not known yet" in call.conduct(show=1).text
    finish(softmax(1.25))
    finish(softmax(1.75))
    before, after = Challenge.objects.first().runs.all()
    assert after.arguments["code"] == before.arguments["code"].replace("STEP = 2048", "STEP = 1024")
    call.conduct(show=1)
    assert [each in call.theirs.get(call.address).text for each in ("1.25", "1.75")] == [True, False]
    call.answer(1, value="1.6", send="")
    assert "1.75" in call.theirs.get(call.address).text
    assert ">Close<" in call.desk.get(call.page).text


def test_with_the_worker_stopped_a_prediction_says_what_it_waits_for(call_on_code):
    let_time_pass(minutes=5)
    sweep_now()
    assert "Waiting for the sandbox worker to come back" in call_on_code.desk.get(call_on_code.page).text


def test_a_prediction_is_worked_out_from_their_own_measurement(screening, desk, signed_in):
    submission = graded(user := screening.enrol("ada"), synthetic_m1(), "m1")
    Call(screening, User.objects.get(pk=user.pk), desk, signed_in(user))
    bandwidth = float(submission.report.exhibits.headline.figures[0].text.removesuffix(" TB/s"))
    assert Challenge.objects.get().what_if["values"] == pytest.approx([8 / bandwidth, 5.5 / bandwidth])


def test_a_scheduler_is_sent_with_neither_its_hidden_traffic_nor_the_good_replies():
    what_if = next(what_ifs.about_code(problems_in()["scheduler"], ""))
    for trial in what_if.trials:
        sent = Problem.from_json(trial.problem.to_json())
        assert ([each.is_hidden for each in sent.cases], list(sent.what_ifs)) == ([False], [])


@pytest.mark.slow
@needs_bubblewrap
@needs_triton
def test_in_a_real_sandbox_each_change_moves_its_figure_as_the_good_reply_says():
    from grader.sandbox.running import run_problems

    def ratios(name):
        code = min((BUILT_IN / name / "right").iterdir()).read_text()
        for what_if in what_ifs.about_code(problems_in()[name], code):
            runs = (run_problems([each.problem], each.code, "cpu") for each in what_if.trials)
            before, after = (what_if.reading.of(each.tasks[0]) for each in runs)
            yield after / before

    assert list(ratios("softmax")) == [1, 2]
    less_memory, longer_prompts = ratios("scheduler")
    assert less_memory < 1
    assert 0.5 < longer_prompts < 0.9


def test_a_credential_says_defended_live_only_while_the_latest_defence_confirms_its_module(
    call, screening, ada
):
    membership = ada.memberships.get(cohort=screening.pk)
    call.finish("confirmed")
    assert [is_defended_live(membership, each) for each in ("m1", "m2")] == [True, False]
    Call(screening, ada, call.desk, call.theirs).finish("not_confirmed", conclusion="not_shown")
    assert not is_defended_live(membership, "m1")
