"""A pytest plugin that writes each test body's time or, with TRACE, the lines that it runs."""

import json
import os
import sys
import time

import pytest

_found = {}


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    lines, root = set(), os.getcwd() + os.sep

    def trace(frame, *_):
        if frame.f_code.co_filename.startswith(root):
            lines.add(f"{frame.f_code.co_filename[len(root) :]}:{frame.f_lineno}")
            return trace
        return None

    tracing = "TRACE" in os.environ
    sys.settrace(trace if tracing else None)
    started = time.clock_gettime(time.CLOCK_MONOTONIC_RAW)  # freezegun leaves this clock alone.
    try:
        return (yield)
    finally:
        seconds = time.clock_gettime(time.CLOCK_MONOTONIC_RAW) - started
        sys.settrace(None)
        _found[item.nodeid] = sorted(lines) if tracing else seconds


def pytest_unconfigure():
    with open("../bodies.json", "w") as file:
        json.dump(_found, file)
