import re
from pathlib import Path

import pytest

from verifier import config
from verifier.config import sample
from verifier.config.reading import options
from verifier.model import UsageError
from verifier.repo.repository import Repository
from verifier.settings import ProjectSettings, Settings

SAMPLE = Path(__file__).parents[2] / "config/config.toml"
TEXT = 'offline = true\nignore_claims = ["café/*"]\n\n[lifespan_days]\nproject = 10\n'


@pytest.fixture
def load(tmp_path):
    def load(content, **overrides):
        path = tmp_path / "config.toml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return config.load(path, overrides)

    return load


def test_the_sample_is_current():
    assert SAMPLE.read_text(encoding="utf-8") == sample.render()


def test_every_line_of_the_sample_can_be_switched_on(load):
    text = re.sub(r"(?m)^# (?!cron)", "", sample.render())
    settings = load(text)
    assert settings.projects[0].ref == "origin/main"
    for name, option in options().items():
        if name not in ("projects", "cron"):
            is_default = getattr(settings, name) == getattr(Settings(), name)
            assert is_default == (option.metadata["example"] is None), name


def test_every_key_is_documented():
    page = (SAMPLE.parents[1] / "docs/configuration.md").read_text(encoding="utf-8")
    assert [key for key in (*options(), *options(ProjectSettings)) if f"`{key}`" not in page] == []


def test_the_default_file_is_optional(home):
    assert config.load(None, {}).state_dir.is_absolute()
    config.default_file().parent.mkdir(parents=True)
    config.default_file().write_text("offline = true")
    assert config.load(None, {"offline": None}).offline


def test_the_command_line_wins_and_adds_hosts(load):
    text = 'fail_on = "never"\nallow_hosts = "a"\ncron = "0 6 * * *"'
    settings = load(text, fail_on="suspect", allow_hosts=["b"], every="1h")
    assert (settings.fail_on, settings.allow_hosts) == ("suspect", ("b", "a"))
    assert (settings.every, settings.cron) == ("1h", None)


def test_paths_start_from_the_file(load, tmp_path, home):
    settings = load("state_dir = 'out\\state'\n[[projects]]\nrepo = '~/shop'")
    assert (settings.state_dir, settings.projects[0].repo) == (
        tmp_path / "out/state",
        home / "shop",
    )


@pytest.mark.parametrize(
    "content",
    [
        TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
        TEXT.replace("\n", "\r"),
        TEXT.encode("utf-16"),
        TEXT.encode("cp1252"),
        TEXT.replace(" ", "\u00a0"),
        TEXT.replace('["', "[“").replace('"]', "”]"),
    ],
)
def test_as_people_save_it(load, content):
    settings = load(content)
    assert (settings.offline, settings.ignore_claims) == (True, ("café/*",))
    assert (settings.lifespan_days["project"], settings.lifespan_days["handoff"]) == (10, 7)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("ofline = true", "unknown key 'ofline'; the nearest valid one is 'offline'"),
        ("[[projects]]\nrepo = 'a'\nmemroy = []", "'memroy'; the nearest valid one is 'memory'"),
        ("[[projects]]\nref = 'a'", "entry 1 has no 'repo'"),
        ("[[projects]]\nrepo = 'a'\noffline = true", "top of the file"),
        ("[lifespan_days]\nlock_wait_seconds = 3", "top of the file"),
        ("[urls]\noffline = true", "under no table"),
        ("[lifespan_days]\nprojet = 3", "'project'"),
        ("ignore_problems = ['missing_why']", "'missing-why'"),
        ("offline = 'false'", "offline: must be true or false"),
        ("ignore_claims = ['a', 3]", "each entry must be text in quotes, not a whole number"),
        ("state_dir = 2026-01-01", "state_dir: must be text in quotes, not a date"),
        ("path_map = ['a']", "path_map: must be a table, not a list"),
        ("[lifespan_days]\nproject = 1.5", "must be a whole number"),
        ("[lifespan_days]\nproject = -1", "0 or more"),
        ("every = ' '", "must not be empty"),
        pytest.param("a." * 3000 + "b = 1", "unknown key", id="dotted"),
        pytest.param("path_map." + "a." * 3000 + "b = 1", "nested too deeply", id="deep-value"),
        ("fail_on = 'ｎｅｖｅｒ'", "the nearest valid one is 'never'"),
        ("offline = True", "line 1"),
        ("```toml\noffline = true\n```", "Markdown fence"),
        (TEXT[:15].encode() + TEXT[15:].encode("utf-16-le"), "line 2"),
        ("url_timeout_seconds = 0", "above 0"),
        ("url_cache_hours = nan", "0 or more"),
        ("url_cache_hours = true", "must be a number"),
        ('state_dir = "C:\\Users\\me"', "single quotes"),
        ('state_dir = "C:\\temp\\new"', "single quotes"),
        ("every = '1h'\ncron = '* * * * *'", "not both"),
        ("[host_headers.wiki.internal]\nCookie = 'C'", "needs quotes"),
        ("[host_headers.wiki]\nAuthorization = 'Bearer abc'", "environment variable"),
        pytest.param("a = " + "[" * 5000, "nested too deeply", id="deep"),
        pytest.param("#" * (2 << 20), "limit of 1 MiB", id="large"),
    ],
)
def test_a_mistake_names_the_file_and_the_cause(load, content, message):
    with pytest.raises(UsageError, match=re.escape(message)) as error:
        load(content)
    assert "config.toml: " in str(error.value)


@pytest.mark.parametrize("name", ["missing.toml", "."])
def test_a_named_file_must_be_readable(tmp_path, name):
    with pytest.raises(UsageError, match="configuration"):
        config.load(tmp_path / name, {})


def from_repository(repo, text):
    repo.commit("Configure", {config.REPOSITORY_FILE: text})
    with Repository(repo.root) as repository:
        return config.for_repository(Settings(ignore_claims=("mine",)), repository)


def test_a_repository_adds_to_the_lists(repo):
    assert from_repository(repo, "ignore_claims = ['ours']").ignore_claims == ("mine", "ours")


@pytest.mark.parametrize("line", ["allow_hosts = ['a']", "state_dir = 'a'", "[[projects]]"])
def test_a_repository_can_widen_nothing(repo, line):
    with pytest.raises(UsageError, match="belongs in the user's configuration"):
        from_repository(repo, line)


def test_decomposed_accents_name_the_same_folder(load):
    assert load("state_dir = 'e\u0301tat'").state_dir == load("state_dir = 'état'").state_dir
