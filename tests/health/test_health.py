import os
import random
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from verifier.health import duplicates
from verifier.health.registry import CHECKS, find_problems
from verifier.memory.discovery import find_notes
from verifier.memory.projects import find_projects
from verifier.model import NoteReport, Problem, Recall
from verifier.repo.repository import Repository
from verifier.report.formats.markdown import BANNER
from verifier.settings import PROBLEM_CODES, Settings

WRITTEN = datetime(2026, 3, 10, 12, tzinfo=UTC)  # a Tuesday


def note(body="Text.\n**Why:** speed.", type="project", name="", description="How refunds work"):
    return f"---\nname: {name}\ndescription: {description}\ntype: {type}\n---\n{body}\n"


@pytest.fixture
def problems(repo):
    """Writes notes into memory/ and gives the problems of one code by file name."""

    def problems(code, notes, *, days=0, recall=None, known=(), **options):
        repo.clock = WRITTEN
        repo.write({os.path.normpath(f"memory/{name}"): text for name, text in notes.items()})
        settings = Settings(**options)
        (project,) = find_projects(settings, repo.root)
        now = WRITTEN + timedelta(days)
        with Repository(repo.root) as repository:
            found = find_notes(project, settings, repository).notes
            reports = [NoteReport(n.file, None, n.digest, n.mtime, (), known) for n in found]
            result = find_problems(
                project, found, reports, repository, settings, recall or Recall(), now
            )
        return {Path(f).name: p for f, each in result.items() for p in each if p.code == code}

    return problems


def test_every_code_has_a_check_and_a_section():
    assert {"code-changed"}.union(*CHECKS.values()) == set(PROBLEM_CODES)
    page = (Path(__file__).parents[2] / "docs/problems.md").read_text(encoding="utf-8")
    assert [code for code in PROBLEM_CODES if f"## `{code}`" not in page] == []


def test_lifespans_go_by_type(problems):
    notes = {f"{type}.md": note(type=type) for type in ("project", "reference", "feedback")}
    notes |= {"plain.md": "Text\n", "diary.md": note()}
    assert problems("past-lifespan", notes, days=45) == {}
    assert set(problems("past-lifespan", notes, days=46)) == {"project.md"}
    assert set(problems("past-lifespan", notes, days=200)) == {
        "project.md",
        "reference.md",
        "plain.md",
    }
    lifespans = {"project": 0, "untyped": 5}
    assert set(problems("past-lifespan", notes, days=46, lifespan_days=lifespans)) == {"plain.md"}


def test_confirming_resets_the_age(problems):
    recall = Recall(confirmed={"memory/a.md": WRITTEN + timedelta(30)})
    assert problems("past-lifespan", {"a.md": note()}, days=60, recall=recall) == {}
    assert "confirmed on" in problems("past-lifespan", {}, days=90, recall=recall)["a.md"].message


def test_a_handoff_expires_only_once_commits_follow(problems, repo):
    assert problems("past-lifespan", {"HANDOFF.md": "Next: tests\n"}, days=30) == {}
    repo.commit("Hand off")
    assert problems("past-lifespan", {}, days=30) == {}
    repo.clock = WRITTEN + timedelta(2)
    repo.commit("Work on", {"a.py": ""})
    assert problems("past-lifespan", {}, days=5) == {}
    assert "1 commit came" in problems("past-lifespan", {}, days=30)["HANDOFF.md"].message


def test_a_handoff_that_many_commits_followed_is_out_of_date_at_once(problems, repo):
    problems("past-lifespan", {"HANDOFF.md": "Next: tests\n"})
    repo.commit("Hand off")
    for number in range(19):
        repo.commit("Work on", {"a.py": str(number)})
    later = repo.clock
    assert problems("past-lifespan", {}, days=2) == {}
    repo.clock = later
    repo.commit("Work on", {"a.py": ""})
    assert "20 commits came" in problems("past-lifespan", {}, days=2)["HANDOFF.md"].message


