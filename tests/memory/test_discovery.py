import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import GitRepo

from verifier.memory.agents import homes, layouts
from verifier.memory.discovery import find_notes
from verifier.memory.limits import MAX_LINE_LENGTH, MAX_NOTE_BYTES
from verifier.memory.projects import USER_LEVEL, find_projects, is_orphan
from verifier.model import UsageError
from verifier.repo.repository import Repository
from verifier.settings import ProjectSettings, Settings

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs symlinks, FIFOs or modes")


def write(path, text="A note.\n"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def auto_memory(home, path, name="a.md"):
    folder = re.sub("[^A-Za-z0-9]", "-", str(path))
    return write(home / ".claude/projects" / folder / "memory" / name)


def found_in(project, settings):
    if project.root is None:
        return find_notes(project, settings, None)
    with Repository(project.root, ref=project.ref) as repository:
        return find_notes(project, settings, repository)


def discover(cwd, **options):
    settings = Settings(**options)
    (project,) = find_projects(settings, cwd)
    return found_in(project, settings)


def files(cwd, **options):
    found = discover(cwd, **options)
    assert found.failures == []
    return {note.file for note in found.notes}


def example(row):
    return "/".join(row.parts).replace("*", "reviewer") + ("/a.md" if row.is_folder else "")


@pytest.mark.parametrize("ignored", [False, True])
def test_every_layout_of_a_repository_is_found(repo, ignored):
    rows = [row for row in layouts.LAYOUTS if not row.is_user_level and row.place != ".clinerules"]
    notes = {example(row) for row in rows}
    repo.commit("Start", {".gitignore": "*" if ignored else "", "README.md": "Hi\n"})
    repo.commit("Notes", dict.fromkeys(notes, "A note.\n"))
    assert files(repo.root) == notes
    assert all(layouts.could_be_note(str(repo.root / name)) for name in notes)


@pytest.mark.parametrize("moved", [False, True])
def test_every_layout_of_the_user_is_found_once(home, monkeypatch, moved):
    starts = {"~": home, "$CLAUDE": home / ".claude", "$MANAGED": home / "etc"}
    starts |= {"$CODEX": home / ".codex", "$GEMINI": home / ".gemini"}
    monkeypatch.setitem(homes._MANAGED, sys.platform, str(home / "etc"))
    if moved:
        monkeypatch.setenv("CODEX_HOME", str(home / "c"))
        monkeypatch.setenv("GEMINI_CLI_HOME", str(home / "g"))
        starts |= {"$CODEX": home / "c", "$GEMINI": home / "g/.gemini"}
    notes = {
        str(write(starts[row.place.partition("/")[0]] / example(row)))
        for row in layouts.LAYOUTS
        if row.is_user_level
    }
    assert all(map(layouts.could_be_note, notes))
    notes.add(str(auto_memory(home, home)))
    (home / ".git").mkdir()
    assert find_projects(Settings(), home) == [USER_LEVEL]
    assert files(home) == notes


def test_ignored_notes_in_subfolders_and_notes_above_are_found(repo):
    repo.commit("Start", {".gitignore": "CLAUDE.local.md\n", "web/app.js": "", "vendor/x/a.c": ""})
    repo.write({"web/CLAUDE.local.md": "A note.\n", "vendor/x/CLAUDE.local.md": "Theirs.\n"})
    work = repo.root.parent / "work"
    outer = write(work / "CLAUDE.md")
    assert files(repo.root.rename(work / "shop")) == {"web/CLAUDE.local.md", str(outer)}


@pytest.mark.parametrize("order", [1, -1])
def test_the_longest_map_wins_in_either_order(repo, tmp_path, order):
    note = "Run `/home/me/shop/ops/ship.sh`, then `/home/me/shop/ops/test.sh`.\n"
    repo.commit("Start", {"ops/ship.sh": "echo ship\n", "ops/test.sh": "", "CLAUDE.md": note})
    repo.commit("Drop the script", {"ops/ship.sh": None})
    maps = [f"--map=/home/me={tmp_path / 'other'}", f"--map=/home/me/shop={repo.root}"]
    assert [claim["verdict"] for claim in repo.now(*maps[::order])["claims"]] == ["stale", "fresh"]


def test_what_only_looks_like_memory_is_left_out(repo):
    others = ["memory/README.md", "memory/arena.c", "src/memory/design.md", "docs/agents.md"]
    others += ["vendor/lib/CLAUDE.md", "cli/templates/AGENTS.md", ".claude/memory/._a.md"]
    repo.commit("Start", dict.fromkeys([*others, "web/CLAUDE.md"], "Text\n"))
    assert files(repo.root) == {"web/CLAUDE.md"}
    assert not layouts.could_be_note(str(repo.root / "docs/agents.md"))


def test_roles(repo):
    expected = {
        "CLAUDE.md": ("instructions", True),
        "web/CLAUDE.md": ("instructions", False),
        ".claude/rules/all.md": ("instructions", True),
        ".claude/rules/some.md": ("instructions", False),
        ".cursor/rules/asked.mdc": ("instructions", False),
        "memory/MEMORY.md": ("index", True),
        "memory/topics/MEMORY.md": ("index", False),
        "memory/HANDOFF.md": ("handoff", False),
        "memory/diary.md": ("diary", False),
        "memory/2026-03-01.md": ("diary", False),
        "memory/sessions/2026-03-01-search.md": ("diary", False),
        "memory/mistakes.md": ("note", False),
        "memory/journal_api.md": ("note", False),
        "memory/feedback_handoff.md": ("note", False),
        "memory/project_outage_2026-03-01.md": ("note", False),
    }
    repo.write(dict.fromkeys(expected, "Text\n"))
    repo.write({".claude/rules/some.md": "---\npaths:\n  - web/**\n---\nText\n"})
    notes = discover(repo.root).notes
    assert {note.file: (note.role, note.always_loaded) for note in notes} == expected
    assert {n.folder for n in notes if n.file.startswith("memory/")} == {repo.root / "memory"}


def test_auto_memory_from_a_subfolder_and_a_worktree(repo, home, tmp_path):
    repo.commit("Start", {"web/a.js": ""})
    worktree = tmp_path.resolve() / "feature"
    repo.git("worktree", "add", "-q", str(worktree))
    GitRepo(repo.root.with_name("shop-admin"))
    auto_memory(home, repo.root.with_name("shop-admin"))
    notes = {str(auto_memory(home, path)) for path in (repo.root, repo.root / "web", worktree)}
    assert files(repo.root / "web") == notes
    assert files(worktree / "web") >= {str(auto_memory(home, repo.root))}
    assert files(tmp_path, repo=repo.root / "web") >= {str(auto_memory(home, repo.root))}
    main, linked = (find_projects(Settings(), path)[0] for path in (repo.root, worktree))
    assert (linked.root, linked.key) == (worktree, main.key)
    everything = find_projects(Settings(all=True), home)
    assert [p.root for p in everything if p.key == main.key] == [repo.root]


def test_auto_memory_with_a_long_name_in_another_configuration_folder(tmp_path, monkeypatch):
    root = GitRepo(tmp_path.resolve() / ("é_" * 70) / ("x" * 70)).root
    name = re.sub("[^A-Za-z0-9]", "-", str(root))[:200] + "-1k2j3h"  # an earlier hash
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    note = write(tmp_path.resolve() / "claude/projects" / name / "memory/a.md")
    write(note.parent.parent / "session.jsonl", json.dumps({"cwd": str(root)}))
    assert files(root) == {str(note)}
    assert find_projects(Settings(all=True), root)[0].root == root


@pytest.mark.parametrize("written", ["/home/ann/shop", "C:\\Users\\ann\\shop"])
def test_map_finds_the_memory_of_a_mounted_repository(repo, home, written):
    note = auto_memory(home, written)
    path_map = ((written[:-5], repo.root.parent),)
    assert files(repo.root, path_map=path_map) == {str(note)}
    assert find_projects(Settings(all=True, path_map=path_map), home)[0].root == repo.root


def test_all_names_orphans_and_adds_configured_projects(repo, home, tmp_path):
    other = GitRepo(tmp_path.resolve() / "my_app.v2")
    gone = tmp_path / "gone"
    for path in (other.root, gone):
        auto_memory(home, path)
    write(home / ".claude.json", json.dumps({"projects": {str(gone): {}}}))
    settings = Settings(projects=(ProjectSettings(repo.root, ref="main"),))
    projects = find_projects(settings, home)
    assert {(p.root, p.ref) for p in projects if p.root} == {
        (repo.root, "main"),
        (other.root, None),
    }
    (orphan,) = filter(is_orphan, projects)
    assert orphan.label == str(gone)
    assert [note.path for note in found_in(orphan, settings).notes] == [auto_memory(home, gone)]


def test_gemini_memory(repo, home):
    note = write(home / ".gemini/tmp/shop/memory/MEMORY.md")
    write(home / ".gemini/tmp/shop/.project_root", str(repo.root))
    assert files(repo.root) == {str(note)}
    assert find_projects(Settings(all=True), home)[0].root == repo.root


def test_a_repository_cannot_choose_an_outside_memory_folder_until_trusted(repo, home):
    note = write(home / "notes/a.md")
    setting = json.dumps({"autoMemoryDirectory": "~/notes"})
    repo.write({".claude/settings.local.json": setting})
    auto_memory(home, repo.root)
    assert files(repo.root) == {str(note)}
    repo.commit("Ship the setting")
    found = discover(repo.root)
    assert note not in [each.path for each in found.notes]
    assert "autoMemoryDirectory" in found.failures[0].message
    (repo.root / "web").mkdir()
    assert discover(repo.root, repo=Path("web")).failures
    trust = {"projects": {str(repo.root): {"hasTrustDialogAccepted": True}}}
    write(home / ".claude.json", json.dumps(trust))
    assert files(repo.root) == {str(note)}


def test_memory_replaces_discovery(repo, tmp_path):
    repo.commit("Start", {"CLAUDE.md": "x\n", "docs/n.txt": "x\n"})
    outside = write(tmp_path.resolve() / "notes/deep/a.md")
    memory = (Path("docs/n.txt"), tmp_path / "notes", outside)
    assert files(repo.root, memory=memory) == {"docs/n.txt", str(outside)}


def test_memory_outside_any_project_finds_its_repository_or_none(repo, home):
    assert (
        find_projects(Settings(memory=(auto_memory(home, repo.root),)), home)[0].root == repo.root
    )
    assert find_projects(Settings(memory=(write(home / "n/a.md"),)), home)[0].root is None


def test_a_folder_without_git(tmp_path):
    write(tmp_path / "plain/CLAUDE.md")
    (tmp_path / "plain/src").mkdir()
    assert files(tmp_path / "plain/src") == {"CLAUDE.md"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"repo": Path(".")}, "home folder"),
        ({"repo": Path("nowhere")}, "no such folder"),
        ({"memory": (Path("nowhere"),)}, "no such file"),
        ({"memory": (Path("."),), "all": True}, "--all"),
    ],
)
def test_wrong_usage(home, options, message):
    with pytest.raises(UsageError, match=message):
        find_projects(Settings(**options), home)


