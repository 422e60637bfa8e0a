from datetime import timedelta

import pytest

from verifier.identity import stable_id

OLD = """def apply_discount(price, rate):
    cut = price * rate
    if cut > LIMIT:
        cut = LIMIT
    return floor(price - cut, 'cents')
"""
REWRITTEN = """def apply_discount(price, rate):
    for rule in active_rules():
        price = rule.apply(price, Decimal(rate))
    return price.quantize(CENT, ROUND_HALF_UP)
"""
REFORMATTED = '''def apply_discount(
    price,
    rate,
):
    """Takes the discount off, though never more than the limit allows, and rounds down."""
    cut = (price*rate)  # the share, before it is capped by the limit of the shop
    if (cut > LIMIT): cut = LIMIT
    return floor(price - cut, "cents",)
'''
NOTE = "`apply_discount` rounds down."


@pytest.fixture(autouse=True)
def described(repo, read):
    repo.commit("Start", {"shop/price.py": OLD})
    read.write_now()


def test_a_rewrite_names_its_commits_and_leaves_the_claim_fresh(repo, read):
    rewrite = repo.commit("Use rules", {"shop/price.py": REWRITTEN})
    other = repo.commit("Add tax", {"shop/price.py": REWRITTEN + "TAX = 1\n"})
    repo.commit("Move", {"shop/price.py": None, "price.py": REWRITTEN + "TAX = 1\n"})
    report = read.report(f"# Prices\n\n{NOTE}\n\n{NOTE}")
    problem, again = report.problems
    assert (problem.code, problem.line, again.line) == ("code-changed", 3, 5)
    # Dismissals of format 1 hang on this id.
    about = ("code-changed", "price.py", "", "apply_discount")
    assert problem.id == stable_id("shop", report.file, *about) != again.id
    assert rewrite[:7] in problem.message and other[:7] not in problem.message
    assert {result.evidence.verdict for result in report.results} == {"fresh"}
    assert read.report(NOTE).problems[0].id == problem.id


@pytest.mark.parametrize("code", [REFORMATTED, OLD.replace(">", ">="), "import os\n" * 50 + OLD])
def test_formatting_comments_and_small_edits_do_not_count(repo, read, code):
    repo.commit("Tidy", {"shop/price.py": code})
    assert read.report(NOTE).problems == ()


def test_only_what_came_after_the_note_or_its_confirmation_counts(repo, read):
    repo.commit("Use rules", {"shop/price.py": REWRITTEN})
    assert read.report(NOTE, confirmed=repo.clock - timedelta(minutes=1)).problems
    assert read.report(NOTE, confirmed=repo.clock).problems == ()
    read.written = repo.clock - timedelta(hours=1)  # described, then committed
    assert read.report(NOTE).problems == ()


def test_a_name_that_is_only_listed_or_recalled_is_not_described(repo, read):
    repo.commit("Use rules", {"shop/price.py": REWRITTEN})
    assert read.report("**Price helpers:** `apply_discount`, `floor`").problems == ()
    assert read.report("`apply_discount` used to round down.").problems == ()


def test_a_namesake_leaves_it_open_unless_the_note_names_the_file(repo, read):
    repo.commit("Use rules", {"shop/price.py": REWRITTEN, "shop/sale.py": OLD})
    assert read.report(NOTE).problems == ()
    assert read.report("`apply_discount` in `shop/price.py` rounds down.").problems


def test_a_class_that_only_grows_is_the_same_class(repo, read):
    cart = "class ShopCart:\n    def total(self):\n        return sum(self.items)\n"
    repo.commit("Carts", {"cart.py": cart})
    read.write_now()
    more = "".join(f"    def m{n}(self, a{n}):\n        return a{n} + {n}\n" for n in range(20))
    repo.commit("More", {"cart.py": cart + more})
    assert read.report("`ShopCart` sums its items.").problems == ()


CLIENT = """export function send(url) {
  const jwt = localStorage.getItem("jwt");
  return fetch(url, { headers: { Authorization: jwt }, retries: 3 });
}
"""
COOKIE = """// no longer in localStorage
export function send(url) {
  return fetch(url, { credentials: "include", retries: 3 });
}
"""
SESSION = "The JWT is kept in localStorage, see `src/client.ts`."


@pytest.fixture
def client(repo, read):
    theme = "export const theme = localStorage.getItem('theme');\n"
    repo.commit("Client", {"src/client.ts": CLIENT, "src/theme.ts": theme})
    read.write_now()


