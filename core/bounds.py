"""Size limits. docs/limits.md states each of them, and a test checks that it is right."""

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
"""With less free disk space than this, a test may have failed because the disk is full."""
MOST_COPIED = 16 * MEBIBYTE
"""How much each worker copies besides source. Larger files are shared until they are opened."""
MOST_AROUND = 10_000
"""How many files and folders of the repository around a project a workspace may hold."""


def in_mebibytes(size: int) -> str:
    return f"{size // MEBIBYTE} MiB"
