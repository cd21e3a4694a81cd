"""`node --test`, from Node.js 20.10 on."""

import json
import re
from collections.abc import Iterator

from ...runner import Trial
from ...workspace import Workspace
from .arguments import SEPARATOR, any_of, escaped, file_of, names_of
from .runner import REPORTERS, NodeRunner
from .tools import NodeTool


class NodeTest(NodeRunner):
    name, tool = "node --test", "node"
    _UNWANTED = ("--test", "--watch", "--experimental-test-coverage")
    switches = (
        *_UNWANTED,
        *("--test-only", "--test-force-exit", "--enable-source-maps", "--expose-gc"),
        *("--experimental-strip-types", "--experimental-transform-types"),
        *("--experimental-test-module-mocks", "--experimental-vm-modules"),
    )
    replaced = (*_UNWANTED, "--test-reporter", "--test-reporter-destination", "--test-concurrency")
    filters = ("--test-name-pattern",)

    def options(self, workspace: Workspace, trial: Trial) -> Iterator[str]:
        yield from ("--test", "--test-concurrency=1", f"--test-reporter={REPORTERS / 'node.cjs'}")
        if workspace.trace:
            yield f"--require={REPORTERS / 'node-marks.cjs'}"
        if self.left_out.tests:
            yield f"--require={REPORTERS / 'node-left-out.cjs'}"
        if trial.tests is not None and all(test.partition("::")[2] for test in trial.tests):
            # A subtest runs only if its parent does. A name may itself hold the separator.
            outermost = (
                SEPARATOR.join(names[: length + 1])
                for names in map(names_of, trial.tests)
                for length in range(len(names))
            )
            yield f"--test-name-pattern=^{any_of(map(escaped, outermost))}$"

    def pattern(self, trial: Trial) -> None:
        """Node.js 20 matches each name of a test by itself, so no pattern can leave one out."""

    def variables(self, workspace: Workspace, trial: Trial) -> dict[str, str]:
        tests = self.left_out.tests - self.left_out.unnamed
        named = [(str(workspace.root / file_of(test)), test.partition("::")[2]) for test in tests]
        listing = workspace.private / "left-out.json"
        listing.write_text(json.dumps(named))
        return {"DEADLOAD_LEFT_OUT": str(listing)}


KIND = NodeTest.kind(
    NodeTool(
        program=re.compile(r"(^|[ /])(node|tsx)(?=( .*)? --test( |$))"),
        precedence=70,
        command="node --test",
        executables=("node", "tsx"),
        modules=("node:test",),
        needs_files=True,
    )
)
