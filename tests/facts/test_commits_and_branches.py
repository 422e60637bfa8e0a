import pytest

from verifier.model import Kind, Role


def revert(repo, commit):
    repo.commit("Meanwhile")
    repo.git("revert", "--no-edit", commit)
    return repo.git("rev-parse", "HEAD")


def test_a_reverted_commit(repo, read):
    start = repo.commit("Start", {"a.py": "a = 1\n"})
    fix = repo.commit("Mend the race", {"a.py": "a = 2\n"})
    undo = revert(repo, fix)
    answer = read.one(Kind.COMMIT, f"The race was fixed in commit {fix[:8]}.")
    assert (answer.verdict, answer.reason, answer.broke_at.id) == ("stale", "reverted", undo)
    expected = {
        f"The lock comes from `{fix}`.": "stale",
        f"## 2026-01-05\n\nFixed in `{fix[:7]}`.": "suspect",
        f"Commit {fix[:7]} was reverted.": "ignored",
        f"Commit {fix[:7]} broke the import.": "ignored",
        f"Commit {fix[:7]} adds a lock.\n\nSee also commit {undo[:7]}.": "ignored fresh",
        f"See commit {start[:7]}.": "fresh",
        "See commit 1234abc.": "unknown",
        "Session 1234abcd, order `20260105`, colour #1234abcd, 1234abcd-12ab-4000.": "",
    }
    assert read.verdicts(Kind.COMMIT, expected) == expected
    assert read.one(Kind.COMMIT, f"Fixed in `{fix}`", role=Role.DIARY).verdict == "ignored"

    revert(repo, undo)
    assert read.one(Kind.COMMIT, f"Fixed in `{fix}`.").verdict == "fresh"


def test_a_commit_that_was_made_again_stands(repo, read):
    repo.commit("Start", {"a.py": "a = 1\n"})
    fix = repo.commit("Mend the race", {"a.py": "a = 2\n"})
    revert(repo, fix)
    repo.commit("Mend the race", {"a.py": "a = 2\n"})
    assert read.one(Kind.COMMIT, f"Fixed in `{fix}`.").verdict == "fresh"


@pytest.fixture
def branch(repo, read):
    repo.commit("Start", {"a.py": "a = 1\n"})
    repo.git("checkout", "-qb", "feat/cart")
    tip = repo.commit("Carts", {"cart.py": "c = 1\n"})
    repo.git("checkout", "-q", "main")
    read.write_now()
    return tip


PENDING = "Branch `feat/cart` is not merged yet."


def test_wordings(repo, read, branch):
    assert read.one(Kind.BRANCH, PENDING).verdict == "fresh"
    assert read.one(Kind.COMMIT, f"See `{branch}`").reason == "other-branch"
    repo.git("merge", "--no-ff", "--no-edit", "feat/cart")
    repo.git("branch", "-d", "feat/cart")
    answer = read.one(Kind.BRANCH, PENDING)
    assert (answer.verdict, answer.broke_at.id) == ("stale", repo.git("rev-parse", "HEAD"))
    expected = {
        "`feat/cart` is still open.": "stale",
        "The `feat/cart` branch is pending.": "stale",
        "Carts are implemented on `feat/cart`, not yet merged into `main`.": "stale",
        "Unmerged work on feat/cart.": "stale",
        "`origin/feat/cart` (awaiting review)": "stale",
        "## Open branches\n\n- `feat/cart`: carts": "stale",
        "分支 `feat/cart` 未合并": "stale",
        "2026-01-05: `feat/cart` is unmerged.": "suspect",
        "`feat/cart` is not merged into `release`.": "suspect",
        "`feat/other` is unmerged.": "unknown",
        "`feat/cart` is merged, `feat/other` is unmerged.": "unknown",
        "`feat/cart` was unmerged for weeks.": "",
        "While `feat/cart` is open, leave carts alone.": "",
        "Carts came from `feat/cart`.": "",
        "~~`feat/cart` is unmerged~~": "",
        "`docs/plans` is pending.": "",
    }
    assert read.verdicts(Kind.BRANCH, expected) == expected


@pytest.mark.parametrize(
    "steps",
    [
        ["merge --ff-only feat/cart"],
        ["merge --ff-only feat/cart", "branch -d feat/cart"],
        ["merge --no-ff -m Carts feat/cart"],
        ["merge --squash feat/cart", "commit -m Squashed"],
        ["merge --no-ff --no-edit feat/cart", "checkout feat/cart"],
    ],
)
def test_ways_of_merging(repo, read, branch, steps):
    for step in steps:
        repo.git(*step.split())
    answer = read.one(Kind.BRANCH, PENDING)
    assert (answer.verdict, answer.broke_at.id) == ("stale", repo.git("rev-parse", "main"))


def test_a_pull_request_names_its_branch(repo, read, branch):
    repo.git("merge", "--no-ff", "-m", "Merge pull request #4 from acme/feat/cart", "feat/cart")
    repo.git("branch", "-d", "feat/cart")
    assert read.one(Kind.BRANCH, PENDING).verdict == "stale"


def test_what_only_looks_merged(repo, read, branch):
    repo.git("branch", "feat/empty")
    repo.commit("Meanwhile", {"b.py": "b = 1\n"})
    assert read.one(Kind.BRANCH, "`feat/empty` is unmerged.").verdict == "unknown"

    repo.git("checkout", "-qb", "feat/bigger")
    repo.git("merge", "--no-ff", "--no-edit", "feat/cart")
    assert read.one(Kind.BRANCH, PENDING).verdict == "fresh"

    repo.git("checkout", "-q", "main")
    repo.git("merge", "--no-ff", "--no-edit", "feat/cart")
    repo.commit("Later")
    repo.git("checkout", "-qB", "feat/cart")
    assert read.one(Kind.BRANCH, PENDING).verdict == "suspect"

    repo.commit("More carts", {"cart.py": "c = 2\n"})
    assert read.one(Kind.BRANCH, PENDING).verdict == "fresh"
