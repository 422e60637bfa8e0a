"""Which memory belongs to which repository, through moves, absences and colliding names."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest
from support import GitRepo, cli

import verifier
from verifier.memory.agents import stranded
from verifier.memory.agents.folder_names import folder_name

NOTE = "Run `ops/ship.sh` to release.\nPrices are in `shop/prices.py` and `shop/tax.py`.\n"
FILES = {"ops/ship.sh": "echo ship\n", "shop/prices.py": "A = 1\n", "shop/tax.py": "B = 2\n"}
posix_only = pytest.mark.skipif(os.name == "nt", reason="runs a shell command")


def remember(home, repo, notes):
    folder = home / ".claude/projects" / folder_name(str(repo.root)) / "memory"
    repo.write({str(folder / name): text for name, text in notes.items()})
    return folder


def move(repo, name):
    target = repo.root.parent / name
    target.parent.mkdir(exist_ok=True)
    repo.root = repo.root.rename(target)


def problems(document, code):
    found = (p for note in document["notes"] for p in note["problems"])
    return [problem["message"] for problem in found if problem["code"] == code]


def verdicts(document):
    return {claim["text"]: claim["verdict"] for claim in document["claims"]}


def everything(home, command="now"):
    return json.loads(cli(command, "--all", "--offline", "--format", "json", cwd=home).stdout)


def in_status(home):
    return [project["project"] for project in everything(home, "status")["projects"]]


@pytest.fixture
def shop(repo, home):
    repo.commit("Start", FILES)
    remember(home, repo, {"deploy.md": NOTE, "MEMORY.md": "- [Deploy](deploy.md)"})
    repo.commit("Drop the script", {"ops/ship.sh": None})
    return repo


@posix_only
@pytest.mark.parametrize("started_anew", [False, True])
def test_stranded_memory_is_checked_and_the_command_reattaches_it(shop, home, started_anew):
    move(shop, "my store")
    if started_anew:
        remember(home, shop, {"new.md": "Text\n", "MEMORY.md": "- [New](new.md)"})
    document = shop.now()
    assert verdicts(document)["ops/ship.sh"] == "stale"
    (message,) = problems(document, "stranded-memory")
    subprocess.run(message.partition("with: ")[2], shell=True, check=True)
    document = shop.now()
    assert verdicts(document)["ops/ship.sh"] == "stale"
    assert problems(document, "stranded-memory") == problems(document, "not-indexed") == []
    assert len(document["notes"]) == 2 + started_anew


def test_no_command_overwrites_a_note(shop, home):
    move(shop, "store")
    remember(home, shop, {"deploy.md": "Newer.\n"})
    (message,) = problems(shop.now(), "stranded-memory")
    assert "merging deploy.md" in message


def test_memory_of_another_repository_is_not_taken(shop, home, tmp_path):
    copy = GitRepo(tmp_path.resolve() / "copy")
    copy.commit("Start", FILES | {"CLAUDE.md": "Hi\n"})
    assert len(copy.now()["notes"]) == 1  # its own repository is still there
    remember(home, shop, {"more.md": "See `src/index.ts` and `package.json`.\n"})
    shutil.rmtree(shop.root)
    other = GitRepo(tmp_path.resolve() / "blog")
    other.commit("Start", {"src/index.ts": "", "package.json": "{}", "CLAUDE.md": "Hi\n"})
    assert len(other.now()["notes"]) == 1


@posix_only
def test_dismissals_and_the_log_follow_a_repository(repo, home):
    repo.commit("Start", FILES | {"CLAUDE.md": "Taxes are in `shop/tax.py`.\n"})
    remember(home, repo, {"deploy.md": "Run `ops/ship.sh` to release.\n"})
    repo.commit("Drop", {"ops/ship.sh": None, "shop/tax.py": None})
    for claim in repo.now()["claims"]:
        assert cli("dismiss", claim["id"], cwd=repo.root).returncode == 0
    log = cli("log", cwd=repo.root).stdout
    assert "ship.sh" in log
    ignored = {"ops/ship.sh": "ignored", "shop/tax.py": "ignored"}
    for name in ("store", "work/market"):
        move(repo, name)
        assert cli("log", cwd=repo.root).stdout.count("ship.sh") == log.count("ship.sh")
        document = repo.now()
        assert verdicts(document) == ignored
    assert verdicts(everything(home)) == ignored
    assert in_status(home) == [str(repo.root)]
    subprocess.run(problems(document, "stranded-memory")[0].partition("with: ")[2], shell=True)
    assert verdicts(repo.now()) == ignored


def test_a_new_repository_in_the_old_place_has_its_own_record(shop, home):
    shop.now()
    old = shop.root
    move(shop, "store")
    shop.now()
    newcomer = GitRepo(old)
    newcomer.commit("Another start", {"CLAUDE.md": "Hi\n"})
    newcomer.now()
    assert sorted(in_status(home)) == [str(old), str(shop.root)]


def test_a_second_clone_takes_no_record(shop, home, tmp_path):
    shop.commit("Notes", {"CLAUDE.md": "Hi\n"})
    shop.now()
    shop.git("clone", "-q", ".", str(tmp_path / "clone"))
    cli("now", "--offline", cwd=tmp_path / "clone")
    assert len(in_status(home)) == 2


def test_all_follows_a_move_to_where_the_agent_has_been(shop, home):
    everything(home)
    move(shop, "store")
    (home / ".claude.json").write_text(json.dumps({"projects": {str(shop.root): {}}}))
    document = everything(home)
    assert (len(problems(document, "stranded-memory")), problems(document, "orphaned")) == (1, [])
    assert in_status(home) == [str(shop.root)]


@pytest.mark.parametrize("alone", [False, True])
def test_an_absence_leaves_no_second_project(shop, home, alone):
    everything(home)
    for _ in range(2):
        move(shop, "away")
        assert problems(everything(home), "orphaned")
        move(shop, "shop")
        shop.now() if alone else everything(home)
        assert in_status(home) == [str(shop.root)]


def called_lost(**options):
    document = verifier.verify(all=True, offline=True, **options)
    return {code for code in ("orphaned", "stranded-memory") if problems(document, code)}


def test_a_container_calls_no_repository_lost_that_it_does_not_mount(shop, home, tmp_path):
    second_clone = home / ".claude/projects" / folder_name(str(tmp_path / "second")) / "memory"
    shop.write({str(second_clone / "deploy.md"): NOTE})
    assert "stranded-memory" in called_lost()
    assert called_lost(host_checks=False) == set()


def test_a_repository_on_a_disk_that_is_away_is_not_called_gone(home, tmp_path, monkeypatch):
    disks = tmp_path.resolve() / "disks"
    monkeypatch.setitem(stranded.DISK_PLACES, str(disks), 1)
    repo = GitRepo(disks / "backup/shop")
    remember(home, repo, {"deploy.md": NOTE})
    shutil.rmtree(repo.root)
    assert called_lost() == set()  # an empty mount point
    (disks / "backup/photos").mkdir()
    assert called_lost() == {"orphaned"}


def test_all_checks_a_repository_that_has_only_a_record(repo, home):
    repo.commit("Start", FILES | {"CLAUDE.md": NOTE})
    repo.now()
    repo.commit("Drop the script", {"ops/ship.sh": None})
    assert verdicts(everything(home))["ops/ship.sh"] == "stale"


@pytest.mark.parametrize("names", [("a-b", "a/b"), ("商店", "博客")])
def test_two_repositories_with_one_folder_name(home, tmp_path, names):
    one, other = (GitRepo(tmp_path.resolve() / name) for name in names)
    one.commit("Start", FILES)
    other.commit("Start", {"ops/ship.sh": "echo ship\n"})
    remember(home, one, {"deploy.md": NOTE})
    one.commit("Drop", {"ops/ship.sh": None, "shop/tax.py": None})
    document = one.now()
    (message,) = problems(document, "shared-memory")
    assert str(one.root) in message and str(other.root) in message
    expected = {"ops/ship.sh": "unknown", "shop/prices.py": "fresh", "shop/tax.py": "stale"}
    assert verdicts(document) == expected
    assert len(problems(everything(home), "shared-memory")) == 2


def test_a_folder_that_is_no_project_shares_nothing(shop, home):
    GitRepo(shop.root.parent / "a").write({"b/file.txt": ""})
    lone = GitRepo(shop.root.parent / "a-b")
    lone.commit("Start", FILES)
    remember(home, lone, {"deploy.md": NOTE})
    assert problems(lone.now(), "shared-memory") == []


def test_folder_names():
    assert folder_name("/a/my_app/.x/🚀") == "-a-my-app--x---"
    assert folder_name("/Users/ann/cafe\u0301") == "-Users-ann-caf-"
    if sys.platform != "darwin":
        assert folder_name("/home/ann/cafe\u0301") == "-home-ann-cafe-"
    assert folder_name("/" + "a" * 250) == "-" + "a" * 199 + "-feo44x"


def test_long_paths_keep_their_own_memory(home, tmp_path):
    parent = tmp_path.resolve() / ("x" * 200)
    repos = [GitRepo(parent / name) for name in ("one", "two")]
    folders = [remember(home, repo, {"a.md": "Text\n"}) for repo in repos]
    assert re.fullmatch(r".{200}-\w+", folders[0].parent.name)
    for repo, folder in zip(repos, folders, strict=True):
        assert [note["file"] for note in repo.now()["notes"]] == [str(folder / "a.md")]
    shutil.rmtree(home / ".state")
    assert [p["repo"] for p in everything(home)["projects"]].count(str(repos[1].root)) == 1
