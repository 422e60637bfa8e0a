"""Recall on counts, lists, absences and routes that maintainers corrected themselves.

The note of the commit before is checked against the code of the correcting commit, since many
commits change both. Needs no labels, so a few of the mined edits are no corrections.

    python benchmarks/statement_corrections.py [--show] CLONE...
"""

import argparse
import difflib
import re
from collections import Counter
from pathlib import Path

from corrections import NOTES, edited_hunks
from harness import check, clone_into, git, scratch

COUNT = re.compile(r"(?<![\w.#-])(\d+) ((?:[A-Za-z-]+ ){0,2}?[A-Za-z]{3,}s)\b")
MEASURE = re.compile(r"(?i)(?:line|second|minute|hour|day|week|time|token|char|point|commit)s")
ITEMS = re.compile(r"`?[\w./-]+`?(?:, `?[\w./-]+`?){2,}")
ABSENCE = re.compile(
    r"(?i)\b(?:no [\w`./ -]{3,30} (?:yet|exists?|configured)|there (?:is|are) (?:currently )?no"
    r"|not (?:yet )?implemented|does(?: not|n't) exist yet)\b"
)
ROUTE = re.compile(r"\b(?:GET|POST|PUT|PATCH|DELETE)[ `|*]+(/[\w/:{}<>-]+)")
COMMITS_A_REPOSITORY = 3
A_KIND_A_COMMIT = 2


def items(line):
    return {item.strip("`.") for run in ITEMS.findall(line) for item in run.split(", ")}


def corrected_kind(old, new, note_after):
    """`new` is the added line that is most like `old`, if any is."""
    if (said := ABSENCE.search(old)) and said[0] not in note_after:
        return "absence"
    if not new:
        return None
    if (route := ROUTE.search(old)) and ROUTE.search(new) and route[1] not in note_after:
        return "route"
    numbers = {noun: number for number, noun in COUNT.findall(new) if not MEASURE.search(noun)}
    if any(numbers.get(noun, number) != number for number, noun in COUNT.findall(old)):
        return "count"
    is_closed = not re.search(r"\betc\b|\.\.\.|e\.g\.|such as", old)
    return "list" if is_closed and items(old) and items(old) < items(new) else None


def corrections(repo, commit):
    """(kind, note, line before the commit)"""
    for note, after, first, *sides in edited_hunks(repo, commit):
        removed, added = ([line[:399] for line in side] for side in sides)
        if len(removed) > 10:
            continue  # a rewrite
        for number, old in enumerate(removed, first):
            new = next(iter(difflib.get_close_matches(old, added[:20], 1, 0.7)), "")
            if kind := corrected_kind(old, new, after):
                yield kind, note, number


def mined(repo):
    found = []
    for commit in git(repo, "log", "--no-merges", "--format=%H", "-n60", "--", *NOTES).split():
        taken, rows = Counter(), []
        for row in corrections(repo, commit):
            taken[row[0]] += 1
            rows += [row] * (taken[row[0]] <= A_KIND_A_COMMIT)
        found += [(commit, rows)] if rows else []
        if len(found) == COMMITS_A_REPOSITORY:
            break
    return found


def score(repo, cases, show):
    counts = Counter()
    with scratch() as folder:
        tree = clone_into(folder, repo)
        for commit, rows in cases:
            notes = sorted({row[1] for row in rows})
            git(tree, "checkout", "-qf", f"{commit}^")
            git(tree, "read-tree", "-u", "--reset", commit)
            git(tree, "checkout", "HEAD", "--", *notes)
            claims = check(tree, folder, *(f"--memory={tree / note}" for note in notes))["claims"]
            for kind, note, line in rows:
                here = [
                    c for c in claims if (c["kind"], c["file"], c["line"]) == (kind, note, line)
                ]
                caught = any(claim["verdict"] in ("stale", "suspect") for claim in here)
                counts[kind, caught] += 1
                if show and not caught:
                    text = (tree / note).read_text(errors="replace").split("\n")[line - 1]
                    said = [(claim["verdict"], claim["message"][:60]) for claim in here]
                    print(f"  missed {kind} {commit[:8]} {note}:{line} {said}\n    {text[:220]}")
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument("--show", action="store_true", help="list the misses")
    args = parser.parse_args()
    total = Counter()
    for repo in args.clones:
        if cases := mined(repo):
            counts = score(repo, cases, args.show)
            print(repo.name, dict(counts), flush=True)
            total += counts
    for kind in ("count", "list", "absence", "route"):
        print(f"{kind}: found {total[kind, True]} of {total[kind, True] + total[kind, False]}")


if __name__ == "__main__":
    main()
