import json
import os
from datetime import date, timedelta

import pytest
from click.testing import CliRunner

from scripts.benchmark import retrieval
from wikichat.cli.main import main
from wikichat.model.tree import new_message
from wikichat.services import relevance

FILLER = {
    f"filler/{n}.md": f"Notes on what we did about the plan, number {n}, and why it can fail."
    for n in range(30)
}
LONG = "\n\n".join(f"## Part {n}\n\n" + f"Ordinary sentence {n} goes on. " * 30 for n in range(40))


def slugs(retriever, question, *turns, **options):
    history = [new_message(None, ("user", "assistant")[n % 2], text) for n, text in enumerate(turns)]
    passages = retriever.find(question, history, **{"budget": 20_000, **options})
    return list(dict.fromkeys(passage.slug for passage in passages))


@pytest.mark.parametrize(
    ("path", "text", "question"),
    [
        ("Kubernetes upgrade.md", "Drain first.", "what is the plan for the kubernetes upgrade"),
        ("a.md", "---\naliases: [k8s]\n---\nDrain first.", "notes about k8s"),
        ("a.md", "---\nauthor: Le Guin\n---\nA book.", "what did I read by Le Guin"),
        ("a.md", "Pasta. #food/italian", "what is the plan in #food"),
        ("To do.md", "Buy nails.", "what is on my todo list"),
        ("Will.md", "With the notary.", "where is my will?"),
        ("a.md", "The WHO is in Geneva.", "where is the WHO based"),
        ("a.md", "Chain calls with or_else.", "what is or_else"),
        ("a.md", "A HashMap is unordered.", "tell me about the hash map"),
        ("a.md", "The Wi-Fi router is in the hall.", "wifi"),
        ("a.md", "I bought it in Leeds.", "where did I buy it"),
        ("a.md", "Prune roses in March. " + "Water well. " * 9, "remind me what my notes say about roses"),
        ("a.md", "---\ncreated: 2023-08-31\n---\nSailing.", "what did I write on 31 August 2023"),
        ("Daily/2025-03-13.md", "Dentist.", "what did we do on 13/3/25?"),
        ("a.md", "Pull latest.", "what is the plan for `latest`"),
        ("a.md", "Water the fern 🔁 weekly.", "what does 🔁 mean?"),
        ("a.md", "The `?` operator returns early.", "what does `?` do"),
        ("a.md", "Посадили ёлку.", "елка"),
        ("a.md", "Zwei Strassen weiter.", "Straße"),
        ("a.md", "A week in Łódź.", "lodz"),
        ("a.md", "Un œuf.", "oeuf"),
        ("The Who.md", "A band.", "the who"),
        ("a.md", "Keep the sourdough warm.", "notes on sourdogh"),
        ("a.md", "Crème brûlée", "creme brulee"),
        ("a.md", "Мы долго обсуждали переезд.", "что я писал о переезде"),
        ("a.md", "猫的名字是小白。", "我的猫叫什么"),
        ("a.md", "서울에서 회의를 했다", "서울 회의"),
        ("Daily/2025-03-03.md", "Dentist.", "what did we do on 3 March 2025?"),
        ("2025/03/03.md", "Dentist.", "what did we do in March 2025?"),
        ("a.md", "---\ndate: 2025-03-03\n---\nDentist.", "what did we do on March 3rd, 2025?"),
        (f"{date.today() - timedelta(1)}.md", "Dentist.", "what did we do yesterday?"),
    ],
)
def test_the_right_page_comes_first(wiki, path, text, question):
    retriever = wiki({**FILLER, "Daily/2025-04-03.md": "What we did.", path: text})
    assert retriever.find(question, budget=5000)[0].path == path


@pytest.mark.parametrize("name", ["C", "C#", "C++"])
def test_signs_tell_names_apart(wiki, name):
    retriever = wiki({**FILLER, **{f"{language}.md": "Some notes." for language in ("C", "C#", "C++")}})
    assert retriever.sources(f"my notes on {name}")[0].path == f"{name}.md"


