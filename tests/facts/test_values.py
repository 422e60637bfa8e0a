import pytest

from verifier.model import Kind


def test_wordings(repo, read):
    settings = "MAX_RETRIES = {}\nscoring_enabled = {}\nSAFE_MODE = {}\nPAGE_SIZE = 1_000\n"
    repo.commit("Start", {"shop/limits.py": settings.format(3, False, False)})
    read.write_now()
    repo.commit("Tune", {"shop/limits.py": settings.format(5, True, True)})
    expected = {
        "`MAX_RETRIES` is 3.": "stale",
        "`MAX_RETRIES` is now 3.": "stale",
        "MAX_RETRIES is 3": "stale",
        "`MAX_RETRIES` defaults to `3`.": "stale",
        "`MAX_RETRIES` (default 3) bounds the loop.": "stale",
        "`limits.MAX_RETRIES = 3`": "stale",
        "`scoring_enabled = false`": "stale",
        "`SAFE_MODE` is OFF": "stale",
        "| Name | Default |\n|---|---|\n| `MAX_RETRIES` | 3 |": "stale",
        "`MAX_RETRIES` is 5.": "fresh",
        "`SAFE_MODE` is ON.": "fresh",
        "`PAGE_SIZE` is 1,000.": "fresh",
        "`MAX_RETRIES` is 4.": "suspect",
        "`MAX_RETRIES` is 4 times too low.": "unknown",
        "`MAX_RETRIES=9`": "unknown",
        "Previously `MAX_RETRIES = 3`.": "ignored",
        "## Changelog\n\n`MAX_RETRIES` is 3.": "ignored",
        "~~`MAX_RETRIES` is 3~~": "ignored",
        "`MAX_RETRIES` was 3.": "",
        "Set `scoring_enabled = false` to skip scoring.": "",
        "If `SAFE_MODE` is off, nothing is checked.": "",
        "`SAFE_MODE=false` disables the checks.": "",
        "`SAFE_MODE` is off in production.": "",
        "`SAFE_MODE` is on the settings page.": "",
        "`MAX_RETRIES` is `int`.": "",
        "| Name | Uses |\n|---|---|\n| `MAX_RETRIES` | 3 |": "",
        "`other.MAX_RETRIES = 3`": "",
        "`NOT_OURS` is 3.": "",
    }
    assert read.verdicts(Kind.VALUE, expected) == expected


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.py", "MAX_RETRIES: Final[int] = @  # per call"),
        ("a.py", 'MAX_RETRIES = int(os.getenv("MAX_RETRIES", "@"))'),
        ("a.py", 'def run():\n    return os.environ.get("MAX_RETRIES", @)'),
        ("a.ts", "export const MAX_RETRIES: number = @;"),
        ("a.js", "export default {\n  MAX_RETRIES: @,\n};"),
        ("a.go", "package a\nconst MAX_RETRIES int = @"),
        ("a.rs", "pub const MAX_RETRIES: u32 = @;"),
        ("A.java", "class A { static final long MAX_RETRIES = @L; }"),
        ("a.kt", "const val MAX_RETRIES = @"),
        ("a.c", "#define MAX_RETRIES @"),
        ("a.rb", "MAX_RETRIES = @"),
        ("a.sh", "MAX_RETRIES=@"),
        ("a.yaml", "net:\n  MAX_RETRIES: @ # per call"),
        ("a.json", '{\n  "MAX_RETRIES": @,\n  "b": 1\n}'),
        ("a.toml", "[net]\nMAX_RETRIES = @"),
    ],
)
def test_a_changed_literal_names_the_commit_that_ended_it(repo, read, path, code):
    repo.commit("Start", {path: code.replace("@", "3") + "\n"})
    raised = repo.commit("Raise", {path: code.replace("@", "4") + "\n"})
    repo.commit("Raise again", {path: code.replace("@", "5") + "\n"})
    answer = read.one(Kind.VALUE, "`MAX_RETRIES` is 3.")
    assert (answer.verdict, answer.broke_at.id) == ("stale", raised)
    assert answer.suggestion.strip('"L') == "5"


def test_only_a_single_literal_is_compared(repo, read):
    repo.commit("Start", {"a.py": "A_LIMIT = 3\nB_LIMIT = 3\nC_LIMIT = 3\nD_LIMIT = 3\n"})
    code = "A_LIMIT = 5\nB_LIMIT = 5 * 60\nC_LIMIT = 3\nD_LIMIT = 5\n"
    repo.commit(
        "Tune", {"a.py": code, "b.yaml": "A_LIMIT: 3\nE_LIMIT: 9\n", "tests/t.py": "C_LIMIT = 1\n"}
    )
    expected = {
        "`A_LIMIT` is 3.": "unknown",
        "`A_LIMIT` is 3 in `a.py`.": "stale",
        "`B_LIMIT` is 3.": "",
        "`C_LIMIT` is 3.": "fresh",
        "`E_LIMIT` is 3.": "suspect",
        "`E_LIMIT` defaults to 3.": "unknown",
    }
    assert read.verdicts(Kind.VALUE, expected) == expected


