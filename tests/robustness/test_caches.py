"""A cached run gives exactly the verdicts of a first run."""

import os
import sqlite3
from datetime import UTC, datetime

import pytest
from random_work import Worker

from verifier import config
from verifier.repo.index import words
from verifier.run import run

NOW = datetime.now(UTC)


def result(repo, cache, record=False, progress=lambda _: None, **options):
    overrides = {"repo": repo.root, "offline": True, "cache_dir": cache, **options}
    settings = config.load(None, overrides)
    assert settings.cache_dir == cache
    document = run(settings, record=record, now=NOW, progress=progress).document
    assert not document["errors"]
    return document


def notes_checked(repo, cache):
    steps = []
    result(repo, cache, progress=steps.append)
    return sum(step.startswith("Checking note") for step in steps)


@pytest.mark.parametrize("seed", range(int(os.environ.get("CACHE_SEEDS", 1))))
def test_random_work(repo, tmp_path, monkeypatch, seed):
    monkeypatch.setattr(words, "_FEW_WORDS", (seed + 1) % 3 * 2)  # as if the notes were many
    monkeypatch.setattr(words, "_FEW_RECENT", 2)
    worker, verdicts = Worker(repo, seed, tmp_path / "memory"), set()
    memory = [worker.memory, repo.root / "CLAUDE.md"]
    for number, step in enumerate(worker.steps(rounds=1)):
        # Now and then the record is lost, and with it the dates that it knew.
        states = ["state", "lost"] if step == "do_touch_notes" else ["state"]
        for state in states:
            options = {"memory": memory, "state_dir": tmp_path / state}
            first = result(repo, tmp_path / f"empty-{number}-{state}", **options)
            assert result(repo, tmp_path / "kept", **options) == first, step
        verdicts.add(tuple(claim["verdict"] for claim in first["claims"]))
        if number % 4 == 0:
            result(
                repo, tmp_path / "kept", record=True, memory=memory, state_dir=tmp_path / "state"
            )
    assert len(verdicts) > 4


def test_only_the_notes_that_a_change_touches_are_checked_again(repo, tmp_path):
    notes = {
        "CLAUDE.md": "Start in `shop/` with `add_tax()`. Tests: `tests/*.py`. We use httpx.\n",
        "AGENTS.md": "The pages are `docs/*.md`, and `--dry-run` changes nothing.\n",
    }
    files = {"shop/a.py": "def add_tax(): ...\n", "shop/b.py": "x = 1\n", "docs/a.md": "A\n"}
    repo.commit("Start", files | notes | {"tests/t.py": "", "requirements.txt": "httpx\n"})
    cache = tmp_path / "cache"
    assert notes_checked(repo, cache) == 2
    repo.write({"shop/b.py": "x = 2\n"})
    assert notes_checked(repo, cache) == 0
    repo.commit("Elsewhere", {"shop/c.py": "y = 1\n"})
    assert notes_checked(repo, cache) == 0
    repo.commit("Rename", {"shop/a.py": "def add_vat(): ...\n"})
    assert notes_checked(repo, cache) == 1
    repo.write({"docs/b.md": "B\n"})
    assert notes_checked(repo, cache) == 1


def test_merges_and_switches_spare_the_notes_that_they_do_not_touch(repo, tmp_path):
    notes = {"CLAUDE.md": "Call `add_tax()`.\n", "AGENTS.md": "Call `round_cents()`.\n"}
    files = {"tax.py": "def add_tax(): ...\n", "cents.py": "def round_cents(): ...\n"}
    repo.commit("Start", files | notes)
    cache, steps = tmp_path / "cache", iter(range(100))

    def checked():
        number = notes_checked(repo, cache)
        assert result(repo, cache) == result(repo, tmp_path / f"empty-{next(steps)}")
        return number

    repo.git("branch", "side")
    repo.commit("Rename", {"tax.py": "def add_vat(): ...\n"})
    assert checked() == 2
    repo.git("checkout", "-q", "side")
    assert checked() == 1
    repo.commit("Elsewhere", {"other.py": "x = 1\n"})
    repo.git("checkout", "-q", "-")
    assert checked() == 1
    # This merge undoes the renaming, and no commit that is new to the branch shows it.
    repo.git("merge", "-q", "--no-commit", "side")
    repo.commit("Merge", {"tax.py": files["tax.py"]})
    assert checked() == 1
    repo.git("commit", "-q", "--amend", "-m", "Merge the side")
    assert checked() == 0