def test_not_indexed(problems):
    index = "[A](a%20b.md#top) [[by-name]] `old-*` [More](sub/index.md)\n| bare.md |\nlogs/\n"
    reached = ["a b.md", "old-1.md", "sub/deep.md", "logs/x.md", "diary.md", "archive/z.md"]
    notes = dict.fromkeys([*reached, "lost.md", "aside.md"], "Text\n")
    notes |= {"MEMORY.md": index, "sub/index.md": "- [D](deep.md)\n", "n.md": note(name="by_name")}
    notes["bare.md"] = "One fact.\nAnother.\nSee also [[aside]].\n"
    assert set(problems("not-indexed", notes)) == {"lost.md", "aside.md"}


def test_no_index_is_no_fault_and_an_abandoned_one_is_one(problems):
    assert problems("not-indexed", {f"{n}.md": "Text\n" for n in range(12)}) == {}
    assert set(problems("not-indexed", {"MEMORY.md": "Moved.\n"})) == {"MEMORY.md"}


def entries(count, words=""):
    return "".join(f"- [N](n{n}.md) {words}\n" for n in range(1, count + 1))


def test_index_too_long(problems):
    assert problems("index-too-long", {"MEMORY.md": entries(170)}) == {}
    commented = "<!--\n" + "x\n" * 50 + "-->\n" + entries(200)
    assert "at most" in problems("index-too-long", {"MEMORY.md": commented})["MEMORY.md"].message
    past = problems("index-too-long", {"MEMORY.md": entries(202)})["MEMORY.md"]
    assert (past.line, past.message.rpartition("sees ")[2]) == (201, "n201.md, n202.md")
    assert problems("index-too-long", {"MEMORY.md": entries(90, "語" * 100)}) == {}
    by_size = problems("index-too-long", {"MEMORY.md": ("語" * 999 + "\n") * 30})["MEMORY.md"]
    assert by_size.line == 26


def test_index_holds_content(problems):
    index = "# Memory\nOne line a note.\n\n" + entries(40, "short")
    assert problems("index-holds-content", {"MEMORY.md": index}) == {}
    for content in ("- Refunds take three days.\n" * 12, "A long paragraph about refunds. " * 30):
        assert problems("index-holds-content", {"MEMORY.md": index + "\n" + content})


def test_bad_frontmatter(problems):
    notes = {
        "good.md": note(),
        "terse.md": note(description="退款流程"),
        "yaml.md": note(description="refunds: how"),
        "type.md": note(type="projekt"),
        "vague.md": note(description="Some notes"),
        "blank.md": note(description=""),
        "none.md": "Text\n",
        "MEMORY.md": "Index\n",
    }
    lines = {name: problem.line for name, problem in problems("bad-frontmatter", notes).items()}
    assert lines == {"yaml.md": 1, "type.md": 4, "vague.md": 3, "blank.md": 1, "none.md": 1}


def test_a_folder_without_frontmatter_needs_none(problems):
    notes = {"a.md": "Text\n", "b.md": "---\ntags: [x]\n---\n", "c.md": note()}
    assert problems("bad-frontmatter", notes) == {}


def test_missing_why(problems):
    notes = {
        "bare.md": note("Use tabs.", "feedback"),
        "decision.md": note("We froze the schema."),
        "label.md": note("Use tabs.\n\n**Why**: old editors.", "feedback"),
        "heading.md": note("Use tabs.\n## Why it matters\nOld editors."),
        "flow.md": note("Use tabs, because of old editors."),
        "chinese.md": note("用制表符。原因：旧编辑器。"),
        "document.md": note("The API calls the store.\n" * 50),
        "reference.md": note("Dashboards.", "reference"),
    }
    assert set(problems("missing-why", notes)) == {"bare.md", "decision.md"}


def words(seed, count=80):
    chance = random.Random(seed)
    return " ".join(f"w{chance.randrange(5000)}" for _ in range(count))


def test_duplicates(problems):
    notes = {
        "a.md": note(words(1), name="deploy-steps"),
        "b.md": note(words(2), name="deploy_steps"),
        "c.md": note(words(1).upper() + " and a little more"),
        "d.md": note(words(1, 40) + words(3, 40)),
        "../.serena/memories/e.md": note(words(1)),
    }
    found = problems("duplicate", notes)
    assert {name: p.message.split()[-1] for name, p in found.items()} == {
        "b.md": "a.md",
        "c.md": "a.md",
    }


