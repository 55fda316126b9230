from datetime import timedelta

import pytest

from wikichat.controller import window
from wikichat.controller.link_completion import open_link
from wikichat.controller.wording import relative_time
from wikichat.model import clock
from wikichat.model.tree import MessageNode


@pytest.mark.parametrize(
    ("before", "after", "completed"),
    [
        ("See [[ti", "See [[tid", ("See [[Tides]] ", 14)),
        ("A [[ and B", "A [[t and B", ("A [[Tides]] and B", 11)),
        ("[[]]?", "[[t]]?", ("[[Tides]]?", 9)),
        ("[[done]]", "[[done]] x", None),
        ("[[a\n", "[[a\nb", None),
    ],
)
def test_a_link_is_completed_where_it_is_being_typed(before, after, completed):
    link = open_link(before, after)
    assert (link and link.completed(after, "Tides")) == completed


def test_the_window_does_not_grow_with_the_chat():
    path = [MessageNode(str(n), None, "user", "x" * 800, "") for n in range(2000)]
    assert window.at_end(path, 0) == range(1995, 2000)
    assert window.at_end(path, 1990) == range(1990, 2000)
    assert window.around(path, 700) == range(697, 704)
    assert window.around(path[:3], 0) == range(3)


def test_relative_times():
    ages = [timedelta(seconds=5), timedelta(minutes=12), timedelta(hours=3), timedelta(days=3)]
    assert [relative_time(clock.stamp(clock.now() - age)) for age in ages] == [
        "now",
        "12m ago",
        "3h ago",
        "3 days ago",
    ]
    assert (relative_time("2020-05-15T12:00:00Z"), relative_time("soon")) == ("May 2020", "")
