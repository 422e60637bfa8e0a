"""Brings a record of format 1 to format 2."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from verifier.audit import old_secrets

if TYPE_CHECKING:
    from verifier.audit.store import Store


def _add_passages_and_confidence(store: Store) -> None:
    """Format 1 knew neither. The next run does."""
    for file, note in store.items("notes").items():
        for claim in note["claims"]:
            claim["confidence"], claim["detail"]["weighed"] = None, []
        store.put("notes", file, {**note, "passages": []})


# In this order and in one transaction, which `Store.upgrade` holds.
STEPS: tuple[Callable[[Store], None], ...] = (old_secrets.clean, _add_passages_and_confidence)