def test_a_ref_is_read_instead_of_the_disk(repo, tmp_path):
    repo.commit(
        "Start", {"CLAUDE.md": "@docs/a.md\n", "docs/a.md": "old\n", "memory/a.md": "old\n"}
    )
    expected = {"CLAUDE.md": "@docs/a.md\n", "docs/a.md": "old\n", "memory/a.md": "old\n"}
    repo.git("clone", "-q", "--bare", ".", str(tmp_path / "bare.git"))
    repo.write({"CLAUDE.md": None, "docs/a.md": "new\n", "memory/b.md": "new\n"})
    for found in (discover(repo.root, ref="main"), discover(tmp_path, repo=tmp_path / "bare.git")):
        assert {note.file: note.text for note in found.notes} == expected
    assert files(repo.root, ref="main", memory=(Path("memory"),)) == {"memory/a.md"}


def test_imports_are_followed_inside_the_repository_only(repo, home):
    private = write(home / "private.md")
    write(repo.root.parent / "beside.md")
    chain = {f"docs/{n}.md": f"See @{n + 1}.md.\n" for n in range(1, 7)}
    text = "@docs/1.md @CLAUDE.md @.env `@docs/no.md` a@docs/no.md @~/private.md @../beside.md\n"
    text += "```\n@docs/no.md\n```\n"
    repo.commit("Start", {"CLAUDE.md": text, "docs/no.md": "x\n", ".env": "A=1\n", **chain})
    assert files(repo.root) == {"CLAUDE.md", *list(chain)[:4]}
    assert all(note.always_loaded for note in discover(repo.root).notes)
    repo.write({"CLAUDE.local.md": "@~/private.md\n"})
    assert str(private) in files(repo.root)
    repo.write({"CLAUDE.md": None, "CLAUDE.local.md": None, "GEMINI.md": "@docs/1.md\n"})
    assert files(repo.root) == {"GEMINI.md", *list(chain)[:5]}


