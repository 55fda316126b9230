from tests.support.running_app import PHONE, wait_until
from tests.support.trees import save_tree, transcript

COLUMNS = ["Harbour", "Springs", "Neaps", "Highest", "Lowest", "Average", "Recorded", "Surveyed"]
WIDE_TABLE = "\n".join(f"|{'|'.join(row)}|" for row in (COLUMNS, ["-"] * 8, [f"{c}_cell" for c in COLUMNS]))


def test_swipes_and_long_presses_act_and_accidents_do_not(open_app, vault, scripted):
    file = save_tree(
        vault,
        "tides",
        "Tides",
        ("q1", None, "Why two tides?"),
        ("a1", "q1", "The short version."),
        ("a2", "q1", f"The long version, which has a table.\n\nIt has two lines too.\n\n{WIDE_TABLE}"),
    )
    tab = open_app(vault.root, "/chat/tides", size=PHONE)
    tab.sees("Swipe a message sideways")
    tab.click("Got it")
    tab.stops_seeing("Swipe a message sideways")
    tab.page.wait_for_timeout(500)
    untouched = file.read_bytes()

    def height_of(node_id):
        return wait_until(tab.part(f"message-{node_id}").bounding_box)["y"] + 24

    y = height_of("a2")
    last_heading = tab.page.get_by_text("Harbour_cell")
    start = last_heading.bounding_box()
    table_y = start["y"] + start["height"] / 2
    tab.drag(((330, table_y), (60, table_y)))
    wait_until(lambda: last_heading.count() == 0 or last_heading.bounding_box() != start, "the table to pan")
    tab.drag(((60, table_y), (330, table_y)))
    tab.drag(((200, y), (215, y - 250)))
    tab.drag(((60, y), (260, y - 170)))
    tab.drag(((60, y), (85, y)), steps=2)
    tab.page.mouse.move(30, y - 10)
    tab.page.mouse.down()
    tab.page.mouse.move(330, y - 10, steps=8)
    tab.page.mouse.up()
    tab.page.wait_for_timeout(1500)
    assert "2/2" in tab.text() and "Branch here" not in tab.text() and file.read_bytes() == untouched

    tab.drag(((330, y), (80, y)))
    tab.sees("Branch here")
    tab.sees("Regenerate with")
    assert not scripted.chats and file.read_bytes() == untouched
    tab.press((195, 120))
    tab.stops_seeing("Branch here")

    tab.drag(((60, y), (310, y)))
    tab.sees("The short version.")
    wait_until(lambda: "The short version." in transcript(file) and "long version" not in transcript(file))

    tab.press((300, height_of("q1")), seconds=0.9)
    tab.choose("Resume from here")
    tab.sees("2 later messages")
    wait_until(lambda: "version" not in transcript(file))
    tab.click("Back to later messages")
    tab.sees("The short version.")

    tab.click("Back")
    tab.stops_seeing("The short version.")
    x, y = tab.centre(tab.part("chat-tides"))
    tab.drag(((x - 120, y), (x + 120, y)))
    wait_until(lambda: "pinned: true" in file.read_text())
    tab.sees("Pinned Collapse")
    x, y = tab.centre(tab.part("chat-tides").last)
    tab.drag(((x + 100, y), (x - 140, y)))
    wait_until((vault.chats / "archive" / file.name).exists)
    tab.sees("Moved to Archive")
    tab.click("Undo")
    wait_until(file.exists)

    tab.sees("Inbox Collapse")
    tab.press(tab.centre(tab.part("chat-tides").first))
    tab.sees("The short version.")
    tab.page.go_back()
    tab.stops_seeing("The short version.")
    assert not scripted.chats
