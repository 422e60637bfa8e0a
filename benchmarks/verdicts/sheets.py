"""Draws blind labelling sheets. GUIDE.md says how to label them, and labels.py merges the answers.

    python benchmarks/verdicts/sheets.py --trees DIR... --runs DIR... --work DIR

A run is OWNER+NAME.json, the output of `verify-memory now --offline --format json`. Sheets that
exist are never redrawn: another call adds sheets for the repositories that have none yet.
"""

import argparse
import hashlib
import json
import random
import re
from itertools import groupby
from pathlib import Path

from candidates import MOST_NOTES, candidates
from repositories import pinned

ROWS_A_SHEET = 150
ROWS_AGAIN = 300
TEST_ENOUGH = 40  # a test repository gives whole notes until it has this many that are gone
TEST_CAPS = {"gone": 50, "namesake": 8, "never": 3}
TRAIN_CAPS = {"gone": 22, "gone, hard": 40, "namesake": 4, "never": 3}
WORK_RECORD = re.compile(r"agent-memory|(?<!\w)memory|handoff|\d{3}", re.IGNORECASE)
NOT_ENGLISH = re.compile(r"[^\W\x00-\x7f]")


def lines_of(tree, note):
    return (tree / note).read_text(encoding="utf-8-sig", errors="replace").split("\n")


def is_hard(tree, row):
    """Work records, templates and other languages are what rules read worst."""
    above = lines_of(tree, row["file"])[: row["line"]]
    fenced = sum(line.lstrip().startswith("```") for line in above) % 2
    template = fenced and not re.search("[├└]", above[-1])
    return template or WORK_RECORD.search(row["file"]) or NOT_ENGLISH.search(above[-1])


def draw(repository, tree, found):
    """A uniform sample of each stratum. A row's weight is the number of rows that it stands for."""
    test, strata, notes = repository.split == "test", {}, 0
    for note in found["notes"][:MOST_NOTES]:
        if test and len(strata.get("gone", ())) >= TEST_ENOUGH:
            break
        notes += 1
        for row in (row for row in found["rows"] if row["file"] == note):
            hard = not test and row["stratum"] == "gone" and is_hard(tree, row)
            strata.setdefault("gone, hard" if hard else row["stratum"], []).append(row)
    rows = []
    for stratum, members in strata.items():
        size = min(len(members), (TEST_CAPS if test else TRAIN_CAPS)[stratum])
        for row in random.Random(repository.repo).sample(members, size):
            place = f"{repository.repo}:{row['file']}:{row['line']}:{row['column']}"
            rows.append(
                row
                | {"id": hashlib.sha256(place.encode()).hexdigest()[:8], "repo": repository.repo}
                | {"split": repository.split, "weight": round(len(members) / size, 2)}
                | {"note_weight": round(len(found["notes"]) / notes, 2), "tree": str(tree)}
            )
    return sorted(rows, key=position)


def position(row):
    return row["repo"], row["file"], row["line"], row["column"]


def indent(line):
    return re.match(r"[\s│├└─]*", line).end()


def context(lines, at):
    """The indexes of what frames a line: headings, parents, a lead-in and its neighbours."""
    shown, headings, fence = {at - 1, at, at + 1}, {}, None
    for index, line in enumerate(lines[:at]):
        if line.lstrip().startswith("```"):
            fence = index if fence is None else None
        elif fence is None and (marks := re.match(r"#+ ", line)):
            headings = {n: i for n, i in headings.items() if n < marks.end()} | {marks.end(): index}
    start, depth = at, indent(lines[at])
    while start and (start > (at if fence is None else fence) or lines[start - 1].strip()):
        start -= 1
        if lines[start].strip() and indent(lines[start]) < depth:
            shown.add(start)
            depth = indent(lines[start])
    lead_in = [index for index in range(start) if lines[index].strip()][-1:]
    if re.match(r"\s*(?:[-*|`]|\d+\.)", lines[start]):
        shown.update(lead_in)
    return shown | {start, *headings.values()} | (set() if fence is None else {fence})


