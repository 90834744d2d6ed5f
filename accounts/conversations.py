"""Attaching a conversation with an AI assistant, where a screening's policy asks for it."""

from datetime import datetime, timedelta

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from accounts.edits import storable
from accounts.models import AiPolicy, Cohort, Conversation, User
from accounts.models.conversation import MAX_NAME_CHARS
from accounts.refusals import ConflictError, RefusalError, TooLargeError
from accounts.sitting import Sitting
from grader.evidence.parsing import decode
from jobs.arrivals import arrival_time
from labkit.units import KIB, format_bytes

# Long enough to export a conversation after the clock has stopped, and too short to stage a new one.
TIME_TO_ATTACH = timedelta(minutes=30)
# Some hours of talk, with its code.
MAX_BYTES = 512 * KIB
MOST_CONVERSATIONS = 10
TOO_LARGE = f"This is over {format_bytes(MAX_BYTES)}. Attach it in parts."
NOT_TEXT = "This file is not text. Export the conversation as text or Markdown, or paste it."


def attaching_closes_at(sitting: Sitting) -> datetime | None:
    return sitting.screening_ends_at and sitting.screening_ends_at + TIME_TO_ATTACH


def why_not_attached(sitting: Sitting) -> str:
    """Empty if they can attach one now."""
    membership, cohort = sitting.membership, sitting.cohort
    if not cohort.is_screening or membership.ai_policy != AiPolicy.WITH_CONVERSATION:
        return f"{cohort} does not ask for a conversation."
    if not membership.is_current:
        return f"{cohort} takes no more work from you."
    if not membership.briefed_at:
        return "Start the work first. You can attach a conversation from then on."
    if (closes_at := attaching_closes_at(sitting)) and arrival_time() > closes_at:
        return f"The time to attach a conversation ended on {cohort.in_words(closes_at)}."
    return ""


@transaction.atomic
def attach_conversation(
    user: User, cohort: Cohort, text: str, file: "UploadedFile[bytes] | None"
) -> Conversation:
    """From one of `text` and `file`. Attaching the same again gives the one that is stored."""
    user.lock()
    membership = cohort.memberships.get(user=user)
    if reason := why_not_attached(Sitting(membership)):
        raise ConflictError(reason)
    if file and text.strip():
        raise RefusalError("Paste the conversation or choose a file, and attach the other afterwards.")
    text = storable(_text_of(file) if file else text)
    if not text.strip():
        raise RefusalError(
            "There is nothing to attach. Paste the conversation, or choose a file that has it."
        )
    if len(text.encode()) > MAX_BYTES:
        raise TooLargeError(TOO_LARGE)
    if same := membership.conversations.filter(text=text).first():
        return same
    if membership.conversations.count() >= MOST_CONVERSATIONS:
        raise ConflictError(f"You have attached {MOST_CONVERSATIONS} conversations, which is the limit.")
    name = storable(file.name or "")[-MAX_NAME_CHARS:] if file else ""
    return membership.conversations.create(file_name=name, text=text, created_at=arrival_time())


def _text_of(file: "UploadedFile[bytes]") -> str:
    data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise TooLargeError(TOO_LARGE)
    text = decode(data)
    # A PDF may hold no NUL, which gives away every other binary format.
    if "\0" in text or text.startswith("%PDF"):
        raise RefusalError(NOT_TEXT)
    return text
