"""SARIF, workflow commands and the HTML page, for a note that tries to break out of each."""

import html
import json
import re
from urllib.parse import unquote

import pytest
from support import GitRepo, cli

NOTE = ".claude/memory/50%, [a] b.md"
MARKUP = "</script><img src=x onerror=alert(1)>"
LINE = "🚀 Run `scripts/deploy.sh` to ship </b> & relax."
SUBJECT = f"Move 100%0A::error:: {{0}} [x](y) {MARKUP}"


@pytest.fixture
def shop(tmp_path):
    repo = GitRepo(tmp_path.resolve() / "shop")
    note = f"{LINE}\n\nThe code is in `app/main.py`.\n"
    repo.commit("Start", {"scripts/deploy.sh": "echo go\n", "app/main.py": "x = 1\n", NOTE: note})
    repo.commit(SUBJECT, {"scripts/deploy.sh": None, "ops/deploy.sh": "echo go\n"})
    return repo


def now(repo, format):
    done = cli("now", "--offline", "--format", format, cwd=repo.root)
    assert done.returncode == 1, done.stderr
    return done.stdout


def test_sarif_points_at_the_reference_and_carries_its_fix(shop):
    log = json.loads(now(shop, "sarif"))
    [run] = log["runs"]
    [result] = [result for result in run["results"] if result["level"] == "error"]
    assert log["version"] == "2.1.0"
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"]
    place = result["locations"][0]["physicalLocation"]
    artifact, region = place["artifactLocation"], place["region"]
    base = run["originalUriBaseIds"][artifact["uriBaseId"]]["uri"]
    assert base + artifact["uri"] == (shop.root / NOTE).as_uri()
    assert run["columnKind"] == "unicodeCodePoints"
    assert LINE[region["startColumn"] - 1 : region["endColumn"] - 1] == "scripts/deploy.sh"
    [edit] = result["fixes"][0]["artifactChanges"][0]["replacements"]
    assert edit == {"deletedRegion": region, "insertedContent": {"text": "ops/deploy.sh"}}
    assert "{{0}} \\[x\\](y)" in result["message"]["text"]


def test_sarif_says_what_could_not_be_checked(shop):
    shop.write({".claude/memory/dump.md": bytes(range(256)) * 8})
    done = cli("now", "--offline", "--format", "sarif", cwd=shop.root)
    [invocation] = json.loads(done.stdout)["runs"][0]["invocations"]
    assert invocation["executionSuccessful"] is False
    assert "dump.md" in invocation["toolExecutionNotifications"][0]["message"]["text"]


def test_a_workflow_command_decodes_to_what_was_meant(shop, monkeypatch):
    monkeypatch.setenv("GITHUB_WORKSPACE", str(shop.root.parent))
    [line] = [line for line in now(shop, "github").splitlines() if line.startswith("::error ")]
    fields, message = line.removeprefix("::error ").split("::", 1)
    properties = dict(field.split("=") for field in fields.split(","))
    assert unquote(properties["file"]) == f"shop/{NOTE}"
    assert (properties["line"], properties["col"]) == ("1", "8")
    assert SUBJECT in unquote(message)


@pytest.fixture
def page(shop):
    shop.now()
    return cli("report", "--format", "html", cwd=shop.root).stdout


def test_the_page_loads_nothing_and_holds_no_markup_from_outside(page):
    assert "default-src 'none'" in page
    assert not re.search(r"<(img|link|iframe|a)\b|<script[^>]* src", page)
    assert page.count("</script>") == 2
    assert html.escape(MARKUP) in page  # the findings for a reader without JavaScript
