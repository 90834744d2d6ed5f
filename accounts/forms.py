"""The account pages' forms."""

from contextlib import suppress
from typing import Any

from allauth.account import forms as allauth_forms
from django import forms
from django.conf import settings
from django.db import transaction
from django.http import HttpRequest

from accounts import addresses
from accounts.joining import Entrance, admit, join_as_newcomer
from accounts.models import Token, User
from accounts.refusals import TooOftenError
from accounts.stale_forms import CurrentViewModelForm


class TokenForm(forms.ModelForm[Token]):
    class Meta:
        model = Token
        fields = ["name"]
        help_texts = {"name": "Where you will use it, such as “Colab” or “the cluster”."}


class ProfileForm(CurrentViewModelForm[User]):
    class Meta:
        model = User
        fields = ["first_name", "last_name"]


class SignupForm(allauth_forms.SignupForm):  # type: ignore[misc]
    """Where mail is set up, an address that was never confirmed cannot keep its owner from signing up."""

    given_email = ""

    def validate_unique_email(self, value: str) -> str:
        """A contested address is left off the new account until it is confirmed."""
        self.given_email = value
        if settings.MAIL_IS_SET_UP and not addresses.confirmed(value).exists():
            return "" if addresses.holders_of(value).exists() else value
        return str(super().validate_unique_email(value))

    def save(self, request: HttpRequest) -> User:
        user: User = super().save(request)
        self.place(user)
        if settings.MAIL_IS_SET_UP:
            # Too many mails to that address are no reason to refuse the account.
            with suppress(TooOftenError):
                addresses.ask_to_confirm(user, self.given_email)
        return user

    def place(self, user: User) -> None:
        admit(user, user.cohort)


class NewcomerForm(SignupForm):
    def __init__(self, *args: Any, entrance: Entrance, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.entrance = entrance
        if entrance.invitation:
            self.initial["email"] = entrance.invitation.email

    @transaction.atomic
    def save(self, request: HttpRequest) -> User:
        """Of two who race for one invitation, the loser is left with no account."""
        return super().save(request)

    def place(self, user: User) -> None:
        """An account that is made through a link belongs to that cohort alone."""
        join_as_newcomer(user, self.entrance)
