"""Running, submitting, help and history. The worker is a stand-in, and its results are synthetic."""

from collections import Counter
from dataclasses import asdict, replace

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone
from django.utils.html import strip_tags

from accounts.joining import work_in
from accounts.models import Cohort, User
from labkit.code_runs import Picture, Score, Span, TaskResult
from labkit.problems import built_in_problems
from labkit.problems.definition import Problem
from labs import tasks
from labs.models import Submission
from tests.labs.stand_in_worker import DEVICE, finish, settled, start_a_worker, take_job
from tests.problems.test_who_may_open import cohort_of
from tests.synthetic.kernels import CODE, synthetic_counts
from tests.workbench.helpers import WRONG, press, result, run
from tests.workers import run_workers

PAGE = "/problems/vector_add/"
IN_THE_SOLUTION = "grid = (triton.cdiv(n, block),)"


@pytest.fixture
def client(candidate, signed_in):
    start_a_worker()
    return signed_in(candidate)


def badge(client, problem="vector_add"):
    ladder = client.get("/problems/").context["ladder"]
    return next(each.progress.badge for each in ladder if each.opened.problem.id == problem)


def test_with_no_worker_the_page_gives_the_command_and_says_how_to_turn_it_on(candidate, signed_in):
    page = signed_in(candidate).get(PAGE).text
    assert "python labkit.pyz check vector_add kernel.py" in page
    assert ("make workbench" in page, 'id="run"' in page, 'id="submit"' in page) == (True, False, False)


@pytest.mark.parametrize(("scope", "hidden", "is_quick"), [("quick", False, True), ("hidden", True, False)])
def test_only_submitting_sends_the_hidden_cases(scope, hidden, is_quick, client, candidate):
    press(client, f"{PAGE}run/", candidate, code=CODE, scope=scope)
    job = take_job()[1]
    cases = Problem.from_json(job["problems"][0]).cases
    assert (any(each.is_hidden for each in cases), job["is_quick"]) == (hidden, is_quick)


def test_the_list_follows_a_problem_from_tried_to_solved(client, candidate):
    steps = [
        (WRONG, "quick", "Tried"),
        (synthetic_counts("vector_add", traffic=3), "hidden", "Tried"),
        (synthetic_counts("vector_add", library_calls=1), "hidden", "Tried"),
        (None, "quick", "Ready to submit"),
        (None, "hidden", "Solved"),
        (WRONG, "quick", "Solved"),
    ]
    assert badge(client) is None
    for outcome, scope, expected in steps:
        run(client, candidate, outcome=outcome, scope=scope)
        assert badge(client)[1] == expected
    assert not Submission.objects.exists()


def test_code_that_could_alter_its_counts_solves_nothing(client, candidate):
    kept = run(client, candidate, scope="hidden", code="import labkit")
    assert (badge(client)[1], "could alter the counts" in client.get(kept.get_absolute_url()).text) == (
        "Tried",
        True,
    )


def test_where_it_is_graded_submitting_uses_a_try_and_running_does_not(client, candidate):
    cohort_of(candidate, "vector_add", submission_limit=1)
    run(client, candidate)
    for _ in range(2):
        press(client, f"{PAGE}run/", candidate, code=CODE, scope="hidden")
    run_workers()
    finish(result("vector_add"))
    assert (settled(submission := Submission.objects.get()), badge(client)[1]) == ("passed", "Solved")
    assert "Passed" in client.get(f"/submissions/{submission.pk}/results/").text
    assert "used all your tries" in press(client, f"{PAGE}run/", candidate, code="x = 1", scope="hidden").text


@pytest.mark.parametrize("modules", [["m3"], ["softmax"]])
def test_the_api_gives_no_free_look_at_hidden_cases_where_tries_are_limited(modules, client, candidate, api):
    cohort_of(candidate, *modules, submission_limit=3)
    body = {"code": CODE, "scope": "hidden"}
    assert (
        api(candidate)
        .post("/api/v1/problems/softmax/runs/", body, content_type="application/json")
        .status_code
        == 403
    )


def test_another_cohort_gives_no_free_look_at_them_either(client, candidate):
    own = candidate.cohort
    cohort_of(candidate, "vector_add", submission_limit=2)
    work_in(User.objects.get(pk=candidate.pk), own)
    assert (
        "only on work that you hand in"
        in press(client, f"{PAGE}run/", candidate, code=CODE, scope="hidden").text
    )


