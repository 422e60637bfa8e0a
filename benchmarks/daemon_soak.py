"""Runs the real daemon 1,000 times, and checks that it stays flat. Linux only.

    python benchmarks/daemon_soak.py [--runs N]

The project is tiny and watched. Every 50 runs a commit breaks or mends its note and the daemon
reloads its configuration. Runs are a second apart, so allow 20 minutes.
"""

from __future__ import annotations

import argparse
import os
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

WARM_UP_RUNS = 50
EVENT_EVERY_RUNS = 50
MOST_GROWTH_KB = 1024
PIPES_OF_A_PASS = 3


@dataclass(frozen=True)
class Sample:
    memory_kb: int
    descriptors: int
    threads: int
    children: int


def sample(pid: int) -> Sample:
    """The least of several looks, since a pass under way holds three pipes and a thread."""
    looks = []
    for _ in range(10):
        lines = Path(f"/proc/{pid}/status").read_text().splitlines()
        status = {name: value.split() for name, _, value in (x.partition(":") for x in lines)}
        descriptors = len(os.listdir(f"/proc/{pid}/fd"))
        looks.append((int(status["VmRSS"][0]), descriptors, int(status["Threads"][0])))
        time.sleep(0.02)
    return Sample(*map(min, zip(*looks, strict=True)), children(pid))


def children(pid: int) -> int:
    """Zombies included."""
    count = 0
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            count += int(stat.read_text().rpartition(")")[2].split()[1]) == pid
        except OSError:
            continue
    return count


def git(repo: Path, *arguments: str) -> None:
    author = ["-c", "user.name=Soak", "-c", "user.email=soak@example.invalid"]
    subprocess.run(["git", *author, *arguments], cwd=repo, check=True, capture_output=True)


def make_project(repo: Path) -> None:
    (repo / "scripts").mkdir(parents=True)
    (repo / "scripts/deploy.sh").write_text("echo deploy\n")
    (repo / "app.py").write_text("def place_order():\n    pass\n")
    note = "Deploy with `scripts/deploy.sh`. Orders go through `place_order()` in `app.py`.\n"
    (repo / "CLAUDE.md").write_text(note)
    git(repo, "init")
    git(repo, "add", "--all")
    git(repo, "commit", "--message", "Start")


def break_or_mend(repo: Path) -> None:
    git(repo, "mv", *(("scripts", "ops") if (repo / "scripts").exists() else ("ops", "scripts")))
    git(repo, "commit", "--message", "Move the scripts")


def soak(folder: Path, runs: int) -> list[str]:
    """Returns what did not stay flat."""
    repo = folder / "shop"
    make_project(repo)
    environment = {"HOME": str(folder / "home"), "PATH": os.environ["PATH"]}
    command = [sys.executable, "-m", "verifier", "daemon", "--every", "1s", "--watch", "--offline"]
    samples: dict[int, Sample] = {}
    faults, done = [], 0
    print("run  memory kB  descriptors  threads  children")
    with subprocess.Popen(
        command, cwd=repo, env=environment, stderr=subprocess.PIPE, encoding="utf-8"
    ) as daemon:
        try:
            for line in daemon.stderr or ():
                if " error " in line:
                    faults.append(line.strip())
                if faults or (done := done + (" checked " in line)) > runs:
                    break
                if done and done % EVENT_EVERY_RUNS == 0 and done not in samples:
                    now = samples[done] = sample(daemon.pid)
                    print(done, *vars(now).values(), sep="\t", flush=True)
                    break_or_mend(repo)
                    daemon.send_signal(signal.SIGHUP)
        finally:
            daemon.terminate()
    if daemon.returncode or done <= runs:
        faults.append(f"the daemon ended after {done} runs with exit {daemon.returncode}")
    return faults + growth([now for run, now in samples.items() if run >= WARM_UP_RUNS])


def growth(samples: list[Sample]) -> list[str]:
    if len(samples) < 2:
        return ["too few runs to compare"]
    first, last = samples[0], samples[-1]
    verdicts = {
        "memory grew": last.memory_kb - first.memory_kb > MOST_GROWTH_KB,
        "descriptors grew": last.descriptors - first.descriptors > PIPES_OF_A_PASS,
        "threads grew": last.threads > first.threads + 1,
        "runs overlapped, or children were left": any(now.children > 1 for now in samples),
    }
    return [fault for fault, found in verdicts.items() if found]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--runs", type=int, default=1000)
    with tempfile.TemporaryDirectory() as folder:
        faults = soak(Path(folder), parser.parse_args().runs)
    print("\n".join(faults) or "flat")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
