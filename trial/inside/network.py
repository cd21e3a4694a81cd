"""Runs a command in a network of its own, which has only a loopback device. Linux only.

Usage: network.py COMMAND...  It fails, and runs nothing, where the kernel does not allow that.
"""

import ctypes
import fcntl
import os
import socket
import struct
import sys

_NEW_USER, _NEW_NETWORK = 0x10000000, 0x40000000
_SET_FLAGS, _UP = 0x8914, 1


def main() -> None:
    unshare = ctypes.CDLL(None, use_errno=True).unshare
    user, group = os.getuid(), os.getgid()
    if unshare(_NEW_NETWORK):  # Only root may. Others first take a user namespace, as themselves.
        if unshare(_NEW_USER | _NEW_NETWORK):
            sys.exit(f"no private network: {os.strerror(ctypes.get_errno())}")
        identity = {"setgroups": "deny", "uid_map": f"{user} {user} 1"}
        for name, line in {**identity, "gid_map": f"{group} {group} 1"}.items():
            with open(f"/proc/self/{name}", "w") as file:
                file.write(line)
    with socket.socket() as handle:
        fcntl.ioctl(handle, _SET_FLAGS, struct.pack("16sH22x", b"lo", _UP))
    os.execvp(sys.argv[1], sys.argv[1:])


if __name__ == "__main__":
    main()