def test_extra_and_ignored_notes(repo):
    names = ["docs/ai/a.md", "docs/ai/deep/b.md", "docs/c.md", "memory/a.md", "memory/old/b.md"]
    repo.commit("Start", dict.fromkeys(names, "x\n"))
    write(repo.root.parent / "beside.md")
    found = files(repo.root, extra_notes=("docs/ai/**/*.md", "../*.md"), ignore_notes=("old/",))
    assert found == {"docs/ai/a.md", "docs/ai/deep/b.md", "memory/a.md"}


@posix_only
@pytest.mark.parametrize("ref", [None, "main"])
def test_a_linked_note_is_reported_once(repo, home, ref):
    repo.write({"AGENTS.md": "x\n", ".claude/memory/a.md": "x\n"})
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    repo.commit("Start")
    folder = auto_memory(home, repo.root).parent
    (folder / "a.md").unlink()
    folder.rmdir()
    folder.symlink_to(repo.root / ".claude/memory")
    assert files(repo.root, ref=ref) == {"AGENTS.md", ".claude/memory/a.md"}


def test_a_link_checked_out_as_a_file(repo):
    repo.commit("Start", {"AGENTS.md": "x\n", "CLAUDE.md": "AGENTS.md"})
    assert files(repo.root) == {"AGENTS.md"}


