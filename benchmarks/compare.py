"""Compares two builds claim by claim, on the scenarios and on checkouts of real repositories.

    python benchmarks/compare.py OLD/bin/verify-memory NEW/bin/verify-memory [CHECKOUT...]

Prints each claim whose id, kind, verdict, reason, commit or suggestion differs, and exits with 1
if any does. A difference shows change, not correctness: explain each line.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from scenario_files import play, scenarios
from support import GitRepo

Place = tuple[str, int, int, str]
Answer = dict[str, str | None]


def answers(tool: str, repo: Path, options: list[str]) -> dict[str, tuple[Place, Answer]]:
    """By id, from an offline run with an empty home."""
    with tempfile.TemporaryDirectory() as home:
        environment = {"PATH": os.environ["PATH"], "HOME": home, "LANG": "C.UTF-8"}
        command = [tool, "now", "--offline", "--no-host-checks", "--format", "json", *options]
        done = subprocess.run(command, cwd=repo, env=environment, capture_output=True, text=True)
    if not done.stdout:
        sys.exit(f"{tool} failed in {repo}: {done.stderr}")
    return {
        claim["id"]: (
            (claim["file"], claim["line"], claim["column"], claim["text"]),
            {key: claim[key] for key in ("kind", "verdict", "reason", "suggestion")}
            | {"commit": claim["broke_at"] and claim["broke_at"]["commit"][:7]},
        )
        for claim in json.loads(done.stdout)["claims"]
    }


def differences(tools: list[str], repo: Path, options: list[str]) -> Iterator[str]:
    old, new = (answers(tool, repo, options) for tool in tools)
    for id, ((file, line, _, text), _) in sorted((old | new).items(), key=lambda row: row[1][0]):
        before, after = (side[id][1] if id in side else None for side in (old, new))
        if before != after:
            yield f"{file}:{line} {text!r} [{id}]: {spelt(before)} => {spelt(after)}"


def spelt(answer: Answer | None) -> str:
    return " ".join(filter(None, answer.values())) if answer else "no claim"


def inputs(checkouts: list[Path], with_scenarios: bool) -> Iterator[tuple[str, Path, list[str]]]:
    for name, section in scenarios() if with_scenarios else ():
        with tempfile.TemporaryDirectory() as folder:
            repo = GitRepo(Path(folder).resolve() / "shop")
            play(section, repo, None)
            yield name, repo.root, ["--memory", str(repo.root / "memory")]
    yield from ((checkout.name, checkout, []) for checkout in checkouts)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("tools", nargs=2, type=os.path.abspath, metavar="BUILD")
    parser.add_argument("checkouts", nargs="*", type=Path)
    parser.add_argument("--no-scenarios", action="store_true")
    args = parser.parse_args()
    count = 0
    for name, repo, options in inputs(args.checkouts, not args.no_scenarios):
        for line in differences(args.tools, repo, options):
            print(f"{name}: {line}", flush=True)
            count += 1
    print(f"{count} claims differ")
    return int(count > 0)


if __name__ == "__main__":
    sys.exit(main())
