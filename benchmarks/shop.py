"""Findings and repairs in an invented web shop whose notes hold 40 statements that became wrong.

shop/ holds its commits, its notes and the key. Every line of the notes that the key does not name
is still true. `review` gets the cheapest answer that gives the text which the key calls right.

    python benchmarks/shop.py [--keep FOLDER] [--no-review]
"""

import argparse
import csv
import json
import os
import re
import subprocess
import sys
from collections import Counter
from datetime import datetime
from pathlib import Path

from harness import scratch

DATA = Path(__file__).with_suffix("")
NOT_A_STATEMENT = ("#", "---", "```", "name:", "type:", "|---", "| Path")
NOTE_HEADING = re.compile(r"(\S+\.md)   ")
SENTENCE = re.compile(r"  (?:(\d+) )?line \d+  (.*)")


def steps():
    """(date, commit or memory, subject, changes), oldest first."""
    script = "".join(file.read_text(encoding="utf-8") for file in sorted(DATA.glob("*.txt")))
    for step in sorted(re.split(r"^=== ", script, flags=re.M)[1:], key=lambda s: s.split()[1]):
        head, *changes = re.split(r"^--- (?=write|edit|move|delete)", step, flags=re.M)
        kind, date, *subject = head.split()
        yield f"{date}T12:00:00+00:00", kind, " ".join(subject), changes


def make_change(folder, change):
    head, _, body = change.partition("\n")
    verb, *paths = head.split()
    file, target = folder / paths[0], folder / paths[-1]
    target.parent.mkdir(parents=True, exist_ok=True)
    if verb == "move":
        file.rename(target)
    elif verb == "delete":
        file.unlink()
    elif verb == "write":
        file.write_text(body.rstrip("\n") + "\n", encoding="utf-8")
    else:
        text = file.read_text(encoding="utf-8")
        for line in filter(None, body.split("\n")):
            old, new = line.replace("\\n", "\n").split(" =>", 1)
            assert old in text, (file, old)
            text = text.replace(old, new.removeprefix(" "))
        file.write_text(text, encoding="utf-8")
    return target


class Shop:
    def __init__(self, home):
        self.repo = home / "fernshop"
        slug = re.sub("[^A-Za-z0-9]", "-", str(self.repo))
        self.memory = home / ".claude" / "projects" / slug / "memory"
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(home), "PYTHONUTF8": "1"}
        self.repo.mkdir(parents=True)
        self.git("init", "-b", "main")
        for date, kind, subject, changes in steps():
            when = datetime.fromisoformat(date).timestamp()
            for change in changes:
                file = make_change(self.repo if kind == "commit" else self.memory, change)
                if file.exists():
                    os.utime(file, (when, when))
            if kind == "commit":
                self.git("add", "-A")
                self.git("commit", "-m", subject, GIT_AUTHOR_DATE=date, GIT_COMMITTER_DATE=date)
        self.notes = {p.name: p for p in (*self.repo.glob("*.md"), *self.memory.glob("*.md"))}

    def git(self, *args, **dates):
        command = ["git", "-c", "user.name=shop", "-c", "user.email=shop@example.com", *args]
        environment = self.environment | dates
        subprocess.run(command, cwd=self.repo, env=environment, check=True, capture_output=True)

    def start(self, *args):
        command, pipe = [sys.executable, "-m", "verifier", *args], subprocess.PIPE
        return subprocess.Popen(
            command, cwd=self.repo, env=self.environment, stdin=pipe, stdout=pipe
        )

    def text(self, note):
        return self.notes[note].read_text(encoding="utf-8")


def findings(shop):
    """What is said of each (note, line). Problems of a whole note, like its age, do not count."""
    document = json.loads(shop.start("now", "--offline", "--format=json").communicate()[0])
    found = {}
    for claim in document["claims"]:
        if claim["verdict"] in ("stale", "suspect"):
            place = Path(claim["file"]).name, claim["line"]
            found.setdefault(place, []).append(f"{claim['verdict']} {claim['kind']}")
    for note in document["notes"]:
        for problem in note["problems"]:
            if "grounds" in problem:
                place = Path(note["file"]).name, problem["line"]
                found.setdefault(place, []).append(problem["code"])
    return found


