import socket
import subprocess

import pytest
from django.core.management import CommandError, call_command

from roofmark import ports
from tests.service import MANAGE, free_port, own_environment


def test_a_port_that_is_taken_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(CommandError, match="already in use"):
        call_command("serve", port=taken.getsockname()[1], skip_checks=True)


@pytest.mark.slow
def test_of_two_services_started_on_one_port_at_once_one_stops_and_says_why(tmp_path):
    with ports.reserved("127.0.0.1", port := free_port()):
        for command in ("serve", "web"):
            late = subprocess.run(
                [*MANAGE, command, "--host=0.0.0.0", f"--port={port}"],
                env=own_environment(tmp_path),
                capture_output=True,
                text=True,
                timeout=120,
            )
            assert (late.returncode, f"port {port}: Address already in use" in late.stderr) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "url"),
    [
        ([], "http://127.0.0.1:8000"),
        (["--demo", "--port", "81", "--host=localhost"], "http://localhost:81"),
        (["--host=0.0.0.0"], "http://127.0.0.1:8000"),
        (["--host", "0"], "http://127.0.0.1:8000"),
        (["--host=::"], "http://[::1]:8000"),
    ],
)
def test_the_local_address_is_one_that_a_browser_here_can_open(arguments, url):
    assert ports.local_url(arguments) == url


@pytest.mark.slow
def test_mail_is_never_sent_with_links_to_this_machine_unasked(tmp_path):
    environment = own_environment(tmp_path, ROOFMARK_EMAIL_URL="dummymail://")
    command = [*MANAGE, "serve", f"--port={free_port()}"]
    refused = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
    assert (refused.returncode, "its links would lead nowhere" in refused.stderr) == (1, True)


def test_the_web_process_imports_neither_torch_nor_matplotlib(tmp_path):
    forked_from = "roofmark.management.commands.serve, roofmark.urls"
    code = f"import sys, {forked_from}; print({{'torch', 'matplotlib'}} & set(sys.modules))"
    command = [*MANAGE, "shell", "--no-imports", "--command", code]
    assert subprocess.check_output(command, env=own_environment(tmp_path)) == b"set()\n"


@pytest.mark.django_db
@pytest.mark.parametrize("path", ["/healthz", "/api/schema/", "/api/docs/", "/static/roofmark/site.css"])
def test_the_public_routes_need_no_sign_in(client, path):
    assert client.get(path).status_code == 200


def test_the_openapi_schema_is_valid_and_complete(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", file=str(tmp_path / "schema.yaml"))
    assert "/api/v1/labs/{lab}/submissions/" in (tmp_path / "schema.yaml").read_text()
