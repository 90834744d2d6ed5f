"""Loads at a process's start what would otherwise hold up its first request, job or deadline."""

from importlib import import_module

from django.conf import settings

from accounts.curriculum import bank
from roofmark import garbage


def preload() -> None:
    """Call it before forking, so that the children share one copy."""
    import_module(settings.ROOT_URLCONF)
    bank()
    garbage.spare_the_imports()
