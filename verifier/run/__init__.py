"""One pass over every project, and what people do with its results afterwards."""

from verifier.run.once import Outcome, run

__all__ = ["Outcome", "run"]
