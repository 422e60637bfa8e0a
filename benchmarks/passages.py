"""How well findings single out the passages that maintainers went on to correct.

    python benchmarks/passages.py mine    --trees DIR --split dev > sheet.txt
    python benchmarks/passages.py measure --trees DIR --split dev --work DIR
    python benchmarks/passages.py sample  --trees DIR --split dev --work DIR > sheet.txt
    python benchmarks/passages.py score   --trees DIR --split dev --work DIR

`mine` finds, in each small repository, the commits that touch only Markdown and rewrite the most
passages of an agent file. Whether a rewrite followed the code or only improved the wording is read
from its sheet, and kept in passages.tsv.
`measure` checks that note at the commit before. `sample` prints `changed` passages at the pinned
commits that passages-sample.tsv lacks, to be judged against the code, and `score` counts its
labels. Trees come from verdicts/repositories.py.
"""

import argparse
import csv
import json
import random
import re
from collections import Counter, defaultdict
from difflib import SequenceMatcher
from fnmatch import fnmatchcase
from pathlib import Path

from harness import check, scratch
from verdicts.repositories import git, pinned

from verifier import config
from verifier.memory.wording import blocks_by_line, likeness
from verifier.model import Project
from verifier.report.passages import passage_at
from verifier.run.live import look_at

LABELS = Path(__file__).with_suffix(".tsv")
SAMPLE_LABELS = LABELS.with_name("passages-sample.tsv")
SPLITS = ("train", "dev", "wording", "test")
MINED = ("*CLAUDE.md", "*AGENTS.md", "*.claude/rules/*.md", "*memory/*.md", "*memories/*.md")
MOST_COMMITS, MOST_FILES = 1000, 1500
COMMITS_READ, COMMITS_KEPT = 60, 10
REWRITES = range(1, 21)  # more is a new note
SAME_PASSAGE = 0.5
SAMPLE_A_REPOSITORY = 8


def small(trees, split):
    for row in pinned([split]):
        tree = trees / row.folder
        if (
            tree.is_dir()
            and git(tree, "ls-tree", "-r", "HEAD").count("\n") <= MOST_FILES
            and int(git(tree, "rev-list", "--count", "HEAD")) <= MOST_COMMITS
        ):
            yield row, tree


def of_notes_alone(tree):
    """(commit, subject, file, old blob, new blob)"""
    options = ("--no-merges", "--no-renames", "--full-diff", "--raw", "--format=%x00%H %s")
    for entry in git(tree, "log", *options, "--", *MINED, check=False).split("\0")[1:]:
        head, *rows = filter(None, entry.split("\n"))
        commit, _, subject = head.partition(" ")
        if all(row.endswith(".md") for row in rows):
            for _, mode, old, new, status, file in (row.split(None, 5) for row in rows):
                is_note = any(fnmatchcase(file, pattern) for pattern in MINED)
                if status == "M" and is_note and mode != "120000":
                    yield commit, subject, file, old, new


def rewrites(before, after):
    """{line: the edit}, of the passages that lost words and are still recognisable."""
    old, new = blocks_by_line(before), blocks_by_line(after).values()
    kept, were = {block.key for block in new}, {block.key for block in old.values()}
    added = [block.text for block in new if block.key not in were]
    gone = {line: block.text for line, block in old.items() if block.key not in kept}
    found = {}
    for line, text in gone.items() if len(gone) * len(added) < 3000 else ():
        alike, successor = max(((likeness(text, t, besides=""), t) for t in added), default=(0, ""))
        lost = set(re.findall(r"\w+", text.lower())) - set(re.findall(r"\w+", successor.lower()))
        if alike >= SAME_PASSAGE and lost and not old[line].source.startswith("#"):
            found[line] = (text, successor)
    return found


def word_diff(before, after):
    old, new, parts = before.split(), after.split(), []
    for step, a, b, c, d in SequenceMatcher(None, old, new).get_opcodes():
        if step == "equal":
            parts += old[a:b] if b - a < 10 else [*old[a : a + 4], "…", *old[b - 4 : b]]
        else:
            parts.append(f"[{' '.join(old[a:b])[:90]} → {' '.join(new[c:d])[:70]}]")
    return " ".join(parts)[:400]


def mine(args):
    for row, tree in small(args.trees, args.split):
        found = []
        for commit, subject, file, *blobs in list(of_notes_alone(tree))[:COMMITS_READ]:
            edits = rewrites(*(git(tree, "cat-file", "blob", blob, check=False) for blob in blobs))
            if len(edits) in REWRITES:
                found.append((commit, subject, file, edits))
        found.sort(key=lambda each: -len(each[3]))
        for commit, subject, file, edits in found[:COMMITS_KEPT]:
            print(f"## {row.repo} {commit[:12]} {file} {subject}")
            for line, pair in edits.items():
                print(line, word_diff(*pair), flush=True)


