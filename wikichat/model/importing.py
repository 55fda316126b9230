"""What an export holds, and what importing it did."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from wikichat.model.progress import Problem


class Skipped(NamedTuple):
    title: str
    reason: str


class Attachment(NamedTuple):
    """A file that a chat mentions, and that could not be carried over."""

    name: str
    chat_title: str


@dataclass
class ImportReport:
    """Each chat counts once: as added, updated, unchanged or skipped."""

    sources: Counter[str] = field(default_factory=Counter)
    """How many chats the export has from each app."""
    messages: int = 0
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    skipped: list[Skipped] = field(default_factory=list)
    deleted_here: int = 0
    """How many of the skipped chats were imported before, and then deleted."""
    attachments: list[Attachment] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    """Files of the export that are missing, or could not be read to their end."""
    cancelled: bool = False
