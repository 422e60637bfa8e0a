import json
import os
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from support import cli

from verifier.cli.main import main
from verifier.run import run
from verifier.settings import Settings

CODE = "def charge_card(order):\n    return order.total\n"
NOTE = "Deploy with `scripts/deploy.sh`.\n\nPayments live in `shop/pay.py`.\n"


class Shop:
    """A repository with one note outside it, checked in this process or by the real command."""

    def __init__(self, repo, folder):
        self.repo = repo
        self.memory, self.state = folder / "memory", folder / "state"
        self.clock = datetime.now(UTC).replace(microsecond=0)
        repo.commit(
            "Open the shop",
            {"scripts/deploy.sh": "rsync -a shop/ web1:\n", "shop/pay.py": CODE, "README": "x\n"},
        )
        self.note = self.write("deploy.md", NOTE)
        self.settings = Settings(
            repo=repo.root, memory=(self.memory,), state_dir=self.state, offline=True
        )

    def write(self, name, text):
        path = self.memory / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
        os.utime(path, (self.repo.clock.timestamp() + 60,) * 2)
        return path

    def remove_script(self, subject="Drop the script"):
        return self.repo.commit(subject, {"scripts/deploy.sh": None})

    def restore_script(self):
        return self.repo.commit("Bring it back", {"scripts/deploy.sh": "rsync -a shop/ web1:\n"})

    def run(self, *, minutes=1, settings=None, **options):
        """A run, some minutes after the last one."""
        self.clock += timedelta(minutes=minutes)
        return run(replace(self.settings, **settings or {}), now=self.clock, **options)

    def arguments(self, *args):
        return [*args, "--memory", self.memory, "--state-dir", self.state, "--offline"]

    def cli(self, *args, **options):
        return cli(*self.arguments(*args), cwd=self.repo.root, **options)

    def json(self, command="now"):
        return json.loads(self.cli(command, "--format", "json").stdout)

    @property
    def folder(self):
        (folder,) = (path for path in self.state.iterdir() if path.is_dir())
        return folder

    def read(self, name):
        return (self.folder / name).read_text(encoding="utf-8")

    def actions(self):
        """What the audit log holds, in order."""
        lines = self.read("audit-log.md").splitlines()
        return [line.split("**")[1] for line in lines if line.startswith("- **")]


@pytest.fixture
def shop(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("VERIFY_MEMORY_DEBUG", "1")
    monkeypatch.chdir(repo.root)
    return Shop(repo, tmp_path.resolve())


@pytest.fixture
def command(shop, capsys):
    """The command line in this process, which spares its start-up."""

    def invoke(*args, code=0):
        scoped = [*args, "--state-dir", shop.state] if "--all" in args else shop.arguments(*args)
        returned = main(list(map(str, scoped)))
        printed = capsys.readouterr()
        assert returned == code, printed
        return printed.err if code == 2 else printed.out

    return invoke
