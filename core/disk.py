"""Reading a file that the user names, and writing one so that a failure leaves the old one."""

import errno
import os
import shutil
from pathlib import Path

import webencodings

from .bounds import LARGEST_INPUT, in_mebibytes
from .errors import UsageError


def read_bounded(path: Path) -> bytes:
    """Raises OSError, as any read does, for a file that is too large. It may be a pipe."""
    with path.open("rb") as file:
        if os.fstat(file.fileno()).st_size <= LARGEST_INPUT:
            raw = file.read(LARGEST_INPUT + 1)
            if len(raw) <= LARGEST_INPUT:
                return raw
    limit = in_mebibytes(LARGEST_INPUT)
    raise OSError(errno.EFBIG, f"It is larger than {limit}, the limit for an input", str(path))


def read_input(path: Path, advice: str = "Check the path.") -> bytes:
    try:
        return read_bounded(path)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. {advice}") from None


def decoded(raw: bytes, errors: str = "strict") -> str:
    """Decode UTF-8, or the encoding that a byte order mark (BOM) names, such as UTF-16."""
    text: str = webencodings.decode(raw, "utf-8", errors)[0]
    return text


def write_whole(path: Path, data: bytes) -> None:
    """After a full disk or a kill, the file is either as it was or complete.

    A link is written through, and a file keeps its mode. A device, a pipe, and a file whose folder
    is read-only can only be written in place.
    """
    target = Path(os.path.realpath(path))
    special = path.exists() and not (target.is_file() and os.access(target, os.W_OK))
    if special or not os.access(target.parent, os.W_OK):
        path.write_bytes(data)
        return
    draft = target.with_name(f".deadload-{os.urandom(6).hex()}.part")
    try:
        draft.write_bytes(data)
        if target.exists():
            shutil.copymode(target, draft)
        try:
            draft.replace(target)
        except OSError as error:
            if error.errno not in (errno.EBUSY, errno.EPERM):
                raise
            path.write_bytes(data)  # It is mounted into a container, or is another user's.
    finally:
        draft.unlink(missing_ok=True)
