"""A flight recorder for AI agents."""

from ._run import run

__all__ = ["run"]
