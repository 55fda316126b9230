from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wikichat.formats.dates import days_guessed, days_in

WEDNESDAY = date(2025, 3, 12)


def shown(found):
    return ", ".join(str(first) if first == last else f"{first} {last}" for first, last in found)


@pytest.mark.parametrize(
    "text",
    [
        "from Dec 10 to Dec 14",
        "between 10 December and 14 December",
        "between the 10th and the 14th of December",
        "10-14 December",
        "Dec 10–14, 2024",
        "2024-12-10 to 2024-12-14",
        "10/12/2024 - 14/12/2024",
        "vom 10. bis zum 14. Dezember",
        "zwischen dem 10. und 14. Dezember",
        "du 10 au 14 décembre",
        "del 10 al 14 de diciembre de 2024",
        "dal 10 al 14 dicembre",
        "de 10 a 14 de dezembro",
        "van 10 tot en met 14 december",
        "с 10 по 14 декабря",
    ],
)
def test_a_range_holds_the_days_between_its_ends(text):
    assert shown(days_in(text, WEDNESDAY)) == "2024-12-10 2024-12-14"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("since Thursday", "2025-03-06 2025-03-12"),
        ("seit Donnerstag", "2025-03-06 2025-03-12"),
        ("since January", "2025-01-01 2025-03-12"),
        ("from 3 March until now", "2025-03-03 2025-03-12"),
        ("Monday to Friday", "2025-03-10 2025-03-14"),
        ("March 10 to March 20", "2025-03-10 2025-03-20"),
        ("28 Dec to 3 Jan 2022", "2021-12-28 2022-01-03"),
        ("28 Dec 2021 to 3 Jan", "2021-12-28 2022-01-03"),
        ("from June to August", "2024-06-01 2024-08-31"),
        ("between June and August 2020", "2020-06-01 2020-08-31"),
        ("notes from Thursday", "2025-03-06"),
        ("on 10 and 14 December", "2024-12-10, 2024-12-14"),
        ("compare Monday to today", "2025-03-10, 2025-03-12"),
        ("Dec 10 - 14:30", "2024-12-10"),
        ("from 31 February to 3 March", "2025-03-03"),
    ],
)
def test_open_ranges_missing_years_and_what_is_no_range(text, expected):
    assert shown(days_in(text, WEDNESDAY)) == expected


@pytest.mark.parametrize(
    ("expected", "texts"),
    [
        ("2025-03-11", "gestern|Qu'ai-je fait hier ?|¿Qué hice ayer?|ieri|ontem|gisteren|Что было вчера?"),
        ("2025-03-10", "vorgestern|avant-hier|l'altro ieri|vor 2 Tagen|il y a 2 jours|2 дня назад|lunedì"),
        ("2025-03-12", "aujourd’hui|heute Morgen|esta mañana"),
        ("2025-03-17", "nächsten Montag|lundi prochain|próxima segunda-feira"),
        ("2024-12-15", "15. Dezember|15 déc.|15 de diciembre|15 dicembre|15 de dezembro|15 декабря"),
        ("2024-05-01", "1er mai|1º de maio|1 de mayo|1 mei|1-го мая"),
        ("2026-03-15", "15 mars 2026|15. März 2026|15 de março de 2026|15 марта 2026 г."),
        ("2025-03-03 2025-03-09", "letzte Woche|la semaine dernière|la semana pasada|на прошлой неделе"),
        ("2024-12-01 2024-12-31", "im Dezember|en décembre|в декабре|diciembre de 2024"),
    ],
)
def test_other_languages(expected, texts):
    found = {text: shown(days_in(text, WEDNESDAY)) for text in texts.split("|")}
    assert found == dict.fromkeys(found, expected)


@pytest.mark.parametrize(
    "text",
    [
        "Was steht hier über Rosen?",
        "Wat staat hier?",
        "who was Ayer?",
        "the Mars 2020 rover",
        "is it Mardi Gras",
    ],
)
def test_a_word_of_another_language_is_no_date(text):
    assert days_guessed(text, WEDNESDAY) == []


@pytest.mark.parametrize(("text", "day"), [("hier", "2025-03-11"), ("Guten Morgen", "2025-03-13")])
def test_a_word_that_nothing_settles_is_only_a_guess(text, day):
    assert (days_in(text, WEDNESDAY), shown(days_guessed(text, WEDNESDAY))) == ([], day)


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("Tagebuch/15. Dezember 2026.md", "2026-12-15"),
        ("15_de\u0301cembre_2026.md", "2026-12-15"),
        ("15 декабря 2026.md", "2026-12-15"),
        ("15 Mars 2026.md", "2026-03-15"),
        ("mars 2026.md", "2026-03-01 2026-03-31"),
        ("Mars 2020.md", ""),
    ],
)
def test_file_names(path, expected):
    assert shown(days_in(path)) == expected


WORDS = "from|to|-|since|between|and|29|1|31|feb|mars|de|2024|1900|monday|avant|hier|last|week|1/2/25|昨天"


@given(st.lists(st.sampled_from(WORDS.split("|"))))
def test_no_range_runs_backwards(words):
    assert all(first <= last for first, last in days_guessed(" ".join(words), WEDNESDAY))
