"""Ages and states of passages, facts followed into other notes, and causes, as users see them."""

import json
import os
from datetime import timedelta

import pytest

PAGING = "---\ndescription: Lists show 20 per page\n---\n`PAGE_SIZE` is 20.\n"
INDEX = """- [Paging](paging.md) — 20 per page
- The team has 20 people
- Pages used to hold 20 rows
- Font size 20
"""


@pytest.fixture
def paging(shop):
    shop.repo.commit("Page lists", {"shop/lists.py": "PAGE_SIZE = 20\n"})
    shop.write("paging.md", PAGING)
    shop.write("MEMORY.md", INDEX)
    shop.repo.commit("Show more", {"shop/lists.py": "PAGE_SIZE = 50\n"})


def problems(shop, code):
    return {
        (os.path.basename(note["file"]), problem["line"]): problem
        for note in shop.run().document["notes"]
        for problem in note["problems"]
        if problem["code"] == code
    }


def test_correcting_one_sentence_renews_no_other(shop, command):
    text = "---\ntype: project\n---\n# Shop\n\n- Pay in `shop/pay.py`.\n- Be kind.\n"
    os.utime(shop.write("deploy.md", text), (shop.clock.timestamp() - 84.5 * 86400,) * 2)
    shop.run()
    shop.note.write_text(text.replace("kind", "brief"))
    (note,) = shop.run().document["notes"]
    ages = [(p["line"], p["age_days"], p["state"]) for p in note["passages"]]
    assert ages == [(6, 84, "holds"), (7, 0, "unchecked")]
    assert (note["age_days"], note["freshness"]) == (84, "suspect")
    said = "2 passages: 1 holds, 0 changed underneath, 1 makes no claim that can be checked"
    assert said in command("now") and said in shop.read("report.md")
    assert json.loads(shop.read("annotations.json"))["notes"][0]["coverage"] == note["coverage"]
    command("confirm", "deploy.md")
    (note,) = shop.run().document["notes"]
    assert (note["age_days"], note["freshness"]) == (0, "fresh")


def test_a_stale_value_is_followed_even_after_its_source_is_mended(shop, paging):
    found = problems(shop, "repeats-stale")
    assert set(found) == {("paging.md", 2), ("MEMORY.md", 1)}
    assert {(p["grounds"]["text"], p["grounds"]["suggestion"]) for p in found.values()} == {
        ("20", "50")
    }
    shop.write("paging.md", PAGING.replace("20", "50"))
    assert set(problems(shop, "repeats-stale")) == {("MEMORY.md", 1)}
    shop.repo.commit("Show fewer again", {"shop/lists.py": "PAGE_SIZE = 20\n"})
    assert set(problems(shop, "repeats-stale")) == {("paging.md", 2)}


def test_a_quantity_and_a_count_are_followed_once_and_without_their_units(shop):
    jobs = {f"shop/jobs/{name}.py": f"# {name}\n" for name in ("mail", "stock", "bills")}
    shop.repo.commit("Jobs", jobs | {"shop/auth.py": "TOKEN_TTL_MINUTES = 60\n"})
    shop.write("jobs.md", "There are three job modules in `shop/jobs/`.\n")
    shop.write("auth.md", "In `shop/auth.py`, tokens last 60 minutes (`TOKEN_TTL_MINUTES`).\n")
    index = "- [Jobs](jobs.md) — three job types\n- [Tokens](auth.md) — good for 60 minutes\n"
    shop.write("MEMORY.md", f"{index}- Ann held three jobs\n")
    shop.repo.clock += timedelta(days=1)
    shop.repo.commit("More", {"shop/jobs/a.py": "#\n", "shop/auth.py": "TOKEN_TTL_MINUTES = 15\n"})
    notes = shop.run().document["notes"]
    found = [(p["line"], p["grounds"]) for n in notes for p in n["problems"] if "grounds" in p]
    said = sorted((line, grounds["text"], grounds["suggestion"]) for line, grounds in found)
    assert said == [(1, "three", "four"), (2, "60", "15")]


def test_dismissing_the_source_silences_what_follows_from_it(shop, command, paging):
    (stale,) = (c for c in shop.run().document["claims"] if c["verdict"] == "stale")
    command("dismiss", stale["id"])
    assert problems(shop, "repeats-stale") == {}


