"""Past a limit that note is refused in clear words, and the rest are checked."""

import json
import sys
import time
from contextlib import suppress

import pytest

from verifier import verify
from verifier.engine import project as engine
from verifier.memory import collector, limits
from verifier.memory.deadline import reading_deadline
from verifier.model import NoteRefusedError

PAST_A_LIMIT = {
    "4 MiB": "a line\n" * (limits.MAX_NOTE_BYTES // 7 + 1),
    "100,000": "a" * (limits.MAX_LINE_LENGTH + 1),
    "64 deep": "> " * (limits.MAX_NESTING + 1) + "`a.py`",
    "256": "See `src/" + "{a,b}" * 40 + ".py`.",
    "10,000": "- `a/b.py`\n" * (limits.MAX_CLAIMS_PER_NOTE + 1),
    "binary": bytes(range(256)) * 20,
}
DOUBLING_ALIASES = "".join(f"k{n + 1}: &k{n + 1} [*k{n}, *k{n}]\n" for n in range(60))
AT_A_LIMIT = [
    "a" * (limits.MAX_LINE_LENGTH - 9) + " `a/b.py`",
    "> " * limits.MAX_NESTING + "`a/b.py`",
    "See `src/" + "{a,b}" * 8 + ".py`.",
    "---\nname: " + "[" * 5000 + "\n---\n`a/b.py`",
    f"---\nk0: &k0 [x, x]\n{DOUBLING_ALIASES}description: *k60\n---\n`a/b.py`",
]


def write_notes(shop, texts):
    notes = {f".claude/memory/{number}.md": text for number, text in enumerate(texts)}
    shop.write(notes)
    return list(notes)


def test_each_limit_refuses_only_its_note(shop, check):
    files = write_notes(shop, PAST_A_LIMIT.values())
    run = check(shop.root)
    refusals = {error["file"]: error["message"] for error in run.document["errors"]}
    assert sorted(refusals) == files
    for file, words in zip(files, PAST_A_LIMIT, strict=True):
        assert words in refusals[file]
    assert (run.code, run.verdicts["round_cents"]) == (3, "stale")


def test_notes_at_a_limit_are_checked(shop, check):
    files = write_notes(shop, AT_A_LIMIT)
    run = check(shop.root)
    assert not run.errors
    assert {note["file"] for note in run.document["notes"]} == {"CLAUDE.md", *files}


def test_limit_on_references_in_a_project(shop, monkeypatch):
    monkeypatch.setattr(engine, "MAX_CLAIMS_PER_RUN", 6)
    shop.write({"AGENTS.md": "- `shop/prices.py`\n" * 7})
    document = verify(shop.root, offline=True)
    assert [error["file"] for error in document["errors"]] == ["AGENTS.md"]
    assert "more than 6 references" in document["errors"][0]["message"]
    assert len(document["claims"]) == 4


def test_limit_on_notes_in_a_project(shop, monkeypatch):
    monkeypatch.setattr(collector, "MAX_NOTES_PER_PROJECT", 3)
    write_notes(shop, ["`shop/prices.py`"] * 5)
    document = verify(shop.root, offline=True)
    assert len(document["notes"]) == 3
    assert "more than 3 notes" in json.dumps(document["errors"])


@pytest.mark.skipif(sys.platform == "win32", reason="needs a timer signal")
def test_note_that_is_too_slow_to_read(shop, monkeypatch):
    verify(shop.root, offline=True)  # caches the other note, and imports the readers
    monkeypatch.setattr(limits, "MAX_READING_SECONDS", 0.001)
    shop.write({"AGENTS.md": "It was `a_b`, and is not.\n\n" * 5000})
    document = verify(shop.root, offline=True)
    assert [error["file"] for error in document["errors"]] == ["AGENTS.md"]
    assert "s to read" in document["errors"][0]["message"]
    assert len(document["claims"]) == 4


@pytest.mark.skipif(sys.platform == "win32", reason="needs a timer signal")
def test_deadline_holds_after_its_first_signal_was_swallowed(monkeypatch):
    def spin():
        until = time.process_time() + 5
        while time.process_time() < until:
            sum(range(10_000))

    monkeypatch.setattr(limits, "MAX_READING_SECONDS", 0.01)
    with pytest.raises(NoteRefusedError), reading_deadline():
        with suppress(NoteRefusedError):
            spin()
        spin()
