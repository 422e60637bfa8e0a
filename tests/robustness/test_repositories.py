"""Repositories as they really are: right verdicts or an honest unknown."""

import json
import os
import re
import shutil
import sys

import pytest
from support import GitRepo, cli

HOLDING = {"shop/prices.py": "fresh", "apply_discount": "fresh"}
RIGHT = HOLDING | {"scripts/deploy.sh": "stale", "round_cents": "stale"}
UNSURE = ("suspect", "unknown")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's file names and users")


def clone(shop, *options):
    shop.git("config", "uploadpack.allowFilter", "true")
    target = shop.root.with_name("clone")
    shop.git("clone", "-q", *options, shop.root.as_uri(), str(target))
    return target


def loose_object(repo, name):
    id = repo.git("rev-parse", name)
    path = repo.root / ".git/objects" / id[:2] / id[2:]
    path.chmod(0o644)
    return path


def assert_honest(run):
    assert run.verdicts.items() >= HOLDING.items()
    assert run.verdicts["scripts/deploy.sh"] in ("stale", *UNSURE)
    assert run.verdicts["round_cents"] in ("stale", *UNSURE)


def test_ordinary(shop, check):
    run = check(shop.root)
    assert (run.verdicts, run.gap, run.code) == (RIGHT, None, 1)


def test_shallow_clone_says_its_gap_once_and_sees_more_when_deepened(shop, check):
    root = clone(shop, "--depth=1")
    run = check(root)
    assert_honest(run)
    assert "stale" not in run.verdicts.values()
    assert cli("now", "--offline", cwd=root).stdout.count("shallow clone") == 1
    shop.git("-C", str(root), "fetch", "-q", "--unshallow")
    assert check(root).verdicts == RIGHT


@pytest.mark.parametrize("lacking", ["blob:none", "tree:0"])
def test_partial_clone_fetches_nothing(shop, check, lacking):
    root = clone(shop, f"--filter={lacking}")
    run = check(root)  # a fetch would add a pack, and `check` would see that
    assert_honest(run)
    assert run.verdicts["round_cents"] in UNSURE
    assert "partial clone" in run.gap
    assert not run.errors
    if lacking == "blob:none":
        assert run.claims["scripts/deploy.sh"]["suggestion"] == "ops/deploy.sh"
    shop.git("-C", str(root), "log", "-p")  # this does fetch
    assert check(root).verdicts == RIGHT


def test_worktree_is_checked_as_it_stands(shop, check):
    tree = shop.root.with_name("earlier")
    shop.git("worktree", "add", "-q", "-b", "earlier", str(tree), "HEAD~3")
    assert check(shop.root).verdicts == RIGHT
    assert check(tree).verdicts == dict.fromkeys(RIGHT, "fresh")


def test_worktree_whose_repository_is_gone(shop, check):
    tree = shop.root.with_name("left")
    shop.git("worktree", "add", "-q", "--detach", str(tree))
    shop.root.rename(shop.root.with_name("elsewhere"))
    run = check(tree)
    assert run.code == 3
    assert "not a git repository" in run.errors[0]


@pytest.mark.parametrize("initialised", [True, False])
def test_submodule_content_is_never_stale(shop, check, initialised):
    outer = GitRepo(shop.root.with_name("outer"))
    outer.commit("Start", {"CLAUDE.md": "Prices are in `lib/shop/prices.py`, inside `lib/`.\n"})
    outer.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(shop.root), "lib")
    outer.commit("Add the shop")
    if initialised:
        assert check(outer.root / "lib").verdicts == RIGHT
    else:
        outer.git("submodule", "deinit", "-q", "lib")
    run = check(outer.root)
    assert run.verdicts["lib/"] == "fresh"
    assert run.verdicts["lib/shop/prices.py"] in ("fresh", "unknown")


def test_member_is_found_among_many_files_named_after_its_owner(shop, check):
    body = "export class Till {\n  openDrawer() {}\n}\n"
    shop.commit("Start", {"CLAUDE.md": "Call `Till.openDrawer`.\n", "src/index.ts": body})
    users = {f"demos/{n}/till.ts": "x = new Till(); x.openDrawer();\n" for n in range(20)}
    shop.commit("Regroup", {"src/index.ts": "export {};\n", "src/till.ts": body, **users})
    assert check(shop.root).verdicts["Till.openDrawer"] == "fresh"


def test_code_that_left_for_a_submodule_is_not_stale(shop, check):
    outer = GitRepo(shop.root.with_name("outer"))
    notes = "Prices come from `price_of` in `src/prices.py`. Run `tools/old_report.py`.\n"
    files = {"src/prices.py": "def price_of(): pass\n", "tools/old_report.py": "print(1)\n"}
    outer.commit("Start", {"CLAUDE.md": notes, **files})
    outer.git("rm", "-q", "tools/old_report.py")
    outer.commit("Drop the report")
    outer.git("rm", "-q", "src/prices.py")
    outer.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(shop.root), "lib")
    outer.commit("Split")
    assert check(outer.root).verdicts == {
        "price_of": "unknown",
        "src/prices.py": "unknown",
        "tools/old_report.py": "stale",
    }


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_sparse_checkout_still_has_its_other_files(shop, check, index):
    shop.git("sparse-checkout", "set", index, "ops")
    assert not (shop.root / "shop").exists()
    run = check(shop.root)
    assert run.verdicts == RIGHT
    assert not run.document["projects"][0]["dirty"]
    shop.write({"ops/staged.sh": "echo go\n"})
    shop.git("add", "ops")
    assert check(shop.root).verdicts == RIGHT


