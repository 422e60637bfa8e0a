"""Times verify-memory beside docrot as whole processes, and prints a Markdown table.

    python benchmarks/speed.py --docrot VENV/bin/docrot --labels LABELS --checkouts CHECKOUTS

LABELS holds one JSON file a repository, with `repo` ("owner/name"), `commit` and `notes`.
CHECKOUTS holds a clone of each, bare or not, as `owner+name` or `owner+name/repo`. They are only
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
PATIENCE_SECONDS = 600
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


def settle(*repos):
    """Git rereads every file that was written in the same second as its index."""
    time.sleep(1.1)
    for repo in repos:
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

    def later_runs(self, repeats=1):
        """Nothing changed; a commit beside the claims; one that breaks a claim; an edited note."""
        claims = json.loads(self.output.read_text())["claims"]
        said = " ".join(claim["text"] for claim in claims)
        files = git(self.repo, "ls-files", "-z").split("\0")[:-1]
        files = [name for name in files if (self.repo / name).is_file()]
        sources = [name for name in files if name.endswith(SOURCE_SUFFIXES)]
        sources = sources[len(sources) // 2 :] + sources
        unnamed = next((name for name in sources if Path(name).stem not in said), sources[0])
        fresh = {claim["text"] for claim in claims if claim["verdict"] == "fresh"}
        named = (name for name in dict.fromkeys(sources + files) if {name, Path(name).name} & fresh)
        named = (name for name in named if not name.endswith(".md"))
        changes = (
            lambda number: None,
            lambda number: self.append_and_commit(unnamed, f"added_by_benchmark_{number} = 1"),
            lambda number: self.delete_and_commit(next(named, None) or sources[-1 - number]),
            lambda number: append(self.note, f"Start with `README.md`, then `step_{number}()`."),
        )
        return [min(self.after(change, n) for n in range(repeats)) for change in changes]

    def after(self, change, number):
        change(number)
        return self.run()

    def append_and_commit(self, name, line):
        append(self.repo / name, line)
        git(self.repo, "add", "-f", "--", name)
        self.commit()

    def delete_and_commit(self, name):
        git(self.repo, "rm", "-qf", "--", name)
        self.commit()

    def commit(self):
        """Unlike `git commit`, this works in a clone that lacks some blobs."""
        tree = git(self.repo, "write-tree", "--missing-ok").strip()
        commit = git(self.repo, "commit-tree", "-m", "Work", "-p", "HEAD", tree).strip()
        git(self.repo, "update-ref", "HEAD", commit)


def append(path, line):
    with open(path, "a") as file:
        file.write(f"\n{line}\n")


def copy_checkout(source, commit, repo):
    """Borrows the objects, so that the benchmark can commit."""
    git(repo.parent, "init", "-q", "-b", "main", repo)
    objects = git(source, "rev-parse", "--path-format=absolute", "--git-path", "objects")
    (repo / ".git/objects/info/alternates").write_text(objects)
    git(repo, "update-ref", "HEAD", commit)
    git(repo, "read-tree", "HEAD")
    git(repo, "checkout-index", "-afu", check=False)  # a clone may lack its largest blobs


def clone_of(name, checkouts):
    folder = checkouts / name.replace("/", "+")
    for clone in (folder, folder / "repo"):
        if (clone / ".git").exists() or (clone / "HEAD").is_file():
            return clone
    sys.exit(f"{folder} holds no clone of {name}")


def corpus_costs(args, package, scratch):
    """Each figure is taken once: the sum over the repositories evens out chance."""
    cases = {
        scratch / labels.stem: json.loads(labels.read_text())
        for labels in sorted(args.labels.glob("*.json"))
    }
    if not cases:
        sys.exit(f"{args.labels} holds no labels")
    for repo, case in cases.items():
        copy_checkout(clone_of(case["repo"], args.checkouts), case["commit"], repo)
    settle(*cases)
    os.sync()  # or writing the copies would slow the first runs
    for repo, case in cases.items():
        notes = case["notes"]
        subject = Subject(package, repo, notes, repo / notes[0])
        peer = [args.docrot, "check", *notes, "--format", "json"]
        costs = (
            measure(peer, repo, subject.environment, subject.output),
            subject.run(),
            *subject.later_runs(),
        )
        print(f"{repo.name:60}", *(f"{cost.cpu:6.2f}" for cost in costs), file=sys.stderr)
        shutil.rmtree(repo)
        yield costs


def compared(cost, other, name):
    ratios = f"{cost.seconds / other.seconds:.2f} ({cost.cpu / other.cpu:.2f} by CPU)"
    return str(cost), f"{ratios} of {name}"


def changed_rows(unchanged, beside, touching, edit):
    yield "A commit that touches no claim", *compared(beside, unchanged, "unchanged")
    yield "A commit that touches a claim", *compared(touching, unchanged, "unchanged")
    yield "An edited note", *compared(edit, unchanged, "unchanged")


def corpus_rows(args, package, scratch):
    costs = list(corpus_costs(args, package, scratch))
    peer, first, *later = map(total, zip(*costs, strict=True))
    yield f"docrot on {len(costs)} repositories", str(peer), ""
    yield "First run, empty state", *compared(first, peer, "docrot")
    yield "Nothing changed", *compared(later[0], peer, "docrot")
    yield from changed_rows(*later)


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
    _, base, processes = generated(package, scratch, small)
    yield f"First run on {described(small)}", f"{base}, {processes} git processes", ""
    for name, count in FULL_SIZE.items():
        _, cost, processes = generated(package, scratch, small | {name: count})
        measured, ratio = compared(cost, base, "that")
        yield f"Ten times the {name}", f"{measured}, {processes} git processes", ratio


def large_rows(_, package, scratch):
    subject, first, _ = generated(package, scratch, FULL_SIZE)
    yield f"First run on {described(FULL_SIZE)}", str(first), ""
    later = subject.later_runs(repeats=2)
    yield "Nothing changed", str(later[0]), ""
    yield from changed_rows(*later)


def url_rows(_, package, scratch):
    environment = {**os.environ, "PYTHONPATH": str(package)}
    command = [sys.executable, HERE / "urls.py"]
    done = subprocess.run(command, cwd=scratch, env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"benchmarks/urls.py failed: {done.stdout}{done.stderr}")
    seconds = done.stdout.partition("(")[0].removeprefix("first run:").strip()
    yield "500 URLs on 50 loopback hosts", seconds, ""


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
    print("| Work | Measured | Ratio |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        package = freeze_package(scratch)
        for part in args.only or [name for name in PARTS if has_corpus or name != "corpus"]:
            for cells in PARTS[part](args, package, scratch):
                print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
