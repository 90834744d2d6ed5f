"""The pages on which an admin registers a platform."""

import json
from contextlib import nullcontext

from django import forms
from django.contrib import messages
from django.core.validators import RegexValidator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from accounts.requests import SignedInRequest
from accounts.stale_forms import CurrentViewModelForm, locked_to_change
from integrations.lti import keys, registering
from integrations.lti.models import Platform
from integrations.lti.registering import Addresses

IS_A_URL = RegexValidator(r"^https?://[!-~]+$", "Give a whole address, beginning with https://.")


class PlatformForm(CurrentViewModelForm[Platform]):
    class Meta:
        model = Platform
        fields = [
            "name",
            "issuer",
            "client_id",
            "deployment_ids",
            "login_url",
            "token_url",
            "keys_url",
            "token_audience",
            "is_active",
        ]
        widgets = {"deployment_ids": forms.Textarea({"rows": 2})}

    def prepare_fields(self) -> None:
        self.label_suffix = ""
        for name in ("login_url", "token_url", "keys_url"):
            self.fields[name].validators.append(IS_A_URL)


@never_cache
def platforms(request: SignedInRequest) -> HttpResponse:
    if not request.user.is_staff:
        raise Http404
    ours = Addresses.of(request)
    context = {
        "platforms": Platform.objects.all(),
        "ours": ours,
        "canvas": json.dumps(registering.canvas_configuration(ours), indent=2),
    }
    if request.method == "POST":
        path = reverse("integrations:register", args=[registering.new_link_code()])
        context["registration_link"] = registering.absolute(request, path)
    return render(request, "integrations/lti/platforms.html", context)


@never_cache
def platform(request: SignedInRequest, pk: int | None = None) -> HttpResponse:
    if not request.user.is_staff:
        raise Http404
    stored = None if pk is None else get_object_or_404(Platform, pk=pk)
    with locked_to_change(request, stored) if stored else nullcontext():
        form = PlatformForm(request.POST or None, instance=stored)
        if not form.is_valid():
            return render(request, "integrations/lti/platform.html", {"form": form}, status=form.status)
        keys.ensure_signing_key()
        messages.success(request, f"{form.save()} is saved.")
    return redirect("integrations:platforms")
