from datetime import timedelta

import pytest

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
    (problem,) = report.problems
    assert (problem.code, problem.line) == ("code-changed", 3)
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
