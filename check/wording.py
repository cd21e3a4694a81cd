"""Which survivors change only the text of a message, or what is logged. They call for no test."""

from functools import cache

from msgspec.structs import replace

from ..core.model.mutation import Gap, MutantResult, Mutation
from ..core.project import Project
from ..languages.syntax import ancestors, text
from ..relevance.behaviour import BLOCKS, Shapes


def with_wording_marked(project: Project, section: Mutation) -> Mutation:
    by_id = {mutant.id: mutant for mutant in section.mutants}
    shapes = cache(lambda path: Shapes(project.source(path)))

    def marked(gap: Gap) -> Gap:
        mutants = (by_id[mutant] for mutant in gap.mutants)
        return replace(gap, only_wording=all(_is_wording(one, shapes(gap.file)) for one in mutants))

    return replace(section, gaps=tuple(map(marked, section.gaps)))


def _is_wording(mutant: MutantResult, shapes: Shapes) -> bool:
    start = shapes.source.offset(mutant.line, mutant.column)
    end = shapes.source.offset(mutant.end_line, mutant.end_column)
    node = shapes.root.named_descendant_for_byte_range(start, end) or shapes.root
    for outer in (node, *ancestors(node)):
        if outer.type in BLOCKS or not outer.parent:
            break
        # `Shapes.of` gives None for code that has no behaviour for a test to check.
        if shapes.of(outer) is None:
            return True
        is_argument = outer.type.startswith("argument")
        is_dropped = outer == node and mutant.operator == "drop-call"
        call = outer.parent if is_argument else outer
        if (is_argument or is_dropped) and shapes.dialect.reporting.match(text(call)):
            return True
    return mutant.operator == "string" and " " in text(node).strip()
