"""What a summary leads with, and the links that share it."""

from datetime import timedelta

from django.test import Client

from accounts.joining import work_in
from assess import actions
from assess.drafts import Draft
from labs.models import Submission
from tests.assess.helpers import answers_of, open_attempt, right_answer, submitted_attempt
from tests.labs.conftest import _real_commits  # noqa: F401
from tests.labs.helpers import graded
from tests.labs.stand_in_worker import finish, settled, start_a_worker
from tests.synthetic.kernels import synthetic_m3, synthetic_run
from tests.term import Term

PROSE = (
    "The second host has a narrower link to its card, so every copy to the device takes longer there, "
    "and nothing else differs between them at all."
)


def summary_of(term, user):
    return term.api.ok("get", term.path(f"summaries/{user.pk}/"))


def link_to(term, user, **body):
    return term.api.ok("post", term.path(f"summaries/{user.pk}/links/"), **body)


def test_it_leads_with_pass_or_fail_and_the_place_in_the_cohort(screening):
    screening.set_rules(marking="automatic")
    ada, ben, cleo = map(screening.enrol, ("ada", "ben", "cleo"))
    assert summary_of(screening, cleo)["outcome"]["result"] is None
    submitted_attempt(ada)
    actions.submit_attempt(open_attempt(ben))
    outcomes = [summary_of(screening, each)["outcome"] for each in (ada, ben)]
    assert [(each["result"], each["is_final"], each["place"], each["median"]) for each in outcomes] == [
        ("passed", False, {"place": 1, "of": 2}, 50),
        ("not_passed", False, {"place": 2, "of": 2}, 50),
    ]
    assert [each["place"] for each in summary_of(screening, ben)["places"]] == [{"place": 2, "of": 2}, None]


def test_with_no_result_it_says_so_once_and_names_what_is_waiting(screening, desk):
    submitted_attempt(ada := screening.enrol("ada"))
    page = desk.get(f"/review/gradebook/{screening.pk}/summaries/{ada.pk}/").text
    assert "<h2>No result yet</h2><p>Pending: M1 exam</p>" in page


def test_no_result_is_final_on_a_part_of_the_work_nor_a_fail_while_they_can_try_again(screening):
    screening.set_rules(marking="automatic", attempt_limit=2)
    ada, ben = map(screening.enrol, ("ada", "ben"))
    submitted_attempt(ada)
    actions.submit_attempt(open_attempt(ben))
    screening.api.ok("delete", screening.path(f"members/{ada.pk}/"))

    def are_final():
        return [summary_of(screening, each)["outcome"]["is_final"] for each in (ada, ben)]

    assert are_final() == [False, False]
    screening.schedule("lab", "m1", weight=0)
    assert are_final() == [True, False]
    screening.set_rules(is_archived=True)
    assert are_final() == [True, True]


def test_a_place_at_one_exam_is_among_the_same_people_as_the_totals(screening):
    screening.set_rules(marking="automatic")
    submitted_attempt(ada := screening.enrol("ada"))
    work_in(screening.teacher, screening.cohort)
    screening.api.ok("post", "me/finish/")
    summary = summary_of(screening, ada)
    assert summary["places"][0]["place"] == summary["outcome"]["place"] == {"place": 1, "of": 1}


def test_a_lab_that_the_sandbox_ran_says_so_and_each_figure_says_how_it_was_got(reviewer, desk):
    term = Term.begin(reviewer, module_ids=["m3"])
    start_a_worker()
    graded(ada := term.enrol("ada"), synthetic_m3(), "m3")
    finish(synthetic_run(None, is_refereed=True))
    settled(Submission.objects.get())
    page = desk.get(f"/review/gradebook/{term.pk}/summaries/{ada.pk}/").text
    assert ("ran the code in its sandbox" in page, "uploaded files alone" in page) == (True, False)
    results = {
        each["label"]: (each["basis"], each["source"], each["device"][-5:])
        for each in summary_of(term, ada)["results"]
    }
    assert results["Traffic of softmax"] == ("counted", "service", "")
    assert (
        results["Speed-up over PyTorch"]
        == results["Copy bandwidth"]
        == ("measured", "self_reported", "(CPU)")
    )


def test_an_exam_in_two_and_a_half_minutes_is_very_quick_with_nobody_to_compare_with(
    reviewer, on_day, time_machine
):
    def is_very_quick(name, minutes):
        term = Term.begin(reviewer, module_ids=["m3"], marking="automatic")
        attempt = open_attempt(user := term.enrol(name), "m3")
        time_machine.shift(timedelta(minutes=minutes))
        for answer in answers_of(attempt):
            actions.save_answer(answer, Draft(right_answer(answer.part)))
        actions.submit_attempt(attempt)
        return summary_of(term, user)["times"][0]["is_very_quick"]

    assert [is_very_quick("ada", 2.45), is_very_quick("ben", 20)] == [True, False]


def test_a_question_for_the_interview_holds_the_question_that_it_is_about(screening):
    submitted_attempt(ada := screening.enrol("ada"))
    prompts = [each.asked.prompt for each in ada.attempts.get().questions.all()]
    asks = [each["ask"] for each in summary_of(screening, ada)["follow_ups"]]
    assert [any(prompt in ask for prompt in prompts) for ask in asks] == [True] * 3


def test_a_link_needs_no_account_and_holds_no_key_answer_or_other_name(screening):
    screening.set_rules(uses_companions=False)
    for name in ("someone-else", "ada"):
        attempt = open_attempt(ada := screening.enrol(name))
        for answer in answers_of(attempt):
            actions.save_answer(
                answer, Draft(PROSE if answer.part.type == "prose" else right_answer(answer.part))
            )
        actions.submit_attempt(attempt)
    assert summary_of(screening, ada)["matches"]
    reply = Client().get(link_to(screening, ada)["url"])
    assert ("close match" in reply.text, reply["Referrer-Policy"]) == (True, "no-referrer")
    keys = [
        each.part.key_text
        for each in answers_of(attempt)
        if each.part.type == "quantity" and " " in each.part.key_text
    ]
    assert not [
        each
        for each in ("someone-else", "narrower link", "good reply", "/review/", *keys)
        if each in reply.text
    ]


def test_a_link_expires_and_can_be_withdrawn(screening, time_machine):
    ada = screening.enrol("ada")
    short, withdrawn, usual = (
        link_to(screening, ada, days=1),
        link_to(screening, ada),
        link_to(screening, ada),
    )
    assert (
        screening.api.send(
            "delete", screening.path(f"summaries/{ada.pk}/links/{withdrawn['id']}/")
        ).status_code
        == 204
    )
    time_machine.shift(timedelta(days=2))
    replies = [Client().get(each["url"]) for each in (short, withdrawn, usual)]
    assert [each.status_code for each in replies] == [404, 404, 200]
    assert "expired or was withdrawn" in replies[0].text


def test_a_link_ends_with_a_removal_only_if_no_reviewer_could_then_withdraw_it(screening):
    ada, ben = map(screening.enrol, ("ada", "ben"))
    submitted_attempt(ada)
    urls = [link_to(screening, each)["url"] for each in (ada, ben)]
    for each in (ada, ben):
        screening.api.ok("delete", screening.path(f"members/{each.pk}/"))
    lists = [screening.api.send("get", screening.path(f"summaries/{each.pk}/links/")) for each in (ada, ben)]
    assert [each.status_code for each in [*lists, *map(Client().get, urls)]] == [200, 404, 200, 404]
