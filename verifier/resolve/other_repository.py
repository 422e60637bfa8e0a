"""Whether a reference is said to lie in another repository, which may have its namesake."""

from __future__ import annotations

import re
from collections.abc import Iterator

from verifier.lazy_regex import lazy
from verifier.model import Claim
from verifier.resolve.context import Context

_NAME = r"[`*\"']*(?P<name>[A-Za-z][\w./-]*+)[`*\"']*"
_WORDINGS = [
    lazy(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?<![\w./-]){_NAME} (?:mono)?repos?\b(?![ -]root)",
        # "The user repository" may be a class, and "the test project" a folder.
        rf"\b(?:in|inside|within|from|of|see) (?:the |our |an? )?{_NAME} (?:repository|codebase)\b",
        rf"(?<![\w./-]){_NAME} (?:repository|codebase)(?:'s|:|$)",
        r"\b(?P<name>another|other|separate|sibling|upstream) (?:repositor|project|codebase)",
        rf"\b(?:repo|repository) (?=`){_NAME}(?<![./])`",
        rf"(?:repositorio|repositório|dépôt|репозитори\w+) {_NAME}",
        rf"(?<![A-Za-z./-])(?a:{_NAME}) ?の?(?:仓库|倉庫|リポジトリ|저장소|레포)",
        r"(?:github|gitlab)\.com/[\w.-]+/(?P<name>[\w.-]+)",
    )
]
# Those that leave no doubt that a place is meant. "The order repository" may well be a class.
_PLACES = [
    lazy(pattern, re.IGNORECASE)
    for pattern in (
        rf"\b(?:in|inside|within|from|of|see) (?:the |our )?{_NAME} (?:mono)?repo\b(?![ -]root)",
        rf"\b(?:in|inside|within) (?:the |our )?(?=`|\w+-){_NAME} repository\b",
        rf"(?<![\w./-]){_NAME} repo(?:'s|\W*:|\)|\W*$)",
        rf"\bthe {_NAME} repo (?:has|holds|contains|keeps)\b",
        rf"\bin (?:the )?(?:repo|repository) (?=`){_NAME}(?<![./])`",
        r"\bin (?:an? |the )?(?P<name>another|other|separate|sibling|upstream) repo",
    )
]
_OURS = lazy(r"(?i)\b(?:this|our) (?:repo|repository|project)\b|\bhere\b")
_ANY_REPOSITORY = lazy(
    r"(?i)an?|the|this|that|our|my|your|its|same|current|whole|entire|main|local|git|public|private"
    r"|each|every|per|in|of|at|from|to|for|and|or|with|code|source|npm|pnpm|yarn|cargo"
    r"|wrong|right|correct|new|old|fresh|clean|real|actual|bare|temp|test|target|root|one|any|mono"
)
_HEADING = lazy(r"(#+) ")
_ITEM = lazy(r"\s*(?:[-*+]|\d+[.)]) |\s")


def is_placed_elsewhere(claim: Claim, context: Context) -> bool:
    """On any hint: enough to keep `fix` away."""
    return any(_others(_WORDINGS, claim, context))


def repository_named(claim: Claim, context: Context) -> str | None:
    """The other repository in which the note plainly places it."""
    if "repo" not in context.notes[claim.file].text or _OURS.search(claim.sentence):
        return None
    index = context.repo.path_index
    names = (name.rstrip("./").rpartition("/")[2] for name in _others(_PLACES, claim, context))
    # "The backend repo" is often said of a folder.
    others = (name for name in names if not any(map(index.is_folder, index.named(name))))
    # "The dashboard repo" may be short for shop-dashboard.
    own = f"{context.repo.top.name} {_bare(context.repo.remote_url or '')}".lower()
    return next((name for name in others if name.lower() not in re.split(r"[\W_]", own)), None)


def _others(wordings: list[re.Pattern[str]], claim: Claim, context: Context) -> Iterator[str]:
    repository = context.repo
    places = (repository.top.name, repository.root.name, context.project.label)
    for text in _surroundings(claim, context):
        for match in (match for wording in wordings for match in wording.finditer(text)):
            name = match["name"]
            own = {_bare(place) for place in (*places, repository.remote_url or "")}
            if not (_ANY_REPOSITORY.fullmatch(name) or _bare(name) in own or name == claim.text):
                yield name


def _bare(name: str) -> str:
    return name.rstrip("./").rpartition("/")[2].removesuffix(".git").lower()


def _surroundings(claim: Claim, context: Context) -> Iterator[str]:
    """The sentence, the line that leads into its list, and the headings over it."""
    yield claim.sentence
    above = context.notes[claim.file].text.split("\n")[: claim.line][::-1]
    lead = next((line for line in above if line.strip() and not _ITEM.match(line)), "")
    if lead.rstrip("* ").endswith((":", "：")):
        yield lead
    level = 7
    for line in above:
        # A title names the note's own project, often otherwise than its folder does.
        if (heading := _HEADING.match(line)) and 1 < len(heading[1]) < level:
            level = len(heading[1])
            yield line
