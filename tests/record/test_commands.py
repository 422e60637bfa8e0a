import json
from datetime import UTC, date, datetime, timedelta

import pytest
from markdown_it import MarkdownIt

from verifier.audit.entries import checked_note
from verifier.audit.schedule import set_next_run
from verifier.audit.store import open_store
from verifier.model import NoteReport, Problem
from verifier.report import escape
from verifier.report.document import Decisions, project_document
from verifier.report.formats import markdown, text
from verifier.run import decisions

OLD_NOTE = (
    "---\nname: n{0}\ndescription: How service {0} is released\ntype: project\n---\nText {0}.\n"
)


@pytest.fixture
def stale_id(shop):
    shop.remove_script()
    return shop.run(minutes=0).document["claims"][0]["id"]


@pytest.fixture
def old_notes(shop):
    shop.repo.clock -= timedelta(days=100)
    paths = [shop.write(f"old{number}.md", OLD_NOTE.format(number)) for number in range(30)]
    shop.repo.clock += timedelta(days=100)
    return paths


def notes(printed):
    return {note["file"].rpartition("/")[2]: note for note in json.loads(printed)["notes"]}


def test_report_prints_the_last_result_without_checking(shop, command):
    assert "verify-memory now" in command("report", code=2)
    shop.remove_script()
    checked = command("now", "--format", "json", code=1)
    shop.restore_script()
    assert command("report", "--format", "json") == checked
    assert command("report", "--format", "markdown") == shop.read("report.md")
    assert "1 stale in 1 of 1 note" in command("report", "--all")


def test_a_dismissal_survives_edits_and_can_be_undone(shop, command, stale_id):
    before = shop.note.read_bytes()
    command("dismiss", stale_id[:5], "--reason", "back soon")
    assert shop.note.read_bytes() == before
    assert "Nothing stale" in shop.read("report.md")
    shop.write("deploy.md", "# Releases\n\n" + before.decode())
    claim = json.loads(command("now", "--format", "json"))["claims"][0]
    assert (claim["verdict"], claim["reason"]) == ("ignored", "dismissed")
    assert "back soon" in command("dismiss", "--list")
    command("dismiss", "--undo", stale_id)
    command("now", code=1)
    assert shop.actions() == ["stale", "dismissed", "restored", "stale"]


def test_a_dismissal_ends_on_its_day(shop, command, stale_id):
    command("dismiss", stale_id, "--until", date.today() + timedelta(days=3))
    assert shop.run(minutes=2 * 24 * 60 - 1).exit_code == 0
    assert shop.run(minutes=25 * 60).exit_code == 1
    assert shop.actions() == ["stale", "dismissed", "stale"]


def test_a_baseline_hides_todays_findings_only(shop, command, old_notes, stale_id):
    command("dismiss", "--baseline")
    assert not any(note["problems"] for note in notes(command("now", "--format", "json")).values())
    assert shop.actions() == ["stale", "dismissed", "dismissed"]
    shop.repo.commit("Drop payments", {"shop/pay.py": None})
    assert "1 stale" in command("now", code=1)
    command("dismiss", "--undo", "--baseline")
    assert "2 stale" in command("now", code=1)
    assert len(shop.actions()) < 10


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "name an ID"),
        (["--all"], "use --baseline"),
        (["--undo", "--all"], "use --baseline"),
        (["a", "--baseline"], "neither an ID"),
        (["zzz"], "no claim or problem"),
        ([""], "no claim or problem"),
        (["--undo", "a"], "no dismissal"),
        (["a", "--until", "2001-01-01"], "not in the future"),
    ],
)
def test_dismiss_refuses(command, stale_id, arguments, cause):
    assert cause in command("dismiss", *arguments, code=2)


def test_an_ambiguous_prefix_dismisses_nothing(shop, command, old_notes, stale_id):
    firsts = [p["id"][0] for note in shop.run().document["notes"] for p in note["problems"]]
    assert "several ids" in command("dismiss", stale_id, max(firsts, key=firsts.count), code=2)
    assert shop.actions() == ["stale"]


