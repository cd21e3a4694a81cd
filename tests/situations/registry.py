"""A situation is a library, its tests, and edits to it."""

SITUATIONS = {}


def situation(name, lib, tests, edits, **files):
    header = "import asyncio, inspect, os, subprocess, sys, unittest, pytest, lib\n"
    others = {path.replace("__", "."): text for path, text in files.items()}
    SITUATIONS[name] = {"lib.py": lib, "test_lib.py": header + tests, **others}, edits
