"""Going through a whole export: each chat in it, and what is wrong with the rest."""

import io
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from wikichat.exchange.history import chatgpt, claude, open_webui
from wikichat.exchange.history.conversation import Conversation, to_chat
from wikichat.exchange.history.download import DOWNLOAD_AGAIN, UNREADABLE, Part, open_download
from wikichat.exchange.history.fields import Fields, fields, items, text
from wikichat.exchange.history.json_records import BadJsonError, json_records
from wikichat.model.chat import Chat
from wikichat.model.errors import WikichatError
from wikichat.model.importing import Skipped
from wikichat.model.progress import Problem, Progress, no_progress

STRANGERS_ALLOWED = 100
"""A file with this many records before its first conversation is about something else."""

_READERS = (chatgpt.read, claude.read, open_webui.read)


class Found(NamedTuple):
    source: str
    chat: Chat
    attachments: list[str]
    """The files that could not be carried over."""


def read_export(path: Path, progress: Progress = no_progress) -> Iterator[Found | Skipped | Problem]:
    """Raises if there is no conversation in it at all. Progress is in bytes."""
    with open_download(path) as download:
        reading = _Reading(download.parts, progress)
        for part in download.parts:
            yield from reading.read(part)
    problems = [*download.problems, *reading.problems]
    if not reading.conversations and problems:
        raise WikichatError(f"{problems[0].path}: {problems[0].message}", problems[0].next_step)
    if not reading.conversations:
        raise WikichatError(
            f"{path.name or path} holds no ChatGPT, Claude or Open WebUI chats.",
            "Choose the ZIP, folder or JSON file as you downloaded it.",
        )
    yield from problems


class _Reading:
    def __init__(self, parts: list[Part], progress: Progress) -> None:
        self.conversations = 0
        self.problems: list[Problem] = []
        self._names = {_base_name(part.name) for part in parts}
        self._progress = progress
        self._total = sum(part.size for part in parts)
        self._done = 0

    def read(self, part: Part) -> Iterator[Found | Skipped]:
        before = self.conversations
        strangers: list[Skipped] = []

        def matters() -> bool:
            """Exports also hold settings and uploads, whose flaws are not ours to report."""
            named_so = _base_name(part.name).startswith(("conversations", "chat-export"))
            return named_so or self.conversations > before or len(self._names) == 1

        for number, record in enumerate(map(fields, self._records(part, matters)), 1):
            if conversation := next(filter(None, (read(record) for read in _READERS)), None):
                self.conversations += 1
                yield _outcome(conversation)
            elif not self._is_manifest(record, part):
                title = text(record.get("title"), record.get("name"), f"Record {number} of {part.name}")
                strangers.append(Skipped(_shown(title), "Not a conversation in a known format."))
            if self.conversations > before:
                yield from strangers
                strangers.clear()
            elif number >= STRANGERS_ALLOWED:
                break
        if strangers and matters() and len(self._names) > 1:
            self.problems.append(Problem(part.name, "It holds no conversations in a known format."))
        self._done += part.size
        self._progress(self._done, self._total)

    def _records(self, part: Part, matters: Callable[[], bool]) -> Iterator[Any]:
        try:
            with io.TextIOWrapper(part.open(), "utf-8-sig", newline="") as file:
                for record in json_records(file):
                    self._progress(self._done + file.buffer.tell(), self._total)
                    yield record
        except UNREADABLE as error:
            if matters():
                self.problems.append(_problem(part.name, error))

    def _is_manifest(self, record: Fields, part: Part) -> bool:
        """Note what a manifest says is missing: Claude's chats themselves, or a part of ChatGPT's."""
        if "data_files" in record and not any(name.startswith("conversations") for name in self._names):
            advice = "Download conversations-000.zip from the link in it, and import that."
            self.problems.append(
                Problem(part.name, "It is Claude's list of downloads, not the chats.", advice)
            )
        listed = fields(fields(record.get("logical_files")).get("conversations.json")).get("files")
        for name in (text(entry, fields(entry).get("path")) for entry in items(listed)):
            if name and _base_name(name) not in self._names:
                self.problems.append(
                    Problem(_shown(name), "This part of the export is missing.", DOWNLOAD_AGAIN)
                )
        return "data_files" in record or "logical_files" in record


def _outcome(conversation: Conversation) -> Found | Skipped:
    if chat := to_chat(conversation):
        attachments = [_shown(name) for step in conversation.steps if step.role for name in step.attachments]
        return Found(conversation.source, chat, attachments)
    return Skipped(_shown(conversation.title) or "Untitled", "No messages.")


def _problem(name: str, error: Exception) -> Problem:
    if isinstance(error, BadJsonError):
        return Problem(name, f"The file {error}.", DOWNLOAD_AGAIN)
    if isinstance(error, UnicodeError):
        return Problem(name, "The file is not a ZIP or UTF-8 text.", "Use the export as it was downloaded.")
    return Problem(name, f"The file could not be read ({error}).", DOWNLOAD_AGAIN)


def _base_name(name: str) -> str:
    return PurePosixPath(name).name.lower()


def _shown(name: str) -> str:
    """A name for a report: short, on one line, and unable to send commands to a terminal."""
    return "".join(filter(str.isprintable, " ".join(name[:200].split())))
