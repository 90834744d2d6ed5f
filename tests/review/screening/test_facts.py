"""Times, likenesses and borrowed numbers, and the summary that holds them."""

from datetime import timedelta

import pytest

from accounts.curriculum import bank
from accounts.models import User
from assess import actions
from assess.actions.marking import record_mark
from assess.drafts import Draft
from assess.models import Mark, Marker
from grader.evidence.gathering import read_bundle
from grader.exhibits import exhibits_of
from grader.labs.definitions import labs
from grader.likeness import SOURCES_COMPARED
from grader.questions import ask
from labs.actions.grading import grade_submission
from labs.models import Report, Submission
from review.models import Digest
from review.screening.digests import SETTLED_AFTER, Digests, make_some_digests
from tests.assess.helpers import answers_of, open_attempt, right_answer
from tests.grader.test_likeness import ANOTHER, ORIGINAL, SOLUTION
from tests.labs.helpers import queued
from tests.m2.other_solutions import BY_THE_STEPS
from tests.review.marking.helpers import reported
from tests.synthetic.bundles import synthetic_m0, synthetic_m1
from tests.synthetic.decoders import synthetic_m2
from tests.term import Term

HOST_GAP, RIDGE = "m1.host-gap", "m1.ridge-point"


def answer_on(attempt, question):
    return next(each for each in answers_of(attempt) if each.question.content_id == question)


@pytest.fixture(params=["read in full", "from digests"])
def either_way(request, monkeypatch, time_machine):
    """The facts are the same whether or not the scheduler has made digests before each summary."""
    read = summary_of

    def digest_and_read(screening, name):
        digest_everyone(time_machine)
        return read(screening, name)

    if request.param == "from digests":
        monkeypatch.setitem(globals(), "summary_of", digest_and_read)


def digest_everyone(time_machine):
    make_some_digests()
    time_machine.shift(SETTLED_AFTER)
    make_some_digests()
    assert set(Digest.objects.values_list("outdated_at", flat=True)) == {None}


@pytest.fixture
def sitting(screening, time_machine):
    """Sits M1 with a seed of one's own. Every answer is right, but prose is blank unless it is given."""

    def sit(name, seconds_each=60, prose="", cohort=screening, ridge=None):
        user = cohort.enrol(name)
        attempt = open_attempt(user)
        for answer in answers_of(attempt):
            is_prose = answer.part.type == "prose"
            usual = (
                (prose if answer.question.content_id == HOST_GAP else "")
                if is_prose
                else right_answer(answer.part)
            )
            time_machine.shift(timedelta(seconds=seconds_each))
            actions.save_answer(
                answer, Draft(ridge if ridge and answer.question.content_id == RIDGE else usual)
            )
        actions.submit_attempt(attempt)
        return attempt

    return sit


def summary_of(screening, name):
    return screening.api.ok("get", screening.path(f"summaries/{User.objects.get(username=name).pk}/"))


def matches_of(screening, name):
    return {(each["subject"], each["matches"]) for each in summary_of(screening, name)["matches"]}


def test_a_script_shows_beside_the_median(screening, sitting, desk):
    parts = len(answers_of(sitting("ada", 60)))
    sitting("ben", 120)
    script = sitting("script", 0)
    [time] = summary_of(screening, "script")["times"]
    assert (time["seconds"] < 5, time["median_of"], time["median_seconds"]) == (
        True,
        3,
        pytest.approx(60 * parts, abs=5),
    )
    assert {(round(each["seconds"]), round(each["median_seconds"])) for each in time["answers"]} == {(0, 60)}
    assert desk.get(f"/review/gradebook/{screening.pk}/facts/").text.count("Very quick") == 1
    assert (
        screening.row(script.candidate)["total"] == screening.row(User.objects.get(username="ada"))["total"]
    )


def test_a_script_shows_even_if_it_is_the_only_attempt(screening, sitting, desk):
    sitting("script", 0)
    assert "Very quick" in desk.get(f"/review/gradebook/{screening.pk}/facts/").text


