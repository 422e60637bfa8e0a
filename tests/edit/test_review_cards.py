"""Cards by cause, and the keys that mend a note without an editor."""

import os
import re
import select
import subprocess
import sys

import pytest
from support import COMMAND, cli

M = ".claude/memory"
INDEX, PAGING, OPS = f"{M}/MEMORY.md", f"{M}/paging.md", f"{M}/ops.md"
ENTRIES = "- [Paging](paging.md) — lists show 20 per page\r\n"
PAGES = "---\ndescription: Lists show 20 per page\n---\n`PAGE_SIZE` is 20. Keep it small.\n"
SEEDING = {
    OPS: "Be calm. Seed with\r\n`./scripts/seed.py`.\r\n",
    PAGING: "- See [the seeder](../../scripts/seed.py)\n- Stay\n",
}


def review(root, *answers):
    done = cli("review", cwd=root, input="".join(f"{answer}\n" for answer in answers))
    assert done.returncode == 0, done.stderr
    return done.stdout


def saved(root, notes):
    return {name: (root / name).read_bytes().decode() for name in notes}


def swapped(notes, old, new):
    return {name: text.replace(old, new) for name, text in notes.items()}


@pytest.fixture
def paging(repo):
    repo.commit("Start", {"shop/config.py": "PAGE_SIZE = 20\n"})
    repo.commit("Take notes", {INDEX: ENTRIES, PAGING: PAGES})
    repo.commit("Show more rows", {"shop/config.py": "PAGE_SIZE = 50\n"})
    return repo.root


def test_one_key_mends_a_value_wherever_it_was_followed(paging):
    notes = {INDEX: ENTRIES, PAGING: PAGES}
    shown = review(paging, "v", "a")
    assert '"Show more rows"): 3 sentences in 2 notes' in shown
    assert "-PAGE_SIZE = 20\n+PAGE_SIZE = 50" in shown
    assert saved(paging, notes) == swapped(notes, "20", "50")
    assert cli("fix", "--undo", cwd=paging).returncode == 0
    assert saved(paging, notes) == notes


def test_what_repeats_a_fact_stays_when_its_source_is_deleted(paging):
    assert "changed from 20" in review(paging, "r 40", "k2", "r 50")
    assert saved(paging, [INDEX, PAGING]) == {
        INDEX: ENTRIES.replace("20", "50"),
        PAGING: "---\ndescription: Lists show 50 per page\n---\nKeep it small.\n",
    }


def test_every_successor_that_is_shown_is_written_in_the_notes_manner(repo):
    api = '@app.post("/api/profile")\ndef save():\n    return 2\n'
    parser = "import argparse\np = argparse.ArgumentParser()\n"
    body = "".join(f"    step_{n} = part({n}, order)\n" for n in range(8))
    before = {
        "shop/config.py": "USE_CACHE = True\n",
        "shop/api.py": f"from flask import Flask\napp = Flask(__name__)\n{api}",
        "shop/cli.py": f'{parser}p.add_argument("--skip-migrate")\n',
        "shop/mail.py": "def send_mail(to, subject):\n    return 1\n",
        "package.json": '{"dependencies": {"react": "18.2.0", "redux": "4.2.0"}}\n',
        "shop/session.py": "SESSION_TIMEOUT_SECONDS = 1800\n",
        "docs/guide.md": "# Guide\n\n## Local setup\n\n## Other\n",
        "shop/orders.py": f"X = 1\ndef format_money(order):\n{body}",
        **{f"migrations/{n}_step.sql": f"-- {n}\n" for n in range(4)},
    }
    changes = {
        "True": "False",
        "post": "put",
        "skip-migrate": "no-migrate",
        "subject": "body, sender",
        "18.2.0": "19.1.0",
        "redux": "zustand",
        "1800": "2700",
        "Local setup": "Getting started",
    }
    lines = [
        ("`USE_CACHE` is {}.", "on", "off"),
        ("{} `/api/profile` saves it.", "POST", "PUT"),
        ("Pass `--{}-migrate` to `shop/cli.py`.", "skip", "no"),
        ("Call `send_mail(to, {})`.", "subject", "body, sender"),
        ("The app runs on React {}.", "18", "19"),
        ("We use {} for state.", "Redux", "Zustand"),
        ("Sessions last {} minutes (`SESSION_TIMEOUT_SECONDS`).", "30", "45"),
        ("See [setup](docs/guide.md#{}).", "local-setup", "getting-started"),
        ("`format_money` in `shop/{}.py` formats.", "orders", "money"),
        ("There are {} migrations in `migrations/`.", "four", "five"),
    ]
    old, new = ("".join(f"- {line[0].format(line[n])}\n" for line in lines) for n in (1, 2))
    repo.commit("Start", before)
    repo.commit("Take notes", {"CLAUDE.md": old})
    after = before
    for was, now in changes.items():
        after = swapped(after, was, now)
    moved = {"shop/orders.py": "X = 1\n", "shop/money.py": f"def format_money(order):\n{body}"}
    repo.commit("Rework", after | moved | {"migrations/4_step.sql": "-- 4\n"})
    shown = review(repo.root, "a")
    assert (repo.root / "CLAUDE.md").read_text() == new
    assert "Nothing stale" in shown
    assert "format_money  rewritten to shop/money.py" in cli("log", cwd=repo.root).stdout


