"""The time limit of one test class, read from Surefire's log."""

from io import BytesIO

import pytest

from deadload.trial.limits import Usage
from deadload.trial.runners.jvm.pace import ClassClock

ENDED = "[INFO] Tests run: 1, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 0.1 s\n"
USUAL = {"a.Slow": 20, "a.Quick": 1}


def running(name):
    return f"[INFO] Running {name}\n"


def follow(usual, *readings):
    """Each reading is what the log gains, and the CPU seconds that were used by then."""
    clock = ClassClock(log := BytesIO(), usual)
    for text, seconds in readings:
        log.write(text.encode())
        is_past = clock(Usage(seconds, cpu=seconds))
    return clock, is_past


def test_a_class_is_timed_with_its_nested_classes():
    clock, _ = follow(
        {},
        ("", 4),
        (running("a.Slow") + running("a.Slow$Inner"), 5),
        (ENDED, 7),
        (ENDED + "[INFO] Running a.Qu", 8),
        ("ick\n" + ENDED, 9),
        ("[INFO] Tests run: 2, Failures: 0\n", 30),
    )
    assert clock.seconds == {"a.Slow": 4, "a.Quick": 1}


@pytest.mark.parametrize(
    ("log", "seconds", "is_past"),
    [
        (running("a.Slow") + ENDED + running("a.Quick"), 4, False),
        (running("a.Slow") + ENDED + running("a.Quick"), 6, True),
        (running("a.Slow"), 6, False),
        (running("a.Quick"), 6, False),  # It may now pay for what the other class set up.
        (running("a.Slow") + running("a.Quick"), 6, False),
        (running("a.Slow") + ENDED + running("a.Quick") + ENDED, 6, False),
    ],
)
def test_a_class_is_ended_only_when_it_runs_alone_and_in_its_usual_place(log, seconds, is_past):
    assert follow(USUAL, (log, 1), ("", 1 + seconds))[1] is is_past
