"""TypeScript's mutation operators are JavaScript's, which leave types alone."""

from .javascript import TABLE

__all__ = ["TABLE"]
