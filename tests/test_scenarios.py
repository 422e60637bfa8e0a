"""Runs the Markdown files in scenarios/. Their README gives the format."""

import re

import pytest
from scenario_files import play, scenarios

from verifier import config
from verifier.run import run

EXPECTATION = re.compile(
    r"^- (\w+)(?: ([\w-]+))? `(.+?)`(?: \(([\w-]+)\))?(?: -> `(.+?)`)?"
    r"(?: fix `(.+?)`)?(?: by (.+))?$",
    re.M,
)


@pytest.mark.parametrize("detached", [False, True], ids=["committed", "detached"])
@pytest.mark.parametrize("section", [pytest.param(text, id=name) for name, text in scenarios()])
def test_scenario(section, detached, repo, tmp_path):
    outside = tmp_path.resolve() / "memory" if detached else None
    play(section, repo, outside)
    options = {"repo": repo.root, "memory": [outside or repo.root / "memory"], "offline": True}
    document = run(config.load(None, options), record=False).document
    assert document["errors"] == []
    claims = list(document["claims"])
    expectations = EXPECTATION.findall(section.rpartition("\nExpect:\n")[2])
    assert expectations
    for verdict, kind, text, reason, suggestion, replacement, subject in expectations:
        found = next((claim for claim in claims if claim["text"] == text), None)
        if verdict == "absent":
            assert found is None
            continue
        assert found, f"no claim {text}; there are {[claim['text'] for claim in claims]}"
        claims.remove(found)
        allowed = ("stale", "suspect", "unknown") if verdict == "doubted" else (verdict,)
        assert found["verdict"] in allowed, (text, found["message"])
        assert found["kind"] == (kind or found["kind"])
        assert found["reason"] == (reason or found["reason"])
        if suggestion:
            assert found["suggestion"] == (None if suggestion == "none" else suggestion)
        if replacement:
            assert found["detail"]["replacement"] == (
                None if replacement == "none" else replacement
            )
        if subject:
            assert (found["broke_at"] or {"subject": "uncommitted"})["subject"] == subject
    alarms = [(c["text"], c["message"]) for c in claims if c["verdict"] in ("stale", "suspect")]
    assert alarms == []
