"""`fix` never turns a note that is right into one that is wrong."""

import os

import pytest
from support import cli

from verifier.run import run
from verifier.settings import Settings

BODY = "    row = build(user)\n    check(row, user)\n    store(row)\n    log(row)\n    return row\n"
APP = f"import os\ndef save_user(user):\n{BODY}"
SHARED = "Deploy with `scripts/deploy.sh`.\n\n`save_user` is at `app.py:2`.\n\nCall `load_cart`.\n"
CART = f"def load_cart(user):\n{BODY}"
CHANGE = {
    "scripts/deploy.sh": None,
    "ops/deploy.sh": "rsync -a shop/ web1:\n",
    "app.py": f"import sys\n{APP}",
    "cart.py": CART.replace("load_cart", "fetch_cart"),
}
FOLLOWED = {"scripts/deploy.sh": "ops/deploy.sh", "app.py:2": "app.py:3", "load_cart": "fetch_cart"}


def replacements(repo, memory=()):
    """Of every stale claim."""
    settings = Settings(
        repo=repo.root, memory=memory, state_dir=repo.root.parent / "state", offline=True
    )
    claims = run(settings, record=False).document["claims"]
    return {c["text"]: c["detail"]["replacement"] for c in claims if c["verdict"] == "stale"}


@pytest.fixture
def start(repo):
    files = {"scripts/deploy.sh": CHANGE["ops/deploy.sh"], "app.py": APP, "cart.py": CART}
    repo.commit("Start", {**files, ".gitignore": "CLAUDE.local.md\n"})


@pytest.fixture(params=["outside", "ignored"])
def shared(request, repo, start, tmp_path):
    note = tmp_path / "deploy.md" if request.param == "outside" else repo.root / "CLAUDE.local.md"
    note.write_text(SHARED)
    os.utime(note, (repo.clock.timestamp() + 60,) * 2)
    return note


def test_shared_memory_follows_only_the_main_branch(repo, shared):
    withheld = dict.fromkeys(FOLLOWED)
    repo.write(CHANGE)
    assert replacements(repo, (shared,)) == withheld
    repo.git("checkout", "-qb", "try")
    repo.commit("Experiment")
    assert replacements(repo, (shared,)) == withheld
    cli("fix", "--write", "--memory", shared, cwd=repo.root)
    assert shared.read_text() == SHARED

    repo.git("checkout", "-q", "main")
    repo.commit("The experiment, squashed", CHANGE)
    assert replacements(repo, (shared,)) == FOLLOWED
    repo.git("checkout", "-q", "try")
    assert replacements(repo, (shared,)) == FOLLOWED


def test_a_second_move_on_a_side_branch_is_not_followed(repo, shared):
    repo.commit("Move", CHANGE)
    repo.git("checkout", "-qb", "try")
    further = {"ops/deploy.sh": None, "bin/deploy.sh": CHANGE["ops/deploy.sh"]}
    repo.commit("Move on", {**further, "app.py": f"import re\nimport sys\n{APP}"})
    assert replacements(repo, (shared,)) == dict.fromkeys(FOLLOWED) | {"load_cart": "fetch_cart"}


def test_the_main_branch_is_the_remotes_default(repo, shared):
    repo.git("checkout", "-qb", "next")
    repo.git("update-ref", "refs/remotes/origin/next", repo.commit("Move", CHANGE))
    repo.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/next")
    assert replacements(repo, (shared,)) == FOLLOWED


def test_a_note_in_git_follows_its_own_branch(repo, start):
    repo.commit("Take notes", {"CLAUDE.md": SHARED})
    repo.git("checkout", "-qb", "try")
    repo.write(CHANGE)
    assert replacements(repo) == FOLLOWED


def test_a_copy_that_was_set_aside_is_no_certain_successor(repo):
    doubtful = {
        "src/auth.py": "src/auth.py.bak",
        "src/cron.sh": "src/cron.sh.off",
        "src/mail.py": "src/mail_old.py",
        "scripts/deploy.sh": "archive/deprecated/deploy.sh",
        "config/settings.yaml": "tests/fixtures/settings.yaml",
        "config/routes.json": "examples/routes.json",
        "src/clock.py": "tests/clock.py",
    }
    certain = {
        "src/pay.py": "billing/pay.py",
        "legacy/feed.py": "lib/legacy/feed.py",
        "src/test_pay.py": "tests/test_pay.py",
        "config/ports.yaml": "config/network.yaml",
    }
    moves = doubtful | certain
    note = "".join(f"Change `{old}` with care.\n\n" for old in moves)
    repo.commit("Start", {"CLAUDE.md": note} | {old: f"all of {old}\n" for old in moves})
    repo.commit(
        "Tidy", {new: f"all of {old}\n" for old, new in moves.items()} | dict.fromkeys(moves)
    )
    assert replacements(repo) == dict.fromkeys(doubtful) | certain


def manifest(name):
    lines = ["apiVersion: apps/v1", "kind: Deployment", f"name: {name}", "namespace: production"]
    lines += ["restartPolicy: Always", "imagePullPolicy: IfNotPresent", "replicas: 1", "spec:"]
    return "\n".join([*lines, f"image: {name}", ""])


