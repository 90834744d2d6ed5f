"""A paper that is built from places in several modules."""

import pytest
from django.urls import reverse

from accounts.curriculum import paper_for
from accounts.models import User
from assess import actions
from assess.actions.amending import plan_amending
from assess.actions.regrading import mark_again
from assess.drafts import Draft
from assess.models import FaultReport, RubricChange
from review.authoring.effects import effect_on
from review.authoring.publishing import is_in_use
from review.regrades.actions import regrade_by_revision
from tests.assess.helpers import answers_of, right_answer
from tests.review.authoring.conftest import colleague, teacher  # noqa: F401
from tests.review.authoring.helpers import RIGHT_KEY
from tests.review.regrades.helpers import applied
from tests.sitting.helpers import Applicant
from tests.term import Term
from tests.workers import ALL_QUEUES, run_workers

CACHE, ROOFLINE = "m2: The KV cache", "m1: The roofline"


def build(term, **how):
    return term.api.send("put", term.path("paper/"), **how)


def sit(applicant, **values):
    user = User.objects.get(pk=applicant.user.pk)
    attempt = actions.start_attempt(user, paper_for(user.cohort))
    for answer in answers_of(attempt):
        actions.save_answer(answer, Draft(values.get(answer.part_id, right_answer(answer.part))))
    actions.submit_attempt(attempt)
    return attempt


def test_topics_take_turns_and_give_first_what_is_marked_automatically(screening):
    built = build(screening, topics=[CACHE, ROOFLINE], length=3).json()
    assert built["places"] == ["m1.ridge-point", "m1.matvec-intensity", "m2.kv-cache-size"]


@pytest.mark.parametrize(
    ("how", "status", "words"),
    [
        ({"topics": [CACHE], "length": 9}, 400, "only 5 places"),
        ({"topics": [CACHE, ROOFLINE], "length": 1}, 400, "at least 2"),
        ({"topics": ["Cooking"], "length": 1}, 400, "no topic"),
        ({"topics": [CACHE]}, 400, "`length`"),
        ({"places": ["m0.count-flop"]}, 400, "no place"),
        ({"places": []}, 400, "from 1 to"),
        ({"places": ["m1.ridge-point"], "seen": "old"}, 409, "was changed"),
    ],
)
def test_a_paper_that_cannot_be_built_is_refused_with_the_cause(screening, how, status, words):
    before, refused = screening.cohort.paper, build(screening, **how)
    assert (refused.status_code, words in refused.text, screening.cohort.paper) == (status, True, before)


def test_the_page_builds_it_by_topic_or_by_hand(screening, signed_in):
    desk, page = signed_in(screening.teacher), f"/review/{screening.path('paper/')}"
    assert "2 questions, 4 points" in desk.post(page, {"topics": [ROOFLINE], "length": 2}, follow=True).text
    assert desk.post(page, {"topics": [ROOFLINE], "length": "many"}).status_code == 400
    desk.post(page, {"by-hand": "", "places": ["m5.idle-share"]})
    assert screening.cohort.paper == ["m5.idle-share"]


def test_a_screening_locks_the_modules_of_its_paper_elsewhere_and_no_others(screening, ada, candidate):
    build(screening, places=["m2.kv-cache-size"])
    ada.api.ok("patch", "me/", cohort=candidate.cohort_id)
    assert [ada.api.send("get", f"modules/{each}/practice/").status_code for each in ("m1", "m2")] == [
        200,
        403,
    ]
    assert ada.api.send("post", "modules/m2/attempts/").status_code == 403


def test_a_courses_open_paper_closes_the_practice_of_its_modules(at, reviewer, signed_in):
    course = Term.begin(reviewer, omitted_question_ids=["m2.kv-cache-size"])
    build(course, places=["m2.kv-cache-size"])
    ben = Applicant.of(course, "ben", signed_in)
    assert len(ben.api.ok("post", "modules/paper/attempts/")["questions"]) == 1
    assert [ben.api.send("get", f"modules/{each}/practice/").status_code for each in ("m1", "m2")] == [
        200,
        409,
    ]
    assert [ben.browser.get(each).status_code for each in ("/", "/modules/paper/")] == [200, 200]
    build(course, places=["m1.ridge-point"])
    assert [ben.api.send("get", f"modules/{each}/practice/").status_code for each in ("m1", "m2")] == [
        200,
        409,
    ]


def test_a_screening_goes_on_locking_what_was_asked_before_its_paper_was_rebuilt(screening, ada, candidate):
    build(screening, places=["m2.kv-cache-size"])
    ada.api.ok("post", "modules/paper/attempts/")
    build(screening, places=["m1.ridge-point"])
    ada.api.ok("patch", "me/", cohort=candidate.cohort_id)
    assert ada.api.send("post", "modules/m2/attempts/").status_code == 403


