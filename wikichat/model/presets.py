"""The model services that can be chosen by name."""

from typing import NamedTuple

from wikichat.model.address import Kind, server_of


class Preset(NamedTuple):
    name: str
    kind: Kind
    base_url: str
    keys_page: str = ""
    """Where its keys are made, if it needs one."""
    window: int | None = None
    """A context size that its chat models reach, for when it does not report one."""


OPENROUTER = Preset("OpenRouter", "openai", "https://openrouter.ai/api/v1", "https://openrouter.ai/keys")
OPENAI = Preset(
    "OpenAI", "openai", "https://api.openai.com/v1", "https://platform.openai.com/api-keys", 128_000
)
ANTHROPIC = Preset(
    "Anthropic",
    "anthropic",
    "https://api.anthropic.com",
    "https://platform.claude.com/settings/keys",
    200_000,
)
GEMINI = Preset(
    "Google Gemini",
    "openai",
    "https://generativelanguage.googleapis.com/v1beta/openai",
    "https://aistudio.google.com/apikey",
    128_000,
)
MISTRAL = Preset("Mistral", "openai", "https://api.mistral.ai/v1", "https://console.mistral.ai/api-keys")
GROQ = Preset("Groq", "openai", "https://api.groq.com/openai/v1", "https://console.groq.com/keys")
DEEPSEEK = Preset(
    "DeepSeek", "openai", "https://api.deepseek.com/v1", "https://platform.deepseek.com/api_keys", 64_000
)
OLLAMA = Preset("Ollama", "ollama", "http://localhost:11434")
LM_STUDIO = Preset("LM Studio", "openai", "http://localhost:1234/v1", window=4096)
LLAMA_SERVER = Preset("llama-server", "openai", "http://localhost:8080/v1")

HOSTED = (OPENROUTER, OPENAI, ANTHROPIC, GEMINI, MISTRAL, GROQ, DEEPSEEK)
LOCAL = (OLLAMA, LM_STUDIO, LLAMA_SERVER)
STANDARD: dict[Kind, Preset] = {"openai": OPENAI, "ollama": OLLAMA, "anthropic": ANTHROPIC}
"""The service that each wire format is named after."""


def preset_for(url: str) -> Preset | None:
    return next((preset for preset in HOSTED + LOCAL if server_of(preset.base_url) == server_of(url)), None)
