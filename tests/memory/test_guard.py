"""Our output never lies where an agent loads notes from."""

import os
from pathlib import Path

import pytest

from verifier.memory.agents.folder_names import folder_name
from verifier.memory.guard import refuse_loaded_state_dir
from verifier.memory.projects import find_projects
from verifier.model import UsageError
from verifier.settings import Settings


@pytest.mark.parametrize("option", ["state_dir", "cache_dir"])
@pytest.mark.parametrize(
    "place",
    [
        "{repo}/.claude/rules/state",
        "{repo}/.claude/agent-memory",
        "{repo}/memory",
        "{repo}/web/.cursor/rules/x",
        "{home}/.claude/projects/-not-yet/memory/x",
        "{home}/.claude/rules",
        "{home}/other/.serena/memories",
        "{home}/notes/state",
    ],
)
def test_output_is_refused_where_an_agent_loads(repo, home, option, place):
    folder = Path(place.format(repo=repo.root, home=home))
    repo.write({str(home / "notes/a.md"): "A note.\n"})
    settings = Settings(memory=(home / "notes",), **{option: folder})
    with pytest.raises(UsageError, match="old findings"):
        refuse_loaded_state_dir(settings, find_projects(settings, repo.root))
    assert not folder.exists()


@pytest.mark.skipif(os.name == "nt", reason="needs symlinks")
def test_a_link_does_not_hide_a_loaded_place_and_ordinary_places_pass(repo, home):
    projects = find_projects(Settings(), repo.root)
    for folder in (home / "memory/state", repo.root / ".state", home / ".claude/audit"):
        refuse_loaded_state_dir(Settings(state_dir=folder), projects)
    memory = home / ".claude/projects" / folder_name(str(repo.root)) / "memory"
    repo.write({str(memory / "a.md"): "A note.\n"})
    (home / "link").symlink_to(memory)
    with pytest.raises(UsageError):
        refuse_loaded_state_dir(Settings(state_dir=home / "link/state"), projects)
