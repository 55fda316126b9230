"""Deleted chats and pages, which wait in the vault's trash for a while."""

from typing import Literal, NamedTuple

DAYS_KEPT = 30


class TrashItem(NamedTuple):
    kind: Literal["chats", "wiki"]
    name: str
    """Of its file in the trash."""
    title: str
    path: str
    """Where it was, relative to the vault."""
    deleted: str
    chat: str = ""
    """A deleted chat's id."""