def test_detached_head_and_index_version_4(shop, check):
    shop.git("checkout", "-q", "--detach", "HEAD~1")
    shop.git("update-index", "--index-version", "4")
    assert check(shop.root).verdicts == RIGHT


def test_sha256(make_shop, check):
    run = check(make_shop("--object-format=sha256").root)
    assert run.verdicts == RIGHT
    assert len(run.claims["round_cents"]["broke_at"]["commit"]) == 64


@pytest.mark.parametrize("gap", ["no commits", "not a git repository"])
def test_without_history(shop, check, gap):
    (shop.root / ".git").rename(shop.root.with_name("put-aside"))
    if gap == "no commits":
        shop.git("init", "-q")
    run = check(shop.root)
    assert_honest(run)
    assert run.code == 0
    assert gap in run.gap


@pytest.mark.parametrize("harm", ["missing", "empty", "cut short"])
@pytest.mark.parametrize("name", ["HEAD~3:shop/prices.py", "HEAD~3^{tree}", "HEAD~2"])
def test_damaged_history_is_said_and_its_repair_is_seen(shop, check, name, harm):
    path = loose_object(shop, name)
    sound = path.read_bytes()
    path.unlink()
    if harm != "missing":
        path.write_bytes(b"" if harm == "empty" else sound[:-12])
    for _ in ("first run", "cached run"):
        run = check(shop.root)
        assert_honest(run)
        assert not run.errors
        assert run.verdicts == RIGHT or "missing or damaged" in run.gap
    path.unlink(missing_ok=True)
    path.write_bytes(sound)
    run = check(shop.root)
    assert (run.verdicts, run.gap) == (RIGHT, None)


def test_name_in_a_file_whose_object_is_missing_is_not_stale(shop, check):
    loose_object(shop, "HEAD:shop/prices.py").unlink()
    run = check(shop.root)
    assert run.verdicts["apply_discount"] in UNSURE
    assert "missing or damaged" in run.gap


@pytest.mark.parametrize("name", ["HEAD", "HEAD^{tree}"])
def test_missing_present_is_an_error(shop, check, name):
    loose_object(shop, name).unlink()
    run = check(shop.root)
    assert (run.code, run.verdicts, len(run.errors)) == (3, {}, 1)


def test_many_damaged_objects_fill_no_pipe(shop):
    from verifier.repo.repository import Repository

    ids = [f"{number:040x}" for number in range(1, 1500)]
    (shop.root / ".git/objects/00").mkdir(exist_ok=True)
    for id in ids:
        (shop.root / ".git/objects/00" / id[2:]).touch()  # git complains of each
    with Repository(shop.root) as repository:
        assert set(repository.blobs.read_each(ids)) == {None}
        assert set(map(repository.blobs.read, ids)) == {None}


@on_linux
def test_another_owner(shop, check):
    env = {**os.environ, "GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}
    if os.getuid() == 0:
        for path in (shop.root, *shop.root.rglob("*")):
            os.chown(path, 12345, 12345)
    assert check(shop.root, env=env).verdicts == RIGHT


def test_monorepo_subfolder(make_shop, check):
    run = check(make_shop(below="services/till/").root / "services/till")
    assert run.verdicts == RIGHT
    assert run.claims["scripts/deploy.sh"]["suggestion"] == "services/till/ops/deploy.sh"


def test_bare_repository_is_fetched_only_on_request(shop, check):
    root = clone(shop, "--bare")
    shop.commit("Bring the script back", {"scripts/deploy.sh": "echo go\n"})
    assert check(root, "--ref=main").verdicts == RIGHT
    assert check(root, "--ref=main~3").verdicts == dict.fromkeys(RIGHT, "fresh")
    done = cli("now", "--repo", root, "--ref=main", "--fetch")  # the note names no host
    assert "1 stale" in done.stdout


def test_fetch_prunes_and_survives_a_branch_becoming_a_folder(shop, tmp_path):
    shop.git("branch", "fix")
    root = clone(shop)
    shop.git("-C", root, "tag", "mine")
    shop.git("-C", root, "config", "fetch.pruneTags", "true")
    shop.git("-C", root, "config", "--add", "remote.origin.fetch", "+refs/tags/*:refs/tags/*")
    shop.git("branch", "-m", "fix", "fix/login")
    done = cli("now", "--repo", root, "--ref=origin/main", "--fetch")  # the note names no host
    assert done.returncode == 1, done.stdout + done.stderr
    refs = shop.git("-C", root, "for-each-ref", "--format=%(refname)").split()
    assert {"refs/remotes/origin/fix/login", "refs/tags/mine"} <= set(refs)
    assert "refs/remotes/origin/fix" not in refs


def test_tag_named_like_the_branch(shop, check):
    shop.git("tag", "main", "HEAD~3")
    assert check(shop.root).document["projects"][0]["branch"] == "main"
    assert check(shop.root, "--ref=main").verdicts == RIGHT
    assert check(shop.root, "--ref=tags/main").verdicts == dict.fromkeys(RIGHT, "fresh")


def test_git_that_ignores_our_settings_is_refused(shop, check, tmp_path):
    old = tmp_path / "bin/git"
    old.parent.mkdir()
    answer = '[ "$1" = version ] && echo git version 2.30.9 && exit'
    old.write_text(f'#!/bin/sh\n{answer}\nexec {shutil.which("git")} "$@"\n')
    old.chmod(0o755)
    run = check(shop.root, env={**os.environ, "PATH": f"{old.parent}:{os.environ['PATH']}"})
    assert run.code == 3
    assert run.errors[0].startswith("git 2.31 or later is needed, and this is git version 2.30.9")


def test_no_temporary_folder_is_needed(repo, tmp_path, monkeypatch):
    from verifier.repo.repository import Repository

    repo.commit("Start", {f"m{n}.py": f"old_{n} = 1\n" for n in range(320)})
    repo.commit("Rename", {f"m{n}.py": f"new_{n} = 1\n" for n in range(320)})
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "absent"))
    with Repository(repo.root) as repository:
        assert repository.names.sighting("new_7").path == "m7.py"
        assert repository.names.removal("old_7").change.revision.subject == "Rename"


