"""Whenever the answer to a question changes, a key that it recorded was touched."""

import inspect
import os
import random
import re
from fnmatch import fnmatchcase
from functools import cached_property

import pytest
from random_work import NAMES, PAGES, SOURCES, Worker

from verifier.filetypes import base_name, stem
from verifier.repo import lookups
from verifier.repo.changed import StoredKeys, state_of, touched_between
from verifier.repo.code import Code
from verifier.repo.history.ancestry import Commits
from verifier.repo.history.log import Change, History, Revision
from verifier.repo.index import names_of_paths, words
from verifier.repo.index.paths import Departure, PathIndex
from verifier.repo.names import Names
from verifier.repo.programs import Programs
from verifier.repo.repository import Repository
from verifier.resolve.main_branch import MainBranch

FOLDERS = ["shop", "till", "till/core", "docs", "manual"]
SORTS = {
    value if isinstance(value, str) else value[0]
    for name, value in vars(lookups).items()
    if name.isupper() and len(name) > 1 and name not in ("WILDCARDS", "TODAY", "PAST")
}


def questions(commits):
    def each(subjects, **asks):
        return {(name, s): (ask, s) for name, ask in asks.items() for s in subjects}

    def reversal(r, commit):
        return (found := r.history.named(commit)) and Commits(r).reversal(found)

    return (
        each(
            SOURCES + PAGES,
            content=lambda r, p: r.code.content(p),
            changes=lambda r, p: list(r.history.lineage(p)),
            steps=lambda r, p: r.history.arrivals_and_departures(p),
            is_file=lambda r, p: p in r.tree.files,
            ignored=lambda r, p: r.path_index.is_ignored(p),
        )
        | each(
            SOURCES + PAGES + FOLDERS,
            exists=lambda r, p: r.path_index.exists(p),
            gone=lambda r, p: r.path_index.is_gone(p),
            departure=lambda r, p: r.path_index.is_gone(p) and r.path_index.departure(p),
            named=lambda r, p: r.path_index.named(os.path.basename(p).upper()),
            below=lambda r, p: r.path_index.below(p),
        )
        | each(["cart", "prices", "faq", "guide"], stem=lambda r, s: r.path_index.with_stem(s))
        | each(["shop/*.py", "*.md", "till/*"], glob=lambda r, g: r.path_index.matching(g))
        | each([r".*\.md", r"c.*"], like=lambda r, g: r.path_index.named_like(re.compile(g)))
        | each(
            NAMES,
            holders=lambda r, n: r.names.files_with(n),
            removing=lambda r, n: r.names.changes_removing(n),
            sighting=lambda r, n: r.names.sighting(n),
            removal=lambda r, n: r.names.removal(n),
            spellings=lambda r, n: r.code.words.spellings(n[:4], n[-2:]),
            elsewhere=lambda r, n: r.unmerged_words.holding(n),
        )
        | each(["work", "reworded"], saying=lambda r, text: r.history.saying(text))
        | each(commits, commit=lambda r, c: r.history.named(c), reversal=reversal)
        | each(
            [None],
            paths=lambda r, _: sorted(r.tree.files),
            uncommitted=lambda r, _: r.tree.uncommitted,
            unmerged=lambda r, _: r.unmerged.revisions,
            state=lambda r, _: r.state,
            refs=lambda r, _: r.refs,
            main=lambda r, _: [(main := MainBranch(r)).name, *map(main.has, SOURCES + FOLDERS)],
        )
    )


def plain(answer):
    if isinstance(answer, Revision):
        return answer.id
    if isinstance(answer, Departure):
        return plain([answer.revision, answer.born, answer.successor, answer.certain])
    return list(map(plain, answer)) if isinstance(answer, Change | tuple | list) else answer


def ask_all(repository, commits):
    answers = {}
    for name, (ask, subject) in questions(commits).items():
        ask(repository, subject)  # so that what follows comes from memory
        with lookups.recording() as read:
            answers[name] = plain(ask(repository, subject)), read.keys
    return answers


@pytest.fixture
def worker(repo, monkeypatch):
    monkeypatch.setattr(words, "_FEW_RECENT", 2)  # as if the repository were large
    monkeypatch.setattr(names_of_paths, "_FEW_QUESTIONS", 10)
    return Worker(repo, int(os.environ.get("CACHE_SEED", 0)))


def follow(worker, steps, cache):
    """Asserts that each changed answer was touched. Returns the sorts of key without which one
    would not have been, and how many of the other answers were left alone."""
    repo, needed, spared, earlier, before = worker.repo, set(), 0, None, {}
    with Repository(repo.root, cache_dir=cache) as kept:
        for step in steps:
            kept.refresh()
            now = ask_all(kept, worker.commits)
            with Repository(repo.root) as afresh:
                first = ask_all(afresh, worker.commits)
            assert {n: a for n, (a, _) in now.items()} == {n: a for n, (a, _) in first.items()}, (
                step
            )
            state = state_of(kept, earlier)
            touched = earlier and touched_between(earlier, state, kept)
            for name, (answer, keys) in before.items() if touched else ():
                if now[name][0] == answer:
                    spared += not touched.any_of(StoredKeys.of(keys))
                    continue
                assert touched.any_of(StoredKeys.of(keys)), (step, name)
                for sort in {sort for sort, _ in keys}:  # the mutation: leave this sort out
                    if not touched.any_of(StoredKeys.of({k for k in keys if k[0] != sort})):
                        needed.add(sort)
            earlier, before = state, now
    return needed, spared


def test_each_sort_of_key_is_needed(worker, tmp_path):
    needed, _ = follow(worker, worker.tour(), tmp_path / "cache")
    assert needed == SORTS


def test_changed_answers_were_touched_and_others_are_spared(worker, tmp_path):
    _, spared = follow(worker, worker.steps(rounds=2), tmp_path / "cache")
    assert spared > 1000


def test_a_way_in_that_names_no_key_depends_on_everything(shop):
    class Extended(Repository):
        @cached_property
        def size(self):
            return len(self.tree.entries)

    with Extended(shop.root) as repository:
        assert repository.size
        with lookups.recording() as read:
            assert repository.size
    assert lookups.EVERYTHING in read.keys


@pytest.mark.parametrize("reader", [Code, Names, Programs, PathIndex, History])
def test_no_reader_keeps_an_answer_without_its_keys(reader):
    for name, member in inspect.getmembers(reader):
        assert type(member) is not cached_property and not hasattr(member, "cache_info"), name


def test_short_cuts_find_the_paths_that_a_plain_search_finds(monkeypatch):
    chance = random.Random(0)

    def text(signs, most):
        return "".join(chance.choices(signs, k=chance.randint(1, most)))

    files = {"/".join(text("aAb.İ", 3) for _ in range(chance.randint(1, 3))) for _ in range(300)}
    paths = sorted(files.union(*map(names_of_paths.ancestors, files)))
    for few in (0, 5, 10_000):
        monkeypatch.setattr(names_of_paths, "_FEW_QUESTIONS", few)
        index = names_of_paths.NamesOfPaths(paths)
        for _ in range(100):
            glob, name = text("aAb./*", 5), text("ab.", 2)
            assert index.matching(glob) == [p for p in paths if fnmatchcase(f"/{p}", f"*/{glob}")]
            assert index.named(name) == [p for p in paths if base_name(p).lower() == name]
            assert index.with_stem(name) == [p for p in paths if stem(p) == name]
