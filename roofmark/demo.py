"""What `serve --demo` adds: three accounts, a class, and two labs that `labkit` really runs here."""

import json
import os
import secrets
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import requests
from django.db import transaction
from django.urls import reverse

from accounts.actions import ensure_user, issue_token, revoke_token
from accounts.models import Role, Token, User
from grader.labs.registry import judge_for
from labkit.layout import EXPLANATION, RESULTS
from labkit.results import Results
from labs.models import Submission
from roofmark.demo_class import create_class

CANDIDATE = "demo-candidate"
REVIEWER = "demo-reviewer"
ROLES = {CANDIDATE: Role.CANDIDATE, REVIEWER: Role.REVIEWER, "demo-admin": Role.ADMIN}

RUN_OPTIONS = {"m0": ["--quick"], "m1": ["--quick", "--device=cpu"]}
PROSE = (
    "The demo wrote this file. It worked the figures above out from the samples in results.json, which were "
    "measured on this machine a moment ago. A candidate would say here what limits each rate, and why."
)
TOKEN_NAME = "Demo labs"
POLL_SECONDS = 0.2


@transaction.atomic
def create_accounts() -> dict[str, str]:
    """Returns the new passwords by username. If any of the names is taken, no account is touched."""
    if any(User.objects.filter(username__iexact=username).exists() for username in ROLES):
        return {}
    passwords = {username: secrets.token_hex(8) for username in ROLES}
    for username, password in passwords.items():
        user = ensure_user(username, ROLES[username])
        user.set_password(password)
        user.save()
    return passwords


class StoppedError(Exception):
    pass


@dataclass(frozen=True)
class DemoLabs:
    site: str
    stopping: threading.Event
    say: Callable[[str], None]

    def submit_missing(self) -> None:
        """A demo that was interrupted goes on at the next start."""
        try:
            for teacher in User.objects.filter(username=REVIEWER):
                self._wait_for_the_site()
                if cohort := create_class(teacher):
                    self.say(f"Demo: {cohort} is at {self.site}{reverse('review:cohort', args=[cohort.pk])}")
            for candidate in User.objects.filter(username=CANDIDATE):
                for lab in RUN_OPTIONS:
                    if not Submission.objects.of(candidate).filter(lab=lab).exists():
                        self._wait_for_the_site()
                        self._do_lab(candidate, lab)
        except StoppedError:
            pass
        finally:
            for token in Token.objects.filter(credential__user__username=CANDIDATE, name=TOKEN_NAME):
                revoke_token(token)

    def _do_lab(self, candidate: User, lab: str) -> None:
        name = judge_for(lab).lab.code
        self.say(f"Demo: {CANDIDATE} is running {name} on this machine.")
        token = issue_token(candidate, TOKEN_NAME)
        with tempfile.TemporaryDirectory(prefix="roofmark-demo-") as folder:
            output = self._labkit(token, "run", lab, "--out", folder, *RUN_OPTIONS[lab])
            if Path(folder, RESULTS).exists():
                _explain(Path(folder))
                output = self._labkit(token, "submit", folder)
        if submission := Submission.objects.of(candidate).filter(lab=lab).first():
            result = submission.verdict or submission.state
            self.say(f"Demo: {name} is {result}: {self.site}{submission.get_absolute_url()}")
        else:
            self.say(f"Demo: {name} could not be submitted. labkit said:\n{output}")

    def _labkit(self, token: str, *arguments: str) -> str:
        command = [sys.executable, "-m", "labkit", *arguments]
        environment = os.environ | {"ROOFMARK_URL": self.site, "ROOFMARK_TOKEN": token}
        with tempfile.TemporaryFile("w+") as output:
            with subprocess.Popen(command, env=environment, stdout=output, stderr=output) as labkit:
                try:
                    while labkit.poll() is None:
                        self._pause()
                finally:
                    labkit.terminate()
            output.seek(0)
            return output.read()

    def _wait_for_the_site(self) -> None:
        while True:
            try:
                requests.get(f"{self.site}/healthz", timeout=5).raise_for_status()
            except requests.RequestException:
                self._pause()
            else:
                return

    def _pause(self) -> None:
        if self.stopping.wait(POLL_SECONDS):
            raise StoppedError


def _explain(folder: Path) -> None:
    results = Results.from_json(json.loads((folder / RESULTS).read_bytes()))
    claims = "".join(f"{key}: {value}\n" for key, value in judge_for(results.lab).answers(results).items())
    (folder / EXPLANATION).write_text(f"---\n{claims}---\n\n{PROSE}\n", encoding="utf-8")
