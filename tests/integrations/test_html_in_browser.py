"""The HTML report in Chromium, for notes, code and commits that try to become markup."""

import os
import shutil

import pytest
from support import GitRepo, cli

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")

MARKUP = "</script><img src=x onerror=alert(1)>"
SECRET = f"ghp_{'aB3dE5gH7' * 4}"
NOTE = f"""\
🚀 Run `scripts/deploy.sh` to ship </b> & relax.

The JWT is kept in localStorage, see `src/client.ts` ({MARKUP}), token {SECRET}

The code is in `app/main.py`.

Be calm.

`PAGE_SIZE` is 20.
"""
CLIENT = f"""\
export function saveToken(jwt) {{
  localStorage.setItem("jwt", jwt, "{MARKUP}", "{SECRET}");
}}
"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report").resolve()
    repo = GitRepo(folder / "shop")
    code = {"scripts/deploy.sh": "echo go\n", "app/main.py": "PAGE_SIZE = 20\n"}
    repo.commit("Start", code | {"src/client.ts": CLIENT})
    repo.commit("Take notes", {"CLAUDE.md": NOTE, "AGENTS.md": "Ship by `scripts/deploy.sh`.\n"})
    repo.commit(f"Move {MARKUP}", {"scripts/deploy.sh": None, "ops/deploy.sh": "echo go\n"})
    repo.commit("Use a cookie", {"src/client.ts": "export const call = (url) => fetch(url);\n"})
    repo.commit("Show more", {"app/main.py": "PAGE_SIZE = 50\n"})
    homes = ["HOME", "USERPROFILE", "CLAUDE_CONFIG_DIR"]
    homes += (f"XDG_{name}_HOME" for name in ("STATE", "CACHE", "CONFIG"))
    env = os.environ | {name: str(folder / name) for name in homes}
    assert cli("now", "--offline", cwd=repo.root, env=env).returncode == 1
    path = folder / "report.html"
    path.write_text(cli("report", "--format", "html", cwd=repo.root, env=env).stdout, "utf-8")
    return path


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    flags = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
    flags += ["--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=CHROMIUM, args=flags)
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser, report):
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: request.url == report.as_uri() or faults.append(request.url))
    page.goto(report.as_uri())
    yield page
    page.close()
    assert faults == []


def texts(within, selector):
    return within.locator(selector).all_text_contents()


def test_findings_stand_under_their_causes_with_the_diffs(page):
    cards = page.locator("#notes > details")
    assert texts(cards, "summary .badge")[:3] == ["stale", "stale", "changed"]
    moved = cards.filter(has_text="2 findings in 2 notes")
    assert texts(moved, "summary bdi") == [f"Move {MARKUP}"]
    assert texts(moved, "mark") == ["scripts/deploy.sh"] * 2
    assert "🚀 Run scripts/deploy.sh to ship </b> & relax." in texts(moved, ".sentence")
    assert texts(moved, ".diff :is(del, ins)") == ["-scripts/deploy.sh", "+ops/deploy.sh"]
    resized = cards.filter(has_text="Show more")
    assert texts(resized, ".diff :is(del, ins)") == ["-PAGE_SIZE = 20", "+PAGE_SIZE = 50"]


def test_a_changed_passage_and_its_code_stay_text_and_keep_no_secret(page, report):
    changed = page.locator(".row.changed")
    assert MARKUP in texts(changed, ".sentence")[0]
    assert MARKUP in "".join(texts(changed, ".diff del"))
    assert page.locator("img").count() == 0
    assert SECRET not in report.read_text("utf-8")


def test_a_note_shows_the_state_of_each_passage(page):
    counts = ["3stale", "1changed", "0suspect", "1holds", "1unchecked"]
    assert texts(page, "#passages .figures p") == counts
    page.select_option("[name=group]", "note")
    states = ["stale: lines 1, 9", "changed: line 3", "holds: line 5", "unchecked: line 7"]
    assert texts(page.locator("details", has_text="CLAUDE.md"), ".states > span") == states


def test_search_filters_and_keys_work_on_a_phones_width(page):
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.keyboard.press("j")
    page.keyboard.press("Enter")
    assert page.locator("details").first.get_attribute("open") is None
    page.keyboard.press("/")
    page.keyboard.type("localstorage")
    assert texts(page, "summary bdi") == ["Use a cookie"]
    page.fill("[name=search]", "")
    page.check("[name=verdict][value=fresh]")
    assert "app/main.py" in texts(page, "mark")
