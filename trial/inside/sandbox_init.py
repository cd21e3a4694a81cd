"""The first process of a sandbox. It runs one command, and ends all if they grow too many.

Usage: sandbox_init.py COMMAND...  When it exits, the kernel kills whatever is left in the sandbox.
"""

import os
import resource
import signal
import sys

MOST_PROCESSES = 512
TOO_MANY = f"deadload: the sandbox allows {MOST_PROCESSES} processes"
_MOST_THREADS = 4096
_COUNT_EVERY_SECONDS = 0.05


def main() -> None:
    child = os.fork() or _become(sys.argv[1:])
    # Whoever holds the other end of a descriptor must see it close when the command ends.
    for descriptor in map(int, os.listdir("/proc/self/fd")):
        os.closerange(max(descriptor, 3), descriptor + 1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGALRM, _count_tasks)
    signal.setitimer(signal.ITIMER_REAL, _COUNT_EVERY_SECONDS, _COUNT_EVERY_SECONDS)
    while True:
        pid, status = os.wait()
        if pid == child:
            code = os.waitstatus_to_exitcode(status)
            os._exit(code if code >= 0 else 128 - code)


def _become(command: "list[str]") -> int:
    try:
        hard = resource.getrlimit(resource.RLIMIT_NPROC)[1]
        threads = _MOST_THREADS if hard == resource.RLIM_INFINITY else min(hard, _MOST_THREADS)
        resource.setrlimit(resource.RLIMIT_NPROC, (threads, threads))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        for number in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(number, signal.SIG_DFL)
        os.execvp(command[0], command)
    except OSError as error:
        os.write(2, f"{command[0]}: {error.strerror}\n".encode(errors="replace"))
    os._exit(127)


def _count_tasks(*_: object) -> None:
    """Count what runs in the sandbox, since the kernel's own limit does not apply to root."""
    if sum(map(str.isdigit, os.listdir("/proc"))) > MOST_PROCESSES:
        os.write(2, f"{TOO_MANY}\n".encode())
        os._exit(128 + signal.SIGKILL)


if __name__ == "__main__":
    main()