def test_a_file_that_lost_the_words_of_a_passage_gives_its_commit_and_hunk(repo, read, client):
    repo.commit("Add a constant", {"src/client.ts": CLIENT + "export const A = 1;\n"})
    repo.commit("Use an httpOnly cookie", {"src/client.ts": COOKIE})
    text = f"- Requests go through `src/client.ts`.\n- {SESSION}\n- `src/client.ts` has a JWT."
    most, less = read.report(text).problems
    assert (most.line, less.line) == (2, 3) and most.grounds.score > less.grounds.score
    assert [commit.subject for commit in most.grounds.commits] == ["Use an httpOnly cookie"]
    assert '\n-  const jwt = localStorage.getItem("jwt");\n' in most.grounds.hunks[0].diff


def test_a_heading_or_a_parent_item_may_name_the_file(repo, read, client):
    repo.commit("Use a cookie", {"src/client.ts": COOKIE})
    for above in ("## `src/client.ts`\n", "- `src/client.ts`\n  "):
        assert [p.line for p in read.report(f"{above}- The JWT is in localStorage").problems] == [2]


def test_a_busy_file_and_what_a_passage_forbids_raise_nothing(repo, read, client):
    busy = CLIENT.replace('"', "'").replace("retries: ", "retries:\n    ")
    repo.commit("Busy", {"src/client.ts": busy + "".join(f"let a{n};\n" for n in range(90))})
    assert read.report(f"{SESSION} It retries 3 times.").problems == ()
    repo.commit("Use a cookie", {"src/client.ts": COOKIE})
    assert read.report("In `src/client.ts`, never keep the JWT in localStorage.").problems == ()


def test_a_number_counts_beside_a_word_of_the_passage(repo, read, client):
    repo.commit("Try harder", {"src/client.ts": CLIENT.replace("3", "5")})
    (problem,) = read.report("`src/client.ts` retries 3 times.").problems
    assert problem.grounds.text == "3"
    assert read.report("`src/client.ts` was reviewed by 3 people.").problems == ()
    assert read.report("`src/client.ts` serves 3 shops.").problems == ()


def test_a_library_that_left_the_repository_needs_no_file(repo, read):
    repo.commit("State", {"a.js": "import { x } from 'redux';\n", "b.js": "import 'redux';\n"})
    read.write_now()
    repo.commit("Half way", {"a.js": "import { x } from 'zustand';\n"})
    assert read.report("The cart is a Redux slice.").problems == ()
    repo.commit("Finish", {"b.js": None})
    (problem,) = read.report("The cart is a Redux slice.").problems
    assert (problem.grounds.text, problem.grounds.commits[0].subject) == ("Redux", "Finish")
    read.write_now()
    assert read.report("The cart is a Redux slice.").problems == ()


def test_a_script_that_left_the_manifest_is_no_library(repo, read):
    repo.commit("Scripts", {"package.json": '{"scripts": {"seed": "x", "lint": "y"}}'})
    read.write_now()
    repo.commit("Tidy", {"package.json": '{"scripts": {"lint": "y"}}'})
    assert read.report("Seed the garden in spring.").problems == ()


def test_an_ordinary_word_with_a_capital_is_no_library(repo, read):
    project = '<Reference Include="Serilog" />\n<Assets>build; native; runtime</Assets>\n'
    repo.commit("Depend", {"requirements.txt": "safety\nquillet\n", "shop.csproj": project})
    read.write_now()
    repo.commit("Tidy", {"requirements.txt": "httpx\n", "shop.csproj": "<Project />\n"})
    for text in ("Native calls are quicker.", "**Thread Safety**: use a queue."):
        assert read.report(text).problems == (), text
    for text in (
        "Serilog keeps the log.",
        "**Quillet Tasks**: use a queue.",
        "We audit with Safety.",
    ):
        assert read.report(text).problems, text


def test_hunks_are_masked_and_bounded(repo, read):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    block = f'upload(bucket, "{token}", "{"x " * 400}")\npassword = "hunter2-Xy9"\n' * 20
    repo.commit("Upload", {"up.py": "".join(f"{block}keep{n} = 1\n" for n in range(6))})
    read.write_now()
    repo.commit(f"Drop {token}", {"up.py": "".join(f"keep{n} = 1\n" for n in range(6))})
    (problem,) = read.report("`up.py` uploads to the bucket.").problems
    assert "a1B2c3" not in repr(problem) and "hunter2" not in repr(problem)
    assert len(problem.grounds.hunks) == 3
    assert all(0 < len(hunk.diff) < 1500 for hunk in problem.grounds.hunks)


