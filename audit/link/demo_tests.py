"""Tells the tests that exercise the demo (the *parity* tests) from the library's unit tests."""

import posixpath
import re
from collections.abc import Set

from ...core.project import Project
from ...project.imports import imports_of
from ...project.testfiles import is_end_to_end
from ..extract.files import module_system

_DRIVER = re.compile(
    rb"playwright|puppeteer|selenium|subprocess|child_process|runpy|django\.test|\bsupertest"
)


def drives_demo(project: Project, test: str, demo: Set[str], library: Set[str]) -> bool:
    """Whether a test imports the demo, directly or through a helper, or launches it."""
    if is_end_to_end(test):
        return True
    imports, reached = imports_of(project), [test]
    for path in reached:
        if path not in demo and path not in library:
            reached += imports.of(path).difference(reached)
    if not demo.isdisjoint(reached):
        return True
    data = project.read(test) or b""
    if _DRIVER.search(data):
        names = {posixpath.basename(path).partition(".")[0].encode() for path in demo}
        return library.isdisjoint(reached) or not names.isdisjoint(re.findall(rb"\w+", data))
    fixture_file = module_system(test).fixture_file
    if not fixture_file or not library.isdisjoint(reached):
        return False
    fixtures = posixpath.join(posixpath.dirname(test), fixture_file)
    return test != fixtures and not demo.isdisjoint(imports.of(fixtures))
