"""Recall on references that maintainers corrected themselves.

Finds commits that replace a reference in a committed note, where the old name had already left the
repository, and checks the note at the commit before. Needs no labels.

    python benchmarks/corrections.py CLONE...
"""

import argparse
import difflib
import json
import re
import sys
from collections import Counter
from pathlib import Path

from harness import check, clone_into, git, scratch

NOTES = ["*CLAUDE.md", "*AGENTS.md", ".claude/memory", ".claude/rules", ".serena", "memory-bank"]
NOT_CODE = [":!*.md", ":!*.mdc", ":!*.txt", ":!*lock*"]
NAME = re.compile(r"[\w./-]{6,}", re.ASCII)
FILE = re.compile(r"\w/\w.*[/.]|\w\.[a-z]{2,5}$")
IDENTIFIER = re.compile(r"(?=\w*(?:[a-z][A-Z]|\w_\w))\w+|--[\w-]+")
COMMITS_A_REPOSITORY = 6
NAMES_A_COMMIT = 4


def edited_hunks(repo, commit):
    """(note, its text afterwards, first line before, lines removed, lines added)"""
    diff = git(repo, "show", "-U0", "--format=", "--diff-filter=M", commit, "--", *NOTES)
    for part in diff.split("\ndiff --git"):
        note = re.search(r"^\+\+\+ b/(.*\.md)$", part, re.M)
        after = git(repo, "show", f"{commit}:{note[1]}") if note else ""
        for hunk in re.split(r"^@@ -", part, flags=re.M)[1:] if note else ():
            removed, added = (
                [line[1:] for line in hunk.split("\n") if line.startswith(sign)] for sign in "-+"
            )
            yield note[1], after, int(re.match(r"\d+", hunk)[0]), removed, added


def replaced_names(repo, commit):
    """(note, line number, name) for names that a small edit of their line took out of the note."""
    for note, after, first, removed, added in edited_hunks(repo, commit):
        for number, line in enumerate(removed[:30], first):
            if difflib.get_close_matches(line, added[:30], 1, 0.7):
                names = {name.rstrip(".") for name in NAME.findall(line)}
                yield from ((note, number, n) for n in sorted(names) if n not in after)


def had_left(repo, commit, name, paths, former_paths):
    if FILE.search(name):
        tail = "/" + name.strip("/").removeprefix("./")
        now, ever = (any(f"{tail}/" in f"/{p}/" for p in each) for each in (paths, former_paths))
        return ever and not now
    if not IDENTIFIER.fullmatch(name) or any(name in path for path in paths):
        return False
    if git(repo, "grep", "-lwFI", "-e", name, commit, "--", *NOT_CODE):
        return False
    pickaxe = ("--pickaxe-regex", f"-S(^|[^A-Za-z0-9_]){name}([^A-Za-z0-9_]|$)")
    return bool(git(repo, "log", "-1", "--format=%h", *pickaxe, commit, "--", *NOT_CODE))


def corrections(repo):
    found = []
    for commit in git(repo, "log", "--no-merges", "--format=%H", "-n200", "--", *NOTES).split():
        names = list(replaced_names(repo, commit))
        names = [row for row in names if FILE.search(row[2]) or IDENTIFIER.fullmatch(row[2])][:12]
        if not names:
            continue
        before = f"{commit}^"
        paths = git(repo, "ls-tree", "-r", "--name-only", before).splitlines()
        former = set(
            git(repo, "log", "--name-only", "--no-renames", "--format=", before).split("\n")
        )
        rows = [row for row in names if had_left(repo, before, row[2], paths, former)]
        found += [(before, rows[:NAMES_A_COMMIT])] if rows else []
        if len(found) == COMMITS_A_REPOSITORY:
            break
    return found


def score(repo, cases, show):
    counts = Counter()
    with scratch() as folder:
        tree = clone_into(folder, repo)
        for commit, rows in cases:
            notes = sorted({row[0] for row in rows})
            git(tree, "checkout", "-qf", commit)
            claims = check(tree, folder, *(f"--memory={tree / note}" for note in notes))["claims"]
            for note, line, name in rows:
                near = [c for c in claims if (c["file"], c["line"]) == (note, line)]
                near = [c for c in near if name in c["text"] or c["text"] in name]
                caught = any(claim["verdict"] == "stale" for claim in near)
                counts[caught] += 1
                if show and not caught:
                    said = [(c["verdict"], c["message"]) for c in near]
                    print(f"  missed {commit[:8]} {note}:{line} {name} {said[:1]}")
                    print("   ", (tree / note).read_text().split("\n")[line - 1][:200])
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument("--cases", type=Path, help="a JSON file that keeps the mined cases")
    parser.add_argument("--show", action="store_true", help="list the misses")
    args = parser.parse_args()
    mined = json.loads(args.cases.read_text()) if args.cases and args.cases.exists() else {}
    total = Counter()
    for repo in args.clones:
        if repo.name not in mined:
            mined[repo.name] = corrections(repo)
            if args.cases:
                args.cases.write_text(json.dumps(mined))
        if mined[repo.name]:
            counts = score(repo, mined[repo.name], args.show)
            print(f"{repo.name}: {counts[True]}/{counts.total()}", flush=True)
            total += counts
    print(f"found {total[True]} of {total.total()} corrected references")


if __name__ == "__main__":
    sys.exit(main())
