"""The lint section: hollow tests, and tampering."""

from .section import Section


class Lint(Section, frozen=True, kw_only=True):
    pass