def handler(name):
    top = "".join(f"from framework.{part} import {part.title()}\n" for part in "abcdefghij")
    return f"{top}def {name}(request):\n    return {name}_page(request)\n"


@pytest.mark.parametrize(
    ("old", "new", "content", "kin"),
    [
        ("k8s/redis.yaml", "k8s/mailer.yaml", manifest, {}),
        ("k8s/cache.yaml", "k8s/post.yaml", manifest, {}),
        ("k8s/redis/app.yaml", "k8s/mailer/app.yaml", manifest, {}),
        ("views/redis.py", "views/mailer.py", handler, {"views/home.py": handler("home")}),
    ],
)
def test_the_same_boilerplate_is_no_certain_successor(repo, old, new, content, kin):
    repo.commit("Start", {"CLAUDE.md": f"Redis is in `{old}`.\n", old: content("redis"), **kin})
    repo.commit("Drop Redis, add a mailer", {old: None, new: content("mailer")})
    assert replacements(repo) == {old: None}


def test_a_file_that_was_edited_as_it_moved_is_still_certain(repo):
    note = "See `k8s/redis.yaml` and `shop/user.py`.\n"
    repo.commit(
        "Start", {"CLAUDE.md": note, "k8s/redis.yaml": manifest("redis"), "shop/user.py": APP}
    )
    new = {"deploy/redis.yaml": manifest("redis") + "tier: 1\n", "shop/account.py": APP + "x = 1\n"}
    repo.commit("Move", {"k8s/redis.yaml": None, "shop/user.py": None, **new})
    assert list(replacements(repo).values()) == list(new)


def test_a_sentence_about_another_repository_or_revision_is_left_alone(repo):
    elsewhere = [
        "In the billing repo, release with `{}`.",
        "The `acme/billing` repo releases with `{}`.",
        "Release with `{}` in the billing repository.",
        "In the billing repo:\n\n- Build first.\n- Release with `{}`.",
        "## Billing repo\n\n### Releases\n\nRelease with `{}`.",
        "在 billing 仓库里用 `{}` 发布。",
        "In the billing-service project, release with `{}`.",
        "In the mobile app, release with `{}`.",
        "On prod (still v1.4), release with `{}`.",
        "As of commit 1234abc, release with `{}`.",
        "For its history, run `git log --follow -- {}`.",
        'The crash:\n\n```\n  File "{}", line 3, in main\n```',
    ]
    here = [
        "In this repo, release with `{}`.",
        f"In the {repo.root.name} repo, release with `{{}}`.",
        "Run `{}` from the repo root.",
        "The routes in v1/orders are released by `{}`.",
        "The user repository is seeded by `{}`.",
        "## Billing repo\n\nIt has its own scripts.\n\n## Releases\n\nRelease with `{}`.",
    ]
    paths = {text: f"scripts/ship{n}.sh" for n, text in enumerate(elsewhere + here)}
    notes = {f".claude/memory/n{n}.md": text.format(paths[text]) for n, text in enumerate(paths)}
    repo.commit("Start", notes | {path: path for path in paths.values()})
    moved = {path.replace("scripts", "ops"): path for path in paths.values()}
    repo.commit("Group the scripts", moved | dict.fromkeys(paths.values()))
    rewritten = replacements(repo)
    assert [text for text, path in paths.items() if rewritten.get(path)] == here


@pytest.mark.parametrize("place", ["outside git", "in git", "in git, uncommitted"])
def test_a_corrected_line_number_stays_until_it_moves_again(repo, start, tmp_path, place):
    text = "`save_user` checks the row at `app.py:4`.\n"
    note = tmp_path / "rows.md" if place == "outside git" else repo.root / "CLAUDE.md"
    note.write_text(text)
    repo.commit("Take notes")
    os.utime(note, (repo.clock.timestamp() + 60,) * 2)
    repo.write({"app.py": "import a\nimport b\nimport c\n" + APP})
    if place != "in git, uncommitted":
        repo.commit("Import more")

    def findings():
        claims = repo.now("--memory", note)["claims"]
        return [claim["message"] for claim in claims if claim["verdict"] != "fresh"]

    cli("fix", "--write", "--memory", note, cwd=repo.root)
    assert (note.read_text(), findings()) == (text.replace(":4", ":7"), [])
    repo.commit("Keep it")
    assert findings() == []
    repo.write({"app.py": "import a\nimport b\nimport c\nimport d\n" + APP})
    assert findings() == ["moved to app.py:8 (not committed yet)"]


def test_a_fix_made_in_a_worktree_can_be_undone_once_that_is_gone(repo, start, tmp_path):
    note, worktree = tmp_path / "deploy.md", tmp_path / "side"
    note.write_text("Deploy with `scripts/deploy.sh`.\n")
    repo.commit("Move", CHANGE)
    repo.now("--memory", note)
    repo.git("worktree", "add", "-q", "-b", "side", str(worktree))
    cli("fix", "--write", "--memory", note, cwd=worktree)
    assert "ops/deploy.sh" in note.read_text()
    repo.git("worktree", "remove", str(worktree))
    cli("fix", "--undo", "--memory", note, cwd=repo.root)
    assert "scripts/deploy.sh" in note.read_text()
