"""A path's messages as a model may see them."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import starmap

from wikichat.llm.provider import Turn
from wikichat.model.receipt import marked_paths
from wikichat.model.settings import QUOTES
from wikichat.model.tree import MessageNode
from wikichat.store.pages import PageStore

WITHHELD = "(This answer is withheld.)"

# Looser than `find_links`, since it counts code too, and quick enough for every message of a long chat.
_LINK_TARGET = re.compile(r"\[\[([^\[\]|#\\\n]+)")


def privacy_check(pages: PageStore) -> Callable[[str, str], bool | None]:
    """Tells by its name and marks whether a page that was once sent may still be, or None if it is gone."""
    excluded, wiki = pages.exclusions(), pages.wiki()

    allowed = cache(lambda path: pages.is_shareable(path, excluded))

    @cache
    def shareable(page: str, marks: str) -> bool | None:
        named = pages.resolve(page) or pages.resolve(page.rpartition("/")[2])  # It may have been moved.
        verdicts = [allowed(named)] if named else []
        own = wiki.records[page].facts.marks if page in wiki.records else ""
        for mark in marks.split():
            # A line that an open page has too, such as a template's, gives nothing away.
            if mark not in own and (holders := wiki.by_mark.get(mark)):
                verdicts.append(any(map(allowed, holders)))
        return all(verdicts) if verdicts else None

    return shareable


def withheld_answers(path: Iterable[MessageNode], pages: PageStore) -> set[str]:
    """The answers that were given or cite a page which is now private, and so may quote it."""
    shareable = privacy_check(pages)

    def is_withheld(node: MessageNode) -> bool:
        given = set(starmap(shareable, marked_paths(node)))
        # A page that is gone may have been rewritten and hidden, and quotes are its very words.
        if False in given or (None in given and node.model == QUOTES):
            return True
        return any(shareable(target, "") is False for target in _LINK_TARGET.findall(node.text))

    return {node.id for node in path if node.role == "assistant" and is_withheld(node)}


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
