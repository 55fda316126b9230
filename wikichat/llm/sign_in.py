"""Signing in with OpenRouter, which hands out an ordinary key in return for a one-time code (OAuth PKCE)."""

import asyncio
import base64
import contextlib
import hashlib
import secrets
from collections.abc import AsyncIterator, Awaitable
from urllib.parse import parse_qs, urlencode, urljoin, urlsplit

from wikichat.llm.failures import ServerError
from wikichat.llm.http import HttpProvider
from wikichat.model.errors import WikichatError

RETURN_PAGE = (
    '<!doctype html><meta charset="utf-8"><title>wikichat</title>'
    '<p style="font: 18px system-ui; margin: 30vh auto; text-align: center">'
    "You can close this tab and go back to wikichat."
)


class SignIn:
    """One attempt. The code is worthless to anyone who lacks the verifier, which never leaves this object."""

    def __init__(self, provider: HttpProvider) -> None:
        self._provider = provider
        self._verifier = secrets.token_urlsafe(48)

    def page(self, callback: str = "") -> str:
        """Where the user approves. Without a callback, that page shows a code to paste."""
        digest = hashlib.sha256(self._verifier.encode()).digest()
        query = {
            "code_challenge": base64.urlsafe_b64encode(digest).rstrip(b"=").decode(),
            "code_challenge_method": "S256",
            **({"callback_url": callback} if callback else {"key_label": "wikichat"}),
        }
        return urljoin(self._provider.connection.base_url, f"/auth?{urlencode(query)}")

    async def redeem(self, code: str) -> str:
        """The key."""
        proof = {"code": code.strip(), "code_verifier": self._verifier, "code_challenge_method": "S256"}
        try:
            key = (await self._provider.fetch("auth/keys", proof)).get("key")
        except ServerError as error:
            if error.status not in (400, 401, 403):
                raise
            key = None
        if not key or not isinstance(key, str):
            raise WikichatError(
                "OpenRouter did not accept that code.", "Codes last ten minutes: sign in again."
            )
        return key


@contextlib.asynccontextmanager
async def loopback_callback() -> AsyncIterator[tuple[str, Awaitable[str]]]:
    """An address on this device for the browser to return to, and the code it brings: empty if refused."""
    path = f"/{secrets.token_urlsafe(16)}"
    code: asyncio.Future[str] = asyncio.get_running_loop().create_future()

    async def greet(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        malformed = (OSError, EOFError, IndexError, ValueError, asyncio.LimitOverrunError)
        with contextlib.suppress(*malformed), contextlib.closing(writer):
            request = await asyncio.wait_for(reader.readuntil(b"\r\n\r\n"), 10)
            target = urlsplit(request.split()[1].decode())
            expected = target.path == path
            status, body = ("200 OK", RETURN_PAGE) if expected else ("404 Not Found", "")
            writer.write(f"HTTP/1.0 {status}\r\nContent-Type: text/html\r\n\r\n{body}".encode())
            if expected and not code.done():
                code.set_result(parse_qs(target.query).get("code", [""])[0])

    with contextlib.closing(await asyncio.start_server(greet, "127.0.0.1", 0)) as server:
        # OpenRouter allows plain HTTP only under the name "localhost".
        yield f"http://localhost:{server.sockets[0].getsockname()[1]}{path}", code
