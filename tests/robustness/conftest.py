import hashlib
import json
import os
from pathlib import Path

import pytest
from support import GitRepo, cli

NOTE = """# Shop

- Prices are in `shop/prices.py`.
- Call `apply_discount()` for every order.
- Deploy with `scripts/deploy.sh`.
- Call `round_cents()` before saving.
"""
KEPT = "def apply_discount(order):\n    return order\n"
DROPPED = "\n\ndef round_cents(amount):\n    return amount\n"


def build_shop(root, *init_options, below=""):
    """Two of the note's four claims hold, and history shows what broke the others."""
    repo = GitRepo(root, *init_options)
    files = {"CLAUDE.md": NOTE, "shop/prices.py": KEPT + DROPPED, "scripts/deploy.sh": "echo go\n"}
    repo.commit("Start", {below + name: text for name, text in files.items()})
    moved = {f"{below}scripts/deploy.sh": None, f"{below}ops/deploy.sh": "echo go\n"}
    repo.commit("Group the ops scripts", moved)
    repo.commit("Stop rounding", {f"{below}shop/prices.py": KEPT})
    repo.commit("Add a licence", {"LICENSE": "Free\n"})
    return repo


@pytest.fixture
def make_shop(tmp_path):
    return lambda *options, **named: build_shop(tmp_path.resolve() / "shop", *options, **named)


@pytest.fixture
def shop(make_shop):
    return make_shop()


def contents(folder):
    files = (Path(top, name) for top, _, names in os.walk(folder) for name in names)
    regular = (file for file in files if file.is_file() and not file.is_symlink())
    return {f: hashlib.sha256(f.read_bytes()).digest() for f in regular}


class Run:
    def __init__(self, done):
        assert "Traceback" not in done.stderr
        assert done.stdout, done.stderr
        self.code, self.output = done.returncode, done.stdout
        self.document = json.loads(done.stdout)
        self.claims = {claim["text"]: claim for claim in self.document["claims"]}
        self.verdicts = {text: claim["verdict"] for text, claim in self.claims.items()}
        self.errors = [error["message"] for error in self.document["errors"]]
        assert not any("internal error" in message for message in self.errors), self.errors
        self.gap = self.document["projects"][0]["history_gap"]


@pytest.fixture
def check(tmp_path):
    """Runs the real command, and proves that it changed no byte of any repository or note."""

    def run(root, *options, **named):
        before = contents(tmp_path)
        done = cli("now", "--offline", "--format=json", "--repo", root, *options, **named)
        assert contents(tmp_path) == before
        return Run(done)

    return run