def test_a_missing_feature_is_checked_again_only_for_commits_that_speak_of_it(repo, tmp_path):
    note = "Rate limiting is not implemented yet.\n"
    repo.commit("Start", {"CLAUDE.md": note, "shop/a.py": "x = 1\n", "shop/b.py": "y = 1\n"})
    cache = tmp_path / "cache"
    assert notes_checked(repo, cache) == 1
    repo.commit("Add refunds", {"shop/a.py": "x = 2\n"})
    assert notes_checked(repo, cache) == 0
    repo.commit("Add a rate limiter", {"shop/a.py": "x = 3\n"})
    assert notes_checked(repo, cache) == 1


def test_a_note_that_changed_under_its_old_date(shop, tmp_path):
    options = {"memory": [note := tmp_path / "note.md"]}
    for name in ("apply_discount", "round_cents"):
        note.write_text(f"Call `{name}()` for every order.\n")
        os.utime(note, (shop.clock.timestamp(),) * 2)
        assert result(shop, tmp_path / "kept", **options)["claims"][0]["text"] == name


def test_a_note_with_a_secret_is_cached_unless_an_open_claim_holds_it(repo, tmp_path):
    secret = "Xk29fjQ81mZp07Lw"
    notes = {
        "CLAUDE.md": f"Start `a.py` with DB_PASS={secret} set.\n",
        "AGENTS.md": f"The board is at http://127.0.0.1:9/board?token={secret} now.\n",
    }
    repo.commit("Start", {"a.py": "x = 1\n"} | notes)
    assert [notes_checked(repo, tmp_path / "cache") for _ in range(2)] == [2, 1]
    assert not any(secret.encode() in f.read_bytes() for f in (tmp_path / "cache").iterdir())


def test_no_token_lies_in_the_cache(repo, tmp_path):
    tokens = ["ghp_" + "Zq" * 18, "xoxb-2468013579-1357924680-" + "Wv" * 12, "AKIA" + "QZ" * 8]
    code = "".join(f'key_{n} = "{token}"\n' for n, token in enumerate(tokens))
    files = {"a.py": code + "def add_tax(): ...\n", "b.py": code + "def old_tax(): ...\n"}
    files["keys.json"] = f'{{"add_tax": 1, "{tokens[0]}": 2}}'
    files["requirements.txt"] = f"httpx==0.27\nkit @ git+https://{tokens[0]}@example.invalid/kit\n"
    repo.commit(f"Use {tokens[0]}", files)
    note = "`add_tax()` in `keys.json`, `old_tax()` and `key_0`. We use httpx 0.27 and flask 2.1.\n"
    repo.commit(
        "Note", {"CLAUDE.md": note, "AGENTS.md": f"Call `{tokens[0]}()` or `{tokens[2]}*`.\n"}
    )
    repo.commit("Drop", {"b.py": None, "requirements.txt": "httpx==0.28\n"})
    assert "stale" in [claim["verdict"] for claim in result(repo, tmp_path / "cache")["claims"]]
    repo.write({"c.py": code})
    result(repo, tmp_path / "cache")
    stored = b"".join(f.read_bytes() for f in (tmp_path / "cache").rglob("*") if f.is_file())
    assert b"add_tax" in stored
    assert not [token for token in tokens if token[-14:].lower().encode() in stored.lower()]


def test_a_short_password_in_the_code_is_not_cached_and_a_name_like_it_is_found(repo, tmp_path):
    code = 'def add_tax():\n    login("Xk29fjQ8")\ndef toH264Mp4(): ...\ndef h264_to_mp4(): ...\n'
    note = "Call `add_tax()`, `toH264Mp4()` and `h264_to_*`.\n"
    repo.commit("Start", {"a.py": code, "CLAUDE.md": note})
    assert [c["verdict"] for c in result(repo, tmp_path / "cache")["claims"]] == ["fresh"] * 3
    stored = b"".join(f.read_bytes() for f in (tmp_path / "cache").rglob("*") if f.is_file())
    assert b"login" in stored
    assert b"Xk29fjQ8" not in stored


