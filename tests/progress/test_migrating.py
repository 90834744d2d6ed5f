"""Adjustments that were stored before each had its own pass mark."""

import pytest
from django.core.management import call_command

from progress.models import Adjustment
from tests.migrating import migrated_only_to


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_each_takes_the_pass_mark_that_decided_its_result():
    with migrated_only_to(("progress", "0006_credentials")) as stored:
        cohort = stored("accounts.Cohort", name="Autumn", pass_mark=55)
        user = stored("accounts.User", username="sam", cohort=cohort)
        stored("accounts.ScheduledItem", cohort=cohort, item_type="exam", item_id="m1", pass_mark=80)
        stored("accounts.ScheduledItem", cohort=cohort, item_type="exam", item_id="m2")
        for kind, name in [("exam", "m1"), ("exam", "m2"), ("lab", "m1")]:
            stored(
                "progress.Adjustment", cohort=cohort, candidate=user, item_type=kind, item_id=name, percent=60
            )
        call_command("migrate", verbosity=0)
        assert [each.pass_mark for each in Adjustment.objects.all()] == [80, 55, 55]
