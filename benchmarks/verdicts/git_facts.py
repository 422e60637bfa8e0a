"""What plain git says of a reference. Shares no code with the product, so it can check it."""

import re
import subprocess
from collections import Counter, defaultdict
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import NamedTuple

from repositories import git

NOT_CODE = [
    *("*.md", "*.mdc", "*.mdx", "*.rst", "*.lock", "*-lock.*", "*.sum", "*.min.*", "*.map"),
    *("*.svg", "*.jsonl", "*.csv", "*.log", "*.snap", "*.meta", "*.ipynb", "*.po", "*.pbxproj"),
    *("*node_modules/*", "*vendor/*", "*venv/*", "*dist/*", "*.next/*", ".claude/*.json"),
]
CODE = [f":!{pattern}" for pattern in NOT_CODE]
LARGEST = 300_000
MAIN_LINE = (
    "log",
    "--first-parent",
    "--diff-merges=first-parent",
    "-M",
    "-l400",
    "--format=%n%x01%H",
)
COMMENT = re.compile(r"^[ \t]*(?://|/?\*|# |-- |<!--).*", re.MULTILINE)
NOT_WORD = bytes(c if chr(c).isalnum() or c == ord("_") else ord(" ") for c in range(256))
DECLARES = r"def|class|function|func|fn|fun|const|interface|type|struct|enum|trait|record|TABLE"


class Removal(NamedTuple):
    age: int  # in commits of the main line; 0 is the pinned commit
    file: str
    line: str = ""
    replacement: str = ""
    definition: bool = False


def words(text):
    return set(text.encode().translate(NOT_WORD).split())


def whole(name):
    return re.compile(rf"{re.escape(name)}(?!\w)(?<!\w{re.escape(name)})")


def defines(name, line):
    name = re.escape(name)
    return bool(
        re.search(rf"\b(?:{DECLARES}) +(?:\([^)]*\) *)?{name}\b", line)
        or re.search(rf"\b(?:public|private|protected|static|async) [^=(]*\b{name} *[(=;{{]", line)
        or re.match(rf"""\s*["']?{name}["']?\??(?::| =) """, line)
    )


def with_folders(files):
    return {*files, *(str(folder) for file in files for folder in PurePosixPath(file).parents)}


class Facts:
    def __init__(self, tree, names):
        self.tree = tree
        log = git(tree, "log", "--first-parent", "--format=%H %cs %s").split("\n")[:-1]
        self.commits = [line.split(" ", 2) for line in log]
        self.age = {commit[0]: age for age, commit in enumerate(self.commits)}
        self.paths = with_folders(git(tree, "ls-files", "-z").split("\0")[:-1])
        self.left, self.renamed = {}, {}
        self._read_paths()
        self.patterns = {name: whole(name) for name in names if words(name)}
        self.by_word = defaultdict(list)
        for name in self.patterns:
            self.by_word[max(sorted(words(name)), key=len)].append(name)
        self.today, self.removals = defaultdict(dict), defaultdict(list)
        self._read_code()
        self._read_diffs()

    def _log(self, *options):
        """Each commit's age and output. Resumes where git stops at a blob that the clone lacks."""
        settings = ("-c", f"core.bigFileThreshold={LARGEST}", "-c", "core.quotePath=off")
        start = 0
        while start < len(self.commits):
            command = ["git", "-C", self.tree, *settings, *MAIN_LINE, self.commits[start][0]]
            done = subprocess.run([*command, *options], capture_output=True, check=False)
            for commit in done.stdout.decode(errors="replace").split("\n\x01")[1:]:
                if commit[:40] in self.age:
                    start = self.age[commit[:40]]
                    yield start, commit[40:]
            start = start + 1 if done.returncode else len(self.commits)

    def _read_paths(self):
        for age, changes in self._log("--name-status", "--diff-filter=DR"):
            for _, *files in (line.split("\t") for line in changes.split("\n")):
                if files and files[0] not in self.left:
                    if len(files) == 2:
                        self.renamed[files[0]] = self.now(files[1])
                    for path in with_folders(files[:1]) - self.paths:
                        self.left.setdefault(path, age)

    def now(self, file):
        return file if file in self.paths else self.renamed.get(file, file)

    def _names_in(self, text):
        return [name for word in words(text) & self.by_word.keys() for name in self.by_word[word]]

    def _read_code(self):
        for file in git(self.tree, "ls-files", "-z", "--", *CODE).split("\0")[:-1]:
            path = self.tree / file
            if path.is_symlink() or not path.is_file() or path.stat().st_size > LARGEST:
                continue
            if b"\0" in (data := path.read_bytes()):
                continue
            text = COMMENT.sub("", data.decode(errors="replace"))
            for name in self._names_in(text):
                if found := self.patterns[name].search(text):
                    start = max(text.rfind("\n", 0, found.start()) + 1, found.start() - 40)
                    self.today[name][file] = text[start : found.end() + 30].split("\n")[0].strip()

    def definition(self, name):
        """A file and a line that define the name today, if a simple pattern finds one."""
        for file in list(self.today[name])[:30]:
            text = (self.tree / file).read_text(encoding="utf-8", errors="replace")
            for line in text.split("\n"):
                if name in line and len(line) < 400 and defines(name, line):
                    return {file: line.strip()[:70]}
        return {}

    def _read_diffs(self):
        for age, commit in self._log("-p", "-U0", "--diff-filter=MDR", "--", *CODE):
            for diff in commit.split("\ndiff --git ")[1:]:
                header, _, hunks = diff.partition("\n@@")
                if file := re.search(r"\n--- a/([^\t\n]*)", header):
                    self._read_diff(age, file[1], hunks)

    def _read_diff(self, age, file, hunks):
        """Keeps the newest removal of a name from each file that lacks it today."""
        removed = "".join(re.findall(r"\n-.*", hunks)).replace("\n-", "\n")
        for name in self._names_in(removed):
            known = self.removals[name]
            if self.now(file) in self.today[name] or len(known) > 40:
                continue
            if any(removal.file == file and removal.definition for removal in known):
                continue
            lines = [line for line in removed.split("\n") if name in line and len(line) < 400]
            lines = [x for x in lines if self.patterns[name].search(x) and not COMMENT.match(x)]
            if lines:
                line = next((line for line in lines if defines(name, line)), lines[0])
                hunk = hunks[hunks.find(f"\n-{line}") :].split("\n@@")[0]
                added = re.findall(r"\n\+(.*)", hunk)
                alike = max(added, key=lambda new: len(words(new) & words(line)), default="")
                known.append(Removal(age, file, line.strip(), alike.strip(), defines(name, line)))

    def matches(self, path, among):
        if "*" in path:
            found = [other for other in among if fnmatchcase(f"/{other}", f"*/{path}")]
        else:
            ending = f"/{path}"
            found = [other for other in among if other == path or other.endswith(ending)]
        return sorted(found, key=lambda other: (len(other), other))

    def successors(self, path):
        """Where git's renames lead. For a folder, the places that most of its files went to."""
        if path in self.renamed:
            return [self.renamed[path]] if self.renamed[path] in self.paths else []
        places = Counter(
            new.removesuffix(old[len(path) :])
            for old, new in self.renamed.items()
            if old.startswith(f"{path}/") and new in self.paths
        )
        return [f"{place} ({count} files)" for place, count in places.most_common(2)]

    def written(self, note):
        """The age of each line of a note."""
        blame = git(self.tree, "blame", "--first-parent", "-wsl", "--root", "--", note, check=False)
        return [self.age.get(line[:40], 0) for line in blame.split("\n")]