def marked(line, rows):
    """The line with its references in brackets, and long stretches far from them cut."""
    parts, end = [], 0
    for row in rows:
        start = max(end, row["column"] - 1)
        between, stop = line[end:start], max(start, row["column"] - 1 + len(row["text"]))
        parts.append(between if len(between) < 300 else f"{between[:100]} … {between[-190:]}")
        parts.append(f"⟦{line[start:stop]}⟧")
        end = stop
    return "".join(parts) + line[end : end + 170]


def note_text(rows):
    lines = lines_of(Path(rows[0]["tree"]), rows[0]["file"])
    opening = [i for i, line in enumerate(lines[:12]) if re.search(r"\w", line)]
    about = [i for i in opening if re.match(r"\s*(?:description|type):", lines[i])]
    shown = set(about or opening[:2]).union(*(context(lines, row["line"] - 1) for row in rows))
    text = [f"\n=== {rows[0]['repo'].partition('/')[2]}: {rows[0]['file']}"]
    for index in sorted(shown & set(range(len(lines)))):
        here = [row for row in rows if row["line"] == index + 1]
        if lines[index].strip():
            line = marked(lines[index], here) if here else lines[index][:130]
            text.append(f"{index + 1}|{re.sub(r'(?<=[^ │]) {3,}(?=[^ │├└])', ' ', line)}")
        text.extend(f"  @{row['id']} ⟦{row['text']}⟧ {row['facts']}" for row in here)
    return "\n".join(text)


def write_sheet(path, rows):
    notes = groupby(sorted(rows, key=position), lambda row: position(row)[:2])
    text = "\n".join(note_text(list(group)) for _, group in notes)
    path.write_text(f"{path.stem}: {len(rows)} rows\n{text}\n", encoding="utf-8")


def add_sheets(folder, name, rows):
    first = len(list(folder.glob(f"{name}-*.txt"))) + 1
    count = max(round(len(rows) / ROWS_A_SHEET), 1) if rows else 0
    for n in range(count):
        part = rows[n * len(rows) // count : (n + 1) * len(rows) // count]
        write_sheet(folder / f"{name}-{first + n:02}.txt", part)


def find(folders, name):
    return next((folder / name for folder in folders if (folder / name).exists()), None)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trees", type=Path, nargs="+", required=True)
    parser.add_argument("--runs", type=Path, nargs="*", default=[])
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--again", action="store_true", help="also draw the second labelling")
    args = parser.parse_args()
    sheets, key = args.work / "sheets", args.work / "key.json"
    for folder in (sheets, args.work / "candidates", args.work / "answers"):
        folder.mkdir(parents=True, exist_ok=True)
    old, new = json.loads(key.read_text()) if key.exists() else [], []
    drawn = {row["repo"] for row in old}
    for repository in (row for row in pinned() if row.repo not in drawn):
        tree, name = find(args.trees, repository.folder), f"{repository.folder}.json"
        kept = args.work / "candidates" / name
        if not kept.exists() and (run := find(args.runs, name)):
            kept.write_text(json.dumps(candidates(tree, json.loads(run.read_bytes())["claims"])))
        if kept.exists():
            new += draw(repository, tree, json.loads(kept.read_text()))
    add_sheets(sheets, "train", [row for row in new if row["split"] != "test"])
    add_sheets(sheets, "test", [row for row in new if row["split"] == "test"])
    key.write_text(json.dumps(rows := old + new))
    if args.again:
        write_sheet(sheets / "again.txt", random.Random(0).sample(rows, min(len(rows), ROWS_AGAIN)))
    print(
        f"{len(new)} new rows; {len(rows)} from {len({row['repo'] for row in rows})} repositories"
    )


if __name__ == "__main__":
    main()
