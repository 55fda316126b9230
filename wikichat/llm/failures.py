"""Turning whatever a server or the network did wrong into plain words, a next step, and whether to retry."""

import contextlib
import email.utils
import json
import re
import textwrap
import time
from collections.abc import Mapping
from typing import Any

import httpx

from wikichat.llm.provider import FailureKind, ProviderError
from wikichat.model.settings import Connection

MAX_WAIT_SECONDS = 20.0
"""A server that asks for longer is not waited for: the user is told how long instead."""

NO_CREDIT = r"insufficient_quota|payment_required|credit balance|insufficient (credit|balance|funds)"
RATE_LIMIT = r"rate_limit|slow_down"
WRONG_KEY = (
    r"authentication_error|api[ _-]key (is )?(not valid|invalid)|(invalid|incorrect)[ _](x-)?api[ _-]key"
)
OVERFLOW = (
    r"context[ _](length|size|limit|window)|prompt is too long"
    r"|maximum number of tokens allowed|request_too_large"
)
NO_MODEL = (
    r"model_not_found|not a valid model|(invalid|unknown|no such) model|model.{0,200}(not found|not exist)"
)
BUSY = r"overloaded|unavailable_error"
GEMINI_DELAY = r'"retrydelay": "(\d+(?:\.\d+)?)s"'


class ServerError(ProviderError):
    """A failure, with what is needed to decide on another try."""

    retry: bool | float = False
    """Whether to try again, or after how many seconds."""
    status = 0
    said = ""
    """The server's own words, in lower case, with the key taken out."""


def passing(error: ServerError) -> ServerError:
    error.retry = True
    return error


def explain(
    connection: Connection, key: str, body: Any, status: int = 200, headers: Mapping[str, str] | None = None
) -> ServerError:
    """`body` is an error response, or an event that holds an error after a status of 200."""
    if isinstance(body, list) and body:
        body = body[0]
    fault = body.get("error") or body if isinstance(body, dict) else body
    if status == 200 and isinstance(fault, dict) and isinstance(fault.get("code"), int):
        status = fault["code"]
    said = hide(json.dumps(fault, ensure_ascii=False), key)[:4000].lower()
    words = fault.get("message") or fault.get("detail") or "" if isinstance(fault, dict) else fault
    detail = textwrap.shorten(hide(str(words), key)[:2000], 240, placeholder="…").rstrip(".")
    kind = kind_of(status, said)
    wait = asked_wait(headers or {}, said)
    quoted = f": “{detail}”." if detail and not detail.startswith("<") else f" (HTTP {status})."
    error = ServerError(kind, *wording(kind, connection.name, quoted, status, bool(key), wait))
    error.status, error.said = status, said
    transient = status in (408, 409, 429) or status >= 500 or re.search(f"{BUSY}|{RATE_LIMIT}", said)
    worthwhile = bool(transient) and kind in ("rate", "server", "request") and "perday" not in said
    if {"true": True, "false": False}.get((headers or {}).get("x-should-retry", ""), worthwhile):
        error.retry = True if wait is None else wait if wait <= MAX_WAIT_SECONDS else False
    return error


def hide(text: str, key: str) -> str:
    """Some servers quote a wrong key back. A placeholder such as "x" is no secret, and is left alone."""
    return text.replace(key, "[key]") if len(key) > 3 else text


def kind_of(status: int, said: str) -> FailureKind:
    if status == 402 or re.search(NO_CREDIT, said):
        return "credit"
    if status == 401 or re.search(WRONG_KEY, said):
        return "key"
    if status == 429 or re.search(RATE_LIMIT, said):
        return "rate"
    if status == 413 or re.search(OVERFLOW, said):
        return "overflow"
    if status >= 500 or re.search(BUSY, said):
        return "server"
    if re.search(NO_MODEL, said) or (status == 404 and "model" in said):
        return "model"
    return "stream" if status == 200 else "request"


def wording(
    kind: FailureKind, name: str, quoted: str, status: int, has_key: bool, wait: float | None
) -> tuple[str, str]:
    match kind:
        case "key" if has_key:
            return f"{name} did not accept the key.", "Check it in Settings, or make a new one."
        case "key":
            return f"{name} needs a key.", "Add one in Settings."
        case "credit":
            return f"Your {name} account is out of credit.", "Add credit there, or choose another model."
        case "rate":
            pause = f"{wait:.0f} seconds" if wait and wait > 1 else "a moment"
            return (
                f"{name} has reached a rate limit{quoted}",
                f"Wait {pause} and retry, or choose another model.",
            )
        case "overflow":
            return (
                f"The conversation is too long for this model{quoted}",
                "Choose a model with a larger context, or correct the context size in Settings.",
            )
        case "model":
            return f"{name} does not offer this model{quoted}", "Choose another model."
        case "server":
            return f"{name} is having trouble{quoted}", "Retry in a moment."
        case "stream":
            return f"{name} failed while answering{quoted}", "Retry, or choose another model."
    if status in (404, 405):
        return f"{name} has no model server at this address{quoted}", "Check the address in Settings."
    return f"{name} refused the request{quoted}", "Check the connection in Settings, or choose another model."


def asked_wait(headers: Mapping[str, str], said: str) -> float | None:
    """The seconds that the server asked us to wait, in any of the four ways in which servers say so."""
    with contextlib.suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    with contextlib.suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with contextlib.suppress(KeyError, ValueError):
        return max(0.0, email.utils.parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return float(found[1]) if (found := re.search(GEMINI_DELAY, said)) else None


def unreachable(connection: Connection, error: httpx.HTTPError) -> ServerError:
    name = connection.name
    where = name if connection.server in name else f"{name} at {connection.server}"
    if isinstance(error, httpx.ReadTimeout):
        return ServerError("network", f"{where} took too long to answer.", "Retry, or choose another model.")
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return ServerError(
            "network",
            f"The certificate of {where} is not trusted.",
            "Check the address and this device’s clock. SSL_CERT_FILE can name a private authority.",
        )
    check = (
        "that it is running and that the address is right" if connection.local else "your internet connection"
    )
    failure = ServerError("network", f"{where} cannot be reached.", f"Check {check}, then retry.")
    failure.retry = not isinstance(error, httpx.ConnectTimeout)
    return failure


def cut_off(connection: Connection) -> ServerError:
    return passing(
        ServerError("stream", f"The reply from {connection.name} broke off before its end.", "Retry.")
    )


def not_a_model_server(connection: Connection) -> ServerError:
    return ServerError(
        "request",
        f"{connection.name} sent something other than a model’s reply.",
        "Check the address and the kind of server in Settings.",
    )


def redirected(connection: Connection, key: str, location: str) -> ServerError:
    return ServerError(
        "request",
        f"{connection.name} redirects to {hide(location, key)[:200]}, and was not followed there.",
        "If you trust that address, enter it in Settings.",
    )


def empty_reply(connection: Connection, truncated: bool) -> ServerError:
    if truncated:
        return ServerError(
            "stream",
            "The model used up its room before it wrote an answer.",
            "Retry, or choose another model.",
        )
    return ServerError(
        "stream",
        f"{connection.name} sent an empty reply.",
        "Retry. If it happens again, check the context size in Settings, or choose another model.",
    )


def declined() -> ServerError:
    return ServerError(
        "request", "The model declined to answer.", "Rephrase the question, or choose another model."
    )
