"""A reference keeps its date, id, dismissal and log entries through edits of its note."""

import json
import os
import shutil
from datetime import UTC, datetime, timedelta

import pytest
from support import cli

from verifier.model import Note, Recall
from verifier.repo.repository import Repository
from verifier.run import decisions, once
from verifier.settings import Settings
from verifier.verdict.written import Dating

CODE = "MAX_RETRIES = 3\nTIMEOUT = 30\ndef reconcile(x):\n    return x\nclass Ledger:\n    pass\n"
TEXT = (
    "* Nightly, `reconcile` runs on the `Ledger`.\n"
    "* It gives up after `MAX_RETRIES` (3) tries.\n"
    "* It reads `TIMEOUT`.\n"
)
EDITS = {
    "bullets": ("jobs.md", TEXT.replace("* ", "- ")),
    "rewrapped": ("jobs.md", TEXT.replace(" on the ", " on\n  the ").replace("s `T", "s\n  `T")),
    "reworded": ("jobs.md", TEXT.replace("Nightly,", "Each night").replace("It ", "The job ")),
    "renamed": ("nightly.md", TEXT),
    "renamed and reworded": ("nightly.md", "# Jobs\n\n" + TEXT.replace("It ", "The job ")),
}


class Jobs:
    """A note whose four references have broken, in git or outside it."""

    def __init__(self, shop, tracked):
        self.shop, self.tracked, self.name = shop, tracked, "jobs.md"
        shop.note.unlink()
        self.folder = shop.repo.root / ".claude/memory" if tracked else shop.memory
        shop.memory = self.folder
        shop.repo.commit("Add the job", {"app.py": CODE})
        self.save(self.name, TEXT)
        shop.repo.clock += timedelta(days=3)
        shop.repo.commit("Drop the job", {"app.py": "MAX_RETRIES = 5\n"})
        shop.repo.clock += timedelta(days=3)

    def save(self, name, text):
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / self.name).unlink(missing_ok=True)
        self.name = name
        if self.tracked:
            self.shop.repo.commit("Take notes", {f".claude/memory/{name}": text})
        else:
            self.shop.write(name, text)

    def run(self):
        return self.shop.run(settings={"memory": (self.folder,)})


def findings(outcome):
    claims = outcome.document["claims"]
    return {c["id"]: (c["text"], c["detail"]["written"]) for c in claims if c["verdict"] == "stale"}


@pytest.fixture(params=["in git", "outside git"])
def jobs(request, shop):
    return Jobs(shop, request.param == "in git")


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_keeps_findings_with_their_ids_and_dates(jobs, edit):
    before = findings(jobs.run())
    assert len(before) == 4
    jobs.save(*EDITS[edit])
    for _ in range(2):
        after = jobs.run()
        assert (findings(after), after.changes) == (before, [])


def test_in_git_no_record_is_needed(shop):
    jobs = Jobs(shop, tracked=True)
    before = findings(jobs.run())
    for name, text in EDITS.values():
        jobs.save(name, text)
    shutil.rmtree(shop.state)
    assert findings(jobs.run()) == before


def test_a_dismissal_and_the_log_follow_every_edit(jobs, command):
    document = jobs.run().document
    (id,) = (claim["id"] for claim in document["claims"] if claim["text"] == "TIMEOUT")
    command("dismiss", id)
    for name, text in EDITS.values():
        jobs.save(name, text)
        outcome = jobs.run()
        assert sorted(text for text, _ in findings(outcome).values()) == [
            "Ledger",
            "MAX_RETRIES",
            "reconcile",
        ]
    (dismissal,) = decisions.dismissals(outcome.document)
    assert (dismissal["id"], os.path.basename(dismissal["file"])) == (id, "nightly.md")
    log = json.loads(command("log", "nightly.md", "--format", "json"))["changes"]
    assert sorted(change["action"] for change in log) == ["dismissed"] + ["stale"] * 4


def test_a_sentence_rewritten_as_history_is_new(jobs):
    jobs.run()
    jobs.save("jobs.md", TEXT.replace("It reads `TIMEOUT`.", "It used to read `TIMEOUT`."))
    outcome = jobs.run()
    assert [(c["action"], c["text"]) for c in outcome.changes] == [("resolved", "TIMEOUT")]


