"""`node --test`, from Node.js 20.10 on."""

from collections.abc import Iterator

from ..node import launch
from ..node.arguments import SEPARATOR, any_of, escaped, names_of
from ..node.runner import REPORTERS, NodeRunner
from ..runner import Trial
from ..workspace import Workspace

LANGUAGES = launch.LANGUAGES


class NodeTest(NodeRunner):
    name, tool = "node --test", "node"
    _SPOILERS = ("--test", "--watch", "--experimental-test-coverage")
    switches = (
        *_SPOILERS,
        *("--test-only", "--test-force-exit", "--enable-source-maps", "--expose-gc"),
        *("--experimental-strip-types", "--experimental-transform-types"),
        *("--experimental-test-module-mocks", "--experimental-vm-modules"),
    )
    replaced = (*_SPOILERS, "--test-reporter", "--test-reporter-destination", "--test-concurrency")
    filters = ("--test-name-pattern",)

    def options(self, workspace: Workspace, trial: Trial) -> Iterator[str]:
        yield from ("--test", "--test-concurrency=1", f"--test-reporter={REPORTERS / 'node.cjs'}")
        if trial.tests is not None:
            # A subtest runs only if its parent does. A name may itself hold the separator.
            outermost = (
                SEPARATOR.join(names[: length + 1])
                for names in map(names_of, trial.tests)
                for length in range(len(names))
            )
            yield f"--test-name-pattern=^{any_of(map(escaped, outermost))}$"


recognise = NodeTest.recognise