def test_code_after_a_long_string_is_no_docstring(repo, read):
    repo.commit("Store", {"store.py": "x = upsert(1)\n"})
    read.write_now()
    repo.commit("Schema", {"store.py": 'SQL = """\nselect\n"""\ny = upsert(2)\n"""Saves."""\n'})
    assert read.report("`store.py` does 1 upsert.").problems == ()


def test_a_rewrite_that_keeps_what_the_passage_says_raises_nothing(repo, read):
    repo.commit("Use rules", {"shop/price.py": REWRITTEN})
    assert read.report("`apply_discount` takes a rate.").problems == ()
    assert read.report("Checkout is slow because of `apply_discount`.").problems == ()


def test_one_word_counts_only_if_it_is_rare_in_the_repository(repo, read):
    others = {f"{name}.py": "routes = 1\n" for name in "abc"}
    repo.commit("Start", {"web.py": "routes = bcrypt(1)\n", **others})
    read.write_now()
    repo.commit("Tidy", {"web.py": "table = argon(1)\n"})
    problems = read.report("- `web.py` holds the routes.\n- `web.py` calls bcrypt.").problems
    assert [problem.grounds.text for problem in problems] == ["bcrypt"]


def test_a_field_stands_for_its_type(repo, read):
    order = "export interface Order {\n  totalCents: number;\n  paidAt: DateTime;\n}\n"
    repo.commit("Orders", {"types.ts": order, "clock.ts": "let a: DateTime;\n"})
    read.write_now()
    repo.commit("Plain dates", {"types.ts": order.replace("DateTime", "string")})
    (problem,) = read.report("`paidAt` is always a DateTime in local time.").problems
    assert (problem.grounds.about, problem.grounds.text) == ("Order", "DateTime")


def test_what_moved_to_a_new_file_is_still_true(repo, read, client):
    repo.commit("Split", {"src/client.ts": COOKIE, "src/session.ts": CLIENT + "// split\n"})
    assert read.report("## `src/client.ts`\n- The JWT is in localStorage").problems == ()
    assert read.report(SESSION).problems == ()


def test_a_split_is_seen_among_the_many_files_of_its_commit(repo, read, client):
    others = {f"api/m{number}.ts": f"export const n = {number}\n" for number in range(40)}
    repo.commit("Split", {"src/client.ts": COOKIE, "src/session.ts": CLIENT + "// a\n"} | others)
    assert read.report(SESSION).problems == ()


def test_two_words_that_moved_as_one_name_are_still_true(repo, read):
    badge = "export const HealthBadge = () => 1\n"
    repo.commit("View", {"src/view.ts": badge + "export const page = 2\n"})
    read.write_now()
    repo.commit("Split", {"src/view.ts": "export const page = 2\n", "src/parts.ts": badge})
    assert read.report("`src/view.ts` shows health badges.").problems == ()
    repo.commit("Drop", {"src/parts.ts": None})
    assert read.report("`src/view.ts` shows health badges.").problems


def test_a_bare_file_name_that_many_files_have_is_no_subject(repo, read):
    repo.commit("Pages", {"a/page.js": "bcrypt();\n"})
    read.write_now()
    repo.commit("Hash", {"a/page.js": "argon();\n"})
    assert read.report("Each `page.js` calls bcrypt.").problems
    repo.commit("More", {"b/page.js": "other();\n"})
    assert read.report("Each `page.js` calls bcrypt.").problems == ()


def test_a_colour_is_lost_whole(repo, read):
    repo.commit("Style", {"app.css": ".info { color: #17a2b8; }\n"})
    read.write_now()
    repo.commit("Plain", {"app.css": ".info { margin: 0; }\n"})
    (problem,) = read.report("`app.css` paints hints #17a2b8.").problems
    assert problem.grounds.text == "17a2b8"


def test_a_dated_passage_is_the_record_of_that_day(repo, read, client):
    repo.commit("Use a cookie", {"src/client.ts": COOKIE})
    assert read.report(f"Review of 2020-03-04: {SESSION}").problems == ()
