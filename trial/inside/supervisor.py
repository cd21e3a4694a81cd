"""Runs one command, and ends everything that it started when it exits or deadload goes away.

Standard input is the lifeline: the kernel closes it when deadload dies, even by SIGKILL. On Linux
this process adopts every orphan below it, so a daemon that left the process group is found too.
It runs as a script, and imports little because every trial waits for it.

Usage: supervisor.py RESULT_FD COMMAND...  It writes "exit code, peak bytes, CPU seconds" there.
"""

import os
import select
import signal
import sys

_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36


def main() -> None:
    result, command = int(sys.argv[1]), sys.argv[2:]
    os.set_inheritable(result, False)
    woken, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake)
    for number in (signal.SIGCHLD, signal.SIGTERM):
        signal.signal(number, lambda *_: None)
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)
    child = os.fork() or _become(command)
    status = None
    while status is None:
        if 0 in select.select([0, woken], [], [])[0] or signal.SIGTERM in os.read(woken, 4096):
            break
        status = _reap(child)
    _end_descendants(child)
    import resource

    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    code = -signal.SIGKILL if status is None else os.waitstatus_to_exitcode(status)
    try:
        os.write(result, f"{int(code)} {peak} {used.ru_utime + used.ru_stime}".encode())
    finally:
        os._exit(0)


def _become(command: "list[str]") -> int:
    try:
        os.setpgid(0, 0)
        _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores them, and exec keeps that.
            signal.signal(number, signal.SIG_DFL)
        os.execvp(command[0], command)
    except OSError as error:
        os.write(2, f"{command[0]}: {error.strerror}\n".encode(errors="replace"))
    os._exit(127)


def _reap(child: int) -> "int | None":
    """Collect the processes that have ended, and give the status of `child` if it is one."""
    while True:
        pid, status = os.waitpid(-1, os.WNOHANG)
        if pid in (0, child):
            return status if pid else None


def _end_descendants(group: int) -> None:
    _kill(-group)
    try:
        while True:
            if not os.waitpid(-1, os.WNOHANG)[0]:
                for pid in _children() if sys.platform == "linux" else [group]:
                    _kill(pid)
                os.wait()
    except ChildProcessError:
        return


def _children() -> "list[int]":
    found = []
    for name in filter(str.isdigit, os.listdir("/proc")):
        try:
            with open(f"/proc/{name}/stat", "rb") as file:
                if int(file.read().rpartition(b")")[2].split()[1]) == os.getpid():
                    found.append(int(name))
        except (OSError, IndexError):
            continue
    return found


def _kill(pid: int) -> None:
    try:
        os.kill(pid, signal.SIGKILL)
    except OSError:
        return


def _prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(option, ctypes.c_ulong(value), 0, 0, 0)


if __name__ == "__main__":
    main()