def ask(review, answer=None):
    """What `review` prints until it next waits."""
    if answer is not None:
        review.stdin.write(f"{answer}\n".encode())
        review.stdin.flush()
    printed = b""
    while not printed.endswith(b"\n> ") and (more := review.stdout.read1()):
        printed += more
    return printed.decode()


def sentences(card):
    """(note, number on the card, sentence, what `a` would write)."""
    found, note = [], None
    for line in card.split("\n"):
        if heading := NOTE_HEADING.match(line):
            note = Path(heading[1]).name
        elif sentence := SENTENCE.match(line):
            found.append([note, sentence[1] or "", sentence[2], ""])
        elif line.startswith("    apply writes"):
            found[-1][3] = line
    return found


def answers(row, number, sentence, applied):
    """The ways to mend it, the cheapest first."""
    wrong, right = row["wrong"], row["right"]
    if not right:
        yield "delete", f"k{number}"
        return
    if right in applied:
        yield "apply", f"a{number}"
    old, new = wrong.split(), right.split()
    differing = [b for a, b in zip(old, new, strict=False) if a != b]
    if len(old) == len(new) and len(differing) == 1:
        yield "replace", f"r{number} {differing[0].strip('`+()')}"
    yield "retype", f"t{number} {sentence.replace(wrong, right)}"


def mend(shop, key):
    """Sets each row's "mended", and returns how many answers changed notes."""

    def is_mended(row):
        text = shop.text(row["note"])
        return row["wrong"] not in text and row["right"] in text

    review, tried, given = shop.start("review"), set(), 0
    card = ask(review)
    while shown := sentences(card):
        untried = (
            (how, answer, row)
            for note, number, sentence, applied in shown
            for row in key
            if row["note"] == note and row["wrong"] in sentence
            for how, answer in answers(row, number, sentence, applied)
            if (row["wrong"], how) not in tried
        )
        how, answer, row = next(untried, (None, "s", None))
        printed = ask(review, answer)
        if "Replace which?" in printed:
            printed = ask(review, "1")
        if row:
            tried.add((row["wrong"], how))
            if is_mended(row):
                given += 1
                for each in filter(is_mended, key):
                    each.setdefault("mended", how)
            elif "Changed " in printed:
                printed = ask(review, "u")
        if sentences(printed) or "last card" in printed or not row:
            card = printed
    review.communicate(b"q\n")
    return given


def measure(home, with_review):
    shop = Shop(home)
    with (DATA / "key.tsv").open(encoding="utf-8") as file:
        key = list(csv.DictReader(file, delimiter="\t"))
    found, true, alarms = findings(shop), 0, 0
    for note in shop.notes:
        for number, line in enumerate(shop.text(note).split("\n"), 1):
            said = found.get((note, number), [])
            if row := next((r for r in key if r["note"] == note and r["wrong"] in line), None):
                row["found"] = said
            elif line and not line.startswith(NOT_A_STATEMENT):
                true += 1
                if said:
                    alarms += 1
                    print(f"FALSE ALARM  {note}: {line}  ({', '.join(said)})")
    given = mend(shop, key) if with_review else 0
    for row in key:
        said = ", ".join(row["found"]) or "MISSED"
        print(f"{row['kind']:10} {row['wrong'][:44]:45} {row.get('mended', '-'):8} {said}")
    print(f"\nWrong statements with a finding: {sum(bool(r['found']) for r in key)} of {len(key)}")
    print(f"True statements with a finding: {alarms} of {true}")
    if with_review:
        ways = Counter(row.get("mended", "not mended") for row in key if row["found"])
        print(f"Mended by {given} answers: {', '.join(f'{n} {how}' for how, n in ways.items())}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--keep", type=Path, help="build in this new folder, and leave it there")
    parser.add_argument("--no-review", action="store_true", help="leave the notes as they are")
    args = parser.parse_args()
    with scratch() as folder:
        measure(args.keep.resolve() if args.keep else folder, not args.no_review)


if __name__ == "__main__":
    main()