def test_an_uncommitted_change(repo, read):
    repo.commit("Start", {"a.py": "MAX_RETRIES = 3\n"})
    repo.write({"a.py": "MAX_RETRIES = 50\n"})
    answer = read.one(Kind.VALUE, "`MAX_RETRIES` is 3.")
    assert (answer.verdict, answer.uncommitted, answer.broke_at) == ("stale", True, None)


def test_a_credential_is_not_copied_into_evidence(repo, read):
    repo.commit("Start", {"a.py": 'DB_PASSWORD = "old"\n'})
    repo.commit("Rotate", {"a.py": 'DB_PASSWORD = "new"\n'})
    assert read.all(Kind.VALUE, '`DB_PASSWORD = "old"`') == []


def test_signatures(repo, read):
    code = "def charge({}):\n    pass\ndef refund({}):\n    pass\ndef ship({}):\n    pass\n"
    repo.commit("Start", {"pay.py": code.format("order, card", "order", "order, to")})
    new = code.format("order, wallet, currency", "order, *, reason=None", "order, address")
    changed = repo.commit("Wallets", {"pay.py": new})
    answer = read.one(Kind.VALUE, "`charge(order, card)` takes the money.")
    assert (answer.verdict, answer.broke_at.id) == ("stale", changed)
    assert answer.suggestion == "charge(order, wallet, currency)"
    expected = {
        "`def charge(order: Order, card: Card) -> None`": "stale",
        "`charge(order, wallet, currency)`": "fresh",
        "`refund(order)`": "fresh",
        "`ship(order, to)`": "suspect",
        "`def ship(order, to)`": "stale",
        "`charge(my_order, visa)`": "",
        "`charge(order, ...)`": "",
        "`charge()`": "",
        "`stripe.charge(order, card)`": "",
        "The old `charge(order, card)` is slow.": "ignored",
    }
    assert read.verdicts(Kind.VALUE, expected) == expected


@pytest.mark.parametrize(
    ("path", "code", "extra"),
    [
        ("a.py", "class A:\n    def pay_now(self, order: dict[str, int]@): pass", ", card"),
        ("a.ts", "export const pay_now = async (order: Map<A, B>@) => 1;", ", card: () => void"),
        ("a.go", "package a\nfunc (s *S) pay_now(order *Order@) {}", ", card pay.Card"),
        ("a.rs", "impl A { fn pay_now<'a>(&mut self, order: &'a a::Order@) {} }", ", card: u8"),
        ("A.java", "class A { void pay_now(final Map<A, B> order@) {} }", ", Card card"),
    ],
)
def test_parameters_in_each_style(repo, read, path, code, extra):
    repo.commit("Start", {path: code.replace("@", "") + "\n"})
    repo.commit("Cards", {path: code.replace("@", extra) + "\n"})
    answer = read.one(Kind.VALUE, "`pay_now(order)`")
    assert (answer.verdict, answer.suggestion) == ("stale", "pay_now(order, card)")


CART = "import os\n\ndef add_item(cart):\n    cart.grow()\n    return cart\n"


def test_a_moved_line_gets_its_new_number(repo, read):
    repo.commit("Start", {"shop/cart.py": CART})
    read.write_now()
    moved = repo.commit("Imports", {"shop/cart.py": "import re\nimport sys\n" * 3 + CART})
    repo.commit("More", {"shop/cart.py": "import re\nimport sys\n" * 4 + CART})
    answer = read.one(Kind.VALUE, "`add_item` is at `shop/cart.py:3`.")
    assert (answer.verdict, answer.broke_at.id) == ("stale", moved)
    assert answer.suggestion == answer.replacement == "shop/cart.py:11"
    bare = read.one(Kind.VALUE, "See cart.py:3-5.")
    assert (bare.verdict, bare.suggestion, bare.replacement) == ("suspect", "cart.py:11-13", None)
    assert read.one(Kind.VALUE, "[it](shop/cart.py#L4)").suggestion == "shop/cart.py#L12"

    read.write_now()  # the note is edited, and its date no longer tells
    expected = {
        "`add_item` is at `shop/cart.py:3`.": "stale",
        "`add_item` is at `shop/cart.py:11`.": "fresh",
        "See `shop/cart.py:900`.": "unknown",
        "See `gone.py:3`.": "",
    }
    assert read.verdicts(Kind.VALUE, expected) == expected


def test_a_line_that_stayed_or_was_rewritten_has_not_moved(repo, read):
    repo.commit("Start", {"cart.py": CART})
    read.write_now()
    repo.commit("Edit", {"cart.py": CART.replace("cart.grow()", "pass") + "x = 1\n"})
    expected = {"`cart.py:3`": "fresh", "`cart.py:4`": "unknown"}
    assert read.verdicts(Kind.VALUE, expected) == expected
