"""Anthropic's Messages API, with prompt caching."""

from collections.abc import AsyncGenerator, AsyncIterator, Mapping

from wikichat.llm import failures
from wikichat.llm.http import HttpProvider, Json, by_name, count, dig
from wikichat.llm.provider import Delta, Finish, Request
from wikichat.model.settings import Connection

PROMPT_PARTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


def cached(text: str) -> list[Json]:
    """Content that ends a prefix which the server should keep."""
    return [{"type": "text", "text": text, "cache_control": {"type": "ephemeral"}}]


class AnthropicProvider(HttpProvider):
    chat_path = "v1/messages"

    def __init__(self, connection: Connection, key: str = "") -> None:
        super().__init__(connection, key)
        self._listed: dict[str, Json] = {}

    def headers(self, key: str) -> Mapping[str, str]:
        return {"anthropic-version": "2023-06-01"} | ({"x-api-key": key} if key else {})

    def body(self, request: Request) -> Json:
        turns: list[Json] = [{"role": turn.role, "content": turn.content} for turn in request.turns]
        # The last turn holds this question's pages and is never sent again, so the history ends the prefix.
        if len(turns) > 1:
            turns[-2]["content"] = cached(turns[-2]["content"])
        most = count(self._listed, request.model, "max_tokens") or request.max_tokens
        body = {
            "model": request.model,
            "max_tokens": min(most, request.max_tokens),
            "messages": turns,
            "stream": True,
        }
        if request.system:
            body["system"] = cached(request.system)
        if request.schema:
            body["output_config"] = {"format": {"type": "json_schema", "schema": request.schema}}
        return body

    async def read(self, events: AsyncIterator[Json]) -> AsyncGenerator[Delta | Finish, None]:
        usage: dict[str, int] = {}
        async for event in events:
            totals = dig(event, "message", "usage") or event.get("usage") or {}
            usage |= {name: total for name, total in totals.items() if isinstance(total, int)}
            delta = event.get("delta") or {}
            yield Delta(delta.get("text") or "", delta.get("thinking") or "")
            if (reason := delta.get("stop_reason")) == "refusal":
                raise failures.declined()
            if reason:
                yield Finish(
                    truncated=reason in ("max_tokens", "model_context_window_exceeded"),
                    prompt_tokens=sum(usage.get(part, 0) for part in PROMPT_PARTS) or None,
                    completion_tokens=usage.get("output_tokens"),
                    cached_tokens=usage.get("cache_read_input_tokens"),
                )

    async def models(self) -> list[str]:
        self._listed = by_name((await self.fetch("v1/models?limit=1000")).get("data"), "id")
        return list(self._listed)

    async def window(self, model: str) -> int | None:
        if not self._listed:
            await self.models()
        entry = self._listed.get(model)
        return count(entry, "max_input_tokens") or count(entry, "meta", "n_ctx")
