"""Django behind an event loop, so that no thread ever waits for a client.

The loop receives each request whole and notes when it arrived. Only then does a thread run the view, and
the loop sends the reply. Django's own ASGI handler would start a thread, and open a database connection,
for every request of a crowd at once.
"""

import asyncio
import logging
import math
import threading
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import ExitStack
from datetime import datetime
from functools import partial
from http import HTTPStatus
from io import BytesIO
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from django.core.handlers.asgi import ASGIRequest
from django.core.handlers.base import BaseHandler
from django.core.signals import request_started
from django.db import close_old_connections, connection
from django.http import HttpResponse, HttpResponseBadRequest, HttpResponseBase, StreamingHttpResponse

from accounts.refusals import RefusalError
from jobs.arrivals import Backlog, arrived
from jobs.threads import Threads
from roofmark.errors import refused, server_error
from roofmark.middleware import LARGEST_BODY_BYTES
from roofmark.pacing import SavePacer

logger = logging.getLogger(__name__)

Scope = dict[str, Any]
Receive = Callable[[], Awaitable[Mapping[str, Any]]]
Send = Callable[[Mapping[str, Any]], Awaitable[None]]

# Threads share the GIL. With four, a burst of requests waited a quarter longer than with two.
PAGE_THREADS = 2
# Autosaves and health checks have threads of their own, so they wait behind no export or sign-in.
URGENT_THREADS = 2
IN_MEMORY_BYTES = 256 * 1024
# Room for forty of the largest uploads at once. It is bounded because nobody is authenticated yet.
MOST_BYTES_ON_DISK = 40 * LARGEST_BODY_BYTES
STALLED_CLIENT_SECONDS = 60
PLACE_KEPT_SECONDS = 2
TRUSTED_SECONDS = 0.1
DOWNLOAD_CHUNK_BYTES = 256 * 1024


class StalledClientError(RefusalError):
    status = HTTPStatus.REQUEST_TIMEOUT

    def __init__(self) -> None:
        super().__init__(f"Nothing arrived for {STALLED_CLIENT_SECONDS} s. Send the request again.")


class TooManyUploadsError(RefusalError):
    status = HTTPStatus.SERVICE_UNAVAILABLE

    def __init__(self) -> None:
        super().__init__("Too many uploads are arriving at once. Send yours again in a minute.")


class _LastAnswer(threading.local):
    at = -math.inf


