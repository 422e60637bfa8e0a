import pytest

from verifier.model import Kind


def test_wordings(repo, read):
    old = "Django==4.2.7\ncelery>=5.1\nredis==4.6\narrow==1.2\nboto3==1.2\n"
    repo.commit("Start", {"requirements.txt": old, "app.py": "import arrow, boto3\n"})
    read.write_now()
    new = "Django==5.1.2\ncelery>=5.1\nredis==5.0\n"
    upgrade = repo.commit("Upgrade", {"requirements.txt": new, "app.py": "import boto3\n"})
    answer = read.one(Kind.VERSION, "We are on Django 4.2.")
    assert (answer.verdict, answer.suggestion, answer.broke_at.id) == ("stale", "5.1.2", upgrade)
    expected = {
        "`django==4.2.7`": "stale",
        "**Framework**: Django 4": "stale",
        "`django` is pinned to 4.2": "stale",
        "| Package | Version |\n|---|---|\n| Django | 4.2 |": "stale",
        "Django 5.1": "fresh",
        "Django 5.x": "fresh",
        "Django 4.1": "suspect",
        "Celery 5.3": "unknown",
        "We were on Django 4.2.": "ignored",
        "Upgraded from Django 4.2.": "",
        "Django 4.2 introduced async streaming.": "",
        "Available since Django 4.2.": "",
        "Verified against Django 4.2.": "",
        "Django 8000": "",
        "Redis 4": "",
        "Ubuntu 24.04": "",
        "We use `celery` for jobs.": "fresh",
        "We use `arrow` for dates.": "stale",
        "Dates come from arrow 1.2.": "",
        "Dates: arrow 1.2": "stale",
        "We use `boto3`.": "unknown",
        "We use tabs.": "",
    }
    assert read.verdicts(Kind.VERSION, expected) == expected


def test_a_server_is_held_against_an_image_that_had_its_version(repo, read):
    compose = "services:\n  db:\n    image: postgres:{}\n  cache:\n    image: 'redis:{}-alpine'\n"
    repo.commit("Start", {"compose.yml": compose.format(15, 7.2), "requirements.txt": "redis==5\n"})
    read.write_now()
    repo.commit("Upgrade", {"compose.yml": compose.format(16, 7)})
    assert read.one(Kind.VERSION, "We run PostgreSQL 15.").suggestion == "16"
    expected = {
        "Postgres 15": "stale",
        "PostgreSQL 16": "fresh",
        "PostgreSQL 15+": "",
        "PostgreSQL 14": "",
        "Redis 7": "fresh",
        "Redis 7.2": "",
    }
    assert read.verdicts(Kind.VERSION, expected) == expected


NODE = {"package.json": '{"dependencies": {"some-kit": "*"}}'}


@pytest.mark.parametrize(
    ("path", "content", "beside"),
    [
        ("package.json", '{"devDependencies": {"some-kit": "^%"}}', {}),
        ("web/package.json", '{"dependencies": {"some-kit": "%"}}', {}),
        ("package-lock.json", '{"node_modules/some-kit": {\n "version": "%"}}', NODE),
        ("yarn.lock", '\nsome-kit@*:\n  version "%"\n', NODE),
        ("pnpm-lock.yaml", "a:\n  some-kit:\n    specifier: '*'\n    version: %\n", NODE),
        ("bun.lock", '{"some-kit": ["some-kit@%", ""]}', NODE),
        ("pyproject.toml", '[project]\ndependencies = ["Some_Kit[fast]>=%; os_name"]', {}),
        ("pyproject.toml", '[dependency-groups]\ndev = ["some-kit==%"]', {}),
        ("pyproject.toml", '[tool.poetry.dependencies]\nsome-kit = "^%"', {}),
        (
            "uv.lock",
            '[[package]]\nname = "some-kit"\nversion = "%"\n',
            {"pyproject.toml": '[project]\ndependencies = ["Some_Kit"]'},
        ),
        ("Cargo.toml", '[workspace.dependencies]\nsome-kit = { version = "%" }', {}),
        ("go.mod", "module a\nrequire (\n\texample.org/a/some-kit/v2 v%\n)\n", {}),
        ("Gemfile.lock", "GEM\n  specs:\n    some-kit (%)\n", {"Gemfile": 'gem "some-kit"\n'}),
        ("build.gradle", "implementation 'org.example:some-kit:%'\n", {}),
        ("gradle/libs.versions.toml", '[versions]\nsomeKit = "%"\n', {}),
        ("pom.xml", "<artifactId>some-kit</artifactId>\n<version>%</version>", {}),
        ("a.csproj", '<PackageReference Include="Some.Kit" Version="%" />', {}),
    ],
)
def test_formats(repo, read, path, content, beside):
    repo.commit("Start", {path: content.replace("%", "2.4.1"), **beside})
    upgrade = repo.commit("Upgrade", {path: content.replace("%", "3.0.0")})
    old, new = read.all(Kind.VERSION, "- some-kit 2.4\n- Some Kit 3")
    assert (old.verdict, old.broke_at.id, new.verdict) == ("stale", upgrade, "fresh")


def test_a_runtime_minimum(repo, read):
    repo.commit("Start", {"pyproject.toml": '[project]\nrequires-python = ">=3.9"\n'})
    repo.commit("Raise", {"pyproject.toml": '[project]\nrequires-python = ">=3.11"\n'})
    expected = {
        "Python 3.9+": "stale",
        "Python 3.11 or later": "fresh",
        "Python 3.13": "unknown",
        "Python 3.6": "unknown",
    }
    assert read.verdicts(Kind.VERSION, expected) == expected


def test_any_package_of_a_workspace_may_be_meant_but_no_fixture(repo, read):
    old = '{"dependencies": {"react": "17.0.2"}}'
    new = old.replace("17.0.2", "18.2.0")
    repo.commit("Start", dict.fromkeys(("a/package.json", "b/package.json"), old))
    repo.commit("Upgrade a", {"a/package.json": new, "tests/fixtures/package.json": old})
    assert read.one(Kind.VERSION, "React 17").verdict == "fresh"
    repo.commit("Upgrade b", {"b/package.json": new})
    assert read.one(Kind.VERSION, "React 17").verdict == "stale"


def test_a_broken_manifest_drops_nothing(repo, read):
    repo.commit("Start", {"package.json": '{"dependencies": {"react": "18.2.0"}}'})
    repo.write({"package.json": "{<<<<<<<"})
    assert read.all(Kind.VERSION, "React 18") == []


def test_a_module_called_go_is_not_the_language(repo, read):
    manifest = "module a\ngo %\nrequire (\n\texample.org/kit/go v0.4.0\n)\n"
    repo.commit("Start", {"go.mod": manifest.replace("%", "1.21")})
    repo.commit("Upgrade", {"go.mod": manifest.replace("%", "1.24")})
    (found,) = read.all(Kind.VERSION, "We are on Go 1.21.")
    assert (found.verdict, found.suggestion) == ("stale", "1.24")


def test_package_manager_without_its_checksum(repo, read):
    manifest = '{"packageManager": "pnpm@%+sha512.0a1b2c"}'
    repo.commit("Start", {"package.json": manifest.replace("%", "9.1.0")})
    repo.commit("Upgrade", {"package.json": manifest.replace("%", "10.2.0")})
    (found,) = read.all(Kind.VERSION, "We are on pnpm 9.1.")
    assert (found.verdict, found.suggestion) == ("stale", "10.2.0")
