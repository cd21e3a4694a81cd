"""Finding code that no suite of the project can run, for which no test is demanded."""

import os
import re
from contextlib import suppress
from functools import cache, partial
from pathlib import PurePosixPath

from ..core.change import ChangedFile
from ..core.errors import NotEvaluated
from ..core.source import Source, Unreadable
from ..languages.javascript.components import is_component
from ..languages.registry import language_for
from ..languages.syntax import descendants, language_of, parse
from ..project.filenames import is_build_file
from ..project.functions import functions, raising
from ..project.imports import imported_modules, imports_of
from ..project.packages import package_of
from ..trial.combined import parts_of
from ..trial.detect import may_run
from ..trial.lab import Lab
from ..trial.loading import FORCED_FAILURE, loads
from ..trial.runner import Trial
from .sides import Sides

_BUILT = {"dist", "build", "out", "lib"}
_STARTS_ITSELF = re.compile(rb"""\A#!/|^if __name__ == ["']__main__""", re.MULTILINE)


def why_no_suite(lab: Lab, path: str) -> str | None:
    """Return a reason if no suite covers a file. A project without any suite gets no exemption."""
    with suppress(NotEvaluated):
        if not any(may_run(lab.project, part, path) for part in parts_of(lab.runner)):
            return f"no suite that was run tests the {language_for(path).title} of its package"
    return None


class Testability:
    """Use it only for a file that would be called untested, since an answer may cost a run."""

    def __init__(self, lab: Lab, sides: Sides) -> None:
        self._sides = sides
        self._renders = cache(partial(_runs_a_component, lab, sides))

    def why_not(self, file: ChangedFile) -> str | None:
        project, source = self._sides.project, self._sides.new(file)
        if source and self._is_lone_script(source):
            return "it is a script that nothing else in the project imports or names"
        # Many suites test a program's logic, and have nothing with which to render a component.
        if source and _has_markup(source):
            package = package_of(project, file.name)
            if not self._renders(package.folder if package else "."):
                return "no test of its package runs any user interface component"
        return None

    def _is_lone_script(self, source: Source) -> bool:
        project, file = self._sides.project, PurePosixPath(source.path)
        if (
            not _STARTS_ITSELF.search(source.data)
            or str(file.with_name("__init__.py")) in project.files
        ):
            return False
        name = re.compile(rb"\b%s\b" % re.escape(os.fsencode(file.stem)))
        others = (
            p for p in project.files if p != source.path and (language_of(p) or is_build_file(p))
        )
        return not any(name.search(project.read(path) or b"") for path in others)


def loads_no_source(lab: Lab, sides: Sides) -> bool:
    """Whether the tests load none of the product's code.

    Raises NotEvaluated if they seem to load a built or installed copy, which is not their fault.
    """
    if loads(lab, list(filter(sides.is_product_code, sides.project.files))):
        return False
    tests = {*sides.collected, *(file.name for file in sides.tests)}
    texts = imports_of(sides.project)
    modules = (module for test in tests for module in imported_modules(test, texts.text(test)))
    imported = {word for module in modules for word in re.findall(r"\w+", module)}
    paths = (PurePosixPath(file.name).with_suffix("") for file in sides.code)
    if imported & (_BUILT | {part for path in paths for part in path.parts}):
        raise NotEvaluated(
            "The tests pass with every source file broken, so they load a built or installed copy. "
            "Give a command that builds first with --test, or install the project as editable."
        )
    return True


def _runs_a_component(lab: Lab, sides: Sides, folder: str) -> bool:
    edited = []
    for path in filter(sides.is_product_code, lab.project.files):
        with suppress(Unreadable):
            inside = PurePosixPath(path).is_relative_to(folder)
            if inside and _has_markup(source := lab.project.source(path)):
                edited.append(_unable_to_render(source))
    run = lab.run(Trial.of(*edited, fail_fast=lab.baseline.green))
    return not set(lab.baseline.tests("passed")) <= set(run.tests("passed"))


def _unable_to_render(source: Source) -> Source:
    if is_component(source.path):
        return Source(source.path, b"<script>" + FORCED_FAILURE + b"</script>")
    tags = [node.start_byte for node in descendants(parse(source)) if node.type.startswith("jsx_")]
    return raising(
        source, (f for f in functions(source) if any(f.start <= t < f.end for t in tags))
    )


def _has_markup(source: Source) -> bool:
    if is_component(source.path):
        return True
    if not language_for(source.path).syntax.embedded:
        return False
    return any(node.type.startswith("jsx_") for node in descendants(parse(source)))
