"""Skills, slash commands and subagents are checked as notes."""

import json

import pytest
from support import cli

SKILL = ".claude/skills/ship/"
FILES = {
    "shop/cart.py": "def cart_total():\n    pass\n\n\ndef load_basket():\n    pass\n",
    "docs/guide.md": "A guide\n",
    SKILL + "scripts/pack.py": "print('pack')\n",
    SKILL + "scripts/send.py": "print('send')\n",
    ".claude/skills/other/scripts/pack.py": "import sys\n",
}


def verdicts(document):
    return {claim["text"]: claim["verdict"] for claim in document["claims"]}


@pytest.mark.parametrize("note", ["SKILL.md", "references/steps.md"])
@pytest.mark.parametrize("start", ["", "./", "${CLAUDE_SKILL_DIR}/", "{baseDir}/"])
def test_a_path_starts_from_the_skill(repo, note, start):
    text = f"Run `{start}scripts/pack.py`.\n\nThen run `python {start}scripts/send.py`.\n"
    repo.commit("Start", FILES | {SKILL + note: text})
    repo.commit("Drop the packer", {SKILL + "scripts/pack.py": None})
    found = {text.rpartition("/")[2]: verdict for text, verdict in verdicts(repo.now()).items()}
    assert (found["pack.py"], found["send.py"]) == ("stale", "fresh")


@pytest.mark.parametrize(
    "note", [SKILL + "SKILL.md", ".claude/commands/migration-plan.md", ".claude/agents/tester.md"]
)
def test_what_it_says_of_the_project_is_checked(repo, note):
    repo.commit("Start", FILES | {note: "Read `docs/guide.md`, and call `cart_total()`.\n"})
    repo.commit("Tidy", {"docs/guide.md": None, "shop/cart.py": "PRICE = 1\n"})
    assert verdicts(repo.now()) == {"docs/guide.md": "stale", "cart_total": "stale"}


def test_examples_and_files_to_be_made_raise_no_alarm(repo):
    text = (
        "---\nname: ship\ndescription: Ships. <example>user: check `load_basket`</example>\n---\n"
        "The summary is in `docs/summary.md`, beside `docs/guide.md`.\n\n"
        "```python\nbasket = load_basket()\n```\n\nThe rules are in `references/rules.md`.\n"
    )
    notes = {SKILL + "SKILL.md": text, SKILL + "templates/page.md": "[Gone](gone.md)\n"}
    repo.commit("Start", FILES | notes)
    repo.commit("Tidy", {"shop/cart.py": "PRICE = 1\n"})
    alarms = {t: v for t, v in verdicts(repo.now()).items() if v in ("stale", "suspect")}
    assert alarms == {"references/rules.md": "suspect"}


def test_a_skill_of_the_user_is_checked_against_its_own_folder(repo, home):
    text = "Run `scripts/pack.py`.\n\nThen run `scripts/send.py` on `src/app.py`.\n"
    files = {"SKILL.md": text, "scripts/send.py": "print('send')\n"}
    repo.write({str(home / SKILL / name): content for name, content in files.items()})
    document = json.loads(cli("now", "--offline", "--format", "json", cwd=home).stdout)
    expected = {"scripts/pack.py": "suspect", "scripts/send.py": "fresh", "src/app.py": "unknown"}
    assert verdicts(document) == expected


def test_the_output_of_an_earlier_use_is_not_what_a_skill_names(repo):
    gone = ("specs/changes/add-refunds/tasks.md", "docs/house-rules.md")
    text = "Work through `tasks.md`, and keep to `house-rules.md`.\n"
    repo.commit("Start", FILES | dict.fromkeys(gone, "- Refunds\n") | {SKILL + "SKILL.md": text})
    repo.commit("Tidy", dict.fromkeys(gone))
    alarms = {t: v for t, v in verdicts(repo.now()).items() if v in ("stale", "suspect")}
    assert alarms == {"house-rules.md": "stale"}
