"""Chats become knowledge: promote, ingest and the receipt, in a real browser."""

from tests.support.running_app import PHONE, wait_until
from tests.support.wiki_work import found, make_chat, snapshot, write_pages
from wikichat.workspace import Workspace

TIDES = "The Moon raises two bulges of water.\n"


def chat_about_tides(vault):
    write_pages(vault.root, {"wiki/tides.md": TIDES})
    return make_chat(Workspace(vault.root), "What are neap tides?", "Quadrature makes the weakest ones.")


def test_a_promoted_answer_is_linked_and_cited_by_the_next(open_app, vault):
    chat = chat_about_tides(vault)
    tab = open_app(vault.root, f"/chat/{chat.id}")
    tab.click("Save as wiki page")
    tab.type("Title", "Tides")
    tab.click("Create page")
    tab.sees("There is already a page named")
    tab.type("File name", "neap-tides")
    tab.click("Create page")

    tab.click("neap-tides", exact=False)
    tab.sees("Saved from the chat")
    assert tab.page.url.endswith("/wiki/neap-tides")
    assert (vault.wiki / "tides.md").read_text() == TIDES

    tab.ask("What does quadrature do?")
    tab.sees("Quotes from your wiki")
    wait_until(lambda: "**[[neap-tides]]**" in Workspace(vault.root).chats.load(chat.id).path[-1].text)
    tab.click("sources", exact=False)
    wait_until(lambda: "cited" in tab.part("receipt").aria_snapshot())


def test_a_chat_is_ingested_without_one_page_and_undone(open_app, vault, scripted):
    chat = chat_about_tides(vault)
    before = snapshot(vault.root)
    tab = open_app(vault.root, f"/chat/{chat.id}", size=PHONE)
    tab.click("Chat menu")
    tab.choose("Ingest → wiki")
    tab.sees("tokens sent")

    stalled = scripted.reply(hold_after=1)
    tab.click("Start reading")
    wait_until(stalled.held.is_set)
    tab.click("Cancel")
    scripted.reply(found(("Tides", "The weakest are neaps."), ("Quadrature", "A right angle.")))
    tab.click("Start reading")
    tab.sees("Review 3 pages")
    tab.page.get_by_role("checkbox", name="Accept A chat").click()
    assert snapshot(vault.root) == before

    tab.click("Apply 2 pages")
    tab.sees("2 pages written")
    assert sorted(page.name for page in vault.wiki.iterdir()) == ["quadrature.md", "tides.md"]
    assert (vault.wiki / "tides.md").read_text().startswith(f"{TIDES}\nThe weakest are neaps.")

    tab.click("Undo")
    tab.sees("Review 3 pages")
    assert snapshot(vault.root) == before
