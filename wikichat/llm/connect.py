"""The adapter for each wire format. Importing this loads the HTTP stack."""

from wikichat.llm.anthropic import AnthropicProvider
from wikichat.llm.http import HttpProvider
from wikichat.llm.ollama import OllamaProvider
from wikichat.llm.openai import OpenAIProvider
from wikichat.model.address import Kind
from wikichat.model.settings import Connection

ADAPTERS: dict[Kind, type[HttpProvider]] = {
    "openai": OpenAIProvider,
    "ollama": OllamaProvider,
    "anthropic": AnthropicProvider,
}


def connect(connection: Connection, key: str = "") -> HttpProvider:
    return ADAPTERS[connection.kind](connection, key)
