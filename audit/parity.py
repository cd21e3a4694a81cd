"""Which tests drive the demo. The others are the library's own."""

import posixpath
import re

from .link.modules import Modules

_FOLDER = re.compile(r"(^|/)(parity|e2e|cypress|acceptance)/|[._](e2e|cy|parity)\.")
_DRIVER = re.compile(
    rb"playwright|puppeteer|selenium|subprocess|child_process|runpy|django\.test|\bsupertest"
)


def drives_demo(modules: Modules, test: str, demo: frozenset[str], library: frozenset[str]) -> bool:
    """A test does if it imports the demo, itself or by a helper, or starts it, or a browser."""
    if _FOLDER.search(test):
        return True
    reached = [test]
    for path in reached:
        if path not in demo and path not in library:
            reached += [other for other in _imports(modules, path) if other not in reached]
    if not demo.isdisjoint(reached):
        return True
    data = modules.project.read(test) or b""
    if _DRIVER.search(data):
        names = {posixpath.basename(path).partition(".")[0].encode() for path in demo}
        return library.isdisjoint(reached) or not names.isdisjoint(re.findall(rb"\w+", data))
    conftest = posixpath.join(posixpath.dirname(test), "conftest.py")
    uses_fixtures = test.endswith(".py") and test != conftest and library.isdisjoint(reached)
    return uses_fixtures and not demo.isdisjoint(_imports(modules, conftest))


def _imports(modules: Modules, path: str) -> list[str]:
    """`from package import module` names two files."""
    found = []
    for imported in modules.facts(path).imports:
        paths = modules.paths(imported)
        children = (modules.python.child(p, imported.name or "") for p in paths if imported.name)
        found += [*paths, *filter(None, children)]
    return found
