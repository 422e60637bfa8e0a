"""The demo's project: a small shop whose code moves on after its agent took notes."""

from __future__ import annotations

import os
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path

from verifier.model import RepositoryError

MEMORY = ".claude/memory"

_CLI = """\
import argparse

from shop.orders import Order


def main():
    parser = argparse.ArgumentParser(prog="shop")
    parser.add_argument("--dry-run", action="store_true")
    parser.add_argument("--skip-migrate", action="store_true")
    return Order(parser.parse_args())
"""
_ORDERS = """\
import os

MAX_RETRIES = 3
GATEWAY = os.environ.get("SHOP_PAYMENT_URL")


class Order:
    def __init__(self, lines):
        self.lines = lines

    def total(self):
        return sum(line.price * line.quantity for line in self.lines)


def charge_card(order, gateway):
    for attempt in range(MAX_RETRIES):
        if gateway.charge(order.total(), attempt):
            return True
    return False
"""
_DEPLOY = "#!/bin/sh\nset -e\nmake test\nrsync -a shop/ web1:/srv/shop/\n"
_MAKEFILE = "test:\n\tpython -m unittest\n"
_INDEX = """\
- [Deploying](project_deploy.md): the script and its flags
- [Payments](reference_payments.md): where cards are charged
- [Testing](feedback_testing.md): run the tests before each commit
"""
_DEPLOY_NOTE = """\
---
name: deploy
description: How a release of the shop reaches production
type: project
---
Deploy with `scripts/deploy.sh`. For a hotfix, pass `--skip-migrate` to `shop/cli.py`.
`--dry-run` shows what would happen.

**Why:** the old `fabfile.py` was removed after it half-deployed a release.
"""
_PAYMENTS_NOTE = """\
---
name: payments
description: Where cards are charged and how often a charge is retried
type: reference
---
`charge_card()` in `shop/orders.py` charges the amount that `Order.total` gives.
The gateway's address comes from `SHOP_PAYMENT_URL`.
"""
_TESTING_NOTE = """\
---
name: testing
description: Run the whole test suite before each commit
type: feedback
---
Run `make test` before each commit.

**Why:** a broken main branch blocks every deployment.
"""

# Days ago, subject, files. None deletes a file.
_HISTORY: tuple[tuple[int, str, dict[str, str | None]], ...] = (
    (
        60,
        "Open the shop",
        {
            "shop/__init__.py": "",
            "shop/cli.py": _CLI,
            "shop/orders.py": _ORDERS,
            "fabfile.py": "def deploy(connection):\n    connection.run('git pull')\n",
            "Makefile": _MAKEFILE,
        },
    ),
    (50, "Deploy with a shell script", {"fabfile.py": None, "scripts/deploy.sh": _DEPLOY}),
    (
        41,
        "Save the agent's notes",
        {
            f"{MEMORY}/MEMORY.md": _INDEX,
            f"{MEMORY}/project_deploy.md": _DEPLOY_NOTE,
            f"{MEMORY}/reference_payments.md": _PAYMENTS_NOTE,
            f"{MEMORY}/feedback_testing.md": _TESTING_NOTE,
        },
    ),
    (25, "Group the ops scripts", {"scripts/deploy.sh": None, "ops/deploy.sh": _DEPLOY}),
    (
        23,
        "Always migrate",
        {"shop/cli.py": "".join(line for line in _CLI.splitlines(True) if "--skip" not in line)},
    ),
    (9, "Accept wallets too", {"shop/orders.py": _ORDERS.replace("charge_card", "charge_payment")}),
)


def build(root: Path) -> int:
    """Returns the number of commits."""
    root.mkdir()
    now = datetime.now(UTC).replace(microsecond=0)
    _git(root, now, "init", "-q")
    _git(root, now, "symbolic-ref", "HEAD", "refs/heads/main")
    for days_ago, subject, files in _HISTORY:
        moment = now - timedelta(days=days_ago)
        for name, content in files.items():
            path = root / name
            if content is None:
                path.unlink()
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode())
            os.utime(path, (moment.timestamp(),) * 2)
        _git(root, moment, "add", "--all", "--force")
        _git(root, moment, "commit", "-q", "-m", subject)
    return len(_HISTORY)


def _git(root: Path, moment: datetime, *arguments: str) -> None:
    """The user's hooks, signing and GIT_DIR stay out of it."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    for role in ("AUTHOR", "COMMITTER"):
        env[f"GIT_{role}_NAME"] = "Demo"
        env[f"GIT_{role}_EMAIL"] = "demo@example.invalid"
        env[f"GIT_{role}_DATE"] = moment.isoformat()
    try:
        subprocess.run(["git", *arguments], cwd=root, env=env, capture_output=True, check=True)
    except FileNotFoundError:
        raise RepositoryError("the demo needs git, which is not on PATH") from None
    except subprocess.CalledProcessError as error:
        cause = error.stderr.decode(errors="replace").strip()
        raise RepositoryError(f"git could not build the sample: {cause}") from None