@pytest.mark.parametrize(
    ("question", "right", "wrong"),
    [
        ("generics in c++", "Generics are templates in C++.", "Generics in C#."),
        ("what changed in 1.2.3", "Much changed in v1.2.3.", "Changed 2.3 and part 1."),
        ("how do I write a for loop", "A for loop goes over items.", "A loop, and a loop. For now."),
    ],
)
def test_signs_versions_and_keywords_count_in_the_text(wiki, question, right, wrong):
    assert slugs(wiki({**FILLER, "a.md": wrong, "b.md": right}), question)[0] == "b"


@pytest.mark.parametrize(("question", "page"), [("Что на даче?", "Дача"), ("где кот", "b"), ("о доме", "c")])
def test_a_short_word_is_found_in_its_other_cases_but_not_in_longer_words(wiki, question, page):
    retriever = wiki({"Дача.md": "Яблони.", "b.md": "Кормил кота.", "c.md": "Дом.", "d.md": "Котёл, домра."})
    assert slugs(retriever, question) == [page]


def test_a_wiki_of_one_page_finds_it_and_an_empty_one_nothing(wiki):
    assert slugs(wiki({}), "rye") == []
    retriever = wiki({"a.md": "rye"})
    assert (slugs(retriever, "rye"), slugs(retriever, "wheat"), slugs(retriever, '"*( ')) == (["a"], [], [])


def test_a_linked_page_comes_with_the_page_that_matches(wiki):
    assert slugs(wiki({"Apollo.md": "Led by [[Lead]].", "Lead.md": "Phone 555.", "x.md": "y"}), "apollo") == [
        "Apollo",
        "Lead",
    ]


def test_a_follow_up_keeps_the_topic_and_a_new_question_leaves_it(wiki):
    retriever = wiki(
        {**FILLER, "rye.md": "Rye starter ferments quickly.", "tax.md": "Income tax is due in April."}
    )
    turns = "How does a rye starter ferment?", "It ferments quickly."
    assert slugs(retriever, "Why did that fail?", *turns)[0] == "rye"
    assert slugs(retriever, "When is income tax due?", turns[0], "See [[rye]].")[0] == "tax"


@pytest.mark.parametrize(
    ("question", "day"),
    [("who came to lunch?", "03"), ("and the day after?", "04"), ("and on 9 March 2025?", "09")],
)
def test_a_follow_up_keeps_the_day(wiki, question, day):
    retriever = wiki({f"2025-03-{n:02}.md": "Ann came to lunch." for n in range(1, 29)})
    assert slugs(retriever, question, "What did I do on 3 March 2025?", "You ate.")[0] == f"2025-03-{day}"


def diary(count):
    """The names of daily notes, from today backwards."""
    return [str(date.today() - timedelta(back)) for back in range(count)]


def test_a_range_brings_every_day_in_it(wiki):
    days = [date(2024, 11, 1) + timedelta(n) for n in range(60)]
    retriever = wiki({f"{day}.md": f"Wrote section {day.toordinal() % 20}." for day in days})
    assert sorted(slugs(retriever, "from Dec 10 to Dec 14 2024")[:5]) == [
        f"2024-12-{n}" for n in range(10, 15)
    ]


def test_a_guessed_day_comes_after_the_words(wiki):
    days = diary(20)
    retriever = wiki({"a.md": "Rosen schneiden.", **{f"{day}.md": "Arbeit." for day in days}})
    assert slugs(retriever, "Rosen hier") == ["a", days[1]]
    assert slugs(retriever, "Was steht hier zu Rosen?") == ["a"]


@pytest.mark.parametrize(
    "question",
    [
        "my latest daily note",
        "what did I do recently",
        "what have I been working on lately?",
        "my last journal entry",
    ],
)
def test_the_latest_notes_come_newest_first(wiki, question):
    days = diary(90)
    notes = {f"Daily/{day}.md": "Walked. " * (1 + n % 7) for n, day in enumerate(days)}
    retriever = wiki({**notes, f"Daily/{days[-1]}.md": "A note.", "Daily/2099-01-01.md": "Retire."})
    assert slugs(retriever, question) == days[:8]


