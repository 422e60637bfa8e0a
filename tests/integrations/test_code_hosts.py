"""What GitHub and pre-commit need of us."""

import json
import re
from pathlib import Path

import pytest
import yaml
from support import cli

HOOKS = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())


@pytest.fixture
def web(repo, monkeypatch):
    """A project in a folder of its repository, with thirteen stale claims."""
    monkeypatch.delenv("GITHUB_WORKSPACE", raising=False)
    scripts = {f"web/scripts/step{n}.sh": f"echo {n}\n" for n in range(13)}
    note = "".join(f"- Run `{name.removeprefix('web/')}`.\n" for name in scripts)
    repo.commit("Start", scripts | {"web/CLAUDE.md": note})
    repo.commit("Drop the steps", dict.fromkeys(scripts))
    return lambda format: (
        cli("now", "--offline", "--repo", "web", "--format", format, cwd=repo.root).stdout
    )


def test_sarif_counts_from_the_checkout_and_has_githubs_fingerprint(web, repo):
    [run] = json.loads(web("sarif"))["runs"]
    stale = [result for result in run["results"] if result["level"] == "error"]
    artifact = stale[0]["locations"][0]["physicalLocation"]["artifactLocation"]
    assert artifact["uri"] == "web/CLAUDE.md"
    assert run["originalUriBaseIds"][artifact["uriBaseId"]]["uri"] == f"{repo.root.as_uri()}/"
    assert len({r["partialFingerprints"]["primaryLocationLineHash"] for r in stale}) == 13


def test_annotations_past_the_tenth_are_announced_and_name_their_place(web):
    printed = web("github")
    assert re.match("::notice .* 3 more errors", printed)
    messages = re.findall("::error file=web/CLAUDE.md,.*?::(.*)", printed)
    assert [m.startswith("web/CLAUDE.md:") for m in messages] == [False] * 10 + [True] * 3


@pytest.mark.parametrize("hook", HOOKS, ids=lambda hook: hook["id"])
@pytest.mark.parametrize("notes", [{}, {"CLAUDE.md": "Start with `app/main.py`.\n"}])
def test_a_hook_lets_the_first_commit_and_the_next_pass(repo, hook, notes):
    repo.write({"app/main.py": "x = 1\n"} | notes)
    repo.git("add", "-A")
    for _ in range(2):
        done = cli(*hook["entry"].split()[1:], cwd=repo.root)
        assert done.returncode == 0, done.stderr
        repo.commit("Work")
