from pathlib import Path

import pytest

from tests.navigator.shapes import chain, chat_of
from tests.support.running_app import PHONE, wait_until
from tests.support.trees import save_tree, transcript
from wikichat.store.chats import ChatStore

TREE = [
    ("q1", None, "Why tides?"),
    ("a1", "q1", "The Moon pulls on the sea."),
    ("a2", "q1", "The Moon and Sun pull on the sea."),
]


def at_rest(tab, locator):
    """Where something is once it has stopped moving."""
    boxes = [None]

    def still():
        tab.page.wait_for_timeout(500)
        boxes.append(locator.bounding_box())
        return boxes[-1] == boxes[-2] and boxes[-1]

    return wait_until(still, "the map to come to rest")


def middle(box):
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_pinch_pan_and_tap_on_the_map(open_app, vault):
    file = save_tree(vault, "tides", "Tides", *TREE)
    untouched = file.read_bytes()
    tab = open_app(vault.root, "/map/tides", size=PHONE)
    card = tab.button("Answer: The Moon pulls", exact=False)
    wait_until(lambda: card.bounding_box()["y"] > 300, "the map to be centred")
    start = at_rest(tab, card)

    x, y = middle(start)
    tab.drag(((x, y - 60), (x, y - 125)), ((x, y + 60), (x, y + 125)))
    pinched = at_rest(tab, card)
    assert pinched["height"] > start["height"] * 1.25

    tab.drag(((120, 250), (160, 150)), steps=40)
    panned = at_rest(tab, card)
    assert panned["y"] < pinched["y"] - 50 and panned["height"] == pytest.approx(pinched["height"], abs=1)

    # The buttons zoom about the middle of what the fingers left in view. How far it coasted is an estimate.
    centre = middle(tab.part("map").bounding_box())[1]
    tab.click("Zoom out")
    wait_until(lambda: card.bounding_box()["height"] < panned["height"] - 5, "the map to shrink")
    zoomed = at_rest(tab, card)
    shrunk = zoomed["height"] / panned["height"]
    assert middle(zoomed)[1] - centre == pytest.approx((middle(panned)[1] - centre) * shrunk, abs=40)

    tab.press(middle(zoomed))
    wait_until(lambda: "The Moon pulls on the sea." in tab.part("preview").aria_snapshot(), "the preview")
    assert file.read_bytes() == untouched

    tab.page.set_viewport_size({"width": 740, "height": 360})
    wait_until(lambda: 200 < at_rest(tab, tab.part("map"))["height"] < 360, "the map to fill a turned phone")

    tab.press(tab.centre(tab.button("Resume here")))
    tab.part("message-a1").wait_for()
    wait_until(lambda: "The Moon pulls" in transcript(file), "the file to follow")
    assert "and Sun" not in transcript(file)


def test_threads_comparison_export_and_a_huge_tree(open_app, vault):
    file = save_tree(vault, "tides", "Tides", *TREE)
    huge = ChatStore(vault).create(chat_of([*chain(3000), *[2999] * 50], current=3020))
    tab = open_app(vault.root, "/map/tides")

    tab.click("Threads")
    tab.click("New thread here")
    tab.type("Name", "Both bodies")
    tab.click("Create")
    wait_until(lambda: "Both bodies" in file.read_text(encoding="utf-8"), "the name to be saved")

    tab.click("List")
    tab.click("Answer: The Moon pulls", exact=False)
    tab.click("Compare")
    tab.sees("They share 1 message")
    tab.sees("The Moon and Sun pull on the sea.")
    tab.click("Close")

    tab.click("Export")
    with tab.page.expect_download() as download:
        tab.click("Save")
    assert "The Moon and Sun" in Path(download.value.path()).read_text(encoding="utf-8")

    tab.visit(f"/map/{huge.id}")
    current, view = tab.button("current: Message 3020", exact=False), tab.part("map")
    wait_until(
        lambda: abs(tab.centre(current)[0] - tab.centre(view)[0]) < 5, "the current message to be centred"
    )
    tab.page.keyboard.press("Alt+ArrowUp")
    wait_until(lambda: "Message 2999" in tab.part("preview").aria_snapshot(), "a step up")
    tab.click("Show 2,996 messages")
    tab.sees('Answer: Message 3"')
