from playwright.sync_api import expect

from tests.support.running_app import PHONE
from tests.support.trees import save_tree

TREE = [("q1", None, "Why tides?"), ("a1", "q1", "The Moon."), ("a2", "q1", "The Moon and Sun.")]
SIDEBAR_EDGE = 284


def command(tab, name):
    tab.page.keyboard.press("Control+k")
    tab.type("Find a chat, a page or a command", name)
    tab.sees("Search every message for")
    tab.page.keyboard.press("Enter")


def test_by_keyboard(open_app, vault):
    save_tree(vault, "tides", "Tides", *TREE)
    tab = open_app(vault.root, "/chat/tides")
    keys, focused = tab.page.keyboard, tab.page.locator(":focus")
    tab.page.evaluate("addEventListener('keydown', event => window.lastKey = event, true)")
    keys.press("Alt+ArrowLeft")
    assert tab.page.evaluate("lastKey.defaultPrevented"), "the browser would go back as well"
    tab.sees("1/2")

    command(tab, "branches")
    expect(tab.button("Close")).to_be_focused()
    keys.press("Escape")
    expect(tab.page).to_have_url(f"{tab.app.origin}/chat/tides")

    command(tab, "browse the wiki")
    expect(tab.part("wiki-search").get_by_role("textbox")).to_be_focused()
    for name in ("Close", "Wiki health", "New page"):  # The chat's header is level with these.
        keys.press("Shift+Tab")
        expect(tab.button(name)).to_be_focused()
        assert focused.bounding_box()["x"] < SIDEBAR_EDGE
    keys.press("Enter")
    expect(tab.page.get_by_role("textbox", name="Title")).to_be_focused()
    tab.click("Create")
    tab.sees("no title")
    tab.type("Title", "Neaps")
    keys.press("Enter")
    expect(tab.part("page-text").get_by_role("textbox")).to_be_focused()


def test_tab_stays_in_the_app_once_the_first_chat_has_been_left(open_app, vault):
    save_tree(vault, "tides", "Tides", *TREE)
    tab = open_app(vault.root, "/chat/tides", screen_reader=False)
    page, keys = tab.page, tab.page.keyboard
    expect(page.locator("textarea")).to_be_focused()
    page.wait_for_timeout(1000)
    keys.press("Control+k")
    expect(page.locator("input")).to_be_focused()
    keys.insert_text("new chat")
    page.wait_for_timeout(1000)
    keys.press("Enter")
    page.wait_for_url("**/new/*")
    page.wait_for_timeout(1000)
    for _ in range(3):
        keys.press("Tab")
        page.wait_for_timeout(250)
        assert page.evaluate("document.activeElement.tagName") in ("FLUTTER-VIEW", "TEXTAREA")


def test_a_sheet_leaves_nothing_behind_after_a_screen_back_or_a_resize(open_app, vault):
    (vault.root / "Neaps.md").write_text("The weakest tides.")
    tab = open_app(vault.root, "/wiki/Neaps", size=PHONE)
    tab.click("Page options")
    tab.choose("History")
    tab.sees("No earlier versions")
    tab.click("Back")
    tab.sees("The weakest tides.")

    tab.click("Page options")
    tab.sees("Copy link")
    tab.page.go_back()
    tab.stops_seeing("Copy link")
    tab.sees("The weakest tides.")

    tab.click("Page options")
    tab.sees("Copy link")
    tab.page.set_viewport_size({"width": 1300, "height": 800})
    tab.choose("Copy link")
    tab.sees("No chats yet")
    tab.page.keyboard.press("Control+k")
    tab.sees("Find a chat, a page or a command")
