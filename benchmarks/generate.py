"""Builds a repository of a given size, with notes of which a known number of claims are stale.

    python benchmarks/generate.py FOLDER --files 50000 --commits 20000 --notes 1000

FOLDER gains `repo` and `memory`. The number of stale claims is printed.
"""

import argparse
import os
import random
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path

VERBS = ["load", "save", "parse", "render", "merge", "price", "audit", "route", "index", "queue"]
NOUNS = ["order", "cart", "invoice", "parcel", "coupon", "refund", "ledger", "basket", "tariff"]
FUNCTIONS_PER_FILE = 6
FILES_PER_FOLDER = 25
MODULES_PER_NOTE = 6
SECONDS_PER_COMMIT = 600


@dataclass
class Module:
    number: int
    path: str
    functions: list[str]
    limit: int = 0
    first_path: str = field(init=False)
    first_function: str = field(init=False)

    def __post_init__(self):
        self.first_path, self.first_function = self.path, self.functions[0]

    def source(self):
        if self.path.endswith(".py"):
            form = (
                'def {}(item, limit={}):\n    """Applies the limit."""\n    return item[:limit]\n'
            )
        else:
            form = (
                "export function {}(item: string, limit = {}) {{\n  return item.slice(limit);\n}}\n"
            )
        return "\n\n".join(form.format(name, self.limit) for name in self.functions)


def new_module(number, chance):
    folder, suffix = number // FILES_PER_FOLDER, "py" if number % 3 else "ts"
    path = f"src/area{folder // 40}/part{folder}/{chance.choice(NOUNS)}_{number}.{suffix}"
    verbs = chance.sample(VERBS, FUNCTIONS_PER_FILE)
    return Module(number, path, [f"{verb}_{chance.choice(NOUNS)}_{number}" for verb in verbs])


def data(text):
    return f"data {len(text)}\n{text}\n"


def written(module):
    return f"M 100644 inline {module.path}\n{data(module.source())}"


def change(module, chance):
    """Mostly an edit; sometimes a move, or the loss of the function that notes name."""
    dice, removal = chance.random(), ""
    if dice < 0.03 and module.path == module.first_path:
        removal = f"D {module.path}\n"
        module.path = module.path.replace("src/", "lib/")
    elif dice < 0.06 and module.first_function in module.functions:
        module.functions.remove(module.first_function)
    else:
        module.limit += 1
    return removal + written(module)


def history(modules, commits, started, chance):
    """The input of `git fast-import`."""
    for number in range(commits):
        moment = started + number * SECONDS_PER_COMMIT
        yield f"commit refs/heads/main\ncommitter Test <test@example.invalid> {moment} +0000\n"
        yield data(f"Change {number}")
        if number == 0:
            yield from map(written, modules)
        else:
            yield from (change(module, chance) for module in chance.sample(modules, 2))


def write_note(path, modules, saved):
    """Returns how many of its claims no longer hold."""
    lines = ["---", f"description: How {path.stem} is handled", "type: reference", "---", ""]
    for module in modules:
        lines.append(f"- The entry point is `{module.first_path}`.")
        lines.append(f"- Call `{module.first_function}()` to apply the limit.")
    path.write_text("\n".join(lines) + "\n")
    os.utime(path, (saved, saved))
    return sum((m.path != m.first_path) + (m.first_function not in m.functions) for m in modules)


def generate(folder, files, commits, notes):
    chance = random.Random(7)
    repo, memory = folder / "repo", folder / "memory"
    memory.mkdir(parents=True)
    modules = [new_module(number, chance) for number in range(files)]
    started = int(time.time()) - commits * SECONDS_PER_COMMIT
    subprocess.run(["git", "init", "-q", "-b", "main", repo], check=True)
    command = ["git", "fast-import", "--quiet"]
    with subprocess.Popen(command, cwd=repo, stdin=subprocess.PIPE, encoding="ascii") as git:
        git.stdin.writelines(history(modules, commits, started, chance))
    subprocess.run(["git", "reset", "-q", "--hard"], cwd=repo, check=True)
    paths = [memory / f"topic_{number}.md" for number in range(notes)]
    return sum(write_note(p, chance.sample(modules, MODULES_PER_NOTE), started + 1) for p in paths)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--files", type=int, default=50_000)
    parser.add_argument("--commits", type=int, default=20_000)
    parser.add_argument("--notes", type=int, default=1_000)
    print(generate(**vars(parser.parse_args())))
