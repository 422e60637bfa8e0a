"""Recall and precision on flags, variables and commands, by replaying a repository's history.

A generated note names what an old commit offers. It is checked at HEAD, and the truth is read from
the two trees with plain patterns that share no code with the checker. A name that is no longer
offered but still occurs in the code is left unscored.

    python benchmarks/replay.py CLONE...
"""

import argparse
import json
import os
import re
from collections import Counter
from pathlib import Path

from harness import check, git, scratch

CODE = [f"*.{kind}" for kind in ("py", "js", "ts", "tsx", "mjs", "go", "rs", "rb", "sh")]
CODE += [":!*test*", ":!*spec*", ":!*vendor*", ":!*dist/*", ":!*node_modules*", ":!*archive*"]
FLAG = r"""(add_argument|\.option)\(['"]--[a-z][a-z-]+"""
VARIABLE = (
    r"""(environ(\.get)?[(\[]['"]|[gG]etenv\(['"]|process\.env\.|env::var\(")[A-Z]+_[A-Z_]+\b"""
)
SUBCOMMAND = r"""add_parser\(['"][a-z][a-z-]+['"]"""
LINES = {
    "flag": "- Pass `{}` for that.",
    "env": "- The service reads `{}`.",
    "command": "- Run `{}` first.",
}


def found(repo, commit, pattern, name):
    lines = git(repo, "grep", "-hoIE", pattern, commit, "--", *CODE).splitlines()
    return {re.search(name, line)[1] for line in lines}


def offered(repo, commit):
    """(kind, text in the note, the word whose absence proves it gone)"""
    names = {("flag", flag, flag[2:]) for flag in found(repo, commit, FLAG, r"(--[\w-]+)$")}
    names |= {("env", name, name) for name in found(repo, commit, VARIABLE, r"([A-Z][A-Z_]+)$")}
    for line in git(repo, "grep", "-oIE", SUBCOMMAND, commit, "--", *CODE).splitlines():
        _, path, call = line.split(":", 2)
        if "__main__" in git(repo, "show", f"{commit}:{path}"):
            names.add(("command", f"python {path} {call[12:-1]}", f'"{call[12:-1]}"'))
    manifest = git(repo, "show", f"{commit}:package.json")
    for script in json.loads(manifest or "{}").get("scripts", ()):
        names.add(("command", f"npm run {script}", f'"{script}"'))
    for target in re.findall(
        r"^([a-z][\w-]+):(?!=)", git(repo, "show", f"{commit}:Makefile"), re.M
    ):
        names.add(("command", f"make {target}", f"{target}:"))
    return names


def replay(repo, old, show):
    then, now = offered(repo, old), offered(repo, "HEAD")
    rows = []
    for kind, text, word in sorted(then):
        spellings = ("-e", word, "-e", word.replace("-", "_"))
        if (kind, text, word) in now:
            rows.append((kind, text, False))
        elif not git(repo, "grep", "-lFI", *spellings, "HEAD", "--", ".", ":!*.md"):
            rows.append((kind, text, True))
    counts = Counter()
    with scratch() as folder:
        note = folder / "memory" / "tools.md"
        note.parent.mkdir()
        note.write_text("".join(LINES[kind].format(text) + "\n" for kind, text, _ in rows))
        os.utime(note, (int(git(repo, "log", "-1", "--format=%at", old)) + 1,) * 2)
        claims = check(repo, folder, f"--memory={note}")["claims"] if rows else []
    for line, (kind, text, gone) in enumerate(rows, 1):
        said = {claim["verdict"] for claim in claims if claim["line"] == line}
        right = "stale" in said if gone else said == {"fresh"}
        counts[kind, "gone" if gone else "kept", right] += 1
        counts[kind, "false alarms", True] += "stale" in said and not gone
        if show and not right:
            print(f"  {repo.name}: {text} is {'gone' if gone else 'kept'}, got {sorted(said)}")
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument("--show", action="store_true", help="list each disagreement")
    args = parser.parse_args()
    total = Counter()
    for repo in args.clones:
        commits = git(repo, "rev-list", "--first-parent", "HEAD").split()
        total += replay(repo.resolve(), commits[len(commits) // 2], args.show)
    print("| Kind | Gone, called stale | Kept, called fresh | False alarms |\n|---|---|---|---|")
    for kind in LINES:
        shares = [
            f"{total[kind, fate, True]}/{total[kind, fate, True] + total[kind, fate, False]}"
            for fate in ("gone", "kept")
        ]
        print(f"| {kind} | {' | '.join(shares)} | {total[kind, 'false alarms', True]} |")


if __name__ == "__main__":
    main()
