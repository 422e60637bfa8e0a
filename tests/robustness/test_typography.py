"""References as editors, keyboards and other systems leave them, through the real command."""

import json
import os
import unicodedata

import pytest
from support import GitRepo, cli

# Each form is tried with a folder that is still there and with one that has moved.
FORMS = {
    "smart double quotes": "The script is “{}/run.sh” for now.",
    "smart single quotes": "The script is ‘{}/run.sh’ for now.",
    "guillemets": "Le script est «\u00a0{}/run.sh\u00a0» ici.",
    "apostrophe": "Mind {}/run.sh’s exit code.",
    "em dashes": "The script—{}/run.sh—does it all.",
    "en dash": "{}/run.sh – does it all.",
    "ellipsis": "Start with {}/run.sh…",
    "no-break spaces": "The\u00a0script\u00a0{}/run.sh\u00a0does\u00a0it.",
    "narrow no-break space": "Le script {}/run.sh\u202f: il fait tout.",
    "no-break space in code": "Use `bash\u00a0{}/run.sh` to start.",
    "zero-width space": "The script is {}/run.sh\u200b and it works.",
    "full-width stop": "脚本在{}/run.sh。",
    "full-width brackets": "脚本（{}/run.sh）负责部署，",
    "full-width colon": "脚本：{}/run.sh，负责部署",
    "corner brackets": "スクリプトは「{}/run.sh」です。",
    "backslashes": "The script is `{}\\run.sh` for now.",
    "backslashes in prose": "The script is .\\{}\\run.sh for now.",
    "space in code": "The plan is in `{}/road map.txt` for now.",
    "space in a link": "See [the plan](<{}/road map.txt>).",
    "percent-encoded space": "See [the plan]({}/road%20map.txt).",
    "percent-encoded accent": "See [the menu]({}/caf%C3%A9.txt).",
    "accent": "The menu is {}/café.txt for now.",
    "decomposed in the note": unicodedata.normalize("NFD", "The menu is `{}/café.txt` for now."),
    "decomposed in prose": unicodedata.normalize("NFD", "The menu is {}/café.txt for now."),
    "decomposed in the repository": "The menu is `{}/thé.txt` for now.",
    "other scripts": "The menu is `{}/菜单.txt` or so.",
    "cyrillic in prose": "Меню лежит в {}/меню.txt сейчас.",
    "blank lines above frontmatter": "\n\n---\ntype: project\n---\nUse `{}/run.sh` to start.",
    "unclosed fence": "Start it:\n\n```sh\nbash {}/run.sh",
    "before an unclosed fence": "Use `{}/run.sh` to start.\n\n```",
    "unclosed backtick": "A stray ` mark.\n\nUse `{}/run.sh` to start.",
    "form feed and line separator": "One\x0c two\u2028three\x85four.\n\nUse `{}/run.sh` to start.",
    "tabs and emoji": "-\t🚀\t`{}/run.sh` starts it.",
}
FILES = ["run.sh", "road map.txt", "café.txt", "the\u0301.txt", "菜单.txt", "меню.txt"]
FOLDERS = {"kept": "fresh", "ops": "stale"}


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    """By form and folder, the note's text and its path claims. One run serves every test."""
    repo = GitRepo(tmp_path_factory.mktemp("typography").resolve() / "shop")
    notes = {
        (form, folder): (f"{number}-{folder}.md", text.format(folder) + "\n")
        for number, (form, text) in enumerate(FORMS.items())
        for folder in FOLDERS
    }
    files = {f"{folder}/{name}": f"{folder} {name}\n" for folder in FOLDERS for name in FILES}
    repo.commit("Start", files | dict(notes.values()))
    repo.git("mv", "ops", "tools")
    repo.commit("Rename the folder")
    home = str(repo.root.with_name("home"))
    env = {"PATH": os.environ["PATH"], "HOME": home, "USERPROFILE": home, "LC_ALL": "C"}
    env["SYSTEMROOT"] = os.environ.get("SYSTEMROOT", "")
    done = cli("now", "--offline", "--format=json", "--memory=.", cwd=repo.root, env=env)
    claims = [claim for claim in json.loads(done.stdout)["claims"] if claim["kind"] == "path"]
    return {
        k: (text, [c for c in claims if c["file"] == file]) for k, (file, text) in notes.items()
    }


@pytest.mark.parametrize("form", FORMS)
def test_same_verdict_on_the_right_line(found, form):
    for folder, verdict in FOLDERS.items():
        text, claims = found[form, folder]
        lines = text.split("\n")
        line = next(number for number, each in enumerate(lines, 1) if folder in each)
        assert [(claim["line"], claim["verdict"]) for claim in claims] == [(line, verdict)]
        assert lines[line - 1].startswith(claims[0]["text"], claims[0]["column"] - 1)


def test_path_that_differs_only_in_letter_case_is_said_to(shop, check):
    shop.commit("Say", {"AGENTS.md": "Prices are in `Shop/Prices.py`.\n"})
    claim = check(shop.root).claims["Shop/Prices.py"]
    assert claim["verdict"] in ("stale", "suspect")
    assert "case" in claim["message"]
    assert claim["suggestion"] == "shop/prices.py"


@pytest.mark.parametrize("dashes", ["--", "—", "–", "\u2011\u2011"])
def test_flag_whose_dashes_an_editor_replaced(repo, check, dashes):
    code = "import argparse\np = argparse.ArgumentParser()\np.add_argument('--dry-run')\n"
    note = f"Use `python cli.py {dashes}dry-run {dashes}skip-tax` to try it.\n"
    repo.commit("Start", {"cli.py": code + "p.add_argument('--skip-tax')\n", "CLAUDE.md": note})
    repo.commit("Always tax", {"cli.py": code})
    verdicts = check(repo.root).verdicts
    assert (verdicts[f"{dashes}dry-run"], verdicts[f"{dashes}skip-tax"]) == ("fresh", "stale")
