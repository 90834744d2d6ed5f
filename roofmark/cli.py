"""The `roofmark` command, which is `manage.py` for an installed package."""

import os
import sys

from django.core.management import execute_from_command_line

from roofmark import garbage, ports


def main() -> None:
    garbage.collect_less_often()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "roofmark.settings")
    if sys.argv[1:2] == ["serve"]:
        # The settings depend on it, and Django loads them before it reads a command's arguments.
        os.environ["ROOFMARK_LOCAL_URL"] = ports.local_url(sys.argv[2:])
    execute_from_command_line()
