"""Does at random what people do to a repository and to their notes."""

import os
import random
import subprocess
from contextlib import suppress
from datetime import timedelta

NAMES = ["apply_discount", "round_cents", "load_tariff", "print_receipt", "open_drawer"]
SOURCES = [f"{folder}/{name}.py" for folder in ("shop", "till/core") for name in ("cart", "prices")]
PAGES = ["docs/guide.md", "manual/guide.md", "docs/faq.md"]
BRANCHES = ["main", "feature/tax", "feature/coupons"]
# One to a note, since the keys of a claim would cover for those that another forgot.
CLAIMS = [
    *(f"The logic is in `{path}`." for path in ("shop/cart.py", "till/core/", "prices.py")),
    *(f"Call `{name}()` first, since it validates every order." for name in NAMES[:3]),
    "`open_drawer(order)` in `shop/cart.py` does the work.",
    "The helpers are `print_*`.",
    "The pages are `manual/*.md`.",
    "It is imported as `core/prices`.",
    "Read `docs/guide.md:5` before starting.",
    "Run `python shop/prices.py --dry-run` to try it.",
    "`MAX_ITEMS` is 10.",
    "`docs/` has 2 files.",
    "We use httpx 0.27.",
    "The work on branch `feature/tax` is not merged yet.",
    "The tax rules are in `shop/tax.py`.",
    "The secrets are in `local/keys.toml`.",
]