def test_problems_are_summarised_and_can_be_dismissed_singly(shop, command, old_notes, stale_id):
    printed = command("now", code=1)
    assert "30 notes past the lifespan" in printed
    assert "old7.md" not in printed
    assert "old7.md" in command("report", "--verbose")
    report = shop.read("report.md")
    assert report.index("scripts/deploy.sh") < report.index("old0.md")
    note = notes(command("report", "--format", "json"))["old7.md"]
    command("dismiss", next(p["id"] for p in note["problems"] if p["code"] == "past-lifespan"))
    assert "29 notes past the lifespan" in command("now", code=1)


def test_confirm_resets_age_but_not_stale_claims(shop, command, old_notes, stale_id):
    assert notes(command("report", "--format", "json"))["old1.md"]["freshness"] == "suspect"
    command("confirm", "old1.md", "deploy")
    for name, code in (("report", 0), ("now", 1)):
        found = notes(command(name, "--format", "json", code=code))
        assert (found["old1.md"]["age_days"], found["old1.md"]["freshness"]) == (0, "unknown")
        assert found["old2.md"]["freshness"] == "suspect"
        assert found["deploy.md"]["freshness"] == "stale"
    assert "31 notes" in command("confirm", "--every-note")
    assert "lifespan" not in command("now", code=1)
    assert "not among the notes" in command("confirm", "missing.md", code=2)


def test_the_worst_note_comes_first_with_a_proposal_to_delete_it(shop):
    files = {f"lib/part_{name}.py": f"{name} = 1\n" for name in "abc"}
    shop.repo.commit("Add parts", files)
    shop.write("parts.md", "".join(f"- See `{name}`.\n" for name in [*files, "shop/pay.py"]))
    shop.write("a_fine_one.md", "See `shop/pay.py`.\n")
    shop.repo.commit("Drop them", dict.fromkeys([*files, "scripts/deploy.sh"]))
    parts, deploy, fine = shop.run().document["notes"]
    assert [n["file"].rpartition("/")[2] for n in (parts, deploy)] == ["parts.md", "deploy.md"]
    assert (deploy["advice"], fine["advice"]) == (None, None)
    assert "deleting this note: 3 of the 4 things" in shop.read("report.md")


def test_a_note_whose_code_was_rewritten_rises_above_an_old_one(shop):
    def note(file, *codes):
        problems = tuple(Problem(file + code, code, 1, "") for code in codes)
        return checked_note("shop", shop.note, NoteReport(file, None, "", shop.clock, (), problems))

    shop.run()
    with open_store(shop.folder) as store:
        last_run = store.last_run()
    given = [
        note("a", "missing-why", "duplicate"),
        note("b", "past-lifespan"),
        note("c", "code-changed"),
    ]
    ordered = project_document(last_run, given, Decisions({}, {}), shop.clock)["notes"]
    assert [(n["file"], n["freshness"]) for n in ordered] == [
        ("c", "suspect"),
        ("b", "suspect"),
        ("a", "unknown"),
    ]


def test_explain(shop, command, stale_id):
    explained = command("explain", stale_id[:6])
    for fact in ("Deploy with", "presented as current", "modification time", "Drop the script"):
        assert fact in explained
    assert command("explain", "deploy.md:1") == explained
    assert "it holds now" in command("explain", f"{shop.note}:3")
    assert "Nothing on line 2" in command("explain", "deploy.md:2")
    assert "shop/pay.py" in command("explain", "deploy.md")
    assert "not among the notes" in command("explain", "missing.md", code=2)


def test_explain_looks_again_at_an_edited_note_and_records_nothing(shop, command, stale_id):
    shop.write("deploy.md", "`scripts/deploy.sh` was removed.\n")
    assert "told as history" in command("explain", "deploy.md:1")
    assert shop.actions() == ["stale"]


