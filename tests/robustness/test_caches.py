"""A cached run gives exactly the verdicts of a first run."""

import os
import random
import subprocess
from contextlib import suppress
from datetime import UTC, datetime

import pytest

from verifier import config
from verifier.repo.index import words
from verifier.run import run

STEPS = 16
NOW = datetime.now(UTC)
NAMES = ["apply_discount", "round_cents", "load_tariff", "print_receipt", "open_drawer"]
SOURCES = [f"{folder}/{name}.py" for folder in ("shop", "till/core") for name in ("cart", "prices")]
PAGES = ["docs/guide.md", "manual/guide.md", "docs/faq.md"]
NOTES = ["CLAUDE.md", "AGENTS.md", ".claude/memory/work.md"]
BRANCHES = ["main", "feature/tax", "feature/coupons"]


def result(repo, cache, **options):
    overrides = {"repo": repo.root, "offline": True, "cache_dir": cache, **options}
    settings = config.load(None, overrides)
    assert settings.cache_dir == cache
    document = run(settings, record=False, now=NOW).document
    assert not document["errors"]
    return document


class Worker:
    """Does at random what people do to a repository."""

    def __init__(self, repo, seed):
        self.repo, self.chance = repo, random.Random(seed)
        self.commits = [repo.commit("Begin", {"GEMINI.md": "Start at `shop/cart.py`.\n"})]
        files = {path: self.code() for path in SOURCES[:3]} | {PAGES[0]: self.page()}
        self.commits.append(repo.commit("Start", files))
        repo.commit("Take notes", {path: self.note() for path in NOTES})

    def code(self):
        pick = self.chance.choice
        parts = [
            f"MAX_ITEMS = {pick([10, 20])}",
            f"cli.add_argument('--{pick(['dry', 'hot'])}-run')",
        ]
        for name in self.chance.sample(NAMES, 2):
            parts.append(f"def {name}({pick(['order', 'order, rate'])}):\n    return {pick(NAMES)}")
        return "\n\n".join(self.chance.sample(parts, 3)) + "\n"

    def page(self):
        return "".join(f"Step {number}\n" for number in range(self.chance.choice([2, 6, 30])))

    def note(self):
        pick = self.chance.choice
        lines = [
            f"The logic is in `{pick(SOURCES)}`, under `{pick(['shop/', 'docs/', 'till/core/'])}`.",
            f"Call `{pick(NAMES)}()` first, since it validates every order.",
            f"`{pick(NAMES)}(order)` in `{pick(SOURCES)}` does the work.",
            f"Read `{pick(PAGES)}:{pick([1, 5, 25])}` before starting.",
            f"Run `python {pick(SOURCES)} --dry-run` to try it.",
            "`MAX_ITEMS` is 10.",
            f"The work on branch `{pick(BRANCHES[1:])}` is not merged yet.",
            f"Rounding was fixed in commit `{pick(self.commits)[:9]}`.",
            "The secrets are in `local/keys.toml`.",
        ]
        return "".join(f"- {line}\n" for line in self.chance.sample(lines, 6))

    def step(self):
        pick, repo = self.chance.choice, self.repo
        present = [path for path in SOURCES + PAGES if (repo.root / path).exists()] or SOURCES
        actions = [
            lambda: repo.write({pick(SOURCES): self.code()}),
            lambda: repo.write({pick(PAGES): self.page()}),
            lambda: repo.write({pick(NOTES): self.note()}),
            lambda: repo.write({pick(present): None}),
            lambda: repo.write({".gitignore": pick(["local/\n", "docs/\n", ""])}),
            lambda: repo.write({"local/keys.toml": pick(["a = 1\n", None])}),
            lambda: os.renames(repo.root / pick(present), repo.root / pick(SOURCES + PAGES)),
            lambda: self.commits.append(repo.commit("Work")),
            lambda: self.commits.append(repo.commit("Edit", {pick(SOURCES): self.code()})),
            lambda: repo.git("checkout", "-q", "-B", pick(BRANCHES)),
            lambda: repo.git("checkout", "-qf", pick(BRANCHES)),
            lambda: repo.git("branch", "-D", pick(BRANCHES)),
            lambda: repo.git("merge", "-q", "--no-edit", "--no-ff", "-sours", pick(BRANCHES)),
            lambda: repo.git("commit", "-qa", "--amend", "-m", f"Reworded {pick(NAMES)}"),
            lambda: repo.git("reset", "-q", pick(["--hard", "--mixed"]), pick(self.commits[2:])),
            lambda: repo.git("revert", "--no-edit", "HEAD"),
        ]
        with suppress(OSError, IndexError, subprocess.CalledProcessError):  # not possible just now
            pick(actions)()