def test_huge_generated_and_binary_files(shop, check):
    files = {
        "shop/bundle.js": "var round_cents=1;" * 300_000,
        "shop/blob.py": b"\0round_cents" * 99,
    }
    shop.commit("Add big things", files)
    with open(shop.root / "shop/untracked.py", "wb") as file:
        file.truncate(50_000_000)
    assert check(shop.root).verdicts == RIGHT


@on_linux
def test_names_that_are_not_utf8(shop, check):
    odd = os.fsdecode(b"caf\xe9")
    note = "Deploy with `ops/deploy.sh`, then call `brew_coffee()`.\n"
    code = {f"shop/{odd}.py": "def brew_coffee(): pass\n", "shop/two\nlines.py": "x = 1\n"}
    shop.commit("Brew", {f".claude/memory/{odd}.md": note, **code})
    shop.commit("Move", {"ops/deploy.sh": None, f"{odd}/deploy.sh": "echo go\n"})
    root = shop.root.rename(shop.root.with_name(odd))
    for _ in ("first run", "cached run"):
        run = check(root)
        assert run.verdicts == RIGHT | {"ops/deploy.sh": "stale", "brew_coffee": "fresh"}
        assert not run.errors
    for format in ("text", "markdown", "sarif", "github"):
        done = cli("now", "--offline", "--format", format, cwd=root)
        assert (done.returncode, done.stderr) == (1, "")


def test_git_not_on_path(shop, check, tmp_path):
    env = {**os.environ, "PATH": str(tmp_path / "empty")}
    run = check(shop.root, env=env)
    assert (run.code, run.errors) == (3, ["git is not installed, or is not on PATH"])
    shutil.move(shop.root / ".git", tmp_path / "put-aside")
    assert_honest(check(shop.root, env=env))


def test_variables_that_git_gives_its_hooks_do_not_redirect_us(shop, check, tmp_path):
    other = GitRepo(tmp_path / "other").root / ".git"
    places = {"GIT_DIR": "", "GIT_INDEX_FILE": "index", "GIT_OBJECT_DIRECTORY": "objects"}
    env = os.environ | {name: str(other / place) for name, place in places.items()}
    assert check(shop.root, env=env).verdicts == RIGHT


def test_settings_that_reshape_output(shop, check):
    settings = {"i18n.logOutputEncoding": "UTF-16", "color.ui": "always", "core.abbrev": "4"}
    for key, value in {**settings, "status.branch": "true", "status.renames": "copies"}.items():
        shop.git("config", key, value)
    run = check(shop.root)
    assert run.verdicts == RIGHT
    assert run.claims["round_cents"]["broke_at"]["subject"] == "Stop rounding"


def test_memory_whose_repository_is_gone_is_named(home, tmp_path):
    gone = tmp_path / "former-shop"
    folder = home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(gone)) / "memory"
    folder.mkdir(parents=True)
    (folder / "deploy.md").write_text("Deploy with `ops/deploy.sh`.\n")
    (home / ".claude.json").write_text(json.dumps({"projects": {str(gone): {}}}))
    lines = cli("now", "--all", "--offline", cwd=home).stdout.splitlines()
    assert any("repository is gone" in line and "former-shop" in line for line in lines)


def test_since_passes_in_a_project_without_notes(repo):
    repo.commit("Start", {"a.py": "x = 1\n"})
    assert cli("now", "--offline", "--since=HEAD", cwd=repo.root).returncode == 0
    assert cli("now", "--offline", cwd=repo.root).returncode == 2