@pytest.mark.parametrize(
    ("module_ids", "closed"), [(["paper"], {"softmax"}), (["paper", "m4"], {"softmax", "matmul"})]
)
def test_a_screening_locks_the_problems_of_its_modules_labs_and_lessons(
    screening, ada, candidate, module_ids, closed
):
    """LAB-M3 has `softmax`, and the paper asks of M3. M4's lessons list `matmul` too."""
    screening.set_rules(module_ids=module_ids)
    ada.api.ok("patch", "me/", cohort=candidate.cohort_id)
    for name in ("softmax", "matmul", "sample_token"):
        replies = (
            ada.api.send("get", f"problems/{name}/"),
            ada.api.send("post", f"problems/{name}/runs/", code="1"),
        )
        assert [each.status_code for each in replies] == ([403, 403] if name in closed else [200, 202])


def test_one_with_practice_closes_those_problems_only_while_its_paper_is_open(screening, ada):
    screening.set_rules(allows_practice=True)
    assert ada.api.send("get", "problems/softmax/").status_code == 200
    ada.api.ok("post", "modules/paper/attempts/")
    assert ada.api.send("get", "problems/softmax/").status_code == 403


def test_statistics_topics_and_fault_reports_know_its_questions(screening, ada, signed_in):
    build(screening, places=["m1.ridge-point", "m2.kv-cache-size"])
    attempt = sit(ada)
    asked = list(attempt.questions.values_list("content_id", flat=True))
    statistics = str(screening.api.ok("get", screening.path("modules/paper/statistics/")))
    assert (attempt.percent, [each in statistics for each in asked]) == (100, [True, True])
    topics = screening.api.ok("get", screening.path(f"summaries/{ada.user.pk}/"))["topics"]
    assert {each["topic"] for each in topics} == {"The roofline", "The KV cache"}
    ada.api.ok("post", f"attempts/{attempt.pk}/questions/2/fault-reports/", text="A typo.")
    report = FaultReport.objects.get()
    assert (report.module_id, report.content_version) == (
        "m2",
        paper_for(screening.cohort).sources[1].version,
    )
    desk = signed_in(screening.teacher)
    for page in ("content/", f"content/{asked[1]}/", "rules/", "schedule/"):
        assert desk.get(f"/review/{screening.path(page)}").status_code == 200


def test_a_rubric_of_its_questions_can_be_changed(screening, ada):
    screening.set_rules(draws_from_pools=False)
    build(screening, places=["m1.ridge-point", "m2.moe-slowdown"])
    attempt = sit(ada)
    answer = next(each for each in answers_of(attempt) if each.part.type == "prose")
    change = RubricChange(cohort=screening.cohort, content_id="m2.moe-slowdown", part_id=answer.part_id)
    change.stored_amendment = {"points": [], "needed": 1}
    plan = plan_amending(attempt, change)
    assert (plan.old.needed > 1, plan.new.needed, plan.new.rubric) == (True, 1, answer.part.rubric)


def test_a_teachers_fixed_key_regrades_its_question_and_leaves_the_rest(screening, ada, teacher):  # noqa: F811
    first = teacher.published()
    place = f"{first.module.slug}.read"
    assert build(screening, places=["m1.ridge-point", place]).status_code == 200
    attempt = sit(ada, time="4 ms")
    assert (attempt.percent, is_in_use(first.module)) == (50, True)

    fixed = teacher.published(RIGHT_KEY)
    effect = effect_on(screening.cohort, fixed, first, teacher.user)
    assert [each.id for each in effect.questions] == [place]
    regrade = regrade_by_revision(
        teacher.user, screening.cohort, fixed, effect.attempts, "A wrong key.", False
    )
    run_workers(ALL_QUEUES)
    regrade.refresh_from_db()
    assert not any("is left" in line for line in regrade.rows.get().details)
    applied(teacher.user, regrade)
    attempt.refresh_from_db()
    assert attempt.percent == 100
    assert [each.why_left for each in mark_again(attempt)] == ["", ""]


def test_a_module_that_is_not_shared_with_the_owner_gives_no_place(screening, colleague):  # noqa: F811
    assert build(screening, places=[f"{colleague.published().module.slug}.read"]).status_code == 400


def test_a_courses_paper_gives_no_credential(at, reviewer, signed_in):
    build(course := Term.begin(reviewer), places=["m2.kv-cache-size"])
    ben = Applicant.of(course, "ben", signed_in)
    assert sit(ben).result == "passed"
    refused = ben.api.send("post", "credentials/", cohort=course.pk, module="paper", name="Ben")
    assert (refused.status_code, "A paper" in refused.text) == (409, True)


def test_no_page_names_it_by_its_id(screening, ada, signed_in):
    sit(ada)
    desk = signed_in(screening.teacher)
    pages = [
        reverse("progress:report", args=[screening.pk, ada.user.pk]),
        f"{reverse('review:gradebook')}?cohort={screening.pk}",
        f"/review/{screening.path('content/')}",
    ]
    replies = [desk.get(each, follow=True) for each in pages]
    assert [(each.status_code, "PAPER" in each.text) for each in replies] == [(200, False)] * 3
    assert "Paper attempt 1" in replies[0].text