@pytest.mark.parametrize("seed", range(int(os.environ.get("CACHE_SEEDS", 3))))
def test_random_work(repo, tmp_path, monkeypatch, seed):
    monkeypatch.setattr(words, "_FEW_WORDS", seed % 3 * 2)  # as if the notes were many
    worker, verdicts = Worker(repo, seed), set()
    for step in range(STEPS):
        worker.step()
        first = result(repo, tmp_path / f"empty-{step}")
        assert result(repo, tmp_path / "kept") == first, f"step {step}"
        verdicts.add(tuple(claim["verdict"] for claim in first["claims"]))
    assert len(verdicts) > 2


def test_deleting_a_branch_that_shares_its_tip(shop, tmp_path):
    shop.commit("Say", {"AGENTS.md": "The work on branch `feature/tax` is not merged yet.\n"})
    shop.git("branch", "feature/tax")
    before = result(shop, tmp_path / "kept")
    shop.git("branch", "-D", "feature/tax")
    assert before != result(shop, tmp_path / "kept") == result(shop, tmp_path / "empty")


def test_edited_markdown_is_checked_again_only_for_notes_that_name_it(repo, tmp_path):
    lines = [f"This is step number {number}.\n" for number in range(30)]
    notes = {"CLAUDE.md": "Read `docs/guide.md:20` first.\n", "AGENTS.md": "Start at `a.py`.\n"}
    repo.commit("Start", {"docs/guide.md": "".join(lines), "a.py": "x = 1\n", **notes})
    before = result(repo, tmp_path / "kept")["claims"]
    repo.write({"docs/guide.md": "".join(lines[5:])})
    steps = []
    settings = config.load(None, {"repo": repo.root, "cache_dir": tmp_path / "kept"})
    after = run(settings, record=False, now=NOW, progress=steps.append).document["claims"]
    assert before != after == result(repo, tmp_path / "empty")["claims"]
    assert "Checking note 1 of 1" in steps


def flip(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


HARMS = {
    "deleted": lambda file: file.unlink(),
    "emptied": lambda file: file.write_bytes(b""),
    "cut short": lambda file: file.write_bytes(file.read_bytes()[:-9]),
    "one bit flipped": lambda file: file.write_bytes(flip(file.read_bytes())),
    "now a folder": lambda file: (file.unlink(), file.mkdir()),
}


@pytest.mark.parametrize("harm", HARMS)
def test_damaged_cache_costs_only_time(shop, tmp_path, harm):
    cache = tmp_path / "cache"
    first = result(shop, cache)
    files = [file for file in cache.rglob("*") if file.is_file()]
    assert len(files) > 3
    for file in files:
        HARMS[harm](file)
    assert result(shop, cache) == first
    assert result(shop, cache) == first


def test_cache_folder_that_cannot_be_made(shop, tmp_path):
    (tmp_path / "file").touch()
    assert result(shop, tmp_path / "file/cache") == result(shop, tmp_path / "cache")


def test_drafts_of_killed_runs_are_swept_and_those_of_live_runs_are_not(shop, tmp_path):
    result(shop, tmp_path / "cache")
    folder = next((tmp_path / "cache").glob("*/verdicts")).parent
    for name in ("killed.draft", "live.draft"):
        (folder / name).write_bytes(b"half")
    os.utime(folder / "killed.draft", (NOW.timestamp() - 3600,) * 2)
    shop.commit("Work", {"a.py": "x = 1\n"})
    result(shop, tmp_path / "cache")
    assert [draft.name for draft in folder.glob("*.draft")] == ["live.draft"]