def test_coming_back_to_an_answer_adds_to_its_time_and_to_no_others(screening, time_machine):
    attempt = open_attempt(screening.enrol("ada"))
    for seconds, question, text in [(100, RIDGE, "1"), (30, HOST_GAP, "2"), (20, RIDGE, "3")]:
        time_machine.shift(timedelta(seconds=seconds))
        actions.save_answer(answer_on(attempt, question), Draft(text))
    actions.submit_attempt(attempt)
    [time] = summary_of(screening, "ada")["times"]
    assert {each["question"]: round(each["seconds"]) for each in time["answers"]} == {
        RIDGE: 120,
        HOST_GAP: 30,
    }


@pytest.mark.usefixtures("either_way")
def test_copied_prose_is_shown_side_by_side_and_only_within_the_cohort(
    screening, sitting, desk, other_reviewer
):
    model = next(
        part.model_answer for part in ask(bank().question(HOST_GAP), None).parts if part.type == "prose"
    )
    sitting("elsewhere", prose=ANOTHER, cohort=Term.begin(other_reviewer))
    copier = sitting("ben", prose=f"<b>Well.</b> {ORIGINAL}")
    for name, prose in {"ada": ORIGINAL, "cleo": ANOTHER, "dev": model}.items():
        sitting(name, prose=prose)
    subject = "M1: Twin hosts that differ"
    assert [matches_of(screening, name) for name in ("ben", "cleo", "dev")] == [
        {(subject, "that of ada")},
        set(),
        {(subject, "the model answer")},
    ]
    page = desk.get(f"/review/gradebook/{screening.pk}/facts/{copier.candidate_id}/").text
    assert (f"<mark>{ORIGINAL[:-1]}</mark>" in page, "<b>Well" in page) == (True, False)


@pytest.mark.usefixtures("either_way")
def test_copied_code_is_found(screening):
    for name, code in {"ada": SOLUTION, "ben": SOLUTION.replace("normed", "h"), "cleo": BY_THE_STEPS}.items():
        report = reported(screening.enrol(name), "passed", lab="m2").report
        Report.objects.filter(pk=report.pk).update(stored_exhibits=report.stored_exhibits | {"code": code})
    assert (matches_of(screening, "ben"), matches_of(screening, "cleo")) == (
        {("LAB-M2: decode.py", "that of ada")},
        set(),
    )


@pytest.mark.usefixtures("either_way")
def test_an_answer_that_is_right_for_someone_elses_numbers_is_named(screening, sitting):
    def borrowed(name):
        return [(each["question"], each["right_for"]) for each in summary_of(screening, name)["borrowed"]]

    hers = answer_on(sitting("ada"), RIDGE).part
    published = ask(bank().question("m1.ridge-point"), None).parts[0]
    copier = sitting("benjamin", ridge=hers.key_text)
    sitting("cleo", ridge=published.key_text)
    sitting("devendra", ridge="7e7 FLOP/B")
    assert answer_on(copier, RIDGE).mark.points == 0
    assert [borrowed(name) for name in ("ada", "benjamin", "cleo", "devendra")] == [
        [],
        [("m1.ridge-point", "ada")],
        [("m1.ridge-point", "the published example")],
        [],
    ]


def test_each_key_is_held_by_those_who_were_dealt_it_whether_or_not_they_have_a_digest(
    screening, sitting, time_machine
):
    attempts = [sitting("ada"), sitting("benjamin")]
    digest_everyone(time_machine)
    attempts.append(sitting("cleo"))
    expected = {}
    for attempt in attempts:
        for answer in (each for each in answers_of(attempt) if each.part.type == "quantity"):
            blank = (answer.question.content_id, answer.part_id, answer.part.unit)
            expected.setdefault(blank, {}).setdefault(answer.part.key, set()).add(attempt.candidate_id)

    digests = Digests(screening.cohort)
    assert (digests.undigested, len(expected) > 5) == ({attempts[-1].candidate_id}, True)
    assert digests.holders_of_keys(expected) == expected


