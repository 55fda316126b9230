import pytest

from wikichat.controller.app import App
from wikichat.controller.wiki_browser import WikiBrowser
from wikichat.controller.wiki_drafts import drafted_pages
from wikichat.controller.wiki_editor import PageEditor
from wikichat.controller.wiki_page import WikiPages
from wikichat.model.chat import new_chat
from wikichat.model.editing import add_message
from wikichat.model.errors import WikichatError
from wikichat.model.filing import chat_link
from wikichat.model.tree import new_message

FILES = {
    "Rye.md": "\ufeff---\r\ntype: concept\r\ntags: [Food/bread]\r\n---\r\nSour.\r\n\r\n## Use\r\nBake.\r\n",
    "kitchen/old/C# oven.md": "Hot, for [[rye]]. #food",
    "kitchen/Sink.md": "Wet.",
}


@pytest.fixture
async def app(put, vault):
    put(FILES)
    async with App(vault.root) as app:
        await app.indexer.ready.wait()
        yield app


def earlier_texts(app, path):
    return [app.workspace.pages.version_text(version) for version in app.workspace.pages.history(path)]


@pytest.mark.parametrize(
    ("grouping", "inside", "groups", "titles"),
    [
        ("folder", "", [("kitchen", 2)], ["Rye"]),
        ("folder", "kitchen", [("kitchen/old", 1)], ["Sink"]),
        ("type", "", [("concept", 1), ("no type", 2)], []),
        ("tag", "", [("food", 2)], []),
        ("tag", "food", [("food/bread", 1)], ["C# oven"]),
    ],
)
async def test_browsing(app, grouping, inside, groups, titles):
    browser = WikiBrowser(app)
    browser.grouping, browser.inside = grouping, inside
    listing = await browser.listing()
    assert ([group[:2] for group in listing.groups], [hit.entry.title for hit in listing.hits]) == (
        groups,
        titles,
    )


async def test_a_page_comes_with_its_backlinks_sources_and_chats(app, put):
    chat = app.workspace.chats.create(
        add_message(new_chat("Baking"), new_message(None, "assistant", "See [[rye]]."))
    )
    put({"Rye.md": f"---\nsources: ['{chat_link(chat.id)}', '[[Sink]]', a book]\n---\n\n## Use\n"})
    reading = await WikiPages(app).read("Rye.md")
    assert [entry.title for entry in (*reading.backlinks, *reading.chats)] == ["C# oven", "Baking"]
    assert [origin[:2] for origin in reading.sources] == [
        ("Baking", chat_link(chat.id)),
        ("Sink", "wiki:Sink"),
        ("a book", ""),
    ]
    assert reading.line_of("use") == 2


async def test_sources_that_the_text_lists_are_not_listed_again(app, put):
    head = "---\nsources: [Sink, '[[Rye]]', 'https://a.example/b', 'https://a.example']\n---\n"
    put({"a.md": f"{head}See [[Rye]].\n\n## Sources\n\n- [[kitchen/sink]]\n- [B](https://a.example/b)\n"})
    reading = await WikiPages(app).read("a.md")
    assert [origin.label for origin in reading.sources] == ["Rye", "a.example"]


async def test_the_cursor_and_the_preview_both_start_below_the_front_matter(app):
    editor = await PageEditor.open(app, "Rye.md")
    preview = await editor.preview()
    assert editor.text.removeprefix(editor.opening).startswith("Sour.")
    places = "", editor.opening, editor.text.partition("Bake")[0]
    assert [preview.line_after(before) for before in places] == [1, 1, 4]


async def test_a_file_with_a_hash_in_its_name_opens_by_its_path(app):
    assert (await WikiPages(app).find("kitchen/old/C# oven.md#Top"))[1:3] == ("kitchen/old/C# oven.md", "Top")


async def test_a_draft_survives_a_restart_and_still_notices_an_outside_edit(put, vault):
    put(FILES)
    async with App(vault.root) as app:
        editor = await PageEditor.open(app, "kitchen/Sink.md")
        editor.typed("Mine.")
    put({"kitchen/Sink.md": "Theirs."})
    async with App(vault.root) as app:
        editor = await PageEditor.open(app, *drafted_pages(app))
        assert not await editor.save()
        assert [line.text for line in editor.conflict.lines] == ["Theirs.", "Mine."]
        assert (vault.root / editor.path).read_text() == "Theirs."
        assert await editor.keep_mine()
        assert (vault.root / editor.path).read_text() == "Mine."
        assert (earlier_texts(app, editor.path), drafted_pages(app)) == (["Theirs."], [])


async def test_a_discarded_draft_is_kept_in_history(app, vault):
    editor = await PageEditor.open(app, "kitchen/Sink.md")
    editor.typed("Mine.")
    await editor.discard()
    assert (vault.root / editor.path).read_text() == "Wet."
    assert (earlier_texts(app, editor.path), drafted_pages(app)) == (["Mine."], [])


async def test_an_edit_changes_only_its_own_bytes_and_can_be_restored_and_redone(app, vault):
    editor, pages, file = await PageEditor.open(app, "Rye.md"), WikiPages(app), vault.root / "Rye.md"
    editor.typed(editor.text.replace("Sour", "Tart"))
    await editor.save()
    edited = FILES["Rye.md"].replace("Sour", "Tart").encode()
    assert file.read_bytes() == edited
    diff, restore = await pages.restoring(*await pages.history("Rye.md"))
    undo = await restore()
    assert (diff.added, diff.removed, file.read_bytes()) == (1, 1, FILES["Rye.md"].encode())
    await undo()
    assert file.read_bytes() == edited


async def test_new_pages_get_names_that_work_and_take_no_other(app):
    assert (await PageEditor.new(app, "What: A/B?")).path == "wiki/what-a-b.md"
    await (await PageEditor.for_link(app, "Two Words")).save()
    assert app.workspace.pages.resolve("Two Words") == "wiki/Two Words.md"
    with pytest.raises(WikichatError, match="already a page"):
        await PageEditor.new(app, "SINK", "kitchen")


@pytest.mark.parametrize("text", ["Wet.", "---\nprivate: no\n---\nWet."])
async def test_the_privacy_switch(app, put, text):
    put({"a.md": text})
    pages = WikiPages(app)
    for private in (True, False):
        await pages.set_private((await pages.read("a.md")).page, private)
        assert (await pages.read("a.md")).shared != private


async def test_the_list_starts_inside_a_folder_only_if_it_holds_nearly_everything(app, put):
    browser = WikiBrowser(app)
    await browser.skip_sole_folder()
    assert browser.inside == ""
    put({f"kitchen/Pan {number}.md": "Iron." for number in range(10)})
    app.workspace.pages.refresh()
    await browser.skip_sole_folder()
    assert browser.inside == "kitchen"


async def test_folders_that_differ_by_an_accent_are_excluded_apart(app):
    browser = WikiBrowser(app)
    for folder in ("resume", "résumé"):
        await browser.set_excluded(folder, True)
    assert app.workspace.pages.excluded_folders() == ("resume", "résumé")