def test_a_successor_that_needs_more_than_one_word_is_written_too(repo):
    def api(routes):
        pairs = enumerate(route.split() for route in routes.split(", "))
        handlers = (
            f'@app.{verb}("{path}")\ndef do_{n}():\n    pass\n' for n, (verb, path) in pairs
        )
        return "from flask import Flask\napp = Flask(__name__)\n" + "".join(handlers)

    money = "def format_money(order):\n" + "".join(f"    s{n} = part({n})\n" for n in range(8))
    states = "export type OrderState = 'new' | 'paid' | 'sent'{};\n"
    before = {
        "shop/api.py": api("get /cart, post /cart, get /me, post /me, get /x/ping"),
        "shop/orders.py": f"def place_order():\n    pass\n{money}",
        "web/order.ts": states.format(""),
        "web/cartSlice.ts": "export const slice = 1\n",
        "package.json": '{"dependencies": {"@reduxjs/toolkit": "2.0.0"}}\n',
        "requirements.txt": "tinyclock\n",
    }
    lines = [
        ("- `GET/POST /cart` serves it.", "- `GET /cart` (and `POST /orders`) serves it."),
        ("- `GET/POST /me` serves you.", "- `GET/PUT /me` serves you."),
        ("- Try `curl localhost:80/x/ping`.", "- Try `curl -X POST localhost:80/x/ping`."),
        (
            "- `OrderState` is one of `new`, `paid` or `sent`.",
            "- `OrderState` is one of `new`, `paid`, `sent` or `lost`.",
        ),
        ("- State is in Redux Toolkit.", "- State is in Zustand."),
        ("- Edit `web/cartSlice.ts`.", "- Edit `web/cart.ts`."),
        ("- We use `tinyclock`.", "- We use `bigclock`."),
        ("- [ ] Add `refund_order`", "- [x] Add `refund_order`"),
        ("\n## `shop/orders.py`\n",) * 2,
        ("- `format_money()` rounds.", "- `format_money()` (in `shop/money.py`) rounds."),
    ]
    old, new = ("".join(f"{pair[side]}\n" for pair in lines) for side in (0, 1))
    repo.commit("Start", before)
    repo.commit("Take notes", {"CLAUDE.md": old})
    repo.commit("Tell the time", {"requirements.txt": "bigclock\n"})
    after = {
        "shop/api.py": api("get /cart, post /orders, get /me, put /me, post /x/ping"),
        "shop/orders.py": "def place_order():\n    pass\ndef refund_order():\n    pass\n",
        "shop/money.py": money,
        "web/cartSlice.ts": None,
        "web/cart.ts": "import {create} from 'zustand'\n",
        "web/order.ts": states.format(" | 'lost'"),
        "package.json": '{"dependencies": {"zustand": "5.0.0"}}\n',
    }
    repo.commit("Rework", after)
    shown = review(repo.root, "a", "a")
    assert (repo.root / "CLAUDE.md").read_text() == new, shown
    assert "Nothing stale in 1 note · 0 suspect" in shown
    assert "having" not in shown


def test_a_sentence_with_two_causes_is_on_one_card(moved):
    root = moved({"CLAUDE.md": "Run `scripts/deploy.sh`, then `scripts/seed.py`. Be calm.\n"})
    shown = review(root, "s")
    assert "[1/1]" in shown
    assert shown.count("Run `scripts/deploy.sh`") == 1


def test_a_replacement_is_checked_and_goes_into_every_note(moved):
    root = moved(SEEDING)
    shown = review(root, "r ops/sed.py", "r ops/deploy.sh")
    assert "Not written: ./ops/sed.py is not in this repository" in shown
    assert saved(root, SEEDING) == swapped(SEEDING, "scripts/seed.py", "ops/deploy.sh")
    assert "rewritten to ./ops/deploy.sh" in cli("log", cwd=root).stdout
    review(root, "q")
    assert cli("fix", "--undo", cwd=root).returncode == 0
    review(root, "r! ops/planned.py", "q")
    assert saved(root, SEEDING) == swapped(SEEDING, "scripts/seed.py", "ops/planned.py")


