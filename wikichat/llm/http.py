"""What the three wire formats share: one client for each server, retries, and the checks on every reply."""

import functools
import json
import ssl
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager
from typing import Any

import httpx
import stamina
from httpx_sse import EventSource

from wikichat.llm import failures
from wikichat.llm.failures import ServerError
from wikichat.llm.provider import Delta, Finish, Request
from wikichat.llm.thinking import ThinkSplitter
from wikichat.model.settings import Connection

Json = dict[str, Any]

ATTEMPTS = 3
# A local model can read a long prompt for minutes before its first word.
REPLY_TIMEOUT = httpx.Timeout(600, connect=10)
LOOKUP_TIMEOUT = httpx.Timeout(10, connect=4)
MAX_BYTES = 32_000_000
"""The most that is read of a model list, an error or one line of a stream."""
UNEXPECTED_SHAPE = (AttributeError, LookupError, TypeError, ValueError, RecursionError)

# By default each retry is logged, which would land in the middle of the command line's output.
stamina.instrumentation.set_on_retry_hooks([])


@functools.cache
def tls_context(secure: bool) -> ssl.SSLContext:
    """Loading the authorities takes tens of milliseconds, so it is done once, and never for plain HTTP."""
    return httpx.create_ssl_context() if secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


class HttpProvider(ABC):
    chat_path: str

    def __init__(self, connection: Connection, key: str = "") -> None:
        self.connection = connection
        self._key = key
        self._client = httpx.AsyncClient(
            base_url=connection.base_url.removesuffix(self.chat_path),
            headers={"User-Agent": "wikichat", **self.headers(key)},
            verify=tls_context(connection.base_url.startswith("https:")),
            # Neither a redirect nor a proxy may carry the key, or a local conversation, somewhere else.
            follow_redirects=False,
            trust_env=not connection.local,
            limits=httpx.Limits(keepalive_expiry=60),
        )

    def headers(self, key: str) -> Mapping[str, str]:
        return {"Authorization": f"Bearer {key}"} if key else {}

    @abstractmethod
    def body(self, request: Request) -> Json: ...

    @abstractmethod
    def read(self, events: AsyncIterator[Json]) -> AsyncGenerator[Delta | Finish, None]:
        """Deltas, and a `Finish` if the server gave a reason for stopping."""

    @abstractmethod
    async def models(self) -> list[str]: ...

    @abstractmethod
    async def window(self, model: str) -> int | None: ...

    async def offers(self, model: str) -> bool:
        """False only if the server lists its models and would refuse this one."""
        names = await self.models()
        return not names or model in names

    async def check_key(self) -> None:
        """Raises if the key is wrong, for servers whose list of models is open to anyone."""
        return

    def adapt(self, error: ServerError) -> bool:
        """Learn from a refusal. True if the next request will differ in a way that may help."""
        return False

    async def aclose(self) -> None:
        await self._client.aclose()

    async def stream(self, request: Request) -> AsyncGenerator[Delta | Finish, None]:
        # Only the wait for the first event is retried: after that, the user has seen something.
        async for attempt in stamina.retry_context(
            self._backoff, attempts=ATTEMPTS, timeout=None, wait_initial=0.4, wait_jitter=0.3
        ):
            with attempt:
                reply = self._reply(request)
                first = await anext(reply)
        async with aclosing(reply):
            yield first
            async for event in reply:
                yield event

    def _backoff(self, error: BaseException) -> bool | float:
        if not isinstance(error, ServerError):
            return False
        return 0.0 if self.adapt(error) else error.retry

    async def _reply(self, request: Request) -> AsyncGenerator[Delta | Finish, None]:
        splitter, finish, answered = ThinkSplitter(), None, False
        async with (
            self._send(self.chat_path, self.body(request), REPLY_TIMEOUT) as response,
            aclosing(self._events(response)) as events,
            aclosing(self.read(events)) as parts,
        ):
            try:
                async for part in parts:
                    if isinstance(part, Finish):
                        finish = part
                        continue
                    text, thought = splitter.feed(encodable(part.text))
                    if text or thought or part.reasoning:
                        answered = answered or bool(text)
                        yield Delta(text, encodable(part.reasoning) + thought)
            except httpx.RequestError:
                if finish is None:
                    raise failures.cut_off(self.connection) from None
        if any(rest := splitter.flush()):
            yield rest
        if finish is None:
            raise failures.cut_off(self.connection)
        if not (answered or rest.text):
            raise failures.empty_reply(self.connection, finish.truncated)
        yield finish

    async def _events(self, response: httpx.Response) -> AsyncGenerator[Json, None]:
        async with aclosing(payloads(response)) as texts:
            async for text in texts:
                if text.strip() in ("", "[DONE]"):
                    continue
                event = json.loads(text)
                if fault := event.get("error") or dig((event.get("choices") or [None])[0], "error"):
                    raise failures.explain(self.connection, self._key, {"error": fault})
                yield event

    async def fetch(self, path: str, body: Json | None = None) -> Json:
        """A quick question to the server. Empty if it has no such endpoint."""
        try:
            async with self._send(path, body, LOOKUP_TIMEOUT) as response:
                return dict(json.loads(await whole(response)))
        except ServerError as error:
            if error.status in (404, 405, 501):
                return {}
            raise

    @asynccontextmanager
    async def _send(
        self, path: str, body: Json | None, patience: httpx.Timeout
    ) -> AsyncIterator[httpx.Response]:
        """A successful response. Whatever goes wrong with it, then or later, is a `ServerError`."""
        # ASCII escapes also carry a lone surrogate, which an imported chat can hold and UTF-8 cannot.
        method, content = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
        headers = {"Content-Type": "application/json"} if content else {}
        try:
            async with self._client.stream(
                method, path, content=content, headers=headers, timeout=patience
            ) as response:
                if response.has_redirect_location:
                    raise failures.redirected(self.connection, self._key, response.headers["location"])
                if not response.is_success:
                    said = json_or_text(await whole(response))
                    raise failures.explain(
                        self.connection, self._key, said, response.status_code, response.headers
                    )
                yield response
        except httpx.HTTPError as error:
            raise failures.unreachable(self.connection, error) from None
        except UNEXPECTED_SHAPE:
            raise failures.not_a_model_server(self.connection) from None


