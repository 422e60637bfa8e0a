from datetime import UTC, datetime

import pytest

from verifier.kinds.date import find as dates
from verifier.kinds.link import find as wikilinks
from verifier.model import Stance
from verifier.repo.repository import Repository


@pytest.mark.parametrize(
    ("text", "written", "verdict"),
    [
        ("Migrating by 2026-08-01", "2026-07-01", "suspect"),
        ("Migrating by 2026-10-01", "2026-07-01", "fresh"),
        ("Due September 2026", "2026-07-01", "fresh"),
        ("Due Q2 2026", "2026-01-01", "suspect"),
        ("Hard deadline Aug 1", "2026-07-01", "suspect"),
        ("Hard deadline Aug 1", "2026-09-10", "suspect"),
        ("Hard deadline Jan 10", "2026-09-10", "fresh"),
        ("Hard deadline Jan 10", "2025-12-10", "suspect"),
        ("Hard deadline May 1", "2026-09-10", "unknown"),
        ("Hard deadline Feb 29", "2026-01-10", "suspect"),
    ],
)
def test_deadlines_on_15_september_2026(memory, text, written, verdict):
    memory.written = datetime.fromisoformat(written).replace(tzinfo=UTC)
    assert memory.check(dates, text)[0].verdict == verdict


def test_a_deadline_in_an_example_is_ignored(memory):
    assert memory.check(dates, "due 2020-01-01", Stance.EXAMPLE)[0].verdict == "ignored"


@pytest.fixture
def check_links(memory):
    return lambda text: memory.check(wikilinks, text)


def test_links_resolve_by_name_or_file(memory, check_links):
    memory.write("project_deploy.md", "---\nname: How we ship\n---\n")
    memory.write("ops/restore.md", "Steps")
    answers = check_links("[[project-deploy]] [[how-we-ship|x]] `mem:ops/restore` [[unwritten]]")
    assert [answer.verdict for answer in answers] == ["fresh", "fresh", "fresh", "ignored"]


def test_a_deleted_note_is_stale_until_it_returns(memory, check_links):
    memory.write("deploy.md", "Steps")
    check_links("[[other]]")
    (memory.folder / "deploy.md").unlink()
    assert check_links("[[deploy]]")[0].verdict == check_links("[[deploy]]")[0].verdict == "stale"
    memory.write("deploy.md", "New steps")
    assert check_links("[[deploy]]")[0].verdict == "fresh"


def test_a_renamed_note_is_suggested(memory, check_links):
    memory.write("m.md", "Steps")
    memory.write("b.md", "---\nname: old-name\n---\n")
    check_links("[[m]]")
    (memory.folder / "m.md").rename(memory.folder / "release.md")
    memory.write("b.md", "---\nname: new-name\n---\n")
    answers = check_links("[[m|how]] [[old-name]] mem:m")
    assert [a.replacement for a in answers] == ["[[release|how]]", "[[new-name]]", "mem:release"]


def test_history_knows_a_deleted_note_on_the_first_run(memory, repo, check_links):
    repo.commit("Remember", {"memory/old_deploy.md": "Steps", "memory/note.md": ""})
    commit = repo.commit("Forget", {"memory/old_deploy.md": None})
    memory.folder = repo.root / "memory"
    with Repository(repo.root) as memory.repository:
        [answer] = check_links("[[old-deploy]]")
    assert (answer.verdict, answer.broke_at.id) == ("stale", commit)
