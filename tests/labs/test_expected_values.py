import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.urls import reverse

from labs.models import Drawing
from tests.assess.helpers import set_rules
from tests.labs.helpers import graded
from tests.review.marking.helpers import reported
from tests.synthetic.bundles import synthetic_m0, synthetic_m1
from tests.synthetic.decoders import synthetic_m2
from tests.term import Term


@pytest.mark.parametrize("shown", [True, False])
def test_a_cohort_decides_whether_candidates_see_expected_values(candidate, reviewer, api, signed_in, shown):
    candidate.cohort.shows_expected_values = shown
    candidate.cohort.save()
    submission = graded(candidate, synthetic_m0().with_explanation(speedup="2"))
    finding = next(each for each in submission.report.findings if each.check == "explanation.speedup")
    key = next(value for value in finding.values if value.is_key)

    def sees_the_key(user):
        findings = api(user).get(f"/api/v1/submissions/{submission.pk}/report/").json()["findings"]
        in_api = any({"label": key.label, "text": key.text} in each["values"] for each in findings)
        return in_api, key.text in signed_in(user).get(submission.get_absolute_url()).text

    assert sees_the_key(candidate) == (shown, shown)
    assert sees_the_key(reviewer) == (True, True)


@pytest.mark.parametrize("shown", [True, False])
@pytest.mark.parametrize(
    ("lab", "telling", "plain"), [("m1", "roofline", "bandwidth"), ("m2", "cache", "phases")]
)
def test_a_redrawn_chart_that_marks_an_answer_follows_the_rule(
    candidate, reviewer, signed_in, shown, lab, telling, plain
):
    set_rules(candidate, shows_expected_values=shown)
    submission = reported(candidate, "failed", lab)
    image = default_storage.save("synthetic.png", ContentFile(b"synthetic"))
    Drawing.objects.create(report=submission.report, charts={telling: image, plain: image})

    def sees(user, chart):
        client, address = signed_in(user), reverse("labs:chart", args=[submission.pk, chart])
        return address in client.get(submission.get_absolute_url()).text, client.get(address).status_code

    assert sees(candidate, telling) == ((True, 200) if shown else (False, 404))
    assert sees(candidate, plain) == sees(reviewer, telling) == (True, 200)


def test_a_right_caches_measured_size_is_hidden_as_it_is_what_must_be_predicted(candidate, reviewer):
    set_rules(candidate, shows_expected_values=False)
    report = graded(candidate, synthetic_m2(), "m2").report

    def sizes_shown_to(user):
        return next(
            each.values
            for each in report.findings_under(report.submission.locks_for(user))
            if each.check == "cache.bytes"
        )

    assert sizes_shown_to(reviewer)
    assert not sizes_shown_to(candidate)


def test_a_figure_that_a_screening_hides_gives_that_as_the_reason(candidate, reviewer, signed_in):
    set_rules(candidate, shows_expected_values=True)
    submission = graded(candidate, synthetic_m1(), "m1")
    Term.begin(reviewer, "screening", module_ids=["m1"]).enrol(candidate.username)
    page = signed_in(candidate).get(submission.get_absolute_url()).text
    assert "are left out. Expected values are hidden until your screening" in page
