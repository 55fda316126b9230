"""Setting up model servers: trying one, saving it with its key, finding local ones, and signing in."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import aclosing
from dataclasses import replace

from wikichat.llm.provider import ProviderError
from wikichat.model.errors import WikichatError
from wikichat.model.presets import Preset
from wikichat.model.settings import Connection, Offer, Settings, clean_key
from wikichat.services.models import Models, new_provider

SIGN_IN_SECONDS = 600


class Connections:
    """Where a method takes a `key`, None means the one that is saved for that very address, if any."""

    def __init__(self, models: Models) -> None:
        self._models = models

    async def test(self, connection: Connection, key: str | None = None) -> list[str]:
        """The models on offer. Raises if the server is down or refuses the key. It costs nothing."""
        if key is None:
            key = await self._models.key_for(self._as_saved(connection))
        async with aclosing(await new_provider(connection, clean_key(key))) as provider:
            names = await provider.models()
            await provider.check_key()
        return names

    async def save(self, connection: Connection, key: str | None = None, replacing: str = "") -> Connection:
        """`replacing` is the address that it had before. The old address's key is not carried over."""
        connection = self._as_saved(connection)
        if key is not None:
            if key := clean_key(key):
                await self._models.keys.set(connection.base_url, key)
            elif connection.has_key:
                await self._models.keys.remove(connection.base_url)
            connection = replace(connection, has_key=bool(key))
        await self._update(lambda settings: settings.with_connection(connection))
        if replacing not in ("", connection.base_url):
            await self.remove(replacing)
        return connection

    async def remove(self, url: str) -> None:
        if (saved := self._models.settings.load().connection_at(url)) and saved.has_key:
            await self._models.keys.remove(url)
        await self._update(lambda settings: settings.without_connection(url))

    async def trust_name(self, url: str, name: str) -> None:
        """Keep a model that the server does not list."""

        def add(settings: Settings) -> Settings:
            if not (saved := settings.connection_at(url)) or name in saved.typed_models:
                return settings
            return settings.with_connection(replace(saved, typed_models=(*saved.typed_models, name)))

        await self._update(add)

    async def find_local(self, places: Sequence[Preset]) -> list[Offer]:
        """The servers that answer at `places`, which are saved. No key is sent to any of them."""

        async def look(place: Preset) -> Offer | None:
            connection = Connection(place.name, place.kind, place.base_url)
            try:
                names = await self.test(connection, "")
            except ProviderError:
                return None
            return Offer(connection, tuple(names)) if names else None

        found = [offer for offer in await asyncio.gather(*map(look, places)) if offer]
        for offer in found:
            if not self._models.settings.load().connection_at(offer.connection.base_url):
                await self.save(offer.connection)
        return found

    async def sign_in(
        self,
        service: Preset,
        show_page: Callable[[str], Awaitable[object]],
        pasted_code: Callable[[], Awaitable[str]] | None = None,
    ) -> Connection:
        """Waits for the browser to come back or, with `pasted_code`, for the user to bring the code."""
        saved = self._models.settings.load().connection_at(service.base_url)
        connection = saved or Connection(service.name, service.kind, service.base_url)
        async with aclosing(await new_provider(connection, "")) as provider:
            from wikichat.llm.sign_in import SignIn, loopback_callback

            attempt = SignIn(provider)
            try:
                async with asyncio.timeout(SIGN_IN_SECONDS):
                    if pasted_code:
                        await show_page(attempt.page())
                        code = await pasted_code()
                    else:
                        async with loopback_callback() as (callback, arrival):
                            await show_page(attempt.page(callback))
                            code = await arrival
            except TimeoutError:
                code = ""
            if not code.strip():
                raise WikichatError("The sign-in was not completed.", "Try again, or paste a key.")
            return await self.save(connection, await attempt.redeem(code))

    def _as_saved(self, connection: Connection) -> Connection:
        saved = self._models.settings.load().connection_at(connection.base_url)
        if not saved:
            return replace(connection, has_key=False)
        return replace(
            connection, has_key=saved.has_key, typed_models=connection.typed_models or saved.typed_models
        )

    async def _update(self, change: Callable[[Settings], Settings]) -> None:
        await asyncio.to_thread(self._models.settings.update, change)
        self._models.forget()
