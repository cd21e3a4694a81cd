"""Recording how the build tool starts each test process, to start it again without the tool."""

import os
import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

# The build tool runs this script with a test process's command as its arguments. Each process is a
# step, saved in a numbered folder. Instrumented code appends to `reached` as it runs, so what is
# there before a step was run by the build itself, and is moved to `between`.
_RECORDER = """\
folder={folder}
count=$(($(cat "$folder/count") + 1)) && echo $count >"$folder/count"
step=$folder/$count && mkdir "$step"
export -p >"$step/environment"
printf '%s\\0' "$PWD" "$@" >"$step/command"
tail -n 1 {log} >"$step/announced"
ln "$1" "$step/program" 2>/dev/null || cp -p "$1" "$step/program"
cat {reached} >>"$folder/between" && : >{reached}
"$@"
code=$?
echo $code >"$step/code" && cp {reached} "$step/reached" && : >{reached}
exit $code
"""
_MARK = "@@ deadload step"
_STEP = re.compile(rf"^{_MARK} (\d+)\n", re.MULTILINE)


@dataclass(frozen=True)
class RecordedProcess:
    """One test binary, or one documentation test."""

    folder: Path
    cwd: str
    command: tuple[str, ...]
    announced: str
    """The last line that the build tool printed before it started this process."""
    succeeds: bool
    """Whether it exited with 0. A doctest that should panic passes with another code."""
    reached: frozenset[int]
    """The numbers of the instrumented functions that it called."""

    def script(self) -> str:
        program, *arguments = self.command
        # A program stays where it was built if it can: it may look for others beside itself.
        program = program if os.path.exists(program) else str(self.folder / "program")
        environment = shlex.quote(str(self.folder / "environment"))
        command = shlex.join([program, *arguments])
        run = f". {environment}; cd {shlex.quote(self.cwd)} && exec {command}"
        stop = "||" if self.succeeds else "&&"
        return f"printf '\\n{_MARK} {self.folder.name}\\n'; ({run}) {stop} exit 1\n"


def start_recording(folder: Path, log: Path, reached: Path) -> Path:
    """Write the script that the build tool puts before each test process."""
    folder.mkdir()
    (folder / "count").write_text("0")
    paths = {"folder": folder, "log": log, "reached": reached}
    recorder = folder / "record.sh"
    recorder.write_text(_RECORDER.format(**{k: shlex.quote(str(v)) for k, v in paths.items()}))
    return recorder


def recorded(folder: Path) -> list[RecordedProcess]:
    steps = []
    for number in range(1, int((folder / "count").read_text()) + 1):
        step = folder / str(number)
        cwd, *command = os.fsdecode((step / "command").read_bytes()).split("\0")[:-1]
        announced = (step / "announced").read_text(errors="replace")
        succeeds = int((step / "code").read_text()) == 0
        reached = numbers_in(step / "reached")
        steps.append(RecordedProcess(step, cwd, tuple(command), announced, succeeds, reached))
    return steps


def numbers_in(file: Path) -> frozenset[int]:
    return frozenset(map(int, file.read_bytes().split()))


def script_for(steps: Iterable[RecordedProcess]) -> str:
    """A shell script that replays these processes, and stops at the first that fails."""
    return "".join(step.script() for step in steps) + "exit 0\n"


def outputs_of(output: str) -> list[str]:
    """What each step that was started printed."""
    return _STEP.split(output)[2::2]
