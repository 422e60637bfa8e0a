"""The real command on one note, saved in many ways."""

import json
import os
import unicodedata

from support import cli

NOTE = """---
description: How the café's shop is deployed
type: project
---
Run `scripts/deploy.sh` to release.

Prices are in src/café.py and nowhere else.
"""
SAVED = {
    "clean": NOTE,
    "crlf-bom": NOTE.replace("\n", "\r\n").encode("utf-8-sig"),
    "cr": NOTE.replace("\n", "\r"),
    "utf-16": NOTE.replace("\n", "\r\n").encode("utf-16"),
    "windows-1252": NOTE.encode("cp1252"),
    "decomposed": unicodedata.normalize("NFD", NOTE),
    "no-break": NOTE.replace(" ", "\u00a0"),
    "backslashes": NOTE.replace("/", "\\"),
    "unclosed-fence": NOTE + "\n```\n",
    "my nötes": NOTE,
}


def test_same_verdicts_on_the_same_lines_in_a_c_locale(repo):
    repo.commit("Start", {"scripts/deploy.sh": "echo go\n", "src/café.py": "PRICE = 1\n"})
    repo.write({f".claude/memory/{name}.md": content for name, content in SAVED.items()})
    repo.commit("Drop the script", {"scripts/deploy.sh": None})
    env = {**os.environ, "LC_ALL": "C"}
    document = json.loads(
        cli("now", "--offline", "--format", "json", cwd=repo.root, env=env).stdout
    )
    assert [note["type"] for note in document["notes"]] == ["project"] * len(SAVED)
    verdicts = {note["file"]: [] for note in document["notes"]}
    for claim in document["claims"]:
        verdicts[claim["file"]].append((claim["line"], claim["verdict"]))
    assert verdicts == {f".claude/memory/{name}.md": [(5, "stale"), (7, "fresh")] for name in SAVED}