async def payloads(response: httpx.Response) -> AsyncGenerator[str, None]:
    """The text of each server-sent event or JSON line, or all of it if the server will not stream."""
    content_type = response.headers.get("content-type", "")
    if "event-stream" in content_type:
        async with aclosing(EventSource(response).aiter_sse()) as events:
            async for event in events:
                yield json.dumps({"error": fault_in(event.data)}) if event.event == "error" else event.data
    elif "ndjson" in content_type:
        # httpx's own line reader also splits at U+2028, which servers send unescaped inside strings.
        pending = ""
        async for text in response.aiter_text():
            *lines, pending = (pending + text).split("\n")
            for line in lines:
                yield line
            if len(pending) > MAX_BYTES:
                raise ValueError("the line is too long")
        yield pending
    else:
        yield await whole(response)


async def whole(response: httpx.Response) -> str:
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > MAX_BYTES:
            raise ValueError("the response is too long")
    return body.decode("utf-8-sig", "replace")


def fault_in(text: str) -> Any:
    said = json_or_text(text)
    return dig(said, "error") or said


def encodable(text: str) -> str:
    """JSON can spell half a surrogate pair, which could then be neither shown nor saved."""
    return text.encode("utf-8", "replace").decode()


def json_or_text(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text


def dig(value: Any, *path: str) -> Any:
    """A nested field, or None where a server left any step of it out."""
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def count(value: Any, *path: str) -> int | None:
    found = dig(value, *path)
    return found if isinstance(found, int) and found >= 0 else None


def by_name(entries: Any, name: str) -> dict[str, Json]:
    """A server's list of models, keyed by the field that names them."""
    listed = entries if isinstance(entries, list) else []
    return {entry[name]: entry for entry in listed if isinstance(dig(entry, name), str)}


def messages(request: Request) -> list[Json]:
    system = [{"role": "system", "content": request.system}] if request.system else []
    return system + [{"role": turn.role, "content": turn.content} for turn in request.turns]
