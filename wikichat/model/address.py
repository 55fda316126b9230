"""The address of a model server, which is also its identity: keys and chats are tied to it."""

import ipaddress
import re
from typing import Literal
from urllib.parse import urlsplit

from wikichat.model.errors import WikichatError

Kind = Literal["openai", "ollama", "anthropic"]
"""The wire format that a server speaks."""

MAX_LENGTH = 2000
LOCAL_SUFFIXES = (".localhost", ".local", ".lan", ".home.arpa", ".internal")
# People paste the whole endpoint as often as its base.
ENDPOINTS = {
    "openai": r"/chat/completions$",
    "ollama": r"/(api|api/chat|v1)$",
    "anthropic": r"/(v1|v1/messages)$",
}


def base_url(address: str, kind: Kind) -> str:
    """One spelling for an address as people type it: with or without a scheme, a slash or the endpoint."""
    address = address.strip()
    example = "Give one such as http://localhost:8080/v1."
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        host, port = parts.hostname or "", parts.port
        host.encode("idna")
        if ":" in host or re.fullmatch(r"[\d.]+", host):
            ipaddress.ip_address(host)
    except ValueError:
        raise WikichatError("That is not a server address.", example) from None
    if parts.username is not None or parts.query:
        raise WikichatError(
            "A server address cannot hold a password or a query.", "Put the key in its own field."
        )
    well_formed = len(address) <= MAX_LENGTH and address.isprintable() and " " not in address
    if not (well_formed and re.fullmatch(r"[\w.:-]+", host) and parts.scheme in ("", "http", "https")):
        raise WikichatError("That is not a server address.", example)
    scheme = parts.scheme or ("http" if is_local(parts.netloc) else "https")
    server = f"[{host}]" if ":" in host else host
    if port not in (None, {"http": 80, "https": 443}[scheme]):
        server += f":{port}"
    path = re.sub(ENDPOINTS[kind], "", parts.path.rstrip("/"))
    if kind == "openai" and not path:
        # A bare host nearly always means /v1. The whole endpoint is how to say that it does not.
        path = parts.path.rstrip("/") or "/v1"
    return f"{scheme}://{server}{path}"


def server_of(url: str) -> str:
    """The host and port of a base URL."""
    return urlsplit(url).netloc


def is_local(server: str) -> bool:
    """Whether a host, with or without a port, is this device or on a private network."""
    try:
        host = urlsplit(f"//{server}").hostname or ""
    except ValueError:
        return False
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return bool(host) and ("." not in host or host.endswith(LOCAL_SUFFIXES))
