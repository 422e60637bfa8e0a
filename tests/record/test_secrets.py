"""No secret in a note reaches an output, the record or a cache, and format 1's copies go."""

import sqlite3
from contextlib import closing

import pytest

from verifier.audit.store import open_store

NOTE = """\
- Seed with `DB_PASS=tulip81 npm run seed -- --password tulip82`.
- `scripts/deploy.sh` calls `curl -u ann:tulip83 localhost:9/a` with `tulip84x7Kq29vLm4Rt81bNc5`.
- Names: `a_1` `b_1` `c_1` `d_1` `e_1` `f_1` `g_1` `h_1` `i_1` `j_1` `k_1` `l_1` `m_1` `n_1`.

| Script | Password |
|---|---|
| `scripts/deploy.sh` | `tulip_85x` |
"""


@pytest.fixture
def shop(shop):
    shop.repo.commit("Add a script", {"package.json": '{"scripts": {"seed": "x", "a": "b"}}'})
    shop.write("deploy.md", NOTE)
    shop.repo.commit("Tidy", {"package.json": '{"scripts": {"a": "b"}}', "scripts/deploy.sh": None})
    return shop


def leaking(*folders):
    files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    assert files
    return [path.name for path in files if b"tulip" in path.read_bytes()]


def test_nothing_stored_or_shown_holds_one(shop, command, home):
    shown = [command("now", "--verbose", code=1)]
    claims = shop.json("report")["claims"]
    assert [claim["verdict"] for claim in claims].count("stale") == 3
    shown += [command("report", "--format", f) for f in ("json", "html", "sarif", "github")]
    shown += [command("explain", claim["id"]) for claim in claims]
    shown += [command("dismiss", claims[0]["id"], "--reason", "PASSWORD=tulip86"), command("log")]
    assert [text for text in shown if "tulip" in text] == []
    assert leaking(shop.state, home) == []
    assert "`npm run seed` removed" in shop.read("audit-log.md")


def test_no_other_notes_cache_entry_inherits_one(shop, command, home):
    shop.write("a.md", "For `shop/pay.py` use the password `tulip87xKq2`.\n")
    shop.write("b.md", "Payments are in `shop/pay.py`.\n")
    code = (shop.repo.root / "shop/pay.py").read_text()
    shop.repo.commit("Move", {"shop/pay.py": None, "billing/pay.py": code})
    command("now", code=1)
    assert leaking(shop.state, home) == []


@pytest.fixture
def format_1(shop, monkeypatch):
    """Its tables are those of today, so a run without masking fills them as it did."""
    with monkeypatch.context() as patch:
        patch.setattr("verifier.engine.cache.masked_result", lambda result, _: result)
        patch.setattr("verifier.audit.entries.bare_reference", str)
        shop.run()
    with open_store(shop.folder) as store:
        store.delete("facts", "migrated")
    with closing(sqlite3.connect(shop.folder / "record.sqlite")) as db:
        db.execute("PRAGMA user_version = 1")
    assert {"record.sqlite", "audit-log.md", "report.md"} <= set(leaking(shop.state))


@pytest.mark.parametrize("note_is_gone", [False, True])
def test_opening_an_old_record_cleans_it(shop, format_1, command, note_is_gone):
    if note_is_gone:
        shop.note.unlink()
    assert "tulip" not in command("report", "--format", "html")
    assert leaking(shop.state) == ["audit-log.md"]


def test_the_owner_of_a_log_with_a_secret_is_told_until_it_is_gone(shop, format_1, command):
    log = shop.read("audit-log.md")
    line = next(n for n, text in enumerate(log.split("\n"), 1) if "tulip" in text)
    for _ in range(2):
        [notice] = shop.run().notices
        assert f"credential (line {line})" in notice
    assert notice in command("status")
    assert shop.read("audit-log.md") == log
    (shop.folder / "audit-log.md").unlink()
    assert shop.run().notices == []
    assert shop.actions() == ["stale"] * 3
    assert leaking(shop.state) == []


def test_old_caches_are_deleted_for_every_project_and_nothing_else_is(shop, tmp_path):
    folder = tmp_path / "cache" / "0123456789ab"
    folder.mkdir(parents=True)
    (folder / "claims").write_bytes(b"ba9876543210\0\0\0\0tulip81")
    (folder / "mine.txt").write_text("Not a cache.")
    shop.run(settings={"cache_dir": folder.parent})
    assert [path.name for path in folder.iterdir()] == ["mine.txt"]
