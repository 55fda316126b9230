"""What is being typed survives whatever happens around it."""

import threading

from playwright.sync_api import expect

from tests.support.running_app import DESKTOP, PHONE, wait_until
from tests.support.trees import save_tree, transcript


def test_the_next_question_is_typed_while_the_last_is_on_its_way(open_app, vault, scripted):
    reachable, answer = threading.Event(), scripted.answer
    scripted.answer = lambda request: reachable.wait() and answer(request)
    tab = open_app(vault.root, "/new")
    composer = tab.part("composer").get_by_role("textbox")
    tab.type(composer, "What is a tide?")
    tab.page.keyboard.press("Enter")
    expect(composer).to_have_value("")
    tab.page.keyboard.type("and how", delay=40)
    reachable.set()
    tab.sees("A scripted answer.")
    tab.page.keyboard.type(" high", delay=40)
    expect(composer).to_have_value("and how high")

    reply = scripted.reply("One two three", hold_after=1)
    tab.page.mouse.dblclick(*tab.centre(tab.button("Send")), delay=60)
    wait_until(reply.held.is_set)
    reply.release()
    tab.sees("One two three")


def test_turning_a_tablet_keeps_a_dialog_a_new_name_and_an_edit(open_app, vault):
    file = save_tree(vault, "tides", "Tides", ("q1", None, "Why?"), ("a1", "q1", "The Moon."))
    tab = open_app(vault.root, "/chat/tides")
    tab.click("Save as wiki page")
    tab.type("Title", "Lunar pull")
    tab.page.set_viewport_size(PHONE)
    tab.page.wait_for_timeout(1000)
    tab.click("Create page")
    wait_until((vault.wiki / "lunar-pull.md").exists)
    expect(tab.button("Back")).to_be_visible()

    tab.part("title").click()
    tab.type("Chat title", "Moon and sea")
    tab.page.set_viewport_size(DESKTOP)
    wait_until(lambda: "Moon and sea" in file.read_text())

    tab.click("Edit")
    expect(tab.page.get_by_role("textbox", name="Edit message")).to_be_focused()
    tab.type("Edit message", "Why twice?")
    tab.page.set_viewport_size(PHONE)
    expect(tab.button("Back")).to_be_visible()
    tab.click("Ask")
    wait_until(lambda: "Why twice?" in transcript(file))


def test_a_clicked_page_name_gives_the_cursor_back(open_app, vault):
    (vault.root / "Neap tide.md").write_text("The smallest range of the month.\n")
    tab = open_app(vault.root, "/new")
    composer = tab.part("composer").get_by_role("textbox")
    tab.type(composer, "Explain [[nea")
    tab.click("Neap tide")
    expect(composer).to_be_focused()
    expect(composer).to_have_value("Explain [[Neap tide]] ")
