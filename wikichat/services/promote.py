"""Saving an answer as a page of the wiki. It needs no model."""

import re

from wikichat.formats.names import checked_name, name_key, slugify
from wikichat.formats.outline import headings
from wikichat.formats.page import opening_line, parse_page, plain, summary_of
from wikichat.formats.page_edits import appended, closed, markdown_link, new_page, one_line, with_source
from wikichat.model.chat import Chat, default_title
from wikichat.model.errors import WikichatError
from wikichat.model.filing import NameTakenError, PageChange, PageForm, chat_link
from wikichat.model.page import PAGE_TYPES
from wikichat.model.tree import MessageNode, normalise
from wikichat.services.filing import RESERVED_NAMES, Filed, Filing, today
from wikichat.services.history import withheld_answers
from wikichat.store.changes import SavedNote
from wikichat.store.chats import ChatStore

MAX_TITLE = 500

_TABLE_RULE = re.compile(r"^[ |:]*-{3,}[ :]*\|", re.MULTILINE)


class Promoter:
    def __init__(self, chats: ChatStore, filing: Filing) -> None:
        self._chats = chats
        self._filing = filing
        self._pages = filing.pages

    def suggest(self, chat: Chat, node_id: str) -> PageForm:
        """The answer's own heading, or else its question. What drew on a private page stays private."""
        node = _answer(chat, node_id)
        opening = [heading.text for heading in headings(node.text[:500]) if heading.start == 0]
        question = chat.nodes[node.parent].text if node.parent else chat.title
        title = default_title(plain((opening or [question])[0][:1000]))
        kind = "comparison" if _TABLE_RULE.search(node.text) else "concept"
        return PageForm(title, slugify(title), kind, chat.tags, bool(withheld_answers([node], self._pages)))

    def promote(self, chat_id: str, node_id: str, form: PageForm, *, append: bool = False) -> Filed:
        """Raises `NameTakenError` if there is such a page, unless told to `append` to it."""
        chat = self._chats.load(chat_id)
        node = _answer(chat, node_id)
        form = _checked(form)
        if chat.read_only:
            raise WikichatError(f"“{chat.title}” is read-only. {chat.read_only}")
        existing = self._filing.page_named(form.slug)
        if existing and not append:
            raise NameTakenError(form.slug, existing, self._filing.free_slug(form.slug))
        source = chat_link(chat.id, node.id)
        body = f"{closed(node.text)}\n\n*Saved from the chat {markdown_link(chat.title, source)}.*"
        page = self._addition(existing, form, body, source) if existing else _new(form, body, source)
        note = None if page.slug in node.saved else SavedNote(chat.id, node.id, page.slug)
        return self._filing.file("promote", form.title, [page], note=note)

    def undo(self, filed: Filed) -> None:
        self._filing.undo(filed)

    def _addition(self, path: str, form: PageForm, body: str, source: str) -> PageChange:
        page = self._pages.read(path)
        if form.private and self._pages.is_shareable(path):
            raise WikichatError(f"This answer is to stay private, but {path} is not.", "Choose another name.")
        own_heading = body.startswith("#") or name_key(form.title) == name_key(page.title)
        addition = body if own_heading else f"## {form.title}\n\n{body}"
        text = appended(closed(with_source(page.text, source, today())), addition)
        return PageChange(path, page.slug, page.title, page.type, "", page.text, text)


def _answer(chat: Chat, node_id: str) -> MessageNode:
    node = chat.node(node_id)
    if node.role != "assistant" or not node.text:
        raise WikichatError(f"Message {node_id} is not an answer.", "Only an answer can be saved as a page.")
    return node


def _checked(form: PageForm) -> PageForm:
    title = one_line(normalise(form.title))
    if not title or len(title) > MAX_TITLE:
        raise WikichatError(f"A page needs a title, of at most {MAX_TITLE} characters.")
    slug = checked_name(form.slug.strip().removesuffix(".md") or slugify(title))
    if name_key(slug) in RESERVED_NAMES:
        raise WikichatError(f"The name “{slug}” is kept for one of the wiki's own files.", "Choose another.")
    if form.type not in PAGE_TYPES:
        raise WikichatError(f"“{form.type}” is not a type of page.", f"Choose from {', '.join(PAGE_TYPES)}.")
    return form._replace(title=title, slug=slug)


def _new(form: PageForm, body: str, source: str) -> PageChange:
    path = f"wiki/{form.slug}.md"
    more = {"private": True} if form.private else {}
    text = appended(new_page(form.title, form.slug, form.type, today(), [source], form.tags, more), body)
    summary = "" if form.private else summary_of(opening_line(parse_page(text, path)))
    return PageChange(path, form.slug, form.title, form.type, summary, None, text)