def test_right_work_that_awaits_a_sign_off_is_not_asked_for_again(client, candidate, reviewer, signed_in):
    cohort_of(candidate, "vector_add", requires_sign_off=True).reviewers.add(reviewer)
    first = run(client, candidate)
    press(client, f"{PAGE}run/", candidate, code=CODE, scope="hidden")
    run_workers()
    finish(result("vector_add"))
    assert (settled(submission := Submission.objects.get()), badge(client)[1]) == (
        "needs_review",
        "With a reviewer",
    )
    assert first.get_absolute_url() in signed_in(reviewer).get(submission.get_absolute_url()).text


def test_the_results_lead_with_the_line_and_show_the_codes_words_as_text(client, candidate):
    message = 'It fails. `f` raised:\n\n  File "/code/kernel.py", line 2, in f\nValueError: <b>no</b>'
    picture = Picture("out", (2, 3), (1, 1), ("..x", "__!"))
    task = TaskResult("vector_add", "crashed", message, picture=picture, printed="<i>said</i>")
    press(client, f"{PAGE}run/", candidate, code=CODE)
    finish(replace(result("vector_add"), tasks=(task,)))
    page = client.get(PAGE).text
    expected = [
        "Fix line 2",
        "2 right; 1 wrong; 1 NaN or infinite; 2 not written",
        "&lt;i&gt;said",
        "Traceback",
    ]
    assert sorted(expected, key=page.index) == expected
    assert "<b>no" not in page


def test_hints_come_one_at_a_time_and_stay(client, candidate):
    def hints():
        return client.get(PAGE).context["hints"]

    assert hints() == []
    for asked, count in [(3, 0), (1, 1), (1, 1), (2, 2), (3, 3), (4, 3), ("x", 3)]:
        press(client, f"{PAGE}help/", candidate, hint=asked)
        assert hints() == built_in_problems()["vector_add"].hints[:count]


@pytest.mark.parametrize("how", ["passing", "asking"])
def test_the_solution_opens_after_a_pass_or_on_asking_and_closes_while_it_is_graded(how, client, candidate):
    def is_open():
        return IN_THE_SOLUTION in strip_tags(client.get(PAGE).text)

    own = candidate.cohort
    run(client, candidate)
    assert not is_open()
    if how == "passing":
        run(client, candidate, scope="hidden")
    else:
        press(client, f"{PAGE}help/", candidate, solution="")
    assert is_open()

    course = cohort_of(candidate, "vector_add")
    assert "stays closed" in press(client, f"{PAGE}help/", candidate, solution="").text
    assert not is_open()
    work_in(User.objects.get(pk=candidate.pk), own)
    assert not is_open()
    Cohort.objects.filter(pk=course.pk).update(archived_at=timezone.now())
    assert is_open()

    cohort_of(candidate, "m1", is_screening=True)
    work_in(User.objects.get(pk=candidate.pk), own)
    assert not is_open()


def test_a_private_modules_lesson_opens_its_problem_to_that_cohort_alone(module, client, candidate, settings):
    (module / "module.yaml").write_text(
        "id: fused\ntitle: Fused\nsummary: Synthetic.\nlessons:\n"
        "- {id: one, title: One, guess: a, pool: [b], draws: 1, problems: [own_softmax]}\n"
    )
    (module / "one.md").write_text("Synthetic.")
    part = "{id: n, type: quantity, prompt: N, key: '1', unit: count}"
    question = f"title: T\nsection: recall\nprompt: P\nsolution: S\nparts: [{part}]"
    for name in "ab":
        (module / f"{name}.yaml").write_text(question)
    # By another path, since content is read once for each.
    settings.MODULE_DIRS = [module.parent]
    assert client.get("/problems/own_softmax/").status_code == 404
    cohort_of(candidate, "fused")
    assert client.get("/problems/own_softmax/").status_code == 200
    assert "/problems/own_softmax/" in client.get(reverse("assess:lesson", args=["fused", "one"])).text


def test_any_two_runs_are_compared_but_not_another_persons(client, candidate, outsider, signed_in):
    runs = [run(client, candidate, outcome=WRONG, code="a\nb"), run(client, candidate, code="a\nc")]
    query = {"run": [each.pk for each in reversed(runs)]}
    changes = client.get("/problem-runs/compare/", query).context["changes"]
    assert changes[1:] == [("", " a"), ("removed", "-b"), ("added", "+c")]
    assert signed_in(outsider).get("/problem-runs/compare/", query).status_code == 404
    for chosen, status in [([runs[0].pk], 400), ([runs[0].pk, "junk"], 404)]:
        assert client.get("/problem-runs/compare/", {"run": chosen}).status_code == status


