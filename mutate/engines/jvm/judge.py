"""Runs the tests for a mutant whose classes are in place."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ....trial.confirm import confirmed_failures
from ...mutant import Decision
from ..warm import unfinished
from .build import MavenBuild, ModuleJvm
from .resident import JvmReply
from .survey import Selection

ROUTE = "resident JVM"


@dataclass(frozen=True)
class Suspicion:
    """A decision that holds if the tests pass without the mutant."""

    decision: Decision
    module: ModuleJvm
    controls: Sequence[Sequence[Selection]]
    """Ways to run them, of which one has to pass."""
    new: bool

    def passes_unedited(self, build: MavenBuild) -> bool:
        if any(_passed(build.ask(self.module, tests, self.new)) for tests in self.controls):
            return True
        self.module.resident.close()  # The mutant changed state that outlives a class loader.
        return False


def run_tests(
    build: MavenBuild, probe: int | None, replaced: Collection[str]
) -> Decision | Suspicion | None:
    """The tests that cover the mutant are tried first. Only whole classes can clear it, in a JVM
    that holds nothing from an earlier run.
    """
    reaching = build.reaching(probe, replaced)
    for module, classes in reaching:
        covering = [each.covering(probe) for each in classes]
        reply = build.ask(module, covering)
        if reply.ending == "timeout":
            return _unfinished(module, covering, reply, new=False)
        if "failed" in reply.lines and (kill := _repeated(build, module, reply, None)):
            return kill
    for module, classes in reaching:
        whole = [Selection(each.name) for each in classes]
        reply = build.ask(module, whole, new=True)
        if reply.ending != "done":
            return _unfinished(module, whole, reply, new=True)
        if "failed" in reply.lines:
            return _repeated(build, module, reply, whole)
    return Decision("survived" if reaching else "no_coverage", ROUTE)


def _repeated(
    build: MavenBuild, module: ModuleJvm, first: JvmReply, in_new: Sequence[Selection] | None
) -> Suspicion | None:
    """The test must also fail in its place in its class, where a later one may hang."""
    test, name, key = first.lines["failed"]
    tests, new, replies = in_new or [Selection(name)], in_new is not None, []

    def failing_again(failed: Sequence[str]) -> Sequence[str]:
        replies.append(reply := build.ask(module, tests, new))
        return failed if "failed" in reply.lines else ()

    if not confirmed_failures([test], failing_again):
        hangs = replies[-1].ending == "timeout"
        return _unfinished(module, tests, replies[-1], new) if hangs else None
    test, name, key = replies[-1].lines["failed"]
    if replies[-1].lines["failed"] != first.lines["failed"]:
        again = build.ask(module, tests, new)
        if again.lines.get("failed") != replies[-1].lines["failed"]:
            return None
    controls = [[Selection(name, (key,))], tests] if key and not new else [tests]
    return Suspicion(Decision("killed", ROUTE, (test,)), module, controls, new)


def _unfinished(
    module: ModuleJvm, tests: Sequence[Selection], reply: JvmReply, new: bool
) -> Suspicion:
    assert reply.ending != "done"
    decision = unfinished(ROUTE, reply.ending, reply.running)
    return Suspicion(decision, module, [tests], new)


def _passed(reply: JvmReply) -> bool:
    return reply.ending == "done" and "failed" not in reply.lines
