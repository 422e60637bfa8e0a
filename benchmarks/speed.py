"""Times verify-memory beside docrot as whole processes, and prints a Markdown table.

    python benchmarks/speed.py --docrot VENV/bin/docrot --labels LABELS --checkouts CHECKOUTS

LABELS holds one JSON file a repository, with `repo` ("owner/name"), `commit` and `notes`.
CHECKOUTS holds a clone of each, in a folder whose name starts with `owner+name`. They are only
read. Without these options the corpus is left out. Needs Linux, and this package installed.
"""

import argparse
import compileall
import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
REPEATS = 3  # the quickest counts, for runs that can be repeated
PATIENCE_SECONDS = 120
FULL_SIZE = {"files": 50_000, "commits": 20_000, "notes": 1_000}
SOURCE_SUFFIXES = (".py", ".js", ".ts", ".go", ".rs", ".rb", ".java", ".kt", ".cs", ".cpp", ".sh")
IDENTITY = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")


class Cost(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float

    def __str__(self):
        return f"{self.seconds:.2f} s ({self.cpu:.2f} s CPU), {self.megabytes:.0f} MB"


def total(costs):
    seconds, cpu, megabytes = zip(*costs, strict=True)
    return Cost(sum(seconds), sum(cpu), max(megabytes))


def measure(command, cwd, environment, output):
    with open(output, "wb") as stream:
        started = time.perf_counter()
        process = subprocess.Popen(command, cwd=cwd, env=environment, stdout=stream)
        watchdog = threading.Timer(PATIENCE_SECONDS, process.kill)
        watchdog.start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        watchdog.cancel()
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1, 3) or not output.stat().st_size:
        sys.exit(f"{command[0]} failed in {cwd}")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def git(repo, *arguments, check=True):
    command = ["git", "-C", repo, *IDENTITY, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=check).stdout


def freeze_package(scratch):
    """A compiled copy, as an installer leaves it. Editing the source would void the caches."""
    shutil.copytree(HERE.parent / "verifier", scratch / "package" / "verifier")
    compileall.compile_dir(scratch / "package", quiet=1)
    return scratch / "package"


def settle(repo):
    """Git rereads every file that was written in the same second as its index."""
    time.sleep(1.1)
    git(repo, "update-index", "-q", "--really-refresh", "--force-write-index", check=False)