class Worker:
    def __init__(self, repo, seed, memory=None):
        self.repo, self.chance, self.memory = repo, random.Random(seed), memory
        self.commits = [repo.commit("Begin", {"GEMINI.md": "Start at `shop/cart.py`.\n"})]
        files = {path: self.code() for path in SOURCES[:3]} | {PAGES[0]: self.page()}
        self.commits.append(repo.commit("Start", files | {"local/keys.toml": "a = 1\n"}))
        self.commits.append(repo.commit("Untrack", {"local/keys.toml": None}))
        (repo.root / ".git/info/exclude").write_text("local/\n")
        self.commits.append(repo.commit("Take notes", {"CLAUDE.md": self.note()}))
        for number, claim in enumerate(CLAIMS):
            self.remember(f"n{number}.md", claim)

    def code(self):
        pick = self.chance.choice
        parts = [
            f"MAX_ITEMS = {pick([10, 20])}",
            f"cli.add_argument('--{pick(['dry', 'hot'])}-run')",
        ]
        for name in self.chance.sample(NAMES, 2):
            parts.append(f"def {name}({pick(['order', 'order, rate'])}):\n    return 1")
        return "\n\n".join(self.chance.sample(parts, 3)) + "\n"

    def page(self):
        return "".join(f"Step {number}\n" for number in range(self.chance.randrange(4), 9))

    def note(self):
        return "".join(f"- {line}\n" for line in self.chance.sample(CLAIMS, 3))

    def remember(self, name, text):
        """In a note outside git."""
        if self.memory:
            self.memory.mkdir(exist_ok=True)
            (self.memory / name).write_text(text + "\n")
            os.utime(self.memory / name, (self.repo.clock.timestamp(),) * 2)

    def steps(self, rounds):
        """Each round does everything once, in a random order. Yields what was done."""
        actions = [name for name in dir(self) if name.startswith("do_")]
        yield "nothing"
        for _ in range(rounds):
            for action in self.chance.sample(actions, len(actions)):
                with suppress(OSError, IndexError, subprocess.CalledProcessError):  # not just now
                    getattr(self, action)()
                    yield action
                    if action == "do_work_elsewhere":  # before anything else comes between
                        self.repo.git("reset", "-q", self.commits[-1])
                        yield "catch up"

    def tour(self):
        """From the start, a change of every sort, whatever the seed. Yields what was done."""
        git, write = self.repo.git, self.repo.write
        yield "nothing"
        write({PAGES[2]: self.page()})
        yield "add a page"
        write(dict.fromkeys(SOURCES[:3], "x = 1\n"))
        yield "drop every name"
        write({SOURCES[0]: f"def {NAMES[0]}(): ...\n"})
        yield "define a name"
        self._commit()
        yield "commit"
        self.do_work_elsewhere()
        yield "work elsewhere"
        git("reset", "-q", "--hard", self.commits[-1])
        yield "catch up"
        self.do_revert()
        yield "revert"
        self._commit({SOURCES[3]: self.code()})
        git("update-ref", "refs/remotes/origin/main", "HEAD")
        git("reset", "-q", "--hard", "HEAD^")
        yield "fall behind the remote"
        self._commit({"VERSION": "2\n"})
        yield "overtake the remote"
        self.do_change_the_remotes_default()
        yield "change the remote's default"

    def _pick(self, paths, present=True):
        return self.chance.choice([p for p in paths if (self.repo.root / p).exists() == present])

    def _commit(self, files=None):
        self.repo.clock -= timedelta(hours=20)  # so that the clock stays in the past
        self.commits.append(self.repo.commit("Work", files))

    def do_edit(self):
        self.repo.write({self._pick(SOURCES): self.code()})

    def do_add(self):
        self.repo.write({self._pick(SOURCES, present=False): self.code()})

    def do_add_page(self):
        self.repo.write({self._pick(PAGES, present=False): self.page()})

    def do_edit_page(self):
        self.repo.write({PAGES[0]: self.page()})

    def do_delete(self):
        self.repo.write({self._pick(SOURCES + PAGES): None})

    def do_move(self):
        old, new = (self.repo.root / self._pick(SOURCES, present) for present in (True, False))
        os.renames(old, new)

    def do_ignore(self):
        self.repo.write({".gitignore": self.chance.choice(["till/\n", "docs/\n", ""])})

    def do_ignored_file(self):
        there = (self.repo.root / "local/keys.toml").exists()
        self.repo.write({"local/keys.toml": None if there else "a = 1\n"})

    def do_require(self):
        name = self.chance.choice(["requirements.txt", "requirements-dev.txt"])
        self.repo.write({name: f"httpx=={self.chance.choice(['0.27.0', '0.28.1'])}\n"})

    def do_commit(self):
        self._commit()

    def do_commit_an_edit(self):
        self._commit({self._pick(SOURCES): self.code()})
        self.remember("commit.md", f"Rounding was fixed in commit `{self.commits[-1][:9]}`.")

    def do_revert(self):
        self.repo.git("commit", "--allow-empty", "-m", f"This reverts commit {self._head()}.")

    def _head(self):
        return self.repo.git("rev-parse", "HEAD")

    def do_work_elsewhere(self):
        """A commit on another branch, on top of this one."""
        git, root = self.repo.git, self.repo.root
        self._commit({"shop/tax.py": self.code()})
        git("branch", "-f", self.chance.choice(BRANCHES[1:]))
        git("reset", "-q", "HEAD^")
        (root / "shop/tax.py").unlink()

    def do_change_the_remotes_default(self):
        git, default = self.repo.git, "refs/remotes/origin/trunk"
        if git("for-each-ref", default):
            git("update-ref", "-d", default)
        else:
            git("update-ref", default, self.commits[-1])
            git("symbolic-ref", "refs/remotes/origin/HEAD", default)

    def do_merge(self):
        self.repo.git("merge", "-q", "--no-edit", "--no-ff", "-sours", self.chance.choice(BRANCHES))

    def do_branch(self):
        self.repo.git("checkout", "-q", "-B", self.chance.choice(BRANCHES))

    def do_switch(self):
        self.repo.git("checkout", "-qf", self.chance.choice(BRANCHES))

    def do_detach(self):
        self.repo.git("checkout", "-q", "--detach")

    def do_delete_branch(self):
        self.repo.git("branch", "-D", self.chance.choice(BRANCHES))

    def do_amend(self):
        self.repo.git("commit", "-qa", "--amend", "-m", f"Reworded {self.chance.choice(NAMES)}")

    def do_reset(self):
        self.repo.git("reset", "-q", self.chance.choice(["--hard", "--mixed"]), self.commits[-2])

    def do_edit_notes(self):
        self.repo.write({"CLAUDE.md": self.note()})
        self.remember("loose.md", self.note())

    def do_touch_notes(self):
        """Some become older than any record of them, and some newer."""
        for number, note in enumerate(sorted(self.memory.iterdir()) if self.memory else ()):
            os.utime(note, (note.stat().st_mtime + (number % 3 - 1) * 5 * 86_400,) * 2)

    def do_restore_a_note(self):
        """As an archive does: other words, the same date."""
        if self.memory:
            before = (self.memory / "n0.md").stat()
            self.remember("n0.md", self.note())
            os.utime(self.memory / "n0.md", ns=(before.st_atime_ns, before.st_mtime_ns))
