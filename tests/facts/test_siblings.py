"""Paths that lead into a checkout beside this one."""

import pytest
from support import GitRepo

from verifier import verify
from verifier.api import UsageError
from verifier.memory.agents.auto_memory import AutoMemory

NOTE = """\
- Tokens are read in `../api/src/auth.py`.
- Invoices come from `src/bills.py` in the api repo.
- It starts in `../api/src/app.py`.
"""


@pytest.fixture
def api(repo, tmp_path):
    repo.commit("Start", {"shop.py": "A = 1\n"})
    repo.commit("Write notes", {"CLAUDE.md": NOTE})
    api = GitRepo(tmp_path.resolve() / "api")
    api.commit("Start", {f"src/{name}.py": f"{name} = 1\n" for name in ("auth", "bills", "app")})
    api.commit("Wait")
    api.commit("Move", {"src/auth.py": None, "src/login.py": "auth = 1\n", "src/bills.py": None})
    return api


def findings(repo, **options):
    claims = verify(repo.root, offline=True, **options)["claims"]
    return [(claim["verdict"], claim["reason"], claim["suggestion"]) for claim in claims]


CHECKED = [
    ("stale", "moved-elsewhere", "../api/src/login.py"),
    ("stale", "removed-elsewhere", None),
    ("fresh", "found", None),
]


def test_a_sibling_is_checked_once_it_has_auto_memory(repo, api):
    assert findings(repo) == [("unknown", "elsewhere", None)] * 3
    AutoMemory(()).default_folder(api.root).mkdir(parents=True)
    assert findings(repo) == CHECKED
    assert findings(repo, host_checks=False) == [("unknown", "no-host-checks", None)] * 3


def test_only_the_users_settings_make_a_sibling_their_own(repo, api, tmp_path):
    listing = f"[[projects]]\nrepo = '{api.root}'\n"
    (tmp_path / "config.toml").write_text(listing)
    assert findings(repo, config_file=tmp_path / "config.toml") == CHECKED
    repo.commit("Name the sibling", {".verify-memory.toml": listing})
    with pytest.raises(UsageError, match="belongs in the user's configuration"):
        findings(repo)


def test_a_sibling_that_is_cloned_later_is_noticed(repo, api, tmp_path):
    AutoMemory(()).default_folder(api.root).mkdir(parents=True)
    away = api.root.rename(tmp_path / "away")
    assert not {"stale", "fresh"} & {verdict for verdict, _, _ in findings(repo)}
    away.rename(api.root)
    assert findings(repo) == CHECKED
