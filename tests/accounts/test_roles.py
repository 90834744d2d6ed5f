"""The role alone says who is an admin."""

import pytest
from django.core.exceptions import FieldDoesNotExist
from django.core.management import call_command

from accounts.models import Role, User
from tests.accounts.helpers import PASSWORD, signs_in
from tests.migrating import migrated_only_to

WAYS_TO_STORE = {
    "save": lambda user: user.save(),
    "save one field": lambda user: user.save(update_fields=["role"]),
    "update": lambda user: User.objects.filter(pk=user.pk).update(role=user.role),
    "bulk update": lambda user: User.objects.bulk_update([user], ["role"]),
}


def powers_of(username):
    user = User.objects.get(username=username)
    return user.is_staff, user.is_superuser, user.has_perm("accounts.change_user")


@pytest.mark.parametrize("way", WAYS_TO_STORE)
def test_an_admins_powers_come_and_go_with_the_role(candidate, signed_in, way):
    browser = signed_in(candidate)
    for role, is_admin in [(Role.ADMIN, True), (Role.REVIEWER, False)]:
        candidate.role = role
        WAYS_TO_STORE[way](candidate)
        assert powers_of("candidate") == 3 * (is_admin,)
        assert (browser.get("/admin/accounts/user/").status_code == 200) == is_admin


@pytest.mark.parametrize("flag", ["is_staff", "is_superuser"])
def test_a_flag_cannot_be_set_apart_from_the_role(candidate, flag):
    with pytest.raises(AttributeError):
        setattr(candidate, flag, True)
    with pytest.raises(FieldDoesNotExist):
        User.objects.update(**{flag: True})


def test_createsuperuser_makes_an_admin_who_can_add_an_account(db, signed_in, monkeypatch):
    monkeypatch.setenv("DJANGO_SUPERUSER_PASSWORD", PASSWORD)
    call_command("createsuperuser", "--no-input", username="root", email="root@example.com")
    assert (signs_in("root@example.com"), powers_of("root")) == ("root", (True, True, True))
    new = {"username": "sam", "password1": PASSWORD, "password2": PASSWORD, "usable_password": "true"}
    signed_in(User.objects.get()).post("/admin/accounts/user/add/", new)
    assert (signs_in("sam"), powers_of("sam")) == ("sam", (False, False, False))


@pytest.mark.slow
def test_stored_flags_that_disagree_follow_the_role_after_the_upgrade(transactional_db):
    with migrated_only_to(("accounts", "0012_running_code")) as old:
        cohort = old("accounts.Cohort", name="Autumn")
        for name, role, flag in [("demoted", "reviewer", True), ("promoted", "admin", False)]:
            old("accounts.User", username=name, role=role, cohort=cohort, is_staff=flag, is_superuser=flag)
    assert (powers_of("demoted"), powers_of("promoted")) == (3 * (False,), 3 * (True,))
