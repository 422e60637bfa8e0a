"""Brings a record of format 1 to format 2."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from verifier.audit import old_secrets

if TYPE_CHECKING:
    from verifier.audit.store import Store

# In this order and in one transaction, which `Store.upgrade` holds.
STEPS: tuple[Callable[[Store], None], ...] = (old_secrets.clean,)
