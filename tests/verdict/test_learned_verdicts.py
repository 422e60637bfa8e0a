"""Notes long enough for the model to judge, with no cue about the vanished names."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from support import cli

from verifier.verdict.scoring import Model, Node

DESCRIPTION = """\
# Architecture

The shop is a small web service. Requests come in through the router, which hands each one to a
handler. Handlers validate their input and call the services; only the services use the database.

## Key files

- `shop/router.py` maps every address to its handler.
- `shop/pricing.py` holds the price rules, and is the only place where money is rounded.
- `shop/mailer.py` sends the receipts, using the templates that are stored beside it.

## Conventions

Keep handlers thin, and put the logic in a service so that the worker can use it too. Every public
function has type annotations. Configuration is read once at start-up from the environment, and
passed down as an argument. Tests live beside the code that they cover, and use a real database.
"""
REVIEW = """\
# Review findings, round 2

Reviewed on 2026-02-03 for SHOP-412, at 4f2a9c1, together with SHOP-409 and SHOP-415 (#88, #91).

**Finding 1 (major, SHOP-412).** The branch rounds twice, because RoundingHelper floors each line
before the total; the author agreed in #88 and the fix landed in 9b1c2d3 the same afternoon.

**Finding 2 (minor, SHOP-415).** Two tests failed on the first run and passed on the second. The
cause turned out to be a shared temporary folder, which the author corrected in #91 on 2026-02-04.

**Outcome.** Approved after the second round, with 212 tests passed and none skipped. The reviewer
asked for a follow-up ticket, which was opened as SHOP-420 on 2026-02-05 and closed in #97. Nothing
else was raised, and the branch was merged as 77aa0e1 once the pipeline had finished.
"""


@pytest.fixture
def memory(repo, tmp_path):
    files = {f"shop/{name}.py": f"def {name}(): pass\n" for name in ("router", "mailer")}
    gone = {
        "shop/pricing.py": "def price(): pass\n",
        "shop/helpers.py": "class RoundingHelper:\n    pass\n",
    }
    repo.commit("Start", files | gone)
    folder = tmp_path.resolve() / "memory"
    folder.mkdir()
    for name, text in (("architecture.md", DESCRIPTION), ("round_findings.md", REVIEW)):
        (folder / name).write_text(text)
        os.utime(folder / name, (repo.clock.timestamp(),) * 2)
    repo.commit("Let the till set prices", dict.fromkeys(gone))
    return folder


def run(repo, memory, *arguments):
    return cli(*arguments, "--repo", repo.root, "--memory", memory, "--offline")


def alarms(repo, memory):
    claims = json.loads(run(repo, memory, "now", "--format=json").stdout)["claims"]
    return {claim["text"]: claim for claim in claims if claim["verdict"] == "stale"}


def test_a_description_alarms_and_an_account_of_past_work_does_not(repo, memory):
    found = alarms(repo, memory)
    assert list(found) == ["shop/pricing.py"]
    assert found["shop/pricing.py"]["confidence"] >= 0.8


def test_a_copy_that_renews_the_dates_hides_nothing(repo, memory, tmp_path):
    copy = shutil.copytree(memory, tmp_path.resolve() / "copy", copy_function=shutil.copyfile)
    assert list(alarms(repo, copy)) == ["shop/pricing.py"]


def test_explain_says_what_weighed_most(repo, memory):
    claim = alarms(repo, memory)["shop/pricing.py"]
    told = " ".join(run(repo, memory, "explain", claim["id"]).stdout.split())
    assert f"{claim['confidence']:.0%}" in told
    assert "for: its sentence reads as a description or an instruction" in told


def test_no_score_alarms_without_evidence_of_a_removal(repo, memory):
    (memory / "architecture.md").write_text(DESCRIPTION.replace("pricing", "tariffs"))
    assert alarms(repo, memory) == {}


def test_a_score_is_credited_to_the_topics_on_its_path():
    inner = Node(1.0, "age", 5.0, Node(0.5), Node(2.0))
    model = Model({}, -2.0, [Node(0.0, "lean", 0.0, Node(-1.0), inner)])
    score = model.score({"clause": {"lean": 1.0}, "timing": {"age": 9.0}})
    assert score == (0.5, {"clause": 1.0, "timing": 1.0})


def test_scoring_imports_no_numerical_library():
    code = "import sys; from verifier.verdict.scoring import model; model(); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert {"numpy", "sklearn", "lightgbm"}.isdisjoint(done.stdout.split())