class Subject:
    """A repository and its notes, with a home folder that starts empty."""

    def __init__(self, package, repo, memory, note):
        self.repo, self.note = repo, note
        self.home = Path(tempfile.mkdtemp(dir=repo.parent))
        self.output = self.home / "output.json"
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(self.home)}
        self._ours = {**self.environment, "PYTHONPATH": str(package)}
        self._command = [sys.executable, "-P", "-m", "verifier", "now", "--offline"]
        self._command += ["--format=json", *(f"--memory={path}" for path in memory)]

    def run(self, **variables):
        return measure(self._command, self.repo, self._ours | variables, self.output)

    def first_run(self):
        """Its cost, and the number of git processes."""
        trace = self.home / "trace"
        cost = self.run(GIT_TRACE=str(trace))
        return cost, trace.read_text().count("trace: built-in:")

    def unchanged(self):
        return min(self.run() for _ in range(REPEATS))

    def after_commit(self):
        names = git(self.repo, "ls-files", "-z")
        sources = [n for n in names.split("\0") if n.endswith(SOURCE_SUFFIXES)]
        with open(self.repo / sources[len(sources) // 2], "a") as file:
            file.write("\nadded_by_benchmark = 1\n")
        git(self.repo, "add", "-f", "--", sources[len(sources) // 2])
        # Unlike `git commit`, this works in a clone that lacks some blobs.
        tree = git(self.repo, "write-tree", "--missing-ok").strip()
        commit = git(self.repo, "commit-tree", "-m", "Add a line", "-p", "HEAD", tree).strip()
        git(self.repo, "update-ref", "HEAD", commit)
        return self.run()

    def after_edit(self):
        with open(self.note, "a") as file:
            file.write("\nStart with `README.md`, then call `added_by_benchmark`.\n")
        return self.run()


def copy_checkout(source, commit, repo):
    """Borrows the objects, so that the benchmark can commit."""
    git(repo.parent, "init", "-q", "-b", "main", repo)
    objects = git(source, "rev-parse", "--path-format=absolute", "--git-path", "objects")
    (repo / ".git/objects/info/alternates").write_text(objects)
    git(repo, "update-ref", "HEAD", commit)
    git(repo, "read-tree", "HEAD")
    git(repo, "checkout-index", "-afu", check=False)  # a clone may lack its largest blobs
    settle(repo)


def corpus_costs(args, package, scratch):
    for labels in sorted(args.labels.glob("*.json")):
        case = json.loads(labels.read_text())
        repo, notes = scratch / labels.stem, case["notes"]
        source = next(args.checkouts.glob(case["repo"].replace("/", "+") + "*"))
        copy_checkout(source, case["commit"], repo)
        subject = Subject(package, repo, notes, repo / notes[0])
        peer = [args.docrot, "check", *notes, "--format", "json"]
        costs = (
            min(measure(peer, repo, subject.environment, subject.output) for _ in range(2)),
            subject.run(),
            subject.unchanged(),
            subject.after_commit(),
            subject.after_edit(),
        )
        print(f"{labels.stem:60}", *(f"{cost.cpu:6.2f}" for cost in costs), file=sys.stderr)
        shutil.rmtree(repo)
        yield costs


def compared(cost, other, name, limit):
    """A row's last three cells."""
    ratio = cost.seconds / other.seconds
    measured = f"{cost}: {ratio:.2f} of {name} ({cost.cpu / other.cpu:.2f} by CPU)"
    return measured, f"at most {limit}", ratio <= limit


def corpus_rows(args, package, scratch):
    costs = list(corpus_costs(args, package, scratch))
    peer, first, unchanged, commit, edit = map(total, zip(*costs, strict=True))
    yield f"docrot on {len(costs)} repositories", str(peer), "", None
    yield "First run, empty state", *compared(first, peer, "docrot", 1)
    yield "Nothing changed", *compared(unchanged, peer, "docrot", 0.35)
    yield "One new commit", *compared(commit, unchanged, "unchanged", 2)
    yield "One edited note", *compared(edit, unchanged, "unchanged", 2)


def generated(package, scratch, size):
    """The subject after its first run, with that run's cost and git processes."""
    folder = Path(tempfile.mkdtemp(dir=scratch))
    command = [sys.executable, HERE / "generate.py", folder]
    expected = int(subprocess.check_output(command + [f"--{k}={v}" for k, v in size.items()]))
    settle(folder / "repo")
    memory = folder / "memory"
    subject = Subject(package, folder / "repo", [memory], memory / "topic_0.md")
    cost, processes = subject.first_run()
    found = subject.output.read_bytes().replace(b" ", b"").count(b'"verdict":"stale"')
    if found != expected:
        sys.exit(f"{size}: {found} stale claims, but {expected} were planted")
    return subject, cost, processes


def scaling_rows(_, package, scratch):
    small = {name: count // 10 for name, count in FULL_SIZE.items()}
    _, base, base_processes = generated(package, scratch, small)
    yield f"Generated: {described(small)}", f"{base}, {base_processes} git processes", "", None
    for name, count in FULL_SIZE.items():
        _, cost, processes = generated(package, scratch, small | {name: count})
        measured, target, met = compared(cost, base, "the above", 12)
        met &= name != "notes" or processes <= base_processes
        yield f"Ten times the {name}", f"{measured}, {processes} git processes", target, met


def large_rows(_, package, scratch):
    subject, first, _ = generated(package, scratch, FULL_SIZE)
    met = first.seconds < 60 and first.megabytes < 500
    yield f"Generated: {described(FULL_SIZE)}", str(first), "under 60 s and 500 MB", met
    unchanged = subject.unchanged()
    yield "The same, nothing changed", str(unchanged), "under 3 s", unchanged.seconds < 3
    yield "The same, one new commit", *compared(subject.after_commit(), unchanged, "unchanged", 2)
    yield "The same, one edited note", *compared(subject.after_edit(), unchanged, "unchanged", 2)


def url_rows(_, package, scratch):
    environment = {**os.environ, "PYTHONPATH": str(package)}
    command = [sys.executable, HERE / "urls.py"]
    done = subprocess.run(command, cwd=scratch, env=environment, capture_output=True, text=True)
    seconds = done.stdout.partition("(")[0].removeprefix("first run:").strip()
    yield "500 URLs on 50 loopback hosts", seconds or "failed", "under 12 s", not done.returncode


def described(size):
    return ", ".join(f"{count:,} {name}" for name, count in size.items())


PARTS = {"corpus": corpus_rows, "scaling": scaling_rows, "large": large_rows, "urls": url_rows}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    for option in ("--docrot", "--labels", "--checkouts"):
        parser.add_argument(option, type=lambda text: Path(text).absolute())
    parser.add_argument("--only", choices=PARTS, action="append")
    args = parser.parse_args()
    has_corpus = args.docrot and args.labels and args.checkouts
    if not has_corpus and (args.docrot or "corpus" in (args.only or ())):
        parser.error("the corpus needs --docrot, --labels and --checkouts")
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    print(f"{machine}, Python {platform.python_version()}, {git('.', 'version')}")
    print("| Work | Measured | Target | Met |\n|---|---|---|---|")
    all_met = True
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        package = freeze_package(scratch)
        for part in args.only or [name for name in PARTS if has_corpus or name != "corpus"]:
            for *cells, met in PARTS[part](args, package, scratch):
                print("|", " | ".join([*cells, {True: "yes", False: "no"}.get(met, "")]), "|")
                sys.stdout.flush()
                all_met &= met is not False
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
