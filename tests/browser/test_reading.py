"""The reader's place holds while the chat changes around it."""

from playwright.sync_api import expect

from tests.support.running_app import wait_until
from tests.support.trees import save_tree, transcript

PARAGRAPH = "The water comes in and the water goes out, twice a day. " * 5


def turns(prefix, parent, count):
    for turn in range(count):
        yield f"q{prefix}{turn}", parent, f"Question {prefix}{turn}"
        parent = f"a{prefix}{turn}"
        yield parent, f"q{prefix}{turn}", PARAGRAPH * (1 + turn % 3)


def top_of(tab, locator):
    """Once it has stopped moving."""
    seen = [None]

    def settled():
        tab.page.wait_for_timeout(500)
        seen.append(wait_until(locator.bounding_box)["y"])
        return seen[-1] == seen[-2]

    wait_until(settled)
    return seen[-1]


def test_switching_scrolling_and_streaming_keep_the_place(open_app, vault, scripted):
    save_tree(vault, "long", "Long", *turns("t", None, 40), *turns("x", "at39", 30), *turns("y", "at39", 1))
    tab = open_app(vault.root, "/chat/long")
    expect(tab.part("message-at0")).to_have_count(0)
    before = top_of(tab, tab.button("Previous version"))
    tab.click("Previous version")
    tab.sees("later messages")
    assert abs(top_of(tab, tab.button("Next version")) - before) < 12

    tab.page.mouse.move(800, 400)
    wait_until(lambda: tab.page.mouse.wheel(0, 900) or "Question x9" in tab.text())
    tab.click("Go to the end")
    expect(tab.part("message-ax29")).to_be_in_viewport()
    tab.page.mouse.move(800, 400)
    wait_until(lambda: tab.page.mouse.wheel(0, -900) or "Question x20" in tab.text())

    script = scripted.reply("Begun.\n\n" + f"{PARAGRAPH}\n\n" * 6 + "Ended.", hold_after=1)
    tab.ask("One more")
    tab.sees("Begun.")
    tab.page.mouse.move(800, 400)
    tab.page.mouse.wheel(0, -120)
    before = top_of(tab, tab.part("message-qx29"))
    script.release()
    expect(tab.button("Send")).to_be_visible()
    tab.sees("Ended.")
    assert abs(top_of(tab, tab.part("message-qx29")) - before) < 12


def test_what_sync_did_is_shown_and_can_be_taken_back(open_app, vault, scripted):
    file = save_tree(vault, "tides", "Tides", ("q1", None, "Why?"), ("a1", "q1", "The Moon."))
    stale = file.read_text()
    tab = open_app(vault.root, "/chat/tides")
    tab.ask("Asked on this device")
    wait_until(lambda: "A scripted answer." in file.read_text())
    file.write_text(stale)
    tab.sees("removed 2 messages")
    tab.click("Restore")
    wait_until(lambda: "Asked on this device" in transcript(file))

    copy = file.with_name(f"{file.stem}.sync-conflict-20260102-153000-ABCDEFG.md")
    copy.write_text(stale.replace("<!-- wikichat", "## user [09:00:00]\nAsked elsewhere\n\n<!-- wikichat"))
    tab.sees("2/2")
    tab.click("OK")
    assert not copy.exists() and "Asked elsewhere" in file.read_text()

    whole = file.read_bytes()
    file.write_bytes(b"")
    tab.sees("not available")
    file.write_bytes(whole)
    tab.stops_seeing("not available")
    file.unlink()
    tab.click("Save it again")
    tab.stops_seeing("not available")
    (file,) = vault.chats.rglob("*.md")
    assert "Asked elsewhere" in file.read_text()
