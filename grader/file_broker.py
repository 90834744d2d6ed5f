"""A kombu transport over a folder per queue, for running without Redis.

kombu's own filesystem transport lets a worker read a half-written message. Here a message appears
and is taken by renaming, which is atomic.
"""

import time
import uuid
from operator import attrgetter
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import virtual
from kombu.utils import json


class Channel(virtual.Channel):
    connection: Any

    def _folder(self, queue: str) -> Path:
        folder = Path(self.connection.client.transport_options["folder"], queue)
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def _messages(self, queue: str) -> list[Path]:
        # Comparing a backlog's paths would take longer than doing a job.
        return sorted(self._folder(queue).glob("*.json"), key=attrgetter("name"))

    def _put(self, queue: str, message: dict[str, Any], **kwargs: Any) -> None:
        draft = self._folder(queue) / f"{time.time_ns()}-{uuid.uuid4().hex}.draft"
        try:
            draft.write_text(json.dumps(message))
            draft.replace(draft.with_suffix(".json"))
        finally:
            draft.unlink(missing_ok=True)

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        for waiting in self._messages(queue):
            try:
                taken = waiting.replace(waiting.with_suffix(".taken"))
            except FileNotFoundError:
                continue  # Another worker was quicker.
            text = taken.read_text()
            taken.unlink()
            return json.loads(text)
        raise Empty

    def _size(self, queue: str) -> int:
        return len(self._messages(queue))

    def _purge(self, queue: str) -> int:
        messages = self._messages(queue)
        for message in messages:
            message.unlink(missing_ok=True)
        return len(messages)


class Transport(virtual.Transport):
    Channel = Channel
    driver_type = driver_name = "filesystem"
    polling_interval = 0.05

    def drain_events(self, connection: Any, timeout: float | None = None) -> None:  # type: ignore[override]
        # Celery acknowledges only between drains, so its 2 s drain would idle a worker after each task.
        super().drain_events(connection, timeout=self.polling_interval)
