"""Making members' digests in the background, and asking them whose work is worth reading.

The work of a member who has no current digest is always read, so a digest changes only the time taken.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import timedelta
from hashlib import blake2b
from itertools import groupby
from operator import attrgetter
from typing import Any
from zlib import crc32

import numpy as np
from django.db import connection
from django.db.models import F, QuerySet
from django.utils import timezone
from numpy.typing import NDArray

from accounts.models import Cohort, Membership
from assess.models import AttemptQuestion
from grader.likeness import SOURCES_COMPARED, Code, Prose, Run, Writing
from review.screening.models import Digest
from review.screening.writings import CODE, Subject, answers_by, labs_by

# Marking changes someone's work many times in a row, and a new row may have missed a change in flight.
SETTLED_AFTER = timedelta(seconds=30)
MADE_AT_ONCE = 100
# Two strangers often share one run of words.
LEAST_RUNS_SHARED = 2
FILTER_BITS = 22

Hashes = NDArray[np.uint32]
# A question's id, its part's, and the unit of that part's key.
Blank = tuple[str, str, str]
# One entry of `Digest.keys`.
KEY = np.dtype([("blank", "<u8"), ("value", "<f8")])


def make_some_digests() -> int:
    """Returns how many it made."""
    lacking = Membership.objects.filter(digest=None).values_list("pk", flat=True)
    Digest.objects.bulk_create([Digest(membership_id=pk) for pk in lacking], ignore_conflicts=True)
    settled = Digest.objects.filter(outdated_at__lte=timezone.now() - SETTLED_AFTER)
    batch = settled.select_related("membership__cohort").order_by("membership__cohort")[:MADE_AT_ONCE]
    for cohort, digests in groupby(batch, attrgetter("membership.cohort")):
        _make(cohort, {digest.membership.user_id: digest for digest in digests})
    return len(batch)


def _make(cohort: Cohort, digests: Mapping[int, Digest]) -> None:
    runs = defaultdict(list)
    in_labs = labs_by(cohort, digests)
    for subject, writings in (answers_by(cohort, digests) | in_labs).items():
        kind = Code() if subject in in_labs and subject[1] == CODE else Prose()
        for writing in writings:
            runs[writing.author].append(_hashes(subject, kind.sampled_runs(writing.text)).tobytes())
    keys = _keys_dealt_to(cohort, digests)
    for user_id, digest in digests.items():
        unchanged = Digest.objects.filter(pk=digest.pk, outdated_at=digest.outdated_at)
        unchanged.update(outdated_at=None, runs=b"".join(runs[user_id]), keys=keys[user_id])


def _hashes(subject: Subject, runs: Iterable[Run]) -> Hashes:
    salt = crc32(" ".join(subject).encode())
    return np.fromiter({crc32(" ".join(run).encode(), salt) for run in runs}, "<u4")


def _keys_dealt_to(cohort: Cohort, users: Collection[int], **only: Any) -> dict[int, bytes]:
    asked = AttemptQuestion.objects.filter(attempt__cohort=cohort, attempt__candidate__in=users, **only)
    keys: dict[int, bytes] = defaultdict(bytes)
    for user_id, question, parts in asked.values_list(
        "attempt__candidate", "content_id", F("snapshot__parts")
    ):
        dealt = [(_hash_of(blank), key) for blank, key in numeric_keys(question, parts)]
        keys[user_id] += np.array(dealt, KEY).tobytes()
    return keys


def numeric_keys(question: str, parts: Iterable[Mapping[str, Any]]) -> list[tuple[Blank, float]]:
    """`parts` are as a snapshot stores them."""
    numeric = (part for part in parts if part["type"] == "quantity")
    return [((question, part["id"], part["unit"]), part["key"]) for part in numeric]


def _hash_of(blank: Blank) -> np.uint64:
    """Wide enough that no two collide, since a key that is found is not checked again."""
    return np.uint64(int.from_bytes(blake2b(" ".join(blank).encode(), digest_size=8).digest()))


def _fetch_bytes(rows: QuerySet[Digest, Any]) -> list[tuple[int, bytes, bytes]]:
    if connection.vendor != "postgresql":
        return list(rows)
    # Django's own cursor has these megabytes sent in hexadecimal, which takes three times as long.
    import psycopg

    connection.ensure_connection()
    with connection.wrap_database_errors, psycopg.Cursor(connection.connection) as cursor:
        return cursor.execute(*rows.query.sql_with_params(), binary=True).fetchall()


class Digests:
    """One cohort's."""

    def __init__(self, cohort: Cohort) -> None:
        self._cohort = cohort
        current = Digest.objects.filter(membership__cohort=cohort, outdated_at=None)
        rows = _fetch_bytes(current.values_list("membership__user", "runs", "keys"))
        self._runs = {user_id: np.frombuffer(runs, "<u4") for user_id, runs, _ in rows}
        self._keys = {user_id: keys for user_id, _, keys in rows}
        self.undigested = set(cohort.memberships.values_list("user", flat=True)) - self._runs.keys()

    def holders_of_keys(self, blanks: Collection[Blank]) -> dict[Blank, dict[float, set[int]]]:
        """Each key that was dealt for these, with the members who had it."""
        if not blanks:
            return {}
        questions = {question for question, _, _ in blanks}
        by_user = self._keys | _keys_dealt_to(self._cohort, self.undigested, content_id__in=questions)
        keys = np.frombuffer(b"".join(by_user.values()), KEY)
        users = np.repeat(list(by_user), [len(own) // KEY.itemsize for own in by_user.values()])
        holders: dict[Blank, dict[float, set[int]]] = {blank: defaultdict(set) for blank in blanks}
        for blank, by_key in holders.items():
            is_for_it = keys["blank"] == _hash_of(blank)
            values, dealt_to = keys["value"][is_for_it].tolist(), users[is_for_it].tolist()
            for key, user_id in zip(values, dealt_to, strict=True):
                by_key[key].add(user_id)
        return holders

    def likeliest_sources(
        self, sought: Sequence[tuple[Subject, Writing, set[Run]]]
    ) -> dict[Subject, set[int]]:
        """The other members who share the most of each writing's runs."""
        wanted = [_hashes(subject, runs) for subject, _, runs in sought]
        hashes, holders = self._holders_of(np.concatenate([np.empty(0, "<u4"), *wanted]))
        sources: dict[Subject, set[int]] = defaultdict(set)
        for (subject, writing, _), own in zip(sought, wanted, strict=True):
            spans = zip(hashes.searchsorted(own), hashes.searchsorted(own, "right"), strict=True)
            found = np.concatenate(
                [holders[:0], *(holders[start:end] for start, end in spans if end > start)]
            )
            users, shared = np.unique(found[found != writing.author], return_counts=True)
            most = np.argsort(-shared, kind="stable")[:SOURCES_COMPARED]
            sources[subject] |= set(users[most[shared[most] >= LEAST_RUNS_SHARED]].tolist())
        return sources

    def _holders_of(self, wanted: Hashes) -> tuple[Hashes, NDArray[np.int64]]:
        """Sorted hashes, among which are all the wanted that anyone holds, and the holder of each."""
        # A large cohort holds millions. Their leading bits rule nearly all out, far sooner than a sort.
        may_be_wanted, shift = np.zeros(2**FILTER_BITS, bool), np.uint32(32 - FILTER_BITS)
        may_be_wanted[wanted >> shift] = True
        by_user = [runs[may_be_wanted.take(runs >> shift)] for runs in self._runs.values()]
        held = np.concatenate([wanted[:0], *by_user])
        holders = np.fromiter(self._runs, np.int64).repeat([len(own) for own in by_user])
        order = held.argsort()
        return held[order], holders[order]