def test_notes_from_one_template_are_not_compared_in_pairs(problems, monkeypatch):
    calls = []
    phrases = duplicates._phrases
    monkeypatch.setattr(duplicates, "_phrases", lambda text: calls.append(1) or phrases(text))
    notes = {f"n{n:03}.md": f"{words('template', 40)} {words(n, 40)}" for n in range(200)}
    notes["z.md"] = notes["n150.md"]
    assert set(problems("duplicate", notes)) == {"z.md"}
    assert len(calls) < 8 * len(notes)


@pytest.mark.parametrize(
    ("line", "meaning"),
    [
        ("We migrate next month.", "2026-04"),
        ("The freeze begins Thursday.", "2026-03-12"),
        ("Interview Monday 10:30", "2026-03-16"),
        ("The import failed on Friday.", "2026-03-06"),
        ("It broke last Tuesday.", "2026-03-03"),
        ("Decided two weeks ago.", "the week of 2026-02-23"),
        ("Rotated yesterday.", "2026-03-09"),
        ("Planned for next quarter.", "Q2 2026"),
        ("下周上线", "the week of 2026-03-16"),
        ("We deploy every Thursday.", None),
        ("The freeze begins Thursday, 2026-03-12.", None),
        ("## 2026-03-01\nShips tomorrow.", None),
        ('The filter is called "last week".', None),
        ("`yesterday` is a helper.", None),
        ("Tickets are on Monday.com.", None),
        ("Charts show the last month of data.", None),
        ("Today the API has two versions.", None),
        ("```\ndate -d tomorrow\n```", None),
    ],
)
def test_relative_dates(problems, line, meaning):
    found = problems("relative-date", {"a.md": note(line), "diary.md": line})
    assert set(found) == ({"a.md"} if meaning else set())
    assert not meaning or f"means {meaning}," in found["a.md"].message


def test_noise_counts_only_in_a_file_that_is_always_loaded(problems):
    notes = {
        "MEMORY.md": "- [cron](cron.md) and `[cron]` lines; verify-memory runs from cron\n",
        "log.md": "[cron] ok\n",
        "../CLAUDE.md": f"Rules\n{BANNER}\n",
        "../AGENTS.md": "Rules\n\nSYNC> ok\nSYNC> ok\n",
    }
    found = problems("automated-noise", notes, noise_markers=("SYNC>",))
    assert {name: problem.line for name, problem in found.items()} == {
        "CLAUDE.md": 2,
        "AGENTS.md": 3,
    }


def test_importing_our_output_is_reported(problems, home):
    notes = {"../CLAUDE.md": "Rules\n@~/out/shop/report.md\n", "../AGENTS.md": "`@~/out/report.md`"}
    found = problems("automated-noise", notes, state_dir=home / "out")
    assert {name: problem.line for name, problem in found.items()} == {"CLAUDE.md": 2}


def test_bad_encoding(problems):
    notes = {
        "legacy.md": "One\nA café, déjà vu\n".encode("cp1252"),
        "garbled.md": "One\nTwo\nCafé — ok".encode().decode("cp1252"),
        "fine.md": "NÃO, São Paulo, château «â», and `Ã©` as an example\n",
    }
    lines = {name: problem.line for name, problem in problems("bad-encoding", notes).items()}
    assert lines == {"legacy.md": 2, "garbled.md": 3}


def test_a_secret_is_shown_masked(problems):
    token = "ghp_" + "a1B2c3D4" * 5
    notes = {"a.md": f"One\nPush with {token}\n", "b.md": "Token: `C:/keys/mail_2_a81x9.json`\n"}
    (problem,) = problems("secret", notes).values()
    assert (problem.line, problem.message.endswith("Push with ***")) == (2, True)