def test_people_take_turns_and_each_sees_their_place(client, candidate, outsider, signed_in):
    other = signed_in(outsider)
    for who, user, code in [*((client, candidate, f"a{n}") for n in (1, 2, 3)), (other, outsider, "b1")]:
        press(who, f"{PAGE}run/", user, code=code)
    assert [each.progress for each in (*candidate.problemruns.all(), outsider.problemruns.get())] == [
        "Running the code",
        "Waiting for your earlier run to end",
        "Waiting for your earlier run to end",
        "Number 1 in the queue",
    ]
    order = []
    for _ in range(4):
        lease, job = take_job()
        order.append(job["code"])
        tasks.rerun_done(lease, {"kind": "code", "device": DEVICE, "values": asdict(result("vector_add"))})
    assert order == ["a1", "b1", "a2", "a3"]


def test_one_person_gets_one_worker_and_ten_places(client, candidate):
    start_a_worker()
    replies = [press(client, f"{PAGE}run/", candidate, code=f"# {each}").text for each in range(11)]
    assert [each.state for each in candidate.problemruns.all()] == ["running", *["waiting"] * 9]
    assert "10 runs waiting" in replies[-1]


def test_an_owner_sees_who_is_stuck_where(client, candidate, reviewer, signed_in):
    def rows():
        shown = signed_in(reviewer).get(f"/review/cohorts/{candidate.cohort_id}/problems/")
        return [(it.lab.id, it.solved, it.working, it.stuck) for it in shown.context["rows"]], shown.text

    run(client, candidate, scope="hidden")
    for _ in range(4):
        run(client, candidate, "rope", WRONG)
    assert rows()[0] == [("vector_add", 1, 0, 0), ("rope", 0, 1, 0)]
    last = run(client, candidate, "rope", WRONG)
    found, page = rows()
    assert (found[1], "Synthetic mistake." in page, last.get_absolute_url() in page) == (
        ("rope", 0, 0, 1),
        True,
        True,
    )
    candidate.memberships.update(ended_at=timezone.now())
    assert rows()[0] == []


def test_a_scored_problem_gets_its_cohorts_seed_and_ranks_only_the_hidden_traffic(client, candidate, api):
    def score(value, scope):
        press(client, "/problems/scheduler/run/", candidate, code=CODE, scope=scope)
        lease, job = take_job()
        found = Score(value, "good requests a second", 5, (("Chunked", 4),), (), ((Span(0, 1, "met"),),))
        values = asdict(
            replace(result("softmax"), tasks=(TaskResult("scheduler", "correct", "", score=found),))
        )
        tasks.rerun_done(lease, {"kind": "code", "device": DEVICE, "values": values})
        return job

    cohort = cohort_of(candidate, "m4", shows_leaderboards=True)
    client.post("/problems/scheduler/listing/", {"join": "", "cohort": cohort.pk})
    job = score(4, "hidden")
    assert (job["cohort_seed"], badge(client, "scheduler")[1]) == (cohort.seed, "Tried")
    assert cohort.seed != Cohort.objects.default().seed
    score(6, "hidden")
    score(9, "quick")
    page = client.get("/problems/scheduler/")
    assert ([it.figure for it in page.context["boards"][0].entries], badge(client, "scheduler")[1]) == (
        ["6.00"],
        "Solved",
    )
    assert 'd="M0.00 0.5H1.00"' in page.text
    readable = page.text + api(candidate).get("/api/v1/problems/scheduler/").text
    assert "is_hopeless" in job["problems"][0]
    assert (
        cohort.seed in readable,
        "is_hopeless" in api(candidate).get("/api/v1/problems/scheduler/").text,
    ) == (False, False)


@pytest.mark.parametrize("path", ["/", "/problems/", "/problems/softmax/"])
def test_no_query_is_made_again_for_each_problem(signed_in, candidate, path):
    client = signed_in(candidate)
    with CaptureQueriesContext(connection) as queries:
        assert client.get(path).status_code == 200
    assert max(Counter(each["sql"] for each in queries).values()) <= 3