def test_deleting_can_be_undone_after_the_last_card(moved):
    root = moved(SEEDING | {INDEX: "- [Ops](ops.md)\n- [Paging](paging.md)\n"})
    review(root, "k", "u", "q")
    assert saved(root, SEEDING) == SEEDING
    review(root, "k")
    assert saved(root, SEEDING) == {OPS: "Be calm.\r\n", PAGING: "- Stay\n"}


def test_a_card_that_undo_brings_back_has_its_number(moved):
    root = moved({"CLAUDE.md": "Run `scripts/deploy.sh`.\n\nSeed with `scripts/seed.py`.\n"})
    assert re.findall(r"\[\d/\d\]", review(root, "k", "u", "q")) == ["[1/2]", "[2/2]", "[1/2]"]


def test_only_keys_that_will_work_are_offered(moved):
    root = moved({"CLAUDE.md": "# About `scripts/seed.py`\n"})
    assert "\nr replace  t retype  e edit\nv diff  d" in review(root, "q")
    (root / "CLAUDE.md").chmod(0o444)
    assert "\ne edit\nv diff  d" in review(root, "q")


def test_a_secret_is_neither_shown_nor_lost(moved):
    secret = f"ghp_{'aB3dE5gH7' * 4}"
    root = moved({"CLAUDE.md": f"Run `scripts/deploy.sh` with the token {secret} today.\n"})
    shown = review(root, "t Anything.", "a", "q")
    assert secret not in shown
    assert "Cannot retype" in shown
    assert f"`ops/deploy.sh` with the token {secret}" in (root / "CLAUDE.md").read_text()


@pytest.fixture
def changed(repo):
    stores = 'export function saveToken(jwt) {\n  localStorage.setItem("jwt", jwt);\n}\n'
    repo.commit("Start", {"src/client.ts": stores})
    note = "The JWT is kept in localStorage, see `src/client.ts`. Mind that.\n"
    repo.commit("Take notes", {"CLAUDE.md": note})
    cookie = 'export const call = (url) => fetch(url, { credentials: "include" });\n'
    repo.commit("Use an httpOnly cookie", {"src/client.ts": cookie})
    return repo.root


def test_a_changed_passage_has_a_card_that_retyping_settles(changed):
    shown = review(changed, "v", "c", "u", "t See `src/cookie.ts`.", "t A cookie holds the JWT.")
    assert '-  localStorage.setItem("jwt", jwt);' in shown
    assert "Not written: src/cookie.ts" in shown
    assert (changed / "CLAUDE.md").read_text() == "A cookie holds the JWT. Mind that.\n"
    assert "Nothing to review" in review(changed)


def read_until(descriptor, wanted):
    shown = b""
    while wanted not in shown:
        assert select.select([descriptor], [], [], 120)[0], shown
        piece = os.read(descriptor, 4096)
        assert piece, shown
        shown += piece
    return shown


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_offers_the_sentence_for_editing(changed, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("PROMPT_TOOLKIT_NO_CPR", "1")
    ours, theirs = os.openpty()
    pytest.importorskip("termios").tcsetwinsize(theirs, (24, 40))
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen([*COMMAND, "review"], cwd=changed, **streams) as process:
        try:
            read_until(ours, b"kept in\r\n      ")  # wrapped between words, and indented
            os.write(ours, b"t\n")
            read_until(ours, b"New sentence:")
            os.write(ours, b"\x01Once, \r")  # Ctrl-A goes to the start
            read_until(ours, b"Changed 1 place")
        finally:
            process.kill()
    os.close(ours)
    os.close(theirs)
    assert (changed / "CLAUDE.md").read_text().startswith("Once, The JWT is kept in localStorage")


@pytest.mark.skipif(sys.platform == "win32", reason="needs select on a pipe")
def test_a_note_that_changes_under_a_card_stops_the_whole_edit(moved):
    root = moved(SEEDING)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "review"], cwd=root, **pipes) as process:
        read_until(process.stdout.fileno(), b"more")
        (root / PAGING).write_text(f"- New\n{SEEDING[PAGING]}", newline="")
        shown, _ = process.communicate(b"k\nq\n", timeout=120)
    assert b"paging.md: it changed since the check" in shown
    assert saved(root, SEEDING) == SEEDING | {PAGING: f"- New\n{SEEDING[PAGING]}"}