def test_orphaned_memory_is_named(home):
    folder = home / ".claude/projects/-no-such-shop/memory"
    folder.mkdir(parents=True)
    (folder / "a.md").write_text("Text\n")
    settings = Settings()
    project = find_projects(settings, home)[0]
    notes = find_notes(project, settings, None).notes
    found = find_problems(project, notes, [], None, settings, Recall(), WRITTEN)
    assert [problem.code for problem in found[str(folder / "a.md")]] == ["orphaned"]


def test_codes_can_be_switched_off_the_engines_too(problems):
    known = (Problem("1", "code-changed", 1, "rewritten"),)
    assert problems("code-changed", {"a.md": note("Text")}, known=known)
    off = {"known": known, "ignore_problems": ("code-changed", "missing-why")}
    assert problems("code-changed", {}, **off) == problems("missing-why", {}, **off) == {}


def test_ids_survive_edits_elsewhere_and_the_cache_follows_edits(problems, tmp_path):
    def found(body):
        return problems("relative-date", {"a.md": note(body)}, cache_dir=tmp_path / "cache")

    assert found("Ships soon.") == found("Ships soon.") == {}
    before, after = found("Ships tomorrow.")["a.md"], found("New.\n\nShips tomorrow.")["a.md"]
    assert (after.id, after.line) == (before.id, before.line + 2)


@pytest.mark.parametrize("name", ["MEMORY.md", "../MEMORY.md"])
def test_a_memory_file_without_a_type_ages(problems, name):
    notes = {name: "# Memory\n\n- Refunds take three days.\n"}
    assert problems("past-lifespan", notes, days=180) == {}
    assert set(problems("past-lifespan", notes, days=365)) == {"MEMORY.md"}


def test_a_table_of_contents_does_not_age(problems):
    notes = {"MEMORY.md": "One line a note.\n- [Ann](ann.md)\n", "ann.md": note(type="user")}
    assert problems("past-lifespan", notes, days=365) == {}


@pytest.mark.parametrize(
    ("line", "is_missing"),
    [
        ("- Queues: see `queues.md`", True),
        ("- Queues: details in queues.md.", True),
        ("- **queues.md** — tuning", True),
        ("| Queues | queues.md |", True),
        ("- 队列：详见queues.md", True),
        ("- Shipping: see `ship.md`", False),
        ("- Design: see `design.md`", False),
        ("- `queues.md` was deleted", False),
        ("- The job writes summary.md each night", False),
        ("- [Ship](ship.md): summary.md is its output", False),
        ("- Logs: `YYYY-MM-DD.md`, `topic_*.md`, `<name>.md`, https://a.example/b.md", False),
        ("- Theirs: see other/docs/setup.md", False),
    ],
)
def test_an_index_names_a_missing_note(problems, line, is_missing):
    notes = {"MEMORY.md": f"# Memory\n{line}\n", "ship.md": note(), "../docs/design.md": "x\n"}
    found = problems("missing-note", notes)
    assert [p.line for p in found.values()] == [2] * is_missing


@pytest.mark.parametrize(
    ("head", "line"),
    [
        ('paths:\n  - "api/**/*.py"', 3),
        ("globs: api/**/*.py, *.go", 2),
        ('applyTo: "web/**/*.{vue,svelte}"', 2),
        ('inclusion: fileMatch\nfileMatchPattern: ["api/*"]', 3),
        ('paths:\n  - "api/**"\n  - web/**/*.{ts,tsx} # the shop', None),
        ("globs: *.go,*.tsx", None),
        ('globs: ["web/app/[id]/*.tsx"]', None),
        ("globs: api/**\nalwaysApply: true", None),
        ("globs:\nalwaysApply: false", None),
        ("globs: []", None),
        ("paths: dist/**", None),
        ("applyTo: '**'", None),
    ],
)
def test_a_rule_whose_globs_match_nothing(problems, head, line):
    files = {"../web/app/[id]/page.tsx": "", "../dist/a.js": "", "../.gitignore": "dist\n"}
    found = problems("dead-rule", files | {"../.claude/rules/a.md": f"---\n{head}\n---\nText\n"})
    assert [problem.line for problem in found.values()] == [line] * bool(line)
