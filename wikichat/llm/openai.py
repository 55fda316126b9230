"""Chat completions, as OpenAI, OpenRouter, LM Studio, llama-server, vLLM and most others speak it."""

import contextlib
import re
from collections.abc import AsyncGenerator, AsyncIterator

from wikichat.llm import failures
from wikichat.llm.anthropic import cached
from wikichat.llm.failures import ServerError
from wikichat.llm.http import HttpProvider, Json, by_name, count, dig, messages
from wikichat.llm.provider import Delta, Finish, ProviderError, Request
from wikichat.model.presets import OPENAI, OPENROUTER, preset_for
from wikichat.model.settings import Connection

WINDOW_FIELDS = (
    ("meta", "n_ctx"),  # llama-server
    ("top_provider", "context_length"),  # OpenRouter
    ("context_length",),
    ("max_model_len",),  # vLLM
    ("context_window",),  # Groq
    ("max_context_length",),  # Mistral
)
OLLAMA_DEFAULT_WINDOW = 4096
NOT_FOR_CHAT = re.compile(r"embed|whisper|dall-e|moderation|rerank|(^|-)tts\b", re.IGNORECASE)


class OpenAIProvider(HttpProvider):
    chat_path = "chat/completions"

    def __init__(self, connection: Connection, key: str = "") -> None:
        super().__init__(connection, key)
        self._service = preset_for(connection.base_url)
        self._limit_field = "max_completion_tokens" if self._service is OPENAI else "max_tokens"
        self._refused: set[str] = set()
        self._listed: dict[str, Json] = {}

    def body(self, request: Request) -> Json:
        body: Json = {
            "model": request.model,
            "messages": messages(request),
            "stream": True,
            "stream_options": {"include_usage": True},
            self._limit_field: request.max_tokens,
        }
        if request.schema:
            schema = {"name": "reply", "strict": True, "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        # Some servers refuse a field that they do not know, so each service gets only its own.
        if self._service is OPENAI:
            body["store"] = False
        elif self._service is OPENROUTER:
            add_openrouter_fields(body, request)
        return {name: value for name, value in body.items() if name not in self._refused}

    def adapt(self, error: ServerError) -> bool:
        if error.kind != "request":
            return False
        if self._limit_field == "max_tokens" and "max_completion_tokens" in error.said:
            self._limit_field = "max_completion_tokens"
            return True
        # Callers also describe a schema in the prompt and check the reply, so neither field is essential.
        named = {name for name in ("stream_options", "response_format") if name in error.said} - self._refused
        self._refused |= named
        return bool(named)

    async def read(self, events: AsyncIterator[Json]) -> AsyncGenerator[Delta | Finish, None]:
        reason, usage = None, None
        async for event in events:
            choice = (event.get("choices") or [{}])[0]
            yield delta_of(choice.get("delta") or choice.get("message") or {})
            reason, usage = choice.get("finish_reason") or reason, event.get("usage") or usage
            if reason == "content_filter":
                raise failures.declined()
            # Usage follows the reason in an event of its own, or comes again in every event: the last counts.
            if reason and reason != "error":
                cost = dig(usage, "cost")
                yield Finish(
                    truncated=reason == "length",
                    prompt_tokens=count(usage, "prompt_tokens"),
                    completion_tokens=count(usage, "completion_tokens"),
                    cached_tokens=count(usage, "prompt_tokens_details", "cached_tokens"),
                    cost=cost if isinstance(cost, int | float) else None,
                )

    async def models(self) -> list[str]:
        self._listed = by_name((await self.fetch("models")).get("data"), "id")
        return [name for name in self._listed if not NOT_FOR_CHAT.search(name)]

    async def offers(self, model: str) -> bool:
        if model not in self._listed:
            await self.models()
        # With one model loaded, llama-server answers to any name.
        any_name = len(self._listed) == 1 and dig(self._entry(model), "owned_by") == "llamacpp"
        return not self._listed or any_name or any(name in self._listed for name in spellings(model))

    async def window(self, model: str) -> int | None:
        if not self._listed or self.connection.local:  # A local server may have restarted with another size.
            await self.models()
        entry = self._entry(model)
        if size := next(filter(None, (count(entry, *path) for path in WINDOW_FIELDS)), None):
            return size
        if dig(entry, "owned_by") == "library":  # Ollama's OpenAI layer drops what does not fit, silently.
            return OLLAMA_DEFAULT_WINDOW
        if self.connection.local:
            with contextlib.suppress(ProviderError):
                return await self._llama_server_window() or await self._lm_studio_window(model)
        return None

    async def check_key(self) -> None:
        if self._service is OPENROUTER:
            await self.fetch("key")
        elif any(entry.get("owned_by") == "llamacpp" for entry in self._listed.values()):
            await self._llama_server_window()

    def _entry(self, model: str) -> Json | None:
        if len(self._listed) == 1:
            return next(iter(self._listed.values()))
        return next((self._listed[name] for name in spellings(model) if name in self._listed), None)

    def _beside_v1(self, path: str) -> str:
        return self.connection.base_url.removesuffix("/v1") + path

    async def _llama_server_window(self) -> int | None:
        return count(await self.fetch(self._beside_v1("/props")), "default_generation_settings", "n_ctx")

    async def _lm_studio_window(self, model: str) -> int | None:
        known = by_name((await self.fetch(self._beside_v1("/api/v1/models"))).get("models"), "key")
        for name, entry in known.items():
            for instance, loaded in by_name(entry.get("loaded_instances"), "id").items():
                if model in (name, instance):
                    return count(loaded, "config", "context_length")
        return None


def spellings(model: str) -> tuple[str, ...]:
    """OpenRouter does not list variants such as "name:online", and Ollama lists "name" as "name:latest"."""
    return model, model.rpartition(":")[0], f"{model}:latest"


def delta_of(delta: Json) -> Delta:
    content = delta.get("content") or delta.get("refusal") or ""
    reasoning = delta.get("reasoning_content") or delta.get("reasoning") or ""
    if isinstance(content, list):  # Mistral's reasoning models send typed parts.
        reasoning += "".join(each.get("text", "") for part in content for each in part.get("thinking", ()))
        content = "".join(part.get("text", "") for part in content)
    return Delta(content, reasoning)


def add_openrouter_fields(body: Json, request: Request) -> None:
    # Otherwise the middle of a long prompt is dropped without a word.
    body["plugins"] = [{"id": "context-compression", "enabled": False}]
    if request.chat_id:
        body["session_id"] = request.chat_id[:256]
    if request.schema:
        body["provider"] = {"require_parameters": True}
    if request.model.startswith("anthropic/"):
        history = body["messages"][:-1]
        for message in history[:1] + history[1:][-1:]:
            message["content"] = cached(message["content"])
