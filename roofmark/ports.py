"""Where the web server listens: its options, its address from this machine, and the lock on its port."""

import os
import socket
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from django.core.management import CommandError

LOOPBACK_OF = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=8000)


def local_url(arguments: Sequence[str]) -> str:
    """For `serve` with these arguments. It is empty for an unknown host, which `reserved` refuses."""
    add_arguments(parser := ArgumentParser("serve", add_help=False))
    options, _ = parser.parse_known_args(arguments)
    try:
        address = socket.getaddrinfo(options.host or "0.0.0.0", None)[0][4][0]
    except OSError:
        return ""
    host = LOOPBACK_OF.get(str(address), options.host)
    return f"http://{f'[{host}]' if ':' in host else host}:{options.port}"


@contextmanager
def reserved(host: str, port: int) -> Iterator[str]:
    """Yields the host's address. The web server would quietly share its port with another copy of itself.

    The TCP port must stay free for the web server, so this binds the UDP port of the same number as a lock.
    Only one process can hold that, and the kernel frees it however the process ends.
    """
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    with ExitStack() as cleanup:
        try:
            claim = cleanup.enter_context(socket.socket(family, socket.SOCK_DGRAM))
            claim.bind((host, port))
            socket.create_server((host, port), family=family).close()
        except (OSError, OverflowError) as error:
            reason = getattr(error, "strerror", error)
            raise CommandError(
                f"Cannot listen on {host}, port {port}: {reason}. Choose another --host or --port."
            ) from error
        os.register_at_fork(after_in_child=claim.close)
        yield claim.getsockname()[0]
