"""The outcome of checking a vault, its index and its model."""

from typing import NamedTuple

from wikichat.model.progress import Problem


class Check(NamedTuple):
    name: str
    """Vault, Chats, Pages, Index or Model."""
    summary: str
    problems: tuple[Problem, ...] = ()
