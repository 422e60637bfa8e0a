"""Neither a repository nor a note can make us run a program or show what lies outside."""

import os
import subprocess

import pytest
from support import GitRepo, cli

from verifier.model import RepositoryError
from verifier.repo.git import process as git
from verifier.repo.repository import Repository

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs sh, symlinks and FIFOs")
PROGRAM_SETTINGS = [
    *("core.fsmonitor", "core.pager", "core.editor", "core.sshCommand", "core.askPass"),
    *("core.alternateRefsCommand", "pager.log", "pager.status", "pager.config", "gpg.program"),
    *("filter.trap.clean", "filter.trap.smudge", "filter.Two.Words.process"),
    *("diff.external", "diff.trap.textconv", "diff.trap.command", "credential.helper"),
]
PRIVATE = "only_known_outside"


@pytest.fixture
def trap(tmp_path):
    """A program that leaves a file behind, which `check` would notice."""
    program = tmp_path / "trap.sh"
    program.write_text(f"#!/bin/sh\ntouch '{tmp_path}/sprung'\nexit 1\n")
    program.chmod(0o755)
    return program


def arm(root, trap, *where):
    for key in PROGRAM_SETTINGS:
        subprocess.run(["git", "config", *where, key, trap], cwd=root, check=True)
    for key in ("filter.trap.required", "log.showSignature", "status.submoduleSummary"):
        subprocess.run(["git", "config", *where, key, "true"], cwd=root, check=True)
    (root / ".gitattributes").write_text("*.py filter=trap diff=trap\n*.sh filter=Two.Words\n")
    for file in (*root.glob("*/*.py"), *root.glob("*/*.sh")):
        os.utime(file)  # git must now read it to see whether it changed


def assert_armed(root, trap):
    subprocess.run(["git", "status"], cwd=root, capture_output=True)
    assert trap.with_name("sprung").exists()


@pytest.mark.parametrize("place", ["local", "included", "conditional", "worktree", "hidden"])
def test_configuration_runs_no_program(shop, check, trap, place):
    shop.git("branch", "feature/tax", "HEAD~1")
    shop.commit("Say more", {"AGENTS.md": "The work on branch `feature/tax` is not merged yet.\n"})
    if place == "worktree":
        shop.git("config", "extensions.worktreeConfig", "true")
        arm(shop.root, trap, "--worktree")
    elif place in ("included", "conditional"):
        arm(shop.root, trap, "--file=.git/more")
        shop.git(
            "config",
            "include.path" if place == "included" else "includeIf.onbranch:main.path",
            "more",
        )
    else:
        arm(shop.root, trap)
    # With GIT_CONFIG set, `git config` alone would not see the repository's settings.
    env = os.environ | ({"GIT_CONFIG": os.devnull} if place == "hidden" else {})
    run = check(shop.root, env=env)
    assert (run.verdicts["round_cents"], run.errors) == ("stale", [])
    assert check(shop.root, "--since=HEAD~3", env=env).verdicts["round_cents"] == "stale"
    assert_armed(shop.root, trap)


def test_hooks_and_submodule_settings_run_no_program(shop, check, trap):
    outer = GitRepo(shop.root.with_name("outer"))
    outer.commit("Start", {"CLAUDE.md": "Prices are in `lib/shop/prices.py`.\n"})
    outer.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(shop.root), "lib")
    outer.commit("Add the shop")
    for key, value in {"submodule.lib.update": f"!{trap}", "submodule.lib.ignore": "none"}.items():
        outer.git("config", key, value)
    outer.git("config", "submodule.recurse", "true")
    (outer.root / ".git/hooks").mkdir(exist_ok=True)
    (outer.root / ".git/hooks/post-index-change").symlink_to(trap)
    arm(outer.root / "lib", trap)
    assert not check(outer.root).errors
    assert_armed(outer.root, trap)


