"""Past a limit that note is refused in clear words, and the rest are checked."""

import json
from concurrent.futures import ThreadPoolExecutor

from verifier import verify
from verifier.engine import project as engine
from verifier.memory import limits
from verifier.memory.search import collector
from verifier.repo import names

PAST_A_LIMIT = {
    "4 MiB": "a line\n" * (limits.MAX_NOTE_BYTES // 7 + 1),
    "100,000": "a" * (limits.MAX_LINE_LENGTH + 1),
    "64 deep": "> " * (limits.MAX_NESTING + 1) + "`a.py`",
    "256": "See `src/" + "{a,b}" * 40 + ".py`.",
    "10,000": "- `a/b.py`\n" * (limits.MAX_CLAIMS_PER_NOTE + 1),
    "binary": bytes(range(256)) * 20,
}
DOUBLING_ALIASES = "".join(f"k{n + 1}: &k{n + 1} [*k{n}, *k{n}]\n" for n in range(60))
AT_A_LIMIT = [
    "a" * (limits.MAX_LINE_LENGTH - 9) + " `a/b.py`",
    "> " * limits.MAX_NESTING + "`a/b.py`",
    "See `src/" + "{a,b}" * 8 + ".py`.",
    "---\nname: " + "[" * 5000 + "\n---\n`a/b.py`",
    f"---\nk0: &k0 [x, x]\n{DOUBLING_ALIASES}description: *k60\n---\n`a/b.py`",
]


def write_notes(shop, texts):
    notes = {f".claude/memory/{number}.md": text for number, text in enumerate(texts)}
    shop.write(notes)
    return list(notes)


def test_each_limit_refuses_only_its_note(shop, check):
    files = write_notes(shop, PAST_A_LIMIT.values())
    run = check(shop.root)
    refusals = {error["file"]: error["message"] for error in run.document["errors"]}
    assert sorted(refusals) == files
    for file, words in zip(files, PAST_A_LIMIT, strict=True):
        assert words in refusals[file]
    assert (run.code, run.verdicts["round_cents"]) == (3, "stale")


def test_notes_at_a_limit_are_checked(shop, check):
    files = write_notes(shop, AT_A_LIMIT)
    run = check(shop.root)
    assert not run.errors
    assert {note["file"] for note in run.document["notes"]} == {"CLAUDE.md", *files}


def test_limit_on_references_in_a_project(shop, monkeypatch):
    monkeypatch.setattr(engine, "MAX_CLAIMS_PER_RUN", 6)
    shop.write({"AGENTS.md": "- `shop/prices.py`\n" * 7})
    document = verify(shop.root, offline=True)
    assert [error["file"] for error in document["errors"]] == ["AGENTS.md"]
    assert "more than 6 references" in document["errors"][0]["message"]
    assert len(document["claims"]) == 4


def verdicts(repo):
    claims = verify(repo.root, offline=True)["claims"]
    return {claim["text"]: (claim["verdict"], claim["reason"]) for claim in claims}


def test_a_name_that_only_comments_mention_is_not_fresh(shop, monkeypatch):
    shop.commit("Tell", {f"m{n}.py": f"# round_cents did this\nx = {n}\n" for n in range(130)})
    assert verdicts(shop)["round_cents"] == ("stale", "removed")
    monkeypatch.setattr(names, "_MAX_SEARCHED", 129)
    shop.commit("Use", {"z.py": "print(round_cents(1))\n"})
    found = verdicts(shop)
    assert found["round_cents"] == ("unknown", "too-common")
    assert found["apply_discount"][0] == "fresh"


def test_a_member_that_was_not_reached_is_not_stale(repo, monkeypatch):
    method = "    def grand_total(self):\n        return 1\n"
    note = {"CLAUDE.md": "Call `Order.grand_total` for the sum.\n"}
    others = {f"m{n}.py": f"class Order:\n    pass\nclass Cart:\n{method}" for n in range(15)}
    repo.commit("Start", {"a.py": f"class Order:\n{method}"} | others | note)
    repo.commit("Move", {"a.py": "x = 1\n", "z.py": f"class Order:\n{method}"})
    assert verdicts(repo)["Order.grand_total"][0] == "fresh"
    monkeypatch.setattr("verifier.kinds.symbol.members._MAX_FILES", 15)
    repo.write({"CLAUDE.md": note["CLAUDE.md"] + "\n"})
    assert verdicts(repo)["Order.grand_total"] == ("unknown", "too-common")


def test_history_that_was_not_searched_proves_no_absence(shop, monkeypatch):
    shop.commit("Edit", {"shop/prices.py": "def apply_discount(cart):\n    return cart\n"})
    monkeypatch.setattr("verifier.repo.index.removed_words.MAX_CHANGES", 1)
    assert verdicts(shop)["round_cents"] == ("unknown", "too-common")


def forget(repo):
    """Limits are constants, so the cache knows nothing of a changed one."""
    repo.write({"CLAUDE.md": (repo.root / "CLAUDE.md").read_text() + "\n"})


def test_a_leftover_is_not_fresh_when_its_removal_was_not_reached(repo, monkeypatch):
    def reader(number):
        return f"print('the retry_budget is no more, {number}')\n"

    note = {"CLAUDE.md": "Raise `retry_budget` for slow shops.\n"}
    files = {"a.py": "retry_budget = 3\n", "b.py": reader(0), "shop.yaml": "retry_budget: 3\n"}
    repo.commit("Start", files | note)
    repo.commit("Drop", {"a.py": "x = 1\n"})
    for number in range(1, 11):
        repo.commit("Reword", {"b.py": reader(number)})
    assert verdicts(repo)["retry_budget"] == ("unknown", "namesake")
    monkeypatch.setattr("verifier.kinds.symbol.namesakes._MAX_CHANGES", 10)
    forget(repo)
    assert verdicts(repo)["retry_budget"] == ("unknown", "too-common")


def test_a_string_whose_removal_was_not_reached_is_not_said_never_to_have_been(repo, monkeypatch):
    note = {"CLAUDE.md": "The till sends `basket.emptied`.\n"}
    repo.commit("Start", {"a.py": "send('basket.emptied')\n"} | note)
    repo.commit("Drop", {"a.py": "# basket emptied 0\n"})
    repo.commit("Reword", {"a.py": "# basket emptied 1\n"})
    assert verdicts(repo)["basket.emptied"] == ("stale", "removed")
    monkeypatch.setattr("verifier.kinds.symbol.observe._MAX_CHANGES", 1)
    forget(repo)
    assert verdicts(repo)["basket.emptied"] == ("unknown", "too-common")


def test_note_that_is_too_slow_to_check_on_any_thread(shop, monkeypatch):
    verify(shop.root, offline=True)
    monkeypatch.setattr(limits, "MAX_CHECKING_SECONDS", 0.03)
    shop.write({"AGENTS.md": "".join(f"- See `shop/*{n}*.py`.\n" for n in range(500))})
    with ThreadPoolExecutor() as pool:
        document = pool.submit(verify, shop.root, offline=True).result()
    assert [error["file"] for error in document["errors"]] == ["AGENTS.md"]
    assert "s to check" in document["errors"][0]["message"]
    assert len(document["claims"]) == 4


def test_limit_on_notes_in_a_project(shop, monkeypatch):
    monkeypatch.setattr(collector, "MAX_NOTES_PER_PROJECT", 3)
    write_notes(shop, ["`shop/prices.py`"] * 5)
    document = verify(shop.root, offline=True)
    assert len(document["notes"]) == 3
    assert "more than 3 notes" in json.dumps(document["errors"])


def test_note_that_is_too_slow_to_read(shop, monkeypatch):
    verify(shop.root, offline=True)  # imports the readers
    monkeypatch.setattr(limits, "MAX_READING_SECONDS", 0.03)
    shop.write({"AGENTS.md": "It was `a_b`, and is not.\n\n" * 9000})
    with ThreadPoolExecutor() as pool:
        document = pool.submit(verify, shop.root, offline=True).result()
    assert [error["file"] for error in document["errors"]] == ["AGENTS.md"]
    assert "s to read" in document["errors"][0]["message"]
    assert len(document["claims"]) == 4
