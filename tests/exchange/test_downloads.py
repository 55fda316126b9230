"""The forms in which an export arrives, whole or damaged."""

import io
import json
import struct
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.exchange.samples import as_bytes, simple, zipped
from wikichat.exchange.history import json_records
from wikichat.exchange.history.reading import Found, read_export
from wikichat.model.errors import WikichatError
from wikichat.model.progress import Problem

ONE, TWO = simple("one"), simple("two")
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=80),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=12,
)


def titles_and_problems(path):
    found = list(read_export(path))
    problems = [f"{each.path}: {each.message}" for each in found if isinstance(each, Problem)]
    return [each.chat.title for each in found if isinstance(each, Found)], problems


@pytest.mark.parametrize(
    "content",
    [
        [ONE, TWO],
        {"version": 1, "conversations": [ONE, TWO], "count": 2},
        as_bytes(ONE) + b"\n" + as_bytes(TWO),
        json.dumps([ONE, TWO], indent=2).replace("\n", "\r\n").encode("utf-8-sig"),
        zipped({"Export/Conversations.JSON": [ONE, TWO], "__MACOSX/Export/._Conversations.JSON": b"\0"}),
        zipped({"conversations-000.json": [ONE], "conversations-001.json": [TWO], "file-1.dat": b"\xff"}),
        zipped({"Activity/chats.zip": zipped({"any name.json": [ONE, TWO]}), "upload.json": b"{oops"}),
        zipped(
            {"conversations.json": [ONE, TWO], "user.json": simple("me"), "projects.json": [{"name": "x"}]}
        ),
    ],
    ids=["array", "wrapped", "lines", "windows", "zip", "parts", "nested", "other files"],
)
def test_the_form_is_found_from_the_content(save, content):
    assert titles_and_problems(save(content, "download")) == (["one", "two"], [])


def test_a_folder(save):
    save(zipped({"conversations.json": [TWO]}), "unpacked/later.zip")
    assert titles_and_problems(save([ONE], "unpacked/conversations.json").parent) == (["one", "two"], [])


def test_a_missing_part_is_reported(save):
    manifest = {"logical_files": {"conversations.json": {"files": ["c-000.json", "c-001.json"]}}}
    export = save(zipped({"export_manifest.json": manifest, "c-000.json": [ONE]}))
    assert titles_and_problems(export) == (["one"], ["c-001.json: This part of the export is missing."])


def test_a_file_that_was_cut_short_gives_what_it_has(save):
    titles, (problem,) = titles_and_problems(save(as_bytes([ONE, TWO])[:-100]))
    assert titles == ["one"]
    assert "cut short" in problem


def test_a_record_that_is_no_conversation_is_skipped_by_name(save):
    found, first, last = read_export(save([{"title": "Odd", "mapping": None}, ONE, 7]))
    assert (first.title, found.chat.title, last.title) == ("Odd", "one", "Record 3 of export.json")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "holds no ChatGPT"),
        ([{"name": "a package"}], "holds no ChatGPT"),
        (zipped({"photo.png": b""}), "holds no ChatGPT"),
        (b"<html>", "is not JSON"),
        (b'[\n\n{"title" "' + b"x" * 99 + b'"}]', "damaged at line 3"),
        (json.dumps([ONE]).encode("utf-16"), "UTF-8"),
        (b"[" * 100_000, "levels deep"),
        (zipped({"conversations.json": [ONE]})[:-30], "damaged or incomplete"),
        (
            zipped({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({"d.json": [ONE]})})})}),
            "within 3 others",
        ),
        ({"data_files": [{"export_url": "https://example.org/0"}]}, "conversations-000.zip"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_imported_names_the_cause(save, content, cause):
    with pytest.raises(WikichatError, match=cause):
        list(read_export(save(content)))


def test_an_archive_that_expands_too_far_is_refused_before_anything_is_read(save):
    packed = bytearray(zipped({"conversations-000.json": [ONE], "conversations-001.json": [TWO]}))
    struct.pack_into("<I", packed, packed.rindex(b"PK\1\2") + 24, 4_200_000_000)  # Its size when unpacked.
    with pytest.raises(WikichatError, match="limit of 4 GB"):
        next(read_export(save(bytes(packed))))


def test_one_endless_conversation_is_refused(save, monkeypatch):
    monkeypatch.setattr(json_records, "MAX_RECORD_CHARACTERS", 2_000_000)
    with pytest.raises(WikichatError, match="over the limit of 2 MB"):
        list(read_export(save([{"title": "x" * 3_000_000}])))


@given(st.lists(JSON_VALUES, max_size=6), st.integers(1, 60), st.booleans())
def test_records_do_not_depend_on_where_the_chunks_end(records, chunk, escaped):
    with mock.patch.object(json_records, "CHUNK", chunk):
        file = io.StringIO(json.dumps(records, ensure_ascii=escaped, indent=chunk % 3 or None))
        assert list(json_records.json_records(file)) == records
