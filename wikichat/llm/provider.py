"""What the rest of the app knows about a model server."""

from collections.abc import AsyncGenerator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol

from wikichat.model.errors import WikichatError
from wikichat.model.tree import Role

FailureKind = Literal["key", "credit", "rate", "network", "model", "overflow", "stream", "server", "request"]


class ProviderError(WikichatError):
    def __init__(self, kind: FailureKind, message: str, next_step: str = "") -> None:
        super().__init__(message, next_step)
        self.kind = kind


class Turn(NamedTuple):
    role: Role
    content: str


@dataclass(frozen=True)
class Request:
    """One system message, then turns that alternate, starting and ending with the user's."""

    model: str
    system: str
    turns: Sequence[Turn]
    max_tokens: int
    window: int
    """The context size that the prompt was fitted to."""
    schema: Mapping[str, Any] | None = None
    """A JSON schema that the reply must follow."""
    chat_id: str = ""


class Delta(NamedTuple):
    text: str = ""
    reasoning: str = ""


class Finish(NamedTuple):
    """The last event of a reply that the server completed."""

    truncated: bool = False
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    cached_tokens: int | None = None
    cost: float | None = None


class Provider(Protocol):
    def stream(self, request: Request) -> AsyncGenerator[Delta | Finish, None]:
        """Deltas, then one `Finish`. Anything else, an empty reply included, raises `ProviderError`."""

    async def models(self) -> list[str]: ...

    async def window(self, model: str) -> int | None:
        """The model's usable context in tokens, if the server says."""

    async def aclose(self) -> None: ...
