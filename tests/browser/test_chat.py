from playwright.sync_api import expect

from tests.support.running_app import wait_until
from tests.support.trees import save_tree, transcript


def test_open_a_folder_ask_branch_quit_and_find_it_all_again(open_app, vault, scripted):
    (vault.root / "sea").mkdir()
    (vault.root / "sea" / "Tidal force.md").write_text("The Moon stretches the ocean into two bulges.\n")
    tab = open_app()
    tab.click("Open a folder", exact=False)
    tab.type("Folder", str(vault.root))
    tab.click("Open", exact=False)

    first = scripted.reply("The Moon does it: see [[Tidal force]] for the rest.", hold_after=4)
    tab.ask("Why does the ocean bulge?")
    tab.sees("The Moon does it")
    (file,) = vault.chats.rglob("*.md")
    assert "Why does the ocean bulge?" in transcript(file) and "for the rest" not in tab.text()
    assert "stretches the ocean into two bulges" in scripted.chats[0].prompt
    first.release()
    tab.sees("for the rest")
    tab.page.locator("a", has_text="Tidal force").click()
    tab.sees("stretches the ocean into two bulges")
    tab.click("Close")

    scripted.reply("About every twelve hours.")
    tab.ask("How often?")
    tab.sees("About every twelve hours.")
    scripted.reply("Because the Sun pulls too.")
    tab.button("Edit").first.click()
    tab.type("Edit message", "Why are spring tides higher?")
    tab.click("Ask")
    tab.sees("Because the Sun pulls too.")
    tab.sees("2/2")
    assert "How often?" not in scripted.chats[-1].prompt + tab.text()

    tab.page.keyboard.press("Alt+ArrowLeft")
    tab.sees("About every twelve hours.")
    tab.type(tab.part("composer").get_by_role("textbox"), "iPhone. an unsent thought")
    tab.page.wait_for_timeout(300)
    tab.app.quit()

    tab = open_app()
    tab.sees("About every twelve hours.")
    composer = tab.part("composer").get_by_role("textbox")
    composer.click()
    expect(composer).to_have_value("iPhone. an unsent thought")
    tab.click("Next version")
    tab.sees("Because the Sun pulls too.")
    wait_until(lambda: "spring tides" in transcript(file))
    assert "About every twelve hours." in file.read_text() and list(vault.chats.rglob("*.md")) == [file]


def test_failures_stop_and_a_reply_that_streams_out_of_sight(open_app, vault, scripted):
    (vault.root / "Neap tide.md").write_text("The smallest range of the month.\n")
    other = save_tree(vault, "other", "Other chat", ("q1", None, "Elsewhere"), ("a1", "q1", "Quite so."))
    tab = open_app(vault.root, "/new")
    scripted.fail(401, "Incorrect API key")
    composer = tab.part("composer").get_by_role("textbox")
    tab.type(composer, "Explain [[nea")
    tab.sees("Neap tide")
    tab.page.keyboard.press("Enter")
    expect(composer).to_have_value("Explain [[Neap tide]] ")
    tab.click("Send")
    tab.sees("Open Settings")
    (file,) = set(vault.chats.rglob("*.md")) - {other}

    scripted.reply("One two three four", hold_after=2)
    tab.click("Retry")
    tab.sees("One two")
    tab.page.keyboard.press("Escape")
    tab.sees("Interrupted")
    assert "One two" in transcript(file) and "key" not in transcript(file)

    unseen = scripted.reply("Written while nobody looked.", hold_after=1)
    tab.click("Regenerate")
    tab.sees("Written")
    tab.click("Previous version")
    tab.sees("One two")
    tab.part("chat-other").click()
    tab.sees("Quite so.")
    unseen.release()
    wait_until(lambda: "Written while nobody looked." in file.read_text())
    assert "One two" in transcript(file) and "Written" not in other.read_text()

    tab.right_click(tab.part("message-q1"))
    tab.choose("Delete branch")
    wait_until(lambda: "Quite so." not in other.read_text())
    tab.click("Undo")
    tab.sees("Quite so.")
    other.write_text(other.read_text().replace("Quite so.", "Corrected in another editor."))
    tab.sees("Corrected in another editor.")
