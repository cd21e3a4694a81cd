"""The mutation section: a status for each mutant."""

from .section import Section


class Mutation(Section, frozen=True, kw_only=True):
    pass
