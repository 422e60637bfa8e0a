"""The pinned repositories of ../repositories.tsv: their split, and a checkout of each.

    python benchmarks/verdicts/repositories.py --clones DIR --trees DIR [--split train dev]

Each clone is a folder OWNER+NAME (or OWNER+NAME/repo) with its history; bare is fine.
"""

import argparse
import csv
import hashlib
import subprocess
from pathlib import Path
from typing import NamedTuple

TABLE = Path(__file__).parent.parent / "repositories.tsv"
SPLITS = ("train", "dev", "test")


class Pinned(NamedTuple):
    repo: str  # OWNER/NAME on GitHub
    commit: str
    split: str

    @property
    def folder(self):
        return self.repo.replace("/", "+")


def git(repo, *args, check=True):
    done = subprocess.run(["git", "-C", str(repo), *args], capture_output=True, check=check)
    return done.stdout.decode(errors="replace")


def split_of(owner, tuned_on=False):
    """By owner, because one person's repositories share their templates and their habits."""
    place = int(hashlib.sha256(f"split:{owner.lower()}".encode()).hexdigest(), 16) % 100
    if 60 <= place < 75:
        return "dev"
    return "train" if place < 60 or tuned_on else "test"


def pinned(splits=SPLITS):
    with TABLE.open(encoding="utf-8", newline="") as table:
        rows = [Pinned(**row) for row in csv.DictReader(table, delimiter="\t")]
    return [row for row in rows if row.split in splits]


def clone_of(row, clones):
    clone = clones / row.folder
    return clone / "repo" if (clone / "repo").is_dir() else clone


def checkout(row, clones, trees):
    """A work tree at the pinned commit, with no ref to any later commit."""
    tree = trees.resolve() / row.folder
    if tree.exists():
        return tree
    source = clone_of(row, clones)
    objects = git(source, "rev-parse", "--path-format=absolute", "--git-path", "objects")
    draft = trees / f".{row.folder}"
    draft.mkdir(parents=True, exist_ok=True)
    git(draft, "init", "-q", "-b", "main")
    (draft / ".git/objects/info/alternates").write_text(objects)
    git(draft, "update-ref", "HEAD", row.commit)
    git(draft, "read-tree", "--reset", "HEAD")
    git(draft, "checkout-index", "-afu", check=False)  # a clone may lack its largest blobs
    return draft.rename(tree)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clones", type=Path, required=True)
    parser.add_argument("--trees", type=Path, required=True)
    parser.add_argument("--split", nargs="+", choices=SPLITS, default=SPLITS)
    args = parser.parse_args()
    for row in pinned(args.split):
        print(checkout(row, args.clones.resolve(), args.trees.resolve()))


if __name__ == "__main__":
    main()
