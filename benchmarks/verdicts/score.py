"""Scores the verdicts on a labelled split, in git and outside it.

    python benchmarks/verdicts/score.py --clones DIR --work DIR [--split test] [--runs DIR]

`--runs` also scores another build, from its `now --format json` output in OWNER+NAME.json.
Rows count by their sampling weight. Intervals hold 90% of resamplings of whole repositories.
"""

import argparse
import json
import pickle
import random
from collections import Counter, defaultdict
from pathlib import Path

from examples import closest, labels_by_repository
from observe import observe_each_way
from repositories import checkout, pinned

from verifier.verdict.decide import decide

FIGURES = {
    "precision": ("true", "alarms"),
    "recall": ("found", "rot"),
    "true from confidence 0.9": ("sure and true", "sure"),
    "suspects that are stale": ("true suspects", "suspects"),
    "suggestions right": ("right", "offered"),
    "suggestions right, where the label has one": ("right", "offered and known"),
}


def as_claims(note, observed, context):
    """As in the JSON output."""
    return [
        {"file": note.file, "line": claim.line, "column": claim.column, "text": claim.text}
        | {key: getattr(answer, key) for key in ("verdict", "suggestion", "confidence")}
        for (claim, _, _), answer in zip(observed, decide(observed, context), strict=True)
        if answer
    ]


def tally(labels, claims):
    by_file, counts = defaultdict(list), Counter()
    for claim in (each for each in claims if each["verdict"] in ("stale", "suspect")):
        by_file[claim["file"]].append((claim["line"], claim["column"], len(claim["text"]), claim))
    for label in (each for each in labels if each.label != "unclear"):
        claim, true = closest(label, by_file[label.file]) or {}, label.label == "stale"
        alarm, suspect = (claim.get("verdict") == verdict for verdict in ("stale", "suspect"))
        sure = alarm and (claim.get("confidence") or 0) >= 0.9
        offered = (claim.get("suggestion") or "").rstrip("/") if alarm and true else ""
        successor = label.successor.rstrip("/")
        facts = {
            "alarms": alarm,
            "true": alarm and true,
            "rot": true and label.once_held,
            "found": alarm and true and label.once_held,
            "sure": sure,
            "sure and true": sure and true,
            "suspects": suspect,
            "true suspects": suspect and true,
            "offered": offered,
            "offered and known": offered and successor != "-",
            "right": offered
            and (f"{offered}/".startswith(f"{successor}/") or successor.endswith(f".{offered}")),
        }
        counts.update({fact: label.weight for fact, holds in facts.items() if holds})
    return counts


def print_figures(title, tallies):
    print(title)
    total, chance = sum(tallies, Counter()), random.Random(0)
    samples = [sum(chance.choices(tallies, k=len(tallies)), Counter()) for _ in range(1000)]
    for name, (part, whole) in FIGURES.items():
        if total[whole]:
            shares = sorted(each[part] / each[whole] for each in samples if each[whole])
            low, high = shares[len(shares) // 20], shares[-1 - len(shares) // 20]
            counts = f"{total[part]:.0f}/{total[whole]:.0f}"
            print(f"  {name}: {total[part] / total[whole]:.1%} ({counts}), {low:.0%} to {high:.0%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clones", type=Path, required=True, help="folder of OWNER+NAME clones")
    parser.add_argument("--work", type=Path, required=True, help="for checkouts and results")
    parser.add_argument("--split", default="test", choices=("test", "dev", "train", "corpus"))
    parser.add_argument("--runs", type=Path)
    args = parser.parse_args()
    labelled, tallies = labels_by_repository((args.split,)), defaultdict(list)
    for row in (row for row in pinned() if row.repo in labelled):
        labels, kept = labelled[row.repo], args.work / f"{row.folder}.verdicts"
        if not kept.exists():
            tree = checkout(row, args.clones.resolve(), args.work.resolve() / "trees")
            files = {label.file for label in labels}
            kept.write_bytes(pickle.dumps(observe_each_way(tree, files, args.work, as_claims)))
        for dating, notes in pickle.loads(kept.read_bytes()).items():
            tallies[dating].append(tally(labels, [claim for each in notes for claim in each]))
        if args.runs:
            claims = json.loads((args.runs / f"{row.folder}.json").read_bytes())["claims"]
            tallies["the other build, in git"].append(tally(labels, claims))
    for title, each in tallies.items():
        print_figures(f"{title}: {len(each)} repositories", each)


if __name__ == "__main__":
    main()
