"""Precision of the alarms about statements (counts, lists, absences, routes and so on).

    python benchmarks/statements.py run    --trees DIR --runs DIR [--aged] [OWNER+NAME...]
    python benchmarks/statements.py sample --trees DIR --runs DIR [--aged]
    python benchmarks/statements.py score  --runs DIR [--aged]

`run` checks the repositories of --split, by default `test`. With --aged it checks their first notes
instead, as copies outside git that nobody has kept up. `sample` prints the alarms that
statements.tsv lacks.
"""

import argparse
import csv
import json
import os
import re
from collections import Counter, defaultdict
from pathlib import Path

from harness import check, git, scratch

HERE = Path(__file__).parent
NOTE = re.compile(
    r"(?:CLAUDE|AGENTS|GEMINI)\.md|\.github/copilot-instructions\.md"
    r"|(?:\.claude/(?:agent-memory|memory|rules)|\.serena/memories|memory-bank)/.*\.md"
)
KINDS = ("route", "count", "list", "absence", "dependency", "agent-tool")
BY_REASON = {
    "command": r"manager-changed|(?:package|feature|extra|group|module|service|lane|flag)-re\w+",
    "value": r"quantity-changed|port-changed|prop-removed|line-shifted",
}
MOST_NOTES = 15
A_KIND_A_REPOSITORY = 5


def rows_of(name):
    with (HERE / name).open(encoding="utf-8", newline="") as table:
        return list(csv.DictReader(table, delimiter="\t"))


def kind_of(claim):
    if claim["kind"] in KINDS:
        return claim["kind"]
    return next((k for k, reason in BY_REASON.items() if re.fullmatch(reason, claim["reason"])), "")


def first_notes(tree):
    """The oldest notes, each with the commit that added it and that commit's time."""
    log = git(tree, "log", "--reverse", "--diff-filter=A", "--name-only", "--format=@%H %ct")
    found = {}
    for line in log.splitlines():
        if re.fullmatch(r"@\w{40} \d+", line):
            commit, time = line[1:].split()
        elif NOTE.fullmatch(line) and len(found) < MOST_NOTES:
            found.setdefault(line, (commit, int(time)))
    return found


def check_aged(tree, folder):
    notes = first_notes(tree)
    for path, (commit, time) in notes.items():
        copy = folder / "notes" / path
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_text(git(tree, "show", f"{commit}:{path}"), encoding="utf-8")
        os.utime(copy, (time + 1, time + 1))
    if not notes:
        return {"claims": [], "notes": []}
    result = check(tree, folder, *(f"--memory={folder / 'notes' / path}" for path in notes))
    for claim in result["claims"]:
        claim["file"] = claim["file"].removeprefix(f"{folder}/notes/")
    return result


def run(args):
    repos = [r["repo"] for r in rows_of("repositories.tsv") if r["split"] == args.split]
    args.runs.mkdir(parents=True, exist_ok=True)
    for name in args.names or (repo.replace("/", "+") for repo in repos):
        tree = (args.trees / name).resolve()
        with scratch() as folder:
            found = (
                check_aged(tree, folder) if args.aged else check(tree, folder, "--allow-no-notes")
            )
        if found["notes"]:
            (args.runs / f"{name}.json").write_text(json.dumps(found))


def alarms(args):
    """Spread evenly over a repository's alarms of one kind, each with its key in the labels."""
    for path in sorted(args.runs.glob("*.json")):
        by_kind = defaultdict(list)
        for claim in json.loads(path.read_text())["claims"]:
            if claim["verdict"] == "stale" and kind_of(claim):
                by_kind[kind_of(claim)].append(claim)
        for kind, claims in by_kind.items():
            count = min(len(claims), A_KIND_A_REPOSITORY)
            for claim in (claims[n * len(claims) // count] for n in range(count)):
                notes, repo = "aged" if args.aged else "current", path.stem.replace("+", "/")
                place = (claim["file"], str(claim["line"]), str(claim["column"]))
                yield (notes, repo, *place, kind), claim


def labels():
    return {tuple(row.values())[:6]: row["true"] == "yes" for row in rows_of("statements.tsv")}


def sample(args):
    known = labels()
    for key, claim in alarms(args):
        if key not in known:
            tree, file = args.trees / key[1].replace("/", "+"), claim["file"]
            commit = first_notes(tree)[file][0] if args.aged else "HEAD"
            lines = git(tree, "show", f"{commit}:{file}").split("\n")[: claim["line"]] or [""]
            heading = next((line for line in reversed(lines) if line.startswith("#")), "")
            print("\t".join(key))
            print(f"  {heading[:50]} / {lines[-1][max(0, claim['column'] - 100) :][:220].strip()}")
            subject = (claim["broke_at"] or {}).get("subject", "")
            print(f"  [{claim['text'][:40]}] {claim['message'][:170]} / {subject[:70]}")


def score(args):
    known, counts = labels(), defaultdict(Counter)
    for key, _ in alarms(args):
        for kind in (key[-1], "all"):
            counts[kind][known.get(key)] += 1
    print(f"{len(list(args.runs.glob('*.json')))} repositories")
    for kind, count in sorted(counts.items()):
        judged = count[True] + count[False]
        print(f"{kind:12} {count[True]}/{judged} true, {count[None]} without a label")


def main():
    commands = {"run": run, "sample": sample, "score": score}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=commands)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--trees", type=Path, help="from verdicts/repositories.py")
    parser.add_argument("--runs", type=Path, required=True, help="keeps each run's JSON")
    parser.add_argument("--split", choices=("train", "dev", "wording", "test"), default="test")
    parser.add_argument("--aged", action="store_true")
    args = parser.parse_intermixed_args()
    if args.command != "score" and args.trees is None:
        parser.error(f"{args.command} needs --trees")
    commands[args.command](args)


if __name__ == "__main__":
    main()
