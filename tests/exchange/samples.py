"""Exports for tests."""

import io
import json
import zipfile
from pathlib import Path

EXPORTS = Path(__file__).parent / "exports"


def conversation(key, *links, current=None):
    """ChatGPT's form of messages given as (text, parent's text). One that ends in `?` is the user's."""
    mapping = {
        text: {
            "parent": parent,
            "message": {
                "author": {"role": "user" if text.endswith("?") else "assistant"},
                "create_time": 1767000000 + position,
                "content": {"content_type": "text", "parts": [text]},
            },
        }
        for position, (text, parent) in enumerate(links)
    }
    return {"id": key, "title": key, "create_time": 1767000000, "mapping": mapping, "current_node": current}


def simple(key):
    return conversation(key, ("Why?", None), ("Because.", "Why?"))


def as_bytes(value):
    return value if isinstance(value, bytes) else json.dumps(value).encode()


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, value in files.items():
            archive.writestr(name, as_bytes(value))
    return packed.getvalue()


def tree(chat):
    """Each message's text, with its parent's."""
    return [(node.text, node.parent and chat.nodes[node.parent].text) for node in chat.nodes.values()]


def transcript(chat):
    return [node.text for node in chat.path]
