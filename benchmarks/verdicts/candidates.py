"""The references of one repository that may not hold, each with git's facts about it.

The product's JSON says where references stand. Its verdict only ever adds a reference that git
alone would have taken for present, so that every alarm can be drawn; no fact comes from it.
"""

import random
import re
from functools import cache

from git_facts import Facts
from repositories import git

KINDS = ("path", "symbol", "flag", "env", "config", "command")
MOST_NOTES = 40


def names_of(claim):
    text = claim["text"]
    if claim["kind"] == "path":
        return []
    if claim["kind"] == "command":
        return text.split()[-1:]
    return re.findall(r"-*\w+(?:-\w+)*", re.split(r"(?<=\w)[(<=\[]", text)[0])[-4:]


def path_of(claim):
    path = re.split(r"[:#]", claim["text"].replace("\\", "/"))[0]
    return re.sub(r"^(?:\.\.?/|[@~]/?|/)+", "", path.split(".../")[-1]).rstrip("/")


def short(file):
    return "/".join(file.split("/")[-3:])


def ended(facts, age, written):
    _, date, subject = facts.commits[age]
    order = "AFTER" if age < written else "WITH" if age == written else "BEFORE"
    return f'{date} {order} "{subject[:48]}"'


def about_path(facts, claim, written):
    """Whether it is here, the ages of the removals that may be meant, and the facts in words."""
    path = path_of(claim)
    today = facts.matches(path, facts.paths)
    past = facts.matches(path, facts.left)
    past.sort(key=lambda old: (old != path, facts.left[old]))
    told = []
    for old in past[:2]:
        successors = " | ".join(facts.successors(old))
        told.append(f"{'it' if old == path else old} left {ended(facts, facts.left[old], written)}")
        told[-1] += f" => {successors}" if successors else ""
    told = told or ["no removal"]
    if today:
        told.append(f"today({len(today)}): {', '.join(today[:3])}")
    elif alike := facts.matches(path.rpartition("/")[2], facts.paths):
        told.append(f"today only same last name({len(alike)}): {', '.join(alike[:2])}")
    else:
        told.append("today: none")
    exact = "/" in path and path in facts.paths
    return bool(today), [] if exact else [facts.left[old] for old in past], told


def about_name(facts, claim, written):
    names = names_of(claim)
    absent = [name for name in names if not facts.today[name]]
    name = (absent or names)[-1]
    removals = sorted(facts.removals[name], key=lambda r: (not r.definition, r.age))
    told = [f"of `{name}`"] if len(names) > 1 else []
    for gone in removals[:1]:
        deleted = "" if facts.now(gone.file) in facts.paths else " (file gone)"
        start = max(0, gone.line.find(name) - 35)
        told.append(f"left {short(gone.file)}{deleted} {ended(facts, gone.age, written)}")
        told[-1] += f" [-{gone.line[start : start + 80]}]"
        told[-1] += f" [+{gone.replacement[:80]}]" if gone.replacement else ""
    if not removals:
        told.append("no removal")
    today = facts.today[name]
    files = sorted(today, key=lambda f: (not re.search("|".join(names), f), "test" in f.lower(), f))
    defined = facts.definition(name) if any(r.definition for r in removals) else {}
    lines = today | defined
    first = list(dict.fromkeys([*defined, *files]))[:2]
    shown = ", ".join(f"{short(file)} [{lines[file]}]" for file in first)
    told.append(f"today({len(files)}): {shown}" if files else "today: none")
    meant = [r for r in removals if absent or (r.definition and "test" not in r.file.lower())]
    return not absent, [removal.age for removal in meant], told


def candidates(tree, claims):
    """A uniform sample of the notes, in a seeded order, and their references by stratum."""
    tracked = set(git(tree, "ls-files", "-z").split("\0"))
    claims = [c for c in claims if c["kind"] in KINDS and c["file"] in tracked]
    notes = sorted({claim["file"] for claim in claims})
    random.Random(tree.name).shuffle(notes)
    claims = [c for c in claims if c["file"] in notes[:MOST_NOTES]]
    claims = [c for c in claims if (path_of(c) if c["kind"] == "path" else names_of(c))]
    facts = Facts(tree, {name for claim in claims for name in names_of(claim)})
    ages, rows = cache(facts.written), {}
    for claim in claims:
        about = about_path if claim["kind"] == "path" else about_name
        here, removals, _ = about(facts, claim, 0)
        fresh, alarm = claim["verdict"] == "fresh", claim["verdict"] == "stale"
        if fresh and not removals:
            continue
        written = [*ages(claim["file"])[claim["line"] - 1 :], 0][0]
        if alarm or (removals and not (here and fresh)):
            stratum = "gone"
        elif not removals:
            stratum = "never"
        elif min(removals) < written:
            stratum = "namesake"
        else:
            continue
        told = [f"written {facts.commits[written][1]}", *about(facts, claim, written)[2]]
        row = {key: claim[key] for key in ("file", "line", "column", "text", "kind")}
        row.update(stratum=stratum, facts="; ".join(told))
        row["once_held"] = alarm or "no removal" not in told
        rows.setdefault((claim["file"], claim["line"], claim["column"]), row)
    return {"notes": notes, "rows": list(rows.values())}
