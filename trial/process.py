"""A supervised process: nothing that it starts outlives it, or deadload."""

import os
import select
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..core.bounds import MOST_OUTPUT
from ..core.temporary import temporary_home
from .limits import Excess, Limits, Meter, Usage
from .orphans import MARK, end_orphans, new_mark

POLL_SECONDS = 0.1
_SUPERVISOR = Path(__file__).with_name("inside") / "supervisor.py"


@dataclass(frozen=True, slots=True)
class Finished:
    code: int
    output: str
    """The end of standard output and standard error, together."""
    usage: Usage
    excess: Excess | None


class Process:
    def __init__(
        self,
        command: Sequence[str | Path],
        cwd: Path,
        env: Mapping[str, str],
        pass_fds: Sequence[int] = (),
        prefix: Sequence[str | Path] = (),
    ) -> None:
        """`prefix` is a program that starts the supervisor, and exits as that does."""
        self._mark = new_mark(cwd)
        self._output = tempfile.TemporaryFile(dir=temporary_home())  # noqa: SIM115 - see `wait`
        self._result, result = os.pipe()
        try:
            self._supervisor = subprocess.Popen(
                [*prefix, sys.executable, "-I", "-S", _SUPERVISOR, str(result), *command],
                cwd=cwd,
                env={**env, MARK: self._mark},
                stdin=subprocess.PIPE,
                stdout=self._output,
                stderr=self._output,
                pass_fds=[result, *pass_fds],
                start_new_session=True,
            )
        finally:
            os.close(result)
        self.pid = self._supervisor.pid

    def stop(self) -> None:
        """Have the whole tree killed. Any thread may call this, any number of times."""
        assert self._supervisor.stdin
        self._supervisor.stdin.close()

    def join(self) -> None:
        """Wait until the whole tree is gone."""
        if self._supervisor.wait():  # It was killed, and could not end the rest.
            end_orphans(self._mark)

    def wait(self, limits: Limits) -> Finished:
        """Wait for the end, or bring it about at a limit. Call this once."""
        meter, usage, excess = Meter(self.pid), Usage(), None
        try:
            while not excess and not readable(self._result, POLL_SECONDS):
                usage = meter.read()
                flooded = os.fstat(self._output.fileno()).st_size > MOST_OUTPUT
                excess = "memory" if flooded else limits.excess(usage)
        finally:
            self.stop()
            self.join()
            with open(self._result, "rb") as result, self._output as output:
                code, peak, cpu = result.read().split() or (b"-9", b"0", b"0")
                size = output.seek(0, os.SEEK_END)
                output.seek(max(0, size - min(limits.output, MOST_OUTPUT)))
                tail = output.read().decode(errors="replace")
        # The peak between two readings counts too, or the verdict would depend on when we sampled.
        usage = Usage(max(usage.seconds, float(cpu)), max(usage.memory, int(peak)))
        last = "memory" if size > MOST_OUTPUT else limits.excess(Usage(0, usage.memory))
        return Finished(int(code), tail, usage, excess or last)


def readable(descriptor: int, seconds: float) -> bool:
    poll = select.poll()
    poll.register(descriptor, select.POLLIN)
    return bool(poll.poll(seconds * 1000))
