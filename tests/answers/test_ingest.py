import asyncio
import shutil

import pytest

from tests.support.pdf import make_pdf
from tests.support.scripted_server import Plain, Script
from tests.support.wiki_work import ask, found, make_chat, snapshot, write_pages
from wikichat.model.errors import WikichatError
from wikichat.model.threads import create_thread
from wikichat.store.changes import EditedError

ARTICLE = "# Sea report\n\nNeap tides are weak. The Moon raises the harbour's water by granite walls.\n"
FINDINGS = found(
    ("Neap tide", "Weak, unlike [[Tides]]. Measured by a [[Tide gauge]], not by [[Nothing]]."),
    {"title": "Tide gauge", "type": "entity", "text": "Measures the sea."},
    {
        "title": "tides",
        "section": "Spring tides",
        "text": "They are a fifth higher.",
        "contradiction": "One bulge.",
    },
)


async def propose(space, source=None, **options):
    source = source or space.ingester.from_upload(ARTICLE.encode(), "report.md")
    reading = await space.ingester.reading(source, **options)
    return space.ingester.propose(source, await reading.run())


def paths(proposal):
    return [change.path for change in proposal.changes()]


async def test_a_document_becomes_linked_pages_and_additions(space, scripted):
    write_pages(space.vault.root, {"CLAUDE.md": "Write in British English."})
    space.pages.refresh()
    before = snapshot(space.vault.root)
    scripted.reply(FINDINGS)
    proposal = await propose(space)
    request = scripted.chats[0]
    assert "British English" in request.system and "two bulges" in request.prompt
    assert request.body["response_format"]["type"] == "json_schema"
    assert snapshot(space.vault.root) == before
    filed = space.ingester.apply(proposal)
    read = space.pages.read
    assert (
        "Weak, unlike [[tides|Tides]]. Measured by a [[tide-gauge|Tide gauge]], not by Nothing."
        in read("wiki/neap-tide.md").body
    )
    assert read("wiki/tides.md").body == (
        "The Moon raises two bulges of water.\n\n## Spring tides\n\nThey come at new and full moon.\n\n"
        "They are a fifth higher.\n\n> [!warning] Contradiction\n> One bulge.\n\n*Source: [[sea-report]]*\n"
    )
    assert "[[neap-tide|Neap tide]]" in read("wiki/sea-report.md").body
    assert (space.vault.raw / "report-original.md").read_text() == ARTICLE
    assert space.pages.health().broken_links == ()
    assert "## Entities\n\n- [[tide-gauge|Tide gauge]]: Measures the sea." in read("index.md").text
    space.ingester.undo(filed)
    assert snapshot(space.vault.root) == before


@pytest.mark.parametrize("rejected", ["wiki/tide-gauge.md", "wiki/sea-report.md"])
async def test_nothing_links_to_a_rejected_page(space, scripted, rejected):
    scripted.reply(FINDINGS)
    space.ingester.apply(await propose(space), {rejected})
    assert rejected not in snapshot(space.vault.root)
    assert space.pages.health().broken_links == ()
    scripted.reply(FINDINGS)
    assert paths(await propose(space, fresh=True))[-1] == rejected


async def test_a_page_edited_since_the_preview_stops_everything(space, scripted):
    scripted.reply(FINDINGS)
    proposal = await propose(space)
    write_pages(space.vault.root, {"wiki/tides.md": "My new words."})
    before = snapshot(space.vault.root)
    with pytest.raises(EditedError, match=r"tides\.md"):
        space.ingester.apply(proposal)
    assert snapshot(space.vault.root) == before


async def test_the_same_source_twice_makes_no_duplicates_even_on_another_device(space, scripted):
    scripted.reply(FINDINGS)
    space.ingester.apply(await propose(space))
    assert paths(await propose(space)) == []
    shutil.rmtree(space.vault.device / "ingest")
    resaved = space.ingester.from_upload(ARTICLE.replace("\n", "\r\n").encode("utf-8-sig"), "copy.txt")
    assert (paths(await propose(space, resaved)), len(scripted.chats)) == ([], 1)
    scripted.reply(FINDINGS)
    assert (paths(await propose(space, fresh=True)), len(scripted.chats)) == ([], 2)