def test_an_unreadable_answer_that_a_reviewer_marked_wrong_is_not_borrowed(screening, sitting):
    answer = answer_on(sitting("ada", ridge="5 wombats"), RIDGE)
    record_mark(answer, Mark(marker=Marker.REVIEWER, outcome="wrong", points=0))
    assert summary_of(screening, "ada")["borrowed"] == []


def test_work_that_is_newer_than_its_digest_is_still_compared(screening, time_machine):
    attempts = [open_attempt(screening.enrol(name)) for name in ("ada", "ben")]
    digest_everyone(time_machine)
    for attempt in attempts:
        actions.save_answer(answer_on(attempt, HOST_GAP), Draft(ORIGINAL))
        actions.submit_attempt(attempt)
    assert matches_of(screening, "ben") == {("M1: Twin hosts that differ", "that of ada")}


def test_a_change_while_a_digest_is_being_made_leaves_it_outdated(screening, time_machine, monkeypatch):
    attempt = open_attempt(screening.enrol("ada"))
    make_some_digests()
    time_machine.shift(SETTLED_AFTER)

    def submit_meanwhile(*arguments):
        actions.submit_attempt(attempt)
        return {}

    monkeypatch.setattr("review.screening.digests.labs_by", submit_meanwhile)
    make_some_digests()
    assert Digest.objects.get(membership=attempt.candidate.membership).outdated_at is not None


def test_digests_pick_the_source_out_of_many_who_share_a_stock_phrase(screening, sitting, time_machine):
    opening = " ".join(ORIGINAL.split()[:10])
    for number in range(2 * SOURCES_COMPARED):
        sitting(f"stranger-{number}", prose=f"{opening} and nothing more")
    for name in ("ada", "ben"):
        sitting(name, prose=ORIGINAL)
    digest_everyone(time_machine)
    assert matches_of(screening, "ben") == {("M1: Twin hosts that differ", "that of ada")}


def test_the_summary_gives_topics_the_labs_backing_and_three_questions_of_ones_own(screening, sitting):
    screening.set_rules(module_ids=["m0", "m1"])
    attempt = sitting("ada", prose=ORIGINAL, ridge="7e7 FLOP/B")
    grade_submission(Submission.claim(queued(attempt.candidate).pk))
    figure = Report.objects.get().exhibits.headline.figures[0]
    summary = summary_of(screening, "ada")
    standings = {each["topic"]: each["standing"] for each in summary["topics"]}
    assert standings["Memory and number formats"] == "strength"
    assert sum(
        each["points_possible"] + each["points_unmarked"] for each in summary["topics"]
    ) == pytest.approx(28)
    assert summary["labs"][0]["backing"] == "cpu_declared"
    lab, missed, written = summary["follow_ups"]
    assert (figure.text in lab["ask"], "on a CPU" in lab["ask"]) == (True, True)
    assert ("7e7 FLOP/B" in missed["ask"], missed["good_reply"]) == (
        True,
        [answer_on(attempt, RIDGE).question.asked.solution],
    )
    assert written["good_reply"]


def test_someone_who_has_done_nothing_gets_no_made_up_question(screening, desk):
    ada = screening.enrol("ada")
    assert summary_of(screening, "ada")["follow_ups"] == []
    assert "there are none yet" in desk.get(f"/review/gradebook/{screening.pk}/summaries/{ada.pk}/").text


@pytest.mark.parametrize("bundle", [synthetic_m0, synthetic_m1, synthetic_m2])
def test_each_labs_interview_question_quotes_figures_that_its_report_has(bundle):
    opened = bundle().opened()
    evidence = read_bundle(opened)
    labels = {figure.label for figure in exhibits_of(opened, evidence).headline.figures}
    assert set(labs()[evidence.results.lab].follow_up.figures) - labels <= {"Best GPU rung"}
