import codecs
import random
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verifier.memory import frontmatter
from verifier.memory.decode import Edit, apply_edits, decode
from verifier.model import NoteRefusedError

TEXT = "# Café “menu”\n\nRun\u00a0`bin/go.sh` – then rest.\n"
CRLF = TEXT.replace("\n", "\r\n")
SAVED = {
    "utf-8": (TEXT.encode(), None),
    "crlf": (CRLF.encode(), None),
    "cr": (TEXT.replace("\n", "\r").encode(), None),
    "bom": (codecs.BOM_UTF8 + TEXT.encode(), None),
    "two boms": (codecs.BOM_UTF8 * 2 + TEXT.encode(), None),
    "powershell": (codecs.BOM_UTF16_LE + CRLF.encode("utf-16-le"), "saved as UTF-16"),
    "utf-16 without bom": (TEXT.encode("utf-16-le"), "saved as UTF-16"),
    "big-endian": (codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"), "saved as UTF-16"),
    "big-endian without bom": (TEXT.encode("utf-16-be"), "saved as UTF-16"),
    "utf-32": (TEXT.encode("utf-32"), "saved as UTF-32"),
    "windows-1252": (CRLF.encode("cp1252"), "line 1); read as cp1252"),
}
MIXED = {
    "two editors": (TEXT[:15].encode() + TEXT[15:].encode("cp1252"), "line 3"),
    "tail": (TEXT[:15].encode() + TEXT[15:].encode("utf-16-le"), "line 3"),
    "short head": (b"# Log\n" + (TEXT * 9).encode("utf-16-le"), "line 2"),
    "tail with bom": (TEXT[:15].encode() + TEXT[15:].encode("utf-16"), "line 3"),
    "tail within a line": (TEXT[:20].encode() + TEXT[20:].encode("utf-16-le"), "line 3"),
    "utf-8 after utf-16": (TEXT[:15].encode("utf-16") + TEXT[15:].encode(), "line 1"),
    "a stray nul": (TEXT.replace("rest", "re\0st").encode(), "line 3 holds a NUL"),
    "a cut character": ("ok\n部署脚本".encode() + b"\xe5 a.py\n", "line 2"),
    "gbk after utf-8": (
        "部署脚本在这里。\n".encode() + "旧的脚本已删除。\n".encode("gbk"),
        "line 2",
    ),
}
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)
lines = st.lists(st.text(st.characters(exclude_categories=("C",)), max_size=20), max_size=6)


@pytest.mark.parametrize(("data", "problem"), SAVED.values(), ids=SAVED)
def test_every_way_of_saving_gives_the_same_text(data, problem):
    decoded = decode(data)
    assert decoded.text == TEXT
    assert problem in decoded.problem if problem else decoded.problem is None


@pytest.mark.parametrize("data", [data for data, _ in SAVED.values()], ids=SAVED)
def test_an_edit_keeps_every_other_byte(data):
    edited = apply_edits(data, [Edit(3, 6, "bin/go.sh", "ops/start.sh")])
    assert decode(edited).text == TEXT.replace("bin/go.sh", "ops/start.sh")
    assert apply_edits(edited, [Edit(3, 6, "ops/start.sh", "bin/go.sh")]) == data


@pytest.mark.parametrize(
    "edits",
    [
        [Edit(1, 2, "one", "x")],
        [Edit(1, 5, "two", "x")],
        [Edit(9, 1, "one", "x")],
        [Edit(1, 1, "one", "x"), Edit(1, 2, "ne", "y")],
        [Edit(1, 1, "one", "一")],
        [Edit(1, 1, "one", "è")],
    ],
)
def test_an_edit_that_does_not_fit_is_refused(edits):
    with pytest.raises(ValueError):
        apply_edits(b"one\ntwo \xe9\n", edits)


@pytest.mark.parametrize(("data", "line"), MIXED.values(), ids=MIXED)
def test_mixed_encodings_are_neither_read_nor_edited(data, line):
    with pytest.raises(NoteRefusedError, match=f"encoding.*{line}"):
        decode(data)
    with pytest.raises(ValueError, match="encoding"):
        apply_edits(data, [])


@pytest.mark.parametrize(
    ("text", "codec"),
    [
        ("`bin/go.sh` 已删除。\n", "gbk"),
        ("`bin/go.sh` は削除されました。\n", "shift_jis"),
        ("`bin/go.sh` 파일은 삭제되었습니다.\n", "euc_kr"),
        ("`bin/go.sh` больше не существует.\n", "cp1251"),
    ],
)
def test_legacy_encodings_are_read_and_edited(text, codec):
    assert decode(text.encode(codec)).text == text
    edited = apply_edits(text.encode(codec), [Edit(1, 2, "bin/go.sh", "go.sh")])
    assert edited == text.replace("bin/", "").encode(codec)


def test_decomposed_accents_stay_as_saved():
    assert decode("cafe\u0301".encode()).text == "cafe\u0301"


@pytest.mark.parametrize("data", [random.Random(1).randbytes(4000), bytes(4000)])
def test_binary_is_refused(data):
    with pytest.raises(NoteRefusedError, match="binary"):
        decode(data)


@seeded
@given(
    lines,
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_any_text_survives_saving(lines, codec, end):
    assert decode(end.join(lines).encode(codec)).text == "\n".join(lines)


@seeded
@given(
    st.lists(st.sampled_from([*(data for data, _ in SAVED.values()), b"\0", b"\n"]) | st.binary())
)
def test_any_bytes_decode_or_are_refused_and_can_be_edited_in_place(pieces):
    data = b"".join(pieces)
    try:
        text = decode(data).text
    except NoteRefusedError:
        return
    assert "\r" not in text
    text.encode()  # no lone surrogates
    frontmatter.parse(text)
    places = [(n, line.find("go.sh")) for n, line in enumerate(text.split("\n"), 1)]
    edits = [Edit(n, at + 1, "go.sh", "go.sh") for n, at in places if at >= 0]
    with suppress(ValueError):  # an encoding with two spellings of one character
        assert apply_edits(data, edits) == data