def test_deleting_a_branch_that_shares_its_tip(shop, tmp_path):
    shop.commit("Say", {"AGENTS.md": "The work on branch `feature/tax` is not merged yet.\n"})
    shop.git("branch", "feature/tax")
    before = result(shop, tmp_path / "kept")
    shop.git("branch", "-D", "feature/tax")
    assert before != result(shop, tmp_path / "kept") == result(shop, tmp_path / "empty")


def test_a_reverted_commit_that_is_made_again(repo, tmp_path):
    repo.commit("Start", {"a.py": "x = 1\n"})
    repo.commit("Add the tax", {"tax.py": "y = 1\n"})
    added = repo.git("rev-parse", "HEAD").strip()[:10]
    repo.commit("Say", {"CLAUDE.md": f"The tax is in since commit `{added}`.\n"})
    repo.git("revert", "--no-edit", added)
    before = result(repo, tmp_path / "kept")["claims"]
    repo.write({"a.py": "x = 2\n"})
    assert notes_checked(repo, tmp_path / "kept") == 0
    repo.commit("Add the tax", {"vat.py": "y = 1\n"})
    after = result(repo, tmp_path / "kept")["claims"]
    assert before != after == result(repo, tmp_path / "empty")["claims"]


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


def change_rows(file, statement):
    with sqlite3.connect(file) as database:
        database.execute(statement)
    database.close()


HARMS = {
    "deleted": lambda file: file.unlink(),
    "emptied": lambda file: file.write_bytes(b""),
    "cut short": lambda file: file.write_bytes(file.read_bytes()[:-9]),
    "one bit flipped": lambda file: file.write_bytes(flip(file.read_bytes())),
    "rows lost": lambda file: change_rows(file, "DELETE FROM entries WHERE id % 2"),
    "rows changed": lambda file: change_rows(file, "UPDATE entries SET value = substr(value, 2)"),
    "now a folder": lambda file: (file.unlink(), file.mkdir()),
}


@pytest.mark.parametrize("harm", HARMS)
def test_damaged_cache_costs_only_time(shop, tmp_path, harm):
    cache = tmp_path / "cache"
    first = result(shop, cache)
    files = list(cache.glob("*.sqlite"))
    assert files
    for file in files:
        HARMS[harm](file)
    assert result(shop, cache) == first
    shop.commit("Say", {"AGENTS.md": "Call `never_asked_for()`.\n"})
    assert result(shop, cache) == result(shop, tmp_path / "empty")


def test_a_large_run_writes_its_cache_in_batches(shop, tmp_path, monkeypatch):
    whole = result(shop, tmp_path / "empty")
    monkeypatch.setattr("verifier.repo.cache._MOST_UNSAVED_BYTES", 200)
    monkeypatch.setattr(words, "_FEW_RECENT", 0)
    cache, is_on_disk = tmp_path / "cache", []
    found = result(shop, cache, progress=lambda _: is_on_disk.append(any(cache.glob("*.sqlite"))))
    assert found == whole
    assert is_on_disk[-1]
    assert notes_checked(shop, cache) == 0


def test_cache_folder_that_cannot_be_made(shop, tmp_path):
    (tmp_path / "file").touch()
    assert result(shop, tmp_path / "file/cache") == result(shop, tmp_path / "cache")


def test_an_index_that_lost_its_text_is_built_again(shop, tmp_path, monkeypatch):
    monkeypatch.setattr(words, "_FEW_RECENT", 0)
    result(shop, tmp_path / "cache")
    for file in (tmp_path / "cache").glob("*.sqlite"):
        change_rows(file, "DELETE FROM entries WHERE substr(value, 1, 1) = CAST(' ' AS BLOB)")
    shop.commit("Say", {"AGENTS.md": "Call `never_asked_for()` or `round_*`.\n", "z.py": "z = 1\n"})
    assert result(shop, tmp_path / "cache") == result(shop, tmp_path / "empty")
