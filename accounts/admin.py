"""Admins manage people and cohorts in Django's admin."""

from typing import Any

from allauth.account import admin as allauth_admin
from django import forms
from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth import forms as auth_forms
from django.contrib.auth.models import Group
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render

from accounts import addresses
from accounts.joining import admit
from accounts.models import Cohort, CohortReviewer, Role, User
from accounts.models.user import LAST_ADMIN
from accounts.passwords import after_password_change
from accounts.stale_forms import CurrentViewModelForm

# Roles take the place of groups.
admin.site.unregister(Group)
# An address is changed on its account's page, which tells the old one.
admin.site.unregister(allauth_admin.EmailAddress)


class UserForm(CurrentViewModelForm[User], auth_forms.UserChangeForm[User]):
    def clean_email(self) -> str:
        email: str = self.cleaned_data["email"]
        if (
            "email" in self.changed_data
            and email
            and addresses.holders_of(email).exclude(pk=self.instance.pk).exists()
        ):
            raise forms.ValidationError("Another account has this address. Take it off that one first.")
        return email

    def clean(self) -> None:
        super().clean()
        stays_admin = self.cleaned_data.get("role") == Role.ADMIN and self.cleaned_data.get("is_active")
        if not stays_admin and self.instance.is_last_admin:
            raise forms.ValidationError(LAST_ADMIN)


class PasswordForm(auth_forms.AdminPasswordChangeForm):  # type: ignore[type-arg]
    def save(self, commit: bool = True) -> User:
        user: User = super().save(commit)
        after_password_change(user)
        return user


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin[User]):
    form = UserForm
    change_password_form = PasswordForm
    fieldsets = [
        (None, {"fields": ["username", "password", "first_name", "last_name", "email"]}),
        ("Access", {"fields": ["role", "cohort", "is_active", "seen"]}),
    ]
    list_display = ["username", "email", "role", "cohort", "is_active"]
    list_filter = ["role", "cohort", "is_active"]
    actions = ["make_reset_links"]

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        # First, while the old address is still the stored one.
        if "email" in form.changed_data:
            addresses.change_address(obj, obj.email)
        super().save_model(request, obj, form, change)
        if not change or "cohort" in form.changed_data:
            admit(obj, obj.cohort)

    def user_change_password(self, request: HttpRequest, id: str, form_url: str = "") -> HttpResponse:
        response = super().user_change_password(request, id, form_url)
        if isinstance(response, HttpResponseRedirect):
            self.message_user(request, "API tokens that the account made before now no longer work.")
        return response

    @admin.action(description="Make a password reset link")
    def make_reset_links(self, request: HttpRequest, users: QuerySet[User]) -> HttpResponse:
        for user in users:
            self.log_change(request, user, "Made a password reset link.")
        links = [(user, user.password_reset_link()) for user in users]
        return render(request, "accounts/reset_links.html", {"links": links})


class CohortForm(CurrentViewModelForm[Cohort]):
    pass


class ReviewerInline(admin.TabularInline[CohortReviewer, Cohort]):
    model = CohortReviewer
    autocomplete_fields = ["user"]
    extra = 0
    verbose_name = "reviewer"


@admin.register(Cohort)
class CohortAdmin(admin.ModelAdmin[Cohort]):
    """A cohort's rules are changed on the review desk, which also moves the deadlines that follow."""

    form = CohortForm
    fields = ["name", "seen"]
    inlines = [ReviewerInline]
