"""Checks awkward notes of growing size, to show that time grows linearly up to the limits.

    python benchmarks/limits.py [--size BYTES] [NAME...]

Each shape runs through the real command at a quarter of the size and at the whole, both on
long lines and on short ones. Needs Linux.
"""

import argparse
import json
import shutil
import sys
import tempfile
from pathlib import Path

from generate import generate
from speed import Subject, freeze_package

MAX_SECONDS, MAX_MEGABYTES = 30, 1000
MAX_GROWTH = 7  # for four times the size; quadratic work would take sixteen
LONG_LINE = 99_000
# What is repeated. NUMBER counts up, so that no answer can be reused.
SHAPES = {
    "letters": "a",
    "words": "the old one was not here and ",
    "sentences": "It was removed. ",
    "spaces": " " * 500 + "a",
    "digits": "1.",
    "dashes": "-a",
    "dots": "a.",
    "slashes": "a/",
    "underscores": "a_",
    "camel": "aB",
    "backticks": "` `` ",
    "brackets": "[(",
    "wiki": "[[a",
    "braces": "{a,",
    "expansions": "`src/{a,b}/{c,d}/{e,fNUMBER}.py` ",
    "emphasis": "*a _b ~~c ",
    "quotes": "\"a 'b ",
    "html": "<a <!-- ",
    "paths": "`src/area0/gone_NUMBER.py`, ",
    "bare paths": "src/gone_NUMBER.py ",
    "globs": "`src/**/*a*a*a*a*a*NUMBER*.py` ",
    "names": "`load_gone_NUMBER()` and ",
    "members": "`GoneNUMBER.total` in `a.py`; ",
    "arrows": "`a_NUMBER` → ",
    "flags": "`tool --gone-NUMBER` ",
    "values": "`MAX_NUMBER` is 3, ",
    "commits": "commit 4be1f0NUMBER, ",
    "urls": "https://example.invalid/NUMBER ",
    "schemes": "a://",
    "dates": "by 2020-01-01 yesterday ",
    "imports": "@gone_NUMBER.md ",
    "secrets": "token=password: ",
    "chinese": "已删除，",
    "cells": "| `a_NUMBER` ",
    "sparse names": "`a_NUMBER` " + "and so it goes on " * 30,
}
# How repeats are laid out: the text before them, and what ends each line.
LAYOUTS = {
    "long lines": ("", "\n\n", LONG_LINE),
    "one paragraph": ("", "\n", 70),
    "list": ("- ", "\n- ", 70),
    "headings": ("# ", "\n# ", 70),
    "fence": ("```sh\n", "\n", 70),
    "one span": ("`", "`\n\n`", LONG_LINE),
}


def note_text(shape, layout, size):
    start, end, width = layout
    width = min(width, size // 2)
    parts, length, line, number = [start], 0, 0, 0
    while length < size:
        piece = shape.replace("NUMBER", str(number := number + 1))
        if line and line + len(piece) > width:
            parts.append(end)
            length, line = length + len(end), 0
        parts.append(piece)
        length, line = length + len(piece.encode()), line + len(piece)
    return "".join(parts)


def cost_of(package, repo, text):
    """With why the note was refused, if it was. No cost means that it was stopped."""
    note = repo.parent / "memory" / "awkward.md"
    note.write_text(text, encoding="utf-8")
    subject = Subject(package, repo, [note], note)
    try:
        cost = subject.run()
    except SystemExit:
        return None, "stopped"
    with open(subject.output) as output:  # only the start, or later children would inherit our size
        start = output.read(10_000).partition('"errors":')[2].lstrip()
    errors = json.JSONDecoder().raw_decode(start)[0]
    shutil.rmtree(subject.home)
    return cost, errors[0]["message"] if errors else ""


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", help="only these shapes and layouts")
    parser.add_argument("--size", type=int, default=4_000_000)
    args = parser.parse_args()
    shapes = [name for name in SHAPES if name in args.names] or SHAPES
    layouts = [name for name in LAYOUTS if name in args.names] or LAYOUTS
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        package = freeze_package(Path(folder))
        generate(Path(folder), files=200, commits=100, notes=0)
        for shape, layout in ((shape, layout) for shape in shapes for layout in layouts):
            texts = (note_text(SHAPES[shape], LAYOUTS[layout], args.size // n) for n in (4, 1))
            (small, _), (large, why) = (cost_of(package, Path(folder, "repo"), t) for t in texts)
            growth = large.cpu / small.cpu if small and large else float("inf")
            good = (
                growth < MAX_GROWTH and large.cpu < MAX_SECONDS and large.megabytes < MAX_MEGABYTES
            )
            failures += not good or "internal error" in why
            print(
                f"{'ok ' if good else 'BAD'} {shape}, {layout}: {large}, x{growth:.1f} {why}",
                flush=True,
            )
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
