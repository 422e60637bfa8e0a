import re
import shutil

import pytest

from verifier import config
from verifier.memory.projects import find_projects
from verifier.service import watch


class Watching:
    """A watcher that has seen one pass, and waits for nothing."""

    def __init__(self, root, notes, during=lambda: None, **options):
        self.settings = config.load(None, {"repo": root, "watch": True, **options})
        self.key = find_projects(self.settings, root)[0].key
        self.watcher = watch.Watcher()
        self.watcher.before_pass(self.settings, ())
        during()
        self.watcher.after_pass({self.key: notes}, ())

    def notices(self):
        return self.key in self.watcher.changed(self.settings)


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(watch, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(watch, "_SEARCH_SECONDS", 0)


CHANGES = {
    "commit": lambda shop: shop.commit("Nothing"),
    "checkout": lambda shop: shop.git("checkout", "-q", "-b", "side"),
    "edit": lambda shop: shop.write({"CLAUDE.md": "Other words.\n"}),
    "deletion": lambda shop: shop.write({"CLAUDE.md": None}),
    "new note": lambda shop: shop.write({"AGENTS.md": "New.\n"}),
}


@pytest.mark.parametrize("change", CHANGES)
def test_notices(shop, change):
    watching = Watching(shop.root, [shop.root / "CLAUDE.md"])
    assert not watching.notices()
    CHANGES[change](shop)
    assert watching.notices()


def test_everyday_work_is_no_reason_to_check(shop):
    watching = Watching(shop.root, [shop.root / "CLAUDE.md"])
    shop.write({"app.py": "print()\n"})
    shop.git("add", "-A")
    shop.git("status")
    assert not watching.notices()


def test_notices_a_commit_in_a_worktree(shop, tmp_path):
    tree = tmp_path.resolve() / "tree"
    shop.git("worktree", "add", "-q", "-b", "side", str(tree))
    watching = Watching(tree, [tree / "CLAUDE.md"])
    shop.git("-C", str(tree), "commit", "-q", "--allow-empty", "-m", "Nothing")
    assert watching.notices()


def test_notices_the_ref_moving_in_a_bare_repository(shop, tmp_path):
    bare = tmp_path.resolve() / "shop.git"
    shop.git("clone", "-q", "--bare", ".", str(bare))
    watching = Watching(bare, [], ref="release")
    shop.git("push", "-q", str(bare), "main:release")
    assert watching.notices()


def test_notices_a_first_auto_memory_note(shop, home):
    watching = Watching(shop.root, [shop.root / "CLAUDE.md"])
    memory = home / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(shop.root)) / "memory"
    memory.mkdir(parents=True)
    (memory / "MEMORY.md").write_text("New.\n")
    assert watching.notices()


def test_a_commit_during_the_pass_is_not_missed(shop):
    assert Watching(shop.root, [], during=lambda: shop.commit("Nothing")).notices()


def test_waits_until_edits_are_over(shop, monkeypatch):
    watching = Watching(shop.root, [shop.root / "CLAUDE.md"])
    monkeypatch.setattr(watch, "_QUIET_SECONDS", 600)
    shop.commit("Nothing")
    assert not watching.notices()
    monkeypatch.setattr(watch, "_PATIENCE_SECONDS", 0)
    assert watching.notices()


def test_a_pass_that_fails_is_not_repeated_at_once(shop):
    watching = Watching(shop.root, [shop.root / "CLAUDE.md"])
    shutil.rmtree(shop.root / "scripts")
    shop.commit("Remove the scripts")
    watching.watcher.before_pass(watching.settings, {watching.key})
    watching.watcher.after_pass({}, ())
    assert not watching.notices()


def test_nothing_is_watched_unless_asked(shop):
    watching = Watching(shop.root, [shop.root / "CLAUDE.md"], watch=False)
    shop.commit("Nothing")
    assert not watching.notices()
