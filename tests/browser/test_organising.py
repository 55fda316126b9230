import re

from playwright.sync_api import expect

from tests.support.running_app import wait_until
from tests.support.trees import save_tree, transcript


def test_each_action_of_the_list(open_app, vault):
    file = save_tree(vault, "tides", "Tides", ("q1", None, "Why?"), ("a1", "q1", "The Moon."))
    tab = open_app(vault.root, "/new")

    def act(name):
        tab.right_click(tab.part("chat-tides").last)
        tab.choose(name)

    act("Rename")
    tab.type("Chat title", "Moon: and/or Sun?")
    tab.page.keyboard.press("Enter")
    wait_until(lambda: 'title: "Moon: and/or Sun?"' in file.read_text())
    tab.sees("Moon: and/or Sun?")
    act("Pin")
    expect(tab.part("chat-tides")).to_have_count(2)
    assert "pinned: true" in file.read_text()
    act("Unpin")
    expect(tab.part("chat-tides")).to_have_count(1)
    act("Tags…")
    tab.type("Tags", "#sea, moon")
    tab.click("Save")
    wait_until(lambda: "tags: [sea, moon]" in file.read_text())

    act("Move to…")
    tab.type("New folder", "../outside")
    tab.click("Move")
    tab.sees("cannot contain")
    assert file.exists()
    tab.type("New folder", "Deep dives")
    tab.click("Move")
    wait_until((vault.chats / "Deep dives" / file.name).exists)
    tab.sees("Deep dives Collapse")

    act("Archive")
    archived = vault.chats / "archive" / file.name
    wait_until(archived.exists)
    expect(tab.part("chat-tides")).to_have_count(0)
    tab.click("Archive 1", exact=False)
    expect(tab.part("chat-tides")).to_have_count(1)
    tab.visit("/new")

    act("Delete")
    wait_until(lambda: not archived.exists())
    tab.click("Undo")
    wait_until(archived.exists)
    act("Delete")
    wait_until(lambda: list((vault.trash / "chats").rglob("*.md")))
    tab.click("More tools")
    tab.choose("Trash")
    tab.click("Restore")
    wait_until(archived.exists)
    act("Delete")
    tab.click("Empty the trash")
    tab.click("Delete for good")
    tab.sees("The trash is empty")
    assert not list(vault.root.rglob("*.md"))


def test_a_search_hit_far_up_an_inactive_branch(open_app, vault):
    (vault.root / "Amphidrome.md").write_text("A point with no tide.\n")
    chain = [("q0", None, "The start"), ("a0", "q0", "Ask about the amphidromic points.")]
    for turn in range(1, 60):
        chain += [(f"q{turn}", f"a{turn - 1}", f"Question {turn}"), (f"a{turn}", f"q{turn}", "Filler. " * 40)]
    file = save_tree(vault, "long", "A long one", *chain, ("b0", "q0", "The answer that was preferred."))
    untouched = file.read_bytes()
    tab = open_app(vault.root, "/new")
    tab.click("Search")
    tab.type("Search every message", 'amphidrom* "points')
    tab.part("hit-a0").click()
    expect(tab.part("message-a0")).to_be_in_viewport()
    tab.sees("You are looking at another branch")
    assert file.read_bytes() == untouched and "Question 59" not in tab.text()
    tab.click("Continue here")
    wait_until(lambda: "amphidromic" in transcript(file))
    tab.click("Go to the end")
    expect(tab.part("message-a59")).to_be_in_viewport()

    tab.page.keyboard.press("Control+K")
    tab.type("Find a chat, a page or a command", "amphidrome")
    tab.button(re.compile("^Amphidrome")).click()
    tab.sees("A point with no tide.")
