"""What a search of the chats finds."""

from typing import NamedTuple

from wikichat.model.tree import Role


class SearchHit(NamedTuple):
    chat: str
    node: str | None
    """The message that matched. Where only the title did, the chat's first message."""
    title: str
    role: Role | None
    """None where only the title matched."""
    at: str
    snippet: str
    spans: tuple[tuple[int, int], ...]
    """The start and end of each part of `snippet` to highlight."""
    folder: str
