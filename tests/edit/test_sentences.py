"""What deleting, retyping and respelling leave of a note. `HERE` marks the finding."""

import hashlib

import pytest

from verifier.edit import removal, spelling
from verifier.edit.files import EditRefusedError
from verifier.edit.page import Page, Patch, retyped
from verifier.memory.passages import Span
from verifier.model import Project


@pytest.fixture
def page_of(tmp_path):
    def build(text, name="note.md", encoding="utf-8"):
        path, data = tmp_path / name, text.encode(encoding)
        path.write_bytes(data)
        entry = {"detail": {"path": str(path), "digest": hashlib.sha256(data).hexdigest()}}
        return Page(entry, Project(tmp_path, "shop", "shop"))

    return build


def sentences(page):
    starts = [at for at in range(len(page.text)) if page.text.startswith("HERE", at)]
    return [page.sentence_at(Span(at, at + 4)) for at in starts]


def without(page, cut):
    patches = cut(page, sentences(page))
    return page.patched(patches).decode() if patches else None


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("A HERE. B.\n", "B.\n"),
        ("A. B HERE. C.\n", "A. C.\n"),
        ("A.\r\nB\r\nHERE.\r\n\r\nC.\n", "A.\r\n\r\nC.\n"),
        ("A.\n\nB HERE.\n\nC.\n", "A.\n\nC.\n"),
        ("A.\n\nB HERE.", "A.\n"),
        ("A.\n\nHERE.\n\nHERE.\n\nC.\n", "A.\n\nC.\n"),
        ("A.\n\nHERE.\n\nHERE.\n", "A.\n"),
        ("- A\n- HERE one. HERE two.\n- C\n", "- A\n- C\n"),
        ("- A\n- HERE one. B. HERE two.\n", "- A\n- B.\n"),
        ("1. [ ] HERE\n   wrapped\n2. C\n", "2. C\n"),
        ("> A. B\n> HERE.\n> C.\n", "> A. C.\n"),
        ("> A.\n> HERE.\n", "> A.\n"),
        ("**Why:** HERE broke. B too.\n", "**Why:** B too.\n"),
        ("**A. HERE.** B.\n", "B.\n"),
        ("A (see it. HERE too) b. C.\n", "C.\n"),
        ("Run `a. b` HERE, e.g. now. C.\n", "C.\n"),
        ("好。用HERE。对。\n", "好。对。\n"),
        ("|a|b|\n|-|-|\n|HERE|1|\n|x|2|\n", "|a|b|\n|-|-|\n|x|2|\n"),
        ("```\nmake a\nmake HERE\n```\n", "```\nmake a\n```\n"),
        ('---\ndescription: "A. HERE."\n---\nB.\n', '---\ndescription: "A."\n---\nB.\n'),
        ("---\ndescription: >\n  HERE. A.\n---\nB.\n", "---\ndescription: >\n  A.\n---\nB.\n"),
        ("---\ndescription: HERE\n---\nB.\n", None),
        ("# HERE\n\nB.\n", None),
        ("|HERE|b|\n|-|-|\n|x|2|\n", None),
        ("- HERE\n  - nested\n", None),
    ],
)
def test_deleting_a_sentence_leaves_the_markdown_whole(page_of, text, left):
    assert without(page_of(text), removal.of_sentences) == left


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("- A. HERE.\n  - nested\n\n  more\n- C\n", "- C\n"),
        ("- A\n  - HERE\n  - B\n- C\n", "- A\n  - B\n- C\n"),
        ("- HERE\n  - HERE\n- C\n", "- C\n"),
        ("> - HERE\n>   - nested\n> - C\n", "> - C\n"),
        ("# T\n\nA. HERE.\nB.\n\nC.\n", "# T\n\nC.\n"),
        ("```\n├── HERE/\n│   └── a.py\n└── b.py\n```\n", "```\n└── b.py\n```\n"),
    ],
)
def test_an_item_goes_with_what_is_nested_in_it(page_of, text, left):
    assert without(page_of(text), removal.of_items) == left


def test_an_index_line_keeps_its_link(page_of):
    page = page_of("- [Paging](paging.md) — HERE per page\n", "MEMORY.md")
    assert without(page, removal.of_sentences) == "- [Paging](paging.md)\n"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_retyping_keeps_the_encoding_and_the_wrapping(page_of, encoding):
    text = "- Café is open,\r\n  and HERE is\r\n  the key. Done.\r\n"
    page = page_of(text, encoding=encoding)
    patch = retyped(page, sentences(page)[0], "Café is open, and that one is the key.")
    assert page.patched([patch]) == text.replace("HERE", "that one").encode(encoding)


@pytest.mark.parametrize(
    ("new", "why"), [("a: b: [c", "frontmatter"), (f"ghp_{'aB3dE5gH7' * 4}", "credential")]
)
def test_text_that_would_harm_the_note_is_refused(page_of, new, why):
    page = page_of("---\ndescription: HERE\n---\nB.\n")
    with pytest.raises(EditRefusedError, match=why):
        page.patched([Patch(*sentences(page)[0], new)])


@pytest.mark.parametrize(
    ("written", "new", "is_relative", "spelt"),
    [
        ("src/lib/a.ts", "src/time/a.ts", False, "src/time/a.ts"),
        ("./src/lib/a.ts", "web/a.ts", False, "./web/a.ts"),
        ("lib/a.ts", "src/time/a.ts", False, "time/a.ts"),
        ("@/lib/a", "src/time/b.ts", False, "@/time/b"),
        ("./lib/a.js", "src/time/a.ts", False, "./time/a.js"),
        ("a.ts", "src/lib/b.ts", False, "b.ts"),
        ("a.ts", "web/b.ts", False, "web/b.ts"),
        ("a.ts", "web/b.ts", True, "../../web/b.ts"),
        ("../lib/a.ts", "web/a.ts", True, "../../web/a.ts"),
    ],
)
def test_a_path_is_written_as_the_old_one_was(written, new, is_relative, spelt):
    assert spelling.path(written, "src/lib/a.ts", new, is_relative=is_relative) == spelt


@pytest.mark.parametrize(
    ("speller", "old", "new", "spelt"),
    [
        (spelling.literal, "ON", "False", "OFF"),
        (spelling.literal, "10,000", "25_000", "25,000"),
        (spelling.literal, "'info'", '"warning"', "'warning'"),
        (spelling.literal, "info", '"warning"', "warning"),
        (spelling.product, "Redux", "zustand", "Zustand"),
        (spelling.difference, "up to 1.5s", "up to 2s", (6, 9, "2")),
        (spelling.version, "18", "^19.1.0", "19"),
        (spelling.version, "4.2", "4.3.1", "4.3"),
        (spelling.module, "shop.report", "src/shop/jobs/report.py", "shop.jobs.report"),
        (spelling.module, "OldPanel", "ui/NewPanel.tsx", "NewPanel"),
    ],
)
def test_a_value_is_written_as_the_old_one_was(speller, old, new, spelt):
    assert speller(old, new) == spelt
