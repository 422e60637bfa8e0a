"""An exception as a message, so that nobody gets a traceback unasked."""

from __future__ import annotations

import os

from verifier.audit.errors import RecordError
from verifier.masking import mask
from verifier.model import NoteRefusedError, RepositoryError, UsageError

_FORESEEN = (UsageError, RecordError, RepositoryError, NoteRefusedError, OSError)
_DEBUG = "VERIFY_MEMORY_DEBUG"


def describe(error: Exception) -> str:
    if isinstance(error, _FORESEEN):
        return mask(str(error))
    if os.environ.get(_DEBUG):
        raise error
    return mask(f"internal error ({error!r}); {_DEBUG}=1 shows where")
