"""The relevance section: a verdict for each test that the change brings."""

from .section import Section


class Relevance(Section, frozen=True, kw_only=True):
    pass
