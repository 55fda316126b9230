"""The WIKICHAT_* variables, laid over the saved settings."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TypeVar, cast

from wikichat.model.address import Kind, base_url, server_of
from wikichat.model.errors import WikichatError
from wikichat.model.presets import STANDARD, preset_for
from wikichat.model.settings import QUOTES, Connection, ModelRef, Settings, clean_key, context_size

T = TypeVar("T")

SERVERS_CHOICE = "default"
"""The model's name when an address is given without one."""


@dataclass(frozen=True)
class Setup:
    """The connections and the default that are in force."""

    connections: tuple[Connection, ...]
    default_model: str
    named: Connection | None = None
    """The connection that the variables are about."""
    key: str = field(default="", repr=False)
    """WIKICHAT_API_KEY, which goes to `named` and nowhere else."""
    context: int | None = None


def variable(name: str) -> str:
    return os.environ.get(f"WIKICHAT_{name}", "").strip()


def setup_from(settings: Settings) -> Setup:
    provider, address, model = variable("PROVIDER").lower(), variable("BASE_URL"), variable("MODEL")
    if provider == QUOTES:
        return Setup((), QUOTES)
    saved = ModelRef.parse(settings.default_model)
    usual = next((each for each in settings.connections if each.server == saved.server), None)
    named = connection_named(settings, provider, address) if provider or address else usual
    key, context = checked("API_KEY", clean_key), checked("CONTEXT", context_size)
    if not named:
        return Setup(settings.connections, model or QUOTES, context=context)
    default = model or (settings.default_model if named.server == saved.server else SERVERS_CHOICE)
    if model and (wanted := ModelRef.parse(model)).server in ("", named.server):
        named = replace(named, typed_models=(wanted.name, *named.typed_models))
    others = (each for each in settings.connections if each.base_url != named.base_url)
    return Setup(
        (named, *others), default, named if provider or address or model or key else None, key, context
    )


def connection_named(settings: Settings, provider: str, address: str) -> Connection:
    if provider and provider not in STANDARD:
        raise WikichatError(f"WIKICHAT_PROVIDER is “{provider}”.", "Use openai, ollama, anthropic or quotes.")
    kind = cast(Kind, provider) or kind_at(settings, address)
    url = checked("BASE_URL", lambda text: base_url(text, kind)) if address else STANDARD[kind].base_url
    if saved := settings.connection_at(url):
        return replace(saved, kind=kind)
    return Connection(preset.name if (preset := preset_for(url)) else server_of(url), kind, url)


def kind_at(settings: Settings, address: str) -> Kind:
    """The wire format of an address that is saved or well known. Any other is taken to speak OpenAI's."""
    url = checked("BASE_URL", lambda text: base_url(text, "openai"))
    known = next((each for each in settings.connections if each.server == server_of(url)), preset_for(url))
    return known.kind if known else "openai"


def checked(name: str, parse: Callable[[str], T]) -> T:
    try:
        return parse(variable(name))
    except WikichatError as error:
        raise WikichatError(f"WIKICHAT_{name} cannot be used. {error.message}", error.next_step) from None
