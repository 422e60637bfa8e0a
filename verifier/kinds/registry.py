"""Which module checks which kind of claim. Each has `check(claims, context)`."""

from __future__ import annotations

import importlib

from verifier.model import Kind
from verifier.resolve.context import Check

# These answers follow from the repository and the note alone, so they are cached.
ON_REPOSITORY = {
    Kind.PATH: "path",
    Kind.SYMBOL: "symbol",
    Kind.ENV: "symbol",
    Kind.CONFIG: "symbol",
    Kind.FLAG: "flag",
    Kind.COMMAND: "command",
    Kind.VALUE: "value",
    Kind.VERSION: "version",
    Kind.COMMIT: "commit",
    Kind.BRANCH: "branch",
}
# These depend on the day, the machine, the network or the other notes.
ON_THE_WORLD = {
    Kind.URL: "url",
    Kind.LINK: "link",
    Kind.TOOL: "tool",
    Kind.TICKET: "ticket",
    Kind.DATE: "date",
}


def check_for(kind: Kind) -> Check:
    """Imported on first use, so that a run pays only for the kinds that it meets."""
    module = importlib.import_module(
        f"verifier.kinds.{(ON_REPOSITORY | ON_THE_WORLD)[kind]}.observe"
    )
    check: Check = module.check
    return check
