"""Size limits. docs/limits.md states each of them, and a test checks that it is right.

For scale, in the standard library of Python 3.11 without its tests, the largest file has 0.7 MiB,
the longest line has 193 bytes, and no file is nested over 60 levels.
"""

MEBIBYTE = 1 << 20

LARGEST_SOURCE = 4 * MEBIBYTE
LONGEST_LINE = 10_000
"""In bytes. Each mutant of a line costs time in proportion to it. A file with a longer line counts
as minified, unless that line is mostly one string or comment."""
DEEPEST_SYNTAX = 400
"""Each `elif`, and each term of `a + b + c`, is a level. The audit, the lint and Python's no-ops go
only as deep as Python's stack allows, and name the file. JSON or TOML that deep is refused."""
DEEPEST_FOLDER = 100
"""In a sandbox, what a test made deeper is removed."""
LARGEST_INPUT = 256 * MEBIBYTE
"""A report, a table, a transcript, a patch or a file of settings."""
MOST_OUTPUT = 256 * MEBIBYTE
LEAST_ROOM = 8 * MEBIBYTE
"""With less free disk space than this, a test may have failed because the disk is full."""
MOST_COPIED = 16 * MEBIBYTE
"""How much each worker copies besides source. Larger files are shared until they are opened."""
MOST_AROUND = 10_000
"""How many files and folders of the repository around a project a workspace may hold."""


def in_mebibytes(size: int) -> str:
    return f"{size // MEBIBYTE} MiB"