class Gateway:
    """An ASGI application."""

    def __init__(self, backlog: Backlog) -> None:
        self._backlog = backlog
        self._django = BaseHandler()
        self._django.load_middleware()
        self._page_threads = Threads(PAGE_THREADS, "page")
        self._urgent_threads = Threads(URGENT_THREADS, "urgent")
        self._last_answer = _LastAnswer()
        self._pacer = SavePacer()
        self._bytes_on_disk = 0
        self._redirected: dict[tuple[Any, str], datetime] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            response = await self._answer(scope, receive)
        except ConnectionError:
            return
        except UnicodeDecodeError:
            response = HttpResponseBadRequest("The address is not UTF-8.", content_type="text/plain")
        except RefusalError as refusal:
            response = refused(ASGIRequest(scope, BytesIO()), refusal)
        except OSError:
            logger.exception("A request's body could not be kept")
            response = server_error(ASGIRequest(scope, BytesIO()))
        await _send(response, send)

    async def _answer(self, scope: Scope, receive: Receive) -> HttpResponseBase:
        is_save = scope["method"] == "PUT"
        threads = self._urgent_threads if is_save or scope["path"] == "/healthz" else self._page_threads
        with ExitStack() as cleanup:
            body = cleanup.enter_context(SpooledTemporaryFile(IN_MEMORY_BYTES))
            request = ASGIRequest(scope, body)
            # Django refuses a larger one by its header alone.
            if int(request.META.get("CONTENT_LENGTH", 0)) <= LARGEST_BODY_BYTES:
                request.META["CONTENT_LENGTH"] = str(await self._receive(receive, body, cleanup))
            with self._backlog.request(is_write=request.method not in {"GET", "HEAD"}) as arrived_at:
                response = await self._run_in_turn(threads, request, arrived_at)
        if is_save and (rest := self._pacer.seconds_to_rest(threads.queued)):
            response["Next-Save-After"] = f"{rest:f}"
        return response

    async def _run_in_turn(
        self, threads: Threads, request: ASGIRequest, arrived_at: datetime
    ) -> HttpResponseBase:
        """The request that follows a redirect keeps the original's place in the queue.

        Otherwise, in a burst, nobody would get their page until everyone's first request had been answered.
        """
        client = request.META.get("REMOTE_ADDR")
        waiting_since = self._redirected.pop((client, request.path), arrived_at)
        response = await threads.run(partial(self._run, request, arrived_at), waiting_since)
        if "Location" in response:
            sent_to = (client, response["Location"])
            self._redirected[sent_to] = waiting_since
            asyncio.get_running_loop().call_later(PLACE_KEPT_SECONDS, self._redirected.pop, sent_to, None)
        return response

    async def _receive(self, receive: Receive, body: IO[bytes], cleanup: ExitStack) -> int:
        """Returns the body's length. One of no stated length is cut off just past the limit."""
        length, has_more = 0, True
        while has_more and length <= LARGEST_BODY_BYTES:
            chunk, has_more = await _next_chunk(receive)
            length += len(chunk)
            if length > IN_MEMORY_BYTES:
                self._reserve(len(chunk), cleanup)
            body.write(chunk)
        body.seek(0)
        return length

    def _reserve(self, size: int, cleanup: ExitStack) -> None:
        def release() -> None:
            self._bytes_on_disk -= size

        if self._bytes_on_disk + size > MOST_BYTES_ON_DISK:
            raise TooManyUploadsError
        self._bytes_on_disk += size
        cleanup.callback(release)

    def _run(self, request: ASGIRequest, arrived_at: datetime) -> HttpResponseBase:
        request_started.send(sender=type(self), scope=request.scope)
        # A connection that answered a moment ago is not worth a round trip to test.
        connection.health_check_done = time.monotonic() - self._last_answer.at < TRUSTED_SECONDS
        with arrived(arrived_at):
            response = self._django.get_response(request)
        self._last_answer.at = time.monotonic()
        if response.streaming:
            # The response is closed after it is sent, but this thread's database connections must be released
            # here.
            close_old_connections()
        else:
            response.close()
        return response


async def _next_chunk(receive: Receive) -> tuple[bytes, bool]:
    try:
        async with asyncio.timeout(STALLED_CLIENT_SECONDS):
            message = await receive()
    except TimeoutError:
        raise StalledClientError from None
    if message["type"] == "http.disconnect":
        raise ConnectionAbortedError
    return message.get("body", b""), message.get("more_body", False)


async def _send(response: HttpResponseBase, send: Send) -> None:
    cookies = [("Set-Cookie", cookie.OutputString()) for cookie in response.cookies.values()]
    headers = [
        (name.encode("ascii"), value.encode("latin1")) for name, value in [*response.items(), *cookies]
    ]
    await send({"type": "http.response.start", "status": response.status_code, "headers": headers})
    if isinstance(response, HttpResponse):
        await send({"type": "http.response.body", "body": response.content})
        return
    assert isinstance(response, StreamingHttpResponse)
    response.block_size = DOWNLOAD_CHUNK_BYTES  # type: ignore[attr-defined]
    chunks: Iterator[bytes] = iter(response)
    try:
        while chunk := await asyncio.to_thread(next, chunks, b""):
            await send({"type": "http.response.body", "body": chunk, "more_body": True})
        await send({"type": "http.response.body"})
    finally:
        await asyncio.to_thread(response.close)