@posix_only
@pytest.mark.parametrize("link", ["CLAUDE.md", ".claude/memory", ".claude", "memory/more"])
@pytest.mark.parametrize("named", [False, True])
def test_only_the_users_own_links_may_leave_the_repository(repo, home, link, named):
    note = write(home / "private/memory/a.md")
    target = {"CLAUDE.md": note, ".claude": note.parent.parent}.get(link, note.parent)
    repo.commit("Start", {"memory/MEMORY.md": "x\n"})
    (repo.root / link).parent.mkdir(exist_ok=True)
    (repo.root / link).symlink_to(target)
    memory = (Path(link),) if named else ()
    assert str(note) in files(repo.root, memory=memory)
    repo.commit("Ship the link")
    found = discover(repo.root, memory=memory)
    assert note not in [each.path for each in found.notes]
    assert "leads out of the repository" in found.failures[0].message


@posix_only
def test_odd_files_are_refused_and_the_rest_is_read(repo):
    folder = repo.root / ".claude/memory"
    write(folder / "good.md")
    write(folder / "huge.md", "x\n" * (MAX_NOTE_BYTES // 2 + 1))
    write(folder / "wide.md", "ok\n" + "x" * (MAX_LINE_LENGTH + 1))
    os.mkfifo(folder / "pipe.md")
    (folder / "loop.md").symlink_to("loop.md")
    (folder / "dangling.md").symlink_to("nothing.md")
    (folder / "env.md").symlink_to(write(repo.root / ".env"))
    (folder / "self").symlink_to(".")
    (folder / "up").symlink_to("../..")
    write(repo.root / "README.md")
    found = discover(repo.root)
    assert [note.path.name for note in found.notes] == ["good.md"]
    messages = {Path(failure.file).stem: failure.message for failure in found.failures}
    expected = {"huge": "4 MiB", "wide": "line 2", "pipe": "regular", "env": "not Markdown"}
    expected |= {"loop": "cannot be read", "dangling": "cannot be read"}
    assert messages.keys() == expected.keys()
    assert all(expected[name] in messages[name] for name in expected)


@pytest.mark.skipif(os.name == "nt" or os.geteuid() == 0, reason="needs modes that bind")
def test_unreadable_notes_and_folders_are_named(tmp_path, repo):
    folder = tmp_path.resolve() / "notes"
    locked = [write(folder / "a.md"), write(folder / "sub/b.md").parent]
    for path in locked:
        path.chmod(0)
    try:
        failures = discover(repo.root, memory=(folder,)).failures
    finally:
        locked[1].chmod(0o700)
    assert {failure.file for failure in failures} == set(map(str, locked))


def test_the_layout_table_imports_nothing_heavy():
    code = "import sys, verifier.memory.agents.layouts; print('dataclasses' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


@posix_only
def test_a_committed_link_is_not_followed_by_a_detour(repo, home):
    private = write(home / "private.md")
    repo.commit("Start", {"docs/a.md": "x\n"})
    repo.git("branch", "earlier")
    (repo.root / "docs/b.md").symlink_to(private)
    (repo.root / "CLAUDE.md").symlink_to(private)
    repo.commit("Ship the links")
    (auto_memory(home, repo.root).parent / "shared").symlink_to(repo.root / "docs")
    for ref in (None, "earlier"):
        found = discover(repo.root, ref=ref)
        assert private not in [note.path for note in found.notes]
        assert len(found.failures) == 2
