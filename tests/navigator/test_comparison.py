from hypothesis import given
from hypothesis import strategies as st

from tests.navigator.shapes import chat_of
from wikichat.controller.navigator.comparison import compare, differences


def marked(runs):
    return [run.text for run in runs if run.differs]


def test_paths_are_paired_from_where_they_part():
    shared, pairs = compare(chat_of([None, 0, 1, 1, 3]), "m2", "m4")
    assert [node.id for node in shared] == ["m0", "m1"]
    assert [tuple(node and node.id for node in pair) for pair in pairs] == [("m2", "m3"), (None, "m4")]


def test_differing_words_are_marked_only_when_the_texts_are_close():
    left, right = differences("The Moon raises two tides a day.", "The Sun raises two small tides a day.")
    assert (marked(left), marked(right)) == (["Moon"], ["Sun", "small"])
    assert [marked(runs) for runs in differences("月亮引起潮汐", "太阳引起潮汐")] == [["月亮"], ["太阳"]]
    assert differences("The Moon raises two tides a day.", "Resonance, mostly") is None


@given(st.text("ab .\n潮", max_size=30), st.text("cd \n", min_size=1, max_size=5))
def test_marking_loses_no_text(common, extra):
    texts = f"one two three four five {common}", f"one two three four five {extra}{common}"
    assert tuple("".join(run.text for run in runs) for runs in differences(*texts)) == texts
