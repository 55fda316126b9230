import asyncio

import pytest

from tests.support.scripted_server import Script
from tests.support.wiki_work import ask, found, write_pages
from wikichat.controller.app import App
from wikichat.controller.ingesting import Ingesting
from wikichat.controller.receipt import statement_of


@pytest.fixture
async def app(space, scripted):
    async with App(space.vault.root) as running:
        yield running


async def test_a_review_takes_in_an_edit_instead_of_overwriting_it(app, scripted):
    scripted.reply(found(("Tides", "Neaps are weak.")))
    job = Ingesting.of(app, None)
    await job.open_text("On neap tides")
    await job.read()
    assert (job.review[1].diff.removed, job.review[1].properties) == (0, ("updated", "sources"))
    write_pages(app.workspace.vault.root, {"wiki/tides.md": "My new words.\n"})
    await job.apply()
    assert job.stage == "review" and "has been edited" in job.error
    await job.apply()
    assert (job.stage, len(scripted.chats)) == ("done", 1)
    assert app.workspace.pages.read("wiki/tides.md").text.startswith("My new words.\n\nNeaps are weak.")


async def test_a_cancelled_ingest_goes_on_from_where_it_was(app, scripted):
    scripted.window, scripted.default = 4096, lambda request: Script([found()])
    scripted.reply(found(("Silt", "It settles.")))
    stalled = scripted.reply(hold_after=0)
    job = Ingesting.of(app, None)
    await job.open_text("\n\n".join(f"Paragraph {n} is about silt." for n in range(400)))
    reading = asyncio.create_task(job.read())
    assert await asyncio.to_thread(stalled.held.wait, 20)
    assert Ingesting.of(app, None) is job
    job.cancel()
    await reading
    assert (job.stage, job.error, job.estimate.parts_done) == ("ready", "", 1)
    await job.read()
    assert (job.review[1].change.slug, len(scripted.chats)) == ("silt", job.estimate.parts + 1)


async def test_a_receipt_marks_what_is_cited_missing_and_gone(app, space, scripted):
    scripted.reply("See [[Tides]] and [[Invented]], not `[[code]]`.", cost=0.0042)
    node = (await ask(space, "tides and rye")).node
    (space.vault.root / "notes/Bread.md").unlink()
    app.workspace.pages.refresh()
    statement = await statement_of(app, node)
    pages = {page.title: (page.path, page.cited) for page in statement.pages}
    assert pages == {"Tides": ("wiki/tides.md", True), "Bread": (None, False)}
    assert statement.missing == ["Invented"] and ("Cost", "$0.0042") in statement.figures
