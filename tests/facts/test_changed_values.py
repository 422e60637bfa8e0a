"""Passages that are `changed` though no file that they name lost their words."""

CSS = ":root {\n  --color-surface: #12131a;\n  --color-ink: #eeeeee;\n}\n"
POM = "<project>\n  <jackson.version>2.9.8</jackson.version>\n</project>\n"


def changed(read, text):
    return [problem.message.partition(" after this")[0] for problem in read.report(text).problems]


def test_an_exchanged_value_needs_no_file_and_offers_the_new_one(repo, read):
    repo.commit("Start", {"app.css": CSS, "pom.xml": POM, "sw.js": "const VERSION = 'v56';\n"})
    read.write_now()
    newer = {"app.css": CSS.replace("12131a", "11131b"), "pom.xml": POM.replace("9.8", "19.0")}
    repo.commit("Refresh", newer | {"sw.js": "const VERSION = 'v59';\n"})
    text = "- Dark surface (#12131a)\n- Jackson (2.9.8) reads JSON\n- Cache version v56"
    found = [problem.grounds for problem in read.report(text).problems]
    assert [(each.about, each.text, each.suggestion) for each in found] == [
        ("app.css", "12131a", "11131b"),
        ("pom.xml", "2.9.8", "2.19.0"),
        ("sw.js", "56", "59"),
    ]
    assert all(each.commits[0].subject == "Refresh" and each.hunks for each in found)
    others = "- Jackson 2.9.8+ will do\n- Guava (2.9.8)\n- Never use Jackson 2.9.8\n- 56 shops"
    assert changed(read, others) == []
    assert changed(read, "Raised Jackson 2.9.7 → 2.9.8") == []
    read.write_now()
    assert changed(read, text) == []


def test_a_value_that_another_file_keeps_is_left_alone(repo, read):
    repo.commit("Start", {"a/app.css": CSS, "b/app.css": CSS})
    read.write_now()
    repo.commit("Refresh", {"a/app.css": CSS.replace("12131a", "11131b")})
    assert changed(read, "Dark surface (#12131a)") == []


def test_an_exchanged_secret_is_not_offered(repo, read):
    repo.commit("Start", {".env": "DOOR=482913\n", "door.py": "password = 482913\n"})
    read.write_now()
    repo.commit("Rotate", {".env": "DOOR=771204\n", "door.py": "password = 771204\n"})
    assert "771204" not in repr(
        read.report("- The door is 482913.\n- The password was made 482913")
    )


def test_quoted_text_that_left_the_code(repo, read):
    code = 'MODEL = "gpt-4o"\nDATA = open("host:vault/a")\ngo("/shop/admin")\n'
    repo.commit("Start", {"ai.py": code, "other.py": 'M = "gpt-4o"\n', "shop/admin/page.js": "a\n"})
    read.write_now()
    repo.commit("Rename", {"ai.py": 'MODEL = "gpt-5"\nDATA = open("b")\n'})
    text = "- Replies come from gpt-4o.\n- Data is on `host:vault/a`.\n- See `/shop/admin`."
    assert changed(read, text) == ['ai.py lost "host:vault/a"']
    repo.commit("Finish", {"other.py": 'M = "gpt-5"\n'})
    assert changed(read, text) == ['other.py lost "gpt-4o"', 'ai.py lost "host:vault/a"']


def test_a_size_that_was_right_and_is_far_off(repo, read):
    steps = {f"db/steps/{n}.sql": f"select {n};\n" for n in range(5)}
    repo.commit("Start", {"pane.ts": "a();\n" * 200, **steps})
    read.write_now()
    text = "- `pane.ts` (201 Zeilen)\n- Steps: 5 in `db/steps/`\n- `pane.ts` (answers 200)"
    repo.commit("A little", {"pane.ts": "a();\n" * 220})
    assert changed(read, text) == []
    repo.commit("A lot", {"pane.ts": "a();\n" * 300, "db/steps/5.sql": "select 5;\n"})
    assert changed(read, text) == [
        "pane.ts went from 201 to 300 lines",
        "db/steps/ went from 5 to 6 files",
    ]
    assert changed(read, "- `pane.ts` (120 lines)\n- Steps: 9 in `db/steps/`") == []
    assert changed(read, "`db/steps/` took 5 days") == []


def test_a_word_of_the_projects_own_modules_is_no_library(repo, read):
    repo.commit("Start", {"run.py": "from app.steps.verification import verification\n"})
    read.write_now()
    repo.commit("Tidy", {"run.py": "x = 1\n"})
    assert changed(read, "Finish with Verification of the plan.") == []
