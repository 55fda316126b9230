from datetime import date

import pytest

from wikichat.controller.chat_list import folder_title
from wikichat.controller.searching import typed_days
from wikichat.controller.wording import without_marks
from wikichat.model.errors import WikichatError


@pytest.mark.parametrize(
    ("typed", "days"),
    [
        (" ", None),
        ("2024", (date(2024, 1, 1), date(2024, 12, 31))),
        ("Feb 2024", (date(2024, 2, 1), date(2024, 2, 29))),
        ("2024-02", (date(2024, 2, 1), date(2024, 2, 29))),
        ("2024-5-3", (date(2024, 5, 3),) * 2),
        ("23/05/2024", (date(2024, 5, 23),) * 2),
    ],
)
def test_a_date_filter_takes_a_year_a_month_or_a_day(typed, days):
    assert typed_days(typed) == days


@pytest.mark.parametrize(
    ("typed", "why"), [("soon", "not a date"), ("2024-02-31", "not a date"), ("03/04/2024", "several dates")]
)
def test_a_date_filter_does_not_guess(typed, why):
    with pytest.raises(WikichatError, match=why):
        typed_days(typed)


@pytest.mark.parametrize(
    ("markdown", "plain"),
    [
        ("A story:\n\n---\n\n## Once", "A story: Once"),
        ("| Type | Safe |\n|---|:-:|\n| `Rc` | **no** |", "Type Safe Rc no"),
        ("It borrows. > See [[Lifetimes|this]]", "It borrows. See this"),
        ("if a > b, 2 * 3 - 1 in C# or a|b", "if a > b, 2 * 3 - 1 in C# or a|b"),
    ],
)
def test_a_snippet_loses_its_marks_and_keeps_its_signs(markdown, plain):
    assert " ".join(without_marks(markdown).split()) == plain


def test_imported_folders_are_spelt_as_their_makers_spell_them():
    assert list(map(folder_title, ["chatgpt", "open-webui", "deep-dives"])) == [
        "ChatGPT",
        "Open WebUI",
        "Deep dives",
    ]
