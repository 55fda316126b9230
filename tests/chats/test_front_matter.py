import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from wikichat.formats import front_matter
from wikichat.formats.names import checked_name, distinct_name, slugify
from wikichat.model.errors import WikichatError

TEXT = st.text() | st.sampled_from(
    ["no", "1e3", "0x1f", "a: b", "a #b", "[a]", "a/b:7b", "null", " a", "---"]
)


@given(TEXT, st.lists(TEXT, max_size=3))
def test_any_value_reads_back_as_a_string_here_and_in_other_tools(title, tags):
    text = front_matter.patch("---\ntitle: old\n---\nBody", {"title": title, "tags": tags})
    parsed = front_matter.parse(text)
    assert parsed.fields == yaml.safe_load(parsed.head[4:-4]) == {"title": title, "tags": tags}
    assert parsed.body == "Body"


def test_patching_replaces_whole_values_and_nothing_else():
    before = "---\ntags:\n- a\n- b\n# note\ntitle: >-\n  long\n\n  text\ngone: 1\nkeep:  'x'\n---\nBody"
    after = front_matter.patch(before, {"tags": ["c"], "title": "T", "gone": None, "n": 2})
    assert after == "---\ntags: [c]\n# note\ntitle: T\nkeep:  'x'\nn: 2\n---\nBody"


def test_prose_between_two_rules_is_not_front_matter():
    assert front_matter.parse("---\nJust words\n---\n").head == ""


ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))


@pytest.mark.parametrize(
    ("source", "why"),
    [
        (ALIASES, "expands"),
        ("a: " + "[" * 50_000, "nest"),
        ("a: " + "x" * 300_000, "longer"),
        ("a: &a [*a]", "YAML"),
    ],
    ids=["aliases", "nesting", "size", "cycle"],
)
def test_limits_are_refused_by_name(source, why):
    text = f"---\n{source}\n---\n"
    assert why in front_matter.parse(text).error
    with pytest.raises(WikichatError, match=why):
        front_matter.patch(text, {"a": "b"})


@pytest.mark.parametrize(
    ("title", "slug"),
    [
        ("What: A/B?", "what-a-b"),
        ("Baker’s Crème", "bakers-creme"),
        ("潮汐が 🌊", "潮汐が"),
        ("?", "untitled"),
        ("CON", "con-1"),
    ],
)
def test_slugs(title, slug):
    assert slugify(title) == slug


@given(st.text(max_size=300))
def test_every_slug_is_a_portable_name(title):
    assert checked_name(slugify(title))


def test_names_that_differ_by_case_are_not_distinct():
    assert distinct_name("Tides", ".md", {"tides.md", "tides-2.md"}) == "Tides-3.md"
