"""Filing knowledge in the wiki: what is about to be written, and what was."""

from typing import NamedTuple

from wikichat.model.errors import WikichatError

CHAT_LINK = "wikichat:/"
"""Followed by a route. Unlike a link to the chat's file, it holds when the chat is moved."""


def chat_link(chat_id: str, node_id: str | None = None) -> str:
    return f"{CHAT_LINK}/chat/{chat_id}" + (f"/{node_id}" if node_id else "")


class PageForm(NamedTuple):
    """What the user says about an answer that is saved as a page."""

    title: str
    slug: str
    type: str
    tags: tuple[str, ...] = ()
    private: bool = False


class NameTakenError(WikichatError):
    def __init__(self, slug: str, path: str, free_slug: str) -> None:
        super().__init__(f"There is already a page named “{slug}”.", "Append to it, or choose another name.")
        self.path = path
        self.free_slug = free_slug


class PageChange(NamedTuple):
    path: str
    slug: str
    title: str
    type: str
    summary: str
    """For the page's line in the index."""
    before: str | None
    """None for a new page."""
    after: str
    contradicts: bool = False


class Estimate(NamedTuple):
    """What an ingest will send and receive, in tokens, leaving out the parts that were read before."""

    model: str
    parts: int
    parts_done: int
    prompt_tokens: int
    reply_tokens: int
    filed_as: str = ""
    """The source's page, if the wiki has all of this source already."""


class Usage(NamedTuple):
    tokens: int = 0
    cost: float = 0
