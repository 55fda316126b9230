"""An answer's receipt, checked against the wiki as it is now and put into words."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING, NamedTuple

from wikichat.controller.wording import counted
from wikichat.formats.page import stem_of
from wikichat.formats.wikilinks import find_links
from wikichat.model.receipt import Place, Receipt, Source, receipt_of
from wikichat.model.settings import QUOTES
from wikichat.model.tree import MessageNode

if TYPE_CHECKING:
    from wikichat.controller.app import App
    from wikichat.store.pages import PageStore


class SentPage(NamedTuple):
    title: str
    path: str | None
    """Where it is now, or None if it is gone."""
    places: list[Place]
    cited: bool
    partial: bool


class Statement(NamedTuple):
    pages: list[SentPage]
    missing: list[str]
    """What the answer cites that is not in the wiki."""
    notes: list[str]
    """What was cut or summarised."""
    figures: list[tuple[str, str]]


async def statement_of(app: App, node: MessageNode) -> Statement:
    await app.indexer.pages_ready.wait()
    return await asyncio.to_thread(_statement, app.workspace.pages, node)


def _statement(pages: PageStore, node: MessageNode) -> Statement:
    receipt = receipt_of(node) or Receipt()
    cited = {link.target: pages.resolve(link.target) for link in find_links(node.text) if link.target}
    records = pages.wiki().records

    def sent(source: Source) -> SentPage:
        path = pages.resolve(source.path) or pages.resolve(stem_of(source.path))
        title = records[path].facts.title if path and path in records else stem_of(source.path)
        return SentPage(
            title, path, list(source.places), bool(path) and path in cited.values(), source.partial
        )

    missing = [target for target, path in cited.items() if path is None]
    return Statement(list(map(sent, receipt.sources)), missing, _notes(receipt), _figures(node, receipt))


def _notes(receipt: Receipt) -> list[str]:
    possible = (
        (receipt.summarised, f"The first {counted(receipt.summarised, 'message')} went as a summary."),
        (receipt.left_out, f"{counted(receipt.left_out, 'earlier message')} had to be left out."),
        (receipt.verbatim, f"{counted(receipt.verbatim, 'earlier message')} went word for word."),
        (
            receipt.withheld,
            f"{counted(receipt.withheld, 'answer')} stayed back, for drawing on a private page.",
        ),
        (receipt.index_cut, "The wiki’s index was too long, so only its most relevant lines went."),
        (receipt.shrunk, "The server refused the first prompt as too long, so a shorter one was sent."),
    )
    return [note for applies, note in possible if applies]


def _figures(node: MessageNode, receipt: Receipt) -> list[tuple[str, str]]:
    prompt = f"{receipt.prompt_tokens:,}" if receipt.prompt_tokens else f"about {receipt.estimate:,}"
    possible = (
        (node.model, "Model", "None: quotes from your wiki" if node.model == QUOTES else node.model),
        (receipt.window, "Context", counted(receipt.window, "token")),
        (receipt.prompt_tokens or receipt.estimate, "Sent", f"{prompt} tokens"),
        (receipt.cached_tokens, "From the cache", counted(receipt.cached_tokens or 0, "token")),
        (receipt.completion_tokens, "Written", counted(receipt.completion_tokens or 0, "token")),
        (receipt.cost is not None, "Cost", dollars(receipt.cost or 0)),
    )
    return [(name, value) for known, name, value in possible if known]


def dollars(cost: float) -> str:
    """An answer often costs less than a cent."""
    if 0 < cost < 0.0001:
        return "under $0.0001"
    return f"${cost:,.4f}" if 0 < cost < 0.1 else f"${cost:,.2f}"
