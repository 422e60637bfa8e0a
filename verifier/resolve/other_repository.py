"""Whether a reference is said to lie in another repository, which may have its namesake."""

from __future__ import annotations

import re
from collections.abc import Iterator

from verifier.model import Claim
from verifier.resolve.context import Context

_NAME = r"[`*\"']*(?P<name>[A-Za-z][\w./-]*+)[`*\"']*"
_WORDINGS = [
    re.compile(pattern, re.IGNORECASE)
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
_ANY_REPOSITORY = re.compile(
    r"(?i)an?|the|this|that|our|my|your|its|same|current|whole|entire|main|local|git|public|private"
    r"|each|every|per|in|of|at|from|to|for|and|or|with|code|source|npm|pnpm|yarn|cargo"
)
_HEADING = re.compile(r"(#+) ")
_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)]) |\s")


def is_placed_elsewhere(claim: Claim, context: Context) -> bool:
    repository = context.repo
    places = (repository.top.name, repository.root.name, context.project.label)
    own = {_bare(name) for name in (*places, repository.remote_url or "")}
    return any(
        not _ANY_REPOSITORY.fullmatch(match["name"]) and _bare(match["name"]) not in own
        for text in _surroundings(claim, context)
        for wording in _WORDINGS
        for match in wording.finditer(text)
        if match["name"] != claim.text
    )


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