@pytest.mark.parametrize(
    "key", ["remote.origin.uploadpack", "core.sshCommand", "remote.origin.url"]
)
def test_fetch_runs_no_program(shop, trap, key):
    shop.git("remote", "add", "origin", str(shop.root))
    shop.git("config", "protocol.ext.allow", "always")
    shop.git("config", key, f"ext::{trap}" if key.endswith("url") else str(trap))
    done = cli("now", "--ref=main", "--fetch", cwd=shop.root)  # the note names no host
    assert done.returncode == 3
    assert "2 stale" in done.stdout
    assert not trap.with_name("sprung").exists()


def test_core_worktree_does_not_lead_outside(shop, check, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "AGENTS.md").write_text(f"Call `{PRIVATE}()`.\n")
    shop.git("config", "core.worktree", str(outside))
    run = check(shop.root)
    assert run.verdicts["apply_discount"] == "fresh"
    assert PRIVATE not in run.output


def test_note_text_is_no_git_option(shop, check, tmp_path):
    option = f"--output={tmp_path}/sprung"
    forms = ["Commit `{}` is on branch `{}`.", "See `{}/a.py` and `{}()`.", "Run `git log {} {}`."]
    shop.commit("Say", {"AGENTS.md": "\n\n".join(form.format(option, option) for form in forms)})
    assert not check(shop.root).errors
    for name in ("--ref", "--since"):
        done = cli("now", "--offline", f"{name}={option}", cwd=shop.root)
        assert (done.returncode, "no commit, branch or tag" in done.stderr) == (2, True)
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize("state", ["committed", "untracked", "without git"])
def test_links_and_parent_paths_pull_nothing_in(shop, check, tmp_path, home, state):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "prices.py").write_text(
        f"MAX_PRICE = '{PRIVATE}'\ndef apply_discount({PRIVATE}): 0\n"
    )
    (outside / f"{PRIVATE}.md").write_text(f"Call `{PRIVATE}()`.\n")
    (outside / "notes.md").write_text(f"Call `{PRIVATE}()`.\n")
    lines = ["@../outside/notes.md", "@door/notes.md", "See [this](../outside/notes.md)."]
    for path in ("../outside/prices.py", "door/prices.py", "linked.py", "shop/prices.py"):
        lines += [f"`MAX_PRICE` in `{path}` is `3`.", f"`apply_discount(order)` is at `{path}:2`."]
    shop.commit("Say", {"AGENTS.md": "\n\n".join([*lines, "See `door/*.md`.\n"])})
    (shop.root / "shop").rename(tmp_path / "put-aside")
    links = {"door": "", "shop": "", "linked.py": "prices.py", "GEMINI.md": "notes.md"}
    for name, target in links.items():
        (shop.root / name).symlink_to(outside / target)
    if state == "committed":
        shop.commit("Link")
    else:
        (shop.root / "GEMINI.md").unlink()  # a link that the user made is theirs to make
    if state == "without git":
        (shop.root / ".git").rename(tmp_path / "history")
    assert PRIVATE not in check(shop.root).output
    assert not [f for f in home.rglob("*") if f.is_file() and PRIVATE.encode() in f.read_bytes()]


def test_fifos_and_link_loops_hang_nothing(shop, check):
    (shop.root / "ops/deploy.sh").unlink()
    (shop.root / ".claude/memory").mkdir(parents=True)
    for name in ("ops/deploy.sh", "shop/pipe.py", ".claude/memory/pipe.md", "package.json"):
        os.mkfifo(shop.root / name)
    for name in ("shop/loop.py", ".claude/memory/loop.md"):
        (shop.root / name).symlink_to(shop.root / name)
    (shop.root / ".claude/memory/up").symlink_to("..")
    run = check(shop.root)
    assert run.verdicts["round_cents"] == "stale"
    refused = {error["file"] for error in run.document["errors"]}
    assert refused == {".claude/memory/pipe.md", ".claude/memory/loop.md"}


def test_git_that_waits_on_a_fifo_is_stopped(shop, monkeypatch):
    os.mkfifo(shop.root / ".git/pipe")
    shop.git("config", "include.path", "pipe")
    monkeypatch.setattr(git, "PATIENCE_SECONDS", dict.fromkeys(git.PATIENCE_SECONDS, 0.3))
    with pytest.raises(RepositoryError, match="no answer"):
        Repository(shop.root)
