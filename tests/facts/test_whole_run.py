import random

from verifier.kinds.registry import ROWS


def test_each_kind_through_the_command(repo):
    repo.commit("Start", {"a.py": "MAX_RETRIES = 3\n", "requirements.txt": "django==4.2\n"})
    fix = repo.commit("Mend", {"b.py": "b = 1\n"})
    note = f"`MAX_RETRIES` is 3.\n\nDjango 4.2\n\nFixed in `{fix}`.\n\n`feat/up` is unmerged.\n"
    repo.commit("Notes", {"CLAUDE.md": note})
    repo.git("checkout", "-qb", "feat/up")
    repo.commit("Up", {"a.py": "MAX_RETRIES = 5\n", "requirements.txt": "django==5.1\n"})
    repo.git("checkout", "-q", "main")
    assert "stale" not in {claim["verdict"] for claim in repo.now()["claims"]}

    repo.git("merge", "--no-ff", "--no-edit", "feat/up")
    repo.git("revert", "--no-edit", fix)
    stale = [c for c in repo.now()["claims"] if c["verdict"] == "stale" and c["broke_at"]]
    assert [(c["kind"], c["line"], c["text"], c["suggestion"]) for c in stale] == [
        ("value", 1, "MAX_RETRIES", "5"),
        ("version", 3, "Django 4.2", "5.1"),
        ("commit", 5, fix, None),
        ("branch", 7, "feat/up", None),
    ]


def test_jumbled_notes_get_answers_for_text_that_is_there(repo, read):
    code = "A_B = {}\ndef f_g({}): pass\n"
    repo.commit("Start", {"a.py": code.format(3, "x"), "requirements.txt": "kit==1.2\n"})
    read.write_now()
    head = repo.commit("Go", {"a.py": "\n" + code.format(4, "x, y"), "requirements.txt": "-\n"})
    pieces = (
        "`|`|A_B|`A_B`| is | = |3|-0.|'|f_g(|x|)|,|a.py|:2|-9|#L1|kit|Kit| 1.2|+|feat/x| unmerged"
    )
    pieces = [*pieces.split("|"), head, " ", " ", "\n", "\n\n", "|", "**", "uses ", "٣", "--all"]
    choose = random.Random(5).choices
    text = "\n\n".join("".join(choose(pieces, k=8)) for _ in range(1500))
    lines = text.split("\n")
    claims = [r.claim for r in read.report(text).results if not ROWS[r.claim.observer].asks_world]
    assert {"value", "version", "commit", "branch"} <= {claim.kind for claim in claims}
    for claim in claims:
        assert claim.text == "***" or lines[claim.line - 1][claim.column - 1 :].startswith(
            claim.text
        )
