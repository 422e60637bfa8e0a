"""Sentences that history labels for nothing, in any language.

A line of Markdown that names a file while it exists means it as current. One that is first written
once the file is gone recounts it. Only the words are kept, so what made the label is no feature.
"""

import pickle
import random
import re
import subprocess
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from repositories import git

from verifier.memory.load import Origin, build_note
from verifier.model import Claim, Kind, NoteRefusedError, Project
from verifier.verdict.observed import ObservedNote
from verifier.verdict.terms import clause_terms, setting_terms

PATH = re.compile(r"(?<![\w/.-])(?:[\w.-]+/)*+[\w-]{3,}+(?:\.\w+)*\.[a-z]{1,5}\b(?!/)", re.ASCII)
EDITS_A_REPOSITORY = 300
ROWS_AN_EDIT = {True: 4, False: 6}
ROWS_A_REPOSITORY = 160  # of each label
LARGEST = 60_000  # bytes


class Sentence(NamedTuple):
    is_current: bool
    clause: set[str]
    setting: set[str]


def mined(tree, work):
    kept = work / f"{tree.name}.mined"
    if not kept.exists():
        kept.write_bytes(pickle.dumps([tuple(row) for row in _mine(tree)]))
    return [Sentence(*row) for row in pickle.loads(kept.read_bytes())]


def _mine(tree):
    lives, edits = _history(tree)
    chance = random.Random(0)
    chance.shuffle(edits)
    edits = edits[:EDITS_A_REPOSITORY]
    contents = read_blobs(tree, {blob for _, _, *blobs in edits for blob in blobs})
    room = {True: ROWS_A_REPOSITORY, False: ROWS_A_REPOSITORY}
    for step, path, old, new in edits:
        if new not in contents or (old.strip("0") and old not in contents):
            continue
        found = defaultdict(list)
        for line, match in _new_paths(contents.get(old, b""), contents[new]):
            found[_existed(match[0], lives, step)].append((line, match))
        chosen = [
            (label, *each)
            for label, most in ROWS_AN_EDIT.items()
            for each in chance.sample(found[label], min(most, room[label], len(found[label])))
        ]
        for row in _sentences(tree, path, contents[new], chosen) if chosen else ():
            room[row.is_current] -= 1
            yield row


def _history(tree):
    """When each file came and went, by its base name; and the edits of Markdown files."""
    log = ("log", "--reverse", "--first-parent", "--diff-merges=first-parent", "--no-renames")
    raw = git(tree, *log, "--raw", "--no-abbrev", "--format=%x00", check=False)
    lives, edits = defaultdict(lambda: defaultdict(list)), []
    for step, commit in enumerate(raw.split("\0")):
        rows = [(*line.split()[2:5], line.partition("\t")[2]) for line in commit.split("\n")]
        rows = [row for row in rows if len(row) == 4]
        deleted = {PurePosixPath(path).name for _, _, status, path in rows if status == "D"}
        for old, new, status, path in rows:
            name = PurePosixPath(path).name
            if status in "AD":
                lives[name][path].append((step, status == "A"))
            if path.endswith(".md") and status != "D" and name not in deleted:  # not a mere move
                edits.append((step, path, old, new))
    return lives, edits


def _existed(text, lives, step):
    """None for a file that the repository had not had by then."""
    paths = lives.get(PurePosixPath(text).name, {})
    meant = (events for path, events in paths.items() if f"/{path}".endswith(f"/{text}"))
    states = [[exists for when, exists in events if when <= step] for events in meant]
    last = [each[-1] for each in states if each]
    return any(last) if last else None


def _new_paths(old, new):
    before = old.decode(errors="replace")
    lines = set(before.split("\n"))
    for number, line in enumerate(new.decode(errors="replace").split("\n"), 1):
        if "." in line and line not in lines and len(line) < 2000:
            yield from ((number, m) for m in PATH.finditer(line) if m[0] not in before)


def read_blobs(tree, ids):
    asked = "".join(f"{blob}\n" for blob in ids).encode()
    command = ["git", "-C", str(tree), "cat-file"]
    sizes = subprocess.run([*command, "--batch-check"], input=asked, capture_output=True).stdout
    small = [r for r in map(bytes.split, sizes.splitlines()) if len(r) == 3 and int(r[2]) < LARGEST]
    asked = b"".join(row[0] + b"\n" for row in small)
    output = subprocess.run([*command, "--batch"], input=asked, capture_output=True).stdout
    contents, at = {}, 0
    for blob, _, size in small:
        at = output.index(b"\n", at) + 1
        contents[blob.decode()] = output[at : at + int(size)]
        at += int(size) + 1
    return contents


def _sentences(tree, path, content, chosen):
    try:
        project = Project(tree, "", "")
        note = build_note(Path(tree, path), content, datetime.now(UTC), Origin(Path(path)), project)
        view = ObservedNote(note, (), None, None)
        for label, line, match in chosen:
            claim = Claim(Kind.PATH, path, line, match.start() + 1, match[0], "", None, "path")
            passage, span = view.position(claim)
            if passage.text[slice(*span)] == match[0]:
                yield Sentence(label, clause_terms(passage, span), setting_terms(note, passage))
    except (NoteRefusedError, IndexError):  # too deeply nested, or nothing but a comment
        return