def test_the_latest_of_something_is_among_the_pages_about_it(wiki):
    days = diary(30)
    visits = {f"{days[9]}.md": "Dentist, then shops.", f"{days[20]}.md": "Dentist. Dentist."}
    retriever = wiki({**{f"{day}.md": "Walked to the shops." for day in days}, **visits})
    assert slugs(retriever, "when did I last see the dentist") == [days[9], days[20]]
    assert slugs(retriever, "when did I see the dentist") == [days[20], days[9]]


def test_the_day_of_writing_counts_only_for_ones_own_latest(wiki):
    page = "---\ncreated: {}\n---\n{}".format
    retriever = wiki({"a.md": page("2020-01-01", "Soup, soup."), "b.md": page("2021-01-01", "Soup, hot.")})
    assert [slugs(retriever, f"{whose} latest soup")[0] for whose in ("the", "my")] == ["a", "b"]


def test_the_latest_of_a_topic_brings_no_other_notes(wiki):
    retriever = wiki({"Editions.md": "An edition a year.", **{f"{day}.md": "Walked." for day in diary(9)}})
    assert slugs(retriever, "which is the latest?", "What is an edition?", "A release.") == ["Editions"]
    assert slugs(retriever, "the latest zebra") == []


def test_without_dates_the_latest_pages_are_those_changed_last(wiki, put, vault):
    put(dict.fromkeys(["a.md", "b.md", "c.md"], "Text."))
    for time, name in enumerate(["c.md", "a.md", "b.md"]):
        os.utime(vault.root / name, (time, time))
    assert slugs(wiki({}), "what did I write recently") == ["b", "a", "c"]


def test_of_equal_matches_the_newest_lead(wiki, pages):
    days = diary(90)
    retriever = wiki({f"{day}.md": "Walked." for day in days})
    assert slugs(retriever, "walked") == [hit.entry.slug for hit in pages.search("walked", 8)] == days[:8]


def test_asking_for_more_stays_on_the_topic(wiki):
    retriever = wiki({**FILLER, "rye.md": "Rye ferments.", "Examples.md": "Give an example in detail."})
    assert slugs(retriever, "show me more details", "What is rye?", "A grain.")[0] == "rye"


def test_the_last_answers_pages_keep_a_place_among_better_matches(wiki):
    retriever = wiki(
        {**FILLER, **{f"z{n}.md": "zebra quagga okapi" for n in range(9)}, "rye.md": "Unrelated."}
    )
    found = slugs(retriever, "zebra quagga okapi", "And?", "See [[gone]], [[rye]].")
    assert (len(found), found[-1]) == (8, "rye")


def test_named_pages_are_always_sent(wiki):
    retriever = wiki({**FILLER, "a.md": LONG, "b.md": "", "c.md": "---\ntitle: Sea\n---\nSalt."})
    assert slugs(retriever, "the plan in [[a]], [[B|this]] and [[Sea]]", limit=1, budget=300) == [
        "a",
        "b",
        "c",
    ]


def test_a_named_section_is_what_is_sent(wiki):
    assert [passage.heading for passage in wiki({"a.md": LONG}).find("[[a#Part 31]]", budget=1000)] == [
        "Part 31"
    ]


def test_a_long_page_gives_the_passage_that_matters_with_its_place(wiki):
    body = LONG.replace("## Part 25\n\n", "## Part 25\n\nThe vault code is 4417. ")
    [passage] = wiki({"a.md": f"---\ntitle: A\n---\n{body}"}).find("vault code?", budget=20_000)
    assert "4417" in passage.text
    assert (passage.heading, body.split("\n")[passage.line - 1], passage.partial) == (
        "Part 25",
        "## Part 25",
        True,
    )


