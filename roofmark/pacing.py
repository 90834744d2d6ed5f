"""How long a web process that has fallen behind asks each page to wait between routine saves."""

import math
import random
from datetime import timedelta

from django.utils import timezone

# A slow request or two is no reason to make a small class wait to see "Saved".
BEHIND_FROM_SAVES = 10
REST_SECONDS_PER_SAVE = 0.5
SHORTEST_REST_SECONDS, LONGEST_REST_SECONDS = 2, 20
# A queue empties as soon as people rest. If the rest ended with it, they would all be back within seconds.
HALF_LIFE = timedelta(seconds=20)


class SavePacer:
    def __init__(self) -> None:
        self._rest, self._set_at = 0.0, timezone.now()

    def seconds_to_rest(self, saves_queued: int) -> float | None:
        """More, the longer that the queue has been lately. Jitter keeps a class from coming back at once."""
        now = timezone.now()
        # A clock that is set back must not make the rest grow.
        fading = self._rest * math.exp2(-abs(now - self._set_at) / HALF_LIFE)
        needed = REST_SECONDS_PER_SAVE * saves_queued if saves_queued >= BEHIND_FROM_SAVES else 0
        self._rest, self._set_at = min(max(fading, needed), LONGEST_REST_SECONDS), now
        return self._rest * random.uniform(0.5, 1) if self._rest >= SHORTEST_REST_SECONDS else None
