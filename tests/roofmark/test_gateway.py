"""The order in which a busy web process answers, and how it asks for a rest."""

import asyncio
import socket
import threading
from datetime import timedelta
from functools import partial

from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils import timezone

from jobs import http
from jobs.arrivals import Backlog
from jobs.threads import Threads, wait_until
from roofmark.gateway import Gateway
from tests.service import wait_for

PATIENCE = timedelta(seconds=30)


async def no_body():
    return {"type": "http.request"}


def test_a_redirect_is_followed_ahead_of_those_who_came_meanwhile(monkeypatch):
    answered, may_go_on = [], threading.Event()

    def view(gateway, request, arrived_at):
        answered.append(request.path)
        if request.path == "/slow/":
            may_go_on.wait(30)
        return redirect("/questions/") if request.path == "/start/" else HttpResponse()

    monkeypatch.setattr("roofmark.gateway.PAGE_THREADS", 1)
    monkeypatch.setattr("roofmark.gateway.PLACE_KEPT_SECONDS", 60)
    monkeypatch.setattr(Gateway, "_run", view)
    gateway = Gateway(Backlog())

    async def get(path):
        scope = {"type": "http", "method": "GET", "path": path, "headers": [], "client": ("127.0.0.1", 1)}
        await gateway(scope, no_body, asyncio.Queue().put)

    async def crowd():
        await get("/start/")
        waiting = [asyncio.create_task(get("/slow/"))]
        while "/slow/" not in answered:
            await asyncio.sleep(0.01)
        waiting += [asyncio.create_task(get(path)) for path in ("/first/", "/second/", "/questions/")]
        await asyncio.sleep(0.05)
        may_go_on.set()
        await asyncio.gather(*waiting)

    asyncio.run(crowd())
    assert answered == ["/start/", "/slow/", "/questions/", "/first/", "/second/"]


def test_saves_are_asked_to_rest_from_when_many_queue_until_well_after(monkeypatch, time_machine):
    may_go_on = threading.Semaphore(0)
    time_machine.move_to(timezone.now(), tick=False)
    monkeypatch.setattr(Gateway, "_run", lambda *request: may_go_on.acquire(timeout=30) and HttpResponse())
    gateway = Gateway(Backlog())

    async def longest_rest(method, count):
        scope, sent = {"method": method, "path": "/", "headers": []}, asyncio.Queue()
        requests = [asyncio.create_task(gateway(scope, no_body, sent.put)) for _ in range(count)]
        await asyncio.sleep(0)
        rests = []
        for _ in requests:
            may_go_on.release()
            head, _ = await sent.get(), await sent.get()
            rests.append(float(dict(head["headers"]).get(b"Next-Save-After", 0)))
        return max(rests)

    assert asyncio.run(longest_rest("GET", 50)) == asyncio.run(longest_rest("PUT", 5)) == 0
    assert 10 <= asyncio.run(longest_rest("PUT", 50)) <= 20
    time_machine.shift(20)
    assert 5 <= asyncio.run(longest_rest("PUT", 1)) <= 10
    time_machine.shift(60)
    assert asyncio.run(longest_rest("PUT", 1)) == 0


def test_requests_that_wait_hold_up_no_other_and_leave_no_thread_behind():
    threads, is_ready = Threads(1, "patient"), threading.Event()

    async def crowd():
        waiting = [
            asyncio.create_task(threads.run(lambda: wait_until(is_ready.is_set, PATIENCE), timezone.now()))
            for _ in range(20)
        ]
        await asyncio.sleep(0)
        await threads.run(is_ready.set, timezone.now())
        return await asyncio.gather(*waiting)

    assert asyncio.run(crowd()) == 20 * [True]
    wait_for(lambda: [each.name for each in threading.enumerate()].count("patient") == 1)


def test_a_slow_server_holds_up_only_the_request_that_calls_it():
    threads = Threads(1, "calling")

    def answer():
        with slow_server.accept()[0] as connection:
            connection.recv(4096)
            connection.sendall(b"HTTP/1.1 204 No Content\r\n\r\n")

    async def both():
        call = partial(http.send, "GET", f"http://127.0.0.1:{slow_server.getsockname()[1]}/")
        return await asyncio.gather(threads.run(call, timezone.now()), threads.run(answer, timezone.now()))

    with socket.create_server(("127.0.0.1", 0)) as slow_server:
        assert asyncio.run(both())[0].status == 204


def test_past_the_limit_a_request_gives_up_instead_of_waiting(monkeypatch):
    monkeypatch.setattr("jobs.threads.MOST_WAITING", 0)
    looks = iter([False, True])
    waiting = Threads(1, "full").run(lambda: wait_until(lambda: next(looks), PATIENCE), timezone.now())
    assert asyncio.run(waiting) is False
