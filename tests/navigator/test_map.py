from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.navigator.shapes import chain, chat_of
from wikichat.controller.navigator.camera import Camera
from wikichat.controller.navigator.layout import lay_out
from wikichat.controller.navigator.outline import MOST_ITEMS, outline, reading_order


@st.composite
def chats(draw):
    random, size = draw(st.randoms(use_true_random=True)), draw(st.sampled_from([1, 5, 30, 400]))
    forking = draw(st.sampled_from([0.05, 0.3, 1]))
    parents = [
        random.choice([None, *range(n)]) if not n or random.random() < forking else n - 1 for n in range(size)
    ]
    return chat_of(parents, random.randrange(size)), f"m{random.randrange(size)}"


def stands_for(item):
    return item.count if item.kind == "beyond" else len(item.nodes)


@given(chats())
def test_the_outline_is_bounded_shows_the_focus_and_accounts_for_every_message(case):
    chat, focus = case
    items = outline(chat, focus)
    assert len(items) <= 2 * MOST_ITEMS + 2
    assert sum(map(stands_for, items)) == len(chat.nodes)
    assert [item.kind for item in items if item.node == focus and item.kind != "beyond"] == ["message"]
    assert {item for item, _ in reading_order(items)} == set(items)
    path = {node.id for node in chat.path}
    assert all(item.on_path == (item.node in path) for item in items if item.kind == "message")


@given(chats())
def test_no_two_items_overlap_and_no_lines_cross(case):
    items = outline(*case)
    spots = lay_out(items)
    assert min(spot.column for spot in spots.values()) == 0
    row = items[:1]
    while row:
        assert all(spots[b].column - spots[a].column > 0.999 for a, b in pairwise(row))
        row = [child for item in row for child in item.children]


def test_a_chain_of_3000_folds_to_its_ends_and_the_current_message():
    items = outline(chat_of(chain(3000), current=1500), "m1500")
    assert [item.node if item.kind == "message" else len(item.nodes) for item in items] == [
        *["m0", "m1", 1497, "m1499", "m1500", 1497, "m2998", "m2999"]
    ]


def test_a_fork_of_50_shows_every_version_in_order():
    items = outline(chat_of([None, *[0] * 50]), "m50")
    spots = lay_out(items)
    assert [spots[item].column for item in items] == [24.5, *range(50)]


def test_the_list_indents_side_branches_and_not_the_current_path():
    items = outline(chat_of([None, 0, 0, 1, 2], current=3), "m3")
    assert [(item.node, indent) for item, indent in reading_order(items)] == [
        ("m0", 0),
        ("m2", 1),
        ("m4", 1),
        ("m1", 0),
        ("m3", 0),
    ]


def test_the_camera_centres_a_point_and_zooms_about_the_middle():
    camera = Camera(view=(400, 600))
    camera.frame((2000, 3000), (5000, 5000))
    camera.zoom(1.5)
    assert (2000 * camera.scale + camera.x, 3000 * camera.scale + camera.y) == pytest.approx((200, 300))
    camera.hold((200, 300))
    camera.drag((900, 300), 1)
    assert not camera.sees((2000, 3000), (0, 0))


def test_the_list_keeps_equal_versions_off_the_path_in_their_order():
    items = outline(chat_of([None, 0, 1, 1, 0]), "m4")
    assert [item.node for item, _ in reading_order(items)] == ["m0", "m1", "m2", "m3", "m4"]
