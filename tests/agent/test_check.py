import json
import subprocess
import sys

import pytest
from support import COMMAND, cli


def check(shop, *args, **options):
    return cli("check", "--offline", *args, cwd=shop.root, **options)


def verdicts(shop, text):
    claims = json.loads(check(shop, "--format", "json", input=text).stdout)["claims"]
    return {claim["text"]: (claim["verdict"], claim["reason"]) for claim in claims}


def test_a_name_that_is_not_there_is_stale_whether_or_not_it_ever_was(shop, home):
    text = "Run `scripts/deploy.sh`, then `ops/smoke.sh`. Tax is in `compute_tax`."
    done = check(shop, text)
    assert done.returncode == 1
    assert "moved to ops/deploy.sh" in done.stdout
    assert "3 stale" in done.stdout
    assert not (home / ".state").exists()


def test_verdicts(shop):
    found = verdicts(
        shop,
        "Totals come from `compute_total`.\n\n"
        "Smoke tests are in ops/smoke.sh and call load_fixtures on GitHub, macOS and Node.js.\n\n"
        "`MAX_ITEMS` is 50.\n\n"
        "`scripts/deploy.sh` was removed.\n\n"
        "Never create `shop/utils.py`.\n\n"
        "The legacy till is in `shop/till.py`.\n\n"
        "Read `../diary.md`.\n\n"
        "See [[pricing]].\n",
    )
    assert {text: verdict for text, (verdict, _) in found.items()} == {
        "compute_total": "fresh",
        "ops/smoke.sh": "stale",
        "load_fixtures": "suspect",
        "MAX_ITEMS": "stale",
        "scripts/deploy.sh": "ignored",
        "shop/utils.py": "ignored",
        "shop/till.py": "suspect",
        "../diary.md": "unknown",
        "[[pricing]]": "ignored",
    }
    assert found["ops/smoke.sh"] == ("stale", "never-seen")


def test_a_task_that_no_manifest_declares_is_stale(shop):
    found = verdicts(shop, "Run `pnpm deploy:prod`, `just ship` and `pnpm tsc`.")
    assert found == dict.fromkeys(("pnpm deploy:prod", "just ship"), ("stale", "never-seen"))


@pytest.fixture
def till(repo):
    repo.commit(
        "Start",
        {
            "go.mod": "module till\n\ngo 1.25.0\n",
            "ci.yaml": "go-version: 1.27.1\n",
            "models.go": "package till\n\ntype LineItem struct {\n\tName string\n}\n",
            "parser.go": "package till\n\nfunc Parse() int { return 1 }\n",
            "sum.go": "package till\n\nfunc Sum(item LineItem) int { return 1 }\n",
            "browser.config.ts": "export default { testDir: './e2e', out: 'shots/new/' }\n",
            "e2e/a.spec.ts": "a\n",
        },
    )
    repo.commit("Drop the specs", {"e2e/a.spec.ts": None})
    return repo


@pytest.mark.parametrize(
    ("text", "reference", "verdict"),
    [
        ("`LineItem` lives in `parser.go`.", "LineItem", "stale"),
        ("The `LineItem` struct is defined in `sum.go`.", "LineItem", "stale"),
        ("`LineItem` lives in `models.go`.", "LineItem", "fresh"),
        ("Use `LineItem` in `parser.go`.", "LineItem", "fresh"),
        ("The project uses Go 1.26.0.", "Go 1.26.0", "stale"),
        ("The project uses Go 1.25.", "Go 1.25", "fresh"),
        ("The checks run on Go 1.27.1.", "Go 1.27.1", "unknown"),
        ("Lint in `tools/lint/` (not created yet).", "tools/lint/", "ignored"),
        ("`tools/lint/` has not been written yet.", "tools/lint/", "ignored"),
        ("Specs match `lib/*.spec.go` (none at present).", "lib/*.spec.go", "ignored"),
        ("Lint in `tools/lint/` (quick).", "tools/lint/", "stale"),
        ("`testDir` is `./e2e`.", "./e2e", "suspect"),
        ("Pictures go to `shots/new/`.", "shots/new/", "suspect"),
        ("Pictures go to `shots/older/`.", "shots/older/", "stale"),
    ],
)
def test_a_draft_is_held_to_its_letter_and_no_more(till, text, reference, verdict):
    assert verdicts(till, text)[reference][0] == verdict


def test_exit_codes(shop, home):
    assert check(shop, "Use `compute_total`.").returncode == 0
    assert check(shop, "--fail-on", "never", "Use `compute_tax`.").returncode == 0
    assert "nothing to check" in check(shop, input=" \n").stderr
    file = check(shop, "CLAUDE.md")  # its name holds, which would pass for a clean note
    assert (file.returncode, "is a file" in file.stderr) == (2, True)
    outside = cli("check", "Use `a.py`.", cwd=home)
    assert (outside.returncode, "--repo" in outside.stderr) == (2, True)
    too_long = check(shop, input="x" * 100_001)
    assert (too_long.returncode, "limit" in too_long.stderr) == (3, True)


@pytest.mark.parametrize("format", ["markdown", "sarif", "github"])
def test_the_formats_of_now(shop, format):
    done = check(shop, "--format", format, "Use `ops/smoke.sh`.")
    assert (done.returncode, done.stderr) == (1, "")
    assert "ops/smoke.sh" in done.stdout


@pytest.mark.skipif(sys.platform == "win32", reason="needs a shell that closes standard input")
def test_a_closed_input_is_nothing_to_check(shop):
    command = ["sh", "-c", '"$@" <&-', "sh", *COMMAND, "check"]
    done = subprocess.run(command, cwd=shop.root, capture_output=True, text=True, check=False)
    assert (done.returncode, "nothing to check" in done.stderr) == (2, True)


def test_a_route_whose_prefix_changed_is_noticed(shop):
    app = "from fastapi import FastAPI\nfrom shop.api import router\napp = FastAPI()\n"
    app += 'app.include_router(router, prefix="/v1")\n'
    api = 'from fastapi import APIRouter\nrouter = APIRouter()\n@router.post("/carts/pay")\n'
    shop.commit("Serve", {"shop/app.py": app, "shop/api.py": api + "def pay(): ...\n"})
    shop.commit("Second version", {"shop/app.py": app.replace("v1", "v2")})
    assert "is now POST /v2/carts/pay" in check(shop, "-v", "Call `POST /v1/carts/pay`.").stdout