def test_a_corrected_value_goes_stale_again_by_its_own_date(jobs):
    jobs.run()
    jobs.save("jobs.md", TEXT.replace("(3)", "(5)"))
    assert "MAX_RETRIES" not in str(findings(jobs.run()))
    jobs.shop.repo.commit("Try harder", {"app.py": "MAX_RETRIES = 8\n"})
    assert "MAX_RETRIES" in str(findings(jobs.run()))


def test_fixing_one_reference_leaves_its_neighbours_stale(jobs, command):
    repo, script = jobs.shop.repo, "rsync -a shop/ web1:\n"
    repo.commit("Bring the job back", {"app.py": CODE})
    jobs.save("jobs.md", "Run `scripts/deploy.sh`, which calls `reconcile` on the `Ledger`.\n")
    repo.commit("Tidy", {"app.py": None, "scripts/deploy.sh": None, "ops/deploy.sh": script})
    before = findings(jobs.run())
    assert "Rewrote 1 reference" in command("fix", "--write")
    kept = {id: each for id, each in before.items() if each[0] != "scripts/deploy.sh"}
    assert findings(jobs.run()) == kept
    assert len(kept) == 2


def test_a_worktree_has_its_own_result_and_shares_dismissals(repo, tmp_path):
    note = "Deploy with `scripts/deploy.sh`.\n\nSeed with `scripts/seed.sh`.\n"
    repo.commit("Start", {"scripts/deploy.sh": "a\n", "scripts/seed.sh": "b\n", "CLAUDE.md": note})
    repo.commit("Stop seeding", {"scripts/seed.sh": None})
    repo.git("worktree", "add", "-q", "-b", "older", str(tmp_path / "older"))
    repo.commit("Stop deploying", {"scripts/deploy.sh": None})

    def stale(command, cwd):
        done = cli(command, "--offline", "--format", "json", cwd=cwd)
        return {
            c["text"]: c["id"] for c in json.loads(done.stdout)["claims"] if c["verdict"] == "stale"
        }

    on_main = stale("now", repo.root)
    assert list(stale("now", tmp_path / "older")) == ["scripts/seed.sh"]
    assert stale("report", repo.root) == on_main
    assert "2 stale" in cli("status", cwd=repo.root).stdout
    cli("dismiss", on_main["scripts/seed.sh"], cwd=tmp_path / "older")
    assert list(stale("report", repo.root)) == ["scripts/deploy.sh"]


def test_the_result_of_a_removed_worktree_is_deleted_after_a_month(repo, tmp_path):
    repo.commit("Start", {"CLAUDE.md": "Hi\n"})
    state = tmp_path / "state"

    def results_after(root, days):
        settings = Settings(repo=root, state_dir=state, offline=True)
        once.run(settings, now=datetime.now(UTC) + timedelta(days=days))
        return sorted(path.name.split("-")[0] for path in state.glob("*/worktrees/*"))

    results_after(repo.root, 0)
    for name in ("kept", "removed", "unmounted"):
        repo.git("worktree", "add", "-q", str(tmp_path / name))
        results_after(tmp_path / name, 0)
    repo.git("worktree", "remove", str(tmp_path / "removed"))
    shutil.rmtree(tmp_path / "unmounted")
    assert results_after(repo.root, 29) == ["kept", "removed", "unmounted"]
    assert results_after(repo.root, 31) == ["kept", "unmounted"]


def test_when_the_words_of_some_lines_last_changed(repo):
    repo.commit("Notes", {"CLAUDE.md": "* Tokens are kept in a cookie.\n* Ship with `a/b.sh`.\n"})
    first = repo.clock
    repo.commit("Correct", {"CLAUDE.md": "* Tokens are kept in memory.\n* Ship with `c/b.sh`.\n"})
    second = repo.clock
    text = "- Tokens are kept\n  in memory.\n- Ship with `c/b.sh`.\n"
    repo.commit("Format", {"CLAUDE.md": None, "AGENTS.md": text})
    note = Note(repo.root / "AGENTS.md", "AGENTS.md", text, "", repo.clock)
    with Repository(repo.root) as repository:
        dating = Dating(note, repository, Recall())
        dates = [dating.last_changed(*lines).date for lines in ((1, 2), (3, 3), (1, 3))]
    assert dates == [second, first, second]
