"""References labelled by their wording alone: if the thing were gone, would the note mislead?

Vanished references are rare, and any reference teaches how notes describe, recount and illustrate.

    python benchmarks/verdicts/wordings.py draw --clones DIR --work DIR    # sheets; see WORDINGS.md
    python benchmarks/verdicts/wordings.py merge --work DIR
"""

import argparse
import csv
import json
import pickle
import random
import re
from datetime import UTC, datetime
from pathlib import Path

from examples import LABELS
from mine import read_blobs
from repositories import clone_of, git, pinned
from sheets import context

from verifier.kinds.registry import finders
from verifier.memory.load import build_note, origin_of
from verifier.model import Form, Kind, NoteRefusedError, Project
from verifier.reading.claims import claims_of
from verifier.reading.mentions.shapes import has_extension, is_distinctive

NOTE = re.compile(r"(?i)(memor(y|ies)(-bank)?/.*|\.claude/rules/.*|CLAUDE|AGENTS|HANDOFF)\.md$")
ANSWERS = {"s": "stale", "h": "historical", "x": "hypothetical", "e": "external", "u": "unclear"}
NOTES_A_REPOSITORY, ROWS_A_NOTE, ROWS_A_REPOSITORY = 24, 3, 50
SHEET_LENGTH = 90_000  # characters


def read_notes(row, clones, choose):
    """(Note, [Claim]) for the files that `choose` picks from a list of all."""
    clone, root = clone_of(row, clones), Path("/", row.folder)
    listing = git(clone, "ls-tree", "-rz", row.commit, check=False).split("\0")
    blobs = {line.partition("\t")[2]: line.split()[2] for line in listing if line.endswith(".md")}
    files = choose(list(blobs))
    contents, project = read_blobs(clone, {blobs[file] for file in files}), Project(root, "", "")
    exclusive = [finder for finder in finders() if finder.exclusive]
    for file in (file for file in files if blobs[file] in contents):
        path, data = root / file, contents[blobs[file]]
        try:
            note = build_note(path, data, datetime.now(UTC), origin_of(path, project), project)
            yield note, claims_of(note, exclusive)
        except NoteRefusedError:
            continue


def labelled_notes(row, files, clones, work):
    kept = work / f"{row.folder}.read"
    if not kept.exists():
        kept.write_bytes(pickle.dumps(list(read_notes(row, clones, lambda _: sorted(files)))))
    return pickle.loads(kept.read_bytes())


def _is_telling(claim):
    """Likely to be the project's own, unlike a product's name or another note."""
    if claim.form is Form.LOOSE and re.fullmatch(r"[A-Z][\w.]{,11}", claim.target):
        return False
    if claim.kind is Kind.PATH:
        is_file = has_extension(claim.target) and not claim.target.endswith(".md")
        return is_file or claim.form is Form.TREE
    return claim.kind is Kind.SYMBOL and is_distinctive(claim.target)


def _draw(row, clones, drawn):
    chance, room = random.Random(row.repo), ROWS_A_REPOSITORY

    def choose(files):
        notes = [file for file in files if NOTE.search(file) and (row.repo, file) not in drawn]
        return chance.sample(notes, min(len(notes), NOTES_A_REPOSITORY))

    for note, claims in read_notes(row, clones, choose):
        telling = [c for c in claims if _is_telling(c) and not (c.pointed or c.form.is_link)]
        chance.shuffle(telling)
        one_a_line = list({claim.line: claim for claim in telling}.values())
        chosen = one_a_line[: min(room, ROWS_A_NOTE + min(5, len(one_a_line) // 15))]
        room -= len(chosen)
        if chosen:
            yield note, {claim.line - 1: claim for claim in chosen}


def _excerpt(row, note, chosen, key):
    lines = note.text.split("\n")
    opening = [i for i, line in enumerate(lines[:8]) if re.match(r"description:|# ", line)]
    framing = (context(lines, at) - {at + 1} for at in chosen)
    text = [f"\n=== {note.file}"]
    for index in sorted(set(opening).union(*framing) & set(range(len(lines)))):
        line = lines[index]
        if claim := chosen.get(index):
            start, end = claim.column - 1, claim.column - 1 + len(claim.text)
            key.append([row.repo, note.file, claim.line, claim.column, len(claim.text)])
            before = line[:start] if start < 240 else f"{line[:70]} … {line[start - 160 : start]}"
            text.append(f"{before}⟦{len(key)}: {claim.text}⟧{line[end : end + 110]}")
        elif line.strip():
            text.append(line[:100])
    return re.sub(" {3,}", "  ", "\n".join(text))


def draw(clones, work):
    """Adds sheets of notes that have no row yet."""
    folder, kept = work / "wordings", work / "wordings.json"
    folder.mkdir(exist_ok=True)
    key, text = json.loads(kept.read_text()) if kept.exists() else [], ""
    drawn = {(repo, file) for repo, file, *_ in key}
    rows = pinned(("train", "dev", "wording"))
    for row in rows:
        text += "".join(_excerpt(row, *each, key) for each in _draw(row, clones, drawn))
        if len(text) > SHEET_LENGTH or (text and row is rows[-1]):
            (folder / f"{len(key):05}.txt").write_text(text + "\n", encoding="utf-8")
            kept.write_text(json.dumps(key))
            text = ""


def merge(work):
    key, rows = json.loads((work / "wordings.json").read_text()), {}
    for file in (work / "wordings").glob("*.answers"):
        for number, letter in re.findall(r"(\d+) ?([shxeu])\b", file.read_text()):
            rows[int(number)] = [*key[int(number) - 1], ANSWERS[letter]]
    with (LABELS / "wordings.tsv").open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, delimiter="\t", lineterminator="\n")
        table.writerows(
            [("repo", "file", "line", "column", "length", "label"), *sorted(rows.values())]
        )
    print(f"{len(rows)} of {len(key)} rows, {len({row[0] for row in rows.values()})} repositories")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=("draw", "merge"))
    parser.add_argument("--clones", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    args = parser.parse_args()
    draw(args.clones.resolve(), args.work) if args.action == "draw" else merge(args.work)


if __name__ == "__main__":
    main()
