"""Labelled references, joined with what the product observes of them."""

import csv
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

LABELS = Path(__file__).parent / "labels"


class Label(NamedTuple):
    repo: str
    file: str
    line: int
    column: int
    length: int
    label: str
    once_held: bool
    weight: float
    successor: str

    @property
    def owner(self):
        return self.repo.partition("/")[0].lower()

    def overlap(self, column, length):
        """Shared characters over covered characters."""
        start, end = self.column, self.column + self.length
        shared = min(end, column + length) - max(start, column)
        return max(0, shared) / (max(end, column + length) - min(start, column))


def labels_by_repository(names):
    found = defaultdict(list)
    for name in names:
        with (LABELS / f"{name}.tsv").open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file, delimiter="\t"):
                place = (int(row[key]) for key in ("line", "column", "length"))
                facts = (row.get("once_held") == "1", float(row.get("weight", 1)))
                label = (row["repo"], row["file"], *place, row["label"], *facts)
                found[row["repo"]].append(Label(*label, row.get("successor", "-")))
    return found


def closest(label, claims):
    """Of claims as (line, column, length, anything), the one that the label is about."""
    near = [each for each in claims if each[0] == label.line and label.overlap(*each[1:3]) >= 0.15]
    return max(near, key=lambda each: label.overlap(*each[1:3]))[3] if near else None