def checked(tree, ref, work, file):
    """The report's entries for that note, kept in `work`."""
    kept = work / f"{tree.name} {ref} {file}.json".replace("/", "+")
    work.mkdir(parents=True, exist_ok=True)
    if not kept.exists():
        folders = {"state_dir": work / "state", "cache_dir": work / "cache"}
        settings = config.load(None, {"repo": tree, "offline": True, **folders})
        with look_at(Project(tree, tree.name, tree.name, ref=ref), settings) as live:
            document = live.check([note for note in live.notes if note.file == file])
        kept.write_text(json.dumps(document["notes"]), encoding="utf-8")
    return json.loads(kept.read_text(encoding="utf-8"))


def labelled(labels, split):
    with labels.open(encoding="utf-8", newline="") as table:
        return [row for row in csv.DictReader(table, delimiter="\t") if row["split"] == split]


def measure(args):
    states = {True: Counter(), False: Counter()}
    cases = labelled(LABELS, args.split)
    for case in cases:
        tree = args.trees / case["repo"].replace("/", "+")
        for note in checked(tree, f"{case['commit']}^", args.work, case["file"]):
            corrected = [passage_at(note["passages"], int(n)) for n in case["lines"].split()]
            for passage in note["passages"]:
                states[passage in corrected][passage["state"]] += 1
    print(f"{len(cases)} commits in {len({case['repo'] for case in cases})} repositories")
    for name, counts in (("corrected", states[True]), ("other", states[False])):
        found = counts["stale"] + counts["changed"] + counts["suspect"]
        share = f"{found} of {counts.total()} ({found / counts.total():.1%})"
        print(f"{name} passages with a finding: {share} {dict(counts)}")


def all_notes(tree, work):
    """The report's entries for every note, kept in `work`."""
    kept = work / f"{tree.name}.json"
    work.mkdir(parents=True, exist_ok=True)
    if not kept.exists():
        with scratch() as folder:
            document = check(tree.resolve(), folder, "--allow-no-notes")
        kept.write_text(json.dumps(document), encoding="utf-8")
    return json.loads(kept.read_text(encoding="utf-8"))["notes"]


def changed_in(notes):
    """{(file, first line, last line): problems}, of the passages that no stale claim gives away."""
    found = defaultdict(list)
    for note in notes:
        for problem in (p for p in note["problems"] if p["code"] == "code-changed"):
            passage = passage_at(note["passages"], problem["line"])
            if passage["state"] == "changed":
                found[note["file"], passage["line"], passage["end_line"]].append(problem)
    return found


def drawn(args):
    """(repository, passage, problems, label or None)"""
    rows = labelled(SAMPLE_LABELS, args.split)
    labels = {(row["repo"], row["file"], int(row["line"])): row["needs_rewriting"] for row in rows}
    for row in pinned([args.split]):
        found = changed_in(all_notes(args.trees / row.folder, args.work))
        count = min(SAMPLE_A_REPOSITORY, len(found))
        for place in sorted(random.Random(row.repo).sample(sorted(found), count)):
            line = min(problem["line"] for problem in found[place])
            yield row, place, found[place], labels.get((row.repo, place[0], line))


def sample(args):
    for row, (file, first, last), problems, label in drawn(args):
        if label is None:
            lines = git(args.trees / row.folder, "show", f"{row.commit}:{file}").split("\n")
            problem = min(problems, key=lambda problem: problem["line"])
            print(f"## {row.repo} {file}:{problem['line']} {problem['grounds']['score']}")
            diffs = [hunk["diff"] for hunk in problem["grounds"]["hunks"]]
            print(*lines[first - 1 : last], problem["message"], *diffs, "", sep="\n")


def score(args):
    cases = [(row.repo, label) for row, _, _, label in drawn(args)]
    counts = Counter(label for _, label in cases)
    print(f"{len(cases)} changed passages in {len({repo for repo, _ in cases})} repositories")
    judged = counts["yes"] + counts["no"]
    print(f"{counts['yes']} of {judged} need rewriting, {counts[None]} without a label")


def main():
    steps = {"mine": mine, "measure": measure, "sample": sample, "score": score}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=steps)
    parser.add_argument("--trees", type=Path, required=True)
    parser.add_argument("--split", choices=SPLITS, default="wording")
    parser.add_argument("--work", type=Path, default=Path("passages-work"))
    args = parser.parse_args()
    steps[args.step](args)


if __name__ == "__main__":
    main()
