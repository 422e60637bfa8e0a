"""Reads the Markdown files in scenarios/, and builds their repositories."""

import re
from pathlib import Path

FOLDER = Path(__file__).parent / "scenarios"
STEP = re.compile(
    r"^### (?P<step>.+)$|^(?P<fence>`{3,})\w* (?P<file>.+)\n(?P<content>(?s:.*?))^(?P=fence)$"
    r"|^(?P<action>delete|move) (?P<paths>.+)$",
    re.M,
)


def scenarios():
    for file in sorted(FOLDER.glob("*.md")):
        for section in re.split(r"^## (?=Scenario: )", file.read_text("utf-8"), flags=re.M)[1:]:
            title = section.partition("\n")[0].removeprefix("Scenario: ")
            yield f"{file.stem}: {title}", section


def play(section, repo, outside):
    """Builds the history. Notes are committed, or kept in `outside` with only their mtime."""
    subject, files, notes = None, {}, set()

    def finish():
        kept = {name: files.pop(name) for name in notes & files.keys() if outside}
        if subject == "uncommitted":
            repo.write(files)
        elif subject:
            repo.commit(subject, files)
        repo.write({outside / Path(name).name: text for name, text in kept.items()})
        files.clear()

    for match in STEP.finditer(section):
        if match["step"]:
            finish()
            subject = match["step"]
        elif match["file"]:
            files[match["file"]] = match["content"]
            notes.update([match["file"]] * match["file"].startswith("memory/"))
        elif match["action"] == "delete":
            files.update(dict.fromkeys(match["paths"].split()))
        else:
            old, new = match["paths"].split()
            files.update({new: (repo.root / old).read_bytes(), old: None})
    finish()
