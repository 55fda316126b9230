"""Ollama's own API. Its OpenAI layer drops the start of a long chat and hides crashes; this one need not."""

import re
from collections.abc import AsyncGenerator, AsyncIterator

from wikichat.llm.http import HttpProvider, Json, by_name, count, dig, messages
from wikichat.llm.provider import Delta, Finish, Request

DEFAULT_WINDOW = 16_384
"""Ollama sets memory aside for the whole context, so a model's maximum is used only on request."""


class OllamaProvider(HttpProvider):
    chat_path = "api/chat"

    def body(self, request: Request) -> Json:
        body = {
            "model": request.model,
            "messages": messages(request),
            "stream": True,
            # Without these, a prompt that does not fit loses its oldest turns and still gets an answer.
            "truncate": False,
            "shift": False,
            "options": {"num_ctx": request.window, "num_predict": request.max_tokens},
        }
        return body | {"format": request.schema} if request.schema else body

    async def read(self, events: AsyncIterator[Json]) -> AsyncGenerator[Delta | Finish, None]:
        async for event in events:
            yield Delta(dig(event, "message", "content") or "", dig(event, "message", "thinking") or "")
            if event.get("done"):
                yield Finish(
                    truncated=event.get("done_reason") == "length",
                    prompt_tokens=count(event, "prompt_eval_count"),
                    completion_tokens=count(event, "eval_count"),
                )

    async def models(self) -> list[str]:
        listed = by_name((await self.fetch("api/tags")).get("models"), "name")
        return [name.removesuffix(":latest") for name in listed if "embed" not in name]

    async def offers(self, model: str) -> bool:
        return await super().offers(model.removesuffix(":latest"))

    async def window(self, model: str) -> int | None:
        shown = await self.fetch("api/show", {"model": model})
        architecture = dig(shown, "model_info", "general.architecture")
        trained = count(shown, "model_info", f"{architecture}.context_length")
        in_modelfile = re.search(r"^num_ctx +(\d{1,9})", str(shown.get("parameters")), re.MULTILINE)
        wanted = self.connection.context or (int(in_modelfile[1]) if in_modelfile else DEFAULT_WINDOW)
        return min(trained, wanted) if trained else None
