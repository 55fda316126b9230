"""The models to choose from, filtered as the user types."""

import asyncio
from collections.abc import Callable
from typing import NamedTuple

from wikichat.model.settings import Connection, ModelRef, Offer
from wikichat.services.connections import Connections
from wikichat.services.models import Models

SHOWN_PER_CONNECTION = 40


class Group(NamedTuple):
    """What to show of one connection."""

    connection: Connection
    names: list[str]
    hidden: int
    """Matches beyond those in `names`."""
    problem: str
    loading: bool


class ModelList:
    def __init__(self, models: Models, current: str) -> None:
        self._models = models
        self._current = ModelRef.parse(current)
        self._offers: dict[Connection, Offer] = {}
        self.connections = models.setup().connections

    async def load(self, on_change: Callable[[], None]) -> None:
        """Each server's list appears as it arrives, so that one that is down holds up no other."""
        for arriving in asyncio.as_completed(map(self._models.offer, self.connections)):
            offer = await arriving
            self._offers[offer.connection] = offer
            on_change()

    def is_current(self, connection: Connection, name: str) -> bool:
        return self._current.name == name and self._current.server in ("", connection.server)

    def groups(self, query: str) -> list[Group]:
        return [self._group(connection, query.casefold().split()) for connection in self.connections]

    async def unlisted(self, connection: Connection, name: str) -> str:
        """Choose a model by a name that its server does not list."""
        await Connections(self._models).trust_name(connection.base_url, name)
        return connection.ref(name)

    def _group(self, connection: Connection, words: list[str]) -> Group:
        offer = self._offers.get(connection, Offer(connection, ()))
        names = [
            name
            for name in offer.names
            if all(word in f"{name} {connection.name}".casefold() for word in words)
        ]
        names.sort(key=lambda name: not self.is_current(connection, name))
        shown = names[:SHOWN_PER_CONNECTION]
        return Group(
            connection, shown, len(names) - len(shown), offer.problem, connection not in self._offers
        )
