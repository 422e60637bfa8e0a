"""Runs the Markdown files in scenarios/. Their README gives the format."""

import re
from pathlib import Path

import pytest

from verifier import config
from verifier.run import run

FOLDER = Path(__file__).parent / "scenarios"
STEP = re.compile(
    r"^### (?P<step>.+)$|^(?P<fence>`{3,})\w* (?P<file>.+)\n(?P<content>(?s:.*?))^(?P=fence)$"
    r"|^(?P<action>delete|move) (?P<paths>.+)$",
    re.M,
)
EXPECTATION = re.compile(
    r"^- (\w+)(?: (\w+))? `(.+?)`(?: -> `(.+?)`)?(?: fix `(.+?)`)?(?: by (.+))?$", re.M
)


def scenarios():
    for file in sorted(FOLDER.glob("*.md")):
        for section in re.split(r"^## (?=Scenario: )", file.read_text("utf-8"), flags=re.M)[1:]:
            title = section.partition("\n")[0].removeprefix("Scenario: ")
            yield pytest.param(section, id=f"{file.stem}: {title}")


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


@pytest.mark.parametrize("detached", [False, True], ids=["committed", "detached"])
@pytest.mark.parametrize("section", list(scenarios()))
def test_scenario(section, detached, repo, tmp_path):
    outside = tmp_path.resolve() / "memory" if detached else None
    play(section, repo, outside)
    options = {"repo": repo.root, "memory": [outside or repo.root / "memory"], "offline": True}
    document = run(config.load(None, options), record=False).document
    assert document["errors"] == []
    claims = list(document["claims"])
    expectations = EXPECTATION.findall(section.rpartition("\nExpect:\n")[2])
    assert expectations
    for verdict, kind, text, suggestion, replacement, subject in expectations:
        found = next((claim for claim in claims if claim["text"] == text), None)
        if verdict == "absent":
            assert found is None
            continue
        assert found, f"no claim {text}; there are {[claim['text'] for claim in claims]}"
        claims.remove(found)
        assert (text, found["verdict"]) == (text, verdict), found["message"]
        assert found["kind"] == (kind or found["kind"])
        assert found["suggestion"] == (suggestion or found["suggestion"])
        if replacement:
            assert found["detail"]["replacement"] == (
                None if replacement == "none" else replacement
            )
        if subject:
            assert (found["broke_at"] or {"subject": "uncommitted"})["subject"] == subject
    alarms = [(c["text"], c["message"]) for c in claims if c["verdict"] in ("stale", "suspect")]
    assert alarms == []