def test_a_name_that_is_gone_is_followed_into_its_notes_summaries(shop):
    shop.repo.commit("Carts", {"shop/cart.py": "class CartStore:\n    items = ()\n"})
    shop.write("cart.md", "State is in `CartStore`.\n")
    shop.write("MEMORY.md", "- [State](cart.md) — the cart store\n- Visit the cart store\n")
    shop.repo.commit("Drop carts", {"shop/cart.py": None})
    assert set(problems(shop, "repeats-stale")) == {("MEMORY.md", 1)}


def test_a_dropped_dependency_is_followed_into_a_line_written_since(shop):
    shop.repo.commit("State", {"package.json": '{"dependencies": {"larder": "5.0.0"}}'})
    shop.write("cart.md", "We use larder.\n")
    shop.repo.commit("Drop it", {"package.json": '{"dependencies": {}}'})
    shop.write("MEMORY.md", "- [Cart](cart.md) — larder slice\n")
    shop.write("b.md", "The cart is a Larder slice.\n\nNever add a Larder slice.\n")
    assert set(problems(shop, "repeats-stale")) == {("MEMORY.md", 1), ("b.md", 1)}


def test_notes_that_disagree_on_a_value_say_which_the_code_supports(shop, paging):
    shop.write("lists.md", "`PAGE_SIZE` is 50.\n")
    found = problems(shop, "notes-disagree")
    assert found["lists.md", 1]["message"].endswith("the code supports this note")
    assert found["paging.md", 4]["grounds"]["suggestion"] == "50"
    notes = {os.path.basename(n["file"]): n for n in shop.run().document["notes"]}
    assert notes["lists.md"]["freshness"] == "fresh"


def test_notes_that_disagree_on_a_place(shop):
    shop.repo.commit("Orders", {"shop/orders.py": "TAX = 1\n"})
    shop.write("a.md", "`charge_card` is in `shop/pay.py`.\n")
    shop.write("b.md", "`charge_card` lives in `shop/orders.py`.\n")
    shop.write("c.md", "`charge_card` is needed by `shop/orders.py`.\n")
    found = problems(shop, "notes-disagree")
    assert set(found) == {("a.md", 1), ("b.md", 1)}
    assert found["b.md", 1]["grounds"]["suggestion"] == "shop/pay.py"


def test_reports_group_findings_by_cause(shop, command, paging):
    shop.remove_script()
    shared, alone = json.loads(command("now", "--format", "json", code=1))["causes"]
    assert (shared["commit"]["subject"], len(shared["findings"])) == ("Show more", 3)
    assert alone["about"] == ["scripts/deploy.sh"]
    for report in (command("now", code=1), shop.read("report.md")):
        assert report.count("Show more") == 1 and "3 findings in 2 notes from the change" in report
        assert all(report.count(id[:7]) == 1 for id in shared["findings"] + alone["findings"])


def test_a_changed_passage_is_shown_with_its_hunk_and_can_be_dismissed(shop, command):
    shop.write("deploy.md", "`scripts/deploy.sh` copies with rsync to web1.\n")
    shop.write("MEMORY.md", "- [Deploy](deploy.md) — by rsync\n- Backups go by rsync\n")
    shop.repo.clock += timedelta(days=1)
    shop.repo.commit("Ship images", {"scripts/deploy.sh": "docker push shop '```'\n"})
    (problem,) = problems(shop, "code-changed").values()
    assert set(problems(shop, "repeats-stale")) == {("MEMORY.md", 1)}
    assert "Ship images" in command("now")
    assert "-rsync -a shop/ web1:" in command("explain", problem["id"])
    assert "  ````diff\n" in shop.read("report.md")
    command("dismiss", problem["id"])
    assert [note["coverage"]["holds"] for note in shop.run().document["notes"]] == [1, 1]


def test_a_name_that_left_one_file_is_followed_though_another_has_it(shop):
    client = 'const jwt = localStorage.getItem("jwt");\n'
    shop.repo.commit("Client", {"web/client.ts": client, "web/theme.ts": "localStorage.clear();\n"})
    text = "The JWT is kept in localStorage, see `web/client.ts`.\n"
    shop.write("auth.md", f"---\ndescription: JWT in localStorage\n---\n{text}")
    shop.write("MEMORY.md", "- [Auth](auth.md) — JWT in localStorage\n- Theme in localStorage\n")
    shop.repo.clock += timedelta(days=1)
    shop.repo.commit("Use a cookie", {"web/client.ts": "const credentials = true;\n"})
    assert set(problems(shop, "repeats-stale")) == {("auth.md", 2), ("MEMORY.md", 1)}
