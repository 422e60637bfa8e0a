"""Finds the claims in a coding agent's Markdown memory that no longer hold."""

from verifier.version import __version__

__all__ = ["Document", "UsageError", "__version__", "verify"]

TYPE_CHECKING = False  # the hook imports this package on every read, so even `typing` waits
if TYPE_CHECKING:
    from verifier.api import Document, UsageError, verify
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from verifier import api

        return getattr(api, name)
