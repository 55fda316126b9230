"""Run by the phone build's test, in a Python that has only the packaged app and its libraries."""

import asyncio
import importlib
import pkgutil
import sys
from pathlib import Path

import wikichat
from wikichat.exchange.documents import read_bytes, read_document
from wikichat.exchange.export import export_html
from wikichat.store.assets import copy_sample
from wikichat.store.vault import device_home
from wikichat.workspace import Workspace


async def main(exports, pdf):
    for module in pkgutil.walk_packages(wikichat.__path__, "wikichat."):
        if module.name not in ("wikichat.__main__", "wikichat.ui.web"):
            importlib.import_module(module.name)

    workspace = Workspace(copy_sample(device_home()))
    workspace.start()
    reply = await workspace.replies.ask(None, None, r"What is a tidal bore? Is it $\alpha$?")
    await reply.run(lambda: None)
    assert "tidal-bore" in reply.node.text, reply.error
    assert "<math" in export_html(reply.chat, reply.node.id)

    assert workspace.importer.run(exports).added
    assert workspace.chats.search("bowline")
    assert read_document(pdf).text == "Tides in print."
    assert read_bytes(b"<p>Tides on the web.", "a.html").text == "Tides on the web."


if __name__ == "__main__":
    asyncio.run(main(*map(Path, sys.argv[1:])))
