"""Merges the answers to the sheets into labels/, and prints the second labelling's agreement.

python benchmarks/verdicts/labels.py --work DIR
"""

import argparse
import csv
import json
import sys
from collections import Counter
from pathlib import Path

from repositories import SPLITS

FOLDER = Path(__file__).parent / "labels"
LABELS = ("stale", "historical", "hypothetical", "external", "fresh", "unclear")
COLUMNS = (
    *("repo", "file", "line", "column", "length", "kind", "label", "once_held", "stratum"),
    *("weight", "note_weight", "successor", "second_label"),
)


def read_answers(files, key):
    answers = {}
    for file in files:
        for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
            if not line.strip():
                continue
            row, label, successor, *_ = *line.lstrip("@ ").split(maxsplit=2), "-", "-"
            if row in key and label in LABELS:
                answers[row] = label, successor.strip()
            else:
                print(f"{file}:{number}: unknown row or label: {line}", file=sys.stderr)
    return answers


def write_labels(split, key, first, second):
    rows = [
        row
        | {"length": len(row["text"]), "once_held": int(row["once_held"])}
        | dict(zip(("label", "successor"), first[name], strict=True))
        | {"second_label": second.get(name, "-")[0]}
        for name, row in key.items()
        if row["split"].replace("wording", "train") == split and name in first
    ]
    with (FOLDER / f"{split}.tsv").open(encoding="utf-8", newline="") as file:
        drawn = {row["repo"] for row in rows}
        rows += [row for row in csv.DictReader(file, delimiter="\t") if row["repo"] not in drawn]
    rows.sort(key=lambda row: (row["repo"], row["file"], int(row["line"]), int(row["column"])))
    with (FOLDER / f"{split}.tsv").open("w", encoding="utf-8", newline="") as file:
        table = csv.DictWriter(
            file, COLUMNS, extrasaction="ignore", delimiter="\t", lineterminator="\n"
        )
        table.writeheader()
        table.writerows(rows)
    counts = dict(Counter(row["label"] for row in rows).most_common())
    print(f"{split}: {len(rows)} rows, {len({row['repo'] for row in rows})} repositories, {counts}")


def print_agreement(title, pairs):
    ones, others = Counter(a for a, _ in pairs), Counter(b for _, b in pairs)
    same = sum(a == b for a, b in pairs)
    chance = sum(ones[label] * others[label] for label in ones) / len(pairs) ** 2
    kappa = f"{(same / len(pairs) - chance) / (1 - chance):.2f}" if chance < 1 else "undefined"
    print(f"{title}: {same}/{len(pairs)} agree ({same / len(pairs):.1%}), Cohen's kappa {kappa}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, required=True)
    work = parser.parse_args().work
    key = {row["id"]: row for row in json.loads((work / "key.json").read_text())}
    files = sorted((work / "answers").glob("*.txt"))
    first = read_answers([file for file in files if not file.stem.startswith("again")], key)
    second = read_answers([file for file in files if file.stem.startswith("again")], key)
    for split in SPLITS:
        write_labels(split, key, first, second)
    print(f"{len(key) - len(first)} rows have no answer")
    if pairs := [(first[row][0], second[row][0]) for row in second if row in first]:
        print_agreement("All six labels", pairs)
    if clear := [(a == "stale", b == "stale") for a, b in pairs if "unclear" not in (a, b)]:
        print_agreement("Stale or not, where neither is unclear", clear)


if __name__ == "__main__":
    main()
