import shutil

import pytest

from wikichat.controller.app import App
from wikichat.controller.wiki_drafts import draft_of, drafted_pages
from wikichat.controller.wiki_editor import PageEditor
from wikichat.controller.wiki_page import WikiPages
from wikichat.model.errors import NotFoundError

TEXT = "# Rye\n\nA dense and rather sour loaf.\n\nIt keeps for a week or more.\n\nBake it.\n"
MINE = TEXT + "Mine.\n"


@pytest.fixture
async def app(put, vault):
    put({"Rye.md": TEXT})
    async with App(vault.root) as app:
        await app.indexer.ready.wait()
        yield app


async def editing(app, path="Rye.md", text=MINE):
    app.workspace.pages.refresh()
    editor = await PageEditor.open(app, path)
    editor.typed(text)
    return editor


def texts(vault):
    return {file.name: file.read_text() for file in vault.root.glob("*.md")}


@pytest.mark.parametrize("text", [TEXT, ""])
async def test_saving_follows_a_rename_that_is_not_indexed_yet(app, put, vault, text):
    put({"Rye.md": text})
    editor = await editing(app)
    (vault.root / "Rye.md").rename(vault.root / "Loaf.md")
    assert await editor.save()
    assert (texts(vault), drafted_pages(app)) == ({"Loaf.md": MINE}, [])


async def test_a_move_that_arrives_as_a_copy_and_then_a_deletion(app, put, vault):
    editor = await editing(app)
    put({"Loaf.md": TEXT})
    app.workspace.pages.refresh()
    await editor.follow()
    (vault.root / "Rye.md").unlink()
    assert await editor.save()
    assert texts(vault) == {"Loaf.md": MINE}


async def test_a_page_that_was_moved_and_edited_is_not_overwritten_unasked(app, put, vault):
    editor = await editing(app)
    (vault.root / "Rye.md").unlink()
    put({"Loaf.md": TEXT + "Theirs.\n"})
    assert not await editor.save()
    assert (editor.conflict.added, editor.conflict.removed, drafted_pages(app)) == (1, 1, ["Loaf.md"])
    assert texts(vault) == {"Loaf.md": TEXT + "Theirs.\n"}


@pytest.mark.parametrize(
    "others",
    [
        {},
        {"One.md": TEXT, "Two.md": TEXT},
        {"Breads.md": "Spelt.\nWheat.\nBarley.\n" + TEXT},
        {"Rye.sync-conflict-20260101-120000-ABCDEFG.md": TEXT},
    ],
    ids=["deleted", "two copies", "merged into another", "conflict copy"],
)
async def test_in_doubt_the_page_is_gone_and_the_draft_stays(app, put, vault, others):
    editor = await editing(app)
    (vault.root / "Rye.md").unlink()
    put(others)
    assert not await editor.save()
    assert (editor.gone, editor.conflict, draft_of(app, "Rye.md").text) == (True, None, MINE)
    assert await editor.keep_mine()
    assert texts(vault) == others | {"Rye.md": MINE}


async def test_a_twin_that_was_always_there_is_not_taken_for_the_page(app, vault):
    shutil.copy2(vault.root / "Rye.md", vault.root / "Twin.md")
    editor = await editing(app)
    (vault.root / "Rye.md").unlink()
    assert not await editor.save()
    assert texts(vault) == {"Twin.md": TEXT}


async def test_a_draft_finds_its_page_after_a_restart_and_displaces_no_other(put, vault):
    put({"Rye.md": TEXT})
    async with App(vault.root) as app:
        await editing(app)
    (vault.root / "Rye.md").rename(vault.root / "Loaf.md")
    async with App(vault.root) as app:
        await editing(app, "Loaf.md", "Another draft.")
        assert await (await PageEditor.open(app, "Rye.md")).save()
        assert (texts(vault), drafted_pages(app)) == ({"Loaf.md": MINE}, ["Loaf.md"])
        assert draft_of(app, "Loaf.md").text == "Another draft."


async def test_the_reader_follows_with_the_draft_until_the_page_is_deleted(app, vault):
    pages = WikiPages(app)
    reading = await pages.read("Rye.md")
    await editing(app)
    (vault.root / "Rye.md").rename(vault.root / "Loaf.md")
    app.workspace.pages.refresh()
    reading = await pages.read_again(reading)
    assert (reading.page.path, drafted_pages(app)) == ("Loaf.md", ["Loaf.md"])
    (vault.root / "Loaf.md").unlink()
    with pytest.raises(NotFoundError):
        await pages.read_again(reading)
