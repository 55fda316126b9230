"""From the model that a chat names to a server that is ready to answer."""

import asyncio
import time
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from wikichat.llm.provider import Provider, ProviderError
from wikichat.model.address import is_local
from wikichat.model.presets import preset_for
from wikichat.model.settings import Connection, ModelRef, Offer
from wikichat.services.overrides import SERVERS_CHOICE, Setup, setup_from
from wikichat.store.keys import KeyStore
from wikichat.store.settings import SettingsStore

if TYPE_CHECKING:
    from wikichat.llm.http import HttpProvider

FALLBACK_WINDOW = 8192
FRESH_SECONDS = 300
"""How long what a server said about a model is relied on."""
GUESS_SECONDS = 30
"""Shorter, since LM Studio tells a size only once the first question has loaded the model."""


@dataclass(frozen=True)
class OpenModel:
    provider: Provider
    model: str
    """The name that its server knows it by."""
    window: int
    """Its context size in tokens."""
    connection: Connection
    window_is_guess: bool = False


class Models:
    def __init__(self, home: Path) -> None:
        self.settings = SettingsStore(home)
        self.keys = KeyStore(home)
        self._providers: dict[Connection, HttpProvider] = {}
        self._made: list[HttpProvider] = []
        self._opened: dict[str, tuple[float, OpenModel]] = {}
        self._setup: Setup | None = None

    def setup(self) -> Setup:
        if (current := setup_from(self.settings.load())) != self._setup:
            self.forget()
            self._setup = current
        return current

    def default_model(self) -> str:
        """The model for a new chat, as the chat records it."""
        return self.setup().default_model

    async def offers(self) -> list[Offer]:
        """What each connection has now. One that cannot be reached says why, and stops no other."""
        return list(await asyncio.gather(*map(self.offer, self.setup().connections)))

    async def offer(self, connection: Connection) -> Offer:
        try:
            names, problem = await (await self._provider(connection)).models(), ""
        except ProviderError as error:
            names, problem = [], str(error)
        return Offer(connection, tuple(sorted({*names, *connection.typed_models}, key=str.casefold)), problem)

    async def open(self, model: str) -> OpenModel:
        """Any model but `QUOTES`, which needs no server. A server that is down fails only when asked."""
        setup = self.setup()
        if (known := self._opened.get(model)) and known[0] > time.monotonic():
            return known[1]
        ref, unreachable = ModelRef.parse(model), None
        for connection in candidates(setup, ref):
            provider = await self._provider(connection)
            name = await only_model(provider) if model == SERVERS_CHOICE else ref.name
            own = connection.server == ref.server or connection == setup.named
            try:
                if not await serves(provider, name, own):
                    continue
                opened = sized(provider, name, setup.context, setup.context or await provider.window(name))
            except ProviderError:
                unreachable = unreachable or sized(provider, name, setup.context, None)
                if own:
                    break
                continue
            fresh_for = GUESS_SECONDS if opened.window_is_guess else FRESH_SECONDS
            self._opened[model] = time.monotonic() + fresh_for, opened
            return opened
        if unreachable:
            return unreachable
        raise unavailable(setup, ref)

    def forget(self) -> None:
        """Drop what was learned from the servers, after a change of key or settings."""
        # A reply may still be streaming through a provider, so they are closed only at the end.
        self._providers.clear()
        self._opened.clear()

    async def aclose(self) -> None:
        self.forget()
        while self._made:
            await self._made.pop().aclose()

    async def key_for(self, connection: Connection) -> str:
        setup = self.setup()
        if setup.key and setup.named and setup.named.base_url == connection.base_url:
            return setup.key
        return await self.keys.get(connection.base_url) if connection.has_key else ""

    async def _provider(self, connection: Connection) -> "HttpProvider":
        if known := self._providers.get(connection):
            return known
        provider = await new_provider(connection, await self.key_for(connection))
        self._made.append(provider)
        return self._providers.setdefault(connection, provider)


async def new_provider(connection: Connection, key: str) -> "HttpProvider":
    """In a thread, since the first one loads the HTTP stack and the certificates."""

    def connect() -> "HttpProvider":
        from wikichat.llm.connect import connect

        return connect(connection, key)

    return await asyncio.to_thread(connect)


def candidates(setup: Setup, ref: ModelRef) -> list[Connection]:
    """Where a chat may go without asking. A hosted server gets only the chats that name it.

    Any local server may stand in, since the laptop's "localhost" has another address on the phone.
    """
    if ref.server:
        own = [each for each in setup.connections if each.server == ref.server]
        if own or not is_local(ref.server):
            return own
    named = [setup.named] if setup.named and not ref.server else []
    return named + [each for each in setup.connections if each.local and each not in named]


async def serves(provider: "HttpProvider", name: str, own: bool) -> bool:
    """A server that stands in for the chat's own must list the model, not merely answer to its name."""
    if name in provider.connection.typed_models:
        return True
    return await provider.offers(name) if own else name.removesuffix(":latest") in await provider.models()


async def only_model(provider: "HttpProvider") -> str:
    try:
        names = await provider.models()
    except ProviderError:
        names = []
    if len(names) > 1:
        raise ProviderError(
            "model", f"{provider.connection.name} has several models.", "Name one in WIKICHAT_MODEL."
        )
    return names[0] if names else SERVERS_CHOICE


def sized(provider: "HttpProvider", name: str, override: int | None, reported: int | None) -> OpenModel:
    connection = provider.connection
    known = override or min(filter(None, (connection.context, reported)), default=None)
    preset = preset_for(connection.base_url)
    guess = (preset and preset.window) or FALLBACK_WINDOW
    return OpenModel(provider, name, known or guess, connection, window_is_guess=not known)


def unavailable(setup: Setup, ref: ModelRef) -> ProviderError:
    if any(each.server == ref.server for each in setup.connections):
        why = f"{ref.server} does not offer it"
    elif ref.server:
        why = f"this device has no connection to {ref.server}"
    elif setup.named or all(each.local for each in setup.connections):
        why = "no connected server offers it"
    else:
        why = "this chat does not say which server it ran on"
    return ProviderError("model", f"“{ref.name}” is not available: {why}.", "Choose a model for this chat.")
