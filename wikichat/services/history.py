"""A path's messages as a model may see them."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache

from wikichat.llm.provider import Turn
from wikichat.model.receipt import source_paths
from wikichat.model.settings import QUOTES
from wikichat.model.tree import MessageNode
from wikichat.store.pages import PageStore

WITHHELD = "(This answer is withheld.)"


def privacy_check(pages: PageStore) -> Callable[[str], bool | None]:
    """Tells whether a page that was once sent may still be, or with None that it is gone."""
    excluded = pages.exclusions()

    @cache
    def shareable(path: str) -> bool | None:
        if pages.is_shareable(path, excluded):
            return True
        found = pages.resolve(path) or pages.resolve(path.rpartition("/")[2])  # It may have been moved.
        return pages.is_shareable(found, excluded) if found else None

    return shareable


def withheld_answers(path: Iterable[MessageNode], pages: PageStore) -> set[str]:
    """The answers that were given a page which is now private, and so may quote it."""
    shareable = privacy_check(pages)

    def is_withheld(node: MessageNode) -> bool:
        states = set(map(shareable, source_paths(node)))
        # A page that is gone may have been renamed and hidden, and quotes are its very words.
        return False in states or (None in states and node.model == QUOTES)

    return {node.id for node in path if node.details and is_withheld(node)}


def shareable_turns(path: Sequence[MessageNode], withheld: set[str]) -> list[Turn]:
    return [Turn(node.role, WITHHELD if node.id in withheld else node.text) for node in path]


def alternating(turns: Iterable[Turn]) -> list[Turn]:
    """Strict turns that start with the user's, as some chat templates insist."""
    merged: list[Turn] = []
    for turn in turns:
        if not turn.content.strip():
            continue
        if merged and merged[-1].role == turn.role:
            merged[-1] = Turn(turn.role, f"{merged[-1].content}\n\n{turn.content}")
        else:
            merged.append(turn)
    if merged and merged[0].role == "assistant":
        merged.insert(0, Turn("user", "(The conversation continues.)"))
    return merged


def transcript_entry(turn: Turn) -> str:
    """One message, for a model that reads the chat as a document."""
    return f"{turn.role.capitalize()}: {turn.content}\n\n"