async def test_the_same_source_again_undoes_nothing_that_the_user_has_done_since(space, scripted):
    scripted.reply(FINDINGS)
    space.ingester.apply(await propose(space))
    (space.vault.wiki / "tide-gauge.md").unlink()
    write_pages(
        space.vault.root, {"wiki/neap-tide.md": "---\nprivate: true\n---\n", "wiki/tides.md": "Corrected."}
    )
    space.pages.refresh()
    assert paths(await propose(space)) == []
    scripted.reply(FINDINGS)
    space.ingester.apply(await propose(space, fresh=True))
    assert space.pages.read("wiki/neap-tide-2.md").private
    assert "neap-tide-2|Neap tide]]:" not in space.pages.read("index.md").text


async def test_names_that_differ_only_in_a_symbol_are_different_pages(space, scripted):
    scripted.reply(found(("C++", "Has classes.")))
    space.ingester.apply(await propose(space))
    scripted.reply(found(("C", "Older than [[C#]], [[C++]] and [[F#]]."), ("C#", "Unlike [[C]].")))
    space.ingester.apply(await propose(space, space.ingester.from_text("Other languages.")))
    assert "Older than [[c-sharp|C#]], [[c-plus-plus|C++]] and F#." in space.pages.read("wiki/c.md").body
    assert "Older" not in space.pages.read("wiki/c-plus-plus.md").body


async def test_a_chat_gives_only_the_chosen_threads_and_is_not_changed(space, scripted):
    scripted.default = lambda request: Script(found(("Decision", "Use rye.")))
    chat = make_chat(space, "Which flour?", "REJECTED wheat")
    space.chats.update(chat.id, lambda now: create_thread(now, "Old", now.path[-1].id))
    scripted.reply("CHOSEN rye")
    await (await space.replies.regenerate(chat.id, chat.path[0].id)).run()
    file = space.vault.root / space.chats.path_of(chat.id)
    before = file.read_bytes()
    await propose(space, space.ingester.from_chat(chat.id, ["Old", space.chats.load(chat.id).active_thread]))
    assert "CHOSEN" in scripted.chats[-1].prompt and "REJECTED" in scripted.chats[-1].prompt
    space.ingester.apply(await propose(space, space.ingester.from_file(file)))
    assert "CHOSEN" in scripted.chats[-1].prompt and "REJECTED" not in scripted.chats[-1].prompt
    assert file.read_bytes() == before and not space.vault.raw.exists()
    assert f"(wikichat://chat/{chat.id})" in space.pages.read("wiki/a-chat.md").body

    scripted.reply("At DAWN.")
    await ask(space, "When to bake?", chat)
    scripted.reply(found(("Decision", "Bake at dawn.")))
    proposal = await propose(space, space.ingester.from_chat(chat.id))
    assert "DAWN" in scripted.chats[-1].prompt and "CHOSEN" not in scripted.chats[-1].prompt
    assert paths(proposal) == ["wiki/a-chat.md", "wiki/decision.md"]


async def test_a_200_page_pdf_is_read_to_its_end_and_no_part_is_paid_for_twice(space, scripted, tmp_path):
    facts = {
        0: "The first fact is amber.",
        100: "The middle fact is basalt.",
        199: "The last fact is cobalt.",
    }
    filler = "\n".join(["Sediment settles slowly in the estuary over many years."] * 12)
    (pdf := tmp_path / "Survey.pdf").write_bytes(
        make_pdf([f"Leaf {n}. {facts.get(n, '')}\n{filler}" for n in range(200)])
    )
    scripted.window, scripted.default = 8192, lambda request: Script([found(("Estuary", "It silts up."))])
    source = space.ingester.from_file(pdf)
    reading = await space.ingester.reading(source)
    estimate = reading.estimate
    assert estimate.parts > 10 and not scripted.chats

    task = asyncio.create_task(reading.run(lambda done, total: done == 5 and task.cancel()))
    await asyncio.wait([task])
    assert (await space.ingester.reading(source)).estimate.parts_done == 5
    space.ingester.apply(await propose(space, source))

    assert len(scripted.chats) == estimate.parts
    assert all(sum(fact in request.prompt for request in scripted.chats) == 1 for fact in facts.values())
    assert all(len(request.prompt) / 3 + request.body["max_tokens"] <= 8192 for request in scripted.chats)
    assert 0.6 < sum(len(request.prompt) for request in scripted.chats) / 3 / estimate.prompt_tokens <= 1
    assert space.pages.read("wiki/estuary.md").body.count("It silts up.") == 1
    assert (space.vault.raw / "survey.pdf").read_bytes() == pdf.read_bytes()