@pytest.mark.parametrize("budget", [0, 1, 250, 999, 4000, 30_000])
def test_the_budget_holds(wiki, budget):
    retriever = wiki({**FILLER, "a.md": LONG, "b.md": "ordinary plan ![[a]] " * 20})
    assert (
        sum(len(passage.text) for passage in retriever.find("[[a]] ordinary plan", budget=budget)) <= budget
    )
    assert len(retriever.catalogue(budget, "plan")) <= budget


def test_an_embed_is_sent_with_its_page(wiki):
    retriever = wiki({"a.md": "Zebra: ![[b#Two]] ![[a]]", "b.md": "# One\nfirst\n# Two\nsecond"})
    text = retriever.find("zebra", limit=1, budget=5000)[0].text
    assert "second" in text
    assert "first" not in text


def test_chats_trash_bookkeeping_and_conflict_copies_are_not_facts(wiki):
    others = ["chats/inbox/a.md", ".llm-wiki/trash/wiki/a.md", "raw/a.md", "index.md", "wiki/log.md"]
    retriever = wiki(dict.fromkeys([*others, "a.sync-conflict-20260102-153000-ABCDEFG.md", "a.md"], "zebra"))
    assert slugs(retriever, "zebra [[chats/inbox/a]] [[a.sync-conflict-20260102-153000-ABCDEFG]]") == ["a"]


def test_the_catalogue_keeps_what_a_person_wrote_and_is_stable(wiki):
    retriever = wiki(
        {"index.md": "Start here.\n- [[a]]: my words", "a.md": "Apple.", "b.md": "Banana. More."}
    )
    expected = "Start here.\n- [[a]]: my words\n\n## Pages\n- [[b]]: Banana."
    assert retriever.catalogue(500, "apple") == retriever.catalogue(500, "banana") == expected
    assert retriever.catalogue_fits(500)


def test_a_catalogue_that_cannot_fit_lists_the_relevant_pages(wiki):
    retriever = wiki({**FILLER, "zoo.md": "zebra"})
    assert not retriever.catalogue_fits(150)
    assert retriever.catalogue(150, "zebra").startswith("- [[zoo]]")


def test_the_sources_command(put, vault):
    put({"rye.md": "Rye starter.", "tax.md": "Income tax."})

    def run(*arguments, lines=None):
        return CliRunner().invoke(main, ["--vault", str(vault.root), "sources", *arguments], input=lines)

    assert json.loads(run("rye starter tax", "--json", "--limit", "1").stdout) == ["rye"]
    lines = (
        '\ufeff{"question": "tax"}\r\n\n{"question": "why?", "history": [{"role": "user", "content": "rye"}]}'
    )
    assert run("-", lines=lines).stdout == '["tax"]\n["rye"]\n'
    refused = run("-", lines='{"question": 3}')
    assert (refused.exit_code, "Line 1" in refused.stderr) == (1, True)


@pytest.mark.parametrize(("name", "goal"), [("covidqa", 0.94), ("mtrag", 0.88), ("xquad-zh", 0.99)])
def test_recall_on_public_sets(outside_data, tmp_path, name, goal):
    folder = outside_data(f"retrieval/{name}")
    method = retrieval.wikichat(retrieval.read_lines(folder / "pages.jsonl"), tmp_path)
    assert retrieval.measure(method, retrieval.read_lines(folder / "questions.jsonl"))[0] >= goal


def test_words_too_common_to_read_in_full_still_order_the_pages(wiki, monkeypatch):
    monkeypatch.setattr(relevance, "QUESTION_POSITIONS", 1)
    retriever = wiki({**FILLER, "a.md": "Kelp grows to size.", "b.md": "Kelp grows to plan."})
    assert slugs(retriever, "plan for kelp") == ["b", "a"]


def test_two_common_characters_still_find_the_rare_word_that_they_make(wiki, monkeypatch):
    monkeypatch.setattr(relevance, "QUESTION_POSITIONS", 1)
    apart = {f"{n}.md": "大山。小学。" for n in range(80)}
    retriever = wiki({**apart, "a.md": "海。", "b.md": "这里有一所很老的大学。"})
    assert set(slugs(retriever, "海 大学")[:2]) == {"a", "b"}