def test_a_fix_is_logged_instead_of_a_resolution(shop):
    script = (shop.repo.root / "scripts/deploy.sh").read_text()
    shop.repo.commit("Move", {"scripts/deploy.sh": None, "ops/deploy.sh": script})
    document = shop.run().document
    shop.write("deploy.md", "Deploy with `ops/deploy.sh`.\n")
    decisions.record_fixes(shop.settings, document, document["claims"][:1])
    shop.run()
    assert shop.actions() == ["stale", "fixed"]


def test_log_by_note_and_date(shop, command, stale_id):
    shop.write("pay.md", "See `shop/pay.py`.\n")
    shop.repo.commit("Drop payments", {"shop/pay.py": None})
    later = shop.run(minutes=3 * 24 * 60).document["checked_at"][:10]

    def texts(*args):
        return [c["text"] for c in json.loads(command("log", "--format", "json", *args))["changes"]]

    assert texts("--since", later) == ["shop/pay.py"] * 2
    assert texts("--until", date.fromisoformat(later) - timedelta(days=1)) == ["scripts/deploy.sh"]
    assert texts("pay.md") == ["shop/pay.py"]
    assert "Drop the script" in command("log", shop.note)


def test_status_tells_a_dead_schedule(shop, command):
    assert "No run has completed" in command("status", code=1)
    shop.remove_script()
    shop.run(minutes=0)
    assert "1 stale" in command("status")
    set_next_run([shop.folder], datetime.now(UTC) + timedelta(hours=3, seconds=30))
    assert "in 3 hours" in command("status")
    set_next_run([shop.folder], datetime.now(UTC) - timedelta(hours=1))
    shop.run(minutes=0)
    assert "overdue" in command("status", code=1)
    set_next_run([shop.folder], None)
    shop.write("dump.md", "x" * 20_000_000)
    shop.run(minutes=0)
    assert json.loads(command("status", "--format", "json", code=1))["projects"][0]["errors"]


@pytest.mark.parametrize(("hours_silent", "code"), [(1, 0), (3, 1)])
def test_status_learns_the_rhythm_of_a_handwritten_crontab(shop, command, hours_silent, code):
    shop.clock -= timedelta(hours=3 + hours_silent)
    for _ in range(3):
        shop.run(scheduled=True, minutes=60)
    assert "going by earlier runs" in command("status", code=code)


HOSTILE = "<img src=x> [a](b) *c* _d_ `e` | \\ &amp; ~~f~~ \x1b[2J \u202e"


def test_text_from_commits_and_file_names_stays_text(shop, command):
    shop.remove_script(HOSTILE)
    document = shop.run().document
    printed = [text.render(document), command("log"), command("explain", "deploy.md:1")]
    written = [markdown.render(document), shop.read("audit-log.md")]
    for output in printed + written:
        assert "\x1b" not in output
        assert "\u202e" not in output
    for output in written:
        html = MarkdownIt().enable("strikethrough").render(output)
        assert "&lt;img src=x&gt; [a](b) *c* _d_ `e` | \\ &amp;amp; ~~f~~" in html


@pytest.mark.parametrize("name", ["a`b", "`", "``x` ", "*a*"])
def test_a_code_span_holds_any_text(name):
    assert MarkdownIt().renderInline(escape.code(name)) == f"<code>{name}</code>"


def test_a_note_whose_values_changed_is_not_proposed_for_deletion(shop):
    names = ("MAX_CARTS", "MAX_ITEMS", "MAX_USERS")
    shop.repo.commit("Limits", {"shop/limits.py": "".join(f"{name} = 5\n" for name in names)})
    shop.write("limits.md", "".join(f"- `{name}` is 5.\n" for name in names))
    shop.repo.commit("Raise", {"shop/limits.py": "".join(f"{name} = 9\n" for name in names)})
    limits = shop.run().document["notes"][0]
    assert (limits["detail"]["counts"]["stale"], limits["advice"]) == (3, None)