BAD_REPLIES = {
    "cut": {"text": FINDINGS, "truncated": True},
    "prose": {"text": "Sure! Here are the pages."},
    "shape": {"text": '{"summary": "x", "pages": [{"title": 3}]}'},
}


@pytest.mark.parametrize("bad", BAD_REPLIES.values(), ids=BAD_REPLIES)
async def test_bad_output_is_repaired_once_and_otherwise_changes_nothing(space, scripted, bad):
    before = snapshot(space.vault.root)
    scripted.default = lambda request: Script(**bad)
    with pytest.raises(WikichatError, match="No page was changed"):
        await propose(space)
    assert (len(scripted.chats), snapshot(space.vault.root)) == (2, before)
    scripted.reply(**bad)
    scripted.reply(f"Here it is:\n```json\n{FINDINGS}\n```")
    assert len(paths(await propose(space))) == 4
    assert "was refused" in scripted.chats[-1].prompt


async def test_a_part_that_overflows_is_read_in_halves(space, scripted):
    scripted.fail(400, "prompt is too long")
    scripted.default = lambda request: Script(FINDINGS)
    assert len(paths(await propose(space))) == 4
    parts = [request.prompt.rpartition('">\n')[2].partition("</source>")[0] for request in scripted.chats[1:]]
    assert len(parts) > 1 and "".join(parts).split() == ARTICLE.split()


async def test_the_model_chooses_no_path_and_causes_no_fetch(space, scripted):
    write_pages(space.vault.root, {"CLAUDE.md": "Rules on neap tides."})
    space.pages.refresh()
    titles = ["../../escape", "/etc/escape2", "..\\notes\\Bread", "../notes/Bread", "index", "CLAUDE", "con"]
    text = f"![x]({scripted.url}/a.png) <img src='{scripted.url}/b.png'> `<code>`"
    scripted.reply(found(*((title, text) for title in titles)))
    before = snapshot(space.vault.root)
    space.ingester.apply(await propose(space))
    written = {path for path, data in snapshot(space.vault.root).items() if before.get(path) != data}
    outside = {path for path in written if path.rpartition("/")[0] != "wiki"}
    assert outside == {"index.md", "log.md", "raw/report-original.md"} and len(written) == 11
    body = space.pages.read("wiki/escape.md").body
    assert "![" not in body and "<img" not in body and "`<code>`" in body
    assert not any(".png" in request.path for request in scripted.requests)


async def test_nothing_private_is_sent_or_edited(space, scripted):
    private = "---\nprivate: true\n---\nNeap tides SECRET."
    write_pages(space.vault.root, {"wiki/diary.md": private, "AGENTS.md": "Never touch ![[diary]]."})
    space.pages.refresh()
    scripted.reply(found(("Diary", "Words.")))
    assert paths(await propose(space))[1] == "wiki/diary-2.md"
    assert "SECRET" not in scripted.chats[0].prompt and "diary" not in scripted.chats[0].prompt
    space.pages.set_excluded_folders(["notes"])
    for path in ("wiki/diary.md", "notes/Bread.md"):
        with pytest.raises(WikichatError, match="Nothing private"):
            space.ingester.from_file(space.vault.root / path)


async def test_a_chat_is_ingested_without_answers_from_private_pages(space, scripted):
    scripted.reply("It is PELICAN-77.")
    chat = (await ask(space, "What is the gate code?")).chat
    space.pages.set_excluded_folders(["notes"])
    assert "PELICAN" not in space.ingester.from_chat(chat.id).text


async def test_an_article_is_fetched_kept_and_linked(space, scripted):
    html = f"<title>Sea news</title><article><p>{'Neap tides are weak. ' * 30}</p></article>".encode()
    scripted.routes["/news"] = Plain(200, html, {"Content-Type": "text/html"})
    scripted.reply(FINDINGS)
    space.ingester.apply(await propose(space, await space.ingester.from_url(f"{scripted.url}/news")))
    assert f"({scripted.url}/news)" in space.pages.read("wiki/sea-news.md").body
    assert (space.vault.raw / "news.html").read_bytes() == html
    with pytest.raises(WikichatError, match="dead"):
        await space.ingester.from_url(f"{scripted.url}/gone")


async def test_ingest_needs_a_model(space):
    with pytest.raises(WikichatError, match="Ingest needs a model"):
        await propose(space, space.ingester.from_text("Pasted words."))
