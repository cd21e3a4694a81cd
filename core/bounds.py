"""The sizes past which deadload refuses. docs/limits.md states each, and a test compares."""

MEBIBYTE = 1 << 20

LARGEST_SOURCE = 4 * MEBIBYTE
LONGEST_LINE = 10_000
"""In bytes. Each mutant of a line costs time in proportion to it."""
DEEPEST_SYNTAX = 400
DEEPEST_FOLDER = 100
LARGEST_INPUT = 256 * MEBIBYTE
"""A report, a table, a transcript, a patch or a file of settings."""
MOST_OUTPUT = 256 * MEBIBYTE
LEAST_ROOM = 8 * MEBIBYTE
"""With less free space, a test that fails may have failed for that."""
MOST_COPIED = 16 * MEBIBYTE
"""What each worker copies beside the source. Larger files are shared, and copied when opened."""
MOST_AROUND = 10_000
"""The files and folders outside a project, but in its repository, that a copy holds."""


def in_mebibytes(size: int) -> str:
    return f"{size // MEBIBYTE} MiB"
