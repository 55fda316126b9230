"""The app in a browser, for this computer's user alone.

Flet's own server lets any web page drive the app, so every request must pass the gate.
"""

import secrets
import signal
import socket
import threading
import webbrowser
from pathlib import Path
from urllib.parse import quote

import uvicorn
from flet.app import AppCallable
from flet_web.fastapi import app as flet_app
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from wikichat.model.errors import WikichatError

HOST = "127.0.0.1"
CLOSED_TAB_KEPT_SECONDS = 600
PAGE_ROUTES = ("/wiki", "/chat/", "/map/")
# The browser itself then refuses to fetch anything from elsewhere, whatever a note or a model says.
CONTENT_POLICY = "; ".join(
    [
        "default-src 'self' data: blob:",
        "script-src 'self' 'unsafe-inline' 'unsafe-eval' blob:",
        "style-src 'self' 'unsafe-inline'",
        "frame-ancestors 'none'",
    ]
)


class Gate:
    """Trades the token in the printed address for a cookie, and lets nothing in without it."""

    def __init__(self, inner: ASGIApp, token: str, port: int) -> None:
        self._inner = inner
        self._token = token
        self._cookie = f"wikichat-{port}"  # Browsers share cookies between ports.

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["content-security-policy"] = CONTENT_POLICY
            await send(message)

        responder = self._inner if scope["type"] == "lifespan" else self._responder(HTTPConnection(scope))
        await responder(scope, receive, send_with_policy)

    def _responder(self, request: HTTPConnection) -> ASGIApp:
        admitted = self._is_token(request.cookies.get(self._cookie, ""))
        if request.scope["type"] == "websocket":
            own_page = request.headers.get("origin") == f"http://{request.headers.get('host')}"
            return self._inner if admitted and own_page else WebSocketClose()
        if self._is_token(request.query_params.get("token", "")):
            redirect = RedirectResponse("/" + quote(request.scope["path"].lstrip("/")))
            redirect.set_cookie(self._cookie, self._token, httponly=True, samesite="strict")
            return redirect
        if request.scope["path"].startswith(PAGE_ROUTES):  # Flet would take /wiki/Node.js for a missing file.
            request.scope["path"] = "/"
        return self._inner if admitted else PlainTextResponse("Open the address that wikichat printed.", 403)

    def _is_token(self, candidate: str) -> bool:
        return secrets.compare_digest(candidate.encode(), self._token.encode())


async def serve(window: AppCallable, assets: Path, uploads: Path, port: int, open_browser: bool) -> None:
    """Serve until Ctrl+C or a request to terminate."""
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise WikichatError(f"Port {port} is not free.", "Choose another with --port.") from error
    port = listener.getsockname()[1]
    token = secrets.token_urlsafe(24)
    app = flet_app(
        window,
        assets_dir=str(assets),
        app_name="wikichat",
        no_cdn=True,
        upload_dir=str(uploads),
        secret_key=secrets.token_urlsafe(),
        session_timeout_seconds=CLOSED_TAB_KEPT_SECONDS,
    )
    config = uvicorn.Config(
        Gate(app, token, port),
        ws="websockets-sansio",
        ws_per_message_deflate=False,
        log_level="warning",
        timeout_graceful_shutdown=2,
    )
    server = uvicorn.Server(config)
    # uvicorn raises the signal again once it has stopped, which would end us before the last save.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, server.handle_exit)
    url = f"http://{HOST}:{port}/?token={token}"
    print(url, flush=True)
    if open_browser:
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
    await server.serve([listener])
