"""Having a model read a source to its end, one part at a time."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from wikichat.formats.wikilinks import find_links
from wikichat.llm.provider import ProviderError, Request, Turn
from wikichat.model.errors import WikichatError
from wikichat.model.filing import Estimate, Usage
from wikichat.model.progress import Progress, no_progress
from wikichat.services.budget import BYTES_PER_TOKEN, MAX_REPLY, WIKI_CHARACTERS, clip, size_of, split
from wikichat.services.completion import complete
from wikichat.services.context import fitting, pages_text, tagged
from wikichat.services.history import privacy_check
from wikichat.services.ingest.findings import INSTRUCTIONS, Finding, Findings, parse_findings, schema
from wikichat.services.ingest.sources import Source, digest
from wikichat.services.models import OpenModel
from wikichat.services.retrieve import Retriever
from wikichat.store.finished_parts import FinishedParts

MAX_PART = 8_000
"""Tokens. A model that is given more at once notes less of it."""
MIN_WINDOW = 2_000
MAX_RULES = 4_000
MARGIN = 150
"""Tokens for tags, the source's title, and a request to repair a reply."""
TOKENS_PER_PAGE = 250


class Reading:
    """One source and one model. Running it again, or a new one like it, goes on from the finished parts."""

    def __init__(
        self,
        source: Source,
        model: OpenModel,
        rules: str,
        retriever: Retriever,
        finished: FinishedParts,
        fresh: bool,
    ) -> None:
        if model.window < MIN_WINDOW:
            raise WikichatError(
                f"The context of {model.model}, {model.window:,} tokens, is too small for ingest.",
                f"Choose a model with at least {MIN_WINDOW:,}.",
            )
        self.source = source
        self.usage = Usage()
        self._model = model
        self._retriever = retriever
        self._finished = finished
        self._shareable = privacy_check(retriever.pages)
        self._reply = min(model.window // 4, MAX_REPLY)
        pages = min(max(self._reply // TOKENS_PER_PAGE, 2), 12)
        self._schema = schema(pages if model.connection.local else None)
        self._system = INSTRUCTIONS.format(pages=pages, words=min(self._reply // 4, 1500))
        if rules:
            rules = tagged("rules", clip(rules, min(model.window // 8, MAX_RULES)))
            self._system += f"\n\nThe owner's rules for the wiki, to follow within that format:\n{rules}"
        room = model.window - self._reply - size_of(self._system) - MARGIN
        part = min(room * 3 // 5, MAX_PART)
        self._wiki = min(room - part, WIKI_CHARACTERS // BYTES_PER_TOKEN // 2)
        self._parts = split(source.text, part)
        # Old findings would bring back what the user has since corrected, deleted or made private.
        self._needless = source.is_filed and not fresh
        self._found = [None if fresh or self._needless else self._recall(part) for part in self._parts]

    @property
    def estimate(self) -> Estimate:
        unread = [] if self._needless else [p for p, f in zip(self._parts, self._found, strict=True) if not f]
        return Estimate(
            self._model.model,
            len(self._parts),
            len(self._parts) - len(unread),
            sum(size_of(self._system) + self._wiki + size_of(part) for part in unread),
            sum(min(self._reply // 2, TOKENS_PER_PAGE + size_of(part)) for part in unread),
            self.source.page.slug if self.source.page and self.source.is_filed else "",
        )

    async def run(self, progress: Progress = no_progress) -> list[Findings]:
        """Cancel its task to stop it. A source that the wiki has already is not read again."""
        if self._needless:
            return []
        for number, part in enumerate(self._parts):
            progress(number, len(self._parts))
            if not self._found[number]:
                self._found[number] = found = await self._read(part, number)
                await asyncio.to_thread(self._finished.put, self._key(part), found)
        progress(len(self._parts), len(self._parts))
        return [found for found in self._found if found]

    def _key(self, part: str) -> str:
        return digest(self._model.model, self._system, part)

    def _recall(self, part: str) -> Findings | None:
        match self._finished.get(self._key(part)):
            # What was written with a page in view may repeat it, and the page may be private by now.
            case [summary, pages, shown] if all(self._shareable(path, "") for path in shown):
                return Findings(summary, tuple(Finding(*page) for page in pages), tuple(shown))
        return None

    async def _read(self, part: str, number: int) -> Findings:
        try:
            return await self._ask(part, number, self._wiki)
        except ProviderError as error:
            if error.kind != "overflow":
                raise
        halves = [
            await self._ask(half, number, self._wiki // 3) for half in split(part, size_of(part) // 2 + 2)
        ]
        return Findings(
            " ".join(half.summary for half in halves),
            tuple(page for half in halves for page in half.pages),
            tuple(path for half in halves for path in half.shown),
        )

    async def _ask(self, part: str, number: int, wiki: int) -> Findings:
        prompt, shown = await asyncio.to_thread(self._prompt, part, number, wiki)
        model = self._model
        request = Request(
            model.model, self._system, [Turn("user", prompt)], self._reply, model.window, self._schema
        )
        try:
            return (await self._findings(request))._replace(shown=shown)
        except ValueError as fault:
            repair = f"{prompt}\n\nYour first reply was refused: {fault}. Reply again, in JSON alone."
        try:
            return (await self._findings(replace(request, turns=[Turn("user", repair)])))._replace(
                shown=shown
            )
        except ValueError as fault:
            raise WikichatError(
                f"The model's reply to part {number + 1} of {len(self._parts)} could not be used: {fault}.",
                "No page was changed. Try again, or choose a more capable model.",
            ) from None

    async def _findings(self, request: Request) -> Findings:
        text, finish = await complete(self._model.provider, request)
        tokens = (finish.prompt_tokens or 0) + (finish.completion_tokens or 0)
        self.usage = Usage(self.usage.tokens + tokens, self.usage.cost + (finish.cost or 0))
        if finish.truncated:
            raise ValueError("it was too long, and was cut off")
        return parse_findings(text)

    def _prompt(self, part: str, number: int, wiki: int) -> tuple[str, tuple[str, ...]]:
        proposed = clip(", ".join(_titles(self._found[:number])), wiki // 8)
        index = self._retriever.catalogue(wiki // 4, part)
        passages = fitting(
            lambda characters: self._retriever.find(part, (), budget=characters),
            wiki - size_of(index) - size_of(proposed),
            WIKI_CHARACTERS,
        )
        position = f"{number + 1} of {len(self._parts)}" if len(self._parts) > 1 else ""
        pieces = [
            index and tagged("index", index),
            pages_text(passages),
            proposed and f"Pages proposed for earlier parts, which you can add to: {proposed}",
            tagged("source", part, title=clip(self.source.title, 40), part=position),
            "Record what this source says.",
        ]
        listed = filter(None, (self._retriever.pages.resolve(link.target) for link in find_links(index)))
        shown = dict.fromkeys([*(passage.path for passage in passages), *listed])
        return "\n\n".join(filter(None, pieces)), tuple(shown)


def _titles(found: Sequence[Findings | None]) -> list[str]:
    """Latest first."""
    return list(dict.fromkeys(page.title for part in reversed(found) if part for page in part.pages))
