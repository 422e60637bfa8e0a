"""The short cuts in reading history give what the plain way gives."""

import os
import random

import pytest

from verifier.repo.cache import Caches
from verifier.repo.index import removed_words, word_diff, words
from verifier.repo.index.words import WordIndex
from verifier.repo.repository import Repository


def test_lost_lines_are_the_difference_of_two_sets(monkeypatch):
    monkeypatch.setattr(word_diff, "_BLOCK", 4)
    monkeypatch.setattr(word_diff, "_FEW_LINES", 2)
    chance = random.Random(0)
    for _ in range(20_000):
        old = bytes(chance.choices(b"ab\n", k=chance.randrange(40)))
        start, end = sorted(chance.choices(range(len(old) + 1), k=2))
        new = old[:start] + bytes(chance.choices(b"ab\n", k=chance.randrange(6))) + old[end:]
        expected = set(old.split(b"\n")) - set(new.split(b"\n"))
        assert word_diff.lost_lines(old, new) == expected, (old, new)


class Texts:
    complete = True
    in_order = staticmethod(sorted)

    def __init__(self, texts):
        self.texts, self.units = texts, set(texts)

    def read(self, units):
        return {key: word_diff.packed(map(str.encode, self.texts[key])) for key in units}

    def item(self, label):
        return label if label in self.units else None


def test_word_index_answers_alike_for_few_questions_and_for_many(monkeypatch):
    monkeypatch.setattr(words, "_FEW_RECENT", 1)
    chance, cache = random.Random(0), Caches(None, "")["words"]
    texts = {f"f{n}": {"".join(chance.choices("abc", k=4)) for _ in range(9)} for n in range(9)}
    every = set().union(*texts.values())
    for _ in range(20):  # each finds what the one before stored
        keys = sorted(chance.sample(sorted(texts), 6))
        index = WordIndex(Texts({key: texts[key] for key in keys}), cache)
        held = set().union(*map(texts.get, keys))
        index.prepare(chance.sample(sorted(every), 30))
        for word in sorted(every):
            assert index.holding(word) == [key for key in keys if word in texts[key]]
            start, end = word[: chance.randint(1, 3)], word[chance.randint(1, 4) :]
            expected = sorted(w for w in held if w.startswith(start) and w.endswith(end))
            assert index.spellings(start, end) == expected


def lost_names(root, cache):
    with Repository(root, cache_dir=cache) as repository:
        index = repository.code.removed_words
        return {n: [c.revision.subject for c in index.holding(n)] for n in index.spellings("step_")}


@pytest.mark.parametrize("helper", ["works", "fails", "is cut short"])
def test_second_process(repo, tmp_path, monkeypatch, helper):
    for number in range(6):
        repo.commit(f"Step {number}", {"a.py": f"step_{number} = 1\n", f"b{number}.py": "x = 1\n"})
    repo.commit("Delete", {"a.py": None})
    alone = lost_names(repo.root, None)
    assert alone == {f"step_{n}": [f"Step {n + 1}" if n < 5 else "Delete"] for n in range(6)}

    monkeypatch.setattr(removed_words, "_WORTH_A_PROCESS", 1)
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    if helper == "works":
        monkeypatch.setattr(word_diff, "lost_lines", None)  # so this process cannot have done it
    elif helper == "fails":
        monkeypatch.setattr(word_diff, "__name__", "absent")
    else:
        with Repository(repo.root, cache_dir=tmp_path / "cache") as repository:
            assert repository.code.files
    assert lost_names(repo.root, tmp_path / "cache") == alone
