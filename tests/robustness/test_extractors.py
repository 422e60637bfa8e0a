"""Whatever a note holds: no crash, and every claim's text stands at its line and column."""

import random
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import pytest

from verifier.kinds.registry import finders
from verifier.memory.load import build_note, origin_of
from verifier.model import NoteRefusedError, Project
from verifier.reading.claims import claims_of

MARKUP = [
    *("\n", "\n", "\n\n", "\r\n", "\r", " ", " ", " ", "\t", "    ", "`", "`", "``", "```\n"),
    *("```sh\n", "```python\n", "~~~", "~~", "**", "_", "# ", "## ", "- ", "1. ", "> ", "- [x] "),
    *("| ", " |\n|---|---|\n| ", "[", "]", "](", "(", ")", "[[", "]]", "<", ">", "<!--", "-->"),
    *("---\n", "description: ", "\\", "&amp;", '"', "'", "{", "}", ",", ":", "::", "=", "$ ", "@"),
    *("├── ", "└── ", "│   ", " → ", " && ", "*", "...", "#", "/", ".", "[a]: ", "%20", "%ff"),
]
WORDS = [
    *("shop/prices.py", "ops/", "src/{a,b}.ts", "x.cpp/.hpp", "a.py:12-14", "Order.total", "é"),
    *("apply_discount(order, rate=2)", "round_cents", "--dry-run", "MAX_ITEMS", "npm run build"),
    *("cd web", "make test", "https://example.invalid/a?b=c", "~/notes", "C:\\x\\y.txt", "v1.2.3"),
    *("commit 4be1f02", "branch feature/tax", "PR #12", "2026-02-30", "by March 2026", "is 10"),
    *("was removed", "never", "e.g.", "TODO", "in", "Python 3.11", "已删除", "。", "İ", "ß", "ﬁ"),
    *("e\u0301", "\u00a0", "\u2028", "\x0c", "\x85", "\ufeff", "\0", "🚀", "“", "—", "²", "٣"),
]
PROJECT = Project(Path("/shop").absolute(), "shop", "shop")


def random_note(chance):
    pieces = (chance.choice(chance.choice([MARKUP, WORDS])) for _ in range(chance.randint(1, 60)))
    return "".join(piece + chance.choice(["", "", " "]) for piece in pieces)


def claims_in_place(data):
    path = PROJECT.root / "CLAUDE.md"
    with suppress(NoteRefusedError):
        note = build_note(path, data, datetime.now(UTC), origin_of(path, PROJECT), PROJECT)
        claims, lines = claims_of(note, finders()), note.text.split("\n")
        for claim in claims:
            assert claim.text and claim.line >= 1 and claim.column >= 1, data
            assert lines[claim.line - 1].startswith(claim.text, claim.column - 1), data
        return claims
    return []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_random_notes(encoding):
    chance = random.Random(encoding)
    notes = (random_note(chance).encode(encoding, "replace") for _ in range(700))
    kinds = {claim.kind for note in notes for claim in claims_in_place(note)}
    assert len(kinds) >= 8


def test_random_notes_with_damaged_bytes():
    chance, count = random.Random(1), 0
    for _ in range(500):
        data = bytearray(random_note(chance).encode(chance.choice(["utf-8", "utf-16"])))
        at = chance.randrange(len(data))
        data[at : at + chance.randrange(3)] = chance.randbytes(chance.randrange(4))
        count += len(claims_in_place(bytes(data)))
    assert count > 500


def test_random_notes_against_a_repository(shop, check):
    chance = random.Random(2)
    notes = {f".claude/memory/{number}.md": random_note(chance) for number in range(300)}
    shop.write(notes)
    run = check(shop.root)
    assert all("save" in message and "as UTF-8" in message for message in run.errors)
    assert {"fresh", "stale", "unknown"} <= {claim["verdict"] for claim in run.document["claims"]}
