"""What this device remembers between runs, and how a chat names its model."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Protocol

from wikichat.model.address import Kind, is_local, server_of
from wikichat.model.errors import WikichatError

QUOTES = "quotes"
"""The model that is always there: it answers with passages from the wiki."""
RECENT_VAULTS = 8
MIN_CONTEXT, MAX_CONTEXT = 256, 100_000_000
AT = " @ "

Theme = Literal["system", "light", "dark"]


class ModelRef(NamedTuple):
    """A model as a chat records it: `name @ server`, since a local and a hosted one can share a name."""

    name: str
    server: str = ""

    @classmethod
    def parse(cls, model: str) -> "ModelRef":
        name, at, server = model.strip().rpartition(AT)
        return cls(name.strip(), server.strip().lower()) if at else cls(server)

    def __str__(self) -> str:
        return f"{self.name}{AT}{self.server}" if self.server else self.name


def model_label(model: str) -> str:
    """A model's name as screens show it."""
    return "Quotes" if model == QUOTES else ModelRef.parse(model).name


@dataclass(frozen=True)
class Connection:
    """A model server. No two connections share an address."""

    name: str
    kind: Kind
    base_url: str
    has_key: bool = False
    context: int | None = None
    """The context size in tokens, if the user set one."""
    typed_models: tuple[str, ...] = ()
    """Names that the user gave, which are trusted whether or not the server lists them."""

    @property
    def server(self) -> str:
        return server_of(self.base_url)

    @property
    def local(self) -> bool:
        return is_local(self.server)

    def ref(self, name: str) -> str:
        return str(ModelRef(name, self.server))


class Offer(NamedTuple):
    """The models of one connection."""

    connection: Connection
    names: tuple[str, ...]
    problem: str = ""
    """Why the server gave no list."""


@dataclass(frozen=True)
class Settings:
    theme: Theme = "system"
    recent_vaults: tuple[str, ...] = ()
    """Absolute paths, latest first."""
    connections: tuple[Connection, ...] = ()
    default_model: str = QUOTES

    def connection_at(self, url: str) -> Connection | None:
        return next((each for each in self.connections if each.base_url == url), None)

    def with_vault(self, path: str) -> "Settings":
        return replace(self, recent_vaults=(path, *self.without_vault(path).recent_vaults)[:RECENT_VAULTS])

    def without_vault(self, path: str) -> "Settings":
        return replace(self, recent_vaults=tuple(other for other in self.recent_vaults if other != path))

    def with_connection(self, connection: Connection) -> "Settings":
        by_url = {each.base_url: each for each in (*self.connections, connection)}
        return replace(self, connections=tuple(by_url.values()))

    def without_connection(self, url: str) -> "Settings":
        """If the default model goes with it, new chats get quotes: never a server that nobody chose."""
        kept = tuple(each for each in self.connections if each.base_url != url)
        served = ModelRef.parse(self.default_model).server in {each.server for each in kept}
        return replace(self, connections=kept, default_model=self.default_model if served else QUOTES)


class SecretStorage(Protocol):
    """The system's safe place for keys, where only the interface can reach it: on phones."""

    async def get(self, key: str) -> str | None: ...

    async def set(self, key: str, value: str) -> None: ...

    async def remove(self, key: str) -> None: ...


def context_size(text: str) -> int | None:
    """A number of tokens as people write it: 8192, 8,192 or 8k. Nothing means that the server decides."""
    digits = "".join(text.split()).replace(",", "").replace("_", "").lower()
    if not digits:
        return None
    number, scale = (digits[:-1], 1024) if digits.endswith("k") else (digits, 1)
    if number.isdecimal() and len(number) < 10 and MIN_CONTEXT <= int(number) * scale <= MAX_CONTEXT:
        return int(number) * scale
    raise WikichatError(
        f"A context size is a number of tokens from {MIN_CONTEXT} to {MAX_CONTEXT:,}.",
        "Give one such as 8192.",
    )


def clean_key(text: str) -> str:
    """Refuses what cannot go in a header, since the HTTP library's own complaint would quote the key."""
    key = text.strip()
    if not (key.isascii() and key.isprintable()):
        raise WikichatError("The key holds a line break or a character that no key has.", "Copy it again.")
    return key
