import random

from scenario_files import FOLDER, STEP
from support import cli

from verifier.repo.routes.linking import link
from verifier.repo.routes.table import declared_in

APP = "const app = require('express')()\napp.use('/api/carts', require('./carts'))\n"
CARTS = "const r = require('express').Router()\nr.post('/:id/pay', pay)\n"


def verdicts(repo):
    return [(claim["text"], claim["verdict"]) for claim in repo.now()["claims"]]


def test_a_cached_route_follows_its_mount_and_is_mended(repo):
    note = "Charge with `POST /api/carts/{cart}/pay`.\n"
    repo.commit("Start", {"app.js": APP, "carts.js": CARTS, "CLAUDE.md": note})
    assert verdicts(repo) == [("POST /api/carts/{cart}/pay", "fresh")]
    repo.commit("Say basket", {"app.js": APP.replace("/api/carts", "/api/baskets")})
    assert verdicts(repo) == [("POST /api/carts/{cart}/pay", "stale")]
    explained = cli("explain", "CLAUDE.md:1", cwd=repo.root).stdout
    assert "Say basket" in explained
    assert "carts.js:2" in explained
    assert cli("fix", "--write", cwd=repo.root).returncode == 0
    assert (repo.root / "CLAUDE.md").read_text() == note.replace("carts", "baskets")
    assert verdicts(repo) == [("POST /api/baskets/{cart}/pay", "fresh")]


def test_a_route_that_had_gone_before_the_line_was_written_is_no_alarm(repo):
    repo.commit("Start", {"app.js": APP, "carts.js": CARTS})
    repo.commit("Rename", {"carts.js": CARTS.replace("/pay", "/checkout")})
    repo.commit("Wait")
    repo.commit("Note", {"CLAUDE.md": "The old shop takes `POST /api/carts/:id/pay`.\n"})
    assert verdicts(repo) == [("POST /api/carts/:id/pay", "unknown")]


def test_half_written_routers_give_well_formed_routes():
    steps = STEP.finditer((FOLDER / "routes.md").read_text("utf-8"))
    files = [(step["file"], step["content"]) for step in steps if step["file"]]
    chance, routes = random.Random(1), []
    for path, text in files * 15:
        start = chance.randrange(len(text))
        end = start + chance.choice((1, 5, len(text)))
        routes += link({path: declared_in(path, text[:start] + text[end:])})
    assert len(routes) > len(files)
    assert all(route.line > 0 and all(route.segments) for route in routes)
