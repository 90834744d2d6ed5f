"""Loads at a process's start what would otherwise hold up its first request, job or deadline."""

from django.urls import reverse

from accounts.curriculum import bank
from roofmark import garbage


def preload() -> None:
    """Call it before forking, so that the children share one copy."""
    # The first call imports every view, and compiles every route.
    reverse("home")
    bank()
    garbage.spare_the_imports()
