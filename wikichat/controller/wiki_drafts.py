"""Changes to pages that are not saved yet, kept on this device under each page's path."""

import json
from typing import NamedTuple

from wikichat.controller.app import App
from wikichat.controller.wiki_moves import Trace

DRAFTS = "page-drafts"


class Draft(NamedTuple):
    base: str | None
    """The file as it was when editing began. None if there was none."""
    text: str
    trace: Trace = Trace()


def drafted_pages(app: App) -> list[str]:
    paths: list[str] = json.loads(app.recall(DRAFTS) or "[]")
    return paths


def draft_of(app: App, path: str) -> Draft | None:
    if not (kept := app.recall(f"{DRAFTS}:{path}")):
        return None
    base, text, *trace = json.loads(kept)
    return Draft(base, text, Trace(*trace))


def keep_draft(app: App, path: str, draft: Draft | None) -> None:
    """None forgets it."""
    paths = [other for other in drafted_pages(app) if other != path] + [path] * bool(draft)
    app.remember(f"{DRAFTS}:{path}", json.dumps([draft.base, draft.text, *draft.trace]) if draft else "")
    app.remember(DRAFTS, json.dumps(paths) if paths else "")


def move_draft(app: App, old: str, new: str) -> bool:
    """False if the draft must stay where it is, because the new path has one of its own."""
    if draft := draft_of(app, old):
        if new in drafted_pages(app):
            return False
        keep_draft(app, new, draft)
        keep_draft(app, old, None)
    return True
